"""Which files differ from the merge base of HEAD and another commit, as in a pull request."""

from contextlib import closing
from functools import partial

from ..cancel import Budget
from ..errors import UsageError
from ..results import GitStatus
from ..system.reading import lstat
from .config import load_settings
from .content import PendingHashCheck, is_binary
from .files import ABSENT, read_optional
from .history import History, resolve
from .index import INTENT_TO_ADD
from .layout import Layout
from .lookup import UndecidedError
from .objects import Objects, read_object
from .refs import head_commit
from .snapshot import Snapshot, StatusOrCheck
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
            raise UsageError(f"{revision!r} and HEAD have no merge base{history.advice}")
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


def status_since(
    snapshot: Snapshot, base: Staging, path: str, name: bytes, status: GitStatus | None
) -> StatusOrCheck:
    """A file's status against the base, given its `status` against HEAD."""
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
    blob = read_object(layout.common_dir, oid)
    return b"\r\n" in blob and not is_binary([blob])
