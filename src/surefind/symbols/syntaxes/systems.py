"""Go and Rust."""

from tree_sitter import Node

from ..entries import Role
from ..syntax import CALLABLE_KINDS, Found, Rule, Syntax, function, is_stranded, named, text_of

_GO_KINDS = {"struct_type": "struct", "interface_type": "interface"}


def _go_method(node: Node, outer: str) -> Found:
    found = function(node, outer)
    receiver = text_of(node.child_by_field_name("receiver")).partition("[")[0]
    found.owner = "".join(receiver.replace("*", " ").strip("()").split()[-1:])
    return found


def _go_type(node: Node, _: str) -> Found:
    of = node.child_by_field_name("type")
    return Found(node.child_by_field_name("name"), _GO_KINDS.get(of.type if of else "", "type"))


def _go_values(kind: str) -> Rule:
    def rule(node: Node, outer: str) -> list[Found]:
        names = [name for name in node.children_by_field_name("name") if name.is_named]
        values = node.child_by_field_name("value")
        statement = node.parent
        while statement and not statement.type.endswith("_declaration"):
            statement = statement.parent
        if outer in CALLABLE_KINDS and not (statement and is_stranded(statement)):
            return []
        if values and [value.type for value in values.named_children] == ["func_literal"]:
            return [Found(name, "function") for name in names]
        return [Found(name, kind, Role.VALUE) for name in names if name.text != b"_"]

    return rule


def _go_element(node: Node, outer: str) -> Found | None:
    return function(node, outer) if outer == "interface" else None


GO = Syntax(
    "tree_sitter_go",
    {
        "function_declaration": function,
        "method_declaration": _go_method,
        "method_elem": _go_element,
        "type_spec": _go_type,
        "type_alias": named("type"),
        "const_spec": _go_values("constant"),
        "var_spec": _go_values("variable"),
    },
)


def _rust_impl(node: Node, _: str) -> Found:
    of = node.child_by_field_name("type")
    while of and (inner := of.child_by_field_name("type") or of.child_by_field_name("name")):
        of = inner
    return Found(of, "extension")


def _rust_module(node: Node, _: str) -> Found:
    role = Role.DEFINITION if node.child_by_field_name("body") else Role.PROTOTYPE
    return Found(node.child_by_field_name("name"), "module", role)


RUST = Syntax(
    "tree_sitter_rust",
    {
        "function_item": function,
        "function_signature_item": function,
        "struct_item": named("struct"),
        "enum_item": named("enum"),
        "enum_variant": named("constant", Role.MEMBER),
        "union_item": named("union"),
        "trait_item": named("trait"),
        "type_item": named("type"),
        "associated_type": named("type", Role.SIGNATURE),
        "const_item": named("constant", Role.VALUE),
        "static_item": named("constant", Role.VALUE),
        "macro_definition": named("macro"),
        "mod_item": _rust_module,
        "impl_item": _rust_impl,
    },
    "::",
    preludes=("attribute_item",),
    # The grammar leaves the arguments of a macro, such as `cfg_if!`, unparsed.
    opaque=("macro_invocation", "macro_definition"),
)
