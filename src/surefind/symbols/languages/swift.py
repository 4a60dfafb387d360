"""Swift."""

from ..entries import Role
from ..language import Language
from ..line_rules import (
    ANGLES,
    ANNOTATIONS,
    DOUBLE_QUOTED,
    GAP,
    PARENS,
    SLASH_COMMENT,
    STAR_COMMENT,
    LineRule,
    LineRules,
    any_word,
    modifiers,
    quoted,
)
from ..nodes import (
    CALLABLE_KINDS,
    Declaration,
    Node,
    by_keyword,
    child_of_type,
    children_of_type,
    function,
    labelled,
    modifiers_of,
    named,
    property_of,
    text_of,
    type_names,
)


def _bases(node: Node) -> list[Node]:
    return children_of_type(node, "inheritance_specifier")


def _type(node: Node, _: str) -> Declaration:
    keyword = text_of(node.child_by_field_name("declaration_kind"))
    kind = "class" if keyword == "actor" else keyword
    return Declaration(node.child_by_field_name("name"), kind, bases=type_names(_bases(node)))


def _init(node: Node, outer: str) -> Declaration:
    return Declaration(child_of_type(node, "init"), "method", function(node, outer).role)


def _cases(node: Node, _: str) -> list[Declaration]:
    return [
        Declaration(name, "constant", Role.MEMBER) for name in node.children_by_field_name("name")
    ]


def _property(node: Node, outer: str) -> Declaration | None:
    is_let = text_of(child_of_type(node, "value_binding_pattern")) == "let"
    return property_of(
        node.child_by_field_name("name"),
        outer,
        is_constant=is_let and (not outer or "static" in modifiers_of(node)),
        has_code=bool(
            child_of_type(node, "computed_property", "willset_didset_block", "lambda_literal")
        ),
    )


def _required_property(node: Node, _: str) -> Declaration:
    name = child_of_type(node.child_by_field_name("name"), "simple_identifier")
    return Declaration(name, "property", Role.FIELD)


def _trailing_closure(code: Node, outer: str) -> Declaration | None:
    arguments, suffix = code.prev_named_sibling, code.parent
    if not (suffix and (string := child_of_type(arguments, "value_argument"))):
        return None
    callee = text_of(suffix.prev_named_sibling)
    return labelled(callee, string, code, suffix, only_known=outer in CALLABLE_KINDS)


_PREFIX = ANNOTATIONS + modifiers(
    "public private fileprivate internal package open final static override mutating nonmutating"
    r" required convenience indirect nonisolated dynamic prefix postfix class(?=\s+func)"
)

LANGUAGE = Language(
    "Swift",
    ".swift",
    shebangs="swift",
    grammar="tree_sitter_swift",
    node_rules={
        "class_declaration": _type,
        "protocol_declaration": named("interface", bases=_bases),
        "function_declaration": function,
        "protocol_function_declaration": function,
        "init_declaration": _init,
        "deinit_declaration": by_keyword("deinit", "method"),
        "subscript_declaration": by_keyword("subscript", "method"),
        "typealias_declaration": named("type"),
        "macro_declaration": by_keyword("simple_identifier", "macro"),
        "enum_entry": _cases,
        "property_declaration": _property,
        "protocol_property_declaration": _required_property,
        "lambda_literal": _trailing_closure,
    },
    line_rules=LineRules(
        (
            LineRule(
                rf"{_PREFIX}(?:func\s[^(]++|(?:init[?!]?+|subscript)(?:{ANGLES})?+\s*+)(?=\()",
                tail=rf"{PARENS}(?:{PARENS}|[^\n{{}}(/]|\n\s*+(?=->|where|throws|async))*+{GAP}\{{",
            ),
            LineRule(
                rf"{_PREFIX}(?:(?:class|struct|enum|protocol|actor|typealias|macro)\s++"
                rf"(?!{any_word('var let func')})[\w`]|deinit\s*+\{{)"
            ),
        ),
        (STAR_COMMENT, quoted('"""')),
        (SLASH_COMMENT, DOUBLE_QUOTED),
    ),
)
