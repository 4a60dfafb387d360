"""Cuts C into sections that parse alone, so that an error in one cannot spread to the next.

A section ends with a line that starts with `}`.
"""

from collections.abc import Iterator

from .c_sections import brace_depth, cut_after
from .entries import Entry
from .language import Language
from .skeleton import skeleton_of
from .syntax import Tree

_MOST_JOINED = 40


class Section:
    """Some text in C, C++ or Objective-C, and the parse of its skeleton."""

    def __init__(self, language: Language, text: bytes, first_line: int = 1) -> None:
        self.text = text
        self._first_line = first_line
        self.code, self._macros = skeleton_of(text, first_line)
        self.tree = Tree(language, self.code)

    def entries(self) -> list[Entry]:
        return self._macros + self.tree.entries(self._first_line)


def parsed_sections(language: Language, text: bytes) -> Iterator[Section]:
    line = 1
    for start, end in _sections(text):
        yield Section(language, text[start:end], line)
        line += text.count(b"\n", start, end)


def _section_end(text: bytes, at: int) -> int:
    while (at := text.find(b"\n}", at)) >= 0:
        if end := cut_after(text, at):
            return end
        at += 1
    return len(text)


def _sections(text: bytes) -> Iterator[tuple[int, int]]:
    """Braces in column 0 can be inner ones, so a section goes on if that soon closes it."""
    start = 0
    while start < len(text):
        end = further = _section_end(text, max(0, start - 1))
        depth = brace_depth(text, start, end)
        for _ in range(_MOST_JOINED):
            if depth <= 0 or further == len(text):
                break
            joined, further = further, _section_end(text, further - 1)
            depth += brace_depth(text, joined, further)
        end = further if depth == 0 else end
        yield start, end
        start = end
