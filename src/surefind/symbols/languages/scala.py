"""Scala."""

from msgspec.structs import replace

from ..entries import Role
from ..language import Language
from ..line_rules import (
    ANNOTATIONS,
    DOUBLE_QUOTED,
    PARENS,
    SLASH_COMMENT,
    STAR_COMMENT,
    Block,
    LineRule,
    LineRules,
)
from ..nodes import (
    CALLABLE_KINDS,
    Declaration,
    Node,
    NodeRule,
    child_of_type,
    children_of_type,
    function,
    labelled,
    last_code,
    named,
    property_of,
    text_of,
    type_names,
)


def _type(kind: str, role: Role = Role.DEFINITION) -> NodeRule:
    def rule(node: Node, _: str) -> Declaration:
        name, bases = node.child_by_field_name("name"), type_names(_bases(node))
        return Declaration(name, kind, role, last=last_code(node), bases=bases)

    return rule


def _function(node: Node, outer: str) -> Declaration:
    found = function(node, outer)
    found.last = last_code(node)
    return found


def _bases(node: Node) -> list[Node]:
    parts = children_of_type(node.child_by_field_name("extend"))
    return [part for part in parts if part.type != "arguments"]


def _value(node: Node, outer: str) -> list[Declaration]:
    pattern = node.child_by_field_name("pattern") or node.child_by_field_name("name")
    names = children_of_type(pattern, "identifier") or ([pattern] if pattern else [])
    is_constant = node.type == "val_definition" and outer in ("", "object")
    found = (
        property_of(name, outer, is_constant=is_constant, has_code=False)
        for name in names
        if name.type.endswith("identifier") and _is_member(node)
    )
    return [replace(each, last=last_code(node)) for each in found if each]


def _is_member(node: Node) -> bool:
    return node.parent is not None and not node.parent.type.endswith(("block", "case_clause"))


def _call(node: Node, outer: str) -> Declaration | None:
    """`test("adds a line") { ... }`."""
    code, call = node.child_by_field_name("arguments"), node.child_by_field_name("function")
    if not (code and call and code.type != "arguments"):
        return None
    string = child_of_type(call.child_by_field_name("arguments"), "string")
    callee = text_of(call.child_by_field_name("function")) if string else ""
    return string and labelled(callee, string, code, node, only_known=outer in CALLABLE_KINDS)


def _infix(node: Node, _: str) -> Declaration | None:
    """ScalaTest's `"adds a line" in { ... }`, which may follow `it should`."""
    if text_of(node.child_by_field_name("operator")) not in ("in", "should", "when", "must"):
        return None
    left, code = node.child_by_field_name("left"), node.child_by_field_name("right")
    if not (left and code and code.type == "block"):
        return None
    return labelled("test", left.child_by_field_name("right") or left, code, node)


_PREFIX = ANNOTATIONS + (
    r"(?:(?:private|protected|override|final|sealed|abstract|implicit|case|inline|opaque|open)\b"
    r"(?:\[\w++\])?+\s++)*+"
)

LANGUAGE = Language(
    "Scala",
    ".scala .sc .sbt",
    shebangs="scala scala-cli",
    grammar="tree_sitter_scala",
    node_rules={
        "class_definition": _type("class"),
        "trait_definition": _type("trait"),
        "object_definition": _type("object"),
        "package_object": _type("object"),
        "enum_definition": _type("enum"),
        "simple_enum_case": named("constant", Role.MEMBER),
        "full_enum_case": _type("class"),
        "given_definition": _type("object", Role.VALUE),
        "type_definition": named("type"),
        "function_definition": _function,
        "function_declaration": _function,
        **dict.fromkeys(
            ("val_definition", "var_definition", "val_declaration", "var_declaration"), _value
        ),
        "class_parameter": named("property", Role.FIELD),
        "call_expression": _call,
        "infix_expression": _infix,
    },
    line_rules=LineRules(
        (
            LineRule(rf"{_PREFIX}(?:class|trait|object|enum|type)\s++\w"),
            LineRule(
                rf"{_PREFIX}def\s++\w++",
                tail=rf"(?:{PARENS}|=>|[^\n=({{])*+[={{]",
                kind="function",
            ),
        ),
        (STAR_COMMENT, Block('"""', '"""')),
        (SLASH_COMMENT, DOUBLE_QUOTED, r"'\\?.'"),
    ),
)
