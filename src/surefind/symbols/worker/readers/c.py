"""C, C++ and their headers, which may be in either of them or in Objective-C.

In all three, a declarator holds the declared name at any depth.
"""

import re

from msgspec.structs import replace
from tree_sitter import Node

from ...languages import CPP, OBJECTIVE_C, C, Language
from ...outline import Role
from ..query import Declaration, Refined, parts_of, text_of
from ..reading import Reading
from ..skeleton import MACRO_TYPE, skeleton_of
from ..syntax import Tree
from . import objective_c

_ONLY_IN_OBJECTIVE_C = (b"@interface", b"@protocol", b"@implementation", b"@class", b"NS_ENUM")
# Catch2's and doctest's tests. The skeleton has lost the string by the time of the parse.
_TEST_NAME = rb'\s*(?:\w*TEST_CASE\w*|SCENARIO\w*)\s*\((?:\w+,\s*)?"((?:[^"\\]|\\.){1,200})"'

_NAMES = (
    *("identifier", "field_identifier", "type_identifier", "primitive_type"),
    *("qualified_identifier", "destructor_name", "operator_name", "operator_cast"),
    *("template_function", "template_method", "template_type"),
)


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


def _name_in(declarator: Node | None) -> tuple[Node | None, Node | None]:
    """The name in a declarator and, if it is a function's, the node with its parameters."""
    call = None
    while declarator and declarator.type not in _NAMES:
        if declarator.type == "function_declarator":
            call = declarator
        elif declarator.type in ("pointer_declarator", "array_declarator"):
            call = None
        inner = declarator.named_children
        declarator = declarator.child_by_field_name("declarator") or (inner[-1] if inner else None)
    return declarator, call


def _named(found: Declaration, name: Node | None) -> Refined:
    """Takes `A<T>::b<U>` apart, and starts at the `template` in front."""
    owners = []
    while name and name.type == "qualified_identifier":
        owners.append(text_of(name.child_by_field_name("scope")).partition("<")[0])
        name = name.child_by_field_name("name")
    if name and name.type.startswith("template_"):
        name = name.child_by_field_name("name")
    while (parent := found.first.parent) and parent.type == "template_declaration":
        found.first = parent
    if name:
        found.name_node, found.name = name, text_of(name)
        found.owner = "::".join(filter(None, owners))
        if name.type == "operator_cast":
            found.name = " ".join(found.name.rpartition("(")[0].split())
        yield found


def name(found: Declaration) -> Refined:
    return _named(found, _name_in(found.name_node)[0])


def function(found: Declaration) -> Refined:
    name, call = _name_in(found.name_node)
    by_macro = call and text_of(found.node.child_by_field_name("type")) == MACRO_TYPE
    if call and by_macro and (given := parts_of(call.child_by_field_name("parameters"))):
        found.name_node, found.name = given[-1], text_of(given[-1])
        yield replace(found, qualified_name=f"{text_of(name)}({', '.join(map(text_of, given))})")
        if linux := re.fullmatch(r"(COMPAT_)?SYSCALL_DEFINE\d", text_of(name)):
            own_name = f"{(linux[1] or '').lower()}sys_{found.name}"
            yield replace(found, name=own_name, role=Role.MEMBER)
    elif call or "operator" in text_of(name):
        if {"compound_statement", "try_statement"}.isdisjoint(p.type for p in found.node.children):
            found.kind, found.role = "prototype", Role.PROTOTYPE  # `= 0` or `= default`
        yield from _named(found, name)


def declaration(found: Declaration) -> Refined:
    node, parts = found.node, found.node.children
    if parts[-1].is_missing:  # without its semicolon it is more likely a macro, or assembly
        return
    words = {text_of(p) for p in parts if p.type.endswith("ifier") and p.child_count == 1}
    name, call = _name_in(found.name_node)
    if call or "extern" in words:
        found.kind, found.role = "prototype", Role.PROTOTYPE
    elif node.type == "declaration" or "static" in words:
        found.kind = "constant" if words & {"const", "constexpr"} else "variable"
        found.role = Role.VALUE
        if (of := node.child_by_field_name("type")) and of.child_by_field_name("body"):
            found.first = found.name_node  # the lines of a type that it defines belong to that
    else:
        found.kind, found.role = "field", Role.FIELD
    yield from _named(found, name)
