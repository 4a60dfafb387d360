"""Which of several definitions of a name is the one that a reader means."""

from collections.abc import Iterable

from ...symbols.entries import Role
from ..file_kinds import FileKind, kind_of
from .located import Located

_MAX_RANKED_PATHS = 1000  # telling tests from source costs more than the quick guess
_SIDE_FOLDERS = frozenset(("tools", "scripts", "contrib", "bench", "benches", "benchmarks"))
_HEADERS = (".h", ".hh", ".hpp")
_MINIFIED_LINE_BYTES = 1000  # on average; no person writes such lines


def path_rank(path: str) -> tuple[int, bool]:
    return kind_of(path), path.partition("/")[0] in _SIDE_FOLDERS


def likely_first(name: str, paths: list[str], files: Iterable[int]) -> list[int]:
    """Orders indexes into `paths` by a quick guess at where a name is defined."""
    topic = name.lower()

    def guess(file: int) -> int:
        path = paths[file]
        key = path.count("/")
        if not path.endswith(_HEADERS):
            key += 50 if key <= 1 else 200
        elif "include/" not in path:
            key += 100
        stem = path[path.rfind("/") + 1 : path.rfind(".")].lower()
        return key - 300 if len(stem) > 3 and topic.startswith(stem) else key

    ordered = sorted(files, key=guess)
    if len(ordered) <= _MAX_RANKED_PATHS:
        ordered.sort(key=lambda file: path_rank(paths[file]))
    return ordered


def is_good(each: Located) -> bool:
    """Whether it is real, in the project's own source, and open to other files."""
    entry = each.entry
    return each.is_real and not (any(_origin(each)) or entry.is_private or each.is_stub)


def best_first(found: list[Located]) -> list[Located]:
    return sorted(found, key=_rank) if found[1:] else found


def _rank(each: Located) -> tuple[object, ...]:
    entry, path = each.entry, each.path
    return (
        entry.role >= Role.SIGNATURE,
        _origin(each),
        each.is_stub or entry.role is Role.OVERLOAD,
        entry.is_private,
        entry.role,
        path.endswith((".pyi", ".d.ts")),
        path.endswith(_HEADERS) and "include/" not in path,
        entry.qualified_name.count(".") + entry.qualified_name.count("::"),
        path.count("/"),
        entry.start_line - entry.end_line,
        path,
        entry.start_line,
    )


def _origin(each: Located) -> tuple[int, bool]:
    """As `path_rank`, but minified code counts as generated wherever it is."""
    rank, lines = path_rank(each.path), each.entry.end_line
    if each.stamp and each.stamp[2] > lines * _MINIFIED_LINE_BYTES:
        lines = max((entry.end_line for entry in each.document.outline.entries), default=0)
        if lines and each.stamp[2] > lines * _MINIFIED_LINE_BYTES:
            return max(rank, (FileKind.GENERATED, False))
    return rank
