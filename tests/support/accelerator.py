"""Running `surefind-rg` and the real ripgrep, and comparing what they print."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import NamedTuple

from support import RIPGREP

SUREFIND_RG = shutil.which("surefind-rg", path=sysconfig.get_path("scripts"))
PEERS = Path(sys.prefix, "peers")  # which `make test-peers` fills
RIPGREPS = {
    version: RIPGREP if version == "15.0" else str(PEERS / f"rg-{version}")
    for version in ("13.0", "14.1", "15.0", "15.2", "16.0")
}


class Run(NamedTuple):
    stdout: bytes
    stderr: bytes
    status: int
    log: str  # the line of SUREFIND_RG_LOG


def run(program, arguments, cwd, env=None, prefix=(), **streams):
    if "input" not in streams:
        streams.setdefault("stdin", subprocess.DEVNULL)
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    with tempfile.TemporaryDirectory() as directory:
        log = Path(directory, "log")
        log.touch()
        ours = {"SUREFIND_RIPGREP": RIPGREP, "SUREFIND_RG_WAIT": "1", "SUREFIND_RG_LOG": str(log)}
        environment = os.environ | {"RIPGREP_CONFIG_PATH": ""} | ours | (env or {})
        done = subprocess.run([*prefix, program, *arguments], cwd=cwd, env=environment, **streams)
        return Run(done.stdout, done.stderr, done.returncode, log.read_text("utf-8").strip())


def comparable(done, in_order):
    """All that a run shows, but for timings and, unless `in_order`, the order of files."""
    lines = [_without_timings(line) for line in (done.stdout or b"").split(b"\n")]
    if not in_order:
        # With --null, one line can hold the names of many files.
        lines = sorted(part for line in lines for part in line.split(b"\0"))
    # Of several conflicts between flags, ripgrep 13 names one at random.
    errors = re.sub(rb"The argument .* cannot be used with .*", b"a conflict", done.stderr)
    return lines, sorted(errors.splitlines()), done.status


def agree(arguments, cwd, in_order=False, ripgrep=RIPGREP, env=None, **options):
    """Check that both programs answer alike, and return the run of `surefind-rg`."""
    env = {"SUREFIND_RIPGREP": str(ripgrep)} | (env or {})
    ours, theirs = (run(it, arguments, cwd, env, **options) for it in (SUREFIND_RG, ripgrep))
    shown, expected = comparable(ours, in_order), comparable(theirs, in_order)
    assert shown == expected, (arguments, ours.log)
    return ours


def _without_timings(line):
    if re.match(rb"[\d.]+ seconds", line):
        return b""
    if not line.startswith(b'{"') or b'"elapsed"' not in line:
        return line
    record = json.loads(line)
    record["data"].pop("elapsed_total", None)
    del record["data"]["stats"]["elapsed"]
    return json.dumps(record).encode()
