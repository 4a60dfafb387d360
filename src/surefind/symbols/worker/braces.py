"""The blocks of C's family by its braces and brackets, since its skeleton has no bodies."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ..outline import Block

# Group 1 opens or ends something. Brackets that close on their own line are passed over, and so
# are the plain statements of one line after a brace or a semicolon.
_TOKEN = re.compile(
    rb"\([^(){}\n]*(?:\([^(){}\n]*\)[^(){}\n]*)*\)|\[[^][(){}\n]*\]"
    rb"|([][(){};]|\n[ \t]*(?:case\b[^\n;{]*|\w+[ \t]*):(?!:)"
    rb"|\n@(?:end|interface|implementation|protocol)\b[^\n{]*)"
    rb"(?:(?<=[{;])[ \r]*\n\s*(?!\s|(?:if|else|for|do|while|case|default)\b)[^\n{};]*;)*"
)
_START = re.compile(rb"[\s,]*")
_CONTINUATION = re.compile(rb"\s*(?:else|@?catch|@finally)\b")
_DO = re.compile(rb"do\b")
_HEAD_BYTES = 200  # how far before a brace to look for the `=` or `,` of an initializer


@dataclass
class _Level:
    """The inside of one pair of brackets. Places in the text are offsets."""

    opened: int
    start: int  # of the statement being read, or of the space before it
    is_list: bool = False  # of arguments or values, not of statements
    head: int | None = None  # the brace that opens the statement's body
    case: int | None = None  # the start of the `case` being read
    chain: tuple[tuple[int, int], ...] = ()  # the start and head of each `if` before this `else`


def blocks_in(code: bytes) -> list[Block]:
    """`code` is in C's family, without its comments, directives and the text of its literals."""
    spans = [span for span in _spans(code) if code.find(b"\n", span[0], span[2]) >= 0]
    lines, line, counted = {}, 1, 0
    for at in sorted({at for span in spans for at in span}):
        line += code.count(b"\n", counted, at)
        lines[at], counted = line, at
    return [Block(lines[start], lines[head], lines[end]) for start, head, end in spans]


def _spans(code: bytes) -> Iterator[tuple[int, int, int]]:
    """Where each statement or bracket starts, where its head ends, and where it ends."""
    levels = [_Level(0, 0)]

    def end_statement(level: _Level, end: int) -> Iterator[tuple[int, int, int]]:
        start = next(_START.finditer(code, level.start)).end()
        level.chain += ((start, end if level.head is None else level.head),)
        level.start, level.head = end + 1, None
        if not (_CONTINUATION.match(code, end + 1) or _DO.match(code, start)):
            for first, head in level.chain:
                yield first, head, end
            level.chain = ()

    def end_case(level: _Level) -> Iterator[tuple[int, int, int]]:
        if level.case is not None:
            yield level.case, level.case, level.start - 1

    for token in _TOKEN.finditer(code):
        mark, at, level = token[1], token.start(), levels[-1]
        if not mark:
            continue
        if mark in b"([{":
            before = code[max(0, at - _HEAD_BYTES) : at].rstrip()[-1:]
            is_list = mark != b"{" or (before in b"=,{" and (before == b"=" or level.is_list))
            if not is_list and level.head is None:
                level.head = at
            levels.append(_Level(at, token.end(), is_list))
        elif mark in b")]}" and len(levels) > 1:
            yield from end_case(levels.pop())
            if levels[-1].is_list:
                yield level.opened, at, at
            elif not level.is_list:
                yield from end_statement(levels[-1], at)
        elif level.is_list or mark in b")]}":
            continue
        elif mark == b";":
            yield from end_statement(level, at)
            level.start = token.end()
        else:  # a label, or an end of a class in Objective-C
            if mark.lstrip().startswith((b"case", b"default")):
                yield from end_case(level)
                level.case = at + 1
            level.start = token.end()
