"""Absolute paths. Windows has many forms of each; these functions choose one."""

import ntpath
import os
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import takewhile
from operator import eq

from ..errors import PathError
from . import WINDOWS

_VERBATIM = "\\\\?\\"  # lifts the limit of 260 characters, and turns off all tidying
_VERBATIM_SHARE = _VERBATIM + "UNC\\"
# Set in the tag of a reparse point that stands for another path, such as a junction.
NAME_SURROGATE = 0x20000000


def relative_to(root: str, path: str) -> str | None:
    """The part of `path` below `root`, with `/` between its names; None if it is outside."""
    root, path = with_slashes(root), with_slashes(path)
    if path == root:
        return ""
    prefix = root if root.endswith("/") else root + "/"
    return path[len(prefix) :] if path.startswith(prefix) else None


def with_slashes(path: str) -> str:
    """Results use `/` on every platform."""
    return path.replace(os.sep, "/")


def absolute_among(ordered: Sequence[str]) -> Sequence[str]:
    """The absolute ones of a result's sorted paths."""
    if WINDOWS:
        return [path for path in ordered if path[0] == "/" or path[1:2] == ":"]
    return ordered[bisect_left(ordered, "/") : bisect_left(ordered, "0")]


def from_directory(cwd: str, typed: str) -> str:
    """The absolute path that `typed` means to a process in `cwd`."""
    if not WINDOWS:
        return os.path.join(cwd, typed)
    drive, rest = ntpath.splitdrive(ntpath.join(cwd, without_prefix(typed)))
    # `D:` is that drive's current directory, and only the one in `cwd` is known.
    return ntpath.normpath(drive + "\\" + rest.lstrip("\\/"))


def real_path(path: str, *, strict: bool = False) -> str:
    """With links resolved, and on Windows each name as the disk has it."""
    if not WINDOWS:
        return path if _is_real(path) else os.path.realpath(path, strict=strict)
    if strict or "\0" in path:
        os.stat(openable(path))
    try:
        return without_prefix(ntpath.realpath(openable(path)))
    except OSError:
        # Some file system drivers cannot give a path's final name.
        parent, name = ntpath.split(ntpath.abspath(without_prefix(path)))
        return ntpath.join(real_path(parent), name) if name else parent


def _is_real(path: str) -> bool:
    """Whether Linux itself calls a file by this path. It tells that faster than `realpath`."""
    try:
        descriptor = os.open(path, os.O_PATH)  # type: ignore[attr-defined, unused-ignore]
        try:
            return os.readlink(f"/proc/self/fd/{descriptor}") == path
        finally:
            os.close(descriptor)
    except (AttributeError, OSError, ValueError):
        return False


def as_stored(path: str) -> str:
    """An absolute path with its links kept, and on Windows its other names as the disk has them."""
    if not WINDOWS:
        return path
    parent, name = ntpath.split(path)
    if not name:
        return path.upper() if path[1:2] == ":" else path
    tag = getattr(os.lstat(openable(path)), "st_reparse_tag", 0)
    name = name if tag & NAME_SURROGATE else ntpath.basename(real_path(path))
    return ntpath.join(as_stored(parent), name)


def openable(path: str) -> str:
    """The form that the system accepts however long the path is."""
    if not WINDOWS or path.startswith(_VERBATIM):
        return path
    path = ntpath.abspath(path)
    if path.startswith((_VERBATIM, "\\\\.\\")):
        return path
    return _VERBATIM_SHARE + path[2:] if path.startswith("\\\\") else _VERBATIM + path


def without_prefix(path: str) -> str:
    """A Windows path without `\\\\?\\`, unless it has no other form."""
    native = path.replace("/", "\\")
    if native[: len(_VERBATIM_SHARE)].upper() == _VERBATIM_SHARE:
        return "\\\\" + native[len(_VERBATIM_SHARE) :]
    if native.startswith((_VERBATIM, "\\\\.\\")) and native[5:7] == ":\\":
        return native[len(_VERBATIM) :]
    return path


def native(text: str) -> str:
    """This process's name for a path whose bytes were read as UTF-8, as arguments are."""
    try:
        return os.fsdecode(text.encode(errors="surrogateescape"))
    except UnicodeError:
        raise PathError(f"{text!r} is not a path") from None


def working_directory(cwd: str) -> str:
    """A caller's directory, checked and with its links resolved."""
    if not os.path.isabs(cwd):
        raise PathError(f"cwd must be an absolute path, not {cwd!r}")
    if not os.path.isdir(openable(cwd)):
        fault = "is not a directory" if os.path.exists(openable(cwd)) else "does not exist"
        raise PathError(f"the working directory {cwd!r} {fault}")
    return real_path(cwd)


def shared_start(first: Iterable[str], second: Iterable[str]) -> int:
    """How many parts two paths, or letters two words, start with in common."""
    return sum(takewhile(bool, map(eq, first, second)))
