"""The definition whose uses are wanted, and whether what a name resolves to is that."""

from typing import Literal, NamedTuple

from ...symbols import facts
from ...symbols.facts import Term
from ...symbols.outline import Entry
from .project import Project
from .things import REPLACED, Declared, File, Outside, Space, Thing

_DATA = ("field", "property", "constant", "variable", "enumerator")


class Verdict(NamedTuple):
    sort: Literal["certain", "possible", "import", "other", "mention"]
    reason: str = ""  # why it is only possible, or that another is a "base" or "implementation"


CERTAIN, IMPORT = Verdict("certain"), Verdict("import", "import")
OTHER, MENTION, AS_KEY = Verdict("other"), Verdict("mention"), Verdict("possible", "as a key")
BY_NAME = Verdict("possible", "by name alone")


class Target:
    """With no `declared`, as in a language that has no query, only local names are ruled out."""

    def __init__(self, project: Project, entry: Entry, declared: list[Declared]) -> None:
        self._project, self._declared = project, declared
        self.name, self._is_data = entry.name, entry.kind in _DATA
        self._places = {it.place for it in declared}
        self._owners = {it.owner for it in declared if it.owner.is_type}
        self._is_abstract = any(it.kind == "interface" for it in self._owners)
        terms = ((it.owner.file, it.binding.term) for it in declared)
        self.bodies = {Space(file, term.scope) for file, term in terms if term.sort == "scope"}

    def is_it(self, thing: Thing) -> bool:
        return thing in self.bodies or (isinstance(thing, Declared) and thing.place in self._places)

    def of_reference(self, file: File, term: Term) -> Verdict:
        if term.sort == "label":
            return AS_KEY if self._is_data or self._is_abstract else OTHER
        things = self._project.resolve(file, term) or {None}
        others = {it for it in things if not self.is_it(it)}
        # In Go, one name has several declarations only in files for different builds.
        labels = {_label(it) if isinstance(it, Declared) else None for it in things}
        if others < things and (others <= {REPLACED} or (file.family == "go" and len(labels) == 1)):
            return CERTAIN
        if through := [it for it in others if isinstance(it, Declared) and self._stands_in(it)]:
            return Verdict("possible", f"through {min(map(_label, through))}")
        if others == things and not any(self._may_be(it, file, term) for it in others):
            return OTHER
        receiver = ".".join(_written(term.of[0]).split(".")[-3:]).lstrip("()[].") if term.of else ""
        return Verdict("possible", f"on {receiver or 'a value'}") if term.of else BY_NAME

    def of_declaration(self, declared: Declared) -> Verdict:
        if self.is_it(declared):  # an assignment, or an overload
            return CERTAIN if self._is_data and declared not in self._declared else IMPORT
        if self._is_abstract and declared.owner.kind == "object":
            return AS_KEY
        return MENTION if declared.binding.is_alias else Verdict("other", self._relation(declared))

    def has_outside_base(self) -> bool:
        above = (it for owner in self._owners for it in self._project.ancestors(owner))
        return any(not isinstance(it, Space) for it in above)

    def _relation(self, member: Declared) -> str:
        """What another class's member of the same name is to this one."""
        if member.owner.is_type and any(member.place[1:] == it[1:] for it in self._places):
            if any(self._derives(member.owner, owner) for owner in self._owners):
                return "implementation"
            if any(self._derives(owner, member.owner) for owner in self._owners):
                return "base"
        return ""

    def _stands_in(self, other: Declared) -> bool:
        """Whether a use of another declaration may run this one, or must be renamed with it."""
        if self.bodies & self._project.values([other]):
            return True  # as in `export default { parse }` or `const { parse } = lib`
        # A class can fit an interface, or be mixed with another, where neither names the other.
        is_loose = other.owner.kind in ("interface", "object" if self._is_abstract else "")
        # In C#, two classes of one name may be parts of one.
        twin = other.owner.name if other.owner.file.family == "c_sharp" else None
        kin = (it for it in self._owners if it.file.family == other.owner.file.family)
        is_joined = any(is_loose or "Mixin" in it.name or it.name == twin for it in kin)
        return other.owner.is_type and bool(is_joined or self._relation(other) or not self._places)

    def _may_be(self, thing: Thing, file: File, term: Term) -> bool:
        """Whether this may be meant, though the resolver found something else, or nothing."""
        if term.of and any(self._project.members(it, facts.EXTENDED) for it in self.bodies):
            return True  # an extension method can be called on anything
        match thing:
            case Declared(Space(home) as owner):  # another file may define it again, or overload it
                is_stub = home.path.endswith((".pyi", ".d.ts"))  # of code in any language
                is_settled = self._places and home.family in facts.WITH_IMPORTS and not is_stub
                return not (is_settled or owner.kind in ("block", "function"))
            case Space(File(family="javascript"), 0) if term.use & (facts.READ | facts.ANY_CALL):
                return any(map(self.is_it, self._project.members(thing, "default")))  # passed whole
            case Space():
                return False
            case Outside("literal" | "library"):  # in Rust, a trait can add to any type
                return bool(term.of) and (file.family == "rust" or not self._places)
        is_member = self._places and all(owner.is_type for owner, _, _ in self._places)
        return bool(term.of) or not (is_member and file.family in facts.NEEDS_RECEIVER)

    def _derives(self, heir: Space, base: Space) -> bool:
        """In Go, a type also derives from an interface all of whose methods it has."""
        if (heir.file.family, heir.kind, base.kind) != ("go", "extension", "interface"):
            return base in self._project.ancestors(heir)
        parts = (it for it in (base, *self._project.ancestors(base)) if isinstance(it, Space))
        names = {name for it in parts for name in it.file.names()} - {facts.INHERITED}
        members = self._project.members
        return all(members(heir, name) for name in names if members(base, name))


def _label(member: Declared) -> str:
    return f"{member.owner.name}.{member.name}" if member.owner.name else f"another {member.name}"


def _written(term: Term) -> str:
    """A receiver, without its arguments."""
    own = {"call": "()", "item": "[]", "this": ".this", "super": ".super"}.get(term.sort, "")
    before = _written(term.of[0]) if term.of else ""
    return before + (f".{term.text}" if term.sort in ("name", "member") else own)
