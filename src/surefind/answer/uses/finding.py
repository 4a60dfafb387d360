"""Sorting every occurrence of a definition's name, and of each name that it goes by.

grep finds the occurrences and the resolver only sorts them, so what it cannot tell is possible.
"""

import re
from bisect import bisect_right
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from ...options import GrepOptions
from ...search.definition.located import Located
from ...search.file_kinds import is_prose, kind_of
from ...symbols import facts as step
from ...symbols.document import Document
from ...symbols.documents import Need
from ...symbols.entries import Entry, Role
from ...symbols.facts import Reference, ScopeKind
from ...symbols.outline import LineKind
from ...symbols.resolver import Declared, File, Space
from ...system.paths import shared_start
from .project import Project
from .target import CERTAIN, IMPORT, MENTION, OTHER, Target, Verdict

_RANK = ("certain", "possible", "import", "other", "mention")  # a line counts as its first
# The methods that a language calls by itself, after the suffix of their file.
_CALLED_UNNAMED = re.compile(
    r"pyi? __\w+__|([cm]?[jt]sx?|kt) constructor|php __construct|rb initialize|swift init"
)
_FILES_AT_ONCE = 32
_IN_TEXT = Verdict("possible", "in strings or data")
_BY_NAME = Verdict("possible", "by name alone")
UNPARSED = Verdict("possible", "in files that were not parsed")


class Line(NamedTuple):
    path: str
    number: int
    verdict: Verdict


class _Word(NamedTuple):
    """A name to look for, in one file or in all."""

    target: Target
    name: str
    only_in: str = ""
    exporter: str = ""  # for the name `default`, the file whose importers are wanted

    @property
    def pattern(self) -> str:
        if not self.exporter:
            return re.escape(self.name)
        *folders, stem = re.sub(r"(\.d)?\.\w+$", "", self.exporter).split("/")
        names = map(re.escape, [stem, *folders[-2:], ".", ".."] if stem == "index" else [stem])
        return rf"""[/'"](?:{"|".join(names)})(?:\.\w+|/)?['"]"""


class Finding:
    """The lines that hold a name of some definitions, which all have the same name."""

    def __init__(self, project: Project, definitions: list[Located], most_files: int) -> None:
        self._project, self._context, self._definitions = project, project.context, definitions
        self.lines: dict[str, dict[int, Verdict]] = {}
        self.unread: dict[str, list[tuple[_Word, int]]] = {}  # with how many lines have the word
        self.related: set[Line] = set()  # its implementations and bases, as each reason says
        self.is_complete = True  # every file that may hold a use is known
        self._words: set[_Word] = set()
        self._queue: deque[_Word] = deque()
        self._own = {(each.path, each.entry.name_line) for each in definitions}
        entry = definitions[0].entry
        is_one = all(each.entry.qualified_name == entry.qualified_name for each in definitions)
        self.name = entry.qualified_name if is_one else entry.name
        declared = [it for each in definitions for it in self._declared(each)]
        self.target = target = Target(project, entry.name, entry.kind, declared)
        self._class = self._class_of(declared)
        if self._class:
            self._want(_Word(self._class, self._class.name))
            self._want(_Word(self._class, "cls", definitions[0].path))
        if not self._class or self._class.name != entry.name:
            self._want(_Word(target, entry.name))
        if entry.kind == "component":
            self._want(_Word(target, re.sub(r"\B(?=[A-Z])", "-", entry.name).lower()))
            self._want(_Word(target, "default", exporter=definitions[0].path))
            target.spaces |= {Space(file, 0) for file in project.files([definitions[0].path])}
        while self._queue:
            most_files -= self._search(self._queue.popleft(), max(most_files, _FILES_AT_ONCE))
        self.is_complete &= not self._context.budget.is_spent()  # an import may have been misread

    def sorted_as(self, *sorts: str, only_in: str = "") -> Iterator[Line]:
        """The lines of these sorts, or of any. The nearest files come first."""
        for path in [only_in] if only_in else self.lines:
            for number, verdict in sorted(self.lines.get(path, {}).items()):
                if not sorts or verdict.sort in sorts:
                    yield Line(path, number, verdict)

    def read(self, path: str) -> None:
        """Sort the lines of a file that there was no time for, as far as time allows now."""
        for word, _ in self.unread.pop(path, ()):
            self._sort([path], word)

    def _declared(self, each: Located) -> Iterator[Declared]:
        starts, line = each.document.starts, each.entry.name_line
        for file in self._project.files([each.path]):
            is_component = each.entry.kind == "component"
            for name in ("default",) if is_component else (each.entry.name, step.CONSTRUCTOR):
                for binding in file[name].bindings:
                    is_there = bisect_right(starts, binding.offset) - 1 == line or is_component
                    if is_there and not binding.is_alias:
                        yield Declared(file, name, binding)
                        break  # a later one on the line is a parameter

    def _class_of(self, declared: list[Declared]) -> Target | None:
        """For a constructor, or a method that Python calls by itself, the class that is used."""
        entry = self._definitions[0].entry
        *_, owner, name = ["", *re.split(r"\.|::", entry.qualified_name)]
        suffix = self._definitions[0].path.rpartition(".")[2]
        is_constructor = any(it.name == step.CONSTRUCTOR for it in declared)
        is_special = is_constructor or _CALLED_UNNAMED.fullmatch(f"{suffix} {name}")
        if not (owner and is_special and entry.kind in ("method", "constructor")):
            return None
        classes = [
            Declared(it.file, owner, binding)
            for it in declared
            for binding in it.file[owner].bindings
            if binding.body == it.binding.scope
        ]
        return Target(self._project, owner, "class", classes)

    def _want(self, word: _Word) -> None:
        if word not in self._words and word._replace(only_in="") not in self._words:
            self._words.add(word)
            self._queue.append(word)

    def _search(self, word: _Word, most_files: int) -> int:
        """Sorts the nearest files that hold the word, and returns how many."""
        context, counts = self._context, {word.only_in: 1}
        if not word.only_in:
            options = GrepOptions(pattern=(word.pattern,), whole_word=not word.exporter)
            hits = context.engine.grep(options, self._project.selection, 0, context.budget)
            self.is_complete &= context.aside().coverage(hits).complete
            counts = dict(zip(hits.paths, hits.counts, strict=True))
        home = self._definitions[0].path.split("/")
        paths = sorted(counts, key=lambda it: (-shared_start(it.split("/"), home), it))
        paths[: 4 * most_files] = sorted(paths[: 4 * most_files], key=kind_of)
        done = 0
        while done < min(len(paths), most_files) and not context.budget.is_spent():
            self._sort(paths[done : done + _FILES_AT_ONCE], word)
            done += _FILES_AT_ONCE
        for path in paths[done:]:
            if not is_prose(path):
                self.unread.setdefault(path, []).append((word, counts[path]))
        return min(done, len(paths))

    def _sort(self, paths: list[str], word: _Word) -> None:
        context, project = self._context, self._project
        home = self._definitions[0].path
        wanted = (it for it in paths if it == home or context.documents[it].has_imports)
        files = {file.path: file for file in project.files(wanted)}
        need = Need(names=frozenset([word.name]))
        plain = [context.documents[it] for it in paths if it not in files and not is_prose(it)]
        failures = context.documents.parse(
            [(it, need) for it in plain if it.language], context.budget, project.allowance
        )
        regex = word.pattern if word.exporter else rf"{word.pattern}(?<!\w{word.pattern})(?!\w)"
        find = re.compile(regex.encode()).finditer
        for document in map(context.documents.__getitem__, paths):
            offsets = [found.start() for found in find(document.text)]
            self.is_complete &= not document.failure
            if file := files.get(document.path):
                verdicts = self._resolved(document, file, word, [] if word.exporter else offsets)
            else:
                verdicts = _unresolved(document, word.name, offsets, document in failures)
            if not document.has_imports and word.name == self.target.name and not self._class:
                self._relate_by_name(document)
            lines, starts = self.lines.setdefault(document.path, {}), document.starts
            for offset, verdict in verdicts:
                line = bisect_right(starts, offset) - 1
                is_use = verdict.sort in ("certain", "possible") and bool(file)
                if is_use or (document.path, line) not in self._own:
                    both = verdict, lines.get(line, verdict)
                    lines[line] = min(both, key=lambda it: _RANK.index(it.sort))

    def _resolved(
        self, document: Document, file: File, word: _Word, offsets: list[int]
    ) -> Iterator[tuple[int, Verdict]]:
        occurrences, mentions, target = file[word.name], file.facts.mentions, word.target
        is_own_name = word.name == target.name
        left = set(offsets)
        for reference in occurrences.references:
            left.discard(reference.offset)
            verdict = target.verdict(file, reference)
            if verdict is not OTHER:
                self._follow(file, word, reference, verdict)
                if bisect_right(mentions, reference.offset) % 2:
                    verdict = IMPORT
                elif word.exporter and reference.terms[0].steps[-1] != "default":
                    verdict = Verdict("possible", "through its module")
                elif target is self._class:
                    verdict = self._constructing(document, word, reference, verdict)
            is_plain_import = word.exporter and verdict.sort == "import" and not reference.alias
            if not is_plain_import and (is_own_name or verdict is not OTHER):
                yield reference.offset, verdict
        for binding in occurrences.bindings if is_own_name else ():
            declared = Declared(file, word.name, binding)
            line = bisect_right(document.starts, binding.offset) - 1
            is_open = binding.offset in left
            left.discard(binding.offset)
            if target.is_it(declared):
                if is_open and target.is_data and (file.path, line) not in self._own:
                    yield binding.offset, CERTAIN
            elif target is self.target and not self._class and (how := target.relation(declared)):
                self.related.add(Line(file.path, line, Verdict("other", how)))
            elif target.is_abstract and declared.owner.kind == ScopeKind.OBJECT:
                yield binding.offset, Verdict("possible", "as a key")
            elif is_open:
                yield binding.offset, MENTION if binding.is_alias else OTHER
        left -= {binding.offset for binding in occurrences.bindings}
        if word.name != "cls":
            yield from (
                (it, MENTION if bisect_right(mentions, it) % 2 else _IN_TEXT) for it in left
            )

    def _relate_by_name(self, document: Document) -> None:
        """Where imports are not followed, a class derives from the classes that its head names."""
        first = self._definitions[0]
        name, own = first.entry.name, _owner(first.document, first.entry)
        for entry in document.entries_named(frozenset([name])) if own else ():
            if own and (other := _owner(document, entry)):
                for heir, base, how in ((other, own, "implementation"), (own, other, "base")):
                    if base.name in re.findall(r"\w+", " ".join(heir.bases)):
                        self.related.add(
                            Line(document.path, entry.name_line, Verdict("other", how))
                        )

    def _follow(self, file: File, word: _Word, reference: Reference, verdict: Verdict) -> None:
        """Look for the name that this reference gives it, if there is one."""
        target, alias = word.target, reference.alias
        if reference.then == step.BASES:
            bodies = ((it, it.body) for it in file[alias].bindings if target is self._class)
            for binding, body in bodies:
                inherited = self._project.members(Space(file, body or 0), self.target.name)
                if verdict is CERTAIN and any(map(self.target.is_it, inherited)):
                    target.places.add(Declared(file, alias, binding).place)
                    self._want(_Word(target, alias))
        elif alias == "default":
            self._want(_Word(target, alias, exporter=file.path))
        elif alias:
            is_local = file.family == "javascript" and not reference.is_exported
            self._want(_Word(target, alias, file.path if is_local else ""))

    def _constructing(
        self, document: Document, word: _Word, reference: Reference, verdict: Verdict
    ) -> Verdict:
        """What a use of the class is to its constructor, or to a method that Python calls."""
        name = self.target.name
        is_constructor = name in ("__init__", "__new__") or not name.endswith("__")
        if reference.then[:1] == step.CALL and is_constructor:
            return verdict
        is_only_named = reference.then in (step.INSTANCE, step.HERE) and is_constructor
        is_inferred = b"= new(" in document.text[reference.offset :][:200].partition(b"\n")[0]
        if word.name == "cls" or (is_only_named and not is_inferred):
            return OTHER
        return Verdict("possible", "through its class")


def _owner(document: Document, member: Entry) -> Entry | None:
    name = member.qualified_name.removesuffix(member.name).rstrip(".:")
    return next((it for it in document.outline.entries if it.qualified_name == name), None)


def _unresolved(
    document: Document, name: str, offsets: list[int], is_unparsed: bool
) -> Iterator[tuple[int, Verdict]]:
    """With no facts, the outline still tells comments, imports and other definitions."""
    if is_prose(document.path):
        yield from ((offset, MENTION) for offset in offsets)
        return
    kinds = document.outline.line_kinds
    roles = {it.name_line: it.role for it in document.entries_named(frozenset([name]))}
    for offset in offsets:
        line = bisect_right(document.starts, offset) - 1
        kind = kinds[line - 1] if line <= len(kinds) else LineKind.CODE
        if line in roles:
            yield offset, IMPORT if roles.pop(line) is Role.PROTOTYPE else OTHER
        elif kind == LineKind.CODE:
            yield offset, UNPARSED if is_unparsed else _BY_NAME if document.language else _IN_TEXT
        else:
            yield offset, MENTION if kind == LineKind.COMMENT else IMPORT
