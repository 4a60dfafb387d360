"""Rewriting a pattern a token at a time."""

import re
from collections.abc import Callable

from ..options import GrepOptions
from ..search.selection import as_regexes
from .wording import Changes

# An escape, a class, or one character with its combining marks. Each is read from the left, so
# that `\\|` stays a backslash and a bar.
_TOKEN = re.compile(
    r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|.[\u0300-\u036f\u1161-\u11ff\u3099\u309a]*", re.DOTALL
)
_MEMBER = re.compile(r"(\\.|.)(?:-(\\.|.))?", re.DOTALL)
_WIDEST_RANGE = 64


def with_literal_brackets(glob: str) -> str:
    return re.sub(r"(?<!\\)[\[\]]", r"\\\g<0>", glob)


def split_class(token: str) -> tuple[str, str] | None:
    """A class's ASCII part, as a regex, and its other members. None if it is not so simple."""
    if token[0] != "[" or token.startswith("[^") or token.isascii() or "[" in token[1:]:
        return None
    plain = others = ""
    for member in _MEMBER.finditer(token[1:-1]):
        first, last = member[1], member[2] or member[1]
        if member[0].isascii():
            plain += member[0]
        elif len(first + last) == 2 and ord(last) - ord(first) <= _WIDEST_RANGE:
            others += "".join(map(chr, range(ord(first), ord(last) + 1)))
        else:
            return None
    return plain and f"[{plain}]", others


def rewritten(options: GrepOptions, rewrite: Callable[[str], str]) -> Changes:
    """The changes that put `rewrite(token)` for each token; none if it changes nothing."""
    regexes = as_regexes(options)
    other = tuple(_TOKEN.sub(lambda token: rewrite(token[0]), regex) for regex in regexes)
    if other == regexes:
        return {}
    return {"pattern": other} | ({"fixed_string": False} if options.fixed_string else {})
