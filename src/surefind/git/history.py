"""The commit that a name such as `main~2` stands for, and the common ancestor of two commits.

See https://git-scm.com/docs/gitrevisions and `git merge-base`.
"""

import os
import re
from collections import defaultdict
from heapq import heappop, heappush
from itertools import count

from ..cancel import Budget
from ..errors import UsageError
from .config import read_config
from .files import RepositoryError, read_optional
from .layout import Layout
from .lookup import OUT_OF_TIME, UndecidedError
from .objects import COMMIT, TAG, MissingObjectError, Objects
from .refs import follow, replacements

_HEADER = re.compile(rb"tree \w+\n((?:parent \w+\n)*)(?:author .*\ncommitter .*> *(\d+))?")
_FIRST, _SECOND, _STALE = 1, 2, 4  # reached from one side, from the other, from a common commit
_BOTH = _FIRST | _SECOND

_STEP = r"\^\{(?:commit)?\}|[~^][0-9]{0,9}"
_REVISION = re.compile(
    r"(?P<name>(?:(?!@\{|\.\.)[^\0- \x7f~^:?*\[\\])*)"
    rf"(?P<upstream>@\{{(?i:u|upstream)\}})?(?P<steps>(?:{_STEP})*)"
)
_PLACES = ("refs/%s", "refs/tags/%s", "refs/heads/%s", "refs/remotes/%s", "refs/remotes/%s/HEAD")
_HASH = re.compile(r"(?:.+-g)?([0-9a-fA-F]{4,64})")  # alone, or as `git describe` ends in it
_FORMS = "a branch, tag or hash, which @{upstream}, ~N or ^N may follow"
_UNSHALLOW = "; the clone is shallow, so try `git fetch --unshallow`"


class History:
    """Serves one search. It reads no commit older than it must."""

    def __init__(self, layout: Layout, objects: Objects, budget: Budget) -> None:
        self.objects = objects
        self._budget = budget
        self._replaced = replacements(layout, read_optional)
        shallow = read_optional(f"{layout.common_dir}/shallow")
        self._cut = {bytes.fromhex(line) for line in shallow.decode().split()}
        self.advice = _UNSHALLOW if self._cut else ""  # for an error about a missing ancestor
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


def resolve(revision: str, layout: Layout, history: History) -> bytes:
    parts = _REVISION.fullmatch(revision)
    if parts is None or not (parts["name"] or parts["upstream"]):
        raise UsageError(f"{revision!r} is not {_FORMS}")
    name = "HEAD" if parts["name"] in ("", "@") else parts["name"]
    if parts["upstream"]:
        name = _upstream(name, layout)
    commit = history.peel(_named(name, layout, history))
    if commit is None:
        raise UsageError(f"{name!r} is not a commit")
    for step in re.findall(_STEP, parts["steps"]):
        number = 0 if step.endswith("}") else int(step[1:] or 1)
        generations, parent = (number, 1) if step[0] == "~" else (min(number, 1), number)
        for _ in range(generations):
            parents = history.parents(commit)
            if len(parents) < parent:
                lacks = f"{commit.hex()[:10]} has no parent" + (f" {parent}" if parent > 1 else "")
                raise UsageError(f"{revision!r} does not exist: {lacks}{history.advice}")
            commit = parents[parent - 1]
    return commit


def _named(name: str, layout: Layout, history: History) -> bytes:
    size = 2 * history.objects.oid_size
    digits = found[1].lower() if (found := _HASH.fullmatch(name)) else ""
    if not len(digits) == len(name) == size:  # a full hash comes before a ref of that name
        is_full_name = re.fullmatch(r"refs/.+|[A-Z_]*HEAD", name)
        for place in ("%s", *_PLACES) if is_full_name else _PLACES:
            if oid := follow(layout, os.fsencode(place % name), read_optional)[1]:
                return oid
    fitting = history.objects.starting_with(digits) if 0 < len(digits) <= size else set()
    if len(fitting) > 1:
        fitting = {oid for oid in fitting if _is_commit(oid, history)} or fitting
    if len(fitting) > 1:
        raise UsageError(f"the short hash {name!r} fits {len(fitting)} objects; give more of it")
    if not fitting:
        raise UsageError(f"there is no branch, tag or commit {name!r} in {layout.top}")
    return fitting.pop()


def _is_commit(oid: bytes, history: History) -> bool:
    try:
        return history.peel(oid) is not None
    except MissingObjectError:
        return False


def _upstream(branch: str, layout: Layout) -> str:
    """The full name of the ref that tracks what a branch pulls from."""
    if branch == "HEAD":
        current = os.fsdecode(follow(layout, b"HEAD", read_optional)[0])
        if current == "HEAD":
            raise UsageError("HEAD is on no branch, so it has no upstream")
        branch = current.removeprefix("refs/heads/")
    config = read_config(layout, read_optional)
    remotes, merges = (config.get(f"branch.{branch}.{key}") for key in ("remote", "merge"))
    if not remotes or not merges:
        raise UsageError(f"the branch {branch!r} has no upstream")
    if remotes[-1] == ".":
        return merges[0]
    for refspec in config.get(f"remote.{remotes[-1]}.fetch", ()):
        source, _, target = refspec.removeprefix("+").partition(":")
        found = re.fullmatch(re.escape(source).replace(r"\*", "(.*)"), merges[0])
        if found and target:
            return target.replace("*", "".join(found.groups()))
    raise UsageError(f"the upstream of {branch!r}, {merges[0]}, is not fetched from {remotes[-1]}")
