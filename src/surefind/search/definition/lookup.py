"""From the files that hold some names to their definitions.

Only the parser says what is defined. Paths and line rules choose what it reads first, and every
file that it did not read is reported.
"""

import re
import sys
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...annotator import PageFile
from ...engine.base import Hits, LineRange
from ...symbols import (
    NO_GRAMMAR,
    OUT_OF_TIME,
    SYMBOLS,
    Allowance,
    Entry,
    Role,
    entries_by_line_rules,
    language_at,
    looks_defined,
    written_forms,
)
from ..context import SearchContext
from ..file_kinds import holds_code
from .located import Located
from .order import is_good, likely_first

MAX_LINES_PER_FILE = 200
_FEW_FILES = 16  # parsed without being ordered, whatever the effort
_FEW_FILES_BYTES = 4 << 20
_FIRST_WAVE_FILES = 16
_LARGEST_WAVE_FILES = 256
_LEAST_FILE_BYTES = 1024  # of an allowance


class Effort(NamedTuple):
    """How many matched lines may be read to order the files, and how many bytes parsed."""

    lines: int
    parsed_bytes: int


UNLIMITED = Effort(sys.maxsize, sys.maxsize)


class Lookup:
    def __init__(
        self, context: SearchContext, hits: Hits, names: Sequence[str], owners: Sequence[str] = ()
    ) -> None:
        self._context = context
        self._hits = hits
        self._names = names
        self._owners = owners
        self._lack_a_good_one = set(names)
        self.found: list[Located] = []  # whoever owns them
        self.failures: dict[str, str] = {}  # why the parser could not read a file, by its path
        self.unread: list[str] = []  # files for which there was no time

    def run(self, files: Sequence[int], effort: Effort, effort_once_found: Effort) -> None:
        """The second effort is what remains once each name has a good definition."""
        paths = self._hits.paths
        by_absolute = {self._context.absolute(paths[file]): file for file in files}
        for absolute, entries in SYMBOLS.cached_entries_named(self._names, by_absolute).items():
            self._add(by_absolute.pop(absolute), absolute, entries)
        pending = likely_first(self._names[0], paths, by_absolute.values())
        if len(pending) <= _FEW_FILES:
            self._parse(pending, Allowance(max(effort.parsed_bytes, _FEW_FILES_BYTES)))
            return
        lines_left, allowance = effort.lines, Allowance(effort.parsed_bytes)
        forms = (re.escape(form) for name in self._names for form in written_forms(name))
        words = re.compile("|".join(rf"{form}(?<!\w{form})(?!\w)" for form in forms))
        unlikely: list[int] = []
        start = 0
        while start < len(pending):
            if min(lines_left, allowance.bytes_left) <= 0 or self._context.budget.is_spent():
                break
            wave = pending[start : start + min(max(_FIRST_WAVE_FILES, start), _LARGEST_WAVE_FILES)]
            start += len(wave)
            likely: list[int] = []
            for file, page in self._with_lines(wave):
                lines_left -= len(page.matches)
                (likely if looks_defined(page, words) else unlikely).append(file)
            self._parse(likely, allowance)
            if not self._lack_a_good_one:
                lines_left = min(lines_left, effort_once_found.lines)
                allowance.bytes_left = min(allowance.bytes_left, effort_once_found.parsed_bytes)
                if len(pending) - start > lines_left:
                    break  # they could not all be counted anyway
        rest = unlikely + pending[start:]
        # With a good definition, the rest are only worth parsing if that completes the answer.
        affordable = max(allowance.bytes_left, 0) // _LEAST_FILE_BYTES
        if not self._lack_a_good_one and len(rest) > affordable:
            affordable = 0
        self._parse(rest[:affordable], allowance)
        self.unread += (paths[file] for file in rest[affordable:])

    def _with_lines(self, files: Iterable[int]) -> list[tuple[int, PageFile]]:
        """Leaves out the files of no known language."""
        hits = self._hits
        absolutes = {file: self._context.absolute(hits.paths[file]) for file in files}
        ranges = [
            LineRange(file, 0, min(hits.counts[file], MAX_LINES_PER_FILE) or 1)
            for file, absolute in absolutes.items()
            if language_at(absolute)
        ]
        return [
            (part.file, PageFile(absolutes[part.file], lines.matches, lines.offsets))
            for part, lines in zip(ranges, hits.read_lines(ranges), strict=True)
        ]

    def _parse(self, files: list[int], allowance: Allowance) -> None:
        paths, context = self._hits.paths, self._context
        by_absolute = {context.absolute(paths[file]): file for file in files}
        parsed = SYMBOLS.entries_named(self._names, by_absolute, context.budget, allowance)
        for absolute, file in by_absolute.items():
            entries = parsed[absolute]
            if isinstance(entries, list):
                self._add(file, absolute, entries)
            elif entries.reason == OUT_OF_TIME:
                self.unread.append(paths[file])
            elif self.found and not holds_code(paths[file]):
                continue  # prose could only add a heading, and it is parsed last
            elif entries.reason != NO_GRAMMAR:
                self.failures[paths[file]] = entries.reason
                for _, page in self._with_lines([file]):
                    guessed = [e for e in entries_by_line_rules(page) if e.name in self._names]
                    self._add(file, absolute, guessed, has_ends=False)

    def _add(self, file: int, absolute: str, entries: list[Entry], has_ends: bool = True) -> None:
        prototypes = {entry.name for entry in entries if entry.role is Role.PROTOTYPE}
        for entry in entries:
            new = Located(
                self._hits.paths[file], absolute, entry, has_ends, entry.name in prototypes
            )
            self.found.append(new)
            is_lacking = entry.name in self._lack_a_good_one
            if is_lacking and new.is_owned_by(self._owners) and is_good(new):
                self._lack_a_good_one.remove(entry.name)
