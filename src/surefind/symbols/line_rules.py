"""Line rules: regexes that tell, without a parser, whether a line looks like a definition.

Repeats are possessive (`*+`, `++`) wherever giving text back cannot help, to keep matching linear.
"""

import re
from dataclasses import dataclass
from functools import cache, cached_property

# Only this much of a line is looked at, which bounds the cost of minified code.
HEAD_CHARS = 500

_NEVER = "(?!)"
_KEYWORD = re.compile(
    r"\b(class|struct|union|enum|interface|protocol|trait|record|object|module|mod|namespace"
    r"|typealias|type|macro_rules!)\s+(?!class\b|struct\b)(?:[A-Z_]{4,} +(?=[A-Z]))?([\w$]+)"
    r"(?![\w$]*[\s*&]+[\w:]+\s*\()"
)
_MACRO = re.compile(r"\s*#\s*define\s+(\w+)")
_KINDS = {
    "protocol": "interface",
    "record": "class",
    "mod": "module",
    "typealias": "type",
    "macro_rules!": "macro",
}
_FUNCTION = re.compile(
    r"\b(?:def|fn|fun|func|function)\b[\s*&]*(?:\([^()]*\)\s*|<[^(]*?>\s*)?(?:[\w<>, ]+\.)*([\w$]+)"
)
_RECEIVER = re.compile(r"func \((?:\w+ )?\*?(\w+)")
_BOUND = re.compile(r"([\w$#]+)['\"]?\s*(?::[^=(]+)?[=:]\s*(?:async\s*)?$")
_CALLED = re.compile(r"((?:\w+::)*~?[\w$#]+)\s*(?:<[^()]*>\s*)?(?:\(\s*\)\s*[({#]?)?$")
_LAST_NAME = re.compile(r"(?<![\w$-])([\w$][\w$-]*[?!]?)\W*$")


@cache
def compile_regex(pattern: str) -> re.Pattern[str]:
    # Before Python 3.11.5 (Debian 12 has 3.11.2), a possessive group keeps the text that its last,
    # failed round consumed. Trying one more alternative puts the position back.
    return re.compile(re.sub(r"(?<!\\)(?=\)[*+?]\+)", f"|{_NEVER}", pattern), re.DOTALL)


@dataclass(frozen=True)
class LineRule:
    """One shape of definition. Its regexes must have no capturing groups."""

    # Matches the line after its indentation. It runs on every line of every grep and alone
    # decides whether the file is read, so it should fail early on ordinary code.
    head: str
    # Must follow the head, on this line or later ones.
    tail: str = ""
    # Must match the unindented line that opens the enclosing block.
    within: str = ""
    # If set, the head ends with the name of such a symbol. Otherwise keywords tell both.
    kind: str = ""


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


@dataclass(frozen=True)
class LineRules:
    rules: tuple[LineRule, ...] = ()
    blocks: tuple[Block, ...] = ()
    inline: tuple[str, ...] = ()  # one-line comments and literals, in which no block can open

    @cached_property
    def heads(self) -> re.Pattern[str]:
        """Matches a line that may be a definition. `lastindex` counts the rule from 1."""
        choices = "|".join(f"{rule.head}()" for rule in self.rules)
        return compile_regex(rf"[ \t]*+(?:{choices or _NEVER})")

    @cached_property
    def tokens(self) -> re.Pattern[str]:
        """Finds comments and literals."""
        return compile_regex("|".join([*(b.regex for b in self.blocks), *self.inline]) or _NEVER)


def name_and_kind(line: str, head: str, kind: str = "") -> tuple[str, str] | None:
    """Of a line whose `head` fits a line rule, which may give the `kind`.

    A qualifier stands before `::`.
    """
    if kind:
        found = _LAST_NAME.search(head)
        return (found[1], kind) if found else None
    if found := _MACRO.match(line):
        return found[1], "macro"
    if (found := _FUNCTION.search(line)) and found.start() < len(head):
        receiver = _RECEIVER.match(line)
        return f"{receiver[1]}::{found[1]}" if receiver else found[1], "function"
    if (found := _KEYWORD.search(line)) and found.start() < len(head):
        return found[2], _KINDS.get(found[1], found[1])
    found = _BOUND.search(head) or _CALLED.search(head)
    return (found[1], "function") if found and head.split()[0] != "typedef" else None
