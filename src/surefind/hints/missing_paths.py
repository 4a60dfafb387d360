"""Naming the nearest paths that exist, in the error for one that does not."""

import os
from itertools import islice

from ..engine.request import FuzzyQuery, Scope, Selection
from ..errors import EngineError, PathError
from ..output.escaping import safe_path
from ..search.context import SearchContext
from ..search.scope import MissingPathError
from ..system.paths import relative_to, with_slashes
from .probe import hint_budget

_MAX_NEAREST = 3
_MAX_SIBLINGS = 5000


def explain_missing_path(context: SearchContext, cwd: str, error: MissingPathError) -> PathError:
    if any(sign in os.path.basename(error.absolute) for sign in "*?{"):
        return PathError(f"{error}. A path is not a glob; give the glob in its own argument.")
    candidates = [*_similar_paths(error.absolute), *_namesakes(context, cwd, error.absolute)]
    nearest = list(dict.fromkeys(_format_path(cwd, path) for path in candidates))[:_MAX_NEAREST]
    if not nearest:
        return PathError(f"{error}. Check the path, or search the whole tree for that name.")
    return PathError(f"{error}. Nearest existing paths: {', '.join(map(safe_path, nearest))}")


def _similar_paths(path: str) -> list[str]:
    """Existing paths that differ from this one by a typo in some of its names."""
    from difflib import get_close_matches

    names: list[str] = []
    while not os.path.exists(path) and path != os.path.dirname(path):
        path, name = os.path.split(path)
        names.append(name.lower())
    found = [path]
    for name in reversed(names):
        entries = [entry for parent in reversed(found) for entry in _children(parent)]
        by_name = {os.path.basename(entry).lower(): entry for entry in entries}
        found = [by_name[near] for near in get_close_matches(name, by_name, _MAX_NEAREST, 0.6)]
    return found


def _children(directory: str) -> list[str]:
    try:
        with os.scandir(directory) as entries:
            return [entry.path for entry in islice(entries, _MAX_SIBLINGS)]
    except OSError:
        return []


def _namesakes(context: SearchContext, cwd: str, path: str) -> list[str]:
    """Entries of about that name anywhere below the working directory."""
    name = os.path.basename(path).lower().encode(errors="replace").decode()
    query = FuzzyQuery(words=(name,), kind="mixed", most=_MAX_NEAREST)
    selection = Selection(cwd=cwd, scopes=(Scope(cwd, "", cwd, is_dir=True),))
    try:
        fits = context.engine.fuzzy(query, selection, hint_budget(context, is_deep=False))
    except EngineError:  # ripgrep has no fuzzy search
        return []
    return [path for path, _, _ in sorted(fits.hits, key=lambda hit: (-hit[2], hit[0]))]


def _format_path(cwd: str, path: str) -> str:
    return relative_to(cwd, path) or with_slashes(path)
