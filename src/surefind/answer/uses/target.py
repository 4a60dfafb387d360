"""The definition whose uses are wanted, and whether what a name resolves to is that."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from ...symbols import facts as step
from ...symbols.facts import Reference, ScopeKind
from ...symbols.resolver import Declared, File, Outside, Space, Thing, is_abstract
from .project import Project

_OF_EVERY_OBJECT = {"equals", "hashcode", "tostring", "gethashcode"}
_OF_CONTAINERS = {*dir(list), *dir(dict), *dir(set)}
_DATA = ("field", "property", "constant", "variable", "enumerator")


class Verdict(NamedTuple):
    sort: Literal["certain", "possible", "import", "other", "mention"]
    reason: str = ""  # why it is only possible


CERTAIN, IMPORT = Verdict("certain"), Verdict("import", "import")
OTHER, MENTION = Verdict("other"), Verdict("mention")


class Target:
    """With no `declared`, as in a language that has no query, only local names are ruled out."""

    def __init__(self, project: Project, name: str, kind: str, declared: list[Declared]) -> None:
        self._project = project
        self.name, self.is_data = name, kind in _DATA
        self.places = {it.place for it in declared}
        self.spaces = {Space(it.file, body) for it in declared if (body := it.binding.body)}
        self._families = {it.file.family for it in declared}
        self.owners = {it.owner for it in declared if it.owner.kind >= ScopeKind.CLASS}
        self._is_member = bool(declared) and all(it.owner in self.owners for it in declared)
        self.is_abstract = any(map(is_abstract, declared))
        # An extension method of C# can be called on anything.
        self._may_be_on_any = any(
            project.members(it, step.EXTENDED, step.CALL) for it in self.spaces
        )

    def verdict(self, file: File, reference: Reference) -> Verdict:
        if not reference.terms:
            is_named = self.is_data or self.is_abstract
            return Verdict("possible", "as a key") if is_named else OTHER
        things = self._project.resolve(file, reference)
        hits = [it for it in things if it in self.spaces or self.is_it(it)]
        # In Go, one name has several declarations only in files for different builds.
        labels = {_label(it) if isinstance(it, Declared) else None for it in things}
        if len(hits) == len(things) or (hits and file.family == "go" and len(labels) == 1):
            return CERTAIN
        members = (it for it in things if isinstance(it, Declared) and it not in hits)
        if through := min((_label(it) for it in members if self._may_stand_in(it)), default=""):
            return Verdict("possible", f"through {through}")
        is_bare = len(reference.terms[0].steps) == 1
        is_open = self._may_be_on_any and file.family == "c_sharp" and not is_bare
        if hits or is_open or any(self._may_be(it, file, is_bare) for it in things):
            receiver = _receiver(reference.terms[0].steps[:-1])
            return Verdict("possible", "by name alone" if is_bare else f"on {receiver}")
        return OTHER

    def is_it(self, thing: Thing) -> bool:
        return isinstance(thing, Declared) and thing.place in self.places

    def has_outside_base(self) -> bool:
        above = (it for owner in self.owners for it in self._project.ancestors(owner))
        return any(not isinstance(it, Space) for it in above)

    def relation(self, member: Declared) -> Literal["implementation", "base"] | None:
        """What another class's member of the same name is to this one."""
        if member.owner.kind >= ScopeKind.CLASS and any(
            member.place[1:] == it[1:] for it in self.places
        ):
            if any(self._derives(member.owner, owner) for owner in self.owners):
                return "implementation"
            if any(self._derives(owner, member.owner) for owner in self.owners):
                return "base"
        return None

    def _may_stand_in(self, other: Declared) -> bool:
        """Whether a use of another declaration may run this one, or must be renamed with it."""
        if other.owner.kind < ScopeKind.CLASS or (self.places and not self.owners):
            return False
        if not self.places or self.relation(other):
            return True
        # A class can fit an interface, or be mixed with another, where neither names the other.
        is_mixed = any("Mixin" in it.file.facts.class_names.get(it.scope, "") for it in self.owners)
        is_literal = self.is_abstract and other.owner.kind == ScopeKind.OBJECT
        is_loose = is_abstract(other) or is_mixed or is_literal
        return is_loose and other.file.family in self._families

    def _may_be(self, thing: Thing, file: File, is_bare: bool) -> bool:
        """Whether this may be meant, though the resolver found something else, or nothing."""
        if isinstance(thing, Declared):  # another file may define it again, or overload it
            is_global = not thing.binding.scope or thing.owner.kind >= ScopeKind.CLASS
            is_stub = thing.file.path.endswith((".pyi", ".d.ts"))  # of code in any language
            is_settled = self.places and thing.file.family in step.WITH_IMPORTS and not is_stub
            return is_global and not is_settled
        if isinstance(thing, Space):
            return False
        if not isinstance(thing, Outside):
            return not (is_bare and self._is_member and file.family in step.NEEDS_RECEIVER)
        if not self.places:
            return not is_bare
        return self._may_extend(thing, file.family)

    def _may_extend(self, member: Outside, family: str) -> bool:
        """Whether what seems to be a member of a library's type may be this one."""
        if family == "rust" and (self.is_abstract or self.has_outside_base()):
            return True
        if member.sort != step.CALL:  # of a literal or a module
            return False
        if family == "python" and self.name not in _OF_CONTAINERS:  # `Iterable` can be any class
            return True
        return self.is_abstract or self.has_outside_base() or self.name.lower() in _OF_EVERY_OBJECT

    def _derives(self, heir: Space, base: Space) -> bool:
        """In Go, a type also derives from an interface all of whose methods it has."""
        if base in self._project.ancestors(heir):
            return True
        is_go_type = heir.file.family == "go" and heir.kind == ScopeKind.EXTENSION
        if not is_go_type or base.kind != ScopeKind.INTERFACE:
            return False
        parts = {base, *(it for it in self._project.ancestors(base) if isinstance(it, Space))}
        wanted = {
            name
            for file, scope, _ in parts
            for name in file.facts.names
            if name != step.INHERITED and any(it.scope == scope for it in file[name].bindings)
        }
        return all(self._project.members(heir, name) for name in wanted)


def _label(member: Declared) -> str:
    owner = member.file.facts.class_names.get(member.binding.scope)
    return f"{owner}.{member.name}" if owner else f"another {member.name}"


def _receiver(steps: Iterable[str]) -> str:
    written = {step.HERE: "this", step.BASES: "super", step.CALL: "()", step.INDEX: "[]"}
    parts = [written.get(it[0], it) for it in steps if it[0] in written or it.isidentifier()]
    return ".".join(parts[-3:]).replace(".(", "(").replace(".[", "[").lstrip("()[].") or "a value"
