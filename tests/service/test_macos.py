"""What macOS does to the service, staged on Linux."""

import asyncio
import os
import socket
import subprocess
import sys
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters
from support import write
from support.accelerator import agree
from support.service import eventually, status, stops_its_service, surefind  # noqa: F401

from surefind.service import call, client
from surefind.system import ipc

# Like macOS's refusals, Landlock's do not show in a process's credentials.
DENIED_SERVICE = """
import sys
from support.sandbox import landlock_alone
from surefind.cli import main
from surefind.service import call
from surefind.service.transport import address, daemon
from surefind.system.ipc.unix_listener import Listener

entry = address.entry_path()
address.entry_path, daemon.opaque_sandbox = lambda: entry, lambda: None
Listener.admits = lambda *_: True
call.PROTECTED = ("private",)
landlock_alone(sys.argv[1])
main(["serve"])
"""


@contextmanager
def denied_service(home):
    """A service that may read everything but `home/private`."""
    (home / "sf").mkdir()
    env = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}
    with subprocess.Popen([sys.executable, "-c", DENIED_SERVICE, home], env=env) as service:
        try:
            assert eventually(status)["pid"] == service.pid
            yield
        finally:
            service.terminate()


async def over_mcp(cwd, calls):
    arguments = ["-m", "surefind", "mcp", "--cwd", str(cwd)]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    async with Client(server) as mcp:
        return [(await mcp.call_tool(*call)).structured_content for call in calls]


@pytest.mark.unix("Linux's sandboxes")
def test_a_caller_searches_by_itself_where_the_service_is_denied(private_state):
    home = write(private_state, dict.fromkeys(["private/app/a", "public/b"], "needle\n"))
    project = home / "private/app"
    with denied_service(home):
        for cwd, path, found in [
            (project, [], ["a"]),
            (home / "public", ["../private/app/a"], ["../private/app/a"]),
            (home, ["-g", "!sf"], ["private/app/a", "public/b"]),
        ]:
            done = surefind("grep", "-l", "needle", *path, cwd=cwd)
            assert (sorted(done.stdout.split()), done.stderr, done.returncode) == (found, "", 0)
        calls = [("grep", {"pattern": "needle"}), ("find_file", {"root": "~", "pattern": "a"})]
        grep, find = asyncio.run(over_mcp(project, calls))
        assert (grep["total"], grep["coverage"]["complete"]) == (1, True)
        assert (find["matches"], find["complete"]) == ([str(project / "a")], True)
        for cwd in (project, home):
            done = agree(["-l", "needle"], cwd)
            assert b"a\n" in done.stdout and done.log.startswith("passed")
        assert client.request("grep", {"cwd": str(home / "public"), "pattern": "needle"})["total"]


def test_the_caller_is_asked_about_a_protected_folder_that_the_service_can_read(
    private_state, monkeypatch
):
    monkeypatch.setattr(call, "PROTECTED", ("Documents",))
    home = write(private_state, {"Documents/app/a": "", "src/b": ""})
    app = str(home / "Documents" / "app")
    assert call.access_report(app, []) == {app: False}
    assert call.access_report(str(home), ["src"]) == {}


@pytest.mark.unix("no Unix sockets")
def test_an_entry_that_is_too_long_for_an_address_can_be_reached(tmp_path, monkeypatch):
    from surefind.system.ipc import unix_listener

    entry = tmp_path / ("long" * 30) / f"view-installation{ipc.SUFFIX}"
    entry.parent.mkdir()
    with tempfile.TemporaryDirectory(dir="/tmp") as short:
        monkeypatch.setattr(unix_listener, "default_directory", lambda: f"{short}/run")
        for _ in range(2):  # the second takes the first one's place
            with socket.socket(socket.AF_UNIX) as listener:
                unix_listener.listen_at(listener, str(entry))
                with closing(ipc.connect(str(entry))) as channel:
                    assert channel.peer_pid() == os.getpid()
