"""How a caller spells the paths in a result: as ripgrep would print them for its arguments."""

import os
from collections.abc import Callable, Sequence
from functools import cache

from .system import WINDOWS
from .system.paths import from_directory, real_path


def path_formatter(root: str, cwd: str, paths: Sequence[str] = ()) -> Callable[[str], str]:
    """Map a workspace's path to the caller's: the `path` it lies under, as typed, then the rest.

    With no `paths` that is relative to `cwd`, with no leading `./`.
    """
    if cwd == root and not paths and not WINDOWS:
        return str
    cwd = real_path(cwd)
    # A workspace names a path that goes through a link by the link or by its target.
    named = {from_directory(cwd, path): path for path in paths} or {cwd: ""}
    typed = {
        os.path.normcase(spelling(absolute)): path
        for spelling in (real_path, os.path.normpath)
        for absolute, path in named.items()
    }

    @cache
    def format_path(shown: str) -> str:
        full = head = os.path.normpath(os.path.join(root, shown))
        while (start := typed.get(os.path.normcase(head))) is None:
            head, below = os.path.split(head)
            if not below:
                return full
        rest = full[len(head) :].lstrip(os.sep)
        return os.path.join(start, rest) if rest else start or "."

    return format_path
