"""A workspace for asyncio. Each call runs in a thread, and cancelling its task stops the search."""

import asyncio
import time
from collections.abc import Callable, Coroutine
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from .cancel import CancelToken
from .config import Config
from .results import Status
from .workspace import PathLike, Workspace

P = ParamSpec("P")
T = TypeVar("T")


def _cancellable(
    search: Callable[Concatenate[Workspace, P], T],
) -> Callable[Concatenate["AsyncWorkspace", P], Coroutine[Any, Any, T]]:
    async def method(self: "AsyncWorkspace", /, *args: P.args, **kwargs: P.kwargs) -> T:
        given = kwargs.get("cancel")
        kwargs["cancel"] = cancel = given if isinstance(given, CancelToken) else CancelToken()
        try:
            return await asyncio.to_thread(search, self.workspace, *args, **kwargs)
        except asyncio.CancelledError:
            cancel.cancel()
            raise

    method.__doc__ = search.__doc__
    return method


class AsyncWorkspace:
    """Has the methods of `Workspace`, as coroutines."""

    def __init__(
        self, root: PathLike, config: Config | None = None, clock: Callable[[], float] = time.time
    ) -> None:
        self.workspace = Workspace(root, config, clock)

    grep = _cancellable(Workspace.grep)
    glob = _cancellable(Workspace.glob)
    search = _cancellable(Workspace.search)
    search_code = _cancellable(Workspace.search_code)
    definition = _cancellable(Workspace.definition)
    outline = _cancellable(Workspace.outline)

    async def record_access(self, path: PathLike) -> None:
        await asyncio.to_thread(self.workspace.record_access, path)

    async def warm_up(self) -> None:
        await asyncio.to_thread(self.workspace.warm_up)

    async def wait_ready(self, timeout: float | None = None) -> bool:
        return await asyncio.to_thread(self.workspace.wait_ready, timeout)

    async def rescan(self) -> None:
        await asyncio.to_thread(self.workspace.rescan)

    async def status(self) -> Status:
        return await asyncio.to_thread(self.workspace.status)

    async def close(self) -> None:
        await asyncio.to_thread(self.workspace.close)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
