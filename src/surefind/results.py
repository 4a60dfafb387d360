"""What a workspace returns. `to_dict()` gives the JSON form, with camelCase keys."""

from typing import Any, Literal

import msgspec

GitStatus = Literal["modified", "staged", "untracked", "conflicted"]
EngineName = Literal["index", "scan", "ripgrep"]
Reason = Literal[
    "time-budget", "permission-denied", "read-error", "tree-changed", "git-status", "no-parser"
]
Exclusion = Literal["ignored", "hidden", "binary"]


class Record(msgspec.Struct, rename="camel"):
    def to_dict(self) -> dict[str, Any]:
        fields: dict[str, Any] = msgspec.to_builtins(self)
        return fields


class Skipped(Record):
    path: str
    code: str  # an errno name such as EACCES, or the reason that a filter could not judge it


class Coverage(Record):
    """Whether everything in the search's scope was read, and if not, what was missed."""

    complete: bool = True
    reasons: list[Reason] = []
    skipped: list[Skipped] = []  # the first 30 by path
    skipped_count: int = 0


class Score(Record, gc=False):
    """Why a file ranks where it does. Files are ordered by the sum."""

    access: float = 0.0
    modification: float = 0.0
    nearness: float = 0.0

    @property
    def total(self) -> float:
        return self.access + self.modification + self.nearness


class Symbol(Record, gc=False):
    """A definition in a file. Lines count from 1, and both ends are included."""

    name: str
    qualified_name: str
    kind: str
    start_line: int
    end_line: int
    # The comment above it, if it has one. It lies before `start_line`.
    comment_start_line: int | None = None
    comment_end_line: int | None = None


class Definition(Record):
    path: str
    symbol: Symbol
    text: str = ""  # its source
    truncated: bool = False  # `text` stops before the symbol's last line
    inherited_from: str | None = None  # the base class, if the class that was asked for lacks it


class ContextLine(Record):
    line_number: int
    line: str
    raw_line: bytes | None = None
    is_match: bool = False  # it matches too, but lies past `max_count`
    spans: tuple[tuple[int, int], ...] = ()  # of such a line


class Match(Record, gc=False):
    """One matching line. A multiline match gives one of these for each of its lines."""

    path: str
    line_number: int
    line: str  # without its ending; bytes that are not UTF-8 become U+FFFD
    spans: tuple[tuple[int, int], ...] = ()  # `line[start:end]` is each match
    raw_line: bytes | None = None  # the line's bytes, only when they are not UTF-8
    is_definition: bool = False
    git_status: GitStatus | None = None
    # Context lines that do not match. None is given twice within a page.
    before: tuple[ContextLine, ...] = ()
    after: tuple[ContextLine, ...] = ()
    symbol: Symbol | None = None  # the innermost definition around the line


class FileMatches(Record, gc=False):
    path: str
    count: int  # matching lines in the whole file; 1 in "files" mode, which stops at the first
    git_status: GitStatus | None = None
    score: Score | None = None
    worktree: str | None = None  # the linked worktree below the scope that holds it


class Hint(Record):
    """Advice after a search that found nothing. It is never a match."""

    kind: str
    message: str
    pattern: str | None = None  # the pattern to try
    count: int | None = None  # how many lines it matches
    path: str | None = None  # a file that it finds
    # What to change in the call, by the caller's names. None means to leave the argument out.
    arguments: dict[str, Any] = {}


class GrepResult(Record, kw_only=True):
    matches: list[Match]  # empty in the "files" and "counts" modes
    files: list[FileMatches]  # the files on this page, in order
    total: int  # matching lines; files in "files" mode
    total_files: int
    next_cursor: str | None = None
    engine: EngineName
    coverage: Coverage
    excluded: list[Exclusion] = []  # the kinds of file that were out of scope
    absent_elsewhere: bool = False  # with `deep_hints`: those files have no match either
    files_read: int = 0
    scan_reason: str | None = None  # why the index did not answer, or only in part
    definitions: list[Definition] = []  # with `symbols`: where a name is defined, without text
    hints: list[Hint] = []
    warnings: list[str] = []  # what this answer lacks, such as git status


class GlobResult(Record, kw_only=True):
    paths: list[str]
    total: int
    next_cursor: str | None = None
    git_status: dict[str, GitStatus] = {}  # for the paths on this page that have one
    engine: EngineName
    scan_reason: str | None = None
    coverage: Coverage
    hints: list[Hint] = []
    warnings: list[str] = []


class Hit(Record):
    path: str
    is_dir: bool
    score: float
    line_number: int | None = None  # from a query such as `file.py:42`
    git_status: GitStatus | None = None


class SearchResult(Record, kw_only=True):
    hits: list[Hit]
    total: int
    next_cursor: str | None = None
    coverage: Coverage
    hints: list[Hint] = []
    warnings: list[str] = []


class DefinitionResult(Record, kw_only=True):
    definitions: list[Definition]  # best first
    total: int
    coverage: Coverage
    hints: list[Hint] = []
    warnings: list[str] = []


class OutlineResult(Record, kw_only=True):
    path: str
    symbols: list[Symbol]  # in the order of the file
    warnings: list[str] = []


class Status(Record, kw_only=True):
    root: str
    # "live" keeps no index; `detail` says why.
    state: Literal["indexing", "ready", "live", "closed"]
    freshness: Literal["events", "sweep", "live"]
    detail: str | None = None
    files: int = 0
    indexed_files: int = 0
    directories: int = 0
    watches: int = 0
    memory_bytes: int = 0
    progress: float = 1.0  # from 0 to 1
    recoveries: int = 0  # times the event queue overflowed
