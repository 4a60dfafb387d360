"""From a tree-sitter parse to entries, by one language's query."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

import msgspec
import tree_sitter
from tree_sitter import Node

from ..entries import CALLABLE_KINDS, Entry, NoOutlineError, Role
from ..languages import Language
from .blocks import blocks_of, is_body, is_stub
from .query import LONGEST_NAME, Captures, Declaration, Pattern, grammar_of, matches_of, query_of
from .reading import Lines, Reading, own_lines
from .recovery import Layout, repairs_of

_CONFLICT_MARKER = re.compile(rb"^(?:(?:<{7}|\|{7}|>{7}) .*|={7}\r?$)", re.MULTILINE)
_DEFINING_WORD = re.compile(rb"\n\s*(?:pub\b|(?:\w+ )*(?:fn|struct|enum|type|trait|mod) )")
_BASE = re.compile(r"[\s*&\\:]*((?:[\w$]+(?:\.|::|\\))*[\w$]+)")  # without its type arguments
_TYPE_KINDS = ("class", "struct", "union", "interface", "trait", "enum", "object", "extension")
_WITH_BASES = (*_TYPE_KINDS, "module")
_CONSTRUCTORS = ("__init__", "__post_init__", "__construct", "constructor")
_ASSIGNMENTS = ("assignment", "assignment_expression")
_STATEMENT_DEPTH = 3  # nodes from a declarator up to its statement, as in `export const a`


class _Span(msgspec.Struct, gc=False):
    """An entry whose qualified name still lacks the names around it."""

    entry: Entry
    start: tuple[int, int]  # a line and a byte
    end: tuple[int, int]
    owner: str = ""
    is_qualified: bool = False  # already in full
    qualifies: bool = True  # the names inside it
    in_constructor: bool = False  # a field that belongs to the type around the method
    has_error: bool = False


class Tree:
    """One text, as one language's grammar parses it."""

    def __init__(self, language: Language, text: bytes) -> None:
        self.language = language
        # In column 0, the marker of a merge conflict would end every block.
        self.text = _CONFLICT_MARKER.sub(b"", text) if b"<<<<<<< " in text else text
        self.root = tree_sitter.Parser(grammar_of(language.grammar)).parse(self.text).root_node

    @cached_property
    def error_bytes(self) -> int:
        """How much of the text the grammar could not place. A missing token counts as one."""
        total = 0
        nodes = [self.root] if self.root.has_error else []
        while nodes:
            node = nodes.pop()
            if node.is_error:
                total += node.end_byte - node.start_byte + 1
            else:
                broken = [child for child in node.children if child.has_error]
                total += not broken
                nodes += broken
        return total

    def repaired(self) -> "Tree":
        """The parse of the first repair of the text that has fewer errors, if there is one."""
        if self.root.has_error:
            for text, hidden_bytes in repairs_of(self.text, self.language):
                tree = Tree(self.language, text)
                if tree.error_bytes < self.error_bytes + hidden_bytes:
                    return tree
        return self

    def captures(self, query: str) -> Captures:
        """Of another file in `queries/` than the language's own."""
        return tree_sitter.QueryCursor(query_of(self.language.grammar, query)).captures(self.root)

    @cached_property
    def marks(self) -> Captures:
        """What the language's query captures apart from definitions, such as comments."""
        marks: Captures = defaultdict(list)
        for _, pattern, captures in self._matches:
            if pattern.is_mark:
                marks[pattern.kind] += captures[pattern.capture]
        return marks

    @cached_property
    def _matches(self) -> list[tuple[Node, Pattern, Captures]]:
        return matches_of(self.language.grammar, self.root)

    def reading(self) -> Reading:
        comments, docstrings = self._own_lines("comment"), self._own_lines("doc")
        imports = [(it.start_point[0] + 1, self._last_line(it)) for it in self.marks["import"]]
        blocks = blocks_of(self.root, self.text, self._last_line)
        return Reading(self.entries(), blocks, comments, docstrings, imports)

    def _own_lines(self, mark: str) -> list[Lines]:
        nodes = (n for n in self.marks[mark] if not self.text.startswith(b"#!", n.start_byte))
        return [own_lines(self.text, *node.byte_range, node.start_point[0] + 1) for node in nodes]

    def _by_end(self, mark: str) -> dict[int, Node]:
        return {self._before_space(node.end_byte): node for node in self.marks[mark]}

    @cached_property
    def _comments(self) -> dict[int, Node]:
        return self._by_end("comment")

    def _before_space(self, at: int) -> int:
        while at and self.text[at - 1] in b" \t\r\n":
            at -= 1
        return at

    def _last_line(self, node: Node) -> int:
        """Where indentation makes the blocks, a grammar counts the comments below one as in it."""
        end = self._before_space(node.end_byte)
        while end in self._comments:
            end = self._before_space(self._comments[end].start_byte)
        end = max(end, node.start_byte)
        return node.end_point[0] + 1 - self.text.count(b"\n", end, node.end_byte)

    def entries(self) -> list[Entry]:
        """Call it once. It frees each match that it has used, since they take much memory."""
        spans = list(self._spans())
        unparsed = [it for it in self.marks["opaque"] if _DEFINING_WORD.search(it.text or b"")]
        if not self.language.line_rules.rules:
            # Without line rules, nothing tells which keys an error hid from the paths below it.
            if any(b"\n" in (error.text or b"").strip() for error in self.marks["opaque"]):
                raise NoOutlineError(f"it cannot be read as {self.language.name}")
        elif self.root.has_error or unparsed:
            layout = Layout(self.text, self.language.line_rules)
            spans = _recovered(spans, layout, [self.root] if self.root.has_error else unparsed)
        spans.sort(key=lambda span: span.start)
        return _with_extensions(list(_qualified(spans, self.language.separator)))

    def _spans(self) -> Iterator[_Span]:
        """Of the patterns that capture a name, the first that applies declares it."""
        has_errors, preludes = self.root.has_error, self._by_end("prelude")
        at_top = _places("file", "", has_errors)
        # The open definitions and blocks: the last node of each, its entry and its `_places`.
        around: list[tuple[Node, Entry | None, set[str]]] = []
        taken: set[Node] = set()  # names, and the values that are bound to them
        current = None  # what one node declares is side by side, as in `a, b = ...`
        self._matches.reverse()
        while self._matches:
            node, pattern, captures = self._matches.pop()
            if pattern.is_mark:
                continue
            if node != current:
                current = node
                while around and around[-1][0].end_byte <= node.start_byte:
                    around.pop()
                _, outer, places = around[-1] if around else (node, None, at_top)
                if has_errors and around and _is_unindented(node, around[-1][0]):
                    outer, places = None, at_top  # it is inside only because an end is missing
            if pattern.not_in & places or (pattern.only_in and not pattern.only_in & places):
                continue
            if pattern.kind == "local":
                around.append((node, outer, _places("function", "", has_errors)))
                continue
            name = captures.get("name", [node])[0]
            if name in taken or (node in taken and "value" not in captures):
                continue
            kind, separator = outer.kind if outer else "", self.language.separator
            for found in pattern.declarations(captures, kind, "callable" in places, separator):
                taken.update((name, found.name_node), captures.get("value", ()))
                if found.kind == "base":
                    if outer and kind in _WITH_BASES and (base := _BASE.match(found.name)):
                        outer.bases += (base[1],)
                elif found.kind != "ignore" and (span := self._span(found, preludes)):
                    span.in_constructor = found.kind == "field" and "constructor" in places
                    if span.qualifies or found.kind == "typedef":
                        inside = _places(found.kind, found.name, has_errors)
                        around.append((found.last, span.entry, inside))
                    yield span

    def _span(self, found: Declaration, preludes: dict[int, Node]) -> _Span | None:
        node, first, kind = found.node, found.first, found.kind
        name = found.name[:LONGEST_NAME] if found.role is Role.LABEL else found.name
        if not name or len(name) > LONGEST_NAME or "\n" in name:
            return None
        while preludes and (prelude := preludes.get(self._before_space(first.start_byte))):
            first = prelude
        start, end = first.start_point[0] + 1, self._last_line(found.last)
        title = found.qualified_name or found.title or name
        name_line = found.name_node.start_point[0] + 1
        entry = Entry(name, title, kind, start, end, name_line, found.role)
        entry.is_stub = kind in ("function", "method") and is_stub(found.last)
        span = _Span(entry, (start, first.start_byte), (end, found.last.end_byte), found.owner)
        span.is_qualified = bool(found.qualified_name)
        holds_nothing = found.role in (Role.MEMBER, Role.FIELD) or kind == "typedef"
        span.qualifies = not (holds_nothing or _is_chained(node))
        span.has_error = node.has_error
        return span


def _is_unindented(node: Node, outer: Node) -> bool:
    """Whether its statement starts in column 0 of a broken definition."""
    statement: Node | None = node
    for _ in range(_STATEMENT_DEPTH):
        if statement and statement.start_point[1] == 0 and not is_body(statement):
            return outer.has_error and statement.start_point[0] > outer.start_point[0]
        statement = statement and statement.parent
    return False


def _places(kind: str, name: str, has_errors: bool) -> set[str]:
    """The words by which a pattern's `in` and `not-in` can speak of a definition's inside."""
    places = {kind, "errors"} if has_errors else {kind}
    if kind in CALLABLE_KINDS:
        places |= {"callable", "constructor"} if name in _CONSTRUCTORS else {"callable"}
    return places


def _qualified(spans: list[_Span], separator: str) -> Iterator[Entry]:
    around: list[_Span] = []
    fields: set[str] = set()
    for span in spans:
        while around and around[-1].end <= span.start:
            around.pop()
        entry = span.entry
        outer = next((each.entry for each in reversed(around) if _owns(each, span)), None)
        if not span.is_qualified:
            parts = (outer.qualified_name if outer else "", span.owner, entry.qualified_name)
            in_label = outer and outer.role is Role.LABEL
            entry.qualified_name = (" > " if in_label else separator).join(filter(None, parts))
        if entry.kind == "function" and (span.owner or (outer and outer.kind in _TYPE_KINDS)):
            entry.kind = "method"
        if entry.kind == "key" and outer and (span.owner or outer.qualified_name != outer.name):
            entry.role = Role.INNER_KEY
        if span.in_constructor and (not outer or entry.qualified_name in fields):
            continue  # only the first assignment declares it
        if entry.kind == "field":
            fields.add(entry.qualified_name)
        if span.qualifies:
            around.append(span)
        entry.end_line = span.end[0]
        yield entry


def _owns(outer: _Span, inner: _Span) -> bool:
    if outer.start == inner.start:  # names that are declared together
        return False
    if outer.entry.role is Role.LABEL:
        return inner.entry.role is Role.LABEL
    return not (inner.in_constructor and outer.entry.kind in CALLABLE_KINDS)


def _with_extensions(entries: list[Entry]) -> list[Entry]:
    """An extension is no symbol, but what it implements counts among its type's bases."""
    added: dict[str, tuple[str, ...]] = {}
    for entry in entries:
        if entry.kind == "extension":
            added[entry.name] = added.get(entry.name, ()) + entry.bases
    for entry in entries:
        if entry.name in added and entry.kind in _TYPE_KINDS:
            entry.bases = tuple(dict.fromkeys(entry.bases + added[entry.name]))
    return [entry for entry in entries if entry.kind != "extension"]


def _is_chained(node: Node) -> bool:
    """Whether it is the `a =` of `a = b = value`."""
    value = node.child_by_field_name("right") or node.child_by_field_name("value")
    return value is not None and value.type in _ASSIGNMENTS


def _recovered(spans: list[_Span], layout: Layout, unparsed: list[Node]) -> list[_Span]:
    """Mends the ends that errors broke, and adds the definitions that they hid."""
    known: set[int] = set()
    for span in spans:
        entry = span.entry
        if entry.role is Role.FIELD:
            continue
        known.update(range(entry.start_line, entry.name_line + 1))
        # A definition that lacks a brace takes that of the block around it.
        took_brace = layout.depth(entry.end_line) < layout.depth(entry.name_line)
        if (span.has_error or took_brace) and entry.role is not Role.SCOPE:
            last, is_sure = layout.extent(entry.name_line)
            if is_sure or last > entry.end_line:
                span.end = (last, sys.maxsize)
    rows = {row for node in unparsed for row in range(node.start_point[0], node.end_point[0] + 1)}
    for line, (written, kind) in layout.heads.items():
        if line - 1 in rows and line not in known and "$" not in written[:1]:
            owner, _, name = written.rpartition("::")
            entry = Entry(name, name, kind, line, line, line)
            spans.append(_Span(entry, (line, 0), (layout.extent(line)[0], sys.maxsize), owner))
    return spans
