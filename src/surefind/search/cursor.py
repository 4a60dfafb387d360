"""Cursors: where a page ended, and in which order its search put the files.

Frecency changes between pages. So the files that the first page ranked ahead are remembered
under a short name, which the cursor carries. With none ranked ahead, nothing is remembered.
The lines of a short first page are remembered in the same way.
"""

import base64
import os
import zlib
from collections import OrderedDict
from contextlib import suppress
from typing import Any

import msgspec

from ..errors import CursorError

_MOST_REMEMBERED = 256
_EXPIRED = "the cursor has expired; search again without it"

Ranking = tuple[str, ...]
GivenLines = tuple[tuple[str, int], ...]


class Position(msgspec.Struct, frozen=True, array_like=True, omit_defaults=True):
    query: int
    ranking: int
    path: bytes = b""  # the last file of the page
    # In grep, the last line given of a file that has more. In glob and search, an offset.
    mark: int = 0
    given: int = 0  # names the lines of a short first page, which later pages leave out


def _digest(value: object) -> int:
    return zlib.crc32(ascii(value).encode())


class Cursors:
    """Safe in threads with no lock, since each step on the dictionary is atomic."""

    def __init__(self) -> None:
        self._remembered: OrderedDict[int, Any] = OrderedDict()

    def make(
        self, query: object, ranking: Ranking, path: str = "", mark: int = 0, given: GivenLines = ()
    ) -> str:
        position = Position(_digest(query), self._remember(ranking), os.fsencode(path), mark)
        if given:
            position = msgspec.structs.replace(position, given=self._remember(given))
        packed = msgspec.msgpack.encode(position)
        return base64.urlsafe_b64encode(packed).decode().rstrip("=")

    def read(self, cursor: str, query: object) -> Position:
        try:
            packed = base64.urlsafe_b64decode(f"{cursor}==")
            position = msgspec.msgpack.decode(packed, type=Position)
        except (ValueError, msgspec.DecodeError):
            position = None
        if position is None or not 0 <= position.mark < 1 << 62:
            raise CursorError("the cursor is damaged; pass it on exactly as it came")
        if position.query != _digest(query):
            raise CursorError("the cursor belongs to another search; repeat that one's arguments")
        return position

    def ranking(self, position: Position | None, current: Ranking) -> Ranking:
        """The ranking that a search began with, given the one it would begin with now."""
        if position is None:
            return current
        for ranking in (self._remembered.get(position.ranking), (), current):
            if ranking is not None and _digest(ranking) == position.ranking:
                return ranking
        raise CursorError(_EXPIRED)

    def given_lines(self, position: Position | None) -> GivenLines:
        if not (position and position.given):
            return ()
        given: GivenLines | None = self._remembered.get(position.given)
        if not given or not isinstance(given[0], tuple):
            raise CursorError(_EXPIRED)
        return given

    def _remember(self, value: Ranking | GivenLines) -> int:
        name = _digest(value)
        if value:
            self._remembered[name] = value
            with suppress(KeyError):
                self._remembered.move_to_end(name)
            if len(self._remembered) > _MOST_REMEMBERED:
                self._remembered.popitem(last=False)
        return name
