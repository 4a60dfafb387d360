"""The file and the definition at a `path:line`, as a stack trace gives one."""

import os
import re
from itertools import islice

from ..output.escaping import code, quoted
from ..results import Hint
from ..search.context import SearchContext
from ..search.grep_page import no_symbols
from ..search.selection import resolve_scopes
from ..symbols.document import Document
from ..symbols.outline import Entry
from ..system.paths import from_directory, openable, shared_start

PLACE = re.compile(r'(?:file://)?(.*[./\\].*?):(\d{1,9})(?:[:-]\d+)?|File "(.+)", line (\d{1,9}).*')
WHOLE_LINES = 100  # a longer function or class is shown in part

_HOLDERS = ("class", "interface", "struct", "trait", "impl", "module", "object", "enum")
_CHOICES_NAMED = 5


def document_at(context: SearchContext, written: str, line: int) -> Document | Hint:
    """The file that has this line, or else why there is none."""
    absolute = from_directory(context.cwd, written)
    if os.path.isfile(openable(absolute)):
        context.access.require(absolute, quoted(written))
        path = resolve_scopes(context.root, context.cwd, [written])[0].display_path
    else:
        parts = re.split(r"[/\\]", written)[::-1]
        paths, shared = _ending_like(context, parts)
        if paths[1:]:
            choices = ", ".join(map(code, paths))
            return Hint("no-file", f"{code(written)} could be {choices}.")
        # The file's name alone does not make a library's file the project's.
        if not paths or shared < min(2, len(parts), paths[0].count("/") + 1):
            nearest = f" The nearest is {code(paths[0])}." if paths else ""
            return Hint("no-file", f"No file is named {code(written)}.{nearest}")
        path = paths[0]
        context.warn([f"{quoted(written)} is taken to be {quoted(path)}"])
    document = context.documents[path]
    if not 0 < line <= document.line_count:
        fault = f"has {document.line_count} lines"
        fault = f"cannot be shown: {document.failure}" if document.failure else fault
        return Hint("no-line", f"{code(written)} {fault}.")
    return document


def entry_around(context: SearchContext, document: Document, line: int) -> Entry | None:
    """The outermost function that can be shown whole, since a callback alone says little."""
    context.warn(no_symbols(context.parse_whole(document)))
    around = [
        entry
        for entry in document.outline.entries
        if (entry.comment_start_line or entry.start_line) <= line <= entry.end_line
        and entry.is_outlined
    ]
    short = (
        e for e in around if e.end_line - e.start_line < WHOLE_LINES and e.kind not in _HOLDERS
    )
    return next(short, around[-1] if around else None)


def _ending_like(context: SearchContext, parts: list[str]) -> tuple[list[str], int]:
    """Of a default grep's files, those whose paths end with the most of these parts, and how many.

    The parts are those of another machine's path, the last first.
    """
    name = parts[0]
    if not name.isprintable() or not name.strip():
        return [], 0
    glob = re.sub(r"\W", r"[\g<0>]", name).replace("[!]", r"\!").replace("[^]", "^")
    selection, default = context.selection(glob), context.selection()
    paths = context.engine.list_files(selection, "path", 0, None, context.budget).paths
    shared = {path: shared_start(parts, path.split("/")[::-1]) for path in paths}
    best = sorted(paths, key=lambda it: -shared[it])
    searched = (it for it in best if not context.engine.why_left_out(context.absolute(it), default))
    found = list(islice(searched, _CHOICES_NAMED))
    most = shared[found[0]] if found else 0
    return [path for path in found if shared[path] == most], most
