"""The resolver for a whole tree: where each language finds the modules that a file imports."""

import builtins
import posixpath
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from typing import Any

from ...config import jsonc
from ...engine.request import Selection
from ...options import GrepOptions
from ...search.context import SearchContext
from ...search.scope import resolve_scopes
from ...symbols import facts as step
from ...symbols.documents import Allowance
from ...symbols.resolver import LIBRARY, Declared, File, Package, Resolver, Space, Thing

# Names that every file has from its standard library.
_BUILT_IN = {
    "python": set(dir(builtins)),
    "javascript": {"Array", "JSON", "Math", "Object", "Promise", "Reflect", "console"},
    "java": {"java", "javax", "Integer", "Long", "Math", "StringBuilder", "System", "Thread"},
    "c_sharp": {"System", "Console", "Math", "StringBuilder"},
    "rust": {"std", "core", "alloc", "Box", "String", "Vec"},
}
_SCRIPT_ENDING = re.compile(r"(\.(d|ios|android|native|web))?\.([cm]?[jt]sx?|vue|svelte)$")
# Methods of C#'s objects and lists, which an extension method of the same name may only overload.
_OF_DOTNET = re.compile(r"Equals|ToString|(Add|Insert|Remove)(Range)?|Contains|Find|Sort|CopyTo")
_CRATE_ROOTS = ("lib.rs", "main.rs")
_TSCONFIG = re.compile(r"(^|/)[jt]sconfig[^/]*\.json$")


class Project(Resolver):
    """For one request. It knows the files of a default grep, and hidden ones."""

    def __init__(self, context: SearchContext, allowance: Allowance) -> None:
        super().__init__()
        self.context, self.allowance = context, allowance
        scopes = resolve_scopes(context.root, context.cwd, ())
        self.selection = Selection(cwd=context.cwd, scopes=scopes, hidden=True, skip_vcs=True)
        self._files: dict[str, File | None] = {}
        self._modules: dict[tuple[str, str], set[Thing]] = {}
        self._matching = cache(self._grep_c_sharp)
        self._class, self._json = cache(self._find_class), cache(self._read_json)

    def files(self, paths: Iterable[str]) -> list[File]:
        """Those whose facts can be had."""
        documents, paths = self.context.documents, list(paths)
        if new := [documents[path] for path in paths if path not in self._files]:
            documents.read_facts(new, self.context.budget, self.allowance)
            self._files |= {it.path: File(it.path, it.facts) if it.facts else None for it in new}
        return [file for path in paths if (file := self._files[path])]

    def module(self, file: File, path: str) -> set[Thing]:
        if (file.path, path) not in self._modules:
            find = getattr(self, f"_{file.family}_module")
            self._modules[file.path, path] = find(file.path, path) or {None}
        return self._modules[file.path, path]

    def unbound(self, holder: Space | Package, name: str, is_bare: bool) -> set[Thing]:
        found: set[Thing] = set()
        match holder:
            case Package(folder, "python"):
                found = self._python_at(posixpath.join(folder, name))
            case Package(folder, "go"):
                files = self._holding(folder, name, ".go")
                found = self._top((it for it in files if not it.path.endswith("_test.go")), name)
            case Package(package, family):
                found = self._class(package, name, family) or {Package(f"{package}.{name}", family)}
            case Space(File(family="go") as file):
                found = self._top(self.extending(file, name), name)
            case Space(File(family="java" | "c_sharp") as file):
                parts = file.facts.package.split(".")
                least = 0 if file.family == "c_sharp" else len(parts)  # it sees outer namespaces
                outer = (".".join(parts[:count]) for count in range(len(parts), least - 1, -1))
                found = next(
                    filter(None, (self._class(it, name, file.family) for it in outer)), set()
                )
                for shared in [] if found else self._global_usings(file):
                    found = found | self.members(Space(shared, 0), name)
                if not found and name not in _BUILT_IN[file.family]:
                    found = {Package(name, file.family)}
            case Space(File(family="rust")) if is_bare:
                crates = (f"{it}/src/lib.rs" for it in self._folders_named(name))
                found = self._spaces(crates)
            case Space(File(family="python") as file) if not is_bare:
                if file.path.endswith("__init__.py"):
                    found = self._python_at(posixpath.join(posixpath.dirname(file.path), name))
            case Space(File(family="javascript")) if not is_bare and name == "default":
                found = {holder}
            case Space(File(family="javascript")) if not is_bare:
                exported = self.values(self.members(holder, "default")) - {holder}
                spaces = (it for it in exported if isinstance(it, Space))
                found = {it for space in spaces for it in self.members(space, name)}
        is_built_in = isinstance(holder, Space) and name in _BUILT_IN.get(holder.file.family, ())
        return found or {LIBRARY if is_bare and is_built_in else None}

    def extending(self, file: File, name: str) -> Iterable[File]:
        near = self._holding(posixpath.dirname(file.path), name, posixpath.splitext(file.path)[1])
        if file.family == "rust":  # an `impl` can be anywhere
            near += (it for it in self._files.values() if it and it.family == "rust")
        return {it for it in near if it.facts.package == file.facts.package}

    def _step(self, file: File, thing: Thing, each: str, then: str) -> set[Thing]:
        """In C#, a call may be of an extension method in sight, even where a member fits."""
        found = super()._step(file, thing, each, then)
        is_call = (file.family, then[:1]) == ("c_sharp", step.CALL) and each.isidentifier()
        if not (is_call and isinstance(thing, Space)) or _OF_DOTNET.fullmatch(each):
            return found
        types, methods = {Space(*thing[:2]), *self.ancestors(thing)}, set[Thing]()
        used = {it for f in (file, *self._global_usings(file)) for it in self.bases(Space(f, 0))}
        for home in self._matching(rf"\bstatic\b.*\b{re.escape(each)}\s*[<(]"):
            is_around = f"{file.facts.package}.".startswith(f"{home.facts.package}.".lstrip("."))
            is_visible = is_around or Package(home.facts.package, file.family) in used
            for binding in home[each].bindings if is_visible else ():
                on = self.values(self.members(Space(home, binding.body or 0), step.EXTENDED, then))
                if on & {*types, None}:  # a type parameter is unknown, and fits any type
                    methods.add(Declared(home, each, binding))
        has_library_base = any(isinstance(it, Package | None) for it in types)
        return methods | (found if has_library_base or not methods else found - {None})

    def _grep_c_sharp(self, pattern: str) -> list[File]:
        options, budget = GrepOptions(pattern=(pattern,)), self.context.budget
        paths = self.context.engine.grep(options, self.selection, 0, budget).paths
        return self.files(it for it in paths if it.endswith(".cs"))

    @cached_property
    def _by_folder(self) -> dict[str, list[str]]:
        folders, budget = defaultdict(list), self.context.budget
        for path in self.context.engine.list_files(self.selection, "path", 0, None, budget).paths:
            folders[path.rpartition("/")[0]].append(path)
        return dict(folders)

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        stems = defaultdict(list)
        for folder, paths in self._by_folder.items():
            start = len(folder) + bool(folder)
            for path in paths:
                stems[path[start:].partition(".")[0]].append(path)
        return stems

    def _exists(self, path: str) -> bool:
        return path in self._by_folder.get(path.rpartition("/")[0], ())

    def _folders_named(self, name: str) -> list[str]:
        name = "/" + name.replace("-", "_")
        return [it for it in self._by_folder if f"/{it}".replace("-", "_").endswith(name)]

    def _spaces(self, paths: Iterable[str]) -> set[Thing]:
        """The modules of those that exist, and None if one could not be read."""
        found = list(filter(self._exists, paths))
        spaces: set[Thing] = {Space(file, 0) for file in self.files(found)}
        return spaces if len(spaces) == len(found) else spaces | {None}

    def _holding(self, folder: str, name: str, suffix: str) -> list[File]:
        word, documents = name.encode(), self.context.documents
        paths = (path for path in self._by_folder.get(folder, ()) if path.endswith(suffix))
        return self.files(path for path in paths if word in documents[path].text)

    def _top(self, files: Iterable[File], name: str) -> set[Thing]:
        own = ((file, binding) for file in files for binding in file[name].bindings)
        return {Declared(file, name, it) for file, it in own if not (it.scope or it.is_alias)}

    def _find_class(self, package: str, name: str, family: str) -> set[Thing]:
        """In the files of its name, or else, in C#, in the folders named as its namespace."""
        files = self.files(it for it in self._by_stem[name] if it.endswith((".java", ".cs")))
        if not files and family == "c_sharp":
            heads = [f"{kind} {name}" for kind in ("class", "interface", "struct", "record")]
            for folder in self._folders_named(package.rpartition(".")[2]):
                files += (it for head in heads for it in self._holding(folder, head, ".cs"))
        return self._top((file for file in files if file.facts.package == package), name)

    def _global_usings(self, file: File) -> list[File]:
        """The files that by C#'s convention hold the imports of a whole project."""
        paths = self._by_stem["GlobalUsings"] + self._by_stem["Usings"]
        above = (it for it in paths if file.path.startswith(it[: it.rfind("/") + 1]))
        return [] if file.path in paths else self.files(above)

    def _python_at(self, place: str) -> set[Thing]:
        found = self._spaces([f"{place}.py", f"{place}.pyi", _joined(place, "__init__.py")])
        return found or ({Package(place, "python")} if place in self._by_folder else set())

    def _python_module(self, importer: str, path: str) -> set[Thing]:
        """From a folder above the importer that is no package, or else any package of that name."""
        inner, top = path.lstrip(".").replace(".", "/"), path.partition(".")[0]
        if dots := len(path) - len(path.lstrip(".")):
            return self._python_at(_joined(importer, *[".."] * dots, inner))
        beside = [it.rpartition("/")[0] for it in self._folders_named(top)]
        for roots in (*([it] for it in _folders_above(importer)), beside):
            places = (
                _joined(it, inner) for it in roots if not self._exists(_joined(it, "__init__.py"))
            )
            found = {it for place in places for it in self._python_at(place)}
            if any(isinstance(it, Space) for it in found):
                return found
        return {LIBRARY} if top in sys.stdlib_module_names else found

    def _javascript_module(self, importer: str, path: str) -> set[Thing]:
        if path.startswith("node:"):
            return {LIBRARY}
        places = [_joined(importer, "..", path)] if path[0] == "." else self._mapped(importer, path)
        for place in places:
            for stem in (_SCRIPT_ENDING.sub("", place), _joined(place, "index")):
                near = self._by_folder.get(stem.rpartition("/")[0], ())
                named = (it for it in near if it.startswith(stem))
                if found := self._spaces(it for it in named if _SCRIPT_ENDING.match(it, len(stem))):
                    return found
        return set()

    def _mapped(self, importer: str, path: str) -> Iterator[str]:
        """Where a tsconfig above the importer puts a path, or else a package of the tree."""
        for folder in _folders_above(importer):
            for config in filter(_TSCONFIG.search, self._by_folder.get(folder, ())):
                with suppress(AttributeError, TypeError):  # it is not as TypeScript wants it
                    options = self._json(config).get("compilerOptions", {})
                    base = _joined(folder, options.get("baseUrl", ""))
                    paths = options.get("paths", {})
                    for pattern in sorted(paths, key=lambda it: ("*" in it, -it.find("*"))):
                        if found := re.fullmatch(re.escape(pattern).replace(r"\*", "(.*)"), path):
                            for place in paths[pattern]:
                                yield _joined(base, place.replace("*", "".join(found.groups())))
                    if "baseUrl" in options:
                        yield _joined(base, path)
        parts = path.split("/")
        count = 1 + path.startswith("@")
        for folder in self._folders_named(parts[:count][-1]):
            if self._json(f"{folder}/package.json").get("name") == "/".join(parts[:count]):
                yield from (_joined(folder, inner, *parts[count:]) for inner in ("src", ""))

    def _read_json(self, path: str) -> dict[str, Any]:
        with suppress(ValueError):
            return jsonc.load(self.context.documents[path].text.decode())
        return {}

    def _go_module(self, importer: str, path: str) -> set[Thing]:
        manifests = [it for it in self._by_stem["go"] if it.endswith("go.mod")]
        above = list(_folders_above(importer))
        for manifest in sorted(manifests, key=lambda it: it.rpartition("/")[0] not in above):
            named = re.search(rb'(?m)^module\s+"?([^\s"]+)', self.context.documents[manifest].text)
            module = named[1].decode(errors="replace") if named else ""
            is_inside = f"{path}/".startswith(f"{module}/")
            inner = "." + path.removeprefix(module) if is_inside else f"vendor/{path}"
            if (folder := _joined(manifest, "..", inner)) in self._by_folder:
                return {Package(folder, "go")}
        return {LIBRARY if manifests or "." not in path.partition("/")[0] else None}

    def _rust_module(self, importer: str, path: str) -> set[Thing]:
        folder, _, name = importer.rpartition("/")
        own = folder if name in ("mod.rs", *_CRATE_ROOTS) else importer.removesuffix(".rs")
        if path == "crate":
            roots = (_joined(it, root) for it in _folders_above(importer) for root in _CRATE_ROOTS)
            return self._spaces(
                [importer if name in _CRATE_ROOTS else next(filter(self._exists, roots), "")]
            )
        if path == "self":
            return self._spaces([importer])
        place = _joined(own, ".." if path == "super" else path)
        return self._spaces([f"{place}.rs", *(_joined(place, it) for it in ("mod.rs", "lib.rs"))])


def _joined(*parts: str) -> str:
    """The root is the empty path."""
    path = posixpath.normpath(posixpath.join(*parts))
    return "" if path == "." else path


def _folders_above(path: str) -> Iterator[str]:
    while path:
        yield (path := path.rpartition("/")[0])
