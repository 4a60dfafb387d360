"""The statements, branches and bodies of a parse, found in the same way for every grammar."""

import re
from functools import cache

from tree_sitter import Node

from ..outline import Block

# The grammars' names for what only wraps the statements or members under a head.
_BODY = re.compile(
    r"(?:statement_|colon_|indented_|match_|switch_|case_)?block|compound_statement|statements"
    r"|(?:statement|accessor|enum_variant|\w*declaration)_list|then|do_group|object_type"
    r"|(?!\w+doc_)\w*body(?:_statement|_declarations)?|do_block|lambda_literal"
)
_CLOSURES = ("do_block", "lambda_literal")  # bodies that are blocks too, as in a chain of calls
_BRACED = ("block", "statement_block", "compound_statement")  # inside a body, these are statements
_BRANCH = re.compile(r"(?:\w+_)?(?:case|arm|entry)|(?:switch|case|default|else)_\w+|else|ensure")
_TEXT = re.compile(r"\w*(?:comment|content|fragment)")
_NOTHING = re.compile(
    rb"(?:pass|\.\.\.|raise NotImplementedError.*|(?:todo|unimplemented)!\(.*|return\s*"
    rb"\(?(?:-?\d+|-E[A-Z]+|NULL|null|nullptr|nil|None|true|false|ERR_PTR\(-\w+\))?\)?)?[;\s]*"
)
_BODY_DEPTH = 4  # as in `export const name = () => {}`


@cache
def _is(pattern: re.Pattern[str], node_type: str) -> bool:
    return pattern.fullmatch(node_type) is not None


def blocks_of(root: Node, text: bytes) -> list[Block]:
    """The outermost that starts on each line. Only nodes of several lines are looked into."""
    lasts: dict[int, int] = {}  # by the first row
    heads: dict[int, int] = {}
    nodes = [(root, True)]  # with whether it is a body
    while nodes:
        node, is_body = nodes.pop()
        row, last, kind = node.start_point[0], last_row(node, text), node.type
        if row < last and (not is_body or kind in _CLOSURES) and kind != "ERROR":
            lasts.setdefault(row, last)
        body = node.child_by_field_name("body") or node.child_by_field_name("consequence")
        before, inside = None, []
        for child in node.children:
            child_kind = child.type
            if _is(_TEXT, child_kind):
                continue
            wraps = _is(_BODY, child_kind) and child.child_count > 0
            if is_body:
                wraps = wraps and (child_kind not in _BRACED or kind == "function_body")
            elif before and (wraps or child_kind == "{" or child == body):
                opens = text[child.start_byte : child.start_byte + 1] == b"{"
                heads.setdefault(row, (child.start_point if opens else before.end_point)[0])
            elif child_kind == "else" and not child.child_count:  # a branch without a node
                row = child.start_point[0]
                if row < last:
                    lasts.setdefault(row, last)
            if child.child_count and text.find(b"\n", child.start_byte, child.end_byte - 1) >= 0:
                inside.append((child, wraps))
            before = child
        if _is(_BRANCH, kind):
            heads.setdefault(row, row)
        nodes += reversed(inside)
    return [
        Block(row + 1, min(heads.get(row, last), last) + 1, last + 1) for row, last in lasts.items()
    ]


def last_row(node: Node, text: bytes) -> int:
    """Some grammars end a node after the line breaks below it."""
    row, start, end = node.end_point[0], node.start_byte, node.end_byte
    while end > start and (byte := text[end - 1]) in b" \t\r\n":
        row, end = row - (byte == 10), end - 1
    return row


def is_stub(function: Node) -> bool:
    """Whether it ends with a body that does nothing, comments and docstrings aside."""
    node = function
    for _ in range(_BODY_DEPTH):
        if not (count := node.named_child_count):
            return False
        node = node.named_children[count - 1]
        if _is(_BODY, node.type):
            return _does_nothing(node)
    return False


def _does_nothing(body: Node) -> bool:
    statements = [child for child in body.named_children if not _is(_TEXT, child.type)]
    if statements and statements[0].type == "expression_statement":
        is_docstring = statements[0].children[0].type == "string"
        statements = statements[is_docstring:]
    if len(statements) != 1:
        return not statements
    [only] = statements
    return _does_nothing(only) if _is(_BODY, only.type) else does_nothing(only.text or b"")


def does_nothing(statements: bytes) -> bool:
    return _NOTHING.fullmatch(statements) is not None
