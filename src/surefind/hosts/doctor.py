"""Checking each host's installation, since a host says little about a server that fails."""

import os
import subprocess
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE

from ..config.editing import naming
from ..errors import ConfigError, SurefindError
from ..service.usage import describe_use
from ..service.wire import frame
from .catalog import HOSTS
from .host import Host
from .programs import ripgrep_version

_WAIT_SECONDS = 30


def check() -> list[tuple[bool, str]]:
    """One finding for each host that has surefind. Not using one is no fault."""
    findings = []
    for name, describe in HOSTS.items():
        try:
            with_rg = describe(False).rg.is_installed()
            host = describe(with_rg)
            if host.is_mentioned() and (state := _state(host, with_rg)):
                findings.append((True, f"{name}: {state}"))
        except (SurefindError, OSError) as error:
            findings.append((False, f"{name}: {error}"))
    return findings or [(True, "surefind is installed in none")]


def _state(host: Host, with_rg: bool) -> str | None:
    with naming(host.settings.path):
        document = host.settings.document()
        command, fields = host.server.command(document), document.get(host.server.keys) or {}
    if not host.uninstall():
        return "set up by hand, and not checked" if fields else None
    if fields.get("enabled") is False or fields.get("disabled") is True:
        return "the server is turned off"
    update = f"run `surefind install {host.name}`"
    is_outdated = not host.record.exists()
    pending = host.install(with_rg)
    if pending and not (is_outdated and command[:1] == host.server.launch[:1]):
        raise ConfigError(f"incomplete or out of date; {update} to {pending[-1].description}")
    if host.server_advice():
        state = "the server is your own and was not tried"
    else:
        _check_server([word.replace("${workspaceFolder}", ".") for word in command])
        state = "the server answers"
    if with_rg:
        _check_rg(host)
    state += f", and {'the hook and surefind-rg are' if with_rg else 'the hook is'} in place"
    if is_outdated:
        return f"installed by an earlier release: {state}; {update} to update it"
    return f"installed, and {describe_use(host.name)}: {state}"


def _check_server(command: list[str]) -> None:
    """Start it as the host does, with any flags that the user added, and greet it."""
    client = {"name": "surefind doctor", "version": "1"}
    params = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    with tempfile.TemporaryFile() as log:
        with subprocess.Popen(
            command, bufsize=0, stdin=PIPE, stdout=PIPE, stderr=log, cwd=Path.home()
        ) as server:
            assert server.stdin and server.stdout
            (timer := threading.Timer(_WAIT_SECONDS, server.kill)).start()
            with suppress(OSError):  # it has already exited
                server.stdin.write(frame(id=1, method="initialize", params=params))
            answer = server.stdout.readline()
            server.communicate()
            timer.cancel()
        if b'"serverInfo"' not in answer:
            log.seek(0)
            said = (answer or log.read()).decode(errors="replace").strip().rpartition("\n")[2]
            raise ConfigError(f"the server does not answer: {said or 'it says nothing'}")


def _check_rg(host: Host) -> None:
    # It then takes itself for a nested run: it asks no service, and so is not counted as a use.
    variables = {"PATH": os.pathsep.join(host.rg_search_path()), "SUREFIND_RG_TRIED": os.devnull}
    if reason := host.why_rg_gains_nothing(ripgrep_version(host.rg.path, variables)):
        raise ConfigError(f"{reason}. To drop it, uninstall, and install without --rg")
