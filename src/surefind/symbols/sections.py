"""Cuts C into sections that parse alone, so that a few lines do not cost a whole file's parse.

A section ends with a line that starts with `}`. An error in one section cannot spread to the next.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator

from ..cancel import Budget
from .entries import OUT_OF_TIME, Entry, NoOutlineError, in_file_order
from .languages import LANGUAGES
from .skeleton import is_in_comment, plain_body_end, skeleton_of
from .syntaxes.c import CPP, C

_CPP_SIGNS = (b"\nnamespace ", b"\nclass ", b"\ntemplate", b"public:", b"std::")
_PARAGRAPH = re.compile(rb"\n\r?\n(?=[#/]|\w+[ \t(])")
_MACRO = re.compile(rb"(?<!\\\n)#define [^\n\\/]*\n")  # of one line, which is all it takes to know
_PLAIN_HEAD = re.compile(rb"(?:[a-z_]\w*+[ \n*]++)+(_*[a-z]\w*+)\([^(){};#/]*+\)")
_LONGEST_HEAD = 600
_TRIES = 4
_MOST_JOINED = 40


def is_c(path: str, text: bytes) -> bool:
    if path.endswith(".h"):
        return not any(sign in text for sign in _CPP_SIGNS)
    return path.endswith(".c")


def _cut_after(text: bytes, brace: int) -> int:
    """The end of the line after the break at `brace`, or 0 if no section can end there."""
    end = text.find(b"\n", brace + 1) + 1 or len(text)
    if text[brace:end].rstrip().endswith((b"\\", b"{", b",", b"=")):
        return 0
    return 0 if is_in_comment(text, end) else end


def _section_end(text: bytes, at: int) -> int:
    while (at := text.find(b"\n}", at)) >= 0:
        if end := _cut_after(text, at):
            return end
        at += 1
    return len(text)


def _section_around(text: bytes, line_start: int) -> tuple[int, int]:
    if (macro := _MACRO.match(text, line_start)) and not is_in_comment(text, line_start):
        return macro.span()
    at = line_start
    start = 0
    while not start and (at := text.rfind(b"\n}", 0, at)) >= 0:
        start = _cut_after(text, at)
    end = _section_end(text, max(0, line_start - 1))
    if _depth(text, start, end):
        return next((part for part in _sections(text) if line_start < part[1]), (start, end))
    return _narrowed(text, start, line_start, end)


def _narrowed(text: bytes, start: int, line_start: int, end: int) -> tuple[int, int]:
    """A section without the paragraphs before and after the one with the line."""

    def is_outside_all(gap: int) -> bool:
        return (
            _depth(text, start, gap) == 0
            and text[gap - 1] not in b",("
            and not is_in_comment(text, gap)
        )

    gaps = [found.start() for found in _PARAGRAPH.finditer(text, start, end)]
    below = bisect_left(gaps, line_start)
    first = next(filter(is_outside_all, reversed(gaps[:below][-_TRIES:])), start - 1)
    last = next(filter(is_outside_all, gaps[below:][:_TRIES]), end - 1)
    return first + 1, last + 1


def _depth(text: bytes, start: int, end: int) -> int:
    return text.count(b"{", start, end) - text.count(b"}", start, end)


def _sections(text: bytes) -> Iterator[tuple[int, int]]:
    """Braces in the margin can be inner ones, so a section goes on if that soon closes it."""
    start = 0
    while start < len(text):
        end = further = _section_end(text, max(0, start - 1))
        depth = _depth(text, start, end)
        for _ in range(_MOST_JOINED):
            if depth <= 0 or further == len(text):
                break
            joined, further = further, _section_end(text, further - 1)
            depth += _depth(text, joined, further)
        end = further if depth == 0 else end
        yield start, end
        start = end


def c_entries(text: bytes, first_line: int, budget: Budget) -> list[Entry]:
    entries = []
    for start, end in _sections(text):
        section = text[start:end]
        if budget.is_spent():
            raise NoOutlineError(OUT_OF_TIME)
        code, macros = skeleton_of(section, first_line, is_cpp=False)
        parsed = [] if code.isspace() else C.entries(code, first_line, LANGUAGES["C"], budget)
        entries += in_file_order(macros + parsed)
        first_line += section.count(b"\n")
    return entries


def cpp_entries(text: bytes, budget: Budget) -> list[Entry]:
    code, macros = skeleton_of(text, 1, is_cpp=True)
    return in_file_order(macros + CPP.entries(code, 1, LANGUAGES["C++"], budget))


def _plain_function(text: bytes, line: int, line_start: int) -> Entry | None:
    """The function whose body has the line, if it is so plain that a parse could add nothing."""
    brace = text.rfind(b"\n{\n", 0, line_start)
    earliest = max(0, brace - _LONGEST_HEAD)
    gap = text.rfind(b"\n\n", earliest, max(brace, 0))
    start = max(gap + 2, text.rfind(b"*/\n", earliest, max(brace, 0)) + 3)
    if start < earliest + 3 or not (head := _PLAIN_HEAD.fullmatch(text, start, max(brace, 0))):
        return None
    if (end := plain_body_end(text, brace + 2)) <= line_start:
        return None
    first = line - text.count(b"\n", start, line_start)
    last = line + text.count(b"\n", line_start, end - 1)
    name = head[1].decode()
    return Entry(name, name, "function", first, last, first + text.count(b"\n", start, head.end(1)))


def parse_section(
    text: bytes, line: int, line_start: int, budget: Budget
) -> tuple[range, list[Entry]]:
    """The lines and the entries of a part of the text that holds a line."""
    if function := _plain_function(text, line, line_start):
        return range(function.start_line, function.end_line + 1), [function]
    start, end = _section_around(text, line_start)
    first = line - text.count(b"\n", start, line_start)
    lines = range(first, line + text.count(b"\n", line_start, end - 1) + 1)
    return lines, c_entries(text[start:end], first, budget)
