"""The text that a model reads for grep, glob and search_files, in the layout of dsh's tools."""

import sys

from msgspec.structs import replace

from ..options import GrepMode
from ..results import Definition, FileMatches, GlobResult, GrepResult, Hit, Match, SearchResult
from .escaping import byte_size, listed, one_line, quoted
from .layout import MAX_LINE_BYTES, compose, empty_header, fit, found, notes_of, path_row, plural
from .rows import Rows, title_row

_NARROWEST_LINE_BYTES = 125  # any less says too little about a match
_ABSENT_ELSEWHERE = "Ignored, hidden and linked text files have no match either."
_SHORT_PAGE = (
    "These are the most relevant matches. To narrow the search, give one of the folders as path, "
    "or use include, exclude or skipTests."
)


def render_grep(
    result: GrepResult,
    *,
    mode: GrepMode = "lines",
    footer: str = "",
    max_line_bytes: int = MAX_LINE_BYTES,
    max_bytes: int = sys.maxsize,
) -> str:
    """`footer` says how to get the rest. Past `max_bytes`, lines are clipped, and then context."""
    units = ("match", "matches") if mode in ("lines", "counts") else ("file", "files")
    tests = plural(result.skipped_tests, *units)
    skipped = f"Skipped {tests} in tests." if result.skipped_tests else ""
    if not result.total:
        words = "No file is without a match" if mode == "unmatched" else "No matches found"
        notes = notes_of(result, _out_of_scope(result), skipped)
        return compose(empty_header(words, result.coverage), [], notes)
    notes = notes_of(result, _SHORT_PAGE if result.is_short_page else "", skipped, footer)
    header = "\n".join([_count(result, mode), *_folders(result), *_defined_at(result)])
    if mode == "counts":
        return compose(header, (f"{f.count} in {_file_row(f)}" for f in result.files), notes)
    if mode != "lines":
        return compose(header, map(_file_row, result.files), notes)

    in_worktrees = {file.path for file in result.files if file.worktree}

    def render(matches: list[Match], *more: str) -> str:
        rows = Rows(max_line_bytes).by_file(matches, result.excerpts, in_worktrees)
        return compose(header, rows, [*more, *notes])

    def with_context(lines: int) -> str:
        (match,) = result.matches
        before = match.before[max(len(match.before) - lines, 0) :]
        near = replace(match, before=before, after=match.after[:lines])
        return render([near], f"(Only {plural(lines, 'line')} of context on each side fit.)")

    text = render(result.matches)
    while byte_size(text) > max_bytes and max_line_bytes > _NARROWEST_LINE_BYTES:
        max_line_bytes = max(max_line_bytes // 2, _NARROWEST_LINE_BYTES)
        text = render(result.matches)
    if byte_size(text) > max_bytes and len(result.matches) == 1:
        most = max(len(result.matches[0].before), len(result.matches[0].after))
        text = fit(most - 1, with_context, max_bytes, least=0) if most else text
    return text


def render_glob(result: GlobResult, *, footer: str = "", with_total: bool = False) -> str:
    rows = [path_row(path, result.git_status.get(path)) for path in result.paths]
    header = empty_header("No files found", result.coverage)
    if result.total:
        header = found(len(rows), result.total, "path", "paths") if with_total else ""
    return compose(header, rows, notes_of(result, footer))


def render_search(result: SearchResult, *, footer: str = "") -> str:
    rows = [path_row(hit.path + hit_suffix(hit), hit.git_status) for hit in result.hits]
    header = empty_header("No files found", result.coverage)
    if result.total:
        header = found(len(rows), result.total, "path", "paths")
    return compose(header, rows, notes_of(result, footer))


def hit_suffix(hit: Hit) -> str:
    return "/" if hit.is_dir else f":{hit.line_number}" if hit.line_number else ""


def place(definition: Definition) -> str:
    symbol = definition.symbol
    origin = definition.inherited_from
    inherited = f", inherited from {one_line(origin)}, going by name" if origin else ""
    return title_row(definition.path, symbol.start_line, symbol.end_line, symbol, inherited)


def _count(result: GrepResult, mode: GrepMode) -> str:
    files = found(len(result.files), result.total_files, "file", "files")
    if mode in ("files", "unmatched"):
        return f"{files} with no match" if mode == "unmatched" else files
    if mode == "counts":
        return f"{files}, with {plural(result.total, 'match', 'matches')} in all"
    matches = found(len(result.matches), result.total, "match", "matches")
    return f"{matches} in {plural(result.total_files, 'file')}" if result.folders else matches


def _folders(result: GrepResult) -> list[str]:
    counts = [
        f"{quoted(folder.path.rstrip('/') + '/')} {folder.count}" for folder in result.folders
    ]
    if others := result.total - sum(folder.count for folder in result.folders):
        counts.append(f"others {others}")
    return [f"By folder: {', '.join(counts)}"] if result.folders else []


def _defined_at(result: GrepResult) -> list[str]:
    lines = []
    for name, count in result.definition_counts.items():
        places = [place(each) for each in result.definitions if each.symbol.name == name]
        total = f"{count.total}" if count.is_complete else f"at least {count.total}"
        is_all = len(places) == count.total and count.is_complete
        lines.append(
            f"Defined at {', '.join(places)}{'' if is_all else f'; {len(places)} of {total}'}"
        )
    return lines


def _out_of_scope(result: GrepResult) -> str:
    if result.excluded and result.absent_elsewhere and result.coverage.complete:
        return _ABSENT_ELSEWHERE
    return f"Not searched: {listed(result.excluded)} files." if result.excluded else ""


def _file_row(file: FileMatches) -> str:
    return path_row(file.path, file.git_status, file.worktree is not None)
