"""Dart. In its grammar a function's signature and body are siblings, with no node around them."""

from ..entries import Role
from ..language import Language
from ..line_rules import (
    ANGLES,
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
    CALLABLE_KINDS,
    Declaration,
    Node,
    NodeRule,
    child_of_type,
    children_of_type,
    first_child,
    labelled,
    named,
    text_of,
    type_names,
)

_CONSTRUCTORS = (
    *("constructor_signature", "constant_constructor_signature"),
    *("factory_constructor_signature", "redirecting_factory_constructor_signature"),
)
_MEMBERS = ("method_signature", "declaration")  # the nodes around a signature in a class


def _type(kind: str) -> NodeRule:
    def rule(node: Node, _: str) -> Declaration:
        node = child_of_type(node, "mixin_application_class") or node
        superclass = child_of_type(node, "superclass", "mixin_application")
        lists = [
            node,
            superclass,
            child_of_type(superclass or node, "mixins"),
            child_of_type(node, "interfaces"),
        ]
        types = [each for of in lists for each in children_of_type(of, "type_identifier")]
        # In `prefix.Name`, each part is a node.
        types = [each for each in types if text_of(each.next_sibling) != "."]
        return Declaration(child_of_type(node, "identifier"), kind, bases=type_names(types))

    return rule


def _signature(node: Node, _: str) -> Declaration:
    first = node.parent if node.parent and node.parent.type in _MEMBERS else node
    body = first.next_named_sibling
    while body and body.is_extra:
        body = body.next_named_sibling
    body = body if body and body.type == "function_body" else None
    found = Declaration(
        node.child_by_field_name("name"), "function", first=first, last=body or first
    )
    if node.type in _CONSTRUCTORS:
        parameters = child_of_type(node, "formal_parameter_list") or node
        names = [
            each
            for each in children_of_type(node, "identifier")
            if each.end_byte <= parameters.start_byte
        ]
        found.name = names[-1] if names else None
    elif not body:
        found.role = Role.SIGNATURE
    if node.type == "operator_signature":
        keyword = child_of_type(node, "operator")
        found.name = keyword.next_sibling if keyword else None
        found.text = f"operator {text_of(found.name)}"
    return found


def _variable(node: Node, outer: str) -> Declaration | None:
    around = node.parent.parent if node.parent else None
    if outer in CALLABLE_KINDS or not around or around.type not in ("program", "declaration"):
        return None
    name = child_of_type(node, "identifier")
    if node.type == "static_final_declaration":
        return Declaration(name, "constant", Role.VALUE, around if outer else None)
    if outer:
        return Declaration(name, "field", Role.FIELD, around)
    return Declaration(name, "variable", Role.MEMBER)


def _alias(node: Node, _: str) -> Declaration:
    """`typedef Name = ...`, or the older `typedef Result Name(...)`."""
    end = child_of_type(node, "=", "formal_parameter_list") or node
    names = [
        each
        for each in children_of_type(node, "type_identifier")
        if each.end_byte <= end.start_byte
    ]
    return Declaration(names[-1] if names else None, "type")


def _callback(code: Node, _: str) -> Declaration | None:
    """A call is a row of siblings too: the callee's parts, and then the arguments."""
    arguments = code.parent.parent if code.parent else None
    if not (arguments and arguments.type == "arguments" and (string := first_child(arguments))):
        return None
    selector = arguments.parent.parent if arguments.parent else None
    callee = text_of(selector.prev_named_sibling if selector else None)
    return labelled(callee, string, code, arguments)


_TYPE = rf"(?:[\w.]++(?:{ANGLES})?+\??+\s++)"
_STATEMENT = any_word("if for while switch catch return await else throw new on assert")

LANGUAGE = Language(
    "Dart",
    ".dart",
    shebangs="dart",
    grammar="tree_sitter_dart",
    node_rules={
        "class_definition": _type("class"),
        "mixin_declaration": _type("trait"),
        "enum_declaration": _type("enum"),
        "extension_declaration": named("class"),
        "extension_type_declaration": named("class"),
        "enum_constant": named("constant", Role.MEMBER),
        "type_alias": _alias,
        **dict.fromkeys(("function_signature", "getter_signature", "setter_signature"), _signature),
        **dict.fromkeys(("operator_signature", *_CONSTRUCTORS), _signature),
        **dict.fromkeys(("static_final_declaration", "initialized_identifier"), _variable),
        "function_expression": _callback,
    },
    preludes=("annotation",),
    line_rules=LineRules(
        (
            LineRule(
                rf"{modifiers('abstract base final sealed interface')}"
                r"(?:mixin class|class|mixin|enum|extension(?: type)?+)\s++(?!on )\w++",
                kind="class",
            ),
            LineRule(rf"{_TYPE}+?get\s++\w++(?=\s*+(?:\{{|=>|async))", kind="function"),
            LineRule(r"(?:(?:external|const)\s++)*+factory\s++[\w.]++", kind="function"),
            LineRule(
                rf"(?!{_STATEMENT}){_TYPE}++\w++(?=(?:{ANGLES})?+\()",
                tail=rf"(?:{ANGLES})?+{PARENS}\s*+(?:a?sync\*?+\s*+)?+(?:\{{|=>)",
                kind="function",
            ),
        ),
        (STAR_COMMENT, quoted('"""'), quoted("'''")),
        SLASH_INLINE,
    ),
)
