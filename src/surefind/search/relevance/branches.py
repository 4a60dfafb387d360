"""The branches of a pattern: `load|(save|drop)_all` has three. They only guide ranking."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from ...options import GrepOptions
from ..selection import as_regexes

_MOST_BRANCHES = 24
_LONGEST_PATTERN = 2000
_TOKEN = re.compile(
    r"""\(\?[a-zA-Z-]+\) | \((?:\?[a-zA-Z-]*: | \?P?<\w+>)?
    | \\[pPxu]\{[^}]*\} | \\. | \[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\])*\] | \{\d*,?\d*\} | .""",
    re.VERBOSE | re.DOTALL,
)
_ANCHORS = frozenset((r"\b", r"\<", r"\>", "^", "$", ")"))
_ANYTHING = "\0"
# A name alone, after the words that declare it, or before the sign that calls or assigns it.
_NAME = re.compile(
    r"""\s*(?:(?:export|default|async|static|pub|def|class|func|function|fn|const|let|var|type
               |struct|interface|enum|trait|\#?define)\s[\s\0]*)*
    (?:\([^()]*\)\s*|\.)? ([^\W\d][\w$]*) (?:(?<=\w\w)\s*[(=:<{])?\s*""",
    re.VERBOSE,
)


class Branch(NamedTuple):
    regex: str
    literals: tuple[str, ...]  # in lower case; a line that matches has them all
    name: str | None  # the identifier that it asks for, if it is no more than that


def branches_of(options: GrepOptions) -> list[Branch]:
    if options.invert:
        return []
    every = (branch for regex in as_regexes(options) for branch in _branches(regex))
    return list(dict.fromkeys(every))[:_MOST_BRANCHES]


@lru_cache(maxsize=64)
def _branches(regex: str) -> tuple[Branch, ...]:
    if len(regex) > _LONGEST_PATTERN:
        return (Branch(regex, (), None),)
    tokens = _TOKEN.findall(regex)
    flags = [tokens.pop(0)] if tokens and _is_flags(tokens[0]) else []
    return tuple(_branch(flags + each) for each in _expand(iter(tokens)))


def _expand(tokens: Iterator[str]) -> list[list[str]]:
    """The choices up to the bracket that closes this group. ripgrep limits how deep they nest."""
    done: list[list[str]] = []
    current: list[list[str]] = [[]]
    for token in tokens:
        if token == ")":
            break
        if token == "|":
            done, current = done + current, [[]]
        elif token[0] == "(" and not _is_flags(token):
            choices = _expand(tokens)
            if len(current) * len(choices) > _MOST_BRANCHES:
                choices = [["|".join(map("".join, choices))]]
            current = [[*start, token, *choice, ")"] for start in current for choice in choices]
        else:
            for start in current:
                start.append(token)
    return done + current


def _branch(tokens: list[str]) -> Branch:
    parts: list[str] = []  # each is text, or stands for anything
    opened: list[int] = []
    last = 0  # where the piece that a repetition would apply to starts
    for token in tokens:
        if token in ("?", "*", "+") or (token[0] == "{" and len(token) > 1):
            is_space = "".join(parts[last:]) == "\t"
            kept = parts[last:] if token == "+" else []
            parts[last:] = ["\t"] if is_space else [*kept, _ANYTHING]
            last = len(parts)
        elif token == ")":
            last = opened.pop()
        elif token[0] == "(":
            opened += [] if _is_flags(token) else [len(parts)]
        elif token not in _ANCHORS:
            last = len(parts)
            parts.append(_text_of(token))
    text = "".join(parts)
    named = _NAME.fullmatch(text)
    literals = tuple(filter(None, text.lower().replace("\t", _ANYTHING).split(_ANYTHING)))
    return Branch("".join(tokens), literals, named[1] if named else None)


def _text_of(token: str) -> str:
    """A tab stands for any white space."""
    if token == r"\s":
        return "\t"
    if len(token) == 2 and token[0] == "\\" and not token[1].isalnum():
        return token[1]
    return token if len(token) == 1 and token != "." else _ANYTHING


def _is_flags(token: str) -> bool:
    return token.startswith("(?") and token.endswith(")")
