"""Following a term to what it may stand for, from what is written alone.

Every answer is a set. It holds None if the term may also stand for something that cannot be told,
so a caller may rule a thing out only if the set has neither that thing nor None.
"""

from collections.abc import Iterable
from typing import NamedTuple

import msgspec

from . import facts as step
from .facts import Binding, Facts, Occurrences, Reference, ScopeKind, Term

_DEEPEST = 40  # bindings that wait for one another, well within Python's stack
# The methods of standard containers that give an item, and those that give a list of items.
_GIVE_ONE = frozenset({"get", "pop", "shift", "find", "next", "unwrap", "expect", "First"})
_GIVE_MANY = frozenset({"values", "iter", "iter_mut", "into_iter", "iterator", "slice", "filter"})
_decode = msgspec.msgpack.Decoder(Occurrences).decode


class File:
    def __init__(self, path: str, facts: Facts) -> None:
        self.path, self.family, self.facts = path, facts.family, facts
        self._decoded: dict[str, Occurrences] = {}

    def __getitem__(self, name: str) -> Occurrences:
        if name not in self._decoded:
            raw = self.facts.names.get(name)
            self._decoded[name] = _decode(raw) if raw else Occurrences()
        return self._decoded[name]


class Space(NamedTuple):
    """A module, class or function, by its scope."""

    file: File
    scope: int
    is_instance: bool = False

    @property
    def kind(self) -> int:
        return self.file.facts.kinds[self.scope]


class Declared(NamedTuple):
    file: File
    name: str
    binding: Binding

    @property
    def owner(self) -> Space:
        return Space(self.file, self.binding.scope)

    @property
    def place(self) -> tuple[Space, str, bool]:
        """The same for its overloads, but not for a field and a method of one name."""
        return self.owner, self.name, self.binding.takes == step.NO_CALL


class Package(NamedTuple):
    """A folder or a namespace. It may well not be in the tree."""

    name: str
    family: str


class Outside(NamedTuple):
    """What the tree does not define: a value, or by its step a container or a method of one."""

    sort: str
    items: "frozenset[Thing]" = frozenset()


Thing = Space | Declared | Package | Outside | None
LITERAL = Outside("literal")
LIBRARY = Outside("library")  # a module of the standard library, or a name in one
FOREIGN = Outside("instance")  # of a library's type, which a class in the tree may extend


class Resolver:
    """Sees one file at a time. A subclass that knows the tree overrides the first three methods."""

    def __init__(self) -> None:
        self._values: dict[tuple[Declared, str | None], set[Thing]] = {}
        self._inherited: dict[tuple[Space, str, str], set[Thing]] = {}
        self._ancestors: dict[Space, set[Thing]] = {}
        self._waiting: set[Declared] = set()  # their values are being worked out

    def module(self, file: File, path: str) -> set[Thing]:
        """What an import's path names."""
        return {None}

    def unbound(self, holder: Space | Package, name: str, is_bare: bool) -> set[Thing]:
        """What a name is in a package, or in a file that does not bind it."""
        return {None}

    def extending(self, file: File, name: str) -> Iterable[File]:
        """The files that may add a member of this name to the types of `file`."""
        return [file]

    def resolve(self, file: File, reference: Reference) -> set[Thing]:
        found = {it for term in reference.terms for it in self._run(file, term, reference.then)}
        for module in [it for it in found if isinstance(it, Space) and not it.scope]:
            if default := self.members(module, "default"):  # `module.exports = f`
                found = default | (found if reference.then == step.HERE else found - {module})
        return found or {None}

    def values(self, things: Iterable[Thing]) -> set[Thing]:
        """With each declaration replaced by what it holds."""
        return {v for it in things for v in (self._held(it) if isinstance(it, Declared) else [it])}

    def bases(self, space: Space) -> set[Thing]:
        return self.values(self._bound(space, step.INHERITED, ""))

    def ancestors(self, space: Space) -> set[Thing]:
        """Its bases, and theirs."""
        if space not in self._ancestors:
            self._ancestors[space] = found = set()
            for base in self.bases(space):
                found |= {base, *(self.ancestors(base) if isinstance(base, Space) else ())}
        return self._ancestors[space]

    def members(self, space: Space, name: str, then: str = "") -> set[Thing]:
        """Its own, or else those that it inherits. Empty if none is known."""
        found: set[Thing] = set(self._bound(space, name, then))
        if not found and space.kind == ScopeKind.CLASS and space.file.family in ("go", "rust"):
            for file in self.extending(space.file, name):
                for part in {Space(file, binding.scope) for binding in file[name].bindings}:
                    if part.kind == ScopeKind.EXTENSION and Space(*space[:2]) in self.bases(part):
                        found.update(self._bound(part, name, then))
        if found:
            return {it for each in found for it in self._followed(each, then)}
        key = space, name, then
        if key not in self._inherited:
            self._inherited[key] = set()  # so that a circle of bases ends
            found = {it for base in self.bases(space) for it in self._member(base, name, then)}
            known: set[Thing] = {it for it in found if isinstance(it, Declared | Space)}
            abstract = {it for it in known if isinstance(it, Declared) and is_abstract(it)}
            self._inherited[key] = known - abstract or known
        return self._inherited[key]

    def _bound(self, space: Space, name: str, then: str) -> list[Declared]:
        """A binding is hidden from its own value, so `date: date` means the outer one."""
        own = (it for it in space.file[name].bindings if it.scope == space.scope)
        found = (Declared(space.file, name, it) for it in own if _fits(it.takes, then))
        return [it for it in found if it not in self._waiting]

    def _followed(self, thing: Thing, then: str) -> set[Thing]:
        is_alias = isinstance(thing, Declared) and thing.binding.is_alias
        return self._held(thing, then) if is_alias and isinstance(thing, Declared) else {thing}

    def _held(self, declared: Declared, then: str | None = None) -> set[Thing]:
        """With `then`, the declarations that an alias stands for, and not their values."""
        if (declared, then) not in self._values:
            if declared in self._waiting or len(self._waiting) > _DEEPEST:
                return {None}
            self._waiting.add(declared)
            runs = (self._run(declared.file, term, then or "") for term in declared.binding.terms)
            found = {it for run in runs for it in run}
            self._values[declared, then] = self.values(found) if then is None else found
            self._waiting.discard(declared)
        return self._values[declared, then]

    def _run(self, file: File, term: Term, then: str) -> set[Thing]:
        """Takes a term's steps. `then` is what follows it, which tells a field from a method."""
        (first, *rest), space = term.steps, Space(file, term.scope)
        things: set[Thing]
        if first == step.MODULE + "super" and (outer := _around_module(space)):
            things = {outer}
        elif first[0] == step.MODULE:
            things = self.module(file, first[1:])
        elif first in (step.HERE, step.LITERAL, step.UNKNOWN):
            things = {space if first == step.HERE else LITERAL if first == step.LITERAL else None}
        else:
            things = self._look_up(space, first, rest[0] if rest else then)
        for each, following in zip(rest, [*rest[1:], then], strict=False):
            held = self.values(things) or {None}
            if each in (step.LIST_OF, step.MAP_OF):
                things = {Outside(each, frozenset(held))}
            else:
                things = {it for thing in held for it in self._step(file, thing, each, following)}
        return things

    def _look_up(self, start: Space, name: str, then: str) -> set[Thing]:
        file, scope, _ = start
        found: set[Thing] = set()
        while True:
            space = Space(file, scope)
            if space.kind < ScopeKind.CLASS or file.family not in step.NEEDS_RECEIVER:
                if more := self.members(space, name, then):
                    return found | more
            elif space == start and file.family == "python":
                found = self.members(space, name, then)  # the outer name holds until then
            if not scope:
                return found or self.unbound(space, name, is_bare=True)
            scope = file.facts.parents[scope]

    def _step(self, file: File, thing: Thing, each: str, then: str) -> set[Thing]:
        """What calling, indexing or naming a member of one thing gives."""
        match each[0], thing:
            case step.CALL, Space(is_instance=False, kind=ScopeKind.FUNCTION):
                return self.values(self._bound(thing, step.RETURNED, "")) or {None}
            case step.CALL, Space(scope=0):
                default = self.values(self.members(thing, "default")) - {thing} or {None}
                inner = (it if isinstance(it, Space) and it.scope else None for it in default)
                return {it for one in inner for it in self._step(file, one, each, then)}
            case ((step.CALL | step.INSTANCE), Space(is_instance=False)) if thing.scope:
                return {thing._replace(is_instance=thing.kind != ScopeKind.FUNCTION)}
            case step.INSTANCE, Outside("library"):
                # Elsewhere a class can stand in for a library's type without naming it.
                return {FOREIGN if file.family in ("java", "c_sharp", "rust") else None}
            case step.INSTANCE, _:
                return {thing}
            case step.BASES, Space():
                return self.bases(thing) or {None}
            case step.ENTER, Space():
                entered = self.values(self.members(thing, "__enter__"))
                given = {it for f in entered for it in self._step(file, f, step.CALL, "")}
                return given - {None} or {thing}
            case ((step.INDEX | step.EACH), Space()):
                lists = [it for it in self.bases(thing) if isinstance(it, Outside)]
                return {it for base in lists for it in self._step(file, base, each, "")} or {None}
            case ((step.INDEX | step.EACH | step.ENTER), Outside(step.LIST_OF, items)) | (
                (step.INDEX, Outside(step.MAP_OF, items)) | (step.CALL, Outside(step.CALL, items))
            ):
                return set(items)
            case ((step.CALL | step.INDEX | step.EACH | step.ENTER | step.BASES), _):
                return {None}
        return self._member(thing, each, then)

    def _member(self, thing: Thing, name: str, then: str) -> set[Thing]:
        match thing:
            case Space(scope=0):
                return self.members(thing, name, then) or self.unbound(thing, name, is_bare=False)
            case Space() if thing.kind != ScopeKind.FUNCTION:
                return self.members(thing, name, then) or {None}
            case Package():
                return self.unbound(thing, name, is_bare=False)
            case Outside(step.LIST_OF | step.MAP_OF, items):
                many: set[Thing] = {Outside(step.LIST_OF, items) if name in _GIVE_MANY else None}
                return {Outside(step.CALL, items if name in _GIVE_ONE else frozenset(many))}
            case Outside("instance"):
                return {Outside(step.CALL, frozenset([None])) if then[:1] == step.CALL else None}
            case Outside():
                return {thing}
        return {None}


def is_abstract(declared: Declared) -> bool:
    return declared.owner.kind == ScopeKind.INTERFACE


def _fits(takes: int | None, then: str) -> bool:
    """Whether a binding can be what is meant, given how the name is called, or that it is not."""
    if takes is None or then[:1] != step.CALL:
        return takes in (None, step.NO_CALL)
    return takes == step.ANY_CALL or (takes >= 0 and then[1:] in ("", str(takes)))


def _around_module(space: Space) -> Space | None:
    """What holds the module that is written inside a file, around this scope."""
    file, scope, _ = space
    while scope and file.facts.kinds[scope] != ScopeKind.MODULE:
        scope = file.facts.parents[scope]
    return Space(file, file.facts.parents[scope]) if scope else None


def sole(things: set[Thing]) -> Declared | None:
    """The first declaration, if all are of one name in one scope that is not a function's."""
    found = [it for it in things if isinstance(it, Declared)]
    if len(found) < len(things) or len({it.place for it in found}) != 1:
        return None
    first = min(found, key=lambda it: it.binding.offset)
    return first if not first.binding.scope or first.owner.kind >= ScopeKind.MODULE else None
