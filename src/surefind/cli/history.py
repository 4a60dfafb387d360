"""`surefind record` and `surefind history`: the files that are in use."""

import json
import os
import sys
from itertools import filterfalse

from ..config.sources import load_settings
from ..errors import SurefindError, UsageError
from ..frecency import HistoryEntry, clear_history, list_history, record_paths
from ..hosts.events import files_in_use
from ..service.usage import format_time
from . import fail

# An agent waits for its hooks.
_HOOK_WAIT_SECONDS = 1.0


def record(paths: list[str], hook: bool) -> int:
    if hook == bool(paths):
        raise UsageError("give either paths or --hook")
    if hook:
        return _record_event()
    files = list(filter(os.path.isfile, paths))
    for path in filterfalse(os.path.isfile, paths):
        fail(f"{path}: {'not a file' if os.path.exists(path) else 'no such file'}")
    if load_settings().frecency:
        record_paths(files)
    else:
        print("surefind: nothing was recorded, since frecency is switched off", file=sys.stderr)
    return 0 if len(files) == len(paths) else 2


def _record_event() -> int:
    try:
        files = files_in_use(sys.stdin.buffer.read())
        if files and load_settings().frecency:
            record_paths(files, wait=_HOOK_WAIT_SECONDS)
    except (SurefindError, OSError) as error:
        return fail(error, 1)  # to an agent, 2 means that the tool call must be blocked
    return 0


def history(action: str, directory: str | None, as_json: bool) -> int:
    if directory == "" or os.path.isfile(directory or ""):
        raise UsageError(f"{directory!r} is not a directory")
    if action == "clear":
        cleared = clear_history(directory)
        message = f"Forgot {cleared} file{'s' * (cleared != 1)}."
        print(json.dumps({"cleared": cleared}) if as_json else message)
        return 0
    entries = list_history(directory)
    if as_json:
        print(json.dumps({"files": [entry.to_dict() for entry in entries]}))
    elif entries:
        sys.stdout.buffer.writelines(map(_row, entries))
    else:
        print("No files are recorded.", file=sys.stderr)
    return 0


def _row(entry: HistoryEntry) -> bytes:
    path = entry.path if entry.path.isprintable() else json.dumps(entry.path)
    return os.fsencode(f"{entry.score:8.4f}  {format_time(entry.used_at)}  {path}\n")
