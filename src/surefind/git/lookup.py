"""The result of looking up the git status of some paths."""

import json
import os
from collections import defaultdict
from collections.abc import Sequence

import msgspec

from ..results import GitStatus

OUT_OF_TIME = "the time budget ran out"
_MAX_NAMED = 3


class UndecidedError(Exception):
    """A status cannot be determined, although nothing is damaged."""


class StatusLookup(msgspec.Struct):
    """A path that is in none of the three is clean or ignored."""

    statuses: dict[str, GitStatus] = {}
    unknown: dict[str, str] = {}  # why each one's status is unknown
    outside: list[str] = []  # in no repository

    def mark_unknown(self, paths: Sequence[str], reason: str) -> None:
        for path in paths:
            self.statuses.pop(path, None)
            self.unknown[path] = reason

    def with_given_paths(self, paths: Sequence[str], real_paths: dict[str, str]) -> "StatusLookup":
        """From real paths back to those that were asked about."""
        if not real_paths:
            return self
        outside = set(self.outside)
        pairs = [(path, real_paths.get(path, path)) for path in paths]
        return StatusLookup(
            {path: self.statuses[real] for path, real in pairs if real in self.statuses},
            {path: self.unknown[real] for path, real in pairs if real in self.unknown},
            [path for path, real in pairs if real in outside],
        )

    def warnings(self) -> list[str]:
        """One for each reason, naming a few of its files."""
        names: defaultdict[str, list[str]] = defaultdict(list)
        for path, reason in self.unknown.items():
            names[reason].append(os.path.basename(path))
        return [f"no git status for {_some(files)}: {reason}" for reason, files in names.items()]


def _some(names: list[str]) -> str:
    """A name that could pass for words of the warning is a JSON string."""
    rest, first = len(names) - _MAX_NAMED, names[:_MAX_NAMED]
    shown = (it if it.isprintable() and " " not in it else json.dumps(it) for it in first)
    return ", ".join(shown) + (f" and {rest} more" if rest > 0 else "")
