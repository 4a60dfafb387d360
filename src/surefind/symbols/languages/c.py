"""C, as `skeleton` leaves it. C++ and Objective-C build on these rules."""

import re

from ..entries import Role
from ..language import Language
from ..line_rules import (
    ANGLES,
    BRACE_FIRST,
    COMMENT,
    GAP,
    NO_SEMICOLON,
    PARENS,
    SLASH_INLINE,
    STAR_COMMENT,
    UNINDENTED,
    LineRule,
    LineRules,
    any_word,
    modifiers,
)
from ..nodes import (
    CALLABLE_KINDS,
    MACRO_TYPE,
    Declaration,
    Node,
    NodeRule,
    child_of_type,
    children_of_type,
    named,
    text_of,
    type_names,
)
from ..worker.reading import Reading

_NAMES = (
    *("identifier", "field_identifier", "type_identifier", "primitive_type"),
    *("qualified_identifier", "destructor_name", "operator_name", "operator_cast"),
    *("template_function", "template_method", "template_type"),
)


def name_in(declarator: Node | None) -> tuple[Node | None, Node | None]:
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


def declaration_of(
    node: Node, name: Node | None, kind: str, role: Role = Role.DEFINITION
) -> Declaration:
    """Takes `A<T>::b<U>` apart, and starts at the `template` in front."""
    owners = []
    while name and name.type == "qualified_identifier":
        owners.append(text_of(name.child_by_field_name("scope")).partition("<")[0])
        name = name.child_by_field_name("name")
    if name and name.type.startswith("template_"):
        name = name.child_by_field_name("name")
    text = ""
    if name and name.type == "operator_cast":
        text = " ".join(text_of(name).rpartition("(")[0].split())
    while (parent := node.parent) and parent.type == "template_declaration":
        node = parent
    return Declaration(name, kind, role, node, owner="::".join(filter(None, owners)), text=text)


def _by_macro(macro: str, arguments: list[Node]) -> list[Declaration]:
    whole = f"{macro}({', '.join(map(text_of, arguments))})"
    found = [Declaration(arguments[-1], "function", qualified_name=whole)]
    if call := re.fullmatch(r"(COMPAT_)?SYSCALL_DEFINE\d", macro):  # Linux's name for the function
        name = f"{(call[1] or '').lower()}sys_{text_of(arguments[-1])}"
        found.append(Declaration(arguments[-1], "function", Role.MEMBER, text=name))
    return found


def _function(node: Node, outer: str) -> Declaration | list[Declaration] | None:
    name, call = name_in(node.child_by_field_name("declarator"))
    if outer in CALLABLE_KINDS or not name:  # in a function, it is a macro that opens a loop
        return None
    by_macro = call and text_of(node.child_by_field_name("type")) == MACRO_TYPE
    if call and by_macro and (given := children_of_type(call.child_by_field_name("parameters"))):
        return _by_macro(text_of(name), given)
    if not call and "operator" not in text_of(name):
        return None
    if not child_of_type(node, "compound_statement", "try_statement"):  # `= 0` or `= default`
        return declaration_of(node, name, "prototype", Role.PROTOTYPE)
    return declaration_of(node, name, "function")


def _with_body(kind: str) -> NodeRule:
    def rule(node: Node, _: str) -> Declaration | None:
        if not node.child_by_field_name("body"):
            return None
        found = declaration_of(node, node.child_by_field_name("name"), kind)
        bases = children_of_type(child_of_type(node, "base_class_clause"))
        found.bases = type_names(base for base in bases if base.type in _NAMES)
        return found

    return rule


def _typedef(node: Node, _: str) -> list[Declaration]:
    declarators = node.children_by_field_name("declarator")
    # The lines of `typedef struct { ... } name, *pointer;` belong to the first name.
    return [
        Declaration(name_in(declarator)[0], "typedef", Role.MEMBER if index else Role.DEFINITION)
        for index, declarator in enumerate(declarators)
    ]


def _typedef_around(member: Node) -> str:
    """The name of a struct that has only its `typedef`'s."""
    struct = member.parent.parent if member.parent else None
    if not struct or struct.child_by_field_name("name") or not (around := struct.parent):
        return ""
    if around.type == "type_definition":
        return text_of(name_in(around.child_by_field_name("declarator"))[0])
    return _typedef_around(around) if around.type == "field_declaration" else ""


def _declaration(node: Node, outer: str) -> list[Declaration]:
    # Without its semicolon it is more likely an unknown macro, or assembly.
    if outer in CALLABLE_KINDS or node.child(node.child_count - 1).is_missing:
        return []
    words = {
        text_of(child)
        for child in node.children
        if child.type.endswith("ifier") and child.child_count == 1
    }
    found = []
    for declarator in node.children_by_field_name("declarator"):
        name, call = name_in(declarator)
        if call or "extern" in words:
            found.append(declaration_of(node, name, "prototype", Role.PROTOTYPE))
        elif node.type == "declaration" or "static" in words:
            kind = "constant" if words & {"const", "constexpr"} else "variable"
            # The lines of a type that is defined on the way belong to that type.
            has_body = (of := node.child_by_field_name("type")) and of.child_by_field_name("body")
            found.append(declaration_of(declarator if has_body else node, name, kind, Role.VALUE))
        else:
            found.append(Declaration(name, "field", Role.FIELD, owner=_typedef_around(node)))
    return found


NODE_RULES: dict[str, NodeRule] = {
    "function_definition": _function,
    "struct_specifier": _with_body("struct"),
    "union_specifier": _with_body("union"),
    "enum_specifier": _with_body("enum"),
    "class_specifier": _with_body("class"),
    "enumerator": named("constant", Role.MEMBER),
    "type_definition": _typedef,
    "declaration": _declaration,
    "field_declaration": _declaration,
}

_STATEMENT = any_word(
    "if else for while switch return do case goto sizeof new delete throw catch"
    " __acquires __releases __must_hold"
)
_ATTRIBUTE = rf"(?:(?:__\w++|alignas|[A-Z_]{{4,}}+)\s*+{PARENS}|\[\[[^]]*+\]\])"
C_TEMPLATE = rf"(?:template\s*+{ANGLES}\s*+)*+"
_WORD = rf'(?:{_ATTRIBUTE}(?=\s++\w)|(?!operator\b)(?:\w++|::)++(?:{ANGLES}(?:::\w++)*+)?+|"C")'
_RETURN_TYPE = rf"(?:{_WORD}[\s*&]++(?=[\w~:]))"
_NAME = rf"(?:\w++(?:{ANGLES})?+::)*+(?:operator\b\s*+(?:\(\)|[^(;]++)|~?\w++(?:{ANGLES})?+)\s*+"
_CONSTRUCTOR = r"~|operator\b|[A-Z]\w*?[a-z]|\w++(?:::|\([^()]*+\) *+: *+\w++[({])"
_BODY = (
    rf"{PARENS}(?:\s++|{COMMENT}|&|\[\[[^]]*+\]\]|->[^;{{=]++"
    rf"|(?:{any_word('const volatile noexcept override final throw try')}"
    rf"|[_A-Z]\w++)(?:{PARENS})?+)*+"
    rf"(?:\{{|:(?!:)\s*+[\w:]++\s*+[(<{{]|requires\b{BRACE_FIRST})"
)
_NOT_IN_MACRO = r"(?!.*+(?<=\\))"
C_RULES = (
    LineRule(r"#\s*+define\s++\w"),
    LineRule(rf"typedef\b{_NOT_IN_MACRO}"),
    LineRule(rf"\}}(?<![ \t]\}})\s*+(?:{_ATTRIBUTE}\s*+)?+\*?\w[\w\s,*]*+;", within=r"typedef\b"),
    LineRule(
        rf"{NO_SEMICOLON}{C_TEMPLATE}{modifiers('static const extern')}"
        rf"(?:struct|union|class|enum(?:\s++class|\s++struct)?+)\b{_NOT_IN_MACRO}"
        rf"(?:\s*+{_ATTRIBUTE}|\s++(?:[A-Z_]++|__\w++)(?=\s++\w))*+"
        rf"\s*+[\w:]*\w(?:{ANGLES})?+(?:\s++final)?+\s*+(?=[{{:/]|$)",
        tail=rf"{GAP}(?:\{{|:{BRACE_FIRST})",
    ),
)
C_FUNCTION = LineRule(
    rf"{NO_SEMICOLON}(?!{_STATEMENT}){C_TEMPLATE}"
    # With no return type on the line, only a constructor may be indented.
    rf"(?:{_RETURN_TYPE}++|{UNINDENTED}\**+|(?={_CONSTRUCTOR})){_NAME}(?=\()"
    rf"{_NOT_IN_MACRO}",
    tail=_BODY,
)


def _read(text: bytes) -> Reading:
    from ..worker.sections import completed, parsed_sections

    sections = parsed_sections(LANGUAGE, text)
    return completed([entry for each in sections for entry in each.entries()], LANGUAGE, text)


LANGUAGE = Language(
    "C",
    ".c",
    grammar="tree_sitter_c",
    node_rules=NODE_RULES,
    separator="::",
    read=_read,
    line_rules=LineRules((*C_RULES, C_FUNCTION), (STAR_COMMENT,), SLASH_INLINE),
)
