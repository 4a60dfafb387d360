"""The limits on a resident tree, and when one that was past them is worth another try."""

from collections.abc import Callable

from .. import _kernel
from ..config import IndexConfig
from ..engine.base import Scope, Selection
from ..engine.kernel import compile_selection

# Only building an index tells its size. So a tree must shrink before each new try, and by more
# each time, which bounds the tries that fail.
_FIRST_SHRINKAGE = 0.01
_MAX_SHRINKAGE = 0.25


class OverBudgetError(Exception):
    """The tree is too large to hold."""

    def __init__(self, reason: str, files: int) -> None:
        super().__init__(reason)
        self.files = files  # how many had been listed


class TreeBudget:
    def __init__(self, root: str, config: IndexConfig, check_stopped: Callable[[], None]) -> None:
        self._root = root
        self._max_files = config.max_files
        self._max_mb = config.memory_budget_mb
        self._check_stopped = check_stopped
        self._too_large: tuple[int, int] | None = None  # files and bytes that did not fit
        self._shrinkage = _FIRST_SHRINKAGE
        self._allows_extras = True

    def check(self, tree: _kernel.Tree) -> None:
        counts = tree.counts()
        files = counts["visible"]
        if files > self._max_files:
            raise OverBudgetError(f"the tree has more than {self._max_files:,} files", files)
        if counts["memory_bytes"] > self._max_mb << 20:
            raise OverBudgetError(f"the index needs more than {self._max_mb} MB", files)

    def has_room_for_extras(self, tree: _kernel.Tree) -> bool:
        """Hidden and ignored files must not cost the visible ones their index."""
        return self._allows_extras and tree.counts()["memory_bytes"] < (self._max_mb << 20) // 2

    def give_up_extras(self, tree: _kernel.Tree) -> bool:
        """True if a tree that is over budget may fit without them."""
        counts = tree.counts()
        has_extras = counts["files"] > counts["visible"] and self._allows_extras
        if has_extras and not counts["pending"] and counts["visible"] <= self._max_files:
            self._allows_extras = False
            return True
        return False

    def note_failed_build(self, error: OverBudgetError) -> None:
        if error.files > self._max_files:
            return  # counting will tell
        if self._too_large:
            self._shrinkage = min(2 * self._shrinkage, _MAX_SHRINKAGE)
        files, size = self._survey()
        self._too_large = (files, size) if files >= error.files else None  # or it shrank meanwhile

    def forget_failures(self) -> None:
        self._too_large, self._shrinkage = None, _FIRST_SHRINKAGE

    def may_fit_now(self) -> bool:
        files, size = self._survey()
        if files > self._max_files:
            return False
        share, before = 1 - self._shrinkage, self._too_large
        return before is None or files < before[0] * share or size < before[1] * share

    def _survey(self) -> tuple[int, int]:
        whole = Selection(cwd=self._root, scopes=(Scope(self._root, "", "", is_dir=True),))
        return compile_selection(whole).survey(self._max_files, (None, self._check_stopped))
