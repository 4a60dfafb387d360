"""Rust."""

from ..entries import Role
from ..language import Language
from ..line_rules import (
    ANGLES,
    COMMENT,
    PARENS,
    SLASH_COMMENT,
    STAR_COMMENT,
    Block,
    LineRule,
    LineRules,
    quoted,
)
from ..nodes import (
    Declaration,
    Node,
    callback_argument,
    child_of_type,
    children_of_type,
    function,
    named,
    text_of,
    type_names,
)


def _impl(node: Node, _: str) -> Declaration:
    of = node.child_by_field_name("type")
    while of and (inner := of.child_by_field_name("type") or of.child_by_field_name("name")):
        of = inner
    traits = [] if child_of_type(node, "!") else [node.child_by_field_name("trait")]
    return Declaration(of, "extension", bases=type_names(traits))


def _module(node: Node, _: str) -> Declaration:
    role = Role.DEFINITION if node.child_by_field_name("body") else Role.PROTOTYPE
    return Declaration(node.child_by_field_name("name"), "module", role)


def _field(node: Node, _: str) -> Declaration:
    """A field of an enum's variant is qualified by the variant too."""
    holder = node.parent.parent if node.parent else None
    variant = (
        holder.child_by_field_name("name") if holder and holder.type == "enum_variant" else None
    )
    return Declaration(
        node.child_by_field_name("name"), "field", Role.FIELD, owner=text_of(variant)
    )


_PREFIX = r"(?:#\[[^]]*+\]\s*+)*+(?:pub(?:\([^)]*+\))?+\s++)?+"
_QUALIFIERS = r'(?:(?:default|const|async|unsafe|safe|auto|extern|"[\w-]++")\s++)*+'

LANGUAGE = Language(
    "Rust",
    ".rs",
    shebangs="rust-script",
    grammar="tree_sitter_rust",
    node_rules={
        "function_item": function,
        "function_signature_item": function,
        "struct_item": named("struct"),
        "field_declaration": _field,
        "enum_item": named("enum"),
        "enum_variant": named("constant", Role.MEMBER),
        "union_item": named("union"),
        "trait_item": named(
            "trait", bases=lambda node: children_of_type(node.child_by_field_name("bounds"))
        ),
        "type_item": named("type"),
        "associated_type": named("type", Role.SIGNATURE),
        "const_item": named("constant", Role.VALUE),
        "static_item": named("constant", Role.VALUE),
        "macro_definition": named("macro"),
        "mod_item": _module,
        "impl_item": _impl,
        "closure_expression": callback_argument,
    },
    separator="::",
    preludes=("attribute_item",),
    # The grammar leaves the arguments of a macro, such as `cfg_if!`, unparsed.
    opaque=("macro_invocation", "macro_definition"),
    line_rules=LineRules(
        (
            LineRule(
                rf"{_PREFIX}{_QUALIFIERS}fn\s++[\w#]++",
                tail=rf"(?:[^;{{}}(\[/]++|{PARENS}|\[[^]]*+\]|{COMMENT})*+\{{",
            ),
            LineRule(
                rf"{_PREFIX}{_QUALIFIERS}(?:(?:struct|enum|union|trait|macro)\s++\w"
                r"|macro_rules!\s*+\w|mod\s++\w++\s*+(?:\{|$))"
            ),
            LineRule(rf"{_PREFIX}type\s++\w++", tail=rf"(?:{ANGLES})?+\s*+="),
        ),
        (STAR_COMMENT, Block('r#"', '"#'), quoted('"')),
        (SLASH_COMMENT, r"'\\?.'", r'r"[^"]*+(?:"|\Z)'),
    ),
)
