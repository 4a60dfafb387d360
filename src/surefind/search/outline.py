"""The outline of a file or of a folder."""

import heapq
import os
import re
from collections import Counter
from collections.abc import Iterable
from itertools import repeat

from ..engine.base import Scope
from ..errors import UsageError
from ..options import OutlineOptions
from ..results import Folder, MainFile, OutlineResult
from ..symbols.documents import WHOLE, Allowance
from ..symbols.languages import language_of
from ..symbols.outline import Entry, Role
from ..system.paths import with_slashes
from .context import SearchContext
from .definition.lookup import LEFT_UNREAD
from .file_kinds import FileKind, holds_code, kind_of
from .selection import locate

_MAIN_FILES = 15
_SIZED_FILES = 2000  # of the shallowest source files, among which the largest are the main ones
_NAMES_PER_FILE = 6
_PARSED_BYTES = 600_000
_ENTRY_POINT = re.compile(
    r"(?:README|__init__|__main__|index|main|mod|lib)(?:\.\w+)?"
    r"|package\.json|pyproject\.toml|Cargo\.toml|go\.mod|pom\.xml|Makefile"
)


def outline_of(context: SearchContext, options: OutlineOptions) -> OutlineResult:
    locate(context, options)
    scope, *others = context.scopes
    if others:
        raise UsageError("an outline is of one file or folder")
    if scope.is_dir:
        return context.run(lambda: _of_folder(context, scope))
    document = context.documents[scope.display_path]
    if failures := context.parse_whole(document):
        context.warn([f"no outline: {failures[document]}"])
        context.unjudged[document.path] = LEFT_UNREAD.get(failures[document], "no-parser")
    entries = (entry for entry in document.outline.entries if entry.role is not Role.INNER_KEY)
    symbols = [entry.symbol() for entry in entries if entry.is_outlined]
    return OutlineResult(
        path=scope.display_path,
        symbols=symbols,
        total=len(symbols),
        coverage=context.coverage(),
        warnings=context.warnings,
    )


def _of_folder(context: SearchContext, scope: Scope) -> OutlineResult:
    """Of the files that a default grep would search."""
    listing = context.engine.list_files(context.selection(), "path", 0, None, context.budget)
    prefix = f"{scope.display_path.rstrip('/')}/" if scope.display_path else ""
    by_folder: dict[str, list[str]] = {}
    for path in listing.paths:
        # From above the root, the root's own files are still named from the root.
        path = with_slashes(context.absolute(path)) if scope.way_to_root else path
        name, is_below, _ = path.removeprefix(prefix).partition("/")
        by_folder.setdefault(name if is_below else "", []).append(path)
    own = by_folder.pop("", [])
    folders = [Folder(prefix + name, len(all), _languages(all)) for name, all in by_folder.items()]
    languages = sum((Counter(folder.languages) for folder in folders), Counter(_languages(own)))
    return OutlineResult(
        path=scope.display_path,
        is_folder=True,
        total=listing.total,
        languages=dict(languages.most_common()),
        folders=sorted(folders, key=lambda folder: -folder.count),
        main_files=_main_files(context, prefix, own, listing.paths),
        coverage=context.coverage(listing),
        warnings=context.warnings,
    )


def _languages(paths: Iterable[str]) -> dict[str, int]:
    """A file of no known language goes by its suffix."""
    by_suffix = Counter(path[max(path.rfind("."), path.rfind("/") + 1) :] for path in paths)
    counts: Counter[str] = Counter()
    for suffix, count in by_suffix.items():
        language = language_of(suffix if suffix[0] != "." else f"a{suffix}")
        counts[language.name if language else suffix if suffix[0] == "." else "other"] += count
    return dict(counts.most_common())


def _main_files(
    context: SearchContext, prefix: str, own: list[str], every: list[str]
) -> list[MainFile]:
    """The folder's entry points, and then the largest source files, nearer ones first."""
    shallowest = heapq.nsmallest(_SIZED_FILES, every, key=lambda path: path.count("/"))
    first = [path for path in own if _ENTRY_POINT.fullmatch(os.path.basename(path))]
    source = [
        path
        for path in shallowest
        if language_of(path)
        and holds_code(path)
        and kind_of(path.removeprefix(prefix)) is FileKind.SOURCE
    ]
    documents = [context.documents[path] for path in [*first, *(source or own[:_MAIN_FILES])]]
    best = heapq.nsmallest(
        _MAIN_FILES,
        dict.fromkeys(document for document in documents if document.current_stamp()),
        key=lambda it: (it.path not in first, -it.size / 3 ** it.path.count("/")),
    )
    context.documents.parse(zip(best, repeat(WHOLE)), context.budget, Allowance(_PARSED_BYTES))
    return [MainFile(it.path, it.size, _largest(it.outline.entries)) for it in best]


def _largest(entries: list[Entry]) -> list[str]:
    top = [e for e in entries if e.role is Role.DEFINITION and e.name == e.qualified_name]
    largest = heapq.nlargest(_NAMES_PER_FILE, top, key=lambda e: e.end_line - e.start_line)
    return list(dict.fromkeys(entry.name for entry in largest))
