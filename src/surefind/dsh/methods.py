"""The service's methods for the plugin. They change with it, and are no part of the protocol."""

from functools import partial
from importlib import import_module
from typing import Any

import msgspec

from ..errors import EngineError, LimitError, PathError, PatternError, UsageError
from ..limits import MAX_PAGE
from ..options import GlobOptions, GrepOptions, fields
from ..service.call import Call, Methods
from ..service.usage import counting
from ..tools.workspace_tool import WorkspaceTool
from ..validation import convert, unknown
from .answers import Caps, Json, glob_answer, grep_answer
from .manifest import offered_tools
from .paths import displayed, dsh_path_formatter

# A search stops with what it has at this share of the call's time. The plugin gives up at 0.8.
_TIME_SHARE = 0.6
_TOOL_BUDGET_MS = 20_000
_TOOLS = offered_tools()


class _Search(msgspec.Struct, kw_only=True, rename="camel", forbid_unknown_fields=True):
    pattern: str
    path: str | None = None
    include: str | None = None
    additions: Json | None = None  # grep's further arguments; an older plugin offers none
    cwd: str
    agent: str
    caps: Caps
    raw_spill: bool = False  # an older plugin takes a spill file only inside the answer
    whole: bool  # the caller is a program, which gets every result

    def paths(self) -> list[str]:
        return [self.path] if self.path else []

    def arguments(self, call: Call) -> dict[str, Any]:
        budget = max(int(self.caps.timeout_ms * _TIME_SHARE), 1)
        return {
            "pattern": self.pattern,
            "path": self.paths(),
            "include": self.include,
            "time_budget_ms": min(budget, call.settings.time_budget_ms or budget),
            # A program gets no text, so nothing is marked or explained for it.
            **dict.fromkeys(("annotate", "symbols", "excerpts", "deep_hints"), not self.whole),
        }


class _ToolCall(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    arguments: Json
    cwd: str


@counting("grep", host="dsh")
def grep(call: Call, params: Json) -> Json:
    query = _accept(params)
    try:
        options = _grep_options(call, query)
        with call.workspace(query.cwd, query.paths()) as workspace:
            results = workspace.results(options, query.cwd, call.cancel, "dsh")
            format_path = dsh_path_formatter(workspace.root, query.cwd, query.path)
            max_bytes = call.settings.max_text_bytes
            rows: list[bytes] = []
            write = partial(call.write, "spill") if query.raw_spill else rows.append
            answer = grep_answer(results, format_path, query.caps, query.whole, max_bytes, write)
    except (UsageError, PathError) as error:
        return _refusal(error)
    if rows:
        spill = answer["spill"]
        spill["content"] += b"".join(rows).decode(errors="replace")[:-1] + spill["end"]
    return answer


@counting("glob", host="dsh")
def glob(call: Call, params: Json) -> Json:
    query = _accept(params)
    try:
        options = GlobOptions.among(query.arguments(call))
        with call.workspace(query.cwd, query.paths()) as workspace:
            results = workspace.results(options, query.cwd, call.cancel, "dsh")
            format_path = dsh_path_formatter(workspace.root, query.cwd, query.path)
            root = displayed(query.path or ".", query.cwd)
            return glob_answer(
                results, format_path, query.caps, query.whole, call.settings.max_text_bytes, root
            )
    except (PatternError, PathError, LimitError) as error:
        return _refusal(error)


@counting("{}", host="dsh")
def tool(call: Call, params: Json) -> object:
    """Any tool that dsh has no built-in for."""
    query = convert(params, _ToolCall)
    if not (called := _TOOLS.get(query.name)):
        raise UsageError(f"{unknown('tool', query.name, _TOOLS)}; run `surefind install dsh`")
    params = called.params(query.arguments, query.cwd, "dsh")
    if isinstance(called, WorkspaceTool):
        params["timeBudgetMs"] = call.settings.time_budget_ms or _TOOL_BUDGET_MS
    return called.serve(call, params)


def _grep_options(call: Call, query: _Search) -> GrepOptions:
    given = query.additions or {}
    additions = {f.name: given[f.key] for f in fields(GrepOptions) if f.key in given}
    # An older plugin tells the model that it gets the first matches.
    has_overview = query.additions is not None and not query.whole
    page = {
        "limit": min(query.caps.grep_max_matches, MAX_PAGE),
        "overview": has_overview,
        "short_page": has_overview,
    }
    return GrepOptions.of(query.arguments(call) | additions | page)


def _accept(params: Json) -> _Search:
    try:
        import_module("surefind._kernel")
    except ImportError as error:
        # The host's own ripgrep is a better second choice than one that may be on PATH.
        raise EngineError(f"the kernel is missing: {error}") from None
    return convert(params, _Search)


def _refusal(error: Exception) -> Json:
    """The built-in then runs, so the error has dsh's own words and code, followed by ours."""
    fix = str(error).rpartition("\n")[2]  # the lines before it repeat ripgrep's
    return {"advice": f"(Hint: {fix})"}


DSH_METHODS: Methods = {
    "dsh/grep": grep,
    "dsh/glob": glob,
    "dsh/tool": tool,
    "dsh/ping": lambda call, params: None,
}
