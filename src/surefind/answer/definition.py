"""The answer of `definition`: the source of several names or places, with what they use."""

import sys
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import product
from operator import itemgetter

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
from .uses.listing import EFFORT, add_uses
from .uses.project import Project, stood_for

# Of the best definition of a name, and of the others.
_BEST_LINES, _OTHER_LINES, _MOST_BYTES = 150, 40, 12_000
_CLASS_HEAD_LINES = 30
_AROUND_BYTES = 3000  # of the code around a `path:line` that is in no short definition
_AROUND_LINES = 17, 30  # above it and below
_HINTS_SHARE = 0.15  # of the text; past it, later names get no hints
_CALLABLE = ("function", "method", "macro")
# What is served first when the text is short of room.
_ASKED_LINE, _BEST, _OTHERS = 3, 2, 1
_NEXT_TO_ASKED = 3  # lines on each side, which are served with it
_STEP_LINES = 4  # source grows by this much, so that several names share alike

_Offer = tuple[float, Place, int, int]  # the priority of some lines, the first and the last


class _Answer:
    def __init__(self, context: SearchContext, options: DefinitionOptions) -> None:
        self._context, self._options = context, options
        self.result = DefinitionResult(definitions=[], warnings=context.warnings)
        self._found: dict[tuple[str, int, str], Located] = {}  # in the order of the answer
        self._best: list[Located] = []  # of each name
        self._asked_lines: dict[Located, list[int]] = {}
        self._missing: dict[bool, list[str]] = {}  # names, by whether the time had run out
        self._namesakes: list[list[Located]] = []  # the definitions of each name
        self._project = Project(context, Allowance(EFFORT[options.uses][1]))
        self._searches: list[Hits] = []
        self._lines: list[Place] = []  # asked for by number, and in no short definition
        self._nearest: list[Located] = []  # of names that are not defined

    def add_place(self, written: str, line: int) -> None:
        context = self._context
        document = document_at(context, written, line)
        if isinstance(document, Hint):
            self.result.hints.append(document)
            return
        entry = entry_around(context, document, line)
        if entry:
            self._add([found := Located(document, entry)], 1)
            self._asked_lines.setdefault(self._found[_key(found)], []).append(line)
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
            best, original = found[: options.limit], found[0].entry.name
            if original != name:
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
        width = line_width(most) if most else _MOST_BYTES
        _choose(plan, (it for place in self._lines for it in _at_lines(place, place.anchors)))
        for place in self._lines:
            plan.has_listed(place.document, place.anchors)
            place.lines |= 1 << place.anchors[0]
        asked = self._plan_definitions(plan, width)
        for place in self._lines:
            plan.take_window(place, place.anchors[0], _AROUND_LINES, _AROUND_BYTES)
            result.excerpts += plan.excerpts(place)
        for each in self._nearest:
            symbol = each.entry.symbol()
            place = Place(each.document, symbol, title_bytes=heading_bytes(each.document, symbol))
            _choose(plan, _from_the_top(place, _span(each, _BEST_LINES), _BEST))
            result.excerpts += plan.excerpts(place)
        best = [each for each in self._best if each in asked]
        if self._namesakes and (self._options.related or self._options.uses == "all"):
            add_uses(self._project, self._options, self._namesakes, result, plan)
        if self._options.related and not self._options.cursor:
            self._add_helpers(plan, {each: asked[each] for each in best})
        plan.report()
        return result

    def _add_helpers(self, plan: Plan, shown: dict[Located, range]) -> None:
        own, budget = {each.document for each in shown}, self._context.defaults.max_excerpt_bytes
        used = [it for at in shown for it in helpers_in(self._project, at.document, shown[at])]
        places: dict[int, Place] = {}
        for are_own, share in ((True, weights.OWN_HELPERS), (False, weights.IMPORTED_HELPERS)):
            with plan.within(share * budget):
                for at, (home, entry) in enumerate(used):
                    if (home in own) == are_own:
                        places[at] = take_helper(plan, home, entry)
        self.result.helpers = [it for at in sorted(places) for it in plan.excerpts(places[at])]

    def _add(self, found: list[Located], total: int) -> None:
        new = {_key(each): each for each in found if _key(each) not in self._found}
        self._found |= new
        self._best += list(new.values())[:1]
        if new and found[0].entry.role is not Role.LABEL and found[0].entry.kind != "key":
            sorts = [(it.entry.name, it.entry.kind in _CALLABLE) for it in found]
            self._namesakes.append(
                [it for it, sort in zip(found, sorts, strict=True) if sort == sorts[0]]
            )
        self.result.total += total - (len(found) - len(new))

    def _add_hints(self, hints: list[Hint]) -> None:
        self.result.hints += [hint for hint in hints if hint not in self.result.hints]

    def _add_nearest(self, hints: list[Hint]) -> None:
        """A hint that offers another name comes with its source, which spares the next call."""
        for hint in hints:
            if other := hint.pattern if hint.kind == "spelling" else hint.arguments.get("name"):
                options = replace(self._options, limit=1)
                if nearest := _look_up(self._context.aside(), other, options)[2]:
                    self._nearest += nearest
                    hint.message = f"The source above is that of the nearest name. {hint.message}"
                return

    def _plan_definitions(self, plan: Plan, width: int) -> dict[Located, range]:
        """Adds those that fit to the result, and returns the lines that each shows."""
        offers: list[_Offer] = []
        planned = []
        in_part = [(place.document, place.symbol) for place in self._lines]
        for each in self._found.values():
            symbol, is_best = each.entry.symbol(), each in self._best
            definition = Definition(each.path, symbol, inherited_from=each.inherited_from)
            lines = _span(each, _BEST_LINES if is_best else _OTHER_LINES)
            title = heading_bytes(each.document, symbol)
            if (each.document, symbol) in in_part or self._options.cursor:
                lines = lines[: each.entry.name_line - lines.start + 1]
            elif self._options.related and (members := self._members(each, lines)):
                size = byte_size("\n".join(symbol_rows(members, within=symbol)))
                if size < plan.room // (2 * len(self._found)):
                    definition.members, title = members, title + size
                    lines = _above_members(each, members)
            place = Place(each.document, symbol, asked_width=width, title_bytes=title)
            comment, priority = Place(each.document, symbol), _BEST if is_best else _OTHERS
            offers += _from_the_top(place, lines, priority)
            if self._options.related:
                offers.append((priority, comment, symbol.first_line, symbol.start_line - 1))
                if (each.document, symbol) not in in_part:
                    offers += _at_lines(place, self._asked_lines.get(each, ()))
            planned.append((each, definition, place, comment))
        with plan.within(plan.room // (3 if self._options.uses == "all" else 1)):
            _choose(plan, offers)

        shown: dict[Located, range] = {}
        for each, definition, place, comment in planned:
            if not place.lines and each.document.line_count and shown:
                self._context.warn(["some definitions did not fit in the text"])
                continue
            first = definition.symbol.start_line
            shown[each] = range(first, max(place.last_line, first) + 1)
            text = "\n".join(each.document.lines(first, shown[each][-1]))
            definition.text, rest = text[:_MOST_BYTES], []
            # What lies around a line, or under a key, was not asked for by itself.
            asked = self._asked_lines.get(each, [each.entry.name_line] * (each.entry.kind == "key"))
            if asked and self._options.related:
                plan.has_listed(each.document, asked)
                rest = plan.excerpts(place)
                definition.text = rest.pop(0).text if rest and rest[0].start_line == first else ""
            is_whole = each.has_end and definition.symbol.end_line <= place.last_line
            definition.truncated = not is_whole or definition.text != text
            self.result.definitions.append(definition)
            self.result.excerpts += [*plan.excerpts(comment), *rest]
        return shown

    def _members(self, owner: Located, shown: range) -> list[Symbol]:
        """Those of a class that is too large to show, if one of them has a body."""
        context, entry, members = self._context, owner.entry, []
        is_large = entry.end_line - entry.start_line >= min(WHOLE_LINES, len(shown))
        if entry.kind in _CALLABLE or not is_large:
            return []
        context.parse_whole(owner.document)
        last = entry.start_line
        for each in owner.document.outline.entries:
            if last < each.start_line <= entry.end_line and each.is_outlined:
                last = each.end_line
                members.append(each.symbol())
        return members if any(each.kind in _CALLABLE for each in members) else []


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


def _key(each: Located) -> tuple[str, int, str]:
    return each.path, each.entry.name_line, each.entry.qualified_name


def _choose(plan: Plan, offers: Iterable[_Offer]) -> None:
    for _, place, first, last in sorted(offers, key=itemgetter(0), reverse=True):
        plan.take(place, first, last)


def _from_the_top(place: Place, lines: range, priority: float) -> list[_Offer]:
    """Ever more of these lines. All the offers rank above `priority`, and under the next whole."""
    lasts = enumerate([*lines[::_STEP_LINES], lines[-1]], 2)
    return [(priority + 1 / step, place, lines.start, last) for step, last in lasts]


def _at_lines(place: Place, lines: Iterable[int]) -> Iterator[_Offer]:
    """Lines that were asked for by number, and then their neighbours in the definition."""
    symbol = place.symbol
    low, high = (symbol.start_line, symbol.end_line) if symbol else (1, sys.maxsize)
    for line, reach in product(lines, (0, _NEXT_TO_ASKED)):
        yield _ASKED_LINE + (not reach), place, max(line - reach, low), min(line + reach, high)


def _span(each: Located, most_lines: int) -> range:
    """Its first lines, within the limits of lines and of bytes."""
    first, starts = each.entry.start_line, each.document.starts
    fitting = bisect_right(starts, starts[min(first, len(starts) - 1)] + _MOST_BYTES) - 1
    return range(first, max(min(each.entry.end_line + 1, first + most_lines, fitting), first + 1))


def _above_members(owner: Located, members: list[Symbol]) -> range:
    """The lines of a class above its first member that has a body."""
    first = owner.entry.start_line
    stop = min(each.first_line for each in members if each.kind in _CALLABLE)
    head = "\n".join(owner.document.lines(first, min(stop, first + _CLASS_HEAD_LINES) - 1))
    return range(first, first + head.rstrip().count("\n") + 1)
