"""Cuts C into sections that parse alone, so that an error in one cannot spread to the next.

A section ends with a line that starts with `}`.
"""

import re
from collections.abc import Iterator

from ..c_sections import brace_depth, cut_after
from ..entries import Entry, Role
from ..language import Language
from .blocks import does_nothing
from .braces import blocks_in, comments_in
from .reading import Reading
from .skeleton import preprocess, skeleton_of
from .syntax import Tree

_MOST_JOINED = 40
_STUB_LINES = 12
_INCLUDE = re.compile(rb"\s*(?:#\s*(?:include|import)|@import|using namespace)\b")
# A macro that does nothing, or only announces a name.
_IDLE_MACRO = re.compile(
    rb"\s*#\s*define\s+(\w+)(?:\s+\1\s*|\([^()]*\)[\s\\]*(?:do\s*\{\s*\}\s*while\s*\(0\)\s*|(.*)))",
    re.DOTALL,
)


class Section:
    """Some text in C, C++ or Objective-C, and the parse of its skeleton."""

    def __init__(self, language: Language, text: bytes, first_line: int = 1) -> None:
        self.text = text
        self._first_line = first_line
        self.code, self._macros = skeleton_of(text, first_line)
        self.tree = Tree(language, self.code)

    def entries(self) -> list[Entry]:
        return self._macros + self.tree.entries(self._first_line)


def completed(entries: list[Entry], language: Language, text: bytes) -> Reading:
    """Adds what the skeleton leaves out: blocks, comments, imports and stubs."""
    code = preprocess(text, 1)[0]
    lines, code_lines = text.split(b"\n"), code.split(b"\n")
    for entry in entries:
        start, end = entry.start_line - 1, min(entry.end_line, entry.start_line + _STUB_LINES)
        if entry.kind == "macro" and (macro := _IDLE_MACRO.fullmatch(b"\n".join(lines[start:end]))):
            entry.is_stub = not macro[2] or does_nothing(b"return " + macro[2])
        elif entry.kind in ("function", "method"):
            head, _, body = b"\n".join(code_lines[start:end])[:1000].partition(b"{")
            is_idle = b"}" in body and does_nothing(body.partition(b"}")[0].strip())
            entry.is_stub = is_idle or b"__weak" in head.partition(b"(")[0]
    imports = [(n, n) for n, line in enumerate(lines, 1) if _INCLUDE.match(line)]
    return Reading(entries, blocks_in(code), [*comments_in(text, language.line_rules)], [], imports)


def mark_private(entries: list[Entry], text: bytes) -> None:
    """Of a file that is no header, other files can use only the functions and variables."""
    lines = text.split(b"\n")
    for entry in entries:
        entry.is_private = (
            entry.kind not in ("function", "method", "variable", "constant")
            or entry.role is Role.MEMBER
            or lines[entry.start_line - 1].startswith(b"static")
        )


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
