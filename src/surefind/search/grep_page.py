"""Turning some of a grep's lines into a result, with its marks."""

from ..annotator import Annotator, PageFile
from ..engine.base import Hits
from ..options import GrepOptions
from ..results import Exclusion, FileMatches, GrepResult
from ..symbols import SYMBOLS, DefinitionMarks
from .context import SearchContext
from .lines import PageLines
from .order import FileOrder


def total_of(options: GrepOptions, hits: Hits) -> int:
    return sum(hits.counts) if options.mode in ("lines", "counts") else len(hits.paths)


def mark_lines(context: SearchContext, options: GrepOptions, hits: Hits, page: PageLines) -> None:
    """Give the matches their symbols and definition marks."""
    files = [
        PageFile(
            context.absolute(hits.paths[file]), lines.matches, lines.offsets, stamp=lines.stamp
        )
        for file, lines in page
    ]
    context.annotate(files, *_annotators(options), git_status=False)


def result_of(
    context: SearchContext, options: GrepOptions, hits: Hits, order: FileOrder, page: PageLines
) -> GrepResult:
    paths = [hits.paths[file] for file, _ in page]
    marked = [
        PageFile(context.absolute(path), lines.matches, lines.offsets, stamp=lines.stamp)
        for path, (_, lines) in zip(paths, page, strict=True)
    ]
    context.annotate(marked, git_status=options.annotate)
    files = [
        FileMatches(
            path,
            1 if options.mode == "files" else hits.counts[file],
            marks.git_status,
            order.scores.get(path),
            order.worktree_of(path),
        )
        for path, (file, _), marks in zip(paths, page, marked, strict=True)
    ]
    return GrepResult(
        matches=[match for _, lines in page for match in lines.matches],
        files=files,
        total=total_of(options, hits),
        total_files=len(hits.paths),
        engine=hits.engine,
        scan_reason=context.tree.no_index_reason or hits.scan_reason,
        coverage=context.coverage(hits),
        excluded=_exclusions(context, options),
        files_read=hits.files_read,
        warnings=context.warnings,
    )


def _annotators(options: GrepOptions) -> list[Annotator]:
    if options.symbols:
        return [SYMBOLS]
    return [DefinitionMarks()] if options.annotate and not options.definitions_only else []


def _exclusions(context: SearchContext, options: GrepOptions) -> list[Exclusion]:
    if not any(scope.is_dir for scope in context.scopes):
        return []
    applies: dict[Exclusion, bool] = {
        "ignored": not options.no_ignore,
        "hidden": not options.hidden,
        "binary": not options.text,
    }
    return [kind for kind, holds in applies.items() if holds]
