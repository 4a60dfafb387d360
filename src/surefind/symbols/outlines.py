"""The outlines of the files that were asked about, as fresh as the files."""

import os
import sys
import time
from collections import Counter, OrderedDict
from collections.abc import Collection, Iterable, Sequence

from ..annotator import PageFile
from ..cancel import Budget
from ..results import Match, Symbol
from ..system.forking import Guard
from ..system.reading import open_regular
from ..system.stamps import Stamp, is_settled, stamp_at, stamp_of
from .entries import OUT_OF_TIME, Entry, NoOutlineError, place_of
from .languages import language_of
from .marking import mark_definitions
from .parsing import (
    MAX_FILE_BYTES,
    as_searched,
    parse,
    require_parser,
)

_PAGE_SECONDS = 0.3  # of parsing for one page; a repeated search goes on where it stopped
_PAGE_FILE_BYTES = 512 * 1024  # a larger excerpt would use up that time, on every search
_MAX_WEIGHT = 40_000  # entries and remembered lines, of about 250 bytes each
_FILE_WEIGHT = 4
_ALL_LINES = range(sys.maxsize)

Place = tuple[Entry | None, bool]
Part = tuple[Collection[int], list[Entry]]  # some lines, and entries that are right for them


class _Outline:
    """What is known of one version of a file. Threads only ever add to it."""

    __slots__ = ("parts", "places", "stamp", "weight")

    def __init__(self, stamp: Stamp | None) -> None:
        self.stamp = stamp  # None if a write could have left it unchanged
        self.parts: list[Part] = []
        self.places: dict[tuple[int, int], Place] = {}  # by a line's number and hash
        self.weight = 0  # as the cache last counted it

    def entries_near(self, line: int) -> list[Entry] | None:
        for lines, entries in self.parts:
            if line in lines:
                return entries
        return None

    def whole(self) -> list[Entry] | None:
        return self.entries_near(0)


class Symbols:
    """Tells what is defined where. One serves every thread of a process."""

    def __init__(self) -> None:
        self._guard = Guard()
        self._outlines: OrderedDict[str, _Outline] = OrderedDict()  # the last used is last
        self._weight = 0

    def outline(self, absolute: str, budget: Budget) -> list[Symbol]:
        """Every definition in a file, in order. Raises `NoOutlineError`."""
        return [entry.symbol() for entry in self.entries(absolute, budget) if entry.is_outlined]

    def entries(self, absolute: str, budget: Budget) -> list[Entry]:
        """All that a file declares, in order. Raises `NoOutlineError`."""
        entries = self._current(absolute).whole()
        if entries is None:
            outline, text = self._read(absolute, budget)
            entries = parse(absolute, text)
            outline.parts = [(_ALL_LINES, entries)]
            self._keep(absolute, outline)
        return entries

    def entries_of(
        self, absolutes: Iterable[str], budget: Budget
    ) -> dict[str, list[Entry] | NoOutlineError]:
        """`entries` for many files at once, parsed in the order given."""
        found: dict[str, list[Entry] | NoOutlineError] = {}
        for absolute in absolutes:
            try:
                found[absolute] = self.entries(absolute, budget)
            except NoOutlineError as error:
                found[absolute] = error
        return found

    def annotate(self, page: Sequence[PageFile], budget: Budget) -> list[str]:
        """Set `symbol` and `is_definition`. Where there is no parse, line rules set the latter."""
        budget = budget.at_most(_PAGE_SECONDS)
        failures: Counter[str] = Counter()
        for file in page:
            if not (file.matches and language_of(file.absolute)):
                continue
            try:
                places = self._places(file, budget, _PAGE_FILE_BYTES)
            except NoOutlineError as error:
                failures[error.reason] += 1
                if file.offsets:
                    mark_definitions(file.absolute, file.matches, file.offsets)
                continue
            for match, (entry, defines) in zip(file.matches, places, strict=True):
                match.symbol = entry.symbol() if entry else None
                match.is_definition = defines
        return [
            f"no symbols for {count} {'file' if count == 1 else 'files'}: {reason}"
            for reason, count in failures.items()
        ]

    def defining_lines(self, file: PageFile, budget: Budget) -> set[int]:
        """Which of the matched lines `annotate` would mark. Raises `NoOutlineError`."""
        places = zip(file.matches, self._places(file, budget, MAX_FILE_BYTES), strict=True)
        return {match.line_number for match, (_, defines) in places if defines}

    def entries_at(self, file: PageFile, budget: Budget) -> list[Entry]:
        """What the matched lines name, with prototypes and the like. Raises `NoOutlineError`."""
        outline, nearby = self._parse_around(file, budget, MAX_FILE_BYTES)
        self._keep(file.absolute, outline)
        lines = {match.line_number for match in file.matches}
        distinct = {id(entries): entries for entries in nearby}.values()
        found = (entry for entries in distinct for entry in entries if entry.name_line in lines)
        return list({(e.qualified_name, e.kind, e.name_line): e for e in found}.values())

    def _places(self, file: PageFile, budget: Budget, largest: int) -> list[Place]:
        keys = [(match.line_number, hash(match.line)) for match in file.matches]
        known = self._current(file.absolute).places
        try:
            return [known[key] for key in keys]
        except KeyError:
            outline, nearby = self._parse_around(file, budget, largest)
        places = [place_of(key[0], entries) for key, entries in zip(keys, nearby, strict=True)]
        outline.places.update(zip(keys, places, strict=True))
        self._keep(file.absolute, outline)
        return places

    def _parse_around(
        self, file: PageFile, budget: Budget, largest: int
    ) -> tuple[_Outline, list[list[Entry]]]:
        """For each match, entries among which are all those around its line."""
        outline, text = self._read(file.absolute, budget)
        nearby = []
        starts = _line_starts(text, file)
        lines: Collection[int]
        for match in file.matches:
            entries = outline.entries_near(match.line_number)
            if entries is None:
                lines, entries = _parse_excerpt(file, text, starts, budget, largest)
                outline.parts.append((lines, entries))
            nearby.append(entries)
        return outline, nearby

    def _current(self, absolute: str) -> _Outline:
        """Empty unless the file is as it was."""
        outline = self._outlines.get(absolute)
        if outline is None or outline.stamp != stamp_at(absolute):
            return _Outline(None)
        with self._guard.lock:
            if absolute in self._outlines:
                self._outlines.move_to_end(absolute)
        return outline

    def _read(self, absolute: str, budget: Budget) -> tuple[_Outline, bytes]:
        """The file's text, and what is known of that very text."""
        if not language_of(absolute):
            raise NoOutlineError("there is no grammar for this kind of file")
        if budget.is_spent():
            raise NoOutlineError(OUT_OF_TIME)
        require_parser()
        now = time.time_ns()
        try:
            with open_regular(absolute) as file:
                stamp = stamp_of(info := os.fstat(file.fileno()))
                if info.st_size > MAX_FILE_BYTES:
                    raise NoOutlineError(f"the file is larger than {MAX_FILE_BYTES >> 20} MB")
                text = as_searched(file.read())
                is_sure = is_settled(stamp, now) and stamp == stamp_of(os.fstat(file.fileno()))
        except OSError as error:
            raise NoOutlineError(f"the file cannot be read ({error.strerror})") from None
        outline = self._outlines.get(absolute)
        if outline and is_sure and outline.stamp == stamp:
            return outline, text
        return _Outline(stamp if is_sure else None), text

    def _keep(self, absolute: str, outline: _Outline) -> None:
        weight = _FILE_WEIGHT + len(outline.places) + sum(map(_weight_of, outline.parts))
        with self._guard.lock:
            if old := self._outlines.pop(absolute, None):
                self._weight -= old.weight
            if outline.stamp and weight <= _MAX_WEIGHT:
                outline.weight = weight
                self._outlines[absolute] = outline
                self._weight += weight
            while self._weight > _MAX_WEIGHT:
                self._weight -= self._outlines.popitem(last=False)[1].weight


def _parse_excerpt(
    file: PageFile, text: bytes, starts: Sequence[int], budget: Budget, largest: int
) -> Part:
    part = text
    if len(part) > largest:
        raise NoOutlineError(f"the code around the matches is larger than {largest >> 10} KB")
    entries = parse(file.absolute, part)
    if part == text:
        return _ALL_LINES, entries
    return frozenset(match.line_number for match in file.matches), entries


def _weight_of(part: Part) -> int:
    lines, entries = part
    return 1 + len(entries) + (0 if isinstance(lines, range) else len(lines) // 4)


def _bytes_of(match: Match) -> bytes:
    return match.raw_line or match.line.encode(errors="replace")


def _line_starts(text: bytes, file: PageFile) -> Sequence[int]:
    """Where the matched lines start. Raises if they are no longer in the text."""
    if file.offsets and all(map(text.startswith, map(_bytes_of, file.matches), file.offsets)):
        return file.offsets
    # Offsets do not fit a file that was searched in another encoding, but its ASCII does.
    lines = text.split(b"\n")
    starts = []
    start = counted = 0
    for match in file.matches:
        index = match.line_number - 1
        if index >= len(lines) or (
            match.line.isascii() and not lines[index].startswith(_bytes_of(match))
        ):
            raise NoOutlineError("the file changed during the search")
        start += sum(map(len, lines[counted:index])) + index - counted
        counted = index
        starts.append(start)
    return starts


SYMBOLS = Symbols()
