"""Which tree a search belongs to, so that every way into a tree reaches one index."""

import os
from collections.abc import Sequence
from functools import lru_cache

from ..system.paths import from_directory, openable, real_path

_real_home = lru_cache(maxsize=1)(real_path)


def common_ancestor(cwd: str, paths: Sequence[str]) -> str:
    """The deepest path that holds all of `paths`, or `cwd` if they do not all exist."""
    try:
        reals = [real_path(from_directory(cwd, path), strict=True) for path in paths]
        return os.path.commonpath(reals or [cwd])
    except (OSError, ValueError):
        return cwd  # its workspace says what is wrong with the path


def repository(path: str) -> str | None:
    """The top of the work tree around `path`. A submodule belongs to its superproject."""
    found = None
    # A repository of dotfiles does not make the whole home directory one project.
    home = _real_home(os.path.expanduser("~"))
    while path != home and (parent := os.path.dirname(path)) != path:
        marker = openable(os.path.join(path, ".git"))
        if os.path.exists(marker):
            found = path
            if not _is_submodule(marker):
                break
        path = parent
    return found


def is_within(path: str, directory: str) -> bool:
    return path == directory or path.startswith(os.path.join(directory, ""))


def is_wide(folder: str) -> bool:
    """Whether it holds the home directory or a whole drive, which makes it no project."""
    home = real_path(os.path.expanduser("~"))
    return is_within(home, folder) or folder == os.path.dirname(folder)


def _is_submodule(marker: str) -> bool:
    if not os.path.isfile(marker):
        return False
    try:
        with open(marker, "rb") as file:
            parts = file.readline(4096).strip().split(b"/")
    except OSError:
        return False
    return b"modules" in parts[:-1] and parts[-2] != b"worktrees"
