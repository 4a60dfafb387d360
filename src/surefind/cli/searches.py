"""The `command` method: a search command's arguments in, its output and exit status out."""

import os
import shlex
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from typing import Any, Literal

import msgspec
from msgspec.structs import asdict

from ..config.sources import override, parse_flags
from ..engine.base import RowFormat
from ..errors import UsageError
from ..options import DefinitionOptions, GrepOptions, OutlineOptions, PagedOptions
from ..output.notes import notes
from ..output.result_paths import format_paths
from ..output.terminal import Page, Printer, escape
from ..path_format import path_formatter
from ..results import GlobResult, GrepResult, Hint, OutlineResult, SearchResult
from ..search.grep import GrepResults
from ..service.call import Call
from ..service.wire import to_json
from ..system.paths import with_slashes
from ..validation import convert
from ..workspace import Workspace
from .flags import COMMANDS, Values, help_text
from .operands import native, operands
from .parsing import parse

_ROWS_PER_WRITE = 1000


class _Invocation(msgspec.Struct, rename="camel", forbid_unknown_fields=True):
    name: Literal["grep", "glob", "search", "def", "outline"]
    argv: list[str]
    cwd: str
    terminal: bool = False
    color: bool = False
    output_file: tuple[int, int] | None = None  # the device and inode that stdout goes to
    has_input: bool = False  # something is piped or redirected to stdin
    input_file: str | None = None  # holds what was on stdin, for the path `-`


def command(call: Call, params: dict[str, Any]) -> int:
    invocation = convert(params, _Invocation)
    invocation.cwd = cwd = native(invocation.cwd)
    values, words = parse(invocation.name, invocation.argv)
    if "help" in values:
        _write(call, "stdout", [help_text(invocation.name)])
        return 0
    settings = override(call.settings, parse_flags(values.get("set", [])), "--set")
    values |= operands(invocation.name, values, words, cwd)
    as_json, quiet = values.get("json", False), values.get("quiet", False)
    options = _options(invocation, values)
    printer = _printer(invocation, values, options)
    # Without --limit everything is printed, as it is found.
    streams = invocation.name in ("grep", "glob") and not (as_json or "limit" in values)

    said: dict[str, None] = {}
    if invocation.name == "grep" and invocation.has_input and not options.path:
        said["this directory was searched, not standard input; give - as the path for that"] = None
    complete, found = True, False
    with call.pool.lease(settings, cwd, options.path) as workspace:
        rows = None if invocation.input_file or quiet else printer.row_format()
        for page in _pages(call, invocation, workspace, options, streams, rows):
            if isinstance(page, bytes):
                call.write("stdout", page)
                continue
            if isinstance(page, OutlineResult):
                found, complete = bool(page.symbols), not page.warnings
            else:
                found, complete = found or page.total > 0, complete and page.coverage.complete
                if invocation.input_file:  # a hint would name the file that holds it
                    page.hints = [_of_input(hint, invocation.input_file) for hint in page.hints]
            if quiet and found:
                return 0
            if not quiet:
                text = [to_json(page).decode(), "\n"] if as_json else printer.rows(page)
                _write(call, "stdout", text)
            said |= dict.fromkeys(notes(page, offers_more=not (streams or as_json)))
            del page  # or two would be held at once
    _write(call, "stderr", [f"surefind: {escape(note)}\n" for note in said])
    return 2 if not complete else 0 if found else 1


def _options(invocation: _Invocation, values: Values) -> Any:
    defaults = {
        "annotate": values.get("json", False) or invocation.terminal,
        "deep_hints": not values.get("quiet"),
        "skip_bad_paths": True,
    }
    if invocation.name in ("grep", "glob"):
        defaults["limit"] = None
    if values.get("quiet") and values.get("mode") != "unmatched":
        values |= {"mode": "files"}
    if invocation.name == "grep" and "-" in values["path"]:
        if not invocation.input_file:
            raise UsageError("standard input can be searched only by the command itself")
        values["path"] = [invocation.input_file if p == "-" else p for p in values["path"]]
    return COMMANDS[invocation.name].options.of(defaults | values)


def _pages(
    call: Call,
    invocation: _Invocation,
    workspace: Workspace,
    options: Any,
    streams: bool,
    rows: RowFormat | None,
) -> Iterator[Page | bytes]:
    """The output's parts, in the caller's spelling."""
    cwd, format_path = invocation.cwd, _path_formatter(invocation, workspace, options.path)
    if isinstance(options, OutlineOptions):
        outline = workspace.outline(**asdict(options), cwd=cwd, cancel=call.cancel)
        yield msgspec.structs.replace(outline, path=options.path[0])
    elif isinstance(options, DefinitionOptions):
        found = workspace.definition(**asdict(options), cwd=cwd, cancel=call.cancel, dialect="cli")
        yield format_paths(found, format_path)
    else:
        results = workspace.results(options, cwd, call.cancel, "cli")
        parts: Iterable[GrepResult | GlobResult | SearchResult | bytes] = results.stream()
        if isinstance(results, GrepResults):
            results.skip = invocation.output_file and partial(_is_file, invocation.output_file)
            parts = results.stream_rows(rows) if rows else parts
        for part in parts if streams else [results.page(options.limit, options.cursor)]:
            yield part if isinstance(part, bytes) else format_paths(part, format_path)


def _path_formatter(
    invocation: _Invocation, workspace: Workspace, paths: tuple[str, ...]
) -> Callable[[str], str]:
    format_path = path_formatter(workspace.root, invocation.cwd, paths)
    if not invocation.input_file:
        return format_path
    return lambda path: (
        "<stdin>" if format_path(path) == invocation.input_file else format_path(path)
    )


def _of_input(hint: Hint, file: str) -> Hint:
    for spelling in (shlex.quote(file), file, with_slashes(file)):
        hint.message = hint.message.replace(spelling, "-")
    hint.path = "-" if hint.path == with_slashes(file) else hint.path
    return hint


def _is_file(identity: tuple[int, int], path: str) -> bool:
    try:
        found = os.stat(path)
    except OSError:
        return False
    return (found.st_dev, found.st_ino) == identity


def _printer(invocation: _Invocation, values: Values, options: PagedOptions) -> Printer:
    color, is_grep = values.get("color", "auto"), isinstance(options, GrepOptions)
    layout = ("null", "numbers", "names", "only_matching", "max_columns", "mode", "symbols")
    return Printer(
        terminal=invocation.terminal,
        color=invocation.color if color == "auto" else color == "always",
        heading=values.get("heading", invocation.terminal),
        context=is_grep and any(values.get(s, values.get("context")) for s in ("before", "after")),
        **{name: values[name] for name in layout if name in values},
    )


def _write(call: Call, stream: str, rows: Iterable[str]) -> None:
    remaining = iter(rows)
    while batch := list(islice(remaining, _ROWS_PER_WRITE)):
        call.cancel.check()
        call.write(stream, "".join(batch).encode(errors="surrogateescape"))
