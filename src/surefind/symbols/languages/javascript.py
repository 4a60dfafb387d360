"""JavaScript. TypeScript has the same rules."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from ..entries import Role
from ..language import Language
from ..line_rules import (
    ANGLES,
    GAP,
    NO_SEMICOLON,
    PARENS,
    SLASH_INLINE,
    STAR_COMMENT,
    LineRule,
    LineRules,
    any_word,
    modifiers,
    nested,
    quoted,
)
from ..nodes import (
    Declaration,
    Node,
    NodeRule,
    callback_argument,
    child_of_type,
    children_of_type,
    field,
    first_child,
    function,
    in_unclosed_block,
    named,
    text_of,
    type_names,
)
from ..worker.reading import Reading

_FUNCTIONS = ("arrow_function", "function_expression", "generator_function")
_TRANSPARENT = ("parenthesized_expression", "as_expression", "satisfies_expression")
_NOT_OWNERS = ("this", "module", "exports", "prototype", "window", "globalThis")
_FIELDS = ("field_definition", "public_field_definition")
_IMPORT = r"(?:\w+\()?require\(|(?:await )?import\("
# Functions that are known to return one.
_WRAPPERS = (
    r"(?:\w++\.)?+(?:forwardRef|memo|lazy|observer|useCallback|defineComponent"
    r"|debounce|throttle|memoize|once|promisify)"
)
# Functions that take one, and return something else.
_NOT_WRAPPERS = (
    r"(?:set(?:Timeout|Interval|Immediate)|map|flatMap|filter|reduce|find\w*|some|every|sort"
    r"|toSorted|from|replace\w*|then|catch|finally|on|listen|createServer)\b"
)
# The marks of Flow's exact and inexact objects, read-only properties and opaque types.
_ONLY_IN_FLOW = (
    rb"(?<=\{)\||\|(?=\})|\.\.\.(?:,|(?=\s*\|?\}))"
    rb"|(?<=[ \t{])\+(?=[\w$]+\??:|\[\w+:)|\bopaque (?=type )"
)
_BEFORE_DECLARATION = r"[;}]\s*\n(?=(?:export|async|function|class|const|type|interface) )"
_STATEMENT_WORDS = ("if", "for", "while", "switch", "catch", "function", "return")


def _kind_of(value: Node | None, *, is_exported: bool = False) -> str:
    """Whether a value is a "function" or a "class"."""
    while value and value.type in (*_TRANSPARENT, "assignment_expression"):
        value = value.child_by_field_name("right") or first_child(value)
    if not value:
        return ""
    if value.type == "call_expression":
        is_known = re.fullmatch(_WRAPPERS, text_of(value.child_by_field_name("function")))
        return "function" if is_known or (is_exported and _wraps_function(value)) else ""
    return "function" if value.type in _FUNCTIONS else "class" if value.type == "class" else ""


def _wraps_function(call: Node) -> bool:
    """As in `catchErrors(async () => {})` or `onRequest({ cors }, withUser(() => {}))`."""
    callee = text_of(call.child_by_field_name("function")).rpartition(".")[2]
    arguments = children_of_type(call.child_by_field_name("arguments"))
    return not re.match(_NOT_WRAPPERS, callee) and any(
        each.type in _FUNCTIONS or (each.type == "call_expression" and _wraps_function(each))
        for each in arguments[:1] + arguments[1:][-1:]
    )


def _is_export(node: Node | None) -> bool:
    """Whether it is `export ...`, or an assignment to CommonJS's exports."""
    if node and node.type == "assignment_expression":
        target = text_of(node.child_by_field_name("left"))
        return target.removeprefix("module.").partition(".")[0] == "exports"
    return node is not None and node.type == "export_statement"


def _exported(node: Node) -> Node:
    parent = node.parent
    return parent if parent and parent.type == "export_statement" else node


def _key(name: Node | None, kind: str, role: Role = Role.DEFINITION) -> Declaration:
    return Declaration(name, kind, role, text=text_of(name).strip("'\""))


def _bases(node: Node | None) -> list[Node]:
    """Of `extends Mixin(Base)`, both names."""
    found = []
    parts = children_of_type(node, "class_heritage", "extends_type_clause")
    while parts:
        part = parts.pop(0)
        if part.type.endswith(("heritage", "clause")) or part.type in (
            "call_expression",
            "arguments",
        ):
            parts[:0] = children_of_type(part)
        elif part.type.endswith(("identifier", "member_expression", "generic_type")):
            found.append(part)
    return found


def _class(node: Node, _: str) -> Declaration:
    name = node.child_by_field_name("name")
    return Declaration(name, "class", first=_exported(node), bases=type_names(_bases(node)))


def _expression(node: Node, _: str) -> Declaration | None:
    """A function or class that is a value. The rule of a name that it is bound to comes first."""
    kind, parent = _kind_of(node), node.parent
    if not parent:
        return None
    name, bases = node.child_by_field_name("name"), type_names(_bases(node))
    if not name and parent.type == "export_statement":
        return Declaration(node, kind, text="default", bases=bases)
    if not name:
        return _argument(node, parent) if parent.type == "arguments" else None
    if parent.type in ("variable_declarator", "pair", *_FIELDS):
        return None
    if parent.type == "assignment_expression" and _assignment(parent, ""):
        return None
    return Declaration(name, kind, bases=bases)


def _argument(code: Node, arguments: Node) -> Declaration | None:
    """A test, a callback or the default export, which may be inside wrappers."""
    while not (found := callback_argument(code)):
        if not ((call := arguments.parent) and (around := call.parent)):
            return None
        if around.type == "export_statement" and _wraps_function(call):
            return Declaration(around, "function", first=around, last=around, text="default")
        if around.type != "arguments" or arguments.named_child_count > 1:
            return None
        code, arguments = call, around
    holder = arguments.parent.parent if arguments.parent else None
    if holder and holder.type == "variable_declarator" and holder.parent:
        holder = holder.parent.parent
    return None if _is_export(holder) else found  # an exported one has a better name


def _variable(node: Node, outer: str) -> Declaration | list[Declaration] | None:
    name, value = node.child_by_field_name("name"), node.child_by_field_name("value")
    statement = node.parent
    if not (name and statement):
        return None
    first = statement if first_child(statement) == node else node
    is_exported = bool(value and value.type == "call_expression" and _is_export(statement.parent))
    if name.type == "identifier" and (kind := _kind_of(value, is_exported=is_exported)):
        return Declaration(name, kind, first=first, bases=type_names(_bases(value)))
    block = _exported(statement).parent
    is_global = block and block.type in ("program", "ambient_declaration")
    if not (is_global or outer == "namespace" or in_unclosed_block(_exported(statement))):
        return None
    if re.match(_IMPORT, text_of(value)):
        return None
    kind = "constant" if statement.child(0).type == "const" else "variable"
    if name.type != "identifier":
        return [Declaration(each, kind, Role.MEMBER, first) for each in _destructured(name)]
    is_outlined = kind == "constant" or (value and value.type == "object")
    return Declaration(name, kind, Role.VALUE if is_outlined else Role.MEMBER, first)


def _destructured(pattern: Node) -> Iterator[Node]:
    if pattern.type in ("identifier", "shorthand_property_identifier_pattern"):
        yield pattern
    elif pattern.type.endswith("pattern"):
        bound = pattern.child_by_field_name("value") or pattern.child_by_field_name("left")
        for child in [bound] if bound else pattern.named_children:
            yield from _destructured(child)


def _enumerators(node: Node, _: str) -> list[Declaration]:
    """Those with no value, which have no node of their own."""
    return [
        Declaration(name, "constant", Role.MEMBER, name, name, text=text_of(name).strip("'\""))
        for name in node.children_by_field_name("name")
    ]


def _assignment(node: Node, outer: str) -> Declaration | None:
    target, value = node.child_by_field_name("left"), node.child_by_field_name("right")
    if not (target and value):
        return None
    is_exported = value.type == "call_expression" and _is_export(node)
    if not (kind := _kind_of(value, is_exported=is_exported)):
        return _instance_field(target) if outer == "method" else None
    bases = type_names(_bases(value))
    if target.type in ("identifier", "subscript_expression"):
        return Declaration(target, kind, bases=bases)
    if text_of(target) == "module.exports":
        own = value.child_by_field_name("name")
        return Declaration(own or target, kind, text="" if own else "exports", bases=bases)
    path = text_of(target.child_by_field_name("object")).split(".")
    owner = ".".join(part for part in path if part not in _NOT_OWNERS and part.isidentifier())
    return Declaration(target.child_by_field_name("property"), kind, owner=owner, bases=bases)


def _instance_field(target: Node) -> Declaration | None:
    if text_of(target.child_by_field_name("object")) != "this":
        return None
    method = target.parent
    while method and method.type != "method_definition":
        method = method.parent
    if method and text_of(method.child_by_field_name("name")) == "constructor":
        return field(target.child_by_field_name("property"), in_constructor=True)
    return None


def _pair(node: Node, _: str) -> Declaration | None:
    value = node.child_by_field_name("value")
    is_call = value and value.type == "call_expression"
    kind = _kind_of(
        value, is_exported=bool(is_call and node.parent and _is_export(node.parent.parent))
    )
    return _key(node.child_by_field_name("key"), kind) if kind else None


def _field(node: Node, _: str) -> Declaration:
    name = node.child_by_field_name("name") or node.child_by_field_name("property")
    if kind := _kind_of(node.child_by_field_name("value")):
        return _key(name, kind)
    if text_of(name).isupper() and child_of_type(node, "static"):
        return Declaration(name, "constant", Role.VALUE)
    return _key(name, "field", Role.FIELD)


def _property(node: Node, outer: str) -> Declaration | None:
    name = node.child_by_field_name("name")
    return _key(name, "field", Role.FIELD) if outer in ("interface", "type") else None


def _parameter_properties(constructor: Node) -> list[Declaration]:
    """As in `constructor(private store: Store)`."""
    parameters = children_of_type(constructor.child_by_field_name("parameters"))
    return [
        Declaration(
            each.child_by_field_name("pattern"),
            "field",
            Role.FIELD,
            each,
            each,
            in_constructor=True,
        )
        for each in parameters
        if child_of_type(each, "accessibility_modifier", "readonly")
    ]


def _method(role: Role) -> NodeRule:
    def rule(node: Node, _: str) -> list[Declaration]:
        name = node.child_by_field_name("name")
        # After an error the grammar can take a block for an object, and `if (a) {}` for a method.
        if text_of(name) in _STATEMENT_WORDS and _is_in_broken_code(node):
            return []
        fields = _parameter_properties(node) if text_of(name) == "constructor" else []
        return [_key(name, "method", role), *fields]

    return rule


def _is_in_broken_code(node: Node) -> bool:
    while not node.has_error and node.parent:
        node = node.parent
    return node.has_error


def _namespace(node: Node, _: str) -> Declaration:
    return _key(node.child_by_field_name("name"), "namespace")


NODE_RULES: dict[str, NodeRule] = {
    "function_declaration": function,
    "generator_function_declaration": function,
    "function_signature": function,
    "class_declaration": _class,
    "abstract_class_declaration": _class,
    **dict.fromkeys((*_FUNCTIONS, "class"), _expression),
    "method_definition": _method(Role.DEFINITION),
    "method_signature": _method(Role.SIGNATURE),
    "abstract_method_signature": _method(Role.SIGNATURE),
    "variable_declarator": _variable,
    "assignment_expression": _assignment,
    "pair": _pair,
    **dict.fromkeys(_FIELDS, _field),
    "property_signature": _property,
    "interface_declaration": named("interface", bases=_bases),
    "enum_declaration": named("enum"),
    "enum_body": _enumerators,
    "enum_assignment": named("constant", Role.MEMBER),
    "type_alias_declaration": named("type"),
    "internal_module": _namespace,
    "module": _namespace,
}

_NAME = r"[\w$#]++"
_EXPORT = modifiers("export default declare abstract")
_MEMBER = modifiers("public private protected static override readonly")
_BRACES = nested(r"\{", r"\}", "[^{}]++", 3)
_TYPE_PART = rf"[|&]\s*+{_BRACES}|{ANGLES}|{PARENS}|[^;{{}}=<(\n]"
_RETURN_TYPE = rf"(?::\s*+(?:{_BRACES})?+(?:{_TYPE_PART})*+)?+"
_BODY = (
    rf"(?:{ANGLES})?+\s*+{PARENS}{GAP}"
    rf"(?::\s*+(?:{_BRACES})?+(?:{_TYPE_PART}|=>(?!\s*+\{{)|\n\s*+(?=[|&?:]))*+)?+\s*+\{{"
)
_KEY = r"""(?:[\w$#.]++|'[^']*+'|"[^"]*+"|\[[^]]*+\])"""
_ARROW = rf"(?:{_NAME}|(?:{ANGLES})?+{PARENS})\s*+{_RETURN_TYPE}=>"
# The start of a function or class that is a value, seen but not consumed.
_VALUE = (
    rf"(?:async\b\s*+)?+"
    rf"(?=function\b|class\b|{_NAME}\s*+=>|[(<].*=>|[(<][^()]*+$|<.*\($|{_WRAPPERS}[(<])"
)
_RULES = (
    LineRule(
        rf"{_EXPORT}(?:class(?:\s++[\w$]|\s*+\{{)|(?:const\s++)?+"
        rf"(?:interface|enum|namespace|type)\s++[\w$.]++\s*+(?:[<={{]|extends\b|$))"
    ),
    LineRule(
        rf"(?:return\s++|{_EXPORT})(?:async\s++)?+function\b"
        rf"(?:[\s*]++[\w$]++|(?<=default function)[\s*]*+)\s*+(?=[(<])",
        tail=_BODY,
    ),
    LineRule(
        rf"{_EXPORT}{_MEMBER}(?:(?:const|let|var)\s++)?+{_KEY}\s*+(?::[^=(]++)?+=(?![=>])\s*+"
        rf"(?:[\w$.]++\s*+=\s++)*+{_VALUE}",
        tail=rf"function|class|{_ARROW}|{_WRAPPERS}",
    ),
    LineRule(
        rf"{NO_SEMICOLON}"
        rf"(?!{any_word('if for while switch catch with return await super function')})"
        rf"{_MEMBER}(?:{any_word('async get set')}\s++(?!\())*+(?:\*\s*+)?+(?![\w$]*+\.){_KEY}\s*+"
        rf"(?=[(<](?!['\"`])(?:.*\{{|[^)]*+$|.*\)$))",
        tail=_BODY,
    ),
)
_PAIR = rf"{_KEY}\s*+:\s*+{_VALUE}"
_REGEX = r"/(?<=[=(,:\s]/)(?![*\s])(?:[^/\\\n[]++|\\.|\[[^]\n]*+\])++/"
_WRAPPED_EXPORT = LineRule(
    rf"(?:export\s++const\s++|(?:module\.)?+exports\.){_NAME}"
    rf"(?=\s*+=\s*+(?!{_NOT_WRAPPERS}){_NAME}\((?:async\s*+)?+(?:function\b|\([^()]*+\)\s*+=>))",
    kind="function",
)
LINE_RULES = LineRules(
    (*_RULES, _WRAPPED_EXPORT), (STAR_COMMENT, quoted("`")), (*SLASH_INLINE, _REGEX)
)
# Without a block, `name: (a: A) => B` may as well be a type.
_TYPED_PAIR = LineRule(_PAIR, tail=rf"function|class|{_ARROW}\s*+\{{")
_FLOW_RESULT = r"(?:void(?!\s++[\w(])|boolean|string|number|mixed|any|Promise(?=<))\b"
_PLAIN_PAIR = LineRule(_PAIR, tail=rf"function|class|{_ARROW}(?!\s*+{_FLOW_RESULT})")

WITH_TYPES = Language(
    "TSX",
    ".tsx",
    grammar="tree_sitter_typescript:language_tsx",
    node_rules=NODE_RULES,
    preludes=("decorator",),
    line_rules=replace(LINE_RULES, rules=(*LINE_RULES.rules, _TYPED_PAIR)),
)


def _statements(text: bytes) -> list[bytes]:
    """Cuts before each declaration in column 0."""
    # As Latin-1, so that an index is an offset.
    code = LINE_RULES.tokens.sub(lambda token: " " * len(token[0]), text.decode("latin-1"))
    cuts = [0, *(found.end() for found in re.finditer(_BEFORE_DECLARATION, code)), len(text)]
    return [text[start:end] for start, end in pairwise(cuts)]


def _read(text: bytes) -> Reading:
    """JavaScript may have Flow's types, most of which TypeScript's grammar can read."""
    from ..worker.syntax import Tree

    tree = Tree(LANGUAGE, text).repaired()
    if not tree.root.has_error:
        return tree.reading()
    # Statement by statement, so that what neither grammar can read spoils nothing else.
    reading = Reading()
    line = 0
    for statement in _statements(tree.text):
        tree = Tree(LANGUAGE, statement)
        if tree.root.has_error:
            typed = Tree(WITH_TYPES, re.sub(_ONLY_IN_FLOW, b"", statement))
            tree = min(tree, typed, key=lambda each: each.error_bytes)
        reading.add(tree.reading(), line)
        line += statement.count(b"\n")
    return reading


LANGUAGE = Language(
    "JavaScript",
    ".js .jsx .mjs .cjs",
    shebangs="node nodejs zx",
    grammar="tree_sitter_javascript",
    node_rules=NODE_RULES,
    preludes=("decorator",),
    read=_read,
    line_rules=replace(LINE_RULES, rules=(*LINE_RULES.rules, _PLAIN_PAIR)),
)
