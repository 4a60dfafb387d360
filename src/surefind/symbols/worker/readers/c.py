"""C, C++ and their headers, which may be in either of them or in Objective-C."""

import re

from ...languages import CPP, OBJECTIVE_C, C, Language
from ...outline import Role
from ..reading import Reading
from ..skeleton import skeleton_of
from ..syntax import Tree
from . import objective_c

_ONLY_IN_OBJECTIVE_C = (b"@interface", b"@protocol", b"@implementation", b"@class", b"NS_ENUM")
# Catch2's and doctest's tests. The skeleton has lost the string by the time of the parse.
_TEST_NAME = rb'\s*(?:\w*TEST_CASE\w*|SCENARIO\w*)\s*\((?:\w+,\s*)?"((?:[^"\\]|\\.){1,200})"'


def read(language: Language, text: bytes, path: str) -> Reading:
    skeleton, reading = skeleton_of(text)
    if language in (C, CPP):
        tree = Tree(language, skeleton)
    elif any(word in skeleton for word in _ONLY_IN_OBJECTIVE_C):
        return objective_c.read(OBJECTIVE_C, text, path)
    else:
        tree = _header(skeleton)
    reading.entries += tree.entries()
    lines, is_source = text.split(b"\n"), path.lower().endswith((".c", ".cc", ".cpp", ".cxx"))
    for entry in reading.entries:
        head = lines[entry.start_line - 1]
        if entry.kind == "function":
            entry.is_stub |= b"__weak" in head.partition(b"(")[0]  # a default for the linker
            if tree.language is CPP and (test := re.match(_TEST_NAME, head)):
                entry.label_as_test(test[1])
        entry.is_private = is_source and (
            entry.kind not in ("function", "method", "variable", "constant")
            or entry.role is Role.MEMBER
            or head.startswith(b"static")
        )
    return reading


def _header(skeleton: bytes) -> Tree:
    """It is in C unless a parse shows otherwise."""
    as_c = Tree(C, skeleton)
    if not (as_c.root.has_error or as_c.captures("header_in_c")):
        return as_c
    as_cpp = Tree(CPP, skeleton)
    found = as_cpp.captures("header_in_cpp")
    is_cpp = "proof" in found or ("sign" in found and as_cpp.error_bytes < as_c.error_bytes)
    return as_cpp if is_cpp else as_c
