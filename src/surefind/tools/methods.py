"""The protocol's methods that every transport serves: each tool's, and three more."""

import os

import msgspec

from ..access import OPEN, Access
from ..service.call import Call, Methods
from ..service.roots import is_wide
from ..service.session import version
from ..system.paths import working_directory
from ..system.processes import resident_bytes
from ..validation import convert
from . import load
from .catalog import Grep
from .tool import Json


class _Params(msgspec.Struct, kw_only=True, rename="camel", forbid_unknown_fields=True):
    pass


class _RecordParams(_Params, kw_only=True):
    cwd: str
    paths: list[str]


def record(call: Call, params: Json) -> None:
    query = convert(params, _RecordParams)
    cwd = working_directory(query.cwd)
    for path in query.paths if call.settings.frecency else ():
        call.pool.record(os.path.join(cwd, path))


class _WarmUpParams(_Params, kw_only=True):
    cwd: str
    access: Access = OPEN


def warm_up(call: Call, params: Json) -> None:
    query = convert(params, _WarmUpParams)
    if call.settings.warm_up and not is_wide(working_directory(query.cwd)):
        with call.workspace(query.cwd, access=query.access) as workspace:
            workspace.warm_up()
        grep = Grep()  # builds the checks of its arguments, a third of a first call
        grep.read_params(grep.params({"pattern": "a"}, query.cwd))


def status(call: Call, params: Json) -> object:
    convert(params, _Params)
    workspaces = [each.to_dict() | {"searches": running} for each, running in call.pool.statuses()]
    return {
        "version": version(),
        "pid": os.getpid(),
        "residentBytes": resident_bytes(),
        "workspaces": workspaces,
    }


METHODS: Methods = {
    **{tool.method: tool.serve for tool in load().values()},
    "record": record,
    "status": status,
    "warmUp": warm_up,
}
