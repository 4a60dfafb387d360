"""Whether a file holds what git has recorded, when its stamp cannot tell."""

import os
import stat
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from ..cancel import Budget
from ..results import GitStatus
from ..system.paths import openable, with_slashes
from ..system.reading import change_time_ns, open_regular
from ..system.stamps import Stamp, is_past, stamp_of
from .conversion import Conversion, is_binary, needs_filter
from .lookup import OUT_OF_TIME, Lookup, UndecidedError

_CHUNK_BYTES = 256 * 1024
_MAX_REWRITTEN_BYTES = 16 * 1024 * 1024
_MAX_REMEMBERED = 8192


class Question(NamedTuple):
    """A status that hangs on whether a file's content has the id `oid`."""

    path: str
    info: os.stat_result
    conversion: Conversion
    oid: bytes
    if_same: GitStatus | None
    if_different: GitStatus
    presumed_same: bool | None = None  # the answer if the content cannot give one
    # Whether the index holds the file with CRLF. Needless when `oid` is the index's own.
    keeps_crlf: Callable[[], bool] | None = None


class Contents:
    """Hashes files as git would, and remembers the result for as long as their stamps hold.

    It needs no lock, so a large file holds up only the search that asks about it.
    """

    def __init__(self) -> None:
        self._known: dict[tuple[Stamp, int, Conversion, int], tuple[bytes, ...]] = {}

    @property
    def memory_bytes(self) -> int:
        return 450 * len(self._known)

    def clear(self) -> None:
        self._known.clear()

    def answer(self, questions: Iterable[Question], found: Lookup, budget: Budget) -> None:
        """Small files go first, so that a large one cannot use up their time."""
        for question in sorted(questions, key=lambda question: question.info.st_size):
            presumed = question.presumed_same
            try:
                # A file that equals its blob never went through its filter, which might change it.
                if presumed and question.conversion.filter:
                    is_raw = self._is_same(question._replace(conversion=Conversion()), budget)
                    presumed = None if is_raw else True
                is_same = self._is_same(question, budget)
            except (UndecidedError, OSError) as error:
                if presumed is None:
                    found.unknown[question.path] = getattr(error, "strerror", None) or str(error)
                    continue
                is_same = presumed
            if status := question.if_same if is_same else question.if_different:
                found.statuses[question.path] = status

    def _is_same(self, question: Question, budget: Budget) -> bool:
        conversion = question.conversion
        if conversion.filter:
            raise UndecidedError(needs_filter(conversion.filter))
        changed = change_time_ns(question.path, question.info)
        key = stamp_of(question.info), changed, conversion, len(question.oid)
        if (ids := self._known.get(key)) is None:
            started = time.time_ns()
            ids = _ids(question, budget)
            if is_past(changed, started):
                if len(self._known) >= _MAX_REMEMBERED:
                    self._known.clear()
                self._known[key] = ids
        if len(ids) > 1 and question.oid in ids and question.keeps_crlf:
            ids = ids[:1] if question.keeps_crlf() else ids[1:]
        if question.oid not in ids and conversion.doubt:
            raise UndecidedError(conversion.doubt)
        return question.oid in ids


def _ids(question: Question, budget: Budget) -> tuple[bytes, ...]:
    """The file's id. Where the index decides, there are two: with its CRLF, and without."""
    conversion, size = question.conversion, question.info.st_size
    blob_id = partial(_blob_id, "sha1" if len(question.oid) == 20 else "sha256")
    if stat.S_ISLNK(question.info.st_mode):
        target = os.fsencode(with_slashes(os.readlink(openable(question.path))))
        return (blob_id(len(target), [target]),)
    chunks: Callable[[], Iterable[bytes]] = partial(_chunks, question.path, budget)
    if conversion.ident or conversion.encoding:
        if size > _MAX_REWRITTEN_BYTES:
            raise UndecidedError("it is too large to convert as git would")
        data = conversion.rewrite(b"".join(chunks()))
        size, chunks = len(data), lambda: [data]
    if conversion.to_lf == "never":
        return (blob_id(size, chunks()),)
    pairs = 0

    def counted() -> Iterator[bytes]:
        nonlocal pairs
        for chunk in chunks():
            pairs += chunk.count(b"\r\n")
            yield chunk

    kept = blob_id(size, counted())
    if not pairs or (conversion.to_lf == "auto" and is_binary(chunks())):
        return (kept,)
    converted = blob_id(size - pairs, (chunk.replace(b"\r\n", b"\n") for chunk in chunks()))
    return (kept, converted) if conversion.to_lf == "auto" else (converted,)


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
