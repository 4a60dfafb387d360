"""What another reading of a search has found."""

from bisect import bisect_left
from collections.abc import Container

import msgspec
from msgspec.structs import replace

from ..engine.base import Hits
from ..search.file_kinds import kind_of
from . import wording

FILES_TO_CHOOSE_FROM = 200


class ProbeResult(msgspec.Struct, frozen=True):
    """Falsy when empty."""

    paths: list[str] = []  # as results name them; of a listing, only the first
    count: int = 0  # of lines, or of files
    noun: str = "line"
    is_partial: bool = False
    hits: Hits | None = None
    counts: list[int] = []  # of each path's lines

    def __bool__(self) -> bool:
        return self.count > 0

    @property
    def amount(self) -> str:
        return wording.counted(self.count, self.noun, self.is_partial)

    @property
    def best(self) -> str:
        return min(self.paths[:FILES_TO_CHOOSE_FROM], key=_rank)

    def without(self, others: Container[str]) -> "ProbeResult":
        kept = [file for file, path in enumerate(self.paths) if path not in others]
        counts = [self.counts[file] if self.counts else 1 for file in kept]
        paths = [self.paths[file] for file in kept]
        return replace(self, paths=paths, counts=counts, count=sum(counts))

    def split(self, place: str) -> tuple["ProbeResult", "ProbeResult"]:
        """The part in a folder or file, and the rest."""
        paths, counts = self.paths, self.counts or [1] * len(self.paths)
        # "0" is the character after "/".
        start, stop = bisect_left(paths, f"{place}/"), bisect_left(paths, f"{place}0")
        if start == stop:
            start = paths.index(place) if place in paths else paths.index(self.best)
            stop = start + 1
        is_partial = self.is_partial or sum(counts) < self.count

        def part(paths: list[str], counts: list[int]) -> ProbeResult:
            return replace(
                self, paths=paths, counts=counts, count=sum(counts), is_partial=is_partial
            )

        rest = part(paths[:start] + paths[stop:], counts[:start] + counts[stop:])
        return part(paths[start:stop], counts[start:stop]), rest


def _rank(path: str) -> tuple[bool, int]:
    return "/." in f"/{path}", kind_of(path)
