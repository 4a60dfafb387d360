"""Walks commits to find a common ancestor, as `git merge-base` does."""

import re
from collections import defaultdict
from heapq import heappop, heappush
from itertools import count

from ..cancel import Budget
from .files import RepositoryError, read_optional
from .layout import Layout
from .lookup import OUT_OF_TIME, UndecidedError
from .objects import Objects
from .packs import COMMIT, TAG
from .refs import replacements

_HEADER = re.compile(rb"tree \w+\n((?:parent \w+\n)*)(?:author .*\ncommitter .*> *(\d+))?")
_FIRST, _SECOND, _STALE = 1, 2, 4  # reached from one side, from the other, from a common commit
_BOTH = _FIRST | _SECOND


class History:
    """Serves one search. It reads no commit older than it must."""

    def __init__(self, layout: Layout, objects: Objects, budget: Budget) -> None:
        self.objects = objects
        self._budget = budget
        self._replaced = replacements(layout, read_optional)
        shallow = read_optional(f"{layout.common_dir}/shallow")
        self._cut = {bytes.fromhex(line) for line in shallow.decode().split()}
        self.is_shallow = bool(self._cut)
        # It changes when the same commits get other ancestors.
        self.shape = hash((shallow, frozenset(self._replaced.items())))

    def peel(self, oid: bytes) -> bytes | None:
        """The commit that an object is, or that its tags lead to."""
        kind, content = self.objects.read(oid)
        if kind == TAG:
            return self.peel(bytes.fromhex(content.split(None, 2)[1].decode()))
        return oid if kind == COMMIT else None

    def tree(self, commit: bytes) -> bytes:
        return bytes.fromhex(self._content(commit).split(None, 2)[1].decode())

    def parents(self, commit: bytes) -> list[bytes]:
        return self._parse(commit)[1]

    def merge_base(self, first: bytes, second: bytes) -> bytes | None:
        """Where merges cross there are several, and the newest is git's choice too."""
        if first == second:
            return first
        candidates, _ = self._mark_ancestors(first, [second])
        for candidate in candidates:
            # Clocks that disagree can let in an ancestor of another candidate.
            others = [other for other in candidates if other != candidate]
            if not others or not self._mark_ancestors(candidate, others)[1][candidate] & _SECOND:
                return candidate
        return None

    def _mark_ancestors(
        self, first: bytes, others: list[bytes]
    ) -> tuple[list[bytes], dict[bytes, int]]:
        """The common commits, newest first, and the sides from which each commit was reached."""
        marks: defaultdict[bytes, int] = defaultdict(int)
        queue: list[tuple[int, int, bytes, list[bytes]]] = []
        arrival = count()
        common: dict[bytes, int] = {}

        def reach(commit: bytes, sides: int) -> None:
            if marks[commit] & sides != sides:
                marks[commit] |= sides
                date, parents = self._parse(commit)
                heappush(queue, (-date, next(arrival), commit, parents))

        reach(first, _FIRST)
        for other in others:
            reach(other, _SECOND)
        while any(not marks[waiting[2]] & _STALE for waiting in queue):
            age, _, commit, parents = heappop(queue)
            sides = marks[commit]
            if sides == _BOTH:
                common.setdefault(commit, age)
                sides |= _STALE
            for parent in parents:
                reach(parent, sides)
        best = [commit for commit in common if not marks[commit] & _STALE]
        return sorted(best, key=common.__getitem__), marks

    def _content(self, commit: bytes) -> bytes:
        return self.objects.read(self._replaced.get(commit, commit))[1]

    def _parse(self, commit: bytes) -> tuple[int, list[bytes]]:
        if self._budget.is_spent():
            raise UndecidedError(OUT_OF_TIME)
        header = _HEADER.match(self._content(commit))
        if header is None:
            raise RepositoryError(f"commit {commit.hex()} is damaged")
        parents = [] if commit in self._cut else header[1].decode().split()[1::2]
        return int(header[2] or 0), list(map(bytes.fromhex, parents))
