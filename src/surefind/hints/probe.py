"""Searching again with other arguments, so that a hint suggests only a call that works."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import takewhile
from typing import Any, Generic, TypeVar

from msgspec.structs import replace

from ..cancel import Budget
from ..engine.request import Selection
from ..errors import PathError, PatternError
from ..options import GlobOptions, GrepOptions
from ..output.escaping import code
from ..results import Hint
from ..search.context import SearchContext
from ..search.scope import resolve_scopes
from ..search.selection import selection_of
from ..system.paths import relative_to
from . import wording
from .probe_result import FILES_TO_CHOOSE_FROM, ProbeResult
from .wording import Changes

Options = TypeVar("Options", GrepOptions, GlobOptions)

# Of `hint_budget_ms`. The rest is for the reads that are under way, and for wording the hints.
_QUICK_SHARE = 0.5
_DEEP_SHARE = 0.75
_SPARE_SHARE = 0.9
_OVERTIME_SECONDS = 0.005
_BATCH_FILES = 128
_COMMON_FILES = 4000
_FILTERS = {
    "changed_only": False,
    "changed_since": None,
    "definitions_only": False,
    "skip_tests": False,
}
_CHOICES_OF_FILE = frozenset(
    ("hidden", "no_ignore", "follow", "text", "include", "exclude", "types")
)
# A link that leads nowhere, or in a circle, hides no text.
_DEAD_ENDS = (errno.ENOENT, errno.ELOOP)


def hint_budget(context: SearchContext, is_deep: bool) -> Budget:
    """For all the hints of one search."""
    if is_deep:  # they look in other files, whose sweep must not use up their time
        context.engine.refresh()
    share = _DEEP_SHARE if is_deep else _QUICK_SHARE
    return context.budget.at_most(share * context.defaults.hint_budget_ms / 1000)


class HintProbe(Generic[Options]):
    def __init__(
        self, context: SearchContext, options: Options, is_other_tool: bool = False
    ) -> None:
        """With `is_other_tool`, the caller did not make this search, so a hint gives all of it."""
        self._is_other_tool = is_other_tool
        self.context = context
        self.options: Options = options
        self.budget = hint_budget(context, options.deep_hints)
        self._seconds = self.budget.seconds_left() or 0
        self.timed_out = False
        self.shows_absence = True  # all that was tried could be read, and had no match
        self._given: Changes = {}  # what every retry changes besides
        self._names_the_file = False
        self._searched: tuple[str, ...] = ()

    def search(
        self, changes: Changes, keep: int = 0, within: Selection | None = None
    ) -> ProbeResult:
        """What the call finds with these changes. A glob takes a grep's choices of file too."""
        options = self.options
        if not isinstance(options, GrepOptions):
            return self.files(changes)
        if self._is_over():
            return ProbeResult()
        retry = replace(options, **changes, mode="lines", context=0, before=None, after=None)
        try:
            selection = within or self.selection(changes)
            if self._searched and _CHOICES_OF_FILE.issuperset({*changes, *self._given}):
                selection = replace(selection, misses=self._searched)
            hits = self.context.engine.grep(retry, selection, keep, self.budget, check=False)
        except (PatternError, PathError):
            return ProbeResult()
        self.timed_out |= hits.timed_out
        is_whole = all(code in _DEAD_ENDS for _, code in hits.errors)
        self.shows_absence &= is_whole and not hits.tree_changed
        return ProbeResult(hits.paths, sum(hits.counts), "line", hits.timed_out, hits, hits.counts)

    def skip_searched_files(self) -> None:
        """Retries that only let more files in then skip those that the search has read."""
        options, context = self.options, self.context
        if isinstance(options, GrepOptions) and context.resident:
            found = context.engine.candidates(options, self.selection({}), self.budget)
            pairs = zip(found.paths, found.binary, strict=True)
            self._searched = tuple(path for path, has_nul in pairs if has_nul is False)

    def has_match(self, changes: Changes) -> bool:
        """It stops at the first file, and takes the index's word for a very common pattern."""
        options = self.options
        if not isinstance(options, GrepOptions) or self._is_over():
            return False
        retry = replace(options, **changes, mode="lines", max_count=1)
        selection = self.selection(changes)
        most = _COMMON_FILES if self.context.resident else None
        found = self.context.engine.candidates(retry, selection, self.budget, most)
        files = range(len(found.paths))
        batches = (files[start : start + _BATCH_FILES] for start in files[::_BATCH_FILES])
        for batch in takewhile(lambda _: not found.timed_out, batches):
            if found.search(batch, 0, self.budget).paths:
                return True
        self.timed_out |= found.timed_out
        return found.too_many

    def files(self, changes: Changes, most: int = FILES_TO_CHOOSE_FROM) -> ProbeResult:
        """The files that the call would take with these changes."""
        if self._is_over():
            return ProbeResult(is_partial=True)
        try:
            selection = self.selection(changes)
            listing = self.context.engine.list_files(selection, "modified", 0, most, self.budget)
        except (PatternError, PathError):
            return ProbeResult()
        self.timed_out |= listing.timed_out
        is_partial = listing.timed_out or (not listing.total and bool(listing.errors))
        return ProbeResult(sorted(listing.paths), listing.total, "file", is_partial)

    def selection(self, changes: Changes) -> Selection:
        context, own = self.context, self.options.__struct_fields__
        changes = {**self._given, **changes}
        options = replace(self.options, **{k: v for k, v in changes.items() if k in own})
        scopes = context.scopes
        if "path" in changes:
            scopes = resolve_scopes(context.root, context.cwd, options.path)
        selection = selection_of(options, context.cwd, scopes)
        # A repository's own files are no place to look for the project's text.
        skip_vcs = selection.skip_vcs or "hidden" in changes
        # Where no name is left out, a link into the scope only gives a file a second one.
        takes_all = selection.hidden and selection.no_ignore
        return replace(
            selection,
            skip_vcs=skip_vcs,
            follow=changes.get("follow", selection.follow),
            skip_inner_links=takes_all and not (selection.globs or selection.types),
        )

    def offers(self, changes: Changes) -> bool:
        is_known = set(changes).issubset(self.options.__struct_fields__)
        return is_known and wording.is_offered(self.context.dialect, changes)

    def format_path(self, path: str) -> str:
        """A result's path, or an absolute one, as the caller would pass it."""
        absolute = self.context.absolute(path)
        path = relative_to(self.context.cwd, absolute) or absolute
        # Alone, these would mean standard input and a home directory.
        return f"./{path}" if path == "-" or path.startswith("~") else path

    def hint(self, kind: str, finding: str, found: ProbeResult, changes: Changes) -> Hint:
        """`finding` is a sentence in which `{}` stands for the count and a file."""
        file = self.format_path(found.best)
        several = (found.count if found.noun == "file" else len(found.paths)) > 1
        place = (
            found.amount + (", first" if several else "") + (" in" if found.noun == "line" else ":")
        )
        head, _, tail = finding.rpartition("{}")
        if self._names_the_file:
            head, changes = f"In what was left out: {head}", {**changes, "path": (file,)}
        advice, arguments = self.call(changes)
        texts = changes.get("pattern") or changes.get("include")
        return Hint(
            kind,
            f"{head}{place} {code(file)}{tail} {advice}",
            "|".join(texts) if isinstance(texts, tuple) else texts,
            found.count,
            file,
            arguments,
        )

    def call(self, changes: Changes) -> tuple[str, dict[str, Any]]:
        """The call in words and as arguments. No retry applies the filters, so it drops them."""
        dialect, options = self.context.dialect, self.options
        filters = {
            name: off for name, off in _FILTERS.items() if getattr(options, name, off) != off
        }
        whole: dict[str, Any] = {**filters, **({} if self._names_the_file else self._given)}
        whole |= changes
        if self._is_other_tool:
            whole = {
                "pattern": options.pattern,
                **({"path": options.path} if options.path else {}),
                **whole,
            }
        advice = wording.advice(dialect, options, whole, self._is_other_tool)
        return advice, wording.arguments(dialect, options, whole)

    @contextmanager
    def share(self, fraction: float) -> Iterator[None]:
        """Give a step part of the time that is left. Within it, `timed_out` is the step's own."""
        whole = self.budget
        self.budget, self.timed_out = whole.at_most((whole.seconds_left() or 0) * fraction), False
        yield
        self.budget = whole

    @contextmanager
    def given(self, changes: Changes, name_the_file: bool = False) -> Iterator[None]:
        """Add changes to every retry, and to its call unless that is to name the file instead."""
        self._given, self._names_the_file = changes, name_the_file
        yield
        self._given, self._names_the_file = {}, False

    def has_time_to_spare(self) -> bool:
        return (self.budget.seconds_left() or 0) > _SPARE_SHARE * self._seconds

    @contextmanager
    def overtime(self) -> Iterator[None]:
        """A little more time, in which to work out the call for what has been found."""
        budget, timed_out = self.budget, self.timed_out
        if (budget.seconds_left() or 0) < _OVERTIME_SECONDS:
            self.budget = self.context.budget.at_most(_OVERTIME_SECONDS)
        self.timed_out = False
        yield
        self.budget, self.timed_out = budget, timed_out or self.timed_out

    def _is_over(self) -> bool:
        self.timed_out |= self.budget.is_spent()
        return self.timed_out
