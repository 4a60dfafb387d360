"""The methods that every transport serves."""

import os
from typing import Any

import msgspec

from .. import tools
from ..access import OPEN, Access
from ..system.paths import working_directory
from ..system.processes import resident_bytes
from ..validation import convert
from .call import Call, Methods
from .roots import is_wide
from .session import version

Params = dict[str, Any]


class _Params(msgspec.Struct, kw_only=True, rename="camel", forbid_unknown_fields=True):
    pass


class _RecordParams(_Params, kw_only=True):
    cwd: str
    paths: list[str]


def record(call: Call, params: Params) -> None:
    query = convert(params, _RecordParams)
    cwd = working_directory(query.cwd)
    for path in query.paths if call.settings.frecency else ():
        call.pool.record(os.path.join(cwd, path))


class _WarmUpParams(_Params, kw_only=True):
    cwd: str
    access: Access = OPEN


def warm_up(call: Call, params: Params) -> None:
    query = convert(params, _WarmUpParams)
    if call.settings.warm_up and not is_wide(working_directory(query.cwd)):
        with call.workspace(query.cwd, access=query.access) as workspace:
            workspace.warm_up()


def status(call: Call, params: Params) -> object:
    convert(params, _Params)
    workspaces = [each.to_dict() | {"searches": running} for each, running in call.pool.statuses()]
    return {
        "version": version(),
        "pid": os.getpid(),
        "residentBytes": resident_bytes(),
        "workspaces": workspaces,
    }


METHODS: Methods = {
    **{tool.method: tool.serve for tool in tools.load().values()},
    "record": record,
    "status": status,
    "warmUp": warm_up,
}
