"""What the line rules guess about a name: where to parse first, and what to say with no parse."""

import re
from collections.abc import Iterator

from ..annotator import PageFile
from .entries import Entry
from .line_rules import HEAD_CHARS, name_and_kind
from .marking import language_at, mark_definitions

# Line rules know no variables, constants or enumerators.
_BEFORE_VALUE = re.compile(r"[^\s(=][^(=]*|\s*|[^(=]*\b(?:const|val|final|static) [^(=]*")
_AFTER_VALUE = re.compile(r"\s*(?:[=:;\[]|,(?!.*\))|__|$)")


def looks_defined(file: PageFile, names: re.Pattern[str]) -> bool:
    """Whether a matched line is likely to define one of the names. It can be wrong either way."""
    if not (language := language_at(file.absolute)):
        return False
    for match in file.matches:
        line = match.line[:HEAD_CHARS]
        if not (name := names.search(line)) or line.startswith(" *", name.end()):
            continue
        if (head := language.line_rules.heads.match(line)) and name.start() <= head.end():
            return True
        is_statement = line[-1] == ";" and line[: name.start()].isspace()
        may_be_value = not is_statement and _AFTER_VALUE.match(line, name.end())
        if may_be_value and _BEFORE_VALUE.fullmatch(line, 0, name.start()):
            return True
    return False


def entries_by_line_rules(file: PageFile) -> Iterator[Entry]:
    """Each has only its first line."""
    if not (language := language_at(file.absolute)):
        return
    rules = language.line_rules
    mark_definitions(file.absolute, file.matches, file.offsets)
    for match in file.matches:
        text, line = match.line[:HEAD_CHARS], match.line_number
        if match.is_definition and (head := rules.heads.match(text)):
            rule = rules.rules[(head.lastindex or 0) - 1]
            if found := name_and_kind(text, head[0], rule.kind):
                yield Entry(found[0].rpartition("::")[2], found[0], found[1], line, line, line)
