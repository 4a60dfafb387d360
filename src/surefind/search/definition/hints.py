"""Hints for a name whose definition was not found, or may not be the only one."""

import re
from collections import Counter

from ...engine.base import LineRange
from ...engine.request import Selection
from ...options import GrepOptions
from ...results import Hint
from ...system.paths import relative_to
from ..context import SearchContext
from ..hints.probe import hint_budget
from ..hints.wording import code, counted
from .located import Located
from .lookup import Effort, Lookup
from .order import best_first

_MAX_OFFERED = 5
_MAX_FILES = 100
_LINES_PER_FILE = 20
_MAX_LONGER_NAMES = 20
_EFFORT = Effort(lines=2000, parsed_bytes=256 << 10)


def other_owners(name: str, found: list[Located]) -> Hint:
    others = dict.fromkeys(f"{each.entry.qualified_name} in {each.path}" for each in found)
    message = (
        f"{name} is defined, but not under that qualifier: "
        f"{', '.join(list(others)[:_MAX_OFFERED])}. Ask for {code(name)} alone."
    )
    return Hint("other-owner", message, count=len(found), arguments={"name": name})


def only_used(name: str, paths: list[str]) -> Hint:
    message = (
        f"{name} is in {counted(len(paths), 'file')}, but no definition of it was found. "
        "It may be local, be made by a macro or come from a dependency: grep for it."
    )
    return Hint("not-defined", message, re.escape(name), path=paths[0])


def without_grammar(name: str, paths: list[str]) -> list[Hint]:
    if not paths:
        return []
    message = (
        f"{name} is also in {counted(len(paths), 'file')} whose language has no rules for "
        f"definitions, such as {paths[0]}."
    )
    return [Hint("no-parser", message, re.escape(name), path=paths[0])]


def outside(context: SearchContext, found: list[Located]) -> Hint:
    best = found[0]
    path = relative_to(context.cwd, best.absolute) or best.absolute
    message = (
        f"It is defined outside that path, at {code(path)} on lines "
        f"{best.entry.start_line}-{best.entry.end_line}. Search again without a path."
    )
    return Hint("outside", message, count=len(found), path=path, arguments={"path": None})


def longer_names(context: SearchContext, name: str) -> list[Hint]:
    """The defined names that contain one which is no word of any file."""
    options = GrepOptions(pattern=(name,), fixed_string=True, max_count=_LINES_PER_FILE)
    selection = Selection(cwd=context.cwd, scopes=context.scopes)
    hits = context.engine.grep(options, selection, 0, hint_budget(context, is_deep=True))
    files = range(min(len(hits.paths), _MAX_FILES))
    word = re.compile(rf"\b\w*{re.escape(name)}\w*")
    seen = Counter(
        longer
        for lines in hits.read_lines([LineRange(file, 0, _LINES_PER_FILE) for file in files])
        for match in lines.matches
        for longer in word.findall(match.line[:500])
    )
    if not seen:
        return []
    lookup = Lookup(context, hits, [longer for longer, _ in seen.most_common(_MAX_LONGER_NAMES)])
    lookup.run(files, _EFFORT, _EFFORT)
    if not (found := best_first(lookup.found)):
        return []
    names = list(dict.fromkeys(each.entry.name for each in found))[:_MAX_OFFERED]
    message = f"{name} is only part of longer names. Ask for {' or '.join(map(code, names))}."
    return [Hint("longer-name", message, path=found[0].path, arguments={"name": names[0]})]
