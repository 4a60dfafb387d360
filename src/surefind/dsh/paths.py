"""Paths as dsh's built-in tools format and sample them."""

import os
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import islice, zip_longest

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


def dsh_path_formatter(root: str, cwd: str, path: str | None) -> PathFormatter:
    """Map a workspace's path to the one that the built-in would show for the same call."""
    as_ripgrep = path_formatter(root, cwd, [path] if path else [])
    if as_ripgrep is str:
        return str
    if path and not os.path.isdir(openable(from_directory(cwd, path))):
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


def sample(paths: Sequence[str], root: str, size: int) -> tuple[list[int], int, int]:
    """Take `size` paths in turn from each entry of `root`.

    Returns their positions, grouped by entry, then how many entries have one and how many exist.
    """
    inside = os.path.join(root, "")
    groups: dict[str, list[int]] = {}
    for position, path in enumerate(paths):
        entry = path.removeprefix(inside).lstrip(os.sep).partition(os.sep)[0]
        groups.setdefault(entry, []).append(position)
    turns = (
        entry
        for turn in zip_longest(*groups.values())
        for entry, position in zip(groups, turn, strict=True)
        if position is not None
    )
    taken = Counter(islice(turns, size))
    positions = [position for entry, count in taken.items() for position in groups[entry][:count]]
    return positions, len(taken), len(groups)
