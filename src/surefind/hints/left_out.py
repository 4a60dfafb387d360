"""Looking in what a search leaves out: binary files, links, and ignored or hidden files."""

from collections.abc import Iterable, Iterator

from ..engine.base import LeftOut
from ..options import GrepOptions
from ..output.escaping import code
from ..results import Hint
from ..system.paths import real_path, with_slashes
from .probe import HintProbe, Options
from .probe_result import ProbeResult
from .wording import Changes

_MAX_PLACES = 3
_FILES_TO_CHECK = 20


def binary_hints(probe: HintProbe[GrepOptions]) -> Iterator[Hint]:
    if not probe.options.text and (found := probe.search({"text": True})):
        probe.shows_absence = False
        changes: Changes = {"text": True}
        if not probe.offers(changes):  # a file that is named is searched even so
            changes = {"path": (probe.format_path(found.best),)}
        finding = "A file with a NUL counts as binary. Such files have {}."
        yield probe.hint("binary", finding, found, changes)


def place_hints(
    probe: HintProbe[Options], *switches: str, besides: Iterable[str] = ()
) -> Iterator[Hint]:
    """One hint for each folder or file that has the text, and that `switches` would let in."""
    wider = {name: True for name in switches if not getattr(probe.options, name, False)}
    rest = probe.search(wider) if wider else ProbeResult()
    rest = rest.without(known) if (known := set(besides)) else rest
    probe.shows_absence &= not rest
    for _ in range(_MAX_PLACES):
        if not rest.paths:
            return
        left_out = why_left_out(probe, rest.best)
        inside, rest = rest.split(left_out.path if left_out else rest.best)
        if left_out:
            changes = _way_in(probe, left_out.path, inside, wider)
            finding = f"{reason(probe, left_out)}, and has {{}}."
            yield probe.hint(left_out.cause, finding, inside, changes)
    if rest.paths:
        changes = wider if probe.offers(wider) else {"path": (probe.format_path(rest.best),)}
        yield probe.hint("left-out", "Other such places have {}.", rest, changes)


def why_left_out(
    probe: HintProbe[Options], path: str, changes: Changes | None = None
) -> LeftOut | None:
    context = probe.context
    return context.engine.why_left_out(context.absolute(path), probe.selection(changes or {}))


def reason(probe: HintProbe[Options], left_out: LeftOut) -> str:
    place = code(probe.format_path(left_out.path))
    if left_out.cause != "ignored":
        return f"{place} is {'hidden' if left_out.cause == 'hidden' else 'a link'}"
    if not left_out.rule or not left_out.rule_file:
        return f"{place} is ignored"
    rule_file = code(probe.format_path(left_out.rule_file))
    return f"{place} is ignored by the rule {code(left_out.rule)} in {rule_file}"


def _way_in(probe: HintProbe[Options], place: str, inside: ProbeResult, wider: Changes) -> Changes:
    """The plainest call that reaches the files. Naming a path lets it in, but not all below it."""
    named = {"path": (probe.format_path(place),)}
    calls: list[Changes] = [named, {**named, **wider}]
    if isinstance(probe.options, GrepOptions) and not probe.options.include:
        calls.append({**named, "include": ("*",)})  # which overrides the rules
    # A link that is named is searched where it leads.
    real = with_slashes(real_path(probe.context.absolute(place)))
    spread = inside.paths[:: len(inside.paths) // _FILES_TO_CHECK + 1]
    for files in (spread, [inside.best]):
        for changes in filter(probe.offers, calls):
            below = (real + file.removeprefix(place) for file in files)
            if not any(why_left_out(probe, file, changes) for file in below):
                return changes
    return {"path": (probe.format_path(inside.best),)}
