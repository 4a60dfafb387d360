"""SQL. No grammar knows every dialect, so a statement's first words say what it creates."""

import re
from collections.abc import Iterator

from ...languages import Language
from ...languages.rules import PARENS, SQL_WORD, any_word
from ...line_rules import compile_regex
from ...outline import Entry, Role
from ..reading import Reading
from ..scan import Scan

# A statement ends at a semicolon or a client's separator, and another may start in column 0.
_BOUNDARY = (
    r"(?im)(?P<end>;)|^(?:go|delimiter\s++\S++|/|\\[^\n]*+)[ \t\r]*+$"
    r"|^(?=create\s)"
    r"|\b(?P<open>begin\b(?!\s*+(?:;|tran))|case\b)"
    r"|\b(?P<close>end\b(?!\s++(?:if|loop|while|repeat)\b)(?:\s++case\b)?+)"
)
# In T-SQL, a procedure with no BEGIN goes on to the end of its batch.
_OPEN_PROCEDURE = (
    rf"(?i)\s*+create\s++(?:or\s++alter\s++)?+proc(?:{PARENS}|(?!\bbegin\b)[^();])*?\bas\s++"
    + any_word("set select declare insert update delete merge if exec execute with print")
)
_ALTER_TABLE = r"(?i)alter\s++table\s++(?:if\s++exists\s++)?+(?:only\s++)?+(\S++)"
_CONSTRAINT = any_word("constraint primary foreign unique check exclude like fulltext spatial")
# As in MySQL's `key by_name (name)`. But `key char(9)` is a column.
_INDEX = rf"(?:key|index|partition)\b\s*+(?:{SQL_WORD}\s*+)?+\(\D"
_COLUMN = rf"\s*+(?!{_CONSTRAINT}|{_INDEX})(?P<name>{SQL_WORD})"
_REST = rf"(?:{PARENS}|[^,();])*+"
# Each matches one item of a statement's list, which may or may not be a column.
_CREATED = rf"(?i)\s*+[(,](?:{_COLUMN})?+{_REST}"
_ADDED = rf"(?i),?\s*+(?:add\b(?:\s++column\b)?+(?:\s++if\s++not\s++exists)?+{_COLUMN}|\w){_REST}"
_QUOTES = r'["`\[\]]'


def _statements(code: str) -> Iterator[tuple[int, int]]:
    """A routine's body, between BEGIN and END, has semicolons of its own."""
    start = depth = 0
    for found in compile_regex(_BOUNDARY).finditer(code):
        if found["open"] or found["close"]:
            depth = depth + 1 if found["open"] else max(0, depth - 1)
        elif not (found["end"] and (depth or compile_regex(_OPEN_PROCEDURE).match(code, start))):
            yield start, found.end() if found["end"] else found.start()
            start, depth = found.end(), 0
    yield start, len(code)


def _columns(scan: Scan, table: str, item: str, at: int, end: int) -> Iterator[Entry]:
    while found := compile_regex(item).match(scan.code, at, end):
        at = found.end()
        if name := re.sub(_QUOTES, "", found["name"] or ""):
            first, last = scan.lines_of(found.start("name"), at)
            yield Entry(name, f"{table}.{name}", "field", first, last, first, Role.FIELD)


def read(language: Language, text: bytes, _: str) -> Reading:
    rules = language.line_rules
    scan = Scan(text, rules.tokens, kept=('"', "`"))  # these quote names
    reading = Reading(comments=scan.comments())
    for start, end in _statements(scan.code):
        start = end - len(scan.code[start:end].lstrip())
        first, last = scan.lines_of(start, end)
        if first < last:
            reading.blocks.append((first, first, last))
        head = rules.heads.match(scan.code, start, end)
        if head and (entry := rules.entry_of(head, first, ".")):
            entry.name_line, entry.end_line = first + head[0].count("\n"), last
            reading.entries.append(entry)
            if entry.kind == "table":
                reading.entries += _columns(scan, entry.qualified_name, _CREATED, head.end(), end)
        elif head := compile_regex(_ALTER_TABLE).match(scan.code, start, end):
            reading.entries += _columns(scan, re.sub(_QUOTES, "", head[1]), _ADDED, head.end(), end)
    return reading
