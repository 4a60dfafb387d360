"""A file's lines, and the statements and blocks among them, told by brackets and indentation."""

import os
import re
from array import array
from collections.abc import Callable, Container, Iterable, Iterator
from itertools import accumulate, filterfalse

from ...output.escaping import clip_line
from ...results import Excerpt, Symbol
from ...symbols import MAX_FILE_BYTES, as_searched
from ...system.reading import open_regular

_ROW_BYTES = 6  # what a row adds to its line
_LONGEST_ROW = 300  # a longer line is data, and was not asked for
_STATEMENT_LINES = 12
_BLOCK_LINES = 120  # the default budget holds fewer, so a block is not followed further
_PARENT_LINES = 400
_STRING_OR_COMMENT = re.compile(
    r""""[^"\\]*+(?:\\.[^"\\]*+)*+"|'[^'\\]*+(?:\\.[^'\\]*+)*+'|\s(//|#|--)\s.*|/\*.*?\*/"""
)
_FIELD = re.compile(r"\{[^{}]*\}")
_LONGEST_CODE = 1000
_GOES_ON = ("\\", "&&", "||", "=", "+", "?", "=>")
_CONTINUES = (".", "&&", "||", "? ", ": ", "+ ")
_CLOSERS = (")", "]", "}", "end")


def without_strings(line: str, comments: Container[str] = ("#", "//")) -> str:
    """Nor a comment that starts with one of `comments`. What a string interpolates stays."""

    def remainder(found: re.Match[str]) -> str:
        if found[1] and found[1] not in comments:  # an operator in this language
            return " " + without_strings(found[0][len(found[1]) + 1 :], ())
        return "" if found[1] else "".join(_FIELD.findall(found[0]))

    line = line[:_LONGEST_CODE]
    has_any = '"' in line or "'" in line or "#" in line or "/" in line or "--" in line
    return _STRING_OR_COMMENT.sub(remainder, line) if has_any else line


class _PackedLines:
    """Lines in one string. Python would never give back all the memory of many lists of them."""

    def __init__(self, lines: list[str]) -> None:
        self._text = "".join(lines)
        self._starts = array("I", accumulate(map(len, lines), initial=0))

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, number: int) -> str:
        return self._text[self._starts[number] : self._starts[number + 1]]


class SourceFile:
    """Lines count from 1. It remembers which of them an answer already has."""

    def __init__(self, path: str, absolute: str) -> None:
        """A file that is too large or cannot be read has no lines."""
        self.path = path
        self.absolute = absolute
        self.shown: set[int] = set()
        self._blocks: dict[tuple[int, range], tuple[range, int | None]] = {}
        try:
            with open_regular(absolute) as file:
                is_small = os.fstat(file.fileno()).st_size <= MAX_FILE_BYTES
                text = as_searched(file.read() if is_small else b"").decode(errors="replace")
        except OSError:
            text = ""
        self.size = len(text)
        lines = text.split("\n")
        if not lines[-1]:
            lines.pop()
        lines.insert(0, "")
        self._lines: list[str] | _PackedLines = lines

    def __len__(self) -> int:
        return len(self._lines) - 1

    def pack(self) -> None:
        """Take less memory from now on, and more time for each line."""
        if isinstance(self._lines, list):
            self._lines = _PackedLines(self._lines)

    def forget_lines(self) -> None:
        self._lines = [""]

    def line(self, number: int) -> str:
        return self._lines[number].removesuffix("\r") if 0 < number < len(self._lines) else ""

    def span(self, first: int, last: int) -> range:
        return range(max(first, 1), min(last + 1, len(self._lines)))

    def cost(self, numbers: Iterable[int]) -> int:
        """About how many bytes these lines would add to the answer."""
        new = filterfalse(self.shown.__contains__, numbers)
        sizes = list(map(len, map(self._lines.__getitem__, new)))
        if sizes and max(sizes) > _LONGEST_ROW:
            sizes = [min(size, _LONGEST_ROW) for size in sizes]
        return sum(sizes) + _ROW_BYTES * len(sizes)

    def excerpts(self, numbers: Iterable[int], symbol: Symbol | None) -> Iterator[Excerpt]:
        wanted = set(numbers)
        firsts = sorted(number for number in wanted if number - 1 not in wanted)
        lasts = sorted(number for number in wanted if number + 1 not in wanted)
        for first, last in zip(firsts, lasts, strict=True):
            lines = list(map(self.line, range(first, last + 1)))
            text = "\n".join(lines)
            if max(map(len, lines)) > _LONGEST_ROW or not text.isascii():
                text = "\n".join(clip_line(line, (), _LONGEST_ROW) for line in lines)
            yield Excerpt(self.path, first, text, symbol)

    def statement(self, first: int) -> range:
        """A line and those that go on with it, such as a call's arguments."""
        depth = 0
        for last in self.span(first, first + _STATEMENT_LINES - 1):
            code = without_strings(self.line(last)).rstrip()
            depth += code.count("(") + code.count("[") - code.count(")") - code.count("]")
            goes_on = code.endswith(_GOES_ON) or self.line(last + 1).lstrip().startswith(_CONTINUES)
            if depth <= 0 and not goes_on:
                return self.span(first, last)
        return self.span(first, first + _STATEMENT_LINES - 1)

    def block(self, start: int, most_lines: int) -> range:
        """The block that a line opens. Empty if it is longer than `most_lines`."""
        block = self._block(start, min(start + most_lines, len(self)) + 1)
        return block if len(block) <= most_lines else range(0)

    def blocks(self, number: int, within: range) -> Iterator[range]:
        """The block that a line opens, if any, and then each one around it."""
        start: int | None = number
        while start is not None and start in within:
            if (key := (start, within)) not in self._blocks:  # neighbours share most of them
                self._blocks[key] = (
                    self._block(start, within.stop),
                    self._parent(start, within.start),
                )
            block, start = self._blocks[key]
            if len(block) > 1:
                yield block

    def _block(self, start: int, stop: int) -> range:
        depth, last = self._indent(start), start
        for number in range(start + 1, min(stop, start + _BLOCK_LINES)):
            line = self._lines[number]
            if text := line.lstrip():
                indent = len(line) - len(text)
                # A closing line at the same depth may open more, as `} else {` and `) {` do.
                if indent < depth or (indent == depth and not text.startswith(_CLOSERS)):
                    break
                last = number
        return range(start, last + 1)

    def _parent(self, number: int, first: int) -> int | None:
        depth = self._indent(number)
        for above in range(number - 1, max(first, number - _PARENT_LINES) - 1, -1):
            line = self._lines[above]
            if (
                (text := line.lstrip())
                and len(line) - len(text) < depth
                and not text.startswith(")")
            ):
                return above
        return None

    def _indent(self, number: int) -> int:
        line = self._lines[number]
        return len(line) - len(line.lstrip())


class SourceFiles(dict[str, SourceFile]):
    """By path. Each is read when it is first needed."""

    def __init__(self, absolute: Callable[[str], str]) -> None:
        self._absolute = absolute

    def __missing__(self, path: str) -> SourceFile:
        return self.setdefault(path, SourceFile(path, self._absolute(path)))
