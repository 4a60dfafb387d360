"""Objective-C, as `skeleton` leaves it."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ...languages import Language
from ...languages.rules import ANGLES, OBJECTIVE_C_MEMBERS
from ...line_rules import compile_regex
from ...outline import Entry
from ..query import Declaration, Refined, text_of
from ..reading import Reading
from ..skeleton import skeleton_of
from ..syntax import Tree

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


def selector(found: Declaration) -> Refined:
    """A method's name is its selector's first word, and the qualified name has all of them."""
    if words := [part for part in found.node.children if part.type == "identifier"]:
        found.name_node, found.name = words[0], text_of(words[0])
        if any(part.type == "method_parameter" for part in found.node.children):
            found.title = "".join(f"{text_of(word)}:" for word in words)
        yield found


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


def read(language: Language, text: bytes, _: str) -> Reading:
    text = re.sub(
        _ENUM_MACRO, lambda found: b"enum " + found[1] + b"\n" * found[0].count(b"\n"), text
    )
    text = re.sub(rb"\b\w+_(?:EXTERN|EXPORT)\b(?= \w)(?<!define )", b"extern", text)
    # After an error, the line rules must not add the classes a second time.
    members_only = replace(language, line_rules=OBJECTIVE_C_MEMBERS)
    skeleton, reading = skeleton_of(re.sub(_ATTRIBUTE_MACRO, b"", text))
    entries = Tree(members_only, skeleton).entries()
    reading.entries += [*_classes(skeleton.decode(), entries), *entries]
    return reading
