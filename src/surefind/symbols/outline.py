"""All that the parser knows of one version of a file."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from enum import IntEnum
from itertools import chain

import msgspec

from .entries import Entry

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
