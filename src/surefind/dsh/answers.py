"""A search's result in the parts that dsh wants: a value, the text, a card and a spill file."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, groupby
from operator import itemgetter
from typing import Any

import msgspec
from msgspec.structs import replace

from ..limits import MAX_PAGE
from ..output.escaping import clip_line, safe_path
from ..output.layout import cut, fit, incomplete_note
from ..output.model import render_glob, render_grep
from ..output.result_paths import format_paths
from ..path_format import PathFormatter
from ..results import Coverage, GrepResult
from ..search.glob import GlobResults
from ..search.grep import GrepResults
from ..service.wire import to_json
from ..tools.workspace_tool import fit_page
from .paths import sample
from .spill import spill_header, write_spill

Json = dict[str, Any]

# dsh's own words. The plugin puts the file's place in their stead once it is saved.
_UNSAVED = "The complete result could not be saved; narrow {} to see more."
# ripgrep's JSON for a match is longer than this, so no result that the built-in can give is cut.
_LEAST_MATCH_BYTES = 100
_HELD_FOR_SPILL = 50_000  # lines, or about 8 MB, which spare most spill files a second reading

_SPILL_NOTE_BYTES = 300  # what the file's place adds to the text


class Caps(msgspec.Struct, frozen=True, rename="camel"):
    """The config of dsh's search tools."""

    grep_max_matches: int
    grep_max_line_bytes: int
    glob_max_results: int
    sample_over_cap_glob_results: bool
    search_meta_max_bytes: int
    raw_output_max_bytes: int
    timeout_ms: int


def grep_answer(
    results: GrepResults,
    format_path: PathFormatter,
    caps: Caps,
    whole: bool,
    max_bytes: int,
    write: Callable[[bytes], None],
) -> Json:
    """A program gets the result `whole`, and a model gets a page.

    The rows of a spill file go to `write`, ahead of the answer.
    """
    width, max_bytes = caps.grep_max_line_bytes, max_bytes - _SPILL_NOTE_BYTES
    most = max(caps.raw_output_max_bytes // _LEAST_MATCH_BYTES, caps.grep_max_matches)
    results.spare_lines = _HELD_FOR_SPILL

    def render(page: GrepResult) -> str:
        footer = _UNSAVED.format("pattern, path, or include") if page.size < page.total else ""
        return render_grep(page, footer=footer, max_line_bytes=width, max_bytes=max_bytes)

    result, text = fit_page(results, format_path, render, max_bytes)
    is_partial = result.size < result.total
    if is_partial:  # the card and the value have the first matches, whichever the text has
        result = format_paths(
            results.plain_page(most if whole else caps.grep_max_matches), format_path
        )
    over_cap = caps.grep_max_matches < result.total
    rows = [
        {"path": m.path, "lineNumber": m.line_number, "line": clip_line(m.line, m.spans, width)}
        for m in result.matches[: caps.grep_max_matches]
    ]
    files = [
        {
            "path": path,
            "matches": [{"lineNumber": r["lineNumber"], "line": r["line"]} for r in group],
        }
        for path, group in groupby(rows, itemgetter("path"))
    ]
    answer: Json = {
        "text": text,
        "meta": _card("matches", "files", files, over_cap, result.total, caps),
    }
    lacks = _incomplete(result.coverage)
    if whole:
        kept = result.matches[: _fitting((len(m.line) for m in result.matches), caps)]
        rows = [{"path": m.path, "lineNumber": m.line_number, "line": m.line} for m in kept]
        lacks = _incomplete(result.coverage, len(kept), result.total)
    elif is_partial:
        hits, order = results.counted()
        budget, most_bytes = results.context.budget, caps.raw_output_max_bytes
        saved = write_spill(write, hits, order, format_path, budget, width, most, most_bytes)
        coverage = results.context.coverage(hits)
        answer["spill"] = _spill(
            spill_header(saved, result.total), "grep", saved, result.total, coverage
        )
        answer["spill"]["end"] = (
            "" if coverage.complete else f"\n\n{incomplete_note(coverage, format_path)}"
        )
    return answer | {"value": {"matches": rows, **lacks}}


def glob_answer(
    results: GlobResults,
    format_path: PathFormatter,
    caps: Caps,
    whole: bool,
    max_bytes: int,
    root: str,
) -> Json:
    """As `grep_answer`. `root` is the searched directory, as dsh shows it."""
    results.options = replace(results.options, annotate=False)
    result = results.page(MAX_PAGE)
    paths = list(map(format_path, result.paths))
    over_cap = caps.glob_max_results < result.total
    samples = over_cap and caps.sample_over_cap_glob_results

    def choose(count: int) -> tuple[Sequence[int], str]:
        if not samples:
            return range(count), ""
        positions, reached, entries = sample(paths, root, count)
        return positions, _sampled(reached, entries) if entries < result.total else ""

    def render(count: int) -> str:
        positions, basis = choose(count)
        footer = f"Showing {count} of {result.total} paths{basis}. "
        footer += _UNSAVED.format("pattern or path")
        page = replace(result, paths=[result.paths[position] for position in positions])
        page.git_status = {} if whole else results.git_statuses(page.paths)
        shown.append(count)
        return render_glob(
            format_paths(page, format_path), footer=footer if count < result.total else ""
        )

    shown: list[int] = []
    size, max_bytes = min(len(paths), caps.glob_max_results), max_bytes - _SPILL_NOTE_BYTES
    rows = [paths[position] for position in choose(size)[0]]
    answer: Json = {
        "text": cut(fit(size, render, max_bytes), max_bytes),
        "meta": _card("paths", "paths", rows, over_cap, result.total, caps),
    }
    coverage = format_paths(replace(result, paths=[]), format_path).coverage
    lacks = _incomplete(coverage)
    kept = paths[: _fitting(map(len, paths), caps)]
    if whole:
        rows, lacks = kept, _incomplete(coverage, len(kept), result.total)
    elif shown[-1] < result.total:
        content = "\n".join(map(safe_path, kept))
        answer["spill"] = _spill(content, "sorted", len(kept), result.total, coverage)
    return answer | {"value": {"root": root, "paths": rows, **lacks}}


def _sampled(reached: int, entries: int) -> str:
    return (
        f", sampled across {reached} of the {entries} top-level entries this pattern matched "
        "instead of taken in modification-time order"
    ) + (". Narrow path to inspect a specific subtree" if reached < entries else "")


def _card(shape: str, key: str, items: list[Any], is_cut: bool, total: int, caps: Caps) -> Json:
    """What the web UI draws. Past its cap whole items are dropped, but never the first."""
    card = {"shape": shape, key: items, "truncated": is_cut, "total": total}
    if len(to_json(card)) <= caps.search_meta_max_bytes:
        return card
    card |= {key: [], "truncated": True}
    room = caps.search_meta_max_bytes - len(to_json(card)) + 1
    ends = list(accumulate(len(to_json(item)) + 1 for item in items))
    return card | {key: items[: max(bisect_right(ends, room), 1)]}


def _fitting(sizes: Iterable[int], caps: Caps) -> int:
    """How many results the host is handed at most. The built-in fails at this size."""
    return bisect_right(list(accumulate(sizes)), caps.raw_output_max_bytes)


def _spill(content: str, kind: str, kept: int, total: int, coverage: Coverage) -> Json:
    if kept < total:
        return {"content": content, "label": f"The first {kept} are stored at"}
    label = (
        f"Full {kind} result stored at" if coverage.complete else "All that was found is stored at"
    )
    return {"content": content, "label": label}


def _incomplete(coverage: Coverage, kept: int = 0, total: int = 0) -> Json:
    """What a value must add so that a program does not take it for everything."""
    notes = [f"(Only the first {kept} of {total} results are given.)"] if kept < total else []
    if not coverage.complete:
        notes.append(incomplete_note(coverage))
    return {"incomplete": " ".join(notes)} if notes else {}
