"""The files that ripgrep is to be given, named and ordered as it would print them, and how much it
would have searched, which the summary of --json reports.
"""

import os
from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import repeat
from typing import NamedTuple

from msgspec.structs import replace

from .. import _kernel
from ..cancel import Budget
from ..engine.base import Outcome, Scope, Selection
from ..engine.kernel import Found, KernelEngine, compile_selection, kept_count
from ..options import GrepOptions
from ..search.context import SearchContext
from ..search.order import FileOrder
from ..service.roots import is_within
from .command import Command, PassThrough
from .differences import OTHER_RULES, Ripgrep

# Ranking more than this would take longer than finding them.
_MOST_RANKED = 4000

_ATTEMPTS = 3

Totals = tuple[int, int]  # files, and their bytes of text


class File(NamedTuple):
    ripgrep_path: str  # as ripgrep prints it
    display_path: str  # as the workspace names it
    mtime: float
    operand: int  # which of the command's paths led to it


def select_files(
    context: SearchContext,
    options: GrepOptions,
    command: Command,
    ripgrep: Ripgrep,
    most: int | None,
) -> tuple[list[File], Counter[str]]:
    """The files, and what the summary of --json must add for those that were ruled out.

    Each path is searched apart: ripgrep prints a file once for each path that leads to it.
    """
    if not isinstance(engine := context.engine, KernelEngine):
        raise PassThrough("no index", "the kernel has failed")
    files, totals, type_globs = list[File](), Counter[str](), ripgrep.type_globs(command.types)
    needs_totals = command.mode == "json" and ripgrep.counts_every_file
    for operand, scope in enumerate(context.scopes):
        if not scope.is_dir:
            files.append(File(scope.argument_path, scope.display_path, 0, operand))
            continue
        if not is_within(scope.canonical_path, context.root):
            raise PassThrough("a path outside the index")
        selection = Selection(
            cwd=context.cwd,
            scopes=(scope,),
            globs=tuple(command.globs),
            type_globs=type_globs,
            hidden=command.hidden,
            no_ignore=command.no_ignore,
        )
        pick = partial(_candidates, engine, options, selection, context.budget, most)
        if needs_totals:
            candidates, indexed = with_indexed_totals(engine, selection, pick, ripgrep)
        else:
            candidates = pick()
        ripgrep.check_rules(command, context, scope, candidates)
        paths, mtimes = candidates.paths, candidates.mtimes
        if command.mode != "files":
            if not (paths or command.paths or selects_any(context, selection)):
                raise PassThrough("no file to search")  # which ripgrep remarks on
            paths, mtimes = _matching(context, candidates)
        if needs_totals:
            totals.update(ruled_out(context, candidates, indexed, set(paths)))
        files += map(File, _ripgrep_paths(scope, paths), paths, mtimes, repeat(operand))
    return files, totals


def in_order(context: SearchContext, command: Command, files: list[File]) -> list[str]:
    """As --sort asks, or else with the files in use first."""
    if command.sort == "path":
        files = sorted(files, key=lambda file: (file.operand, file.display_path.split("/")))
    elif command.sort == "modified":
        files = _oldest_first(context, files)
    elif 1 < len(files) <= _MOST_RANKED:
        mtimes = {file.display_path: file.mtime for file in files}
        paths = sorted(mtimes)
        order = FileOrder(context, paths, [mtimes[path] for path in paths], None, command.globs)
        ranks = {paths[file]: rank for rank, file in enumerate(order.files())}
        files = sorted(files, key=lambda file: ranks[file.display_path])
    names = [file.ripgrep_path for file in files]
    # In a search, ripgrep reverses them itself.
    is_reversed = command.sort_is_reversed and command.sort != "none" and command.mode == "files"
    return names[::-1] if is_reversed else names


def _candidates(
    engine: KernelEngine, options: GrepOptions, chosen: Selection, budget: Budget, most: int | None
) -> Found:
    candidates = engine.find(options, chosen, most, budget, reads=False)
    _check_complete(candidates.outcome)
    if candidates.files.too_many:
        raise PassThrough("too many candidates")
    if candidates.files.has_bad_rules:
        raise PassThrough("bad ignore rules")
    return candidates


def _check_complete(outcome: Outcome) -> None:
    if outcome.errors:
        raise PassThrough("something unreadable", outcome.errors[0][0])
    if outcome.timed_out:
        raise PassThrough("a slow search")
    if outcome.tree_changed:
        raise PassThrough("a folder that moved")


def selects_any(context: SearchContext, selection: Selection) -> bool:
    return context.engine.list_files(selection, "modified", 0, 0, context.budget).total > 0


def _matching(context: SearchContext, candidates: Found) -> tuple[list[str], list[float]]:
    """The kernel reads only the blocks that the index admits, where ripgrep would read all."""
    hits = candidates.search(range(len(candidates.paths)), 0, context.budget)
    _check_complete(hits.outcome)
    is_binary = dict(zip(candidates.paths, candidates.files.binary(), strict=True))
    for path in hits.paths:
        # ripgrep stops at a NUL in a file that it finds, but reads on in one that it is given.
        may_be_binary = is_binary[path] is not False
        if may_be_binary and _kernel.text_bytes(context.absolute(path), known_text=False) is None:
            raise PassThrough("a match in a binary file", path)
    return hits.paths, hits.mtimes


def _ripgrep_paths(scope: Scope, paths: list[str]) -> list[str]:
    start = os.path.join(scope.argument_path, "")
    skipped = len(scope.display_path) + 1 if scope.display_path else 0
    return [start + path[skipped:].replace("/", os.sep) for path in paths]


def _oldest_first(context: SearchContext, files: list[File]) -> list[File]:
    by_time = {os.stat(context.absolute(file.display_path)).st_mtime_ns: file for file in files}
    if len(by_time) < len(files):
        # ripgrep leaves them in the order in which the system lists them.
        raise PassThrough("files of the same age to sort")
    return [by_time[time] for time in sorted(by_time)]


def with_indexed_totals(
    engine: KernelEngine, chosen: Selection, pick: Callable[[], Found], ripgrep: Ripgrep
) -> tuple[Found, Totals]:
    """The candidates, and the totals of the indexed files at the same moment."""
    engine.refresh()
    if (tree := engine.tree) is None:
        raise PassThrough("no index")

    def count(selection: Selection, clock: int) -> tuple[Totals, int]:
        kept = kept_count("totals", selection)
        if (totals := kept.get(clock)) is None:
            files, size, clock = _kernel.tally(tree, compile_selection(selection))
            kept.clear()
            totals = kept[clock] = files, size
        return totals, clock

    for _ in range(_ATTEMPTS):
        before = _kernel.clock(tree)
        candidates = pick()
        totals, after = count(chosen, _kernel.clock(tree))
        if before != after:
            continue
        if ripgrep.hides_final_dots and not chosen.hidden:
            without_them = replace(chosen, globs=(*chosen.globs, "!.*."))
            if count(without_them, after)[0] != totals:
                raise PassThrough(OTHER_RULES, "a hidden name that ends in a dot")
        return candidates, totals
    raise PassThrough("no index yet", "it is still changing")


def ruled_out(
    context: SearchContext, candidates: Found, indexed: Totals, matching: set[str]
) -> dict[str, int]:
    """The totals of all but the matching files, which ripgrep counts itself."""
    files, size = indexed
    for path, is_binary in zip(candidates.paths, candidates.files.binary(), strict=True):
        if is_binary is None and path not in matching:
            files += 1
            size += _kernel.text_bytes(context.absolute(path), known_text=False) or 0
        elif is_binary is not None and path in matching:
            files -= 1
            size -= _kernel.text_bytes(context.absolute(path), known_text=True) or 0
    return {"searches": files, "bytes_searched": size}
