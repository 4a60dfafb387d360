"""Ruby, PHP and the shell."""

from tree_sitter import Node

from ..entries import Role
from ..syntax import CALLABLE_KINDS, Found, Rule, Syntax, child_of_type, function, named, text_of


def _ruby_scope(kind: str) -> Rule:
    def rule(node: Node, _: str) -> Found:
        name, owner = node.child_by_field_name("name"), ""
        if name and name.type == "scope_resolution":
            owner = text_of(name.child_by_field_name("scope")).replace("::", ".")
            name = name.child_by_field_name("name")
        return Found(name, kind, owner=owner)

    return rule


def _ruby_method(node: Node, outer: str) -> Found | None:
    name = node.child_by_field_name("name")
    # Below an open parenthesis the grammar can take the next keyword for a name.
    is_misread = node.has_error and text_of(name) == "def"
    return None if is_misread else Found(name, "method" if outer else "function")


def _ruby_constant(node: Node, _: str) -> Found | None:
    name = node.child_by_field_name("left")
    return Found(name, "constant", Role.VALUE) if name and name.type == "constant" else None


RUBY = Syntax(
    "tree_sitter_ruby",
    {
        "class": _ruby_scope("class"),
        "module": _ruby_scope("module"),
        "method": _ruby_method,
        "singleton_method": named("method"),
        "assignment": _ruby_constant,
    },
)


def _php_define(node: Node, _: str) -> Found | None:
    if text_of(node.child_by_field_name("function")) != "define":
        return None
    arguments = node.child_by_field_name("arguments")
    first = child_of_type(arguments, "argument") if arguments else None
    name = text_of(first).strip("'\"")
    return Found(first, "constant", Role.VALUE, spelling=name) if name.isidentifier() else None


PHP = Syntax(
    "tree_sitter_php",
    {
        "class_declaration": named("class"),
        "interface_declaration": named("interface"),
        "trait_declaration": named("trait"),
        "enum_declaration": named("enum"),
        "enum_case": named("constant", Role.MEMBER),
        "function_definition": function,
        "method_declaration": function,
        "const_element": lambda node, _: Found(child_of_type(node, "name"), "constant", Role.VALUE),
        "function_call_expression": _php_define,
    },
    "::",
    "language_php",
)


def _shell_function(node: Node, _: str) -> Found:
    """A library's functions are often called `library::name`."""
    name = node.child_by_field_name("name")
    library, _, own = text_of(name).rpartition("::")
    return Found(name, "function", spelling=own, qualified_name=library and text_of(name))


def _shell_variable(node: Node, outer: str) -> Found | None:
    name = node.child_by_field_name("name")
    # `NAME=value command` only sets the environment of that command.
    if outer in CALLABLE_KINDS or (node.parent and node.parent.type == "command"):
        return None
    return Found(name, "variable", Role.MEMBER) if text_of(name).isupper() else None


SHELL = Syntax(
    "tree_sitter_bash",
    {"function_definition": _shell_function, "variable_assignment": _shell_variable},
)
