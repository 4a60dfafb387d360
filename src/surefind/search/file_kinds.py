"""Telling source from tests, docs, generated and vendored files, by the path alone."""

import os
import re
from collections.abc import Iterable
from enum import IntEnum
from functools import lru_cache

from ..engine.base import Scope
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
    | (?P<TEST> .*_test\.go | conftest\.py
              | (?!.*\.go$) (?: test[_-].* | tests?\.\w+ | .*[._-](?:tests?|unittest|kunit)\.\w+ )
              | .*(?: \.(?:spec|cy|e2e-spec)\.[cm]?[jt]sx? | [_-]spec\.(?:rb|lua|cr|js) )
              | .*Spec\.scala
              | .*[a-z0-9]Tests?\.(?:java|kt|scala|groovy|cs|fs|vb|swift|mm?|php|cpp|cc) )""",
    re.VERBOSE | re.DOTALL,
)
# As .NET, Xcode and Gradle name theirs: App.Tests, AppUITests, src/androidTest.
_TEST_FOLDER = re.compile(
    r"(?:\.\w*Test|Tests|src/(?:android|common|functional|integration|ios|js|jvm)Test)(?:/|$)"
)
_MAVEN_SOURCE = re.compile(r"(?:^|/)src/main/(?:java|kotlin|scala|groovy)(?:/.*)?$")
_DATA = re.compile(
    r"\.(?:json[cl]?|ya?ml|toml|ini|cfg|xml|svg|[ct]sv|log|lock|map|snap|sum|patch|diff)$"
)


def kind_of(path: str) -> FileKind:
    """`path` is relative, with `/` between its names. Of several kinds, the least wanted."""
    folder, _, name = path.rpartition("/")
    named = _kind_of_name(name)
    if named is FileKind.TEST and _MAVEN_SOURCE.search(folder):
        named = FileKind.SOURCE
    return max(kind_of_folder(folder), named)


@lru_cache(maxsize=1024)
def _kind_of_name(name: str) -> FileKind:
    named = _NAMES.fullmatch(name)
    return FileKind[named.lastgroup or ""] if named else FileKind.SOURCE


@lru_cache(maxsize=1024)
def kind_of_folder(folder: str) -> FileKind:
    return max(_kinds_of_folder(folder))


@lru_cache(maxsize=1024)
def _kinds_of_folder(folder: str) -> set[FileKind]:
    """The folders of a Java package say nothing of their files."""
    names = _MAVEN_SOURCE.sub("", folder).lower().split("/")
    kinds = {_FOLDERS.get(name, FileKind.SOURCE) for name in names}
    return kinds | {FileKind.TEST} if _TEST_FOLDER.search(folder) else kinds


def is_test(path: str, scopes: Iterable[Scope] = ()) -> bool:
    """Also true of docs and data among the tests. Outside the tree, a scope stands for the root."""
    if os.path.isabs(path):
        below = (relative_to(scope.canonical_path, path) for scope in scopes)
        path = next(filter(None, below), os.path.basename(path))
    folder, _, name = path.rpartition("/")
    is_named = _kind_of_name(name) is FileKind.TEST and not _MAVEN_SOURCE.search(folder)
    return is_named or FileKind.TEST in _kinds_of_folder(folder)


def is_prose(path: str) -> bool:
    """Whether it can only mention a name. MDX can import and call it."""
    return _kind_of_name(path.rpartition("/")[2]) is FileKind.DOCS and not path.endswith(".mdx")


def holds_code(path: str) -> bool:
    """False for prose and data, which define nothing."""
    name = path.rpartition("/")[2]
    return _kind_of_name(name) is not FileKind.DOCS and not _DATA.search(name.lower())
