"""Checking each installation, since a host says little about a server or plugin that fails."""

import json
import subprocess
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE
from typing import Any

from ..dsh.profile import PLUGIN
from ..errors import ConfigError, PathError, SurefindError
from ..service import PROTOCOL
from ..service.usage import describe_use
from ..service.wire import frame
from ..validation import naming, unknown
from .catalog import HOSTS
from .dsh import BUNDLE, Profile, dsh_home, profiles
from .host import Host
from .patch import SCRIPT, row_fields
from .programs import launch

_WAIT_SECONDS = 30
_KINDS: dict[str, Callable[[Any], object]] = {
    "true or false": lambda value: isinstance(value, bool),
    "an integer": lambda value: type(value) is int,
    "a positive integer": lambda value: type(value) is int and 0 < value < 2**31,
    "a list of strings": lambda value: (
        isinstance(value, list) and value and all(isinstance(word, str) for word in value)
    ),
}


def check() -> list[tuple[bool, str]]:
    """One finding for each host that has surefind. Not using one is no fault."""
    findings = {name: finding(_server_state, name) for name in HOSTS}
    return _labelled(findings) or [(True, "surefind is installed in none")]


def check_dsh(named_home: str | None = None) -> list[tuple[bool, str]]:
    """One finding for each profile."""
    try:
        found = profiles(home := dsh_home(named_home))
    except PathError:
        return [(named_home is None, f"no profile in {home}")]
    return _labelled({f"profile {it.folder.name}": finding(_plugin_state, it) for it in found})


def finding(state: Callable[..., str], *subject: object) -> tuple[bool, str]:
    """Whether a check passed, and what it said."""
    try:
        return True, state(*subject)
    except (SurefindError, OSError, ImportError) as error:
        return False, str(error)


def _labelled(findings: dict[str, tuple[bool, str]]) -> list[tuple[bool, str]]:
    return [(ok, f"{label}: {said}") for label, (ok, said) in findings.items() if said]


def _require_current(host: Host) -> None:
    if pending := [change.description for change in host.install() if change.description]:
        update = f"run `surefind install {host.name.split()[0]}`"
        raise ConfigError(f"incomplete or out of date; {update} to {pending[-1]}")


def _server_state(name: str) -> str:
    rg = HOSTS[name](False).rg
    host = HOSTS[name](bool(rg and rg.is_mentioned()))
    if not (host.server and host.is_mentioned()):
        return ""
    with naming(host.settings.path):
        document = host.settings.document()
        command, fields = host.server.command(document), document.get(host.server.keys) or {}
    if not host.uninstall():
        return "set up by hand, and not checked" if fields else ""
    if fields.get("enabled") is False or fields.get("disabled") is True:
        return "the server is turned off"
    is_users = "server" in host.users_own()
    # What an earlier release wrote for this same program still works.
    is_older = not is_users and command[:1] == host.server.launch[:1]
    is_older = is_older and (not host.record.exists() or command != host.server.words(command))
    if not is_older:
        _require_current(host)
    if not is_users:
        _check_server([word.replace("${workspaceFolder}", ".") for word in command])
    state = "the server is your own and was not tried" if is_users else "the server answers"
    with_rg = host.rg and host.rg.is_wanted
    if host.rg and with_rg and (reason := host.rg.why_no_gain(through=host.rg.path)):
        raise ConfigError(f"{reason}. To drop it, uninstall, and install without --rg")
    state += f", and {'the hook and surefind-rg are' if with_rg else 'the hook is'} in place"
    if is_older:
        return f"installed by an earlier release: {state}; run `surefind install {name}`"
    return f"installed, and {describe_use(name)}: {state}"


def _plugin_state(profile: Profile) -> str:
    with naming(profile.settings.path):
        row = row_fields(profile.settings.document().text)
        config = row.get("config") or {}
        _check_config(config, json.loads((PLUGIN / "config.json").read_bytes()), "config")
    config = {} if config == SCRIPT else config
    if not (profile.has_bundle() or profile.uninstall()):
        return "set up by hand, and not checked" if "name" in row else "the plugin is not installed"
    if row.get("disabled") is True or config.get("enabled") is False:
        return "the plugin is turned off"
    _require_current(profile)
    command, plugin = launch(), PLUGIN
    if profile.has_bundle():
        plugin = profile.folder / "node_modules" / BUNDLE
        packaged = profile.folder.glob(f"node_modules/{BUNDLE}-*/program")
        command = [str(next(packaged, Path()) / "surefind")]
    if SCRIPT in (command := config.get("command", command)):
        return "the plugin is installed; its command is a script, and was not tried"
    with tempfile.TemporaryDirectory() as root:
        hello, search = {"protocol": PROTOCOL}, {"cwd": root, "pattern": "*"}
        child, found = _ask([*command, "serve", "--stdio"], initialize=hello, glob=search)
    if child["version"] != (own := json.loads((plugin / "package.json").read_bytes())["version"]):
        raise ConfigError(f"{command[0]} is surefind {child['version']}, and the plugin is {own}")
    if found["engine"] == "ripgrep":
        raise ConfigError(f"{command[0]} has no kernel, so dsh's own tools answer")
    return f"the plugin is installed, and its child answers; in dsh, {describe_use('dsh')}"


def _check_config(config: object, kinds: dict[str, Any], where: str) -> None:
    """The check that the plugin makes at load, from the same table."""
    if not isinstance(config, dict) and config != SCRIPT:
        raise ConfigError(f"{where} must be a mapping")
    for key, value in config.items() if isinstance(config, dict) else ():
        if key not in kinds:
            raise ConfigError(f"{where}: {unknown('key', str(key), kinds)}")
        if isinstance(kinds[key], dict):
            _check_config(value, kinds[key], key)
        elif value != SCRIPT and not _KINDS[kinds[key]](value):
            raise ConfigError(f"{key} must be {kinds[key]}")


def _check_server(command: list[str]) -> None:
    client = {"name": "surefind doctor", "version": "1"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    _ask(command, initialize=hello)


def _ask(command: list[str], **requests: object) -> list[Any]:
    """Start a program as its host does, and return the result of each request."""
    replies = []
    with (
        tempfile.TemporaryFile() as log,
        subprocess.Popen(command, 0, stdin=PIPE, stdout=PIPE, stderr=log, cwd=Path.home()) as child,
    ):
        assert child.stdin and child.stdout
        (timer := threading.Timer(_WAIT_SECONDS, child.kill)).start()
        for number, (method, params) in enumerate(requests.items()):
            with suppress(OSError):  # it has already exited
                child.stdin.write(frame(id=number, method=method, params=params))
            replies.append(child.stdout.readline())
        child.communicate()
        timer.cancel()
        if not (bad := [reply for reply in replies if b'"result":' not in reply]):
            return [json.loads(reply)["result"] for reply in replies]
        log.seek(0)
        said = (bad[0] or log.read()).decode(errors="replace").strip().rpartition("\n")[2]
        raise ConfigError(f"{command[0]} does not answer: {said or 'it says nothing'}")
