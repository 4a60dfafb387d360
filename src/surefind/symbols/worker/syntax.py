"""From a tree-sitter parse to entries, by one language's node rules."""

import re
import sys
from collections.abc import Iterator
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path

import msgspec
import tree_sitter
from tree_sitter import Node

from ..entries import Entry, NoOutlineError, Role
from ..language import Language
from ..nodes import CALLABLE_KINDS, Declaration, text_of
from .blocks import blocks_of, is_stub
from .reading import Lines, Reading, own_lines
from .recovery import Layout, without_open_quote

_LONGEST_NAME = 200
_CONFLICT_MARKER = re.compile(rb"^(?:(?:<{7}|\|{7}|>{7}) .*|={7}\r?$)", re.MULTILINE)
_DEFINING_WORD = re.compile(rb"\n\s*(?:pub\b|(?:\w+ )*(?:fn|struct|enum|type|trait|mod) )")
_TYPE_KINDS = ("class", "struct", "union", "interface", "trait", "enum", "object", "extension")
_ASSIGNMENTS = ("assignment", "assignment_expression")
_UNNESTED = (Role.MEMBER, Role.FIELD)  # nothing is inside these


class _Span(msgspec.Struct, gc=False):
    declared: Declaration
    name: str
    start: tuple[int, int]  # a row and a byte
    end: tuple[int, int]
    name_row: int
    qualifies: bool = True  # the names inside it
    has_error: bool = False
    may_be_misread: bool = False
    is_stub: bool = False


@cache
def _load(language: Language) -> tuple[tree_sitter.Language, tree_sitter.Query]:
    module, _, function = language.grammar.partition(":")
    try:
        grammar = tree_sitter.Language(getattr(import_module(module), function or "language")())
        known = [kind for kind in language.node_rules if grammar.id_for_node_kind(kind, True)]
        source = f"[({') ('.join(known)})] @node"
        source += "".join(f" ({kind}) @opaque" for kind in language.opaque)
        name = module.removeprefix("tree_sitter_").replace("typescript", "javascript")
        if (file := Path(__file__).with_name("queries") / f"{name}.scm").exists():
            source += file.read_text("utf-8")
        return grammar, tree_sitter.Query(grammar, source)
    except (ImportError, ValueError) as error:
        raise NoOutlineError(f"the grammar {module} cannot be loaded: {error}") from None


class Tree:
    """One text, as one language's grammar parses it."""

    def __init__(self, language: Language, text: bytes) -> None:
        self.language = language
        # In column 0, the marker of a merge conflict would end every block.
        self.text = _CONFLICT_MARKER.sub(b"", text) if b"<<<<<<< " in text else text
        self.root = tree_sitter.Parser(_load(language)[0]).parse(self.text).root_node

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

    @cached_property
    def _captures(self) -> dict[str, list[Node]]:
        return tree_sitter.QueryCursor(_load(self.language)[1]).captures(self.root)

    @property
    def nodes(self) -> list[Node]:
        """Those for which the language has a rule."""
        return self._captures.get("node", [])

    def repaired(self) -> "Tree":
        """The parse without a quote that was left open and hid the code below, if there is one."""
        if self.root.has_error:
            for text, hidden_bytes in without_open_quote(self.text, self.language.line_rules):
                tree = Tree(self.language, text)
                if tree.error_bytes < self.error_bytes + hidden_bytes:
                    return tree
        return self

    def reading(self) -> Reading:
        blocks = blocks_of(self.root, self.text)
        return Reading(self.entries(), blocks, *map(self._lines, ("comment", "doc", "import")))

    def _lines(self, capture: str) -> list[Lines]:
        return [
            (node.start_point[0] + 1, _last_row(node) + 1)
            if capture == "import"
            else own_lines(
                self.text, *node.byte_range, node.start_point[0] + 1, node.start_point[1]
            )
            for node in self._captures.get(capture, ())
            if not self.text.startswith(b"#!", node.start_byte)
        ]

    def entries(self, first_line: int = 1) -> list[Entry]:
        spans = list(self._spans())
        opaque = self._captures.get("opaque", [])
        unparsed = [node for node in opaque if _DEFINING_WORD.search(node.text or b"")]
        if self.root.has_error or unparsed:
            layout = Layout(self.text, self.language.line_rules)
            spans = _recovered(spans, layout, [self.root] if self.root.has_error else unparsed)
        spans.sort(key=lambda span: span.start)
        return _with_extensions(list(self._qualified(spans, first_line)))

    def _spans(self) -> Iterator[_Span]:
        rules, preludes = self.language.node_rules, self.language.preludes
        has_errors = self.root.has_error
        around: list[tuple[int, str]] = []  # where each ends, and its kind
        for node in sorted(self.nodes, key=lambda node: (node.start_byte, -node.end_byte)):
            while around and around[-1][0] <= node.start_byte:
                around.pop()
            result = rules[node.type](node, around[-1][1] if around else "") or []
            for declared in result if isinstance(result, list) else [result]:
                name = declared.text or _unescaped(text_of(declared.name))
                if declared.role is Role.LABEL:
                    name = name[:_LONGEST_NAME]
                if not (declared.name and name) or len(name) > _LONGEST_NAME or "\n" in name:
                    continue
                first, last = declared.first or node, declared.last or node
                nests = declared.role not in _UNNESTED and not _is_chained(node)
                if nests:
                    around.append((last.end_byte, declared.kind))
                while preludes and (before := first.prev_sibling) and before.type in preludes:
                    first = before
                yield _Span(
                    declared,
                    name,
                    (first.start_point[0], first.start_byte),
                    (_last_row(last), last.end_byte),
                    declared.name.start_point[0],
                    qualifies=nests and declared.kind != "typedef",
                    has_error=node.has_error,
                    is_stub=declared.kind in ("function", "method") and is_stub(node),
                    may_be_misread=has_errors
                    and declared.kind in CALLABLE_KINDS
                    and _is_beside_error(node, declared.name),
                )

    def _qualified(self, spans: list[_Span], first_line: int) -> Iterator[Entry]:
        around: list[tuple[_Span, str]] = []  # with their qualified names
        fields: set[str] = set()
        for span in spans:
            while around and around[-1][0].end <= span.start:
                around.pop()
            declared, kind = span.declared, span.declared.kind
            outer, prefix = next((o for o in reversed(around) if _owns(o[0], span)), (None, ""))
            in_label = outer and outer.declared.role is Role.LABEL
            parts = filter(None, (prefix, declared.owner, declared.title or span.name))
            separator = " > " if in_label else self.language.separator
            qualified = declared.qualified_name or separator.join(parts)
            in_type = outer and outer.declared.kind in _TYPE_KINDS
            if kind == "function" and (declared.owner or in_type):
                kind = "method"
            if declared.in_constructor and (not outer or qualified in fields):
                continue  # only the first assignment declares it
            if kind == "field":
                fields.add(qualified)
            if span.qualifies:
                around.append((span, qualified))
            start, end, row = span.start[0], span.end[0], span.name_row
            lines = (first_line + start, first_line + end, first_line + row)
            yield Entry(
                span.name,
                qualified,
                kind,
                *lines,
                declared.role,
                bases=declared.bases,
                is_stub=span.is_stub,
            )


def _owns(outer: _Span, inner: _Span) -> bool:
    if outer.start == inner.start:  # names that are declared together
        return False
    if outer.declared.role is Role.LABEL:
        return inner.declared.role is Role.LABEL
    return not (inner.declared.in_constructor and outer.declared.kind in CALLABLE_KINDS)


def _with_extensions(entries: list[Entry]) -> list[Entry]:
    """An extension is no symbol, but what it implements counts among its type's bases."""
    added: dict[str, tuple[str, ...]] = {}
    for entry in entries:
        if entry.kind == "extension":
            added[entry.name] = added.get(entry.name, ()) + entry.bases
    if not added:
        return entries
    for entry in entries:
        if entry.name in added and entry.kind in _TYPE_KINDS:
            entry.bases = tuple(dict.fromkeys(entry.bases + added[entry.name]))
    return [entry for entry in entries if entry.kind != "extension"]


def _unescaped(name: str) -> str:
    """Without the marks that let a keyword be a name: backticks, Rust's `r#` and C#'s `@`."""
    return name.strip("`").removeprefix("r#").removeprefix("@")


def _is_chained(node: Node) -> bool:
    """Whether it is the `a =` of `a = b = value`."""
    value = node.child_by_field_name("right") or node.child_by_field_name("value")
    return value is not None and value.type in _ASSIGNMENTS


def _is_beside_error(node: Node, name: Node) -> bool:
    """Whether the grammar lost its way right before the name, so that it may be anything."""
    before = node.prev_sibling
    if before and before.is_error and before.end_point[0] == node.start_point[0]:
        return True
    return node.has_error and any(
        child.is_error and child.end_byte <= name.start_byte for child in node.children
    )


def _recovered(spans: list[_Span], layout: Layout, unparsed: list[Node]) -> list[_Span]:
    """Drops what errors made up, mends the ends that they broke, and adds what they hid."""
    spans = [span for span in spans if not span.may_be_misread or span.name_row in layout.heads]
    known: set[int] = set()
    for span in spans:
        if span.declared.role is Role.FIELD:
            continue
        known.update(range(span.start[0], span.name_row + 1))
        # A definition that lacks a brace takes that of the block around it.
        took_brace = layout.depth(span.end[0]) < layout.depth(span.name_row)
        if (span.has_error or took_brace) and span.declared.role is not Role.SCOPE:
            last, is_sure = layout.extent(span.name_row)
            if is_sure or last > span.end[0]:
                span.end = (last, sys.maxsize)
    rows = {row for node in unparsed for row in range(node.start_point[0], node.end_point[0] + 1)}
    for row, (written, kind) in layout.heads.items():
        if row in rows and row not in known and "$" not in written[:1]:
            owner, _, name = written.rpartition("::")
            end = (layout.extent(row)[0], sys.maxsize)
            spans.append(_Span(Declaration(None, kind, owner=owner), name, (row, 0), end, row))
    return spans


def _last_row(node: Node) -> int:
    row, column = node.end_point
    return row if column else max(row - 1, node.start_point[0])
