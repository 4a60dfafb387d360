"""The "Defined at" line of a grep for a name."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from ...engine.base import Hits
from ...results import Definition
from ...symbols import Role
from ...system.stamps import Stamp, is_settled, stamp_at
from ..context import SearchContext
from .located import Located
from .lookup import Lookup, also_without_rules, has_no_rules
from .order import best_first, path_rank

_MOST_SHOWN = 3
_SECONDS = 0.5  # seldom reached, since the lines that are read are limited too
_MOST_REMEMBERED = 64
_LONGEST_GREP_NS = 10 * 10**9  # a file that is older was not written while the grep read it
_CUT_SHORT = "{} is on too many lines to tell here where it is defined"


class _Glance(NamedTuple):
    best: list[Located]
    is_cut_short: bool
    stamps: dict[str, Stamp | None]  # of the files that were parsed


# By the root, the name and a hash of the hits, in which are the times of all their files.
_remembered: dict[tuple[str, str, int], _Glance] = {}


class DefinedAt(NamedTuple):
    best: list[Definition]  # up to three, without their text
    total: int
    is_complete: bool  # False if some files were not parsed, so that there may be more


def defined_at(context: SearchContext, names: Sequence[str], hits: Hits) -> dict[str, DefinedAt]:
    """Where each name is defined, within the files of a finished grep."""
    found = {name: _best(context, name, hits) for name in names}
    return {name: DefinedAt(best, len(best), False) for name, best in found.items()}


def _best(context: SearchContext, name: str, hits: Hits) -> list[Definition]:
    """The best few definitions in the files of a finished grep, without their text."""
    key = context.root, name, hash((*hits.paths, *hits.counts, *hits.mtimes))
    glance = _remembered.get(key)
    if not glance or any(stamp_at(path) != stamp for path, stamp in glance.stamps.items()):
        glance, is_lasting = _look(context, name, hits)
        if len(_remembered) >= _MOST_REMEMBERED:
            _remembered.clear()
        if is_lasting:
            _remembered[key] = glance
    if glance.is_cut_short and not glance.best:
        context.warn([_CUT_SHORT.format(name)])
    # A test double or a copy must not pass for the real one, which may be where we cannot tell.
    if glance.best and any(rank := path_rank(glance.best[0].path)):
        unknown = [path for path in hits.paths if has_no_rules(path) and path_rank(path) < rank]
        context.warn([also_without_rules(name, unknown)] if unknown else [])
    return [Definition(each.path, each.entry.symbol()) for each in glance.best]


def _look(context: SearchContext, name: str, hits: Hits) -> tuple[_Glance, bool]:
    """Also says whether the same hits would give the same answer again."""
    before_grep = time.time_ns() - _LONGEST_GREP_NS
    budget = context.budget.at_most(_SECONDS)
    lookup = Lookup(context, name, _SECONDS)
    found = [each for each in lookup.first_good(hits) if each.entry.role is not Role.PROTOTYPE]
    stamps = {path: stamp_at(path) for path in lookup.parsed}
    is_lasting = (
        not (budget.is_spent() or hits.errors)
        and max(hits.mtimes, default=0) * 10**9 < before_grep
        and all(stamp and is_settled(stamp, before_grep) for stamp in stamps.values())
    )
    return _Glance(best_first(found)[:_MOST_SHOWN], lookup.is_cut_short, stamps), is_lasting
