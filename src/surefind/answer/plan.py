"""Which lines an answer shows, within one budget of bytes.

A set of lines is an integer with a bit for each, so the work is per range and not per line.
"""

import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise

import msgspec

from ..access.secrets import is_credentials_file
from ..output.escaping import clip_line, some_of
from ..output.layout import LEAST_BYTES_PER_LINE
from ..results import Excerpt, Symbol
from ..search.context import SearchContext
from ..symbols.document import Document
from . import weights

_ADDED_LINE_BYTES = 300  # a longer line that was not asked for is data, and is clipped
_CODE_LINE_BYTES = 100  # lines that are longer on average may have such a one among them
# What the text has beside a line, a gap's rows, and a heading's name and path.
_ROW_BYTES, _GAP_BYTES, _HEADING_BYTES = 2, 20, 24


class Place(msgspec.Struct, eq=False):
    """Something that an answer may show: a definition, or some lines that are in none."""

    document: Document
    symbol: Symbol | None
    anchors: Sequence[int] = ()  # the lines that matter, the best first
    worth: float = 1.0
    # The widest that a line may be, if the caller asked for this very source. None of it is then
    # withheld as a secret.
    asked_width: int = 0
    title_bytes: int = 0  # what naming it would add to the text, if it is not named yet
    lines: int = 0  # those that the plan has given it

    @property
    def last_line(self) -> int:
        """Less than 1 if it has none."""
        return self.lines.bit_length() - 1


class Plan:
    def __init__(self, context: SearchContext, room: int) -> None:
        self.room = room
        self.served: dict[Place, None] = {}  # in the order in which they got their first lines
        self._context = context
        self._shown: dict[Document, int] = defaultdict(int)
        self._listed: dict[Document, int] = defaultdict(int)
        self._starts: dict[Document, Sequence[int]] = {}
        self._withheld: list[str] = []

    def has_listed(self, document: Document, lines: Iterable[int]) -> None:
        """Note the lines that the answer has anyway, such as matches. They take no room."""
        self._listed[document] |= sum([1 << line for line in set(lines)])
        self._shown[document] |= self._listed[document]

    def shows(self, document: Document, line: int) -> bool:
        return bool(self._shown.get(document, 0) >> line & 1)

    @contextmanager
    def within(self, most_bytes: float) -> Iterator[None]:
        """Hold back the room beyond this much."""
        held = max(self.room - int(most_bytes), 0)
        self.room -= held
        yield
        self.room += held

    def take(self, place: Place, first: int, last: int, most_bytes: float = sys.maxsize) -> bool:
        """Give it these lines, all or none, if those that are not shown yet fit."""
        document, own = place.document, place.lines
        if not place.asked_width and is_credentials_file(document.path):
            self._withheld += [document.path] if first <= last else []
            return False
        if not (starts := self._starts.get(document)):
            if not document.is_read and self._context.budget.is_spent():
                return False
            starts = self._starts[document] = document.starts
        first, last = max(first, 1), min(last, len(starts) - 2)
        if first > last:
            return False
        wanted = (2 << last) - (1 << first)
        new = wanted & ~self._shown[document]
        width, count = place.asked_width or _ADDED_LINE_BYTES, new.bit_count()
        cost = (_ROW_BYTES + len(str(last))) * count
        for start, stop in [(first, last + 1)] if new == wanted else _runs(new):
            size = starts[stop] - starts[start]
            if size > _CODE_LINE_BYTES * (stop - start):
                size = sum([min(b - a, width) for a, b in pairwise(starts[start : stop + 1])])
            cost += size
        if place.asked_width:  # some hosts also limit the lines of a text
            cost = max(cost, LEAST_BYTES_PER_LINE * count)
        if new and not own & (wanted >> 1 | wanted | wanted << 1):
            cost += _GAP_BYTES + (0 if own else place.title_bytes)
        if cost > min(self.room, most_bytes):
            return False
        if new or own or place.asked_width:
            self.room -= cost
            place.lines |= wanted
            self._shown[document] |= new
            self.served[place] = None
        return True

    def take_window(self, place: Place, line: int, reach: tuple[int, int], most: float) -> None:
        """So many lines above and below this one, or as many as fit in `most` bytes."""
        if place.symbol:
            self.take(place, place.symbol.start_line, place.symbol.start_line)
        above, below = reach
        while above + below >= weights.LEAST_LINES:
            first, last = line - above, line + below
            is_at_top = first <= weights.TOP_LINES and self.take(place, 1, last, most)
            if is_at_top or self.take(place, first, last, most):
                return
            above, below = int(above * weights.SHRINKING), int(below * weights.SHRINKING)

    def excerpts(self, place: Place) -> list[Excerpt]:
        """Its lines in runs, without those that may hold a secret."""
        document, symbol, excerpts = place.document, place.symbol, []
        inside = _span(symbol.first_line, symbol.end_line) if symbol else 0
        for first, run_stop in _runs(place.lines):
            lines = document.lines(first, run_stop - 1)
            run = range(first, first + len(lines))  # empty if the file has changed since
            kept = _span(run.start, run.stop - 1)
            for line in document.secrets(first, run.stop - 1):
                if secret := 1 << line & kept & ~self._listed[document]:
                    kept ^= secret
                    self._withheld.append(f"{document.path}:{line}")
            for end in (run, reversed(run)):
                for line in end:  # between definitions, blank ends say nothing
                    if inside >> line & 1 or lines[line - first].strip():
                        break
                    kept &= ~(1 << line)
            for start, stop in sorted([*_runs(kept & inside), *_runs(kept & ~inside)]):
                text = "\n".join(own := lines[start - first : stop - first])
                if max(map(len, own)) > _ADDED_LINE_BYTES or not text.isascii():
                    text = "\n".join([clip_line(line, (), _ADDED_LINE_BYTES) for line in own])
                owner = symbol if inside >> start & 1 else None
                excerpts.append(Excerpt(document.path, start, text, owner))
        return excerpts

    def report(self) -> None:
        """Say what was left out as a secret, and what could not be shown as it is."""
        warn = self._context.warn
        if withheld := list(dict.fromkeys(self._withheld)):
            warn([f"left out source that may hold a secret: {some_of(withheld)}"])
        if garbled := [document.path for document in self._starts if document.is_garbled]:
            warn([f"\ufffd stands for bytes that are not UTF-8 in {some_of(garbled)}"])


def heading_bytes(document: Document, symbol: Symbol | None) -> int:
    name = f"{symbol.kind} {symbol.qualified_name}" if symbol else ""
    return len(f"{document.path}{name}".encode(errors="replace")) + _HEADING_BYTES


def _span(first: int, last: int) -> int:
    return (2 << last) - (1 << first) if first <= last else 0


def _runs(lines: int) -> list[tuple[int, int]]:
    """The start and the stop of each run of consecutive lines."""
    runs = []
    while lines:
        stop = lines.bit_length()
        start = (lines ^ (1 << stop) - 1).bit_length()  # above the highest line that it lacks
        runs.append((start, stop))
        lines &= (1 << start) - 1
    return runs[::-1]
