"""From the paths that a caller names to the scopes that an engine searches."""

import os
import stat
from collections.abc import Sequence

from ..engine.request import Scope
from ..errors import PathError
from ..system.paths import as_stored, from_directory, openable, real_path, relative_to, with_slashes


class MissingPathError(PathError):
    def __init__(self, argument: str, absolute: str) -> None:
        super().__init__(f"{argument}: no such file or directory")
        self.absolute = absolute


def real_directory(path: str, role: str) -> str:
    canonical = _resolve(path, path)
    require_directory(canonical, role)
    return canonical


def require_directory(canonical: str, role: str) -> None:
    try:
        is_dir = stat.S_ISDIR(os.stat(openable(canonical)).st_mode)
    except OSError as error:
        raise PathError(f"{role} {canonical} cannot be searched: {error.strerror}") from None
    if not is_dir:
        raise PathError(f"{role} {canonical} is not a directory")


def resolve_scopes(root: str, cwd: str, paths: Sequence[str]) -> tuple[Scope, ...]:
    if not paths:
        return (Scope(cwd, "", _display_path(root, cwd, cwd), True, relative_to(cwd, root) or ""),)
    return tuple(_scope(root, cwd, path) for path in paths)


def _scope(root: str, cwd: str, argument: str) -> Scope:
    joined = from_directory(cwd, argument)
    canonical = _resolve(joined, argument)
    try:
        mode = os.stat(openable(joined)).st_mode
    except (FileNotFoundError, NotADirectoryError):
        raise MissingPathError(argument, canonical) from None
    except OSError as error:
        raise PathError(f"{argument} cannot be searched: {error.strerror}") from None
    if not stat.S_ISDIR(mode) and not stat.S_ISREG(mode):
        # Reading a FIFO, a socket or a device could wait for ever, or take another's data.
        raise PathError(f"{argument} is not a regular file or a directory")
    normalized = os.path.normpath(joined)
    if normalized != canonical:
        # `..` after a link leads elsewhere than its text says.
        normalized = as_stored(normalized) if real_path(normalized) == canonical else canonical
    display = _display_path(root, normalized, canonical)
    # Through a link, the root's files have other names, which they keep.
    way_to_root = relative_to(canonical, root) if display == with_slashes(canonical) else None
    return Scope(canonical, argument, display, stat.S_ISDIR(mode), way_to_root or "")


def _resolve(path: str, argument: str) -> str:
    try:
        return real_path(path)
    except ValueError as error:
        raise PathError(f"{argument!r} is not a path: {error}") from None


def _display_path(root: str, normalized: str, canonical: str) -> str:
    """A link inside the root keeps its name, as in ripgrep's output."""
    for path in (normalized, canonical):
        if (inside := relative_to(root, path)) is not None:
            return inside
    return with_slashes(normalized)
