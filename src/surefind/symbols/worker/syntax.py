"""From a file's text to its outline, by one language's parse and query."""

import re
from functools import cached_property
from importlib import import_module

import tree_sitter
from tree_sitter import Node

from ..languages import Language, language_of
from ..outline import Entry, NoOutlineError, Outline, Role
from .blocks import blocks_of, is_stub
from .nesting import Nesting
from .query import LONGEST_NAME, Captures, Declaration, grammar_of, matches_of, query_of
from .reading import Lines, Reading, own_lines
from .scan import Layout, repairs_of

_CONFLICT_MARKER = re.compile(rb"^(?:(?:<{7}|\|{7}|>{7}) .*|={7}\r?$)", re.MULTILINE)
_ASSIGNMENTS = ("assignment", "assignment_expression")


class Tree:
    """One text, as one language's grammar parses it."""

    def __init__(self, language: Language, text: bytes) -> None:
        self.language = language
        # In column 0, the marker of a merge conflict would end every block.
        self.text = _CONFLICT_MARKER.sub(b"", text) if b"<<<<<<< " in text else text
        self.root = tree_sitter.Parser(grammar_of(language.grammar)).parse(self.text).root_node

    @cached_property
    def error_bytes(self) -> int:
        """How much of the text the grammar could not place. A missing token counts as one."""
        total = 0
        nodes = [self.root] if self.root.has_error else []
        while nodes:
            node = nodes.pop()
            if node.is_error:
                total += node.end_byte - node.start_byte + 1
            else:
                broken = [child for child in node.children if child.has_error]
                total += not broken
                nodes += broken
        return total

    def repaired(self) -> "Tree":
        """The parse of the first repair of the text that has fewer errors, if there is one."""
        if self.root.has_error:
            for text, hidden_bytes in repairs_of(self.text, self.language):
                tree = Tree(self.language, text)
                if tree.error_bytes < self.error_bytes + hidden_bytes:
                    return tree
        return self

    def captures(self, query: str) -> Captures:
        """Of a file in `queries/` that declares nothing."""
        return tree_sitter.QueryCursor(query_of(self.language.grammar, query)).captures(self.root)

    def reading(self) -> Reading:
        reader = _Reader(self)
        blocks = blocks_of(self.root, self.text, reader.last_line)
        comments, docstrings = reader.own_lines("comment"), reader.own_lines("doc")
        imports = [(it.start_point[0] + 1, reader.last_line(it)) for it in reader.marks["import"]]
        return Reading(reader.entries(), blocks, comments, docstrings, imports)

    def entries(self) -> list[Entry]:
        return _Reader(self).entries()


class _Reader:
    """Makes entries of the matches of a tree's query."""

    def __init__(self, tree: Tree) -> None:
        self._language, self._text, self._root = tree.language, tree.text, tree.root
        self._matches, self.marks = matches_of(tree.language.grammar, tree.root)
        self._comments = {self._before_space(it.end_byte): it for it in self.marks["comment"]}
        self._preludes = {self._before_space(it.end_byte): it for it in self.marks["prelude"]}
        unparsed = self._unparsed()
        self._layout = Layout(tree.text, tree.language) if unparsed else None
        guesses = self._layout.guesses(unparsed) if self._layout else ()
        self._nesting = Nesting(tree.language.separator, guesses)

    def _unparsed(self) -> list[Node]:
        """Where the line rules must look for definitions."""
        if self._language.line_rules.rules:
            return [self._root] if self._root.has_error else self.marks["opaque"]
        if self.marks["opaque"]:  # nothing tells which keys it hid from the paths below it
            raise NoOutlineError(f"it cannot be read as {self._language.name}")
        return []

    def own_lines(self, mark: str) -> list[Lines]:
        nodes = (n for n in self.marks[mark] if not self._text.startswith(b"#!", n.start_byte))
        return [own_lines(self._text, *node.byte_range, node.start_point[0] + 1) for node in nodes]

    def _before_space(self, at: int) -> int:
        while at and self._text[at - 1] in b" \t\r\n":
            at -= 1
        return at

    def last_line(self, node: Node) -> int:
        """Where indentation makes the blocks, a grammar counts the comments below one as in it."""
        if self._text[(end := node.end_byte) - 1] not in b" \t\r\n" and end not in self._comments:
            return node.end_point[0] + 1
        end = self._before_space(end)
        while end in self._comments:
            end = self._before_space(self._comments[end].start_byte)
        end = max(end, node.start_byte)
        return node.end_point[0] + 1 - self._text.count(b"\n", end, node.end_byte)

    def entries(self) -> list[Entry]:
        """Of the patterns that capture a name, the first that applies declares it."""
        errors = {"errors"} if self._root.has_error else set()
        taken: set[Node] = set()  # names, and the values that are bound to them
        self._matches.reverse()
        while self._matches:  # each is freed once used, since they take much memory
            node, pattern, captures = self._matches.pop()
            name = captures.get("name", [node])[0]
            is_taken = name in taken or (node in taken and "value" not in captures)
            if is_taken and pattern.kind != "local":
                continue
            places = self._nesting.go_to(node.start_point) | errors
            for found in pattern.declarations(captures, places, self._language.separator):
                if found.kind == "local":
                    self._nesting.open(node.start_point, node.end_point, None)
                    continue
                taken.update((name, found.name_node), captures.get("value", ()))
                if found.kind == "base":
                    self._nesting.add_base(found.name, node.start_point)
                elif found.kind != "ignore":
                    self._declare(found)
        return self._nesting.entries()

    def _declare(self, found: Declaration) -> None:
        first, last, kind, role = found.first, found.last, found.kind, found.role
        name = found.name[:LONGEST_NAME] if role is Role.LABEL else found.name
        if not name or len(name) > LONGEST_NAME or "\n" in name:
            return
        while prelude := self._preludes.get(self._before_space(first.start_byte)):
            first = prelude
        start = first.start_point
        title = found.title or name
        title = f"{found.owner}{self._language.separator}{title}" if found.owner else title
        lines = start[0] + 1, self.last_line(last), found.name_node.start_point[0] + 1
        entry = Entry(name, found.qualified_name or title, kind, *lines, role)
        entry.is_stub = kind in ("function", "method") and is_stub(last)
        is_mended = self._layout and self._layout.mend(entry, has_error=found.node.has_error)
        end = (entry.end_line, 0) if is_mended else last.end_point
        has_owner, is_whole = bool(found.owner), bool(found.qualified_name)
        self._nesting.add(entry, start, has_owner=has_owner, is_whole=is_whole)
        if role not in (Role.MEMBER, Role.FIELD) and not _is_chained(found.node):
            self._nesting.open(start, end, entry)


def _is_chained(node: Node) -> bool:
    """Whether it is the `a =` of `a = b = value`."""
    value = node.child_by_field_name("right") or node.child_by_field_name("value")
    return value is not None and value.type in _ASSIGNMENTS


def parse(path: str, text: bytes, lines_above: int = 0) -> Outline:
    """A grammar can hang or crash on the text."""
    language = language_of(path, text)
    if not language:
        raise NoOutlineError("there is no grammar for this kind of file")
    if b"\n" not in text.rstrip() and b"\r" in text.strip():
        raise NoOutlineError("its lines end in CR alone, so a search takes it for one line")
    source = text.decode(errors="replace")
    text = source.encode()  # a query's predicates need valid UTF-8
    if language.reader:
        reader = import_module(f"{__package__}.readers.{language.reader}")
        reading: Reading = reader.read(language, text, path)
    else:
        reading = Tree(language, text).repaired().reading()
    return reading.outline(source, lines_above)
