"""Telling source from tests, docs, generated and vendored files, by the path alone."""

import os
import re
from collections.abc import Iterable
from enum import IntEnum
from functools import lru_cache

from ..engine.request import Scope
from ..system.paths import relative_to


class FileKind(IntEnum):
    """In the order in which a reader wants them."""

    SOURCE = 0
    TEST = 1
    DOCS = 2
    GENERATED = 3
    VENDORED = 4


_FOLDERS = {
    name: kind
    for kind, names in {
        FileKind.TEST: "test tests testing testdata testsuite selftests unittests spec specs e2e "
        "fixtures mocks __tests__ __mocks__ __fixtures__",
        FileKind.DOCS: "doc docs documentation examples samples man licenses",
        FileKind.GENERATED: "dist generated __generated__ __snapshots__",
        FileKind.VENDORED: "vendor vendored _vendor third_party third-party thirdparty 3rdparty "
        "node_modules bower_components site-packages .venv venv",
    }.items()
    for name in names.split()
}
_NAMES = re.compile(
    r"""(?P<SOURCE> CMakeLists\.txt | requirements.*\.txt )
    | (?P<GENERATED> .*(?: \.(?:lock|map|snap) | [.-]min\.\w+ | [._](?:pb|pb2|gen|generated)\.\w+
                         | -lock\.(?:json|yaml) | _shipped ) | go\.sum )
    | (?P<DOCS> .*\.(?:md|mdx|markdown|rst|txt|adoc|tex|pod|po)
              | (?:README|CHANGE(?:S|LOG)|NEWS|LICEN[SC]E|COPYING|NOTICE|AUTHORS|CREDITS
                 |MAINTAINERS|CONTRIBUT(?:ING|ORS)|TODO)(?:[-_][\w-]+)? | ChangeLog )
    | (?P<TEST> test[_-].* | conftest\.py | tests?\.\w+
              | .*(?: [._-](?:tests?|spec|unittest|kunit) | [a-z0-9]Tests? )\.\w+ )""",
    re.VERBOSE | re.DOTALL,
)
_DATA_ENDINGS = frozenset(
    (
        *(
            "json",
            "jsonc",
            "jsonl",
            "yaml",
            "yml",
            "toml",
            "ini",
            "cfg",
            "xml",
            "svg",
            "csv",
            "tsv",
        ),
        *("log", "lock", "map", "snap", "sum", "patch", "diff"),
    )
)


def kind_of(path: str) -> FileKind:
    """`path` is relative, with `/` between its names. Of several kinds, the least wanted."""
    folder, _, name = path.rpartition("/")
    return max(kind_of_folder(folder), _kind_of_name(name))


@lru_cache(maxsize=1024)
def _kind_of_name(name: str) -> FileKind:
    named = _NAMES.fullmatch(name)
    return FileKind[named.lastgroup or ""] if named else FileKind.SOURCE


@lru_cache(maxsize=1024)
def kind_of_folder(folder: str) -> FileKind:
    return max(_FOLDERS.get(name, FileKind.SOURCE) for name in folder.lower().split("/"))


def is_test(path: str, scopes: Iterable[Scope] = ()) -> bool:
    """Also true of docs and data among the tests. Outside the tree, a scope stands for the root."""
    if os.path.isabs(path):
        below = (relative_to(scope.canonical_path, path) for scope in scopes)
        path = next(filter(None, below), os.path.basename(path))
    folder, _, name = path.rpartition("/")
    folders = folder.lower().split("/")
    return FileKind.TEST in (_kind_of_name(name), *map(_FOLDERS.get, folders))


def holds_code(path: str) -> bool:
    """False for prose and data, which define nothing."""
    name = path.rpartition("/")[2]
    is_prose = kind_of(name) is FileKind.DOCS
    return not is_prose and name.rpartition(".")[2].lower() not in _DATA_ENDINGS
