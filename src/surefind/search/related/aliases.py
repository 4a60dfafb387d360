"""Imports under another name: `load as read`, or `{ load: read } = require(...)`."""

import re
from collections import Counter
from collections.abc import Iterator

from ...engine.base import LineRange
from ...engine.request import Selection
from ...options import GrepOptions
from ..context import SearchContext

_RENAMED = re.compile(r"([\w$]+)(?:\s+as\s+|:\s*(?=.*require\())([\w$]+)")
# An import, or a line of a list of them; not `with lock as held:` or a cast.
_IMPORT = re.compile(
    r"\s*(?:import|from|export|(?:pub\S* )?use)\b|.*\brequire\(|\s*(?:type )?\w+ as \w+,?\s*$"
)
_SECONDS = 0.5
_MOST_FILES = 20


def renamings(line: str) -> Iterator[tuple[str, str]]:
    """Each original name on an import's line, with its alias."""
    if len(line) < 1000 and _IMPORT.match(line):
        yield from (pair for pair in _RENAMED.findall(line) if pair[0] not in ("default", pair[1]))


def original_name(context: SearchContext, alias: str) -> str | None:
    """The name that is most often imported as `alias`."""
    if not alias.isidentifier():
        return None
    options = GrepOptions(pattern=(rf"(as|:) {alias}\b",), max_count=3)
    selection = Selection(cwd=context.cwd, scopes=context.scopes)
    hits = context.engine.grep(options, selection, 0, context.budget.at_most(_SECONDS))
    read = hits.read_lines([LineRange(f, 0, n) for f, n in enumerate(hits.counts[:_MOST_FILES])])
    pairs = (pair for lines in read for match in lines.matches for pair in renamings(match.line))
    originals = Counter(original for original, other in pairs if other == alias)
    return max(originals, key=originals.__getitem__, default=None)
