"""The history database under contention and damage. Searches go on, and nothing stored is lost."""

import os
import shutil
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from support import unprivileged, write

from surefind.config import data_dir
from surefind.frecency import HistoryError, Ranker, clear_history, list_history, record_paths

PRELUDE = """
import os, sys, threading
from surefind.frecency import Ranker, record_paths, table
root = os.getcwd()
"""


@pytest.fixture
def ranker(tmp_path):
    with closing(Ranker(str(tmp_path))) as ranker:
        yield ranker


@pytest.fixture
def database():
    return data_dir() / "frecency.db"


def run(root, script):
    command = [sys.executable, "-W", "ignore", "-c", PRELUDE + script]
    return subprocess.run(command, cwd=root, stdout=subprocess.PIPE, text=True, timeout=60)


def set_aside():
    return [path for path in data_dir().glob("*.damaged-*") if path.name[-1].isdigit()]


@pytest.mark.parametrize("garbage", [False, True])
@pytest.mark.unix("no fork")
def test_fifty_processes_lose_no_access(tmp_path, garbage):
    if garbage:
        write(data_dir(), {"frecency.db": b"garbage" * 999})
    done = run(
        tmp_path,
        """
gate, opener = os.pipe()
for n in range(50):
    if os.fork() == 0:
        os.close(opener)
        os.read(gate, 1)
        ranker = Ranker(root, lambda: 1e9)
        for _ in range(4):
            ranker.record(f"{root}/shared")
            ranker.in_use()
        record_paths([f"own{n}"], lambda: 1e9, wait=30)
        ranker.close()
        os._exit(0)
os.close(opener)
print(sum(os.wait()[1] for _ in range(50)))
""",
    )
    assert done.stdout == "0\n"
    shared, *own = list_history(clock=lambda: 1e9)
    assert len(own) == 50
    assert shared.score == pytest.approx(200 * own[0].score)
    assert len(set_aside()) == garbage


def test_processes_that_record_and_search_at_once_lose_no_access(tmp_path):
    script = """
ranker = Ranker(root)
for n in range(15):
    record_paths(["shared", f"{os.getpid()}-{n}"], lambda: 1e9, wait=60)
    assert f"{os.getpid()}-{n}" in ranker.in_use() or ranker.warning
"""
    with ThreadPoolExecutor(4) as pool:
        assert {done.returncode for done in pool.map(run, [tmp_path] * 4, [script] * 4)} == {0}
    shared, *own = list_history(clock=lambda: 1e9)
    assert (len(own), set_aside()) == (60, [])
    assert shared.score == pytest.approx(60 * own[0].score)


def test_a_kill_in_mid_write_loses_nothing_committed(ranker, tmp_path, database):
    done = run(
        tmp_path,
        """
ranker = Ranker(root)
ranker.record(f"{root}/committed")
def accesses():
    # Long enough to spill from SQLite's cache into the log.
    yield from ((f"{root}/{n}{'x' * 2000}", 1e9) for n in range(2000))
    os.kill(os.getpid(), 9)
from surefind.frecency.database import Database
Database(writable=True).write(lambda connection: table.add(connection, accesses()), 1)
""",
    )
    assert abs(done.returncode) == 9
    assert os.path.getsize(f"{database}-wal") > 1_000_000
    assert ranker.in_use() == ["committed"]
    ranker.record(str(tmp_path / "next"))
    assert (ranker.in_use(), ranker.warning, set_aside()) == (["committed", "next"], None, [])


def test_a_writer_holding_the_lock_delays_only_the_record(ranker, tmp_path, database):
    ranker.record(str(tmp_path / "a"))
    with closing(sqlite3.connect(database)) as other:
        other.execute("BEGIN IMMEDIATE")
        ranker.record(str(tmp_path / "b"))
        assert ranker.in_use() == ["a"]
        assert "locked" in ranker.warning
    ranker.record(str(tmp_path / "c"))
    assert (ranker.in_use(), ranker.warning) == (["a", "b", "c"], None)


def test_a_lasting_lock_is_waited_for_only_once(ranker, tmp_path, database, monkeypatch):
    record_paths([tmp_path / "a"])
    with closing(sqlite3.connect(database)) as other:
        other.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")
        assert ranker.in_use() == []
        monkeypatch.setattr(time, "sleep", lambda _: pytest.fail("a search waited again"))
        assert list(ranker.score(["a", "edited"], [0, time.time()], lambda _: 1)) == [1]
        assert "locked" in ranker.warning
    assert (ranker.in_use(), ranker.warning) == (["a"], None)


@pytest.mark.parametrize("has_read", [False, True])
def test_a_reader_outlasts_the_lock_of_a_writer_that_closes(
    ranker, tmp_path, database, monkeypatch, has_read
):
    record_paths([tmp_path / "a"])
    assert not has_read or ranker.in_use() == ["a"]
    record_paths([tmp_path / "b"])
    with closing(sqlite3.connect(database)) as other:
        other.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")
        monkeypatch.setattr(time, "sleep", lambda _: other.close())
        monkeypatch.setattr(time, "monotonic", lambda: 0.0)
        assert (ranker.in_use(), ranker.warning) == (["a", "b"], None)


def test_new_readers_see_every_record_while_writers_open_and_close(tmp_path, monkeypatch):
    monkeypatch.setattr("surefind.frecency.ranker._READ_WAIT_SECONDS", 60)  # however busy the CPU

    def record_then_read(number):
        record_paths([tmp_path / str(number)], wait=60)
        with closing(Ranker(str(tmp_path))) as ranker:
            return str(number) in ranker.in_use(), ranker.warning

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(record_then_read, range(100))) == {(True, None)}
    assert set_aside() == []


@pytest.mark.parametrize("reader_first", [False, True])
@pytest.mark.parametrize("sound_bytes", [0, 4096])
def test_a_damaged_file_is_set_aside(ranker, tmp_path, database, reader_first, sound_bytes):
    record_paths([tmp_path / "old"])
    sound = database.read_bytes()
    damaged = sound[:sound_bytes].ljust(len(sound), b"\xee")
    database.write_bytes(damaged)
    if reader_first:
        assert ranker.in_use() == []
        assert f"moved to {set_aside()[0]}" in ranker.warning
    ranker.record(str(tmp_path / "new"))
    assert (ranker.in_use(), ranker.warning) == (["new"], None)
    assert [path.read_bytes() for path in set_aside()] == [damaged]


def test_a_newer_version_is_left_untouched(ranker, tmp_path, database):
    record_paths([tmp_path / "a"])
    # Dies without a checkpoint, which leaves the new version in the log alone.
    script = f"import sqlite3; c = sqlite3.connect({str(database)!r})\n"
    run(tmp_path, script + "c.execute('PRAGMA user_version = 2'); os._exit(0)")
    files = [database, database.with_name("frecency.db-wal")]
    before = [path.read_bytes() for path in files]
    ranker.record(str(tmp_path / "b"))
    assert ranker.in_use() == []
    assert "has version 2, and this surefind reads version 1" in ranker.warning
    for action in (list_history, clear_history, lambda: record_paths(["c"])):
        with pytest.raises(HistoryError, match="version 2"):
            action()
    ranker.close()
    assert [path.read_bytes() for path in files] == before


def test_an_upgrade_under_an_open_reader_is_not_taken_for_damage(ranker, tmp_path, database):
    record_paths([tmp_path / "a"])
    assert ranker.in_use() == ["a"]
    with closing(sqlite3.connect(database)) as newer:
        newer.executescript("ALTER TABLE usage RENAME TO other; PRAGMA user_version = 2")
    assert ranker.in_use() == ["a"]
    assert "version 2" in ranker.warning
    assert set_aside() == []


def test_a_read_only_database_still_ranks(ranker, tmp_path, database):
    record_paths([tmp_path / "a"])
    database.chmod(0o400)
    with unprivileged():
        ranker.record(str(tmp_path / "b"))
        assert ranker.in_use() == ["a"]
        assert "readonly" in ranker.warning
    os.chmod(database, 0o600)  # Path.chmod would open the file, which Wine refuses
    assert set_aside() == []


@pytest.mark.unix("no permission bits")
def test_a_read_only_state_directory(ranker, tmp_path):
    data_dir().mkdir(mode=0o500)
    with unprivileged():
        ranker.record(str(tmp_path / "a"))
        assert ranker.in_use() == []
        assert "Permission denied" in ranker.warning
    data_dir().chmod(0o700)
    ranker.close()
    assert [entry.path for entry in list_history()] == [str(tmp_path / "a")]


@pytest.mark.unix("no permission bits")
def test_a_state_directory_that_turns_read_only_keeps_its_history(ranker, tmp_path):
    record_paths([tmp_path / "a"])
    data_dir().chmod(0o500)
    with unprivileged():
        assert (ranker.in_use(), ranker.warning) == (["a"], None)
    data_dir().chmod(0o700)
    assert (ranker.in_use(), ranker.warning) == (["a"], None)


@pytest.mark.unix("no resource limits")
def test_no_room_to_write(tmp_path):
    done = run(
        tmp_path,
        """
ranker = Ranker(root)
import resource
ranker.record(f"{root}/a")
limits = resource.getrlimit(resource.RLIMIT_FSIZE)
resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
ranker.record(f"{root}/b")
print("cannot use the history" in ranker.warning)
ranker.score(["a"], [0], lambda _: 1)
resource.setrlimit(resource.RLIMIT_FSIZE, limits)
ranker.record(f"{root}/c")
print(*ranker.in_use(), ranker.warning)
""",
    )
    assert done.stdout == "True\na b c None\n"
    assert set_aside() == []


def test_a_deleted_state_directory_starts_afresh(ranker, tmp_path):
    ranker.record(str(tmp_path / "a"))
    assert ranker.in_use() == ["a"]
    shutil.rmtree(data_dir())
    assert ranker.in_use() == []
    ranker.record(str(tmp_path / "b"))
    assert (ranker.in_use(), ranker.warning) == (["b"], None)


@pytest.mark.unix("no fork")
def test_fork_while_another_thread_records(ranker, tmp_path):
    done = run(
        tmp_path,
        """
ranker = Ranker(root)
stop = threading.Event()
def work():
    while not stop.wait(0.001):
        ranker.record(f"{root}/parent")
        ranker.in_use()
thread = threading.Thread(target=work)
thread.start()
for n in range(20):
    if (child := os.fork()) == 0:
        ranker.record(f"{root}/child{n}")
        os._exit(f"child{n}" not in ranker.in_use())
    print(os.waitpid(child, 0)[1], end="")
stop.set()
thread.join()
""",
    )
    assert done.stdout == "0" * 20
    assert set(ranker.in_use()) == {"parent", *(f"child{n}" for n in range(20))}
