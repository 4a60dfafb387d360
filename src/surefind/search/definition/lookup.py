"""From the files that hold a name to its definitions, parsing as few of them as can be."""

import sys
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import chain

from ...annotator import PageFile
from ...cancel import Budget
from ...engine.base import Candidates, Hits, LineRange, Outcome
from ...engine.request import Selection
from ...options import GrepOptions
from ...results import Reason
from ...symbols import SYMBOLS, NoOutlineError, Role, can_tell_definitions
from ...symbols.candidates import by_line_rules, candidate_pattern, candidates
from ..context import SearchContext
from ..file_kinds import holds_code
from ..hints.wording import counted
from .located import Located
from .order import is_good, likely_first, path_rank

_FEW_LINES = 400  # past this, the engine rules out lines more quickly than Python does
_FEW_CANDIDATES = 1000  # past this, counting the name's lines first would double the time
_FEW_FILES = 30
_BATCH_FILES = 16
_LARGEST_BATCH_FILES = 256
_WAVE_FILES = 1024  # sifted by the engine at once
_FIRST_WAVE_SECONDS = 5.0
_GLANCE_LINES = 10_000


class Lookup:
    """The search for one plain name, with what it could not tell."""

    def __init__(self, context: SearchContext, name: str, seconds: float) -> None:
        self._context = context
        self._name = name
        self._seconds = seconds  # for each round of reading lines and parsing
        self._selection = Selection(cwd=context.cwd, scopes=context.scopes)
        self.searches: list[Outcome] = []
        self.parsed: list[str] = []  # as absolute paths
        self.unjudged: dict[str, Reason] = {}
        self.failures: dict[str, None] = {}  # the reasons, in order

    @cached_property
    def holders(self) -> Hits:
        """The files with the name. Their lines are counted only until they are many."""
        return self._grep(_word(self._name, _FEW_LINES + 1), _FEW_LINES)

    def holders_among(self, is_wanted: Callable[[str], bool]) -> list[str]:
        """Without reading the other files, if they are many."""
        if not self._has_many_candidates:
            return list(filter(is_wanted, self.holders.paths))
        found = self._candidates(_word(self._name, 1))
        files = [file for file, path in enumerate(found.paths) if is_wanted(path)]
        return found.search(files, 0, self._context.budget).paths

    def likely(self, owners: list[str], patience: float | None) -> list[Located]:
        """The definitions on lines of a usual shape, in files that may have those owners.

        For a common name it stops once it has a good one and `patience` seconds have passed.
        """
        if self._has_many_candidates or sum(self.holders.counts) > _FEW_LINES:
            return self._sifted(owners, patience)
        hits = self.holders
        files = likely_first(self._name, hits.paths)
        if len(files) > _FEW_FILES:
            may_own = self._may_own(owners)
            files = [file for file in files if may_own(hits.paths[file])]
        if len(files) > _BATCH_FILES:  # time may run out
            files.sort(key=lambda file: path_rank(hits.paths[file]))
        return [*chain.from_iterable(self._batches(hits, files, self._round()))]

    def thorough(self) -> list[Located] | None:
        """Also those of an unusual shape. None if that would take parsing too much."""
        hits = self.holders
        if len(hits.paths) > _FEW_FILES or max(hits.counts, default=0) > _FEW_LINES:
            return None
        files = list(range(len(hits.paths)))
        return [*chain.from_iterable(self._batches(hits, files, self._round(), every_line=True))]

    def first_good(self, hits: Hits) -> list[Located]:
        """Stops at a definition that nothing should beat, however many lines hold the name."""
        files = likely_first(self._name, hits.paths)
        found: list[Located] = []
        for batch in self._batches(hits, files, self._round(), most_lines=_GLANCE_LINES):
            found += batch
            if any(map(is_good, batch)):
                return found
        # The best of a part would often be the wrong one.
        return [] if self.is_cut_short else found

    @property
    def is_cut_short(self) -> bool:
        return "time-budget" in self.unjudged.values()

    @cached_property
    def _has_many_candidates(self) -> bool:
        is_indexed = self._context.resident is not None
        return is_indexed and self._candidates(_word(self._name, 1), _FEW_CANDIDATES).too_many

    def _sifted(self, owners: list[str], patience: float | None) -> list[Located]:
        """The engine picks the lines, from the likeliest files first."""
        may_own = self._may_own(owners)
        general, for_c = sieves = [
            self._candidates(GrepOptions(pattern=(candidate_pattern(self._name, is_c=is_c),)))
            for is_c in (False, True)
        ]
        index = {
            path: file
            for file, path in enumerate(general.paths)
            if path[-2:] != ".c" and can_tell_definitions(path)
        }
        index |= {path: file for file, path in enumerate(for_c.paths) if path[-2:] == ".c"}
        paths = list(filter(may_own, index))
        paths = [paths[file] for file in likely_first(self._name, paths)]
        budget = self._round()
        soon = budget if patience is None else budget.at_most(patience)
        found: list[Located] = []
        for start in range(0, len(paths), _WAVE_FILES):
            if start and budget.is_spent():
                self.unjudged.update(dict.fromkeys(paths[start:], "time-budget"))
                break
            before = len(found)
            for is_c, sieve in enumerate(sieves):
                wave = (p for p in paths[start : start + _WAVE_FILES] if p.endswith(".c") == is_c)
                hits = sieve.search([index[path] for path in wave], None, self._context.budget)
                self.searches.append(hits)
                # A busy machine must not cost the likeliest files their turn.
                allowed = budget if start else self._context.budget.at_most(_FIRST_WAVE_SECONDS)
                found += chain.from_iterable(self._batches(hits, range(len(hits.paths)), allowed))
            if any(each.is_owned_by(owners) and is_good(each) for each in found[before:]):
                budget = soon
        return found

    def _may_own(self, owners: list[str]) -> Callable[[str], bool]:
        if not owners:
            return bool
        holding = set(self._grep(_word(owners[-1], 1), 0).paths)
        return lambda path: path in holding or owners[-1] in path.replace("-", "_")

    def _round(self) -> Budget:
        return self._context.budget.at_most(self._seconds)

    def _grep(self, options: GrepOptions, keep: int | None) -> Hits:
        context = self._context
        self.searches.append(
            hits := context.engine.grep(options, self._selection, keep, context.budget)
        )
        return hits

    def _candidates(self, options: GrepOptions, most: int | None = None) -> Candidates:
        context = self._context
        found = context.engine.candidates(options, self._selection, context.budget, most)
        self.searches.append(found)
        return found

    def _batches(
        self,
        hits: Hits,
        files: Sequence[int],
        budget: Budget,
        *,
        every_line: bool = False,
        most_lines: int = sys.maxsize,
    ) -> Iterator[list[Located]]:
        start = 0
        while start < len(files):
            if most_lines <= 0 or budget.is_spent():
                self.unjudged.update((hits.paths[file], "time-budget") for file in files[start:])
                return
            part = files[start : start + min(max(_BATCH_FILES, start // 2), _LARGEST_BATCH_FILES)]
            start += len(part)
            ranges = []
            for file in part:
                if can_tell_definitions(hits.paths[file]):
                    ranges.append(LineRange(file, 0, max(1, min(hits.counts[file], most_lines))))
                    most_lines -= ranges[-1].take
                    if ranges[-1].take < hits.counts[file]:
                        self.unjudged[hits.paths[file]] = "time-budget"
            found: list[Located] = []
            for wanted, lines in zip(ranges, hits.read_lines(ranges), strict=True):
                path = hits.paths[wanted.file]
                page = PageFile(self._context.absolute(path), lines.matches, lines.offsets)
                page = page if every_line else candidates(self._name, page)
                found += self._in_file(path, page, budget) if page.matches else []
            yield found

    def _in_file(self, path: str, file: PageFile, budget: Budget) -> list[Located]:
        self.parsed.append(file.absolute)
        has_ends = True
        try:
            entries = SYMBOLS.entries_at(file, budget)
        except NoOutlineError as error:
            entries = list(by_line_rules(file))
            # A macro of one line needs no parser, and most huge files are lists of them.
            if not all(m.line.startswith("#define") and m.line[-1] != "\\" for m in file.matches):
                self.unjudged[path] = "time-budget" if budget.is_spent() else "no-parser"
                self.failures[error.reason] = None
                has_ends = False
        pairs = zip(file.matches, file.offsets, strict=True)
        lines = {match.line_number: (offset, match.line) for match, offset in pairs}
        entries = [entry for entry in entries if entry.name == self._name]
        facts = has_ends, any(entry.role is Role.PROTOTYPE for entry in entries)
        return [
            Located(path, file.absolute, entry, *lines[entry.name_line], *facts)
            for entry in entries
        ]


def has_no_rules(path: str) -> bool:
    return not can_tell_definitions(path) and holds_code(path)


def also_without_rules(name: str, paths: Sequence[str]) -> str:
    return (
        f"{name} is also in {counted(len(paths), 'file')} whose language has no rules for "
        f"definitions, such as {paths[0]}."
    )


def _word(word: str, most: int) -> GrepOptions:
    return GrepOptions(pattern=(word,), fixed_string=True, whole_word=True, max_count=most)
