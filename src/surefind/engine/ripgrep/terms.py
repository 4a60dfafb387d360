"""Counting a query's terms with ripgrep: one run for each. It counts lines, and sees no heading."""

import re
from collections.abc import Callable, Sequence

from ...options import GrepOptions
from ..base import (
    MAX_OCCURRENCES,
    CountedFile,
    LineRange,
    Outcome,
    Term,
    TermCounts,
    TermLines,
    TermQuery,
)
from .lines import FoundFile, Reader


def count_terms(
    query: TermQuery, search: Callable[[GrepOptions], Reader], outcome: Outcome
) -> TermCounts:
    """Each search adds to `outcome`."""
    patterns = [re.compile(_regex(term)) for term in query.terms]
    readers = [search(GrepOptions(pattern=(it.pattern,))) for it in patterns]
    counts = [{file.display_path: file.count for file in reader.files} for reader in readers]
    found = {file.display_path: file for reader in readers for file in reader.files}
    files = [_counted(found[path], patterns, counts) for path in sorted(found)]

    def find_lines(chosen: Sequence[int]) -> list[TermLines]:
        lines: dict[str, list[list[int]]] = {
            files[it].path: [[] for _ in patterns] for it in chosen
        }
        for term, reader in enumerate(readers):
            own = (at for at, hit in enumerate(reader.files) if hit.display_path in lines)
            for part in reader.read_lines([LineRange(at, 0, MAX_OCCURRENCES) for at in own]):
                for match in part.matches:
                    lines[match.path][term].append(match.line_number)
        return [lines[files[it].path] for it in chosen]

    matching_files = [float(len(it.files)) for it in readers]
    text_files = max((max(it.files_read, len(it.files)) for it in readers), default=0)
    size = sum(file.size for file in files) * text_files // max(len(files), 1)
    return TermCounts(outcome, files, matching_files, text_files, size, text_files, find_lines)


def _counted(
    file: FoundFile, patterns: list[re.Pattern[str]], counts: list[dict[str, int]]
) -> CountedFile:
    folder, _, name = file.display_path.rpartition("/")
    terms = []
    for term, pattern in enumerate(patterns):
        count = counts[term].get(file.display_path, 0)
        in_name, in_folder = bool(pattern.search(name)), bool(pattern.search(folder))
        if count or in_name or in_folder:
            terms.append((term, count, False, in_name, in_folder))
    return CountedFile(file.display_path, file.mtime, file.size, terms)


def _regex(term: Term) -> str:
    """In the syntax that ripgrep and Python share, which cannot look around a match."""
    if not term.words:
        return "|".join(re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", text) for text in term.literals)
    capitalised = "|".join(word.capitalize() for word in term.words)
    return f"(?:(?:^|[^A-Za-z])(?i:{'|'.join(term.words)})|{capitalised})(?:[^a-z]|$)"
