"""Reading a file's `Facts` with its language's queries. docs/uses.md lists the captures."""

import re
import zlib
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Container
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import get_args

import msgspec
import tree_sitter
from tree_sitter import Node

from .. import facts
from ..facts import ANY_CALL, QUALIFYING, READ, Binding, Occurrences, Reference, Scope, Term
from ..languages import CPP, language_of
from .query import grammar_of
from .readers.components import OUTSIDE_SCRIPTS

Match = dict[str, Node]

_UNKNOWN = Term("unknown")
_PART_BYTES = 2048  # of text for each part of the names; smaller parts would compress badly
_DEEPEST = 40  # of a term; each call of a longer chain would repeat all those before it
_MOST_ARGUMENTS, _MOST_TYPE_ARGUMENTS = 30, 5  # that have a bit of their own
# The captures of an expression, of what is bound, and of the value that it is bound to.
_EXPRESSIONS = {"member", "call", "given", "instance", "item", "list", "map", "same", "module"}
_EXPRESSIONS |= {"this", "super", "literal", "nothing"}
_NAMES = {"name", "data", "method", "field", "import", "export", "assign"}
_ROLES = {"base", "return", "extended", "constructor", "default", "required", "parameter"}
_VALUES = {"value": "same", "type": "instance", "property": "call", "indexed": "item"}
_VALUES |= {"each": "each", "entered": "entered"}
_WITH_THIS = "scope.class", "scope.interface", "scope.extension", "own"
# The languages in which any code may put anything in a field that has no declared type.
_WITH_OPEN_FIELDS = "Python", "JavaScript", "Vue and Svelte"
_BEFORE_STATEMENT = re.compile(rb"\n\r?\n(?=[a-z@]|/[*/])")
_AROUND_PACKAGE = re.compile(r"[./]v\d+$|.*/(?!v\d+$)")  # Go names a package by its path


@cache
def _query(grammar: str, names: tuple[str, ...]) -> tree_sitter.Query:
    files = (Path(__file__).with_name("names") / f"{name}.scm" for name in names)
    return tree_sitter.Query(grammar_of(grammar), "".join(it.read_text("utf-8") for it in files))


def read_facts(path: str, text: bytes) -> facts.Facts:
    """Of a file whose language is in `QUERIES`."""
    language = language_of(path, text) or CPP
    written, queries = language.grammar or CPP.grammar, facts.QUERIES[language.name]
    grammar, query = grammar_of(written), _query(written, queries)
    if language.reader == "components":
        text = re.sub(OUTSIDE_SCRIPTS, lambda it: re.sub(b".", b" ", it[0]), text)
    roots = [tree_sitter.Parser(grammar).parse(text).root_node]
    if any(node.is_error for node in (roots[0], *roots[0].children)):
        # A statement at a time, so that one which the grammar cannot read spoils no other.
        cuts = pairwise([0, *(it.end() for it in _BEFORE_STATEMENT.finditer(text)), len(text)])
        ranges = (tree_sitter.Range((0, 0), (0, 0), start, end) for start, end in cuts)
        parsers = (tree_sitter.Parser(grammar, included_ranges=[each]) for each in ranges)
        roots = [parser.parse(text).root_node for parser in parsers]
    matches = [it for root in roots for it in tree_sitter.QueryCursor(query).matches(root)]
    return _Reader(text, matches).read(queries[0], language.name in _WITH_OPEN_FIELDS)


class _Reader:
    def __init__(self, text: bytes, matches: list[tuple[int, dict[str, list[Node]]]]) -> None:
        self._source = text
        self._captured: dict[str, dict[Node, Match]] = defaultdict(dict)
        # For an expression, the first pattern that captures it, its capture, and all its matches.
        self._expressions: dict[Node, tuple[int, str, list[Match]]] = {}
        self._binders: dict[tuple[str, Node, bool], list[tuple[str, Match]]] = defaultdict(list)
        for pattern, captures in sorted(matches, key=lambda it: it[0]):
            match = {capture: nodes[0] for capture, nodes in captures.items()}
            for capture, node in match.items():
                self._captured[capture][node] = match
                if capture in _EXPRESSIONS:
                    first, _, own = self._expressions.setdefault(node, (pattern, capture, []))
                    own += [match] if pattern == first else []
                elif capture in _NAMES or capture in _ROLES:
                    key = _bound_name(capture, match), node, capture == "field"
                    self._binders[key].append((capture, match))
        self._mentions, self._types = self._mask("mention"), self._mask("type")
        self._scopes, self._starts, self._ends = [Scope(0, "module")], [0], [len(text)]
        self._scope_of: dict[Node | None, int] = {}  # by the node that opens it
        self._add_scopes()
        self._functions = self._opened_by("scope.function")
        self._with_this = self._opened_by(*_WITH_THIS)
        self._hoisting = self._opened_by("scope.function", "scope.module")
        self._narrowed: dict[bytes | None, set[int]] = defaultdict(set)  # the functions, by text
        for node in self._captured["narrowed"]:
            self._narrowed[node.text].add(self._scope_at(node.start_byte, self._functions))
        self._outside = {  # by a scope, the part of it that does not see its names
            self._scope_of[match["in"]]: range(*node.byte_range)
            for node, match in self._captured["outside"].items()
        }
        self._terms: dict[Node, Term] = {}
        self._names: dict[str, Occurrences] = defaultdict(Occurrences)
        self._aliases: dict[int, tuple[str, bool]] = {}  # by the end of the original name

    def read(self, family: str, has_open_fields: bool) -> facts.Facts:
        # The outer ones first, since they tell how those inside them are used.
        for node in sorted(self._expressions, key=lambda it: (-it.end_byte, it.start_byte)):
            self._term(node)
        self._add_bindings(has_open_fields)
        self._add_references()
        parts = [dict[str, Occurrences]() for _ in range(1 + len(self._source) // _PART_BYTES)]
        for name, own in self._names.items():
            parts[facts.part_of(name, len(parts))][name] = own
        names = [zlib.compress(msgspec.msgpack.encode(part), 1) for part in parts]
        package = next(map(_text, self._captured["package"]), "")
        return facts.Facts(family, package, self._scopes, names, zlib.compress(self._mentions, 1))

    def _mask(self, capture: str) -> bytearray:
        mask = bytearray(len(self._source) + 1)
        for start, end in (node.byte_range for node in self._captured[capture]):
            mask[start:end] = b"\1" * (end - start)
        return mask

    def _add_scopes(self) -> None:
        """In the order of the text, so that each comes after its parent."""
        kinds = get_args(facts.ScopeKind)
        spans = [(*it.byte_range, k, it) for k in kinds for it in self._captured[f"scope.{k}"]]
        for node in self._captured["rest"]:  # its names hold from its end on
            spans.append((node.end_byte, (node.parent or node).end_byte, "block", node))
        for start, end, kind, node in sorted(spans, key=lambda span: (span[0], -span[1])):
            if self._scope_of.setdefault(node, len(self._scopes)) == len(self._scopes):
                self._scopes.append(Scope(self._scope_at(start), kind))
                self._starts.append(start)
                self._ends.append(end)

    def _opened_by(self, *captures: str) -> set[int]:
        return {self._scope_of[node] for capture in captures for node in self._captured[capture]}

    def _scope_at(self, offset: int, among: Container[int] | None = None) -> int:
        scope = bisect_right(self._starts, offset) - 1
        while scope and (self._ends[scope] <= offset or (among is not None and scope not in among)):
            scope = self._scopes[scope].parent
        return scope

    def _class_at(self, offset: int) -> int:
        """What `this` is there, or 0."""
        scope = self._scope_at(offset, self._with_this)
        scope = self._scopes[scope].parent if scope in self._functions else scope
        return 0 if self._scopes[scope].kind in facts.NOT_TYPES else scope

    def _term(self, node: Node, use: int = READ, depth: int = 0) -> Term:
        if node not in self._terms and depth < _DEEPEST:
            if use == READ and self._types[node.start_byte]:
                use = QUALIFYING
            use = facts.ANY_USE if self._mentions[node.start_byte] else use
            self._terms[node] = self._new_term(node, use, depth + 1)
        return self._terms.get(node, _UNKNOWN)

    def _value(self, node: Node, use: int = READ, depth: int = 0) -> Term:
        """Its term. In a function that tests its type, it may be of any other type too."""
        term = self._term(node, use, depth)
        if self._narrowed and (among := self._narrowed.get(node.text)):
            is_narrowed = self._scope_at(node.start_byte, among) in among
            return Term("same", of=(term, _UNKNOWN)) if is_narrowed else term
        return term

    def _new_term(self, node: Node, use: int, depth: int) -> Term:
        start = node.start_byte
        if node not in self._expressions:
            if node in self._captured["key"]:
                return Term("member", _text(node), (_UNKNOWN,), use)
            if node in self._captured["reference"]:
                use |= _generic(self._captured["generic"].get(node, {}))
                use |= facts.AS_TYPE if node in self._captured["as_type"] else 0
                if start in self._outside.get(scope := self._scope_at(start), ()):
                    scope = self._scopes[scope].parent
                return Term("name", _text(node), (), use, scope)
            return Term("scope", scope=self._scope_of[node]) if node in self._scope_of else _UNKNOWN
        _, sort, matches = self._expressions[node]
        match, text, inner = matches[0], "", use if sort == "same" else READ
        if sort in ("this", "super"):
            return Term(sort, "", (), use, scope) if (scope := self._class_at(start)) else _UNKNOWN
        if sort == "module":
            text = _text(node)
            if text == "super" and (own := self._scope_at(start, self._opened_by("scope.module"))):
                return Term("scope", scope=self._scopes[own].parent)
        elif sort == "member":
            text, inner = facts.REQUIRED if "require" in match else _key(match["key"]), QUALIFYING
            use |= _generic(self._captured["generic"].get(match["key"], {}))
        elif sort == "given":
            text = _position(node, match)
        elif sort == "call":
            inner = _calls(len(_listed(it))) if (it := match.get("arguments")) else ANY_CALL
        parts = [self._value(it["of"], inner, depth) for it in matches if "of" in it]
        return parts[0] if sort == "same" and not parts[1:] else Term(sort, text, (*parts,), use)

    def _add_bindings(self, has_open_fields: bool) -> None:
        """Of several patterns that bind one node, the one that says most counts."""
        chosen = [(key[0], *max(own, key=_precedence)) for key, own in self._binders.items()]
        outer = {(_text(it), self._scope_at(it.start_byte)) for it in self._captured["outer"]}
        for index, (name, capture, match) in enumerate(chosen if outer else ()):
            if (name, self._home(name, capture, match)) in outer:
                self._captured["assign"][match[capture]] = match
                chosen[index] = name, "assign", match | {"assign": match[capture]}
        chosen.sort(key=lambda it: (it[1] == "assign", "type" not in it[2]))
        typed: set[tuple[str, int]] = set()
        replaced = {*map(_text, self._captured["replaced"])}
        for name, capture, match in chosen:
            scope = self._home(name, capture, match)
            if scope < 0:
                continue  # it is only a reference
            binding = self._binding(name, scope, capture, match)
            if "type" in match:
                typed.add((name, scope))
            elif (name, scope) in typed and binding.term.sort != "scope" and not binding.is_alias:
                binding.term = Term("nothing")  # the declared type holds
            elif has_open_fields and capture in ("name", "field") and "value" in match:
                is_field = self._scopes[scope].kind not in facts.NOT_TYPES
                if is_field and binding.term.sort not in ("scope", "nothing"):
                    others = [_UNKNOWN] if name in replaced else []
                    binding.term = Term("open", of=(binding.term, *others))
            self._names[name].bindings.append(binding)

    def _binding(self, name: str, scope: int, capture: str, match: Match) -> Binding:
        term = _UNKNOWN
        if how := next((it for it in _VALUES if it in match), ""):
            term = self._value(match[how])
            term = term if how == "value" else Term(_VALUES[how], of=(term,))
            if key := match.get("key"):
                term = self._terms[key] = Term("member", _key(key), (term,), facts.ANY_USE)
        is_path = term.sort in ("name", "member", "module")
        if is_alias := is_path and capture in ("import", "export", "default"):
            original = match.get("key") or match[how]
            self._aliases[original.end_byte] = name, capture in ("export", "default")
        elif capture == "base" and self._scopes[scope].kind == "extension":
            self._scopes[scope].name = self._scopes[scope].name or term.text
        elif capture == "name" and term.sort == "scope":
            self._scopes[term.scope].name = name
        return Binding(match[capture].start_byte, scope, term, is_alias, _uses_of(match))

    def _home(self, name: str, capture: str, match: Match) -> int:
        """The scope that a match binds in, or -1 if it assigns to what the file does not bind."""
        scope = self._scope_at(start := match[capture].start_byte)
        if holder := match.get("in") or match.get("rest"):
            return self._scope_of.get(holder, scope)
        if capture == "field":
            return self._class_at(start) or -1
        is_hoisted = match[capture] in self._captured["hoisted"]
        if capture == "return" or (is_hoisted and self._scopes[scope].kind == "block"):
            return self._scope_at(start, self._hoisting)
        if capture in ("export", "default"):
            return 0
        if capture == "assign":
            scopes = {binding.scope for binding in self._names[name].bindings}
            scopes = {it for it in scopes if self._scopes[it].kind in facts.NOT_TYPES}
            return scope if (scope := self._scope_at(start, scopes)) in scopes else -1
        is_own_name = self._scope_of.get(match.get("value") or match.get("property")) == scope
        return self._scopes[scope].parent if is_own_name else scope

    def _add_references(self) -> None:
        captured = self._captured
        members = (own[0] for _, sort, own in self._expressions.values() if sort == "member")
        whole = {match["key"]: match["member"] for match in members}
        declaring = {node for capture in _NAMES for node in captured[capture]}
        declaring -= {*captured["key"], *captured["value"], *captured["assign"]}
        nodes = {*captured["reference"], *captured["key"]} - declaring | {*captured["label"]}
        for node in sorted(nodes, key=lambda it: (it.byte_range, it.named_child_count)):
            term = Term("label") if node in captured["label"] else self._term(whole.get(node, node))
            alias = self._aliases.get(node.end_byte, ("", False))
            self._names[_key(node)].references.append(Reference(node.start_byte, term, *alias))


def _text(node: Node) -> str:
    """A name that the parser made up to mend an error has none."""
    return (node.text or b"?").decode(errors="replace")


def _key(node: Node) -> str:
    """A key with parts is a module's path, and stands for what that exports by default."""
    return "default" if node.named_child_count else _text(node)


def _bound_name(capture: str, match: Match) -> str:
    if capture == "parameter":
        return _position(match[capture], match)
    if capture in _ROLES:
        return capture if capture == "default" else f"<{capture}>"
    return _AROUND_PACKAGE.sub("", _text(match[capture]))


def _listed(node: Node) -> list[Node]:
    """The arguments, or the parameters that take one."""
    found = [it for it in node.named_children if not it.is_extra]
    return (
        found[1:] if "parameter" in node.type and re.match(r"\(\s*this\b", _text(node)) else found
    )


def _position(node: Node, match: Match) -> str:
    """An extension method's `this` parameter is at -1."""
    listed = _listed(match["among"]) if "among" in match else [node]
    return f"<{sum(it.start_byte <= node.start_byte for it in listed) - 1}>"


def _calls(least: int, most: int = 0) -> int:
    """The bits of the calls with so many arguments."""
    least, most = min(least, _MOST_ARGUMENTS), min(most or least, _MOST_ARGUMENTS)
    return (ANY_CALL << least) - (ANY_CALL << most + 1)


def _generic(match: Match) -> int:
    """By its commas, since `Map<,>` names no arguments."""
    count = 1 + sum(it.type == "," for it in match["among"].children) if "among" in match else 0
    return facts.NOT_GENERIC << min(count, _MOST_TYPE_ARGUMENTS)


def _uses_of(match: Match) -> int:
    if "generic" in match:
        return _generic(match)
    if "as_type" in match:
        return facts.AS_TYPE
    if "method" not in match and "parameters" not in match:
        return QUALIFYING | READ if "data" in match else facts.ANY_USE
    if "parameters" not in match or re.search(r"\.\.\.|\bparams\b", _text(match["parameters"])):
        return ANY_CALL
    required = sum("=" not in _text(it) for it in _listed(match["parameters"]))
    return _calls(required, match["parameters"].named_child_count)


def _precedence(binder: tuple[str, Match]) -> tuple[bool, bool, int]:
    capture, match = binder
    is_special = capture in ("method", "import", "assign") or "property" in match
    return is_special, "type" in match, len(match)
