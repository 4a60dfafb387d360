"""What each host needs, and where it keeps it. docs/hosts.md has the same as tables."""

import json
import os
import shlex
import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from platformdirs import user_config_path

from ..system import WINDOWS
from .accelerator import Accelerator
from .document import Document
from .entries import Entry, Hook, Server, Value
from .host import Host
from .parts import Script, Settings
from .programs import RG, has_bash, launch, shell_line

# Left alone, Claude Code, Codex, opencode 2 and pi hide a server's tools until the model looks for
# them. `alwaysLoad`, `omit_tools_from`, `codemode` and `exposure` below turn that off.
_SERVER = ("mcpServers", "surefind")
_RECORD = ["record", "--hook"]
_RUNS_RECORD = r"""surefind(\.exe|\.js)?['"]? record --hook"""
_PLUGINS = Path(__file__).with_name("plugins")
_ALLOW = "allow the surefind tools when it first asks"
_SANDBOXED = "the service answers no command inside a sandbox, and"

# For the hosts that cut a tool's text, a little under their limits.
MAX_TEXT_BYTES = {"codex": 10_000, "gemini": 38_000, "pi": 18_000, "vscode": 8_000}


def _claude_code(with_rg: bool) -> Host:
    home = _folder("CLAUDE_CONFIG_DIR", ".claude")
    state = _folder("CLAUDE_CONFIG_DIR", "") / ".claude.json"
    settings = home / "settings.json"
    bash = has_bash()
    obstacle = "" if bash else "it needs the Bash tool, which needs Git for Windows"
    if _setting(settings, ("sandbox", "enabled")) is True:
        obstacle = f"{_SANDBOXED} {settings} turns Claude Code's on"
    note = "`rg` in its Bash tool is surefind-rg; its built-in grep and find are not"
    rg = Accelerator(home / "surefind" / RG, with_rg, note, obstacle)
    # Named, so that the quoting stays right if Git Bash is installed later.
    shell = {} if bash else {"shell": "powershell"}
    matcher = {"matcher": "Read|Edit|Write|NotebookEdit"}
    hooks = [_recorder("PostToolUse", shell, matcher, powershell=not bash)]
    scripts = [_path_script("claude-code", rg)] if with_rg and bash else []
    for script in scripts:
        # Cursor and VS Code run these hooks too, without the variable.
        command = f'cat {shlex.quote(script.path.as_posix())} >> "${{CLAUDE_ENV_FILE:-/dev/null}}"'
        handler = {"type": "command", "command": command}
        hooks.append(Hook("SessionStart", handler, r"/surefind/path\.sh", {}))
    server = _server("claude-code", _SERVER, {"type": "stdio", "alwaysLoad": True})
    others = [*scripts, Settings(settings, hooks)]
    to_do, lock = f"{_ALLOW}, or add mcp__surefind in /permissions", Path(f"{state}.lock")
    return Host("claude-code", home, Settings(state, [server]), others, rg, to_do, lock)


def _codex(with_rg: bool) -> Host:
    home = _folder("CODEX_HOME", ".codex")
    config = home / "config.toml"
    is_open = _setting(config, ("sandbox_mode",)) == "danger-full-access"
    obstacle = "" if is_open else f"{_SANDBOXED} Codex runs its shell in one"
    note = "where its shell is bash, `rg` there is surefind-rg"
    rg = Accelerator(home / "surefind" / RG, with_rg, note, obstacle, _codex_ripgrep_folder())
    # Codex withholds these from a server, which would then miss the service and the history.
    passed = ["SUREFIND_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR"]
    fields: dict[str, object] = {"env_vars": passed, "omit_tools_from": ["deferred"]}
    # A profile of permissions can deny reads, and the server does not know its rules.
    anywhere = not _setting(config, ("default_permissions",))
    server = _server("codex", ("mcp_servers", "surefind"), fields, anywhere=anywhere)
    entries: list[Entry] = [server]
    scripts = [_path_script("codex", rg)] if with_rg else []
    for script in scripts:
        # Its own setting for PATH could only replace the whole of it.
        entries.append(Value(("shell_environment_policy", "set", "BASH_ENV"), str(script.path)))
    hook = _recorder("PostToolUse", group={"matcher": "Bash|apply_patch"})
    others = [*scripts, Settings(home / "hooks.json", [hook])]
    to_do = "type /hooks there and trust surefind's hook, which it skips until then"
    return Host("codex", home, Settings(config, entries), others, rg, to_do)


def _cursor(with_rg: bool) -> Host:
    home = Path.home() / ".cursor"
    server = _server("cursor", _SERVER, {"type": "stdio"}, ("--cwd", "${workspaceFolder}"))
    hook = _recorder("postToolUse", {"matcher": "Read|Write"})
    hooks = Settings(home / "hooks.json", [replace(hook, version=1)])
    rg = _for_terminal(home, with_rg, f"{_SANDBOXED} Cursor runs its shell in one by default")
    return Host("cursor", home, Settings(home / "mcp.json", [server]), [hooks], rg, _ALLOW)


def _gemini(with_rg: bool) -> Host:
    home = _folder("GEMINI_CLI_HOME", "") / ".gemini"
    matcher = {"matcher": "^(read_file|write_file|replace)$"}
    hook = _recorder("AfterTool", {"name": "surefind"}, matcher)
    obstacle = "Gemini CLI rejects an `rg` outside the system's folders, and then uses grep"
    rg = Accelerator(home / "surefind" / RG, with_rg, obstacle=obstacle)
    settings = Settings(home / "settings.json", [_server("gemini", _SERVER, {}), hook])
    to_do = f"trust the project's folder, and {_ALLOW}; "
    to_do += "for `gemini -p`, add mcp_surefind_* to tools.allowed"
    return Host("gemini", home, settings, [], rg, to_do)


def _opencode(with_rg: bool) -> Host:
    home = _folder("XDG_CONFIG_HOME", ".config") / "opencode"
    downloads = _folder("XDG_CACHE_HOME", ".cache") / "opencode" / "bin"
    note = "its grep and glob, and `rg` in its shell, run surefind-rg"
    rg = Accelerator(home / "surefind" / RG, with_rg, note, last=downloads)
    plugin = _plugin("opencode", home / "plugins", [rg.path.parent, downloads] if with_rg else None)
    # It reads both files. Version 2 lists servers one level down, and reads the older form too.
    paths = [home / "opencode.jsonc", home / "opencode.json"]
    places = [("mcp", "surefind"), ("mcp", "servers", "surefind")]
    present = ((path, keys) for path in paths for keys in places if _setting(path, keys))
    path, keys = next(present, (next(filter(Path.exists, paths), paths[1]), None))
    keys = keys or places[_setting(path, ("mcp", "servers")) is not None]
    server = _server("opencode", keys, {"type": "local", "codemode": False}, one_list=True)
    return Host("opencode", home, Settings(path, [server]), [plugin], rg)


def _pi(with_rg: bool) -> Host:
    home = _folder("PI_CODING_AGENT_DIR", ".pi/agent")
    note = "its grep, and `rg` in its shell, run surefind-rg"
    rg = Accelerator(home / "bin" / RG, with_rg, note, last=home / "bin")  # it comes before PATH
    folders = [rg.path.parent, rg.aside.parent] if with_rg else None
    server = _server("pi", _SERVER, {"exposure": "direct"}, anywhere=True)
    plugin = _plugin("pi", home / "extensions", folders)
    return Host("pi", home, Settings(home / "mcp.json", [server]), [plugin], rg)


def _vscode(with_rg: bool) -> Host:
    home = user_config_path("Code", appauthor=False, roaming=True) / "User"
    # `--cwd ${workspaceFolder}` would keep a user-level server from starting. The server asks
    # VS Code for the project instead.
    server = _server("vscode", ("servers", "surefind"), {"type": "stdio"})
    hooks = Settings(Path.home() / ".copilot/hooks/surefind.json", [_recorder("PostToolUse")])
    rg = _for_terminal(home, with_rg)
    return Host("vscode", home, Settings(home / "mcp.json", [server]), [hooks], rg, _ALLOW)


# Each describes the host's installation, with or without `--rg`.
HOSTS: dict[str, Callable[[bool], Host]] = {
    "claude-code": _claude_code,
    "codex": _codex,
    "cursor": _cursor,
    "gemini": _gemini,
    "opencode": _opencode,
    "pi": _pi,
    "vscode": _vscode,
}
NAMES = ["dsh", *HOSTS]
ALIASES = {"claude": "claude-code", "gemini-cli": "gemini", "code": "vscode", "vs-code": "vscode"}


def _folder(variable: str, below_home: str) -> Path:
    named = os.environ.get(variable, "").strip()
    return Path(os.path.expanduser(named)).absolute() if named else Path.home() / below_home


def _setting(path: Path, keys: tuple[str, ...]) -> object:
    try:
        return Document(path, path.read_bytes().decode()).get(keys)
    except (OSError, ValueError):
        return None  # reported when the file is to be changed


def _server(
    host: str,
    keys: tuple[str, ...],
    fields: dict[str, object],
    *flags: tuple[str, str],
    one_list: bool = False,
    anywhere: bool = False,
) -> Server:
    """`anywhere` is for a host whose own tools read any path without asking."""
    limit = [("--set", f"maxTextBytes={MAX_TEXT_BYTES[host]}")] if host in MAX_TEXT_BYTES else []
    reach = [("--set", "allowedPaths=/")] if anywhere else []
    settings = [*reach, ("--set", f"host={host}"), *limit]
    return Server(keys, launch(), [*settings, *flags], fields, one_list)


def _recorder(
    event: str,
    fields: dict[str, str] | None = None,
    group: dict[str, str] | None = None,
    powershell: bool = WINDOWS,
) -> Hook:
    handler = {"type": "command", "command": shell_line([*launch(), *_RECORD], powershell)}
    return Hook(event, handler | (fields or {}), _RUNS_RECORD, group)


def _codex_ripgrep_folder() -> Path | None:
    """In its npm package, or beside a program that was installed another way."""
    if not (program := shutil.which("codex")):
        return None
    package = Path(program).resolve().parent.parent
    roots = [package, package.parent, Path(program).parent / "node_modules/@openai/codex"]
    vendored = "codex-*/vendor/*/codex-path"
    patterns = ["codex-path", vendored, f"node_modules/@openai/{vendored}"]
    return next((found for root in roots for glob in patterns for found in root.glob(glob)), None)


def _path_script(host: str, rg: Accelerator) -> Script:
    folder = shlex.quote(rg.path.parent.as_posix())
    if WINDOWS:
        folder = f'"$(cygpath {folder})"'
    body = f'export PATH={folder}:"$PATH" SUREFIND_HOST={host}\n'
    return Script(rg.path.with_name("path.sh"), "#", body)


def _plugin(host: str, folder: Path, around_path: list[Path] | None) -> Script:
    constants = {"HOST": host, "RECORD": [*launch(), *_RECORD], "AROUND_PATH": around_path}
    lines = [f"const {name} = {json.dumps(it, default=str)};\n" for name, it in constants.items()]
    sources = [(_PLUGINS / f"{name}.js").read_text("utf-8") for name in ("common", host)]
    return Script(folder / "surefind.js", "//", "\n".join(["".join(lines), *sources]))


def _for_terminal(home: Path, with_rg: bool, obstacle: str = "") -> Accelerator:
    note = (
        "its search tool cannot be given another ripgrep; for `rg` in its terminal to be "
        f"surefind-rg, put {home / 'surefind'} first on PATH in that terminal's settings"
    )
    return Accelerator(home / "surefind" / RG, with_rg, note, obstacle)
