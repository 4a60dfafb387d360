"""What surefind keeps in a host's settings: a server, hooks and single values.

A user may have written a server or a hook much like ours. So each has a *signature*, the command
that it runs, and only one whose signature is in `ours` is changed or removed.
"""

import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ..config.jsonc import Keys
from .document import Document

TEXT_ONLY = "--text-only"
FOREIGN = "foreign"  # the signature of an entry that no installer can have written


class Entry:
    kind = ""  # what messages call it

    def signatures(self, document: Document) -> set[str]:
        """Of each entry in the document that does this one's job, whoever wrote it."""
        return set()

    def add(self, document: Document, ours: set[str]) -> None:
        raise NotImplementedError

    def remove(self, document: Document, ours: set[str]) -> None:
        raise NotImplementedError


@dataclass(frozen=True)
class Server(Entry):
    """The MCP server. Flags and fields that the user has given it stay."""

    kind = "server"
    keys: Keys
    launch: list[str]
    flags: Sequence[tuple[str, str]]
    defaults: dict[str, object] = field(default_factory=dict)
    one_list: bool = False  # whether `command` holds the arguments too

    def command(self, document: Document) -> list[str]:
        fields = document.get(self.keys, dict) or {}
        program = fields.get("command", [])
        arguments = document.get((*self.keys, "args"), list) or []
        return [*map(str, program if isinstance(program, list) else [program, *arguments])]

    def signatures(self, document: Document) -> set[str]:
        words = self.command(document)
        if "mcp" not in words[1:] or TEXT_ONLY not in words:
            return set() if document.get(self.keys) is None else {FOREIGN}
        return {shlex.join(words[: words.index("mcp", 1) + 1])}

    def words(self, old: Sequence[str] = ()) -> list[str]:
        """The command line. It keeps the flags of the `old` one, and gains ours that it lacks."""
        given = old[old.index("mcp") + 1 :] if old else ()
        words = [*self.launch, "mcp", TEXT_ONLY]
        for flag, value in self.flags:
            name = value.partition("=")[0] if flag == "--set" else flag
            if not any(name in word.split("=") for word in given):
                words += [flag, value]
        return words + [word for word in given if word != TEXT_ONLY]

    def add(self, document: Document, ours: set[str]) -> None:
        if self.signatures(document) - ours:
            return
        words = self.words(self.command(document))
        start = {"command": words} if self.one_list else {"command": words[0], "args": words[1:]}
        if (fields := document.get(self.keys)) is None:
            document.put(self.keys, start | self.defaults)
            return
        for key, value in (self.defaults | fields | start).items():
            document.put((*self.keys, key), value)

    def remove(self, document: Document, ours: set[str]) -> None:
        if self.signatures(document) & ours:
            document.remove(self.keys)


@dataclass(frozen=True)
class Hook(Entry):
    """A command in an event's list."""

    kind = "hook"
    event: str
    handler: dict[str, str]
    same_job: str  # a regex that finds our command, or one of the user's that makes it needless
    group: dict[str, str] | None = None  # for hosts that list handlers in groups
    version: int | None = None  # for hosts whose file of hooks must state its format

    def signatures(self, document: Document) -> set[str]:
        return {command for _, command in self._commands(document)}

    def add(self, document: Document, ours: set[str]) -> None:
        if found := self.find(document, ours):
            if document.get((*found, "command")) != self.handler["command"]:
                document.put((*found, "command"), self.handler["command"])
                document.put((*found, "shell"), self.handler.get("shell"))
        elif not self.signatures(document):
            if self.version and document.get(("version",)) is None:
                document.put(("version",), self.version)
            keys = ("hooks", self.event)
            item = self.handler if self.group is None else {**self.group, "hooks": [self.handler]}
            document.put((*keys, len(document.get(keys) or [])), item)

    def remove(self, document: Document, ours: set[str]) -> None:
        while keys := self.find(document, ours):
            alone = self.group is not None and len(document.get(keys[:-1])) == 1
            document.remove(keys[:-2] if alone else keys)

    def find(self, document: Document, ours: set[str]) -> Keys | None:
        return next((keys for keys, command in self._commands(document) if command in ours), None)

    def _commands(self, document: Document) -> Iterator[tuple[Keys, str]]:
        lists: list[Keys] = [("hooks", self.event)]
        if self.group is not None:
            groups = document.get(lists[0], list) or []
            lists = [(*lists[0], index, "hooks") for index in range(len(groups))]
        for keys in lists:
            for index in range(len(document.get(keys, list) or [])):
                command = str(document.get((*keys, index, "command")))
                if re.search(self.same_job, command):
                    yield (*keys, index), command


@dataclass(frozen=True)
class Value(Entry):
    """A setting with room for one value, which is never taken from the user."""

    keys: Keys
    value: object

    def add(self, document: Document, ours: set[str]) -> None:
        if (old := document.get(self.keys)) not in (None, self.value):
            name = ".".join(map(str, self.keys))
            raise ValueError(f"{name} is {old!r}, and surefind needs it to be {self.value!r}")
        document.put(self.keys, self.value)

    def remove(self, document: Document, ours: set[str]) -> None:
        if document.get(self.keys) == self.value:
            document.remove(self.keys)
