"""Tests and callbacks: calls that take a string and then some code."""

import re

from msgspec.structs import replace
from tree_sitter import Node

from ...outline import Role
from ..query import Declaration, Refined, parts_of, text_of

_QUOTED = r"""[@$r]?(["'`])(.*)\1"""
_TEST_CALL = (
    r"(?:\w+\.)?(?:[fx]?(?:describe|context|it)|test|suite|specify|scenario|feature|group"
    r"|testWidgets|shared_examples\w*|Describe|Context|It|When)(?:\.\w+)*|[tb]\.Run"
)
_REGISTERING_CALL = (
    r"(?i:on|once|(?:map)?(?:get|post|put|patch|delete)|route|task|\w*(?:listen|handle)\w*)"
)
_CALLEE_BYTES = 80


def block(found: Declaration) -> Refined:
    """For a pattern that captures the `@callee`, the string as `@name`, and the `@code` after them.

    In a function, such a block is mostly plain code, as in Ruby's `File.open("a") do`.
    """
    [callee], [code] = found.captures["callee"], found.captures["code"]
    is_plain = "callable" in found.places and code.type != "function_expression"
    return _labelled(found, text_of(callee), code, only_known=is_plain)


def argument(found: Declaration) -> Refined:
    """For an argument that is a function literal. It counts if it is the last after a string."""
    code, arguments = found.node, found.node.parent
    if not (arguments and (call := arguments.parent)):
        return
    if (after := code.next_named_sibling) and after.start_point[0] < after.end_point[0]:
        return  # a middleware before the handler; a short argument is a timeout or the like
    callee = (call.text or b"")[: arguments.start_byte - call.start_byte].decode(errors="replace")
    # In `it.each(rows)("name", ...)`, the rows are no part of the callee's name.
    callee = callee.partition("(")[0] if callee.endswith(")") else callee
    # A call in a chain starts with the whole chain, so its arguments give the range.
    found = replace(found, name_node=parts_of(arguments)[0], first=arguments, last=arguments)
    yield from _labelled(found, callee.strip(), code, only_known=False)


def _labelled(found: Declaration, callee: str, code: Node, *, only_known: bool) -> Refined:
    """Unless `only_known`, any call may register code of several lines."""
    quoted = re.fullmatch(_QUOTED, text_of(found.name_node))
    if not (quoted and re.search(r"[\w/*]", name := quoted[2].strip())):
        return
    word = re.split(r"\W", callee[-_CALLEE_BYTES:])[-1]
    is_long = code.start_point[0] < code.end_point[0] and "replace" not in word
    if re.fullmatch(_TEST_CALL, callee):
        yield replace(found, kind="test", role=Role.LABEL, name=name)
    elif re.fullmatch(_REGISTERING_CALL, word) or (is_long and not only_known):
        yield replace(found, kind="callback", role=Role.LABEL, name=name, title=f"{word}({name})")
