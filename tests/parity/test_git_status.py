"""Git status, checked against real git after each change and with no pause."""

import base64
import os
import random
import subprocess
import threading
import unicodedata

import pytest
from support import WINDOWS, commit_all, git, unprivileged, write
from support.gits import check, files_under, gits, ours, settle, told, unlimited

from surefind.git import GitStatuses, StatusLookup
from surefind.git.files import read_optional
from surefind.git.layout import layout_at
from surefind.git.refs import head_commit

FILES = {"a": "1\n", "top.txt": "top\n", "src/one.py": "one\n", "src/deep/two.py": "two\n"}


@pytest.fixture
def statuses():
    statuses = GitStatuses()
    yield statuses
    statuses.close()


@pytest.fixture
def repo(tmp_path):
    return commit_all(write(tmp_path / "repo", FILES))


@pytest.mark.parametrize("pause", [lambda: None, settle], ids=["at once", "cached"])
def test_follows_edit_add_commit_and_checkout(statuses, repo, pause):
    def step(expected):
        pause()
        check(statuses, repo, expected)

    step({})
    write(repo, {"src/one.py": "changed\n", "src/new/n.py": "n\n"})
    step({"src/one.py": "modified", "src/new/n.py": "untracked"})
    git(repo, "add", "-A")
    step({"src/one.py": "staged", "src/new/n.py": "staged"})
    write(repo, {"src/one.py": "CHANGED\n"})
    step({"src/one.py": "modified", "src/new/n.py": "staged"})
    git(repo, "commit", "-qam", "next")
    step({})
    git(repo, "reset", "-q", "--soft", "HEAD~")  # moves the branch and leaves the index alone
    step({"src/one.py": "staged", "src/new/n.py": "staged"})
    git(repo, "commit", "-qm", "again")
    git(repo, "checkout", "-q", "HEAD~")
    step({})
    git(repo, "rm", "-q", "--cached", "a")
    git(repo, "mv", "top.txt", "moved.txt")
    step({"a": "untracked", "moved.txt": "staged"})


def test_before_the_first_commit(statuses, tmp_path):
    write(tmp_path, {"a": "a", "b": "b"})
    assert ours(statuses, tmp_path) == {}
    git(tmp_path, "init", "-q")
    check(statuses, tmp_path, {"a": "untracked", "b": "untracked"})
    git(tmp_path, "add", "a")
    check(statuses, tmp_path, {"a": "staged", "b": "untracked"})
    (tmp_path / ".git").rename(tmp_path.with_name(f"{tmp_path.name}.git"))
    assert ours(statuses, tmp_path) == {}


def test_stamps_alone_decide_nothing(statuses, repo):
    settle()
    git(repo, "status")
    path = repo / "top.txt"
    before = path.stat()
    for text, expected in [("TOP\n", {"top.txt": "modified"}), ("top\n", {})] * 2:
        path.write_bytes(text.encode())
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
        assert ours(statuses, repo) == expected
        settle()
        assert ours(statuses, repo) == expected
    os.utime(path)
    check(statuses, repo, {})


def test_an_edit_in_the_tick_of_the_index_is_seen(statuses, repo):
    """Gives the entry the edited file's very stamp, as an edit within one clock tick would."""
    path, index = repo / "a", repo / ".git/index"
    path.write_bytes(b"2\n")
    info = path.stat()
    fields = (*divmod(info.st_ctime_ns, 10**9), *divmod(info.st_mtime_ns, 10**9))
    data = index.read_bytes()
    index.write_bytes(data[:12] + b"".join(field.to_bytes(4) for field in fields) + data[28:])
    os.utime(index, ns=(info.st_mtime_ns, info.st_mtime_ns))
    assert ours(statuses, repo) == {"a": "modified"}


@pytest.mark.unix("no symbolic links under Wine")
def test_modes_links_and_flags(statuses, repo):
    (repo / "link").symlink_to("top.txt")
    commit_all(repo)
    (repo / "a").chmod(0o755)
    (repo / "link").unlink()
    (repo / "link").symlink_to("tip.txt")
    write(repo, {"planned": "x", "src/one.py": "hidden\n", "src/deep/two.py": "hidden\n"})
    git(repo, "add", "-N", "planned")
    git(repo, "update-index", "--assume-unchanged", "src/one.py")
    git(repo, "update-index", "--skip-worktree", "src/deep/two.py")
    check(statuses, repo, {"a": "modified", "link": "modified", "planned": "modified"})
    git(repo, "config", "core.fileMode", "false")
    (repo / "link").unlink()
    (repo / "link").symlink_to("top.txt")
    git(repo, "update-index", "--chmod=+x", "top.txt")
    check(statuses, repo, {"planned": "modified", "top.txt": "staged"})


def test_conflicts(statuses, repo):
    git(repo, "checkout", "-qb", "other")
    commit_all(write(repo, {"a": "theirs\n", "top.txt": "merged\n", "both.txt": "theirs\n"}))
    git(repo, "checkout", "-q", "-")
    commit_all(write(repo, {"a": "ours\n", "both.txt": "ours\n"}))
    with pytest.raises(subprocess.CalledProcessError):
        git(repo, "merge", "other")
    check(statuses, repo, {"a": "conflicted", "both.txt": "conflicted", "top.txt": "staged"})


def test_submodules_nested_repositories_and_worktrees(statuses, repo, tmp_path):
    git(repo, "submodule", "add", "-q", commit_all(write(tmp_path / "lib", FILES)), "sub")
    commit_all(repo)
    statuses.warm(str(repo))
    assert ours(statuses, repo) == {}
    write(repo, {"nested/a": "a", "nested/b": "b"})
    assert ours(statuses, repo) == {"nested/a": "untracked", "nested/b": "untracked"}
    commit_all(repo / "nested")
    git(repo, "worktree", "add", "-q", "linked")
    write(repo, dict.fromkeys(["sub/a", "sub/new", "nested/b", "linked/top.txt"], "edit\n"))
    git(repo / "linked", "add", "top.txt")
    assert ours(statuses, repo) == {
        "sub/a": "modified",
        "sub/new": "untracked",
        "nested/b": "modified",
        "linked/top.txt": "staged",
    }
    for inner in ("sub", "nested", "linked"):
        commit_all(repo / inner)
    assert ours(statuses, repo) == {}


@pytest.mark.unix("no symbolic links under Wine")
def test_other_spellings_of_a_path(statuses, repo, tmp_path):
    write(repo, {"src/one.py": "changed\n"})
    (tmp_path / "door").symlink_to(repo / "src")
    (repo / "alias").symlink_to("src")
    changed = [f"{tmp_path}/door/one.py", f"{repo}/alias/one.py", f"{repo}/src/deep/../one.py"]
    plain = [f"{repo}/alias/deep/two.py", f"{repo}/src", f"{repo}/.git/HEAD", f"{repo}/missing"]
    for _ in range(2):
        found = statuses.lookup(changed + plain, unlimited())
        assert found == StatusLookup(dict.fromkeys(changed, "modified"))


@pytest.mark.unix("names are not bytes")
def test_awkward_names(statuses, tmp_path):
    names = ["文档/説明.md", os.fsdecode(b"caf\xe9"), "a\nb", "-x", "a b/c", "d/" * 150 + "deep"]
    names += ["x" * 47, "dir/" + "x" * 47]  # a length of 47 is the byte "/"
    commit_all(write(tmp_path, dict.fromkeys(names[1::2], "1")))
    write(tmp_path, dict.fromkeys(names, "22"))
    expected = dict.fromkeys(names, "untracked") | dict.fromkeys(names[1::2], "modified")
    check(statuses, tmp_path, expected)
    commit_all(tmp_path)
    check(statuses, tmp_path, {})


def test_decomposed_accents_match_a_precomposed_index(statuses, tmp_path):
    commit_all(write(tmp_path, {"café": "1"}))
    git(tmp_path, "config", "core.precomposeUnicode", "true")
    (tmp_path / "café").rename(tmp_path / unicodedata.normalize("NFD", "café"))
    assert ours(statuses, tmp_path) == {}


def test_ignore_sources_and_their_changes(statuses, repo, private_state):
    names = ["x.log", "keep.log", "src/x.log", "out/keep.log", "x.tmp", "x.bak", "x.swp"]
    write(repo, dict.fromkeys(names, ""))
    steps = [
        (repo, {".gitignore": b"\xef\xbb\xbf*.log\r\n!keep.log \r\nout/\r\n.gitignore\r\ntop.*"}),
        (repo, {"src/.gitignore": "!x.log\n"}),
        (repo, {".git/info/exclude": "*.tmp\n"}),
        (private_state, {".config/git/ignore": "*.bak\n"}),
        (
            private_state,
            {".gitconfig": '[includeIf "gitdir:repo/"]\npath = more', "my list": "*.swp"},
        ),
        (private_state, {"more": '[Core] excludesFile = "~/my list" ; mine\n'}),
    ]
    for root, files in steps:
        write(root, files)
        settle()
        assert ours(statuses, repo) == gits(repo)
    write(repo, {"top.txt": "tracked, so not ignored\n"})
    untracked = dict.fromkeys(["keep.log", "src/x.log", "x.bak"], "untracked")
    check(statuses, repo, untracked | {"top.txt": "modified"})


def test_random_ignore_rules_agree_with_git(statuses, tmp_path):
    rng = random.Random(1)
    # On Windows these two are the names of the folders `a` and `b`.
    leaves = ["a.c", "ab", "#a", "!a", "a b", "[a]", "-", *(["C"] if WINDOWS else ["B", "a "])]
    folders = ["", "a/", "b/", "a/b/", "a/a/", "b/a/b/"]
    write(tmp_path, {folder + leaf: "" for folder in folders for leaf in leaves})
    git(tmp_path, "init", "-q")
    pieces = [*"aab**//?", ".c", "/**/", "/**", "[a-c]", "[!a]", "[[:upper:]]", "[]a]", "[", "\\"]
    pieces += ["\\#", "\\!", " ", "\\ ", "[a-]", "[c-a]", "\\[", "#"]

    def line():
        start = rng.choice(["", "", "", "!", "**/", "/"])
        text = start + "".join(rng.choices(pieces, k=rng.randint(1, 3)))
        # Git's versions disagree about stars that touch other text, as in `a**/b`.
        return text if all(p == "**" or "**" not in p for p in text.split("/")) else line()

    for _ in range(150):
        rules = {f"{d}.gitignore": "\n".join(line() for _ in range(5)) for d in ("", "a/")}
        write(tmp_path, rules)
        assert ours(statuses, tmp_path) == gits(tmp_path), rules


def test_a_pattern_of_many_stars_is_quick(statuses, repo):
    write(repo, {".git/info/exclude": "*a" * 30 + "b", "a" * 200: ""})
    assert ours(statuses, repo) == {"a" * 200: "untracked"}


@pytest.mark.parametrize(
    "setting",
    [{".gitattributes": "*.txt text eol=crlf\n"}, {".gitattributes": "* text=auto\n"}, None],
)
def test_line_endings(statuses, tmp_path, setting):
    git(tmp_path, "init", "-q")
    git(tmp_path, "config", "core.autocrlf", str(setting is None))
    long = b"x" * (64 * 1024 - 1) + b"\r\n"  # the pair straddles two reads
    commit_all(write(tmp_path, {"a.txt": long, "b.txt": b"b\r\n", **(setting or {})}))
    write(tmp_path, {"a.txt": long, "b.txt": b"c\r\n"})
    check(statuses, tmp_path, {"b.txt": "modified"})


def test_changed_line_endings_count_where_git_converts_none(statuses, repo):
    git(repo, "read-tree", "HEAD")  # leaves no sizes to compare
    write(repo, {"a": "1\r\n"})
    check(statuses, repo, {"a": "modified"})


def test_runs_no_program_and_writes_nothing(statuses, repo, tmp_path, monkeypatch):
    mark = tmp_path / "ran"
    git(repo, "config", "filter.up.clean", f"touch {mark}; tr a-z A-Z")
    commit_all(write(repo, {".gitattributes": "*.up filter=up\n", "x.up": "x\n", "y.up": "y\n"}))
    git(repo, "config", "core.fsmonitor", f"touch {mark}")
    mark.unlink()
    settle()
    write(repo, {"x.up": "x\n", "y.up": "longer\n", "a": "1\n"})
    monkeypatch.setenv("PATH", "")

    def stamps():
        return {path: path.stat().st_ctime_ns for path in repo.rglob("*")}

    before = stamps()
    doubt = "only git's 'up' filter can tell"
    assert told(statuses, repo) == ({"y.up": "modified"}, {"x.up": doubt})
    assert stamps() == before
    assert not mark.exists()


@pytest.mark.parametrize(
    ("init", "settings"),
    [
        ([], {}),
        ([], {"index.version": "4"}),
        ([], {"core.splitIndex": "true", "splitIndex.maxPercentChange": "100"}),
        ([], {"core.splitIndex": "true", "index.version": "4", "core.untrackedCache": "true"}),
        ([], {"repack.useDeltaBaseOffset": "false", "index.threads": "2"}),
        (["--object-format=sha256"], {}),
    ],
    ids=["plain", "v4", "split", "split v4", "named deltas", "sha256"],
)
def test_random_histories_agree_with_git(statuses, tmp_path, init, settings):
    rng = random.Random(str(settings))
    git(tmp_path, "init", "-q", *init)
    for pair in settings.items():
        git(tmp_path, "config", *pair)
    names = [f"{d}{'f' * (n % 9)}{n}" for d in ("", "a/", "a/b/", "a.b/", "c/") for n in range(40)]
    commit_all(write(tmp_path, dict.fromkeys(names[::2] + names[:80], "0\n")))
    commands = [
        ["add", "-A"],
        ["add", "a"],
        ["add", "-N", "c"],
        ["commit", "-q", "--allow-empty", "-m", "next"],
        ["commit", "-qa", "--allow-empty", "-m", "next"],
        ["rm", "-rqf", "--cached", "--ignore-unmatch", "a/b"],
        ["reset", "-q"],
        ["reset", "-q", "--soft", "HEAD@{1}"],
        ["status"],
        ["gc", "-q"],
    ]
    git(tmp_path, *commands[3])
    seen = set()
    for command in rng.sample(commands * 4, 4 * len(commands)):
        write(tmp_path, {name: f"{rng.randrange(12)}\n" for name in rng.sample(names, 5)})
        git(tmp_path, *command)
        found = ours(statuses, tmp_path)
        assert found == gits(tmp_path), command
        seen.update(found.values())
    assert seen == {"modified", "staged", "untracked"}


@pytest.mark.parametrize("by_offset", ["true", "false"])
def test_trees_stored_as_deltas_in_a_borrowed_pack(statuses, tmp_path, by_offset):
    origin = write(tmp_path / "origin", {f"d/file{n}": str(n) for n in range(100)})
    for n in range(6):
        commit_all(write(origin, {f"d/file{n}": "new"}))
    git(origin, "-c", f"repack.useDeltaBaseOffset={by_offset}", "gc", "-q")
    git(tmp_path, "clone", "-q", "--shared", "origin", "clone")
    for n in range(5, 0, -1):
        git(tmp_path / "clone", "reset", "-q", "--soft", "HEAD~")
        check(statuses, tmp_path / "clone", {f"d/file{i}": "staged" for i in range(n, 6)})


# Written by git 2.56 with blocks of 128 bytes: seven branches, and then a commit on `main`.
OLDER_REFTABLE = (
    "UkVGVAEAAIAAAAAAAAAAAQAAAAAAAAAIcgAAdgAjSEVBRAAPcmVmcy9oZWFkcy9tYWluAGFyZWZzL2hlYWRzL2ECFW5A"
    "Rgi2g5vI1rX8KJaJdaQQbTILCWIDFW5ARgi2g5vI1rX8KJaJdaQQbTIAABwAADMAAgAAAAAAAAAAAAByAAB0AGFyZWZz"
    "L2hlYWRzL2MEFW5ARgi2g5vI1rX8KJaJdaQQbTILCWQFFW5ARgi2g5vI1rX8KJaJdaQQbTILCWUGFW5ARgi2g5vI1rX8"
    "KJaJdaQQbTILCWYHFW5ARgi2g5vI1rX8KJaJdaQQbTIAAAQAAQAAAAAAAAAAAAAAAHIAAC8AeXJlZnMvaGVhZHMvbWFp"
    "bgEVbkBGCLaDm8jWtfwolol1pBBtMgAABAABUkVGVAEAAIAAAAAAAAAAAQAAAAAAAAAIAAAAAAAAAAAAAAAAAAAAAAAA"
    "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAOf0HVo="
)
NEWER_REFTABLE = (
    "UkVGVAEAAIAAAAAAAAAACQAAAAAAAAAJcgAARwB5cmVmcy9oZWFkcy9tYWluAGhU0iObdite3yLajJHdJ3G4P/7lAAAc"
    "AAFSRUZUAQAAgAAAAAAAAAAJAAAAAAAAAAkAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAArgTg"
    "5Q=="
)


def test_head_in_reftables(tmp_path):
    tables = {"old": base64.b64decode(OLDER_REFTABLE), "new": base64.b64decode(NEWER_REFTABLE)}
    write(tmp_path / ".git/reftable", {**tables, "../HEAD": "ref: refs/heads/.invalid\n"})
    for listed, commit in [
        ("old\n", "156e404608b6839bc8d6b5fc28968975a4106d32"),
        ("old\nnew\n", "6854d2239b762b5edf22da8c91dd2771b83ffee5"),
    ]:
        write(tmp_path, {".git/reftable/tables.list": listed})
        assert head_commit(layout_at(str(tmp_path)), read_optional).hex() == commit


def test_sparse_index(statuses, repo):
    commit_all(write(repo, {"other/x": "x\n"}))
    git(repo, "sparse-checkout", "set", "--sparse-index", "src")
    write(repo, {"src/one.py": "changed\n", "other/x": "x\n"})
    git(repo, "-c", "sparse.expectFilesOutsideOfPatterns=true", "add", "src")
    check(statuses, repo, {"src/one.py": "staged"})


def test_an_index_larger_than_one_read(statuses, tmp_path):
    commit_all(write(tmp_path, {f"d{n % 7}/{'n' * (n % 60)}{n}": "" for n in range(2500)}))
    write(tmp_path, {"d0/0": "x", "d6/zz": ""})
    check(statuses, tmp_path, {"d0/0": "modified", "d6/zz": "untracked"})
    statuses.close()
    statuses.warm(str(tmp_path))
    assert 0 < statuses.memory_bytes < (tmp_path / ".git/index").stat().st_size / 4


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("index", lambda data: b"garbage" * 9),
        ("index", lambda data: b""),
        ("index", lambda data: data[:100]),
        ("index", lambda data: data[:-30]),
        ("index", lambda data: data[:7] + b"\x09" + data[8:]),
        ("HEAD", lambda data: b"nonsense"),
        ("HEAD", lambda data: b"1" * 40),
        ("HEAD", lambda data: b"ref: HEAD"),
    ],
)
def test_damage_is_a_warning_until_it_is_mended(statuses, repo, name, damage):
    write(repo, {"a": "changed\n"})
    check(statuses, repo, {"a": "modified"})
    path = repo / ".git" / name
    sound = path.read_bytes()
    path.write_bytes(damage(sound))
    known, unknown = told(statuses, repo)
    assert (known, unknown.keys()) == ({}, FILES.keys())
    assert unknown["a"].startswith(f"cannot read the repository in {repo}: ")
    path.write_bytes(sound)
    check(statuses, repo, {"a": "modified"})


@pytest.mark.unix("no permission bits")
def test_an_unreadable_index_is_a_warning(statuses, repo):
    (repo / ".git/index").chmod(0)
    with unprivileged():
        known, unknown = told(statuses, repo)
    assert known == {}
    assert "Permission denied" in unknown["a"]


@pytest.mark.unix("no FIFOs")
def test_fifos_are_never_waited_on(statuses, repo):
    (repo / "a").unlink()
    git(repo, "read-tree", "HEAD")
    for name in ("a", ".gitignore", "src/.git"):
        os.mkfifo(repo / name)
    write(repo, {"src/new": ""})
    assert ours(statuses, repo) == {"a": "modified", "src/new": "untracked"}


def test_threads_search_while_git_commits(statuses, repo):
    paths = files_under(repo)
    done = threading.Event()
    seen = set()

    def search():
        while not done.wait(0.001):
            found = statuses.lookup(paths, unlimited())
            seen.update(found.statuses, found.unknown.values())

    threads = [threading.Thread(target=search) for _ in range(3)]
    for thread in threads:
        thread.start()
    try:
        for n in range(15):
            write(repo, {"a": f"round {n}\n"})
            git(repo, "add", "a")
            assert ours(statuses, repo) == {"a": "staged"}
            git(repo, "commit", "-qm", "next")
            assert ours(statuses, repo) == {}
    finally:
        done.set()
        for thread in threads:
            thread.join()
    assert seen == {paths[0]}
