"""The planner: which lines an answer shows, within one budget of bytes."""

import re
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import repeat
from operator import itemgetter, sub

from ..access.secrets import is_credentials_file, secret_lines
from ..output.escaping import clip_line, some_of
from ..output.layout import LEAST_BYTES_PER_LINE
from ..results import Excerpt, Symbol
from ..search.context import SearchContext
from ..symbols.document import Document

_ADDED_LINE_BYTES = 300  # a longer line that was not asked for is data, and is clipped
# What the text has beside a line, a gap's rows, and a heading's name and path.
_ROW_BYTES, _GAP_BYTES, _HEADING_BYTES = 2, 20, 24
# Lines: a secret can go on under the line that names it. A YAML block can hold a whole file.
_SECRET_REACH, _YAML_SECRET_REACH = 12, 500
_SMALL_GAP = 2  # lines, which are no longer than the row that would count them


@dataclass(eq=False, slots=True)
class Place:
    """Something that an answer may show: a definition, or some lines that are in none."""

    document: Document
    symbol: Symbol | None
    anchors: Sequence[int] = ()  # the lines that matter, the best first
    worth: float = 1.0
    bounds: range | None = None  # nothing outside these lines belongs to it
    # The widest that a line may be, if the caller asked for this very source. None of it is then
    # withheld as a secret.
    asked_width: int = 0
    title_bytes: int = 0  # what naming it would add to the text, if it is not named yet
    lines: set[int] = field(default_factory=set)  # those that the plan has given it


Offer = tuple[float, Place, range]  # a part of a place, and its priority


class Plan:
    def __init__(self, context: SearchContext, room: int) -> None:
        self.room = room
        self._context = context
        self._shown: dict[Document, set[int]] = {}
        self._listed: dict[Document, set[int]] = {}
        self._offsets: dict[Document, tuple[Sequence[int], Sequence[int]]] = {}
        self._withheld: list[str] = []

    def has_listed(self, document: Document, lines: Sequence[int]) -> None:
        """Note the lines that the answer has anyway, such as matches. They take no room."""
        self._listed.setdefault(document, set()).update(lines)
        self._shown.setdefault(document, set()).update(lines)

    def shows(self, document: Document, line: int) -> bool:
        return line in self._shown.get(document, ())

    def choose(self, offers: Iterable[Offer], most_bytes: int = sys.maxsize) -> list[Place]:
        """Take each part that still fits, whole or not at all, the highest priority first.

        Returns the places that got any.
        """
        served: dict[Place, None] = {}
        floor = max(self.room - most_bytes, 0)
        for _, place, lines in sorted(offers, key=itemgetter(0), reverse=True):
            if self.room <= floor:
                break
            starts, ends = self._offsets.get(place.document) or self._open(place)
            first, stop = max(lines.start, 1), min(lines.stop, len(ends))
            own, shown = place.lines, self._shown.setdefault(place.document, set())
            if above := own.intersection(range(first - _SMALL_GAP - 1, first)):
                first = max(above) + 1
            if (stop - first - len(shown)) * _ROW_BYTES > self.room - floor:
                continue
            new = set(range(first, stop)) - shown
            sizes = map(sub, map(ends.__getitem__, new), map(starts.__getitem__, new))
            cost = sum(map(min, sizes, repeat(place.asked_width or _ADDED_LINE_BYTES)))
            cost += (_ROW_BYTES + len(str(stop))) * len(new)
            if place.asked_width:  # some hosts also limit the lines of a text
                cost = max(cost, LEAST_BYTES_PER_LINE * len(new))
            if new and own.isdisjoint(range(first - 1, stop + 1)):
                cost += _GAP_BYTES + (0 if own else place.title_bytes)
            if self.room - cost >= floor and (new or place.asked_width or own):
                self.room -= cost
                own.update(range(first, stop))
                shown.update(new)
                served[place] = None
        return list(served)

    def excerpts(self, place: Place) -> list[Excerpt]:
        """Its lines in runs, without those that may hold a secret."""
        document, symbol, excerpts = place.document, place.symbol, []
        inside = range(symbol.first_line, symbol.end_line + 1) if symbol else range(0)
        texts: dict[int, str] = {}
        reach = _YAML_SECRET_REACH if re.search(r"(?i)\.ya?ml\b", document.path) else _SECRET_REACH
        for run in _runs(place.lines, range(0)):
            first = max(run.start - reach, 1)
            lines = document.lines(first, run[-1])
            own = dict(enumerate(lines[run.start - first :], run.start))
            for line in sorted(secret_lines(document.path, "\n".join(lines))):
                if first + line in own and first + line not in self._listed.get(document, ()):
                    del own[first + line]
                    self._withheld.append(f"{document.path}:{first + line}")
            for end in (run, reversed(run)):  # between definitions, blank ends say nothing
                for line in end:
                    if line in inside or own.get(line, "?").strip():
                        break
                    del own[line]
            texts |= own
        for run in _runs(set(texts), inside):
            lines = list(map(texts.__getitem__, run))
            if max(map(len, map(str.encode, lines))) > _ADDED_LINE_BYTES:
                lines = [clip_line(line, (), _ADDED_LINE_BYTES) for line in lines]
            owner = symbol if run.start in inside else None
            excerpts.append(Excerpt(document.path, run.start, "\n".join(lines), owner))
        return excerpts

    def report(self) -> None:
        """Say what was left out as a secret, and what could not be shown as it is."""
        if withheld := list(dict.fromkeys(self._withheld)):
            self._context.warn([f"left out source that may hold a secret: {some_of(withheld)}"])
        if garbled := [document.path for document in self._offsets if document.is_garbled]:
            self._context.warn(
                [f"\ufffd stands for bytes that are not UTF-8 in {some_of(garbled)}"]
            )

    def _open(self, place: Place) -> tuple[Sequence[int], Sequence[int]]:
        """Where each line starts and ends. A file that must not be shown has no lines."""
        document = place.document
        starts: Sequence[int] = ()
        if not place.asked_width and is_credentials_file(document.path):
            self._withheld.append(document.path)
        elif document.is_read or not self._context.budget.is_spent():
            starts = document.starts
        return self._offsets.setdefault(document, (starts, starts[1:]))


def heading_bytes(document: Document, symbol: Symbol | None) -> int:
    name = f"{symbol.kind} {symbol.qualified_name}" if symbol else ""
    return len(f"{document.path}{name}".encode(errors="replace")) + _HEADING_BYTES


def _runs(lines: set[int], inside: range) -> list[range]:
    """Consecutive lines, parted also at the ends of `inside`."""
    ends = inside.start, inside.stop
    starts = sorted([line for line in lines if line - 1 not in lines or line in ends])
    stops = sorted([line + 1 for line in lines if line + 1 not in lines or line + 1 in ends])
    return list(map(range, starts, stops))
