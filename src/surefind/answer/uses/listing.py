"""Which uses an answer lists: a short list, or a page of them all."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby, zip_longest

from ...access.secrets import secret_lines
from ...options import DefinitionOptions
from ...output.escaping import byte_size
from ...output.uses import LINE_BYTES, use_rows
from ...results import Count, DefinitionResult, Implementation, TestFile, Use, UseCount
from ...search.definition.located import Located
from ...search.file_kinds import is_test
from ...symbols.documents import Allowance, Need
from ...symbols.placing import set_symbols
from ..plan import Plan, heading_bytes
from .finding import UNPARSED, Finding
from .project import Project
from .target import Verdict

# How many files are read and bytes parsed, at about 1.5 MB a second. The rest count as possible.
EFFORT = {"some": (400, 2 << 20), "all": (4000, 16 << 20)}
_SHORT_LIST = 20
_LEAST_POSSIBLE = 5  # of a short list's places, however many uses are certain
_MOST_IN_TESTS = 3  # listed only if the source has no use
_PAGE_LINES = 250
_SYMBOLS_BYTES = 1 << 20  # parsed to name the definitions around the listed lines
_ROW_BYTES = 14

_Line = tuple[str, int, Verdict]


def add_uses(
    project: Project,
    options: DefinitionOptions,
    asked: list[list[Located]],
    result: DefinitionResult,
    plan: Plan,
) -> None:
    """`asked` has the definitions of each name."""
    findings = [Finding(project, each, EFFORT[options.uses][0]) for each in asked]
    listing = _Listing(project, result, plan)
    for finding, definitions in zip(findings, asked, strict=True):
        listing.count(finding, definitions)
    plan.room -= byte_size("\n".join(use_rows(result))) + (150 if options.uses == "all" else 0)
    room = plan.room
    for finding, count in zip(findings, result.use_counts, strict=True):
        short = listing.short_list(finding, count.name, _SHORT_LIST // len(asked) + 1)
        result.callers += short
    if options.uses == "all":
        plan.room = room
        listing.page(findings, options)
    else:
        result.uses = result.callers
    for count in result.use_counts:
        count.unlisted -= sum(use.name == count.name for use in result.uses)
        count.unlisted *= options.uses == "some" or bool(result.next_cursor)


class _Listing:
    def __init__(self, project: Project, result: DefinitionResult, plan: Plan) -> None:
        self._context, self._result, self._plan = project.context, result, plan
        self._allowance = Allowance(_SYMBOLS_BYTES, _SYMBOLS_BYTES)

    def count(self, finding: Finding, definitions: list[Located]) -> None:
        result, entry = self._result, definitions[0].entry
        names = {each.entry.qualified_name for each in definitions}
        name = entry.name if len(names) > 1 else entry.qualified_name
        if any(name == other.name for other in result.use_counts):
            name += f" (line {entry.name_line} of {definitions[0].path.rpartition('/')[2]})"
        sorts, reasons, tests = Counter[str](), Counter[str](), Counter[str]()
        unread = {path: max(count for _, count in own) for path, own in finding.unread.items()}
        counted = [(path, verdict, 1) for path, _, verdict in _lines(finding)]
        for path, verdict, size in counted + [(p, UNPARSED, n) for p, n in unread.items()]:
            sorts[verdict.sort] += size
            if verdict.sort in ("certain", "possible"):
                reasons[verdict.reason] += size
                tests[path] += size * is_test(path)
        total, in_tests = sorts["certain"] + sorts["possible"], tests.total()
        shown = sum(self._is_shown(*line) for line in _lines(finding, "certain", "possible"))
        result.use_counts.append(
            UseCount(
                name,
                sorts["certain"],
                sorts["possible"],
                others=sorts["other"],
                mentions=sorts["mention"] + sorts["import"],
                reasons={reason: size for reason, size in reasons.most_common() if reason},
                unlisted=total - shown,
                is_complete=finding.is_complete,
            )
        )
        result.test_files += [TestFile(path, size, name) for path, size in (+tests).most_common()]
        old = result.caller_counts.get(entry.name, Count(0))
        is_complete = old.is_complete and finding.is_complete
        result.caller_counts[entry.name] = Count(
            old.total + total, is_complete, old.in_tests + in_tests
        )
        related = sorted(finding.related.items(), key=lambda it: (is_test(it[0][0]), it))
        for use, (_, how) in zip(
            self._uses([(*at, UNPARSED) for at, _ in related], name), related, strict=True
        ):
            result.implementations.append(
                Implementation(use.path, use.line_number, use.symbol, how == "base", name)
            )

    def short_list(self, finding: Finding, name: str, most: int) -> list[Use]:
        """Certain uses first, and then possible ones from each receiver in turn."""
        lines = [it for it in _lines(finding, "certain", "possible") if not self._is_shown(*it)]
        source = [line for line in lines if not is_test(line[0])]
        groups: dict[str, list[_Line]] = {"": []}
        for line in source or lines:
            groups.setdefault(line[2].reason, []).append(line)
        certain, most = groups.pop(""), most if source else _MOST_IN_TESTS
        possible = [line for turn in zip_longest(*groups.values()) for line in turn if line]
        spared = min(len(possible), _LEAST_POSSIBLE, most // 4)
        chosen = (certain[: most - spared] + possible)[:most]
        return list(self._fitting(self._uses(chosen, name)))

    def page(self, findings: list[Finding], options: DefinitionOptions) -> None:
        """In the order of paths, which is the same however many files there was time to parse."""
        result, cursors = self._result, self._context.tree.cursors
        query, after = (options.name, options.path, options.limit), (0, "", 0)
        if options.cursor:
            position = cursors.read(options.cursor, query)
            at, _, path = position.path.decode(errors="surrogateescape").partition("/")
            after = int(at) if at.isdigit() else 0, path, position.mark
        rows: list[tuple[int, _Line]] = []
        for index, finding in enumerate(findings):
            for path in sorted({*finding.lines, *finding.unread}):
                if (index, path) >= after[:2] and len(rows) <= _PAGE_LINES:
                    finding.read(path)
                    own = _lines(finding, "certain", "possible", "import", path=path)
                    rows += [(index, line) for line in own if (index, *line[:2]) > after]
        uses = [
            use
            for index, own in groupby(rows[:_PAGE_LINES], lambda row: row[0])
            for use in self._uses([line for _, line in own], result.use_counts[index].name)
        ]
        uses = list(self._fitting(uses)) or uses[:1]
        for use, (_, (_, _, verdict)) in zip(uses, rows, strict=False):
            (result.imports if verdict.sort == "import" else result.uses).append(use)
        if len(uses) < len(rows):
            index, (path, line, _) = rows[len(uses) - 1]
            result.next_cursor = cursors.make(query, (), f"{index}/{path}", line)

    def _is_shown(self, path: str, line: int, _: Verdict) -> bool:
        return self._plan.shows(self._context.documents[path], line)

    def _uses(self, lines: list[_Line], name: str) -> list[Use]:
        """A line that may hold a secret is listed without its text."""
        context, uses = self._context, []
        by_path: dict[str, list[Use]] = {}
        for path, number, verdict in lines:
            text = context.documents[path].line(number)
            use = Use(path, number, "" if self._is_secret(path, number) else text, name=name)
            use.certainty = "certain" if verdict.sort == "certain" else "possible"
            use.reason, use.is_test = verdict.reason, is_test(path)
            uses.append(use)
            by_path.setdefault(path, []).append(use)
        needs = [
            (context.documents[path], Need(sorted(use.line_number for use in own)))
            for path, own in by_path.items()
        ]
        context.documents.parse(needs, context.budget, self._allowance)
        for document, _ in needs:
            own = sorted(by_path[document.path], key=lambda use: use.line_number)
            set_symbols(own, document.outline.entries)
        return uses

    def _is_secret(self, path: str, line: int) -> bool:
        return bool(secret_lines(path, self._context.documents[path].line(line)))

    def _fitting(self, uses: list[Use]) -> Iterator[Use]:
        headings: set[tuple[object, ...]] = set()
        for use in uses:
            cost = min(byte_size(use.line), LINE_BYTES) + _ROW_BYTES + 30 * (not use.line)
            heading = (
                use.name,
                use.certainty,
                use.reason,
                use.path,
                use.symbol and use.symbol.start_line,
            )
            if heading not in headings:
                cost += heading_bytes(self._context.documents[use.path], use.symbol)
                cost += len(use.reason) + 20 * all(it[:3] != heading[:3] for it in headings)
            if cost > self._plan.room:
                return
            headings.add(heading)
            self._plan.room -= cost
            yield use


def _lines(finding: Finding, *sorts: str, path: str | None = None) -> Iterator[_Line]:
    """The nearest files first."""
    for each in finding.lines if path is None else [path]:
        for line, verdict in sorted(finding.lines.get(each, {}).items()):
            if not sorts or verdict.sort in sorts:
                yield each, line, verdict
