"""Checking each profile's plugin, since dsh only warns about one that does not load."""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import yaml
from yaml import MappingNode, Node, SequenceNode

from ..config.editing import naming, read
from ..errors import ConfigError, PathError, SurefindError
from ..service import PROTOCOL
from ..service.session import version
from ..service.usage import describe_use
from ..service.wire import frame
from ..validation import unknown
from .patch import ENTRY_POINT, fields, has_row, row_fields
from .profile import BUNDLE, LAUNCH, Profile, dsh_home, find_profiles, plugin_files

_REINSTALL = "run `surefind install dsh`"
_SCRIPT = object()  # a `!!js` expression, whose value only dsh knows
_KINDS = {
    "true or false": lambda value: isinstance(value, bool),
    "an integer": lambda value: type(value) is int,
    "a positive integer": lambda value: type(value) is int and 0 < value < 2**31,
    "a list of strings": lambda value: (
        isinstance(value, list)
        and bool(value)
        and all(isinstance(word, str) or word is _SCRIPT for word in value)
    ),
}


def check(named_home: str | None = None) -> list[tuple[bool, str]]:
    """One finding for each profile. Not using dsh, or the plugin, is no fault."""
    home = dsh_home(named_home)
    try:
        profiles = find_profiles(home)
    except PathError:
        return [(named_home is None, f"no profile in {home}")]
    findings = []
    for profile in profiles:
        try:
            findings.append((True, f"profile {profile.path.name}: {_state(profile)}"))
        except (SurefindError, OSError) as error:
            findings.append((False, f"profile {profile.path.name}: {error}"))
    return findings


def _state(profile: Profile) -> str:
    text = profile.patch_text()
    with naming(profile.patch):
        inserted = has_row(text)
        row = {key: _value(node) for key, node in row_fields(text).items()}
    bundled = profile.has_bundle()
    if inserted and bundled:
        raise ConfigError("the plugin is here twice; run `surefind uninstall dsh`")
    if not inserted and not bundled:
        if (profile.folder / LAUNCH).exists():
            raise ConfigError(f"{profile.patch} does not load the plugin; {_REINSTALL}")
        return "the plugin is not installed"
    if row.get("disabled") is True:
        return "the plugin is turned off"
    config = row.get("config") or {}
    with naming(profile.patch):
        _check_config(config, json.loads(plugin_files()["config.json"]), "config")
    config = {} if config is _SCRIPT else config
    if config.get("enabled") is False:
        return "the plugin is turned off"
    if bundled:
        _check_files(profile.path / "node_modules" / BUNDLE, "add the bundle again")
        command = ["surefind"]
    elif row.get("name") != ENTRY_POINT:
        raise ConfigError(f"{profile.patch}: the row's name must be {ENTRY_POINT}")
    else:
        _check_files(profile.folder, _REINSTALL)
        try:
            command = json.loads((profile.folder / LAUNCH).read_bytes())["command"]
        except (FileNotFoundError, ValueError, KeyError):
            raise ConfigError(f"{profile.folder / LAUNCH} is damaged; {_REINSTALL}") from None
    command = config.get("command", command)
    if command is _SCRIPT or _SCRIPT in command:
        return "the plugin is installed; its command is a script, and was not tried"
    _check_child(command)
    return f"the plugin is installed, and its child answers; in dsh, {describe_use('dsh')}"


def _value(node: Node) -> Any:
    if node.tag.endswith(":js"):
        return _SCRIPT
    if isinstance(node, MappingNode):
        return {key: _value(inner) for key, inner in fields(node).items()}
    if isinstance(node, SequenceNode):
        return list(map(_value, node.value))
    # In dsh's YAML 1.2, unlike PyYAML's, `no` and `off` are strings.
    if node.tag.endswith(":bool") and node.value.lower() not in ("true", "false"):
        return node.value
    try:
        return yaml.SafeLoader("").construct_object(node)
    except yaml.YAMLError:
        raise ConfigError(f"unknown tag {node.tag}") from None


def _check_config(config: object, kinds: dict[str, Any], where: str) -> None:
    """The check that the plugin makes at load, from the same table."""
    if config is _SCRIPT:
        return
    if not isinstance(config, dict):
        raise ConfigError(f"{where} must be a mapping")
    for key, value in config.items():
        if key not in kinds:
            raise ConfigError(f"{where}: {unknown('key', key, kinds)}")
        if isinstance(kinds[key], dict):
            _check_config(value, kinds[key], key)
        elif value is not _SCRIPT and not _KINDS[kinds[key]](value):
            raise ConfigError(f"{key} must be {kinds[key]}")


def _check_files(folder: Path, fix: str) -> None:
    for name, content in plugin_files().items():
        if read(folder / name) != content:
            raise ConfigError(f"{folder / name} is missing or from another version; {fix}")


def _check_child(command: list[str]) -> None:
    """Start the child as the plugin does, and make it search."""
    with tempfile.TemporaryDirectory() as root:
        hello = frame(id=1, method="initialize", params={"protocol": PROTOCOL})
        search = frame(id=2, method="glob", params={"cwd": root, "pattern": "*"})
        try:
            done = subprocess.run(
                [*command, "serve", "--stdio"],
                input=hello + search,
                capture_output=True,
                cwd=Path(root).anchor,
                timeout=30,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise ConfigError(f"the child does not run: {error}; {_REINSTALL}") from None
    try:
        handshake, answer = map(json.loads, done.stdout.splitlines())
    except ValueError:
        said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise ConfigError(f"{command[0]} does not answer: {said}; {_REINSTALL}") from None
    if error_reply := handshake.get("error") or answer.get("error"):
        raise ConfigError(f"the child fails: {error_reply['message']}")
    if (theirs := handshake["result"]["version"]) != version():
        raise ConfigError(f"{command[0]} has surefind {theirs}, not {version()}; {_REINSTALL}")
    if answer["result"]["engine"] == "ripgrep":
        raise ConfigError(f"{command[0]} has no kernel, so dsh's own tools answer")
