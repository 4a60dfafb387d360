"""The largest inputs surefind accepts, each far above real use."""

from .errors import LimitError

MAX_PATTERN_BYTES = 256 * 1024
MAX_COMPILED_REGEX_BYTES = 100 * 1024 * 1024  # ripgrep's own limit
MAX_GLOB_BYTES = 64 * 1024
MAX_FUZZY_QUERY_BYTES = 1024
MAX_CODE_QUERY_BYTES = 32 * 1024
MAX_LINE_BYTES = 256 * 1024 * 1024  # also the largest file of a multiline search
MAX_INDEXED_FILE_BYTES = 256 * 1024 * 1024  # a larger file is read by every search
MAX_CONTEXT_LINES = 10_000
MAX_PAGE = 1_000_000  # `limit=None` still returns everything
MAX_REQUEST_BYTES = 4 * 1024 * 1024


def check_limit(what: str, amount: int, most: int) -> None:
    if amount > most:
        raise LimitError(f"{what} is {amount:,}, over the limit of {most:,}")
