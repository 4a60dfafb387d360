"""Marking a page: within its budget, beside other searches, and out of git's way."""

import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest
from support import commit_all, git, write
from support.background import wait_for_background_work
from support.gits import files_under, ours, settle, unlimited

from surefind.cancel import Budget, CancelToken
from surefind.errors import CancelledError
from surefind.git import GitStatuses, StatusLookup, content
from surefind.system.reading import open_regular

OUT_OF_TIME = "the time budget ran out"


@pytest.fixture
def statuses():
    with closing(GitStatuses()) as statuses:
        yield statuses


@pytest.fixture
def repo(tmp_path):
    """Only reading them shows that `large` is clean and `small` is not."""
    root = commit_all(write(tmp_path / "repo", {"large": bytes(2_000_000), "small": "1"}))
    write(root, {"small": "2"})
    os.utime(root / "large", (10**9, 10**9))
    settle()
    return root


@pytest.fixture
def on_opening_large(monkeypatch):
    """Takes what to do each time that the large file is opened to be hashed."""

    def install(action):
        def opening(path):
            file = open_regular(path)
            if path.endswith("large"):
                action()
            return file

        monkeypatch.setattr(content, "open_regular", opening)

    return install


def test_marks_files_and_their_matches(repo, open_workspace):
    result = open_workspace(repo, frecency=False).grep("", ["large", "small"], max_count=1)
    assert [each.git_status for each in (*result.files, *result.matches)] == [None, "modified"] * 2
    assert result.warnings == []


def test_past_the_budget_a_warning_names_the_files(statuses, repo):
    files = [str(repo / name) for name in ("small", "large", "c", "d", "e")]
    found = statuses.lookup(files, Budget(time.monotonic(), CancelToken()))
    assert found.warnings() == [f"no git status for small, large, c and 2 more: {OUT_OF_TIME}"]
    assert found.statuses == {}
    found = statuses.lookup([str(repo / "a) (Hint b")], Budget(time.monotonic(), CancelToken()))
    assert found.warnings() == [f'no git status for "a) (Hint b": {OUT_OF_TIME}']


def test_a_large_file_uses_up_only_its_own_time(statuses, repo, on_opening_large):
    opened = []

    class EndingAtTheLargeFile(Budget):
        def is_spent(self):
            return bool(opened)

    on_opening_large(lambda: opened.append(True))
    large, small = paths = files_under(repo)
    found = statuses.lookup(paths, EndingAtTheLargeFile(None, CancelToken()))
    assert found == StatusLookup({small: "modified"}, {large: OUT_OF_TIME})


def test_hashing_can_be_cancelled(statuses, repo, on_opening_large):
    budget = unlimited()
    on_opening_large(budget.cancel.cancel)
    with pytest.raises(CancelledError):
        statuses.lookup(files_under(repo), budget)


def test_hashing_blocks_no_other_search_and_is_done_once(statuses, repo, on_opening_large):
    hashing, go_on = threading.Semaphore(0), threading.Event()
    on_opening_large(lambda: (hashing.release(), go_on.wait()))
    large, small = files_under(repo)
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(statuses.lookup, [large], unlimited())
        try:
            assert hashing.acquire(timeout=60)
            quick = pool.submit(statuses.lookup, [small], unlimited())
            assert quick.result(60) == StatusLookup({small: "modified"})
        finally:
            go_on.set()
        assert slow.result() == StatusLookup()
    assert statuses.lookup([large], unlimited()) == StatusLookup()
    assert not hashing.acquire(blocking=False)


def test_a_file_can_be_renamed_and_deleted_while_it_is_hashed(statuses, repo, on_opening_large):
    on_opening_large(lambda: (repo / "large").rename(repo / "moved").unlink())
    assert ours(statuses, repo) == {"small": "modified"}
    assert files_under(repo) == [str(repo / "small")]


def test_no_file_stays_open_between_searches(statuses, repo):
    commit_all(repo)
    git(repo, "gc", "-q")
    process = psutil.Process()
    count = process.num_handles if psutil.WINDOWS else process.num_fds
    with closing(GitStatuses()) as first:  # loads the libraries
        ours(first, repo, "HEAD~")
    wait_for_background_work()
    before = count()
    assert ours(statuses, repo, "HEAD~") == {"small": "modified"}
    assert count() <= before


@pytest.mark.windows("spellings of Windows paths")
def test_every_spelling_has_the_same_status(statuses, tmp_path):
    deep = "/".join(["d" * 50] * 6)
    commit_all(write(tmp_path, {"Src/Édit.py": "1", "Src/Clean.py": "1"}))
    commit_all(write(tmp_path / "Src/Inner", {"Lib/A.py": "1"}))
    write(tmp_path, {"Src/Édit.py": "22", "Src/New.py": "", "Src/Inner/Lib/A.py": "22"})
    write(f"\\\\?\\{tmp_path}", {deep.replace("/", "\\"): ""})
    git(tmp_path / "Src/Inner", "add", "-A")
    expected = {"Src/Édit.py": "modified", "Src/New.py": "untracked", deep: "untracked"}
    expected |= {"Src/Inner/Lib/A.py": "staged", "Src/Clean.py": None}
    for name, status in expected.items():
        native = str(tmp_path / name)
        spellings = [native, native.lower(), native.upper(), native.replace("\\", "/")]
        spellings += [f"{tmp_path}\\{name}", f"{tmp_path}/Src/../{name}", f"\\\\?\\{native}"]
        for asked in (spellings, *([spelling] for spelling in spellings)):
            marks = dict.fromkeys(asked, status) if status else {}
            assert statuses.lookup(asked, unlimited()) == StatusLookup(marks)


@pytest.mark.parametrize("freshness", ["auto", "sweep"])
def test_a_repository_made_inside_a_resident_tree_is_seen_at_once(
    tmp_path, open_workspace, freshness
):
    root = commit_all(write(tmp_path, {"top.txt": "needle\n", "a/b/c/f.txt": "needle\n"}))
    workspace = open_workspace(root, freshness=freshness)

    def marks(*path):
        return {file.path: file.git_status for file in workspace.grep("needle", *path).files}

    assert marks() == {"top.txt": None, "a/b/c/f.txt": None}
    git(root / "a", "init", "-q")
    assert git(root / "a", "status", "--porcelain", "-uall") == "?? b/c/f.txt\n"
    assert marks("a/b/c") == {"a/b/c/f.txt": "untracked"}
    assert marks() == {"top.txt": None, "a/b/c/f.txt": "untracked"}
