"""Placing matched lines among the entries of their file."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise

from ..results import Match
from .outline import Entry, Role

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
