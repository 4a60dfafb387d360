"""The statements, branches and bodies of a parse, found in the same way for every grammar."""

import re
from collections.abc import Callable
from functools import cache

from tree_sitter import Node

from ..outline import Block

# The grammars' names for what only wraps the statements or members under a head.
_BODY = re.compile(
    r"(?:statement_|colon_|indented_|match_|switch_|case_)?block|compound_statement|statements"
    r"|(?:statement|accessor|enum_variant|\w*declaration)_list|then|do_group|object_type"
    r"|(?!\w+doc_)\w*body(?:_statement|_declarations)?|do_block|lambda_literal"
    r"|block_(?:node|mapping|sequence)|document"
)
_CLOSURES = ("do_block", "lambda_literal")  # bodies that are blocks too, as in a chain of calls
_BRACED = ("block", "statement_block", "compound_statement")  # inside a body, these are statements
_BRANCH = re.compile(
    r"(?:\w+_)?(?:case|arm|entry)|(?:switch|case|default|else)_\w+|else|ensure"
    r"|block_(?:mapping_pair|sequence_item)"
)
_TEXT = re.compile(r"\w*(?:comment|content|fragment)")
_NOTHING = re.compile(
    rb"(?:pass|\.\.\.|raise NotImplementedError.*|(?:todo|unimplemented)!\(.*|return\s*"
    rb"\(?(?:-?\d+|-E[A-Z]+|NULL|null|nullptr|nil|None|true|false|ERR_PTR\(-\w+\))?\)?)?[;\s]*"
)
ELIDED = b"/*...*/"  # stands for code that was taken out, so that its body is no stub
_BODY_DEPTH = 4  # as in `export const name = () => {}`


@cache
def _sort_of(kind: str) -> str:
    """By a node's type: "text", "body", "branch" or nothing."""
    patterns = {"text": _TEXT, "body": _BODY, "branch": _BRANCH}
    return next((sort for sort in patterns if patterns[sort].fullmatch(kind)), "")


def blocks_of(root: Node, text: bytes, last_line: Callable[[Node], int]) -> list[Block]:
    """The outermost that starts on each line. Only nodes of several lines are looked into."""
    lasts: dict[int, int] = {}  # by the first line
    heads: dict[int, int] = {}
    nodes = [(root, True)]  # with whether it is a body
    while nodes:
        node, in_body = nodes.pop()
        line, kind = node.start_point[0] + 1, node.type
        if line not in lasts and (not in_body or kind in _CLOSURES) and kind != "ERROR":
            lasts[line] = last_line(node)
        field = node.child_by_field_name
        body = None if in_body else field("body") or field("consequence")
        before, inside = None, []
        for child in node.named_children if in_body else node.children:
            start, end = child.byte_range
            is_long = text.find(b"\n", start, end - 1) >= 0
            if (in_body and not is_long) or (sort := _sort_of(child_kind := child.type)) == "text":
                continue
            wraps = sort == "body" and child.child_count > 0
            if in_body:
                wraps = wraps and (child_kind not in _BRACED or kind == "function_body")
            elif before and (wraps or child_kind == "{" or (body and child == body)):
                opens = text.startswith(b"{", start)
                heads.setdefault(line, (child.start_point if opens else before.end_point)[0] + 1)
            elif child_kind == "else" and not child.child_count:  # a branch without a node
                line = child.start_point[0] + 1
                lasts.setdefault(line, last_line(node))
            if is_long and child.child_count:
                inside.append((child, wraps))
            before = child
        if _sort_of(kind) == "branch":
            heads.setdefault(line, line)
        nodes += reversed(inside)
    spanning = ((line, last) for line, last in lasts.items() if line < last)
    return [(line, min(heads.get(line, last), last), last) for line, last in spanning]


def is_stub(function: Node) -> bool:
    """Whether it ends with a body that does nothing, comments and docstrings aside."""
    node = function
    for _ in range(_BODY_DEPTH):
        if not (parts := node.named_children):
            break
        if _sort_of((node := parts[-1]).type) == "body":
            # A constructor's initializers are work too.
            return _is_idle(node) and not any("initializer" in part.type for part in parts)
    return False


def _is_idle(node: Node) -> bool:
    if _sort_of(node.type) == "body":
        return all(map(_is_idle, node.named_children))
    if _sort_of(node.type) == "text":
        return node.text != ELIDED
    is_docstring = node.type == "expression_statement" and node.children[0].type == "string"
    return is_docstring or does_nothing(node.text or b"")


def does_nothing(statements: bytes) -> bool:
    return _NOTHING.fullmatch(statements) is not None
