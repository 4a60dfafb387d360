"""The entry points, for Python and for a tool call, and the checks on their arguments."""

import os
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, cast

from msgspec.structs import fields

from ..cancel import CancelToken
from ..config import FindFileSettings
from ..errors import UsageError
from ..validation import unknown
from .filesystem import FileSystem, LocalFileSystem, NamePattern
from .walk import FindLimits, FindProgress, FindResult, Walk

RANGES = {"max_results": (1, 1000), "time_budget_ms": (1000, 600_000), "max_depth": (1, 256)}
_KINDS = {int: "a whole number", str: "a string", bool: "true or false"}

# Each key of a tool call, and the argument that it stands for.
CALL_KEYS = {"root": "root", "pattern": "pattern"}
CALL_KEYS |= {field.encode_name: field.name for field in fields(FindLimits)}


def find_file(
    root: str | os.PathLike[str],
    pattern: str,
    max_results: int = 50,
    time_budget_ms: int = 90_000,
    max_depth: int = 64,
    include_dirs: bool = False,
    case_insensitive: bool | None = None,
    *,
    cancel: CancelToken | None = None,
    progress: Callable[[FindProgress], object] | None = None,
    file_system: FileSystem | None = None,
    clock: Callable[[], float] = time.monotonic,
) -> FindResult:
    """Find the names that match `pattern` under `root`, shallow ones first.

    What could not be read is part of the result; only an inaccessible root raises `PathError`.
    `progress` is called on this thread, about twenty times a second.
    """
    file_system = file_system or LocalFileSystem()
    if case_insensitive is None:
        case_insensitive = file_system.platform in ("win32", "darwin")
    limits = FindLimits(
        max_results=_checked("max_results", max_results),
        time_budget_ms=_checked("time_budget_ms", time_budget_ms),
        max_depth=_checked("max_depth", max_depth),
        include_dirs=_checked("include_dirs", include_dirs),
        case_insensitive=_checked("case_insensitive", case_insensitive),
    )
    separators = "/\\" if file_system.platform == "win32" else "/"
    wanted = NamePattern(_checked("pattern", pattern), limits.case_insensitive, separators)
    found = FindResult(root=_checked_root(root), pattern=pattern, limits=limits)
    return Walk(found, wanted, file_system, clock).run(cancel or CancelToken(), progress)


def find_file_from_json(
    arguments: Mapping[str, Any], defaults: FindFileSettings, cancel: CancelToken
) -> FindResult:
    """Run a tool call. Its arguments override `defaults`; null means not given."""
    options = defaults.given()
    for key, value in arguments.items():
        if key not in CALL_KEYS:
            raise UsageError(unknown("key", key, CALL_KEYS))
        if value is not None:
            options[CALL_KEYS[key]] = _checked(CALL_KEYS[key], value, key)
    for name in ("root", "pattern"):
        if name not in options:
            raise UsageError(f"{name} is required")
    return find_file(**options, cancel=cancel)


def _checked(name: str, value: Any, argument_name: str = "") -> Any:
    """The value, clamped if it is a number. An error calls it what the caller did."""
    kind = int if name in RANGES else str if name in ("root", "pattern") else bool
    if kind is int and isinstance(value, float) and value.is_integer():
        value = int(value)  # JSON has one kind of number, so 1e6 is a whole one
    if not isinstance(value, kind) or isinstance(value, bool) != (kind is bool):
        raise UsageError(f"{argument_name or name} must be {_KINDS[kind]}, not {value!r:.100}")
    return max(RANGES[name][0], min(cast(int, value), RANGES[name][1])) if kind is int else value


def _checked_root(root: object) -> str:
    path: str = _checked("root", os.fspath(root) if isinstance(root, os.PathLike) else root)
    if not path:
        raise UsageError("root is empty; give a directory or a file")
    with suppress(UnicodeError):
        if b"\0" not in os.fsencode(path):
            return path
    raise UsageError(f"root {path!r:.200} holds a character that no path can")
