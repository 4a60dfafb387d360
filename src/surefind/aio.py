"""A workspace for asyncio. Each call runs in a thread, and cancelling its task stops the search."""

import asyncio
import time
from collections.abc import Callable, Coroutine
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from .cancel import CancelToken
from .config import Config
from .workspace import PathLike, Workspace

P = ParamSpec("P")
T = TypeVar("T")


def _in_thread(
    function: Callable[Concatenate[Workspace, P], T], is_search: bool = False
) -> Callable[Concatenate["AsyncWorkspace", P], Coroutine[Any, Any, T]]:
    async def method(self: "AsyncWorkspace", /, *args: P.args, **kwargs: P.kwargs) -> T:
        given = kwargs.get("cancel")
        cancel = given if isinstance(given, CancelToken) else CancelToken()
        if is_search:
            kwargs["cancel"] = cancel
        try:
            return await asyncio.to_thread(function, self.workspace, *args, **kwargs)
        except asyncio.CancelledError:
            cancel.cancel()
            raise

    method.__doc__ = function.__doc__
    return method


class AsyncWorkspace:
    """Has the methods of `Workspace`, as coroutines."""

    def __init__(
        self, root: PathLike, config: Config | None = None, clock: Callable[[], float] = time.time
    ) -> None:
        self.workspace = Workspace(root, config, clock)

    grep = _in_thread(Workspace.grep, is_search=True)
    glob = _in_thread(Workspace.glob, is_search=True)
    search = _in_thread(Workspace.search, is_search=True)
    search_code = _in_thread(Workspace.search_code, is_search=True)
    definition = _in_thread(Workspace.definition, is_search=True)
    outline = _in_thread(Workspace.outline, is_search=True)
    record_access = _in_thread(Workspace.record_access)
    wait_ready = _in_thread(Workspace.wait_ready)
    rescan = _in_thread(Workspace.rescan)
    status = _in_thread(Workspace.status)
    close = _in_thread(Workspace.close)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
