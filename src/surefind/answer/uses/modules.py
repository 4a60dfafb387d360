"""The files of a tree, and where each language finds the module that a file imports."""

import posixpath
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from copy import copy
from functools import cache, cached_property
from typing import Any

from ...config import jsonc
from ...engine.base import Engine, Hits, Selection
from ...options import GrepOptions
from ...search.context import SearchContext
from ...search.selection import resolve_scopes
from ...symbols.documents import Allowance
from .things import LIBRARY, File, Package, Space, Thing

_SCRIPT_ENDING = r"(\.(d|ios|android|native|web))?\.([cm]?[jt]sx?|vue|svelte)$"
_CRATE_ROOTS = ("lib.rs", "main.rs")


class Modules:
    """For one request. It knows the files of a default grep, and hidden ones."""

    def __init__(self, context: SearchContext, allowance: Allowance) -> None:
        self.context, self.allowance = context, allowance
        scopes = resolve_scopes(context.root, context.cwd, ())
        self._selection = Selection(cwd=context.cwd, scopes=scopes, hidden=True, skip_vcs=True)
        self._files: dict[str, File | None] = {}
        self._json, self._folders_named = cache(self._read_json), cache(self._find_folders)

    def grep(self, pattern: str, whole_word: bool = False) -> Hits:
        options = GrepOptions(pattern=(pattern,), whole_word=whole_word)
        return self._engine.grep(options, self._selection, 0, self.context.budget)

    def files(self, paths: Iterable[str]) -> list[File]:
        """Those whose facts can be had."""
        documents, paths = self.context.documents, list(paths)
        if new := [documents[path] for path in paths if path not in self._files]:
            documents.read_facts(new, self.context.budget, self.allowance)
            self._files |= {it.path: File(it.path, it.facts) if it.facts else None for it in new}
        return [file for path in paths if (file := self._files[path])]

    def module(self, file: File, path: str) -> set[Thing]:
        return getattr(self, f"_{file.family}_module")(file.path, path) or {None}

    @cached_property
    def _engine(self) -> Engine:
        """For the whole tree. The request's own has no index if the request names only files."""
        if self.context.scopes == self._selection.scopes:
            return self.context.engine
        whole = copy(self.context)
        whole.scopes = self._selection.scopes
        return whole.run(lambda: whole.engine)

    @cached_property
    def _folders(self) -> dict[str, dict[str, str]]:
        """The paths of the files in each, by their names."""
        folders, budget = defaultdict[str, dict[str, str]](dict), self.context.budget
        for path in self._engine.list_files(self._selection, "path", 0, None, budget).paths:
            folder, _, name = path.rpartition("/")
            folders[folder][name] = path
        return dict(folders)

    def _paths_in(self, folder: str, pattern: str) -> list[str]:
        paths = self._folders.get(folder, {})
        return [paths[name] for name in filter(re.compile(pattern).fullmatch, paths)]

    def _paths_named(self, name: str) -> list[str]:
        return [paths[name] for paths in self._folders.values() if name in paths]

    def _exists(self, path: str) -> bool:
        folder, _, name = path.rpartition("/")
        return name in self._folders.get(folder, ())

    def _find_folders(self, name: str) -> list[str]:
        name = "/" + name.replace("-", "_")
        return [it for it in self._folders if f"/{it}".replace("-", "_").endswith(name)]

    def _spaces(self, paths: Iterable[str]) -> set[Thing]:
        """The modules of those that exist, and None if one could not be read."""
        found = list(filter(self._exists, paths))
        spaces: set[Thing] = {Space(file) for file in self.files(found)}
        return spaces if len(spaces) == len(found) else spaces | {None}

    def _holding(self, folder: str, pattern: str, *words: str) -> list[File]:
        texts = {it: self.context.documents[it].text for it in self._paths_in(folder, pattern)}
        return self.files(it for it in texts if any(word.encode() in texts[it] for word in words))

    def _python_at(self, place: str) -> set[Thing]:
        found = self._spaces([f"{place}.py", f"{place}.pyi", joined(place, "__init__.py")])
        return found or ({Package(place, "python")} if place in self._folders else set())

    def _python_module(self, importer: str, path: str) -> set[Thing]:
        """From a folder above the importer that is no package, or else any package of that name."""
        inner, top = path.lstrip(".").replace(".", "/"), path.partition(".")[0]
        if dots := len(path) - len(path.lstrip(".")):
            return self._python_at(joined(importer, *[".."] * dots, inner))
        beside = [it.rpartition("/")[0] for it in self._folders_named(top)]
        for roots in (*([it] for it in folders_above(importer)), beside):
            tops = (it for it in roots if "__init__.py" not in self._folders.get(it, ()))
            found = {it for root in tops for it in self._python_at(joined(root, inner))}
            if any(isinstance(it, Space) for it in found):
                return found
        return {LIBRARY} if top in sys.stdlib_module_names else found

    def _javascript_module(self, importer: str, path: str) -> set[Thing]:
        places = [joined(importer, "..", path)] if path[0] == "." else self._mapped(importer, path)
        for place in places:
            for stem in (re.sub(_SCRIPT_ENDING, "", place), joined(place, "index")):
                folder, _, name = stem.rpartition("/")
                if found := self._spaces(self._paths_in(folder, re.escape(name) + _SCRIPT_ENDING)):
                    return found
        return set()

    def _mapped(self, importer: str, path: str) -> Iterator[str]:
        """Where a tsconfig above the importer puts a path, or else a package of the tree."""
        for folder in folders_above(importer):
            for config in self._paths_in(folder, r"[jt]sconfig.*\.json"):
                with suppress(AttributeError, TypeError):  # it is not as TypeScript wants it
                    options = self._json(config).get("compilerOptions", {})
                    base = joined(folder, options.get("baseUrl", ""))
                    paths = options.get("paths", {})
                    for pattern in sorted(paths, key=lambda it: ("*" in it, -it.find("*"))):
                        if found := re.fullmatch(re.escape(pattern).replace(r"\*", "(.*)"), path):
                            for place in paths[pattern]:
                                yield joined(base, place.replace("*", "".join(found.groups())))
                    if "baseUrl" in options:
                        yield joined(base, path)
        parts = path.split("/")
        count = 1 + path.startswith("@")
        for folder in self._folders_named(parts[:count][-1]):
            if self._json(f"{folder}/package.json").get("name") == "/".join(parts[:count]):
                yield from (joined(folder, inner, *parts[count:]) for inner in ("src", ""))

    def _read_json(self, path: str) -> dict[str, Any]:
        with suppress(ValueError):
            return jsonc.load(self.context.documents[path].text.decode())
        return {}

    def _go_module(self, importer: str, path: str) -> set[Thing]:
        manifests, above = self._paths_named("go.mod"), list(folders_above(importer))
        for manifest in sorted(manifests, key=lambda it: it.rpartition("/")[0] not in above):
            named = re.search(rb'(?m)^module\s+"?([^\s"]+)', self.context.documents[manifest].text)
            module = named[1].decode(errors="replace") if named else ""
            is_inside = f"{path}/".startswith(f"{module}/")
            inner = "." + path.removeprefix(module) if is_inside else f"vendor/{path}"
            if (folder := joined(manifest, "..", inner)) in self._folders:
                return {Package(folder, "go")}
        return {LIBRARY if manifests or "." not in path.partition("/")[0] else None}

    def _rust_module(self, importer: str, path: str) -> set[Thing]:
        folder, _, name = importer.rpartition("/")
        own = folder if name in ("mod.rs", *_CRATE_ROOTS) else importer.removesuffix(".rs")
        if path == "self" or (path == "crate" and name in _CRATE_ROOTS):
            return self._spaces([importer])
        if path == "crate":
            roots = (joined(it, root) for it in folders_above(importer) for root in _CRATE_ROOTS)
            return self._spaces([next(filter(self._exists, roots), "")])
        place = joined(own, ".." if path == "super" else path)
        return self._spaces([f"{place}.rs", *(joined(place, it) for it in ("mod.rs", "lib.rs"))])


def joined(*parts: str) -> str:
    """The root is the empty path."""
    path = posixpath.normpath(posixpath.join(*parts))
    return "" if path == "." else path


def folders_above(path: str) -> Iterator[str]:
    while path:
        yield (path := path.rpartition("/")[0])
