"""The interface that the kernel and the ripgrep fallback both serve: requests and their results.

Arguments are checked and paths resolved by then. A result's paths are a scope's `display_path`
joined with `/` to the part below it, or else start at the root.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import zip_longest
from operator import attrgetter
from typing import Literal, NamedTuple, Protocol

import msgspec

from ..access import Access
from ..cancel import Budget
from ..options import GrepOptions, SearchKind
from ..results import ContextLine, EngineName, Match
from ..system.stamps import Stamp

VCS_FOLDERS = (".git", ".svn", ".hg", ".bzr", ".jj", ".sl")
VCS_GLOBS = tuple(f"!**/{name}{inside}" for name in VCS_FOLDERS for inside in ("", "/**"))
MAX_TERMS = 64
MAX_OCCURRENCES = 2000  # of a term in a file, whose lines are given

FileOrder = Literal["modified", "newest", "path"]
Cause = Literal["ignored", "hidden", "link"]
# Each part is a file, a number of lines, and those lines. A file can have several parts in a row.
Chunk = list[tuple[int, int, bytes]]


class Scope(msgspec.Struct, frozen=True):
    """One file or directory to search, under its three names."""

    canonical_path: str  # absolute, with links resolved
    argument_path: str  # as the caller wrote it, which is what globs see; "" for no path at all
    display_path: str  # how results name it; "" for the workspace's root
    is_dir: bool
    way_to_root: str = ""  # from a scope above the root, whose paths are named from the root


class Selection(msgspec.Struct, frozen=True, kw_only=True):
    """Which files to look at, with the meaning of ripgrep's flags."""

    cwd: str  # absolute, with links resolved; globs with a `/` are anchored here
    scopes: tuple[Scope, ...]
    globs: tuple[str, ...] = ()
    types: tuple[str, ...] = ()
    type_globs: tuple[str, ...] = ()  # one more type, by its globs; for the kernel only
    hidden: bool = False
    no_ignore: bool = False
    follow: bool = False
    skip_inner_links: bool = False  # `follow` may pass over links that lead into a scope
    is_retry: bool = False  # to save time, a bad pattern may find nothing and raise nothing
    misses: tuple[str, ...] = ()  # files, as results name them, that grep need not read again
    skip_vcs: bool = False  # leave out everything named in VCS_FOLDERS, as dsh's glob does
    access: Access | None = None  # judges all that lies below the scopes; set by `GatedEngine`


class FuzzyQuery(msgspec.Struct, frozen=True, kw_only=True):
    words: tuple[str, ...]  # in lower case, with a final `/` for a folder; all must fit
    kind: SearchKind = "files"
    most: int | None = None  # how many of the best fits are wanted
    favoured: tuple[str, ...] = ()  # paths that are wanted whenever they fit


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


class Outcome(msgspec.Struct):
    """How a search went, apart from what it found. Reading on in its files can add to it."""

    engine: EngineName
    scan_reason: str | None = None  # why the index did not answer, or only in part
    errors: list[tuple[str, int]] = []  # each path that could not be read, with its errno
    timed_out: bool = False
    tree_changed: bool = False  # a directory was moved meanwhile, so files may have been missed

    def add(self, errors: list[tuple[str, int]], timed_out: bool, tree_changed: bool) -> None:
        self.errors += errors
        self.timed_out |= timed_out
        self.tree_changed |= tree_changed


class Searched(msgspec.Struct):
    outcome: Outcome


class RowFormat(msgspec.Struct, frozen=True):
    """A row is `start`, the path as ripgrep prints it, the line's number, and the line.

    The path and the number are each followed by their separator, or left out if that is None.
    The line ends in a line feed, whatever ended it in the file.
    """

    start: bytes = b""
    after_path: bytes | None = b":"
    after_number: bytes | None = b":"


# The matching lines of some files in that order, with no context. Chunks start small and grow to
# about 1 MB, and little is read beyond the last one taken.
RowReader = Callable[[Sequence[int], RowFormat, Budget], Iterator[Chunk]]


class LeftOut(msgspec.Struct, frozen=True):
    path: str  # the outermost folder that is left out, or else the file; named as in results
    cause: Cause
    rule: str | None = None  # for "ignored": the rule's text, and the absolute path of its file
    rule_file: str | None = None


class LineRange(msgspec.Struct, frozen=True):
    """The first `take` matching lines after line `after_line` of the hit at index `file`."""

    file: int
    after_line: int
    take: int


class Lines(msgspec.Struct):
    matches: list[Match]
    offsets: list[int]  # where each line starts, in bytes of the text as ripgrep decodes it
    more: bool  # whether the file has further matches
    stamp: Stamp | None = None  # of the file when they were read, if the engine knows it

    def part(self, wanted: LineRange) -> "Lines":
        """What a reader gives for a range, if these are all of the file's lines."""
        first = bisect_right(self.matches, wanted.after_line, key=attrgetter("line_number"))
        end = first + wanted.take
        more = end < len(self.matches)
        return Lines(self.matches[first:end], self.offsets[first:end], more, self.stamp)


# One `Lines` for each range. A file that fails now is added to the outcome's errors.
LineReader = Callable[[Sequence[LineRange]], list[Lines]]


class Hits(Searched):
    """The files with a match, in the byte order of their paths."""

    paths: list[str]
    counts: list[int]
    mtimes: list[float]
    files_read: int
    read_lines: LineReader
    rows: RowReader


# A folder, whether it is a repository's top, and the texts of its .rgignore, .ignore, .gitignore
# and .git/info/exclude.
FolderRules = tuple[str, bool, tuple[bytes, bytes, bytes, bytes]]
IgnoreRules = tuple[bytes, list[FolderRules]]  # git's global rules, and each folder's


class Candidates(Searched):
    """The files that the index cannot rule out, unread, in the byte order of their paths."""

    paths: list[str]
    mtimes: list[float]
    binary: list[bool | None]  # whether it has a NUL; None if that is not known
    rows: RowReader
    # The hits among some of them, in the order given. The second argument is grep's `keep`.
    search: Callable[[Sequence[int], int | None, Budget], Hits]


class Listing(Searched):
    paths: list[str]  # the part that was asked for
    mtimes: list[float]
    total: int
    stamps: Sequence[Stamp | None] = ()  # of the first paths, if the engine knows them


class FuzzyMatches(Searched):
    hits: list[tuple[str, bool, int]]  # the path, whether it is a directory, and its score
    total: int


class CountedFile(NamedTuple):
    path: str
    mtime: float
    size: int
    # For each term that it has: the term's index, its count in the text, and whether it is in a
    # heading's name, in the file's name, and in a folder's name below the scope.
    terms: list[tuple[int, int, bool, bool, bool]]


# For each term, the line of each occurrence in a file, in order.
TermLines = Sequence[Sequence[int]]


class TermCounts(Searched):
    files: list[CountedFile]  # a shortlist, in the order of their paths
    matching_files: list[float]  # for each term. An estimate in a large tree, unless it is zero.
    text_files: int  # in the whole selection
    text_bytes: int
    files_read: int
    find_lines: Callable[[Sequence[int]], list[TermLines]]  # in some of `files`


class Engine(Protocol):
    def grep(
        self, options: GrepOptions, selection: Selection, keep: int | None, budget: Budget
    ) -> Hits:
        """Find the matching files. About `keep` lines will be read afterwards; None means all.

        In the mode "unmatched" it finds the text files with no match, each with a count of 0.
        """

    def candidates(self, options: GrepOptions, selection: Selection, budget: Budget) -> Candidates:
        """Find the files that may match."""

    def list_files(
        self, selection: Selection, order: FileOrder, start: int, stop: int | None, budget: Budget
    ) -> Listing:
        """List the selected files. Ties of "modified" stay in the order of a depth-first walk."""

    def fuzzy(self, query: FuzzyQuery, selection: Selection, budget: Budget) -> FuzzyMatches:
        """Find the best fits and the favoured ones, in no order."""

    def refresh(self) -> None:
        """Catch up now with every file in the scopes, not as later calls select them."""

    def count_terms(self, query: TermQuery, selection: Selection, budget: Budget) -> TermCounts:
        """Find the files that are worth ranking for a search by words."""

    def count_denied(self, selection: Selection, budget: Budget) -> int:
        """How many files the selection's `access` takes from it. None of them is opened."""

    def why_left_out(self, absolute_path: str, selection: Selection) -> LeftOut | None:
        """None if it is searched, or if only the scopes, a glob or a type leave it out."""


def attach_context(
    matches: list[Match], context: list[ContextLine], before: int, after: int
) -> None:
    """Fill in `before` and `after` of one file's matches. Both lists are in line order.

    A context line goes to the match above it if that reaches it, else to the match below it if
    that does, else nowhere.
    """
    number, end = attrgetter("line_number"), 0
    for match, following in zip_longest(matches, matches[1:]):
        line = match.line_number
        start = max(end, bisect_left(context, line - before, key=number))
        match.before = tuple(context[start : bisect_left(context, line, key=number)])
        reach = min(line + after, following.line_number - 1) if following else line + after
        end = bisect_right(context, reach, key=number)
        match.after = tuple(context[bisect_right(context, line, key=number) : end])
