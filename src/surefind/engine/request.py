"""What a workspace asks of an engine, once arguments are checked and paths resolved."""

from collections.abc import Sequence

import msgspec

from ..access import Access
from ..options import SearchKind

VCS_FOLDERS = (".git", ".svn", ".hg", ".bzr", ".jj", ".sl")
VCS_GLOBS = tuple(f"!**/{name}{inside}" for name in VCS_FOLDERS for inside in ("", "/**"))
MAX_TERMS = 64
MAX_OCCURRENCES = 2000  # of a term in a file, whose lines are given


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
