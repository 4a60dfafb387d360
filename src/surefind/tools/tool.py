"""What every tool declares for the protocol and for a model."""

import os
import re
from abc import ABC, abstractmethod
from typing import Any, Literal

import msgspec

from ..config import Settings
from ..errors import UsageError
from ..options import Dialect
from ..service.call import Call
from ..validation import convert

Json = dict[str, Any]

# How an answer writes a file name's byte that is not UTF-8.
_ESCAPED_BYTE = re.compile(r"\\u(dc[89a-f][0-9a-f])")


class Params(msgspec.Struct, kw_only=True, rename="camel", forbid_unknown_fields=True):
    """The protocol's params that every tool takes."""

    cwd: str
    wants_text: bool = msgspec.field(default=False, name="text")
    max_text_bytes: int | None = None

    def max_bytes(self, settings: Settings) -> int:
        return self.max_text_bytes or settings.max_text_bytes


class Tool(ABC):
    name: str  # for a model
    description: str  # for a model
    usage: str  # the command's operands
    summary: str  # for the command's help
    # dsh offers it to the agents that have this built-in tool. None keeps it out of dsh.
    offered_with: Literal["grep", "glob"] | None = "grep"

    @property
    def method(self) -> str:
        """Its name in the protocol."""
        return re.sub(r"_(\w)", lambda letter: letter[1].upper(), self.name)

    @property
    @abstractmethod
    def arguments(self) -> type[msgspec.Struct]:
        """What a model may pass. It gives both the schema and the validation."""

    @abstractmethod
    def serve(self, call: Call, params: Json) -> object:
        """Answer the protocol's method."""

    @abstractmethod
    def _as_params(self, arguments: Json, given: Json, dialect: Dialect) -> Json:
        """`arguments` are those `given`, checked and with their defaults."""

    def schema(self) -> Json:
        _, components = msgspec.json.schema_components([self.arguments])
        schema: Json = components[self.arguments.__name__]
        del schema["title"]
        for field in schema["properties"].values():
            field |= field.pop("anyOf", [{}])[0]  # a list is taken too, but unions confuse models
            if "enum" in field:
                field["type"] = "string"  # some model APIs refuse a property with no type
        return schema

    def params(self, arguments: Json, project: str, dialect: Dialect = "mcp") -> Json:
        """The protocol's params for a model's arguments, in which "3" and 3.0 are 3."""
        members = self.arguments.__struct_encode_fields__
        # Models fill in the arguments that they do not want with null, "" or [].
        given = {key: value for key, value in arguments.items() if value not in (None, "", [])}
        if unknown := next((key for key in given if key not in members), None):
            # Models bring other tools' names, such as `glob`, so the nearest is often wrong.
            raise UsageError(
                f"unknown argument {unknown[:100]!r}; use {', '.join(map(repr, members))}"
            )
        checked: Json = msgspec.to_builtins(convert(given, self.arguments, strict=False))
        cwd = os.path.normpath(os.path.join(project, _path(project, checked.pop("cwd", ""))))
        for key in {"path", "root"}.intersection(checked):
            checked[key] = _path(cwd, checked[key])
        return self._as_params(checked, given, dialect) | {"cwd": cwd, "text": True}


def _path(cwd: str, text: str) -> str:
    """No shell has expanded `~`, and a name may come back as an earlier answer escaped it."""
    path = os.path.expanduser(text)
    if "\\udc" in path and not os.path.lexists(os.path.join(cwd, path)):
        return _ESCAPED_BYTE.sub(lambda found: chr(int(found[1], 16)), path)
    return path
