"""CSS, SCSS and Less. Braces and semicolons give all their structure, so they need no grammar."""

import re

from ...entries import Entry, Role
from ...languages import Language
from ...languages.rules import DOUBLE_QUOTED, SINGLE_QUOTED, SLASH_COMMENT
from ...line_rules import compile_regex
from ..query import LONGEST_NAME
from ..reading import Reading, comments_in

# What is passed over, and in group 1 what ends a statement or opens a block. `//` starts no
# comment in a URL, and `#{...}` is no block.
_TOKEN = (
    rf"/\*.*?(?:\*/|\Z)|{DOUBLE_QUOTED}|{SINGLE_QUOTED}|url\([^()'\"\n]*+\)|(?<!:){SLASH_COMMENT}"
    r"|[#@]\{(?:[^{}]++|\{[^{}]*+\})*+\}|\\.|([{};])"
)
_COMMENT_START = ("/*", "//")
_NAMED_BLOCK = r"@(mixin|function|(?:-\w+-)?keyframes) ([\w-]+)"
_GROUPING_RULE = (
    r"@(?:media|supports|container|layer|font-face|page|scope|property|theme|utility)\b"
)
_SELECTOR_COMMA = r" ?, ?(?![^(]*\)|$)"
_VARIABLE = r"(?:--|\$|@)[\w-]+(?= ?:)"


def _block(head: str, line: int, outer: Entry | None) -> list[Entry]:
    """A rule is named by its first selector. A search by name also finds the others."""
    if named_block := re.match(_NAMED_BLOCK, head):
        word, name = named_block.groups()
        return [Entry(name, name, word.rpartition("-")[2], line, line, line)]
    is_selector = not head.startswith("@") and not head.endswith(":")
    if (outer and outer.kind == "keyframes") or not (is_selector or re.match(_GROUPING_RULE, head)):
        return []
    qualified = head = head[:LONGEST_NAME]
    name, *others = re.split(_SELECTOR_COMMA, head) if is_selector else [head]
    if outer and head.startswith("&") and "," not in outer.qualified_name + head:
        qualified = outer.qualified_name + head[1:]
    elif outer:
        qualified = f"{outer.qualified_name[-LONGEST_NAME:]} {head}"
    rule = Entry(name, qualified, "rule", line, line, line, Role.LABEL)
    return [rule, *(Entry(each, each, "rule", line, line, line, Role.FIELD) for each in others)]


def read(language: Language, text: bytes, _path: str) -> Reading:
    source = text.decode(errors="replace")
    entries = []
    blocks: list[tuple[list[Entry], Entry | None]] = []  # of each open one, and the innermost
    statement = ""  # so far, with the line breaks of its comments
    line, done = 1, 0
    for token in compile_regex(_TOKEN).finditer(source):
        is_comment = token[0].startswith(_COMMENT_START)
        statement += source[done : token.start() if is_comment or token[1] else token.end()]
        statement += "\n" * token[0].count("\n") if is_comment else ""
        done = token.end()
        if not token[1]:
            continue
        line += statement.count("\n")
        first = line - statement.lstrip().count("\n")
        head, statement = " ".join(statement.split()), ""
        outer = blocks[-1][1] if blocks else None
        if token[1] == "{":
            opened = _block(head, first, outer) if head else []
            blocks.append((opened, opened[0] if opened else outer))
            entries += opened
            continue
        if (variable := re.match(_VARIABLE, head)) and (not outer or head.startswith("--")):
            role = Role.MEMBER if blocks else Role.VALUE
            last = first if token[1] == "}" else line
            entries.append(Entry(variable[0], variable[0], "variable", first, last, first, role))
        for closed in blocks.pop()[0] if token[1] == "}" and blocks else ():
            closed.end_line = line
    for unclosed, _ in blocks:
        for entry in unclosed:
            entry.end_line = line
    return Reading(entries, comments=[*comments_in(text, language.line_rules)])
