"""What a repository's ignore and attributes files say about a path.

See gitignore(5) and gitattributes(5). Paths are bytes, relative to the top of the working tree.
A directory is empty or ends in a slash.
"""

import codecs
import os
import re
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache
from typing import Generic, TypeVar

from ..system.paths import openable
from ..system.reading import access
from .config import Settings
from .files import as_text, decoded, read_optional, read_text
from .layout import Layout
from .wildmatch import rule, subject

T = TypeVar("T")
Parse = Callable[[bytes, int], T]  # takes the text, and flags for its regexes
Chain = list[tuple[int, T]]  # the strongest file first, each with the length of its directory
Stored = Callable[[bytes], bytes]  # gives the index's copy of a file, where git falls back on that
State = str | bool | None  # set is True, unset is False, and unspecified is None
States = dict[str, State]

_CACHED_FILES = 1024
_IGNORE_LINE = re.compile(rb"^(?!#)(!?)((?: *+(?:\\.?|[^ \n]))+)", re.MULTILINE)
_ATTRIBUTES_LINE = re.compile(
    rb'^[ \t\r]*+(?:"((?:[^"\\\n]|\\.)*)"|([^#\s]\S*+))(.*)', re.MULTILINE
)
_WORD = re.compile(r"([-!]?)(\w[-.\w]*|\.[-.\w]*)(?:=(.*))?", re.ASCII)
_MACRO = b"[attr]"
_CONVERSIONS = {"text", "crlf", "eol", "filter", "ident", "working-tree-encoding"}


class _IgnoreFile:
    def __init__(self, text: bytes, flags: int) -> None:
        lines = _IGNORE_LINE.findall(text)[::-1]  # the last rule that matches decides
        self._ignores = [not negation for negation, _ in lines]
        self._regex = re.compile(b"|".join(rule(line) + b"()" for _, line in lines), flags)

    def is_ignored(self, path: bytes, is_dir: bool) -> bool | None:
        found = self._regex.match(subject(path, is_dir=is_dir))
        return self._ignores[found.lastindex - 1] if found and found.lastindex else None


class _AttributesFile:
    def __init__(self, text: bytes, flags: int) -> None:
        self.macros: dict[str, States] = {}
        self.lines: list[tuple[re.Pattern[bytes], States]] = []  # the strongest first
        for quoted, plain, rest in _ATTRIBUTES_LINE.findall(text):
            pattern = plain or codecs.decode(quoted, "unicode_escape").encode("latin-1", "replace")
            words = [_WORD.fullmatch(decoded(word)) for word in rest.split()]
            if not all(words) or pattern.startswith(b"!"):
                continue  # git drops the whole line
            states: States = {}
            for word in filter(None, reversed(words)):
                states.setdefault(word[2], _state(word[1], word[3]))
            if pattern.startswith(_MACRO) and pattern != _MACRO:
                self.macros[decoded(pattern.removeprefix(_MACRO))] = states
            elif states.keys() & _CONVERSIONS or True in states.values():  # may name a macro
                self.lines.append((re.compile(rule(pattern), flags), states))
        self.lines.reverse()


def _state(sign: str, value: str | None) -> State:
    if sign:
        return False if sign == "-" else None
    return True if value is None else value


@lru_cache(_CACHED_FILES)
def _parsed(parse: Parse[T], text: bytes, flags: int) -> T:
    return parse(text, flags)


class _RuleFiles(Generic[T]):
    """The files of one kind. Serves one search: it looks at each file once."""

    def __init__(self, parse: Parse[T], name: bytes, top: str, settings: Settings, stored: Stored):
        self._parse, self._name, self._top, self._stored = parse, name, top, stored
        self._flags = re.IGNORECASE if settings.ignore_case else 0
        self._chains: dict[bytes, Chain[T]] = {}  # by directory; a subclass sets the top's

    def _chain(self, path: bytes) -> Chain[T]:
        """The files whose rules apply to a path."""
        directory, missing = path[: path.rfind(b"/") + 1], []
        while directory not in self._chains:
            missing.append(directory)
            directory = directory[: directory.rfind(b"/", 0, -1) + 1]
        chain = self._chains[directory]
        for directory in reversed(missing):
            chain = self._chains[directory] = self._inner(directory) + chain
        return chain

    def _outer(self, *paths: str) -> Chain[T]:
        """Files outside the working tree."""
        texts = (read_text(read_optional, path) for path in paths if access(path, os.F_OK))
        return [(0, _parsed(self._parse, text, self._flags)) for text in texts]

    def _inner(self, directory: bytes) -> Chain[T]:
        """The file in a directory of the working tree, where git follows no link to one."""
        path = self._place(directory)
        if access(path, os.F_OK) and not os.path.islink(openable(path)):
            text = read_text(read_optional, path)
        else:
            text = as_text(self._stored(directory + self._name))
        return [(len(directory), _parsed(self._parse, text, self._flags))] if text else []

    def _place(self, directory: bytes) -> str:
        return f"{self._top}/{os.fsdecode(directory + self._name)}"


class Ignores(_RuleFiles[_IgnoreFile]):
    def __init__(self, layout: Layout, settings: Settings, stored: Stored) -> None:
        super().__init__(_IgnoreFile, b".gitignore", layout.top, settings, stored)
        outer = self._outer(f"{layout.common_dir}/info/exclude", settings.excludes_file)
        self._chains[b""] = super()._inner(b"") + outer

    def ignores(self, path: bytes, is_dir: bool = False) -> bool:
        for skip, file in self._chain(path):
            if (is_ignored := file.is_ignored(path[skip:], is_dir)) is not None:
                return is_ignored
        return False

    def _inner(self, directory: bytes) -> Chain[_IgnoreFile]:
        """In an ignored directory, no rule can bring a file back."""
        if self.ignores(directory[:-1], is_dir=True):
            return [(0, _parsed(_IgnoreFile, b"*", 0))]
        return super()._inner(directory)


class Attributes(_RuleFiles[_AttributesFile]):
    def __init__(self, layout: Layout, settings: Settings, stored: Stored) -> None:
        super().__init__(_AttributesFile, b".gitattributes", layout.top, settings, stored)
        own = f"{layout.common_dir}/info/attributes"
        shared = settings.attributes_file, settings.system_attributes_file
        self._places, self._strongest = (own, *shared), self._outer(own)
        self._chains[b""] = self._inner(b"") + self._outer(*shared)

    def of(self, path: bytes) -> States:
        found: States = {}
        for skip, file in self._strongest + self._chain(path):
            text = subject(path[skip:], is_dir=False)
            for regex, states in file.lines:
                if regex.match(text):
                    self._fill(found, states)
        return found

    def sources(self, path: bytes) -> Iterable[str]:
        """Every file that could hold a rule for `path`."""
        yield from self._places
        for start in (0, *(slash.end() for slash in re.finditer(b"/", path))):
            yield self._place(path[:start])

    def _fill(self, found: States, states: States) -> None:
        for name, state in states.items():
            if name not in found:
                found[name] = state
                if state is True and name in self._macros:
                    self._fill(found, self._macros[name])

    @cached_property
    def _macros(self) -> dict[str, States]:
        """Files in subdirectories cannot define any."""
        macros: dict[str, States] = {"binary": {"text": False}}
        for _, file in reversed(self._strongest + self._chain(b"")):
            macros.update(file.macros)
        return macros
