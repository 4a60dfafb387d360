"""The tasks that end in an edit, and the checks that judge a copy of the repository."""

import ast
import shutil
import sys
import tomllib
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from .questions import HERE, checkout

FILE = HERE / "edits/bambuddy.toml"


class Task(NamedTuple):
    id: str
    root: Path
    text: str
    source: Path  # where the check's paths start
    check: str

    def fault(self) -> str:
        """Why the copy fails the check, or nothing."""
        try:
            exec(self.check, {"load": partial(_definition, self.source)})
        except Exception as error:
            return repr(error)
        return ""


def on_fresh_copy(home: Path, scratch: Path) -> list[Task]:
    table = tomllib.loads(FILE.read_text("utf-8"))
    root = shutil.copytree(checkout(home / FILE.stem, table), scratch / FILE.stem, symlinks=True)
    source = root / table["source"]
    tasks = [Task(each["id"], root, each["text"], source, each["check"]) for each in table["task"]]
    if done := [task.id for task in tasks if not task.fault()]:
        raise SystemExit(f"these checks pass before any edit: {done}")
    return tasks


def _definition(source: Path, path: str, name: str, **stubs: object) -> Any:
    """A function, method or class, defined without the project's dependencies.

    It gets the file's standard imports, its plain constants, its functions, and the `stubs`.
    """
    module = ast.parse((source / path).read_bytes())
    scope: dict[str, Any] = {}

    def run(node: ast.stmt) -> None:
        exec(f"from __future__ import annotations\n{ast.unparse(node)}", scope)

    for node in filter(_is_plain, module.body):
        with suppress(NameError):  # it needs a dependency
            run(node)
    for each in ast.walk(module):
        if isinstance(each, ast.FunctionDef | ast.ClassDef) and each.name == name:
            run(each)
    scope.update(stubs)
    return scope[name]


def _is_plain(node: ast.stmt) -> bool:
    if isinstance(node, ast.Import | ast.ImportFrom):
        imported = getattr(node, "module", None) or node.names[0].name
        return imported.partition(".")[0] in sys.stdlib_module_names
    return isinstance(node, ast.Assign | ast.AnnAssign | ast.FunctionDef)
