"""C, C++ and their headers, which may be in either of them or in Objective-C."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from ...c_sections import brace_depth, cut_after
from ...entries import Role
from ...languages import CPP, OBJECTIVE_C, C, Language
from ..reading import Reading
from ..skeleton import Skeleton
from . import objective_c

_MOST_JOINED = 40  # sections, so that a missing brace does not join the rest of the file
_ONLY_IN_OBJECTIVE_C = (b"@interface", b"@protocol", b"@implementation", b"@class", b"NS_ENUM")
_DECLARATIONS = ("declaration", "field_declaration", "function_definition", "type_definition")
# Catch2's and doctest's tests. The skeleton has lost the string by the time of the parse.
_TEST_NAME = rb'\s*(?:\w*TEST_CASE\w*|SCENARIO\w*)\s*\((?:\w+,\s*)?"((?:[^"\\]|\\.){1,200})"'


def read(language: Language, text: bytes, path: str) -> Reading:
    """C is read in sections, so that an error in one cannot spread to the next."""
    reading, lines_above = Reading(), 0
    for start, end in [(0, len(text))] if language is CPP else _sections(text):
        section = Skeleton(CPP if language is CPP else C, text[start:end])
        if language not in (C, CPP) and (other := _other_language(section, text[start:end])):
            return (read if other is CPP else objective_c.read)(other, text, path)
        reading.add(section.reading(), lines_above)
        lines_above += text.count(b"\n", start, end)
    lines, is_source = text.split(b"\n"), path.lower().endswith((".c", ".cc", ".cpp", ".cxx"))
    for entry in reading.entries:
        is_function = language is CPP and entry.kind == "function"
        if is_function and (test := re.match(_TEST_NAME, lines[entry.name_line - 1])):
            entry.label_as_test(test[1])
        entry.is_private = is_source and (
            entry.kind not in ("function", "method", "variable", "constant")
            or entry.role is Role.MEMBER
            or lines[entry.start_line - 1].startswith(b"static")
        )
    return reading


def _other_language(section: Skeleton, text: bytes) -> Language | None:
    """A header is in C unless the parse of a section shows otherwise."""
    if not (section.tree.root.has_error or section.tree.captures("header_in_c")):
        return None
    code = section.tree.text
    if any(word in code for word in _ONLY_IN_OBJECTIVE_C):
        return OBJECTIVE_C
    closed = text + b"\n};" * brace_depth(code, 0, len(code))
    found = Skeleton(CPP, closed).tree.captures("header_in_cpp")
    return CPP if "proof" in found or any(map(_is_in_sound_code, found.get("sign", ()))) else None


def _is_in_sound_code(node: Node) -> bool:
    while node.type not in _DECLARATIONS and node.parent:
        node = node.parent
    return not node.has_error


def _section_end(text: bytes, at: int) -> int:
    while (at := text.find(b"\n}", at)) >= 0:
        if end := cut_after(text, at):
            return end
        at += 1
    return len(text)


def _sections(text: bytes) -> Iterator[tuple[int, int]]:
    """Braces in column 0 can be inner ones, so a section goes on if that soon closes it."""
    start = 0
    while start < len(text):
        end = further = _section_end(text, max(0, start - 1))
        depth = brace_depth(text, start, end)
        for _ in range(_MOST_JOINED):
            if depth <= 0 or further == len(text):
                break
            joined, further = further, _section_end(text, further - 1)
            depth += brace_depth(text, joined, further)
        end = further if depth == 0 else end
        yield start, end
        start = end
