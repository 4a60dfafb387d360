"""Adding the likely fix to the error for a bad pattern or a missing path."""

import os
import re
from contextlib import suppress
from difflib import get_close_matches
from glob import escape, iglob
from itertools import islice

from ..engine.base import FuzzyQuery
from ..errors import EngineError, MissingPathError, PathError, PatternError
from ..output.escaping import code, quoted
from ..search.context import SearchContext
from .globs import with_literal_brackets
from .left_out import submodule_hints
from .probe import hint_budget, shown

# The first entry whose words are in ripgrep's message gives the fix.
_FIXES = {
    "error parsing glob": "Close each [ and {, or escape it with a backslash.",
    "unrecognized file type": "Use one of ripgrep's type names, such as py, js, rust or c.",
    "unknown encoding": "Name one such as gbk or windows-1252. A regex needs no -E.",
    "look-around": "Match the surrounding text too, or search in two steps.",
    "backreferences": "Write the repeated text out.",
    'literal "\\n"': "A match lies within one line, unless the search is multiline.",
    "\\0": "Binary files are not searched, so a NUL cannot match.",
    "size limit": "Use smaller repetition counts, or ASCII classes such as [a-z].",
    "": "To match ( ) [ { + * ? as text, put a backslash before it.",
}
# Each of these types, followed by the suffixes and names that people take for it.
_TYPES = (
    *("ts tsx mts cts", "js jsx mjs cjs javascript", "py pyi", "rust rs", "ruby rb", "go golang"),
    *("kotlin kt kts", "cpp cc cxx hpp", "sh bash shell", "yaml yml", "css scss"),
)
_MOST_NEAREST = 3
_MOST_SIBLINGS = 5000  # comparing more would hold the error up


def with_fix(error: PatternError) -> PatternError:
    fix = next(fix for words, fix in _FIXES.items() if words in str(error))
    if found := re.search("error parsing glob '(.*)': invalid range", str(error)):
        literal = with_literal_brackets(found[1])  # as in the routes of web frameworks
        fix = f"If the brackets are part of a name, write the glob as {code(literal)}."
    if found := re.search("unrecognized file type: (.*)", str(error)):
        if found[1].isalnum():
            fix += f" For files that end in .{found[1]}, give the glob `*.{found[1]}`."
        for name, *mistakes in map(str.split, _TYPES):
            if found[1].lower().lstrip("*.") in mistakes:
                fix = f"Use the type {name}, which has those files."
    return PatternError(f"{error}\n{fix}")


def explain_missing_path(context: SearchContext, error: MissingPathError) -> PathError:
    name = os.path.basename(error.absolute).lower().encode(errors="replace").decode()
    if any(sign in name for sign in "*?{"):
        return PathError(f"{error}. A path is not a glob; give the glob in its own argument.")
    for hint in submodule_hints(context, [error.absolute]):
        return PathError(f"{error}. {hint.message}")
    paths = _one_typo_away(error.absolute)
    with suppress(EngineError):  # ripgrep has no fuzzy search
        query = FuzzyQuery(words=(name,), kind="mixed", most=_MOST_NEAREST)
        budget = hint_budget(context, is_deep=False)
        fits = context.engine.fuzzy(query, context.selection(), budget)
        paths += [path for path, _, _ in sorted(fits.hits, key=lambda hit: (-hit[2], hit[0]))]
    allowed = (path for path in paths if not context.access.refusal(context.absolute(path)))
    nearest = list(dict.fromkeys(quoted(shown(context, path)) for path in allowed))[:_MOST_NEAREST]
    if not nearest:
        return PathError(f"{error}. Check the path, or search the whole tree for that name.")
    return PathError(f"{error}. Nearest existing paths: {', '.join(nearest)}")


def _one_typo_away(path: str) -> list[str]:
    """The existing paths that differ from this one by a typo in some of its names."""
    folder, name = os.path.split(path)
    if os.path.exists(path) or folder == path:
        return [path]
    parents = reversed(_one_typo_away(folder))
    listings = (iglob(os.path.join(escape(it), "*"), include_hidden=True) for it in parents)
    entries = (entry for listing in listings for entry in islice(listing, _MOST_SIBLINGS))
    by_name = {os.path.basename(entry).lower(): entry for entry in entries}
    return [by_name[near] for near in get_close_matches(name.lower(), by_name, _MOST_NEAREST)]
