"""The text that a model reads, for every front end, in the layout of dsh's search tools.

A line of the text is a header, a path, a symbol after `In`, a row that starts with `Line <n>`,
or a note in parentheses. Text from the tree is escaped so that none can pass for another kind.
"""

import re
import sys
from collections.abc import Callable, Sequence
from itertools import accumulate, chain

from ..options import GrepMode
from ..results import (
    Coverage,
    Definition,
    DefinitionResult,
    FileMatches,
    GitStatus,
    GlobResult,
    GrepResult,
    Match,
    SearchResult,
)
from .escaping import byte_size, clip_line, listed, one_line, quoted, safe_path
from .headings import symbol_headings

PathFormatter = Callable[[str], str]

MAX_LINE_BYTES = 2000
MAX_TEXT_BYTES = 40_000  # under the 50 kB at which hosts cut a tool's text themselves
_NARROWEST_LINE_BYTES = 125  # any less says too little about a match
_NAMED_SKIPS = 5
# On a page this long, symbols may add only so much to the text.
_FULL_PAGE_ROWS = 100
_SYMBOLS_SHARE = 0.24

_LEFT_OUT = re.compile(r"^\(Only the first (\d+) of this page", re.MULTILINE)
_ABSENT_ELSEWHERE = (
    "(Nor is there one in the UTF-8 text that this search left out as ignored, hidden or behind "
    "links, `.git` aside, or in what it left out only as binary.)"
)
_UNFINISHED = (
    "Unfinished search: it stopped before it had found anything, so absence is not shown. "
    "To go on, repeat it with a narrower path or glob."
)
_REASONS = {
    "time-budget": "the time budget ran out",
    "permission-denied": "permission was denied",
    "read-error": "a read failed",
    "tree-changed": "a folder was moved during the search",
    "no-parser": "the definitions of some files could not be told",
    "git-status": "git could not tell which files have changed",
}


def render_grep(
    result: GrepResult,
    *,
    mode: GrepMode = "lines",
    format_path: PathFormatter = str,
    footer: str = "",
    max_line_bytes: int = MAX_LINE_BYTES,
    max_bytes: int | None = MAX_TEXT_BYTES,
) -> str:
    """A page of grep results.

    `format_path` turns a result's path into the reader's. `footer` says how to get the rest, and is
    put in parentheses. Past `max_bytes` lines are clipped harder, and then rows are left out.
    """
    notes = notes_of(result, footer, format_path)
    if not result.total:
        if result.excluded and result.absent_elsewhere and result.coverage.complete:
            notes.insert(0, _ABSENT_ELSEWHERE)
        elif result.excluded:
            notes.insert(0, f"(Not searched: {listed(result.excluded)} files.)")
        words = "No file is without a match" if mode == "unmatched" else "No matches found"
        return compose(zero(words, result.coverage), [], notes, max_bytes)
    if mode in ("files", "unmatched"):
        header = found(len(result.files), result.total, "file", "files")
        header += " with no match" * (mode == "unmatched")
        rows = [_heading(file, format_path) for file in result.files]
    elif mode == "counts":
        header = found(sum(file.count for file in result.files), result.total, "match", "matches")
        rows = [f"{f.count} in {_heading(f, format_path)}" for f in result.files]
    else:
        header = found(len(result.matches), result.total, "match", "matches")
        header += _defined_at(result.definitions, format_path)
        rows = _match_rows(result, format_path, max_line_bytes)
        room = None if max_bytes is None else _room(header, notes, max_bytes)
        while room is not None and max_line_bytes > _NARROWEST_LINE_BYTES:
            if byte_size("\n".join(rows)) < room:
                break
            max_line_bytes = max(max_line_bytes // 2, _NARROWEST_LINE_BYTES)
            rows = _match_rows(result, format_path, max_line_bytes)
    return compose(header, rows, notes, max_bytes)


def render_glob(
    result: GlobResult,
    *,
    format_path: PathFormatter = str,
    footer: str = "",
    max_bytes: int | None = MAX_TEXT_BYTES,
    with_total: bool = False,
) -> str:
    """A page of paths, one a line. The options are those of `render_grep`."""
    rows = [_marked(format_path(path), result.git_status.get(path)) for path in result.paths]
    notes = notes_of(result, footer, format_path)
    header = zero("No files found", result.coverage)
    if result.total:
        header = found(len(rows), result.total, "path", "paths") if with_total else ""
    return compose(header, rows, notes, max_bytes)


def render_search(
    result: SearchResult,
    *,
    format_path: PathFormatter = str,
    footer: str = "",
    max_bytes: int | None = MAX_TEXT_BYTES,
) -> str:
    """A page of fuzzy hits, best first. The options are those of `render_grep`."""
    rows = []
    for hit in result.hits:
        suffix = "/" if hit.is_dir else f":{hit.line_number}" if hit.line_number else ""
        rows.append(_marked(format_path(hit.path) + suffix, hit.git_status))
    header = (
        found(len(rows), result.total, "path", "paths")
        if result.total
        else zero("No files found", result.coverage)
    )
    notes = notes_of(result, footer, format_path)
    return compose(header, rows, notes, max_bytes)


def rows_that_fit(text: str) -> int | None:
    """How many of a page's results a rendered text holds, or None if it holds them all."""
    note = _LEFT_OUT.search(text)
    return int(note[1]) if note else None


def verdict(coverage: Coverage, format_path: PathFormatter = str) -> str:
    """The closing note of a search that did not read its whole scope."""
    text = f"Incomplete search: {listed([_REASONS[reason] for reason in coverage.reasons])}."
    if named := coverage.skipped[:_NAMED_SKIPS]:
        entries = [f"{quoted(format_path(entry.path))} ({entry.code})" for entry in named]
        if coverage.skipped_count > len(named):
            entries.append(f"{coverage.skipped_count - len(named)} more")
        is_read = {"git-status", "no-parser"}.issuperset(coverage.reasons)
        text += f" Not {'judged' if is_read else 'read'}: {listed(entries)}."
    return f"({text} There may be more results.)"


def zero(words: str, coverage: Coverage) -> str:
    """The header of an empty result, which must not read as absence if the search stopped short."""
    if {"time-budget", "tree-changed"}.isdisjoint(coverage.reasons):
        return words
    return _UNFINISHED


def notes_of(
    result: GrepResult | GlobResult | SearchResult | DefinitionResult,
    footer: str,
    format_path: PathFormatter = str,
) -> list[str]:
    texts = [footer] if footer else []
    texts += [f"Hint: {hint.message}" for hint in result.hints]
    texts += [f"Warning: {warning}" for warning in result.warnings]
    notes = [f"({one_line(text)})" for text in texts]
    return notes if result.coverage.complete else [*notes, verdict(result.coverage, format_path)]


def _defined_at(definitions: Sequence[Definition], format_path: PathFormatter) -> str:
    places = [
        f"{quoted(format_path(each.path))}:{each.symbol.start_line}-{each.symbol.end_line} "
        f"({each.symbol.kind} {one_line(each.symbol.qualified_name)})"
        for each in definitions
    ]
    return f"\nDefined at {', '.join(places)}" if places else ""


def _match_rows(result: GrepResult, format_path: PathFormatter, width: int) -> list[str]:
    """One row for each match, with its context and any heading that starts above it."""
    twins = {file.path for file in result.files if file.worktree}
    paths = {
        at: ("\n" if at else "")
        + _marked(format_path(m.path), m.git_status, m.path in twins)
        + "\n"
        for at, m in enumerate(result.matches)
        if not at or m.path != result.matches[at - 1].path
    }
    rows = [_with_context(match, width) for match in result.matches]
    room = sys.maxsize
    if len(rows) >= _FULL_PAGE_ROWS:
        room = int(byte_size("\n".join(chain(paths.values(), *rows))) * _SYMBOLS_SHARE)
    for at, heading in symbol_headings(result.matches, room).items():
        match = result.matches[at]
        start = match.symbol.start_line if match.symbol else match.line_number
        # The heading stands where the definition starts, in this match's context or the last's.
        last = result.matches[at - 1]
        is_below_last = at not in paths and last.line_number < start
        if inside := is_below_last and sum(near.line_number >= start for near in last.after):
            rows[at - 1].insert(-inside, heading)
        else:
            rows[at].insert(sum(near.line_number < start for near in match.before), heading)
    return [paths.get(at, "") + "\n".join(lines) for at, lines in enumerate(rows)]


def match_row(match: Match, width: int) -> str:
    mark = " [def]" if match.is_definition else ""
    return f"Line {match.line_number}{mark}: {one_line(clip_line(match.line, match.spans, width))}"


def _with_context(match: Match, width: int) -> list[str]:
    rows = [
        f"Line {near.line_number}- {one_line(clip_line(near.line, (), width))}"
        for near in match.before + match.after
    ]
    rows.insert(len(match.before), match_row(match, width))
    return rows


def compose(
    header: str,
    rows: list[str],
    notes: list[str],
    max_bytes: int | None,
    advice: str = "Repeat the search with a smaller limit to see the others.",
) -> str:
    """Join the parts. Only rows give way to the cap, so a verdict is never lost to it."""
    body = "\n".join(rows)
    if (
        max_bytes is not None
        and rows
        and byte_size(body) >= (room := _room(header, notes, max_bytes))
    ):
        room -= len(_left_out(len(rows), len(rows), advice)) + 2
        kept = sum(end <= room for end in accumulate(byte_size(row) + 1 for row in rows))
        body = "\n".join(rows[:kept])
        notes = [_left_out(kept, len(rows), advice), *notes]
    return "\n\n".join(part for part in (header, body, "\n".join(notes)) if part)


def _left_out(kept: int, page: int, advice: str) -> str:
    return f"(Only the first {kept} of this page's {page} results fit. {advice})"


def _room(header: str, notes: list[str], max_bytes: int) -> int:
    return max_bytes - byte_size("\n".join([header, "", "", *notes]))


def found(shown: int, total: int, one: str, many: str) -> str:
    if shown < total:
        return f"Found {shown} of {total} {many}"
    return f"Found {total} {one if total == 1 else many}"


def _heading(file: FileMatches, format_path: PathFormatter) -> str:
    return _marked(format_path(file.path), file.git_status, file.worktree is not None)


def _marked(path: str, status: GitStatus | None, in_worktree: bool = False) -> str:
    marks = (f" [{status}]" if status else "") + (" [linked worktree]" if in_worktree else "")
    return safe_path(path) + marks
