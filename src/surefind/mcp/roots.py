"""Asking the client for its project's folders.

MCP has deprecated roots, but VS Code has no other way to tell a server that a user has set up.
"""

import os
from contextlib import suppress
from urllib.parse import urlsplit
from urllib.request import url2pathname

from mcp import MCPError, types
from mcp.server.session import ServerSession

_WAIT_SECONDS = 2  # a client that has not answered by then is taken to have no roots


async def roots_of(
    session: ServerSession, call: types.CallToolRequestParams
) -> list[str] | types.InputRequiredResult:
    """The folders on this machine that the client names.

    From protocol 2026-07-28 on, a server cannot send a request. It gives its question as the
    call's result, and the client repeats the call with the answer.
    """
    if not (session.client_capabilities and session.client_capabilities.roots):
        return []
    request, listed = types.ListRootsRequest(), (call.input_responses or {}).get("roots")
    if session.can_send_request:
        with suppress(MCPError, ValueError):
            listed = await session.send_request(request, types.ListRootsResult, _WAIT_SECONDS)
    elif call.input_responses is None:
        return types.InputRequiredResult(input_requests={"roots": request})
    roots = listed.roots if isinstance(listed, types.ListRootsResult) else []
    # VS Code escapes a drive's colon.
    urls = [urlsplit(str(root.uri).replace("%3A", ":")) for root in roots]
    return [*filter(os.path.isdir, (url2pathname(url.path) for url in urls if not url.netloc))]
