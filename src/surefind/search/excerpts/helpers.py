"""The constants and small functions that some shown lines use. They are found by name alone."""

import re
from collections.abc import Iterable, Iterator
from itertools import filterfalse

from ...cancel import Budget
from ...results import Excerpt, Symbol
from ...symbols import SYMBOLS, Allowance, Entry, NoOutlineError, Role
from ...symbols.languages import language_of
from ..relevance.matches import is_mention
from .source import SourceFile, without_strings

_LONGEST_HELPER_LINES = 25
_PARSED_BYTES = 100_000  # a larger file gives helpers only if its outline is cached
_COMMENT_LINES = 4  # a longer comment is left out
_USE = re.compile(r"(\w*+(?<!\.\.)\.|->)?(?<![\w$])([^\W\d][\w$]*+)(\(?)")
_DISTINCTIVE = re.compile(r"[a-z0-9][A-Z]|[A-Z]{2}|_\w")
_OWN_MEMBER = ("self.", "this.", "cls.")
_FUNCTIONS = ("function", "method")
_VALUES = ("constant", "variable", "macro", "enumerator")
_NO_HELPERS = frozenset(("class", "interface", "struct", "trait", "module", "impl"))


def names_used(source: SourceFile, numbers: Iterable[int]) -> dict[str, bool]:
    """In order, with whether each is only ever a member of some other object."""
    names: dict[str, bool] = {}
    lines = filterfalse(is_mention, map(source.line, dict.fromkeys(numbers)))
    comments = language.comments if (language := language_of(source.path)) else ()
    code = "\n".join(without_strings(line, comments).strip() for line in lines)
    for owner, name, call in dict.fromkeys(_USE.findall(code)):
        if is_distinctive(owner):  # as in LIMITS.get(name)
            names[owner[:-1]] = False
        if call or is_distinctive(name):
            # A receiver of a letter or two is how Go says `self`.
            is_foreign = len(owner) not in (0, 2, 3) and owner not in _OWN_MEMBER
            names[name] = names.get(name, True) and is_foreign
    return names


def is_distinctive(name: str) -> bool:
    """One plain word is a keyword or a variable far more often than a helper."""
    return _DISTINCTIVE.search(name) is not None


def helpers_in_file(source: SourceFile, names: dict[str, bool], budget: Budget) -> list[Symbol]:
    """Constants first, then each function with its own constants, in the order of `names`."""
    allowance = Allowance(_PARSED_BYTES if source.size <= _PARSED_BYTES else 0)
    entries = SYMBOLS.entries_of([source.absolute], budget, allowance)[source.absolute]
    if isinstance(entries, NoOutlineError):
        return []
    by_name: dict[str, list[Entry]] = {}
    function_end = 0  # what a function defines is its own affair
    for entry in entries:
        if entry.start_line >= function_end:
            function_end = entry.end_line if entry.kind in _FUNCTIONS else 0
            if entry.role in (Role.DEFINITION, Role.VALUE, Role.MEMBER):
                by_name.setdefault(entry.name, []).append(entry)

    def defined(used: dict[str, bool]) -> list[Symbol]:
        own = (by_name.get(name, []) for name, is_foreign in used.items() if not is_foreign)
        return sorted(
            filter(is_small, (it[0].symbol() for it in own if len(it) == 1)), key=helper_rank
        )

    found = []
    for symbol in defined(names):
        found.append(symbol)
        if symbol.kind in _FUNCTIONS:
            used = names_used(source, source.span(symbol.start_line, symbol.end_line))
            found += [each for each in defined(used) if each.kind in _VALUES]
    return found


def helper_rank(symbol: Symbol) -> int:
    """Values, then functions, then types."""
    return 1 if symbol.kind in _FUNCTIONS else 0 if symbol.kind in _VALUES else 2


def is_small(symbol: Symbol) -> bool:
    is_short = symbol.end_line - symbol.start_line < _LONGEST_HELPER_LINES
    return is_short and symbol.kind not in _NO_HELPERS


def take_helpers(helpers: Iterable[tuple[SourceFile, Symbol]], room: int) -> Iterator[Excerpt]:
    for source, symbol in helpers:
        lines = source.span(symbol.first_line, symbol.end_line)
        if symbol.start_line - symbol.first_line > _COMMENT_LINES or source.cost(lines) > room // 2:
            lines = source.span(symbol.start_line, symbol.end_line)
        if source.shown.isdisjoint(lines) and (cost := source.cost(lines)) <= room:
            room -= cost
            source.shown.update(lines)
            yield from source.excerpts(lines, symbol)
