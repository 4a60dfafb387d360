"""Cuts C into sections that parse alone, so that a few lines do not cost a whole file's parse.

A section is whole paragraphs outside all braces and comments.
"""

import re
from bisect import bisect_left

_SMALL_FILE_BYTES = 2048
_NAMESPACE = re.compile(rb"namespace(?<!\wnamespace)[ \w:]*\s*\{")
_PARAGRAPH = re.compile(rb"\n\r?\n(?=[#/]|\w+[ \t(])")
_ONE_LINE_MACRO = re.compile(rb"(?<!\\\n)#define [^\n\\]*\n")
_LONGEST_COMMENT = 32 * 1024
_TRIES = 4


def has_sections(path: str, text: bytes) -> bool:
    """In C++ and Objective-C, a part of a header would lose the names around it."""
    if len(text) < _SMALL_FILE_BYTES:
        return False
    if path.lower().endswith(".h"):
        return b"\n@end" not in text and not _NAMESPACE.search(text)
    return path.endswith(".c")


def section_around(text: bytes, line_start: int) -> tuple[int, int]:
    """The offsets of its ends. Where the braces do not balance, it is the whole text."""
    if (macro := _ONE_LINE_MACRO.match(text, line_start)) and _stands_alone(text, *macro.span()):
        return macro.span()
    at = line_start
    start = 0
    while not start and (at := text.rfind(b"\n}", 0, at)) >= 0:
        start = _cut_after(text, at)
    at, end = max(0, line_start - 1), 0
    while not end and (at := text.find(b"\n}", at)) >= 0:
        end, at = _cut_after(text, at), at + 1
    end = end or len(text)
    if _brace_depth(text, start, end):
        return 0, len(text)
    return _narrowed(text, start, line_start, end)


def _stands_alone(text: bytes, start: int, end: int) -> bool:
    line_above = text[text.rfind(b"\n", 0, max(0, start - 1)) + 1 : start]
    has_comment = line_above.startswith(b"//") or b"*/" in line_above[-4:]
    return not (has_comment or _is_in_comment(text, start) or _is_in_comment(text, end))


def _cut_after(text: bytes, brace: int) -> int:
    """The end of the line after the break at `brace`, or 0 if no section can end there."""
    end = text.find(b"\n", brace + 1) + 1 or len(text)
    if text[brace:end].rstrip().endswith((b"\\", b"{", b",", b"=")):
        return 0
    return 0 if _is_in_comment(text, end) else end


def _narrowed(text: bytes, start: int, line_start: int, end: int) -> tuple[int, int]:
    """Without the paragraphs before and after the one with the line."""

    def is_outside_all(gap: int) -> bool:
        return (
            _brace_depth(text, start, gap) == 0
            and text[gap - 1] not in b",("
            and not _is_in_comment(text, gap)
        )

    gaps = [found.start() for found in _PARAGRAPH.finditer(text, start, end)]
    below = bisect_left(gaps, line_start)
    first = next(filter(is_outside_all, reversed(gaps[:below][-_TRIES:])), start - 1)
    last = next(filter(is_outside_all, gaps[below:][:_TRIES]), end - 1)
    return first + 1, last + 1


def _brace_depth(text: bytes, start: int, end: int) -> int:
    return text.count(b"{", start, end) - text.count(b"}", start, end)


def _is_in_comment(text: bytes, at: int) -> bool:
    """Judged from the text nearby, so `/*` in a string can make it say yes wrongly."""
    opened = text.rfind(b"/*", max(0, at - _LONGEST_COMMENT), at)
    return opened >= 0 and text.find(b"*/", opened, at) < 0
