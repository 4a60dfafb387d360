"""Narrowing a whole result, before it is ordered and cut into pages."""

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from ..cancel import Budget
from ..engine.base import Chunk, Hits, LineRange, Lines, RowFormat, attach_context
from ..options import GrepOptions, PagedOptions
from ..output.escaping import some_of
from ..results import ContextLine
from ..symbols.documents import Allowance
from ..symbols.outline import Role
from .context import SearchContext
from .definition.lookup import LEFT_UNREAD
from .file_kinds import holds_code
from .grep_page import mark_by_parser

# Only this many files' lines are held at once, since few of them are definitions.
_BATCH_FILES = 128
_PARSED_BYTES = 16 << 20  # unless all results are asked for


def changed_among(
    context: SearchContext, options: PagedOptions[Any], paths: Sequence[str]
) -> list[int]:
    """Which of the files git sees as changed. Those that it cannot judge go into the coverage."""
    absolute = list(map(context.absolute, paths))
    found = context.tree.git.lookup(absolute, context.budget, options.changed_since, context.cwd)
    outside = set(found.outside)
    if outside:
        context.warn(["no git repository holds these files, so none can be told to have changed"])
    context.warn(found.warnings())
    if outside or found.unknown:
        for path, whole in zip(paths, absolute, strict=True):
            if whole in found.unknown or whole in outside:
                context.unjudged[path] = "git-status"
    return [file for file, whole in enumerate(absolute) if whole in found.statuses]


def subset(hits: Hits, kept: list[int]) -> Hits:
    def read_lines(ranges: Sequence[LineRange]) -> list[Lines]:
        return hits.read_lines([LineRange(kept[r.file], r.after_line, r.take) for r in ranges])

    def rows(files: Sequence[int], row_format: RowFormat, budget: Budget) -> Iterator[Chunk]:
        place = {file: at for at, file in enumerate(kept)}
        for chunk in hits.rows([kept[file] for file in files], row_format, budget):
            yield [(place[file], count, text) for file, count, text in chunk]

    return replace(
        hits,
        paths=[hits.paths[file] for file in kept],
        mtimes=[hits.mtimes[file] for file in kept],
        counts=[hits.counts[file] for file in kept],
        read_lines=read_lines,
        rows=rows,
    )


def only_definitions(context: SearchContext, hits: Hits, options: GrepOptions) -> Hits:
    """`hits` has all the matches, since `max_count` counts only the definitions."""
    documents, paths, files = context.documents, hits.paths, []
    for file, path in enumerate(paths):
        if documents[path].language:
            files.append(file)
        elif holds_code(path):
            context.unjudged[path] = "no-parser"
    allowance = Allowance() if options.limit is None else Allowance(_PARSED_BYTES)
    kept: dict[int, Lines] = {}
    signatures: list[str] = []
    for start in range(0, len(files), _BATCH_FILES):
        if start and context.budget.is_spent():
            context.unjudged.update((paths[file], "time-budget") for file in files[start:])
            break
        batch = files[start : start + _BATCH_FILES]
        read = hits.read_lines([LineRange(file, 0, hits.counts[file]) for file in batch])
        for document, why in mark_by_parser(context, read, allowance).items():
            context.unjudged[document.path] = LEFT_UNREAD.get(why, "no-parser")
        for file, lines in zip(batch, read, strict=True):
            entries = documents[paths[file]].outline.entries
            declared = {entry.name_line for entry in entries if entry.role is Role.SIGNATURE}
            dropped = (match.line_number for match in lines.matches if not match.is_definition)
            signatures += (f"{paths[file]}:{line}" for line in dropped if line in declared)
            if definitions := _definitions_in(lines, options):
                kept[file] = definitions
        documents.clear()
    if signatures:
        context.warn([f"left out methods that are declared with no body: {some_of(signatures)}"])
    held = list(kept.values())

    def read_lines(ranges: Sequence[LineRange]) -> list[Lines]:
        return [held[wanted.file].part(wanted) for wanted in ranges]

    counts = [len(lines.matches) for lines in held]
    return replace(subset(hits, list(kept)), counts=counts, read_lines=read_lines)


def _definitions_in(lines: Lines, options: GrepOptions) -> Lines | None:
    kept = [at for at, match in enumerate(lines.matches) if match.is_definition]
    kept = kept[: options.max_count]
    if not kept:
        return None
    found = [lines.matches[at] for at in kept]
    if options.lines_before or options.lines_after:
        around: list[ContextLine] = []
        for match in lines.matches:
            around += [*match.before, ContextLine(match.line_number, match.line, match.raw_line)]
            around += match.after
        attach_context(found, around, options.lines_before, options.lines_after)
    return Lines(found, [lines.offsets[at] for at in kept], False, lines.stamp)
