"""Ruby."""

from ..entries import Role
from ..language import Language
from ..line_rules import HASH_INLINE, Block, LineRule, LineRules, here_document
from ..nodes import (
    CALLABLE_KINDS,
    Declaration,
    Node,
    NodeRule,
    child_of_type,
    children_of_type,
    first_child,
    labelled,
    named,
    text_of,
    type_names,
)

_MIXINS = ("include", "prepend", "extend")
# Calls that make a method of each name that they are given, or of the first.
_ATTRIBUTES = (
    "attr",
    "attr_reader",
    "attr_writer",
    "attr_accessor",
    "class_attribute",
    "cattr_accessor",
    "mattr_accessor",
    "delegate",
)
_METHOD_MAKERS = ("define_method", "alias_method", "scope", "has_many", "has_one", "belongs_to")


def _scope(kind: str) -> NodeRule:
    def rule(node: Node, _: str) -> Declaration:
        name, owner = node.child_by_field_name("name"), ""
        if name and name.type == "scope_resolution":
            owner = text_of(name.child_by_field_name("scope")).replace("::", ".")
            name = name.child_by_field_name("name")
        bases = children_of_type(node.child_by_field_name("superclass"))
        for call in children_of_type(node.child_by_field_name("body"), "call"):
            if text_of(call.child_by_field_name("method")) in _MIXINS:
                bases += children_of_type(
                    call.child_by_field_name("arguments"), "constant", "scope_resolution"
                )
        return Declaration(name, kind, owner=owner, bases=type_names(bases))

    return rule


def _method(node: Node, outer: str) -> Declaration | None:
    name = node.child_by_field_name("name")
    # Below an open parenthesis the grammar can take the next keyword for a name.
    is_misread = node.has_error and text_of(name) == "def"
    return None if is_misread else Declaration(name, "method" if outer else "function")


def _constant(node: Node, _: str) -> Declaration | None:
    name = node.child_by_field_name("left")
    return Declaration(name, "constant", Role.VALUE) if name and name.type == "constant" else None


def _made_method(name: Node | None, kind: str) -> Declaration:
    return Declaration(name, kind, Role.MEMBER, text=text_of(name).strip(":'\""))


def _call(node: Node, outer: str) -> Declaration | list[Declaration] | None:
    arguments, code = node.child_by_field_name("arguments"), node.child_by_field_name("block")
    if not (arguments and (code or outer not in CALLABLE_KINDS)):
        return None
    method = text_of(node.child_by_field_name("method"))
    if method in _ATTRIBUTES + _METHOD_MAKERS and not node.child_by_field_name("receiver"):
        names = children_of_type(arguments, "simple_symbol", "string")
        names = [name for name in names if not child_of_type(name, "interpolation")]
        if method in _ATTRIBUTES:
            return [_made_method(name, "property") for name in names]
        if outer in ("class", "module"):
            return [
                _made_method(name, "method") for name in names if name == first_child(arguments)
            ]
    if not (code and (first := first_child(arguments))):
        return None
    if method in ("describe", "task", "namespace") and first.type != "string":
        # `describe Basket do`, and Rake's `task :build do` or `task build: :clean do`.
        name = text_of(first.child_by_field_name("key") or first).strip(":'\"")
        if method == "describe":
            return Declaration(first, "test", Role.LABEL, text=name)
        is_literal = first.type in ("simple_symbol", "pair")
        return (
            Declaration(first, "callback", Role.LABEL, text=name, title=f"{method}({name})")
            if is_literal
            else None
        )
    return labelled(method, first, code, node, only_known=outer in CALLABLE_KINDS)


LANGUAGE = Language(
    "Ruby",
    ".rb .rake .gemspec",
    filenames="Rakefile Gemfile",
    shebangs="ruby jruby",
    grammar="tree_sitter_ruby",
    node_rules={
        "class": _scope("class"),
        "module": _scope("module"),
        "method": _method,
        "singleton_method": named("method"),
        "assignment": _constant,
        "alias": lambda node, _: _made_method(node.child_by_field_name("name"), "method"),
        "call": _call,
    },
    line_rules=LineRules(
        (
            LineRule(r"(?:(?:private|protected|public|module_function)\w*+\s++)?+def\s++\S"),
            LineRule(r"(?:class|module)\s++[A-Z:]"),
        ),
        (Block("\n=begin", "\n=end"), here_document("<<", "(?:[-~]|(?=['\"A-Z]))")),
        HASH_INLINE,
    ),
)
