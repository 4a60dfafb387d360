"""What the parser says of files, names and matched lines."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import pairwise

from ..annotator import PageFile
from ..cancel import Budget, CancelToken
from ..results import Match, Symbol
from .cache import Outline, OutlineCache
from .entries import Entry, NoOutlineError, Role
from .languages import language_of
from .loading import NO_GRAMMAR, Allowance, OutlineLoader
from .marking import mark_definitions
from .needs import MAX_FILE_BYTES, LinesWithNames, MatchedLines, WholeFile
from .worker_client import ParserWorker

WORKER = ParserWorker(idle_seconds=300)
# A process cannot raise its priority again, so work that nobody waits for has its own.
BACKGROUND_WORKER = ParserWorker(idle_seconds=3, low_priority=True)

_CAPACITY_WHEN_PARSING_AHEAD = 32 << 20
_PAGE_BYTES = 1 << 20  # parsed for one page; a repeated search goes on where it stopped
_MAX_NAMED_FILES = 5

Entries = dict[str, list[Entry] | NoOutlineError]  # by absolute path


class Symbols:
    """Tells what is defined where. One serves every thread of a process."""

    def __init__(self, worker: ParserWorker = WORKER) -> None:
        self.cache = OutlineCache()
        self._loader = OutlineLoader(self.cache, worker)

    def outline(self, absolute: str, budget: Budget) -> list[Symbol]:
        """Every definition in a file, in order. Raises `NoOutlineError`."""
        return [entry.symbol() for entry in self.entries(absolute, budget) if entry.is_outlined]

    def entries(self, absolute: str, budget: Budget) -> list[Entry]:
        """All that a file declares, in order. Raises `NoOutlineError`."""
        entries = self.entries_of([absolute], budget)[absolute]
        if isinstance(entries, NoOutlineError):
            raise entries
        return entries

    def entries_of(
        self, absolutes: Iterable[str], budget: Budget, allowance: Allowance | None = None
    ) -> Entries:
        """`entries` for many files at once, parsed in the order given."""
        files = dict.fromkeys(absolutes, WholeFile())
        loaded = self._loader.load(files.items(), budget, allowance or Allowance())
        return {absolute: _entries(loaded[absolute]) for absolute in files}

    def entries_around(
        self,
        files: Sequence[PageFile],
        budget: Budget,
        allowance: Allowance,
        max_parsed_bytes: int = MAX_FILE_BYTES,
    ) -> Entries:
        """For each file, at least the entries that its matched lines are in."""
        needs = ((file.absolute, MatchedLines(file, max_parsed_bytes)) for file in files)
        loaded = self._loader.load(needs, budget, allowance)
        return {absolute: _entries(outline) for absolute, outline in loaded.items()}

    def entries_named(
        self, names: Sequence[str], absolutes: Iterable[str], budget: Budget, allowance: Allowance
    ) -> Entries:
        files = dict.fromkeys(absolutes, LinesWithNames(names))
        return {
            absolute: _named(outline, names) if isinstance(outline, Outline) else outline
            for absolute, outline in self._loader.load(files.items(), budget, allowance).items()
        }

    def cached_entries_named(
        self, names: Sequence[str], absolutes: Iterable[str]
    ) -> dict[str, list[Entry]]:
        """`entries_named` for those of the files that need no parsing."""
        need = LinesWithNames(names)
        return {
            absolute: _named(outline, names)
            for absolute in filter(self.cache.get, absolutes)
            if (outline := self._loader.cached(absolute, need))
        }

    def parse_ahead(self, absolutes: Iterable[str], allowance: Allowance) -> int:
        """Caches the files' outlines at low priority, and returns their size in bytes."""
        self.cache.capacity = _CAPACITY_WHEN_PARSING_AHEAD
        files, budget = dict.fromkeys(absolutes, WholeFile()), Budget(None, CancelToken())
        loaded = OutlineLoader(self.cache, BACKGROUND_WORKER).load(files.items(), budget, allowance)
        return sum(outline.size for outline in loaded.values() if isinstance(outline, Outline))

    def annotate(self, page: Sequence[PageFile], budget: Budget) -> list[str]:
        """Set `symbol` and `is_definition`. Where there is no parse, line rules set the latter."""
        files = sorted((file for file in page if file.matches), key=_is_prose)
        around = self.entries_around(files, budget, Allowance(_PAGE_BYTES), _PAGE_BYTES)
        failures: dict[str, list[str]] = {}
        for file in files:
            entries = around[file.absolute]
            if isinstance(entries, list):
                set_symbols(file.matches, entries)
                set_is_definition(file.matches, entries)
            elif entries.reason != NO_GRAMMAR and not _is_prose(file):
                failures.setdefault(entries.reason, []).append(file.matches[0].path)
                if file.offsets:
                    mark_definitions(file.absolute, file.matches, file.offsets)
        return [f"no symbols for {listed(paths)}: {why}" for why, paths in failures.items()]


def _is_prose(file: PageFile) -> bool:
    """It has only headings, so it is parsed last, and to lose them is worth no warning."""
    language = language_of(file.absolute)
    return language is not None and not language.line_rules.rules


def listed(paths: Sequence[str]) -> str:
    named, more = ", ".join(paths[:_MAX_NAMED_FILES]), len(paths) - _MAX_NAMED_FILES
    return f"{named} and {more:,} more" if more > 0 else named


def set_is_definition(matches: Sequence[Match], entries: list[Entry]) -> None:
    defining = [entry for entry in entries if entry.role <= Role.OVERLOAD]
    lines = {entry.name_line for entry in defining}
    # C names a type at the end of its `typedef`, so both ends are marked.
    lines.update(entry.start_line for entry in defining if entry.kind == "typedef")
    for match in matches:
        match.is_definition = match.line_number in lines


def set_symbols(matches: Sequence[Match], entries: list[Entry]) -> None:
    """Gives each match the innermost entry that has its line, in its code or its comment."""
    lines = [match.line_number for match in matches]
    first, last = lines[0], lines[-1]
    around: dict[int, list[Entry]] = {}
    for entry in entries:
        start = entry.comment_start_line or entry.start_line
        if entry.end_line >= first and start <= last and entry.is_outlined:
            for index in range(bisect_left(lines, start), bisect_right(lines, entry.end_line)):
                around.setdefault(index, []).append(entry)
    for index, nested in around.items():
        innermost = _innermost(nested) if len(nested) > 1 else nested[0]
        matches[index].symbol = innermost.symbol() if innermost else None


def _innermost(entries: list[Entry]) -> Entry | None:
    """Where definitions share a line, as in minified code, only what is around them all."""
    for at, (entry, following) in enumerate(pairwise(entries)):
        if _is_beside(entry, following):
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


def _entries(outline: Outline | NoOutlineError) -> list[Entry] | NoOutlineError:
    return outline.entries() if isinstance(outline, Outline) else outline


def _named(outline: Outline, names: Sequence[str]) -> list[Entry]:
    entries = outline.entries([name.encode() for name in names])
    return [entry for entry in entries if entry.name in names]


SYMBOLS = Symbols()
