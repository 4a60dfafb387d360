"""Finds entries in git's index without holding it. See https://git-scm.com/docs/gitformat-index.

Entries are sorted by name, so memory needs only the first name and the offset of each block of
them; a look-up reads one block. A regex finds the blocks, which keeps a reload after every
`git add` short. Version 4 and split indexes cannot be read in place, and are expanded in memory.
"""

import os
import re
import struct
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cache

from ..system.reading import read_at
from .files import RepositoryError, read_optional, varint

# Bits of an entry's flags, with the extended flags as the upper half.
STAGE, EXTENDED, ASSUME_UNCHANGED = 0x3000, 0x4000, 0x8000
INTENT_TO_ADD, SKIP_WORKTREE = 0x2000 << 16, 0x4000 << 16

# ctime and mtime as seconds and nanoseconds, mode, size, object id and flags.
IndexEntry = tuple[int, int, int, int, int, int, bytes, int]

NO_FILE = -1  # in place of a descriptor, for a repository that has no index yet

_HEADER = struct.Struct(">4sII")
_STAT_BYTES = 40
_BLOCK_ENTRIES = 16
_WINDOW_BYTES = 64 * 1024

_RawEntry = tuple[bytes, bytes]  # the name, and the fields before it


@cache
def _entries(oid_size: int, count: int) -> re.Pattern[bytes]:
    """Matches `count` entries. Each is padded with NULs to a multiple of eight bytes."""
    flags_at = _STAT_BYTES + oid_size
    plain = rb"[\x00-\x3f\x80-\xbf].{%d}" % (6 - flags_at % 8)
    extended = rb"[\x40-\x7f\xc0-\xff].{%d}" % (3 + (3 - flags_at) % 8)
    entry = rb".{%d}(?:%s|%s)(?>(?:[^\0].{7})*)\0" % (flags_at, plain, extended)
    return re.compile(rb"(?:%s){%d}" % (entry, count), re.DOTALL)


class Index:
    def __init__(self, fd: int, oid_size: int, git_dir: str) -> None:
        self.oid_size = oid_size
        self._flags_at = _STAT_BYTES + oid_size
        self._unpack = struct.Struct(f">4I8xI8xI{oid_size}sH").unpack_from
        self._firsts: list[bytes] = []
        self._bounds = [0]
        self._expanded = b""
        self.extensions: dict[bytes, bytes] = {}
        self.written_ns = 0
        if fd == NO_FILE:
            return
        info = os.fstat(fd)
        self.written_ns = info.st_mtime_ns
        if read_at(fd, 8, 0) == b"DIRC\0\0\0\4":
            self._expanded = expand_version_4(read_at(fd, info.st_size, 0), oid_size)
        size = len(self._expanded) or info.st_size
        self._load_blocks(fd)
        self._load_extensions(fd, self._bounds[-1], size - oid_size)
        if any((link := self.extensions.get(b"link", b""))[:oid_size]):
            self._expanded = expand_split(self._read(fd, size, 0), link, git_dir, oid_size)
            self._load_blocks(fd)

    @property
    def memory_bytes(self) -> int:
        held = (self._expanded, *self.extensions.values(), *self._firsts)
        return sum(map(len, held)) + 80 * len(self._firsts)

    def find(self, fd: int, names: Iterable[bytes]) -> Iterator[IndexEntry | None]:
        """The entry for each name. `fd` must be the file that was loaded."""
        firsts, unpack, flags_at = self._firsts, self._unpack, self._flags_at
        loaded, block = 0, b""
        for name in names:
            number = bisect_right(firsts, name)
            if number != loaded:
                loaded, block = number, self._block(fd, number)
            # An ordinary entry's flags are just its name's length. Their first byte is then a
            # NUL, which no name holds, and these bytes are too many to turn up by chance.
            length = len(name)
            at = block.find(b"\0%c%s\0" % (length, name)) if 3 < length < 256 else -1
            if at >= flags_at:
                yield unpack(block, at - flags_at)
            else:
                yield self._scan(block, name) if name + b"\0" in block else None

    def in_other_cases(self, fd: int, name: bytes) -> list[bytes]:
        """The names that differ from this one only in the case of ASCII letters."""
        firsts, folded = self._firsts, name.lower()
        numbers, prefixes = set(), [b""]
        for at in range(len(name)):
            letter = folded[at : at + 1]
            longer = [start + case for start in prefixes for case in {letter, letter.upper()}]
            prefixes = []
            for prefix in longer:
                # Follow a prefix only until all the names that start with it are in one block.
                number = bisect_right(firsts, prefix)
                if number < len(firsts) and firsts[number].startswith(prefix):
                    prefixes.append(prefix)
                else:
                    numbers.add(number)
        numbers.update(bisect_right(firsts, prefix) for prefix in prefixes)
        blocks = [self._block(fd, number) for number in sorted(numbers)]
        names = (
            self._name_at(block, entry.start())
            for block in blocks
            if folded + b"\0" in block.lower()
            for entry in _entries(self.oid_size, 1).finditer(block)
        )
        return [other for other in names if other != name and other.lower() == folded]

    def _block(self, fd: int, number: int) -> bytes:
        """Counted from 1. Before the first there is nothing."""
        if not number:
            return b""
        start, stop = self._bounds[number - 1], self._bounds[number]
        return self._read(fd, stop - start, start)

    def _read(self, fd: int, size: int, at: int) -> bytes:
        return self._expanded[at : at + size] if self._expanded else read_at(fd, size, at)

    def _scan(self, block: bytes, name: bytes) -> IndexEntry | None:
        for found in _entries(self.oid_size, 1).finditer(block):
            if self._name_at(block, found.start()) == name:
                entry: IndexEntry = self._unpack(block, found.start())
                if entry[7] & EXTENDED:
                    at = found.start() + self._flags_at + 2
                    return (*entry[:7], entry[7] | int.from_bytes(block[at : at + 2]) << 16)
                return entry
        return None

    def _name_at(self, data: bytes, entry: int) -> bytes:
        at = entry + self._flags_at
        at += 4 if data[at] << 8 & EXTENDED else 2
        return data[at : data.index(0, at)]

    def _load_blocks(self, fd: int) -> None:
        magic, version, left = _HEADER.unpack(self._read(fd, _HEADER.size, 0))
        if magic != b"DIRC" or version not in (2, 3):
            raise RepositoryError("the index is damaged or has an unknown version")
        self._firsts, self._bounds = [], [_HEADER.size]
        window, window_at, at = b"", _HEADER.size, 0
        whole_block, single = (_entries(self.oid_size, count) for count in (_BLOCK_ENTRIES, 1))
        while left:
            regex, count = (whole_block, _BLOCK_ENTRIES) if left >= _BLOCK_ENTRIES else (single, 1)
            if found := regex.match(window, at):
                self._firsts.append(self._name_at(window, at))
                at = found.end()
                self._bounds.append(window_at + at)
                left -= count
            elif more := self._read(fd, _WINDOW_BYTES, window_at + len(window)):
                window, window_at, at = window[at:] + more, window_at + at, 0
            else:
                raise RepositoryError("the index is cut short")

    def _load_extensions(self, fd: int, at: int, end: int) -> None:
        while at < end:
            name, size = struct.unpack(">4sI", self._read(fd, 8, at))
            at += 8 + size
            if at <= end and name in (b"TREE", b"link", b"sdir"):
                self.extensions[name] = self._read(fd, size, at - size)
            elif not name[:1].isupper():  # a capital marks an extension that may be skipped
                raise RepositoryError(f"the index has the unknown extension {name!r}")
        if at != end:
            raise RepositoryError("the index is cut short")


def expand_version_4(data: bytes, oid_size: int) -> bytes:
    entries, end = _parse(data, oid_size)
    return _plain(entries, oid_size) + data[end:]


def expand_split(data: bytes, link: bytes, git_dir: str, oid_size: int) -> bytes:
    """Apply the changes in `data` to the shared index that its `link` extension names."""
    shared = read_optional(f"{git_dir}/sharedindex.{link[:oid_size].hex()}")
    if not shared:
        raise RepositoryError("the shared index is missing")
    entries, changes = _parse(shared, oid_size)[0], _parse(data, oid_size)[0]
    deleted, at = _bitmap(link, oid_size, len(entries))
    replaced, _ = _bitmap(link, at, len(entries))
    for position, (_, fields) in zip(replaced, changes, strict=False):
        entries[position] = entries[position][0], fields
    for position in reversed(deleted):
        del entries[position]
    return _plain(sorted(entries + changes[len(replaced) :]), oid_size)


def _parse(data: bytes, oid_size: int) -> tuple[list[_RawEntry], int]:
    version, count = struct.unpack_from(">II", data, 4)
    entries = []
    name, at = b"", 12
    for _ in range(count):
        start = at
        at += 40 + oid_size
        at += 4 if data[at] & 0x40 else 2
        fields = data[start:at]
        dropped, at = varint(data, at) if version == 4 else (len(name), at)
        end = data.index(0, at)
        name = name[: len(name) - dropped] + data[at:end]
        at = end + (1 if version == 4 else 8 - (end - start) % 8)
        entries.append((name, fields))
    return entries, at


def _plain(entries: list[_RawEntry], oid_size: int) -> bytes:
    records = [struct.pack(">4sII", b"DIRC", 3, len(entries))]
    for name, fields in entries:
        # A split index's replacements have no name, and so no length in their flags.
        flags = int.from_bytes(fields[40 + oid_size : 42 + oid_size]) | min(len(name), 0xFFF)
        record = fields[: 40 + oid_size] + flags.to_bytes(2) + fields[42 + oid_size :] + name
        records.append(record + bytes(8 - len(record) % 8))
    return b"".join(records)


def _bitmap(data: bytes, at: int, limit: int) -> tuple[list[int], int]:
    """The set bits of the EWAH bitmap at `at`, and where it ends."""
    (count,) = struct.unpack_from(">I", data, at + 4)
    words = iter(struct.unpack_from(f">{count}Q", data, at + 8))
    bits: list[int] = []
    position = 0
    for marker in words:  # a run of equal words, then how many literal ones follow
        run = 64 * (marker >> 1 & 0xFFFFFFFF)
        if marker & 1:
            bits += range(position, min(limit, position + run))
        position += run
        for _, word in zip(range(marker >> 33), words, strict=False):
            bits += [position + bit for bit in range(64) if word >> bit & 1]
            position += 64
    return bits, at + 12 + 8 * count
