"""Searching again with other arguments, so that a hint suggests only a call that works."""

import errno
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from typing import Any, Generic, TypeVar

import msgspec
from msgspec.structs import replace

from ..access.secrets import is_credentials_file
from ..cancel import Budget
from ..engine.base import Hits, LineRange, Selection
from ..errors import PathError, PatternError
from ..options import GlobOptions, GrepOptions
from ..output.escaping import code
from ..output.layout import plural
from ..results import Hint, Match
from ..search.context import SearchContext
from ..search.file_kinds import kind_of
from ..search.selection import resolve_scopes, selection_of
from ..system.paths import relative_to, with_slashes
from .calls import Changes, suggest

Options = TypeVar("Options", GrepOptions, GlobOptions)
Retries = Iterable[list[Hint]]  # each retry's hints; a generator searches only as it is read

# Of `hint_budget_ms`. The rest is for the reads that are under way, and for wording the hints.
_QUICK_SHARE = 0.5
_DEEP_SHARE = 0.75
_SAMPLE_FILES = 200  # enough to choose a good file to name, and to see which words match
_DEAD_ENDS = (errno.ENOENT, errno.ELOOP)  # a link that leads nowhere hides no text
SWITCHES = ("hidden", "no_ignore", "follow")
_CHOICES_OF_FILE = {*SWITCHES, "text", "include", "exclude", "types"}


class Found(msgspec.Struct, frozen=True):
    """What a retry has found. Falsy when empty."""

    counts: dict[str, int] = {}  # by path, as results name it
    noun: str = "line"
    is_partial: bool = False
    unlisted: int = 0  # a listing has only its first files
    hits: Hits | None = None

    def __len__(self) -> int:
        return sum(self.counts.values()) + self.unlisted

    @property
    def best(self) -> str:
        sample = islice(self.counts, _SAMPLE_FILES)
        return min(sample, key=lambda path: ("/." in f"/{path}", kind_of(path)))

    def only(self, paths: Iterable[str]) -> "Found":
        counts = {path: self.counts[path] for path in paths}
        return Found(counts, self.noun, self.is_partial or self.unlisted > 0)

    def matches(self, per_file: int) -> list[Match]:
        files = range(min(len(self.counts), _SAMPLE_FILES))
        ranges = [LineRange(file, 0, per_file) for file in files]
        parts = self.hits.read_lines(ranges) if self.hits else []
        return [match for lines in parts for match in lines.matches]

    def words(self) -> list[str]:
        """Those in and around the matches, the commonest first. None is from credentials."""
        seen: Counter[str] = Counter()
        for match in self.matches(per_file=10):
            for start, end in [] if is_credentials_file(match.path) else match.spans[:3]:
                seen.update(re.findall(r"\w+", match.line[max(start - 80, 0) : end + 80][:500]))
        return [word for word, _ in seen.most_common()]


class Probe(Generic[Options]):
    """The retries of one search. They share a deadline, and go through its engine."""

    def __init__(
        self, context: SearchContext, options: Options, is_other_tool: bool = False
    ) -> None:
        """With `is_other_tool`, the caller did not make this search, so a hint gives all of it."""
        self.context = context
        self.options: Options = options
        self._is_other_tool = is_other_tool
        if options.deep_hints:  # they look in other files, whose sweep must not use up their time
            context.engine.refresh()
        self.budget = hint_budget(context, options.deep_hints)
        self.seconds = self.budget.seconds_left() or 0
        self.unfinished: list[str] = []  # the checks that ran out of time
        self.timed_out = False  # within the check that is under way
        self.shows_absence = True  # all the other files that were tried could be read, in vain
        self.misses: tuple[str, ...] = ()  # files that are known not to match the pattern
        self.switches: Changes = {}  # that every retry turns on, beside its own changes
        self._tried: list[Changes] = []

    def retry(self, kind: str, finding: str, changes: Changes) -> list[Hint]:
        """The hint for these changes, if there are any and they find something."""
        return self.hints(kind, finding, changes, self.search(changes)) if changes else []

    def search(self, changes: Changes, within: Selection | None = None) -> Found:
        """What the call finds with these changes. Nothing, if they have been tried before."""
        changes = {**changes, **self.switches}
        if changes in self._tried:
            return Found()
        self._tried.append(changes)
        if not isinstance(self.options, GrepOptions) or self.budget.is_spent():
            return self.files(changes)
        retry = replace(self.options, **changes, mode="lines", context=0, before=None, after=None)
        is_same_text = _CHOICES_OF_FILE.issuperset(changes)
        misses = self.misses if is_same_text else ()
        with suppress(PatternError, PathError):
            selection = within or self.selection(changes)
            selection = replace(selection, is_retry=True, misses=misses)
            hits = self.context.engine.grep(retry, selection, 0, self.budget)
            self.timed_out |= hits.outcome.timed_out
            is_whole = not hits.outcome.tree_changed and all(
                it in _DEAD_ENDS for _, it in hits.outcome.errors
            )
            self.shows_absence &= is_whole and not (is_same_text and hits.paths)
            counts = dict(zip(hits.paths, hits.counts, strict=True))
            return Found(counts, "line", hits.outcome.timed_out, hits=hits)
        return Found()

    def files(self, changes: Changes, most: int = _SAMPLE_FILES) -> Found:
        """The files that the call would take with these changes."""
        if self.budget.is_spent():
            self.timed_out = True
            return Found(is_partial=True)
        with suppress(PatternError, PathError):
            selection = self.selection(changes)
            got = self.context.engine.list_files(selection, "modified", 0, most, self.budget)
            self.timed_out |= got.outcome.timed_out
            is_partial = got.outcome.timed_out or (not got.total and bool(got.outcome.errors))
            counts = dict.fromkeys(sorted(got.paths), 1)
            return Found(counts, "file", is_partial, got.total - len(counts))
        return Found()

    def selection(self, changes: Changes) -> Selection:
        context, own = self.context, self.options.__struct_fields__
        options = replace(self.options, **{k: v for k, v in changes.items() if k in own})
        scopes = context.scopes
        if "path" in changes:
            scopes = resolve_scopes(context.root, context.cwd, options.path)
        chosen = selection_of(options, context.cwd, scopes)
        takes_all = chosen.hidden and chosen.no_ignore and not (chosen.globs or chosen.types)
        return replace(
            chosen,
            skip_vcs=chosen.skip_vcs or "hidden" in changes,  # `.git` is not the project's text
            follow=changes.get("follow", chosen.follow),  # which a glob has no option for
            skip_inner_links=takes_all,  # they would only give a file a second name
        )

    def offers(self, changes: Iterable[str]) -> bool:
        """Whether the caller's front end has these arguments."""
        is_dsh = self.context.dialect == "dsh"
        known = {"pattern", "path", "include"} if is_dsh else set(self.options.__struct_fields__)
        return known.issuperset(changes)

    def call(self, changes: Changes) -> tuple[str, dict[str, Any]]:
        return suggest(self.context.dialect, self.options, changes, self._is_other_tool)

    def hints(
        self,
        kind: str,
        finding: str,
        changes: Changes,
        found: Found,
        advice: str | None = None,
        named: str = "",
    ) -> list[Hint]:
        """One, if anything was found. A count, a file and a call complete the words of `finding`.

        `named` is a path that those words name already. The call never opens a file of credentials.
        """
        if not found:
            return []
        changes, is_grep = {**changes, **self.switches}, isinstance(self.options, GrepOptions)
        plain = found.only(it for it in found.counts if not (is_grep and self._is_secret(it)))
        file = shown(self.context, best := (plain or found).best)
        amount = "at least " * found.is_partial + plural(len(found), found.noun)
        place = ", first" * (len(found.counts) > 1) + (" in" if found.noun == "line" else ":")
        where = "" if best == named else f"{place} {code(file)}"
        finding = f"{finding} {amount}{where}."
        if not plain:
            return [Hint("credentials", f"{finding} That is a file of credentials.", path=file)]
        lets_secrets_in = len(plain.counts) < len(found.counts) and set(changes) - {"pattern"}
        lets_all_in = set(SWITCHES) <= set(changes) and "path" not in changes
        # A file that is named is searched whatever leaves it out, so that call always works.
        if lets_secrets_in or lets_all_in or not self.offers(changes):
            kept = (name for name in changes if self.offers([name]) and name not in SWITCHES)
            changes = {**{name: changes[name] for name in kept}, "path": (file,)}
        call, arguments = self.call(changes)
        texts = changes.get("pattern") or changes.get("include")
        pattern = "|".join(texts) if isinstance(texts, tuple) else texts
        return [Hint(kind, f"{finding} {advice or call}", pattern, len(found), file, arguments)]

    def _is_secret(self, path: str) -> bool:
        """A file that the caller has named is one that it asked for."""
        named = (scope.display_path for scope in self.context.scopes)
        return is_credentials_file(path) and path not in named


def hint_budget(context: SearchContext, is_deep: bool) -> Budget:
    share = _DEEP_SHARE if is_deep else _QUICK_SHARE
    return context.budget.at_most(share * context.defaults.hint_budget_ms / 1000)


def shown(context: SearchContext, path: str) -> str:
    """A path, absolute or as results name it, as the caller would write it."""
    absolute = context.absolute(path)
    path = relative_to(context.cwd, absolute) or with_slashes(absolute)
    # Alone, these would mean standard input and a home directory.
    return f"./{path}" if path == "-" or path.startswith("~") else path
