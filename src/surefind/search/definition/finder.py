"""Finding a name as people and tools write it: in its class, or else in that class's bases."""

import re
from typing import NamedTuple

from ...engine.base import Hits
from ...errors import UsageError
from ...options import GrepOptions
from ...symbols.documents import written_forms
from ...symbols.languages import DATA_FILES, component_name, is_worth_parsing_ahead
from ...symbols.outline import LineKind, Role
from ...system.paths import shared_start
from ..context import SearchContext
from ..grep_page import no_symbols
from .located import Located, best_first, is_good, path_rank
from .lookup import MAX_LINES_PER_FILE, UNLIMITED, Effort, Lookup

_SEPARATOR = re.compile(r"::|\.|(?<=\w)(?:\\|#|->|/)(?=\w)")
_GO_RECEIVER = re.compile(r"\(\*?(\w+)(?:\[.*\])?\)(?=\.)")
# Parameters or type arguments with no others inside them.
_ARGUMENTS = re.compile(r"(?<=[\w?!])(?<!operator)(?:\([^()]*\)|<[^<>]*>|\[[^][]*\])|::<[^<>]*>")
_SPACE_IN_OPERATOR = re.compile(r"(?<=\boperator) +(?=\W)")
_BEFORE_OPERATOR = re.compile(r"(?<=^operator)(?=[^\w ])")  # where a space may be written
_OBJC_METHOD = re.compile(r"[-+]\[(\w+) ([\w:]+)\]")
_SELECTOR_REST = re.compile(r"(?<=\w):(?:\w+:)*\Z")  # a method is named by its first part
_ARITY = re.compile(r"(?<=[\w?!])/\d+\Z")  # as in Elixir's `map/2`
# As a grep would ask: `a\|b`, `a|` or `def a`.
_AS_PATTERN = re.compile(
    r"^\||(?<=\w)(?<!operator)\|$|\\(?=\|)"
    r"|(?:^|(?<=\|))(?:def|class|func|function|fn|struct) (?=\w+(?:$|\|))"
)
_BRACKETS = re.compile(r"\([^()]*\)|<[^<>]*>|\[[^][]*\]")
_BETWEEN_NAMES = re.compile(r"(?<=[\w?!])(?<!operator)\s*[|,]\s*(?=[\w./$])")

_EFFORT = Effort(lines=200_000, parsed_bytes=4 << 20)
_EFFORT_ONCE_FOUND = Effort(lines=10_000, parsed_bytes=1 << 20)
_KEPT_LINES = 400
_MANY_FILES = 30
_MAX_CLASSES = 3  # of one name, whose bases are followed
_MAX_ANCESTORS = 30
_COMPONENT = r"[A-Z][A-Za-z\d]*|[a-z\d]+(?:-[a-z\d]+)+"  # as a template writes it
_CUT_SHORT = "{} is common, so only the likeliest files were read; give a path to look elsewhere"


class Name(NamedTuple):
    bare: str
    owners: tuple[str, ...] = ()  # the qualifiers, outermost first


def names_in(text: str) -> list[str]:
    """Splits a list of names. A heading or a test's title can have a comma too, but has spaces."""
    text = text.strip()
    text = group[1] if (group := re.fullmatch(r"\((?:\?:)?([^()]*\|[^()]*)\)", text)) else text
    masked = text = _AS_PATTERN.sub("", text) or text
    while _BRACKETS.search(masked):  # a comma between parameters parts no names
        masked = _BRACKETS.sub(lambda found: "_" * len(found[0]), masked)
    ends = [0, *(end for gap in _BETWEEN_NAMES.finditer(masked) for end in gap.span()), len(text)]
    parts = list(map(slice, ends[::2], ends[1::2]))
    return [text] if any(" " in masked[part] for part in parts) else [text[part] for part in parts]


def readings_of(text: str) -> list[Name]:
    """The likeliest first. `a.b` is a member of `a`, but can be a heading or a CSS rule too."""
    text = text.strip()
    if not text.strip(".:") or not text.isprintable():
        raise UsageError(f"{text!r} is not a name, such as save or Model.save")
    qualified = qualified_name(text)
    return list(dict.fromkeys([qualified, Name(text)] if qualified else [Name(text)]))


def qualified_name(text: str) -> Name | None:
    """Without parameters and type arguments. None if it is not a path of identifiers."""
    text = _ARITY.sub("", _GO_RECEIVER.sub(r"\1", text.removeprefix("::").removeprefix("\\")))
    text = _SPACE_IN_OPERATOR.sub("", text)
    text = _SELECTOR_REST.sub("", _OBJC_METHOD.sub(r"\1.\2", text))
    while (shorter := _ARGUMENTS.sub("", text)) != text:
        text = shorter
    *owners, bare = parts = _SEPARATOR.split(text)
    has_spaces = any(" " in part and not part.startswith("operator") for part in parts)
    return Name(bare, tuple(owners)) if all(parts) and not has_spaces else None


class Finder:
    """What it could not tell goes into the context's coverage and warnings."""

    def __init__(self, context: SearchContext, is_patient: bool = False) -> None:
        self._context = context
        self._efforts = (UNLIMITED, UNLIMITED) if is_patient else (_EFFORT, _EFFORT_ONCE_FOUND)
        self._found: dict[Name, list[Located]] = {}
        self.searches: dict[str, Hits] = {}

    def files_with(self, word: str) -> Hits:
        if word not in self.searches:
            context = self._context
            options = GrepOptions(
                pattern=tuple(written_forms(word)),
                fixed_string=True,
                whole_word=True,
                max_count=MAX_LINES_PER_FILE,
            )
            hits = context.engine.grep(options, context.selection(), _KEPT_LINES, context.budget)
            self.searches[word] = hits
        return self.searches[word]

    def find_written(self, text: str) -> list[Located]:
        """Code comes first. A component's file or a plain key counts only where that has little."""
        found, text = next(filter(None, map(self.find, readings_of(text))), []), text.strip()
        if re.fullmatch(_COMPONENT, text) and not any(map(is_good, found)):
            known = {each.path for each in found}
            found = [*found, *(each for each in self._components(text) if each.path not in known)]
        if "." in text or not any(each.is_real for each in found):
            found = [*found, *self._keys(text)]
        return found

    def _components(self, text: str) -> list[Located]:
        """Their files need not hold their names."""
        context, name = self._context, component_name(text)
        default, selection = context.selection(), context.selection("*.{vue,svelte}")
        documents = [
            context.documents[path]
            for path in context.engine.list_files(selection, "path", 0, None, context.budget).paths
            if component_name(path) == name
            and not context.engine.why_left_out(context.absolute(path), default)
        ]
        context.warn(no_symbols(context.parse_whole(*documents)))
        entries = ((it, entry) for it in documents for entry in it.outline.entries)
        return [Located(it, entry) for it, entry in entries if entry.kind == "component"]

    def _keys(self, path: str) -> list[Located]:
        """Those whose dotted paths end with this one. Any of its dots may be inside a key."""
        parts = path.split(".")
        *outer, last = filter(None, parts)
        hits, documents = self.files_with(last), self._context.documents
        files = [it for it in hits.paths if it.endswith(DATA_FILES)]
        if files and outer:
            with_outer = set(self.files_with(outer[-1]).paths)
            files = [it for it in files if it in with_outer]
        elif hits.paths[1:]:  # one word is no reason to parse a lock file
            files = [it for it in files if is_worth_parsing_ahead(it, documents[it].size)]
        endings = [".".join(parts[at:]) for at in range(len(parts))]
        found = self._run(Lookup(self._context, hits, endings), files, path)
        return [it for it in found if f".{it.entry.qualified_name}".endswith(f".{path}")]

    def find(self, name: Name) -> list[Located]:
        """Its own definitions, and inherited ones unless the project's source has one of those."""
        found = self.declared(name)
        if not name.owners or any(not any(path_rank(each.path)) for each in found):
            return found
        classes = best_first(self.declared(Name(name.owners[-1], name.owners[:-1])))
        heirs = [each for each in classes if each.entry.bases][:_MAX_CLASSES]
        inherited = (each for heir in heirs for each in self._inherited(heir, name.bare))
        return list({each.key: each for each in (*inherited, *found)}.values())

    def declared(self, name: Name) -> list[Located]:
        if name not in self._found:
            hits = self.files_with(name.bare)
            files = [path for path in hits.paths if not path.endswith(DATA_FILES)]
            if len(files) > _MANY_FILES and name.owners not in ((), ("crate",)):
                with_owner = set(self.files_with(name.owners[-1]).paths)
                folder = name.owners[-1].replace("-", "_").lower()
                files = [
                    it for it in files if it in with_owner or folder in it.replace("-", "_").lower()
                ]
            names = name.bare, _BEFORE_OPERATOR.sub(" ", name.bare)
            found = self._run(Lookup(self._context, hits, names, name.owners), files, name.bare)
            self._found[name] = [each for each in found if each.is_owned_by(name.owners)]
        return self._found[name]

    def _run(self, lookup: Lookup, files: list[str], name: str) -> list[Located]:
        context = self._context
        lookup.run(files, *self._efforts)
        context.unjudged.update(lookup.unread)
        context.unjudged.update((document.path, "no-parser") for document in lookup.failures)
        context.warn(no_symbols(lookup.failures))
        if "parse-limit" in lookup.unread.values():
            context.warn([_CUT_SHORT.format(name)])
        return lookup.found

    def _inherited(self, heir: Located, member: str) -> list[Located]:
        """From the nearest ancestor that implements it, or else the nearest that declares it."""
        if self._members(heir, member):
            return []
        # An ancestor that is reached twice counts at its last place, after all that derive from it.
        reached = self._lineage(heir, [])[1:]
        ancestors = [each for at, each in enumerate(reached) if each not in reached[at + 1 :]]
        declared: list[Located] = []
        for ancestor in ancestors:
            members = self._members(ancestor, member)
            for each in members:
                each.inherited_from = ancestor.entry.qualified_name
            if any(each.entry.role is not Role.SIGNATURE for each in members):
                return members
            declared = declared or members
        return declared

    def _lineage(self, heir: Located, reached: list[Located]) -> list[Located]:
        """Depth first. Of the types with a base's name, the imported or else the nearest counts."""
        reached.append(heir)
        for base in filter(None, map(qualified_name, heir.entry.bases)):
            named = best_first(self.declared(Name(base.bare)))
            types = [each for each in named if each.is_real and each.key != heir.key]
            types = [each for each in types if each.is_owned_by(base.owners)] or types
            if types and len(reached) < _MAX_ANCESTORS:
                module = _imported_from(heir, base.bare) if types[1:] else []
                nearest = max(types, key=lambda each: _nearness(each.path, heir.path, module))
                self._lineage(nearest, reached)
        return reached

    def _members(self, owner: Located, member: str) -> list[Located]:
        """A member can be in another file, unless that has its own class of the same name."""
        others = {each.path for each in self.declared(Name(owner.entry.name)) if each.is_real}
        others.discard(owner.path)
        found = self.declared(Name(member, (owner.entry.name,)))
        return [each for each in found if each.path not in others]


def _imported_from(heir: Located, name: str) -> list[str]:
    """The words of the line that imports a name into the heir's file."""
    document = heir.document
    lines = document.lines(1, heir.entry.start_line)
    for line, kind in zip(lines, document.outline.line_kinds, strict=False):
        if kind == LineKind.IMPORT and name in (words := re.findall(r"[\w-]+", line)):
            return [word for word in words if word != name]
    return []


def _nearness(path: str, other: str, module: list[str]) -> tuple[bool, int, bool, int]:
    shared_folders = shared_start(path.split("/"), other.split("/"))
    named = len(set(module).intersection(re.findall(r"[\w-]+", path)))
    return path == other, named, path_rank(path) <= path_rank(other), shared_folders
