"""A file's text as ripgrep decodes it: whole, by lines, or in a window around a line."""

import codecs
import os
import re
from collections import deque
from io import BytesIO
from itertools import islice

from ..system import READ_FLAGS
from ..system.reading import open_regular
from .line_rules import Block, LineRules

_AHEAD = 4096  # the longest signature
_BEHIND = 8192  # the longest comment above a line inside it
_FROM_START = 256 * 1024  # how far quotes are counted from the start of a file
_UTF16_BYTES = 1024 * 1024  # offsets into UTF-16 need everything before them decoded
_UTF16_MARKS = codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE

_LAST_UNINDENTED = re.compile(r"(?s:.*)^([a-z})].*)", re.MULTILINE)


def as_window_text(line: str) -> str:
    """Windows hold UTF-8 read as Latin-1, so that a byte offset is also an index."""
    return line if line.isascii() else line.encode(errors="replace").decode("latin-1")


def as_searched(data: bytes) -> bytes:
    """The bytes that ripgrep searches, and in which it counts lines."""
    if data.startswith(_UTF16_MARKS):
        return data.decode("utf-16", "replace").encode()
    return data.removeprefix(codecs.BOM_UTF8)


def read_lines(path: str, first: int, count: int) -> list[bytes]:
    """Without their endings. Lines count from 1."""
    with open_regular(path) as file:
        has_mark = file.peek(3).startswith((codecs.BOM_UTF8, *_UTF16_MARKS))
        lines = BytesIO(as_searched(file.read())) if has_mark else file
        wanted = islice(lines, first - 1, first - 1 + count)
        return [line.removesuffix(b"\n").removesuffix(b"\r") for line in wanted]


def read_window(path: str, start: int, size: int) -> bytes:
    """Part of a file as ripgrep decodes it."""
    fd = os.open(path, READ_FLAGS)
    try:
        mark = os.read(fd, 3)
        if mark.startswith(_UTF16_MARKS):
            text = (mark + os.read(fd, _UTF16_BYTES)).decode("utf-16", "replace")
            return text.encode()[start : start + size]
        os.lseek(fd, start + (3 if mark == codecs.BOM_UTF8 else 0), os.SEEK_SET)
        return os.read(fd, size)
    finally:
        os.close(fd)


class Source:
    """One file, visited at rising offsets up to `last_offset`."""

    def __init__(self, path: str, language: LineRules, last_offset: int) -> None:
        self._path = path
        self._language = language
        self._last_offset = last_offset
        self._start = self._reach = -1  # the offsets that the window serves
        self._code = 0  # the last index in the window known to be outside every block
        self.text = ""
        self.index = 0  # where the current line starts in `text`

    def seek(self, offset: int, line: str) -> bool:
        """Move to the line at `offset`. False if it is no longer there or cannot be read."""
        if not self._start <= offset <= self._reach:
            from_start = self._language.has_symmetric_blocks and offset <= _FROM_START
            self._start = 0 if from_start else max(0, offset - _BEHIND)
            self._reach = max(offset, min(self._last_offset, offset + 4 * _BEHIND))
            self._code = 0
            try:
                window = read_window(self._path, self._start, self._reach + _AHEAD - self._start)
            except (OSError, ValueError):
                window = b""
            self.text = window.decode("latin-1")
        self.index = offset - self._start
        return self.text.startswith(line, self.index)

    def continues(self, skip: int, pattern: re.Pattern[str]) -> bool:
        """Whether `pattern` matches `skip` bytes into the line."""
        return pattern.match(self.text, self.index + skip, self.index + _AHEAD) is not None

    def enclosing_line(self) -> str:
        """The nearest unindented line of code above."""
        found = _LAST_UNINDENTED.match(self.text, max(0, self.index - _BEHIND), self.index)
        return found[1] if found else ""

    def in_block(self) -> bool:
        """Whether the line starts inside a comment or string. In doubt, it does not."""
        for block in self._language.blocks:
            if self._may_be_open(block):
                last = deque(self._language.tokens.finditer(self.text, self._code, self.index), 1)
                # Only an unclosed token takes in the line break above the line.
                if last and last[0].end() == self.index:
                    self._code = last[0].start()
                    return True
                break
        self._code = self.index
        return False

    def _may_be_open(self, block: Block) -> bool:
        """A test at the speed of memory, which spares most lines the tokenizer."""
        if block.opener == block.closer:
            return (
                self._start == 0 and self.text.count(block.opener, self._code, self.index) % 2 > 0
            )
        opened = self.text.rfind(block.opener, self._code, self.index)
        if opened < 0:
            return False
        return block.closer is None or self.text.find(block.closer, opened, self.index) < 0
