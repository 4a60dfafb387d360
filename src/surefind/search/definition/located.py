"""A definition that a search has found, and which of several a reader means."""

import re
from collections.abc import Iterable, Sequence

from ...symbols.document import Document
from ...symbols.outline import Entry, Role
from ..file_kinds import FileKind, kind_of

_WORD = re.compile(r"[\w$]+")


class Located:
    def __init__(self, document: Document, entry: Entry, has_end: bool = True) -> None:
        self.document = document
        self.path = document.path
        self.stamp = document.stamp  # of the version that `entry` is in
        self.entry = entry
        self.key = self.path, entry.name_line, entry.qualified_name  # the same in every lookup
        self.is_real = entry.role < Role.SIGNATURE
        self.has_end = has_end  # False if there was no parse to tell where it ends
        self.inherited_from: str | None = None

    def is_owned_by(self, owners: Sequence[str]) -> bool:
        """The innermost qualifiers must be its own. The rest may be modules that its path names."""
        if not owners:
            return True
        own = _WORD.findall(self.entry.qualified_name.rpartition(self.entry.name)[0])
        if "Companion" not in owners:  # Kotlin calls a companion's members by its class
            own = [word for word in own if word != "Companion"]
        shared = min(len(own), len(owners))
        if shared and own[-shared:] != list(owners[-shared:]):
            return False
        modules = owners[: len(owners) - shared]
        if self.path.endswith(".php") and len(modules) > 1:
            modules = modules[1:]  # an autoloader maps the first part to any folder
        folders = _WORD.findall(self.path.replace("-", "_").lower())
        return {module.replace("-", "_").lower() for module in modules} <= {*folders, "crate"}

    def is_of_text(self) -> bool:
        """Reads its file, and says whether that is the version which it was found in."""
        return self.document.text is not None and self.document.stamp == self.stamp


_MAX_RANKED_PATHS = 1000  # telling tests from source costs more than the quick guess
_SIDE_FOLDERS = frozenset(("tools", "scripts", "contrib", "bench", "benches", "benchmarks"))
_HEADERS = (".h", ".hh", ".hpp")
_MINIFIED_LINE_BYTES = 1000  # on average; no person writes such lines


def path_rank(path: str) -> tuple[int, bool]:
    return kind_of(path), path.partition("/")[0] in _SIDE_FOLDERS


def likely_first(name: str, paths: Iterable[str]) -> list[str]:
    """By a quick guess at where a name is defined."""
    topic = name.lower()

    def guess(path: str) -> int:
        key = path.count("/")
        if not path.endswith(_HEADERS):
            key += 50 if key <= 1 else 200
        elif "include/" not in path:
            key += 100
        stem = path[path.rfind("/") + 1 : path.rfind(".")].lower()
        return key - 300 if len(stem) > 3 and topic.startswith(stem) else key

    ordered = sorted(paths, key=guess)
    return sorted(ordered, key=path_rank) if len(ordered) <= _MAX_RANKED_PATHS else ordered


def is_good(each: Located) -> bool:
    """Whether it is real, in the project's own source, and open to other files."""
    entry = each.entry
    return each.is_real and not (any(_origin(each)) or entry.is_private or entry.is_stub)


def best_first(found: list[Located]) -> list[Located]:
    return sorted(found, key=_rank) if found[1:] else found


def _rank(each: Located) -> tuple[object, ...]:
    entry, path = each.entry, each.path
    return (
        entry.role >= Role.SIGNATURE,
        _origin(each),
        entry.is_stub or entry.role is Role.OVERLOAD,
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
