"""The loops over every byte and every path.

Every call releases the GIL. A bad pattern, glob or type raises ValueError, and a panic
PanicError. A directory is named by its path from the root, which itself is "".
"""

from collections.abc import Callable, Sequence
from typing import Literal, TypeAlias, final

from .access.rules import Regexes
from .engine import base
from .findfile.filesystem import DirEntry
from .options import GrepOptions
from .system.stamps import Stamp

# The seconds left, and a function that is called about every 20 ms and raises to cancel.
_Limit: TypeAlias = tuple[float | None, Callable[[], object]]
# Each unreadable path with its errno; then whether time ran out, a folder moved, the resident
# tree served, and anything was walked live.
_Outcome: TypeAlias = tuple[list[tuple[str, int]], bool, bool, bool, bool]
# A line's number, its text, its spans in characters, and its bytes if they are not UTF-8.
_Row: TypeAlias = tuple[int, str, tuple[tuple[int, int], ...], bytes | None]
# The lines, their offsets in bytes, the context lines with whether they match, how many matching
# lines came before, and the file's stamp when it was opened.
_FileLines: TypeAlias = tuple[list[_Row], list[int], list[tuple[_Row, bool]], int, Stamp | None]
_Visibility: TypeAlias = Literal["visible", "hidden", "ignored"]
_Count: TypeAlias = Literal[
    "files", "visible", "indexed", "pending", "hidden_pending", "directories", "memory_bytes"
]

class PanicError(RuntimeError): ...

@final
class Tree:
    """The listed directories, their files' stamps, and the index.

    Searches may run at any time. The calls that change the listing must come one at a time.
    "Visible" is what a search of the root with no options reads.
    """

    def __new__(cls, root: str) -> Tree: ...
    def list(self, dirs: Sequence[str]) -> Sequence[bool]:
        """List directories, anew or again, and say which could be read."""

    def unlist(self, dirs: Sequence[str]) -> None: ...
    def names_clock(self) -> int: ...
    def take_dropped(self) -> Sequence[str]:
        """The directories that have stopped being listed since the last call."""

    def update(self, touched: dict[str, set[str]], relisted: set[str]) -> None:
        """Take the named entries as changed. In `relisted`, entries may have come or gone."""

    def sweep(
        self,
        dirs: Sequence[str],
        above: Sequence[str],
        name_globs: Sequence[str] | None,
        limit: _Limit,
    ) -> bool:
        """Compare `dirs` with the disk, and the rules of those `above`. False if time ran out.
        With `name_globs`, a known file is compared only if its name may fit one of them."""

    def pack(self) -> bool:
        """Do one step of tidying the index. False if there was none to do."""

    def unlisted_dirs(self, visibility: _Visibility, most: int, skip: set[str]) -> Sequence[str]:
        """Directories that are known but not listed, the shallow ones first."""
    def check_outer_rules(self) -> bool:
        """Take in the ignore rules that no watch covers, and say if they have changed."""
    def check_links(self, scopes: Sequence[str]) -> bool:
        """Stat the hard-linked files that have no watch, and say if any has changed."""
    def unwatched_links(self, start: int, most: int) -> Sequence[tuple[int, str]]:
        """The ids and paths of some such files. An id lasts until the listing changes."""
    def set_links_watched(self, ids: Sequence[int]) -> None:
        """Stop checking these files, until they next change."""
    def index_pending(
        self, start: int, seconds: float, max_file_bytes: int, hidden: bool, defer_large: bool
    ) -> int | None:
        """Index visible or hidden files for a while. Returns the next `start`, or None at the end.
        If `defer_large`, a large file waits until it has stopped changing."""
    def count_modified_in(self, second: int) -> int:
        """How many visible files were last modified in this second."""
    def lacks_inner_repositories(self, files: Sequence[str]) -> bool:
        """True if no repository starts between the root and any of these absolute paths."""
    def counts(self) -> dict[_Count, int]: ...

@final
class Pattern:
    def __new__(
        cls, options: GrepOptions, max_regex_bytes: int, max_line_bytes: int
    ) -> Pattern: ...
    def check(self) -> None:
        """Compile it now. Unchecked, a bad pattern matches nothing."""

    @property
    def narrows(self) -> bool:
        """Whether the index can rule out any text."""

@final
class Filter:
    def __new__(
        cls,
        cwd: str,
        globs: tuple[str, ...],
        types: tuple[tuple[str, ...], tuple[str, ...]],  # by name, and by glob
        hidden: bool,
        no_ignore: bool,
        skipped_names: tuple[str, ...],
    ) -> Filter: ...

@final
class Gate:
    def __new__(cls, lists: Sequence[Regexes], folders: Sequence[str] | None) -> Gate: ...

@final
class Selection:
    """Made for one search, since a folder counts as moved from the time of its making."""

    def __new__(
        cls, fields: base.Selection, filter: Filter, gate: Gate | None = None
    ) -> Selection: ...
    @property
    def name_globs(self) -> list[str] | None:
        """Every selected file's name fits one of these. None if any name may be selected."""

    def why_left_out(self, path: str) -> tuple[str, base.Cause, str | None, str | None] | None: ...
    def survey(self, max_files: int, limit: _Limit) -> tuple[int, int]:
        """Count its files on disk and their bytes, holding none. It stops past `max_files`."""

@final
class Files:
    """The files that match, or that may. Each is named by its position."""

    @property
    def files_read(self) -> int: ...
    @property
    def unindexed(self) -> int:
        """How many of the files selected the index could say nothing of."""

    @property
    def has_bad_rules(self) -> bool: ...
    @property
    def too_many(self) -> bool: ...
    def columns(self) -> tuple[list[str], list[int], list[float]]:
        """The files' paths, their matching lines' counts, and their mtimes."""

    def ignore_rules(self) -> base.IgnoreRules: ...
    def binary(self) -> list[bool | None]: ...
    def search(
        self, chosen: Sequence[int], keep: int | None, limit: _Limit
    ) -> tuple[Files, _Outcome]: ...
    def read(
        self, ranges: Sequence[tuple[int, int, int]], limit: _Limit
    ) -> tuple[list[_FileLines], _Outcome]:
        """Each range is a file, the line after which to start, and how many lines to take."""

    def rows(self, files: Sequence[int], format: base.RowFormat) -> Rows: ...

@final
class Rows:
    """Its threads read a little ahead, and end when it is dropped."""

    def next(self, limit: _Limit) -> tuple[base.Chunk, _Outcome]:
        """The chunk is empty at the end, and when time has run out."""

def grep(
    tree: Tree | None,
    pattern: Pattern,
    selection: Selection,
    reads: bool,
    amount: int | None,
    limit: _Limit,
) -> tuple[Files, _Outcome]:
    """If it `reads`, the files that match, with about `amount` of their lines held. If not, the
    files that may match, or none if they are over `amount`."""

def glob(
    tree: Tree | None, selection: Selection, order: str, start: int, stop: int | None, limit: _Limit
) -> tuple[list[str], list[float], int, list[Stamp | None], _Outcome]:
    """The paths and mtimes from `start` to `stop`, the total, and the first paths' stamps."""

def fuzzy(
    tree: Tree | None, fields: base.FuzzyQuery, selection: Selection, limit: _Limit
) -> tuple[list[tuple[str, bool, int]], int, _Outcome]: ...
def count_denied(tree: Tree | None, selection: Selection, limit: _Limit) -> tuple[int, int | None]:
    """With the tree's `names_clock`, if the count holds for as long as that stays the same."""

@final
class Directory:
    """Like `os.scandir`, without most regular files whose ASCII names do not fit the pattern.

    With `ignore_case`, the pattern is in lower case. Its entries have no `stat`.
    """

    def __new__(cls, path: str, pattern: bytes, ignore_case: bool) -> Directory: ...
    def __iter__(self) -> Directory: ...
    def __next__(self) -> DirEntry: ...
    def close(self) -> None: ...

def line_starts(text: bytes) -> bytes:
    """Native 32-bit numbers: two zeros, and then where each line ends."""

def release_memory() -> None:
    """Hand freed memory back to the system."""

def tally(tree: Tree, selection: Selection) -> tuple[int, int, int]:
    """The selection's indexed files, their bytes of text, and the clock at that moment."""

def text_bytes(path: str, known_text: bool) -> int | None:
    """How many bytes of text ripgrep finds in a file; None if it is binary. Raises OSError."""

def clock(tree: Tree) -> int:
    """Differs between trees, and changes whenever the indexed files do."""

@final
class Shortlist:
    """The files that are worth ranking for some terms."""

    def files(self) -> list[tuple[str, float, int, list[tuple[int, int, bool, bool, bool]]]]: ...
    def lines(
        self, files: Sequence[int], most: int, limit: _Limit
    ) -> tuple[list[base.TermLines], _Outcome]:
        """For each file and term, the lines of its first `most` occurrences."""

def count_terms(
    tree: Tree | None, query: base.TermQuery, selection: Selection, limit: _Limit
) -> tuple[tuple[Shortlist, tuple[list[float], int, int, int]], _Outcome]:
    """The numbers are the fields of `base.TermCounts` that follow its files."""

def c_code(text: bytes) -> tuple[bytes, list[tuple[int, int, int, int]]]:
    """C on the same lines, without comments, directives and the inside of literals.

    With it come each comment's and directive's start, end, first line and place in that code.
    """

def c_statements(code: bytes) -> list[tuple[int, int, int]]:
    """The fields of each `Block` in what `c_code` has left."""

def c_sections(
    text: bytes, lines: Sequence[int], names: Sequence[bytes]
) -> list[tuple[int, int, int, int]] | None:
    """The parts that parse alone, and have one of these rising lines or may define such a name.

    Each has its start and end, and its first and last line. None for Objective-C.
    """

def closing_brace(code: bytes, at: int) -> int | None:
    """Just past the brace that closes the one before `at`."""
