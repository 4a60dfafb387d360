"""The helpers of some definitions, from their own files and from those that they import."""

import os
from collections.abc import Iterator, Sequence

from ...cancel import Budget
from ...engine.request import Selection
from ...options import GrepOptions
from ...results import Excerpt, Symbol
from ..context import SearchContext
from ..definition import defined_at
from ..excerpts.helpers import (
    helper_rank,
    helpers_in_file,
    is_distinctive,
    is_small,
    names_used,
    take_helpers,
)
from ..excerpts.source import SourceFile, SourceFiles
from ..file_kinds import FileKind, kind_of
from ..scope import resolve_scopes
from .aliases import renamings

_MOST_NAMES = 12
_RARE_FILES = 60  # a name in more files is part of the furniture, and costly to look up
_IMPORT_LINES = 200


def helpers_of(
    context: SearchContext,
    bodies: Sequence[tuple[SourceFile, range]],
    sources: SourceFiles,
    room: int,
) -> list[Excerpt]:
    budget = context.budget
    found: list[tuple[SourceFile, Symbol]] = []
    for source, lines in bodies:
        names = names_used(source, lines)
        found += [(source, symbol) for symbol in helpers_in_file(source, names, budget)]
        found += [
            (sources[path], symbol) for path, symbol in _imported(context, source, names, budget)
        ]
    constants_first = sorted(found, key=lambda pair: helper_rank(pair[1]))
    return list(take_helpers(constants_first, room))


def _imported(
    context: SearchContext, source: SourceFile, names: dict[str, bool], budget: Budget
) -> Iterator[tuple[str, Symbol]]:
    """A name counts if it has one definition in the project's source, or one in this folder."""
    top = [source.line(number) for number in source.span(1, _IMPORT_LINES)]
    originals = {alias: original for line in top for original, alias in renamings(line)}
    wanted = [
        originals.get(name, name)
        for name, is_foreign in names.items()
        if name in originals or (is_distinctive(name) and not is_foreign)
    ]
    selection = Selection(cwd=context.cwd, scopes=resolve_scopes(context.root, context.cwd, ()))
    folder = os.path.dirname(source.path)
    for name in wanted[:_MOST_NAMES]:
        if budget.is_spent():
            return
        word = GrepOptions(pattern=(name,), fixed_string=True, whole_word=True)
        candidates = context.engine.candidates(word, selection, budget, _RARE_FILES)
        if candidates.too_many and candidates.scan_reason:
            return  # with no index, every name would cost a walk of the tree
        files = [
            file
            for file, path in enumerate(candidates.paths)
            if _is_same_language(path, source.path)
            and kind_of(path) in (FileKind.SOURCE, kind_of(source.path))
        ]
        hits = candidates.search(files, None, budget)
        if hits.paths == [source.path]:
            continue
        best = defined_at(context.aside(), [name], hits)[name].best
        best = [each for each in best if each.symbol.kind not in ("field", "property")]
        best = [each for each in best if os.path.dirname(each.path) == folder] or best
        if len(best) == 1 and best[0].path != source.path and is_small(best[0].symbol):
            yield best[0].path, best[0].symbol


def _is_same_language(path: str, other: str) -> bool:
    """Roughly: a project's .c and .h files, or its .ts and .js files, use each other."""
    families = (".c .h .cc .cpp .hpp .m", ".js .jsx .mjs .cjs .ts .tsx .mts .vue .svelte")
    suffixes = {os.path.splitext(path)[1], os.path.splitext(other)[1]}
    return len(suffixes) == 1 or any(suffixes.issubset(each.split()) for each in families)
