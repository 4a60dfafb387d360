"""Telling the lines that use a name from those that declare, import or only mention it."""

import re

from ...engine.base import Lines
from ...results import Match
from ...symbols import in_comment_or_string, language_at, mark_definitions
from ..excerpts.source import without_strings
from ..relevance.matches import is_mention

_C_FAMILY = (".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".m", ".mm")
# What parts the name that a line defines from the names that it goes on to use.
_AFTER_HEAD = re.compile(r"[=({]|(?<!:):(?!:)|\s(?:<|extends|implements)\s|define\s+\w+\s")
_GO_RECEIVER = re.compile(r"^func \([^)]*\)")


def uses_of(name: str, is_method: bool, absolute: str, lines: Lines) -> list[tuple[Match, int]]:
    """Each with its offset. No parser is asked, since the files can be many."""
    word = re.escape(name)
    # A method's bare name is a variable, unless it is called. Ruby calls without brackets.
    as_method = rf"(?:\.|->|::){word}(?![\w$])|(?<![\w$]){word}[(<]"
    needs_call = is_method and not absolute.endswith(".rb")
    used = re.compile(as_method if needs_call else rf"(?<![\w$]){word}(?![\w$])")
    imported = re.compile(
        rf"(?:\t| {{0,4}})(?:type )?(?:\w+ as )?{word}(?: as \w+)?,?\s*$|[^(]*\brequire\("
    )
    prototype = re.compile(rf"(?!return)\w[\w\s*]*[\s*]{word}\(")
    interpolated = re.compile(rf"[$#]\{{[^}}]*{word}")
    is_c = absolute.endswith(_C_FAMILY)
    language = language_at(absolute)
    comments = language.comments if language else ("#", "//")
    mark_definitions(absolute, lines.matches, lines.offsets)
    are_text = in_comment_or_string(absolute, lines.matches, lines.offsets)

    def is_use(match: Match, is_text: bool) -> bool:
        code = without_strings(match.line, comments)
        if is_text:
            return interpolated.search(code) is not None
        if match.is_definition:
            code = _GO_RECEIVER.sub("", code)
            head = _AFTER_HEAD.search(code)
            code = code[head.start() :] if head else ""
        elif is_mention(code) or imported.match(code) or (is_c and prototype.match(code)):
            return False
        return used.search(code) is not None

    each = zip(lines.matches, lines.offsets, are_text, strict=True)
    return [(match, offset) for match, offset, is_text in each if is_use(match, is_text)]
