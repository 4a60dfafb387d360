"""The shell."""

import re

from ..entries import Role
from ..language import Language
from ..line_rules import (
    HASH_INLINE,
    LineRule,
    LineRules,
    here_document,
)
from ..nodes import (
    CALLABLE_KINDS,
    Declaration,
    Node,
    text_of,
)
from ..worker.reading import Reading

_BATS_TEST = rb"""(?m)^@test[ \t]+(["'])(.{1,200})\1[ \t]*\{"""


def _function(node: Node, _: str) -> Declaration:
    """A library's functions are often called `library::name`."""
    name = node.child_by_field_name("name")
    library, _, own = text_of(name).rpartition("::")
    return Declaration(name, "function", text=own, qualified_name=library and text_of(name))


def _variable(node: Node, outer: str) -> Declaration | None:
    name = node.child_by_field_name("name")
    # `NAME=value command` only sets the environment of that command.
    if outer in CALLABLE_KINDS or (node.parent and node.parent.type == "command"):
        return None
    return Declaration(name, "variable", Role.MEMBER) if text_of(name).isupper() else None


def _read(text: bytes) -> Reading:
    """Bats's `@test "name" {` is not shell, so it is parsed as a function."""
    from ..worker.syntax import Tree

    reading = Tree(LANGUAGE, re.sub(_BATS_TEST, b"bats_test() {", text)).reading()
    lines = text.split(b"\n")
    for entry in reading.entries:
        if entry.name == "bats_test" and (test := re.match(_BATS_TEST, lines[entry.name_line - 1])):
            entry.label_as_test(test[2])
    return reading


LANGUAGE = Language(
    "Shell",
    ".sh .bash .zsh .ksh .bats .bashrc .zshrc .profile .bash_profile",
    shebangs="sh bash zsh ksh dash ash bats",
    grammar="tree_sitter_bash",
    node_rules={"function_definition": _function, "variable_assignment": _variable},
    read=_read,
    line_rules=LineRules(
        (
            LineRule(r"function\s++[\w:.-]++\s*+(?:[({]|$)"),
            LineRule(r"[\w:.+@-]++\s*+\(\s*+\)\s*+(?:[({#]|$)"),
        ),
        (here_document("<<", r"-?+ *+\\?+"),),
        HASH_INLINE,
    ),
)
