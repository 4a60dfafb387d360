"""From a file's text to its entries."""

from .comments import attach_comments
from .entries import Entry, NoOutlineError, in_file_order
from .languages import language_of
from .syntax import Tree


def parse(path: str, text: bytes) -> list[Entry]:
    """Every entry of a file, in order. A grammar can hang or crash on it."""
    language = language_of(path, text)
    if not language:
        raise NoOutlineError("there is no grammar for this kind of file")
    entries = language.read(text) if language.read else Tree(language, text).repaired().entries()
    entries = in_file_order(entries)
    attach_comments(entries, text, language.comments)
    return entries
