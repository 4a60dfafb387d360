"""Line rules: regexes that tell, without a parser, whether a line looks like a definition.

Repeats are possessive (`*+`, `++`) wherever giving text back cannot help, to keep matching linear.
"""

import re
from dataclasses import dataclass
from functools import cache, cached_property

from .outline import Entry

# Only this much of a line is looked at, which bounds the cost of minified code.
HEAD_CHARS = 500

_NEVER = "(?!)"
_KINDS = {  # of the keywords that are not a kind themselves
    **dict.fromkeys(("actor", "record"), "class"),
    **dict.fromkeys(("aggregate", "proc", "procedure"), "function"),
    **dict.fromkeys(("delegate", "domain", "typealias", "using"), "type"),
    "mod": "module",
    "protocol": "interface",
}
_AROUND_NAME = re.compile(r"<\w.*>|[\"'`\0]|\[(?=\w)|(?<=\w)\]")
_NOT_OWNERS = ("", "self", "this", "prototype", "module", "exports")


@cache
def compile_regex(pattern: str) -> re.Pattern[str]:
    # Before Python 3.11.5 (Debian 12 has 3.11.2), a possessive group keeps the text that its last,
    # failed round consumed. Trying one more alternative puts the position back.
    return re.compile(re.sub(r"(?<!\\)(?=\)[*+?]\+)", f"|{_NEVER}", pattern), re.DOTALL)


@dataclass(frozen=True)
class LineRule:
    """One shape of definition."""

    # Matches the line after its indentation. It runs on every line of every grep and alone
    # decides whether the file is read, so it should fail early on ordinary code.
    # Its only groups are `name`, which may be qualified, `owner`, and `kind` for a keyword.
    head: str
    # Must follow the head, on this line or later ones.
    tail: str = ""
    # Must match the unindented line that opens the enclosing block.
    within: str = ""
    kind: str = "function"  # if the head has no keyword for it
    name: str = ""  # if the head has none


@dataclass(frozen=True)
class Block:
    """A comment or string that can span lines."""

    opener: str
    closer: str | None  # None when the opener chooses it, as a here-document's does
    # The whole block, up to `\Z` if it is not closed. The default has no escapes.
    pattern: str = ""

    @property
    def regex(self) -> str:
        return self.pattern or rf"{re.escape(self.opener)}.*?(?:{re.escape(self.closer or '')}|\Z)"


class LineRules:
    """`skipped` has the comments and literals. Those of one line are plain regexes."""

    def __init__(self, *rules: LineRule, skipped: tuple[Block | str, ...] = ()) -> None:
        self.rules = rules
        self.blocks = [each for each in skipped if isinstance(each, Block)]
        self._inline = [each for each in skipped if isinstance(each, str)]

    @cached_property
    def heads(self) -> re.Pattern[str]:
        """Matches a line that may be a definition."""
        choices = "|".join(re.sub(r"\(\?P<\w+>", "(?:", rule.head) + "()" for rule in self.rules)
        return compile_regex(rf"[ \t]*+(?:{choices or _NEVER})")

    @cached_property
    def tokens(self) -> re.Pattern[str]:
        """Finds comments and literals."""
        return compile_regex("|".join([*(b.regex for b in self.blocks), *self._inline]) or _NEVER)

    def rule_of(self, head: re.Match[str]) -> LineRule:
        return self.rules[(head.lastindex or 0) - 1]

    def entry_of(self, head: re.Match[str], line: int, separator: str) -> Entry | None:
        """What a match of `heads` defines, if its rule tells the name. It has only that line."""
        rule = self.rule_of(head)
        found = compile_regex(rf"[ \t]*+{rule.head}").match(head.string, head.pos, head.endpos)
        parts = found.groupdict("") if found else {}
        *owners, name = re.split(
            r"[.:]+", _AROUND_NAME.sub("", parts.get("name", rule.name)).strip()
        )
        path = [each for each in (parts.get("owner", ""), *owners) if each not in _NOT_OWNERS]
        word = parts.get("kind", "").lower() or rule.kind
        kind = _KINDS.get(word, word)
        return Entry(name, separator.join([*path, name]), kind, line, line, line) if name else None
