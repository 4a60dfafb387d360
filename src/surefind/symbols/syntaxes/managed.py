"""Java, C#, Kotlin and Swift."""

from tree_sitter import Node

from ..entries import Role
from ..syntax import CALLABLE_KINDS, Found, Rule, Syntax, child_of_type, function, named, text_of


def _words(node: Node) -> set[str]:
    """The modifiers of a declaration."""
    modifiers = (child for child in node.children if child.type.startswith("modifier"))
    return {word for child in modifiers for word in text_of(child).split()}


def _constants(declaration: Node) -> list[Found]:
    declarators = (child for child in declaration.children if child.type == "variable_declarator")
    return [Found(d.child_by_field_name("name"), "constant", Role.VALUE) for d in declarators]


def _java_field(node: Node, _: str) -> list[Found]:
    is_constant = node.type == "constant_declaration" or {"static", "final"} <= _words(node)
    return _constants(node) if is_constant else []


def _java_method(node: Node, outer: str) -> Found:
    found = function(node, outer)
    found.kind = "method"  # also in an anonymous class
    return found


JAVA = Syntax(
    "tree_sitter_java",
    {
        "class_declaration": named("class"),
        "record_declaration": named("class"),
        "interface_declaration": named("interface"),
        "annotation_type_declaration": named("interface"),
        "enum_declaration": named("enum"),
        "enum_constant": named("constant", Role.MEMBER),
        "method_declaration": _java_method,
        "constructor_declaration": _java_method,
        "compact_constructor_declaration": _java_method,
        "annotation_type_element_declaration": _java_method,
        "field_declaration": _java_field,
        "constant_declaration": _java_field,
    },
)


def _sharp_field(node: Node, _: str) -> list[Found]:
    words, declaration = _words(node), child_of_type(node, "variable_declaration")
    is_constant = "const" in words or {"static", "readonly"} <= words
    return _constants(declaration) if declaration and is_constant else []


def _sharp_operator(node: Node, outer: str) -> Found:
    found = function(node, outer)
    found.name = node.child_by_field_name("operator") or node.child_by_field_name("type")
    found.spelling = f"operator {text_of(found.name)}"
    return found


def _sharp_destructor(node: Node, outer: str) -> Found:
    found = function(node, outer)
    found.spelling = f"~{text_of(found.name)}"
    return found


def _sharp_file_namespace(node: Node, _: str) -> Found:
    return Found(node.child_by_field_name("name"), "namespace", Role.SCOPE, last=node.parent)


C_SHARP = Syntax(
    "tree_sitter_c_sharp",
    {
        "namespace_declaration": named("namespace", Role.SCOPE),
        "file_scoped_namespace_declaration": _sharp_file_namespace,
        "class_declaration": named("class"),
        "record_declaration": named("class"),
        "struct_declaration": named("struct"),
        "interface_declaration": named("interface"),
        "enum_declaration": named("enum"),
        "enum_member_declaration": named("constant", Role.MEMBER),
        "delegate_declaration": named("type"),
        "method_declaration": function,
        "constructor_declaration": function,
        "local_function_statement": function,
        "destructor_declaration": _sharp_destructor,
        "operator_declaration": _sharp_operator,
        "conversion_operator_declaration": _sharp_operator,
        "property_declaration": named("property", Role.VALUE),
        "event_declaration": named("property", Role.VALUE),
        "indexer_declaration": lambda n, _: Found(child_of_type(n, "this"), "property", Role.VALUE),
        "field_declaration": _sharp_field,
    },
)


def _by_keyword(keyword: str, kind: str) -> Rule:
    """For what has no name but its keyword, such as `init`."""
    return lambda node, _: Found(child_of_type(node, keyword), kind)


def _kotlin_class(node: Node, _: str) -> Found:
    kind = "interface" if child_of_type(node, "interface") else "class"
    return Found(node.child_by_field_name("name"), "enum" if "enum" in _words(node) else kind)


def _kotlin_function(node: Node, _: str) -> Found:
    name = node.child_by_field_name("name")
    role = Role.DEFINITION if child_of_type(node, "function_body") else Role.SIGNATURE
    receiver = child_of_type(node, "user_type", "nullable_type")
    is_extension = receiver and name and receiver.end_byte <= name.start_byte
    owner = text_of(receiver).partition("<")[0].rstrip("?") if is_extension else ""
    return Found(name, "function", role, owner=owner)


def _kotlin_companion(node: Node, _: str) -> Found:
    name = node.child_by_field_name("name")
    return Found(
        name or child_of_type(node, "object"), "object", spelling="" if name else "Companion"
    )


def _property(name: Node | None, outer: str, *, is_constant: bool, has_code: bool) -> Found | None:
    if outer in CALLABLE_KINDS or outer == "property":
        return None
    if has_code:
        return Found(name, "property", Role.VALUE)
    if is_constant:
        return Found(name, "constant", Role.VALUE)
    return Found(name, "property", Role.MEMBER)


def _kotlin_property(node: Node, outer: str) -> Found | None:
    variable = child_of_type(node, "variable_declaration")
    return _property(
        child_of_type(variable, "identifier") if variable else None,
        outer,
        is_constant="const" in _words(node) or bool(not outer and child_of_type(node, "val")),
        has_code=bool(
            child_of_type(node, "getter", "setter", "property_delegate", "lambda_literal")
        ),
    )


KOTLIN = Syntax(
    "tree_sitter_kotlin",
    {
        "class_declaration": _kotlin_class,
        "object_declaration": named("object"),
        "companion_object": _kotlin_companion,
        "function_declaration": _kotlin_function,
        "secondary_constructor": _by_keyword("constructor", "method"),
        "type_alias": lambda node, _: Found(child_of_type(node, "identifier"), "type"),
        "enum_entry": lambda n, _: Found(child_of_type(n, "identifier"), "constant", Role.MEMBER),
        "property_declaration": _kotlin_property,
    },
)


def _swift_type(node: Node, _: str) -> Found:
    keyword = text_of(node.child_by_field_name("declaration_kind"))
    return Found(node.child_by_field_name("name"), "class" if keyword == "actor" else keyword)


def _swift_init(node: Node, outer: str) -> Found:
    return Found(child_of_type(node, "init"), "method", function(node, outer).role)


def _swift_cases(node: Node, _: str) -> list[Found]:
    return [Found(name, "constant", Role.MEMBER) for name in node.children_by_field_name("name")]


def _swift_property(node: Node, outer: str) -> Found | None:
    is_let = text_of(child_of_type(node, "value_binding_pattern")) == "let"
    return _property(
        node.child_by_field_name("name"),
        outer,
        is_constant=is_let and (not outer or "static" in _words(node)),
        has_code=bool(
            child_of_type(node, "computed_property", "willset_didset_block", "lambda_literal")
        ),
    )


SWIFT = Syntax(
    "tree_sitter_swift",
    {
        "class_declaration": _swift_type,
        "protocol_declaration": named("interface"),
        "function_declaration": function,
        "protocol_function_declaration": function,
        "init_declaration": _swift_init,
        "deinit_declaration": _by_keyword("deinit", "method"),
        "subscript_declaration": _by_keyword("subscript", "method"),
        "typealias_declaration": named("type"),
        "macro_declaration": lambda n, _: Found(child_of_type(n, "simple_identifier"), "macro"),
        "enum_entry": _swift_cases,
        "property_declaration": _swift_property,
    },
)
