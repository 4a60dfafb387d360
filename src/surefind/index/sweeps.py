"""The last sweeps of a tree, so that searches which arrive together share one.

A sweep that began after a search did has seen every write that the search must see.
"""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

_REMEMBERED = 16


class Sweep(NamedTuple):
    directories: Sequence[str]  # from the root, each with all that is below it
    name_globs: Sequence[str] | None  # of the files that are compared; None for all

    def covers(self, other: "Sweep") -> bool:
        has_names = self.name_globs is None or (
            other.name_globs is not None and set(other.name_globs) <= set(self.name_globs)
        )
        return has_names and all(
            any(not top or f"{directory}/".startswith(f"{top}/") for top in self.directories)
            for directory in other.directories
        )


class SweepLog:
    """`begun` can be read at any time. The rest is used under the tree's lock."""

    def __init__(self) -> None:
        self.begun = 0
        self._finished: deque[tuple[int, Sweep]] = deque(maxlen=_REMEMBERED)

    def begin(self) -> int:
        self.begun += 1
        return self.begun

    def finish(self, number: int, sweep: Sweep) -> None:
        self._finished.append((number, sweep))

    def has_covered(self, wanted: Sweep, begun_before: int) -> bool:
        """Whether one that began after the first `begun_before` has done all of `wanted`."""
        return any(number > begun_before and done.covers(wanted) for number, done in self._finished)
