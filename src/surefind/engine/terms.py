"""What a search by words asks of an engine, and the counts that it gets back."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec

MAX_TERMS = 64
MAX_OCCURRENCES = 2000  # of a term in a file, whose lines are given


class Term(msgspec.Struct, frozen=True, kw_only=True):
    """The texts that count as one term."""

    # In lower-case ASCII, of two characters or more. They match in any case, from where an
    # identifier splits to where it does: `http` and `httpserver` both match `parseHTTPServer`.
    words: tuple[str, ...] = ()
    literals: tuple[str, ...] = ()  # match as written, but not as a part of a longer identifier


class TermQuery(msgspec.Struct, frozen=True, kw_only=True):
    terms: Sequence[Term]
    heading: str  # a regex for the start of a line that defines something. Its last name counts.
    bonus: float  # for the shortlist: what a term in a path or heading adds. Text adds up to 1.
    read_limit_bytes: int  # of indexed files, past which only the most promising are read
    shortlist_files: int


class CountedFile(NamedTuple):
    path: str
    mtime: float
    size: int
    # For each term that it has: the term's index, its count in the text, and whether it is in a
    # heading's name, in the file's name, and in a folder's name below the scope.
    terms: list[tuple[int, int, bool, bool, bool]]


TermLines = Sequence[
    Sequence[int]
]  # for each term, the line of each occurrence in a file, in order
