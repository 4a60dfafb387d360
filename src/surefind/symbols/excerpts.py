"""A file without the statements that have no bearing on some of its lines, so that it parses soon.

A statement is left out only if another follows it at the same indentation and its brackets
balance. So what is around a wanted line keeps its first and last lines. Rows stay as they were.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import lru_cache

from .grammar import Language

_GOES_ON = r"(?:else|catch|finally|while|where|extends|implements|in|instanceof)\b"
_START = rf"(?=[\w@\[{{\"~$]|#\[)(?!{_GOES_ON})"
_AFTER_STATEMENT = re.compile(rf"([;}},])\s*\n([ \t]*){_START}")
# These bear on the statements after them.
_REACHES_ON = re.compile(r"\n[ \t]*(?:#[ \t]*(?:if|el|endif)|namespace [\w.]+;)")

_PYTHON_DEFINITION = re.compile(r"\n([ \t]*)(?:(@)|(?:async +def|def|class) )")

Cut = tuple[int, int]


def excerpt(text: bytes, wanted: Sequence[int], language: Language, *, is_python: bool) -> bytes:
    """`wanted` has the offsets at which the lines start, in order."""
    # As Latin-1, so that an index is an offset.
    code = language.tokens.sub(_mask, text.decode("latin-1"))
    kept: list[bytes] = []
    at = 0
    for start, end in (_python_cuts if is_python else _brace_cuts)(code, wanted):
        kept += text[at:start], b"\n" * text.count(b"\n", start, end)
        at = end
    return b"".join([*kept, text[at:]])


def _mask(token: re.Match[str]) -> str:
    """Blanks for a comment and quotes for a literal, either on one line."""
    text = token[0]
    return (" " if text.startswith(("//", "/*", "#")) else '"') * len(text)


def _can_go(code: str, start: int, end: int, wanted: Sequence[int]) -> bool:
    return (
        bisect_left(wanted, start) == bisect_left(wanted, end)
        and code.count("{", start, end) == code.count("}", start, end)
        and code.count("(", start, end) == code.count(")", start, end)
        and code.count("[", start, end) == code.count("]", start, end)
    )


@lru_cache(maxsize=64)
def _next_start(indentation: str) -> re.Pattern[str]:
    """A line that may start a statement at this indentation (group 1), or is outside the block."""
    return re.compile(rf"\n(?:{indentation}(){_START}|(?!{indentation})[ \t]*[^\s#])")


def _is_between_statements(before: str, after: str) -> bool:
    """Or between items. A brace after `}` or `;` may open the body of what stands above."""
    return before == "," or (before in ";}" and after != "{")


def _brace_cuts(code: str, wanted: Sequence[int]) -> Iterator[Cut]:
    at = 0
    while found := _AFTER_STATEMENT.search(code, at):
        start, at = found.start(2), found.end()
        if not _is_between_statements(found[1], code[at]):
            continue
        line = at
        for below in _next_start(found[2]).finditer(code, at):
            if not below.lastindex:
                break
            end = below.start() + 1
            last, line = line + len(code[line:end].rstrip()) - 1, end
            if not _is_between_statements(code[last], code[below.end()]):
                continue
            is_alike = (code[last] == ",") == (found[1] == ",")
            if (
                is_alike
                and _can_go(code, start, end, wanted)
                and not _REACHES_ON.search(code, start - 1, end)
            ):
                yield start, end
                at = last
            break


def _python_cuts(code: str, wanted: Sequence[int]) -> Iterator[Cut]:
    at = 0
    while found := _PYTHON_DEFINITION.search(code, at):
        start, at = found.start(1), found.end()
        is_decorator = bool(found[2])
        for below in _next_start(found[1]).finditer(code, at):
            if not below.lastindex:
                break
            if is_decorator:
                is_decorator, at = code[below.end()] == "@", below.end()
                continue
            if _can_go(code, start, below.start() + 1, wanted):
                yield start, below.start() + 1
                at = below.start()
            break
