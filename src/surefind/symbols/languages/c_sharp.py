"""C#."""

from ..entries import Role
from ..language import Language
from ..line_rules import SLASH_INLINE, STAR_COMMENT, Block, LineRules
from ..nodes import (
    Declaration,
    Node,
    by_keyword,
    callback_argument,
    child_of_type,
    children_of_type,
    function,
    modifiers_of,
    named,
    text_of,
    type_names,
)
from .java import JAVA_RULES, parameter_fields, variables


def _bases(node: Node) -> list[Node]:
    return children_of_type(child_of_type(node, "base_list"))


def _record(node: Node, _: str) -> list[Declaration]:
    record = Declaration(node.child_by_field_name("name"), "class", bases=type_names(_bases(node)))
    return [record, *parameter_fields(child_of_type(node, "parameter_list"))]


def _field(node: Node, _: str) -> list[Declaration]:
    words = modifiers_of(node)
    is_constant = "const" in words or {"static", "readonly"} <= words
    return variables(child_of_type(node, "variable_declaration"), is_constant=is_constant)


def _operator(node: Node, outer: str) -> Declaration:
    found = function(node, outer)
    found.name = node.child_by_field_name("operator") or node.child_by_field_name("type")
    found.text = f"operator {text_of(found.name)}"
    return found


def _destructor(node: Node, outer: str) -> Declaration:
    found = function(node, outer)
    found.text = f"~{text_of(found.name)}"
    return found


def _file_namespace(node: Node, _: str) -> Declaration:
    return Declaration(node.child_by_field_name("name"), "namespace", Role.SCOPE, last=node.parent)


LANGUAGE = Language(
    "C#",
    ".cs .csx",
    grammar="tree_sitter_c_sharp",
    node_rules={
        "namespace_declaration": named("namespace", Role.SCOPE),
        "file_scoped_namespace_declaration": _file_namespace,
        "class_declaration": named("class", bases=_bases),
        "record_declaration": _record,
        "struct_declaration": named("struct", bases=_bases),
        "interface_declaration": named("interface", bases=_bases),
        "enum_declaration": named("enum"),
        "enum_member_declaration": named("constant", Role.MEMBER),
        "delegate_declaration": named("type"),
        "method_declaration": function,
        "constructor_declaration": function,
        "local_function_statement": function,
        "destructor_declaration": _destructor,
        "operator_declaration": _operator,
        "conversion_operator_declaration": _operator,
        "property_declaration": named("property", Role.VALUE),
        "event_declaration": named("property", Role.VALUE),
        "indexer_declaration": by_keyword("this", "property", Role.VALUE),
        "field_declaration": _field,
        "event_field_declaration": _field,
        "lambda_expression": callback_argument,
    },
    line_rules=LineRules(
        JAVA_RULES,
        (STAR_COMMENT, Block('"""', '"""'), Block('@"', None, r'@"(?:[^"]++|"")*+(?:"|\Z)')),
        SLASH_INLINE,
    ),
)
