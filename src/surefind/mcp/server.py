"""The MCP server. It holds no index: each call is one request to the shared service."""

import json
import logging
import os
from contextlib import suppress
from itertools import takewhile
from typing import Any

import anyio
import anyio.to_thread
import msgspec
from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from .. import tools
from ..cancel import CancelToken
from ..config import LEAST_TEXT_BYTES, Settings
from ..config.sources import Table, load_settings, parse_flags
from ..errors import PathError, SurefindError
from ..output.escaping import byte_size, clip_line, is_note, quoted
from ..output.layout import cut
from ..service.call import Call
from ..service.client import ConfinedError, UnavailableError, request
from ..service.pool import Pool
from ..service.roots import is_wide
from ..service.session import version
from ..service.usage import counted
from ..service.wire import to_json
from ..system.paths import working_directory
from ..tools.methods import METHODS
from ..tools.workspace_tool import WorkspaceTool
from ..validation import unknown
from .project import Project, access_to, roots_of

TOOLS = {tool.name: tool for tool in tools.load().values()}
INSTRUCTIONS = (
    "Search this project with these tools in place of grep, rg, find or a built-in search. They "
    "return what ripgrep does, far sooner, and see edits at once. grep shows the functions around "
    "its matches, which often spares a read, though your edit tool may still require one. An "
    "empty answer says where else the text is. Each answer names the directory that was searched: "
    "in a worktree, pass that as cwd."
)

# Hosts commonly give up after a minute, and a partial answer is better than none.
_TIME_BUDGET_MS = 30_000
# Some hosts show the model the structured result, so that must stay small too.
_LINE_BYTES = 500
_READ_ONLY = types.ToolAnnotations(
    read_only_hint=True, destructive_hint=False, idempotent_hint=True, open_world_hint=False
)

log = logging.getLogger("surefind")


def serve(cwd: str, sets: list[str], text_only: bool) -> int:
    # An editor with no folder open leaves its variable empty or as it stands.
    named = "." if cwd.startswith("${") else cwd
    project = working_directory(os.path.abspath(os.path.expanduser(named)))
    logging.basicConfig(format="surefind: %(message)s")
    anyio.run(SearchServer(project, parse_flags(sets), text_only).run)
    return 0


class SearchServer:
    def __init__(self, cwd: str, settings: Table, text_only: bool = False) -> None:
        self._text_only = text_only
        self._project = Project(cwd)
        self._settings = settings
        self._max_text_bytes = LEAST_TEXT_BYTES  # until a call has read the settings
        self._pool = Pool()  # for when there is no service

    async def run(self) -> None:
        server = Server(
            "surefind",
            version=version(),
            instructions=INSTRUCTIONS,
            on_list_tools=self._list,
            on_call_tool=self._call,
        )
        try:
            async with stdio_server() as (reading, writing), anyio.create_task_group() as tasks:
                tasks.start_soon(anyio.to_thread.run_sync, self._warm_up)
                await server.run(reading, writing, server.create_initialization_options())
        finally:
            self._pool.close()

    def _warm_up(self) -> None:
        with suppress(Exception):  # it must not end the server, and the first call reports it
            settings = load_settings(os.environ, self._settings)
            if settings.warm_up and (folders := self._project.folders([], None)):
                access = msgspec.to_builtins(access_to(folders, settings, [settings.host]))
                self._request("warmUp", {"cwd": folders[0], "access": access}, CancelToken())

    async def _list(self, _context: object, _params: object) -> types.ListToolsResult:
        listed = [
            types.Tool(
                name=name,
                description=tool.description,
                input_schema=tool.schema(),
                annotations=_READ_ONLY,
                # Claude Code otherwise hides a tool until the model searches for it.
                _meta={"anthropic/alwaysLoad": True} if name == "grep" else None,
            )
            for name, tool in TOOLS.items()
        ]
        return types.ListToolsResult(tools=listed)

    async def _call(
        self, context: ServerRequestContext[Any], call: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        if call.name not in TOOLS:
            raise MCPError(types.INVALID_PARAMS, unknown("tool", call.name, TOOLS))
        tool, arguments = TOOLS[call.name], call.arguments or {}
        named = self._project.named_by(arguments)
        roots = await roots_of(context.session, call) if self._project.needs_roots(named) else []
        if not isinstance(roots, list):
            return roots
        folders = self._project.folders(roots, named if isinstance(tool, WorkspaceTool) else None)
        client = context.session.client_params
        client_name = client.client_info.name if client else ""
        cancel = CancelToken()

        def search() -> Any:
            settings = load_settings(os.environ, self._settings)
            self._max_text_bytes = settings.max_text_bytes
            with counted(settings.host or client_name, call.name):
                params = tool.params(*self._project.placed(arguments, folders, named))
                if not isinstance(tool, WorkspaceTool):
                    return _for_sdk(self._request(tool.method, params, cancel))
                access = access_to(folders, settings, [settings.host, client_name])
                params["access"] = msgspec.to_builtins(access)
                return self._search(tool, params, settings, cancel)

        try:
            result = await anyio.to_thread.run_sync(search, abandon_on_cancel=True)
        except SurefindError as error:
            text = cut(_for_sdk(f"Error: {error}"), self._max_text_bytes)
            return types.CallToolResult(content=[types.TextContent(text=text)], is_error=True)
        finally:
            cancel.cancel()
        text = result.pop("text")
        verdict = _verdict(text) if isinstance(tool, WorkspaceTool) else text.rpartition("\n")[2]
        # Several hosts show a model the structured result alone, whenever there is one.
        structured = None if self._text_only else result | {"verdict": verdict}
        content = types.TextContent(text=text)
        return types.CallToolResult(content=[content], structured_content=structured)

    def _search(
        self,
        tool: WorkspaceTool[Any, Any],
        params: dict[str, Any],
        settings: Settings,
        cancel: CancelToken,
    ) -> Any:
        cwd = params["cwd"]
        # The host has started the server elsewhere than the agent works.
        is_misplaced = is_wide(cwd)
        note = _tree_note(cwd, is_in_doubt=is_misplaced)
        params["timeBudgetMs"] = settings.time_budget_ms or _TIME_BUDGET_MS
        params["maxTextBytes"] = settings.max_text_bytes - byte_size(note) - 2
        if "auto_context" in tool.options.__struct_fields__:
            params["autoContext"] = not self._text_only  # programs read it in the structure
        try:
            result = self._request(tool.method, params, cancel)
        except SurefindError as error:
            if error.code != PathError.code:  # the service's errors keep only their code
                raise
            raise PathError(_ending_with(str(error), _tree_note(cwd, is_in_doubt=True))) from None
        text = f"{note}\n{result['text']}" if is_misplaced else _ending_with(result["text"], note)
        return _for_sdk(result | {"cwd": cwd, "text": text})

    def _request(self, method: str, params: dict[str, Any], cancel: CancelToken) -> Any:
        try:
            return request(method, params, cancel=cancel, settings=self._settings)
        except UnavailableError as error:
            if not isinstance(error, ConfinedError):
                log.warning("%s; answering in this process", error)
        call = Call(self._pool, load_settings(os.environ, self._settings), cancel)
        return json.loads(to_json(METHODS[method](call, params)))


def _tree_note(cwd: str, is_in_doubt: bool) -> str:
    home = ", the home directory" if cwd == os.path.expanduser("~") else ""
    advice = f"{home}; if that is not the project, pass the project as cwd" if is_in_doubt else ""
    return f"(Searched from {quoted(cwd)}{advice}.)"


def _ending_with(text: str, note: str) -> str:
    gap = "\n" if is_note(text.rpartition("\n")[2]) else "\n\n"
    return f"{text}{gap}{note}"


def _verdict(text: str) -> str:
    """The text's header and closing notes, without its rows."""
    header, _, rest = text.partition("\n\n")
    last_lines = reversed(rest.split("\n"))
    notes = list(takewhile(is_note, last_lines))
    return " ".join([*header.split("\n"), *reversed(notes)])


def _for_sdk(value: Any) -> Any:
    """Clips source lines, and escapes a name's undecodable bytes, which the SDK cannot send."""
    if isinstance(value, str):
        return value.encode(errors="backslashreplace").decode()
    if not isinstance(value, dict):
        return list(map(_for_sdk, value)) if isinstance(value, list) else value
    if {"rawLine", "lineNumber", "spans"} <= value.keys():
        del value["rawLine"]
        value["line"] = clip_line(value["line"], value.pop("spans"), _LINE_BYTES)
    return {_for_sdk(key): _for_sdk(inner) for key, inner in value.items()}
