"""What all the searches of one tree share, whoever asks."""

import weakref
from collections.abc import Callable
from functools import partial

from ..config import Config, IndexConfig
from ..errors import ClosedError
from ..frecency import Ranker
from ..git import GitStatuses
from ..index.engines import Engines
from .cursor import Cursors


class OpenTree:
    def __init__(self, root: str, config: Config, clock: Callable[[], float]) -> None:
        self.root = root
        self.no_index_reason: str | None = None  # if its opener knows better than the engine
        self.cursors = Cursors()
        self.ranker = Ranker(root, clock)
        self.git = GitStatuses()
        warm = partial(self.git.warm, root) if config.git_status else tuple
        self.engines = Engines(root, config.part(IndexConfig), warm)
        self._closer = weakref.finalize(self, _release, self.engines, self.ranker)

    @property
    def is_open(self) -> bool:
        return self._closer.alive

    def require_open(self) -> None:
        if not self._closer.alive:
            raise ClosedError(f"the workspace for {self.root} is closed")

    def close(self) -> None:
        self._closer()
        self.git.close()


def _release(engines: Engines, ranker: Ranker) -> None:
    """The garbage collector can run this on any thread, so it leaves git's lock alone."""
    engines.close()
    ranker.close()
