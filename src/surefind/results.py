"""What a workspace returns. `to_dict()` gives the JSON form, with camelCase keys."""

from typing import Any, Literal

import msgspec

GitStatus = Literal["modified", "staged", "untracked", "conflicted"]
EngineName = Literal["index", "scan", "ripgrep"]
Reason = Literal[
    "time-budget",
    "permission-denied",
    "read-error",
    "tree-changed",
    "git-status",
    "no-parser",
    "parse-limit",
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

    @property
    def first_line(self) -> int:
        return self.comment_start_line or self.start_line


class Definition(Record):
    path: str
    symbol: Symbol
    text: str = ""  # its source
    truncated: bool = False  # `text` stops before the symbol's last line
    inherited_from: str | None = None  # the base class, if the class that was asked for lacks it
    members: list[Symbol] = []  # with `related`, of a class that is too large to show


class Excerpt(Record):
    """Consecutive lines of a file. They are the whole of `symbol`, or a part of it."""

    path: str
    start_line: int
    text: str
    symbol: Symbol | None = None

    @property
    def end_line(self) -> int:
        return self.start_line + self.text.count("\n")


class Count(Record):
    total: int
    is_complete: bool = True  # False if there may be more
    in_tests: int = 0


class Folder(Record):
    path: str
    count: int  # of matches in a grep, and of files in an outline
    languages: dict[str, int] = {}  # an outline's files by language, the most first


class MainFile(Record):
    path: str
    size: int
    names: list[str] = []  # of its largest top-level definitions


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


class Use(Match, gc=False, kw_only=True):
    """A line that uses a definition, or may. `line` is empty if it may hold a secret."""

    name: str  # of the definition, as in `use_counts`
    certainty: Literal["certain", "possible"] = "possible"
    reason: str = ""  # why it is only possible, such as "on stream" or "through Reader.read"
    is_test: bool = False


class UseCount(Record):
    """How the lines that hold a definition's name were sorted."""

    name: str
    certain: int
    possible: int
    others: int  # they use or define another thing of that name
    mentions: int  # comments, prose and imports
    reasons: dict[str, int]  # the possible ones, by `Use.reason`
    unlisted: int  # the uses that the answer does not show
    is_complete: bool  # False if some files could not be searched


class TestFile(Record):
    path: str
    count: int  # of the uses of `name` in it
    name: str


class Implementation(Record):
    """A method that overrides or implements `name`, or with `is_base`, one that `name` does."""

    path: str
    line_number: int
    symbol: Symbol | None
    is_base: bool
    name: str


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


class Result(Record, kw_only=True):
    """What every tool of a workspace returns."""

    total: int = 0
    coverage: Coverage = msgspec.field(default_factory=Coverage)
    hints: list[Hint] = []
    warnings: list[str] = []  # what this answer lacks, such as git status


class PagedResult(Result, kw_only=True):
    next_cursor: str | None = None

    @property
    def size(self) -> int:
        """How many results are on this page."""
        raise NotImplementedError


class GrepResult(PagedResult, kw_only=True):
    """`total` counts matching lines, or files in the modes "files" and "unmatched"."""

    matches: list[Match]  # empty in the "files" and "counts" modes
    files: list[FileMatches]  # the files on this page, in order
    total_files: int
    engine: EngineName
    excluded: list[Exclusion] = []  # the kinds of file that were out of scope
    absent_elsewhere: bool = False  # with `deep_hints`: those files have no match either
    files_read: int = 0
    scan_reason: str | None = None  # why the index did not answer, or only in part
    definitions: list[Definition] = []  # with `symbols`: where names are defined, without text
    definition_counts: dict[str, Count] = {}  # by name
    skipped_tests: int = 0  # what `skip_tests` took from the total
    excerpts: list[Excerpt] = []  # the most relevant first
    folders: list[Folder] = []  # with `overview`: those with the most matches
    is_short_page: bool = False

    @property
    def size(self) -> int:
        return len(self.matches or self.files)


class GlobResult(PagedResult, kw_only=True):
    paths: list[str]
    git_status: dict[str, GitStatus] = {}  # for the paths on this page that have one
    engine: EngineName
    scan_reason: str | None = None

    @property
    def size(self) -> int:
        return len(self.paths)


class Hit(Record):
    path: str
    is_dir: bool
    score: float
    line_number: int | None = None  # from a query such as `file.py:42`
    git_status: GitStatus | None = None


class SearchResult(PagedResult, kw_only=True):
    hits: list[Hit]

    @property
    def size(self) -> int:
        return len(self.hits)


class CodeHit(Record, kw_only=True):
    """A definition, or a passage outside any, that answers a search by words."""

    path: str
    start_line: int
    end_line: int
    symbol: Symbol | None = None
    text: str  # the whole of a short one, with its comment, or else its best lines
    line_numbers: list[int]  # of each line of `text`
    score: float  # comparable only within one result


class CodeResult(Result, kw_only=True):
    hits: list[CodeHit]  # best first
    excerpts: list[Excerpt] = []  # from the hits' files: the next best source, and helpers
    missing: list[str] = []  # the query's words that are in no file
    is_weak: bool = False  # even the best hit's file lacks the query's rarer words
    engine: EngineName
    files_read: int = 0


class DefinitionResult(Result, kw_only=True):
    definitions: list[Definition]  # best first, for each name in turn
    excerpts: list[Excerpt] = []  # comments, and the code around a `path:line`
    # The rest come with `related`.
    helpers: list[Excerpt] = []  # the constants and small functions that the definitions use
    uses: list[Use] = []  # the short list, or with `uses="all"` a page of them all
    imports: list[Use] = []  # with `uses="all"`: the page's lines that import or declare the name
    next_cursor: str | None = None
    use_counts: list[UseCount] = []  # for each name
    test_files: list[TestFile] = []
    implementations: list[Implementation] = []
    callers: list[Use] = []  # the short list: certain uses first, and source before tests
    caller_counts: dict[str, Count] = {}  # certain and possible uses, by bare name
    test_doubles: int = 0  # in `total`, but not in `definitions`


class OutlineResult(Result, kw_only=True):
    """`total` counts a file's symbols, or a folder's files."""

    path: str
    symbols: list[Symbol] = []  # in the order of the file
    is_folder: bool = False
    languages: dict[str, int] = {}
    folders: list[Folder] = []
    main_files: list[MainFile] = []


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
