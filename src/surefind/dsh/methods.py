"""The service's methods for the plugin. They change with it, and are no part of the protocol."""

from functools import partial
from importlib import import_module
from typing import Any

import msgspec

from ..errors import EngineError, LimitError, PathError, PatternError
from ..options import GlobOptions, GrepOptions
from ..service.call import Call, Methods
from ..validation import convert
from .answers import Caps, Json, glob_answer, grep_answer
from .paths import displayed, dsh_path_formatter

# A search stops with what it has at this share of the call's time. The plugin gives up at 0.8.
_TIME_SHARE = 0.6


class _Search(msgspec.Struct, kw_only=True, rename="camel", forbid_unknown_fields=True):
    pattern: str
    path: str | None = None
    include: str | None = None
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
            **dict.fromkeys(("annotate", "symbols", "auto_context", "deep_hints"), not self.whole),
        }


def grep(call: Call, params: Json) -> Json:
    query = _accept(params)
    try:
        options = GrepOptions.of(query.arguments(call))
        with call.workspace(query.cwd, query.paths()) as workspace:
            results = workspace.results(options, query.cwd, call.cancel, "dsh")
            format_path = dsh_path_formatter(workspace.root, query.cwd, query.path)
            rows: list[bytes] = []
            write = partial(call.write, "spill") if query.raw_spill else rows.append
            answer = grep_answer(results, format_path, query.caps, query.whole, write)
    except (PatternError, PathError, LimitError) as error:
        return _refusal(error)
    if rows:
        spill = answer["spill"]
        spill["content"] += b"".join(rows).decode(errors="replace")[:-1] + spill["end"]
    return answer


def glob(call: Call, params: Json) -> Json:
    query = _accept(params)
    try:
        options = GlobOptions.of(query.arguments(call))
        with call.workspace(query.cwd, query.paths()) as workspace:
            results = workspace.results(options, query.cwd, call.cancel, "dsh")
            format_path = dsh_path_formatter(workspace.root, query.cwd, query.path)
            root = displayed(query.path or ".", query.cwd)
            return glob_answer(results, format_path, query.caps, query.whole, root)
    except (PatternError, PathError, LimitError) as error:
        return _refusal(error)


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


DSH_METHODS: Methods = {"dsh/grep": grep, "dsh/glob": glob, "dsh/ping": lambda call, params: None}
