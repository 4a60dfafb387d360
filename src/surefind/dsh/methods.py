"""The service's methods for the plugin. They change with it, and are no part of the protocol."""

from contextlib import nullcontext
from functools import partial
from importlib import import_module
from typing import cast

import msgspec
from msgspec.structs import replace

from ..access import OPEN, Access
from ..errors import AccessError, EngineError, PathError, SurefindError, UsageError
from ..service.call import Call, Methods
from ..service.session import version
from ..service.usage import counted
from ..system.paths import real_path
from ..tools.tool import Json
from ..tools.workspace_tool import WorkspaceTool
from ..validation import convert
from .edits import Edit, judge, stamps_of
from .profile import ADDED_TOOLS
from .searches import STAND_INS, Caps

# A search stops with what it has at this share of the call's time. The plugin gives up at 0.8.
_TIME_SHARE = 0.6
_TOOL_BUDGET_MS = 20_000  # an added tool has no timeout in dsh
_SPILL_NOTE_BYTES = 300  # what the spill file's place adds to the text


class _Request(msgspec.Struct):
    name: str
    arguments: Json  # as the model sent them
    cwd: str
    caps: Json = {}  # of grep and glob
    whole: bool = False  # the caller is a program, which gets every result
    denied: tuple[str, ...] | None = None  # by dsh's guards, so far; None if it has no guard


def tool(call: Call, params: Json) -> Json:
    """Answer a call of any tool. After an error, the plugin lets a built-in answer it."""
    if params.get("version") != version():
        fix = "run `surefind install dsh`, or add the bundle again"
        raise EngineError(f"the plugin is not version {version()}; {fix}")
    request = convert(params, _Request)
    seen: set[str] = set()
    access = OPEN if request.denied is None else Access(seen=seen)
    with nullcontext() if request.denied else counted("dsh", request.name):  # a repeat is no call
        reply = (_search if request.name in STAND_INS else _added)(call, request, access)
    shown = {} if request.whole else reply.get("value", {})
    return reply | {"seen": list(seen), "stamps": stamps_of(shown, request.cwd)}


def _added(call: Call, request: _Request, access: Access) -> Json:
    added = ADDED_TOOLS[request.name]
    try:
        params = added.params(request.arguments, request.cwd, "dsh")
        if isinstance(added, WorkspaceTool):
            params["timeBudgetMs"] = call.settings.time_budget_ms or _TOOL_BUDGET_MS
            params["access"] = replace(access, denied_files=request.denied or ())
        return {"value": added.serve(call, params)}
    except SurefindError as error:  # it can tell of a file too, so the guards are asked first
        return {"refusal": str(error)}


def _search(call: Call, request: _Request, access: Access) -> Json:
    try:
        import_module("surefind._kernel")
    except ImportError as error:  # dsh's own ripgrep is a better second choice than one on PATH
        raise EngineError(f"the kernel is missing: {error}") from None
    caps = convert(request.caps, Caps)
    search = STAND_INS[request.name](caps, request.whole, partial(call.write, "spill"))
    try:
        params = search.params(request.arguments, request.cwd, "dsh")
    except UsageError as error:
        return {"refusal": str(error)}
    budget = max(int(caps.timeout_ms * _TIME_SHARE), 1)
    params["timeBudgetMs"] = min(budget, call.settings.time_budget_ms or budget)
    params["maxTextBytes"] = call.settings.max_text_bytes - _SPILL_NOTE_BYTES
    params["path"] = request.arguments.get("path") or None  # as dsh's guards saw it: `~` is a name
    withheld = frozenset(map(real_path, request.denied or ()))  # matches stay, as in the built-in
    params["access"] = replace(access, withheld_files=withheld)
    try:
        return cast(Json, search.serve(call, params))
    except AccessError as error:
        return {"refusal": str(error)}
    except (UsageError, PathError) as error:
        # The built-in then gives its own error and code. Ours repeats them before its last line.
        return {"advice": f"(Hint: {str(error).splitlines()[-1]})"}


# Earlier plugins call `dsh/grep` and `dsh/glob`, and are told to install again.
DSH_METHODS: Methods = {
    **dict.fromkeys(("dsh/tool", "dsh/grep", "dsh/glob"), tool),
    "dsh/edit": lambda call, params: judge(convert(params, Edit)),
    "dsh/ping": lambda call, params: None,
}
