"""Paths as dsh's built-in tools write them."""

import os
from collections.abc import Sequence
from functools import cache

from ..path_format import PathFormatter, path_formatter
from ..system.paths import from_directory, openable


def displayed(path: str, cwd: str) -> str:
    """dsh makes an absolute path relative if its text, links unresolved, lies inside `cwd`."""
    if not os.path.isabs(path):
        return path
    inside = os.path.join(os.path.normpath(cwd), "")
    full = os.path.normpath(path)
    if os.path.normcase(os.path.join(full, "")).startswith(os.path.normcase(inside)):
        return full[len(inside) :] or "."
    return path


def dsh_path_formatter(root: str, cwd: str, paths: Sequence[str] = ()) -> PathFormatter:
    """Map a workspace's path to the one that the built-in would show for the same call."""
    as_ripgrep = path_formatter(root, cwd, paths)
    if as_ripgrep is str:
        return str
    if paths and not os.path.isdir(openable(from_directory(cwd, paths[0]))):
        return lambda shown: displayed(as_ripgrep(shown), cwd)

    # A complete result can hold a hundred thousand paths, so only directories are worked out.
    @cache
    def prefix(directory: str) -> str:
        printed = as_ripgrep(directory + "x")[:-1]
        shown = displayed(printed, cwd)
        return "" if shown == "." else os.path.join(shown, "")

    def format_path(shown: str) -> str:
        name = shown.rfind("/") + 1
        return prefix(shown[:name]) + shown[name:]

    return format_path
