"""Names that lie at any depth of what a pattern captured, and other small refinements."""

from msgspec.structs import replace

from ...outline import Role
from ..query import Declaration, Refined, name_of, parts_of, text_of


def unpacked(found: Declaration) -> Refined:
    """Each name that a pattern such as `[a, {b: c}]` binds."""
    node = found.name_node
    if node.type.endswith(("pattern", "pattern_list", "identifiers")) and node.child_count:
        bound = node.child_by_field_name("value") or node.child_by_field_name("left")
        for part in [bound] if bound else parts_of(node):
            yield from unpacked(replace(found, name_node=part, name=name_of(part)))
    elif node.type in ("identifier", "operator_identifier") or "shorthand" in node.type:
        yield found


def python_variable(found: Declaration) -> Refined:
    """In a class, the constants are mostly the members of an enumeration."""
    is_global = "file" in found.places
    for each in unpacked(found):
        if each.name.isupper():
            is_outlined = each is found and is_global
            yield replace(each, kind="constant", role=Role.VALUE if is_outlined else Role.MEMBER)
        else:
            yield each if is_global else replace(each, kind="field", role=Role.FIELD)


def innermost_type(found: Declaration) -> Refined:
    """Rust's `&mut shapes::Ring<T>` is named `Ring`."""
    node = found.name_node
    while inner := node.child_by_field_name("type") or node.child_by_field_name("name"):
        node = inner
    yield replace(found, name_node=node, name=name_of(node))


def last_part(found: Declaration) -> Refined:
    """`Shop.Box` is named `Box`, and `shop::open` is named `open`."""
    separator = "::" if "::" in found.name else "."
    yield replace(found, title=found.name, name=found.name.rpartition(separator)[2])


def member(found: Declaration, not_owners: tuple[str, ...]) -> Declaration:
    """Takes `a.b.c`, `a.b:c` and `a["b"]` apart."""
    *outer, name = parts_of(found.name_node) or [found.name_node]
    path = text_of(outer[0]).split(".") if outer else []
    owner = ".".join(part for part in path if part.isidentifier() and part not in not_owners)
    return replace(found, name_node=name, name=name_of(name), owner=owner)


def indexed(found: Declaration) -> Refined:
    """In Lua. A computed name is none."""
    named = member(found, ("self",))
    if found.name_node.type != "bracket_index_expression" or named.name_node.type == "string":
        yield named


def elixir_head(found: Declaration) -> Refined:
    """The name in `name(a) when a > 1`, `name :: type`, a bare `name`, or `a + b`."""
    head = found.name_node
    while text_of(operator := head.child_by_field_name("operator")) in ("when", "::"):
        head = head.children[0]
    name = head.child_by_field_name("target") or operator or head
    if not name.named_child_count and text_of(name) != "unquote":
        yield replace(found, name_node=name, name=text_of(name))


def with_sibling_body(found: Declaration) -> Refined:
    """In Dart's grammar a signature and its body are siblings, with no node around them."""
    if (member := found.node.parent) and member.type in ("method_signature", "declaration"):
        found.first = found.last = member
    body = found.first.next_named_sibling
    while body and body.is_extra:
        body = body.next_named_sibling
    if body and body.type == "function_body":
        found.last, found.role = body, Role.DEFINITION
    yield found
