"""Outlines and marks of single files, as one request gets them."""

from itertools import accumulate
from types import SimpleNamespace

from surefind.cancel import Budget, CancelToken
from surefind.engine.base import Lines
from surefind.options import GrepOptions
from surefind.results import Match
from surefind.search.grep_page import mark_lines
from surefind.symbols.documents import WHOLE, Allowance, Documents
from surefind.symbols.store import STORE

UNLIMITED = Budget(None, CancelToken())


class NotParsedError(Exception):
    pass


def forget_outlines():
    with STORE._guard.lock:
        STORE._items.clear()
        STORE.size = 0


def documents_beside(path):
    return Documents(str(path.parent), lambda _: True)


def outline(path, budget=UNLIMITED):
    documents = documents_beside(path)
    document = documents[path.name]
    if failures := documents.parse([(document, WHOLE)], budget, Allowance()):
        raise NotParsedError(failures[document])
    return [entry.symbol() for entry in document.outline.entries if entry.is_outlined]


def every_line(path, text, ending="\n"):
    """As if each had matched."""
    lines = text.split("\n")[:-1]
    matches = [Match(path.name, number, line) for number, line in enumerate(lines, 1)]
    offsets = [0, *accumulate(len((line + ending).encode()) for line in lines[:-1])]
    return Lines(matches, offsets, False)


def one_by_one(lines):
    return [Lines([m], [at], False) for m, at in zip(lines.matches, lines.offsets, strict=True)]


def place(path, *files, budget=UNLIMITED):
    """Marks the lines of files beside `path`, and returns the warnings."""
    warnings = []
    context = SimpleNamespace(documents=documents_beside(path), budget=budget, warn=warnings.extend)
    mark_lines(context, GrepOptions(pattern=("",), symbols=True), list(enumerate(files)))
    return warnings
