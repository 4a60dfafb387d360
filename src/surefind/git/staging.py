"""Whether an index entry differs from a commit's.

The index caches the tree id of each directory that has not changed since it was last committed or
checked out. Where that id is the commit's, nothing below differs and no tree needs reading.
"""

import re
from collections.abc import Iterator
from functools import cached_property

from .trees import Tree, TreeItem

_NODE = re.compile(rb"([^\0]*)\0(-?\d+) (\d+)\n")


class Staging:
    """Compares one version of the index with one tree."""

    def __init__(self, tree: Tree, cache: bytes, oid_size: int) -> None:
        self.tree = tree
        self._cache = cache
        self._oid_size = oid_size
        self.is_empty = (b"", tree.oid) == next(self._cached_trees(), None)
        self._shared = {b"": self.is_empty}

    @property
    def memory_bytes(self) -> int:
        return self.tree.memory_bytes + 120 * len(self._shared)

    def differs(self, path: bytes, item: TreeItem | None) -> bool:
        """`item` is what the index has at `path`."""
        return not self._is_shared(path.rpartition(b"/")[0]) and self.tree.file(path) != item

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
                at += self._oid_size
                yield directory, self._cache[node.end() : at]
