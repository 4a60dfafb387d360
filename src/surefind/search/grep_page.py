"""A page of a grep: reading its lines from the files, and making a result of them, with marks."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice

from msgspec.structs import replace

from ..access.secrets import lines_of_reach, secret_lines
from ..engine.base import Hits, LineRange, Lines, Scope, Selection, attach_context
from ..options import GrepMode, GrepOptions
from ..output.escaping import quoted, some_of
from ..results import ContextLine, Exclusion, FileMatches, GrepResult, Match
from ..symbols.document import Document
from ..symbols.documents import NO_GRAMMAR, Allowance, Need
from ..symbols.marking import mark_definitions
from ..symbols.outline import set_is_definition, set_symbols
from .context import SearchContext
from .order import FileOrder

PageLines = list[tuple[int, Lines]]  # each file's index among the hits, and its lines

# So few matches are usually followed by a read of the lines around them.
_MAX_MATCHES_WITH_CONTEXT = 3
_AUTO_CONTEXT_LINES = 3
_AUTO_CONTEXT_SECONDS = 0.05  # context is read from the start of a file, which may be huge

_PAGE_BYTES = 1 << 20  # parsed for one page; a repeated search goes on where it stopped


def read_page(
    hits: Hits, mode: GrepMode, files: Iterator[int], after: Mapping[str, int], limit: int | None
) -> PageLines:
    """Up to `limit` results from `files`, each file's from below the line that `after` names."""
    if mode != "lines":
        return [(file, Lines([], [], more=False)) for file in islice(files, limit)]
    room = limit or sys.maxsize
    page: PageLines = []
    # A file gives fewer lines than its count if it is resumed, or has just changed.
    while room and (ranges := _plan_ranges(hits, files, after, room)):
        for wanted, lines in zip(ranges, hits.read_lines(ranges), strict=True):
            if lines.matches:
                page.append((wanted.file, lines))
                room -= len(lines.matches)
        if page and page[-1][1].more:
            break
    return page


def parts_of(
    context: SearchContext, options: GrepOptions, hits: Hits, order: FileOrder, limit: int
) -> Iterator[GrepResult]:
    """All of the hits, in their own order."""
    files, after = range(len(hits.paths)), dict[str, int]()
    while page := read_page(hits, options.mode, iter(files), after, limit):
        last, lines = page[-1]
        files = range(last if lines.more else last + 1, files.stop)
        after = {hits.paths[last]: lines.matches[-1].line_number} if lines.more else {}
        mark_lines(context, options, page)
        context.documents.clear()
        yield result_of(context, options, hits, order, page)


def add_context(context: SearchContext, options: GrepOptions, hits: Hits, page: PageLines) -> None:
    """For `auto_context`: lines on each side of a few matches, where the file still has those."""
    is_wanted = options.auto_context and options.mode == "lines" and not options.has_context
    if not is_wanted or sum(hits.counts) > _MAX_MATCHES_WITH_CONTEXT:
        return
    budget = context.budget.at_most(_AUTO_CONTEXT_SECONDS)
    for file, lines in page:
        real = context.absolute(path := hits.paths[file])
        selection = Selection(cwd=context.cwd, scopes=(Scope(real, real, real, is_dir=False),))
        most = None if options.definitions_only else hits.counts[file]
        above = _AUTO_CONTEXT_LINES + lines_of_reach(path)  # where a secret may be named
        wider = replace(options, before=above, after=_AUTO_CONTEXT_LINES, max_count=most)
        again = context.engine.grep(wider, selection, 0, budget)
        if again.paths and not again.outcome.timed_out:
            (read,) = again.read_lines([LineRange(0, 0, again.counts[0])])
            if _give_context(path, lines.matches, read.matches):
                context.warn([f"left out context that may hold a secret in {quoted(path)}"])


def _give_context(path: str, matches: list[Match], wider: list[Match]) -> bool:
    """From the same matches with more context. True if it left out a line that may be a secret."""
    run: list[ContextLine | Match] = []
    for match in wider:
        run += [*match.before, match, *match.after]
    secrets = {run[at].line_number for at in secret_lines(path, "\n".join(it.line for it in run))}
    twins, has_withheld = {(it.line_number, it.line): it for it in wider}, False
    for match in matches:
        if twin := twins.get((match.line_number, match.line)):
            first = match.line_number - _AUTO_CONTEXT_LINES
            near = [it for it in twin.before + twin.after if it.line_number >= first]
            kept = [it for it in near if it.line_number not in secrets]
            attach_context([match], kept, _AUTO_CONTEXT_LINES, _AUTO_CONTEXT_LINES)
            has_withheld |= kept != near
    return has_withheld


def _plan_ranges(
    hits: Hits, files: Iterator[int], after: Mapping[str, int], room: int
) -> list[LineRange]:
    ranges = []
    for file in files:
        after_line = after.get(hits.paths[file], 0)
        take = min(room, hits.counts[file])
        ranges.append(LineRange(file, after_line, take))
        room -= take
        if after_line or not room:
            break
    return ranges


def total_of(options: GrepOptions, hits: Hits) -> int:
    return sum(hits.counts) if options.mode in ("lines", "counts") else len(hits.paths)


def mark_lines(context: SearchContext, options: GrepOptions, page: PageLines) -> None:
    """Give the matches their symbols and definition marks."""
    documents, files = context.documents, [lines for _, lines in page if lines.matches]
    if options.symbols:
        failures = mark_by_parser(context, files, Allowance(_PAGE_BYTES, _PAGE_BYTES))
        for lines in files:
            if (document := documents[lines.matches[0].path]) not in failures:
                set_symbols(lines.matches, document.outline.entries)
        if failures:
            context.warn(no_symbols({it: why for it, why in failures.items() if _is_code(it)}))
    elif options.annotate and not options.definitions_only:
        for lines in files:
            mark_definitions(documents[path := lines.matches[0].path], lines.matches, lines.offsets)
            del documents[path]  # which frees its text


def mark_by_parser(
    context: SearchContext, files: Iterable[Lines], allowance: Allowance
) -> dict[Document, str]:
    """Set `is_definition`. Returns the files that were not parsed, which line rules have marked."""
    documents = context.documents
    found = {documents.pinned(it.matches, it.stamp): it for it in files if it.matches}
    needs = [
        (document, Need([match.line_number for match in found[document].matches]))
        for document in sorted(found, key=_is_code, reverse=True)
    ]
    failures = documents.parse(needs, context.budget, allowance)
    for document, lines in found.items():
        if document in failures:
            mark_definitions(document, lines.matches, lines.offsets)
        else:
            set_is_definition(lines.matches, document.outline.entries)
    return failures


def _is_code(document: Document) -> bool:
    """Prose and data have only headings and keys, so they go last and lose them with no warning."""
    return bool(document.language and document.language.line_rules.rules)


def no_symbols(failures: dict[Document, str]) -> Iterator[str]:
    """A warning for each reason that some files were not parsed."""
    for reason in dict.fromkeys(failures.values()):
        if reason != NO_GRAMMAR:
            paths = [document.path for document, why in failures.items() if why == reason]
            yield f"no symbols for {some_of(paths)}: {reason}"


def result_of(
    context: SearchContext, options: GrepOptions, hits: Hits, order: FileOrder, page: PageLines
) -> GrepResult:
    stamps = {hits.paths[file]: lines.stamp for file, lines in page}
    statuses = context.git_statuses(stamps) if options.annotate else {}
    files, matches = [], []
    for file, lines in page:
        path = hits.paths[file]
        count = 1 if options.mode == "files" else hits.counts[file]
        status = statuses.get(path)
        files.append(
            FileMatches(path, count, status, order.scores.get(path), order.worktree_of(path))
        )
        matches += lines.matches
        for match in lines.matches if status else ():
            match.git_status = status
    return GrepResult(
        matches=matches,
        files=files,
        total=total_of(options, hits),
        total_files=len(hits.paths),
        engine=hits.outcome.engine,
        scan_reason=context.tree.no_index_reason or hits.outcome.scan_reason,
        coverage=context.coverage(hits),
        excluded=_exclusions(context, options),
        files_read=hits.files_read,
        warnings=context.warnings,
    )


def _exclusions(context: SearchContext, options: GrepOptions) -> list[Exclusion]:
    if not any(scope.is_dir for scope in context.scopes):
        return []
    applies: dict[Exclusion, bool] = {
        "ignored": not options.no_ignore,
        "hidden": not options.hidden,
        "binary": not options.text,
    }
    return [kind for kind, holds in applies.items() if holds]
