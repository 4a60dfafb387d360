"""What a sweep of a tree compares, so that searches which arrive together share one.

A sweep that began after a search did has seen every write that the search must see.
"""

from collections.abc import Sequence
from typing import NamedTuple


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
