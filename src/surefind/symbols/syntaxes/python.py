"""Python."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from ..entries import Role
from ..syntax import CALLABLE_KINDS, Found, Syntax, text_of

_TYPE_NAME = re.compile(r"_*[A-Z]\w*")
_TYPE_MAKER = re.compile(r"(?:\w+\.)?(?:NewType|TypeVar|NamedTuple|namedtuple|TypedDict|\w*Enum)")


def _last_code(node: Node) -> Node:
    """The grammar counts the comments below a block as part of it, and Python does not."""
    while count := node.child_count:
        while count > 1 and node.child(count - 1).is_extra:
            count -= 1
        node = node.child(count - 1)
    return node


def _definition(node: Node, _: str) -> Found:
    kind = "class" if node.type == "class_definition" else "function"
    first = node.parent if node.parent and node.parent.type == "decorated_definition" else node
    decorators = [text_of(child) for child in first.children if child.type == "decorator"]
    role = Role.OVERLOAD if {"@overload", "@typing.overload"} & {*decorators} else Role.DEFINITION
    return Found(node.child_by_field_name("name"), kind, role, first, _last_code(node))


def _alias(node: Node, _: str) -> Found:
    name = node.child_by_field_name("left")
    while name and name.named_child_count:
        name = name.named_child(0)
    return Found(name, "type")


def _assignment(node: Node, outer: str) -> Found | list[Found] | None:
    target, value = node.child_by_field_name("left"), node.child_by_field_name("right")
    if outer in CALLABLE_KINDS or not (target and value):
        return None
    if target.type == "identifier":
        return _bound(node, target, value, outer)
    found = []
    for name in _names(target):
        if text_of(name).isupper():
            found.append(Found(name, "constant", Role.MEMBER))
        elif not outer:
            found.append(Found(name, "variable", Role.MEMBER))
    return found


def _names(target: Node) -> Iterator[Node]:
    """Those that an unpacking binds."""
    if target.type == "identifier":
        yield target
    elif "pattern" in target.type:
        for child in target.named_children:
            yield from _names(child)


def _bound(node: Node, target: Node, value: Node, outer: str) -> Found | None:
    name, annotation = text_of(target), text_of(node.child_by_field_name("type"))
    if value.type == "lambda":
        return Found(target, "function")
    if annotation.endswith("TypeAlias") or _TYPE_MAKER.fullmatch(
        text_of(value.child_by_field_name("function"))
    ):
        return Found(target, "type", Role.VALUE)
    if name.isupper() or "Final" in annotation:
        # In a class they are mostly the members of an enumeration.
        return Found(target, "constant", Role.MEMBER if outer else Role.VALUE)
    if outer:
        return None
    if _TYPE_NAME.fullmatch(name) and value.type in ("subscript", "binary_operator"):
        return Found(target, "type", Role.VALUE)
    return Found(target, "variable", Role.MEMBER)


PYTHON = Syntax(
    "tree_sitter_python",
    {
        "function_definition": _definition,
        "class_definition": _definition,
        "type_alias_statement": _alias,
        "assignment": _assignment,
    },
)
