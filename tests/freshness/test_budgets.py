"""A tree past its budget is searched live, and indexed again once it fits."""

import base64
import random
import shutil
import threading
import time

import pytest
from support import write
from support.indexer import POINTS, held_workspace
from support.oracle import check_grep

from surefind.index import indexer
from surefind.index.budget import TreeBudget
from surefind.index.schedule import Schedule

LIMITS = {"max_files": 10, "memory_budget_mb": 1}


def write_bulk(root):
    """Past both limits, since random text has many features."""
    rng = random.Random(0)
    write(root, {f"bulk/{n}": base64.encodebytes(rng.randbytes(300_000)) for n in range(20)})


@pytest.fixture
def builds(monkeypatch):
    """Grows by one with each attempt at an index."""
    attempts, real = [], indexer.ResidentTree
    monkeypatch.setattr(indexer, "ResidentTree", lambda *args: attempts.append(1) or real(*args))
    return attempts


@pytest.mark.parametrize("limit", LIMITS)
@pytest.mark.parametrize("from_the_start", [True, False])
def test_it_is_indexed_again_when_it_fits(tmp_path, open_workspace, limit, from_the_start):
    write(tmp_path, {"a": "needle\n"})
    if from_the_start:
        write_bulk(tmp_path)
    workspace = open_workspace(tmp_path, **{limit: LIMITS[limit]})
    for _ in range(2):
        write_bulk(tmp_path)
        workspace.grep("needle")  # where there are no events, this is what notices
        assert workspace.wait_ready()
        assert (workspace.status().state, workspace.status().watches) == ("live", 0)
        assert check_grep(workspace, "needle").engine == "scan"
        assert workspace.wait_ready()  # the search began a survey, and Wine locks a listed folder
        shutil.rmtree(tmp_path / "bulk")
        assert workspace.wait_ready()
        assert (workspace.status().state, workspace.status().detail) == ("ready", None)
        assert check_grep(workspace, "needle").engine == "index"


def test_a_tree_that_shrinks_while_its_build_fails_is_looked_at_again(
    tmp_path, open_workspace, monkeypatch
):
    write_bulk(write(tmp_path, {"a": "needle\n"}))
    failed, asked = threading.Event(), threading.Event()
    ask = Schedule.ask_for_round
    monkeypatch.setattr(Schedule, "ask_for_round", lambda self: (ask(self), asked.set())[0])
    monkeypatch.setattr(TreeBudget, "note_failed_build", lambda *_: (failed.set(), asked.wait(60)))
    workspace = open_workspace(tmp_path, ready=False, memory_budget_mb=1)
    assert failed.wait(60)
    shutil.rmtree(tmp_path / "bulk")
    assert workspace.wait_ready()
    assert workspace.status().state == "ready"


def test_waiting_outlasts_the_new_build_of_a_tree_that_grew(
    tmp_path, open_workspace, builds, monkeypatch
):
    write(tmp_path, {"a": "needle\n"})
    workspace = open_workspace(tmp_path, memory_budget_mb=1)
    index = indexer.Indexer._index

    def only_when_waited_for(self, tree, *, defer_large):
        return defer_large or index(self, tree, defer_large=False)

    monkeypatch.setattr(indexer.Indexer, "_index", only_when_waited_for)
    write_bulk(tmp_path)
    workspace.grep("needle")
    for _ in range(2):
        assert workspace.wait_ready()
        assert (workspace.status().state, len(builds)) == ("live", 2)


def test_a_search_says_why_it_has_no_index(tmp_path, open_workspace, private_state):
    def reason(workspace, path=None):
        return workspace.grep("needle", path).scan_reason

    root = write(tmp_path / "root", dict.fromkeys("abc", "needle\n"))
    write(tmp_path, {"outside/a": "needle\n"})
    assert reason(open_workspace(root)) is None
    assert reason(open_workspace(root), "../outside") == "the path is outside the indexed tree"
    assert reason(open_workspace(root, enabled=False)) == "the index is turned off"
    assert reason(open_workspace(private_state)) == "the home directory is never indexed"
    assert reason(open_workspace(root, max_files=2)) == "the tree has more than 2 files"
    for point in POINTS:
        with held_workspace(root, point) as workspace:
            assert reason(workspace) == "the index is still being built"


def test_searching_is_enough_to_bring_the_index_back(tmp_path, open_workspace):
    write(tmp_path, {f"bulk/{n}": "" for n in range(20)} | {"a": "needle\n"})
    workspace = open_workspace(tmp_path, max_files=10)
    assert workspace.grep("needle").engine == "scan"
    write(tmp_path, {".ignore": "bulk\n"})
    deadline = time.monotonic() + 120
    while workspace.grep("needle").engine != "index":
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize("limit", LIMITS)
def test_a_tree_that_is_only_edited_is_not_built_again(tmp_path, open_workspace, builds, limit):
    write_bulk(tmp_path)
    workspace = open_workspace(tmp_path, **{limit: LIMITS[limit]})
    for number in range(10):
        write(tmp_path, {"a": "needle\n" * (10 - number)})
        assert workspace.wait_ready()
        assert workspace.grep("needle").total == 10 - number
    assert (workspace.status().state, len(builds)) == ("live", 1)


def test_a_tree_that_shrinks_slowly_is_tried_ever_more_rarely(tmp_path, open_workspace, builds):
    write_bulk(write(tmp_path, {f"small/{n}": "" for n in range(80)}))
    workspace = open_workspace(tmp_path, memory_budget_mb=1)
    for number in range(14):
        (tmp_path / f"small/{number}").unlink()
        assert workspace.wait_ready()
    assert (workspace.status().state, len(builds)) == ("live", 4)


def test_hidden_files_do_not_put_a_tree_over_budget(tmp_path, open_workspace):
    write(tmp_path, {f".cache/{n}": f"needle {n}\n" for n in range(20)} | {"a": "needle\n"})
    write_bulk(tmp_path / ".data")
    workspace = open_workspace(tmp_path, **LIMITS)
    assert (workspace.status().state, workspace.status().files) == ("ready", 1)
    assert check_grep(workspace, "needle", hidden=True).total == 21
