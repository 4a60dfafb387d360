"""Freshness by inotify, on Linux, where a mount sends events.

The system queues an event before the write that caused it returns. So a search that first
empties the queue sees every write that finished before it began.
"""

import errno
import os
import posixpath
import re
import select
from contextlib import ExitStack, suppress
from pathlib import Path

from inotify_simple import INotify, flags

from .source import Changes, EventSource, Visibility

# Plain integers, because arithmetic on an enum is slow.
_COMES_OR_GOES = int(flags.CREATE | flags.DELETE | flags.MOVED_FROM | flags.MOVED_TO)
_WATCH_ENDS = int(flags.DELETE_SELF | flags.MOVE_SELF | flags.IGNORED)
_IS_DIR, _OVERFLOW = int(flags.ISDIR), int(flags.Q_OVERFLOW)
_FILE_MASK = int(
    flags.MODIFY
    | flags.ATTRIB
    | flags.CLOSE_WRITE  # the only sign of a write through mmap
    | flags.DELETE_SELF
    | flags.MOVE_SELF
    | flags.DONT_FOLLOW
)
_DIRECTORY_MASK = int(_FILE_MASK | _COMES_OR_GOES | flags.ONLYDIR | flags.EXCL_UNLINK)
# Should a watched directory have taken the file's place, this leaves its mask whole.
_LINK_MASK = int(_FILE_MASK | flags.MASK_ADD)
_ALLOWANCE = Path("/proc/sys/fs/inotify/max_user_watches")

# Only this machine's kernel writes to these. Anything else, known or not, is swept.
_LOCAL = frozenset(
    (
        *("bcachefs", "btrfs", "erofs", "exfat", "ext2", "ext3", "ext4", "f2fs", "jfs", "ntfs3"),
        *("overlay", "ramfs", "squashfs", "tmpfs", "vfat", "xfs", "zfs"),
    )
)


class InotifySource(EventSource):
    def __init__(self, root: str, max_watches: int | None) -> None:
        # Editors and other tools need the rest of the user's allowance.
        budget = int(_ALLOWANCE.read_text()) // 4 if max_watches is None else max_watches
        self._root = root
        with ExitStack() as stack:
            self._mounts = Mounts(root, stack)
            self._inotify = stack.enter_context(INotify())
            super().__init__(budget, self._inotify.fileno(), stack)

    def room_for_links(self) -> int:
        return max(0, self._budget - self._budget // 8 - self.watches)

    def watch_link(self, path: str) -> bool:
        # A directory's watch misses a write through a name elsewhere. The file's own does not.
        directory, name = posixpath.split(path)
        return directory in self._watches_in and self._add_watch(directory, name)

    def take_events(self) -> Changes | None:
        events = self._inotify.read(timeout=0)
        remounted = self._mounts.have_changed()
        if not events and not remounted:
            return None
        changes = Changes(replaced={""} if remounted else set())
        overflowed = False
        for watch, mask, _, name in events:
            overflowed |= bool(mask & _OVERFLOW)
            for directory, link in list(self._watched_by.get(watch, ())):
                if link:
                    # The tree takes a touched file as unwatched, and asks again if it has links.
                    changes.touch(directory, link)
                    self._drop_watch(directory, link)
                elif mask & _WATCH_ENDS:
                    changes.replaced.add(directory)
                elif not name:  # its own permissions may have changed
                    changes.doubted.add(directory)
                else:
                    changes.touch(directory, name)
                    if mask & _COMES_OR_GOES:
                        changes.relisted.add(directory)
                        if mask & _IS_DIR:
                            changes.replaced.add(posixpath.join(directory, name))
        if overflowed:
            # Any directory may have been replaced by one with no watch.
            self.recoveries += 1
            for directory in list(self._watches_in):
                is_watched = self._add_watch(directory, "")
                (changes.doubted if is_watched else changes.replaced).add(directory)
        return changes

    def _watch(self, directory: str, visibility: Visibility) -> bool:
        if kind := self._mounts.silent_type(directory):
            self.detail = f"{directory or '.'} sends no events ({kind})"
        elif self.watches >= self._budget:
            self.detail = f"the budget of {self._budget:,} watches is spent"
        else:
            return self._add_watch(directory, "")
        return False

    def _add_watch(self, directory: str, name: str) -> bool:
        path, mask = os.path.join(self._root, directory), _DIRECTORY_MASK
        if name:
            path, mask = os.path.join(path, name), _LINK_MASK
        try:
            self._keep_watch(directory, name, self._inotify.add_watch(path, mask))
        except OSError as error:
            if error.errno == errno.ENOSPC:
                self.detail = "the system has no inotify watches left"
            return False
        return True

    def _end_watch(self, watch: int) -> None:
        with suppress(OSError):  # it went with its file
            self._inotify.rm_watch(watch)


class Mounts:
    """The mounts at, above and below one root."""

    def __init__(self, root: str, stack: ExitStack, table: str = "/proc/self/mountinfo") -> None:
        self._prefix = os.path.join(root, "")
        self._file = stack.enter_context(open(table, "rb", buffering=0))  # noqa: SIM115
        self._poller = select.poll()
        self._poller.register(self._file, select.POLLPRI)
        self._mounts: list[tuple[str, str, str]] = []
        self._silent: dict[str, str] = {}
        self._read()

    def silent_type(self, directory: str) -> str | None:
        """The file system's type, if a part that sends no events starts at this directory."""
        return self._silent.get(directory)

    def have_changed(self) -> bool:
        if not self._poller.poll(0):
            return False
        before = self._mounts
        self._read()
        return self._mounts != before

    def _read(self) -> None:
        self._file.seek(0)
        mounts = [_parse(line) for line in self._file.readall().splitlines()]
        above = [mount for mount in mounts if self._prefix.startswith(mount[1])]
        below = [mount for mount in mounts if mount[1].startswith(self._prefix)]
        # Of two mounts at one point, the later hides the earlier.
        self._mounts = sorted(above, key=lambda mount: len(mount[1]))[-1:] + below
        self._silent = {}
        for _, point, kind in self._mounts:
            directory = point[len(self._prefix) : -1]
            if directory and os.path.isfile(point[:-1]):
                # A container's bind-mounted file is written through another directory.
                self._silent[os.path.dirname(directory)] = "a mounted file"
            elif kind not in _LOCAL:
                self._silent[directory] = kind


def _parse(line: bytes) -> tuple[str, str, str]:
    """A mount's id, its point with a final slash, and its type."""
    fields = line.split(b" ")
    point = re.sub(rb"\\([0-7]{3})", lambda code: bytes([int(code[1], 8)]), fields[4])
    kind = fields[fields.index(b"-") + 1]
    return fields[0].decode(), os.path.join(os.fsdecode(point), ""), os.fsdecode(kind)
