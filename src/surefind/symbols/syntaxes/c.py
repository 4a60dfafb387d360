"""C and C++, as `skeleton` leaves them."""

from tree_sitter import Node

from ..entries import Role
from ..skeleton import MACRO_TYPE
from ..syntax import CALLABLE_KINDS, Found, Rule, Syntax, named, text_of

_NAMES = (
    *("identifier", "field_identifier", "type_identifier", "primitive_type"),
    *("qualified_identifier", "destructor_name", "operator_name", "operator_cast"),
    *("template_function", "template_method", "template_type"),
)


def _declared(declarator: Node | None) -> tuple[Node | None, Node | None]:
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


def _found(node: Node, name: Node | None, kind: str, role: Role = Role.DEFINITION) -> Found:
    """Takes `A<T>::b<U>` apart, and starts at the `template` in front."""
    owners = []
    while name and name.type == "qualified_identifier":
        owners.append(text_of(name.child_by_field_name("scope")).partition("<")[0])
        name = name.child_by_field_name("name")
    if name and name.type.startswith("template_"):
        name = name.child_by_field_name("name")
    spelling = ""
    if name and name.type == "operator_cast":
        spelling = " ".join(text_of(name).rpartition("(")[0].split())
    while (parent := node.parent) and parent.type == "template_declaration":
        node = parent
    return Found(name, kind, role, node, owner="::".join(filter(None, owners)), spelling=spelling)


def _function(node: Node, outer: str) -> Found | None:
    name, call = _declared(node.child_by_field_name("declarator"))
    if outer in CALLABLE_KINDS or not name:  # in a function, it is a macro that opens a loop
        return None
    if call and text_of(node.child_by_field_name("type")) == MACRO_TYPE:
        parameters = call.child_by_field_name("parameters")
        if parameters and (arguments := parameters.named_children):
            whole = f"{text_of(name)}({', '.join(map(text_of, arguments))})"
            return Found(arguments[-1], "function", qualified_name=whole)
    if not call and "operator" not in text_of(name):
        return None
    if node.child(node.child_count - 1).type not in (
        "compound_statement",
        "try_statement",
    ):  # `= 0` or `= default`
        return _found(node, name, "prototype", Role.PROTOTYPE)
    return _found(node, name, "function")


def _with_body(kind: str) -> Rule:
    def rule(node: Node, _: str) -> Found | None:
        if node.child_by_field_name("body"):
            return _found(node, node.child_by_field_name("name"), kind)
        return None

    return rule


def _typedef(node: Node, _: str) -> list[Found]:
    declarators = node.children_by_field_name("declarator")
    # The lines of `typedef struct { ... } name, *pointer;` belong to the first name.
    return [
        Found(_declared(declarator)[0], "typedef", Role.MEMBER if index else Role.DEFINITION)
        for index, declarator in enumerate(declarators)
    ]


def _declaration(node: Node, outer: str) -> list[Found]:
    # Without its semicolon it is more likely an unknown macro, or assembly.
    if outer in CALLABLE_KINDS or node.child(node.child_count - 1).is_missing:
        return []
    words = {text_of(child) for child in node.children if child.type.endswith("ifier")}
    found = []
    for declarator in node.children_by_field_name("declarator"):
        name, call = _declared(declarator)
        if call or "extern" in words:
            found.append(_found(node, name, "prototype", Role.PROTOTYPE))
        elif node.type == "declaration" or "static" in words:
            kind = "constant" if words & {"const", "constexpr"} else "variable"
            # The lines of a type that is defined on the way belong to that type.
            has_body = (of := node.child_by_field_name("type")) and of.child_by_field_name("body")
            found.append(_found(declarator if has_body else node, name, kind, Role.VALUE))
    return found


_RULES: dict[str, Rule] = {
    "function_definition": _function,
    "struct_specifier": _with_body("struct"),
    "union_specifier": _with_body("union"),
    "enum_specifier": _with_body("enum"),
    "class_specifier": _with_body("class"),
    "enumerator": named("constant", Role.MEMBER),
    "type_definition": _typedef,
    "declaration": _declaration,
}
C = Syntax("tree_sitter_c", _RULES, "::")
CPP = Syntax(
    "tree_sitter_cpp",
    {
        **_RULES,
        "field_declaration": _declaration,
        "namespace_definition": named("namespace", Role.SCOPE),
        "alias_declaration": lambda node, _: _found(node, node.child_by_field_name("name"), "type"),
        "concept_definition": named("concept"),
    },
    "::",
)
