"""What line rules and indentation can tell where the parser could not, as in mid-edit."""

import re
from collections.abc import Iterator

from .grammar import HEAD_CHARS, Language, compile_regex

_KEYWORD = re.compile(
    r"\b(class|struct|union|enum|interface|protocol|trait|record|object|module|mod|namespace"
    r"|typealias|type|macro_rules!)\s+(?!class\b|struct\b)(?:[A-Z_]{4,} +(?=[A-Z]))?([\w$]+)"
    r"(?![\w$]*[\s*&]+[\w:]+\s*\()"
)
_MACRO = re.compile(r"\s*#\s*define\s+(\w+)")
_KINDS = {
    "protocol": "interface",
    "record": "class",
    "mod": "module",
    "typealias": "type",
    "macro_rules!": "macro",
}
_FUNCTION = re.compile(
    r"\b(?:def|fn|fun|func|function)\b[\s*&]*(?:\([^()]*\)\s*|<[^(]*?>\s*)?(?:[\w<>, ]+\.)*([\w$]+)"
)
_RECEIVER = re.compile(r"func \((?:\w+ )?\*?(\w+)")
_BOUND = re.compile(r"([\w$#]+)['\"]?\s*(?::[^=(]+)?[=:]\s*(?:async\s*)?$")
_CALLED = re.compile(r"((?:\w+::)*~?[\w$#]+)\s*(?:<[^()]*>\s*)?(?:\(\s*\)\s*[({#]?)?$")
_CONTINUATION = re.compile(r"[)\]>{:]|where\b|rescue\b|ensure\b|else\b")
_CLOSER = re.compile(r"\}|end\b")
_OUT_OF_LINE = re.compile(r"#|//|/?\*|\w+(?: \w+)?:$")  # comments, directives and labels


class Layout:
    """A text's lines, counted from 0, and those among them that look like definitions."""

    def __init__(self, text: bytes, language: Language) -> None:
        source = text.decode(errors="replace")
        self._code = language.tokens.sub(lambda found: _blank(found[0]), source)
        self._lines = self._code.split("\n")
        self.heads = dict(self._heads(language))

    def _heads(self, language: Language) -> Iterator[tuple[int, tuple[str, str]]]:
        """Each row that starts a definition, with the name and kind."""
        start = 0
        for row, line in enumerate(self._lines):
            if head := language.heads.match(line.rstrip(), 0, HEAD_CHARS):
                rule = language.rules[(head.lastindex or 0) - 1]
                end = start + head.end()
                has_tail = compile_regex(rule.tail).match(self._code, end, end + 4096)
                if (
                    has_tail
                    and not rule.within
                    and (what := name_and_kind(line[:HEAD_CHARS], head[0]))
                ):
                    yield row, what
            start += len(line) + 1

    def depth(self, row: int) -> int:
        return _indentation(self._lines[row])

    def extent(self, row: int) -> tuple[int, bool]:
        """The last row of a definition by its indentation, and whether it surely ends there."""
        depth = self.depth(row)
        last = row
        for below in range(row + 1, len(self._lines)):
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


def _blank(token: str) -> str:
    """Keeps the lines of a comment or literal, but not its text."""
    return ("" if token[0] in "/#\n" else '""') + "\n#" * token.count("\n")


def _indentation(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip())].expandtabs())


def name_and_kind(line: str, head: str) -> tuple[str, str] | None:
    """Of a line whose `head` fits a line rule. A qualifier stands before `::`."""
    if found := _MACRO.match(line):
        return found[1], "macro"
    if (found := _FUNCTION.search(line)) and found.start() < len(head):
        receiver = _RECEIVER.match(line)
        return f"{receiver[1]}::{found[1]}" if receiver else found[1], "function"
    if (found := _KEYWORD.search(line)) and found.start() < len(head):
        return found[2], _KINDS.get(found[1], found[1])
    found = _BOUND.search(head) or _CALLED.search(head)
    return (found[1], "function") if found and head.split()[0] != "typedef" else None
