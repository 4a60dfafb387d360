"""Why ripgrep passes over a path, from its debug log."""

import os
import re

from ...cancel import Budget, CancelToken
from ...system.paths import relative_to
from ..base import LeftOut
from ..request import Scope, Selection
from .paths import below, names, selection_flags
from .process import RipgrepRun

_IGNORING = re.compile(r": ignoring (.*): Ignore\(IgnoreMatch\((\w+)(.*)")
_RULE = re.compile(r'from: Some\("(.*)"\), original: "(.*)", actual: ')
_ESCAPE = re.compile(r"\\(.)")


def why_left_out(absolute_path: str, selection: Selection) -> LeftOut | None:
    causes = [
        _cause(selection, scope, rest)
        for scope in selection.scopes
        if (rest := relative_to(scope.canonical_path, absolute_path)) is not None
    ]
    return causes[0] if causes and all(causes) else None


def _cause(selection: Selection, scope: Scope, rest: str) -> LeftOut | None:
    parts = rest.split("/") if rest else []
    flags = ["--files", "--debug", f"--max-depth={len(parts)}", *selection_flags(selection, scope)]
    run = RipgrepRun(flags, selection.cwd, Budget(None, CancelToken()))
    run.finish()
    skipped = {below(scope, path): (kind, text) for path, kind, text in _IGNORING.findall(run.log)}
    for depth in range(1, len(parts) + 1):
        way = "/".join(parts[:depth])
        shown, real = names(scope, way)
        if not selection.follow and os.path.islink(real):
            return LeftOut(shown, "link")
        kind, details = skipped.get(way, ("", ""))
        if kind == "Gitignore" and (rule := _RULE.search(details)):
            file, text = (_ESCAPE.sub(r"\1", part) for part in rule.groups())
            file = os.path.normpath(os.path.join(selection.cwd, file)).replace(os.sep, "/")
            return LeftOut(shown, "ignored", text, file)
        if kind:
            return LeftOut(shown, "hidden") if kind == "Hidden" else None
    return None
