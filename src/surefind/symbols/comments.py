"""Finds the comment above each definition. It reads lines, so it serves every language alike."""

import re

from .entries import Entry

_BLOCK_CLOSERS = {b"/*": b"*/", b"--[[": b"]]"}
_LONGEST_BLOCK_LINES = 1000
# An attribute that the parse left out of the definition, such as a macro in C++.
_ATTRIBUTE = re.compile(rb"\s*(?:(?:[A-Z_][A-Z\d_]{3,}|__\w+|@\w+)\(.*\)|#\[.*\])\s*")


def attach_comments(entries: list[Entry], text: bytes, openers: tuple[str, ...]) -> None:
    """`entries` are in file order. A blank line parts a comment from what is below it."""
    if not (entries and openers):
        return
    lines = text.split(b"\n")
    starts = tuple(opener.encode() for opener in openers)
    blocks = [(opener, _BLOCK_CLOSERS[opener]) for opener in starts if opener in _BLOCK_CLOSERS]
    first = None  # of the entries that start on a line
    for entry in entries:
        if first and first.start_line == entry.start_line:
            # Two names of one thing share it, as in `typedef struct a { ... } b`.
            if entry.start_line < entry.end_line == first.end_line:
                entry.comment_start_line = first.comment_start_line
                entry.comment_end_line = first.comment_end_line
            continue
        first = entry
        end = entry.start_line - 1  # a row, counted from 0, just past the comment
        while end and _ATTRIBUTE.fullmatch(lines[end - 1]):
            end -= 1
        start = end
        while start and (above := _comment_start(lines, start - 1, starts, blocks)) is not None:
            if _indentation(lines[above]) > _indentation(lines[entry.start_line - 1]) + 1:
                break  # it ends the block above
            start = above
        if start < end:
            entry.comment_start_line, entry.comment_end_line = start + 1, end


def _comment_start(
    lines: list[bytes], row: int, starts: tuple[bytes, ...], blocks: list[tuple[bytes, bytes]]
) -> int | None:
    """The first row of the comment that ends on `row`, if it has its lines to itself."""
    line = lines[row].strip()
    for opener, closer in blocks:
        if line.endswith(closer):
            for above in range(row, max(-1, row - _LONGEST_BLOCK_LINES), -1):
                if opener in lines[above]:
                    alone = lines[above].lstrip().startswith(opener)
                    return above if alone and lines[above].count(closer) <= 1 else None
                if above < row and closer in lines[above]:
                    break
        elif line.startswith(opener):
            return None  # code follows it
    return row if line.startswith(starts) and not line.startswith((b"#!", b"#[")) else None


def _indentation(line: bytes) -> int:
    return len(line[: len(line) - len(line.lstrip())].expandtabs(4))
