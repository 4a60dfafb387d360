"""Finding repositories: the one that git finds from a path's directory, and absent submodules."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from ..system import WINDOWS
from ..system.paths import openable, real_path, relative_to, without_prefix
from ..system.reading import access
from .config import settings_in, working_layout
from .files import FileCache, read_optional, read_text
from .layout import Layout, upward
from .repository import Repository

_MAX_REPOSITORIES = 256

Location = tuple[Repository | None, str]  # with a real path; a directory's ends in a separator


class Repositories:
    """Not thread-safe."""

    def __init__(self) -> None:
        self._cache: dict[str, tuple[FileCache[Layout | None], Repository | None]] = {}

    @property
    def memory_bytes(self) -> int:
        return sum(known.memory_bytes for _, known in list(self._cache.values()) if known)

    def at(self, prefix: str) -> Repository | None:
        """The repository of the `.git` in a directory, whose path ends in a separator."""
        if prefix not in self._cache:
            if len(self._cache) >= _MAX_REPOSITORIES:
                del self._cache[next(iter(self._cache))]
            self._cache[prefix] = FileCache(partial(working_layout, os.path.dirname(prefix))), None
        derived, repository = self._cache[prefix]
        layout = derived.get()
        if layout != (repository and repository.layout):
            repository = layout and Repository(layout)
            self._cache[prefix] = derived, repository
        return repository

    def locate(self, path: str, locations: dict[str, Location]) -> Location:
        """A file's repository and real path. `locations` remembers directories for one search."""
        if WINDOWS:
            path = _as_on_disk(path)
        directory, _, name = path.rpartition(os.sep)
        repository, real = locations.get(directory) or self._locate_directory(directory, locations)
        real += name
        # `core.worktree` can put the working tree elsewhere.
        return repository if repository and real.startswith(repository.prefix) else None, real

    def around(self, directory: str, locations: dict[str, Location]) -> Repository | None:
        """The repository that holds a real directory."""
        prefix = os.path.join(directory, "")
        found = self.at(prefix) or self._locate_directory(directory, locations)[0]
        return found if found and prefix.startswith(found.prefix) else None

    def _locate_directory(self, directory: str, locations: dict[str, Location]) -> Location:
        """Resolve it from the top down."""
        missing = []
        while directory not in locations:
            parent, separator, name = directory.rpartition(os.sep)
            if not separator:  # the file system's root, or a drive
                real = directory + os.sep
                locations[directory] = self._marked(real), real
                break
            missing.append((directory, name))
            directory = parent
        repository, real = locations[directory]
        for directory, name in reversed(missing):
            real += name
            is_alias = not WINDOWS and (name in ("", ".", "..") or os.path.islink(real))
            if is_alias and (target := os.path.realpath(real)) != real:
                repository, real = self._locate_directory(target.rstrip(os.sep), locations)
            else:
                real += os.sep
                repository = self._marked(real) or repository
            locations[directory] = repository, real
        return repository, real

    def _marked(self, prefix: str) -> Repository | None:
        return self.at(prefix) if access(prefix + ".git", os.F_OK) else None


def _as_on_disk(path: str) -> str:
    """Windows accepts any letter case, short names and a `\\\\?\\` prefix."""
    with suppress(OSError, ValueError):
        if not os.path.islink(openable(path)):
            return real_path(path)
    directory, name = os.path.split(without_prefix(path))
    return os.path.join(_as_on_disk(directory), name) if name else directory


def empty_submodules(path: str, may_read: Callable[[str], bool]) -> Iterator[str]:
    """The absolute paths of those that are not checked out, at, below or around a real path."""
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
