"""What line rules and indentation can tell where the parser could not, as in mid-edit."""

import re
from collections.abc import Iterator
from itertools import islice

from ..languages import Language
from ..line_rules import HEAD_CHARS, LineRules, compile_regex, name_and_kind

_CONTINUATION = re.compile(r"[)\]>{:]|where\b|rescue\b|ensure\b|else\b")
_CLOSER = re.compile(r"\}|end\b")
_OUT_OF_LINE = re.compile(r"#|//|/?\*|\w+(?: \w+)?:$")  # comments, directives and labels
_MOST_QUOTES_TRIED = 3
# By grammar, what it cannot read and what it can read in its place.
_RESPELLINGS = {
    "kotlin": [(rb"(?<=[^\s{;]) \}", b"; }")],  # a member on the line that ends its class
    "yaml": [(rb"(?m)^[ \t]*\{\{.*\}\}(?=\s*$)", b""), (rb"\{\{.*?\}\}", b"_")],  # as in Helm
}


class Layout:
    """A text's lines, counted from 1, and those among them that look like definitions."""

    def __init__(self, text: bytes, line_rules: LineRules) -> None:
        source = text.decode(errors="replace")
        self._code = line_rules.tokens.sub(lambda found: _blank(found[0]), source)
        self._lines = ["", *self._code.split("\n")]
        self.heads = dict(self._heads(line_rules))

    def _heads(self, line_rules: LineRules) -> Iterator[tuple[int, tuple[str, str]]]:
        """Each line that starts a definition, with the name and kind."""
        start = 0
        for number, line in enumerate(self._lines[1:], 1):
            if head := line_rules.heads.match(line.rstrip(), 0, HEAD_CHARS):
                rule = line_rules.rules[(head.lastindex or 0) - 1]
                end = start + head.end()
                has_tail = compile_regex(rule.tail).match(self._code, end, end + 4096)
                if (
                    has_tail
                    and not rule.within
                    and (what := name_and_kind(line[:HEAD_CHARS], head[0], rule.kind))
                ):
                    yield number, what
            start += len(line) + 1

    def depth(self, number: int) -> int:
        return _indentation(self._lines[number])

    def extent(self, number: int) -> tuple[int, bool]:
        """The last line of a definition by its indentation, and whether it surely ends there."""
        depth = self.depth(number)
        last = number
        for below in range(number + 1, len(self._lines)):
            line = self._lines[below].strip()
            if not line or _OUT_OF_LINE.match(line):
                continue
            indentation = self.depth(below)
            if indentation == depth and _CLOSER.match(line):
                if not line.endswith(("{", "(")):
                    return below, True
            elif indentation < depth or (indentation == depth and not _CONTINUATION.match(line)):
                return last, below in self.heads or line.startswith("@")
            last = below
        return last, False


def repairs_of(text: bytes, language: Language) -> Iterator[tuple[bytes, int]]:
    """Texts that may parse better: a respelled one, and then some that each lack one quote.

    Such a quote opened a string with a definition inside. Its text comes with the bytes that the
    string takes in, if the file's quotes do not pair up.
    """
    line_rules, respelled = language.line_rules, text
    for pattern, replacement in _RESPELLINGS.get(language.grammar, ()):
        respelled = re.sub(pattern, replacement, respelled)
    if respelled != text:
        yield respelled, 0
    source = text.decode("latin-1")  # so that an index is an offset
    quotes = tuple(block.opener for block in line_rules.blocks if block.opener == block.closer)
    tokens = line_rules.tokens.finditer(source) if quotes else ()
    strings = [token for token in tokens if token[0].startswith(quotes) and "\n" in token[0]]
    is_unpaired = bool(strings) and strings[-1].end() == len(source)
    suspects = (
        string
        for string in strings
        if any(line_rules.heads.match(line, 0, HEAD_CHARS) for line in string[0].split("\n")[1:])
    )
    for string in islice(suspects, _MOST_QUOTES_TRIED):
        quote = next(filter(string[0].startswith, quotes))
        rest = text[string.start() + len(quote) :]
        yield text[: string.start()] + rest, len(string[0]) if is_unpaired else 0


def _blank(token: str) -> str:
    """Keeps the lines of a comment or literal, but not its text."""
    return ("" if token[0] in "/#-\n" else '""') + "\n#" * token.count("\n")


def _indentation(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip())].expandtabs())
