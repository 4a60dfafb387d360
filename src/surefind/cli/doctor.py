"""`surefind doctor`: try each part of the installation, and say what is wrong."""

import json
import os
import tempfile
from pathlib import Path

from ..config import Config, data_dir
from ..config.sources import config_path, load_settings
from ..errors import EngineError
from ..hosts.doctor import check as check_hosts
from ..hosts.doctor import check_dsh, finding
from ..output.terminal import escape
from ..service.client import ConfinedError, request
from ..service.transport.address import log_path
from ..workspace import Workspace


def doctor(as_json: bool, dsh_home: str | None) -> int:
    parts = {"settings": _settings, "engine": _engine, "state": _state, "service": _service}
    findings = [(name, *finding(check)) for name, check in parts.items()]
    findings += [("dsh", *it) for it in check_dsh(dsh_home)]
    findings += [("hosts", *it) for it in check_hosts()]
    healthy = all(ok for _, ok, _ in findings)
    if as_json:
        checks = [{"name": name, "ok": ok, "message": said} for name, ok, said in findings]
        print(json.dumps({"ok": healthy, "checks": checks}))
    else:
        for name, ok, said in findings:
            print(f"{'ok' if ok else 'FAILED':7}{name}: {escape(said)}")
    return 0 if healthy else 1


def _settings() -> str:
    indexing = "" if load_settings().enabled else "; the index is turned off"
    path = config_path()
    return f"{'read from' if os.path.exists(path) else 'no file at'} {path}{indexing}"


def _engine() -> str:
    with tempfile.TemporaryDirectory() as root:
        Path(root, "probe.txt").write_text("needle\n")
        with Workspace(root, Config(frecency=False)) as workspace:
            workspace.wait_ready(10)
            result = workspace.grep("needle", no_ignore=True)
            if result.total != 1 or result.engine == "ripgrep":
                raise EngineError("; ".join(result.warnings) or "a trial search missed its match")
            return f"the kernel answers, kept fresh by {workspace.status().freshness}"


def _state() -> str:
    directory = data_dir()
    try:
        directory.mkdir(0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=directory, buffering=0) as probe:
            probe.write(b"probe")
    except OSError as error:
        raise OSError(f"{directory}: {error.strerror}, so no history is kept") from None
    return f"{directory} is writable"


def _service() -> str:
    try:
        return f"process {request('status', {})['pid']} answers; its log is {log_path()}"
    except ConfinedError as error:
        return f"{error}, so each command searches by itself"
