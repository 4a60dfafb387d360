"""What a repository's attributes files say about a path. See gitattributes(5)."""

import codecs
import re
from collections.abc import Iterable
from functools import cached_property

from .files import decoded
from .rulefiles import RuleFiles
from .wildmatch import rule, subject

State = str | bool | None  # set is True, unset is False, and unspecified is None
States = dict[str, State]

_LINE = re.compile(rb'^[ \t\r]*+(?:"((?:[^"\\\n]|\\.)*)"|([^#\s]\S*+))(.*)', re.MULTILINE)
_WORD = re.compile(r"([-!]?)(\w[-.\w]*|\.[-.\w]*)(?:=(.*))?", re.ASCII)
_MACRO = b"[attr]"
_CONVERSIONS = {"text", "crlf", "eol", "filter", "ident", "working-tree-encoding"}


class _AttributesFile:
    def __init__(self, text: bytes, flags: int) -> None:
        self.macros: dict[str, States] = {}
        self.lines: list[tuple[re.Pattern[bytes], States]] = []  # the strongest first
        for quoted, plain, rest in _LINE.findall(text):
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


_Chain = list[tuple[int, _AttributesFile]]  # strongest first, each with its directory's length


class Attributes:
    """Serves one search: it looks at each file once."""

    def __init__(self, files: RuleFiles) -> None:
        self._files = files
        settings = files.settings
        self._places = (
            f"{files.layout.common_dir}/info/attributes",
            settings.attributes_file,
            settings.system_attributes_file,
        )
        own, *shared = (files.outer(_AttributesFile, place) for place in self._places)
        self._strongest: _Chain = [(0, own)] if own else []
        self._weakest: _Chain = [(0, file) for file in shared if file]
        self._chains: dict[bytes, _Chain] = {}

    def of(self, path: bytes) -> States:
        found: States = {}
        for skip, file in self._strongest + self._chain(path[: path.rfind(b"/") + 1]):
            text = subject(path[skip:], is_dir=False)
            for regex, states in file.lines:
                if regex.match(text):
                    self._fill(found, states)
        return found

    def sources(self, path: bytes) -> Iterable[str]:
        """Every file that could hold a rule for `path`."""
        yield from self._places
        for start in (0, *(slash.end() for slash in re.finditer(b"/", path))):
            yield self._files.place(path[:start] + b".gitattributes")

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

    def _chain(self, directory: bytes) -> _Chain:
        if (chain := self._chains.get(directory)) is None:
            parent = directory[: directory.rfind(b"/", 0, -1) + 1]
            chain = self._chain(parent) if directory else self._weakest
            if file := self._files.inner(_AttributesFile, directory + b".gitattributes"):
                chain = [(len(directory), file), *chain]
            self._chains[directory] = chain
        return chain
