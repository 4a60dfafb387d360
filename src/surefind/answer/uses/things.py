"""What a name can stand for. None is something that cannot be told."""

import zlib
from typing import NamedTuple

import msgspec

from ...symbols.facts import ANY_CALL, NOT_TYPES, Binding, Facts, Occurrences, ScopeKind, part_of

_decode_part = msgspec.msgpack.Decoder(dict[str, msgspec.Raw]).decode
_decode = msgspec.msgpack.Decoder(Occurrences).decode


class File:
    def __init__(self, path: str, facts: Facts) -> None:
        self.path, self.family, self.facts = path, facts.family, facts
        self._parts: dict[int, dict[str, msgspec.Raw]] = {}
        self._decoded: dict[str, Occurrences] = {}

    def __getitem__(self, name: str) -> Occurrences:
        if name not in self._decoded:
            raw = self._part(part_of(name, len(self.facts.packed_names))).get(name)
            self._decoded[name] = _decode(raw) if raw else Occurrences()
        return self._decoded[name]

    def names(self) -> set[str]:
        return {name for at in range(len(self.facts.packed_names)) for name in self._part(at)}

    def mentions(self) -> bytes:
        return zlib.decompress(self.facts.packed_mentions)

    def _part(self, at: int) -> dict[str, msgspec.Raw]:
        if at not in self._parts:
            self._parts[at] = _decode_part(zlib.decompress(self.facts.packed_names[at]))
        return self._parts[at]


class Space(NamedTuple):
    """A module, class or function, by its scope."""

    file: File
    scope: int = 0
    is_instance: bool = False

    @property
    def kind(self) -> ScopeKind:
        return self.file.facts.scopes[self.scope].kind

    @property
    def name(self) -> str:
        return self.file.facts.scopes[self.scope].name

    @property
    def is_type(self) -> bool:
        return self.kind not in NOT_TYPES


class Declared(NamedTuple):
    owner: Space
    name: str
    binding: Binding

    @property
    def place(self) -> tuple[Space, str, int]:
        """The same for its overloads, but not for a field and a method, or `Map` and `Map<T>`."""
        uses = self.binding.uses
        return self.owner, self.name, ANY_CALL if uses & ANY_CALL else uses


class Package(NamedTuple):
    """A folder or a namespace. It may well not be in the tree."""

    name: str
    family: str


class Outside(NamedTuple):
    """What the tree does not define: a literal, a library, a list, a map, or a method of those."""

    sort: str
    items: "frozenset[Thing]" = frozenset([None])  # what it holds or returns


Thing = Space | Declared | Package | Outside | None
LIBRARY = Outside("library")  # a module of the standard library, or a name in one
# What other code may put in a field with no declared type. It comes with what the class puts there,
# and keeps a use from being ruled out, but not from being certain.
REPLACED = Outside("replaced")


def sole(things: set[Thing]) -> Declared | None:
    """The first declaration, if all are of one name in one scope that is not a function's."""
    things = things - {REPLACED}
    found = [it for it in things if isinstance(it, Declared)]
    if len(found) < len(things) or len({it.place for it in found}) != 1:
        return None
    first = min(found, key=lambda it: it.binding.offset)
    return None if first.owner.kind in ("block", "function") else first
