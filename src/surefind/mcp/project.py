"""The server's project: where a call starts, and what it may read."""

import os
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain
from urllib.parse import urlsplit
from urllib.request import url2pathname

from mcp import MCPError, types
from mcp.server.session import ServerSession

from ..access import Access, Rules, denied_paths
from ..config import Settings
from ..errors import AccessError
from ..git.layout import in_every_worktree
from ..service.roots import is_wide, is_within, repository
from ..system.paths import from_directory, real_path, relative_to
from ..tools.tool import Json
from .host_rules import host_rules

_NO_PROJECT = (
    "surefind was started outside any project, and reads only a project. Pass a git repository as "
    "cwd. For any other folder, use the host's own tool, or ask the user to add it to surefind's "
    "setting allowedPaths."
)

_WAIT_SECONDS = 2  # a client that has not answered by then is taken to have no roots


class Project:
    def __init__(self, started_in: str) -> None:
        self._started_in = started_in
        self._is_misplaced = is_wide(started_in)
        self._own = [] if self._is_misplaced else [started_in]

    def named_by(self, arguments: Json) -> str:
        """The real path that a call's arguments lead to. They are not yet checked."""
        path = self._started_in
        for value in map(arguments.get, ("cwd", "path")):
            if isinstance(value, str) and value.isprintable():
                path = from_directory(path, os.path.expanduser(value))
        return real_path(path)

    def needs_roots(self, named: str) -> bool:
        return self._is_misplaced or not is_within(named, self._started_in)

    def folders(self, roots: Sequence[str], named: str | None) -> list[str]:
        """The first is where a call starts. With no other, the first repository named is kept."""
        narrow = [root for root in map(real_path, roots) if not is_wide(root)]
        if not (self._own or narrow) and named and (top := repository(named)) and not is_wide(top):
            self._own.append(top)
        return list(dict.fromkeys([*self._own, *narrow]))

    def placed(self, arguments: Json, folders: Sequence[str], named: str) -> tuple[Json, str]:
        """A call's arguments, and the folder that they start from."""
        start = folders[0] if folders else self._started_in
        if self._is_misplaced and is_within(named, start) and os.path.exists(named):
            # They lead into the project from where the server is, so they are meant from there.
            if arguments.get("cwd"):
                return arguments, self._started_in
            return arguments | ({"path": named} if "path" in arguments else {}), start
        return arguments, start


def access_to(folders: Sequence[str], settings: Settings, hosts: Sequence[str]) -> Access:
    """`hosts` are the names that the host goes by. Its rules are read anew for each call."""
    if not folders and not settings.allowed_paths:
        raise AccessError(_NO_PROJECT)
    starts = folders or [real_path(os.path.expanduser("~"))]
    copies = {folder: in_every_worktree(folder) for folder in starts}
    rules, reach = host_rules(hosts, copies)
    project = [*chain(*copies.values()), *reach] if folders else []
    added = [os.path.join(starts[0], os.path.expanduser(it)) for it in settings.allowed_paths]
    allowed = tuple(dict.fromkeys([*project, *map(real_path, added)]))
    rules += denied_paths(settings.denied_paths, [it for it in allowed if not is_wide(it)])
    rules += [moved for each in rules for places in copies.values() for moved in _in(each, places)]
    is_anywhere = "/" in settings.allowed_paths  # which on Windows covers every drive
    return Access(None if is_anywhere else allowed, tuple(it for it in rules if it.patterns))


def _in(rules: Rules, places: Sequence[str]) -> list[Rules]:
    """The patterns that name a path in a folder from outside it, for its other worktrees."""
    start = "" if rules.folder in places else rules.folder
    rests = (relative_to(places[0], start + pattern) for pattern in rules.patterns)
    patterns = tuple(f"/{rest}" for rest in rests if rest)
    return [Rules(rules.source, place, patterns, rules.syntax) for place in places[1:]]


async def roots_of(
    session: ServerSession, call: types.CallToolRequestParams
) -> list[str] | types.InputRequiredResult:
    """The folders on this machine that the client names.

    MCP has deprecated roots, but VS Code has no other way to tell a server that a user has set up.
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
