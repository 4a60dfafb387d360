"""Other readings of a pattern that matched nothing: as other syntax, encodings or spellings."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import suppress
from difflib import get_close_matches
from functools import partial

from msgspec.structs import replace

from ..engine.base import Scope, Selection
from ..options import GrepOptions
from ..output.escaping import code
from ..results import Hint
from ..search.relevance.terms import words
from ..search.selection import METACHARACTER, as_regexes, escaped
from .calls import Changes
from .probe import Probe, Retries, shown

# Flags, an escape, a class, or one character with its combining marks. Each is read from the left,
# so that `\\|` stays a backslash and a bar.
_TOKEN = re.compile(
    r"(?s)\(\?[a-z-]+[:)]|\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|.[\u0300-\u036f\u1161-\u11ff\u3099\u309a]*"
)
_MEMBER = re.compile(r"(?s)(\\.|.)(?:-(\\.|.))?")
_WIDEST_RANGE = 64  # two cases of an alphabet
_GNU_SYNTAX = {rf"\{sign}": sign for sign in "|()+?{}"} | {sign: rf"\{sign}" for sign in "|()+?{}"}
_CRLF = {"$": r"\r?$", r"\n": r"\r?\n", "\n": r"\r?\n"}
# A plain hyphen is left as it is: it seldom stands for a dash.
_LOOK_ALIKES = {member: f"[{members}]" for members in ("'‘’", '"“”', "-‐‑–—") for member in members}
_LOOK_ALIKES |= {"-": "-", **dict.fromkeys(" \t\u00a0\u2009\u202f\u3000", r"\s")}

# Each of ripgrep's labels, and Python's codec for it.
_WIDE = {"gbk": "gb18030", "big5": "cp950", "shift_jis": "cp932", "euc-jp": "euc_jp"}
_WIDE |= {"euc-kr": "cp949"}
_WINDOWS = {f"windows-{page}": f"cp{page}" for page in (1252, 1251, 1250, *range(1253, 1257), 874)}
_CODECS = {"windows-1252": "cp1252", **_WIDE, **_WINDOWS, "koi8-r": "koi8_r", "iso-8859-2": "l2"}
_WIDE_CHARACTER = r"(?:[\x81-\xFE].|[[:ascii:]])"
_NEEDLESS = re.compile(rf"\(\?:((?:\\x..)+)\)(?![*+?{{])|{re.escape(_WIDE_CHARACTER)}(?=[*+])")
_MOST_BINARY_FILES = 5000  # about as many as can be opened in the time

# Not one that a backslash or a brace makes part of the regex's syntax.
_NAME = re.compile(r"(?:(?<=\\[bswd])|(?<![\\{\w]))[A-Za-z_][A-Za-z0-9_]{4,63}", re.ASCII)
_LEAST_LIKENESS = 0.8  # one typo in a name of five letters
_SHORT_NAME = 12  # up to here, the index needs a typo's letter spelt out to narrow the search


def other_readings(probe: Probe[GrepOptions]) -> Retries:
    options, texts = probe.options, probe.options.pattern
    regex = "" if options.fixed_string else "".join(texts)

    def swapped(table: dict[str, str]) -> Changes:
        return _rewritten(options, lambda token: table.get(token, token))

    if r"\|" in regex:
        finding = r"Here `\|` is a literal bar. As an alternation it matches"
        yield probe.retry("alternation", finding, swapped({r"\|": "|"}))
        yield probe.retry("alternation", finding, swapped(_GNU_SYNTAX))
    elif re.search(r"\\[+?{]", regex):
        yield probe.retry("gnu-syntax", "With GNU grep's escapes it matches", swapped(_GNU_SYNTAX))
    if not options.ignore_case and not all(text.startswith("(?i)") for text in texts):
        changes: Changes = {"pattern": tuple(f"(?i){text}" for text in texts)}
        if options.fixed_string:  # on the command line, the later of -i and -S wins
            changes = {"ignore_case": True, **({"smart_case": False} if options.smart_case else {})}
        yield probe.retry("case", "Ignoring case, it matches", changes)
    if METACHARACTER.search(regex):
        literal = tuple(map(escaped, texts))
        yield probe.retry("literal", "As literal text it matches", {"pattern": literal})
    elif METACHARACTER.search("".join(texts)):
        yield probe.retry("regex", "As a regex it matches", {"fixed_string": False})
    yield probe.retry("crlf", "Allowing for CRLF line endings, it matches", swapped(_CRLF))
    if options.deep_hints:
        finding = "With its accents in the other Unicode form, it matches"
        yield probe.retry("normal-form", finding, _rewritten(options, _in_either_form))
        finding = "With spaces, quotes or dashes that only look the same, it matches"
        yield probe.retry("look-alike", finding, swapped(_LOOK_ALIKES))


def legacy_encodings(probe: Probe[GrepOptions]) -> Retries:
    """The pattern's bytes in each, without Unicode, so that `.` matches such bytes too."""
    options, text = probe.options, "".join(probe.options.pattern)
    ignores_case = options.ignore_case or "(?i)" in text or (options.smart_case and text.islower())
    for label, codec in () if options.encoding or text.isascii() else _CODECS.items():
        with suppress(UnicodeEncodeError):
            if changes := _rewritten(options, partial(_encoded, codec, ignores_case)):
                yield _in_encoding(probe, label, changes)


def _in_encoding(probe: Probe[GrepOptions], label: str, encoded: Changes) -> list[Hint]:
    short = (_NEEDLESS.sub(lambda it: it[1] or ".", regex) for regex in encoded["pattern"])
    changes = {**encoded, "pattern": tuple(f"(?-u){regex}" for regex in short)}
    found = probe.search(changes)
    # Only a line that is not UTF-8 counts, since the same bytes can be part of other characters.
    if not any(match.raw_line for match in found.matches(per_file=1)):
        return []
    changes = {"encoding": label} if probe.offers(["encoding"]) else changes
    return probe.hints("encoding", f"In the encoding {label} it matches", changes, found)


def utf16(probe: Probe[GrepOptions]) -> Retries:
    """UTF-16 with no byte-order mark has NULs, so no other file need be read."""
    context, options = probe.context, replace(probe.options, text=True)
    if options.encoding:
        return
    files = context.engine.candidates(options, probe.selection({}), probe.budget)
    pairs = zip(files.paths, files.binary, strict=True)
    paths = [path for path, has_nul in pairs if has_nul is not False]
    probe.timed_out |= files.outcome.timed_out or len(paths) > _MOST_BINARY_FILES
    scopes = tuple(Scope(context.absolute(it), it, it, False) for it in paths[:_MOST_BINARY_FILES])
    for label in ("utf-16le", "utf-16be") if scopes else ():
        changes: Changes = {"encoding": label}
        found = probe.search(changes, Selection(cwd=context.cwd, scopes=scopes))
        if found and not probe.offers(changes):  # let a NUL follow each letter instead
            spaced = _rewritten(options, lambda it: f"{it}.?" if it.isalnum() or it in "_ " else it)
            changes = {**spaced, "path": (shown(context, found.best),)}
            probe.shows_absence, found = False, probe.search(changes)
        yield probe.hints("encoding", f"In the encoding {label} it matches", changes, found)


def near_spellings(probe: Probe[GrepOptions]) -> Retries:
    """For each of the two longest names, a search for its typos tells which of them exist."""
    regex, *more = as_regexes(probe.options)
    for name in [] if more else sorted(_NAME.findall(regex), key=len, reverse=True)[:2]:
        for typos in _typos(name):
            pattern = regex.replace(name, f"(?:{'|'.join(typos)})")
            found = probe.search({"pattern": (pattern,), "fixed_string": False, "max_count": 10})
            seen = {_folded(word): word for word in reversed(found.words()) if word != name}
            near = [seen[it] for it in get_close_matches(_folded(name), seen, 3, _LEAST_LIKENESS)]
            for best in near:
                others = ", ".join(code(other) for other in near if other != best)
                also = f" (also {others})" if others else ""
                changes = {"pattern": (probe.options.pattern[0].replace(name, best),)}
                finding = f"The nearest name is {code(best)}{also}, which matches"
                yield probe.retry("spelling", finding, changes)


def _typos(name: str) -> Iterator[list[str]]:
    """Regexes for the names one typo away, those that the index narrows best first."""
    cuts = [(name[:at], name[at:]) for at in range(len(name))]
    restyled = [f"(?i:{'_?'.join(words(name))})"] if words(name)[1:] else []  # loadConfig
    yield [head + tail[1::-1] + tail[2:] for head, tail in cuts[:-1]] + restyled
    yield [head + tail[1:] for head, tail in cuts]
    if len(name) <= _SHORT_NAME:
        yield [f"{head}(?-u:\\w){rest}" for head, tail in cuts for rest in (tail, tail[1:])]
    else:
        yield [f"{head}(?-u:\\w{{1,2}}){tail[1:]}" for head, tail in cuts]


def _folded(name: str) -> str:
    return name.lower().replace("_", "")


def _rewritten(options: GrepOptions, rewrite: Callable[[str], str]) -> Changes:
    """The changes that put `rewrite(token)` for each token; none if it changes nothing."""
    regexes = as_regexes(options)
    other = tuple(_TOKEN.sub(lambda token: rewrite(token[0]), regex) for regex in regexes)
    unfixed = {"fixed_string": False} if options.fixed_string else {}
    return {} if other == regexes else {"pattern": other, **unfixed}


def _members(token: str) -> tuple[str, list[str]]:
    """What a token matches: a regex for the part that cannot be rewritten, and other characters."""
    if token.isascii() or token.startswith(("[^", "\\")) or "[" in token[1:]:
        return token, []
    if token[0] != "[":
        return "", [token]
    plain, others = "", list[str]()
    for member in _MEMBER.finditer(token[1:-1]):
        first, last = member[1], member[2] or member[1]
        if member[0].isascii():
            plain += member[0]
        elif len(first + last) == 2 and ord(last) - ord(first) <= _WIDEST_RANGE:
            others += map(chr, range(ord(first), ord(last) + 1))
        else:
            return token, []
    return plain and f"[{plain}]", others


def _in_either_form(token: str) -> str:
    members = _members(token)[1]
    forms = {unicodedata.normalize(form, it): None for it in members for form in ("NFC", "NFD")}
    # The two look the same, and a model that copied them would write one twice.
    written = ["".join(c if c.isascii() else rf"\x{{{ord(c):x}}}" for c in form) for form in forms]
    choices = [token] * (token[0] == "[") + written
    return f"(?:{'|'.join(choices)})" if len(forms) > len(members) else token


def _encoded(codec: str, ignores_case: bool, token: str) -> str:
    plain, members = _members(token)
    if not members:
        wide = _WIDE_CHARACTER if codec in _WIDE.values() else "."
        return {".": wide, r"\w": r"[\w\x80-\xFF]"}.get(token, token)
    others = [it.swapcase() for it in members if ignores_case and len(it.swapcase()) == len(it)]
    forms = [it.encode(codec, "ignore") for it in members + others]
    forms = [form for form in forms if form] or [token.encode(codec)]  # which raises
    choices = ("".join(f"\\x{byte:02X}" for byte in form) for form in dict.fromkeys(forms))
    return f"(?:{'|'.join(filter(None, (plain, *choices)))})"
