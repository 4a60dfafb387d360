"""All that the parser knows of one version of a file, and where matched lines lie in it."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from itertools import chain, pairwise

import msgspec

from ..results import Match, Symbol

OUT_OF_TIME = "the time for parsing ran out"
# What is declared directly in one of these is local to it.
CALLABLE_KINDS = ("function", "method", "test", "callback")


class NoOutlineError(Exception):
    """A file's definitions cannot be told. The text says why."""


class Role(IntEnum):
    """In the order in which a reader wants to see the things that share a name."""

    DEFINITION = 0  # a function, type or macro: its line is marked
    OVERLOAD = 1  # written as a definition, and marked, but it only gives one of the signatures
    VALUE = 2  # a constant or a global variable
    MEMBER = 3  # an enumerator or a lesser variable, which only a search by name finds
    SIGNATURE = 4  # an abstract method, or another that is declared without a body
    PROTOTYPE = 5  # of something defined elsewhere; only a search by name finds it
    SCOPE = 6  # a namespace, which many files open: it only qualifies names
    FIELD = 7  # a field or a function pointer, which only a search by name finds
    LABEL = 8  # named by free text: a test, a callback, a heading or a CSS rule
    KEY = 9  # of JSON, YAML or TOML, in the top two levels
    INNER_KEY = 10  # a deeper one, which heads a match but is left out of a file's outline


_OUTLINED = {*Role} - {Role.MEMBER, Role.PROTOTYPE, Role.SCOPE, Role.FIELD}


class Entry(msgspec.Struct, gc=False, array_like=True, omit_defaults=True):
    name: str
    qualified_name: str
    kind: str
    start_line: int
    end_line: int
    name_line: int
    role: Role = Role.DEFINITION
    comment_start_line: int | None = None
    comment_end_line: int | None = None
    bases: tuple[str, ...] = ()  # of a class, as its declaration writes them
    is_stub: bool = False  # its body does nothing, or it only stands in for the real one
    is_private: bool = False  # only its own file can use it, as with C's `static`

    @property
    def is_outlined(self) -> bool:
        return self.role in _OUTLINED

    def move(self, lines: int) -> None:
        self.start_line += lines
        self.end_line += lines
        self.name_line += lines
        if self.comment_start_line and self.comment_end_line:
            self.comment_start_line += lines
            self.comment_end_line += lines

    def label_as_test(self, title: bytes) -> None:
        """For a test that was parsed as a function."""
        self.name = self.qualified_name = title.decode(errors="replace")
        self.kind, self.role = "test", Role.LABEL

    def symbol(self) -> Symbol:
        lines = self.start_line, self.end_line, self.comment_start_line, self.comment_end_line
        return Symbol(self.name, self.qualified_name, self.kind, *lines)


def in_file_order(entries: list[Entry]) -> list[Entry]:
    """Outer definitions come before those inside them."""
    return sorted(entries, key=lambda entry: (entry.start_line, -entry.end_line))


# A statement, branch or definition of several lines: its first line, the last before its body, and
# its last. The two are the same if it has no body.
Block = tuple[int, int, int]


class LineKind(IntEnum):
    CODE = 0  # a blank line too
    COMMENT = 1  # nothing but a comment or a docstring
    IMPORT = 2  # a line of an import, or of a list of exports


class Outline(msgspec.Struct, gc=False, array_like=True):
    """Lines count from 1. Outer entries come before those inside them."""

    entries: list[Entry]
    packed_blocks: bytes = b""  # a search needs a few of thousands, so they are not decoded
    # The `LineKind` of each line, the first line's at index 0. Lines past its end are code.
    line_kinds: bytes = b""
    may_hold_secrets: bool = True

    def blocks(self, first: int = 0, last: int = 1 << 32) -> Iterator[Block]:
        """Those that start on these lines, in order."""
        numbers = memoryview(self.packed_blocks).cast("I")
        firsts = numbers[::3]
        own = iter(numbers[3 * bisect_left(firsts, first) : 3 * bisect_right(firsts, last)])
        return zip(own, own, own, strict=True)


def packed(blocks: Iterable[Block]) -> bytes:
    in_order = sorted(blocks, key=lambda block: (block[0], -block[2]))
    return array("I", chain.from_iterable(in_order)).tobytes()


_MARKED = Role.DEFINITION, Role.OVERLOAD


def set_is_definition(matches: Sequence[Match], entries: list[Entry]) -> None:
    lines, first, last = set(), matches[0].line_number, matches[-1].line_number
    for entry in entries:
        if entry.end_line >= first and entry.start_line <= last and entry.role in _MARKED:
            lines.add(entry.name_line)
            if entry.kind == "typedef":  # C names a type at its end, so both ends are marked
                lines.add(entry.start_line)
    for match in matches:
        match.is_definition = match.line_number in lines


def set_symbols(matches: Sequence[Match], entries: list[Entry]) -> None:
    """Gives each match the innermost entry that has its line, in its code or its comment."""
    lines = [match.line_number for match in matches]
    first, last = lines[0], lines[-1]
    around: dict[int, list[Entry]] = {}
    for entry in entries:
        start = entry.comment_start_line or entry.start_line
        if entry.end_line >= first and start <= last:
            inside = range(bisect_left(lines, start), bisect_right(lines, entry.end_line))
            for index in inside if inside and entry.is_outlined else ():
                around.setdefault(index, []).append(entry)
    previous = symbol = None
    for index, nested in around.items():
        if nested != previous:
            innermost = _innermost(nested) if len(nested) > 1 else nested[0]
            previous, symbol = nested, innermost.symbol() if innermost else None
        matches[index].symbol = symbol


def _innermost(entries: list[Entry]) -> Entry | None:
    """Where definitions share a line, as in minified code, only what is around them all."""
    for at, (entry, following) in enumerate(pairwise(entries)):
        if entry.end_line == following.start_line and _is_beside(entry, following):
            # The last one is inside whatever holds them all.
            outer = [each for each in entries[:at] if not _is_beside(each, entries[-1])]
            return outer[-1] if outer else None
    return entries[-1]


def _is_beside(entry: Entry, later: Entry) -> bool:
    prefixes = f"{entry.qualified_name}.", f"{entry.qualified_name}::"
    return (
        entry.end_line == later.start_line
        and "typedef" not in (entry.kind, later.kind)
        and not later.qualified_name.startswith(prefixes)
    )
