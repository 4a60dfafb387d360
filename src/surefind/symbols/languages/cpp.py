"""C++, as `skeleton` leaves it."""

import re

from ..entries import Role
from ..language import Language
from ..line_rules import (
    SLASH_INLINE,
    STAR_COMMENT,
    Block,
    LineRule,
    LineRules,
)
from ..nodes import (
    named,
)
from ..worker.reading import Reading
from .c import C_FUNCTION, C_RULES, C_TEMPLATE, NODE_RULES, declaration_of

# Catch2's and doctest's tests. The skeleton has lost the string by the time of the parse.
_TEST_NAME = rb'\s*(?:\w*TEST_CASE\w*|SCENARIO\w*)\s*\((?:\w+,\s*)?"((?:[^"\\]|\\.){1,200})"'


def _read(text: bytes) -> Reading:
    from ..worker.sections import Section, completed

    entries = Section(LANGUAGE, text).entries()
    if b"TEST_CASE" in text or b"SCENARIO" in text:
        lines = text.split(b"\n")
        for entry in entries:
            if entry.kind == "function" and (
                test := re.match(_TEST_NAME, lines[entry.name_line - 1])
            ):
                entry.label_as_test(test[1])
    return completed(entries, LANGUAGE, text)


LANGUAGE = Language(
    "C++",
    ".cc .cpp .cxx .c++ .hh .hpp .hxx .h++ .inl .ipp .tcc .cu .cuh",
    grammar="tree_sitter_cpp",
    node_rules={
        **NODE_RULES,
        "namespace_definition": named("namespace", Role.SCOPE),
        "alias_declaration": lambda node, _: declaration_of(
            node, node.child_by_field_name("name"), "type"
        ),
        "concept_definition": named("concept"),
    },
    separator="::",
    read=_read,
    line_rules=LineRules(
        (*C_RULES, LineRule(rf"{C_TEMPLATE}(?:using|concept)\s++\w++\s*+="), C_FUNCTION),
        (STAR_COMMENT, Block('R"(', ')"')),
        SLASH_INLINE,
    ),
)
