"""What differs from a merge base, checked against real git."""

import random
import time
from contextlib import closing
from itertools import pairwise

import pytest
from support import commit_all, git, run_git, write
from support.gits import check, files_under, ours, told, unlimited

from surefind.cancel import Budget, CancelToken
from surefind.errors import UsageError
from surefind.git import GitStatuses
from surefind.git.history import History, resolve
from surefind.git.layout import layout_at
from surefind.git.objects import Objects


@pytest.fixture
def statuses():
    with closing(GitStatuses()) as statuses:
        yield statuses


@pytest.fixture
def repo(tmp_path):
    """On `topic`, which changed `mine` and added `new`; `main` has since changed `theirs`."""
    root = write(tmp_path / "repo", dict.fromkeys(["mine", "theirs", "d/same", "d/other"], "0\n"))
    git(root, "init", "-q", "-b", "main")
    commit_all(root)
    git(root, "branch", "topic")
    commit_all(write(root, {"theirs": "1\n"}))
    git(root, "checkout", "-q", "topic")
    commit_all(write(root, {"mine": "1\n"}))
    return commit_all(write(root, {"d/new": "1\n"}))


def history_of(root, objects, budget=None):
    return History(layout_at(str(root)), objects, budget or unlimited())


def objects_of(root):
    return closing(Objects(layout_at(str(root)).common_dir, 20))


def import_commits(root, commits):
    """Each is its date and the numbers of its parents, and becomes the branch `c<number>`."""
    git(root, "init", "-q")
    script = "".join(
        f"commit refs/heads/c{n if len(commits) < 100 else ''}\nmark :{n + 1}\n"
        f"committer t <t@example.invalid> {date} +0000\ndata 6\n{n:6}\n"
        + "".join(f"{'merge' if i else 'from'} :{p + 1}\n" for i, p in enumerate(parents))
        for n, (date, parents) in enumerate(commits)
    )
    git(root, "fast-import", "--quiet", input=script.encode())


def test_a_branch_and_the_work_on_it(statuses, repo):
    check(statuses, repo, {"mine": "modified", "d/new": "modified"}, "main")
    check(statuses, repo, {}, "HEAD")
    write(repo, {"d/same": "2\n", "loose": "", "mine": "0\n", "d/other": "2\n"})
    git(repo, "add", "d/other")
    rest = {"d/new": "modified", "d/same": "modified", "d/other": "staged", "loose": "untracked"}
    check(statuses, repo, rest, "main")  # `mine` is as it was at the base
    git(repo, "add", "mine")
    check(statuses, repo, rest, "main")
    git(repo, "commit", "-qm", "next")
    git(repo, "merge", "-q", "main")
    check(statuses, repo, rest | {"d/other": "modified"}, "main")


@pytest.mark.parametrize("packed", [False, True])
def test_names_mean_what_they_do_to_git(repo, tmp_path, packed):
    git(repo, "merge", "-q", "main")
    git(repo, "tag", "-am", "first", "v1", "HEAD~2")
    git(tmp_path, "clone", "-q", "repo", "clone")
    clone = tmp_path / "clone"
    git(clone, "tag", "-am", "of a tag", "nested", "v1")
    git(clone, "tag", "both", "HEAD~")
    for branch in ("both", "config", "feature/é", "abcd"):
        git(clone, "branch", branch, "HEAD~3")
    git(clone, "branch", "--track", "local", "topic")
    git(clone, "fetch", "-q", "origin", "main")
    git(clone, "reset", "-q", "HEAD")
    git(clone, "worktree", "add", "-q", "--detach", "../linked", "HEAD~")
    if packed:
        git(clone, "gc", "-q")
    full = git(clone, "rev-parse", "HEAD~").strip()
    names = ["HEAD", "@", "@~", "topic", "heads/topic", "refs/heads/topic", "origin", "origin/main"]
    names += ["v1", "v1^{}", "v1^{commit}~", "nested", "both", "config", "feature/é", "abcd"]
    names += ["HEAD^", "HEAD^2", "HEAD^0", "HEAD~0", "HEAD~2", "topic^^", "topic^2~1", "HEAD^1^"]
    names += ["topic@{u}", "local@{upstream}~", full, full[:7], full[:9].upper() + "^"]
    names += [git(clone, "describe").strip(), git(clone, "rev-parse", "--short", "v1").strip()]
    own = ["@{upstream}", "@{U}^", "HEAD@{u}", "FETCH_HEAD", "ORIG_HEAD"]
    for root, revisions in [(clone, names + own), (tmp_path / "linked", names[:15])]:
        with objects_of(root) as objects:
            history = history_of(root, objects)
            found = [resolve(name, layout_at(str(root)), history).hex() for name in revisions]
        assert found == git(root, "rev-parse", *(f"{r}^{{commit}}" for r in revisions)).split()


@pytest.mark.parametrize(
    ("revision", "cause"),
    [
        ("mian", "no branch, tag or commit 'mian'"),
        ("0" * 40, "no branch, tag or commit"),
        ("index", "no branch, tag or commit"),
        ("refs/heads", "no branch, tag or commit"),
        ("main/x", "no branch, tag or commit"),
        ("x" * 300, "no branch, tag or commit"),
        ('a"<b', "no branch, tag or commit"),
        ("HEAD~9", "has no parent"),
        ("HEAD^2", "has no parent 2"),
        ("@{u}", "'topic' has no upstream"),
        ("tree", "'tree' is not a commit"),
        ("unrelated", "'unrelated' and HEAD have no merge base"),
        *((bad, "is not a branch") for bad in ("", "~", "main..topic", "../HEAD", "a b", "a\0")),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_a_bad_name_says_why(statuses, repo, revision, cause):
    git(repo, "tag", "tree", "HEAD^{tree}")
    git(repo, "tag", "unrelated", git(repo, "commit-tree", "-m", "alone", "tree").strip())
    for paths, cwd in [(files_under(repo), None), ([], str(repo / "d"))]:
        with pytest.raises(UsageError, match=cause):
            statuses.lookup(paths, unlimited(), revision, cwd)


def test_a_short_hash_that_fits_two_commits(tmp_path):
    import_commits(tmp_path, [(1, [n - 1] * (n > 0)) for n in range(1500)])
    ids = sorted(git(tmp_path, "rev-list", "c").split())
    twin = next(a for a, b in pairwise(ids) if a[:4] == b[:4])
    with objects_of(tmp_path) as objects, pytest.raises(UsageError, match="fits 2 objects"):
        resolve(twin[:4], layout_at(str(tmp_path)), history_of(tmp_path, objects))


@pytest.mark.parametrize(
    "date",
    [lambda n, rng: 100 + n, lambda n, rng: 100, lambda n, rng: 100 + n + rng.randint(-9, 9)],
    ids=["rising dates", "one date", "wrong clocks"],
)
def test_merge_bases_of_a_tangled_history(tmp_path, date):
    rng = random.Random(2)
    commits = [
        (date(n, rng), rng.sample(range(max(0, n - 7), n), min(n // 2, rng.choice([1, 2, 2, 3]))))
        for n in range(40)
    ]
    import_commits(tmp_path, commits)
    ids = git(tmp_path, "rev-parse", *(f"c{n}" for n in range(40))).split()
    counts = set()
    with objects_of(tmp_path) as objects:
        for first in [0, *rng.choices(range(39), k=50)]:
            pair = rng.sample([ids[first], rng.choice(ids[first + 1 : first + 4])], 2)
            bases = run_git(tmp_path, "merge-base", "--all", *pair).stdout.decode().split()
            found = history_of(tmp_path, objects).merge_base(*map(bytes.fromhex, pair))
            assert ([found.hex()] if found else []) == bases[:1]
            counts.add(min(len(bases), 2))
    assert counts >= {1, 2}


def test_a_long_history_is_read_only_back_to_the_base(tmp_path):
    import_commits(tmp_path, [(100 + n, [n - 1] * (n > 0)) for n in range(3000)])
    tip, near, root = map(bytes.fromhex, git(tmp_path, "rev-parse", "c", "c~5", "c~2999").split())
    read = set()

    class Counting(Objects):
        def read(self, oid):
            read.add(oid)
            return super().read(oid)

    with closing(Counting(str(tmp_path / ".git"), 20)) as objects:
        assert history_of(tmp_path, objects).merge_base(near, tip) == near
        assert len(read) < 10
        assert history_of(tmp_path, objects).merge_base(root, tip) == root


def test_past_the_budget_nothing_is_claimed(statuses, repo):
    found = statuses.lookup(files_under(repo), Budget(time.monotonic(), CancelToken()), "main")
    assert (found.statuses, list(found.unknown)) == ({}, files_under(repo))


def test_a_shallow_clone(statuses, repo, tmp_path):
    git(tmp_path, "clone", "-q", "--depth=2", "--no-single-branch", "--no-local", "repo", "clone")
    clone = tmp_path / "clone"
    check(statuses, clone, {"d/new": "modified"}, "HEAD~")
    for revision in ("origin/main", "HEAD~2"):
        with pytest.raises(UsageError, match="the clone is shallow"):
            ours(statuses, clone, revision)
    git(clone, "fetch", "-q", "--unshallow")
    check(statuses, clone, {"mine": "modified", "d/new": "modified"}, "origin/main")


def test_a_replaced_commit(statuses, repo):
    check(statuses, repo, {"mine": "modified", "d/new": "modified"}, "main")
    git(repo, "replace", "--graft", "HEAD~", "main")
    check(statuses, repo, dict.fromkeys(["mine", "theirs", "d/new"], "modified"), "main")


def test_before_the_first_commit(statuses, tmp_path):
    git(write(tmp_path, {"a": ""}), "init", "-q")
    with pytest.raises(UsageError, match="has no commit yet"):
        ours(statuses, tmp_path, "main")


def test_submodules_and_other_nested_repositories(statuses, repo, tmp_path):
    commit_all(write(tmp_path / "lib", {"a": "0\n", "b": "0\n"}))
    git(repo, "submodule", "add", "-q", "../lib", "old")
    commit_all(repo)
    git(repo, "tag", "base")
    commit_all(write(repo / "old", {"a": "1\n"}))
    git(repo, "submodule", "add", "-q", "../lib", "late")
    commit_all(repo)
    listed = git(repo, "diff", "--submodule=diff", "base").splitlines()
    expected = {line[6:]: "modified" for line in listed if line.startswith("+++ b/")}
    assert expected.keys() == {".gitmodules", "old/a", "late/a", "late/b"}
    assert ours(statuses, repo, "base") == expected
    inner = files_under(repo / "old")
    assert list(statuses.lookup(inner, unlimited(), "base", str(repo)).statuses) == inner[:1]
    check(statuses, repo / "old", {"a": "modified"}, "HEAD~")  # from inside, its own names count
    commit_all(write(repo / "stranger", {"x": ""}))
    known, unknown = told(statuses, repo, "base")
    assert known == expected
    assert list(unknown) == ["stranger/x"]
    assert "no branch, tag or commit 'base'" in unknown["stranger/x"]
