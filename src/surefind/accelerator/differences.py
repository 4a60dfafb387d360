"""Where other versions of ripgrep differ from 15.0, whose crates the kernel uses.

Each check passes a run that a difference may touch. It may pass too many, and never too few.
The numbers in comments are ripgrep's issues.
"""

import os
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from ..engine.base import FolderRules, Scope
from ..engine.kernel import Found
from ..engine.versions import known_version
from ..search.context import SearchContext
from ..system.paths import from_directory, relative_to, with_slashes
from ..system.reading import open_regular
from .command import Command, PassThrough, is_callers_own
from .protocol import Request

OTHER_RULES = "rules that this ripgrep reads differently"
_OTHER_FLAG = "a flag that this ripgrep reads differently"

# By major version: the syntax of a glob or an ignore rule that it reads in another way.
_BEFORE_15 = [
    rb"\A\xef\xbb\xbf",  # a byte order mark (2177)
    rb"\{[^}\n]*\{",  # nested braces (3048)
    rb"\[[!^]?+\]?+[^\]\n]*$",  # a class that is not closed
    rb"\.[/ \t\r]*$",  # a name that ends in a dot (2990)
]
_RULE_SYNTAX = {
    13: [*_BEFORE_15, rb"\\/\s*$"],  # an escaped final slash (2236)
    14: _BEFORE_15,
    16: [
        rb"\[[!^]|\[[^\n]*(?:\[:|/[^\n\[]*\]|[ -.]-[^\n\[]*\])",  # a class with a slash or a name
        rb"(?:[\t\v\f]|\r.|\\ +|\xc2[\x85\xa0]|[\xe1-\xe3][\x80\x81\x9a].) *\r?$",  # final space
    ],
}
_EXCLUDES_FILE = re.compile(rb"(?im)^\s*excludesfile\s*=[ \t]*(.*)")
# Likewise, for the value of git's `core.excludesFile`.
_EXCLUDES_SYNTAX = {13: rb'["\s]|^$', 16: rb'[^"]~|~[^/\\]'}
_NOT_IN_13 = {"--no-byte-offset", "--hyperlink-format", "--hostname-bin"}


class Ripgrep:
    """The ripgrep program of one run, by what its `--version` and `--type-list` print."""

    def __init__(self, request: Request) -> None:
        title = (request.version or "").partition("\n")[0].strip()[:80]
        if (version := known_version(title)) is None:
            raise PassThrough("an unknown version of ripgrep", title)
        self._request = request
        self._version, self._major = version, version[0]
        self.has_same_words = version >= (14, 0)  # --word-regexp was rewritten (2623)
        self.hides_final_dots = version >= (16, 0)  # before, a name such as `.a.` was not hidden
        self.counts_every_file = version >= (15, 0)  # in the summary of --json (3178)

    def type_globs(self, names: Sequence[str]) -> tuple[str, ...]:
        """Nearly every release changes some file types, so its own list is used."""
        lines = self._request.type_list.splitlines() if names else []
        types = {name: globs for name, _, globs in (line.partition(": ") for line in lines)}
        if unknown := set(names) - set(types):
            raise PassThrough("a bad pattern, glob or path", f"unknown file type {min(unknown)}")
        globs = tuple(glob for name in names for glob in types[name].split(", "))
        if self.hides_final_dots and any(glob.endswith(("*", "?", ".")) for glob in globs):
            raise PassThrough(OTHER_RULES, "the type can match a name that ends in a dot")
        return globs

    def check_arguments(self, command: Command) -> None:
        if _has_other_syntax(self._major, *map(os.fsencode, command.globs)):
            raise PassThrough(OTHER_RULES, "a glob")
        if not command.no_ignore:
            self._check_git_config()
        if self._major == 13 and (flag := _differs_in_13(command)):
            raise PassThrough(_OTHER_FLAG, flag)
        threads = "0" if self._request.threads is None else self._request.threads
        if self._major >= 16 and not re.fullmatch(r"[0-9]{1,9}", threads):
            raise PassThrough(_OTHER_FLAG, "RIPGREP_THREADS")

    def check_rules(
        self, command: Command, context: SearchContext, scope: Scope, candidates: Found
    ) -> None:
        """Check the ignore rules that apply in one of the command's folders."""
        if self.hides_final_dots and not command.hidden:
            listed = "/".join(["", *candidates.paths, ""])
            if "./" in listed and re.search(r"/\.[^/]*\./", listed):
                raise PassThrough(OTHER_RULES, "a hidden name that ends in a dot")
        has_siblings = sum(it.is_dir for it in context.scopes) > 1
        # Before 15.2, a folder can be judged by the path of another (3320). With several threads
        # 15.0 and 15.1 race, and the right answer is among the outcomes.
        mixes_folders = has_siblings and self._version < (15, 2)
        mixes_folders &= self._major < 15 or command.has_one_thread
        if self._major == 15 and not mixes_folders:
            return
        global_rules, folders = (b"", []) if command.no_ignore else candidates.files.ignore_rules()
        parents = list(_parent_rules(folders, scope))
        if self._misreads_parents(parents, scope, mixes_folders):
            raise PassThrough(OTHER_RULES, "in a folder above the search")
        if self._misreads_absolute_path(command, context.cwd, scope, global_rules):
            raise PassThrough(OTHER_RULES, "with an absolute path")
        if _has_other_syntax(self._major, global_rules, *(text for text, _ in parents)):
            raise PassThrough(OTHER_RULES, "in a folder above the search, or the global rules")
        for folder, is_repository, texts in folders:
            # Before 15, a Jujutsu repository has no git rules (2842).
            is_other = self._major < 15 and is_repository and not os.path.exists(f"{folder}/.git")
            if is_other and relative_to(folder, scope.canonical_path) is not None:
                raise PassThrough(OTHER_RULES, folder)
            is_other = is_other or _has_other_syntax(self._major, *texts)
            if is_other and relative_to(scope.canonical_path, folder) is not None:
                raise PassThrough(OTHER_RULES, folder)

    def _misreads_parents(
        self, parents: list[tuple[bytes, list[str]]], scope: Scope, mixes_folders: bool
    ) -> bool:
        """Before 15, a parent folder's rules are matched with a wrong path (829, 1757)."""
        typed = with_slashes(scope.argument_path)
        if self._major == 14 and typed in (".", "./.") and parents:
            return True  # it drops the dot from a hidden name (3173)
        is_right = self._major >= 15
        if self._major == 13:
            is_right = typed.rstrip("/") in ("", ".", with_slashes(scope.canonical_path))
        if is_right and not mixes_folders:
            return False
        # The wrong path still starts with the scope's, except an absolute one in 13.
        starts_elsewhere = self._major == 13 and os.path.isabs(scope.argument_path) and not is_right
        return any(
            _may_match_below(parts, [] if starts_elsewhere else way)
            for text, way in parents
            for parts in _rules_with_folders(text)
        )

    def _misreads_absolute_path(
        self, command: Command, cwd: str, scope: Scope, global_rules: bytes
    ) -> bool:
        """Globs and global rules see a path with the working directory cut from its start."""
        if not os.path.isabs(typed := scope.argument_path):
            return False
        if self._major < 15:  # it is not cut for global rules (3179)
            above = with_slashes(cwd).split("/")
            return any(
                parts[0] != "**" or any(_may_match_name(parts[1], name) for name in above)
                for parts in _rules_with_folders(global_rules)
            )
        # 16 cuts only whole names, and not all of a path.
        overlaps = typed.startswith(cwd) or cwd.startswith(typed)
        is_cut_oddly = overlaps and relative_to(cwd, typed) is None
        return self._major >= 16 and is_cut_oddly and bool(command.globs or global_rules)

    def _check_git_config(self) -> None:
        """Check that it takes the global rules from the same file as the kernel."""
        if self._version >= (15, 2):  # it reads two more files (3275)
            system = self._request.system_git_config or "/etc/gitconfig"
            for path in filter(None, [os.environ.get("GIT_CONFIG_GLOBAL"), system]):
                if _excludes_setting(from_directory(self._request.cwd, path)) is not None:
                    raise PassThrough(OTHER_RULES, f"core.excludesFile in {path}")
        if syntax := _EXCLUDES_SYNTAX.get(self._major):
            home = os.path.expanduser("~")
            xdg = os.environ.get("XDG_CONFIG_HOME") or f"{home}/.config"
            for path in (f"{home}/.gitconfig", f"{xdg}/git/config"):
                if (value := _excludes_setting(path)) is not None and re.search(syntax, value):
                    raise PassThrough(OTHER_RULES, f"core.excludesFile in {path}")


def _differs_in_13(command: Command) -> str | None:
    """13 has another argument parser, and sorts each folder apart (2243)."""
    names = command.names
    if command.sort == "modified" or (command.sort != "none" and command.sort_is_reversed):
        return "--sort"
    if command.unrestricted and names & {"--ignore", "--no-hidden"}:
        return "--unrestricted with its opposite"  # 1376
    if len(command.patterns) > 1 and any("(?" in pattern for pattern in command.patterns):
        return "inline flags with several patterns"  # 2480
    if command.needs_config:
        return "a pattern or --files in the config file"
    if command.has_doubled_equals:
        return "a value that starts with ="
    if command.mode == "files":  # ripgrep does not run, and so cannot refuse these
        return min(names & {*_NOT_IN_13, "--json", "-e", "--regexp"}, default=None)
    return None


def _excludes_setting(path: str) -> bytes | None:
    if is_callers_own(path):
        raise PassThrough(OTHER_RULES, path)
    try:
        with open_regular(path) as file:
            found = _EXCLUDES_FILE.search(file.read())
    except OSError:
        return None
    return found[1] if found else None


def _parent_rules(folders: list[FolderRules], scope: Scope) -> Iterator[tuple[bytes, list[str]]]:
    """The text of each ignore file that applies from above, with the names that lead down."""
    path = with_slashes(scope.canonical_path)
    above = sorted((it for it in folders if path.startswith(with_slashes(it[0]))), reverse=True)
    in_reach_of_git = True  # its rules stop at the top of the nearest repository
    for folder, is_repository, texts in above:
        if way := relative_to(folder, path):
            applying = texts if in_reach_of_git else texts[:2]
            yield from ((text, way.split("/")) for text in applying if text)
        in_reach_of_git &= way is None or not is_repository


@lru_cache(maxsize=64)
def _rules_with_folders(text: bytes) -> list[list[str]]:
    """The rules that look at more than a name, each split into its parts."""
    found = []
    for line in text.decode(errors="replace").split("\n"):
        rule = line.rstrip().removeprefix("!").rstrip("/")
        if not rule.startswith("#") and re.search(r"\[[!^]|[{\[\\].*/|/.*[{\\]", rule):
            found.append(["**", "*"])  # it may hide a slash
        elif not rule.startswith("#") and "/" in rule.removeprefix("**/"):
            found.append(rule.removeprefix("/").split("/"))
    return found


def _may_match_name(part: str, name: str) -> bool:
    return part == name or any(wildcard in part for wildcard in "*?[")


def _may_match_below(parts: list[str], way: list[str]) -> bool:
    fixed = parts[: parts.index("**")] if "**" in parts else parts
    return (fixed != parts or len(parts) > len(way)) and all(map(_may_match_name, fixed, way))


@lru_cache(maxsize=4096)
def _has_other_syntax(major: int, *texts: bytes) -> bool:
    rules = [re.sub(rb"(?m)^#.*", b"", text) for text in texts]
    return any(re.search(it, text, re.M) for it in _RULE_SYNTAX.get(major, ()) for text in rules)
