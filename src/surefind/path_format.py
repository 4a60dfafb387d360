"""The paths of a result as ripgrep would print them for the caller's arguments."""

import os
from collections.abc import Callable, Sequence
from functools import cache
from typing import TypeVar

from msgspec.structs import replace

from .results import GlobResult, Result
from .system import WINDOWS
from .system.paths import from_directory, real_path

PathFormatter = Callable[[str], str]
AnyResult = TypeVar("AnyResult", bound=Result)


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


def format_paths(result: AnyResult, format_path: PathFormatter) -> AnyResult:
    """The result with each listed record's `path` formatted. A hint's is already the caller's."""
    if format_path is str:
        return result
    skipped = [replace(entry, path=format_path(entry.path)) for entry in result.coverage.skipped]
    changes: dict[str, object] = {
        name: [replace(record, path=format_path(record.path)) for record in records]
        for name in result.__struct_fields__
        if isinstance(records := getattr(result, name), list)
        and name != "hints"
        and all(hasattr(record, "path") for record in records[:1])
    }
    if isinstance(result, GlobResult):
        changes["paths"] = list(map(format_path, result.paths))
        changes["git_status"] = {format_path(p): mark for p, mark in result.git_status.items()}
    return replace(result, coverage=replace(result.coverage, skipped=skipped), **changes)
