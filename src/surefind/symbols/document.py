"""A file as one request saw it: its version, its text and its outline."""

import codecs
import os
from array import array
from collections.abc import Sequence
from io import BytesIO, FileIO
from itertools import accumulate

import msgspec

from ..access.secrets import is_credentials_file, lines_of_reach, secret_lines
from ..system.reading import open_descriptor
from ..system.stamps import Stamp, stamp_at, stamp_of
from .facts import QUERIES, WITH_IMPORTS, Facts
from .languages import language_of, needs_first_line
from .outline import Block, Entry, Outline, in_file_order, packed
from .store import UNPARSED, Parsed

try:
    from .._kernel import line_starts
except ImportError:

    def line_starts(text: bytes) -> bytes:
        return array("I", [0, *accumulate(map(len, BytesIO(text)), initial=0)]).tobytes()


MAX_PARSED_BYTES = 2 << 20  # of one file
MAX_READ_BYTES = 32 << 20  # generated C headers this large still define names
CHANGED = "the file changed during the search"

_UTF16_MARKS = codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE
_decode_outline = msgspec.msgpack.Decoder(Outline).decode


class Document:
    """Lines count from 1. The text is read at the first need, and only once.

    `stamp` names the version that the request has relied on so far. If the text turns out to be
    of another, the document takes that one and drops its outline. But one that `is_pinned`, since
    the answer has matches from it, keeps its version and has no text.
    """

    def __init__(self, path: str, absolute: str, failure: str = "") -> None:
        self.path = path
        self.absolute = absolute
        self.failure = failure  # why it has no text
        self.stamp: Stamp | None = None
        self.is_pinned = False
        self.is_garbled = False  # some line that it has given is not UTF-8
        self.parsed = UNPARSED
        self.facts: Facts | None = None  # given by `Documents.read_facts`
        self._encoded: list[bytes] = []
        self._text = b"" if failure else None
        self._starts: Sequence[int] | None = None
        self._outline: Outline | None = None
        is_read = needs_first_line(path) and self.size <= MAX_PARSED_BYTES
        self.language = language_of(path, self.text if is_read else b"")

    def current_stamp(self) -> Stamp | None:
        """Of the version that the request has relied on, or else of the one on the disk."""
        if not (self.stamp or self.failure):
            self.stamp = stamp_at(self.absolute)
        return self.stamp

    @property
    def size(self) -> int:
        """In bytes on the disk, which takes no read."""
        return stamp[2] if (stamp := self.current_stamp()) else 0

    @property
    def name(self) -> bytes:
        """The file's own, by which the worker chooses a language."""
        return os.fsencode(self.path.rpartition("/")[2])

    @property
    def has_imports(self) -> bool:
        """Whether the resolver follows its names into other files."""
        queries = QUERIES.get(self.language.name) if self.language else None
        return queries is not None and queries[0] in WITH_IMPORTS

    @property
    def is_read(self) -> bool:
        return self._text is not None

    @property
    def text(self) -> bytes:
        """The bytes that ripgrep searches. Empty if the file cannot be read."""
        if self._text is None:
            self._text = self._read()
        return self._text

    @property
    def starts(self) -> Sequence[int]:
        """At index n, where line n starts. Its last item is the end of the text."""
        if self._starts is None:
            self._starts = memoryview(line_starts(self.text)).cast("I")
        return self._starts

    @property
    def line_count(self) -> int:
        return len(self.starts) - 2

    def lines(self, first: int, last: int) -> list[str]:
        """Those that it has in this range, without their endings."""
        starts = self.starts
        first, end = max(first, 1), min(last + 1, len(starts) - 1)
        if first >= end:
            return []
        data = self.text[starts[first] : starts[end]]
        text = data.decode(errors="replace")
        self.is_garbled |= "\ufffd" in text and text.encode() != data
        return text.replace("\r\n", "\n").removesuffix("\n").split("\n")

    def line(self, number: int) -> str:
        return "".join(self.lines(number, number))

    def release(self) -> None:
        """Free the text, at the price of reading it again if it is needed."""
        self._text = self._starts = None

    def discard(self) -> None:
        """Give up a version that is not the one which the search saw."""
        self.stamp, self.failure, self._text, self._starts = None, CHANGED, b"", None
        self.set_outline(UNPARSED, [])

    def set_outline(self, parsed: Parsed, encoded: list[bytes]) -> None:
        """`encoded` has the `Outline` of each part."""
        self.parsed, self._encoded, self._outline = parsed, encoded, None

    @property
    def outline(self) -> Outline:
        """Empty until `Documents.parse` has given it one. Of C, it may cover only some lines."""
        if self._outline is None:
            self._outline = _joined(self.parsed, self._encoded)
        return self._outline

    def secrets(self, first: int, last: int) -> list[int]:
        """Those of these lines that may hold a secret, in order."""
        if not (self.outline.may_hold_secrets or is_credentials_file(self.path)):
            return []
        start = max(first - lines_of_reach(self.path), 1)
        found = secret_lines(self.path, "\n".join(self.lines(start, last)))
        return sorted(start + at for at in found if start + at >= first)

    def entries_named(self, names: frozenset[str]) -> list[Entry]:
        """An outline that lacks the names' bytes is not even decoded."""
        for encoded in self._encoded:
            if any(map(encoded.__contains__, map(str.encode, names))):
                return [entry for entry in self.outline.entries if entry.name in names]
        return []

    def _read(self) -> bytes:
        data, stamp = b"", None
        try:
            with FileIO(open_descriptor(self.absolute)) as file:
                if os.fstat(file.fileno()).st_size <= MAX_READ_BYTES:
                    data = file.read()
                else:
                    self.failure = f"the file is larger than {MAX_READ_BYTES >> 20} MB"
                # Taken last, so that a write during the read shows as a young stamp.
                stamp = stamp_of(os.fstat(file.fileno()))
        except OSError as error:
            self.failure = f"the file cannot be read ({error.strerror})"
        if self.is_pinned and stamp != self.stamp:
            data, self.failure = b"", self.failure or CHANGED
        elif stamp != self.stamp:
            self.stamp = stamp
            self.set_outline(UNPARSED, [])
        if data.startswith(_UTF16_MARKS):
            return data.decode("utf-16", "replace").encode()
        return data.removeprefix(codecs.BOM_UTF8)


def _joined(parsed: Parsed, outlines: list[bytes]) -> Outline:
    """The parts can overlap."""
    if parsed.is_whole:
        return _decode_outline(outlines[0])
    entries: dict[tuple[str, str, int], Entry] = {}
    blocks: set[Block] = set()
    line_kinds = bytearray()
    firsts = (lines.start for lines, _ in parsed.parts)
    for first, encoded in sorted(zip(firsts, outlines, strict=True)):
        part = _decode_outline(encoded)
        entries |= {(it.qualified_name, it.kind, it.name_line): it for it in part.entries}
        blocks.update(part.blocks())
        line_kinds = line_kinds.ljust(first - 1, b"\0")
        line_kinds[first - 1 : first - 1 + len(part.line_kinds)] = part.line_kinds
    return Outline(in_file_order([*entries.values()]), packed(blocks), bytes(line_kinds))
