"""The service's methods for the plugin. They change with it, and are no part of the protocol."""

from functools import partial
from importlib import import_module

import msgspec

from ..errors import EngineError, PathError, UsageError
from ..service.call import Call, Methods
from ..service.session import version
from ..service.usage import counted
from ..tools.tool import Json
from ..tools.workspace_tool import WorkspaceTool
from ..validation import convert
from .manifest import ADDED_TOOLS
from .searches import STAND_INS, Caps

# A search stops with what it has at this share of the call's time. The plugin gives up at 0.8.
_TIME_SHARE = 0.6
_TOOL_BUDGET_MS = 20_000  # an added tool has no timeout in dsh
_SPILL_NOTE_BYTES = 300  # what the spill file's place adds to the text


class _Request(msgspec.Struct):
    name: str
    arguments: Json  # as the model sent them
    cwd: str
    caps: Caps | None = None  # of grep and glob
    whole: bool = False  # the caller is a program, which gets every result


def tool(call: Call, params: Json) -> object:
    """Answer a call of any tool. After an error, the plugin lets a built-in answer it."""
    if params.get("version") != version():
        raise EngineError(
            f"the plugin is not from surefind {version()}; run `surefind install dsh`"
        )
    request = convert(params, _Request)
    with counted("dsh", request.name):
        return _search(call, request, request.caps) if request.caps else _added(call, request)


def _added(call: Call, request: _Request) -> Json:
    added = ADDED_TOOLS[request.name]
    params = added.params(request.arguments, request.cwd, "dsh")
    if isinstance(added, WorkspaceTool):
        params["timeBudgetMs"] = call.settings.time_budget_ms or _TOOL_BUDGET_MS
    return {"value": added.serve(call, params)}


def _search(call: Call, request: _Request, caps: Caps) -> object:
    try:
        import_module("surefind._kernel")
    except ImportError as error:  # dsh's own ripgrep is a better second choice than one on PATH
        raise EngineError(f"the kernel is missing: {error}") from None
    search = STAND_INS[request.name](caps, request.whole, partial(call.write, "spill"))
    try:
        params = search.params(request.arguments, request.cwd, "dsh")
    except UsageError as error:
        return {"refusal": str(error)}
    budget = max(int(caps.timeout_ms * _TIME_SHARE), 1)
    params["timeBudgetMs"] = min(budget, call.settings.time_budget_ms or budget)
    params["maxTextBytes"] = call.settings.max_text_bytes - _SPILL_NOTE_BYTES
    params["path"] = request.arguments.get("path") or None  # as dsh's guards saw it: `~` is a name
    try:
        return search.serve(call, params)
    except (UsageError, PathError) as error:
        # The built-in then gives its own error and code. Ours repeats them before its last line.
        return {"advice": f"(Hint: {str(error).splitlines()[-1]})"}


# Earlier plugins call `dsh/grep` and `dsh/glob`, and are told to install again.
DSH_METHODS: Methods = {
    **dict.fromkeys(("dsh/tool", "dsh/grep", "dsh/glob"), tool),
    "dsh/ping": lambda call, params: None,
}
