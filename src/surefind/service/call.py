"""What a method is, and what it gets to work with."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

from ..cancel import CancelToken
from ..config import Settings
from ..workspace import Workspace
from .access import access_report
from .pool import Pool


@dataclass(frozen=True, slots=True)
class Call:
    pool: Pool
    settings: Settings
    cancel: CancelToken
    client: object  # the same for every call of one connection
    notify: Callable[[str, dict[str, Any]], None]  # sends a notification ahead of the result
    write: Callable[[str, bytes], None] = lambda *_: None  # to the client's stdout or stderr

    def workspace(
        self, cwd: str, paths: Sequence[str] = (), agent: str = ""
    ) -> AbstractContextManager[Workspace]:
        """Hold the workspace that serves a search of `paths` from `cwd`, whichever `agent` asks."""
        self.report_access(cwd, paths)
        return self.pool.lease(self.settings, cwd, paths, has_project=True)

    def report_access(self, cwd: str, paths: Sequence[str]) -> None:
        """Let a caller that may read other folders than this process go and search by itself."""
        if report := access_report(cwd, paths):
            self.notify("access", {"denied": report})


# A method takes a request's params. It returns anything that msgspec can encode, or raises a
# SurefindError. Each call runs on its own thread.
Method = Callable[[Call, dict[str, Any]], object]
Methods = Mapping[str, Method]
