"""The lines that use a definition's name, without imports and comments."""

from collections.abc import Container

from ...annotator import PageFile
from ...cancel import Budget
from ...engine.base import Hits, LineRange, Lines
from ...engine.request import Scope, Selection
from ...options import GrepOptions
from ...results import Count, Definition, Match
from ...symbols import SYMBOLS
from ...system.paths import shared_start
from ..context import SearchContext
from ..file_kinds import holds_code, is_test, kind_of
from ..scope import resolve_scopes
from .aliases import renamings
from .uses import uses_of

_MOST_FILES = 200  # that have the name
_LARGEST_BATCH = 4000  # of files that may have it, which are many where there is no index
_SECONDS = 0.1  # for the batches after the first
_LINES_PER_FILE = 100
_MOST_IN_TESTS = 3


def callers_of(
    context: SearchContext, definition: Definition, limit: int, printed: Container[tuple[str, int]]
) -> tuple[list[Match], Count]:
    """The nearest that are not `printed` yet, and their count. Tests are the last resort."""
    name, budget = definition.symbol.name, context.budget
    selection = Selection(cwd=context.cwd, scopes=resolve_scopes(context.root, context.cwd, ()))
    candidates = context.engine.candidates(_word(name), selection, budget)
    paths = candidates.paths

    def distance(file: int) -> tuple[int, int]:
        return kind_of(paths[file]), -shared_start(
            paths[file].split("/"), definition.path.split("/")
        )

    files = sorted((file for file, path in enumerate(paths) if holds_code(path)), key=distance)
    read: list[tuple[str, Lines]] = []
    soon, size = budget.at_most(_SECONDS), _MOST_FILES
    while files and len(read) < _MOST_FILES and (size == _MOST_FILES or not soon.is_spent()):
        hits = candidates.search(files[:size], None, budget)
        read += zip(hits.paths, _read(hits), strict=True)
        files, size = files[size:], min(2 * size, _LARGEST_BATCH)
    pages: list[PageFile] = []
    for path, lines in read:
        uses = uses_of(name, definition.symbol.kind == "method", context.absolute(path), lines)
        aliases = {new for m in lines.matches for old, new in renamings(m.line) if old == name}
        for alias in aliases:
            uses += _alias_uses(context, path, alias, budget)
        uses = [use for use in uses if (path, use[0].line_number) not in printed]
        uses = sorted({use[1]: use for use in uses}.values(), key=lambda use: use[1])
        if uses:
            matches, offsets = zip(*uses, strict=True)
            pages.append(PageFile(context.absolute(path), matches, offsets))
    every = [match for page in pages for match in page.matches]
    in_tests = sum(is_test(match.path) for match in every)
    is_cut = any(lines.more for _, lines in read)
    is_whole = not (files or is_cut or candidates.timed_out or candidates.errors)

    source = [match for match in every if not is_test(match.path)]
    shown = (source or every[:_MOST_IN_TESTS])[:limit]
    shown_paths = {match.path for match in shown}
    SYMBOLS.annotate(
        [page for page in pages if page.matches[0].path in shown_paths], context.budget
    )
    return shown, Count(len(every), is_whole, in_tests)


def _alias_uses(
    context: SearchContext, path: str, alias: str, budget: Budget
) -> list[tuple[Match, int]]:
    absolute = context.absolute(path)
    selection = Selection(cwd=context.cwd, scopes=(Scope(absolute, absolute, path, is_dir=False),))
    hits = context.engine.grep(_word(alias), selection, None, budget)
    return [use for lines in _read(hits) for use in uses_of(alias, False, absolute, lines)]


def _read(hits: Hits) -> list[Lines]:
    ranges = (LineRange(f, 0, min(count, _LINES_PER_FILE)) for f, count in enumerate(hits.counts))
    return hits.read_lines(list(ranges))


def _word(name: str) -> GrepOptions:
    return GrepOptions(
        pattern=(name,), fixed_string=True, whole_word=True, max_count=_LINES_PER_FILE + 1
    )
