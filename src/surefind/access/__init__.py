"""What a caller may be shown. `Access` says which files, and `secrets` which of their lines."""

import os
from collections.abc import Callable
from functools import cached_property

import msgspec

from ..errors import AccessError
from ..system.paths import openable, real_path, relative_to, with_slashes
from .rules import Regexes, Rules, denied_paths, escaped, matcher, regexes

__all__ = ["OPEN", "Access", "Rules", "denied_paths"]


class Access(msgspec.Struct, frozen=True, dict=True, forbid_unknown_fields=True):
    """A file may be shown if it lies in one of the folders, and none of the rules denies it."""

    folders: tuple[str, ...] | None = None  # real paths; None means anywhere
    rules: tuple[Rules, ...] = ()
    # The rest is for a host that can only be asked about one file at a time. A first search fills
    # `seen`, and a second goes without what the host denies. That is not counted, since only files
    # that matched were asked about.
    seen: set[str] | None = None  # gets the absolute path of each file that bears on the answer
    denied_files: tuple[str, ...] = ()
    withheld_files: frozenset[str] = frozenset()  # real paths that are searched, but not read

    @cached_property
    def is_open(self) -> bool:
        return self == OPEN

    @cached_property
    def regexes(self) -> tuple[Regexes, ...]:
        return tuple(map(regexes, self._all_rules))

    def allows(self, absolute_path: str) -> bool:
        """Whether a file's contents may be read for an answer."""
        if self.is_open:
            return True
        is_withheld = self.withheld_files and real_path(absolute_path) in self.withheld_files
        return self.refusal(absolute_path) is None and not is_withheld

    def require(self, absolute_path: str, shown: str) -> None:
        """Raise an error that tells a model what to do, unless the path is allowed."""
        if not self.is_open and (reason := self.refusal(absolute_path)):
            raise AccessError(f"{shown} {reason}")

    def refusal(self, absolute_path: str) -> str | None:
        """Why a path is refused. Rules judge it both as it is written and as it really is."""
        try:
            real = real_path(absolute_path)
        except ValueError:
            return "is not a path"
        if self.folders is not None and all(relative_to(it, real) is None for it in self.folders):
            return (
                "is outside the project, so surefind does not read it. Use the host's own tool, "
                "or ask the user to add the folder to surefind's setting allowedPaths."
            )
        mark = "/" if os.path.isdir(openable(real)) else ""
        if self.seen is not None and not mark:
            self.seen.add(absolute_path)
        for path in {real, os.path.normpath(absolute_path)}:
            marked = os.fsencode(with_slashes(path).rstrip("/") + mark)
            for source, covers in self._matchers:
                if covers(marked):
                    return (
                        f"is denied by a rule in {source}, so surefind does not read it. "
                        "If it is needed, use the host's own tool, or ask the user."
                    )
        return None

    @cached_property
    def _all_rules(self) -> list[Rules]:
        files = Rules("the host's guards", "", tuple(map(escaped, self.denied_files)))
        return [rules for rules in (*self.rules, files) if rules.patterns]

    @cached_property
    def _matchers(self) -> list[tuple[str, Callable[[bytes], bool]]]:
        sources = (rules.source for rules in self._all_rules)
        return list(zip(sources, map(matcher, self.regexes), strict=True))


OPEN = Access()
