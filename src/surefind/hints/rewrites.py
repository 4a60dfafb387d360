"""Other readings of a pattern that matched nothing."""

import re
import unicodedata
from collections.abc import Iterator

from ..options import GrepOptions
from ..results import Hint
from ..search.selection import METACHARACTER, escaped
from .probe import HintProbe
from .regexes import rewritten, split_class
from .wording import Changes

Rewrite = tuple[str, str, Changes]  # a kind of hint, its finding, and the call

_GNU_ALTERNATION = {r"\|": "|"}
_GNU_SYNTAX = {rf"\{sign}": sign for sign in "|()+?{}"} | {sign: rf"\{sign}" for sign in "|()+?{}"}
_GNU_OPERATOR = re.compile(r"\\[+?{]")
_CRLF = {"$": r"\r?$", r"\n": r"\r?\n", "\n": r"\r?\n"}
_LOOK_ALIKES = {member: f"[{members}]" for members in ("'‘’", '"“”', "-‐‑–—") for member in members}


def rewrite_hints(probe: HintProbe[GrepOptions]) -> list[Hint]:
    hints: dict[str, Hint] = {}
    for kind, finding, changes in _rewrites(probe.options):
        if changes and kind not in hints and (found := probe.search(changes)):
            hints[kind] = probe.hint(kind, finding, found, changes)
    return list(hints.values())


def _rewrites(options: GrepOptions) -> Iterator[Rewrite]:
    def with_tokens(table: dict[str, str]) -> Changes:
        return rewritten(options, lambda token: table.get(token, token))

    texts = options.pattern
    regex = "" if options.fixed_string else "".join(texts)
    if r"\|" in regex:
        finding = r"Here `\|` is a literal bar. As an alternation it matches {}."
        yield "alternation", finding, with_tokens(_GNU_ALTERNATION)
        yield "alternation", finding, with_tokens(_GNU_SYNTAX)
    elif _GNU_OPERATOR.search(regex):
        yield "gnu-syntax", "With GNU grep's escapes it matches {}.", with_tokens(_GNU_SYNTAX)
    if not options.ignore_case and not all(text.startswith("(?i)") for text in texts):
        flagged = {"pattern": tuple(f"(?i){text}" for text in texts)}
        changes: Changes = flagged
        if options.fixed_string:  # on the command line, the later of -i and -S wins
            changes = {"ignore_case": True, **({"smart_case": False} if options.smart_case else {})}
        yield "case", "Ignoring case, it matches {}.", changes
    if METACHARACTER.search(regex):
        yield "literal", "As literal text it matches {}.", {"pattern": tuple(map(escaped, texts))}
    if options.fixed_string and METACHARACTER.search("".join(texts)):
        yield "regex", "As a regex it matches {}.", {"fixed_string": False}
    if "$" in regex or r"\n" in regex or "\n" in "".join(texts):
        yield "crlf", "Allowing for CRLF line endings, it matches {}.", with_tokens(_CRLF)
    if options.deep_hints:
        finding = "With accents either composed or decomposed, it matches {}."
        yield "normal-form", finding, rewritten(options, _in_either_form)
        finding = "With spaces, quotes or dashes that only look the same, it matches {}."
        yield "look-alike", finding, rewritten(options, _any_look_alike)


def _in_either_form(token: str) -> str:
    if parts := split_class(token):
        choices = [choice for member in parts[1] if (choice := _in_either_form(member)) != member]
        return f"(?:{'|'.join([token, *choices])})" if choices else token
    forms = dict.fromkeys(unicodedata.normalize(form, token) for form in ("NFC", "NFD"))
    if len(forms) == 1 or token[0] in "[\\":
        return token
    # The two look the same, and a model that copied them would write one twice.
    written = ("".join(c if c.isascii() else rf"\x{{{ord(c):x}}}" for c in form) for form in forms)
    return f"(?:{'|'.join(written)})"


def _any_look_alike(token: str) -> str:
    if token == "-":  # it also stands in flags, and seldom for a dash
        return token
    return r"\s" if token.isspace() else _LOOK_ALIKES.get(token, token)
