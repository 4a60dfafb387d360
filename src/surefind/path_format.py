"""The paths of a result as ripgrep would print them for the caller's arguments."""

import os
from collections.abc import Callable, Sequence
from functools import cache

from .system import WINDOWS
from .system.paths import from_directory, real_path

PathFormatter = Callable[[str], str]


def path_formatter(root: str, cwd: str, paths: Sequence[str] = ()) -> PathFormatter:
    """Map a workspace's path to the caller's: the `path` it lies under, as typed, then the rest.

    With no `paths` that is relative to `cwd`, with no leading `./`.
    """
    if cwd == root and not WINDOWS and all(map(_is_plain, paths)):
        return str
    cwd = real_path(cwd)

    @cache  # and so worked out only once the search has checked the paths
    def as_typed() -> dict[str, str]:
        # A workspace names a path that goes through a link by the link or by its target.
        named = {from_directory(cwd, path): path for path in paths} or {cwd: ""}
        return {
            os.path.normcase(form(absolute)): path
            for form in (real_path, os.path.normpath)
            for absolute, path in named.items()
        }

    @cache
    def format_path(path: str) -> str:
        full = head = os.path.normpath(os.path.join(root, path))
        while (start := as_typed().get(os.path.normcase(head))) is None:
            head, below = os.path.split(head)
            if not below:
                return full
        rest = full[len(head) :].lstrip(os.sep)
        return os.path.join(start, rest) if rest else start or "."

    return format_path


def _is_plain(path: str) -> bool:
    """Whether it is written as results name it: relative, with no `.`, `..` or extra slash."""
    return {"", ".", ".."}.isdisjoint(path.split("/"))
