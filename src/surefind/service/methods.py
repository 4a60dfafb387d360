"""The methods that every transport serves."""

import os
from collections.abc import Callable
from functools import partial
from typing import Any

import msgspec

from ..options import (
    DefinitionOptions,
    Dialect,
    GlobOptions,
    GrepOptions,
    OutlineOptions,
    ScopedOptions,
    SearchOptions,
)
from ..options.shapes import from_params, params_shape
from ..output.model import render_glob, render_grep, render_search, rows_that_fit
from ..output.result_paths import format_paths
from ..output.symbols import render_definitions, render_outline
from ..path_format import path_formatter
from ..results import Record
from ..system.processes import resident_bytes
from ..validation import convert
from .call import Call, Methods
from .roots import real_directory
from .session import version

Params = dict[str, Any]


class _Params(msgspec.Struct, kw_only=True, rename="camel", forbid_unknown_fields=True):
    pass


class _Envelope(_Params, kw_only=True):
    """The params of a search that are not its options."""

    cwd: str
    agent: str = ""
    text: bool = False
    dialect: Dialect = "protocol"


class _FindFileParams(_Params, kw_only=True):
    cwd: str
    arguments: Params
    text: bool = False


class _RecordParams(_Params, kw_only=True):
    cwd: str
    paths: list[str]


class _LeaveParams(_Params, kw_only=True):
    agent: str = ""


def read_params(kind: type[ScopedOptions], params: Params) -> tuple[_Envelope, Any]:
    envelope = convert(params, params_shape(kind, _Envelope))
    return envelope, from_params(kind, envelope)


def grep(call: Call, params: Params) -> object:
    envelope, options = read_params(GrepOptions, _for_reader(params))
    return _page(call, envelope, options, partial(render_grep, mode=options.mode))


def glob(call: Call, params: Params) -> object:
    return _page(
        call, *read_params(GlobOptions, _for_reader(params)), partial(render_glob, with_total=True)
    )


def search(call: Call, params: Params) -> object:
    return _page(call, *read_params(SearchOptions, _for_reader(params)), render_search)


def definition(call: Call, params: Params) -> object:
    envelope, options = read_params(DefinitionOptions, _for_reader(params))
    with call.workspace(envelope.cwd, options.path) as workspace:
        result = workspace.definition(
            **msgspec.structs.asdict(options),
            cwd=envelope.cwd,
            cancel=call.cancel,
            dialect=envelope.dialect,
        )
    result = format_paths(result, path_formatter(workspace.root, envelope.cwd, options.path))
    return _with_text(result, render_definitions(result)) if envelope.text else result


def outline(call: Call, params: Params) -> object:
    envelope, options = read_params(OutlineOptions, params)
    with call.workspace(envelope.cwd, options.path) as workspace:
        arguments = msgspec.structs.asdict(options)
        result = workspace.outline(**arguments, cwd=envelope.cwd, cancel=call.cancel)
    result.path = options.path[0]
    return _with_text(result, render_outline(result)) if envelope.text else result


def find_file(call: Call, params: Params) -> object:
    from ..findfile import find_file_from_json, render_find

    query = convert(params, _FindFileParams)
    arguments = query.arguments
    if (root := arguments.get("root")) and isinstance(root, str):
        arguments["root"] = os.path.join(real_directory(query.cwd), os.path.expanduser(root))
    result = find_file_from_json(arguments, call.settings.find_file.to_dict(), call.cancel)
    return result.to_dict() | ({"text": render_find(result)} if query.text else {})


def record(call: Call, params: Params) -> None:
    query = convert(params, _RecordParams)
    cwd = real_directory(query.cwd)
    for path in query.paths if call.settings.frecency else ():
        call.pool.record(os.path.join(cwd, path))


def leave(call: Call, params: Params) -> None:
    """An index is kept for as long as it is used, whoever leaves."""
    convert(params, _LeaveParams)


def status(call: Call, params: Params) -> object:
    convert(params, _Params)
    workspaces = [each.to_dict() | {"searches": running} for each, running in call.pool.statuses()]
    return {
        "version": version(),
        "pid": os.getpid(),
        "residentBytes": resident_bytes(),
        "workspaces": workspaces,
    }


def _for_reader(params: Params) -> Params:
    """Whoever reads the text is told where a zero's text is."""
    return {"deepHints": params.get("text") is True} | params


def _page(
    call: Call,
    envelope: _Envelope,
    options: GrepOptions | GlobOptions | SearchOptions,
    render: Callable[..., str],
) -> object:
    with call.workspace(envelope.cwd, options.path) as workspace:
        results = workspace.results(options, envelope.cwd, call.cancel, envelope.dialect)
        format_path = path_formatter(workspace.root, envelope.cwd, options.path)
        limit = options.limit
        while True:
            page = format_paths(results.page(limit, options.cursor), format_path)
            if not envelope.text:
                return page
            cursor = page.next_cursor
            footer = f'For more, repeat the call with cursor "{cursor}".' if cursor else ""
            text = render(page, footer=footer)
            # The cursor of a page that does not fit would skip the results that were left out.
            if (fitting := rows_that_fit(text)) is None or limit == 1:
                return _with_text(page, text)
            limit = max(fitting, 1)


def _with_text(result: Record, text: str) -> Params:
    return result.to_dict() | {"text": text}


METHODS: Methods = {
    "grep": grep,
    "glob": glob,
    "search": search,
    "definition": definition,
    "outline": outline,
    "findFile": find_file,
    "record": record,
    "leave": leave,
    "status": status,
}
