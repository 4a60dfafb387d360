"""`surefind doctor`: try each part of the installation, and say what is wrong."""

import argparse
import json
import os
import tempfile
from collections.abc import Callable
from pathlib import Path

from ..config import Config, data_dir
from ..config.sources import config_path, load_settings
from ..errors import SurefindError
from ..hosts.doctor import check as check_hosts
from ..hosts.doctor import check_dsh
from ..output.terminal import escape
from ..service.client import ConfinedError, request
from ..service.transport.address import log_path
from ..workspace import Workspace

Findings = list[tuple[bool, str]]


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="surefind doctor", description="Check the installation. Exits 1 if a check fails."
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("--dsh-home", metavar="DIR", help="default: DSH_HOME, else ~/.dsh")
    args = parser.parse_args(argv)
    parts: dict[str, Callable[[], Findings]] = {
        "settings": _settings,
        "engine": _engine,
        "state": _state,
        "service": _service,
        "dsh": lambda: check_dsh(args.dsh_home),
        "hosts": check_hosts,
    }
    checks = [
        {"name": name, "ok": ok, "message": message}
        for name, check in parts.items()
        for ok, message in _attempt(check)
    ]
    healthy = all(check["ok"] for check in checks)
    if args.json:
        print(json.dumps({"ok": healthy, "checks": checks}))
    else:
        for check in checks:
            verdict = "ok" if check["ok"] else "FAILED"
            print(f"{verdict:7}{check['name']}: {escape(str(check['message']))}")
    return 0 if healthy else 1


def _attempt(check: Callable[[], Findings]) -> Findings:
    try:
        return check()
    except (SurefindError, OSError, ImportError) as error:
        return [(False, str(error))]


def _settings() -> Findings:
    indexing = "" if load_settings().enabled else "; the index is turned off"
    path = config_path()
    source = f"read from {path}" if os.path.exists(path) else f"no file at {path}"
    return [(True, source + indexing)]


def _engine() -> Findings:
    with tempfile.TemporaryDirectory() as root:
        Path(root, "probe.txt").write_text("needle\n")
        with Workspace(root, Config(frecency=False)) as workspace:
            workspace.wait_ready(10)
            result = workspace.grep("needle", no_ignore=True)
            freshness = workspace.status().freshness
    if result.total != 1 or result.engine == "ripgrep":
        return [(False, "; ".join(result.warnings) or "a trial search missed its match")]
    return [(True, f"the kernel answers, kept fresh by {freshness}")]


def _state() -> Findings:
    directory = data_dir()
    directory.mkdir(0o700, parents=True, exist_ok=True)
    try:
        with tempfile.TemporaryFile(dir=directory, buffering=0) as probe:
            probe.write(b"probe")
    except OSError as error:
        return [(False, f"{directory}: {error.strerror}, so files in use are not remembered")]
    return [(True, f"{directory} is writable")]


def _service() -> Findings:
    try:
        pid = request("status", {})["pid"]
    except ConfinedError as error:
        return [(True, f"{error}, so each command searches by itself")]
    return [(True, f"process {pid} answers; its log is {log_path()}")]
