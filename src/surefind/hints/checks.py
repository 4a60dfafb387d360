"""The table of what is tried after a search that found nothing, and the loop that tries it."""

import re
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from msgspec.structs import replace

from ..engine.base import Hits, TermCounts
from ..options import CodeOptions, GlobOptions, GrepOptions, SearchOptions
from ..output.escaping import code, some_of
from ..results import CodeResult, Hint
from ..search.context import SearchContext
from ..search.file_kinds import is_test
from ..search.relevance.terms import joined
from ..search.selection import escaped
from .globs import other_globs, other_includes
from .left_out import UNLISTED, places, reason, submodule_hints, why_left_out
from .patterns import legacy_encodings, near_spellings, other_readings, utf16
from .probe import Found, Options, Probe, Retries
from .words import grep_word_hints

_WORTH_SKIPPING = range(50, 10_000)  # files that were read; more take too long to list
_SHARE = 0.3  # of the time that is left, so that a slow check starves no other
_SPARE_SHARE = 0.9  # of the time, which is left over only in a small tree
_EVERYWHERE = {**UNLISTED, "follow": True}
_GUESSES = ("spelling", "unfinished", "not-defined", "longer-name")

_NAMED_MISSING = 8
_LAST_LATIN = "\u024f"


class Check(NamedTuple):
    name: str  # for the hint that says that time ran out; "" if nothing is claimed of it
    retries: Callable[[Probe[Any]], Retries]
    is_deep: bool = True
    share: float = _SHARE
    stops_at_first: bool = False  # of its retries that gives a hint
    is_last_resort: bool = False  # it is tried only if there is no hint yet


def _binary(probe: Probe[GrepOptions]) -> Retries:
    finding = "A file with a NUL counts as binary. Such files have"
    yield probe.retry("binary", finding, {} if probe.options.text else {"text": True})


def _other_files(probe: Probe[GrepOptions]) -> Retries:
    changes = {name: () for name in ("include", "exclude", "types") if getattr(probe.options, name)}
    yield probe.retry("other-files", "In files of other names it matches", changes)


def _links(probe: Probe[Any]) -> Retries:
    """Those among ignored and hidden files too, if these were read in time and in vain."""
    has_leads = LEFT_OUT.name in probe.unfinished or not probe.shows_absence
    yield places(probe, {"follow": True} if has_leads else _EVERYWHERE, {})


def _in_left_out_files(probe: Probe[GrepOptions]) -> Retries:
    """The other retries, in the files that were left out, if there is time to spare."""
    if (probe.budget.seconds_left() or 0) > _SHARE * _SPARE_SHARE * probe.seconds:
        probe.switches, where = _EVERYWHERE, "In ignored, hidden or linked files"
        for retries in (_binary, other_readings, legacy_encodings, _other_files):
            for hints in retries(probe):
                yield [replace(it, message=f"{where}: {it.message}") for it in hints]


ENCODINGS = (
    Check("other encodings", legacy_encodings),
    Check("UTF-16", utf16, stops_at_first=True),
)
OTHER_FILES = Check("files of other names", _other_files)
LEFT_OUT = Check("ignored and hidden files", lambda probe: [places(probe, UNLISTED, {})], share=0.8)
LINKS = Check("links", _links, share=1)
# What the index answers comes first, since walking the other files can use up all the time.
NO_MATCH = (
    Check("other readings of the pattern", other_readings, is_deep=False),
    Check("binary files", _binary),
    *ENCODINGS,
    Check("near spellings", near_spellings, stops_at_first=True, is_last_resort=True),
    OTHER_FILES,
    LEFT_OUT,
    LINKS,
    Check("", _in_left_out_files, stops_at_first=True, is_last_resort=True),
)
NO_FILE_SEARCHED = (
    Check("other readings of the glob", other_includes, is_deep=False, stops_at_first=True),
    *(check._replace(is_last_resort=True) for check in (LEFT_OUT, LINKS._replace(share=0.5))),
    OTHER_FILES._replace(is_last_resort=True),
)
NO_PATH = (
    Check("other readings of the glob", other_globs, is_deep=False, stops_at_first=True),
    LINKS,
)


def run(probe: Probe[Options], checks: Iterable[Check]) -> list[Hint]:
    """Make each check's retries in turn, within its share of the time."""
    is_deep, deadline = probe.options.deep_hints, probe.budget
    found: dict[tuple[str, str | None], Hint] = {}  # one for each kind and file
    for check in checks:
        if (check.is_deep and not is_deep) or (check.is_last_resort and found):
            continue
        seconds = (deadline.seconds_left() or 0) * (check.share if is_deep else 1)
        probe.budget, probe.timed_out = deadline.at_most(seconds), False
        for hints in check.retries(probe):
            for hint in hints:
                found.setdefault((hint.kind, hint.path), hint)
            if probe.timed_out or (hints and check.stops_at_first):
                break
        probe.unfinished += [check.name] if probe.timed_out and check.name and is_deep else []
    probe.budget = deadline
    hints = list(found.values())
    # A guess at another name is only worth reading if this one is nowhere.
    hints = [hint for hint in hints if hint.kind != "spelling" or not is_explained(hints)]
    return hints + _unfinished(probe)


def is_explained(hints: list[Hint]) -> bool:
    """Whether one of these hints has found the very text, which makes a guess needless."""
    return any(hint.kind not in _GUESSES for hint in hints)


def besides(probe: Probe[GrepOptions], found: Found) -> list[Hint]:
    """Matches that are not the wanted ones must not hide those in what was left out."""
    check = Check(LEFT_OUT.name, lambda _: [places(probe, UNLISTED, {}, found.counts)], share=1)
    return run(probe, [check])


def grep_hints(context: SearchContext, options: GrepOptions, unfiltered: Hits) -> list[Hint]:
    probe, absent = Probe(context, options), submodule_hints(context)
    is_negated = options.invert or options.mode == "unmatched"
    if unfiltered.paths:
        by_line = options.mode in ("lines", "counts")
        counts = zip(unfiltered.paths, unfiltered.counts, strict=True)
        found = Found({it: n if by_line else 1 for it, n in counts}, "line" if by_line else "file")
        hints = _filtered(probe, found)
        return hints + ([] if is_negated else besides(probe, found)) + absent
    is_chosen = bool(options.include or options.exclude or options.types)
    may_lack_files = not unfiltered.files_read and (is_chosen or options.deep_hints)
    if may_lack_files and not (files := probe.files({}, 0)) and not files.is_partial:
        return _no_file_searched(probe, is_chosen)[: 1 if is_negated else None] + absent
    if is_negated:
        return absent
    has_misses = unfiltered.files_read in _WORTH_SKIPPING and not unfiltered.outcome.scan_reason
    if has_misses and options.deep_hints:
        read = context.engine.candidates(options, probe.selection({}), probe.budget)
        pairs = zip(read.paths, read.binary, strict=True)
        probe.misses = tuple(path for path, has_nul in pairs if has_nul is False)
    hints = run(probe, NO_MATCH)
    if is_explained(hints):
        return hints + absent
    is_sure = options.deep_hints and probe.shows_absence and not (probe.unfinished or absent)
    context.is_absent_elsewhere = is_sure
    return hints + absent + grep_word_hints(context, options)


def glob_hints(context: SearchContext, options: GlobOptions, unfiltered: list[str]) -> list[Hint]:
    probe, found = Probe(context, options), Found(dict.fromkeys(unfiltered, 1), "file")
    return (_filtered(probe, found) if found else run(probe, NO_PATH)) + submodule_hints(context)


def fuzzy_hints(context: SearchContext, options: SearchOptions, total: int) -> list[Hint]:
    """For a query that is a glob, or that names an ignored file."""
    query, absent = options.query.strip(), [] if total else submodule_hints(context)
    is_glob = any(sign in query for sign in "*?{")
    is_missing = options.deep_hints and not total and not options.filters_by_status
    glob = query if is_glob else f"*{re.split('[/ ]', query)[-1]}*"
    if not query.isprintable() or not (is_glob or is_missing) or glob == "**":
        return absent
    cause = "Only folders were searched" if options.kind == "dirs" else "Ignored files are left out"
    finding = "As a glob it fits" if is_glob else f"{cause}. That name fits"
    asked = GlobOptions(pattern=glob, path=options.path, deep_hints=is_missing)
    probe = Probe(context, asked, is_other_tool=True)
    return (probe.retry("glob", finding, {"pattern": glob}) or run(probe, [LINKS])) + absent


def _unfinished(probe: Probe[Options]) -> list[Hint]:
    message = f"Time ran out before these were fully checked: {', '.join(probe.unfinished)}."
    hint = Hint("unfinished", message)
    if LEFT_OUT.name in probe.unfinished and probe.offers(UNLISTED):
        advice, hint.arguments = probe.call(UNLISTED)
        hint.message += f" For the {LEFT_OUT.name}: {advice}"
    elif LEFT_OUT.name in probe.unfinished:
        hint.message += " To search an ignored or hidden folder, give it as path."
    return [hint] if probe.unfinished else []


def _filtered(probe: Probe[Options], found: Found) -> list[Hint]:
    hints = probe.hints("filtered", "Without the filter, it finds", {}, found)
    return hints if probe.call({})[1] else []


def _no_file_searched(probe: Probe[GrepOptions], is_chosen: bool) -> list[Hint]:
    hints = run(probe, NO_FILE_SEARCHED)
    message = "No file in this scope fits the include glob or file type."
    message = message if is_chosen else "No file was searched."
    is_glob_at_fault = any(hint.pattern or hint.kind == "other-files" for hint in hints)
    files = probe.options.deep_hints and not is_glob_at_fault and probe.files(UNLISTED)
    if files and (left_out := why_left_out(probe, files.best, {})):
        message = f"No file was searched: {reason(probe.context, left_out)}."
    return [Hint("no-files", message), *hints]


def code_hints(
    context: SearchContext, options: CodeOptions, counts: TermCounts, result: CodeResult
) -> list[Hint]:
    is_poor, is_on = result.is_weak or not result.total, context.defaults.hints
    absent = submodule_hints(context) if is_poor and is_on else []
    if not counts.text_files and result.coverage.complete:
        return [
            Hint("no-files", "No text file was searched. Check the path and the globs."),
            *absent,
        ]
    hints, missing = [], result.missing
    if is_on and (sought := [word for word in missing if is_poor or not word.isascii()]):
        files = {name: getattr(options, name) for name in ("path", "include", "exclude")}
        pattern = f"(?i){'|'.join(map(escaped, sought))}"
        grep = GrepOptions(pattern=(pattern,), deep_hints=True, **files)
        hints = run(Probe(context.aside(), grep, is_other_tool=True), ENCODINGS)
        missing = [] if any(hint.path for hint in hints) else missing
    if named := some_of(joined(missing), code, _NAMED_MISSING):
        is_narrowed = options.path or options.include or options.exclude
        where = "in the files searched" if is_narrowed else "in the tree"
        message = f"Nowhere {where}: {named}. Ignored and hidden files are left out."
        hints.insert(0, Hint("missing", message))
    if is_poor and any(word[0] > _LAST_LATIN for word in missing):
        hints.append(Hint("language", "Words are not translated. Try the code's English words."))
    elif result.is_weak:
        hints.append(Hint("weak", "No file has most of these words. Try the code's own words."))
    if options.skip_tests and not result.total and any(is_test(it.path) for it in counts.files):
        hints.append(Hint("filtered", "Only tests have these words, and tests were skipped."))
    return hints + absent
