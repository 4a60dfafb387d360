"""The shared service: how it starts, heals and ends, and what its clients cannot do to it."""

import json
import mmap
import os
import shutil
import signal
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path

import pytest
from support import WINDOWS, commit_all, git, write
from support.service import (
    KILL,
    SLOW_PATTERN,
    SUREFIND,
    entries,
    eventually,
    has_ended,
    linux_only,
    searches_running,
    slow_tree,
    socket_path,
    socket_peer,
    status,
    stops_its_service,  # noqa: F401
    surefind,
    suspended,
)

import surefind as package
from surefind.service import client
from surefind.system.processes import resident_bytes

FOUND = "a.txt:1:needle\n"
no_signals = pytest.mark.unix("no signals")
no_modes = pytest.mark.unix("no permission bits")


@pytest.fixture
def tree(tmp_path):
    return commit_all(write(tmp_path / "tree", {"a.txt": "needle\n", "sub/b.txt": "hay\n"}))


@pytest.fixture(scope="module")
def slow(tmp_path_factory):
    return slow_tree(tmp_path_factory.mktemp("slow"))


def finds(tree, **options):
    """Search, and return what went to stderr."""
    done = surefind("grep", "needle", cwd=tree, **options)
    assert (done.returncode, done.stdout) == (0, FOUND), done.stderr
    return done.stderr


def start(*args, cwd=None):
    pipe = subprocess.PIPE
    return subprocess.Popen([*SUREFIND, *args], cwd=cwd, stdout=pipe, stderr=pipe, text=True)


def watches(pid):
    count = 0
    for entry in Path(f"/proc/{pid}/fdinfo").iterdir():
        try:
            count += entry.read_text().count("inotify wd:")
        except OSError:
            continue
    return count


def test_status_and_stop_start_nothing_and_a_search_does(tree):
    stopped = {"running": False, "workspaces": [], "usage": []}
    assert json.loads(surefind("status", "--json").stdout) == stopped
    assert "not running" in surefind("stop").stdout
    assert not socket_path().parent.exists()
    assert finds(tree) == ""
    assert WINDOWS or socket_path().parent.stat().st_mode & 0o777 == 0o700
    pid = status()["pid"]
    eventually(lambda: status()["workspaces"][0]["state"] == "ready")
    shown = surefind("status").stdout
    assert "MB in all" in shown and status()["residentBytes"] > 1 << 20
    assert f"process {pid}" in shown and f"{tree}\n  ready, " in shown and "fresh by" in shown
    assert surefind("stop").stdout == "Stopped the service.\n"
    assert entries() == []
    eventually(lambda: has_ended(pid))


def test_simultaneous_starts_give_one_service_and_one_index(tree):
    commands = [start("grep", "needle", cwd=tree) for _ in range(10)]
    assert [command.communicate() for command in commands] == [(FOUND, "")] * 10
    assert socket_path().with_name("service.log").read_text().count("is listening") == 1
    assert [each["root"] for each in status()["workspaces"]] == [str(tree)]


@linux_only
def test_ten_agents_share_one_set_of_watches_which_goes_when_they_do(tree):
    write(os.environ["SUREFIND_HOME"], {"config.toml": "idleSeconds = 1"})
    with ExitStack() as stack:
        peers = [stack.enter_context(socket_peer()) for _ in range(10)]
        pid = status()["pid"]
        peers[0].call("grep", cwd=str(tree), pattern="needle")
        eventually(lambda: status()["workspaces"][0]["state"] == "ready")
        assert peers[0].call("grep", cwd=str(tree), pattern="needle")["total"] == 1
        alone = watches(pid)
        for peer in peers:
            assert peer.call("grep", cwd=str(tree / "sub"), pattern="hay")["total"] == 1
        assert watches(pid) == alone > 0
    eventually(lambda: status()["workspaces"] == [] and watches(pid) == 0)


@linux_only
def test_an_idle_service_never_wakes(tree):
    finds(tree)
    tasks = Path(f"/proc/{status()['pid']}/task")

    def switches():
        lines = [
            line for task in tasks.iterdir() for line in (task / "status").read_text().split("\n")
        ]
        return [line for line in lines if "ctxt_switches" in line]

    def stays_asleep():
        try:
            before = switches()
            time.sleep(1.2)
            return switches() == before
        except OSError:  # a thread ended
            return False

    eventually(stays_asleep, 15)


def test_an_idle_service_exits(tree):
    with start("serve") as service:
        eventually(status)
        assert "already runs" in surefind("serve").stderr
        write(os.environ["SUREFIND_HOME"], {"config.toml": "exitSeconds = 0.2"})
        status()
        assert service.wait(30) == 0
    assert entries() == []


@pytest.mark.parametrize("number", [KILL, pytest.param(signal.SIGTERM, marks=no_signals)])
def test_a_killed_service_heals(tree, number):
    finds(tree)
    pid = status()["pid"]
    os.kill(pid, number)
    eventually(lambda: has_ended(pid))
    assert len(entries()) == (number == KILL)
    assert finds(tree) == ""
    assert status()["pid"] != pid


def test_a_search_survives_the_death_of_its_service(slow):
    with start("grep", "--hidden", "--time-budget-ms=2000", SLOW_PATTERN, cwd=slow) as command:
        eventually(searches_running)
        os.kill(status()["pid"], KILL)
        notes = command.communicate()[1]
    assert command.returncode == 2 and "incomplete (time-budget)" in notes


def test_output_that_the_service_cuts_short_is_an_error(tmp_path):
    write(tmp_path, {"a.txt": "needle\n" * 100_000})
    with start("grep", "needle", cwd=tmp_path) as command:
        assert command.stdout.readline() == FOUND
        os.kill(status()["pid"], KILL)
        assert "results are incomplete" in command.communicate()[1]
    assert command.returncode == 2


def test_a_suspended_service_is_given_up_on_once_and_leaves_when_it_resumes(tree):
    pid = client.request("status", {})["pid"]
    with suspended(pid):
        assert "does not answer" in finds(tree)
        assert finds(tree) == ""
        successor = status()["pid"]
        assert successor != pid
    eventually(lambda: has_ended(pid))
    assert entries() == [socket_path().name] and status()["pid"] == successor


def test_a_search_under_way_outlives_the_suspension_of_its_service(slow):
    with start("grep", "--hidden", "--time-budget-ms=3000", SLOW_PATTERN, cwd=slow) as command:
        eventually(searches_running)
        with suspended(status()["pid"]):
            notes = command.communicate()[1]
    assert "does not answer" in notes and "incomplete (time-budget)" in notes


def test_output_that_a_suspension_cuts_short_is_an_error(tmp_path):
    write(tmp_path, {"a.txt": "needle\n" * 100_000})
    with start("grep", "needle", cwd=tmp_path) as command:
        assert command.stdout.readline() == FOUND
        with suspended(status()["pid"]):
            assert "results are incomplete" in command.communicate()[1]
    assert command.returncode == 2


def test_a_long_search_is_not_taken_for_a_hang(slow, monkeypatch):
    monkeypatch.setattr(client, "_WAITS_BEFORE_PING", 1)
    monkeypatch.setattr(client, "_WAITS_BEFORE_GIVING_UP", 30)
    query = {"cwd": str(slow), "pattern": SLOW_PATTERN, "hidden": True, "timeBudgetMs": 4000}
    assert client.request("grep", query)["coverage"]["reasons"] == ["time-budget"]


@pytest.mark.parametrize("retired", [False, pytest.param(True, marks=no_signals)])
def test_stop_ends_a_suspended_service(tree, retired):
    pid = client.request("status", {})["pid"]
    with suspended(pid):
        if retired:
            finds(tree)
        assert surefind("stop").stdout == "Stopped the service.\n"
        eventually(lambda: has_ended(pid))
    assert entries() == []


@pytest.mark.parametrize("whole", [False, pytest.param(True, marks=pytest.mark.unix("open log"))])
def test_a_service_whose_entry_is_deleted_exits_though_a_client_stays(tree, whole):
    with socket_peer() as peer:
        pid = peer.call("status")["pid"]
        if whole:
            shutil.rmtree(socket_path().parent)
        else:
            socket_path().unlink()
        eventually(lambda: has_ended(pid))
    assert finds(tree) == ""


@linux_only
def test_an_entry_that_leads_to_another_service_is_stale(tree, tmp_path):
    other = {"GIT_CONFIG_GLOBAL": str(tmp_path / "config")}
    finds(tree, env=other)
    socket_path().symlink_to(os.readlink(socket_path().with_name(entries()[0])))
    assert status() is None
    assert finds(tree) == ""
    assert status()["pid"] != json.loads(surefind("status", "--json", env=other).stdout)["pid"]


def test_a_starting_service_clears_old_entries_that_lead_nowhere(tree):
    assert surefind("serve", "--detach").returncode == 0
    os.kill(pid := status()["pid"], KILL)
    eventually(lambda: has_ended(pid))
    old = socket_path().rename(socket_path().with_stem("0-0"))
    os.utime(old, (0, 0), follow_symlinks=WINDOWS)
    finds(tree)
    assert entries() == [socket_path().name]


def test_stop_reaches_every_view_and_no_other_installation(tree, tmp_path):
    shutil.copytree(Path(package.__file__).parent, tmp_path / "site/surefind")
    other = {"PYTHONPATH": str(tmp_path / "site"), "PYTHONDONTWRITEBYTECODE": ""}
    for env in ({}, {"GIT_CONFIG_GLOBAL": str(tmp_path / "config")}, other):
        finds(tree, env=env)
    assert len(entries()) == 3
    surefind("stop")
    try:
        assert len(entries()) == 1
        assert "is running" in surefind("status", env=other).stdout
    finally:
        surefind("stop", env=other)


def test_an_upgrade_replaces_the_service(tree, tmp_path):
    site = tmp_path / "site"
    shutil.copytree(Path(package.__file__).parent, site / "surefind")
    env = {"PYTHONPATH": str(site), "PYTHONDONTWRITEBYTECODE": ""}

    def pid():
        return json.loads(surefind("status", "--json", env=env).stdout)["pid"]

    finds(tree, env=env)
    old = pid()
    with (site / "surefind/__init__.py").open("a") as file:
        file.write('__version__ = "99.0"\n')
    assert finds(tree, env=env) == ""
    assert "surefind 99.0 is running" in surefind("status", env=env).stdout
    eventually(lambda: has_ended(old))
    assert pid() != old
    surefind("stop", env=env)


@no_modes
@pytest.mark.parametrize("kind", ["open", "link"])
def test_both_sides_refuse_a_directory_that_is_not_private(tree, tmp_path, kind):
    run = socket_path().parent
    run.parent.mkdir()
    if kind == "open":
        run.mkdir()
        run.chmod(0o755)
    else:
        (tmp_path / "elsewhere").mkdir(0o700)
        run.symlink_to(tmp_path / "elsewhere")
    warning = finds(tree)
    assert "is not private" in warning and "searching without an index" in warning
    refused = surefind("serve")
    assert refused.returncode == 2 and "is not private" in refused.stderr
    assert list(run.iterdir()) == []


@no_modes
def test_a_directory_of_another_user_is_refused(monkeypatch):
    socket_path().parent.mkdir(0o700, parents=True)
    with monkeypatch.context() as patch:
        patch.setattr(os, "geteuid", lambda: os.getuid() + 1)
        with pytest.raises(client.UnavailableError, match="is not private"):
            client.request("status", {})


def test_a_state_directory_that_cannot_be_made_still_answers(tree):
    write(os.environ["SUREFIND_HOME"], {"run": "a file"})
    assert "the service cannot start" in finds(tree)


def test_a_service_that_dies_at_birth_leaves_the_answer_to_the_command(tree, tmp_path):
    crash = "import os, sys\nif 'serve' in sys.orig_argv: os._exit(1)"
    site = write(tmp_path / "site", {"sitecustomize.py": crash})
    assert "searching without an index" in finds(tree, env={"PYTHONPATH": str(site)})


@linux_only
def test_a_state_directory_too_long_for_a_socket_address(tree, tmp_path):
    env = {"SUREFIND_HOME": str(tmp_path / ("état long " * 20))}
    assert finds(tree, env=env) == ""
    assert surefind("stop", env=env).stdout == "Stopped the service.\n"


def test_a_callers_preferences_build_no_second_index(tree):
    finds(tree)
    for setting in ("hints=false", "idleSeconds=7", "timeBudgetMs=9000"):
        assert surefind("grep", "--set", setting, "needle", cwd=tree).stdout == FOUND
    assert [each["root"] for each in status()["workspaces"]] == [str(tree)]


def test_one_callers_limits_take_nothing_from_another(tree, tmp_path):
    other = write(tmp_path / "other", {"a.txt": "needle\n"})
    finds(tree)
    pid = status()["pid"]
    limits = {"idleSeconds": 0.1, "maxWorkspaces": 1, "exitSeconds": 0.1}
    for cwd in (tree, other):
        client.request("grep", {"cwd": str(cwd), "pattern": "needle"}, settings=limits)
    time.sleep(1)  # with no client, as a service needs in order to exit
    eventually(lambda: [each["root"] for each in status()["workspaces"]] == [str(tree)])
    assert status()["pid"] == pid


def test_the_client_hands_over_output_as_bytes_and_a_failed_write_cancels(tree):
    write(tree, {"big.txt": "filler é\n" * 200_000})
    params = {"name": "grep", "argv": ["-NI", "filler"], "cwd": str(tree)}
    pieces = []
    assert client.request("command", params, write=lambda *piece: pieces.append(piece)) == 0
    assert {stream for stream, _ in pieces} == {"stdout"}
    assert b"".join(data for _, data in pieces) == (tree / "big.txt").read_bytes()

    def leave(*_):
        raise BrokenPipeError

    with pytest.raises(BrokenPipeError):
        client.request("command", params, write=leave)
    eventually(lambda: not searches_running())


def test_resident_memory_follows_what_the_process_touches():
    before = resident_bytes()
    with mmap.mmap(-1, 64 << 20) as block:
        assert resident_bytes() - before < 32 << 20
        block[:: mmap.PAGESIZE] = b"x" * (len(block) // mmap.PAGESIZE)
        assert 32 << 20 < resident_bytes() - before < 96 << 20


def test_each_command_brings_its_own_settings(tree):
    def engine(*args, **env):
        return json.loads(surefind("grep", "--json", "needle", *args, cwd=tree, env=env).stdout)[
            "engine"
        ]

    assert engine(SUREFIND_ENABLED="false") == "scan"
    eventually(lambda: engine() == "index")
    assert engine("--set", "enabled=false") == "scan"
    write(os.environ["SUREFIND_HOME"], {"config.toml": "\ufeffenabled = false\r\n"})
    assert engine() == "scan"
    write(os.environ["SUREFIND_HOME"], {"config.toml": "enabld = false"})
    refused = surefind("grep", "needle", cwd=tree)
    assert refused.returncode == 2 and "the nearest is 'enabled'" in refused.stderr
    assert surefind("stop").stdout == "Stopped the service.\n"


@pytest.mark.parametrize("number", [pytest.param(signal.SIGINT, marks=no_signals), KILL])
def test_an_interrupted_command_cancels_its_search(slow, number):
    with start("grep", "--hidden", SLOW_PATTERN, cwd=slow) as command:
        eventually(searches_running)
        assert surefind("grep", "needle", cwd=slow).stdout == "quick.txt:1:needle\n"
        command.send_signal(number)
        assert command.communicate() == ("", "")
    assert command.returncode == (130 if number == signal.SIGINT else 1 if WINDOWS else -number)
    eventually(lambda: not searches_running(), 10)


def test_a_client_that_stops_reading_holds_up_nobody(tree):
    write(tree, {"big.txt": "filler line\n" * 50_000})
    with socket_peer() as peer:
        peer.send(1, "command", name="grep", argv=["filler"], cwd=str(tree))
        peer.write(b'{"jsonrpc":"2.0","id":2,"meth')
        eventually(searches_running)
        assert finds(tree) == ""
        assert searches_running() == 1
    eventually(lambda: not searches_running())


@pytest.mark.unix("no sh")
def test_git_is_never_disturbed_and_no_other_program_is_needed(tree, tmp_path):
    marker = tmp_path / "ran"
    commits = "for n in $(seq 15); do echo $n > n.txt; git add n.txt; git commit -qm $n; done"
    git(tree, "config", "user.name", "test")
    git(tree, "config", "user.email", "test@example.invalid")
    assert finds(tree, env={"PATH": ""}) == ""
    with socket_peer() as peer:
        with subprocess.Popen(["sh", "-ec", commits], cwd=tree) as loop:
            while loop.poll() is None:
                assert peer.call("grep", cwd=str(tree), pattern="needle")["total"] == 1
        assert loop.returncode == 0
        git(tree, "config", "core.fsmonitor", f": > {marker}")
        git(tree, "config", "filter.spy.clean", f": > {marker}")
        write(tree, {".gitattributes": "* filter=spy\n", "a.txt": "needle!\n"})
        index = (tree / ".git/index").stat().st_mtime_ns
        match = peer.call("grep", cwd=str(tree), pattern="needle")["matches"][0]
    assert match["gitStatus"] == "modified"
    assert not marker.exists() and (tree / ".git/index").stat().st_mtime_ns == index


@linux_only
@pytest.mark.parametrize("limit", [12, 20])
def test_a_caller_with_few_descriptors_leaves_no_crippled_service(tree, limit):
    limited = ["sh", "-c", f'ulimit -n {limit}; exec "$@"', "sh"]
    assert "raise `ulimit -n`" in surefind("serve", prefix=limited).stderr
    assert surefind("grep", "needle", cwd=tree, prefix=limited).stdout == FOUND
    assert status() is None
    done = surefind("grep", "needle", cwd=tree)
    assert (done.stdout, done.stderr) == (FOUND, "") and status()


@linux_only
@pytest.mark.parametrize("spare", [0, 1])
def test_a_service_that_runs_out_of_descriptors_is_replaced(spare):
    import resource

    with socket_peer() as peer:
        pid = peer.call("status")["pid"]
        connected = len(os.listdir(f"/proc/{pid}/fd"))
    eventually(lambda: len(os.listdir(f"/proc/{pid}/fd")) < connected)
    in_use = set(map(int, os.listdir(f"/proc/{pid}/fd")))
    limit = [number for number in range(100) if number not in in_use][spare]
    resource.prlimit(pid, resource.RLIMIT_NOFILE, (limit, limit))
    assert client.request("status", {})["pid"] != pid
    eventually(lambda: has_ended(pid))
