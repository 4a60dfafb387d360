"""Java. C# has the same line rules."""

from ..entries import Role
from ..language import Language
from ..line_rules import (
    ANGLES,
    ANNOTATIONS,
    GAP,
    NO_SEMICOLON,
    PARENS,
    SLASH_INLINE,
    STAR_COMMENT,
    LineRule,
    LineRules,
    any_word,
    modifiers,
    quoted,
)
from ..nodes import (
    Declaration,
    Node,
    callback_argument,
    child_of_type,
    children_of_type,
    field,
    function,
    modifiers_of,
    named,
    type_names,
)


def _bases(node: Node) -> list[Node]:
    lists = children_of_type(node, "super_interfaces", "extends_interfaces")
    interfaces = [each for of in lists for each in children_of_type(child_of_type(of, "type_list"))]
    return [*children_of_type(node.child_by_field_name("superclass")), *interfaces]


def _record(node: Node, _: str) -> list[Declaration]:
    record = Declaration(node.child_by_field_name("name"), "class", bases=type_names(_bases(node)))
    return [record, *parameter_fields(node.child_by_field_name("parameters"))]


def parameter_fields(parameters: Node | None) -> list[Declaration]:
    return [
        Declaration(each.child_by_field_name("name"), "field", Role.FIELD, each, each)
        for each in children_of_type(parameters)
    ]


def variables(declaration: Node | None, *, is_constant: bool) -> list[Declaration]:
    names = (
        each.child_by_field_name("name")
        for each in children_of_type(declaration, "variable_declarator")
    )
    return [
        Declaration(name, "constant", Role.VALUE) if is_constant else field(name) for name in names
    ]


def _field(node: Node, _: str) -> list[Declaration]:
    is_constant = node.type == "constant_declaration" or {"static", "final"} <= modifiers_of(node)
    return variables(node, is_constant=is_constant)


def _method(node: Node, outer: str) -> Declaration:
    found = function(node, outer)
    found.kind = "method"  # also in an anonymous class
    return found


_STATEMENT = any_word("return new throw else await yield case assert using in is as var")
_TYPE = rf"(?:(?:global::)?+[\w.]++(?:{ANGLES})?+|\([^()]*+\))[?*]?+(?: ?+\[,*+\]\??+)*+"
_MODIFIERS = modifiers(
    "public private protected internal static final abstract sealed non-sealed strictfp default"
    " synchronized native partial readonly ref unsafe virtual override async extern file"
)
_PREFIX = rf"{ANNOTATIONS}(?:(?:\[[^]]*+\]|/\*[^*]*+\*/)\s*+)*+{_MODIFIERS}"
_NAME = rf"(?:(?<=operator )[^\w\s(]++|[\w.]++(?:{ANGLES}\.\w++)?+)"
JAVA_RULES = (
    LineRule(rf"{_PREFIX}(?:class|@?interface|enum|record|struct|delegate)\s++(?!instanceof)\w"),
    LineRule(
        rf"(?=[^(]*+\()(?:{NO_SEMICOLON}|(?=.*=>))(?!{_STATEMENT}){_PREFIX}{ANNOTATIONS}"
        rf"(?:{ANGLES}\s*+)?+(?:(?:{_TYPE}\s++(?!\())++{_NAME}"
        rf"|~?[A-Z](?=\w*?[a-z]|(?<=[a-z] .))\w*+)(?:{ANGLES})?+\s*+(?=\()",
        tail=rf"{PARENS}{GAP}(?:\{{|=>|(?:throws|where)\b[^;{{=]*+[{{=]|:\s*+(?:base|this)\b)",
    ),
)

LANGUAGE = Language(
    "Java",
    ".java",
    grammar="tree_sitter_java",
    node_rules={
        "class_declaration": named("class", bases=_bases),
        "record_declaration": _record,
        "interface_declaration": named("interface", bases=_bases),
        "annotation_type_declaration": named("interface"),
        "enum_declaration": named("enum", bases=_bases),
        "enum_constant": named("constant", Role.MEMBER),
        "method_declaration": _method,
        "constructor_declaration": _method,
        "compact_constructor_declaration": _method,
        "annotation_type_element_declaration": _method,
        "field_declaration": _field,
        "constant_declaration": _field,
        "lambda_expression": callback_argument,
    },
    line_rules=LineRules(JAVA_RULES, (STAR_COMMENT, quoted('"""')), SLASH_INLINE),
)
