"""grep and glob as they stand in for dsh's own: with its arguments, caps, value and spill file."""

import os
from bisect import bisect_right
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import cache, partial
from itertools import accumulate
from typing import Any, cast

import msgspec
from msgspec.structs import replace

from ..limits import MAX_PAGE
from ..options import GlobOptions, GrepOptions
from ..output.escaping import safe_path
from ..output.layout import cut, fit, found, incomplete_note
from ..output.model import render_glob, render_grep
from ..path_format import PathFormatter, format_paths, path_formatter
from ..results import GrepResult, Result
from ..search.context import SearchContext
from ..search.grep import GrepResults
from ..system.paths import from_directory, openable
from ..tools.catalog import Glob, Grep
from ..tools.tool import Json
from ..tools.workspace_tool import PagedTool
from .spill import Spill

# dsh's own words. The plugin puts the file's place in their stead once it is saved.
_UNSAVED = "The complete result could not be saved; narrow {} to see more."
# ripgrep's JSON for a match is longer than this, so no result that the built-in can give is cut.
_LEAST_MATCH_BYTES = 100
_HELD_FOR_SPILL = 50_000  # lines, or about 8 MB, which spare most spill files a second reading


class Caps(msgspec.Struct, frozen=True, rename="camel"):
    """The config of dsh's search tools."""

    grep_max_matches: int
    grep_max_line_bytes: int
    glob_max_results: int
    sample_over_cap_glob_results: bool
    raw_output_max_bytes: int
    timeout_ms: int


def displayed(path: str, cwd: str) -> str:
    """dsh makes an absolute path relative if its text, links unresolved, lies inside `cwd`."""
    if not os.path.isabs(path):
        return path
    inside = os.path.join(os.path.normpath(cwd), "")
    full = os.path.normpath(path)
    if os.path.normcase(os.path.join(full, "")).startswith(os.path.normcase(inside)):
        return full[len(inside) :] or "."
    return path


def dsh_path_formatter(root: str, cwd: str, paths: Sequence[str] = ()) -> PathFormatter:
    """Map a workspace's path to the one that the built-in would show for the same call."""
    as_ripgrep = path_formatter(root, cwd, paths)
    if as_ripgrep is str:
        return str
    if paths and not os.path.isdir(openable(from_directory(cwd, paths[0]))):
        return lambda shown: displayed(as_ripgrep(shown), cwd)

    # A complete result can hold a hundred thousand paths, so only directories are worked out.
    @cache
    def prefix(directory: str) -> str:
        printed = as_ripgrep(directory + "x")[:-1]
        shown = displayed(printed, cwd)
        return "" if shown == "." else os.path.join(shown, "")

    def format_path(shown: str) -> str:
        name = shown.rfind("/") + 1
        return prefix(shown[:name]) + shown[name:]

    return format_path


class _StandIn(PagedTool[Any]):
    """Serves one call. A program gets the result `whole`, and a model gets a page of it."""

    path_formatter = staticmethod(dsh_path_formatter)

    def __init__(self, caps: Caps, whole: bool, write: Callable[[bytes], None]) -> None:
        self.caps, self.whole, self.write = caps, whole, write

    def fitting(self, texts: Sequence[str]) -> int:
        """How many results the host is handed at most. The built-in fails at this size."""
        return bisect_right(list(accumulate(map(len, texts))), self.caps.raw_output_max_bytes)


class DshGrep(_StandIn, Grep):
    offered = ("pattern", "path", "include", "context", "ignoreCase", "exclude", "skipTests")

    def defaults_for_model(self, given: Json) -> Json:
        limit = self.caps.grep_max_matches
        if not self.whole:
            return super().defaults_for_model(given) | {"limit": min(limit, MAX_PAGE)}
        limit = max(limit, self.caps.raw_output_max_bytes // _LEAST_MATCH_BYTES)
        return {"limit": min(limit, MAX_PAGE), "annotate": False, "deep_hints": False}

    def results(self, context: SearchContext, options: GrepOptions) -> GrepResults:
        results = cast(GrepResults, super().results(context, options))
        if not self.whole:
            results.spare_lines = _HELD_FOR_SPILL
            results.before_page = partial(self.spill.offer, options.limit or MAX_PAGE)
        return results

    def model_text(self, result: GrepResult, options: GrepOptions, max_bytes: int) -> str:
        footer = _UNSAVED.format("pattern, path, or include") if result.size < result.total else ""
        width = self.caps.grep_max_line_bytes
        return render_grep(result, footer=footer, max_line_bytes=width, max_bytes=max_bytes)

    def reply(self, context: SearchContext, options: GrepOptions, max_bytes: int) -> Json:
        if self.whole:
            result, text = self.result(context, options), ""
        else:
            width, room = self.caps.grep_max_line_bytes, self.caps.raw_output_max_bytes
            with closing(Spill(context, self.write, width, room)) as self.spill:
                result, text = self.answer(context, options, max_bytes)
        kept = result.matches[: self.fitting([match.line for match in result.matches])]
        rows = [{"path": m.path, "lineNumber": m.line_number, "line": m.line} for m in kept]
        value = {"matches": rows, **_incomplete(result, len(rows) if self.whole else result.total)}
        reply = {"value": value, "text": text, "total": result.total}
        if text and result.size < result.total:
            saved, hits = self.spill.finish(), self.spill.hits
            coverage = context.coverage(hits)
            whole = replace(result, total=sum(hits.counts), coverage=coverage)
            note = "" if coverage.complete else incomplete_note(coverage, context.format_path)
            header = found(saved, whole.total, "match", "matches")
            reply["spill"] = _spill("grep", whole, saved, header, note)
        return reply


class DshGlob(_StandIn, Glob):
    offered = ("pattern", "path")

    def defaults_for_model(self, given: Json) -> Json:
        return {"annotate": False, "deep_hints": not self.whole}

    def reply(self, context: SearchContext, options: GlobOptions, max_bytes: int) -> Json:
        results: Any = self.results(context, options)
        listed = results.page(MAX_PAGE)
        result = page = format_paths(listed, context.format_path)
        kept = result.paths[: self.fitting(result.paths)]
        root = displayed(options.path[0] if options.path else ".", context.given_cwd)
        cap = self.caps.glob_max_results
        if self.whole or (self.caps.sample_over_cap_glob_results and result.total > cap):
            return {"value": {"root": root, "paths": kept, **_incomplete(result, len(kept))}}

        def render(count: int) -> str:
            nonlocal page
            paths = listed.paths[:count]
            marked = replace(listed, paths=paths, git_status=results.git_statuses(paths))
            page = format_paths(marked, context.format_path)
            footer = f"Showing {count} of {page.total} paths. {_UNSAVED.format('pattern or path')}"
            return render_glob(page, footer=footer if count < page.total else "")

        text = cut(fit(min(result.size, cap), render, max_bytes), max_bytes)
        value = {"root": root, "paths": page.paths, **_incomplete(result, result.total)}
        reply = {"value": value, "text": text, "total": result.total}
        if page.size < result.total:
            reply["spill"] = _spill("sorted", result, len(kept), "\n".join(map(safe_path, kept)))
        return reply


STAND_INS: dict[str, type[DshGrep | DshGlob]] = {"grep": DshGrep, "glob": DshGlob}


def _spill(kind: str, result: Result, saved: int, start: str, end: str = "") -> Json:
    """The spill file's label in the text, and what it has around the rows that went to `write`."""
    label = f"Full {kind} result" if result.coverage.complete else "All that was found is"
    label = f"The first {saved} are" if saved < result.total else label
    return {"label": f"{label} stored at", "start": start, "end": end}


def _incomplete(result: Result, kept: int) -> Json:
    """What a value must add so that a program does not take it for everything."""
    total, coverage = result.total, result.coverage
    notes = [f"(Only the first {kept} of {total} results are given.)"] if kept < total else []
    notes += [] if coverage.complete else [incomplete_note(coverage)]
    return {"incomplete": " ".join(notes)} if notes else {}
