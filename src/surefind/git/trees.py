"""What a commit's tree holds at a path, and whether the index differs from it."""

import re
import stat
from collections.abc import Iterator
from functools import cached_property

from .index import Index
from .objects import read_object

SUBMODULE = 0o160000
TreeItem = tuple[int, bytes]  # a mode and an object id

_MAX_HELD_BYTES = 2 * 1024 * 1024
_ITEM_BYTES = 150
_NODE = re.compile(rb"([^\0]*)\0(-?\d+) (\d+)\n")  # of the index's cache of trees


def root_tree(common_dir: str, commit: bytes) -> bytes:
    return bytes.fromhex(read_object(common_dir, commit)[5 : 5 + 2 * len(commit)].decode())


class Tree:
    """Reads only the directories that are asked for. With no id, it is empty."""

    def __init__(self, common_dir: str, oid: bytes | None) -> None:
        self.oid = oid
        self.memory_bytes = 0
        self._common_dir = common_dir
        self._listings: dict[bytes, dict[bytes, tuple[bytes, bytes]]] = {}

    def item(self, path: bytes) -> TreeItem | None:
        directory, _, name = path.rpartition(b"/")
        if (listing := self._listings.get(directory)) is None:
            listing = self._list(directory)
        if (found := listing.get(name)) is None:
            return None
        mode = int(found[0], 8)
        if stat.S_ISREG(mode):  # early versions of git stored the group's permissions too
            mode = 0o100755 if mode & stat.S_IXUSR else 0o100644
        return mode, found[1]

    def file(self, path: bytes) -> TreeItem | None:
        item = self.item(path)
        return None if item is None or stat.S_ISDIR(item[0]) else item

    def subtree(self, directory: bytes) -> bytes | None:
        if not directory:
            return self.oid
        item = self.item(directory)
        return item[1] if item and stat.S_ISDIR(item[0]) else None

    def _list(self, directory: bytes) -> dict[bytes, tuple[bytes, bytes]]:
        listing = {}
        if oid := self.subtree(directory):
            data = read_object(self._common_dir, oid)
            rows = re.findall(rb"(?s)([0-7]+) ([^\0]+)\0(.{%d})" % len(oid), data)
            listing = {name: (mode, child) for mode, name, child in rows}
        if self.memory_bytes > _MAX_HELD_BYTES:
            self._listings.clear()
            self.memory_bytes = 0
        self.memory_bytes += _ITEM_BYTES * (1 + len(listing))
        self._listings[directory] = listing
        return listing


class Staging:
    """Compares one version of the index with one tree.

    The index caches the tree id of each directory that has not changed since it was last committed
    or checked out. Where that id is the commit's, nothing below differs and no tree needs reading.
    """

    def __init__(self, tree: Tree, index: Index) -> None:
        self.tree, self.index = tree, index
        self._cache = index.extensions.get(b"TREE", b"")
        self._shared = {b"": (b"", tree.oid) == next(self._cached_trees(), None)}

    @property
    def memory_bytes(self) -> int:
        return self.tree.memory_bytes + 120 * len(self._shared)

    def differs(self, path: bytes, item: TreeItem | None) -> bool:
        """`item` is what the index has at `path`."""
        is_shared = self._shared[b""] or self._is_shared(path.rpartition(b"/")[0])
        return not is_shared and self.tree.file(path) != item

    def _is_shared(self, directory: bytes) -> bool:
        if (known := self._shared.get(directory)) is None:
            known = self._shared[directory] = (
                self._is_shared(directory.rpartition(b"/")[0])
                or hash((directory, self.tree.subtree(directory))) in self._fingerprints
            )
        return known

    @cached_property
    def _fingerprints(self) -> set[int]:
        """Hashes take a third of the memory of the pairs themselves."""
        return set(map(hash, self._cached_trees()))

    def _cached_trees(self) -> Iterator[tuple[bytes, bytes]]:
        """Each directory whose cached id is valid, with that id."""
        parents = [b""]  # one for each node still to come, the next last
        at = 0
        while parents and (node := _NODE.match(self._cache, at)):
            name, entries, children = node.groups()
            directory = parents.pop() + name
            parents += [directory and directory + b"/"] * min(int(children), len(self._cache))
            at = node.end()
            if not entries.startswith(b"-"):
                at += self.index.oid_size
                yield directory, self._cache[node.end() : at]
