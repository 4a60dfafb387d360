"""Objective-C, as `skeleton` leaves it."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ..entries import Entry, Role
from ..language import Language
from ..line_rules import (
    ANGLES,
    PARENS,
    SLASH_INLINE,
    STAR_COMMENT,
    UNINDENTED,
    LineRule,
    LineRules,
    compile_regex,
)
from ..nodes import (
    Declaration,
    Node,
    NodeRule,
    child_of_type,
    children_of_type,
    text_of,
)
from ..worker.reading import Reading
from .c import C_FUNCTION, C_RULES, NODE_RULES, name_in

_CLASS = (
    r"@(?P<word>interface|implementation|protocol)\s++(?P<name>\w++)(?!\s*+[;,])"
    rf"(?:\s*+{ANGLES}(?=\s*+[:(]))?+\s*+(?:(?P<category>\([^()]*+\))|:\s*+(?P<superclass>\w++))?+"
    r"\s*+(?P<protocols><[\w\s,]*+>)?+.*?(?:@end\b|(?=@interface\b|@implementation\b)|\Z)"
)
_ENUM_MACRO = rb"typedef\s+(?:NS|CF)_(?:\w*ENUM|OPTIONS)\s*\([^(),]*,\s*(\w+)\s*\)"
# Apple's macros for availability and the like, which the grammar knows only in some places.
_ATTRIBUTE_MACRO = (
    rb"(?<![\w#])(?<!define )(?:(?:NS|CF|API|UI|OBJC|FOUNDATION|UIKIT)_[A-Z_\d]+|__deprecated\w*"
    rb"|[A-Z_]*(?:DEPRECATED|AVAILABLE)[A-Z_]*)\b(?:\((?:[^()\n]|\([^()\n]*\))*\))?"
)


def _method(node: Node, _: str) -> Declaration:
    """Its name is the first word of the selector, and the qualified name has all of them."""
    words = children_of_type(node, "identifier")
    has_parameters = child_of_type(node, "method_parameter") is not None
    selector = "".join(f"{text_of(word)}:" for word in words) if has_parameters else ""
    role = Role.DEFINITION if node.type == "method_definition" else Role.SIGNATURE
    return Declaration(words[0] if words else None, "method", role, title=selector)


def _members(kind: str, role: Role) -> NodeRule:
    def rule(node: Node, _: str) -> list[Declaration]:
        declarators = children_of_type(
            child_of_type(node, "struct_declaration"), "struct_declarator"
        )
        return [Declaration(name_in(each)[0], kind, role) for each in declarators]

    return rule


def _classes(code: str, entries: list[Entry]) -> Iterator[Entry]:
    """Also qualifies their members. `@end` tells where one ends, however its members parse."""
    members = [entry for entry in entries if entry.kind in ("method", "property", "field")]
    for block in compile_regex(_CLASS).finditer(code):
        first = code.count("\n", 0, block.start()) + 1
        last, name = first + block[0].rstrip().count("\n"), block["name"]
        for member in members:
            if first <= member.start_line <= last:
                member.qualified_name = f"{name}.{member.qualified_name}"
        if not block["category"]:
            kind = "interface" if block["word"] == "protocol" else "class"
            bases = re.findall(r"\w+", f"{block['superclass'] or ''} {block['protocols'] or ''}")
            yield Entry(name, name, kind, first, last, first, bases=tuple(bases))


def _read(text: bytes) -> Reading:
    from ..worker.sections import Section, completed

    text = re.sub(
        _ENUM_MACRO, lambda found: b"enum " + found[1] + b"\n" * found[0].count(b"\n"), text
    )
    text = re.sub(rb"\b\w+_(?:EXTERN|EXPORT)\b(?= \w)(?<!define )", b"extern", text)
    section = Section(_MEMBERS_ONLY, re.sub(_ATTRIBUTE_MACRO, b"", text))
    entries = section.entries()
    code = section.code.decode(errors="replace")
    return completed([*_classes(code, entries), *entries], LANGUAGE, text)


_METHOD = LineRule(
    rf"{UNINDENTED}[-+]\s*+{PARENS}\s*+\w++", tail=r"[^;{}]*+;?+\s*+\{", kind="method"
)
OBJECTIVE_C_RULES = (
    LineRule(r"@(?:interface|implementation)\s++\w++(?!\s*+\()", kind="class"),
    LineRule(r"@protocol\s++\w++(?!\s*+[;,])", kind="interface"),
    _METHOD,
)

LANGUAGE = Language(
    "Objective-C",
    ".m .mm",
    grammar="tree_sitter_objc",
    node_rules={
        **NODE_RULES,
        "method_declaration": _method,
        "method_definition": _method,
        "property_declaration": _members("property", Role.VALUE),
        "instance_variable": _members("field", Role.FIELD),
    },
    read=_read,
    line_rules=LineRules((*OBJECTIVE_C_RULES, *C_RULES, C_FUNCTION), (STAR_COMMENT,), SLASH_INLINE),
)
# For the parse, after which the line rules must not add the classes a second time.
_MEMBERS_ONLY = replace(
    LANGUAGE,
    line_rules=replace(LANGUAGE.line_rules, rules=(_METHOD, *C_RULES, C_FUNCTION)),
)
