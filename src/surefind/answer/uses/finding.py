"""Sorting every occurrence of a definition's name, and of each name that it goes by.

grep finds the occurrences and the resolver only sorts them, so what it cannot tell is possible.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from ...search.definition.located import Located
from ...search.file_kinds import is_prose, kind_of
from ...symbols import facts
from ...symbols.document import Document
from ...symbols.documents import Need
from ...symbols.facts import Term
from ...symbols.outline import Entry, LineKind, Role
from ...system.paths import shared_start
from .project import Project
from .target import BY_NAME, IMPORT, MENTION, OTHER, Target, Verdict
from .things import Declared, File, Space

_RANK = ("certain", "possible", "import", "other", "mention")  # a line counts as its first
# The methods that a language calls by itself, after the suffix of their file.
_CALLED_UNNAMED = re.compile(
    r"pyi? __\w+__|(php|lua) __\w+|([cm]?[jt]sx?|kt) constructor|rb initialize"
    r"|swift (init|deinit|subscript)|scala ((un)?apply|update)|cs this"
    r"|\w+ ([-+*/%<>=!&|^~[]|operator\W).*"
)
_CONSTRUCTOR = re.compile(r"<?constructor>?|__(init__|new__|construct)|init(ialize)?")
_FILES_AT_ONCE = 32
_IN_TEXT = Verdict("possible", "in strings or data")
UNPARSED = Verdict("possible", "in files that were not parsed")


class Line(NamedTuple):
    name: str  # of the definition
    path: str
    number: int
    verdict: Verdict


class _Word(NamedTuple):
    """A name to look for, in one file or in all."""

    name: str
    member: str = ""  # if it names a class, the member that a use of the class calls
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
        self._project, self._context, self._first = project, project.context, definitions[0]
        self.lines: dict[str, dict[int, Verdict]] = {}
        self.unread: dict[str, dict[_Word, int]] = {}  # with how many lines have the word
        self.related: set[Line] = set()  # its implementations and bases, as each reason says
        self.is_complete = True  # every file that may hold a use is known
        self._own = {(each.path, each.entry.name_line) for each in definitions}
        entry, path = self._first.entry, self._first.path
        is_one = all(each.entry.qualified_name == entry.qualified_name for each in definitions)
        self.name = entry.qualified_name if is_one else entry.name
        declared = [it for each in definitions for it in self._declared(each)]
        self.target = Target(project, entry, declared)
        self._words = [_Word(entry.name)]  # it grows as other names are found
        owner = re.split(r"\.|::", f".{entry.qualified_name.removesuffix(entry.name)}")[-2]
        is_marked = "operator fun " in self._first.document.line(entry.name_line)  # as in Kotlin
        described = _described(path, entry.name)
        self.is_called_unnamed = is_marked or bool(_CALLED_UNNAMED.fullmatch(described))
        if any(it.name == facts.CONSTRUCTOR for it in declared):
            self._words = [_Word(entry.name, facts.CONSTRUCTOR)]
        elif owner and self.is_called_unnamed:
            self._words = [] if entry.name == "this" else self._words  # C#'s indexer
            self._words += [_Word(owner, entry.name), _Word("cls", entry.name, path)]
        elif entry.kind == "component":
            self._words += [_Word(_as_tag(entry.name)), _Word("default", exporter=path)]
            self.target.bodies.update(map(Space, project.files([path])))
        for spelling in _other_spellings(path, entry.name):
            self._want(self._words[0]._replace(name=spelling))
        for word in self._words:
            most_files -= self._search(word, max(most_files, _FILES_AT_ONCE))
        self.is_complete &= not self._context.budget.is_spent()  # an import may have been misread

    def sorted_as(self, *sorts: str, only_in: str = "") -> Iterator[Line]:
        """The lines of these sorts, or of any. The nearest files come first."""
        for path in [only_in] if only_in else self.lines:
            for number, verdict in sorted(self.lines.get(path, {}).items()):
                if not sorts or verdict.sort in sorts:
                    yield Line(self.name, path, number, verdict)

    def read(self, path: str) -> None:
        """Sort the lines of a file that there was no time for, as far as time allows now."""
        for word in self.unread.pop(path, ()):
            self._sort([path], word)

    def _declared(self, each: Located) -> Iterator[Declared]:
        """Only the first on its line, since a later one is a parameter."""
        starts, is_component = each.document.starts, each.entry.kind == "component"
        for file in self._project.files([each.path]):
            for name in ("default",) if is_component else (each.entry.name, facts.CONSTRUCTOR):
                for binding in sorted(file[name].bindings, key=lambda it: it.offset):
                    is_there = bisect_right(starts, binding.offset) - 1 == each.entry.name_line
                    if (is_there or is_component) and not binding.is_alias:
                        yield Declared(Space(file, binding.scope), name, binding)
                        break

    def _want(self, word: _Word) -> None:
        if word not in self._words and word._replace(only_in="") not in self._words:
            self._words.append(word)

    def _search(self, word: _Word, most_files: int) -> int:
        """Sorts the nearest files that hold the word, and returns how many."""
        counts = {word.only_in: 1}
        if not word.only_in:
            hits = self._project.grep(word.pattern, whole_word=not word.exporter)
            self.is_complete &= self._context.aside().coverage(hits).complete
            counts = dict(zip(hits.paths, hits.counts, strict=True))
        home = self._first.path.split("/")
        paths = sorted(counts, key=lambda it: (-shared_start(it.split("/"), home), it))
        paths[: 4 * most_files] = sorted(paths[: 4 * most_files], key=kind_of)
        done = 0
        while done < min(len(paths), most_files) and not self._context.budget.is_spent():
            self._sort(paths[done : done + _FILES_AT_ONCE], word)
            done += _FILES_AT_ONCE
        for path in paths[done:]:
            if not is_prose(path):
                self.unread.setdefault(path, {})[word] = counts[path]
        return min(done, len(paths))

    def _sort(self, paths: list[str], word: _Word) -> None:
        documents, project = self._context.documents, self._project
        wanted = (it for it in paths if it == self._first.path or documents[it].has_imports)
        files = {file.path: file for file in project.files(wanted)}
        regex = word.pattern if word.exporter else rf"{word.pattern}(?<!\w{word.pattern})(?!\w)"
        every = re.compile(regex.encode()).finditer
        found = {documents[it]: [at.start() for at in every(documents[it].text)] for it in paths}
        needs = [
            (it, Need([bisect_right(it.starts, at) - 1 for at in own], frozenset([word.name])))
            for it, own in found.items()
            if it.language and not (it.has_imports and it.path in files) and not is_prose(it.path)
        ]
        failures = documents.parse(needs, self._context.budget, project.allowance)
        for path, (document, offsets) in zip(paths, found.items(), strict=True):
            self.is_complete &= not document.failure
            if file := files.get(path):
                verdicts = self._resolved(document, file, word, offsets)
            else:
                verdicts = self._unresolved(document, word, offsets, document in failures)
            if not (document.has_imports or self._words[-1].member):
                verdicts = chain(verdicts, self._related_by_name(document))
            lines = self.lines.setdefault(path, {})
            for offset, verdict in verdicts:
                line = bisect_right(document.starts, offset) - 1
                if verdict.sort == "other" and verdict.reason:
                    self.related.add(Line(self.name, path, line, verdict))
                elif (path, line) not in self._own or (file and _is_recursion(word, verdict)):
                    both = verdict, lines.get(line, verdict)
                    lines[line] = min(both, key=lambda it: _RANK.index(it.sort))

    def _resolved(
        self, document: Document, file: File, word: _Word, offsets: list[int]
    ) -> Iterator[tuple[int, Verdict]]:
        """Of another name than its own, only what may stand for the definition is counted."""
        bindings, references = file[word.name].bindings, file[word.name].references
        is_own_name, mentions = word.name == self.target.name, file.mentions()
        for reference in references:
            term, alias = reference.term, reference.alias
            module = term.of[0].text if term.of and term.of[0].sort == "module" else ""
            if word.exporter and module and not re.search(word.pattern, f"'{module}'"):
                continue
            if word.member:
                term = Term("member", word.member, (term,), facts.ANY_USE)
            is_late = self._context.budget.is_spent()
            verdict = UNPARSED if is_late else self.target.of_reference(file, term)
            if verdict is not OTHER:
                if alias == "default":
                    self._want(_Word(alias, word.member, exporter=file.path))
                elif alias:
                    is_local = file.family == "javascript" and not reference.is_exported
                    self._want(_Word(alias, word.member, file.path if is_local else ""))
                if mentions[reference.offset]:
                    verdict = IMPORT
                elif word.exporter and module:
                    verdict = Verdict("possible", "through its module")
                elif word.member:
                    verdict = _through_class(document, reference.term, word.member, verdict)
            if is_own_name or verdict is not OTHER:
                yield reference.offset, verdict
        for binding in bindings if is_own_name and not word.member else ():
            declared = Declared(Space(file, binding.scope), word.name, binding)
            yield binding.offset, self.target.of_declaration(declared)
        for heir in (Space(file, it.scope) for it in file[facts.INHERITED].bindings if word.member):
            if heir.name and any(map(self.target.is_it, self._project.members(heir, word.member))):
                self._want(_Word(heir.name, word.member))
        named = {it.offset for it in bindings} | {it.offset for it in references}
        # The queries of the other languages leave some code out, such as C's types.
        by_outline = {} if document.has_imports else dict(self._unresolved(document, word, offsets))
        for offset in set() if word.exporter else set(offsets) - named:
            yield offset, MENTION if mentions[offset] else by_outline.get(offset, _IN_TEXT)

    def _unresolved(
        self, document: Document, word: _Word, offsets: list[int], is_unparsed: bool = False
    ) -> Iterator[tuple[int, Verdict]]:
        """With no facts, the outline still tells comments, imports and other definitions."""
        kinds = document.outline.line_kinds
        in_code = UNPARSED if is_unparsed else BY_NAME if document.language else _IN_TEXT
        entries = {it.name_line: it for it in document.entries_named(frozenset([word.name]))}
        for offset in offsets:
            line = bisect_right(document.starts, offset) - 1
            kind = kinds[line - 1] if line <= len(kinds) else LineKind.CODE
            if is_prose(document.path) or kind == LineKind.COMMENT:
                yield offset, MENTION
            elif (entry := entries.pop(line, None)) and entry.role is not Role.PROTOTYPE:
                yield offset, OTHER
            elif entry or kind == LineKind.IMPORT:
                yield offset, IMPORT
            else:
                yield offset, in_code

    def _related_by_name(self, document: Document) -> Iterator[tuple[int, Verdict]]:
        """Where imports are not followed, a class derives from the classes that its head names."""
        for entry in document.entries_named(frozenset([self.target.name])):
            own, other = _owner(self._first.document, self._first.entry), _owner(document, entry)
            for heir, base, how in ((other, own, "implementation"), (own, other, "base")):
                if heir and base and base.name in re.findall(r"\w+", " ".join(heir.bases)):
                    yield document.starts[entry.name_line], Verdict("other", how)


def _other_spellings(path: str, name: str) -> list[str]:
    """How a use may write the name: that of a setter, an attribute, a directive or a table."""
    if short := re.fullmatch(r"(?:rb|scala) (\w+?)_?=|cs (\w+)Attribute", _described(path, name)):
        return [short[1] or short[2]]
    if re.match(r"vue v[A-Z]", _described(path, name)):
        return [_as_tag(name)]
    return [name.lower(), name.upper(), name.title()] if path.endswith(".sql") else []


def _described(path: str, name: str) -> str:
    return f"{path.rpartition('.')[2]} {name}"


def _as_tag(name: str) -> str:
    return re.sub(r"\B(?=[A-Z])", "-", name).lower()


def _is_recursion(word: _Word, verdict: Verdict) -> bool:
    """Whether an occurrence on the definition's own line is a use, and not part of its head."""
    is_possible = verdict.sort == "possible" and verdict is not _IN_TEXT and not word.member
    return is_possible or verdict.sort == "certain"


def _through_class(document: Document, term: Term, member: str, verdict: Verdict) -> Verdict:
    """What a use of a class is to its constructor, or to a method that the language calls."""
    is_constructor = _CONSTRUCTOR.fullmatch(member)
    if is_constructor and term.use & facts.ANY_CALL:
        return verdict
    is_inferred = b" new(" in document.text  # so C# constructs a type that it names elsewhere
    if term.sort == "this" or (is_constructor and term.use & facts.QUALIFYING and not is_inferred):
        return OTHER
    return Verdict("possible", "through its class")


def _owner(document: Document, member: Entry) -> Entry | None:
    name = member.qualified_name.removesuffix(member.name).rstrip(".:")
    return next((it for it in document.outline.entries if it.qualified_name == name), None)
