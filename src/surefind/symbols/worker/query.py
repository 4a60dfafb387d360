"""A grammar's query, and what its patterns declare. `docs/languages.md` explains the captures."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module
from operator import itemgetter
from pathlib import Path

import msgspec
import tree_sitter
from tree_sitter import Node

from ..outline import NoOutlineError, Role

LONGEST_NAME = 200

Captures = dict[str, list[Node]]

_PARTS = ("name", "owner", "first", "last", "value", "callee", "code", "word")
_MARKS = ("comment", "doc", "import", "prelude", "opaque")
_USUAL_ROLES = {
    "constant": Role.VALUE,
    "variable": Role.MEMBER,
    "field": Role.FIELD,
    "test": Role.LABEL,
    "callback": Role.LABEL,
    "key": Role.KEY,
}
# What lets a keyword or any text be a name: Rust's `r#`, C#'s `@`, quotes, and a keyword's colon.
_ESCAPED = re.compile(r"""(?:r#|@)?(["'`]?)(.*?)\1(?::\s+)?""", re.DOTALL)
_SYMBOLS = ("simple_symbol", "delimited_symbol", "atom")  # such as `:name`
# In an owner such as `*Stack[T]`, `List<T>?` or `a."b"`, the marks around the names.
_AROUND_OWNER = re.compile(r"""(["'])(.*?)\1|[<\[].*|[*?]""", re.DOTALL)


class Declaration(msgspec.Struct, gc=False):
    """What a pattern makes of a node."""

    node: Node
    captures: Captures
    places: set[str]  # what it is inside, as in a pattern's `in`
    kind: str  # a "function" in a type becomes a "method"; an "extension" only qualifies names
    role: Role
    name_node: Node
    name: str
    first: Node  # where it starts and ends
    last: Node
    owner: str = ""  # a qualifier that is written with the name, such as a receiver's type
    title: str = ""  # what ends the qualified name, if that is not the name
    qualified_name: str = ""  # if it is not made of the names around it


Refined = Iterator[Declaration]


class Pattern:
    """One pattern of a query, with its `#set!` settings."""

    def __init__(self, query: tree_sitter.Query, index: int, *captures: str) -> None:
        settings = query.pattern_settings(index)
        self._templates = {k: text for k in ("name", "owner", "title") if (text := settings.get(k))}
        self.capture = next(name for name in captures if name not in _PARTS and name[0] != "_")
        self.kind, _, role = self.capture.partition(".")
        self._role = Role[role.upper()] if role else _USUAL_ROLES.get(self.kind, Role.DEFINITION)
        self._only_in = frozenset((settings.get("in") or "").split())
        self._not_in = frozenset((settings.get("not-in") or "").split())
        self._refine: Callable[[Declaration], Refined] | None = None
        if refine := settings.get("refine"):
            module, _, function = refine.partition(".")
            self._refine = getattr(import_module(f"{__package__}.readers.{module}"), function)

    def declarations(
        self, captures: Captures, places: set[str], separator: str
    ) -> list[Declaration]:
        if self._not_in & places or (self._only_in and not self._only_in & places):
            return []
        whole = captures[self.capture]
        name, first = captures.get("name", whole)[0], captures.get("first", whole)[0]
        last = captures.get("last", whole)[0]
        found = Declaration(
            whole[0], captures, places, self.kind, self._role, name, "", first, last
        )
        if "name" in captures or not (self._refine or self.kind == "local"):  # else it is much code
            found.name = name_of(name)
        if "owner" in captures:
            owners = (_AROUND_OWNER.sub(r"\2", text_of(each)) for each in captures["owner"])
            found.owner = separator.join(owners).replace("::", separator)
        for part, template in self._templates.items():
            texts = {key: name_of(nodes[0]) for key, nodes in captures.items()}
            setattr(found, part, template.format_map(texts))
        return list(self._refine(found)) if self._refine else [found]


@cache
def grammar_of(grammar: str) -> tree_sitter.Language:
    name, _, function = grammar.partition(":")
    try:
        module = import_module(f"tree_sitter_{name}")
        return tree_sitter.Language(getattr(module, function or "language")())
    except (ImportError, ValueError) as error:
        raise NoOutlineError(f"the grammar tree_sitter_{name} cannot be loaded: {error}") from None


@cache
def query_of(grammar: str, name: str) -> tree_sitter.Query:
    return tree_sitter.Query(grammar_of(grammar), _source(name))


def _source(name: str) -> str:
    source = (Path(__file__).with_name("queries") / f"{name}.scm").read_text("utf-8")
    inherited = re.match(r"; inherits: (\w+)", source)
    return _source(inherited[1]) + source if inherited else source


_pattern_of = cache(Pattern)  # only a match tells which captures a pattern has


def matches_of(grammar: str, root: Node) -> tuple[list[tuple[Node, Pattern, Captures]], Captures]:
    """Those that may declare something, and what the others mark, such as comments.

    Outer nodes come first, and one node's matches are in the query's order.
    """
    query = query_of(grammar, grammar.partition(":")[0])
    matches, marks = [], defaultdict[str, list[Node]](list)
    for index, captures in sorted(tree_sitter.QueryCursor(query).matches(root), key=itemgetter(0)):
        pattern = _pattern_of(query, index, *captures)
        if pattern.kind in _MARKS:
            marks[pattern.kind] += captures[pattern.kind]
        else:
            matches.append((captures[pattern.capture][0], pattern, captures))
    return sorted(matches, key=lambda match: (match[0].start_byte, -match[0].end_byte)), marks


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def name_of(node: Node) -> str:
    text = text_of(node)
    escaped = _ESCAPED.fullmatch(text.removeprefix(":") if node.type in _SYMBOLS else text)
    return escaped[2] if escaped else text


def parts_of(node: Node | None) -> list[Node]:
    """The named children, without the comments."""
    return [child for child in node.named_children if not child.is_extra] if node else []
