"""Node rules: what a language's file uses to say which nodes of a parse declare something."""

import re
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

import msgspec

from .entries import CALLABLE_KINDS as CALLABLE_KINDS
from .entries import Role

if TYPE_CHECKING:
    from tree_sitter import Node as Node
else:
    Node = object  # only for annotations: looking up a language must not load tree-sitter

MACRO_TYPE = "defined_by_macro"  # the return type that `skeleton` gives to `TEST(suite, name) {`

_TYPE_NAME = r"[\s*&\\:]*((?:[\w$]+(?:\.|::|\\))*[\w$]+)"
_QUOTED = r"""[@$r]?(["'`])(.*)\1"""
_TEST_CALL = (
    r"(?:\w+\.)?(?:[fx]?(?:describe|context|it)|test|suite|specify|scenario|feature|group"
    r"|testWidgets|shared_examples\w*|Describe|Context|It|When)(?:\.\w+)*|[tb]\.Run"
)
_REGISTERING_CALL = (
    r"(?i:on|once|(?:map)?(?:get|post|put|patch|delete)|route|task|\w*(?:listen|handle)\w*)"
)
_CALLEE_BYTES = 80


class Declaration(msgspec.Struct, gc=False):
    """What a node rule makes of a node."""

    name: Node | None
    kind: str  # a "function" in a type becomes a "method"; an "extension" only qualifies names
    role: Role = Role.DEFINITION
    first: Node | None = None  # where it starts and ends, if not with the node
    last: Node | None = None
    owner: str = ""  # a qualifier that is written with the name, such as a receiver's type
    text: str = ""  # the name, if it is not the text of `name`
    title: str = ""  # what ends the qualified name, if that is not the name
    qualified_name: str = ""  # if it is not made of the names around it
    bases: tuple[str, ...] = ()
    in_constructor: bool = False  # a field that belongs to the type around the method


# Takes the node, and the kind of the definition around it or "".
NodeRule = Callable[[Node, str], Declaration | list[Declaration] | None]


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def child_of_type(node: Node | None, *types: str) -> Node | None:
    return next((child for child in node.children if child.type in types), None) if node else None


def children_of_type(node: Node | None, *types: str) -> list[Node]:
    """With no types, every named child but the comments."""
    children = node.named_children if node else []
    return [child for child in children if (child.type in types if types else not child.is_extra)]


def first_child(node: Node | None) -> Node | None:
    """The first named one that is no comment."""
    return (
        next((child for child in node.named_children if not child.is_extra), None) if node else None
    )


def modifiers_of(node: Node) -> set[str]:
    modifiers = (child for child in node.children if child.type.startswith("modifier"))
    return {word for child in modifiers for word in text_of(child).split()}


def type_names(types: Iterable[Node | None]) -> tuple[str, ...]:
    """The types' qualified names, without their arguments."""
    return tuple(found[1] for each in types if (found := re.match(_TYPE_NAME, text_of(each))))


def last_code(node: Node) -> Node:
    """Where indentation makes the blocks, a grammar counts the comments below one as part of it."""
    while count := node.child_count:
        while count > 1 and node.child(count - 1).is_extra:
            count -= 1
        node = node.child(count - 1)
    return node


def in_unclosed_block(statement: Node) -> bool:
    """Whether it starts in column 0, and is inside a block only because that lacks its end."""
    if statement.start_point[1] or not (block := statement.parent):
        return False
    return block.has_error or bool(block.parent and block.parent.has_error)


def named(
    kind: str, role: Role = Role.DEFINITION, bases: Callable[[Node], list[Node]] | None = None
) -> NodeRule:
    """The rule for a node with a `name` field. `bases` finds the types that it inherits from."""
    return lambda node, _: Declaration(
        node.child_by_field_name("name"), kind, role, bases=type_names(bases(node)) if bases else ()
    )


def by_keyword(keyword: str, kind: str, role: Role = Role.DEFINITION) -> NodeRule:
    """The rule for a node that is named by its first child of a type, such as Swift's `deinit`."""
    return lambda node, _: Declaration(child_of_type(node, keyword), kind, role)


def function(node: Node, _: str) -> Declaration:
    role = Role.DEFINITION if node.child_by_field_name("body") else Role.SIGNATURE
    return Declaration(node.child_by_field_name("name"), "function", role)


def field(name: Node | None, *, in_constructor: bool = False) -> Declaration:
    return Declaration(name, "field", Role.FIELD, in_constructor=in_constructor)


def property_of(
    name: Node | None, outer: str, *, is_constant: bool, has_code: bool
) -> Declaration | None:
    """For the languages in which one keyword declares constants, fields, getters and locals."""
    if outer in CALLABLE_KINDS or outer == "property":
        return None
    if has_code:
        return Declaration(name, "property", Role.VALUE)
    if is_constant:
        return Declaration(name, "constant", Role.VALUE)
    return Declaration(name, "property", Role.FIELD if outer else Role.MEMBER)


def labelled(
    callee: str, string: Node, code: Node, whole: Node, *, only_known: bool = False
) -> Declaration | None:
    """A test or a callback: a call that takes a string and then some code.

    Any call may register code of several lines. `only_known` is for the places where such code is
    more often a plain block, as in Ruby's `File.open("a") do`.
    """
    quoted = re.fullmatch(_QUOTED, text_of(string))
    name = quoted[2].strip() if quoted else ""
    word = re.split(r"\W", callee[-_CALLEE_BYTES:])[-1]
    if not re.search(r"[\w/*]", name):
        return None
    if re.fullmatch(_TEST_CALL, callee):
        return Declaration(string, "test", Role.LABEL, whole, whole, text=name)
    is_long = code.start_point[0] < code.end_point[0] and "replace" not in word
    if not (re.fullmatch(_REGISTERING_CALL, word) or (is_long and not only_known)):
        return None
    title = f"{word}({name})"
    return Declaration(string, "callback", Role.LABEL, whole, whole, text=name, title=title)


def callback_argument(code: Node, _: str = "") -> Declaration | None:
    """The rule for a function literal, which counts as the last argument after a string."""
    arguments = code.parent
    if arguments and arguments.type == "argument":
        code, arguments = arguments, arguments.parent
    if not (arguments and arguments.type in ("arguments", "argument_list")):
        return None
    string, call = first_child(arguments), arguments.parent
    if not (string and call) or string == code:
        return None
    if (after := code.next_named_sibling) and after.start_point[0] < after.end_point[0]:
        return None  # a middleware before the handler; a short argument is a timeout or the like
    callee = (call.text or b"")[: arguments.start_byte - call.start_byte].decode(errors="replace")
    # In `it.each(rows)("name", ...)`, the rows are no part of the callee's name.
    callee = callee.partition("(")[0] if callee.endswith(")") else callee
    # A call in a chain starts with the whole chain, so its arguments give the range.
    return labelled(callee.strip(), string, code, arguments)
