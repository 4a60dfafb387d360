"""What refs point at, from loose refs, packed refs or reftables."""

import errno
import os
import re
from collections.abc import Iterator

from .files import Read, RepositoryError, varint
from .layout import Layout

_SYMBOLIC = b"ref: "
_MAX_DEPTH = 5  # git's own
_OID = re.compile(rb"(?:[0-9a-fA-F]{64}|[0-9a-fA-F]{40})(?!\S)")
_PER_WORKTREE = (b"refs/bisect/", b"refs/worktree/", b"refs/rewritten/")
_ALWAYS_FILES = (b"FETCH_HEAD", b"MERGE_HEAD")


def head_commit(layout: Layout, read: Read) -> bytes | None:
    """None on a branch with no commit yet."""
    return follow(layout, b"HEAD", read)[1]


def follow(layout: Layout, name: bytes, read: Read) -> tuple[bytes, bytes | None]:
    """The ref that `name` leads to, and its object if it exists."""
    uses_tables = _uses_tables(layout)
    for _ in range(_MAX_DEPTH):
        is_shared = name.startswith(b"refs/") and not name.startswith(_PER_WORKTREE)
        source = _from_tables if uses_tables and name not in _ALWAYS_FILES else _from_files
        value = source(layout.common_dir if is_shared else layout.git_dir, name, read)
        if not value:
            return name, None
        if found := _OID.match(value):
            return name, bytes.fromhex(found[0].decode())
        if not value.startswith(_SYMBOLIC):
            break
        name = value.removeprefix(_SYMBOLIC)
    raise RepositoryError(f"the ref {os.fsdecode(name)} is damaged")


def replacements(layout: Layout, read: Read) -> dict[bytes, bytes]:
    """The objects that `git replace` has put in the place of others."""
    directory, prefix = layout.common_dir, b"refs/replace/"
    if _uses_tables(layout):
        names = {name for table in _tables(directory, read) for name, _ in _records(table)}
    else:
        names = set(re.findall(rb" (refs/replace/\w+)\n", read(f"{directory}/packed-refs")))
        if os.path.isdir(loose := f"{directory}/refs/replace"):
            names.update(prefix + os.fsencode(name) for name in os.listdir(loose))
    return {
        bytes.fromhex(name.removeprefix(prefix).decode()): target
        for name in names
        if name.startswith(prefix)
        and _OID.fullmatch(name, len(prefix))
        and (target := follow(layout, name, read)[1])
    }


def _uses_tables(layout: Layout) -> bool:
    return os.path.isdir(f"{layout.common_dir}/reftable")


def _from_files(directory: str, name: bytes, read: Read) -> bytes:
    try:
        if loose := read(f"{directory}/{os.fsdecode(name)}").strip():
            return loose
    except OSError as error:
        if error.errno not in (errno.ENAMETOOLONG, errno.EINVAL):  # no file can have this name
            raise
    packed = read(f"{directory}/packed-refs")
    end = packed.find(b" %s\n" % name)
    return packed[packed.rfind(b"\n", 0, end) + 1 : end] if end > 0 else b""


def _from_tables(directory: str, wanted: bytes, read: Read) -> bytes:
    """The newest table that has the name decides. Branches sort early, so a scan will do."""
    for table in _tables(directory, read):
        for name, value in _records(table):
            if name == wanted:
                return value
            if name > wanted:
                break
    return b""


def _tables(directory: str, read: Read) -> Iterator[bytes]:
    for name in reversed(read(f"{directory}/reftable/tables.list").split()):
        yield read(f"{directory}/reftable/{os.fsdecode(name)}")


def _records(table: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Each name, and its value in the format of a loose ref. See https://git-scm.com/docs/reftable."""
    if not table.startswith(b"REFT"):
        raise RepositoryError("a reftable is missing or damaged")
    oid_size = 32 if table[4] == 2 and table[24:28] == b"s256" else 20
    start, at = 0, 24 if table[4] == 1 else 28  # the first block includes the file's header
    while table[at : at + 1] == b"r":
        end = start + int.from_bytes(table[at + 1 : at + 4])
        records_end = end - 2 - 3 * int.from_bytes(table[end - 2 : end])
        at += 4
        name = b""
        while at < records_end:
            shared, at = varint(table, at)
            packed, at = varint(table, at)
            length, kind = packed >> 3, packed & 7
            name = name[:shared] + table[at : at + length]
            _, at = varint(table, at + length)
            # Kinds 0 to 2 hold that many object ids, and kind 3 the name of another ref.
            size, at = varint(table, at) if kind == 3 else (kind * oid_size, at)
            value = table[at : at + size]
            yield name, _SYMBOLIC + value if kind == 3 else value[:oid_size].hex().encode()
            at += size
        at = max(at, end)
        while table[at] == 0:
            at += 1
        start = at
