"""Narrowing a whole result, before it is ordered and cut into pages."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from operator import attrgetter

from msgspec.structs import replace

from ..annotator import PageFile
from ..cancel import Budget
from ..engine.base import Chunk, Hits, LineRange, LineReader, Lines, RowFormat
from ..engine.context import attach_context
from ..options import GrepOptions, PagedOptions
from ..results import ContextLine
from ..symbols import SYMBOLS, DefinitionMarks, NoOutlineError, can_tell_definitions
from ..symbols.doubts import doubt_test
from .context import SearchContext
from .file_kinds import holds_code

# Only this many files' lines are held at once, since few of them are definitions.
_BATCH_FILES = 128
# The line rules seldom mark wrongly, so past this many files their marks are not checked.
_MOST_CONFIRMED_FILES = 200


def changed_among(context: SearchContext, options: PagedOptions, paths: Sequence[str]) -> list[int]:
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

    return _narrowed(hits, kept, [hits.counts[file] for file in kept], read_lines)


def only_definitions(context: SearchContext, hits: Hits, options: GrepOptions) -> Hits:
    """`hits` has all the matches, since `max_count` counts only the definitions."""
    timed_out = hits.timed_out
    judged = []
    for file, path in enumerate(hits.paths):
        if can_tell_definitions(context.absolute(path)):
            judged.append(file)
        elif holds_code(path):
            context.unjudged[path] = "no-parser"
    # The quick line rules go through every file first, in case the parser runs out of time.
    by_file: dict[int, Lines | None] = {}
    doubted = set()
    for start in range(0, len(judged), _BATCH_FILES):
        if context.budget.is_spent() and start:
            timed_out = True
            break
        for file, page in _marked_by_rules(context, hits, judged[start : start + _BATCH_FILES]):
            by_file[file] = _definitions_in(page, options)
            in_doubt = doubt_test(page.absolute)
            if any(not match.is_definition and in_doubt(match.line) for match in page.matches):
                doubted.add(file)
    marked = [file for file, found in by_file.items() if found]
    confirmed = set(marked if len(marked) <= _MOST_CONFIRMED_FILES else ())
    for file, page in _marked_by_parser(context, hits, doubted, confirmed):
        by_file[file] = _definitions_in(page, options)
    kept = [file for file, found in by_file.items() if found]
    definitions = [found for found in by_file.values() if found]

    def read_part(wanted: LineRange) -> Lines:
        found = definitions[wanted.file]
        first = bisect_right(found.matches, wanted.after_line, key=attrgetter("line_number"))
        part = slice(first, first + wanted.take)
        return Lines(found.matches[part], found.offsets[part], part.stop < len(found.matches))

    counts = [len(found.matches) for found in definitions]
    narrowed = _narrowed(hits, kept, counts, lambda ranges: [read_part(part) for part in ranges])
    narrowed.timed_out = timed_out
    return narrowed


def _marked_by_rules(
    context: SearchContext, hits: Hits, files: list[int]
) -> list[tuple[int, PageFile]]:
    read = hits.read_lines([LineRange(file, 0, hits.counts[file]) for file in files])
    batch = [
        PageFile(context.absolute(hits.paths[file]), lines.matches, lines.offsets)
        for file, lines in zip(files, read, strict=True)
    ]
    context.annotate(batch, DefinitionMarks(), git_status=False)
    return list(zip(files, batch, strict=True))


def _marked_by_parser(
    context: SearchContext, hits: Hits, doubted: set[int], confirmed: set[int]
) -> Iterator[tuple[int, PageFile]]:
    """Those of `doubted` that cannot be parsed go into the coverage: they may define more."""
    files = sorted(doubted | confirmed)
    for start in range(0, len(files), _BATCH_FILES):
        if context.budget.is_spent():
            left = doubted.intersection(files[start:])
            context.unjudged.update((hits.paths[file], "time-budget") for file in left)
            return
        for file, page in _marked_by_rules(context, hits, files[start : start + _BATCH_FILES]):
            in_doubt = doubt_test(page.absolute)
            asked = [
                at
                for at, match in enumerate(page.matches)
                if (file in confirmed if match.is_definition else in_doubt(match.line))
            ]
            matches, offsets = (
                [page.matches[at] for at in asked],
                [page.offsets[at] for at in asked],
            )
            try:
                lines = SYMBOLS.defining_lines(
                    PageFile(page.absolute, matches, offsets), context.budget
                )
            except NoOutlineError:
                if file in doubted:
                    is_late = context.budget.is_spent()
                    context.unjudged[hits.paths[file]] = "time-budget" if is_late else "no-parser"
                continue
            for match in matches:
                match.is_definition = match.line_number in lines
            yield file, page


def _definitions_in(lines: PageFile, options: GrepOptions) -> Lines | None:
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
    return Lines(found, [lines.offsets[at] for at in kept], more=False)


def _narrowed(hits: Hits, kept: list[int], counts: list[int], read_lines: LineReader) -> Hits:
    def rows(files: Sequence[int], row_format: RowFormat, budget: Budget) -> Iterator[Chunk]:
        place = {file: at for at, file in enumerate(kept)}
        for chunk in hits.rows([kept[file] for file in files], row_format, budget):
            yield [(place[file], count, text) for file, count, text in chunk]

    return replace(
        hits,
        paths=[hits.paths[file] for file in kept],
        mtimes=[hits.mtimes[file] for file in kept],
        counts=counts,
        read_lines=read_lines,
        rows=rows,
    )
