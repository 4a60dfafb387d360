"""The answer of `definition`: the source of several names or places, with what they use."""

import sys
from bisect import bisect_right
from itertools import product

from msgspec.structs import replace

from ..engine.base import Hits
from ..errors import UsageError
from ..hints.definition import definition_hints
from ..options import DefinitionOptions
from ..output.definitions import line_width, render_definitions
from ..output.escaping import byte_size
from ..output.layout import LATER_NOTES_BYTES
from ..output.outline import symbol_rows
from ..results import Definition, DefinitionResult, Hint, Symbol
from ..search.context import SearchContext
from ..search.definition.finder import Finder, names_in
from ..search.definition.located import Located, best_first
from ..search.file_kinds import is_test
from ..search.parse_ahead import parse_ahead
from ..symbols.documents import Allowance
from ..symbols.outline import Role
from . import weights
from .helpers import helpers_in, take_helper
from .places import PLACE, WHOLE_LINES, document_at, entry_around
from .plan import Place, Plan, heading_bytes
from .uses.listing import CALLABLE, EFFORT, add_uses
from .uses.project import Project, stood_for

# Of the best definition of a name, and of the others.
_BEST_LINES, _OTHER_LINES, _MOST_BYTES = 150, 40, 12_000
_CLASS_HEAD_LINES = 30
_AROUND_BYTES = 3000  # of the code around a `path:line` that is in no short definition
_AROUND_LINES = 17, 30  # above it and below
_HINTS_SHARE = 0.15  # of the text; past it, later names get no hints
_NEXT_TO_ASKED = 3  # lines on each side, which are served with it
_STEP_LINES = 4  # source grows by this much, so that several names share alike


class _Source:
    """A definition to show. The anchors of its body are the lines that were asked for by number."""

    def __init__(self, found: Located, is_best: bool, width: int = 0) -> None:
        self.found = found
        self.is_best = is_best  # of its name
        self.symbol = symbol = found.entry.symbol()
        self.definition = Definition(found.path, symbol, inherited_from=found.inherited_from)
        self.wanted = _span(found, _BEST_LINES if is_best else _OTHER_LINES)
        title = heading_bytes(found.document, symbol)
        self.body = Place(found.document, symbol, asked_width=width, title_bytes=title)
        self.comment = Place(found.document, symbol)
        self.shown = range(0)  # empty unless it is in the result


class _Answer:
    def __init__(self, context: SearchContext, options: DefinitionOptions) -> None:
        self._context, self._options = context, options
        self.result = DefinitionResult(definitions=[], warnings=context.warnings)
        self._sources: dict[tuple[str, int, str], _Source] = {}  # in the order of the answer
        self._missing: dict[bool, list[str]] = {}  # names, by whether the time had run out
        self._namesakes: list[list[Located]] = []  # the definitions of each name
        self._project = Project(context, Allowance(EFFORT[options.uses][1]))
        self._searches: list[Hits] = []
        self._lines: list[Place] = []  # asked for by number, and in no short definition
        self._nearest: list[_Source] = []  # of names that are not defined

    def add_place(self, written: str, line: int) -> None:
        context = self._context
        document = document_at(context, written, line)
        if isinstance(document, Hint):
            self.result.hints.append(document)
            return
        if entry := entry_around(context, document, line):
            self._add([found := Located(document, entry)], 1)
            body = self._sources[found.key].body
            body.anchors = [*body.anchors, line]
        else:
            message = f"Line {line} is in no definition; the code around it is given."
            self._add_hints([Hint("no-symbol", message)])
        if not entry or entry.end_line - entry.start_line >= WHOLE_LINES:
            symbol, title = entry.symbol() if entry else None, heading_bytes(document, None)
            self._lines.append(Place(document, symbol, [line], title_bytes=title))

    def add_name(self, name: str, is_one_of_several: bool) -> None:
        context, options = self._context, self._options
        finder, found, best = _look_up(context, name, options)
        if not found and (found := stood_for(self._project, name)):
            best = best_first(_without_doubles(found, options))[: options.limit]
            if (original := best[0].entry.name) != name:
                context.warn([f"{name} is {original}, imported under another name"])
        self._searches += finder.searches.values()
        reasons = context.coverage(*finder.searches.values()).reasons
        # The hints of many names must leave room for their source.
        said = sum(len(hint.message) for hint in self.result.hints)
        has_room = said < (context.max_text_bytes or sys.maxsize) * _HINTS_SHARE
        hints = definition_hints(context, options, name, finder, found) if has_room else []
        self._add(best, len(found))
        self.result.test_doubles += len(found) - len(_without_doubles(found, options))
        self._add_hints(hints)
        if not found and is_one_of_several:
            self._missing.setdefault("time-budget" in reasons, []).append(name)
        if not found and options.related:
            self._add_nearest(hints)

    def finish(self) -> DefinitionResult:
        context, result, most = self._context, self.result, self._context.max_text_bytes
        result.coverage = context.coverage(*self._searches)
        for is_late, names in self._missing.items():
            outcome = " before the time ran out" if is_late else ""
            context.warn([f"no definition of {' or '.join(names)} was found{outcome}"])
        room = most - byte_size(render_definitions(result, most)) if most else sys.maxsize
        plan = Plan(context, room - LATER_NOTES_BYTES)
        _take_anchors(plan, self._lines)
        for place in self._lines:
            plan.has_listed(place.document, place.anchors)
            place.lines |= 1 << place.anchors[0]
        self._plan_definitions(plan)
        for source in self._sources.values():
            self._add_definition(plan, source)
        for place in self._lines:
            plan.take_window(place, place.anchors[0], _AROUND_LINES, _AROUND_BYTES)
            result.excerpts += plan.excerpts(place)
        for source in self._nearest:
            _take_from_the_top(plan, [source])
            result.excerpts += plan.excerpts(source.body)
        if self._namesakes and (self._options.related or self._options.uses == "all"):
            add_uses(self._project, self._options, self._namesakes, result, plan)
        if self._options.related and not self._options.cursor:
            self._add_helpers(plan)
        plan.report()
        return result

    def _add_helpers(self, plan: Plan) -> None:
        best = [it for it in self._sources.values() if it.is_best and it.shown]
        own, budget = {it.body.document for it in best}, self._context.defaults.max_excerpt_bytes
        used = [it for at in best for it in helpers_in(self._project, at.body.document, at.shown)]
        places: dict[Located, Place] = {}
        for are_own, share in ((True, weights.OWN_HELPERS), (False, weights.IMPORTED_HELPERS)):
            with plan.within(share * budget):
                due = (it for it in used if (it.document in own) == are_own)
                places |= {it: take_helper(plan, it) for it in due}
        self.result.helpers = [excerpt for it in used for excerpt in plan.excerpts(places[it])]

    def _add(self, found: list[Located], total: int) -> None:
        width = line_width(self._context.max_text_bytes or 0) or _MOST_BYTES
        new = {each.key: each for each in found if each.key not in self._sources}
        for at, each in enumerate(new.values()):
            self._sources[each.key] = _Source(each, not at, width)
        if new and found[0].entry.role is not Role.LABEL and found[0].entry.kind != "key":
            self._namesakes.append([it for it in found if it.entry.name == found[0].entry.name])
        self.result.total += total - (len(found) - len(new))

    def _add_hints(self, hints: list[Hint]) -> None:
        self.result.hints += [hint for hint in hints if hint not in self.result.hints]

    def _add_nearest(self, hints: list[Hint]) -> None:
        """A hint that offers another name comes with its source, which spares the next call."""
        for hint in hints:
            if other := hint.pattern if hint.kind == "spelling" else hint.arguments.get("name"):
                options = replace(self._options, limit=1)
                if nearest := _look_up(self._context.aside(), other, options)[2]:
                    self._nearest.append(_Source(nearest[0], is_best=True))
                    hint.message = f"The source above is that of the nearest name. {hint.message}"
                return

    def _plan_definitions(self, plan: Plan) -> None:
        """The lines that were asked for come first, and then the best definition of each name."""
        options, sources, anchored = self._options, self._sources.values(), []
        for source in sources:
            found, symbol, body = source.found, source.symbol, source.body
            is_in_part = body.anchors and symbol.end_line - symbol.start_line >= WHOLE_LINES
            if is_in_part or options.cursor:
                source.wanted = source.wanted[: found.entry.name_line - symbol.start_line + 1]
            elif options.related and (members := self._members(found, source.wanted)):
                size = byte_size("\n".join(symbol_rows(members, within=symbol)))
                if size < plan.room // (2 * len(sources)):
                    source.definition.members = members
                    source.wanted = _above_members(found, members)
                    body.title_bytes += size
            if options.related and not is_in_part:
                anchored.append(body)
        with plan.within(plan.room // (3 if options.uses == "all" else 1)):
            _take_anchors(plan, anchored)
            for are_best in (True, False):
                due = [it for it in sources if it.is_best == are_best]
                _take_from_the_top(plan, due)
                for it in due if options.related else ():
                    plan.take(it.comment, it.symbol.first_line, it.symbol.start_line - 1)

    def _add_definition(self, plan: Plan, source: _Source) -> None:
        """With the lines that the plan has given it."""
        found, body, definition = source.found, source.body, source.definition
        if not body.lines and found.document.line_count and self.result.definitions:
            self._context.warn(["some definitions did not fit in the text"])
            return
        first = source.symbol.start_line
        source.shown = range(first, max(body.last_line, first) + 1)
        text = "\n".join(found.document.lines(first, source.shown[-1]))
        definition.text, rest = text[:_MOST_BYTES], []
        # What lies around a line, or under a key, was not asked for by itself.
        if self._options.related and (body.anchors or found.entry.kind == "key"):
            plan.has_listed(found.document, body.anchors or [found.entry.name_line])
            rest = plan.excerpts(body)
            definition.text = rest.pop(0).text if rest and rest[0].start_line == first else ""
        is_whole = found.has_end and source.symbol.end_line <= body.last_line
        definition.truncated = not is_whole or definition.text != text
        self.result.definitions.append(definition)
        self.result.excerpts += [*plan.excerpts(source.comment), *rest]

    def _members(self, owner: Located, shown: range) -> list[Symbol]:
        """Those of a class that is too large to show, if one of them has a body."""
        context, entry, members = self._context, owner.entry, []
        is_large = entry.end_line - entry.start_line >= min(WHOLE_LINES, len(shown))
        if entry.kind in CALLABLE or not is_large:
            return []
        context.parse_whole(owner.document)
        last = entry.start_line
        for each in owner.document.outline.entries:
            if last < each.start_line <= entry.end_line and each.is_outlined:
                last = each.end_line
                members.append(each.symbol())
        return members if any(each.kind in CALLABLE for each in members) else []


def answer_definition(context: SearchContext, options: DefinitionOptions) -> DefinitionResult:
    """Call it within `context.run`."""
    if not options.name:
        raise UsageError("definition needs a name")
    parse_ahead(context)
    answer = _Answer(context, options)
    names = list(dict.fromkeys(name for text in options.name for name in names_in(text)))
    for name in names:
        if place := PLACE.fullmatch(name.strip()):
            answer.add_place(place[1] or place[3], int(place[2] or place[4]))
        else:
            answer.add_name(name, is_one_of_several=bool(names[1:]))
    return answer.finish()


def _look_up(
    context: SearchContext, name: str, options: DefinitionOptions
) -> tuple[Finder, list[Located], list[Located]]:
    """All the definitions of a name, and those to show, whose files have then been read.

    If one of those is not the version that was parsed, it looks again. That ends, since a
    document keeps the text that it has read.
    """
    while True:
        finder = Finder(context, is_patient=options.limit is None)  # one who wants all will wait
        found = finder.find_written(name)
        members = [it for it in found if it.entry.qualified_name != it.entry.name]
        if "." in name and any(it.entry.kind != "key" for it in members):
            # A class's member, and not a name in a folder that is called the same.
            found = members
        best = best_first(_without_doubles(found, options))[: options.limit]
        if all([each.is_of_text() for each in best]):  # noqa: C419 (each is to be read)
            return finder, found, best


def _without_doubles(found: list[Located], options: DefinitionOptions) -> list[Located]:
    """A model is not shown what tests define, if there is a real definition."""
    real = [each for each in found if not is_test(each.path)] if options.related else found
    return real if any(each.is_real for each in real) else found


def _take_from_the_top(plan: Plan, sources: list[_Source]) -> None:
    """Ever more of the lines that each wants, in turns."""
    for step, source in product(range(0, _BEST_LINES + _STEP_LINES, _STEP_LINES), sources):
        if step < len(lines := source.wanted) + _STEP_LINES:
            plan.take(source.body, lines.start, min(lines.start + step, lines[-1]))


def _take_anchors(plan: Plan, places: list[Place]) -> None:
    """Lines that were asked for by number, and then their neighbours in the definition."""
    for reach, place in product((0, _NEXT_TO_ASKED), places):
        symbol = place.symbol
        low, high = (symbol.start_line, symbol.end_line) if symbol else (1, sys.maxsize)
        for line in place.anchors:
            plan.take(place, max(line - reach, low), min(line + reach, high))


def _span(each: Located, most_lines: int) -> range:
    """Its first lines, within the limits of lines and of bytes."""
    first, starts = each.entry.start_line, each.document.starts
    fitting = bisect_right(starts, starts[min(first, len(starts) - 1)] + _MOST_BYTES) - 1
    return range(first, max(min(each.entry.end_line + 1, first + most_lines, fitting), first + 1))


def _above_members(owner: Located, members: list[Symbol]) -> range:
    """The lines of a class above its first member that has a body."""
    first = owner.entry.start_line
    stop = min(each.first_line for each in members if each.kind in CALLABLE)
    head = "\n".join(owner.document.lines(first, min(stop, first + _CLASS_HEAD_LINES) - 1))
    return range(first, first + head.rstrip().count("\n") + 1)
