"""CSS, SCSS and Less. Braces and semicolons give all their structure, so they need no grammar."""

import re

from ...languages import Language
from ...languages.rules import DOUBLE_QUOTED, SINGLE_QUOTED, SLASH_COMMENT, STAR_COMMENT
from ...line_rules import compile_regex
from ...outline import Entry, Role
from ..query import LONGEST_NAME
from ..reading import Reading
from ..scan import Scan

# `//` starts no comment in a URL, and `#{...}` is no block.
_INTERPOLATION = r"[#@]\{(?:[^{}]++|\{[^{}]*+\})*+\}"
_LITERAL = rf"{DOUBLE_QUOTED}|{SINGLE_QUOTED}|(?i:url)\([^()'\"\n]*+\)|{_INTERPOLATION}|\\."
_TOKEN = rf"{STAR_COMMENT.regex}|(?<!:){SLASH_COMMENT}|{_LITERAL}"
_STATEMENT = rf"\s*+((?:[^{{}};'\"uU#@\\]++|{_LITERAL}|[^{{}};])*+)([{{}};]|\Z)"
_NAMED_BLOCK = r"@(mixin|function|(?:-\w+-)?keyframes) ([\w-]+)"
_GROUPING_RULE = (
    r"@(?:media|supports|container|layer|font-face|page|scope|property|theme|utility)\b"
)
_SELECTOR_COMMA = r" ?, ?(?![^(]*\)|$)"
_VARIABLE = r"(?:--|\$|@)[\w-]+(?= ?:)"


def _block(head: str, line: int, end: int, outer: Entry | None) -> list[Entry]:
    """A rule is named by its first selector. A search by name also finds the others."""
    if named_block := re.match(_NAMED_BLOCK, head):
        word, name = named_block.groups()
        return [Entry(name, name, word.rpartition("-")[2], line, end, line)]
    is_selector = not head.startswith("@") and not head.endswith(":")
    if (outer and outer.kind == "keyframes") or not (is_selector or re.match(_GROUPING_RULE, head)):
        return []
    qualified = head = head[:LONGEST_NAME]
    name, *others = re.split(_SELECTOR_COMMA, head) if is_selector else [head]
    if outer and head.startswith("&") and "," not in outer.qualified_name + head:
        qualified = outer.qualified_name + head[1:]
    elif outer:
        qualified = f"{outer.qualified_name[-LONGEST_NAME:]} {head}"
    rule = Entry(name, qualified, "rule", line, end, line, Role.LABEL)
    return [rule, *(Entry(each, each, "rule", line, end, line, Role.FIELD) for each in others)]


def read(_language: Language, text: bytes, _path: str) -> Reading:
    scan = Scan(text, compile_regex(_TOKEN), kept=('"', "'", "u", "U", "#", "@", "\\"))
    _, last_of_all = scan.lines_of(0, len(scan.code))  # where a block ends if it is never closed
    entries: list[Entry] = []
    blocks: list[tuple[list[Entry], Entry | None]] = []  # of each open one, and the innermost
    for statement in compile_regex(_STATEMENT).finditer(scan.code):
        first, last = scan.lines_of(statement.start(1), statement.end())
        head, mark = " ".join(statement[1].split()), statement[2]
        outer = blocks[-1][1] if blocks else None
        if mark == "{":
            opened = _block(head, first, last_of_all, outer) if head else []
            blocks.append((opened, opened[0] if opened else outer))
            entries += opened
        elif (variable := re.match(_VARIABLE, head)) and (not outer or head.startswith("--")):
            role = Role.MEMBER if blocks else Role.VALUE
            end = last if mark == ";" else first
            entries.append(Entry(variable[0], variable[0], "variable", first, end, first, role))
        for closed in blocks.pop()[0] if mark == "}" and blocks else ():
            closed.end_line = last
    return Reading(entries, comments=scan.comments())
