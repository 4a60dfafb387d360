"""A result with its paths as the caller writes them."""

from collections.abc import Callable
from typing import TypeVar

from msgspec.structs import replace

from ..results import GlobResult, Result

AnyResult = TypeVar("AnyResult", bound=Result)


def format_paths(result: AnyResult, format_path: Callable[[str], str]) -> AnyResult:
    """Formats each listed record that has a `path`. A hint's is already the caller's."""
    if format_path is str:
        return result
    skipped = [replace(entry, path=format_path(entry.path)) for entry in result.coverage.skipped]
    changes: dict[str, object] = {
        name: [replace(record, path=format_path(record.path)) for record in records]
        for name in result.__struct_fields__
        if isinstance(records := getattr(result, name), list)
        and name != "hints"
        and all(hasattr(record, "path") for record in records[:1])
    }
    if isinstance(result, GlobResult):
        changes["paths"] = list(map(format_path, result.paths))
        changes["git_status"] = {format_path(p): mark for p, mark in result.git_status.items()}
    return replace(result, coverage=replace(result.coverage, skipped=skipped), **changes)
