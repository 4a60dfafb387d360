"""What a method is, and what it gets to work with."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from ..access import OPEN, Access, denied_paths
from ..cancel import CancelToken
from ..config import Settings
from ..search.locate import require_allowed
from ..system.paths import working_directory
from ..workspace import Workspace
from .access import access_report
from .pool import Pool
from .roots import repository


@dataclass(frozen=True, slots=True)
class Call:
    pool: Pool
    settings: Settings
    cancel: CancelToken
    client: object  # the same for every call of one connection
    notify: Callable[[str, dict[str, Any]], None]  # sends a notification ahead of the result
    write: Callable[[str, bytes], None] = lambda *_: None  # to the client's stdout or stderr

    @contextmanager
    def workspace(
        self, cwd: str, paths: Sequence[str] = (), access: Access = OPEN
    ) -> Iterator[Workspace]:
        """Hold the workspace that serves a model's search of `paths` from `cwd`."""
        if access.folders is None and (patterns := self.settings.denied_paths):
            # A caller that names its project's folders has brought these rules for them.
            real = working_directory(cwd)
            added = denied_paths(patterns, [repository(real) or real])
            access = replace(access, rules=(*access.rules, *added))
        if not access.is_open:  # a tree that is refused must not be indexed
            require_allowed(access, cwd, paths)
        self.report_access(cwd, paths)
        with self.pool.lease(self.settings, cwd, paths, has_project=True) as workspace:
            yield workspace if access.is_open else workspace.with_access(access)

    def report_access(self, cwd: str, paths: Sequence[str]) -> None:
        """Let a caller that may read other folders than this process go and search by itself."""
        if report := access_report(cwd, paths):
            self.notify("access", {"denied": report})


# A method takes a request's params. It returns anything that msgspec can encode, or raises a
# SurefindError. Each call runs on its own thread.
Method = Callable[[Call, dict[str, Any]], object]
Methods = Mapping[str, Method]
