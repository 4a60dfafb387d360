"""Where the names in a grep's pattern are defined, among the files that it matched."""

from collections.abc import Sequence
from typing import NamedTuple

from ...engine.base import Hits
from ...output.escaping import quoted
from ...symbols.languages import DATA_FILES
from ...symbols.outline import Role
from ..context import SearchContext
from ..file_kinds import holds_code
from ..grep_page import no_symbols
from .located import Located, best_first, path_rank
from .lookup import Effort, Lookup, in_no_known_language

_MOST_NAMED = 3
_MAX_SIFTED_FILES = 200  # prose has only headings, but telling it from code takes time too
_EFFORT = Effort(lines=5000, parsed_bytes=128 << 10)
_EFFORT_ONCE_FOUND = Effort(lines=300, parsed_bytes=64 << 10)


class DefinedAt(NamedTuple):
    best: list[Located]
    total: int
    is_complete: bool  # False if some files were not parsed, so that there may be more


def defined_at(context: SearchContext, names: Sequence[str], hits: Hits) -> dict[str, DefinedAt]:
    lookup = Lookup(context, hits, names)
    files = [file for file, path in enumerate(hits.paths) if not path.endswith(DATA_FILES)]
    if len(files) <= _MAX_SIFTED_FILES:
        files = [file for file in files if holds_code(hits.paths[file])]
    lookup.run(files, _EFFORT, _EFFORT_ONCE_FOUND)
    if lookup.failures:
        context.warn(no_symbols(lookup.failures))
    real = [each for each in lookup.found if each.entry.role not in (Role.PROTOTYPE, Role.LABEL)]
    answers = {}
    for name in names:
        found = [each for each in real if each.entry.name == name]
        best = best_first(found)[:_MOST_NAMED]
        # A test double or a copy must not pass for the real one, which may be where we cannot tell.
        if best and any(rank := path_rank(best[0].path)):
            better = [path for path in hits.paths if path_rank(path) < rank]
            if unknown := in_no_known_language(context, better):
                where = f"{quoted(unknown[0])}, whose language has no rules for definitions"
                context.warn([f"{name} is also in {where}"])
        elif not best and lookup.unread and len(names) == 1:
            context.warn([f"{name} may be defined in files that were not parsed"])
        answers[name] = DefinedAt(best, len(found), not (lookup.unread or lookup.failures))
    return answers
