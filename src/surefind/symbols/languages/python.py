"""Python."""

import re
from collections.abc import Iterator

from ..entries import Role
from ..language import Language
from ..line_rules import (
    HASH_INLINE,
    LineRule,
    LineRules,
    quoted,
)
from ..nodes import (
    CALLABLE_KINDS,
    Declaration,
    Node,
    children_of_type,
    field,
    first_child,
    last_code,
    text_of,
    type_names,
)

_TYPE_NAME = r"_*[A-Z]\w*"
_TYPE_MAKER = r"(?:\w+\.)?(?:NewType|TypeVar|NamedTuple|namedtuple|TypedDict|\w*Enum)"
_CONSTRUCTORS = ("__init__", "__post_init__")


def _definition(node: Node, _: str) -> Declaration:
    kind = "class" if node.type == "class_definition" else "function"
    first = node.parent if node.parent and node.parent.type == "decorated_definition" else node
    decorators = {text_of(child) for child in children_of_type(first, "decorator")}
    role = Role.OVERLOAD if {"@overload", "@typing.overload"} & decorators else Role.DEFINITION
    bases = children_of_type(
        node.child_by_field_name("superclasses"), "identifier", "attribute", "subscript"
    )
    name = node.child_by_field_name("name")
    return Declaration(name, kind, role, first, last_code(node), bases=type_names(bases))


def _alias(node: Node, _: str) -> Declaration:
    name = node.child_by_field_name("left")
    while name and name.named_child_count:
        name = first_child(name)
    return Declaration(name, "type")


def _assignment(node: Node, outer: str) -> Declaration | list[Declaration] | None:
    target, value = node.child_by_field_name("left"), node.child_by_field_name("right")
    if not target:
        return None
    if target.type == "identifier" and value and value.type == "lambda":
        return Declaration(target, "function")
    if outer in CALLABLE_KINDS:
        return _instance_field(target) if target.type == "attribute" else None
    if not value:
        return field(target) if outer == "class" and target.type == "identifier" else None
    if target.type == "identifier":
        return _bound(node, target, value, outer)
    return [
        Declaration(name, "constant", Role.MEMBER)
        if text_of(name).isupper()
        else _variable(name, outer)
        for name in _names(target)
    ]


def _instance_field(target: Node) -> Declaration | None:
    if text_of(target.child_by_field_name("object")) != "self":
        return None
    method = target.parent
    while method and method.type != "function_definition":
        method = method.parent
    if method and text_of(method.child_by_field_name("name")) in _CONSTRUCTORS:
        return field(target.child_by_field_name("attribute"), in_constructor=True)
    return None


def _variable(name: Node, outer: str) -> Declaration:
    return field(name) if outer else Declaration(name, "variable", Role.MEMBER)


def _names(target: Node) -> Iterator[Node]:
    """Those that an unpacking binds."""
    if target.type == "identifier":
        yield target
    elif "pattern" in target.type:
        for child in target.named_children:
            yield from _names(child)


def _bound(node: Node, target: Node, value: Node, outer: str) -> Declaration:
    name, annotation = text_of(target), text_of(node.child_by_field_name("type"))
    maker = text_of(value.child_by_field_name("function"))
    if annotation.endswith("TypeAlias") or re.fullmatch(_TYPE_MAKER, maker):
        return Declaration(target, "type", Role.VALUE)
    if name.isupper() or "Final" in annotation:
        # In a class they are mostly the members of an enumeration.
        return Declaration(target, "constant", Role.MEMBER if outer else Role.VALUE)
    if (
        not outer
        and re.fullmatch(_TYPE_NAME, name)
        and value.type in ("subscript", "binary_operator")
    ):
        return Declaration(target, "type", Role.VALUE)
    return _variable(target, outer)


LANGUAGE = Language(
    "Python",
    ".py .pyi .pyw",
    filenames="SConstruct SConscript",
    shebangs="python pypy uv",
    grammar="tree_sitter_python",
    node_rules={
        "function_definition": _definition,
        "class_definition": _definition,
        "type_alias_statement": _alias,
        "assignment": _assignment,
    },
    line_rules=LineRules(
        (
            LineRule(r"(?:def|async\s++def|class)\s++\w++\s*+[(:\[]"),
            LineRule(r"type\s++\w++\s*+(?:\[.*?\]\s*+)?="),
            # With no spaces around `=`, or a comma at the end, it is a keyword argument.
            LineRule(r"\w++(?=(?::[^=]++| ++)= *+lambda\b(?!.*+(?<=,)))", kind="function"),
        ),
        (quoted('"""'), quoted("'''")),
        HASH_INLINE,
    ),
)
