"""The vocabulary in which `languages` describes a language."""

import re
from dataclasses import dataclass
from functools import cache, cached_property

# Only this much of a line is looked at, which bounds the cost of minified code.
HEAD_CHARS = 500

_POSSESSIVE_GROUP_END = re.compile(r"(?<!\\)(?=\)[*+?]\+)")


@cache
def compile_regex(pattern: str) -> re.Pattern[str]:
    # Before Python 3.11.5 (Debian 12 has 3.11.2), a possessive group keeps the text that its last,
    # failed round consumed. Trying one more alternative puts the position back.
    return re.compile(_POSSESSIVE_GROUP_END.sub("|(?!)", pattern), re.DOTALL)


@dataclass(frozen=True)
class Rule:
    """One shape of definition. Its regexes must have no capturing groups."""

    # Matches the line after its indentation. It runs on every line of every grep and alone
    # decides whether the file is read, so it should fail early on ordinary code.
    head: str
    # Must follow the head, on this line or later ones.
    tail: str = ""
    # Must match the unindented line that opens the enclosing block.
    within: str = ""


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
class Language:
    names: str  # file suffixes with their dot, or whole file names, separated by spaces
    rules: tuple[Rule, ...]
    blocks: tuple[Block, ...]
    inline: tuple[str, ...]  # one-line comments and literals, in which no block can open

    @cached_property
    def heads(self) -> re.Pattern[str]:
        """Matches a line that may be a definition. `lastindex` counts the rule from 1."""
        choices = "|".join(f"{rule.head}()" for rule in self.rules)
        return compile_regex(rf"[ \t]*+(?:{choices})")

    @cached_property
    def tokens(self) -> re.Pattern[str]:
        """Finds comments and literals."""
        return compile_regex("|".join([*(b.regex for b in self.blocks), *self.inline]))

    @cached_property
    def has_symmetric_blocks(self) -> bool:
        """Whether some delimiter both opens and closes, so that only counting tells which."""
        return any(block.opener == block.closer for block in self.blocks)
