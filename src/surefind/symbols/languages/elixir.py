"""Elixir, in which every definition is a call of a macro such as `def`."""

from ..entries import Role
from ..language import Language
from ..line_rules import HASH_INLINE, PARENS, LineRule, LineRules, quoted
from ..nodes import (
    CALLABLE_KINDS,
    Declaration,
    Node,
    child_of_type,
    children_of_type,
    first_child,
    labelled,
    text_of,
    type_names,
)

_MODULES = {"defmodule": "module", "defprotocol": "interface", "defimpl": "module"}
_FUNCTIONS = {
    **dict.fromkeys(("def", "defp", "defdelegate", "defn", "defnp"), "function"),
    **dict.fromkeys(("defmacro", "defmacrop", "defguard", "defguardp"), "macro"),
}
_ATTRIBUTES = {
    **dict.fromkeys(("type", "typep", "opaque"), ("type", Role.DEFINITION)),
    **dict.fromkeys(("callback", "macrocallback"), ("function", Role.SIGNATURE)),
}
_PRELUDES = ("doc", "typedoc", "spec", "impl", "deprecated", "tag")
_NOT_CONSTANTS = (
    *_PRELUDES,
    "moduledoc",
    "behaviour",
    "derive",
    "compile",
    "enforce_keys",
    "dialyzer",
    "moduletag",
)


def _target(call: Node | None) -> str:
    return text_of(call.child_by_field_name("target")) if call else ""


def _first_argument(call: Node) -> Node | None:
    return first_child(child_of_type(call, "arguments"))


def _name_in(head: Node | None) -> Node | None:
    """Of `name(a) when a > 1`, `name :: type`, a bare `name`, or an operator such as `a + b`."""
    while head and text_of(head.child_by_field_name("operator")) in ("when", "::"):
        head = head.child_by_field_name("left")
    name = head and (
        head.child_by_field_name("target") or head.child_by_field_name("operator") or head
    )
    is_computed = name and (name.named_child_count or text_of(name) == "unquote")
    return None if is_computed else name


def _with_attributes(node: Node) -> Node:
    """The first of the attributes, such as `@doc`, that belong to a definition."""
    while (before := node.prev_named_sibling) and before.type == "unary_operator":
        if _target(before.child_by_field_name("operand")) not in _PRELUDES:
            break
        node = before
    return node


def _module(node: Node, name: Node, kind: str) -> Declaration:
    owner, _, own = text_of(name).rpartition(".")
    calls = children_of_type(child_of_type(node, "do_block"))
    calls = [call.child_by_field_name("operand") or call for call in calls]
    bases = [_first_argument(call) for call in calls if _target(call) in ("use", "behaviour")]
    found = Declaration(name, kind, owner=owner, text=own, bases=type_names(bases))
    if _target(node) == "defimpl":  # many of them share the protocol's name
        found.role = Role.VALUE
    return found


def _attribute(node: Node, word: str, value: Node, outer: str) -> Declaration | None:
    if word in _ATTRIBUTES:
        return Declaration(_name_in(value), *_ATTRIBUTES[word], _with_attributes(node))
    if word in _NOT_CONSTANTS or outer != "module":
        return None
    return Declaration(node.child_by_field_name("operand"), "constant", Role.MEMBER, text=word)


def _struct_fields(names: Node) -> list[Declaration]:
    keywords = names if names.type == "keywords" else child_of_type(names, "keywords")
    keys = [pair.child_by_field_name("key") for pair in children_of_type(keywords, "pair")]
    keys += children_of_type(names, "atom")
    return [
        Declaration(key, "field", Role.FIELD, key, key, text=text_of(key).strip(": \n"))
        for key in keys
    ]


def _call(node: Node, outer: str) -> Declaration | list[Declaration] | None:
    word = _target(node) if node.child(0).type == "identifier" else ""
    if not (word and (first := _first_argument(node))):
        return None
    if word in _FUNCTIONS:
        has_body = (
            word.startswith(("defguard", "defdelegate"))
            or child_of_type(node, "do_block")
            or first.next_named_sibling
        )
        role = Role.DEFINITION if has_body else Role.SIGNATURE
        return Declaration(_name_in(first), _FUNCTIONS[word], role, _with_attributes(node))
    if word in _MODULES:
        return _module(node, first, _MODULES[word]) if first.type == "alias" else None
    if word in ("defstruct", "defexception"):
        return _struct_fields(first)
    if word == "field" and first.type == "atom":  # of an Ecto schema
        return Declaration(first, "field", Role.FIELD, text=text_of(first).lstrip(":"))
    if (before := node.prev_sibling) and before.type == "@" and node.parent:
        return _attribute(node.parent, word, first, outer)
    code = child_of_type(node, "do_block")
    return code and labelled(word, first, code, node, only_known=outer in CALLABLE_KINDS)


LANGUAGE = Language(
    "Elixir",
    ".ex .exs",
    shebangs="elixir",
    grammar="tree_sitter_elixir",
    node_rules={"call": _call},
    line_rules=LineRules(
        (
            LineRule(r"def(?:module|protocol)\s++[A-Z][\w.]*+", kind="module"),
            LineRule(r"@(?:typep?+|opaque)\s++\w++", kind="type"),
            LineRule(
                r"def(?:macro)?+p?+\s++(?!unquote\()\w++[?!]?+",
                tail=rf"(?:{PARENS})?+(?:\s++when\b|,|\s++do\b)",
                kind="function",
            ),
        ),
        (quoted('"""'), quoted("'''")),
        HASH_INLINE,
    ),
)
