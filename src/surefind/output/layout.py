"""What every answer for a model has: a header, a body and closing notes, within a size.

Text from the tree is escaped so that none can pass for a header, a row or a note.
"""

from collections.abc import Callable, Iterable
from itertools import accumulate

from ..results import Coverage, DefinitionResult, GitStatus, PagedResult, Result
from .escaping import byte_size, head, listed, one_line, quoted, safe_path

MAX_LINE_BYTES = 2000
LATER_NOTES_BYTES = 250  # kept free for what is said once the source is chosen
# opencode cuts a text at 2,000 lines, however short. A larger `max_bytes` allows more of them.
_MAX_LINES = 1990
LEAST_BYTES_PER_LINE = 21
_NAMED_SKIPS = 5
_CUT = "(Cut to fit {} bytes: {} lines are left out. Narrow the call to see them.)"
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
    "parse-limit": "more files have the text than one call parses",
    "git-status": "git could not tell which files have changed",
}


def compose(header: str, rows: Iterable[str], notes: Iterable[str]) -> str:
    return "\n\n".join(filter(None, (header, "\n".join(rows), "\n".join(notes))))


def text_size(text: str, max_bytes: int) -> int:
    """Its bytes, or its lines' share of `max_bytes` if those reach their limit first."""
    max_lines = max(_MAX_LINES, max_bytes // LEAST_BYTES_PER_LINE)
    return max(byte_size(text), text.count("\n") * max_bytes // max_lines)


def fit(count: int, render: Callable[[int], str], max_bytes: int, least: int = 1) -> str:
    """The text of as many of `count` items as fit, which is the last one rendered."""
    while (size := text_size(text := render(count), max_bytes)) > max_bytes and count > least:
        count = max(least, min(count - 1, count * max_bytes // size))
    return text


def cut(text: str, max_bytes: int) -> str:
    """The last resort, when even one result is too long. It keeps the first and last lines."""
    if byte_size(text) <= max_bytes:
        return text
    lines = text.split("\n")
    room = max_bytes - len(_CUT.format(max_bytes, len(lines))) - 1
    start = len(lines) - 1
    while start > 1 and lines[start - 1].startswith("("):
        start -= 1
    # The later notes say whether the search was complete, so they are the last to go.
    notes = _first_lines(lines[: start - 1 if start else None : -1], room * 3 // 4)[::-1]
    body = _first_lines(lines[:start], room - byte_size("\n".join(notes)) - 1)
    left_out = sum(map(bool, lines[len(body) : len(lines) - len(notes)]))
    return "\n".join([*body, _CUT.format(max_bytes, left_out), *notes])


def found(shown: int, total: int, one: str, many: str) -> str:
    if shown < total:
        return f"Found {shown} of {total} {many}"
    return f"Found {plural(total, one, many)}"


def plural(count: int, one: str, many: str = "") -> str:
    return f"{count} {one if count == 1 else many or f'{one}s'}"


def empty_header(words: str, coverage: Coverage) -> str:
    """An empty result must not read as absence if the search stopped short."""
    has_stopped = {"time-budget", "tree-changed", "parse-limit"}.intersection(coverage.reasons)
    return _UNFINISHED if has_stopped else words


def path_row(path: str, status: GitStatus | None = None, in_worktree: bool = False) -> str:
    marks = (f" [{status}]" if status else "") + (" [linked worktree]" if in_worktree else "")
    return safe_path(path) + marks


def cursor_note(page: PagedResult | DefinitionResult) -> str:
    cursor = page.next_cursor
    return f'For more, repeat the call with cursor "{cursor}".' if cursor else ""


def notes_of(result: Result, *first: str) -> list[str]:
    texts = [*filter(None, first)]
    texts += [f"Hint: {hint.message}" for hint in result.hints]
    texts += [f"Warning: {warning}" for warning in result.warnings]
    notes = [f"({one_line(text)})" for text in texts]
    return notes if result.coverage.complete else [*notes, incomplete_note(result.coverage)]


def incomplete_note(coverage: Coverage, format_path: Callable[[str], str] = str) -> str:
    """The closing note of a search that did not read its whole scope."""
    text = f"Incomplete search: {listed([_REASONS[reason] for reason in coverage.reasons])}."
    if named := coverage.skipped[:_NAMED_SKIPS]:
        entries = [f"{quoted(format_path(entry.path))} ({entry.code})" for entry in named]
        if coverage.skipped_count > len(named):
            entries.append(f"{coverage.skipped_count - len(named)} more")
        is_read = {"git-status", "no-parser", "parse-limit"}.issuperset(coverage.reasons)
        text += f" Not {'judged' if is_read else 'read'}: {listed(entries)}."
    return f"({text} There may be more results.)"


def lines_within(lines: list[str], room: int) -> list[str]:
    return lines[: sum(end <= room for end in accumulate(byte_size(line) + 1 for line in lines))]


def _first_lines(lines: list[str], room: int) -> list[str]:
    """Those that fit, or else the start of the first."""
    return lines_within(lines, room) or [head(line, room - 4) + "…" for line in lines[:1]]
