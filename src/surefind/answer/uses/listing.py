"""Which uses an answer lists: a short list, or a page of them all."""

import os
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, zip_longest

from ...options import DefinitionOptions
from ...output.definitions import use_rows
from ...output.escaping import byte_size
from ...output.layout import fit
from ...results import Count, DefinitionResult, Implementation, TestFile, Use, UseCount
from ...search.context import SearchContext
from ...search.definition.located import Located
from ...search.file_kinds import is_test
from ...symbols.documents import Allowance, Need
from ...symbols.outline import set_symbols
from ..plan import Plan
from .finding import UNPARSED, Finding, Line
from .project import Project

# How many files are read, and bytes parsed at about 1 MB a second. The rest count as possible.
EFFORT = {"some": (400, 2 << 20), "all": (4000, 16 << 20)}
CALLABLE = ("function", "method", "macro")
_MOST_CERTAIN, _MOST_POSSIBLE = 16, 6  # in a short list, shared among the names
_MOST_IN_TESTS = 3  # listed only if the source has no use
_PAGE_LINES = 250
_SYMBOLS_BYTES = 1 << 20  # parsed to name the definitions around the listed lines
_LEAST_BYTES = 400  # of text, for a name's counts


def add_uses(
    project: Project,
    options: DefinitionOptions,
    asked: list[list[Located]],
    result: DefinitionResult,
    plan: Plan,
) -> None:
    """`asked` has the definitions of each name."""
    context, is_all = project.context, options.uses == "all"
    if (asked[1:] or not is_all) and len(asked) * _LEAST_BYTES > plan.room:
        context.warn(["the uses did not fit in the text; ask for fewer names"])
        return
    findings = [it for each in asked for it in _findings(project, each, EFFORT[options.uses][0])]
    for finding in findings:
        if any(finding.name == other.name for other in result.use_counts):
            finding.name += f" ({len(result.use_counts) + 1})"
        lines = finding.sorted_as("certain", "possible")
        unshown = [it for it in lines if not plan.shows(context.documents[it.path], it.number)]
        _count(context, finding, len(unshown), result)
        result.callers += _uses(context, _short_list(unshown, len(asked)))
    rows = _page(context, findings, options) if is_all else []
    page = _uses(context, rows[:_PAGE_LINES]) if is_all else result.callers

    def text_with(count: int) -> str:
        result.uses = [use for use in page[:count] if use.reason != "import"]
        result.imports = [use for use in page[:count] if use.reason == "import"]
        return "\n".join(use_rows(result)) if context.max_text_bytes else ""

    plan.room -= byte_size(fit(len(page), text_with, max(plan.room, 1), is_all))
    if (size := len(result.uses) + len(result.imports)) < len(rows):
        last = rows[size - 1]
        place = f"{[it.name for it in findings].index(last.name)}/{last.path}", last.number
        result.next_cursor = context.tree.cursors.make(_query(options), (), *place)
    for count in result.use_counts:
        listed = sum(use.name == count.name for use in result.uses)
        count.unlisted = 0 if is_all else count.unlisted - listed


def _findings(project: Project, namesakes: list[Located], most_files: int) -> Iterator[Finding]:
    """Functions are told apart from the rest. The second sort counts if the first has no use."""
    sorts: dict[bool, list[Located]] = {}
    for each in namesakes:
        sorts.setdefault(each.entry.kind in CALLABLE, []).append(each)
    for definitions in sorts.values():
        yield (finding := Finding(project, definitions, most_files))
        if finding.unread or any(finding.sorted_as("certain", "possible")):
            return


def _count(
    context: SearchContext, finding: Finding, unshown: int, result: DefinitionResult
) -> None:
    name, sorts, reasons, tests = finding.name, Counter[str](), Counter[str](), Counter[str]()
    unread = {path: max(words.values()) for path, words in finding.unread.items()}
    sizes = [(line.path, line.verdict, 1) for line in finding.sorted_as()]
    for path, verdict, size in sizes + [(path, UNPARSED, size) for path, size in unread.items()]:
        sorts[verdict.sort] += size
        if verdict.sort in ("certain", "possible"):
            reasons[verdict.reason] += size
            tests[path] += size * is_test(path)
    counts = sorts["certain"], sorts["possible"], sorts["other"], sorts["mention"] + sorts["import"]
    possible = {reason: size for reason, size in reasons.most_common() if reason}
    unlisted = unshown + sum(unread.values())
    result.use_counts.append(UseCount(name, *counts, possible, unlisted, finding.is_complete))
    if not reasons and finding.is_called_unnamed:
        context.warn([f"the language calls {name} without its name, so it may be in use"])
    elif not reasons and finding.target.has_outside_base():
        context.warn([f"{name} may override a library's method, and be called from there"])
    result.test_files += [TestFile(path, size, name) for path, size in (+tests).most_common()]
    callers = result.caller_counts.setdefault(finding.target.name, Count(0))
    callers.total += reasons.total()
    callers.in_tests += tests.total()
    callers.is_complete &= finding.is_complete
    related = sorted(finding.related, key=lambda line: (is_test(line.path), line))
    result.implementations += [
        Implementation(use.path, use.line_number, use.symbol, use.reason == "base", name)
        for use in _uses(context, related)
    ]


def _short_list(lines: list[Line], names: int) -> list[Line]:
    """Certain uses first, and then possible ones from each receiver in turn."""
    source = [line for line in lines if not is_test(line.path)]
    groups: dict[str, list[Line]] = {"": []}
    for line in source or lines:
        groups.setdefault(line.verdict.reason, []).append(line)
    certain = groups.pop("")[: _MOST_CERTAIN // names + 1]
    possible = [line for turn in zip_longest(*groups.values()) for line in turn if line]
    chosen = certain + possible[: (_MOST_POSSIBLE if certain else _MOST_CERTAIN) // names + 1]
    return chosen if source else chosen[:_MOST_IN_TESTS]


def _page(context: SearchContext, found: list[Finding], options: DefinitionOptions) -> list[Line]:
    """The lines after the cursor, and more than a page if there are.

    They are in the order of paths, which is the same however many files have been parsed.
    """
    after, rows = (0, "", 0), list[Line]()
    if options.cursor:
        position = context.tree.cursors.read(options.cursor, _query(options))
        at, _, path = os.fsdecode(position.path).partition("/")
        after = int(at) if at.isdigit() else 0, path, position.mark
    for index, finding in enumerate(found):
        for path in sorted({*finding.lines, *finding.unread}):
            if (index, path) >= after[:2] and len(rows) <= _PAGE_LINES:
                finding.read(path)
                own = finding.sorted_as("certain", "possible", "import", only_in=path)
                rows += [line for line in own if (index, path, line.number) > after]
    return rows


def _query(options: DefinitionOptions) -> object:
    return options.name, options.path, options.limit


def _uses(context: SearchContext, lines: list[Line]) -> list[Use]:
    """A line that may hold a secret is listed without its text."""
    documents, uses = context.documents, []
    for name, path, number, (sort, reason) in lines:
        text = "" if documents[path].secrets(number, number) else documents[path].line(number)
        use = Use(path, number, text, name=name, reason=reason)
        use.certainty, use.is_test = "certain" if sort == "certain" else "possible", is_test(path)
        uses.append(use)
    in_order = sorted(uses, key=lambda use: (use.path, use.line_number))
    files = {documents[path]: list(own) for path, own in groupby(in_order, lambda use: use.path)}
    needs = [(it, Need([use.line_number for use in own])) for it, own in files.items()]
    documents.parse(needs, context.budget, Allowance(_SYMBOLS_BYTES, _SYMBOLS_BYTES))
    for document, own in files.items():
        set_symbols(own, document.outline.entries)
    return uses
