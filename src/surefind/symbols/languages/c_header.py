"""A `.h` file, which may be C, C++ or Objective-C. It is C unless a parse shows otherwise."""

from dataclasses import replace

from ..entries import Entry
from ..language import Language
from ..nodes import (
    Node,
    child_of_type,
    text_of,
)
from ..worker.reading import Reading
from . import c, cpp, objective_c

_ONLY_IN_CPP = (
    "namespace_definition",
    "class_specifier",
    "alias_declaration",
    "concept_definition",
)
_PARTS_ONLY_IN_CPP = (
    *("class", "base_class_clause", "reference_declarator", "qualified_identifier"),
    *("template_type", "virtual", "field_initializer_list", "operator_name"),
)
_ONLY_IN_OBJECTIVE_C = (b"@interface", b"@protocol", b"@implementation", b"@class", b"NS_ENUM")


def _is_misread_as_c(node: Node) -> bool:
    """C's grammar takes `class A {}` for a function, and the `using` of an alias for a type."""
    if node.type == "function_definition":
        return not c.name_in(node)[1]
    of = node.child_by_field_name("type")
    return of is not None and of.type == "type_identifier" and of.text in (b"using", b"class")


def _is_cpp(node: Node) -> bool:
    parent = node.parent
    if node.type in _ONLY_IN_CPP or (parent and parent.type == "template_declaration"):
        return True
    if node.has_error:
        return False
    if parent and parent.type == "field_declaration_list":
        has_type = node.child_by_field_name("type") is not None  # else it may be a macro
        is_method = node.type == "function_definition" or (has_type and c.name_in(node)[1])
        if is_method or node.child_by_field_name("default_value"):
            return True
    if node.type == "enum_specifier" and node.child_by_field_name("name"):
        return child_of_type(node, "class", "struct") is not None
    return _has_cpp_part(node)


def _has_cpp_part(node: Node) -> bool:
    parts = node.children
    while parts:
        part = parts.pop()
        if (
            part.type in _PARTS_ONLY_IN_CPP
            or text_of(part if part.type == "type_qualifier" else None) == "constexpr"
        ):
            return True
        if part.type.endswith(("_declarator", "parameter_list", "parameter_declaration")):
            parts += part.children
    return False


def _dialect(text: bytes) -> Language | list[Entry]:
    """The language that it is in or, for C, the entries that were found on the way."""
    from ..worker.sections import Section, parsed_sections

    entries = []
    for section in parsed_sections(c.LANGUAGE, text):
        if section.tree.root.has_error or any(map(_is_misread_as_c, section.tree.nodes)):
            if any(word in section.code for word in _ONLY_IN_OBJECTIVE_C):
                return objective_c.LANGUAGE
            unclosed = section.code.count(b"{") - section.code.count(b"}")
            as_cpp = Section(cpp.LANGUAGE, section.text + b"\n};" * unclosed)
            if any(map(_is_cpp, as_cpp.tree.nodes)):
                return cpp.LANGUAGE
        entries += section.entries()
    return entries


def _read(text: bytes) -> Reading:
    from ..worker.sections import completed

    found = _dialect(text)
    if not isinstance(found, Language):
        return completed(found, LANGUAGE, text)
    assert found.read
    return found.read(text)


_CPP_LINES = cpp.LANGUAGE.line_rules
LANGUAGE = Language(
    "C header",
    ".h",
    read=_read,
    line_rules=replace(_CPP_LINES, rules=(*objective_c.OBJECTIVE_C_RULES, *_CPP_LINES.rules)),
)
