"""The status of a file, by one version of the index and of HEAD."""

import os
import stat
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from ..results import GitStatus
from ..system.paths import openable
from ..system.reading import lstat
from ..system.stamps import Stamp, changed_ns, stamp_at, stamp_of
from .config import Settings
from .content import Conversion, PendingHashCheck, conversion_for
from .files import ABSENT
from .index import ASSUME_UNCHANGED, INTENT_TO_ADD, SKIP_WORKTREE, STAGE, Index, IndexEntry
from .layout import Layout
from .objects import read_object
from .rules import Attributes, Ignores
from .trees import SUBMODULE, Staging, Tree

StatusOrCheck = GitStatus | PendingHashCheck | None

_NS = 10**9
# By SHA-1 and SHA-256. Any other blob with a size of zero has a stamp that git does not trust.
_EMPTY_BLOBS = (
    bytes.fromhex("e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"),
    bytes.fromhex("473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813"),
)
_TYPE_AND_EXECUTE = 0o170000 | stat.S_IXUSR


@dataclass
class Snapshot:
    """Lasts while the index is open as `fd`. It reads settings and rules only if they matter."""

    layout: Layout
    load_settings: Callable[[], Settings]
    index: Index
    fd: int
    staging: Staging

    def __post_init__(self) -> None:
        self._submodules = {b"": False}
        self._sparse_trees: dict[bytes, Tree] = {}

    @cached_property
    def settings(self) -> Settings:
        return self.load_settings()

    def status_of(self, path: str, name: bytes) -> StatusOrCheck:
        """Any file, whether or not the index has it by this name."""
        if b"/.git/" in b"/%s/" % name:
            return None
        if found := self.entry_for(path, name):
            return self.tracked_status(path, *found, clean={})
        try:
            mode = lstat(path).st_mode
        except ABSENT:
            return None
        if not (stat.S_ISREG(mode) or stat.S_ISLNK(mode)):
            return None
        is_listed = not (
            self._ignores.ignores(name)
            or self._is_submodule(name.rpartition(b"/")[0])
            or (self.settings.ignore_case and self.index.in_other_cases(self.fd, name))
        )
        if is_listed:
            return "untracked"
        return "staged" if self.staging.differs(name, None) else None  # a staged removal

    def tracked_status(
        self, path: str, name: bytes, entry: IndexEntry, clean: dict[str, Stamp]
    ) -> StatusOrCheck:
        """`clean` gets the stamp of a file that is clean whatever the settings and rules say."""
        ctime, ctime_ns, mtime, mtime_ns, mode, size, oid, flags = entry
        if flags & STAGE:
            return "conflicted"
        if flags & ASSUME_UNCHANGED or (flags & SKIP_WORKTREE and self._skips(path)):
            item = None if flags & INTENT_TO_ADD else (mode, oid)
            return "staged" if self.staging.differs(name, item) else None
        try:
            info = lstat(path)
        except ABSENT:
            return "modified"
        has_same_mode = not (mode ^ info.st_mode) & _TYPE_AND_EXECUTE
        if flags & INTENT_TO_ADD or not (has_same_mode or self.mode_of(info, mode) == mode):
            return "modified"
        if mode != SUBMODULE and size not in (0, info.st_size & 0xFFFFFFFF):
            return "modified"
        if_same: GitStatus | None = "staged" if self.staging.differs(name, (mode, oid)) else None
        written = self.index.written_ns
        has_same_stamp = (
            ctime * _NS + ctime_ns == info.st_ctime_ns
            and mtime * _NS + mtime_ns == info.st_mtime_ns < written
            and (size > 0 or (oid in _EMPTY_BLOBS and not info.st_size))
        )
        if mode == SUBMODULE or (has_same_stamp and mtime < written // _NS):
            if has_same_mode and not (if_same or flags & SKIP_WORKTREE):
                clean[path] = stamp_of(info)
            return if_same
        # Git also reads a file from the second of the index, and so sees it under any new rules.
        conversion = self.conversion(name, info)
        is_opaque = conversion.filter or conversion.uncertainty or conversion.encoding
        presumed = has_same_stamp and not (is_opaque and self._has_newer_rules(name))
        return PendingHashCheck(path, info, conversion, oid, if_same, "modified", presumed or None)

    def mode_of(self, info: os.stat_result, recorded: int) -> int:
        """The mode that `git add` would give a file."""
        if stat.S_ISLNK(info.st_mode):
            return stat.S_IFLNK
        if not stat.S_ISREG(info.st_mode):
            return SUBMODULE if stat.S_ISDIR(info.st_mode) else 0
        if stat.S_ISLNK(recorded) and not self.settings.symlinks:
            return recorded
        actual = 0o100755 if info.st_mode & stat.S_IXUSR else 0o100644
        if actual == recorded or self.settings.file_mode:
            return actual
        return recorded if stat.S_ISREG(recorded) else 0o100644

    def conversion(self, name: bytes, info: os.stat_result) -> Conversion:
        if stat.S_ISLNK(info.st_mode):
            return Conversion()
        return conversion_for(self._attributes.of(name), self.settings)

    def entry_for(self, path: str, name: bytes) -> tuple[bytes, IndexEntry] | None:
        """A file's entry and its name there, which may differ in case or Unicode form."""
        if entry := self.entry(name):
            return name, entry
        if not name.isascii() and self.settings.precompose:
            name = os.fsencode(unicodedata.normalize("NFC", os.fsdecode(name)))
            if entry := self.entry(name):
                return name, entry
        if self.settings.ignore_case:
            for other in self.index.in_other_cases(self.fd, name):
                place = f"{self.layout.top}/{os.fsdecode(other)}"
                if _is_same_file(path, place) and (entry := self.entry(other)):
                    return other, entry
        return None

    def entry(self, name: bytes) -> IndexEntry | None:
        entry = next(self.index.find(self.fd, [name]))
        if entry or b"sdir" not in self.index.extensions:
            return entry
        # A sparse index has one entry for a whole directory, which names its tree.
        parents = [name[: at + 1] for at, byte in enumerate(name) if byte == ord("/")]
        for parent, whole in zip(parents, self.index.find(self.fd, parents), strict=True):
            if whole:
                tree = self._sparse_trees.setdefault(parent, Tree(self.layout.common_dir, whole[6]))
                item = tree.file(name[len(parent) :])
                return item and (0, 0, 0, 0, item[0], 0, item[1], SKIP_WORKTREE)
        return None

    @cached_property
    def _ignores(self) -> Ignores:
        return Ignores(self.layout, self.settings, self._stored_rules)

    @cached_property
    def _attributes(self) -> Attributes:
        return Attributes(self.layout, self.settings, self._stored_rules)

    def _stored_rules(self, name: bytes) -> bytes:
        """Git reads any missing attributes file from the index, but only a skipped ignore file."""
        entry = self.entry(name)
        if entry is None or not stat.S_ISREG(entry[4]):
            return b""
        if name.endswith(b".gitignore") and not entry[7] & SKIP_WORKTREE:
            return b""
        return read_object(self.layout.common_dir, entry[6])

    def _skips(self, path: str) -> bool:
        """Whether git passes over a file that is marked skip-worktree."""
        return not (self.settings.checks_skipped and os.path.lexists(openable(path)))

    def _has_newer_rules(self, name: bytes) -> bool:
        locations = (*self._attributes.sources(name), f"{self.layout.common_dir}/config")
        stamps = filter(None, map(stamp_at, locations))
        return any(changed_ns(stamp) >= self.index.written_ns for stamp in stamps)

    def _is_submodule(self, directory: bytes) -> bool:
        """Whether it is a submodule or in one. Git lists nothing there, checked out or not."""
        if (known := self._submodules.get(directory)) is None:
            entry = self.entry(directory)
            known = self._submodules[directory] = (
                entry[4] == SUBMODULE
                if entry
                else self._is_submodule(directory.rpartition(b"/")[0])
            )
        return known


def _is_same_file(path: str, other: str) -> bool:
    try:
        return os.path.samestat(lstat(path), lstat(other))
    except OSError:
        return False
