"""What a method is, and what it gets to work with."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import replace

from ..access import OPEN, Access, denied_paths
from ..cancel import CancelToken
from ..config import Settings
from ..search.selection import require_allowed
from ..system import PLATFORM
from ..system.paths import from_directory, real_path, working_directory
from ..system.reading import is_denied
from ..workspace import Workspace
from .pool import Pool
from .roots import is_within, repository

# Safari's folder stands for all that need Full Disk Access.
_LIBRARY = ("Library/Mobile Documents", "Library/CloudStorage", "Library/Safari")
PROTECTED = ("Desktop", "Documents", "Downloads", *_LIBRARY) if PLATFORM == "darwin" else ()


@dataclass(frozen=True, slots=True)
class Call:
    pool: Pool
    settings: Settings
    cancel: CancelToken = field(default_factory=CancelToken)
    notify: Callable[[str, dict[str, Any]], None] = lambda *_: None  # sent ahead of the result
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


def access_report(cwd: str, paths: Sequence[str]) -> dict[str, bool]:
    """The folders of a search that the caller should try too, with whether each is denied here.

    macOS grants some folders to an application and whatever it starts. So a service that one
    application started can lack a folder that another has, or the reverse, with equal credentials.
    """
    scopes = [from_directory(cwd, path) for path in paths if "\0" not in path] or [cwd]
    report = {folder: True for folder in {cwd, *scopes} if is_denied(folder)}
    for scope in map(real_path, scopes if PROTECTED and "\0" not in cwd else ()):
        for folder in (os.path.join(os.path.expanduser("~"), name) for name in PROTECTED):
            if is_within(scope, folder):  # a single project in it can have been granted
                report[scope] = is_denied(scope)
            elif is_within(folder, scope):
                report[folder] = is_denied(folder)
    return report
