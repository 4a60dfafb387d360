"""What a reader finds in a text, and how that becomes an outline."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from ..outline import Block, Entry, LineKind, Outline, in_file_order, packed

Lines = tuple[int, int]  # the first and the last

_DEEPEST_INDENTATION = 200
_LINE_END = re.compile(rb"[ \t\r]*(?:\n|\Z)")
# An attribute that the parse left out of the definition, such as a macro in C++.
_ATTRIBUTE = re.compile(r"\s*(?:(?:[A-Z_][A-Z\d_]{3,}|__\w+|@\w+)\(.*\)|#\[.*\])\s*")


@dataclass
class Reading:
    """Lines count from 1. Nothing is in order."""

    entries: list[Entry] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    comments: list[Lines] = field(default_factory=list)  # the lines that each has to itself
    docstrings: list[Lines] = field(default_factory=list)
    imports: list[Lines] = field(default_factory=list)

    def add(self, part: "Reading", above: int) -> None:
        """Takes in the reading of a part of the text, which has so many lines above it."""
        for entry in part.entries:
            entry.move(above)
        self.entries += part.entries
        self.blocks += [(a + above, b + above, c + above) for a, b, c in part.blocks]
        self.comments += [(a + above, b + above) for a, b in part.comments]
        self.imports += [(a + above, b + above) for a, b in part.imports]

    def outline(self, text: str, above: int) -> Outline:
        lines, entries = text.split("\n"), in_file_order(self.entries)
        kinds = bytearray(len(lines))
        _mark(kinds, self.comments, LineKind.COMMENT)
        _attach_comments(entries, lines, kinds)  # a docstring belongs to what is above it
        _mark(kinds, self.docstrings, LineKind.COMMENT)
        _mark(kinds, self.imports, LineKind.IMPORT)
        blocks = [(a + above, b + above, c + above) for a, b, c in self._outermost(entries)]
        for entry in entries if above else ():
            entry.move(above)
        return Outline(entries, packed(blocks), bytes(kinds.rstrip(b"\0")))

    def _outermost(self, entries: list[Entry]) -> Iterable[Block]:
        """Of the blocks that start on each line. A definition is one, with its decorators."""
        by_line = {block[0]: block for block in sorted(self.blocks, key=lambda block: block[2])}
        for entry in entries:
            first, last, named = entry.start_line, entry.end_line, entry.name_line
            _, known_head, known_last = by_line.get(first, (0, 0, 0))
            if first < last and entry.is_outlined and not known_head < known_last >= last:
                head, last = by_line[named][1] if named in by_line else named, max(last, known_last)
                by_line[first] = first, min(head, last), last
        return by_line.values()


def own_lines(text: bytes, start: int, end: int, line: int) -> Lines:
    """The lines of `text[start:end]` that have nothing else on them. It may be an empty range."""
    end -= text[end - 1 : end] == b"\n"
    is_first_own = text[max(0, start - _DEEPEST_INDENTATION) : start].rstrip(b" \t")[-1:] in b"\n"
    is_last_own = _LINE_END.match(text, end) is not None
    return line + (not is_first_own), line + text.count(b"\n", start, end) - (not is_last_own)


def indentation(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip())].expandtabs(4))


def _mark(kinds: bytearray, ranges: list[Lines], kind: LineKind) -> None:
    for first, last in ranges:
        kinds[first - 1 : last] = bytes([kind]) * (last - first + 1)


def _attach_comments(entries: list[Entry], lines: list[str], kinds: bytearray) -> None:
    """A blank line parts a comment from what is below it."""
    firsts: dict[int, Entry] = {}  # of the entries that start on each line
    for entry in entries:
        first = firsts.setdefault(entry.start_line, entry)
        # Two names of one thing share it, as in `typedef struct a { ... } b`.
        if first is not entry and not entry.start_line < entry.end_line == first.end_line:
            continue
        end = entry.start_line - 1
        while end and not kinds[end - 1] and _ATTRIBUTE.fullmatch(lines[end - 1]):
            end -= 1
        start = kinds.rfind(LineKind.CODE, 0, end) + 1  # the comment is `lines[start:end]`
        while (
            start < end and indentation(lines[start]) > indentation(lines[entry.start_line - 1]) + 1
        ):
            start += 1  # this line ends the block above
        if start < end:
            entry.comment_start_line, entry.comment_end_line = start + 1, end
