"""What is cached of one repository: its settings, its index, HEAD's tree and its clean files."""

import os
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial

from ..system import WINDOWS
from ..system.reading import open_shared
from ..system.stamps import Stamp, is_settled, stamp_at, stamp_of
from .config import load_settings
from .files import ABSENT, FileCache, Read
from .index import NO_FILE, Index
from .layout import Layout
from .refs import head_commit
from .snapshot import Snapshot
from .trees import Staging, Tree, root_tree

_MAX_CLEAN = 4096
_ENCODING = sys.getfilesystemencoding(), sys.getfilesystemencodeerrors()


class Repository:
    """Not thread-safe. Paths are absolute and begin with `prefix`."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.prefix = os.path.join(layout.top, "")
        self._index_path = f"{layout.git_dir}/index"
        self._settings = FileCache(partial(load_settings, layout))
        self._head_tree = FileCache(partial(_head_tree, layout))
        self._index = Index(NO_FILE, 0, layout.git_dir)
        self._index_stamp: Stamp | None = None  # None while `_index` may change under one stamp
        self._staging: Staging | None = None
        # The stamps of files found clean without being read, until `_staging` is replaced.
        self.clean: dict[str, Stamp] = {}

    @property
    def memory_bytes(self) -> int:
        parts = (self._index, self._staging)
        return sum(part.memory_bytes for part in parts if part) + 350 * len(self.clean)

    def names(self, paths: Sequence[str]) -> list[bytes]:
        """Paths in git's form: bytes, relative to the top, with `/` between names."""
        skip = len(self.prefix)
        encoding, errors = _ENCODING
        names = [path[skip:].encode(encoding, errors) for path in paths]
        return [name.replace(b"\\", b"/") for name in names] if WINDOWS else names

    def without_known_clean(
        self, paths: Sequence[str], stamps: Mapping[str, Stamp | None]
    ) -> Sequence[str]:
        """A clean file that was seen before costs at most a `stat`, and no look at the index."""
        clean = self.clean
        if clean.keys().isdisjoint(paths) or stamp_at(self._index_path) != self._index_stamp:
            return paths
        self._current_staging()
        return [
            path
            for path in paths
            if not (stamp := clean.get(path))
            or (stamp != stamps.get(path) and stamp != stamp_at(path))
        ]

    @contextmanager
    def snapshot(self) -> Iterator[Snapshot]:
        """The index is open only meanwhile, since on Windows that can hold up git's next write."""
        if len(self.clean) > _MAX_CLEAN:
            self.clean.clear()
        try:
            fd = open_shared(self._index_path)
        except ABSENT:
            fd = NO_FILE
        try:
            self._refresh(fd)
            staging = self._current_staging()
            yield Snapshot(self.layout, self._settings.get, self._index, fd, staging)
        finally:
            if fd != NO_FILE:
                os.close(fd)

    def _refresh(self, fd: int) -> None:
        stamp = None if fd == NO_FILE else stamp_of(os.fstat(fd))
        if stamp and stamp == self._index_stamp:
            return
        started = time.time_ns()
        self._staging = self._index_stamp = None
        self.clean.clear()
        self._index = Index(fd, self._settings.get().oid_size, self.layout.git_dir)
        self._index_stamp = stamp if is_settled(stamp, started) else None

    def _current_staging(self) -> Staging:
        tree = self._head_tree.get()
        if self._staging is None or self._staging.tree.oid != tree:
            self._staging = Staging(Tree(self.layout.common_dir, tree), self._index)
            self.clean.clear()
        return self._staging


def _head_tree(layout: Layout, read: Read) -> bytes | None:
    commit = head_commit(layout, read)
    return commit and root_tree(layout.common_dir, commit)
