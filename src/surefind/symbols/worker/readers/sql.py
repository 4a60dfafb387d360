"""SQL. No grammar knows every dialect, so a statement's first words say what it creates.

The grammar then reads only the statements that have columns.
"""

import re
from collections.abc import Iterator

from ...entries import Entry
from ...languages import Language
from ...languages.rules import SQL_HEAD, SQL_KINDS
from ...line_rules import compile_regex
from ...outline import Block
from ..reading import Reading, comments_in
from ..syntax import Tree

# A statement ends at a semicolon or a client's separator, and another may start in column 0.
_BOUNDARY = (
    r"(?im)(?P<end>;)|^(?:go|delimiter\s++\S++|/|\\[^\n]*+)[ \t\r]*+$"
    r"|^(?=create\s)"
    r"|\b(?P<open>begin\b(?!\s*+(?:;|tran))|case\b)"
    r"|\b(?P<close>end\b(?!\s++(?:if|loop|while|repeat)\b)(?:\s++case\b)?+)"
)
_QUOTES = '"`[]'


def _blanked(token: re.Match[str]) -> str:
    if token[0].startswith(('"', "`")):
        return token[0]  # a name
    return re.sub(r"[^\n]", " " if token[0].startswith(("--", "/*")) else "'", token[0])


def _statements(code: str) -> Iterator[tuple[int, int]]:
    """A routine's body, between BEGIN and END, has semicolons of its own."""
    start = depth = 0
    for found in compile_regex(_BOUNDARY).finditer(code):
        if found["open"] or found["close"]:
            depth = depth + 1 if found["open"] else max(0, depth - 1)
        elif not (found["end"] and depth):
            yield start, found.end() if found["end"] else found.start()
            start, depth = found.end(), 0
    yield start, len(code)


def read(language: Language, text: bytes, _: str) -> Reading:
    source = text.decode(errors="replace")
    code = language.line_rules.tokens.sub(_blanked, source)
    reading = Reading(comments=comments_in(text, language.line_rules))
    line, counted = 1, 0
    for start, end in _statements(code):
        start = end - len(code[start:end].lstrip())
        line, counted = line + code.count("\n", counted, start), start
        if (last := line + code[start:end].rstrip().count("\n")) > line:
            reading.blocks.append(Block(line, line, last))
        if not (head := compile_regex(SQL_HEAD).match(code, start, end)):
            continue
        kind, name = SQL_KINDS[head[1].lower()], head[3].strip(_QUOTES)
        qualified = re.sub(f"[{re.escape(_QUOTES)}]", "", head[2]) + name
        if head[0][0] in "cC":
            name_line = line + head[0].count("\n")
            reading.entries.append(Entry(name, qualified, kind, line, last, name_line))
        if kind == "table":
            parsed = Tree(language, source[start:end].encode()).entries()
            columns = [each for each in parsed if each.kind == "field"]
            for column in columns:
                column.name = column.name.strip(_QUOTES)
                column.qualified_name = f"{qualified}.{column.name}"
            reading.add(Reading(columns), line - 1)
    return reading
