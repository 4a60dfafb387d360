"""Uses an installed surefind as a new user would. It needs nothing but that installation.

Given the path of ripgrep 15, it also has `surefind-rg` narrow a search.
"""

import asyncio
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

from mcp import Client, StdioServerParameters

from surefind import Workspace


def script(name):
    return shutil.which(name, path=sysconfig.get_path("scripts"))


def run(name, *arguments):
    done = subprocess.run([script(name), *arguments], capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


async def over_mcp(*calls):
    server = StdioServerParameters(command=script("surefind"), args=["mcp"], env=dict(os.environ))
    async with Client(server) as client:
        return [(await client.call_tool(*call)).structured_content for call in calls]


def through_dsh_child(plugin, method, params):
    """Starts the child as the plugin does."""
    command = [*json.loads((plugin / "launch.json").read_bytes())["command"], "serve", "--stdio"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        for number, call in enumerate([("initialize", {"protocol": 1}), (method, params)]):
            request = {"jsonrpc": "2.0", "id": number, "method": call[0], "params": call[1]}
            child.stdin.write(json.dumps(request).encode() + b"\n")
            child.stdin.flush()
            reply = json.loads(child.stdout.readline())
            assert "result" in reply, reply
    return reply["result"]


def main(home):
    project, patch = home / "my projét", home / "dsh/profiles/web/cordis.patch.yml"
    for file, text in {project / "a.py": "def needle(): ...\n", patch: "[]\n"}.items():
        file.parent.mkdir(parents=True)
        file.write_text(text)
    (patch.parent / "package.json").write_text("{}")
    os.chdir(project)

    with Workspace(project) as workspace:
        assert workspace.wait_ready()
        assert workspace.grep("needle").total == 1
        assert workspace.status().files == 1
    found = json.loads(run("surefind", "grep", "--json", "needle"))
    assert (found["total"], found["warnings"]) == (1, [])
    assert json.loads(run("surefind", "find", ".", "*.py", "--json"))["matchedCount"] == 1
    assert "VERDICT" in run("find-file", ".", "a.py")
    assert "def needle(): ..." in run("surefind", "def", "needle")
    calls = [("outline", {"path": "a.py"}), ("grep", {"pattern": "needle"})]
    outline, grep = asyncio.run(over_mcp(*calls))
    assert (outline["symbols"][0]["kind"], outline["warnings"]) == ("function", [])
    assert grep["matches"][0]["isDefinition"]
    assert script("surefind-rg")
    for ripgrep in sys.argv[1:]:
        log = home / "runs"
        os.environ.update(SUREFIND_RIPGREP=ripgrep, SUREFIND_RG_WAIT="1", SUREFIND_RG_LOG=str(log))
        assert run("surefind-rg", "-n", "needle", ".").endswith("a.py:1:def needle(): ...\n")
        assert log.read_text().startswith("narrowed")
    run("surefind", "install", "dsh")
    assert (patch.parent / "surefind-plugin/index.js").exists()
    call = {"name": "definition", "arguments": {"name": "needle"}, "cwd": str(project)}
    package = json.loads((patch.parent / "surefind-plugin/package.json").read_bytes())
    call["version"] = package["version"]
    answer = through_dsh_child(patch.parent / "surefind-plugin", "dsh/tool", call)
    assert "def needle(): ..." in json.dumps(answer), answer
    run("surefind", "doctor")
    run("surefind", "uninstall", "dsh")
    assert patch.read_text() == "[]\n"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        os.environ.update(SUREFIND_HOME=f"{directory}/state", DSH_HOME=f"{directory}/dsh")
        try:
            main(Path(directory))
        finally:
            os.chdir(Path(directory).parent)
            run("surefind", "stop")
    print("surefind works on Python", sys.version.split()[0])
