"""`surefind record` and `surefind history`: the files that are in use."""

import argparse
import json
import os
import sys
import time

from ..config.sources import load_settings
from ..errors import SurefindError
from ..frecency import HistoryEntry, clear_history, list_history, record_paths
from ..hosts.events import files_in_use

# An agent waits for its hooks.
_HOOK_WAIT_SECONDS = 1.0


def record(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="surefind record",
        description="Note that files are in use, so that searches list them first.",
    )
    parser.add_argument("paths", nargs="*", metavar="PATH")
    parser.add_argument(
        "--hook", action="store_true", help="read an agent's tool-use event, as JSON, from stdin"
    )
    args = parser.parse_args(argv)
    if args.hook == bool(args.paths):
        parser.error("give either paths or --hook")
    return _record_event() if args.hook else _record_named(args.paths)


def _record_named(paths: list[str]) -> int:
    files = []
    for path in paths:
        if os.path.isfile(path):
            files.append(path)
        else:
            problem = "not a file" if os.path.exists(path) else "no such file"
            print(f"surefind: {path}: {problem}", file=sys.stderr)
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
    except SurefindError as error:
        print(f"surefind: {error}", file=sys.stderr)
        return 1  # to an agent, 2 means that the tool call must be blocked
    return 0


def history(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="surefind history", description="List or clear the files recorded as in use."
    )
    parser.add_argument("action", nargs="?", choices=["list", "clear"], default="list")
    parser.add_argument(
        "directory", nargs="?", metavar="DIRECTORY", help="only the files below it (default: all)"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    args = parser.parse_intermixed_args(argv)
    if args.directory == "" or os.path.isfile(args.directory or ""):
        parser.error(f"{args.directory!r} is not a directory")
    if args.action == "clear":
        cleared = clear_history(args.directory)
        message = f"Forgot {cleared} file{'s' * (cleared != 1)}."
        print(json.dumps({"cleared": cleared}) if args.json else message)
        return 0
    entries = list_history(args.directory)
    if args.json:
        print(json.dumps({"files": [entry.to_dict() for entry in entries]}))
    elif entries:
        sys.stdout.buffer.writelines(map(_row, entries))
    else:
        print("No files are recorded.", file=sys.stderr)
    return 0


def _row(entry: HistoryEntry) -> bytes:
    when = time.strftime("%Y-%m-%d %H:%M", time.localtime(entry.used_at))
    path = entry.path if entry.path.isprintable() else json.dumps(entry.path)
    return os.fsencode(f"{entry.score:8.4f}  {when}  {path}\n")
