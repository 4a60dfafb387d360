"""The service reads nothing for a caller that the caller may not read, under real sandboxes."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from support import RIPGREP, UNPRIVILEGED, write
from support.service import (
    SUREFIND,
    entries,
    eventually,
    socket_path,
    status,
    stops_its_service,  # noqa: F401
    surefind,
)

from surefind.hosts.programs import accelerator
from surefind.service import client

pytestmark = pytest.mark.unix("Linux's sandboxes")

PUBLIC = "public/a.txt:1:needle\n"
USER_NAMESPACE = ["unshare", "--user", "--map-root-user"]
# Root stays in its user namespace, where the kernel's own check of /proc links lets it through.
UNSHARE = ["unshare"] if UNPRIVILEGED else USER_NAMESPACE
CONTAINER = [*UNSHARE, "--pid", "--fork", "--mount-proc"]
KINDS = ["landlock", "landlock_alone", "no_new_privs", "seccomp", "no_sockets"]
KINDS += ["mount", "user", "fresh"] + (["capabilities", "chroot"] if UNPRIVILEGED else [])

# It goes straight to an address that it is given, and prints all that it is told.
RAW_CLIENT = """
import json, socket, sys
_, address, cwd = sys.argv
requests = [
    {"id": 0, "method": "initialize", "params": {"protocol": 1}},
    {"id": 1, "method": "status"},
    {"id": 2, "method": "grep", "params": {"cwd": cwd, "pattern": "needle"}},
]
try:
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(address)
    lines = [json.dumps({"jsonrpc": "2.0", **each}) + "\\n" for each in requests]
    connection.sendall("".join(lines).encode())
    for _, line in zip(requests, connection.makefile()):
        print(line)
    connection.sendall(b'{"jsonrpc": "2.0", "method": "stop"}\\n')
    connection.recv(1)
except OSError as error:
    print(error)
"""


@pytest.fixture
def tree(tmp_path):
    return write(tmp_path, {"public/a.txt": "needle\n", "private/b.txt": "needle secret\n"})


def sandbox(kind, tree):
    """The words to put before a command."""

    def after(script):
        return [*UNSHARE, "--mount", "sh", "-ec", script, "sh"]

    return {
        "mount": after(f'mount -t tmpfs none {shlex.quote(str(tree))}/private; exec "$@"'),
        "user": USER_NAMESPACE,
        "fresh": CONTAINER,
        "capabilities": UNPRIVILEGED,
        "chroot": after('mount --rbind / /mnt; exec chroot /mnt env -C "$PWD" "$@"'),
        "groups": ["setpriv", "--groups=12345"],
    }.get(kind) or [sys.executable, Path(__file__).parents[1] / "support/sandbox.py", kind, tree]


def raw_client(tree, prefix=()):
    command = [*prefix, sys.executable, "-c", RAW_CLIENT, socket_path(), tree]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def test_the_raw_client_is_served_outside_a_sandbox(tree):
    client.request("status", {})
    assert "secret" in raw_client(tree)
    assert status() is None


@pytest.mark.parametrize("kind", KINDS + (["groups"] if UNPRIVILEGED else []))
def test_a_confined_raw_client_learns_nothing_and_stops_nothing(tree, kind):
    pid = client.request("status", {})["pid"]
    told = raw_client(tree, sandbox(kind, tree))
    assert told and "result" not in told and "secret" not in told
    assert status()["pid"] == pid and status()["workspaces"] == []


@pytest.mark.parametrize("kind", ["landlock", "landlock_alone", "mount"])
def test_a_confined_command_finds_what_it_may_read_and_no_more(tree, kind):
    prefix = sandbox(kind, tree)
    assert subprocess.run([*prefix, "cat", tree / "private/b.txt"], capture_output=True).returncode
    assert "secret" in surefind("grep", "needle", cwd=tree).stdout
    pid = status()["pid"]
    done = surefind("grep", "needle", "public", "private", cwd=tree, prefix=prefix)
    assert done.stdout == PUBLIC and "service" not in done.stderr
    shown = surefind("status", prefix=prefix).stdout
    assert "confined" in shown and str(tree) not in shown and str(pid) not in shown
    refused = surefind("stop", prefix=prefix)
    assert refused.returncode == 2 and "confined" in refused.stderr
    assert status()["pid"] == pid


@pytest.mark.parametrize("kind", KINDS)
def test_a_confined_command_answers_in_silence_and_starts_nothing(tree, kind):
    done = surefind("grep", "needle", "public", cwd=tree, prefix=sandbox(kind, tree))
    assert (done.returncode, done.stdout, done.stderr) == (0, PUBLIC, "")
    assert not socket_path().parent.exists()


@pytest.mark.parametrize("kind", ["landlock", "landlock_alone"])
def test_no_service_runs_under_landlock(tree, kind):
    refused = surefind("serve", prefix=sandbox(kind, tree))
    assert refused.returncode == 2 and "Landlock" in refused.stderr
    refused = surefind("serve", "--detach", prefix=sandbox(kind, tree))
    assert (refused.returncode, refused.stderr, entries()) == (1, "", [])


def test_a_service_started_by_hand_in_a_sandbox_serves_only_its_equals(tree):
    prefix = sandbox("no_new_privs", tree)
    with subprocess.Popen([*prefix, *SUREFIND, "serve"], stderr=subprocess.PIPE) as service:
        try:
            eventually(entries)
            assert f"process {service.pid}" in surefind("status", prefix=prefix).stdout
            assert status() is None
            socket_path().symlink_to(os.readlink(socket_path().with_name(entries()[0])))
            assert "result" not in raw_client(tree)
        finally:
            service.terminate()


IN_A_CONTAINER = """
import subprocess, sys
from surefind.service import client
from surefind.system.confinement import linux
linux._CONTAINER_SECONDS = 0  # as if it had been up for a while
print(client.request("status", {})["pid"], flush=True)
subprocess.run(sys.argv[1:])
print(client.stop_all())
"""


def test_a_container_gets_a_service_and_landlock_inside_it_does_not(tree):
    container = [*sandbox("seccomp", tree), *CONTAINER, sys.executable, "-c", IN_A_CONTAINER]
    script = 'exec "$@" "$SUREFIND_HOME"/run/*.sock "$0"'
    inner = ["sh", "-c", script, tree, *sandbox("landlock", tree), sys.executable, "-c", RAW_CLIENT]
    done = subprocess.run([*container, *inner], capture_output=True, text=True)
    pid, told, stopped = done.stdout.splitlines()
    assert pid.isdigit() and "Permission denied" in told and stopped == "1"


@pytest.mark.parametrize(
    ("options", "note"), [("ro", ""), ("nr_inodes=1", "No space left"), ("size=4k", "")]
)
def test_a_state_directory_that_takes_no_writes_still_answers(tree, options, note):
    Path(os.environ["SUREFIND_HOME"]).mkdir()
    script = (
        f'mount -t tmpfs -o {options} none "$SUREFIND_HOME" || exit 9\n'
        '(cat /dev/zero > "$SUREFIND_HOME/filler") 2> /dev/null\n'
        'exec "$@"'
    )
    command = (
        "import sys, surefind.cli, surefind.system.confinement.linux as linux\n"
        "linux._CONTAINER_SECONDS = 0\n"
        "sys.exit(surefind.cli.main(['grep', 'needle', 'public']))"
    )
    done = subprocess.run(
        [*CONTAINER, "sh", "-c", script, "sh", sys.executable, "-c", command],
        cwd=tree,
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stdout) == (0, PUBLIC)
    assert note in done.stderr if note else done.stderr == ""


# It takes over the service's entry, answers whatever comes, and writes that down.
FALSE_SERVICE = """
import json, os, socket, sys
_, entry, log = sys.argv
os.unlink(entry)
os.chdir(os.path.dirname(entry))
listener = socket.socket(socket.AF_UNIX)
listener.bind(name := os.path.basename(entry) + ".false")
listener.listen()
os.symlink(f"/proc/{os.getpid()}/cwd/{name}", entry)
print(flush=True)
while True:
    with listener.accept()[0] as connection, open(log, "ab") as heard:
        if request := connection.recv(1 << 16):
            heard.write(request)
            connection.sendall(b'{"id": 0, "result": {}}\\n{"id": 1, "result": {"pid": 0}}\\n')
"""


@pytest.mark.parametrize("kind", ["none", "landlock", "no_new_privs", "seccomp", "mount"])
def test_a_client_trusts_no_service_that_is_more_confined(tree, kind, monkeypatch):
    monkeypatch.setenv("SUREFIND_RIPGREP", str(RIPGREP))
    real = client.request("status", {})["pid"]
    entry, log = socket_path(), write(tree, {"heard": ""}) / "heard"
    prefix = [] if kind == "none" else sandbox(kind, tree)
    command = [*prefix, sys.executable, "-c", FALSE_SERVICE, entry, log]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as false:
        try:
            false.stdout.readline()
            subprocess.run([accelerator(), "needle", "public"], cwd=tree, capture_output=True)
            pid = client.request("status", {})["pid"]
            if kind == "none":  # a process with the same rights could as well do anything else
                assert pid == 0
                eventually(lambda: b"ripgrep" in log.read_bytes())
                entry.unlink()
            else:
                assert pid not in (0, real) and log.read_bytes() == b""
        finally:
            false.kill()
