"""What the line rules say of matched lines, with no parser.

A line is judged by its own text first, and by its file only if it looks like a definition.
"""

import re
from collections import deque
from collections.abc import Iterator, Sequence

from ..results import Match
from .document import MAX_PARSED_BYTES, Document
from .line_rules import HEAD_CHARS, Block, LineRules, compile_regex
from .outline import Entry

_AHEAD = 4096  # the longest signature
_BEHIND = 8192  # how far above a line the one that opens its block is looked for
_LAST_UNINDENTED = re.compile(r"(?s:.*)^([a-z})].*)", re.MULTILINE)
# Line rules know no variables, constants or enumerators.
_BEFORE_VALUE = re.compile(r"[^\s(=][^(=]*|\s*|[^(=]*\b(?:const|val|final|static) [^(=]*")
_AFTER_VALUE = re.compile(r"\s*(?:[=:;\[]|,(?!.*\))|__|$)")


def mark_definitions(document: Document, matches: Sequence[Match], offsets: Sequence[int]) -> None:
    """Set `is_definition` on a file's matches, which are in order.

    `offsets[i]` is where the line of `matches[i]` starts in the text. If the file has changed, is
    very large or cannot be read, each line is judged alone.
    """
    if not document.language:
        return
    rules, code = document.language.line_rules, None
    for match, offset in zip(matches, offsets, strict=True):
        if head := rules.heads.match(match.line, 0, HEAD_CHARS):
            code = code or _Code(document, rules)
            match.is_definition = code.confirms(head, offset)


def entries_by_line_rules(
    document: Document, matches: Sequence[Match], offsets: Sequence[int]
) -> Iterator[Entry]:
    """Each has only its first line."""
    mark_definitions(document, matches, offsets)
    for match in matches:
        if match.is_definition and (language := document.language):
            rules = language.line_rules
            head = rules.heads.match(match.line, 0, HEAD_CHARS)
            if head and (entry := rules.entry_of(head, match.line_number, language.separator)):
                yield entry


def looks_defined(document: Document, matches: Sequence[Match], names: re.Pattern[str]) -> bool:
    """Whether a matched line is likely to define one of the names. It can be wrong either way."""
    rules = document.language.line_rules if document.language else LineRules()
    for match in matches:
        line = match.line[:HEAD_CHARS]
        if not (name := names.search(line)) or line.startswith(" *", name.end()):
            continue
        if (head := rules.heads.match(line)) and name.start() <= head.end():
            return True
        is_statement = line[-1] == ";" and line[: name.start()].isspace()
        may_be_value = not is_statement and _AFTER_VALUE.match(line, name.end())
        if may_be_value and _BEFORE_VALUE.fullmatch(line, 0, name.start()):
            return True
    return False


class _Code:
    """A file's text, visited at rising offsets. It is held as Latin-1, so an offset is an index."""

    def __init__(self, document: Document, rules: LineRules) -> None:
        self._text = document.text.decode("latin-1") if document.size <= MAX_PARSED_BYTES else ""
        self._rules = rules
        self._outside = 0  # the last index known to be outside every comment and string

    def confirms(self, head: re.Match[str], offset: int) -> bool:
        """Whether the line at `offset`, which starts as a definition does, is one."""
        rule, text = self._rules.rule_of(head), self._text
        tail, written = compile_regex(rule.tail), head[0].encode(errors="replace").decode("latin-1")
        if not text.startswith(written, offset):
            return bool(tail.match(head.string, head.end(), HEAD_CHARS)) and not rule.within
        if not tail.match(text, offset + len(written), offset + _AHEAD):
            return False
        if rule.within:
            above = _LAST_UNINDENTED.match(text, max(0, offset - _BEHIND), offset)
            if not compile_regex(rule.within).match(above[1] if above else ""):
                return False
        return not self._is_in_block(offset)

    def _is_in_block(self, offset: int) -> bool:
        """Whether the line at `offset` starts inside a comment or a string."""
        if offset < self._outside:
            return True
        if any(self._may_be_open(block, offset) for block in self._rules.blocks):
            tokens = self._rules.tokens
            last = deque(tokens.finditer(self._text, self._outside, offset), 1)
            # Only an unclosed token takes in the line break above the line.
            if last and last[0].end() == offset:
                whole = tokens.match(self._text, last[0].start())
                self._outside = whole.end() if whole else offset
                return True
        self._outside = offset
        return False

    def _may_be_open(self, block: Block, offset: int) -> bool:
        """A test at the speed of memory, which spares most lines the tokenizer."""
        if block.opener == block.closer:
            return self._text.count(block.opener, self._outside, offset) % 2 > 0
        opened = self._text.rfind(block.opener, self._outside, offset)
        return opened >= 0 and not (
            block.closer and self._text.find(block.closer, opened, offset) >= 0
        )
