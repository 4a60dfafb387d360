"""A workspace for asyncio. Each call runs in a thread, and cancelling its task stops the search."""

import asyncio
import time
from collections.abc import Callable, Coroutine
from functools import wraps
from inspect import signature
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from .cancel import CancelToken
from .config import Config
from .workspace import PathLike, Workspace

P = ParamSpec("P")
T = TypeVar("T")


def _in_thread(
    call: Callable[Concatenate[Workspace, P], T],
) -> Callable[Concatenate["AsyncWorkspace", P], Coroutine[Any, Any, T]]:
    is_search = "cancel" in signature(call).parameters

    @wraps(call)
    async def method(self: "AsyncWorkspace", /, *args: P.args, **kwargs: P.kwargs) -> T:
        cancel = given if isinstance(given := kwargs.get("cancel"), CancelToken) else CancelToken()
        kwargs.update({"cancel": cancel} if is_search else {})
        try:
            return await asyncio.to_thread(call, self.workspace, *args, **kwargs)
        except asyncio.CancelledError:
            cancel.cancel()
            raise

    return method


class AsyncWorkspace:
    """Has the methods of `Workspace`, as coroutines."""

    def __init__(
        self, root: PathLike, config: Config | None = None, clock: Callable[[], float] = time.time
    ) -> None:
        self.workspace = Workspace(root, config, clock)

    grep = _in_thread(Workspace.grep)
    glob = _in_thread(Workspace.glob)
    search = _in_thread(Workspace.search)
    search_code = _in_thread(Workspace.search_code)
    definition = _in_thread(Workspace.definition)
    outline = _in_thread(Workspace.outline)
    record_access = _in_thread(Workspace.record_access)
    warm_up = _in_thread(Workspace.warm_up)
    wait_ready = _in_thread(Workspace.wait_ready)
    rescan = _in_thread(Workspace.rescan)
    status = _in_thread(Workspace.status)
    close = _in_thread(Workspace.close)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
