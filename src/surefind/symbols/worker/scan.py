"""A text as line rules and indentation see it: where no grammar reads it, or a parse has failed."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, islice

from tree_sitter import Node

from ..languages import Language
from ..line_rules import HEAD_CHARS, compile_regex
from ..outline import Entry, Role
from .reading import indentation

_COMMENT_STARTS = ("/*", "//", "--", "#", "\n=begin")

_CONTINUATION = re.compile(r"[>{:]|[^([{]*[)\]]|where\b|rescue\b|ensure\b|else\b")
_CLOSER = re.compile(r"\}|end\b")
_OUT_OF_LINE = re.compile(r"\0|\s*(?:$|#|\w+(?: \w+)?:\s*$)")  # strings, directives and labels
_DECLARING = ("@", "const ", "var ", "export ")  # of what the line rules do not know
_LONGEST_TAIL = 4096
_MOST_QUOTES_TRIED = 3
# By grammar, what it cannot read and what it can read in its place.
_RESPELLINGS = {
    "kotlin": [(rb"(?<=[^\s{;]) \}", b"; }")],  # a member on the line that ends its class
    "yaml": [(rb"(?m)^[ \t]*\{\{.*\}\}(?=\s*$)", b""), (rb"\{\{.*?\}\}", b"_")],  # as in Helm
}


class Scan:
    """`code` is the text with spaces for its comments and NULs for its literals, in their places.

    A literal that starts with one of `kept` stays. Lines count from 1.
    """

    def __init__(self, text: bytes, tokens: re.Pattern[str], kept: tuple[str, ...] = ()) -> None:
        self._comments: list[tuple[int, int]] = []
        self.code = tokens.sub(lambda token: self._blanked(token, kept), text.decode())
        self.lines = ["", *self.code.split("\n")]
        self.starts = [0, *accumulate((len(line) + 1 for line in self.lines[1:]), initial=0)]

    def _blanked(self, token: re.Match[str], kept: tuple[str, ...]) -> str:
        if token[0].startswith(kept):
            return token[0]
        if is_comment := token[0].startswith(_COMMENT_STARTS):
            self._comments.append(token.span())
        return re.sub(".", " " if is_comment else "\0", token[0])

    def lines_of(self, start: int, end: int) -> tuple[int, int]:
        """The first and last line of `code[start:end]`, without the space at its end."""
        first = bisect_right(self.starts, start) - 1
        return first, first + self.code[start:end].rstrip().count("\n")

    def comments(self) -> list[tuple[int, int]]:
        """Each line that has nothing but a comment, as a range."""
        ends = ([bisect_right(self.starts, at) for at in span] for span in self._comments)
        numbers = {number for first, stop in ends for number in range(first - 1, stop)}
        return [(number, number) for number in numbers if not self.lines[number].strip()]


class Layout(Scan):
    """A text's indentation, and the lines that look like definitions."""

    def __init__(self, text: bytes, language: Language) -> None:
        super().__init__(text, language.line_rules.tokens)
        self.heads = {entry.name_line: entry for entry in self._heads(language)}

    def _heads(self, language: Language) -> Iterator[Entry]:
        rules = language.line_rules
        for number, line in enumerate(self.lines):
            if head := rules.heads.match(line.rstrip(), 0, HEAD_CHARS):
                rule, end = rules.rule_of(head), self.starts[number] + head.end()
                has_tail = compile_regex(rule.tail).match(self.code, end, end + _LONGEST_TAIL)
                entry = rules.entry_of(head, number, language.separator)
                if has_tail and entry and not rule.within:
                    yield entry

    def guesses(self, unparsed: list[Node]) -> Iterator[Entry]:
        for node in sorted(unparsed, key=lambda node: node.start_byte):
            for number in range(node.start_point[0] + 1, node.end_point[0] + 2):
                if entry := self.heads.get(number):
                    entry.end_line = self.extent(number)[0]
                    yield entry

    def depth(self, number: int) -> int:
        return indentation(self.lines[number])

    def extent(self, number: int) -> tuple[int, bool]:
        """The last line of a definition by its indentation, and whether it surely ends there."""
        depth, last = self.depth(number), number
        for below in range(number + 1, len(self.lines)):
            if _OUT_OF_LINE.match(self.lines[below]):
                continue
            line, indented = self.lines[below].strip(), self.depth(below) - depth
            if not indented and _CLOSER.match(line):
                if not line.endswith(("{", "(")):
                    return below, True
            elif indented < 0 or not (indented or _CONTINUATION.match(line)):
                return last, below in self.heads or line.startswith(_DECLARING)
            last = below
        return last, False

    def mend(self, entry: Entry, *, has_error: bool) -> bool:
        """Moves an end that an error has misplaced. True if it did."""
        # A definition that lacks a brace takes that of the block around it.
        if has_error or self.depth(entry.end_line) < self.depth(entry.name_line):
            last, is_sure = self.extent(entry.name_line)
            if entry.role not in (Role.FIELD, Role.SCOPE) and (is_sure or last > entry.end_line):
                entry.end_line = last
                return True
        return False


def repairs_of(text: bytes, language: Language) -> Iterator[tuple[bytes, int]]:
    """Texts that may parse better: a respelled one, and then some that each lack one quote.

    Such a quote opened a string with a definition inside. Its text comes with the bytes that the
    string takes in, if the file's quotes do not pair up.
    """
    rules, respelled, source = language.line_rules, text, text.decode()
    for pattern, replacement in _RESPELLINGS.get(language.grammar, ()):
        respelled = re.sub(pattern, replacement, respelled)
    if respelled != text:
        yield respelled, 0
    quotes = tuple(block.opener for block in rules.blocks if block.opener == block.closer)
    strings = [token for token in rules.tokens.finditer(source) if token[0].startswith(quotes)]
    suspects = (
        string
        for string in strings
        if any(rules.heads.match(line, 0, HEAD_CHARS) for line in string[0].split("\n")[1:])
    )
    for string in islice(suspects, _MOST_QUOTES_TRIED):
        unquoted = source[: string.start()] + source[string.start() :].lstrip(string[0][0])
        yield unquoted.encode(), len(string[0]) if strings[-1].end() == len(source) else 0
