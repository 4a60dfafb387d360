"""The counts of calls, from each front end to `surefind status` and `surefind doctor`."""

import json
import os
import re
import subprocess
import threading
import time

import pytest
from mcp import Client, StdioServerParameters, types
from support import RIPGREP, commit_all, write
from support.service import SUREFIND, stdio_peer, stops_its_service, surefind  # noqa: F401

from surefind import __version__
from surefind.cli import main
from surefind.config import data_dir
from surefind.hosts.doctor import check
from surefind.hosts.programs import accelerator
from surefind.service import client
from surefind.service.usage import count, read_usage


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def tree(tmp_path):
    return commit_all(write(tmp_path / "my tree", {"a.py": "def secret():\n    pass\n"}))


def calls():
    return {(row.host, row.tool): row.calls for row in read_usage()}


def mcp_client(cwd, *args, **options):
    server = StdioServerParameters(
        command=SUREFIND[0], args=[*SUREFIND[1:], "mcp", *args], cwd=cwd, env=dict(os.environ)
    )
    return Client(server, mode="legacy", **options)


def test_status_shows_the_calls_the_last_use_and_the_median(capsys):
    for seconds in (0.001, 0.02, 700):
        count("codex", "grep", seconds)
    count("../A Host", "glob", 0)
    assert main(["status", "--json"]) == 0
    now = pytest.approx(time.time(), abs=60)
    median = pytest.approx(20, rel=0.04)
    assert json.loads(capsys.readouterr().out)["usage"] == [
        {"host": "a-host", "tool": "glob", "calls": 1, "lastUsed": now, "medianMs": 0.02},
        {"host": "codex", "tool": "grep", "calls": 3, "lastUsed": now, "medianMs": median},
    ]
    assert main(["status"]) == 0
    assert re.search(r"\ncodex +grep +3  [\d-]{10} \d\d:\d\d +20 ms\n", capsys.readouterr().out)


@pytest.mark.unix("appends from two writers can overlap")
def test_writers_at_once_lose_no_call():
    def call_often():
        for _ in range(200):
            count("a", "grep", 0.001)

    writers = [threading.Thread(target=call_often) for _ in range(4)]
    for action in (threading.Thread.start, threading.Thread.join):
        for writer in writers:
            action(writer)
    assert calls() == {("a", "grep"): 800}


def test_commands_are_counted_across_restarts_and_leave_no_query(tree):
    surefind("grep", "secret", cwd=tree)
    client.stop_all()
    surefind("grep", "secret", "--no-service", cwd=tree)
    surefind("def", "secret", cwd=tree, env={"SUREFIND_HOST": "pi"})
    assert calls() == {("shell", "surefind-grep"): 2, ("pi", "surefind-def"): 1}
    assert sum(path.stat().st_size for path in (data_dir() / "usage").iterdir()) == 3


def test_a_store_that_cannot_be_written_fails_no_search(tree):
    write(data_dir(), {"usage": "in the way"})
    done = surefind("grep", "-l", "secret", "--no-service", cwd=tree)
    assert (done.returncode, done.stdout, done.stderr) == (0, "a.py\n", "")
    assert main(["status"]) == 0


def test_surefind_rg_counts_its_narrowed_and_its_passed_runs(tree):
    variables = {"SUREFIND_RIPGREP": RIPGREP, "SUREFIND_RG_WAIT": "1", "SUREFIND_HOST": "pi"}
    for arguments in (["secret", "."], ["--version"]):
        run = [accelerator(), *arguments]
        subprocess.run(run, cwd=tree, env=os.environ | variables, capture_output=True, check=True)
    assert calls() == {("pi", "rg-narrowed"): 1, ("pi", "rg-passed"): 1}


def test_dshs_child_counts_under_dsh(tree):
    with stdio_peer() as peer:
        outline = {"name": "outline", "arguments": {"path": "a.py"}, "version": __version__}
        peer.call("dsh/tool", **outline, cwd=str(tree))
        peer.call("glob", pattern="*", cwd=str(tree))  # as the doctor does
    assert calls() == {("dsh", "outline"): 1}


@pytest.mark.anyio
async def test_the_doctor_tells_installed_from_used(tree, monkeypatch):
    monkeypatch.setattr("surefind.hosts.doctor._check_server", lambda command: None)
    main(["install", "pi"])
    assert "pi: installed, and not used yet:" in check()[0][1]
    async with mcp_client(tree, "--set", "host=pi") as host:
        await host.call_tool("grep", {"pattern": "secret"})
        await host.call_tool("grep", {"pattern": "("})
    assert calls() == {("pi", "grep"): 2}
    assert "pi: installed, and used 2 times, last on 2" in check()[0][1]


@pytest.mark.anyio
@pytest.mark.filterwarnings("ignore:The roots capability")
async def test_a_server_started_in_the_home_as_by_vs_code_asks_for_the_project(tree, private_state):
    folders = [tree / "gone", tree]

    async def list_roots(context):
        return types.ListRootsResult(roots=[types.Root(uri=path.as_uri()) for path in folders])

    name = types.Implementation(name="Visual Studio Code", version="1")
    async with mcp_client(private_state, list_roots_callback=list_roots, client_info=name) as host:
        found = await host.call_tool("grep", {"pattern": "secret"})
        assert (found.structured_content["cwd"], found.structured_content["total"]) == (
            str(tree),
            1,
        )
        folders.clear()
        found = await host.call_tool("glob", {"pattern": "*.py"})
        assert found.is_error and "outside any project" in found.content[0].text
    assert calls() == {("visual-studio-code", "grep"): 1, ("visual-studio-code", "glob"): 1}
