"""Lua."""

from ..entries import Role
from ..language import Language
from ..line_rules import DOUBLE_QUOTED, SINGLE_QUOTED, Block, LineRule, LineRules
from ..nodes import (
    Declaration,
    Node,
    callback_argument,
    child_of_type,
    children_of_type,
    field,
    text_of,
)


def _named_by(target: Node | None, kind: str, role: Role = Role.DEFINITION) -> Declaration:
    """Takes `a.b.c` and `a.b:c` apart."""
    if not (target and (table := target.child_by_field_name("table"))):
        return Declaration(target, kind, role)
    name = target.child_by_field_name("field") or target.child_by_field_name("method")
    if target.type == "bracket_index_expression" and name and name.type != "string":
        name = None  # it is computed
    owner = ".".join(p for p in text_of(table).split(".") if p.isidentifier() and p != "self")
    return Declaration(name, kind, role, owner=owner, text=text_of(name).strip("'\""))


def _in_function(node: Node | None) -> bool:
    while node and node.type != "function_definition":
        node = node.parent
    return node is not None


def _assignment(node: Node, outer: str) -> list[Declaration]:
    targets = children_of_type(child_of_type(node, "variable_list"))
    values = children_of_type(child_of_type(node, "expression_list"))
    found = []
    for target, value in zip(targets, values, strict=False):
        if value.type == "function_definition":
            found.append(_named_by(target, "function"))
        elif outer or target.type == "bracket_index_expression" or _in_function(node):
            continue
        elif not text_of(value).startswith("require"):
            is_constant = (
                text_of(target).rpartition(".")[2].isupper() and value.type != "table_constructor"
            )
            role = Role.VALUE if is_constant or value.type == "table_constructor" else Role.MEMBER
            found.append(_named_by(target, "constant" if is_constant else "variable", role))
    return found


def _field(node: Node, outer: str) -> Declaration | None:
    name, value = node.child_by_field_name("name"), node.child_by_field_name("value")
    if name and name.type != "string" and child_of_type(node, "["):
        return None
    if value and value.type == "function_definition":
        return Declaration(name, "function", text=text_of(name).strip("'\""))
    # Only those of a named table itself, and not of the tables inside it.
    holder = node.parent.parent if node.parent else None
    is_own = outer == "variable" and holder and holder.type == "expression_list"
    return field(name) if is_own and name and name.type == "identifier" else None


LANGUAGE = Language(
    "Lua",
    ".lua",
    shebangs="lua luajit",
    grammar="tree_sitter_lua",
    node_rules={
        "function_declaration": lambda node, _: _named_by(
            node.child_by_field_name("name"), "function"
        ),
        "assignment_statement": _assignment,
        "field": _field,
        "function_definition": callback_argument,
    },
    line_rules=LineRules(
        (
            LineRule(r"(?:local\s++)?+function\s++[\w.:]++", kind="function"),
            LineRule(r"(?:local\s++)?+[\w.]++(?=\s*+=\s*+function\b)", kind="function"),
        ),
        (Block("--[[", "]]"), Block("[[", "]]"), Block("[=[", "]=]")),
        (r"--[^\n]*+", DOUBLE_QUOTED, SINGLE_QUOTED),
    ),
)
