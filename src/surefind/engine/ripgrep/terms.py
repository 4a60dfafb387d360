"""Counting a query's terms with ripgrep: one run for each. It counts lines, and sees no heading."""

import os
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
from .lines import MatchedFile, Reader


def count_terms(search: Callable[[GrepOptions], Reader], query: TermQuery) -> TermCounts:
    patterns = [re.compile(_regex(term)) for term in query.terms]
    outcome, readers = Outcome("ripgrep"), list[Reader]()
    hits: dict[str, dict[int, MatchedFile]] = {}  # by path, and then by term
    matching_files, text_files = [0.0] * len(patterns), 0
    for term, pattern in enumerate(patterns):
        readers.append(reader := search(GrepOptions(pattern=(pattern.pattern,))))
        outcome.add(reader.outcome.errors, reader.outcome.timed_out, reader.outcome.tree_changed)
        reader.outcome = outcome
        matching_files[term] = len(reader.files)
        text_files = max(text_files, reader.files_read, len(reader.files))
        for hit in reader.files:
            hits.setdefault(hit.display_path, {})[term] = hit
        if outcome.timed_out:
            break
    files = [_counted(path, hits[path], patterns) for path in sorted(hits)]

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

    size = sum(file.size for file in files) * text_files // max(len(files), 1)
    return TermCounts(outcome, files, matching_files, text_files, size, text_files, find_lines)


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
