"""Finds objects, loose or packed, in a repository and those that it borrows from."""

import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from itertools import takewhile

from .files import ABSENT, RepositoryError, read_optional
from .packs import BLOB, COMMIT, TAG, TREE, Object, Pack

_KINDS = {b"commit": COMMIT, b"tree": TREE, b"blob": BLOB, b"tag": TAG}
_MAX_ALTERNATES_DEPTH = 5  # git's own
_MAX_OPEN_PACKS = 32
# Git knows the empty tree without storing it. These are its ids by SHA-1 and SHA-256.
_EMPTY_TREES = (
    "4b825dc642cb6eb9a060e54bf8d69288fbee4904",
    "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321",
)


class MissingObjectError(RepositoryError):
    """Usual in a partial clone, where git would fetch it."""


class Objects:
    """Serves one thread, and keeps packs open until it is closed."""

    def __init__(self, common_dir: str, oid_size: int) -> None:
        self.oid_size = oid_size
        self._stores = list(_stores(os.path.join(common_dir, "objects")))
        self._open: dict[str, Pack] = {}  # by path; the one that was used last is last

    def close(self) -> None:
        while self._open:
            self._open.popitem()[1].close()

    def read(self, oid: bytes) -> Object:
        for pack in self._packs([*reversed(self._open)]):
            if found := pack.read(oid):
                return found
        name = oid.hex()
        # A repack can move the object from where we have yet to look to where we have looked.
        for _ in range(2):
            for store in self._stores:
                if loose := read_optional(os.path.join(store, name[:2], name[2:])):
                    header, _, content = zlib.decompress(loose).partition(b"\0")
                    return _KINDS.get(header.partition(b" ")[0], BLOB), content
            for pack in self._packs(self._pack_paths()):
                if found := pack.read(oid):
                    return found
        if name in _EMPTY_TREES:
            return TREE, b""
        raise MissingObjectError(f"object {name} is missing")

    def starting_with(self, digits: str) -> set[bytes]:
        """The ids that a short hash, in lower case, could stand for."""
        least = bytes.fromhex(digits.ljust(2 * self.oid_size, "0"))
        found: set[bytes] = set()
        for store in self._stores:
            for name in _names_in(os.path.join(store, digits[:2])):
                if name.startswith(digits[2:]) and len(name) == 2 * self.oid_size - 2:
                    found.add(bytes.fromhex(digits[:2] + name))
        for pack in self._packs(self._pack_paths()):
            found.update(takewhile(lambda oid: oid.hex().startswith(digits), pack.ids_from(least)))
        return found

    def _pack_paths(self) -> Iterator[str]:
        for folder in (os.path.join(store, "pack") for store in self._stores):
            indexes = (name for name in _names_in(folder) if name.endswith(".idx"))
            yield from (os.path.join(folder, name.removesuffix(".idx")) for name in indexes)

    def _packs(self, paths: Iterable[str]) -> Iterator[Pack]:
        for path in paths:
            if len(self._open) >= _MAX_OPEN_PACKS and path not in self._open:
                self._open.popitem()[1].close()
            with suppress(*ABSENT):
                pack = self._open.pop(path) if path in self._open else Pack(path, self.oid_size)
                yield self._open.setdefault(path, pack)


def read_object(common_dir: str, oid: bytes) -> bytes:
    with closing(Objects(common_dir, len(oid))) as objects:
        return objects.read(oid)[1]


def _names_in(directory: str) -> list[str]:
    try:
        return os.listdir(directory)
    except ABSENT:
        return []


def _stores(store: str, depth: int = 0) -> Iterator[str]:
    yield store
    if depth < _MAX_ALTERNATES_DEPTH:
        for line in read_optional(os.path.join(store, "info", "alternates")).splitlines():
            if line and not line.startswith(b"#"):
                yield from _stores(os.path.join(store, os.fsdecode(line)), depth + 1)
