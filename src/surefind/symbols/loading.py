"""From paths to outlines that are as fresh as the files: out of the cache, or by the worker."""

import os
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from ..cancel import Budget
from ..system.reading import open_regular
from ..system.stamps import is_settled, stamp_at, stamp_of
from .c_sections import has_sections, section_around
from .cache import Outline, OutlineCache, Section
from .entries import OUT_OF_TIME, NoOutlineError
from .marking import language_at
from .needs import WholeFile
from .source import as_searched
from .worker import Source
from .worker_client import ParserWorker

NO_GRAMMAR = "there is no grammar for this kind of file"

_BATCH_BYTES = 256 * 1024  # between two batches, other threads get their turn at the worker
_OVERHEAD_BYTES = 512  # what a file or a section costs beyond its text
_READ_RATIO = 64  # reading this many bytes costs as much as parsing one
_BYTES_PER_SECTION = 1024  # a file with more wanted lines than one in this many is parsed whole


@dataclass
class Allowance:
    """How many more bytes a call may parse, at about 3 MB a second.

    Unlike a timeout, it is not used up by a busy machine, a starting worker or a file that hangs.
    """

    bytes_left: int = sys.maxsize


@dataclass
class _Job:
    absolute: str
    known: Outline
    names: tuple[str, ...]
    sources: list[Source]
    is_whole: bool


class OutlineLoader:
    def __init__(self, cache: OutlineCache, worker: ParserWorker) -> None:
        self.cache = cache
        self.worker = worker

    def cached(self, absolute: str, need: WholeFile) -> Outline | None:
        outline = self.cache.get(absolute)
        if not (outline and need.is_met_by(outline)):
            return None
        self.cache.touch(absolute)
        return outline if outline.version == hash(need.stamp or stamp_at(absolute)) else None

    def load(
        self, files: Iterable[tuple[str, WholeFile]], budget: Budget, allowance: Allowance
    ) -> dict[str, Outline | NoOutlineError]:
        """Parses in the order given. What is cached is returned even when time has run out."""
        loaded: dict[str, Outline | NoOutlineError] = {}
        jobs: list[_Job] = []
        send_at = allowance.bytes_left - _BATCH_BYTES
        for absolute, need in files:
            if outline := self.cached(absolute, need):
                loaded[absolute] = outline
            elif not language_at(absolute):
                loaded[absolute] = NoOutlineError(NO_GRAMMAR)
            elif allowance.bytes_left <= 0 or budget.is_spent():
                loaded[absolute] = NoOutlineError(OUT_OF_TIME)
            else:
                try:
                    jobs.append(self._job(absolute, need, allowance))
                except NoOutlineError as error:
                    loaded[absolute] = NoOutlineError(error.reason)  # a traceback holds the text
                if allowance.bytes_left <= send_at:
                    loaded.update(self._parse(jobs, budget))
                    jobs, send_at = [], allowance.bytes_left - _BATCH_BYTES
        if jobs:
            loaded.update(self._parse(jobs, budget))
        return loaded

    def _job(self, absolute: str, need: WholeFile, allowance: Allowance) -> _Job:
        text, version = _read(absolute, need.max_read_bytes)
        allowance.bytes_left -= _OVERHEAD_BYTES + len(text) // _READ_RATIO
        known = self.cache.get(absolute)
        if not known or known.version != version:
            known = Outline(version)
        name, starts = os.fsencode(os.path.basename(absolute)), need.line_starts(text)
        if starts is None or (starts and not _pays_to_cut(absolute, text, starts)):
            sources = [Source(name, text)]
        else:
            sources = list(_sections(name, text, starts, known))
        size = sum(len(source.text) for source in sources)
        if size > need.max_parsed_bytes:
            raise _too_large(need.max_parsed_bytes)
        allowance.bytes_left -= size + _OVERHEAD_BYTES * len(sources)
        is_whole = len(sources) == 1 and size == len(text)
        return _Job(absolute, known, need.names, sources, is_whole)

    def _parse(
        self, jobs: list[_Job], budget: Budget
    ) -> Iterator[tuple[str, Outline | NoOutlineError]]:
        replies = iter(self.worker.parse([each for job in jobs for each in job.sources], budget))
        for job in jobs:
            sections, failure = [], None
            for source, reply in zip(job.sources, replies, strict=False):
                if isinstance(reply, str):
                    failure = NoOutlineError(reply)
                else:
                    last = source.lines_above + source.text.count(b"\n", 0, -1) + 1
                    sections.append(Section(source.lines_above + 1, last, reply))
            known = job.known
            if job.is_whole and sections:
                outline = Outline(known.version, sections[0].encoded)
            else:
                names = known.names if failure else (*known.names, *job.names)
                outline = Outline(known.version, known.whole, (*known.sections, *sections), names)
            self.cache.put(job.absolute, outline)
            yield job.absolute, failure or outline


def _read(absolute: str, max_bytes: int) -> tuple[bytes, int | None]:
    """A file's text and its version."""
    now = time.time_ns()
    try:
        with open_regular(absolute) as file:
            stamp = stamp_of(info := os.fstat(file.fileno()))
            if info.st_size > max_bytes:
                raise _too_large(max_bytes)
            text = as_searched(file.read())
            is_sure = is_settled(stamp, now) and stamp == stamp_of(os.fstat(file.fileno()))
    except OSError as error:
        raise NoOutlineError(f"the file cannot be read ({error.strerror})") from None
    return text, hash(stamp) if is_sure else None


def _too_large(max_bytes: int) -> NoOutlineError:
    return NoOutlineError(f"the file is larger than {max_bytes >> 20} MB")


def _pays_to_cut(absolute: str, text: bytes, starts: Sequence[int]) -> bool:
    return len(starts) * _BYTES_PER_SECTION < len(text) and has_sections(absolute, text)


def _sections(name: bytes, text: bytes, starts: Sequence[int], known: Outline) -> Iterator[Source]:
    """Those around the lines, unless they are known."""
    line, counted, end = 1, 0, 0
    for line_start in starts:
        line += text.count(b"\n", counted, line_start)
        counted = line_start
        if line_start >= end and not known.has_line(line):
            start, end = section_around(text, line_start)
            yield Source(name, text[start:end], line - 1 - text.count(b"\n", start, line_start))
