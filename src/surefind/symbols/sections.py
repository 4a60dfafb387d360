"""Cuts C into sections that parse alone, so that an error in one cannot spread to the next.

A section ends with a line that starts with `}`.
"""

from collections.abc import Iterator

from .entries import Entry
from .language import Language
from .skeleton import is_in_comment, skeleton_of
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


def _depth(text: bytes, start: int, end: int) -> int:
    return text.count(b"{", start, end) - text.count(b"}", start, end)


def _sections(text: bytes) -> Iterator[tuple[int, int]]:
    """Braces in column 0 can be inner ones, so a section goes on if that soon closes it."""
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
