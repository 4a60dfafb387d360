"""Hints after a search that found nothing: which are tried, and in what order."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from ..engine.base import Hits
from ..options import GlobOptions, GrepOptions, SearchOptions
from ..results import Hint
from ..search.context import SearchContext
from ..search.selection import escaped
from .by_words import grep_word_hints, is_explained
from .encodings import encoding_hints, wide_text_hints
from .globs import glob_rewrite_hints
from .left_out import binary_hints, place_hints, reason, why_left_out
from .near_names import near_name_hints
from .probe import HintProbe, Options
from .probe_result import ProbeResult
from .rewrites import rewrite_hints

Step = tuple[str, Callable[[], Iterable[Hint]]]  # what it checks, and its hints

_SHARE = 0.3
_WORTH_SKIPPING = range(50, 10_000)  # files that were read; more take too long to list
_BINARY, _LINKS, _LEFT_OUT = "binary files", "links", "ignored and hidden files"
_SHARES = {_LEFT_OUT: 0.8}  # the likeliest place, and the slowest
_EVERYWHERE = {"hidden": True, "no_ignore": True}


def grep_hints(context: SearchContext, options: GrepOptions, unfiltered: Hits) -> list[Hint]:
    probe = HintProbe(context, options)
    is_negated = options.invert or options.mode == "unmatched"
    if unfiltered.paths:
        by_line = options.mode in ("lines", "counts")
        count = sum(unfiltered.counts) if by_line else len(unfiltered.paths)
        hints = _filtered(
            probe, ProbeResult(unfiltered.paths, count, "line" if by_line else "file")
        )
        if options.deep_hints and not is_negated:
            hints += _besides(probe, unfiltered.paths)
        return hints
    # A search that read a file has had some to choose from.
    may_lack_files = not unfiltered.files_read and (
        options.include or options.exclude or options.types or options.deep_hints
    )
    if may_lack_files and not (files := probe.files({}, 0)) and not files.is_partial:
        return list(islice(_nothing_searched(probe), 1 if is_negated else None))
    if is_negated:
        return []
    if not options.deep_hints:
        return rewrite_hints(probe) or grep_word_hints(context, options)
    if unfiltered.files_read in _WORTH_SKIPPING and not unfiltered.scan_reason:
        probe.skip_searched_files()
    hints = _elsewhere(probe)
    return hints if is_explained(hints) else hints + grep_word_hints(context, options)


def name_hints(
    context: SearchContext, name: str, path: tuple[str, ...], is_used: bool
) -> list[Hint]:
    """For a name with no definition. It `is_used` if it is a word in a file that was searched."""
    grep = GrepOptions(pattern=(escaped(name),), path=path, deep_hints=True)
    probe = HintProbe(context, grep, is_other_tool=True)
    if not (found := probe.search({})):
        return _elsewhere(probe)
    if is_used:
        return _besides(probe, found.paths)
    return [probe.hint("not-defined", "It is only part of other text, in {}.", found, {})]


def _besides(probe: HintProbe[GrepOptions], paths: list[str]) -> list[Hint]:
    """Matches that are not the wanted ones must not hide those in what was left out."""
    return _run_steps(probe, (_LEFT_OUT, lambda: place_hints(probe, *_EVERYWHERE, besides=paths)))


def _elsewhere(probe: HintProbe[GrepOptions]) -> list[Hint]:
    also_behind_links: list[str] = []

    def ignored_or_hidden() -> list[Hint]:
        hints = list(place_hints(probe, *_EVERYWHERE))
        if not (hints or probe.timed_out):  # their links are then worth following too
            also_behind_links.extend(_EVERYWHERE)
        return hints

    # The steps that the index answers come first, since the others can use up all the time.
    hints = _run_steps(
        probe,
        ("other readings of the pattern", lambda: rewrite_hints(probe)),
        ("other encodings", lambda: encoding_hints(probe)),
        (_BINARY, lambda: [*binary_hints(probe)] or wide_text_hints(probe)),
        ("near spellings", lambda: near_name_hints(probe)),
        ("other files than include's", lambda: _without_include(probe)),
        (_LEFT_OUT, ignored_or_hidden),
        (_LINKS, lambda: place_hints(probe, "follow", *also_behind_links)),
    )
    if not hints and probe.has_time_to_spare():
        with probe.share(_SHARE), probe.given({**_EVERYWHERE, "follow": True}, True):
            kinds = (binary_hints, rewrite_hints, encoding_hints, _without_include)
            hints = next(filter(None, (list(kind(probe)) for kind in kinds)), [])
    hints = list({(hint.kind, hint.path): hint for hint in hints}.values())
    # A guess at another name is only worth reading if this one is nowhere.
    certain = [hint for hint in hints if hint.kind not in ("spelling", "unfinished")]
    probe.context.is_absent_elsewhere = probe.shows_absence and not certain
    return [hint for hint in hints if hint.kind != "spelling" or not certain]


def glob_hints(context: SearchContext, options: GlobOptions, unfiltered: list[str]) -> list[Hint]:
    probe = HintProbe(context, options)
    if unfiltered:
        return _filtered(probe, ProbeResult(unfiltered, len(unfiltered), "file"))
    if not options.deep_hints:
        return list(glob_rewrite_hints(probe, options.pattern))
    return _run_steps(
        probe,
        ("other readings of the glob", lambda: glob_rewrite_hints(probe, options.pattern)),
        (_LINKS, lambda: place_hints(probe, "follow")),
    )


def fuzzy_hints(context: SearchContext, options: SearchOptions, total: int) -> list[Hint]:
    """For a query that is a glob, or that names an ignored file."""
    query = options.query.strip()
    is_glob = any(sign in query for sign in "*?{")
    is_missing = options.deep_hints and not total and not options.filters_by_status
    if not query.isprintable() or not (is_glob or is_missing):
        return []
    glob = query if is_glob else f"*{re.split('[/ ]', query)[-1]}*"
    probe = HintProbe(context, GlobOptions(pattern=glob, path=options.path), is_other_tool=True)
    cause = "Only folders were searched" if options.kind == "dirs" else "Ignored files are left out"
    finding = "As a glob it fits {}." if is_glob else f"{cause}. That name fits {{}}."
    if glob == "**":
        return []
    if found := probe.files({}):
        return [probe.hint("glob", finding, found, {"pattern": glob})]
    return list(place_hints(probe, "follow")) if is_missing else []


def _run_steps(probe: HintProbe[Options], *steps: Step) -> list[Hint]:
    """No step but the last gets all the time that is left, so that a slow one starves no other."""
    hints: list[Hint] = []
    unfinished = []
    for name, step in steps:
        with probe.share(1 if name == steps[-1][0] else _SHARES.get(name, _SHARE)):
            hints += step()
            if probe.timed_out:
                unfinished.append(name)
    probe.shows_absence &= {_BINARY, _LINKS, _LEFT_OUT}.isdisjoint(unfinished)
    if not unfinished:
        return hints
    hint = Hint(
        "unfinished", f"Time ran out before these were fully checked: {', '.join(unfinished)}."
    )
    if _LEFT_OUT in unfinished and probe.offers(_EVERYWHERE):
        advice, hint.arguments = probe.call(_EVERYWHERE)
        hint.message += f" For the {_LEFT_OUT}: {advice}"
    elif _LEFT_OUT in unfinished:
        hint.message += " To search an ignored or hidden folder, give it as path."
    return [*hints, hint]


def _filtered(probe: HintProbe[Options], found: ProbeResult) -> list[Hint]:
    hint = probe.hint("filtered", "Without the filter, it finds {}.", found, {})
    return [hint] if hint.arguments else []


def _nothing_searched(probe: HintProbe[GrepOptions]) -> Iterator[Hint]:
    options = probe.options
    is_chosen = bool(options.include or options.exclude or options.types)
    message = "No file in this scope fits the include glob or file type."
    hint = Hint("no-files", message if is_chosen else "No file was searched.")
    others = (
        list(glob_rewrite_hints(probe, options.include[0])) if len(options.include) == 1 else []
    )
    if options.deep_hints and not others:
        files = probe.files(_EVERYWHERE)
        if files and (left_out := why_left_out(probe, files.best)):
            hint.message = f"No file was searched: {reason(probe, left_out)}."
        ways = ([*_EVERYWHERE], ["follow"], [*_EVERYWHERE, "follow"])
        others = next(filter(None, (list(place_hints(probe, *way)) for way in ways)), [])
        if not others and (others := list(_without_include(probe))):
            hint.message = message
    yield from (hint, *others)


def _without_include(probe: HintProbe[GrepOptions]) -> Iterator[Hint]:
    changes = {name: () for name in ("include", "exclude", "types") if getattr(probe.options, name)}
    if changes and (found := probe.search(changes)):
        yield probe.hint("other-files", "In files of other names it matches {}.", found, changes)
