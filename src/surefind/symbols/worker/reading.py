"""What a reader finds in a text, and how that becomes an outline."""

import re
from dataclasses import dataclass, field

import msgspec

from ..entries import Entry, in_file_order
from ..line_rules import LineRules
from ..outline import Block, LineKind, Outline

Lines = tuple[int, int]  # the first and the last

_DEEPEST_INDENTATION = 200
_LINE_END = re.compile(rb"[ \t\r]*(?:\n|\Z)")
# An attribute that the parse left out of the definition, such as a macro in C++.
_ATTRIBUTE = re.compile(rb"\s*(?:(?:[A-Z_][A-Z\d_]{3,}|__\w+|@\w+)\(.*\)|#\[.*\])\s*")


@dataclass
class Reading:
    """Lines count from 1. Nothing is in order."""

    entries: list[Entry] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    comments: list[Lines] = field(default_factory=list)  # the lines that each has to itself
    docstrings: list[Lines] = field(default_factory=list)
    imports: list[Lines] = field(default_factory=list)

    def add(self, part: "Reading", lines_above: int) -> None:
        """Takes in the reading of a part of the text."""
        self.entries += _entries_moved(part.entries, lines_above)
        self.blocks += _blocks_moved(part.blocks, lines_above)
        self.comments += [(a + lines_above, b + lines_above) for a, b in part.comments]
        self.docstrings += [(a + lines_above, b + lines_above) for a, b in part.docstrings]
        self.imports += [(a + lines_above, b + lines_above) for a, b in part.imports]

    def outline(self, text: bytes, lines_above: int) -> Outline:
        lines = text.split(b"\n")
        entries = in_file_order(self.entries)
        kinds = bytearray(len(lines))
        _mark(kinds, self.comments, LineKind.COMMENT)
        _attach_comments(entries, lines, kinds)  # a docstring belongs to what is above it
        _mark(kinds, self.docstrings, LineKind.COMMENT)
        _mark(kinds, self.imports, LineKind.IMPORT)
        blocks = _blocks_moved(_with_definitions(self.blocks, entries), lines_above)
        entries = _entries_moved(entries, lines_above)
        return Outline(entries, msgspec.msgpack.encode(blocks), bytes(kinds.rstrip(b"\0")))


def own_lines(text: bytes, start: int, end: int, line: int) -> Lines:
    """The lines of `text[start:end]` that have nothing else on them. It may be an empty range."""
    end -= text[end - 1 : end] == b"\n"
    is_first_own = text[max(0, start - _DEEPEST_INDENTATION) : start].rstrip(b" \t")[-1:] in b"\n"
    is_last_own = _LINE_END.match(text, end) is not None
    return line + (not is_first_own), line + text.count(b"\n", start, end) - (not is_last_own)


def comments_in(text: bytes, rules: LineRules) -> list[Lines]:
    """For a language that no grammar parses whole."""
    comments, line, counted = [], 1, 0
    for token in rules.tokens.finditer(text.decode("latin-1")):  # so that an index is an offset
        if token[0].startswith(("/*", "//", "--")):
            line, counted = line + text.count(b"\n", counted, token.start()), token.start()
            comments.append(own_lines(text, *token.span(), line))
    return comments


def _mark(kinds: bytearray, ranges: list[Lines], kind: LineKind) -> None:
    for first, last in ranges:
        kinds[first - 1 : last] = bytes([kind]) * (last - first + 1)


def _attach_comments(entries: list[Entry], lines: list[bytes], kinds: bytearray) -> None:
    """A blank line parts a comment from what is below it."""
    first = None  # of the entries that start on a line
    for entry in entries:
        if first and first.start_line == entry.start_line:
            # Two names of one thing share it, as in `typedef struct a { ... } b`.
            if entry.start_line < entry.end_line == first.end_line:
                entry.comment_start_line = first.comment_start_line
                entry.comment_end_line = first.comment_end_line
            continue
        first = entry
        end = entry.start_line - 1
        while end and not kinds[end - 1] and _ATTRIBUTE.fullmatch(lines[end - 1]):
            end -= 1
        start = kinds.rfind(LineKind.CODE, 0, end) + 1  # the comment is `lines[start:end]`
        if start < end:
            deepest = _indentation(lines[entry.start_line - 1]) + 1
            while start < end and _indentation(lines[start]) > deepest:
                start += 1  # this line ends the block above
        if start < end:
            entry.comment_start_line, entry.comment_end_line = start + 1, end


def _indentation(line: bytes) -> int:
    return len(line[: len(line) - len(line.lstrip())].expandtabs(4))


def _with_definitions(blocks: list[Block], entries: list[Entry]) -> list[Block]:
    """The outermost block that starts on each line. A definition is one, with its decorators."""
    by_line = {block.first: block for block in sorted(blocks, key=lambda block: block.last)}
    for entry in entries:
        first, last = entry.start_line, entry.end_line
        known = by_line.get(first)
        if (
            first == last
            or not entry.is_outlined
            or (known and known.head_last < known.last >= last)
        ):
            continue
        named = by_line.get(entry.name_line)
        last = max(last, known.last) if known else last
        by_line[first] = Block(
            first, min(last, named.head_last if named else entry.name_line), last
        )
    return [by_line[line] for line in sorted(by_line)]


def _blocks_moved(blocks: list[Block], lines: int) -> list[Block]:
    if not lines:
        return blocks
    return [Block(each.first + lines, each.head_last + lines, each.last + lines) for each in blocks]


def _entries_moved(entries: list[Entry], lines: int) -> list[Entry]:
    for entry in entries if lines else ():
        entry.start_line += lines
        entry.end_line += lines
        entry.name_line += lines
        if entry.comment_start_line and entry.comment_end_line:
            entry.comment_start_line += lines
            entry.comment_end_line += lines
    return entries
