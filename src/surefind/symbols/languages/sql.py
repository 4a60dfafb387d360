"""SQL. No grammar knows every dialect, so a statement's first words say what it creates.

The grammar then reads only the statements that have columns.
"""

import re
from collections.abc import Iterator

from ..entries import Entry, Role
from ..language import Language
from ..line_rules import (
    DOUBLE_QUOTED,
    STAR_COMMENT,
    Block,
    LineRule,
    LineRules,
    compile_regex,
)
from ..nodes import (
    Declaration,
    Node,
    text_of,
)
from ..worker.braces import comments_in
from ..worker.reading import Reading

_KINDS = {
    **{
        kind: kind for kind in ("table", "view", "index", "trigger", "sequence", "type", "function")
    },
    **dict.fromkeys(("procedure", "proc", "aggregate"), "function"),
    "domain": "type",
}
_PART = r"""(?:[\w$#@]++|"[^"\n]++"|`[^`\n]++`|\[[^]\n]++\])"""
_CREATE = (
    r"create\s++(?:(?:or\s++(?:replace|alter)|temp|temporary|global|local|unlogged|foreign|virtual|external"
    r"|materialized|recursive|unique|clustered|nonclustered|fulltext|spatial|constraint|event"
    r"|(?:definer|algorithm)\s*+=\s*+\S++|sql\s++security\s++\w++)\s++)*+"
)
_OPTIONS = r"\s++(?:concurrently\s++)?+(?:if\s++not\s++exists\s++)?+(?!on\b)"
_HEAD = (
    rf"(?i)(?:{_CREATE}|alter\s++(?=table))({'|'.join(_KINDS)}){_OPTIONS}((?:{_PART}\.)*+)({_PART})"
)
_LITERALS = (
    Block("$", None, r"(?P<tag>\$(?<![\w$]\$)\w*+\$).*?(?:(?P=tag)|\Z)"),
    Block("'", "'", r"'(?:[^'\\]++|\\(?:[^']|'(?![\s,;)]))?+)*+(?:'|\Z)"),
)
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


def _column(node: Node, _: str) -> Declaration:
    name = node.child_by_field_name("name")
    return Declaration(name, "field", Role.FIELD, text=text_of(name).strip(_QUOTES))


def _read(text: bytes) -> Reading:
    from ..worker.syntax import Tree

    source = text.decode(errors="replace")
    code = LANGUAGE.line_rules.tokens.sub(_blanked, source)
    entries = []
    line, counted = 1, 0
    for start, end in _statements(code):
        start = end - len(code[start:end].lstrip())
        if not (head := compile_regex(_HEAD).match(code, start, end)):
            continue
        line, counted = line + code.count("\n", counted, start), start
        kind, name = _KINDS[head[1].lower()], head[3].strip(_QUOTES)
        qualified = re.sub(f"[{re.escape(_QUOTES)}]", "", head[2]) + name
        if head[0][0] in "cC":
            last, name_line = (
                line + code[start:end].rstrip().count("\n"),
                line + head[0].count("\n"),
            )
            entries.append(Entry(name, qualified, kind, line, last, name_line))
        if kind == "table":
            columns = Tree(LANGUAGE, source[start:end].encode()).entries(line)
            for column in (each for each in columns if each.kind == "field"):
                column.qualified_name = f"{qualified}.{column.name}"
                entries.append(column)
    return Reading(entries, comments=[*comments_in(text, LANGUAGE.line_rules)])


LANGUAGE = Language(
    "SQL",
    ".sql .ddl .pgsql .psql",
    grammar="tree_sitter_sql",
    node_rules={"column_definition": _column},
    read=_read,
    line_rules=LineRules(
        tuple(
            LineRule(rf"(?i:{_CREATE}{word}{_OPTIONS})(?:{_PART}\.)*+{_PART}", kind=kind)
            for word, kind in _KINDS.items()
        ),
        (STAR_COMMENT, *_LITERALS),
        (r"--[^\n]*+", DOUBLE_QUOTED, r"`[^`\n]*+`"),
    ),
)
