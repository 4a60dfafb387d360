"""Finding the submodules that are not checked out."""

import os
from collections.abc import Callable, Iterator

from ..system.paths import relative_to
from .config import settings_in
from .files import read_optional, read_text
from .layout import upward


def empty_submodules(path: str, may_read: Callable[[str], bool]) -> Iterator[str]:
    """Those at, below or around a real path. Each is absolute."""
    top = next((top for top in upward(path) if os.path.lexists(f"{top}/.git")), path)
    for folder in _empty_in(top, may_read):
        if relative_to(path, folder) is not None or relative_to(folder, path):
            yield folder


def _empty_in(top: str, may_read: Callable[[str], bool]) -> Iterator[str]:
    listing = os.path.join(top, ".gitmodules")
    text = (
        read_text(read_optional, listing) if os.path.isfile(listing) and may_read(listing) else b""
    )
    for section, _, key, value in settings_in(text):
        folder = os.path.normpath(os.path.join(top, value))
        if (section, key) != ("submodule", "path") or not relative_to(top, folder):
            continue
        if os.path.islink(folder) or not may_read(folder):
            continue
        if _has_files(folder):
            yield from _empty_in(folder, may_read)
        else:
            yield folder


def _has_files(folder: str) -> bool:
    try:
        return any(name != ".git" for name in os.listdir(folder))
    except (OSError, ValueError):
        return os.path.exists(folder)
