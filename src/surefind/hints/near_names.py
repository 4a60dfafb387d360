"""Names in the tree of which a pattern's name is a misspelling."""

import re
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher

from ..engine.base import LineRange
from ..options import GrepOptions
from ..output.escaping import code
from ..results import Hint
from .probe import HintProbe

# Not one that a backslash or a brace makes part of the regex's syntax.
_NAME = re.compile(r"(?:(?<=\\[bswd])|(?<![\\{\w]))[A-Za-z_][A-Za-z0-9_]{4,63}", re.ASCII)
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
_LEAST_LIKENESS = 0.8
_NAMES_TO_TRY = 2
_MAX_FILES = 100
_LINES_PER_FILE = 20
_MAX_OFFERED = 3
_SHORT_NAME = 12
_PLAIN = dict.fromkeys(("fixed_string", "whole_word", "multiline"), False)


def near_name_hints(probe: HintProbe[GrepOptions]) -> Iterator[Hint]:
    if len(probe.options.pattern) != 1:
        return
    (pattern,) = probe.options.pattern
    for name in sorted(_NAME.findall(pattern), key=len, reverse=True)[:_NAMES_TO_TRY]:
        if name != pattern and probe.has_match({"pattern": (name,), **_PLAIN}):
            continue  # it exists, so the rest of the pattern is what fails
        for regexes in _variants(name):
            near = _near(probe, name, regexes)
            for best in near:
                changes = {"pattern": (pattern.replace(name, best),)}
                with probe.overtime():
                    found = probe.search(changes)
                if found:
                    others = ", ".join(code(other) for other in near if other != best)
                    also = f" (also {others})" if others else ""
                    finding = f"The nearest name is {code(best)}{also}, which matches {{}}."
                    yield probe.hint("spelling", finding, found, changes)
                    return


def _variants(name: str) -> Iterator[list[str]]:
    """Regexes for the names one typo away, those that the index narrows best first."""
    cuts = [(name[:at], name[at:]) for at in range(len(name))]
    swapped = [head + tail[1::-1] + tail[2:] for head, tail in cuts]
    words = _WORD.findall(name)  # as loadConfig has those of load_config
    yield swapped + [f"(?i:{'_?'.join(words)})"] * (len(words) > 1)
    yield [head + tail[1:] for head, tail in cuts]
    # The planner expands a class, which is worth its time only where little else is known.
    if len(name) <= _SHORT_NAME:
        yield [f"{head}(?-u:\\w){rest}" for head, tail in cuts for rest in (tail, tail[1:])]
    else:
        yield [f"{head}(?-u:\\w{{1,2}}){tail[1:]}" for head, tail in cuts]


def _near(probe: HintProbe[GrepOptions], name: str, regexes: list[str]) -> list[str]:
    """The names that the regexes find, nearest first."""
    found = probe.search({"pattern": tuple(regexes), "max_count": _LINES_PER_FILE, **_PLAIN})
    if not found.hits:
        return []
    ranges = [LineRange(file, 0, _LINES_PER_FILE) for file in range(len(found.paths))]
    seen: Counter[str] = Counter()
    for lines in found.hits.read_lines(ranges[:_MAX_FILES]):
        for match in lines.matches:
            seen.update(_name_at(match.line, start) for start, _ in match.spans[:10])
    likeness = {other: _likeness(name, other) for other in seen if other != name}
    close = [other for other, value in likeness.items() if value >= _LEAST_LIKENESS]
    return sorted(close, key=lambda other: (-likeness[other], -seen[other]))[:_MAX_OFFERED]


def _name_at(line: str, at: int) -> str:
    around = re.finditer(r"\w+", line[max(at - 80, 0) : at + 160], re.ASCII)
    return next((found[0] for found in around if found.end() > min(at, 80)), "")


def _likeness(name: str, other: str) -> float:
    a, b = (text.lower().replace("_", "") for text in (name, other))
    return SequenceMatcher(None, a, b).ratio()
