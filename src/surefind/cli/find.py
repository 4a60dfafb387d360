"""`surefind find`, also installed as `find-file`. It runs in process and needs no service."""

import json
import os
import sys
from typing import Any

from .. import cli
from ..config.sources import load_settings
from ..errors import PathError
from ..findfile import FindProgress, find_file, render_find
from ..findfile.text import find_verdict, literal_note
from ..output.escaping import safe_path

_PROGRESS_AFTER_MS = 500
_PROGRESS_WIDTH = 56  # enough for a billion folders, and within a narrow terminal
_NAME_BYTES = sys.getfilesystemencodeerrors()


def main() -> int:
    return cli.main(["find", *sys.argv[1:]])


def find(as_json: bool = False, quiet: bool = False, **options: Any) -> int:
    options = load_settings().find_file.given() | options
    has_progress = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
    try:
        result = find_file(**options, progress=_show if has_progress else None)
    except PathError as error:
        return cli.fail(error, 1)
    finally:
        if has_progress:
            _overwrite_line("")
    if as_json:
        lines = [json.dumps(result.to_dict())]
    elif not quiet:
        lines = [render_find(result, max_bytes=None)]
    else:
        # A pipe gets each name's own bytes.
        lines = list(map(safe_path, result.matches)) if sys.stdout.isatty() else result.matches
    sys.stdout.buffer.write("".join(f"{line}\n" for line in lines).encode(errors=_NAME_BYTES))
    sys.stdout.buffer.flush()
    if quiet and (not result.complete or result.symlink_matches or literal_note(result)):
        print(find_verdict(result), file=sys.stderr)
    return 0


def _show(progress: FindProgress) -> None:
    if progress.elapsed_ms >= _PROGRESS_AFTER_MS:
        counts = f"{progress.dirs_walked:,} dirs walked, {progress.matched_count} match(es)"
        _overwrite_line(f"{counts}, {progress.elapsed_ms // 1000} s")


def _overwrite_line(text: str) -> None:
    print(text.ljust(_PROGRESS_WIDTH), end="\r", file=sys.stderr, flush=True)
