"""Which of several definitions of a name is the one that a reader means."""

import re
from collections.abc import Iterable

from ...symbols import Role
from ..file_kinds import kind_of
from .located import Located

_READ_FOR_STUBS = 20
_MAX_RANKED_PATHS = 1000  # telling tests from source costs more than the quick guess
_SIDE_FOLDERS = frozenset(("tools", "scripts", "contrib", "bench", "benches", "benchmarks"))
_HEADERS = (".h", ".hh", ".hpp")
_C_SOURCES = (".c", ".cc", ".cpp", ".cxx")
_NOTHING = r"\(?(?:-?\d+|-E[A-Z]+|NULL|null|nullptr|nil|None|true|false|ERR_PTR\(-\w+\))\)?"
# A body that does nothing, a macro that only announces a name, or a default for the linker.
_STUB = re.compile(
    rf"\)[^(){{}}]*\{{\s*(?:return\s*(?:{_NOTHING})?;?\s*)?\}}[;\s]*\Z"
    rf"|define\s+\w+\([^()]*\)[\s\\]*(?:{_NOTHING}|do\s*\{{\s*\}}\s*while\s*\(0\))?\s*\Z"
    r"|define\s+(\w+)\s+\1\s*\Z"
    r"|\):\s*(?:pass|\.\.\.|raise NotImplementedError.*)\s*\Z|\b__weak\b"
)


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
    return each.is_real and not (any(path_rank(each.path)) or _is_private(each) or _is_stub(each))


def best_first(found: list[Located]) -> list[Located]:
    if len(found) < 2:
        return found
    ranked = sorted(found, key=_rank)
    first = sorted(ranked[:_READ_FOR_STUBS], key=lambda each: _rank(each, _is_stub(each)))
    return first + ranked[_READ_FOR_STUBS:]


def _rank(each: Located, is_stub: bool = False) -> tuple[object, ...]:
    entry = each.entry
    return (
        not each.is_real,
        path_rank(each.path),
        is_stub or entry.role is Role.OVERLOAD,
        _is_private(each),
        entry.role,
        each.path.endswith((".pyi", ".d.ts")),
        each.path.endswith(_HEADERS) and "include/" not in each.path,
        entry.qualified_name.count(".") + entry.qualified_name.count("::"),
        each.path.count("/"),
        entry.start_line - entry.end_line,
        each.path,
        entry.start_line,
    )


def _is_private(each: Located) -> bool:
    """Whether only its own C file can use it."""
    if not each.path.endswith(_C_SOURCES):
        return False
    return each.entry.kind not in ("function", "method", "variable", "constant") or (
        each.entry.role is Role.MEMBER or each.head[0].startswith("static")
    )


def _is_stub(each: Located) -> bool:
    entry = each.entry
    if entry.kind not in ("function", "method", "macro"):
        return False
    if each.has_prototype and each.path.endswith(".h") and entry.kind != "method":
        return True  # the other branch of an `#if`, for when the real one is not built
    text, is_cut = each.head
    return "__weak" in text.partition("(")[0] if is_cut else _STUB.search(text) is not None
