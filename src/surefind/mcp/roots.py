"""Asking the client for its project, when it has started the server somewhere else.

MCP has deprecated roots, but VS Code has no other way to tell a server that a user has set up.
"""

import os
from contextlib import suppress
from urllib.parse import urlsplit
from urllib.request import url2pathname

from mcp import MCPError, types
from mcp.server.session import ServerSession

_WAIT_SECONDS = 2


async def first_root(session: ServerSession) -> str | None:
    """None if the client names no folder on this machine."""
    if not (session.client_capabilities and session.client_capabilities.roots):
        return None
    with suppress(MCPError, ValueError):
        request = types.ListRootsRequest()
        listed = await session.send_request(request, types.ListRootsResult, _WAIT_SECONDS)
        for root in listed.roots:
            url = urlsplit(str(root.uri).replace("%3A", ":"))  # VS Code escapes a drive's colon
            if not url.netloc and os.path.isdir(path := url2pathname(url.path)):
                return os.path.normpath(path)
    return None
