"""Kotlin."""

import re

from ..entries import Role
from ..language import Language
from ..line_rules import (
    ANNOTATIONS,
    GAP,
    PARENS,
    SLASH_INLINE,
    STAR_COMMENT,
    Block,
    LineRule,
    LineRules,
    modifiers,
)
from ..nodes import (
    CALLABLE_KINDS,
    Declaration,
    Node,
    by_keyword,
    child_of_type,
    children_of_type,
    first_child,
    labelled,
    modifiers_of,
    named,
    property_of,
    text_of,
    type_names,
)
from ..worker.reading import Reading


def _bases(node: Node) -> list[Node]:
    return children_of_type(child_of_type(node, "delegation_specifiers"))


def _class(node: Node, _: str) -> Declaration:
    kind = "interface" if child_of_type(node, "interface") else "class"
    kind = "enum" if "enum" in modifiers_of(node) else kind
    return Declaration(node.child_by_field_name("name"), kind, bases=type_names(_bases(node)))


def _function(node: Node, _: str) -> Declaration:
    name = node.child_by_field_name("name")
    role = Role.DEFINITION if child_of_type(node, "function_body") else Role.SIGNATURE
    receiver = child_of_type(node, "user_type", "nullable_type")
    is_extension = receiver and name and receiver.end_byte <= name.start_byte
    owner = text_of(receiver).partition("<")[0].rstrip("?") if is_extension else ""
    return Declaration(name, "function", role, owner=owner)


def _annotation_class(node: Node, _: str) -> Declaration | None:
    """Below an annotation, the grammar can take `annotation class A` for an infix call."""
    if not (node.text or b"").startswith(b"annotation class "):
        return None
    first = node
    while first.parent and first.parent.type == "annotated_expression":
        first = first.parent
    return Declaration(node.children[-1], "class", first=first)


def _companion(node: Node, _: str) -> Declaration:
    name, bases = node.child_by_field_name("name"), type_names(_bases(node))
    keyword = child_of_type(node, "object")
    return Declaration(name or keyword, "object", text="" if name else "Companion", bases=bases)


def _property(node: Node, outer: str) -> Declaration | None:
    return property_of(
        child_of_type(child_of_type(node, "variable_declaration"), "identifier"),
        outer,
        is_constant="const" in modifiers_of(node) or bool(not outer and child_of_type(node, "val")),
        has_code=bool(
            child_of_type(node, "getter", "setter", "property_delegate", "lambda_literal")
        ),
    )


def _parameter(node: Node, _: str) -> Declaration | None:
    name = child_of_type(node, "identifier")
    return Declaration(name, "property", Role.FIELD) if child_of_type(node, "val", "var") else None


def _trailing_lambda(code: Node, outer: str) -> Declaration | None:
    call, whole = code.prev_named_sibling, code.parent
    if not (call and whole):
        return None
    if call.type == "string_literal":  # Kotest's `"adds a line" { ... }`
        return labelled("test", call, code, whole)
    string = child_of_type(child_of_type(call, "value_arguments"), "value_argument")
    callee = text_of(first_child(call)) if string else ""
    return string and labelled(callee, string, code, whole, only_known=outer in CALLABLE_KINDS)


def _read(text: bytes) -> Reading:
    from ..worker.syntax import Tree

    tree = Tree(LANGUAGE, text)
    if tree.root.has_error:
        # The grammar wants a semicolon after a member, if the class ends on the same line.
        ended = Tree(LANGUAGE, re.sub(rb"(?<=[^\s{;]) \}", b"; }", text))
        tree = min(tree, ended, key=lambda each: each.error_bytes)
    return tree.repaired().reading()


_PREFIX = ANNOTATIONS + modifiers(
    "public private protected internal open abstract final override sealed data enum annotation"
    " inner value inline suspend operator infix tailrec actual expect companion"
)

LANGUAGE = Language(
    "Kotlin",
    ".kt .kts",
    shebangs="kotlin",
    grammar="tree_sitter_kotlin",
    node_rules={
        "class_declaration": _class,
        "infix_expression": _annotation_class,
        "object_declaration": named("object", bases=_bases),
        "companion_object": _companion,
        "function_declaration": _function,
        "secondary_constructor": by_keyword("constructor", "method"),
        "type_alias": by_keyword("identifier", "type"),
        "enum_entry": by_keyword("identifier", "constant", Role.MEMBER),
        "property_declaration": _property,
        "class_parameter": _parameter,
        "annotated_lambda": _trailing_lambda,
    },
    read=_read,
    line_rules=LineRules(
        (
            LineRule(
                rf"{_PREFIX}(?:(?:class|(?:fun\s++)?+interface|typealias|object)\s++[\w`]"
                r"|(?<=companion )object\b)"
            ),
            LineRule(
                rf"{_PREFIX}(?:fun\s[^(]++|constructor\s*+)(?=\()",
                tail=rf"{PARENS}(?:{PARENS}|[^\n{{=(/])*+{GAP}(?:[{{=]|where\b|(?<=\)))",
            ),
        ),
        (STAR_COMMENT, Block('"""', '"""')),
        SLASH_INLINE,
    ),
)
