"""Whether a file holds what git has recorded, when its size and times do not show it.

Git may convert its bytes before it stores them. See gitattributes(5).
"""

import codecs
import os
import re
import stat
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Literal, NamedTuple

from ..cancel import Budget
from ..results import GitStatus
from ..system.paths import openable, with_slashes
from ..system.reading import change_time_ns, open_regular
from ..system.stamps import Stamp, is_past, stamp_of
from .config import Settings
from .files import FAULTS
from .lookup import OUT_OF_TIME, StatusLookup, UndecidedError
from .rules import States

_IDENT = re.compile(rb"\$Id:[^$\n]*\$")
_UNICODE = re.compile(r"UTF-?(16|32)(BE|LE)?(-BOM)?")
_PRINTABLE = bytes([*b"\b\t\x1b\f\r\n", *range(32, 127), *range(128, 256)])

_CHUNK_BYTES = 256 * 1024
_MAX_REWRITTEN_BYTES = 16 * 1024 * 1024
_MAX_CACHED = 8192


class Conversion(NamedTuple):
    # Whose CRLF becomes LF: every file's, or that of text which the index does not hold with CRLF.
    to_lf: Literal["never", "always", "auto"] = "never"
    ident: bool = False
    encoding: str = ""
    filter: str = ""  # a program, which is never run here
    uncertainty: str = ""  # why content that seems to differ may not

    def rewrite(self, data: bytes) -> bytes:
        """The steps that need the whole file."""
        if self.encoding and data:
            data = _to_utf8(data, self.encoding)
        return _IDENT.sub(b"$Id$", data) if self.ident else data


def conversion_for(states: States, settings: Settings) -> Conversion:
    driver, encoding = states.get("filter"), states.get("working-tree-encoding")
    encoding = encoding.upper() if isinstance(encoding, str) else ""
    if encoding in ("UTF-8", "UTF8"):
        encoding = ""
    uncertainty = ""
    if driver == "lfs":  # installers define it in a system file whose place only git knows
        uncertainty = needs_filter("lfs")
    elif encoding and not _UNICODE.fullmatch(encoding):
        uncertainty = f"git may convert {encoding} differently"
    return Conversion(
        to_lf=_to_lf(states, settings),
        ident=states.get("ident") is True,
        encoding=encoding,
        filter=str(driver) if driver in settings.filters else "",
        uncertainty=uncertainty,
    )


def needs_filter(name: str) -> str:
    return f"only git's {name!r} filter can tell"


def is_binary(chunks: Iterable[bytes]) -> bool:
    """By the rule of `text=auto`. No chunk may end between a CR and its LF."""
    printable = unprintable = 0
    chunk = b""
    for chunk in chunks:
        returns = chunk.count(b"\r")
        if b"\0" in chunk or returns != chunk.count(b"\r\n"):
            return True
        controls = len(chunk.translate(None, _PRINTABLE))
        unprintable += controls
        printable += len(chunk) - controls - returns - chunk.count(b"\n")
    return printable >> 7 < unprintable - chunk.endswith(b"\x1a")  # DOS's end-of-file mark


def _to_lf(states: States, settings: Settings) -> Literal["never", "always", "auto"]:
    for name in ("text", "crlf"):
        state = states.get(name)
        if state is False:
            return "never"
        if state == "auto":
            return "auto"
        if state in (True, "input"):
            return "always"
    if states.get("eol") in ("lf", "crlf"):
        return "always"
    return "auto" if settings.auto_crlf else "never"


def _to_utf8(data: bytes, encoding: str) -> bytes:
    codec = encoding
    try:
        if unicode := _UNICODE.fullmatch(encoding):
            bits, order, with_mark = unicode.groups()
            marks = tuple("\ufeff".encode(f"utf-{bits}-{end}") for end in ("le", "be"))
            codec = f"utf-{bits}" if with_mark or not order else f"utf-{bits}-{order}"
            if data.startswith(marks) != bool(with_mark or not order):
                raise UnicodeError("git insists on a byte-order mark, or on none")
        return data.decode(codecs.lookup(codec).name).encode()
    except (LookupError, UnicodeError):
        raise UndecidedError(f"it cannot be read as {encoding}") from None


class PendingHashCheck(NamedTuple):
    """A status that depends on whether a file's content has the id `oid`."""

    path: str
    info: os.stat_result
    conversion: Conversion
    oid: bytes
    if_same: GitStatus | None
    if_different: GitStatus
    presumed_same: bool | None = None  # the answer if the content cannot give one
    # Whether the index holds the file with CRLF. Needless when `oid` is the index's own.
    keeps_crlf: Callable[[], bool] | None = None


class ContentHasher:
    """Hashes files as git would, and caches each hash until the file's stamp changes.

    It needs no lock, so a large file holds up only the search that asks about it.
    """

    def __init__(self) -> None:
        self._cache: dict[tuple[Stamp, int, Conversion, int], tuple[bytes, ...]] = {}

    @property
    def memory_bytes(self) -> int:
        return 450 * len(self._cache)

    def run_checks(
        self, checks: list[PendingHashCheck], found: StatusLookup, budget: Budget
    ) -> None:
        """Empties `checks`. Small files go first, so that a large one cannot use up their time."""
        for check in sorted(checks, key=lambda check: check.info.st_size):
            presumed = check.presumed_same
            try:
                # A file that equals its blob never went through its filter, which might change it.
                if presumed and check.conversion.filter:
                    is_raw = self._is_same(check._replace(conversion=Conversion()), budget)
                    presumed = None if is_raw else True
                is_same = self._is_same(check, budget)
            except (UndecidedError, *FAULTS) as error:
                if presumed is None:
                    found.unknown[check.path] = getattr(error, "strerror", None) or str(error)
                    continue
                is_same = presumed
            if status := check.if_same if is_same else check.if_different:
                found.statuses[check.path] = status
        checks.clear()

    def _is_same(self, check: PendingHashCheck, budget: Budget) -> bool:
        conversion = check.conversion
        if conversion.filter:
            raise UndecidedError(needs_filter(conversion.filter))
        changed = change_time_ns(check.path, check.info)
        key = stamp_of(check.info), changed, conversion, len(check.oid)
        if (ids := self._cache.get(key)) is None:
            started = time.time_ns()
            ids = _ids(check, budget)
            if is_past(changed, started):
                if len(self._cache) >= _MAX_CACHED:
                    self._cache.clear()
                self._cache[key] = ids
        if len(ids) > 1 and check.oid in ids and check.keeps_crlf:
            ids = ids[:1] if check.keeps_crlf() else ids[1:]
        if check.oid not in ids and conversion.uncertainty:
            raise UndecidedError(conversion.uncertainty)
        return check.oid in ids


def _ids(check: PendingHashCheck, budget: Budget) -> tuple[bytes, ...]:
    """The file's id. Where the index decides, there are two: with its CRLF, and without."""
    conversion, size = check.conversion, check.info.st_size
    blob_id = partial(_blob_id, "sha1" if len(check.oid) == 20 else "sha256")
    if stat.S_ISLNK(check.info.st_mode):
        target = os.fsencode(with_slashes(os.readlink(openable(check.path))))
        return (blob_id(len(target), [target]),)
    chunks: Callable[[], Iterable[bytes]] = partial(_chunks, check.path, budget)
    if conversion.ident or conversion.encoding:
        if size > _MAX_REWRITTEN_BYTES:
            raise UndecidedError("it is too large to convert as git would")
        data = conversion.rewrite(b"".join(chunks()))
        size, chunks = len(data), lambda: [data]
    pairs = 0 if conversion.to_lf == "never" else sum(chunk.count(b"\r\n") for chunk in chunks())
    if not pairs or (conversion.to_lf == "auto" and is_binary(chunks())):
        return (blob_id(size, chunks()),)
    converted = blob_id(size - pairs, (chunk.replace(b"\r\n", b"\n") for chunk in chunks()))
    return (blob_id(size, chunks()), converted) if conversion.to_lf == "auto" else (converted,)


def _blob_id(hash_name: str, size: int, chunks: Iterable[bytes]) -> bytes:
    import hashlib  # loads OpenSSL, some 4 MB that most searches never need

    digest = hashlib.new(hash_name, b"blob %d\0" % size, usedforsecurity=False)
    for chunk in chunks:
        digest.update(chunk)
    return digest.digest()


def _chunks(path: str, budget: Budget) -> Iterator[bytes]:
    """None of them ends between a CR and its LF."""
    with open_regular(path) as file:
        while not budget.is_spent():
            if not (chunk := file.read(_CHUNK_BYTES)):
                return
            if chunk.endswith(b"\r") and file.peek(1).startswith(b"\n"):
                chunk += file.read(1)
            yield chunk
    raise UndecidedError(OUT_OF_TIME)
