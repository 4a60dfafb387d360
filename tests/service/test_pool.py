import os
import subprocess
from base64 import b64encode
from contextlib import closing

import pytest
from support import RIPGREP, WINDOWS, commit_all, git, write
from support.service import eventually

from surefind.config import Settings
from surefind.path_format import path_formatter
from surefind.service.pool import Pool

DEFAULTS = Settings()


@pytest.fixture
def pool():
    pool = Pool()
    yield pool
    pool.close()


@pytest.fixture
def trees(tmp_path):
    return [str(write(tmp_path / name, {"sub/f.txt": "needle\n"})) for name in "abc"]


def visit(pool, cwd, *paths, has_project=False, settings=DEFAULTS):
    with pool.lease(settings, str(cwd), [str(path) for path in paths], has_project) as workspace:
        workspace.wait_ready(30)
        return workspace


def indexed(pool):
    return [status.root for status, _ in pool.statuses() if status.state != "live"]


def test_every_way_into_a_repository_reaches_one_index(pool, tmp_path):
    library = commit_all(write(tmp_path / "library", {"l.txt": ""}))
    repo = commit_all(write(tmp_path / "repo", {"a/b/f.txt": ""}))
    git(repo, "submodule", "add", "-q", str(library), "vendor/library")
    alias = "REPO" if WINDOWS else "link"
    if not WINDOWS:
        (tmp_path / alias).symlink_to(repo)
    first = visit(pool, repo / "a/b")
    for cwd in (repo, f"{repo}/a/../a/", tmp_path / alias / "a", repo / "vendor/library"):
        assert visit(pool, cwd) is first
    assert visit(pool, tmp_path, f"{alias}/a/b/f.txt") is first
    assert indexed(pool) == [str(repo)]


def test_a_linked_worktree_is_a_tree_of_its_own(pool, tmp_path):
    repo = commit_all(write(tmp_path, {"f.txt": ""}))
    git(repo, "worktree", "add", "-q", "trees/modules")
    assert str(visit(pool, repo / "trees/modules").root) == str(repo / "trees/modules")


def test_outside_a_repository_the_wider_index_takes_over(pool, trees):
    inner = visit(pool, trees[0] + "/sub")
    outer = visit(pool, trees[0])
    assert visit(pool, trees[0] + "/sub") is outer
    eventually(lambda: inner.status().state == "closed")
    assert indexed(pool) == [trees[0]]


def test_a_look_outside_the_project_builds_no_index_for_an_agent(pool, trees):
    a, b, _ = trees
    assert visit(pool, a, b, has_project=True).grep("needle", b, cwd=a).total == 1
    assert indexed(pool) == []
    visit(pool, a, has_project=True)
    visit(pool, a, b, has_project=True)
    assert indexed(pool) == [a]
    visit(pool, a, b)
    assert indexed(pool) == [b, a]


def test_thirty_trees_in_turn_keep_their_indexes(pool, tmp_path):
    trees = [write(tmp_path / str(number), {"f.txt": "needle\n"}) for number in range(30)]
    first = [visit(pool, tree, has_project=True) for tree in trees]
    assert [visit(pool, tree, has_project=True) for tree in trees] == first
    assert len(indexed(pool)) == 30


def test_more_trees_than_fit_are_not_rebuilt_in_circles(pool, trees):
    settings = Settings(max_workspaces=2)
    a, b, c = trees
    kept = [visit(pool, tree, settings=settings) for tree in trees][1:]
    eventually(lambda: indexed(pool) == [c, b])
    for _ in range(20):
        left_out, *others = (visit(pool, tree, settings=settings) for tree in trees)
        assert others == kept
    found = left_out.grep("needle")
    assert (found.total, found.engine) == (1, "scan") and "no room" in found.scan_reason
    for _ in range(20):  # until it is plain that the work has moved there
        visit(pool, a, settings=settings)
    eventually(lambda: indexed(pool) == [a, c])


def test_an_index_is_released_when_no_caller_wants_it_any_longer(pool, trees):
    a, b, _ = trees
    hasty = Settings(idle_seconds=0.1)
    wanted = visit(pool, a)
    assert visit(pool, a, settings=hasty)._tree is wanted._tree
    unwanted = visit(pool, b, settings=hasty)
    eventually(lambda: unwanted.status().state == "closed")
    assert indexed(pool) == [a]
    assert visit(pool, b).grep("needle").total == 1


def test_callers_with_other_preferences_share_one_index(pool, trees):
    plain = visit(pool, trees[0])
    other = Settings(hints=False, frecency=False, git_status=False, time_budget_ms=60_000)
    quiet = visit(pool, trees[0], settings=other)
    assert indexed(pool) == [trees[0]]
    assert (len(plain.grep("NEEDLE").hints), quiet.grep("NEEDLE").hints) == (1, [])


def test_only_its_owner_limits_a_shared_pool(trees):
    with closing(Pool(lambda: Settings(max_workspaces=2))) as pool:
        for tree in trees:
            visit(pool, tree, settings=Settings(max_workspaces=1, exit_seconds=1))
        eventually(lambda: indexed(pool) == trees[:0:-1])
        assert (pool.limits().max_workspaces, pool.limits().exit_seconds) == (2, 3600)


def test_the_least_recently_used_is_evicted(pool, trees):
    a, b, c = trees
    for tree in (a, b, a, c):
        visit(pool, tree, settings=Settings(max_workspaces=2))
    eventually(lambda: indexed(pool) == [c, a])


def test_nothing_is_evicted_under_a_running_search(pool, trees):
    a, b, c = trees
    settings = Settings(max_workspaces=1)
    with pool.lease(settings, a) as held:
        visit(pool, b, settings=settings)
        visit(pool, c, settings=settings)
        eventually(lambda: indexed(pool) == [c, a])
        assert held.grep("needle").total == 1
    eventually(lambda: len(indexed(pool)) == 1)


def test_the_memory_budget_is_shared_by_all_indexes(pool, tmp_path):
    for name in "ab":
        write(tmp_path / name, {f"{n}.txt": b64encode(os.urandom(60_000)) for n in range(200)})
    size = visit(pool, tmp_path / "a").status().memory_bytes
    assert size > 2 << 20
    settings = Settings(memory_budget_mb=(size * 7 // 4) >> 20)
    visit(pool, tmp_path / "a", settings=settings)
    visit(pool, tmp_path / "b", settings=settings)
    eventually(lambda: indexed(pool) == [str(tmp_path / "b")])


def test_home_the_root_and_a_tree_over_budget_are_searched_live(pool, private_state, trees):
    commit_all(write(private_state, {"notes.txt": "needle\n", "project/f.txt": ""}))
    assert visit(pool, private_state).grep("needle").total == 1
    assert visit(pool, private_state.anchor).grep("needle", private_state / "notes.txt").total == 1
    write(trees[0], {"g.txt": "needle\n"})
    assert visit(pool, trees[0], settings=Settings(max_files=1)).grep("needle").total == 2
    assert indexed(pool) == []
    visit(pool, private_state / "project")
    assert indexed(pool) == [str(private_state / "project")]


@pytest.mark.parametrize(
    "paths",
    [[], ["."], ["./"], ["deep"], ["deep/"], ["./deep"], ["deep/../deep"], ["a.txt"], [".."],
     ["../lib", "deep"], ["../../outside"], ["{top}/repo/lib"],
     *(pytest.param([path], marks=pytest.mark.unix("no symbolic links under Wine"))
       for path in ("link", "link/b.txt", "away"))],
)  # fmt: skip
def test_paths_are_spelled_as_ripgrep_prints_them(pool, tmp_path, paths):
    names = ["repo/app/a.txt", "repo/app/deep/d.txt", "repo/lib/b.txt", "outside/o.txt"]
    write(tmp_path, dict.fromkeys(names, "needle\n"))
    git(tmp_path / "repo", "init", "-q")
    cwd = tmp_path / "repo/app"
    if not WINDOWS:
        (cwd / "link").symlink_to("../lib")
        (cwd / "away").symlink_to("../../outside")
    paths = [path.format(top=tmp_path) for path in paths]
    command = [RIPGREP, "--no-config", "-l", "needle", *paths]
    expected = subprocess.check_output(command, cwd=cwd, stdin=subprocess.DEVNULL, text=True)
    workspace = visit(pool, cwd, *paths)
    spell = path_formatter(str(workspace.root), str(cwd), paths)
    files = workspace.grep("needle", paths or None, cwd=str(cwd)).files
    assert sorted(spell(file.path) for file in files) == sorted(expected.split())
