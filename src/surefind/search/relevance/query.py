"""From a few words, a question or a bug report to the terms that are counted."""

import re
from collections.abc import Iterator
from functools import lru_cache
from heapq import nlargest
from itertools import chain, pairwise
from typing import Literal, NamedTuple

from ...engine.base import MAX_TERMS, Term
from ...errors import UsageError
from .terms import stem, words

# Of a long report. Words get the rest of `MAX_TERMS`.
_MOST_QUOTES, _MOST_FILES, _MOST_NAMES = 6, 10, 16
_LONGEST_WORD = 30

_STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a an and are as at be been but by can could did do does for from had has have how i if
        in into is it its me my of on or our should so than that the their them then there these
        they this those to via was we were what when where which while who why will with would
        you""",
    )
)
_CHINESE_STOP_WORDS = re.compile("为什么|什么|怎么样?|如何|在?哪[里儿个些]|[的了吗呢是]")
_ENDINGS = re.findall(
    r"\w+",
    """e s es ed ing er ers or ors ion ions ation ations ate ates ated ating ator ators y ies ied
    ying ly al ment ments ive ity able ness ance ence ent ant ize izes ized izing ization ic ure""",
)
_QUOTE = re.compile(r"""(?<!\w)(["'`])(\w[^\n]{2,200}?)\1(?!\w)|“([^\n]{2,200}?)”""")
# A file's name, with the folder it is in and a line, as people and stack traces write them.
_FILE = re.compile(
    r"""(?<![\w.@~/\\-])(?:[\w.@~-]*[/\\])*?(?P<path>(?:[\w.@-]+[/\\])?[\w.-]+\.[a-z]{1,6})
    (?:(?:",\ line\ |:(?:line\ )?|\((?=\d+[,)]))(?P<line>\d{1,9})(?::\d+)?|(?![\w/\\(]|\.\w))""",
    re.VERBOSE | re.ASCII,
)
_ADDRESS = re.compile(r"\b(?:0x[\da-f]+|(?=[a-f]*\d)[\da-f]{7,})\b", re.IGNORECASE | re.ASCII)
# What files a commit or a report, and says nothing of the code: `fix(scope):`, `[Bug]`, `#123`.
_KINDS = "fix|feat|feature|chore|docs|style|refactor|perf|test|build|ci|revert|bug|bugfix|hotfix"
_FILING = re.compile(
    rf"""^\s*(?:(?:{_KINDS})(?:\((?P<scope>[^()\n]*)\))?!?:\s | \[(?:{_KINDS}|[a-z]+-\d+)\])
    | (?:\b(?:fixes|closes|resolves|refs):?[ ]|(?<![^\s(])) (?:\#|gh-)\d+\b""",
    re.VERBOSE | re.IGNORECASE,
)
_IDENTIFIER = re.compile(r"\b[A-Za-z_]\w*", re.ASCII)


class QueryTerm(NamedTuple):
    # A word matches in any form. The other kinds match as they were written.
    kind: Literal["word", "name", "quote", "file"]
    text: str
    counted: Term


class Query:
    def __init__(self, text: str) -> None:
        self.frames: list[tuple[str, int]] = []  # the end of each path, and its line or 0
        text = topic if words(topic := _FILING.sub(r"\g<scope> ", text).strip()) else text
        prose = _ADDRESS.sub(" ", _FILE.sub(self._take_frame, text))
        quoted = (found[2] or found[3] for found in _QUOTE.finditer(prose))
        quotes = (text for text in quoted if text.isprintable() and not text.isidentifier())
        files = (path.rpartition("/")[2] for path, _ in self.frames)
        self.terms = [
            *_literals("quote", quotes, _MOST_QUOTES),
            *_literals("file", files, _MOST_FILES),
            *_literals("name", _names(prose), _MOST_NAMES),
        ]
        self.terms[:0] = _word_terms(prose, MAX_TERMS - len(self.terms))
        if not self.terms:
            raise UsageError("the query has no words to search for; for symbols, use grep")
        self.words = [at for at, term in enumerate(self.terms) if term.kind == "word"]
        self.by_name = {it.text: at for at, it in enumerate(self.terms) if it.kind == "name"}
        self.by_form = {
            form: at
            for at in self.words
            for form in self.terms[at].counted.words or [self.terms[at].text]
        }

    def lines_named_in(self, path: str) -> list[int]:
        """The lines of this file that the query names. 0 stands for the whole file."""
        return [
            line
            for end, line in self.frames
            if f"/{path}".endswith(f"/{end}") or end.endswith(f"/{path}")
        ]

    def _take_frame(self, found: re.Match[str]) -> str:
        """Leaves the words of the path's end. Its start tells only of another machine."""
        path = found["path"].replace("\\", "/").removeprefix("./").removeprefix("../")
        if not (found["line"] or "/" in found[0].replace("\\", "/")):
            return found[0]  # as likely `Model.save` as `setup.py`
        self.frames.append((path, int(found["line"] or 0)))
        return f" {path.rpartition('.')[0].lower()} "


def _literals(
    kind: Literal["name", "quote", "file"], texts: Iterator[str], most: int
) -> list[QueryTerm]:
    """Of too many, the first and the last: a trace has its innermost frames at one end."""
    distinct = list(dict.fromkeys(texts))
    if len(distinct) > most:
        del distinct[most // 2 : -(most // 2)]
    return [QueryTerm(kind, text, Term(literals=(text,))) for text in distinct]


def _names(text: str) -> Iterator[str]:
    """The identifiers that are written as code, and not as a word of a sentence."""
    is_alone = len(text.split()) == 1
    for found in _IDENTIFIER.finditer(text):
        name, before = found[0], text[max(found.start() - 2, 0) : found.start()]
        is_capitalised = name[0].isupper() and len(name) > 1 and name.lower() not in _STOP_WORDS
        if (
            is_alone
            or len(words(name)) > 1
            or before.endswith(("`", " '", '"'))
            or (is_capitalised and before != ". ")
        ):
            yield name


def _word_terms(text: str, most: int) -> list[QueryTerm]:
    """Of too many words, those that are repeated most, and then the first."""
    every = words(_CHINESE_STOP_WORDS.sub(" ", text))
    every = [word for word in every if len(word) > 1 or not word.isascii()]
    written: dict[str, list[str]] = {}  # by stem
    for word in [word for word in every if word not in _STOP_WORDS] or every:
        written.setdefault(stem(word), []).append(word)
    chosen = nlargest(most, written, key=lambda root: len(written[root]))
    forms = {root: {*own, *_forms(root)} for root, own in written.items() if root in chosen}
    # Code often joins what a sentence keeps apart: `web socket` also finds `websockets`.
    for first, second in pairwise(every):
        if _STOP_WORDS.isdisjoint((first, second)) and (first + second).isascii():
            joined = {first + second, f"{first}{second}s", first + second.removesuffix("s")}
            for root in forms.keys() & (stem(first), stem(second)):
                forms[root] |= joined
    return [
        QueryTerm("word", word, Term(words=tuple(sorted(forms[root]))))
        if word.isascii()
        else QueryTerm("word", word, Term(literals=tuple({word, word.title(), word.upper()})))
        for root, (word, *_) in written.items()
        if root in forms
    ]


@lru_cache(maxsize=512)
def _forms(root: str) -> tuple[str, ...]:
    """The words that have this stem. Listing them spares stemming every word of the tree."""
    if not (3 <= len(root) <= _LONGEST_WORD and root.isascii() and root.isalpha()):
        return (f"{root}s",) if root.isalpha() else ()
    # Snowball keeps `handler` apart from `handle`, but code uses them for one thing.
    verb = re.sub(r"(?<=\w{4})[eo]r$", "", root)
    doers = [verb + ending for ending in ("er", "ers", "or", "ors", f"{verb[-1]}er")]
    roots = {root, verb}
    starts = {start for it in roots for start in (it, it.removesuffix("i"), it + it[-1])}
    guesses = chain(starts, (start + ending for start in starts for ending in _ENDINGS))
    found = [guess for guess in guesses if stem.__wrapped__(guess) in roots]
    return (*found, *doers) if len(verb) > 3 else tuple(found)
