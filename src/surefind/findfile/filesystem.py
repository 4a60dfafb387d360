"""All that the walk asks of a file system, so that another can stand in for the local one.

In a pattern of names, `*` is any run of characters, `?` is one, and all else is literal.
"""

import fnmatch
import os
import re
import stat
from collections.abc import Iterable
from contextlib import AbstractContextManager, closing
from pathlib import PurePath
from typing import Protocol
from unicodedata import normalize

from ..errors import PatternError
from ..limits import MAX_GLOB_BYTES, check_limit
from ..system import PLATFORM, WINDOWS
from ..system.paths import NAME_SURROGATE, openable, without_prefix

try:
    from .._kernel import Directory
except ImportError:
    Directory = None  # type: ignore[assignment, misc]

# Set in the tag of a Windows reparse point that holds real entries, as a cloud folder does.
_HAS_CHILDREN = 0x10000000


DirEntry = os.DirEntry[str]  # or anything with its `name`, `path`, `is_dir`, `is_symlink`, `stat`


class NamePattern:
    """Testing a name takes time in proportion to its length times the pattern's, at worst."""

    def __init__(self, pattern: str, case_insensitive: bool, separators: str = "/") -> None:
        _check(pattern, separators)
        self.case_insensitive = case_insensitive
        pattern = self._canonical(pattern)
        self.encoded = pattern.encode(errors="surrogatepass")
        self._match = re.compile(fnmatch.translate(pattern.replace("[", "[[]"))).match

    def matches(self, name: str) -> bool:
        return self._match(self._canonical(name)) is not None

    def _canonical(self, text: str) -> str:
        if text.isascii():
            return text.lower() if self.case_insensitive else text
        text = normalize("NFC", text)
        # Some letters compose with their accent only in lower case.
        return normalize("NFC", "".join(map(_fold, text))) if self.case_insensitive else text


def _check(pattern: str, separators: str) -> None:
    check_limit(
        "the pattern's size in bytes", len(pattern.encode(errors="replace")), MAX_GLOB_BYTES
    )
    if not pattern:
        raise PatternError("pattern is empty; give a name such as 'setup.py' or '*.pem'")
    if "\0" in pattern:
        raise PatternError("pattern holds a NUL character, which no name can")
    if any(separator in pattern for separator in separators):
        raise PatternError(
            f"pattern {pattern[:200]!r} holds a path separator; give a bare name, which is "
            "looked for at every depth, and put the directory in root"
        )


def _fold(character: str) -> str:
    """One character for one, so that `?` still matches `ß`."""
    for folded in (character.casefold(), character.lower()):
        if len(folded) == 1:
            return folded
    return character


class FileSystem(Protocol):
    """Any of the methods may block, or raise `OSError`. As written, they read the local one."""

    platform: str = PLATFORM  # as `sys.platform`

    def absolute(self, path: str) -> str:
        if WINDOWS:
            path = without_prefix(path)
            # To Windows `D:` is that drive's current directory, but people mean the drive.
            return os.path.abspath(path + "\\" if path[1:] == ":" else path)
        # Dropping `link/..` as text would name another directory.
        return os.path.realpath(path) if ".." in PurePath(path).parts else os.path.abspath(path)

    def is_dir(self, path: str) -> bool:
        """Follows links, and raises if there is nothing at `path`."""
        return stat.S_ISDIR(os.stat(openable(path)).st_mode)

    def scandir(self, path: str, wanted: NamePattern) -> AbstractContextManager[Iterable[DirEntry]]:
        """A directory's entries. Regular files that are not `wanted` may be left out."""
        if WINDOWS or Directory is None:  # the kernel's entries have no reparse tags
            return os.scandir(openable(path))
        # `os.scandir` makes an object for every entry, which costs as much as the system calls.
        return closing(Directory(path, wanted.encoded, wanted.case_insensitive))


class LocalFileSystem(FileSystem):
    pass


def leads_elsewhere(entry: DirEntry, is_dir: bool) -> bool:
    """For Windows only, where a junction claims to be a plain directory.

    The answer comes with the directory's listing, so no placeholder is opened and none fetched.
    """
    status = entry.stat(follow_symlinks=False)
    tag, attributes = getattr(status, "st_reparse_tag", 0), getattr(status, "st_file_attributes", 0)
    is_reparse_point = tag or attributes & stat.FILE_ATTRIBUTE_REPARSE_POINT
    return bool(tag & NAME_SURROGATE or (is_dir and is_reparse_point and not tag & _HAS_CHILDREN))
