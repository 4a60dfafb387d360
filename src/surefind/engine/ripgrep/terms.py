"""Counting a query's terms with ripgrep: one run for each. It counts lines, and sees no heading."""

import os
import re
from collections.abc import Callable, Sequence

from ...cancel import Budget
from ...options import GrepOptions
from ..base import LineRange, SearchErrors, TermCounts
from ..terms import MAX_OCCURRENCES, CountedFile, Term, TermLines, TermQuery
from .lines import MatchedFile, read_lines

# Gives the files that match, what went wrong, and how many files were searched.
Search = Callable[[GrepOptions], tuple[list[MatchedFile], SearchErrors, int]]


def count_terms(search: Search, query: TermQuery, budget: Budget) -> TermCounts:
    searches = [GrepOptions(pattern=(_regex(term),)) for term in query.terms]
    hits: dict[str, dict[int, MatchedFile]] = {}  # by path, and then by term
    failures, text_files = SearchErrors(), 0
    matching_files = [0.0] * len(searches)
    for term, options in enumerate(searches):
        found, errors, searched = search(options)
        failures.add(errors.errors, errors.timed_out, errors.tree_changed)
        matching_files[term], text_files = len(found), max(text_files, searched, len(found))
        for hit in found:
            hits.setdefault(hit.display_path, {})[term] = hit
        if failures.timed_out:
            break
    patterns = [re.compile(options.pattern[0]) for options in searches]
    files = [_counted(path, hits[path], patterns) for path in sorted(hits)]

    def find_lines(chosen: Sequence[int]) -> list[TermLines]:
        lines: list[list[list[int]]] = [[[] for _ in searches] for _ in chosen]
        for term, options in enumerate(searches):
            own = {
                at: hit
                for at, file in enumerate(chosen)
                if (hit := hits[files[file].path].get(term))
            }
            ranges = [LineRange(at, 0, MAX_OCCURRENCES) for at in range(len(own))]
            read = read_lines(options, list(own.values()), failures, budget.cancel, ranges)
            for at, part in zip(own, read, strict=True):
                lines[at][term] = [match.line_number for match in part.matches]
        return [*lines]

    return TermCounts(
        engine="ripgrep",
        failures=failures,
        files=files,
        matching_files=matching_files,
        text_files=text_files,
        text_bytes=sum(file.size for file in files) * text_files // max(len(files), 1),
        files_read=text_files,
        find_lines=find_lines,
    )


def _counted(
    path: str, hits: dict[int, MatchedFile], patterns: list[re.Pattern[str]]
) -> CountedFile:
    try:
        info = os.stat(next(iter(hits.values())).canonical_path)
        mtime, size = info.st_mtime, info.st_size
    except OSError:
        mtime, size = 0.0, 0
    folder, _, name = path.rpartition("/")
    terms = []
    for term, pattern in enumerate(patterns):
        count = hits[term].count if term in hits else 0
        in_name, in_folder = bool(pattern.search(name)), bool(pattern.search(folder))
        if count or in_name or in_folder:
            terms.append((term, count, False, in_name, in_folder))
    return CountedFile(path, mtime, size, terms)


def _regex(term: Term) -> str:
    """In the syntax that ripgrep and Python share, which cannot look around a match."""
    if not term.words:
        return "|".join(re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", text) for text in term.literals)
    capitalised = "|".join(word.capitalize() for word in term.words)
    return f"(?:(?:^|[^A-Za-z])(?i:{'|'.join(term.words)})|{capitalised})(?:[^a-z]|$)"
