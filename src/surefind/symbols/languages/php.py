"""PHP."""

from ..entries import Role
from ..language import Language
from ..line_rules import (
    BRACE_FIRST,
    HASH_COMMENT,
    PARENS,
    SLASH_INLINE,
    STAR_COMMENT,
    LineRule,
    LineRules,
    here_document,
    modifiers,
)
from ..nodes import (
    Declaration,
    Node,
    by_keyword,
    callback_argument,
    child_of_type,
    children_of_type,
    field,
    function,
    named,
    text_of,
)


def _bases(node: Node) -> list[Node]:
    clauses = children_of_type(node, "base_clause", "class_interface_clause")
    clauses += children_of_type(node.child_by_field_name("body"), "use_declaration")
    return [name for each in clauses for name in children_of_type(each, "name", "qualified_name")]


def _property(node: Node, _: str) -> Declaration:
    name = child_of_type(node.child_by_field_name("name"), "name")
    return field(name, in_constructor=node.type == "property_promotion_parameter")


def _define(node: Node, _: str) -> Declaration | None:
    if text_of(node.child_by_field_name("function")) != "define":
        return None
    arguments = node.child_by_field_name("arguments")
    first = child_of_type(arguments, "argument") if arguments else None
    name = text_of(first).strip("'\"")
    return Declaration(first, "constant", Role.VALUE, text=name) if name.isidentifier() else None


LANGUAGE = Language(
    "PHP",
    ".php .phtml",
    shebangs="php",
    shared_suffixes=".inc .module .install .profile .theme .engine",  # Drupal's
    opening=b"<?php",
    grammar="tree_sitter_php:language_php",
    node_rules={
        "class_declaration": named("class", bases=_bases),
        "interface_declaration": named("interface", bases=_bases),
        "trait_declaration": named("trait", bases=_bases),
        "enum_declaration": named("enum", bases=_bases),
        "enum_case": named("constant", Role.MEMBER),
        "function_definition": function,
        "method_declaration": function,
        "const_element": by_keyword("name", "constant", Role.VALUE),
        "property_element": _property,
        "property_promotion_parameter": _property,
        "function_call_expression": _define,
        "anonymous_function": callback_argument,
        "arrow_function": callback_argument,
    },
    separator="::",
    line_rules=LineRules(
        (
            LineRule(
                rf"{modifiers('abstract final readonly')}(?:class|interface|trait|enum)\s++\w"
            ),
            LineRule(
                rf"{modifiers('public private protected static final')}function\s++&?\s*+\w++\s*+",
                tail=PARENS + BRACE_FIRST,
            ),
        ),
        (STAR_COMMENT, here_document("<<<", " *+")),
        (*SLASH_INLINE, HASH_COMMENT),
    ),
)
