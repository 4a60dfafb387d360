"""The life of a workspace: opening, threads, asyncio, budgets, arguments and closing."""

import asyncio
import gc
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
from support import SLOW_PATTERN, WINDOWS, denied, write, write_slow_file
from support.background import wait_for_background_work
from support.oracle import check_grep

import surefind
from surefind import AsyncWorkspace, CancelToken, Config, Workspace

FRESHNESS = "events" if sys.platform == "linux" else "sweep"


def resources():
    process = psutil.Process()
    wait_for_background_work()
    return process.num_handles() if WINDOWS else process.num_fds(), set(threading.enumerate())


def added_since(before):
    """An earlier test's thread may end meanwhile, so threads are told apart and not counted."""
    descriptors, threads = resources()
    return descriptors - before[0], threads - before[1]


def test_status_goes_from_ready_to_closed_and_close_frees_everything(tmp_path):
    write(tmp_path, {"a/b.txt": "text\n", "c.txt": "text\n", ".hidden": "text\n"})
    gc.collect()
    before = resources()
    with Workspace(tmp_path) as workspace:
        assert workspace.wait_ready()
        status = workspace.status()
        assert (status.state, status.freshness, status.progress) == ("ready", FRESHNESS, 1.0)
        assert (status.files, status.indexed_files, status.directories) == (2, 2, 2)
        assert (status.watches, status.memory_bytes > 0) == (2 * (FRESHNESS == "events"), True)
        workspace.record_access("c.txt")
        assert workspace.grep("text").total == 2
    assert added_since(before) == (0, set())
    assert workspace.status().state == "closed"
    workspace.close()
    with pytest.raises(surefind.ClosedError):
        workspace.glob("*")


def test_a_workspace_that_is_dropped_closes_itself(tmp_path):
    gc.collect()
    before = resources()
    workspace = Workspace(tmp_path)
    workspace.wait_ready()
    del workspace
    gc.collect()
    assert added_since(before) == (0, set())


def test_searching_writes_nothing(tmp_path, open_workspace, private_state):
    workspace = open_workspace(write(tmp_path, {"a.txt": "text\n"}))
    assert workspace.grep("text").total == workspace.glob("*").total == workspace.search("a").total
    assert (os.listdir(tmp_path), os.listdir(private_state)) == (["a.txt"], [])


def test_trees_that_get_no_index_are_still_searched(tmp_path, open_workspace, private_state):
    files = {f"f{n}": "text\n" for n in range(5)}
    for root, settings, reason in [
        (write(private_state, files), {}, "home directory"),
        (write(tmp_path, files), {"enabled": False}, "turned off"),
        (tmp_path, {"max_files": 4}, "more than 4 files"),
        (Path("/"), {}, "file system's root"),
    ]:
        workspace = open_workspace(root, **settings)
        status = workspace.status()
        assert (status.state, status.watches) == ("live", 0)
        assert reason in status.detail
        result = workspace.grep("text", tmp_path if root == Path("/") else None)
        assert (result.total, result.engine) == (5, "scan")


def test_an_index_over_its_memory_budget_is_dropped(tmp_path, open_workspace):
    write(tmp_path, {f"f{n}": os.urandom(200 * n).hex() for n in range(200)})
    workspace = open_workspace(tmp_path, memory_budget_mb=1)
    assert "more than 1 MB" in workspace.status().detail
    assert check_grep(workspace, "abc1").total


def test_many_threads_each_see_their_own_writes(tmp_path, open_workspace):
    workspace = open_workspace(tmp_path)

    def agent(number):
        for step in range(40):
            write(tmp_path, {f"d{number}/e{step % 3}/f.txt": f"agent_{number}_step_{step}_end\n"})
            assert workspace.grep(f"agent_{number}_step_{step}_end").total == 1
            assert workspace.glob("*.txt", f"d{number}").total == min(step + 1, 3)
            if step % 13 == number:
                workspace.rescan() if number % 2 else workspace.wait_ready()

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(agent, range(8)))


def test_a_spent_budget_keeps_what_was_found(tmp_path, open_workspace):
    write_slow_file(tmp_path / "slow", first_line="needle")
    workspace = open_workspace(tmp_path, enabled=False)
    result = workspace.grep(f"needle|{SLOW_PATTERN}", time_budget_ms=1000)
    assert [match.line for match in result.matches] == ["needle"]
    assert (result.coverage.complete, result.coverage.reasons) == (False, ["time-budget"])
    for result in (workspace.glob("*", time_budget_ms=0), workspace.search("s", time_budget_ms=0)):
        assert (result.total, result.coverage.reasons) == (0, ["time-budget"])


def test_coverage_counts_every_skip_and_names_the_first_30(tmp_path, open_workspace):
    write(tmp_path, {f"d{n:02}/f": "text\n" for n in range(41)})
    with denied(*(tmp_path / f"d{number:02}" for number in range(40))):
        workspace = open_workspace(tmp_path)
        for result in (workspace.grep("text"), workspace.glob("*"), workspace.search("f")):
            assert (result.total, result.coverage.skipped_count) == (1, 40)
            assert [s.path for s in result.coverage.skipped] == [f"d{n:02}" for n in range(30)]
        assert workspace.grep("text", "d40").coverage.complete


def test_cancelling_stops_a_search_and_a_quick_one_passes_it(tmp_path, open_workspace):
    write_slow_file(write(tmp_path, {"quick": "needle\n"}) / "slow")
    workspace, token = open_workspace(tmp_path, ready=False), CancelToken()
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(workspace.grep, SLOW_PATTERN, cancel=token)
        write(tmp_path, {"quick": "needle\nneedle\n"})
        assert workspace.grep("needle").total == 2
        assert not slow.done()
        token.cancel()
        with pytest.raises(surefind.CancelledError):
            slow.result()


def test_asyncio(tmp_path):
    write_slow_file(write(tmp_path, {"a.py": "needle\n"}) / "slow")

    async def main():
        async with AsyncWorkspace(tmp_path, Config(enabled=False)) as workspace:
            assert await workspace.wait_ready()
            found = workspace.grep("needle"), workspace.glob("*.py"), workspace.search("a.py")
            assert [result.total for result in await asyncio.gather(*found)] == [1, 1, 1]
            token = CancelToken()
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(workspace.grep(SLOW_PATTERN, cancel=token), 0.05)
            assert token.cancelled
        assert (await workspace.status()).state == "closed"

    asyncio.run(main())


def test_glob_orders_and_pages(tmp_path, open_workspace):
    for name, mtime in {"b": 1, "c": 2, "a/x": 3, "a.x": 4}.items():
        os.utime(write(tmp_path, {name: ""}) / name, (0, mtime))
    workspace = open_workspace(tmp_path)
    workspace.record_access("c")
    for order, expected in {
        "modified": ["b", "c", "a/x", "a.x"],
        "newest": ["a.x", "a/x", "c", "b"],
        "path": ["a.x", "a/x", "b", "c"],
        "frecency": ["c", "a.x", "a/x", "b"],
    }.items():
        first = workspace.glob("*", limit=3, order=order)
        rest = workspace.glob("*", limit=3, order=order, cursor=first.next_cursor)
        assert (first.paths + rest.paths, first.total, rest.next_cursor) == (expected, 4, None)


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ({"pattern": []}, surefind.UsageError, "needs a pattern"),
        ({"pattern": b"x"}, surefind.UsageError, "pattern must be a string, not bytes"),
        ({"pattern": "\udce9"}, surefind.PatternError, "not UTF-8"),
        ({"limit": 0}, surefind.UsageError, "limit must be at least 1"),
        ({"limit": "5"}, surefind.UsageError, "limit must be a whole number"),
        ({"mode": "line"}, surefind.UsageError, "mode must be one of lines, files, counts"),
        ({"path": ""}, surefind.UsageError, "path must not be empty"),
        ({"path": "a\0"}, surefind.PathError, "is not a path"),
        ({"cwd": "a"}, surefind.PathError, "working directory .* is not a directory"),
        ({"include": " "}, surefind.UsageError, "include must not be blank"),
        ({"types": "pyton"}, surefind.PatternError, "unrecognized file type: pyton"),
        ({"cursor": "nonsense"}, surefind.CursorError, "damaged"),
    ],
    ids=ascii,
)
def test_bad_arguments_are_named(tmp_path, open_workspace, arguments, error, words):
    with pytest.raises(error, match=words):
        open_workspace(write(tmp_path, {"a": ""})).grep(**{"pattern": "x", **arguments})


def test_a_bad_root_or_config_is_named(tmp_path):
    with pytest.raises(
        surefind.PathError,
        match=r"missing cannot be searched: (No such file|.* not found|.* cannot find)",
    ):
        Workspace(tmp_path / "missing")
    with pytest.raises(surefind.ConfigError, match="freshness"):
        Workspace(tmp_path, Config(freshness="swep"))


def test_a_cursor_belongs_to_one_search_and_survives_edits(tmp_path, open_workspace):
    write(tmp_path, dict.fromkeys("bcd", "one\ntwo one\n"))
    workspace = open_workspace(tmp_path, frecency=False)
    cursor = workspace.grep("one", limit=3).next_cursor
    with pytest.raises(surefind.CursorError, match="another search"):
        workspace.grep("two", cursor=cursor)
    (tmp_path / "b").unlink()
    rest = open_workspace(tmp_path).grep("one", cursor=cursor).matches
    assert [(match.path, match.line_number) for match in rest] == [("c", 2), ("d", 1), ("d", 2)]


def test_rescan_indexes_a_tree_that_is_within_budget_again(tmp_path, open_workspace):
    write(tmp_path, {f"vendor/f{n}": "needle\n" for n in range(20)} | {"kept": "needle\n"})
    workspace = open_workspace(tmp_path, max_files=10)
    assert workspace.status().state == "live"
    write(tmp_path, {".ignore": "vendor\n"})
    workspace.rescan()
    assert workspace.wait_ready()
    assert check_grep(workspace, "needle").engine == "index"


@pytest.mark.unix("no inotify")
def test_wait_ready_is_false_until_new_files_are_indexed(tmp_path, open_workspace):
    workspace = open_workspace(write(tmp_path, {"a": "text\n"}))
    assert workspace.wait_ready(0)
    write(tmp_path, {f"new/f{n}": "text\n" for n in range(20)})
    assert not workspace.wait_ready(0) or workspace.status().indexed_files == 21
    assert (workspace.wait_ready(), workspace.status().indexed_files) == (True, 21)


def test_a_call_that_ends_after_close_leaves_nothing_open(tmp_path, open_workspace):
    with Workspace(write(tmp_path, {"a": "text\n"})) as earlier:
        earlier.record_access("a")
    gc.collect()
    before = resources()

    def closing_clock():
        workspaces[-1].close()
        return 0

    workspaces = []
    for call, argument in [(Workspace.grep, "text"), (Workspace.record_access, "a")]:
        workspaces.append(open_workspace(tmp_path, enabled=False, clock=closing_clock))
        call(workspaces[-1], argument)
        assert added_since(before) == (0, set())


def test_a_path_above_the_root_still_names_files_from_the_root(tmp_path, open_workspace):
    write(tmp_path, {"root/a/inside.py": "needle\n", "root-too/outside.py": "needle\n"})
    workspace = open_workspace(tmp_path / "root")
    expected = [(tmp_path / "root-too/outside.py").as_posix(), "a/inside.py"]
    assert sorted(match.path for match in workspace.grep("needle", ["..", "a"]).matches) == expected
    assert workspace.glob("*.py", "..", order="path").paths == expected
    assert sorted(hit.path for hit in workspace.search("side", path="..").hits) == expected
