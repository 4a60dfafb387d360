"""All that the parser knows of one version of a file."""

from enum import IntEnum

import msgspec

from .entries import Entry


class LineKind(IntEnum):
    CODE = 0  # a blank line too
    COMMENT = 1  # nothing but a comment or a docstring
    IMPORT = 2  # a line of an import, or of a list of exports


class Block(msgspec.Struct, frozen=True, gc=False, array_like=True):
    """A statement, branch or definition of several lines."""

    first: int
    head_last: int  # the last line before its body; `last` if it has no body
    last: int


class Outline(msgspec.Struct, gc=False, array_like=True):
    """Lines count from 1. Outer entries and blocks come before those inside them."""

    entries: list[Entry]
    # A `list[Block]` in MessagePack. Most searches need no blocks, so they are decoded on demand.
    blocks: bytes = b"\x90"
    # The `LineKind` of each line, the first line's at index 0. Lines past its end are code.
    line_kinds: bytes = b""
