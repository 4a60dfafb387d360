"""Which lines of a file a question needs parsed."""

import re
from collections.abc import Iterator, Sequence

from ..annotator import PageFile
from ..results import Match
from ..system.stamps import Stamp
from .cache import Outline
from .entries import NoOutlineError

MAX_FILE_BYTES = 2 << 20

_SYSTEM_CALL = re.compile(r"(compat_)?sys_(\w+)")
_OPERATOR = re.compile(r"operator\W")
_WORD_BYTE = re.compile(rb"\w")


class WholeFile:
    max_read_bytes = MAX_FILE_BYTES
    max_parsed_bytes = MAX_FILE_BYTES
    names: tuple[str, ...] = ()
    stamp: Stamp | None = None  # if the search has just taken it

    def is_met_by(self, outline: Outline) -> bool:
        return outline.whole is not None

    def line_starts(self, text: bytes) -> Sequence[int] | None:
        """The offsets of the lines, in order. None stands for all of them."""
        return None


class MatchedLines(WholeFile):
    def __init__(self, file: PageFile, max_parsed_bytes: int) -> None:
        self._file = file
        self.stamp = file.stamp
        self.max_parsed_bytes = max_parsed_bytes

    def is_met_by(self, outline: Outline) -> bool:
        return outline.whole is not None or all(
            outline.has_line(match.line_number) for match in self._file.matches
        )

    def line_starts(self, text: bytes) -> Sequence[int] | None:
        matches, offsets = self._file.matches, self._file.offsets
        if offsets and all(map(text.startswith, map(_bytes_of, matches), offsets)):
            return offsets
        # Offsets do not fit a file that was searched in another encoding, but its ASCII does.
        lines = text.split(b"\n")
        for match in matches:
            if match.line_number > len(lines) or (
                match.line.isascii()
                and not lines[match.line_number - 1].startswith(_bytes_of(match))
            ):
                raise NoOutlineError("the file changed during the search")
        return None


class LinesWithNames(WholeFile):
    max_read_bytes = 32 << 20  # generated headers this large define names too

    def __init__(self, names: Sequence[str]) -> None:
        self.names = tuple(names)
        self._words = [word.encode() for name in names for word in written_forms(name)]

    def is_met_by(self, outline: Outline) -> bool:
        return outline.whole is not None or all(name in outline.names for name in self.names)

    def line_starts(self, text: bytes) -> Sequence[int]:
        found = (at for word in self._words for at in _occurrences(word, text))
        return sorted({text.rfind(b"\n", 0, at) + 1 for at in found})


def written_forms(name: str) -> list[str]:
    """The words, one of which is on the line that defines a name."""
    if name == "Companion":
        return [name, "companion object"]  # Kotlin's
    if _OPERATOR.match(name):
        return ["operator"]  # a space may follow
    if not (call := _SYSTEM_CALL.fullmatch(name)):
        return [name]
    macro = f"{(call[1] or '').upper()}SYSCALL_DEFINE"  # Linux's
    return [name, *(f"{macro}{arguments}({call[2]}" for arguments in range(7))]


def _occurrences(word: bytes, text: bytes) -> Iterator[int]:
    at = -1
    while (at := text.find(word, at + 1)) >= 0:
        if not ((at and _WORD_BYTE.match(text, at - 1)) or _WORD_BYTE.match(text, at + len(word))):
            yield at


def _bytes_of(match: Match) -> bytes:
    return match.raw_line or match.line.encode(errors="replace")
