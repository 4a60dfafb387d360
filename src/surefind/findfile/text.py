"""The text that a model reads for `find_file`. Its last line is always the verdict."""

import re

from ..config import MAX_TEXT_BYTES
from ..output.escaping import safe_path
from ..output.layout import lines_within
from .search import CALL_KEYS, RANGES
from .walk import FindResult

_SET = re.compile(r"\[[^\[\]]+\]")
_CHOICE = re.compile(r"\{([^{}]*)\}")
_MAX_CHOICES = 8
# For each reason that a limit gives: its argument, the cause, and what else would help.
_LIMITS = {
    "time-budget": ("timeBudgetMs", "the time budget of {} ms ran out", "Search a narrower root"),
    "result-limit": ("maxResults", "more than {} name(s) match", "Narrow the pattern or the root"),
    "depth-limit": (
        "maxDepth",
        "nothing over {} level(s) below the root was read",
        "Search from a deeper root",
    ),
}


def render_find(result: FindResult, *, max_bytes: int | None = MAX_TEXT_BYTES) -> str:
    """Past `max_bytes` paths are left out, and counted, so that a host never cuts the verdict."""
    state = "complete" if result.complete else f"INCOMPLETE ({result.incomplete_reason})"
    summary = (
        f"find_file: {result.matched_count} match(es) · {result.dirs_walked} dirs walked · "
        f"{result.elapsed_ms} ms · search {state}"
    )
    verdict = find_verdict(result)
    # Of the room for paths, an eighth each is for skipped directories and for links.
    eighth = None if max_bytes is None else max(max_bytes - len(verdict.encode()) - 500, 8) // 8
    lines = [summary]
    matches = list(map(safe_path, result.matches))
    lines += _rows(matches, result.matched_count, eighth and eighth * 6)
    if result.skipped_count:
        lines.append(f"Skipped {result.skipped_count} dir(s) that could not be read:")
        skipped = [f"  {safe_path(entry.path)} ({entry.code})" for entry in result.skipped]
        lines += _rows(skipped, result.skipped_count, eighth)
    if result.symlink_skipped:
        lines.append(f"Skipped {result.symlink_skipped} link(s), which are never followed.")
    if result.symlink_matched_count:
        lines.append(f"{result.symlink_matched_count} of those link(s) have a matching name:")
        links = [f"  {safe_path(path)}" for path in result.symlink_matches]
        lines += _rows(links, result.symlink_matched_count, eighth)
    return "\n".join([*lines, verdict])


def find_verdict(result: FindResult) -> str:
    return _outcome(result) + literal_note(result)


def literal_note(result: FindResult) -> str:
    """Say that braces and brackets were taken literally, since a shell would expand them."""
    pattern = result.pattern
    choice, has_set = _CHOICE.search(pattern), _SET.search(pattern)
    if result.matches or result.symlink_matches or not (choice or has_set):
        return ""
    what = " and ".join(word for word, used in [("braces", choice), ("brackets", has_set)] if used)
    patterns = [_SET.sub("?", pattern)]
    while len(patterns) <= _MAX_CHOICES and (
        choice := next(filter(None, map(_CHOICE.search, patterns)), None)
    ):
        before, after = choice.string[: choice.start()], choice.string[choice.end() :]
        # A range, such as {1..3}, has too many members to list.
        parts = ["*"] if ".." in choice[1] else choice[1].split(",")
        at = patterns.index(choice.string)
        patterns[at : at + 1] = [before + part + after for part in parts]
    advice = " and ".join(dict.fromkeys(f"`{safe_path(each)}`" for each in patterns if each))
    if not advice or len(advice) > 400 or any(map(_CHOICE.search, patterns)):
        advice = "each name in turn"
    return (
        f" The {what} were taken literally, as only * and ? are wildcards here."
        f" If they were meant as a choice, search for {advice}."
    )


def _outcome(result: FindResult) -> str:
    if not result.complete:
        cause, advice = _cause_and_advice(result)
        subject = "There may be more matches, and absence" if result.matches else "Absence"
        return f"VERDICT: search incomplete: {cause}. {subject} is not proved. {advice}"
    links = result.symlink_matched_count
    if result.matches:
        also = f", and {links} link(s) with a matching name" if links else ""
        return f"VERDICT: search complete: {result.matched_count} match(es) under this root{also}."
    if links:
        return (
            f"VERDICT: search complete: the name is present, but only as {links} link(s). "
            "Check where they lead."
        )
    caveats = {
        "case had to match": not result.limits.case_insensitive,
        "directory names were not compared": not result.limits.include_dirs,
        "links were not followed": result.symlink_skipped,
    }
    notes = "; ".join(text for text, applies in caveats.items() if applies)
    scope = f" ({notes})" if notes else ""
    return f"VERDICT: search complete: the file does not exist under this root{scope}."


def _cause_and_advice(result: FindResult) -> tuple[str, str]:
    if result.incomplete_reason not in _LIMITS:
        advice = "If the file could be in one of them, ask for access to it and search it again."
        return f"{result.skipped_count} dir(s) could not be read", advice
    key, cause, advice = _LIMITS[result.incomplete_reason]
    limit = getattr(result.limits, name := CALL_KEYS[key])
    return cause.format(limit), advice + (f", or raise {key}." if limit < RANGES[name][1] else ".")


def _rows(rows: list[str], total: int, room: int | None) -> list[str]:
    rows = rows if room is None else lines_within(rows, room)
    return rows if len(rows) == total else [*rows, f"  … and {total - len(rows)} more, not shown"]
