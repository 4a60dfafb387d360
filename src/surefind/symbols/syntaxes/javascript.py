"""JavaScript and TypeScript."""

import re
from collections.abc import Iterator

from msgspec.structs import replace
from tree_sitter import Node

from ..entries import Role
from ..languages import JS_WRAPPERS
from ..syntax import Found, Rule, Syntax, function, is_stranded, named, text_of

_FUNCTIONS = ("arrow_function", "function_expression", "generator_function")
_TRANSPARENT = ("parenthesized_expression", "as_expression", "satisfies_expression")
_WRAPPER = re.compile(JS_WRAPPERS)
_IMPORT = re.compile(r"(?:\w+\()?require\(|(?:await )?import\(")
_NOT_OWNERS = ("this", "module", "exports", "prototype", "window", "globalThis")


def _kind_of(value: Node | None) -> str:
    """Whether a value is a "function" or a "class"."""
    while value and value.type in (*_TRANSPARENT, "assignment_expression"):
        value = value.child_by_field_name("right") or value.named_child(0)
    if not value:
        return ""
    if value.type == "call_expression":
        is_wrapper = _WRAPPER.fullmatch(text_of(value.child_by_field_name("function")))
        return "function" if is_wrapper else ""
    return "function" if value.type in _FUNCTIONS else "class" if value.type == "class" else ""


def _exported(node: Node) -> Node:
    parent = node.parent
    return parent if parent and parent.type == "export_statement" else node


def _key(name: Node | None, kind: str, role: Role = Role.DEFINITION) -> Found:
    return Found(name, kind, role, spelling=text_of(name).strip("'\""))


def _class(node: Node, _: str) -> Found:
    return Found(node.child_by_field_name("name"), "class", first=_exported(node))


def _expression(node: Node, _: str) -> Found | None:
    """A function or class that is a value. The rule of a name that it is bound to comes first."""
    kind, parent = _kind_of(node), node.parent
    if not parent:
        return None
    name = node.child_by_field_name("name")
    if not name and parent.type == "export_statement":
        return Found(node, kind, spelling="default")
    if not name or parent.type in ("variable_declarator", "pair", *_FIELDS):
        return None
    if parent.type == "assignment_expression" and _assignment(parent, ""):
        return None
    return Found(name, kind)


def _variable(node: Node, outer: str) -> Found | list[Found] | None:
    name, value = node.child_by_field_name("name"), node.child_by_field_name("value")
    statement = node.parent
    if not (name and statement):
        return None
    first = statement if statement.named_child(0) == node else node
    if name.type == "identifier" and (kind := _kind_of(value)):
        return Found(name, kind, first=first)
    block = _exported(statement).parent
    is_global = block and block.type in ("program", "ambient_declaration")
    if not (is_global or outer == "namespace" or is_stranded(_exported(statement))):
        return None
    if _IMPORT.match(text_of(value)):
        return None
    kind = "constant" if statement.child(0).type == "const" else "variable"
    if name.type != "identifier":
        return [Found(each, kind, Role.MEMBER, first) for each in _destructured(name)]
    is_outlined = kind == "constant" or (value and value.type == "object")
    return Found(name, kind, Role.VALUE if is_outlined else Role.MEMBER, first)


def _destructured(pattern: Node) -> Iterator[Node]:
    if pattern.type in ("identifier", "shorthand_property_identifier_pattern"):
        yield pattern
    elif pattern.type.endswith("pattern"):
        bound = pattern.child_by_field_name("value") or pattern.child_by_field_name("left")
        for child in [bound] if bound else pattern.named_children:
            yield from _destructured(child)


def _enumerators(node: Node, _: str) -> list[Found]:
    """Those with no value, which have no node of their own."""
    names = node.children_by_field_name("name")
    return [replace(_key(name, "constant", Role.MEMBER), first=name, last=name) for name in names]


def _assignment(node: Node, _: str) -> Found | None:
    target = node.child_by_field_name("left")
    if not (target and (kind := _kind_of(node.child_by_field_name("right")))):
        return None
    if target.type == "identifier":
        return Found(target, kind)
    if target.type == "subscript_expression":
        return Found(target, kind) if "\n" not in text_of(target) else None
    if text_of(target) == "module.exports":
        value = node.child_by_field_name("right")
        own = value.child_by_field_name("name") if value else None
        return Found(own, kind) if own else Found(target, kind, spelling="exports")
    path = text_of(target.child_by_field_name("object")).split(".")
    owner = ".".join(part for part in path if part not in _NOT_OWNERS and part.isidentifier())
    return Found(target.child_by_field_name("property"), kind, owner=owner)


def _pair(node: Node, _: str) -> Found | None:
    kind = _kind_of(node.child_by_field_name("value"))
    return _key(node.child_by_field_name("key"), kind) if kind else None


def _field(node: Node, _: str) -> Found | None:
    name = node.child_by_field_name("name") or node.child_by_field_name("property")
    if kind := _kind_of(node.child_by_field_name("value")):
        return _key(name, kind)
    is_constant = text_of(name).isupper() and any(c.type == "static" for c in node.children)
    return Found(name, "constant", Role.VALUE) if is_constant else None


def _method(role: Role) -> Rule:
    return lambda node, _: _key(node.child_by_field_name("name"), "method", role)


def _namespace(node: Node, _: str) -> Found:
    return _key(node.child_by_field_name("name"), "namespace")


_FIELDS = ("field_definition", "public_field_definition")
_RULES: dict[str, Rule] = {
    "function_declaration": function,
    "generator_function_declaration": function,
    "function_signature": function,
    "class_declaration": _class,
    "abstract_class_declaration": _class,
    **dict.fromkeys((*_FUNCTIONS, "class"), _expression),
    "method_definition": _method(Role.DEFINITION),
    "method_signature": _method(Role.SIGNATURE),
    "abstract_method_signature": _method(Role.SIGNATURE),
    "variable_declarator": _variable,
    "assignment_expression": _assignment,
    "pair": _pair,
    **dict.fromkeys(_FIELDS, _field),
    "interface_declaration": named("interface"),
    "enum_declaration": named("enum"),
    "enum_body": _enumerators,
    "enum_assignment": named("constant", Role.MEMBER),
    "type_alias_declaration": named("type"),
    "internal_module": _namespace,
    "module": _namespace,
}
_PRELUDES = ("decorator",)
JAVASCRIPT = Syntax("tree_sitter_javascript", _RULES, preludes=_PRELUDES)
TYPESCRIPT = Syntax("tree_sitter_typescript", _RULES, ".", "language_typescript", _PRELUDES)
TSX = Syntax("tree_sitter_typescript", _RULES, ".", "language_tsx", _PRELUDES)
