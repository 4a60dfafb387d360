"""Following a term to what it may stand for, from what is written alone.

Every answer is a set. It holds None if the term may also stand for something that cannot be told,
so a caller may rule a thing out only if the set has neither that thing nor None.
"""

import builtins
import posixpath
import re
from bisect import bisect_right
from collections.abc import Iterable
from functools import cache
from itertools import accumulate

from ...search.context import SearchContext
from ...search.definition.located import Located
from ...symbols import facts
from ...symbols.documents import Allowance
from ...symbols.facts import ANY_USE, Term
from .modules import Modules, folders_above, joined
from .things import LIBRARY, REPLACED, Declared, File, Outside, Package, Space, Thing

_DEEPEST = 60  # terms that wait for one another, within Python's stack
_WAITING: set[Thing] = {None}  # a value that is being worked out, so that a circle of values ends
# Methods of the standard containers.
_GIVE_AN_ITEM = frozenset({"get", "pop", "shift", "find", "next", "unwrap", "expect", "First"})
# Names that every file has from its standard library.
_BUILT_IN = {"python": dir(builtins), "javascript": ["JSON", "Math", "Object", "console"]}
# Methods of C#'s objects and lists, which an extension method of the same name may only overload.
_OF_DOTNET = re.compile(
    r"Equals|ToString|Dispose(Async)?|(Add|Insert|Remove)(Range)?|Contains|Find|Sort|CopyTo"
)
# Bases from its library that have no other methods.
_DISPOSABLE = {Package(name, "c_sharp") for name in ("IDisposable", "IAsyncDisposable")}

_MOST_FILES = 20
_RENAMING = r"\b(as|import|using|const|let|var)\s+{0}\b|:\s*{0}\b.*require|exports\.{0}\b"


class Project(Modules):
    def __init__(self, context: SearchContext, allowance: Allowance) -> None:
        super().__init__(context, allowance)
        self._module, self._class = cache(self.module), cache(self._find_class)
        self._matching = cache(self._grep_c_sharp)
        self._known: dict[object, set[Thing]] = {}  # values, inherited members and ancestors
        self._depth = 0

    def resolve(self, file: File, term: Term) -> set[Thing]:
        """Empty for null."""
        self._depth += 1
        found: set[Thing] = self._resolved(file, term) if self._depth < _DEEPEST else {None}
        self._depth -= 1
        return found

    def values(self, things: Iterable[Thing]) -> set[Thing]:
        """With each declaration replaced by what it holds."""
        return {v for it in things for v in (self._held(it) if isinstance(it, Declared) else [it])}

    def bases(self, space: Space) -> set[Thing]:
        """A file of Java sees its own package too, and one of C# the namespaces around it."""
        found, file = self.values(self._bound(space, facts.INHERITED)), space.file
        if space.scope or file.family not in ("java", "c_sharp"):
            return found
        own = [file.facts.package]
        if file.family == "c_sharp":
            own = ["", *accumulate(file.facts.package.split("."), "{}.{}".format)]
            used = [it.name for it in found if isinstance(it, Package)]
            own += [f"{outer}.{name}" for outer in own[1:] for name in used]  # a relative `using`
            for shared in self._matching("global using "):
                if shared.path.rpartition("/")[0] in folders_above(file.path):
                    found |= self.values(self._bound(Space(shared), facts.INHERITED))
        return found | {Package(name, file.family) for name in own}

    def ancestors(self, space: Space) -> set[Thing]:
        """Its bases, and theirs."""
        if space not in self._known:
            self._known[space] = found = set()
            for base in self.bases(space):
                found |= {base, *(self.ancestors(base) if isinstance(base, Space) else ())}
        return self._known[space]

    def members(self, space: Space, name: str, use: int = ANY_USE) -> set[Thing]:
        """Its own, or else those that it inherits. Empty if none is known."""
        own = self._bound(space, name, use)
        if not own and space.kind == "class" and space.file.family in ("go", "rust"):
            for file in self._in_package(space.file, name):
                for part in {Space(file, binding.scope) for binding in file[name].bindings}:
                    if part.kind == "extension" and Space(*space[:2]) in self.bases(part):
                        own += self._bound(part, name, use)
        if own:
            return {v for it in own for v in (self._held(it) if it.binding.is_alias else [it])}
        if (key := (space, name, use)) not in self._known:
            self._known[key] = set()  # so that a circle of bases ends
            found = {it for base in self.bases(space) for it in self._member(base, name, use)}
            self._known[key] = {it for it in found if isinstance(it, Declared | Space)}
        return self._known[key]

    def _bound(self, space: Space, name: str, use: int = ANY_USE) -> list[Declared]:
        """A binding is hidden from its own value, so `date: date` means the outer one."""
        found = []
        for binding in space.file[name].bindings:
            if binding.scope == space.scope and binding.uses & use:
                declared = Declared(Space(*space[:2]), name, binding)
                found += [declared] if self._known.get(declared) is not _WAITING else []
        return found

    def _held(self, declared: Declared) -> set[Thing]:
        """Its values, or for an alias the declarations that it stands for."""
        if declared not in self._known:
            self._known[declared] = _WAITING
            found = self.resolve(declared.owner.file, declared.binding.term)
            if not declared.binding.is_alias:
                found = self.values(found)
                found |= {None} if self._may_be_assigned(declared, found) else set()
            self._known[declared] = found
        return self._known[declared]

    def _may_be_assigned(self, declared: Declared, values: set[Thing]) -> bool:
        """Whether another file may put an object of another class in a Python module's variable."""
        is_global = declared.owner.file.family == "python" and not declared.owner.scope
        is_object = any(isinstance(it, Space) and it.is_instance for it in values)
        return is_global and is_object and bool(self.grep(rf"\.{declared.name}\s*=[^=]").paths)

    def _resolved(self, file: File, term: Term) -> set[Thing]:
        parts = {it for part in term.of for it in self.resolve(file, part)}
        match term.sort:
            case "name":
                return self._look_up(Space(file, term.scope), term.text, term.use)
            case "scope" | "this":
                return {Space(file, term.scope)}
            case "super":
                return self.bases(Space(file, term.scope)) or {None}
            case "module":
                return self._module(file, term.text)
            case "same" | "nothing":
                return parts
            case "open":
                return parts | {REPLACED} if self.values(parts) else parts
            case "list" | "map" | "literal":
                return {Outside(term.sort, frozenset(self.values(parts) or {None}))}
        return {it for each in self.values(parts) or {None} for it in self._step(file, each, term)}

    def _look_up(self, start: Space, name: str, use: int) -> set[Thing]:
        space, found = start, set[Thing]()
        sees_class = start.file.family == "python"  # as far as only blocks lie between
        while True:
            if not space.is_type or start.file.family not in facts.NEEDS_RECEIVER:
                if more := self.members(space, name, use):
                    return found | more
            elif sees_class:
                found = self.members(space, name, use)  # the outer name holds until then
            elif own := [it for it in self._bound(space, name) if it.binding.uses == facts.AS_TYPE]:
                return {*own}  # a type parameter
            sees_class &= space.kind == "block"
            if not space.scope:
                return found or self._unbound(space, name, use, is_bare=True)
            space = Space(start.file, start.file.facts.scopes[space.scope].parent)

    def _step(self, file: File, thing: Thing, term: Term) -> set[Thing]:
        """What calling, indexing or naming a member of one thing gives."""

        def onward(things: set[Thing], step: Term = term) -> set[Thing]:
            return {it for each in self.values(things) for it in self._step(file, each, step)}

        match term.sort, thing:
            case _, Outside("replaced"):
                return {thing}
            case "member", Space() if file.family == "c_sharp" and term.use & facts.ANY_CALL:
                return self._with_extensions(file, thing, term.text, term.use)
            case "member", _:
                return self._member(thing, term.text, term.use)
            case "given", Space(kind="function") if self._is_static_call(file, thing, term.of[0]):
                return self.values(self._bound(thing, f"<{int(term.text[1:-1]) - 1}>")) or {None}
            case (("call" | "given"), Space(kind="function")):
                return self.values(self._bound(thing, term.text or facts.RETURNED)) or {None}
            case (("call" | "instance"), Space(is_type=True, is_instance=False)):
                return {thing._replace(is_instance=True)}
            case "instance", _ if thing != LIBRARY:  # a class here may stand in for that
                return {thing}
            case "given", Space(is_instance=False):
                return onward({*self._bound(thing, facts.CONSTRUCTOR, term.of[0].use)}) or {None}
            case "entered", Space():
                return onward(self.members(thing, "__enter__"), Term("call")) - {None} or {thing}
            case (("item" | "each"), Space()):
                return onward({it for it in self.bases(thing) if isinstance(it, Outside)}) or {None}
            case (("item" | "each" | "entered"), Outside("list")) | ("item", Outside("map")):
                return set(thing.items)
            case "call", Outside("method"):
                return set(thing.items)
        return {None}

    def _is_static_call(self, file: File, method: Space, callee: Term) -> bool:
        """Whether an extension method is called through its class, with `this` as an argument."""
        if not self._bound(method, facts.EXTENDED):
            return False
        home = Space(method.file, method.file.facts.scopes[method.scope].parent)
        return callee.sort != "member" or home in self.values(self.resolve(file, callee.of[0]))

    def _member(self, thing: Thing, name: str, use: int) -> set[Thing]:
        match thing:
            case Space(file) if name == facts.REQUIRED:
                return (self.members(thing, "default") if file[name].bindings else None) or {thing}
            case Space(scope=0):
                return self.members(thing, name, use) or self._unbound(thing, name, use)
            case Space() if thing.kind != "function":
                return self.members(thing, name, use) or {None}
            case Package():
                return self._unbound(thing, name, use)
            case Outside("list" | "map", items) if name in _GIVE_AN_ITEM:
                return {Outside("method", items)}
            case Outside("literal" | "library"):
                return {thing}
        return {None}

    def _unbound(
        self, holder: Space | Package, name: str, use: int, is_bare: bool = False
    ) -> set[Thing]:
        """What a name is in a package, or in a file that does not bind it."""
        found: set[Thing] = set()
        match holder:
            case Space(file) if is_bare and name in _BUILT_IN.get(file.family, ()):
                found = {LIBRARY}
            case Package(folder, "python"):
                found = self._python_at(joined(folder, name))
            case Space(File(family="python", path=path)) if path.endswith("__init__.py"):
                found = self._python_at(joined(path, "..", name))
            case Package(folder, "go"):
                found = self._top(self._holding(folder, r".*(?<!_test)\.go", name), name)
            case Space(File(family="go") as file):
                found = self._top(self._in_package(file, name), name)
            case Package(package, family):
                found = self._class(package, name, use) or {Package(f"{package}.{name}", family)}
            case Space(File(family="java" | "c_sharp" as family)):
                found = {Package(name, family)}
            case Space(File(family="rust")) if is_bare:
                found = self._spaces(f"{it}/src/lib.rs" for it in self._folders_named(name))
            case Space(File(family="javascript")) if name == "default":
                found = {holder}
        return found or {None}

    def _in_package(self, file: File, name: str) -> Iterable[File]:
        """The files of Go or Rust that may add this name to the package or the types of `file`."""
        near = self._holding(posixpath.dirname(file.path), r".*\.(go|rs)", name)
        if file.family == "rust":  # an `impl` can be anywhere
            near += (it for it in self._files.values() if it and it.family == "rust")
        return {it for it in near if it.facts.package == file.facts.package}

    def _top(self, files: Iterable[File], name: str, use: int = ANY_USE) -> set[Thing]:
        own = (it for file in files for it in self._bound(Space(file), name, use))
        return {it for it in own if not it.binding.is_alias}

    def _find_class(self, package: str, name: str, use: int) -> set[Thing]:
        """In the files of its name, or else, in C#, in the folders named as its namespace."""
        named = self.files(self._paths_named(f"{name}.java") + self._paths_named(f"{name}.cs"))
        heads = [f"{kind} {name}" for kind in ("class", "interface", "struct", "record")]
        folders = self._folders_named(package.rpartition(".")[2])
        near = (file for it in folders for file in self._holding(it, r".*\.cs", *heads))
        found = self._top((it for it in named if it.facts.package == package), name, use)
        return found or self._top((it for it in near if it.facts.package == package), name, use)

    def _with_extensions(self, file: File, thing: Space, name: str, use: int) -> set[Thing]:
        """In C#, a call may be of an extension method in sight, even where a member fits."""
        found = self._member(thing, name, use)
        if _OF_DOTNET.fullmatch(name):
            return found
        types, methods = {Space(*thing[:2]), *self.ancestors(thing)}, set[Thing]()
        for home in self._matching(rf"(^|\s){re.escape(name)} ?[<(]"):
            is_in_sight = Package(home.facts.package, file.family) in self.bases(Space(file))
            for it in home[name].bindings if is_in_sight else ():
                on = self.values(self.members(Space(home, it.term.scope), facts.EXTENDED))
                # A type parameter is unknown, and fits any type.
                if it.uses & use and on & {*types, None}:
                    methods.add(Declared(Space(home, it.scope), name, it))
        has_library_base = any(isinstance(it, Package | None) for it in types - _DISPOSABLE)
        return methods | (found if has_library_base or not methods else found - {None})

    def _grep_c_sharp(self, pattern: str) -> list[File]:
        return self.files(it for it in self.grep(pattern).paths if it.endswith(".cs"))


def stood_for(project: Project, alias: str) -> list[Located]:
    """The definitions that are imported or exported under this name."""
    if not alias.isidentifier():
        return []
    things = dict.fromkeys(
        thing
        for file in project.files(project.grep(_RENAMING.format(alias)).paths[:_MOST_FILES])
        for binding in file[alias].bindings
        if binding.is_alias
        for thing in project.resolve(file, binding.term)
    )
    return [found for thing in things if (found := located(project, thing))]


def located(project: Project, thing: Thing) -> Located | None:
    """A declaration's definition, or the component that a file is."""
    if not isinstance(thing, Declared | Space):
        return None
    path = (thing.owner if isinstance(thing, Declared) else thing).file.path
    project.context.parse_whole(document := project.context.documents[path])
    found = [it for it in document.outline.entries if it.kind == "component"]
    if isinstance(thing, Declared) and thing.name != "default":
        place = bisect_right(document.starts, thing.binding.offset) - 1, thing.name
        found = [it for it in document.outline.entries if (it.name_line, it.name) == place]
    return Located(document, found[0]) if found else None
