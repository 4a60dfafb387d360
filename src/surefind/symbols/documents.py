"""The documents of one request, and their outlines: out of the store, or from the worker."""

import ntpath
import os
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import msgspec

from ..cancel import Budget
from ..results import Match
from ..system import WINDOWS
from ..system.stamps import Stamp, is_settled
from .document import MAX_PARSED_BYTES, MAX_READ_BYTES, Document
from .facts import QUERIES, Facts
from .outline import OUT_OF_TIME
from .store import STORE, UNPARSED, Parsed
from .worker import Source
from .worker_client import ParserWorker

try:
    from .._kernel import c_sections
except ImportError:
    _IN_SECTIONS: tuple[str, ...] = ()
else:
    _IN_SECTIONS = (".c", ".h")

NO_GRAMMAR = "there is no grammar for this kind of file"
OVER_LIMIT = "one call parses only so much"

WORKER = ParserWorker(STORE, idle_seconds=300)
# A parse cannot be interrupted, so large files have a worker of their own.
LARGE_WORKER = ParserWorker(STORE, idle_seconds=30)

_LARGE_BYTES = 256 << 10  # about a tenth of a second's parsing
_BATCH_BYTES = 16 << 10  # another thread may wait this long for the worker: about 5 ms
_OVERHEAD_BYTES = 512  # what a file or a section costs beyond its text
_READ_RATIO = 64  # reading this many bytes costs as much as parsing one
_BYTES_PER_SECTION = 1024  # a file with more wanted sections than one in this many is parsed whole
_SECTIONED_BYTES = 2048  # and so is a smaller file than this
_HELD_BYTES = 8 << 20  # past this, a request frees the text of each file that it has parsed
_FACTS_BYTES = 512 << 10  # a larger file is generated, and would hold the worker for a second

_ALL_LINES = range(1, sys.maxsize)
_decode_facts = msgspec.msgpack.Decoder(Facts).decode
_SYSTEM_CALL = re.compile(r"(compat_)?sys_(\w+)")
_OPERATOR = re.compile(r"operator\W")


@dataclass
class Allowance:
    """How many more bytes a call may parse, at about 3 MB a second.

    Unlike a timeout, it is not used up by a busy machine, a starting worker or a file that hangs.
    """

    bytes_left: int = sys.maxsize
    file_bytes: int = MAX_PARSED_BYTES  # the most for one file


class Need(NamedTuple):
    """What must be parsed: some rising lines, and what may define some names. Neither means all."""

    lines: Sequence[int] = ()
    names: frozenset[str] = frozenset()


WHOLE = Need()


class _Job(NamedTuple):
    document: Document
    parsed: Parsed  # what it will have once the sources are parsed
    sources: list[Source]


class Documents(dict[str, Document]):
    """By their paths in results. It is all that reads source, and only what `allows` lets it."""

    def __init__(self, root: str, allows: Callable[[str], bool]) -> None:
        self._root = root
        self._allows = allows
        self._started_ns = time.time_ns()
        self._held_bytes = 0

    def __missing__(self, path: str) -> Document:
        absolute = self.absolute(path)
        failure = "" if self._allows(absolute) else "a rule denies it"
        self[path] = document = Document(path, absolute, failure)
        return document

    def absolute(self, path: str) -> str:
        is_absolute = path[:1] == "/" or (WINDOWS and ntpath.isabs(path))
        return path if is_absolute else f"{self._root}{os.sep}{path}"

    def has_parsed(self, path: str, need: Need) -> bool:
        """As `recall`, but it takes no look at a file of which the store has too little."""
        if path not in self:
            absolute = self.absolute(path)
            if not (STORE.has(absolute) and _meets(STORE.get(absolute) or UNPARSED, need)):
                return False
        return recall(self[path], need)

    def pinned(self, matches: Sequence[Match], stamp: Stamp | None) -> Document:
        """The version of a file that these matches are from, or else a document with nothing."""
        document = self[matches[0].path]
        stamp = stamp or document.current_stamp()
        document.stamp = document.stamp or stamp
        is_same = stamp == document.stamp
        if is_same and not is_settled(stamp, self._started_ns):
            # The stamp cannot tell, so the lines must. Only their ASCII fits in any encoding.
            plain = (match for match in matches if match.line.isascii())
            is_same = all(document.line(it.line_number).startswith(it.line) for it in plain)
            is_same &= stamp == document.stamp
        if not is_same and not document.failure:
            document.discard()
        document.is_pinned = True
        return document

    def parse(
        self,
        needs: Iterable[tuple[Document, Need]],
        budget: Budget,
        allowance: Allowance,
        worker: ParserWorker = WORKER,
    ) -> dict[Document, str]:
        """Gives each its outline, in this order. Returns those that got none, with the reason.

        What the store has is given even when time has run out.
        """
        failures: dict[Document, str] = {}
        jobs: list[_Job] = []
        sent: list[_Job] = []  # the worker parses these while the next files are read
        large: list[_Job] = []
        send_at = allowance.bytes_left - _BATCH_BYTES
        for document, need in needs:
            if recall(document, need):
                continue
            job = self._job(document, need, budget, allowance)
            if isinstance(job, str):
                failures[document] = job
            elif worker is WORKER and sum(len(it.text) for it in job.sources) > _LARGE_BYTES:
                large.append(job)
            else:
                jobs.append(job)
            if jobs and allowance.bytes_left <= send_at:
                failures.update(self._finish(sent, worker, budget))
                worker.start([source for job in jobs for source in job.sources])
                sent, jobs, send_at = jobs, [], allowance.bytes_left - _BATCH_BYTES
        if sent or jobs:
            failures.update(self._finish(sent + jobs, worker, budget))
        for job in large:
            failures.update(self._finish([job], LARGE_WORKER, budget))
        return failures

    def read_facts(
        self,
        documents: Iterable[Document],
        budget: Budget,
        allowance: Allowance,
        worker: ParserWorker = WORKER,
        shorter: Callable[[], bytes] | None = None,
    ) -> None:
        """Gives each its `facts`, if its language has a query and there is time.

        `shorter` gives a text to parse in place of one whose facts the store lacks.
        """
        sources: dict[Document, Source] = {}
        for document in documents:
            has_query = document.language and document.language.name in QUERIES
            if has_query and not document.facts and document.size <= _FACTS_BYTES:
                source = Source(document.name, text := document.text, for_facts=True)
                if not STORE.has(hash(source)):
                    if allowance.bytes_left <= 0 or len(text) > allowance.file_bytes:
                        continue
                    allowance.bytes_left -= len(text) + _OVERHEAD_BYTES
                    if shorter:
                        source = source._replace(text=shorter())
                sources[document] = source
        replies = worker.parse([*sources.values()], budget)
        for document, reply in zip(sources, replies, strict=True):
            if isinstance(reply, bytes):
                document.facts = _decode_facts(reply)

    def _job(
        self, document: Document, need: Need, budget: Budget, allowance: Allowance
    ) -> _Job | str:
        """Or else the reason that there is none."""
        if not document.language:
            return document.failure or NO_GRAMMAR
        if budget.is_spent():
            return OUT_OF_TIME
        if allowance.bytes_left <= 0:
            return OVER_LIMIT
        if document.size > (most := MAX_READ_BYTES if need.names else MAX_PARSED_BYTES):
            return _too_large(most)
        was_read, text = document.is_read, document.text
        if document.failure:
            return document.failure
        job = _plan(document, need)
        if not was_read:
            self._held_bytes += len(text)
            if self._held_bytes > _HELD_BYTES and is_settled(document.stamp, self._started_ns):
                document.release()
        allowance.bytes_left -= _OVERHEAD_BYTES + len(text) // _READ_RATIO
        sizes = [len(source.text) for source in job.sources if not STORE.has(hash(source))]
        if sum(sizes) > allowance.file_bytes:
            return _too_large(allowance.file_bytes)
        allowance.bytes_left -= sum(sizes) + _OVERHEAD_BYTES * len(sizes)
        return job

    def _finish(
        self, jobs: list[_Job], worker: ParserWorker, budget: Budget
    ) -> Iterator[tuple[Document, str]]:
        sources = [source for job in jobs for source in job.sources]
        replies = dict(zip(map(hash, sources), worker.parse(sources, budget), strict=True))
        for document, parsed, _ in jobs:
            own: list[Any] = [replies.get(key) or STORE.get(key) for _, key in parsed.parts]
            if failure := next((it or OVER_LIMIT for it in own if not isinstance(it, bytes)), ""):
                yield document, failure
                continue
            document.set_outline(parsed, own)
            if is_settled(document.stamp, self._started_ns):
                STORE.put(document.absolute, parsed)


def written_forms(name: str) -> list[str]:
    """The words, one of which is on the line that defines a name."""
    if name == "Companion":
        return [name, "companion object"]  # Kotlin's
    if _OPERATOR.match(name):
        return ["operator"]  # a space may follow
    if not (call := _SYSTEM_CALL.fullmatch(name)):
        return [name]
    macro = f"{(call[1] or '').upper()}SYSCALL_DEFINE"  # Linux's
    return [name, *(f"{macro}{arguments}({call[2]}" for arguments in range(7))]


def recall(document: Document, need: Need) -> bool:
    """Gives the document what the store has of its version. True if that meets the need."""
    if document.parsed is UNPARSED and not document.failure:
        parsed = STORE.get(document.absolute)
        if parsed and parsed.stamp == document.current_stamp():
            encoded = [STORE.get(key) for _, key in parsed.parts]
            if all(isinstance(it, bytes) for it in encoded):  # the store may have dropped a part
                document.set_outline(parsed, encoded)
    return _meets(document.parsed, need)


def _meets(parsed: Parsed, need: Need) -> bool:
    if parsed.is_whole or need == WHOLE:
        return parsed.is_whole
    return need.names <= parsed.names and all(map(parsed.has_line, need.lines))


def _plan(document: Document, need: Need) -> _Job:
    """All of the text, or the sections of C that have the needed lines and are not parsed yet."""
    text, name, sections = document.text, document.name, None
    if need != WHOLE and document.path.endswith(_IN_SECTIONS) and len(text) >= _SECTIONED_BYTES:
        forms = [form.encode() for each in need.names for form in written_forms(each)]
        sections = c_sections(text, need.lines, forms)
    if sections is None or len(sections) * _BYTES_PER_SECTION >= len(text):
        source = Source(name, text)
        whole = Parsed(document.stamp, ((_ALL_LINES, hash(source)),), is_whole=True)
        return _Job(document, whole, [source])
    parts, sources = list(document.parsed.parts), []
    for start, end, first, last in sections:
        if not document.parsed.has_line(first):
            sources.append(Source(name, text[start:end], first - 1))
            parts.append((range(first, last + 1), hash(sources[-1])))
    parsed = Parsed(document.stamp, tuple(parts), names=document.parsed.names | need.names)
    return _Job(document, parsed, sources)


def _too_large(max_bytes: int) -> str:
    return f"the file is larger than {max_bytes >> 20} MB"
