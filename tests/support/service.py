"""Real commands and real services, for tests."""

import io
import json
import os
import random
import signal
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest

from support import SLOW_PATTERN, WINDOWS, write  # noqa: F401
from surefind.service import client
from surefind.service.transport import address
from surefind.system import ipc

SUREFIND = [sys.executable, "-m", "surefind"]
KILL = signal.SIGTERM if WINDOWS else signal.SIGKILL


linux_only = pytest.mark.unix("no /proc")


@pytest.fixture(autouse=True)
def stops_its_service(private_state):
    yield
    run = private_state / "sf" / "run"
    if run.is_dir() and not run.is_symlink() and (WINDOWS or not run.stat().st_mode & 0o77):
        client.stop_all()


def surefind(*args, cwd=None, env=None, prefix=()):
    done = subprocess.run(
        [*prefix, *SUREFIND, *args],
        cwd=cwd,
        env=os.environ | (env or {}),
        stdin=subprocess.DEVNULL,
        capture_output=True,
    )
    done.stdout, done.stderr = os.fsdecode(done.stdout), os.fsdecode(done.stderr)
    return done


def status():
    return client.ask_if_running("status")


def searches_running():
    return sum(each["searches"] for each in (status() or {"workspaces": []})["workspaces"])


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return value


def has_ended(pid):
    if WINDOWS:
        import _winapi

        try:
            process = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, pid)
        except OSError:
            return True
        ended = _winapi.WaitForSingleObject(process, 0) == _winapi.WAIT_OBJECT_0
        _winapi.CloseHandle(process)
        return ended
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True).stdout
    return state.strip()[:1] in (b"", b"Z")


def socket_path():
    return Path(address.entry_path())


def entries():
    """The names in the run directory that stand for a service, alive or not."""
    run = Path(address.run_dir())
    return (
        sorted(path.name for path in run.iterdir() if ipc.SUFFIX in path.name)
        if run.exists()
        else []
    )


@contextmanager
def suspended(pid):
    if WINDOWS:
        import _winapi
        from ctypes import c_void_p, windll

        process = _winapi.OpenProcess(_winapi.PROCESS_ALL_ACCESS, False, pid)
        assert windll.ntdll.NtSuspendProcess(c_void_p(process)) == 0
    else:
        os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        if WINDOWS:
            windll.ntdll.NtResumeProcess(c_void_p(process))
            _winapi.CloseHandle(process)
        elif not has_ended(pid):
            os.kill(pid, signal.SIGCONT)


def slow_tree(root):
    """500 MB of work for SLOW_PATTERN in 500 kB of disk. Hidden, so that other searches skip it."""
    rng = random.Random(0)
    lines = "".join("".join(rng.choices("ab", k=999)) + "\n" for _ in range(500))
    write(root, {"quick.txt": "needle\n", ".slow/0": lines})
    for number in range(1, 1000):  # NTFS allows 1,024 links
        os.link(root / ".slow/0", root / f".slow/{number}")
    return root


class Peer:
    """A client that speaks the protocol with no help from the package."""

    def __init__(self, reading, writing):
        self.reading, self.writing = reading, writing

    def write(self, data):
        self.writing.write(data)
        self.writing.flush()

    def send(self, request_id, method, **params):
        identity = {} if request_id is None else {"id": request_id}
        message = {"jsonrpc": "2.0", **identity, "method": method, "params": params}
        self.write(json.dumps(message).encode() + b"\n")

    def read(self):
        return json.loads(self.reading.readline())

    def call(self, method, **params):
        self.send("call", method, **params)
        reply = self.read()
        assert reply["id"] == "call" and "result" in reply, reply
        return reply["result"]

    def error(self, method, **params):
        self.send("call", method, **params)
        error = self.read()["error"]
        return error["data"]["code"], error["message"]


@contextmanager
def stdio_peer(*args, greet=True, **settings):
    command = [*SUREFIND, "serve", "--stdio", *args]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        peer = Peer(child.stdout, child.stdin)
        peer.child = child
        if greet:
            peer.call("initialize", protocol=1, settings=settings)
        yield peer


@contextmanager
def socket_peer(**hello):
    """On Windows it is a pipe."""
    client.request("status", {})
    with closing(ipc.connect(address.entry_path())) as channel:
        channel.settimeout(None)
        writing = SimpleNamespace(write=channel.sendall, flush=lambda: None)
        peer = Peer(io.BufferedReader(ipc.Reader(channel.recv)), writing)
        peer.call("initialize", protocol=1, **hello)
        yield peer
