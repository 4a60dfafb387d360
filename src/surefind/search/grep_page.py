"""Turning some of a grep's lines into a result, with its marks."""

from collections.abc import Iterable, Iterator

from ..engine.base import Hits, Lines
from ..options import GrepOptions
from ..output.escaping import some_of
from ..results import Exclusion, FileMatches, GrepResult
from ..symbols.document import Document
from ..symbols.documents import NO_GRAMMAR, Allowance, Need
from ..symbols.marking import mark_definitions
from ..symbols.placing import set_is_definition, set_symbols
from .context import SearchContext
from .lines import PageLines
from .order import FileOrder

_PAGE_BYTES = 1 << 20  # parsed for one page; a repeated search goes on where it stopped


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
