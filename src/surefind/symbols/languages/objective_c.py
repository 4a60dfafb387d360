"""Objective-C, as `skeleton` leaves it."""

import re

from ..entries import Entry, Role
from ..language import Language
from ..line_rules import (
    PARENS,
    SLASH_INLINE,
    STAR_COMMENT,
    UNINDENTED,
    LineRule,
    LineRules,
)
from ..nodes import (
    Declaration,
    Node,
    NodeRule,
    child_of_type,
    children_of_type,
    text_of,
    type_names,
)
from .c import C_FUNCTION, C_RULES, NODE_RULES, name_in

_ENUM_MACRO = rb"typedef\s+(?:NS|CF)_(?:\w*ENUM|OPTIONS)\s*\([^(),]*,\s*(\w+)\s*\)"
# Apple's macros for availability and the like, which the grammar knows only in some places.
_ATTRIBUTE_MACRO = (
    rb"(?<![\w#])(?<!define )(?:(?:NS|CF|API|UI|OBJC|FOUNDATION|UIKIT)_[A-Z_\d]+|__deprecated\w*"
    rb"|[A-Z_]*(?:DEPRECATED|AVAILABLE)[A-Z_]*)\b(?:\((?:[^()\n]|\([^()\n]*\))*\))?"
)


def _class(node: Node, _: str) -> Declaration:
    protocols = children_of_type(node, "parameterized_arguments", "protocol_reference_list")
    bases = [
        node.child_by_field_name("superclass"),
        *children_of_type(protocols[-1] if protocols else None),
    ]
    kind = "interface" if node.type == "protocol_declaration" else "class"
    is_category = child_of_type(node, "(") is not None
    name = child_of_type(node, "identifier")
    return Declaration(name, "extension" if is_category else kind, bases=type_names(bases))


def _method(node: Node, _: str) -> Declaration:
    """Its name is the first word of the selector, and the qualified name has all of them."""
    words = children_of_type(node, "identifier")
    has_parameters = child_of_type(node, "method_parameter") is not None
    selector = "".join(f"{text_of(word)}:" for word in words) if has_parameters else ""
    role = Role.DEFINITION if node.type == "method_definition" else Role.SIGNATURE
    return Declaration(words[0] if words else None, "method", role, title=selector)


def _members(kind: str, role: Role) -> NodeRule:
    def rule(node: Node, _: str) -> list[Declaration]:
        declarators = children_of_type(
            child_of_type(node, "struct_declaration"), "struct_declarator"
        )
        return [Declaration(name_in(each)[0], kind, role) for each in declarators]

    return rule


def _read(text: bytes) -> list[Entry]:
    from ..sections import Section

    text = re.sub(
        _ENUM_MACRO, lambda found: b"enum " + found[1] + b"\n" * found[0].count(b"\n"), text
    )
    text = re.sub(rb"\b\w+_(?:EXTERN|EXPORT)\b(?= \w)(?<!define )", b"extern", text)
    return Section(LANGUAGE, re.sub(_ATTRIBUTE_MACRO, b"", text)).entries()


OBJECTIVE_C_RULES = (
    LineRule(r"@(?:interface|implementation)\s++\w++(?!\s*+\()", kind="class"),
    LineRule(r"@protocol\s++\w++(?!\s*+[;,])", kind="interface"),
    LineRule(rf"{UNINDENTED}[-+]\s*+{PARENS}\s*+\w++", tail=r"[^;{}]*+;?+\s*+\{", kind="method"),
)

LANGUAGE = Language(
    "Objective-C",
    ".m .mm",
    grammar="tree_sitter_objc",
    node_rules={
        **NODE_RULES,
        "class_interface": _class,
        "class_implementation": _class,
        "protocol_declaration": _class,
        "method_declaration": _method,
        "method_definition": _method,
        "property_declaration": _members("property", Role.VALUE),
        "instance_variable": _members("field", Role.FIELD),
    },
    read=_read,
    line_rules=LineRules((*OBJECTIVE_C_RULES, *C_RULES, C_FUNCTION), (STAR_COMMENT,), SLASH_INLINE),
)
