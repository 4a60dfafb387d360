"""From a tree-sitter parse to entries, by one language's table of node types."""

import re
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module

import msgspec
from tree_sitter import Language, Node, Parser, Query, QueryCursor

from ..cancel import Budget
from . import grammar
from .entries import OUT_OF_TIME, Entry, NoOutlineError, Role
from .recovery import Layout

_READ_BYTES = 8 * 1024  # a longer text is parsed in a way that can be stopped
_LONGEST_NAME = 200
_CONFLICT_MARKER = re.compile(rb"^(?:(?:<{7}|\|{7}|>{7}) .*|={7}\r?$)", re.MULTILINE)
_DEFINING_WORD = re.compile(rb"\n\s*(?:pub\b|(?:\w+ )*(?:fn|struct|enum|type|trait|mod) )")

CALLABLE_KINDS = ("function", "method")
_TYPE_KINDS = ("class", "struct", "union", "interface", "trait", "enum", "object", "extension")


class Found(msgspec.Struct, gc=False):
    """What a rule makes of a node."""

    name: Node | None
    kind: str  # a "function" in a type becomes a "method"; an "extension" only qualifies names
    role: Role = Role.DEFINITION
    first: Node | None = None  # where it starts and ends, if not with the node
    last: Node | None = None
    owner: str = ""  # a qualifier that is written with the name, such as a receiver's type
    spelling: str = ""  # the name, if it is not the text of `name`
    qualified_name: str = ""  # if it is not made of the names around it


class _Span(msgspec.Struct, gc=False):
    found: Found
    name: str
    start: tuple[int, int]  # a row and a byte
    end: tuple[int, int]
    name_row: int
    is_broken: bool = False


# Takes the node, and the kind of the definition around it or "".
Rule = Callable[[Node, str], Found | list[Found] | None]


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def child_of_type(node: Node, *types: str) -> Node | None:
    return next((child for child in node.children if child.type in types), None)


def is_stranded(statement: Node) -> bool:
    """Whether it starts in the margin, and is inside a block only because that lacks its end."""
    return not statement.start_point[1] and bool(
        statement.parent and _is_unclosed(statement.parent)
    )


def _is_unclosed(block: Node) -> bool:
    return block.has_error or bool(block.parent and block.parent.has_error)


def named(kind: str, role: Role = Role.DEFINITION) -> Rule:
    return lambda node, _: Found(node.child_by_field_name("name"), kind, role)


def function(node: Node, _: str) -> Found:
    role = Role.DEFINITION if node.child_by_field_name("body") else Role.SIGNATURE
    return Found(node.child_by_field_name("name"), "function", role)


@dataclass(frozen=True)
class Syntax:
    package: str  # the grammar's wheel
    rules: Mapping[str, Rule]  # by node type
    separator: str = "."
    entry_point: str = "language"
    preludes: tuple[str, ...] = ()  # nodes that belong to the definition after them
    opaque: tuple[str, ...] = ()  # nodes whose insides the grammar does not parse

    @cached_property
    def _loaded(self) -> tuple[Language, Query]:
        try:
            language = Language(getattr(import_module(self.package), self.entry_point)())
            known = [kind for kind in self.rules if language.id_for_node_kind(kind, True)]
            source = f"[({') ('.join(known)})] @node"
            source += "".join(f" ({kind}) @opaque" for kind in self.opaque)
            return language, Query(language, source)
        except (ImportError, ValueError) as error:
            raise NoOutlineError(f"the grammar {self.package} cannot be loaded: {error}") from None

    def entries(
        self, text: bytes, first_line: int, line_rules: grammar.Language, budget: Budget
    ) -> list[Entry]:
        text = _CONFLICT_MARKER.sub(b"", text)  # in the margin, one would end every block
        root, captures = _parse(*self._loaded, text, budget)
        spans = list(self._spans(captures.get("node", [])))
        unparsed = [node for node in captures.get("opaque", []) if _may_hold_definitions(node)]
        if root.has_error or unparsed:
            _recover(spans, Layout(text, line_rules), [root] if root.has_error else unparsed)
        return list(self._qualified(spans, first_line))

    def _spans(self, nodes: list[Node]) -> Iterator[_Span]:
        around: list[tuple[int, str]] = []  # where each ends, and its kind
        for node in sorted(nodes, key=lambda node: (node.start_byte, -node.end_byte)):
            while around and around[-1][0] <= node.start_byte:
                around.pop()
            result = self.rules[node.type](node, around[-1][1] if around else "") or []
            for found in result if isinstance(result, list) else [result]:
                name = found.spelling or text_of(found.name)
                if not (found.name and name) or len(name) > _LONGEST_NAME or "\n" in name:
                    continue
                first, last = found.first or node, found.last or node
                if found.role is not Role.MEMBER:
                    around.append((last.end_byte, found.kind))
                while self.preludes and (before := first.prev_sibling):
                    if before.type not in self.preludes:
                        break
                    first = before
                end = (_last_row(last), last.end_byte)
                start = (first.start_point[0], first.start_byte)
                yield _Span(found, name, start, end, found.name.start_point[0], node.has_error)

    def _qualified(self, spans: list[_Span], first_line: int) -> Iterator[Entry]:
        around: list[tuple[_Span, str]] = []  # with their qualified names
        for span in spans:
            while around and around[-1][0].end <= span.start:
                around.pop()
            found, kind = span.found, span.found.kind
            # Names that are declared together do not qualify each other.
            outers = (outer for outer in reversed(around) if outer[0].start != span.start)
            outer, prefix = next(outers, (None, ""))
            parts = filter(None, (prefix, found.owner, span.name))
            qualified = found.qualified_name or self.separator.join(parts)
            if kind == "function" and (found.owner or (outer and outer.found.kind in _TYPE_KINDS)):
                kind = "method"
            if kind != "typedef" and found.role is not Role.MEMBER:
                around.append((span, qualified))
            if kind != "extension":
                start, end, row = span.start[0], span.end[0], span.name_row
                lines = (first_line + start, first_line + end, first_line + row)
                yield Entry(span.name, qualified, kind, *lines, found.role)


def _may_hold_definitions(node: Node) -> bool:
    return _DEFINING_WORD.search(node.text or b"") is not None


def _recover(spans: list[_Span], layout: Layout, doubtful: list[Node]) -> None:
    """Mends the ends of broken definitions, and adds those that the parser passed over."""
    known: set[int] = set()
    for span in spans:
        known.update(range(span.start[0], span.name_row + 1))
        # A definition that lacks a brace takes that of the block around it.
        took_brace = layout.depth(span.end[0]) < layout.depth(span.name_row)
        if (span.is_broken or took_brace) and span.found.role is not Role.SCOPE:
            last, is_sure = layout.extent(span.name_row)
            if is_sure or last > span.end[0]:
                span.end = (last, sys.maxsize)
    rows = {row for node in doubtful for row in range(node.start_point[0], node.end_point[0] + 1)}
    for row, (written, kind) in layout.heads.items():
        if row in rows and row not in known and "$" not in written[:1]:
            owner, _, name = written.rpartition("::")
            end = (layout.extent(row)[0], sys.maxsize)
            spans.append(_Span(Found(None, kind, owner=owner), name, (row, 0), end, row))
    spans.sort(key=lambda span: span.start)


def _last_row(node: Node) -> int:
    row, column = node.end_point
    return row if column else max(row - 1, node.start_point[0])


def _parse(
    language: Language, query: Query, text: bytes, budget: Budget
) -> tuple[Node, dict[str, list[Node]]]:
    """The binding lets other threads run meanwhile, so each parse has a parser of its own."""
    parser, cursor = Parser(language), QueryCursor(query)
    if len(text) <= _READ_BYTES:
        root = parser.parse(text).root_node
        return root, cursor.captures(root)

    def should_stop(*_: object) -> bool:
        left = budget.seconds_left()
        return budget.cancel.cancelled or (left is not None and left <= 0)

    def read(offset: int, _: object) -> bytes:
        return text[offset : offset + _READ_BYTES]

    with suppress(ValueError):  # how a stopped parse ends
        root = parser.parse(read, progress_callback=should_stop).root_node
        captures = cursor.captures(root, progress_callback=should_stop)
        if not should_stop():
            return root, captures
    budget.cancel.check()
    raise NoOutlineError(OUT_OF_TIME)
