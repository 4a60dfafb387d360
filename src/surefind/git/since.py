"""Which files differ from the merge base of HEAD and another commit, as in a pull request."""

import os
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial

from ..cancel import Budget
from ..errors import UsageError
from ..results import GitStatus
from ..system.reading import lstat
from .config import load_settings
from .content import PendingHashCheck, is_binary
from .files import ABSENT, FAULTS, read_optional
from .history import History, resolve, shallow_advice
from .index import INTENT_TO_ADD
from .layout import Layout
from .lookup import UndecidedError
from .objects import Objects, read_object
from .refs import head_commit
from .repository import StatusCollector
from .snapshot import Snapshot, StatusOrCheck, names_below
from .trees import SUBMODULE, Staging, Tree, root_tree

_MAX_CACHED = 64
# By two commits and the shape of their history. Their merge base never changes.
_merge_bases: dict[tuple[bytes, bytes, int], bytes] = {}


def merge_base_tree(layout: Layout, revision: str, budget: Budget) -> bytes:
    oid_size = load_settings(layout, read_optional).oid_size
    with closing(Objects(layout.common_dir, oid_size)) as objects:
        history = History(layout, objects, budget)
        head = head_commit(layout, read_optional)
        if head is None:
            raise UsageError(f"the current branch in {layout.top} has no commit yet")
        other = resolve(revision, layout, history)
        key = other, head, history.shape
        base = _merge_bases.get(key) or history.merge_base(other, head)
        if base is None:
            advice = shallow_advice(history)
            raise UsageError(f"{revision!r} and HEAD have no merge base{advice}")
        if len(_merge_bases) >= _MAX_CACHED:
            _merge_bases.clear()
        _merge_bases[key] = base
        return history.tree(base)


def submodule_tree(outer: Layout, base: bytes | None, name: bytes, inner: Layout) -> bytes | None:
    """What a submodule held at its superproject's base: nothing, if it came later."""
    item = Tree(outer.common_dir, base).item(name)
    if item is None:
        return None
    if item[0] == SUBMODULE:
        return root_tree(inner.common_dir, item[1])
    raise UndecidedError(f"{inner.top} was not a submodule at the merge base")


def comparison_with(
    tree: bytes | None, collector: StatusCollector
) -> Callable[[Sequence[str], Snapshot], None]:
    """Makes the function that revises the statuses of some paths, already found against HEAD."""
    bases: dict[object, Staging] = {}  # by index, which may change between two batches

    def compare(paths: Sequence[str], snapshot: Snapshot) -> None:
        layout, index, found = snapshot.layout, snapshot.index, collector.lookup
        base = bases[index] = bases.get(index) or Staging(Tree(layout.common_dir, tree), index)
        status_of = partial(_status_since, snapshot, base)
        names = names_below(os.path.join(layout.top, ""), paths)
        for path, name in zip(paths, names, strict=True):
            if path not in found.unknown:
                collector.add(layout, path, status_of, name, found.statuses.pop(path, None))

    return compare


def _status_since(
    snapshot: Snapshot, base: Staging, path: str, name: bytes, status: GitStatus | None
) -> StatusOrCheck:
    if status == "untracked":
        return status
    changed = status or "modified"
    if (found := snapshot.entry_for(path, name)) is None:
        return changed if base.differs(name, None) else None
    name, (*_, mode, _, oid, flags) = found
    if status in (None, "staged"):  # the index stands for the file
        return changed if base.differs(name, (mode, oid)) else None
    item = base.tree.file(name)
    try:
        info = lstat(path)
    except ABSENT:
        return changed if item else None
    if item is None or item[0] != snapshot.mode_of(info, mode) or item[0] == SUBMODULE:
        return changed
    # An edit may have put back what the base has.
    differs = item == (mode, oid) and not flags & INTENT_TO_ADD and status == "modified"
    keeps_crlf = partial(_is_text_with_crlf, snapshot.layout, oid)
    conversion = snapshot.conversion(name, info)
    presumed_same = False if differs else None
    return PendingHashCheck(
        path, info, conversion, item[1], None, changed, presumed_same, keeps_crlf
    )


def _is_text_with_crlf(layout: Layout, oid: bytes) -> bool:
    try:
        blob = read_object(layout.common_dir, oid)
    except FAULTS as error:
        raise UndecidedError(str(error)) from error
    return b"\r\n" in blob and not is_binary([blob])
