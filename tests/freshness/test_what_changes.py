"""Each change is followed at once by a search, which must equal a fresh ripgrep."""

import mmap
import os
import shutil
import threading
import time
from contextlib import ExitStack
from pathlib import Path

import pytest
from support import commit_all, git, unprivileged, write
from support.indexer import POINTS, held_workspace
from support.oracle import check_glob, check_grep
from support.vnodes import KQUEUE, kqueue_everywhere  # noqa: F401

from surefind import PathError

SWEEP = pytest.param({"freshness": "sweep"}, id="sweep")
INOTIFY = pytest.param({}, id="inotify", marks=pytest.mark.unix("no inotify"))
needs_inotify = pytest.mark.unix("no inotify")


@pytest.fixture
def root(tmp_path):
    names = ["a.txt", "src/b.txt", "src/deep/c.txt", "docs/d.txt"]
    return write(tmp_path / "root", dict.fromkeys(names, "old text\n"))


@pytest.fixture(params=[INOTIFY, SWEEP, KQUEUE])
def source(request):
    return request.param


@pytest.fixture(params=["ready", "root-listed", "partly-indexed"])
def opened(request, source, open_workspace):
    with ExitStack() as stack:

        def opener(root):
            if request.param == "ready":
                return open_workspace(root, **source)
            return stack.enter_context(held_workspace(root, request.param, **source))

        yield opener


def fresh(workspace, pattern="new text"):
    """The files that match. Every kind of search must agree with ripgrep."""
    found = sorted({match.path for match in check_grep(workspace, pattern).matches})
    check_grep(workspace, "text")
    check_glob(workspace, "*")
    return found


@pytest.mark.parametrize(
    ("point", "listed", "indexed"), [*zip(POINTS, (0, 1, 4), (0, 0, 2), strict=True)]
)
def test_searches_are_right_at_each_point_of_indexing(root, source, point, listed, indexed):
    with held_workspace(root, point, **source) as workspace:
        assert len(fresh(workspace, "old text")) == 4
        status = workspace.status()
        assert (status.directories, status.indexed_files) == (listed, indexed)
        write(root, {"a.txt": "new text\n", "src/deep/c.txt": "new text\n"})
        assert fresh(workspace) == ["a.txt", "src/deep/c.txt"]
        assert workspace.wait_ready()
        assert workspace.status().indexed_files == 4


def test_appending_creating_and_deleting(root, opened):
    workspace = opened(root)
    with open(root / "a.txt", "a") as file:
        file.write("new text\n")
    assert fresh(workspace) == ["a.txt"]
    write(root, {"x/y/z/e.txt": "new text\n"})
    assert fresh(workspace) == ["a.txt", "x/y/z/e.txt"]
    (root / "a.txt").unlink()
    assert fresh(workspace) == ["x/y/z/e.txt"]


def test_saving_by_rename(root, opened):
    workspace = opened(root)
    write(root, {"src/b.tmp": "new text\n"})
    os.replace(root / "src/b.tmp", root / "src/b.txt")
    assert fresh(workspace) == ["src/b.txt"]


def test_moving_a_directory_in_across_and_out(root, opened):
    outside = write(root.parent / "outside", {"in/e.txt": "new text\n"})
    workspace = opened(root)
    for old, new in [(outside, root / "moved"), (root / "moved", root / "src/moved")]:
        old.rename(new)
        assert fresh(workspace) == [f"{new.relative_to(root).as_posix()}/in/e.txt"]
        workspace.wait_ready()
        write(new, {"in/e.txt": f"new text in {new.as_posix()}\n"})
        assert len(fresh(workspace, f"in {new.as_posix()}")) == 1
    (root / "src").rename(outside)
    write(outside, {"b.txt": "new text\n"})
    assert fresh(workspace) == []


def test_swapping_directories_and_kinds(root, opened):
    workspace = opened(root)
    for old, new in [("src", "tmp"), ("docs", "src"), ("tmp", "docs")]:
        (root / old).rename(root / new)
    (root / "a.txt").unlink()
    shutil.rmtree(root / "docs/deep")
    write(root, {"a.txt/inner": "new text\n", "docs/deep": "new text\n", "src/d.txt": "new text"})
    assert fresh(workspace) == ["a.txt/inner", "docs/deep", "src/d.txt"]


def test_a_same_size_rewrite_with_the_mtime_put_back(root, opened):
    workspace = opened(root)
    before = os.stat(root / "a.txt")
    for text in ("new text", "2nd text", "3rd text"):
        write(root, {"a.txt": f"{text}\n"})
        os.utime(root / "a.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
        assert fresh(workspace, text) == ["a.txt"]


def test_a_write_through_a_file_that_stays_open(root, opened):
    with open(root / "a.txt", "ab", buffering=0) as file:
        workspace = opened(root)
        file.write(b"new text\n")
        assert fresh(workspace) == ["a.txt"]


def test_a_write_while_the_file_is_being_indexed(root, opened):
    write(root, {"big.txt": "".join(f"filler {n}\n" for n in range(600_000))})
    workspace = opened(root)
    with open(root / "big.txt", "r+b", buffering=0) as file:
        for number in range(12):
            # Spread the writes over the time in which the indexer comes to read the file.
            time.sleep(0.03 + number * 0.01)
            word = "mark" + "abcdefghijkl"[number] * 5
            file.seek(0)
            file.write(word.encode())
            assert workspace.grep(word).total == 1
    workspace.wait_ready()
    assert workspace.grep(word).total == 1


def test_a_write_through_a_hard_link_outside_the_tree(root, opened):
    os.link(root / "a.txt", root.parent / "twin")
    workspace = opened(root)
    (root.parent / "twin").write_text("new text\n")
    assert fresh(workspace) == ["a.txt"]


def test_a_write_through_a_new_hard_link_inside_the_tree(root, opened):
    workspace = opened(root)
    os.link(root / "src/b.txt", root / "twin")
    (root / "twin").write_text("new text\n")
    assert fresh(workspace) == ["src/b.txt", "twin"]


def test_a_write_through_a_hard_link_in_a_new_directory(root, opened):
    workspace = opened(root)
    (root / "new/inner").mkdir(parents=True)
    os.link(root / "src/b.txt", root / "new/inner/twin")
    (root / "new/inner/twin").write_text("new text\n")
    assert fresh(workspace) == ["new/inner/twin", "src/b.txt"]


@pytest.mark.parametrize("freshness", ["auto", "sweep"])
def test_a_directory_that_becomes_ignored_is_let_go(root, open_workspace, freshness):
    write(root, {f"vendor/d{n}/f": "new text\n" for n in range(30)})
    workspace = open_workspace(root, freshness=freshness, max_watches=40)
    write(root, {".ignore": "vendor\n"})
    assert fresh(workspace) == []
    assert workspace.wait_ready()
    assert workspace.status().directories <= 4 + 40 // 4
    (root / ".ignore").unlink()
    assert len(fresh(workspace)) == 30


@pytest.mark.parametrize("path", [None, "src/deep"])
def test_a_directory_stays_fresh_after_it_becomes_ignored(root, opened, path):
    workspace = opened(commit_all(root))
    write(root, {".gitignore": "deep\n"})
    check_grep(workspace, "text", path)
    write(root, {"src/deep/later.txt": "new text\n"})
    assert "src/deep/later.txt" in check_glob(workspace, "*").paths


@pytest.mark.parametrize("source", [INOTIFY, SWEEP])  # kqueue tells of it when it is paged out
def test_a_write_through_mmap(root, opened):
    workspace = opened(root)
    with open(root / "a.txt", "r+b") as file, mmap.mmap(file.fileno(), 0) as mapped:
        mapped[:3] = b"new"
    assert fresh(workspace) == ["a.txt"]


def test_rescan_sees_a_write_that_sent_no_event(root, open_workspace):
    workspace = open_workspace(root)
    os.link(root / "a.txt", root.parent / "late twin")
    (root.parent / "late twin").write_text("new text\n")
    workspace.rescan()
    assert fresh(workspace) == ["a.txt"]
    assert workspace.wait_ready()
    assert workspace.status().indexed_files == 4


@pytest.mark.parametrize(
    "place",
    [
        *(".gitignore", ".ignore", ".rgignore", "src/.gitignore", ".git/info/exclude"),
        *("../.ignore", "~/.config/git/ignore"),
    ],
)
def test_adding_and_removing_an_ignore_rule(root, opened, place):
    workspace = opened(commit_all(root))
    rules = root / os.path.expanduser(place)
    for text, count in [("deep/\n", 3), ("b.txt\n", 3), ("", 4), ("[bc].txt\n", 2)]:
        write(rules.parent, {rules.name: text})
        assert len(fresh(workspace, "old text")) == count
        workspace.wait_ready()
    rules.unlink()
    assert len(fresh(workspace, "old text")) == 4


@pytest.mark.unix("no symbolic links under Wine")
def test_a_rule_changes_behind_a_link(root, opened):
    rules = write(root.parent, {"rules": ""}) / "rules"
    (root / "src/.ignore").symlink_to(rules)
    workspace = opened(root)
    rules.write_text("deep\n")
    assert len(fresh(workspace, "old text")) == 3


def test_a_scoped_search_sees_a_rule_above_it(root, opened):
    workspace = opened(root)
    write(root, {".ignore": "c.txt\n"})
    assert check_grep(workspace, "text", "src/deep").total == 0


@pytest.mark.parametrize("where", [".", ".."])
def test_git_init_brings_gitignore_to_life(root, opened, where):
    workspace = opened(write(root, {".gitignore": "src\n"}))
    git(root / where, "init", "-q")
    assert len(fresh(workspace, "old text")) == 2
    shutil.rmtree(root / where / ".git")
    assert len(fresh(workspace, "old text")) == 4


def test_a_checkout_of_thousands_of_files(root, opened):
    names = [f"d{n % 40}/f{n}.txt" for n in range(2000)]
    commit_all(write(root, dict.fromkeys(names, "new text\n")))
    commit_all(write(root, dict.fromkeys(names, "old text\n")))
    workspace = opened(root)
    git(root, "checkout", "-q", "HEAD~")
    assert len(fresh(workspace)) == 2000
    workspace.wait_ready()
    assert workspace.grep("frobnicate the widget").files_read < 20


@needs_inotify
def test_more_events_than_the_queue_holds(root, open_workspace):
    workspace = open_workspace(root)
    capacity = int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())
    # Holding the lock stands for a process that gets no time to run while the events arrive.
    with workspace._tree.engines._indexer._resident._lock:
        for number in range(capacity + 100):
            os.utime(root / ("a.txt", "src/b.txt")[number % 2])
        shutil.rmtree(root / "docs")
        write(root, {"docs/d.txt": "new text\n", "src/deep/c.txt": "new text\n"})
    assert fresh(workspace) == ["docs/d.txt", "src/deep/c.txt"]
    workspace.wait_ready()
    write(root, {"docs/d.txt": "later text\n"})
    assert fresh(workspace, "later text") == ["docs/d.txt"]
    status = workspace.status()
    assert (status.recoveries, status.freshness, status.watches) == (1, "events", 4)
    assert_falls_asleep()


def assert_falls_asleep():
    (thread,) = [thread for thread in threading.enumerate() if thread.name == "surefind-index"]
    status, seen = Path(f"/proc/self/task/{thread.native_id}/status"), None
    for _ in range(40):
        time.sleep(0.25)
        lines = status.read_text().splitlines()
        now = [line for line in lines if "ctxt_switches" in line or line.startswith("State")]
        if now == seen and "sleeping" in now[0]:
            return
        seen = now
    pytest.fail("the indexing thread keeps waking")


@needs_inotify
def test_a_budget_of_10_watches_for_100_directories(root, open_workspace):
    names = sorted(f"d{n % 10}/e{n}/f.txt" for n in range(100))
    workspace = open_workspace(write(root, dict.fromkeys(names, "old text\n")), max_watches=10)
    status = workspace.status()
    assert (status.watches, status.freshness, status.indexed_files) == (10, "sweep", 104)
    assert "10 watches" in status.detail
    write(root, dict.fromkeys(names, "new text\n"))
    assert fresh(workspace) == names


@needs_inotify
def test_a_large_ignored_tree_leaves_watches_for_the_rest(root, open_workspace):
    write(root, {f"node_modules/p{n}/index.js": "" for n in range(200)})
    workspace = open_workspace(write(root, {".ignore": "node_modules\n"}), max_watches=40)
    write(root, {"node_modules/p199/late.js": "", "lib/e.txt": "new text\n"})
    assert check_glob(workspace, "*.js").total == 201
    workspace.wait_ready()
    assert (workspace.status().freshness, workspace.status().watches) == ("events", 15)


@pytest.mark.parametrize(("name", "readable"), [("src", 2), ("src/b.txt", 3), (".", 0)])
@pytest.mark.unix("no permission bits")
def test_chmod_000_and_back(root, opened, name, readable):
    with unprivileged():
        workspace = opened(root)
        mode = (root / name).stat().st_mode
        (root / name).chmod(0)
        result = workspace.grep("old text")
        workspace.wait_ready()
        absent = workspace.grep("frobnicate")
        (root / name).chmod(mode)
        assert result.total == readable
        for coverage in (result.coverage, absent.coverage):
            assert coverage.to_dict() == {
                "complete": False,
                "reasons": ["permission-denied"],
                "skipped": [{"path": name, "code": "EACCES"}],
                "skippedCount": 1,
            }
        assert len(fresh(workspace, "old text")) == 4
        workspace.wait_ready()
        assert workspace.status().indexed_files == 4


def test_a_file_truncated_and_rewritten_in_a_loop(root, opened):
    workspace, done = opened(root), threading.Event()
    text = b"some filler\n" * 900_000 + b"new text\n"

    def rewrite():
        while not done.is_set():
            (root / "big.txt").write_bytes(text)

    writer = threading.Thread(target=rewrite)
    writer.start()
    try:
        assert {workspace.grep("new text|old text").total for _ in range(40)} <= {4, 5}
    finally:
        done.set()
        writer.join()
    assert fresh(workspace) == ["big.txt"]


@pytest.mark.parametrize("remove", [shutil.rmtree, lambda root: root.rename(f"{root}.old")])
def test_the_root_is_deleted_and_created_again(root, opened, remove):
    workspace = opened(root)
    remove(root)
    with pytest.raises(PathError, match=r"the root .* (No such file|not found|cannot find)"):
        workspace.grep("text")
    write(root, {"src/b.txt": "new text\n"})
    assert fresh(workspace) == ["src/b.txt"]
    workspace.wait_ready()
    assert workspace.status().indexed_files == 1
    write(root, {"src/b.txt": "later text\n"})
    assert fresh(workspace, "later text") == ["src/b.txt"]


def test_the_roots_parent_is_replaced(root, opened):
    workspace = opened(root / "src")
    root.rename(f"{root}.old")
    write(root, {"src/b.txt": "new text\n"})
    assert fresh(workspace) == ["b.txt"]


def test_a_rule_appears_above_a_root_whose_ancestors_had_been_still(tmp_path, open_workspace):
    roots = [write(tmp_path / f"{n}/root", {"a": "old text\n", "b": "old text\n"}) for n in "xy"]
    write(tmp_path, {"y/.ignore": ""})
    workspaces = [open_workspace(root) for root in roots]
    for workspace in workspaces * 5:
        time.sleep(0.02)  # until the stamps above are trusted
        workspace.grep("text")
    for text, count in [("a\n", 1), ("", 2)]:
        for root, workspace in zip(roots, workspaces, strict=True):
            write(root.parent, {".ignore": text})
            assert check_grep(workspace, "old text").total == count


@pytest.mark.parametrize(
    "place", [".git/info/exclude", "../.ignore", "~/.config/git/ignore", "~/chosen", "~/.gitconfig"]
)
def test_a_rule_changes_where_no_watch_is_after_all_had_been_still(root, opened, place):
    home, rules = Path.home(), root / os.path.expanduser(place)
    setting = "[core]\nexcludesFile = ~/chosen\n"
    write(home, {"chosen": "deep\n" if place == "~/.gitconfig" else ""})
    workspace = opened(commit_all(root))
    write(home, {".gitconfig": setting} if place == "~/chosen" else {})
    for text, count in [(setting if place == "~/.gitconfig" else "deep\n", 3), ("", 4)]:
        for _ in range(2):
            time.sleep(0.05)  # until the stamps are trusted
            workspace.grep("text")
        write(rules.parent, {rules.name: text})
        assert check_grep(workspace, "old text").total == count


def test_a_glob_marks_a_file_that_it_had_found_clean(root, opened):
    for file in root.rglob("*.txt"):
        os.utime(file, (10**9, 10**9))  # git distrusts a time in the second of its index
    workspace = opened(commit_all(root))
    for _ in range(2):
        time.sleep(0.05)
        assert workspace.glob("*.txt").git_status == {}
    write(root, {"src/b.txt": "new text\n"})
    os.utime(root / "src/b.txt", (10**9, 10**9))
    assert workspace.glob("*.txt").git_status == {"src/b.txt": "modified"}
