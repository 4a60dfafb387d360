"""Each search's options, declared once.

The protocol's params, the MCP schemas, the command line's flags and the checks all derive from
these classes. A new option is named here, in `Workspace`'s signature, and where it takes effect.
"""

from functools import partial
from typing import Annotated, Generic, Literal, TypeVar

from .. import limits
from ..results import GlobResult, GrepResult, PagedResult, SearchResult
from .declaration import ForModel, Options
from .declaration import Option as Option
from .declaration import Texts as Texts
from .declaration import fields as fields
from .globs import as_one_glob, model_globs, split_globs

GrepMode = Literal["lines", "files", "counts", "unmatched"]
GlobOrder = Literal["modified", "newest", "path", "frecency"]
UseList = Literal["some", "all"]
SearchKind = Literal["files", "dirs", "mixed"]
# The front end that a call came through, whose arguments a hint must use.
Dialect = Literal["python", "protocol", "mcp", "cli", "dsh"]
Page = TypeVar("Page", bound=PagedResult)

OFFERED = ForModel()  # to a model, just as it is declared
_CURSOR = Option("From the previous page", "--cursor", model=OFFERED, per_page=True)
_DEEP_HINTS = Option("When nothing matches, also look in what was left out", per_page=True)
_SCOPE = "File or directory; default is the project"
_CONTEXT_HELP = (
    "Exactly this many lines around each match, and no other source; 0 gives the matches alone. "
    "Leave it out to get the functions around them"
)


def _switch(help: str, flags: str, overrides: str = "") -> Option:
    return Option(help, flags, overrides=overrides, model=OFFERED)


def _context(help: str, flags: str, model: ForModel | None = None) -> Option:
    return Option(help, flags, most=limits.MAX_CONTEXT_LINES, model=model)


def _limit(model_default: int) -> Option:
    return Option(
        "Results on a page",
        "--limit",
        least=1,
        most=limits.MAX_PAGE,
        model=ForModel(model_default, 1000),
        per_page=True,
    )


_globs = partial(Option, least=1, most=limits.MAX_GLOB_BYTES, is_pattern=True)


class ScopedOptions(Options, frozen=True, kw_only=True):
    path: Annotated[Texts, Option(_SCOPE, model=OFFERED)] = ()
    time_budget_ms: Annotated[
        int | None, Option("Stop then, with what was found", "--time-budget-ms", per_page=True)
    ] = None


class PagedOptions(ScopedOptions, Generic[Page], frozen=True, kw_only=True):
    changed_only: Annotated[bool, _switch("Only files that git sees as changed", "--changed")] = (
        False
    )
    changed_since: Annotated[
        str | None,
        Option(
            "Only files that differ from the merge base with this git ref",
            "--changed-since",
            "REF",
            least=1,
            model=OFFERED,
        ),
    ] = None
    limit: Annotated[int | None, _limit(100)] = 100
    cursor: Annotated[str | None, _CURSOR] = None
    deep_hints: Annotated[bool, _DEEP_HINTS] = False

    @property
    def filters_by_status(self) -> bool:
        return self.changed_only or self.changed_since is not None


_Include = Annotated[
    Texts,
    _globs("A glob, such as *.{ts,tsx}", "-g --glob", "GLOB", model=ForModel(several=split_globs)),
]
_Exclude = Annotated[
    Texts,
    _globs(
        "Globs to leave out, such as docs,*.gen.ts",
        "--exclude",
        "GLOB",
        model=ForModel(several=model_globs),
    ),
]
_SkipTests = Annotated[bool, _switch("Leave out test files", "--skip-tests")]


class GrepOptions(PagedOptions[GrepResult], frozen=True, kw_only=True):
    pattern: Annotated[
        Texts,
        Option(
            "ripgrep regex",
            "-e --regexp",
            "REGEX",
            most=limits.MAX_PATTERN_BYTES,
            is_pattern=True,
            model=OFFERED,
        ),
    ]
    ignore_case: Annotated[bool, _switch("Ignore case", "-i --ignore-case", "smart_case")] = False
    smart_case: Annotated[
        bool,
        Option("Ignore case if there is no capital", "-S --smart-case", overrides="ignore_case"),
    ] = False
    fixed_string: Annotated[bool, _switch("The pattern is plain text", "-F --fixed-strings")] = (
        False
    )
    whole_word: Annotated[bool, _switch("Match whole words", "-w --word-regexp")] = False
    multiline: Annotated[bool, _switch("Let a match span lines", "-U --multiline")] = False
    invert: Annotated[bool, _switch("The lines that do not match", "-v --invert-match")] = False
    include: _Include = ()
    exclude: _Exclude = ()
    skip_tests: _SkipTests = False
    types: Annotated[Texts, _globs("A file type, such as py or rust", "-t --type", "TYPE")] = ()
    hidden: Annotated[bool, _switch("Search hidden files", "-. --hidden")] = False
    no_ignore: Annotated[bool, _switch("Search ignored files", "--no-ignore")] = False
    follow: Annotated[bool, _switch("Follow symbolic links", "-L --follow")] = False
    text: Annotated[
        bool, Option("Search binary files", "-a --text", model=OFFERED, protocol_key="binaryAsText")
    ] = False
    encoding: Annotated[
        str | None, Option("Of the files, such as gbk", "-E --encoding", least=1, model=OFFERED)
    ] = None
    context: Annotated[
        int | None,
        _context("Lines around each match", "-C --context", ForModel(most=100, help=_CONTEXT_HELP)),
    ] = None
    before: Annotated[int | None, _context("Lines before each match", "-B --before-context")] = None
    after: Annotated[int | None, _context("Lines after each match", "-A --after-context")] = None
    max_count: Annotated[int | None, Option("Matching lines in each file", "-m --max-count")] = None
    mode: Annotated[
        GrepMode,
        Option(
            "unmatched lists the files with no match",
            (
                ("files", "-l --files-with-matches", "Only the paths"),
                ("counts", "-c --count", "Each file's number of matching lines"),
                ("unmatched", "--files-without-match", "The files with no match"),
            ),
            model=OFFERED,
        ),
    ] = "lines"
    definitions_only: Annotated[
        bool, _switch("Only lines that define something", "--definitions")
    ] = False
    skip_bad_paths: Annotated[
        bool, Option("Report one bad path among several as unread, and search the others")
    ] = False
    limit: Annotated[int | None, _limit(100)] = 250
    annotate: Annotated[bool, Option("Mark git status and definitions", per_page=True)] = True
    symbols: Annotated[
        bool, Option("Name the definition around each match", "--symbols", per_page=True)
    ] = False
    auto_context: Annotated[
        bool, Option("Give context when there are three matches or fewer", per_page=True)
    ] = False
    excerpts: Annotated[
        bool, Option("Give the source of the definitions that matter most", per_page=True)
    ] = False
    overview: Annotated[
        bool, Option("Past one page, count by folder, and put the most counts first", per_page=True)
    ] = False
    short_page: Annotated[
        bool, Option("Past one page, start with a few of the most relevant lines", per_page=True)
    ] = False

    @property
    def lines_before(self) -> int:
        return (self.context or 0) if self.before is None else self.before

    @property
    def lines_after(self) -> int:
        return (self.context or 0) if self.after is None else self.after

    @property
    def has_context(self) -> bool:
        """Whether the caller chose the lines around a match, even if it chose none."""
        return (self.context, self.before, self.after) != (None, None, None)


class GlobOptions(PagedOptions[GlobResult], frozen=True, kw_only=True):
    pattern: Annotated[
        str, _globs("Such as *.py or src/**/test_*", model=ForModel(several=as_one_glob))
    ]
    order: Annotated[
        GlobOrder,
        Option("modified is oldest first", "--order", model=ForModel("frecency")),
    ] = "modified"
    annotate: Annotated[bool, Option("Mark git status", per_page=True)] = True


class SearchOptions(PagedOptions[SearchResult], frozen=True, kw_only=True):
    query: Annotated[
        str, Option("Words of the name or path", most=limits.MAX_FUZZY_QUERY_BYTES, model=OFFERED)
    ]
    path: Annotated[Texts, Option(_SCOPE, "--path", model=OFFERED)] = ()
    kind: Annotated[SearchKind, Option("What to find", "--kind", model=OFFERED)] = "files"
    limit: Annotated[int | None, _limit(20)] = 20


class DefinitionOptions(ScopedOptions, frozen=True, kw_only=True):
    name: Annotated[
        Texts,
        Option(
            "Names or places, not a regex: load, or load|Model.save|src/app.py:120",
            least=1,
            most=limits.MAX_FUZZY_QUERY_BYTES,
            is_pattern=True,
            model=ForModel(several=list),
        ),
    ]
    limit: Annotated[int | None, _limit(5)] = 5
    related: Annotated[bool, Option("Add comments, helpers and uses, and count test doubles")] = (
        False
    )
    uses: Annotated[
        UseList,
        Option(
            "all lists every use and import, as for a rename",
            "--uses",
            "WHICH",
            model=OFFERED,
        ),
    ] = "some"
    cursor: Annotated[str | None, _CURSOR] = None
    deep_hints: Annotated[bool, _DEEP_HINTS] = False


class OutlineOptions(ScopedOptions, frozen=True, kw_only=True):
    path: Annotated[Texts, Option("A source file or a folder", model=OFFERED)]


class CodeOptions(ScopedOptions, frozen=True, kw_only=True):
    include: _Include = ()
    exclude: _Exclude = ()
    skip_tests: _SkipTests = False
    query: Annotated[
        str,
        Option(
            "Words, a question, or a bug report with its stack trace",
            least=1,
            most=limits.MAX_CODE_QUERY_BYTES,
            model=OFFERED,
        ),
    ]
    limit: Annotated[int, Option("Hits", "--limit", least=1, most=100, model=ForModel(6))] = 10
