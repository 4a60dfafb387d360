"""find_file: a name under a wide root. It needs no workspace, and its command runs by itself."""

import os
import re
from typing import Annotated

import msgspec
from msgspec import UNSET, Meta, UnsetType

from ..errors import UsageError
from ..options import Dialect
from ..output.layout import cut
from ..system.paths import working_directory
from ..validation import convert
from .tool import Call, Json, Params, Tool

_BY_PLATFORM = Meta(description="Default is true on Windows and macOS")
_TWO_NAMES = re.compile(r"(\*|\.\w+)[,|][^.*]*[.*]")  # as in a.txt,b.txt; `Smith, J.pdf` is one


class _Arguments(msgspec.Struct, rename="camel", forbid_unknown_fields=True):
    root: Annotated[str, Meta(description="Directory to search under")]
    pattern: Annotated[str, Meta(description="A bare name, with * and ? as wildcards")]
    max_results: Annotated[int, Meta(description="1 to 1000")] | UnsetType = UNSET
    time_budget_ms: Annotated[int, Meta(description="1000 to 600000")] | UnsetType = UNSET
    max_depth: Annotated[int, Meta(description="Levels below root, 1 to 256")] | UnsetType = UNSET
    include_dirs: Annotated[bool, Meta(description="Match directories too")] | UnsetType = UNSET
    case_insensitive: Annotated[bool, _BY_PLATFORM] | UnsetType = UNSET
    cwd: Annotated[str, Meta(description="Where a relative root starts")] | UnsetType = UNSET


class _Params(Params, kw_only=True):
    arguments: Json


class FindFile(Tool):
    name = "find_file"
    description = (
        "Find a file by name under a wide root, such as the home directory or a drive. Goes on "
        "past unreadable folders. The closing VERDICT says whether absence is proved. Inside the "
        "project, use glob."
    )
    arguments = _Arguments
    offered_with = "glob"
    usage = "ROOT PATTERN"
    summary = "find a name under a wide root, past unreadable folders"

    def serve(self, call: Call, params: Json) -> object:
        from ..findfile import find_file_from_json, render_find

        query = convert(params, _Params)
        arguments = query.arguments
        if (root := arguments.get("root")) and isinstance(root, str):
            call.report_access(query.cwd, [os.path.expanduser(root)])
            arguments["root"] = os.path.join(working_directory(query.cwd), os.path.expanduser(root))
        result = find_file_from_json(arguments, call.settings.find_file.to_dict(), call.cancel)
        if not query.text:
            return result.to_dict()
        max_bytes = query.max_bytes(call.settings)
        return result.to_dict() | {"text": cut(render_find(result, max_bytes=max_bytes), max_bytes)}

    def _as_params(self, arguments: Json, given: Json, dialect: Dialect) -> Json:
        if _TWO_NAMES.search(arguments["pattern"]):
            raise UsageError("pattern is one name: call once for each, or write ? for a comma")
        return {"arguments": arguments}


TOOL = FindFile()
