"""A result with its paths as the caller spells them."""

from collections.abc import Callable
from typing import TypeVar

from msgspec.structs import replace

from ..results import DefinitionResult, GlobResult, GrepResult, SearchResult

Result = TypeVar("Result", bound=GrepResult | GlobResult | SearchResult | DefinitionResult)

# The fields of results that list records with a path.
_LISTS = ("matches", "files", "hits", "definitions")


def format_paths(result: Result, format_path: Callable[[str], str]) -> Result:
    if format_path is str:
        return result
    skipped = [replace(entry, path=format_path(entry.path)) for entry in result.coverage.skipped]
    changes: dict[str, object] = {
        name: [replace(record, path=format_path(record.path)) for record in getattr(result, name)]
        for name in _LISTS
        if name in result.__struct_fields__
    }
    if isinstance(result, GlobResult):
        changes["paths"] = list(map(format_path, result.paths))
        changes["git_status"] = {
            format_path(path): mark for path, mark in result.git_status.items()
        }
    return replace(result, coverage=replace(result.coverage, skipped=skipped), **changes)
