"""What each host keeps from its model, read from the host's own settings. docs/mcp.md lists them.

What a host would ask the user about counts as denied.
"""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import reduce
from glob import glob
from typing import Any

from ..access import Rules
from ..config import jsonc
from ..config.sources import merge
from ..errors import ConfigError
from ..git.files import read_optional
from ..git.layout import in_main_worktree
from ..service.roots import repository
from ..system import PLATFORM, WINDOWS
from ..system.paths import relative_to, with_slashes

# Each folder of the project, with where it is in every worktree.
Copies = Mapping[str, Sequence[str]]

_IGNORE_FILES = {"gemini": ".geminiignore", "cursor": ".cursorignore"}
_GEMINI_DEFAULTS = (".git", "gha-creds-*.json", ".env", ".env.*")
_GEMINI_SAMPLES = ("!.env.example", "!.env.sample", "!.env.template", "!.env.dist")
_CLAUDE_RULE = re.compile(r"\s*Read(?:\((.*)\))?\s*", re.DOTALL)
# Where an administrator's settings are: Claude Code's, and opencode's.
_CLAUDE_MANAGED, _OPENCODE_MANAGED = {
    "darwin": ("/Library/Application Support/ClaudeCode", "/Library/Application Support/opencode"),
    "win32": (r"C:\Program Files\ClaudeCode", r"C:\ProgramData\opencode"),
}.get(PLATFORM, ("/etc/claude-code", "/etc/opencode"))
_OPENCODE_NAMES = ("opencode.json", "opencode.jsonc")
_OPENCODE_DEFAULTS = ("*.env", "*.env.*", "!*.env.example")


def host_rules(hosts: Sequence[str], project: Copies) -> tuple[list[Rules], list[str]]:
    """The rules of the host that has any of these names, and more folders that it reads unasked."""
    names = " ".join(hosts).lower()
    rules: list[Rules] = []
    reach = []
    try:
        for folder, copies in project.items():
            for name in (name for host, name in _IGNORE_FILES.items() if host in names):
                lines = _text(os.path.join(folder, name)).splitlines()
                patterns = tuple(line.strip() for line in lines if line.strip()[:1] not in "#")
                rules += [Rules(name, copy, patterns) for copy in copies]
            if "gemini" in names:
                defaults = _GEMINI_DEFAULTS + _GEMINI_SAMPLES
                rules += [Rules("Gemini CLI itself", copy, defaults) for copy in copies]
            if "claude-code" in names:
                rules += _claude_code(folder, copies)
            if "opencode" in names:
                top = repository(folder) or folder
                depth = len(folder) - len(top)
                reach += (tops := [copy[: len(copy) - depth] for copy in copies])
                rules += _opencode(folder, tops)
    except (AttributeError, KeyError, TypeError):
        raise ConfigError("the host's permissions have a form that surefind cannot read") from None
    return rules, reach


def _claude_code(folder: str, copies: Sequence[str]) -> Iterator[Rules]:
    home = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")
    top = repository(folder) or folder
    # Each file, with the folders that a pattern's single leading slash stands for.
    files = {os.path.join(home, "settings.json"): [home]}
    for place in (in_main_worktree(top), top, folder):
        for name in ("settings.json", "settings.local.json"):
            files[os.path.join(place, ".claude", name)] = [place, *copies]
    for path in glob(f"{_CLAUDE_MANAGED}/managed-settings*/*.json"):
        files[path] = [*copies]
    files[os.path.join(_CLAUDE_MANAGED, "managed-settings.json")] = [*copies]
    for path, own_folders in files.items():
        permissions = _json(path).get("permissions") or {}
        for kind in ("deny", "ask"):
            by_folder: dict[str, list[str]] = {}
            for rule in filter(None, map(_CLAUDE_RULE.fullmatch, permissions.get(kind, ()))):
                bases, pattern = _claude_pattern(rule[1] or "//**", own_folders, copies)
                for base in dict.fromkeys(bases):
                    by_folder.setdefault(base, []).append(pattern.removesuffix("/**") or "/*")
            yield from (Rules(path, base, tuple(listed)) for base, listed in by_folder.items())


def _claude_pattern(
    written: str, own_folders: Sequence[str], copies: Sequence[str]
) -> tuple[Sequence[str], str]:
    """The folders that a pattern starts at, and the rest of it."""
    pattern = re.sub(r"\\([()])", r"\1", written)
    if WINDOWS and (drive := re.match(r"//(\w)/", pattern)):  # it writes C: as /c
        return [""], f"{drive[1].upper()}:/{pattern[drive.end() :]}"
    if pattern.startswith("//"):
        return [""], pattern[1:]
    if pattern.startswith("~/"):
        return [os.path.expanduser("~")], pattern[1:]
    return own_folders if pattern.startswith("/") else copies, pattern.removeprefix("./")


def _opencode(folder: str, tops: Sequence[str]) -> Iterator[Rules]:
    """Its patterns for `read` start at the top of the work tree, and the last that fits decides."""
    inside, outside = list(_OPENCODE_DEFAULTS), []
    for action, resource, effect in _opencode_permissions(folder, tops[0]):
        pattern = re.sub(r"^(~|\$HOME)(?=/|$)", lambda _: os.path.expanduser("~"), resource)
        line = ("!" if effect == "allow" else "") + with_slashes(pattern)
        if fnmatchcase("read", action):
            inside.append(line)
        # Its `*` is the default that `allowedPaths` is there to lift.
        if action == "external_directory" and pattern != "*":
            outside.append(line)
    source = "opencode's permissions"
    yield from (Rules(source, top, tuple(inside), "wildcard") for top in tops)
    anywhere = [line for line in inside if line.lstrip("!")[:1] == "*"]
    not_here = [f"!{with_slashes(top)}/*" for top in tops]
    for lines in filter(None, (anywhere, outside)):
        yield Rules(source, "", (*lines, *not_here), "wildcard")


def _opencode_permissions(folder: str, top: str) -> Iterator[tuple[str, str, str]]:
    """Each rule's action, resource and effect, in order, from version 1's form and version 2's."""
    variable = os.environ.get
    user = os.path.join(variable("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "opencode")
    steps = (relative_to(top, folder) or "").split("/")
    way_down = [os.path.join(top, *steps[:depth]) for depth in range(len(steps) + 1)]
    later = [os.path.join(it, ".opencode") for it in [*way_down[::-1], os.path.expanduser("~")]]

    def within(*folders: str | None) -> list[dict[str, Any]]:
        return [_json(os.path.join(it, name)) for it in folders if it for name in _OPENCODE_NAMES]

    layers = [_json(os.path.join(user, "config.json")), *within(user)]
    layers += [_json(variable("OPENCODE_CONFIG", "")), *within(*way_down, *later)]
    layers += within(variable("OPENCODE_CONFIG_DIR"))
    layers += [_json("OPENCODE_CONFIG_CONTENT", variable("OPENCODE_CONFIG_CONTENT", ""))]
    layers += within(_OPENCODE_MANAGED)
    layers += [{"permission": _json("OPENCODE_PERMISSION", variable("OPENCODE_PERMISSION", ""))}]
    merged = reduce(merge, layers)  # a key's first place decides which rule comes last
    agent = merged.get("agent", {}).get(merged.get("default_agent", "build"), {})
    for table in (merged.get("permission", {}), agent.get("permission", {})):
        for action, effects in _by_pattern(table).items():
            yield from ((action, *rule) for rule in _by_pattern(effects).items())
    for rule in (rule for layer in layers for rule in layer.get("permissions", ())):
        yield rule["action"], rule["resource"], rule["effect"]


def _by_pattern(value: Any) -> Any:
    return {"*": value} if isinstance(value, str) else value


def _json(source: str, text: str | None = None) -> dict[str, Any]:
    text = _text(source) if text is None else text
    try:
        return jsonc.load(text) if text else {}
    except ValueError as error:
        raise ConfigError(f"the host's rules in {source} cannot be read: {error}") from None


def _text(path: str) -> str:
    """Rules that cannot be read stop the search, since going on would ignore them."""
    try:
        return read_optional(path).decode("utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise ConfigError(f"the host's rules in {path} cannot be read: {error}") from None
