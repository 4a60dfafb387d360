"""Rewrites a prefix-compressed or split index as a plain one of version 3."""

import struct

from .files import RepositoryError, read_optional, varint

_RawEntry = tuple[bytes, bytes]  # the name, and the fields before it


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
    return _plain(sorted(entries + changes[len(replaced) :]), oid_size) + bytes(oid_size)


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
