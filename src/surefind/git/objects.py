"""Finds objects, loose or packed, in a repository and those that it borrows from.

See https://git-scm.com/docs/gitformat-pack. Nothing is mapped: a mapping crashes the process if its
file shrinks, and on Windows it keeps git from deleting the pack.
"""

import os
import struct
import zlib
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from functools import reduce
from itertools import takewhile

from ..system.reading import open_descriptor, read_at
from .files import ABSENT, RepositoryError, read_optional, varint

COMMIT, TREE, BLOB, TAG = 1, 2, 3, 4
Object = tuple[int, bytes]  # its kind and content

_OFFSET_DELTA = 6
_MAX_DELTA_DEPTH = 4096  # git's own
_FANOUT = struct.Struct(">8s256I")
_FIRST_READ_BYTES = 1024  # holds most commits

_KINDS = {b"commit": COMMIT, b"tree": TREE, b"blob": BLOB, b"tag": TAG}
_MAX_ALTERNATES_DEPTH = 5  # git's own
_MAX_OPEN_PACKS = 32
# Git knows the empty tree without storing it. These are its ids by SHA-1 and SHA-256.
_EMPTY_TREES = (
    "4b825dc642cb6eb9a060e54bf8d69288fbee4904",
    "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321",
)


class Pack:
    def __init__(self, stem: str, oid_size: int) -> None:
        self._oid_size = oid_size
        self._index = open_descriptor(f"{stem}.idx")
        try:
            magic, *fanout = _FANOUT.unpack(read_at(self._index, _FANOUT.size, 0))
            if magic != b"\xfftOc\0\0\0\2":
                raise RepositoryError("a pack index has an unknown version")
            self._starts: list[int] = [0, *fanout]  # of the ids with each first byte
            self._data = open_descriptor(f"{stem}.pack")
        except BaseException:
            os.close(self._index)
            raise

    def close(self) -> None:
        os.close(self._index)
        os.close(self._data)

    def read(self, oid: bytes) -> Object | None:
        offset = self._offset_of(oid)
        return None if offset is None else self._unpack(offset)

    def ids_from(self, oid: bytes) -> Iterator[bytes]:
        """In order, from the first that is not less than `oid`."""
        for position in range(self._bisect(oid), self._starts[-1]):
            yield self._id_at(position)

    def _id_at(self, position: int) -> bytes:
        return read_at(self._index, self._oid_size, _FANOUT.size + position * self._oid_size)

    def _bisect(self, oid: bytes) -> int:
        first, stop = self._starts[oid[0] : oid[0] + 2]
        return bisect_left(range(stop), oid, first, stop, key=self._id_at)

    def _offset_of(self, oid: bytes) -> int | None:
        position, total = self._bisect(oid), self._starts[-1]
        if position == total or self._id_at(position) != oid:
            return None
        offsets = _FANOUT.size + total * (self._oid_size + 4)
        offset = int.from_bytes(read_at(self._index, 4, offsets + 4 * position))
        if offset >> 31:
            wide = offsets + 4 * total + 8 * (offset & 0x7FFFFFFF)
            return int.from_bytes(read_at(self._index, 8, wide))
        return offset

    def _unpack(self, offset: int | None) -> Object:
        deltas: list[bytes] = []
        while offset is not None and len(deltas) <= _MAX_DELTA_DEPTH:
            start = read_at(self._data, _FIRST_READ_BYTES, offset)
            rest_at = offset + len(start)
            kind = start[0] >> 4 & 7
            _, at = varint(start, 0)  # the size, which zlib knows too
            if kind < _OFFSET_DELTA:
                return kind, reduce(_patch, reversed(deltas), self._inflate(start[at:], rest_at))
            if kind == _OFFSET_DELTA:
                distance, at = varint(start, at)
                offset -= distance
            else:  # its base is given by id
                offset = self._offset_of(start[at : at + self._oid_size])
                at += self._oid_size
            deltas.append(self._inflate(start[at:], rest_at))
        raise RepositoryError("a pack has a broken chain of deltas")

    def _inflate(self, start: bytes, rest_at: int) -> bytes:
        stream = zlib.decompressobj()
        parts = [stream.decompress(start)]
        while not stream.eof:
            if not (chunk := read_at(self._data, 16 * 1024, rest_at)):
                raise RepositoryError("a pack is cut short")
            parts.append(stream.decompress(chunk))
            rest_at += len(chunk)
        return b"".join(parts)


def _patch(base: bytes, delta: bytes) -> bytes:
    _, at = varint(delta, varint(delta, 0)[1])  # past the two sizes
    parts = []
    while at < len(delta):
        command = delta[at]
        at += 1
        if command < 0x80:
            parts.append(delta[at : at + command])
            at += command
            continue
        fields = 0  # four bytes of offset, then three of length; a clear bit omits a zero byte
        for bit in range(7):
            if command >> bit & 1:
                fields |= delta[at] << 8 * bit
                at += 1
        start = fields & 0xFFFFFFFF
        parts.append(base[start : start + (fields >> 32 or 0x10000)])
    return b"".join(parts)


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
