"""Go."""

from ..entries import Role
from ..language import Language
from ..line_rules import PARENS, SLASH_INLINE, STAR_COMMENT, UNINDENTED, Block, LineRule, LineRules
from ..nodes import (
    CALLABLE_KINDS,
    Declaration,
    Node,
    NodeRule,
    callback_argument,
    child_of_type,
    children_of_type,
    field,
    function,
    in_unclosed_block,
    named,
    text_of,
    type_names,
)

_KINDS = {"struct_type": "struct", "interface_type": "interface"}


def _method(node: Node, outer: str) -> Declaration:
    found = function(node, outer)
    receiver = text_of(node.child_by_field_name("receiver")).partition("[")[0]
    found.owner = "".join(receiver.replace("*", " ").strip("()").split()[-1:])
    return found


def _type(node: Node, _: str) -> Declaration:
    of = node.child_by_field_name("type")
    fields = children_of_type(child_of_type(of, "field_declaration_list"), "field_declaration")
    embedded = [each for each in fields if not each.child_by_field_name("name")]
    # An element with several types is a constraint, and brings no methods.
    embedded += [each for each in children_of_type(of, "type_elem") if each.named_child_count == 1]
    kind = _KINDS.get(of.type if of else "", "type")
    return Declaration(node.child_by_field_name("name"), kind, bases=type_names(embedded))


def _fields(node: Node, outer: str) -> list[Declaration]:
    names = node.children_by_field_name("name") if outer not in CALLABLE_KINDS else []
    return [field(name) for name in names if name.is_named and name.text != b"_"]


def _values(kind: str) -> NodeRule:
    def rule(node: Node, outer: str) -> list[Declaration]:
        names = [name for name in node.children_by_field_name("name") if name.is_named]
        values = node.child_by_field_name("value")
        statement = node.parent
        while statement and not statement.type.endswith("_declaration"):
            statement = statement.parent
        if outer in CALLABLE_KINDS and not (statement and in_unclosed_block(statement)):
            return []
        if values and [value.type for value in values.named_children] == ["func_literal"]:
            return [Declaration(name, "function") for name in names]
        return [Declaration(name, kind, Role.VALUE) for name in names if name.text != b"_"]

    return rule


def _element(node: Node, outer: str) -> Declaration | None:
    return function(node, outer) if outer == "interface" else None


_UNCALLED = r"(?:[^\n]*?\{(?=\r?\n).*?\n\}|[^\n]*\})(?=\r?\n)"

LANGUAGE = Language(
    "Go",
    ".go",
    grammar="tree_sitter_go",
    node_rules={
        "function_declaration": function,
        "method_declaration": _method,
        "method_elem": _element,
        "type_spec": _type,
        "type_alias": named("type"),
        "field_declaration": _fields,
        "const_spec": _values("constant"),
        "var_spec": _values("variable"),
        "func_literal": callback_argument,
    },
    line_rules=LineRules(
        (
            LineRule(r"type\s++\w"),
            LineRule(
                rf"{UNINDENTED}func\s*+(?:\([^)]*+\)\s*+)?+\w++(?=[(\[])",
                tail=rf"(?:{PARENS}|(?:interface|struct)\{{\}}|[^\n{{(/])*+\{{",
            ),
            LineRule(rf"{UNINDENTED}var\s++\w++\s*+=\s*+(?=func\()", tail=_UNCALLED),
            LineRule(r"(?<=^\t)\w++\s++(?:struct|interface)\s*+\{", within=r"type\s*+\("),
        ),
        (STAR_COMMENT, Block("`", "`")),
        SLASH_INLINE,
    ),
)
