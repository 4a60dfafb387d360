"""Which lines of a definition to show, when there is not room for all of them."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from ...results import Symbol
from .source import SourceFile

_WINDOWS = (3, 8, 20)  # lines on each side of a match whose block is too long
_LOOSE_LINES = 30  # how far a block is followed where no definition bounds it
_SHORT_BLOCK_LINES = 8
_RECORD_KINDS = ("class", "struct", "interface", "type")
_MOST_ANCHORS = 8
_SHORTEST_PART_BYTES = 40
_SMALL_GAP = 2
_STEP_LINES = 8
_SIGNATURE_LINES = 8


def take_lines(
    source: SourceFile, symbol: Symbol | None, anchors: Sequence[int], room: int
) -> tuple[set[int], int]:
    """About as much as fits in `room` bytes, nearest to the `anchors` first, and its cost."""
    taken, spent = _take(source, _parts(source, symbol, anchors, room), room)
    # The row that counts a few left-out lines would be about as long as they are.
    near = sorted(n for n in source.shown if symbol and symbol.first_line <= n <= symbol.end_line)
    ends = pairwise([*near, symbol.end_line + 1] if symbol and taken else [])
    gaps = (
        source.span(above + 1, below - 1)
        for above, below in ends
        if below - above <= _SMALL_GAP + 1
    )
    filled, cost = _take(source, gaps, room // 4)
    return taken | filled, spent + cost


def take_blocks(source: SourceFile, anchors: Sequence[int], room: int) -> tuple[set[int], int]:
    """Only each anchor's statement, and the block that it opens if that is short."""
    parts = (
        part
        for anchor in anchors
        for part in (source.statement(anchor), source.block(anchor, _SHORT_BLOCK_LINES))
    )
    return _take(source, parts, room)


def _take(source: SourceFile, parts: Iterable[range], room: int) -> tuple[set[int], int]:
    taken: set[int] = set()
    spent = 0
    for part in parts:
        if (cost := source.cost(part)) + spent <= room:
            spent += cost
            taken.update(part)
            source.shown.update(part)
            if room - spent < _SHORTEST_PART_BYTES:
                break
    return taken, spent


def _parts(
    source: SourceFile, symbol: Symbol | None, anchors: Sequence[int], room: int
) -> Iterator[range]:
    if symbol is None:
        for anchor in anchors:
            yield source.statement(anchor)
            near = source.span(anchor - _LOOSE_LINES, anchor + _LOOSE_LINES)
            yield next(source.blocks(anchor, near), range(0))
            yield source.span(anchor - _WINDOWS[0], anchor + _WINDOWS[0])
        return
    whole = source.span(symbol.first_line, symbol.end_line)
    if len(whole) < room and source.cost(whole) <= room:
        yield whole
        return
    is_named = symbol.start_line in anchors
    if symbol.kind in _RECORD_KINDS and not is_named:  # its other fields are beside the point
        yield from map(source.statement, anchors)
        return
    yield source.statement(symbol.start_line)[:_SIGNATURE_LINES]
    body = source.span(symbol.start_line + 1, symbol.end_line)
    inner = [anchor for anchor in anchors if anchor in body]
    blocks = [list(source.blocks(anchor, body)) for anchor in inner[:_MOST_ANCHORS]]
    for anchor, around in zip(inner, blocks, strict=False):
        yield source.statement(anchor)
        yield from (source.statement(block.start)[:3] for block in around)
    for level, reach in enumerate(_WINDOWS):
        for anchor, around in zip(inner, blocks, strict=False):
            yield from around[level : None if reach == _WINDOWS[-1] else level + 1]
            yield range(max(anchor - reach, body.start), min(anchor + reach + 1, body.stop))
    if len(inner) < len(anchors):  # it is wanted for its own sake, and so is read from the top
        yield source.span(symbol.first_line, symbol.start_line)
        for last in body[::_STEP_LINES]:
            yield range(body.start, min(last + _STEP_LINES, body.stop))
            if last not in source.shown:
                return
