"""From the files that hold some names to their definitions.

Only the parser says what is defined. Paths and line rules choose what it reads first, and every
file that it did not read is reported.
"""

import re
import sys
from collections.abc import Iterable, Sequence
from itertools import count, repeat
from typing import NamedTuple

from ...engine.base import Hits, LineRange, Lines
from ...output.escaping import quoted
from ...results import Reason
from ...symbols.document import Document
from ...symbols.documents import NO_GRAMMAR, OVER_LIMIT, Allowance, Need, written_forms
from ...symbols.languages import DATA_FILES, language_of
from ...symbols.marking import entries_by_line_rules, looks_defined
from ...symbols.outline import OUT_OF_TIME, Entry, Role
from ..context import SearchContext
from ..file_kinds import holds_code
from ..grep_page import no_symbols
from .located import Located, best_first, is_good, likely_first, path_rank

# Why a file was not parsed though it could have been, and how coverage says so.
LEFT_UNREAD: dict[str, Reason] = {OUT_OF_TIME: "time-budget", OVER_LIMIT: "parse-limit"}
MAX_LINES_PER_FILE = 200
_FEW_FILES = 16  # parsed without being ordered, whatever the effort
_FEW_FILES_BYTES = 4 << 20
_FIRST_WAVE_FILES = 16
_LARGEST_WAVE_FILES = 256
_LEAST_FILE_BYTES = 1024  # of an allowance


class Effort(NamedTuple):
    """How many matched lines may be read to order the files, and how many bytes parsed."""

    lines: int
    parsed_bytes: int


UNLIMITED = Effort(sys.maxsize, sys.maxsize)


class Lookup:
    def __init__(
        self, context: SearchContext, hits: Hits, names: Sequence[str], owners: Sequence[str] = ()
    ) -> None:
        self._context = context
        self._hits = hits
        self._indexes = dict(zip(hits.paths, count()))
        self._names = frozenset(names)
        self._topic = names[0]
        self._owners = owners
        self._lack_a_good_one = set(names)
        self.found: list[Located] = []  # whoever owns them
        self.failures: dict[Document, str] = {}  # why the parser could not read a file
        self.unread: dict[str, Reason] = {}  # files that were left, by path

    def run(self, paths: Iterable[str], effort: Effort, effort_once_found: Effort) -> None:
        """The second effort is what remains once each name has a good definition."""
        documents, need, unknown = self._context.documents, Need(names=self._names), []
        for path in paths:
            if documents.has_parsed(path, need):
                self._add(documents[path])
            else:
                unknown.append(path)
        pending = likely_first(self._topic, unknown)
        if len(pending) <= _FEW_FILES:
            self._parse(pending, Allowance(max(effort.parsed_bytes, _FEW_FILES_BYTES)))
            return
        lines_left, allowance = effort.lines, Allowance(effort.parsed_bytes)
        forms = (re.escape(form) for name in self._names for form in written_forms(name))
        words = re.compile("|".join(rf"{form}(?<!\w{form})(?!\w)" for form in forms))
        unlikely: list[str] = []
        start = 0
        while start < len(pending):
            if min(lines_left, allowance.bytes_left) <= 0 or self._context.budget.is_spent():
                break
            wave = pending[start : start + min(max(_FIRST_WAVE_FILES, start), _LARGEST_WAVE_FILES)]
            start += len(wave)
            likely: list[str] = []
            for path, lines in self._lines_of(wave).items():
                lines_left -= len(lines.matches)
                is_likely = looks_defined(documents[path], lines.matches, words)
                (likely if is_likely else unlikely).append(path)
            self._parse(likely, allowance)
            if not self._lack_a_good_one:
                lines_left = min(lines_left, effort_once_found.lines)
                allowance.bytes_left = min(allowance.bytes_left, effort_once_found.parsed_bytes)
                if len(pending) - start > lines_left:
                    break  # they could not all be counted anyway
        rest = unlikely + pending[start:]
        # With a good definition, the rest are only worth parsing if that completes the answer.
        affordable = max(allowance.bytes_left, 0) // _LEAST_FILE_BYTES
        if not self._lack_a_good_one and len(rest) > affordable:
            affordable = 0
        self._parse(rest[:affordable], allowance)
        why = LEFT_UNREAD[OUT_OF_TIME if self._context.budget.is_spent() else OVER_LIMIT]
        self.unread |= {path: why for path in rest[affordable:] if language_of(path)}

    def _lines_of(self, paths: list[str]) -> dict[str, Lines]:
        """Leaves out the files of no known language."""
        paths = [path for path in paths if self._context.documents[path].language]
        hits, files = self._hits, (self._indexes[path] for path in paths)
        ranges = [LineRange(it, 0, min(hits.counts[it], MAX_LINES_PER_FILE) or 1) for it in files]
        return dict(zip(paths, hits.read_lines(ranges), strict=True))

    def _parse(self, paths: list[str], allowance: Allowance) -> None:
        context, need = self._context, Need(names=self._names)
        documents = [context.documents[path] for path in paths]
        failures = context.documents.parse(zip(documents, repeat(need)), context.budget, allowance)
        for document in documents:
            if not (reason := failures.get(document)):
                self._add(document)
            elif reason in LEFT_UNREAD:
                self.unread[document.path] = LEFT_UNREAD[reason]
            # Prose could only add a heading, and it is parsed last.
            elif reason != NO_GRAMMAR and (holds_code(document.path) or not self.found):
                self.failures[document] = reason
                for lines in self._lines_of([document.path]).values():
                    self._guess(document, lines)

    def _guess(self, document: Document, lines: Lines) -> None:
        if lines.matches and self._context.documents.pinned(lines.matches, lines.stamp).stamp:
            guessed = entries_by_line_rules(document, lines.matches, lines.offsets)
            self._add(document, [entry for entry in guessed if entry.name in self._names])

    def _add(self, document: Document, guessed: list[Entry] | None = None) -> None:
        entries = document.entries_named(self._names) if guessed is None else guessed
        prototypes = {entry.name for entry in entries if entry.role is Role.PROTOTYPE}
        for entry in entries:
            if document.path.endswith(".h") and entry.kind in ("function", "macro"):
                # Beside its prototype, it is the other branch of an `#if`, for when none is built.
                entry.is_stub |= entry.name in prototypes
            self.found.append(new := Located(document, entry, has_end=guessed is None))
            is_lacking = entry.name in self._lack_a_good_one
            if is_lacking and new.is_owned_by(self._owners) and is_good(new):
                self._lack_a_good_one.remove(entry.name)


def in_no_known_language(context: SearchContext, paths: Iterable[str]) -> list[str]:
    """Those that hold code for which there are no rules."""
    unknown = (path for path in paths if not language_of(path) and holds_code(path))
    return [path for path in unknown if not context.documents[path].language]


_MOST_NAMED = 3
_MAX_SIFTED_FILES = 200  # prose has only headings, but telling it from code takes time too
_EFFORT = Effort(lines=5000, parsed_bytes=128 << 10)
_EFFORT_ONCE_FOUND = Effort(lines=300, parsed_bytes=64 << 10)


class DefinedAt(NamedTuple):
    best: list[Located]
    total: int
    is_complete: bool  # False if some files were not parsed, so that there may be more


def defined_at(context: SearchContext, names: Sequence[str], hits: Hits) -> dict[str, DefinedAt]:
    lookup = Lookup(context, hits, names)
    paths = [path for path in hits.paths if not path.endswith(DATA_FILES)]
    if len(paths) <= _MAX_SIFTED_FILES:
        paths = list(filter(holds_code, paths))
    lookup.run(paths, _EFFORT, _EFFORT_ONCE_FOUND)
    context.warn(no_symbols(lookup.failures))
    real = [each for each in lookup.found if each.entry.role not in (Role.PROTOTYPE, Role.LABEL)]
    answers = {}
    for name in names:
        found = [each for each in real if each.entry.name == name]
        best = best_first(found)[:_MOST_NAMED]
        # A test double or a copy must not pass for the real one, which may be where we cannot tell.
        if best and any(rank := path_rank(best[0].path)):
            better = [path for path in hits.paths if path_rank(path) < rank]
            if unknown := in_no_known_language(context, better):
                where = f"{quoted(unknown[0])}, whose language has no rules for definitions"
                context.warn([f"{name} is also in {where}"])
        elif not best and lookup.unread and len(names) == 1:
            context.warn([f"{name} may be defined in files that were not parsed"])
        answers[name] = DefinedAt(best, len(found), not (lookup.unread or lookup.failures))
    return answers
