"""What ranks a file, and the history that is kept for it."""

import json
import os
import sqlite3
import subprocess
import sys
from collections import Counter
from contextlib import closing

import pytest
from support import commit_all, git, write

from surefind.config import data_dir
from surefind.frecency import Ranker, clear_history, list_history, record_paths, table

NOW = 1_800_000_000.0
OLD = 1_000_000_000.0
HOUR, DAY = 3600, 86_400


@pytest.fixture
def ranker(tmp_path):
    with closing(Ranker(str(tmp_path), lambda: NOW)) as ranker:
        yield ranker


def use(root, name, *ages):
    for age in ages:
        record_paths([root / name], lambda age=age: NOW - age)


def scores(ranker, paths, written=None):
    mtimes = [(written or {}).get(path, OLD) for path in paths]
    crowd = Counter(map(int, mtimes))
    return {paths[i]: score for i, score in ranker.score(paths, mtimes, crowd.__getitem__).items()}


def order(ranker, paths, written=None):
    found = scores(ranker, paths, written)
    return sorted(found, key=lambda path: (-found[path].total, path))


def command(*args, **options):
    return subprocess.run([sys.executable, "-m", "surefind", *args], capture_output=True, **options)


def test_searching_creates_nothing(ranker):
    assert scores(ranker, ["a"]) == scores(ranker, []) == {}
    assert (ranker.in_use(), list_history(), clear_history(), ranker.warning) == ([], [], 0, None)
    assert not data_dir().exists()


def test_reading_the_history_leaves_its_folder_as_it_was(ranker, tmp_path):
    use(tmp_path, "a", 0)
    before = data_dir().stat().st_mtime_ns
    assert list(scores(ranker, ["a", "b", "/elsewhere"])) == ["a"]
    assert len(list_history()) == 1
    assert (os.listdir(data_dir()), data_dir().stat().st_mtime_ns) == (["frecency.db"], before)


def test_an_old_history_is_read_again_once_it_changes(ranker, tmp_path):
    for count, name in enumerate("abc", 1):
        use(tmp_path, name, 0)
        assert ranker.in_use() == list("abc"[:count])
        os.utime(data_dir() / "frecency.db", (OLD + count, OLD + count))
        assert ranker.in_use() == ranker.in_use() == list("abc"[:count])
    with closing(Ranker(str(tmp_path))) as other:
        other.record(str(tmp_path / "d"))
        assert ranker.in_use() == list("abcd")


def test_recent_and_frequent_files_come_first(ranker, tmp_path):
    use(tmp_path, "now", 10)
    use(tmp_path, "often", *[2 * HOUR] * 3)
    use(tmp_path, "once", 2 * HOUR)
    use(tmp_path, "last month", *[30 * DAY] * 20)
    paths = ["last month", "never", "now", "often", "once"]
    assert order(ranker, paths) == ["now", "often", "once", "last month"]


def test_the_order_of_recording_does_not_matter(ranker, tmp_path):
    use(tmp_path, "a", 10, HOUR, DAY)
    use(tmp_path, "b", DAY, HOUR, 10)
    found = scores(ranker, ["a", "b"])
    assert found["a"].access == pytest.approx(found["b"].access)


def test_times_in_the_future_do_not_dominate(ranker, tmp_path):
    use(tmp_path, "future", -900 * DAY)
    use(tmp_path, "now", 0)
    found = scores(ranker, ["future", "now", "stamp"], {"stamp": NOW + DAY})
    assert found == {"future": found["now"], "now": found["now"]}


def test_access_and_modification_are_separate(ranker, tmp_path):
    ranker.record(str(tmp_path / "read"))
    paths, written = ["earlier", "edited", "read"], {"edited": NOW - 5, "earlier": NOW - DAY}
    found = scores(ranker, paths, written)
    assert found["read"].access > 0 == found["read"].modification
    assert found["edited"].modification > 0 == found["edited"].access
    assert order(ranker, paths, written) == ["read", "edited", "earlier"]


def test_a_checkout_does_not_bury_the_files_in_use(ranker, tmp_path):
    use(tmp_path, "read", 3 * DAY)
    written = {f"bulk/{n}": NOW - 9 + n / 1000 for n in range(3002)} | {"edited": NOW - DAY}
    assert order(ranker, [*written, "read"], written) == ["edited", "read"]


def test_a_slow_build_does_not_bury_the_files_in_use(ranker, tmp_path):
    use(tmp_path, "read", HOUR)
    written = {f"out/{n}": NOW - n / 10 for n in range(3000)} | {"edited": NOW - 1200}
    assert set(order(ranker, [*written, "read"], written)[:2]) == {"edited", "read"}


def test_neighbours_follow_the_file_in_use(ranker, tmp_path):
    use(tmp_path, "pkg/b/main.py", 10)
    paths = ["top.py", "pkg/b/util.py", "other/x.py", "pkg/a/util.py", "pkg/b/main.py", "pkg2/x"]
    for listed in (paths, sorted(paths)):
        assert order(ranker, listed) == ["pkg/b/main.py", "pkg/b/util.py", "pkg/a/util.py"]


def test_a_directory_that_fills_the_result_gives_no_nearness(ranker, tmp_path):
    use(tmp_path, "big/small/main.c", 10)
    paths = [f"big/{n}.c" for n in range(1000)] + ["big/small/util.c"]
    assert order(ranker, paths) == ["big/small/util.c"]


def test_roots_share_history_and_see_outside_paths(ranker, tmp_path):
    write(tmp_path, {"app/a": "", "lib/b": ""})
    ranker.record(str(tmp_path / "lib/../app/a"))
    ranker.record(str(tmp_path / "lib/b"))
    with closing(Ranker(str(tmp_path / "app"), lambda: NOW)) as inner:
        assert inner.in_use() == ["a"]
        outside = (tmp_path / "lib/b").as_posix()
        assert set(scores(inner, ["a", "b", outside, f"{outside}2"])) == {"a", outside}


@pytest.mark.unix("no symbolic links under Wine")
def test_a_file_behind_a_link_is_recorded_by_its_real_name(ranker, tmp_path):
    (write(tmp_path, {"app/a": ""}) / "door").symlink_to("app")
    ranker.record(str(tmp_path / "door/a"))
    assert ranker.in_use() == ["app/a"]


def test_worktrees_share_history(tmp_path):
    main, linked = commit_all(write(tmp_path / "main", {"a": "", "b": ""})), tmp_path / "linked"
    git(main, "worktree", "add", "-q", linked)
    record_paths([main / "a", linked / "b"])
    for root in (main, linked):
        with closing(Ranker(str(root))) as ranker:
            assert ranker.in_use() == ["a", "b"]
        assert [entry.path for entry in list_history(root)] == [str(root / "a"), str(root / "b")]
    assert clear_history(linked) == 2
    assert list_history() == []


def test_other_processes_are_seen_at_once(ranker, tmp_path):
    names = ["a", "café 文档", os.fsdecode(b"\xff\n") if sys.platform == "linux" else "\U0001f600"]
    write(tmp_path, dict.fromkeys(names, ""))
    for count, name in enumerate(names, 1):
        assert (
            command("record", name, cwd=tmp_path, env=os.environ | {"LC_ALL": "C"}).returncode == 0
        )
        assert ranker.in_use() == names[:count]
    assert command("history", "clear").stdout == b"Forgot 3 files.\n"
    assert scores(ranker, names) == {}
    assert not any("café".encode() in path.read_bytes() for path in data_dir().iterdir())


def test_the_store_is_versioned_and_bounded(ranker, tmp_path):
    use(tmp_path, "first", 0)
    assert ranker.in_use() == ["first"]
    record_paths(tmp_path / str(n) for n in range(table.MAX_FILES + 500))
    kept = ranker.in_use()
    assert 0.9 * table.MAX_FILES < len(kept) == len(list_history()) <= table.MAX_FILES
    assert "first" not in kept
    assert kept[-1] == str(table.MAX_FILES + 499)
    with closing(sqlite3.connect(data_dir() / "frecency.db")) as database:
        assert database.execute("PRAGMA journal_mode").fetchone() == ("wal",)
        assert database.execute("PRAGMA user_version").fetchone() == (1,)


@pytest.mark.unix("no permission bits")
def test_the_store_is_private(ranker, tmp_path):
    ranker.record(str(tmp_path / "a"))
    assert {path.stat().st_mode & 0o777 for path in data_dir().iterdir()} == {0o600}


def test_history_command(tmp_path):
    write(tmp_path, {"app/a": "", "app2/b": ""})
    command("record", "app/a", "app2/b", "app2/b", cwd=tmp_path, check=True)
    rows = command("history").stdout.decode().splitlines()
    assert [row.split("  ")[-1] for row in rows] == [
        str(tmp_path / "app2/b"),
        str(tmp_path / "app/a"),
    ]
    (entry,) = json.loads(command("history", "list", "--json", "app", cwd=tmp_path).stdout)["files"]
    assert (entry["path"], entry.keys()) == (str(tmp_path / "app/a"), {"path", "score", "usedAt"})
    assert command("history", "clear", "").returncode == 2
    assert json.loads(command("history", "clear", tmp_path / "app", "--json").stdout) == {
        "cleared": 1
    }
    assert [entry.path for entry in list_history()] == [str(tmp_path / "app2/b")]


def test_record_names_a_bad_path_and_keeps_the_rest(tmp_path):
    done = command("record", "gone", "a", ".", cwd=write(tmp_path, {"a": ""}))
    assert done.returncode == 2
    assert done.stderr == b"surefind: gone: no such file\nsurefind: .: not a file\n"
    assert [entry.path for entry in list_history()] == [str(tmp_path / "a")]


def test_record_obeys_the_switch(tmp_path, monkeypatch):
    monkeypatch.setenv("SUREFIND_FRECENCY", "false")
    write(tmp_path, {"a": ""})
    assert b"switched off" in command("record", "a", cwd=tmp_path, check=True).stderr
    command("record", "--hook", input=b'{"tool_input": {"path": "a"}}', cwd=tmp_path, check=True)
    assert not data_dir().exists()


@pytest.mark.parametrize(
    ("tool_input", "recorded"),
    [
        ({"file_path": "a", "content": "text"}, ["a"]),
        ({"notebook_path": "a"}, ["a"]),
        ({"pattern": "x", "path": "."}, []),
        ({"file_path": "gone"}, []),
        ({"file_path": 7, "path": "a\0"}, []),
        ("ls", []),
    ],
)
def test_hook(ranker, tmp_path, tool_input, recorded):
    event = {"cwd": str(write(tmp_path, {"a": ""})), "tool_name": "Any", "tool_input": tool_input}
    done = command("record", "--hook", input=json.dumps(event).encode())
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert ranker.in_use() == recorded


def test_cursors_hook_names_its_file_at_the_top(ranker, tmp_path):
    event = {
        "hook_event_name": "afterFileEdit",
        "workspace_roots": [str(write(tmp_path, {"a": ""}))],
        "file_path": str(tmp_path / "a"),
        "edits": [{"old_string": "x", "new_string": ""}],
    }
    done = command("record", "--hook", input=json.dumps(event).encode())
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert ranker.in_use() == ["a"]


@pytest.mark.parametrize("text", [b"", b"[]", b"{"])
def test_a_bad_hook_event_does_not_block_the_agent(text):
    done = command("record", "--hook", input=text)
    assert done.returncode == 1
    assert done.stderr.startswith(b"surefind: --hook expects a JSON object")


def test_a_hook_that_cannot_read_its_event_does_not_block_the_agent():
    with open(os.devnull, "wb") as write_only:
        done = command("record", "--hook", stdin=write_only)
    assert done.returncode == 1 and done.stderr.count(b"\n") == 1, done.stderr
