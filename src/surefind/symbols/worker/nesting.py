"""The definitions that are open at a place in a text, which qualify the names inside them."""

import re
import sys
from collections import defaultdict, deque
from collections.abc import Iterable

import msgspec

from ..outline import CALLABLE_KINDS, Entry, Role

Point = tuple[int, int]  # a row and a column, which count from 0

_BASE = re.compile(r"[\s*&\\:]*((?:[\w$]+(?:\.|::|\\))*[\w$]+)")  # without its type arguments
_TYPE_KINDS = ("class", "struct", "union", "interface", "trait", "enum", "object", "extension")
_CONSTRUCTORS = ("__init__", "__post_init__", "__construct", "constructor")


class Scope(msgspec.Struct, gc=False):
    """The inside of a definition, or of a block, which has no entry."""

    start: Point
    end: Point
    entry: Entry | None
    places: set[str]  # the words by which a pattern's `in` and `not-in` can speak of it


_FILE = Scope((0, 0), (0, 0), None, {"file"})


class Nesting:
    """Takes definitions in the order of the text, and among them the `guesses` that they lack."""

    def __init__(self, separator: str, guesses: Iterable[Entry]) -> None:
        self._separator = separator
        self._guesses = deque(guesses)
        self._heads: set[int] = set()  # the lines of each definition, down to its name
        self._entries: list[Entry] = []
        self._scopes: list[Scope] = []
        self._fields: set[str] = set()

    def go_to(self, point: Point) -> set[str]:
        """Returns the places that it is in."""
        while self._guesses and self._guesses[0].name_line <= point[0]:
            if (guess := self._guesses.popleft()).name_line not in self._heads:
                start = guess.start_line - 1, 0
                self.add(guess, start, has_owner=guess.qualified_name != guess.name)
                self.open(start, (guess.end_line, 0), guess)
        while self._scopes and self._scopes[-1].end <= point:
            self._scopes.pop()
        return self._around(point).places

    def _around(self, point: Point) -> Scope:
        for scope in reversed(self._scopes):
            if scope.start < point < scope.end:  # names that are declared together start together
                return scope
        return _FILE

    def open(self, start: Point, end: Point, entry: Entry | None) -> None:
        kind = entry.kind if entry else "function"
        places = {kind, "callable"} if kind in CALLABLE_KINDS else {kind}
        if entry and entry.name in _CONSTRUCTORS:
            places.add("constructor")
        self._scopes.append(Scope(start, end, entry, places))

    def add(self, entry: Entry, start: Point, *, has_owner: bool, is_whole: bool = False) -> None:
        """Puts the names around it in front of its qualified name, unless that `is_whole`."""
        # A field that a constructor assigns belongs to the type around that.
        scope = self._around(start)
        is_assigned = entry.kind == "field" and "constructor" in scope.places
        while scope is not _FILE and not _owns(scope.entry, entry, is_assigned=is_assigned):
            scope = self._around(scope.start)
        outer = scope.entry
        if outer and not is_whole:
            separator = " > " if outer.role is Role.LABEL else self._separator
            entry.qualified_name = outer.qualified_name + separator + entry.qualified_name
        if entry.kind == "function" and (has_owner or (outer and outer.kind in _TYPE_KINDS)):
            entry.kind = "method"
        elif entry.kind == "key" and outer and (has_owner or outer.qualified_name != outer.name):
            entry.role = Role.INNER_KEY
        elif is_assigned and (not outer or entry.qualified_name in self._fields):
            return  # only the first assignment declares it
        elif entry.kind == "field":
            self._fields.add(entry.qualified_name)
        if self._guesses and entry.role is not Role.FIELD:
            self._heads.update(range(entry.start_line, entry.name_line + 1))
        self._entries.append(entry)

    def add_base(self, written: str, point: Point) -> None:
        outer = self._around(point).entry
        if outer and outer.kind in (*_TYPE_KINDS, "module") and (base := _BASE.match(written)):
            outer.bases += (base[1],)

    def entries(self) -> list[Entry]:
        """An extension is no symbol, but what it implements counts among its type's bases."""
        self.go_to((sys.maxsize, 0))
        added: dict[str, list[str]] = defaultdict(list)
        for extension in (entry for entry in self._entries if entry.kind == "extension"):
            added[extension.name] += extension.bases
        entries = [entry for entry in self._entries if entry.kind != "extension"]
        for entry in entries:
            if entry.name in added and entry.kind in _TYPE_KINDS:
                entry.bases = tuple(dict.fromkeys([*entry.bases, *added[entry.name]]))
        return entries


def _owns(outer: Entry | None, inner: Entry, *, is_assigned: bool) -> bool:
    if not outer or outer.role is Role.LABEL:
        return outer is not None and inner.role is Role.LABEL
    if outer.kind == "typedef":  # it names the struct that has no name of its own
        return inner.kind == "field"
    return not (is_assigned and outer.kind in CALLABLE_KINDS)
