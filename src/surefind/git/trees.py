"""What a tree object holds at a path."""

import re
import stat

from .objects import read_object

SUBMODULE = 0o160000
TreeItem = tuple[int, bytes]  # a mode and an object id

_MAX_HELD_BYTES = 2 * 1024 * 1024
_ITEM_BYTES = 150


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
