"""Looking in what a search leaves out: links, ignored or hidden files, and absent submodules."""

from collections.abc import Container, Sequence

from ..engine.base import LeftOut
from ..git.discovery import empty_submodules
from ..options import GrepOptions
from ..output.escaping import code, some_of
from ..results import Hint
from ..search.context import SearchContext
from ..system.paths import real_path, with_slashes
from .calls import Changes
from .probe import Found, Options, Probe, shown

UNLISTED = {"hidden": True, "no_ignore": True}
_MOST_PLACES = 3  # the rest are counted
_FILES_TO_CHECK = 20  # of a place, to see that a call reaches them


def places(
    probe: Probe[Options], switches: Changes, given: Changes, besides: Container[str] = ()
) -> list[Hint]:
    """One hint for each folder or file that the switches let in, with the `given` changes too."""
    wider = {name: True for name in switches if not getattr(probe.options, name, False)}
    found = probe.search({**given, **wider}) if wider else Found()
    rest, hints = found.only(path for path in found.counts if path not in besides), []
    for _ in range(_MOST_PLACES):
        if not rest:
            break
        left_out = why_left_out(probe, rest.best, given)
        place = f"{left_out.path if left_out else rest.best}/"
        inside = rest.only(path for path in rest.counts if f"{path}/".startswith(place))
        rest = rest.only(path for path in rest.counts if path not in inside.counts)
        if left_out and inside:
            changes = _way_in(probe, left_out.path, inside, given, wider)
            finding = f"{reason(probe.context, left_out)}, and has"
            hints += probe.hints(left_out.cause, finding, changes, inside, named=left_out.path)
    return hints + probe.hints("left-out", "Other such places have", {**given, **wider}, rest)


def why_left_out(probe: Probe[Options], path: str, changes: Changes) -> LeftOut | None:
    return probe.context.engine.why_left_out(probe.context.absolute(path), probe.selection(changes))


def reason(context: SearchContext, left_out: LeftOut) -> str:
    text = f"{code(shown(context, left_out.path))} is {left_out.cause.replace('link', 'a link')}"
    if left_out.rule and left_out.rule_file:
        text += f" by the rule {code(left_out.rule)} in {code(shown(context, left_out.rule_file))}"
    return text


def submodule_hints(context: SearchContext, folders: Sequence[str] = ()) -> list[Hint]:
    """For any tool's empty answer, which says nothing of code that is not on the disk."""
    folders = folders or [scope.canonical_path for scope in context.scopes if scope.is_dir]
    empty = {path for folder in folders for path in empty_submodules(folder, context.access.allows)}
    if not (paths := sorted(shown(context, path) for path in empty)):
        return []
    named = some_of(paths, code, _MOST_PLACES)
    subject = f"The submodules {named} are" if paths[1:] else f"The submodule {named} is"
    message = f"{subject} not checked out, so that code was not searched."
    return [Hint("submodule", message, count=len(paths), path=paths[0])]


def _way_in(
    probe: Probe[Options], place: str, inside: Found, given: Changes, wider: Changes
) -> Changes:
    """The plainest call that reaches the files. Naming a path lets it in, but not all below it."""
    named = {**given, "path": (shown(probe.context, place),)}
    calls = [named, {**named, **wider}]
    if isinstance(probe.options, GrepOptions) and not probe.options.include:
        calls.append({**named, "include": ("*",)})  # which overrides the rules
    # A link that is named is searched where it leads.
    real = with_slashes(real_path(probe.context.absolute(place)))
    spread = list(inside.counts)[:: len(inside.counts) // _FILES_TO_CHECK + 1]
    for files in (spread, [inside.best]):
        for changes in filter(probe.offers, calls):
            if not any(why_left_out(probe, real + it.removeprefix(place), changes) for it in files):
                return changes
    return {**given, "path": (shown(probe.context, inside.best),)}
