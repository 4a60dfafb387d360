"""Judges a line by its own text first, and by the file only if it looks like a definition."""

import re
from collections.abc import Sequence
from contextlib import suppress

from ..annotator import PageFile
from ..cancel import Budget
from ..results import Match
from .language import Language
from .languages import language_of, needs_first_line
from .line_rules import HEAD_CHARS, LineRules, compile_regex
from .source import Source, as_window_text, read_window

_FIRST_LINE_BYTES = 128


def language_at(absolute: str) -> Language | None:
    """By the file's name or, for a script with no suffix and the like, by its first line."""
    if needs_first_line(absolute):
        with suppress(OSError):
            return language_of(absolute, read_window(absolute, 0, _FIRST_LINE_BYTES))
    return language_of(absolute)


class DefinitionMarks:
    """Sets `is_definition` alone, without a parser."""

    def annotate(self, page: Sequence[PageFile], budget: Budget) -> list[str]:
        for file in page:
            mark_definitions(file.absolute, file.matches, file.offsets)
        return []


def mark_definitions(path: str, matches: Sequence[Match], offsets: Sequence[int]) -> None:
    """Set `is_definition` on the matches of the file at `path`, given in file order.

    `offsets[i]` is where the line of `matches[i]` starts, in bytes of the text as ripgrep decodes
    it. If the file has changed or cannot be read, each line is judged alone.
    """
    if not (found := language_at(path)):
        return
    language = found.line_rules
    source = None
    index = 0  # cheaper than zip() for the usual single match
    for match in matches:
        if head := language.heads.match(match.line, 0, HEAD_CHARS):
            source = source or Source(path, language, offsets[-1])
            match.is_definition = _confirm(head, language, source, offsets[index])
        index += 1  # noqa: SIM113


def in_comment_or_string(path: str, matches: Sequence[Match], offsets: Sequence[int]) -> list[bool]:
    """Whether each line starts inside one that opened above it. The arguments are as above."""
    if not (matches and (found := language_at(path))):
        return [False] * len(matches)
    source = Source(path, found.line_rules, offsets[-1])
    return [source.seek(offset, "") and source.in_block() for offset in offsets]


def _confirm(head: re.Match[str], language: LineRules, source: Source, offset: int) -> bool:
    rule = language.rules[(head.lastindex or 0) - 1]
    head_text = as_window_text(head[0])
    if not source.seek(offset, head_text):
        tail = compile_regex(rule.tail).match(head.string, head.end(), HEAD_CHARS)
        return tail is not None and not rule.within
    if rule.tail and not source.continues(len(head_text), compile_regex(rule.tail)):
        return False
    if rule.within and not compile_regex(rule.within).match(source.enclosing_line()):
        return False
    return not source.in_block()
