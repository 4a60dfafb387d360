"""How to point each host at the scripted model, and the calls that read, write and run rg there."""

import json
import os
import shutil
import subprocess
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from support import RIPGREP, write

PROMPT = "Look around."
RG = "rg -n needle ."


class Trial(NamedTuple):
    command: list[str]
    environment: dict[str, str]
    steps: list[tuple[str, object]]
    rg_runs: int  # that `surefind-rg` can narrow
    after_install: Callable[[dict[str, str]], None] = lambda environment: None


def as_downloaded(folder):
    """The host would fetch a ripgrep on first use, and there is no network."""
    folder.mkdir(parents=True)
    shutil.copy(RIPGREP, folder / "rg")


def claude_code(home, project, url):
    environment = {
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": "none",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_TELEMETRY": "1",
        "ENABLE_TOOL_SEARCH": "true",  # as with its own API, where tools load on demand
    }
    steps = [
        ("Read", {"file_path": f"{project}/read.txt"}),
        ("Write", {"file_path": f"{project}/written.txt", "content": "new"}),
        ("Bash", {"command": RG}),
    ]
    allowed = ["--allowedTools", "mcp__surefind,Read,Write,Bash(rg *)"]
    mode = ["--permission-mode", "default", "--disallowedTools", "WebFetch,WebSearch"]
    return Trial(["claude", "-p", PROMPT, *allowed, *mode], environment, steps, 1)


def codex(home, project, url, model="gpt-5.5"):
    config = f"""\
model = "{model}"
model_provider = "scripted"
web_search = "disabled"
check_for_update_on_startup = false
analytics.enabled = false
model_providers.scripted = {{ name = "scripted", base_url = "{url}/v1" }}
"""
    write(home, {".codex/config.toml": config})

    def trust_the_hook(environment):
        """What the user does in /hooks."""
        client = {"clientInfo": {"name": "trial", "version": "0"}}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(["codex", "app-server"], env=environment, **pipes) as server:
            for id, (method, params) in enumerate({"initialize": client, "hooks/list": {}}.items()):
                request = {"id": id, "method": method, "params": params}
                print(json.dumps(request), file=server.stdin, flush=True)
                reply = next(r for r in map(json.loads, server.stdout) if r.get("id") == id)
        [hook] = reply["result"]["data"][0]["hooks"]
        with open(home / ".codex/config.toml", "a") as file:
            file.write(f'\n[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n')

    patch = "*** Begin Patch\n*** Add File: written.txt\n+new\n*** End Patch\n"
    in_shell = {"cmd": f"apply_patch <<'EOF'\n{patch}EOF"}
    steps = [
        ("exec_command", {"cmd": "sed -n '1,9p' read.txt"}),
        ("apply_patch", patch) if model.startswith("gpt") else ("exec_command", in_shell),
        ("exec_command", {"cmd": RG}),
    ]
    # The sandbox that it gives a trusted project.
    command = ["codex", "exec", "--sandbox", "workspace-write", PROMPT]
    return Trial(command, {}, steps, 0, trust_the_hook)


def gemini(home, project, url):
    settings = {
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "privacy": {"usageStatisticsEnabled": False},
        "telemetry": {"enabled": False},
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "tools": {
            "allowed": ["mcp_surefind_*", "write_file"],
            "exclude": ["web_fetch", "google_web_search"],
        },
    }
    trusted = {str(project): "TRUST_FOLDER"}
    files = {"settings.json": json.dumps(settings), "trustedFolders.json": json.dumps(trusted)}
    write(home / ".gemini", files)
    steps = [
        ("read_file", {"file_path": "read.txt"}),
        ("write_file", {"file_path": "written.txt", "content": "new"}),
    ]
    environment = {"GEMINI_API_KEY": "none", "GOOGLE_GEMINI_BASE_URL": url}
    return Trial(["gemini", "-m", "gemini-2.5-pro", "-p", PROMPT], environment, steps, 0)


def opencode(home, project, url):
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1", "apiKey": "none"},
        "models": {"m": {}},
    }
    config = {
        "autoupdate": False,
        "share": "disabled",
        "model": "scripted/m",
        "provider": {"scripted": provider},
        "permission": {"webfetch": "deny", "websearch": "deny"},
    }
    as_downloaded(home / ".cache/opencode/bin")
    write(home, {".config/opencode/opencode.jsonc": "// mine\n" + json.dumps(config, indent=2)})
    steps = [
        ("read", {"filePath": "read.txt", "path": "read.txt"}),
        ("write", {"filePath": "written.txt", "path": "written.txt", "content": "new"}),
        ("grep", {"pattern": "needle"}),
        ("bash|shell", {"command": RG, "description": "Search"}),
    ]
    off = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
    environment = {f"OPENCODE_DISABLE_{name}": "1" for name in off} | {"npm_config_offline": "true"}
    # Version 2 would otherwise leave a service running.
    usage = subprocess.run(
        ["opencode", "run", "--help"],
        env=environment | {"HOME": str(home), "PATH": os.environ["PATH"]},
        capture_output=True,
    )
    alone = ["--standalone"] if b"--standalone" in usage.stdout else []
    return Trial(["opencode", "run", *alone, PROMPT], environment, steps, 2)


def pi(home, project, url):
    provider = {"baseUrl": f"{url}/v1", "api": "openai-completions", "apiKey": "none"}
    models = {"providers": {"scripted": provider | {"models": [{"id": "m"}]}}}
    tools = {"defaultTools": ["read", "write", "grep", "bash"]}
    files = {"models.json": json.dumps(models), "settings.json": json.dumps(tools)}
    as_downloaded(write(home / ".pi/agent", files) / "bin")
    steps = [
        ("read", {"path": "read.txt"}),
        ("write", {"path": "written.txt", "content": "new"}),
        ("grep", {"pattern": "needle"}),
        ("bash", {"command": RG}),
    ]
    environment = {"PI_OFFLINE": "1", "PI_TELEMETRY": "0"}
    return Trial(["pi", "--model", "scripted/m", "-p", PROMPT], environment, steps, 2)


TRIALS = {
    "claude-code": claude_code,
    "codex": codex,
    "codex:unknown-model": partial(codex, model="unknown"),  # it then allows less text
    "gemini": gemini,
    "opencode": opencode,
    "pi": pi,
}
