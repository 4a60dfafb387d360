"""Git status in repositories that are set up in less usual ways, checked against real git."""

import os
import shutil
from contextlib import closing

import pytest
from support import WINDOWS, commit_all, git, write
from support.gits import check, files_under, gits, ours, settle, told, unlimited

from surefind.git import GitStatuses, StatusLookup
from surefind.git.layout import linked_worktrees_below

FILES = {"top.txt": "top\n", "src/one.py": "one\n", "other/x": "x\n", "other/deep/y": "y\n"}


@pytest.fixture
def statuses():
    with closing(GitStatuses()) as statuses:
        yield statuses


@pytest.fixture
def repo(tmp_path):
    return commit_all(write(tmp_path / "repo", FILES))


def touch(root, *names, when=10**9):
    for name in names:
        os.utime(root / name, (when, when))


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_files_outside_a_sparse_checkout(statuses, repo, index):
    commit_all(write(repo, {"other/.gitignore": "*.log\n"}))
    git(repo, "sparse-checkout", "set", "--cone", index, "src")
    check(statuses, repo, {})
    write(repo, {"other/new": "", "other/a.log": "", "other/deep/y": "y\n"})
    check(statuses, repo, {"other/new": "untracked"})
    write(repo, {"other/x": "X\n"})
    check(statuses, repo, {"other/new": "untracked", "other/x": "modified"})


@pytest.mark.unix("no symbolic links under Wine")
def test_rule_files_that_are_links_are_not_followed(statuses, repo):
    write(repo, {".git/rules": "*.log\n*.txt text\n", "a.log": "", "top.txt": "top\r\n"})
    git(repo, "read-tree", "HEAD")
    for name in (".gitignore", ".gitattributes"):
        (repo / name).symlink_to(".git/rules")
    untracked = dict.fromkeys([".gitignore", ".gitattributes", "a.log"], "untracked")
    check(statuses, repo, untracked | {"top.txt": "modified"})


def test_names_that_differ_only_in_case(statuses, tmp_path):
    names = [f"{folder}/{leaf}{n}" for folder in "AbC" for leaf in ("x", "Y") for n in range(30)]
    commit_all(write(tmp_path, dict.fromkeys(names, "")))
    git(tmp_path, "config", "core.ignoreCase", "true")
    for name in names[::7]:
        (tmp_path / name).unlink()
        write(tmp_path, {name[:2] + name[2:].swapcase(): ""})
    (tmp_path / "b").rename(tmp_path / "between").rename(tmp_path / "B")
    write(tmp_path, {"B/new": ""})
    check(statuses, tmp_path, {"B/new": "untracked"})


def test_a_text_attribute_that_comes_after_a_blob_with_crlf(statuses, tmp_path):
    write(tmp_path, {"a.txt": "a\r\n", "b.auto": "b\r\n"})
    commit_all(tmp_path)
    # As if all of this had happened within one second, which makes git read the files again.
    second = (tmp_path / "a.txt").stat().st_mtime_ns // 10**9
    os.utime(tmp_path / ".git/index", ns=(0, second * 10**9 + 999_999_900))
    settle()
    check(statuses, tmp_path, {})
    write(tmp_path, {".git/info/attributes": "*.txt text\n*.auto text=auto\n"})
    check(statuses, tmp_path, {"a.txt": "modified"})
    touch(tmp_path, "a.txt", "b.auto")
    check(statuses, tmp_path, {"a.txt": "modified"})


def test_a_filtered_file_is_judged_by_its_stamp_or_not_at_all(statuses, repo):
    git(repo, "config", "filter.lfs.clean", "cksum")
    write(repo, {".gitattributes": "*.bin filter=lfs\n"})
    write(repo, dict.fromkeys(["still.bin", "touched.bin", "grown.bin", "edited.bin"], "data"))
    touch(repo, "still.bin")
    settle()
    commit_all(repo)
    touch(repo, "touched.bin")
    write(repo, {"grown.bin": "more data", "edited.bin": "DATA"})
    assert gits(repo) == {"grown.bin": "modified", "edited.bin": "modified"}
    for _ in ("defined here", "defined where only git looks"):
        known, unknown = told(statuses, repo)
        assert known == {"grown.bin": "modified"}
        if WINDOWS:  # the stamps of a repository that Linux wrote mean nothing there
            unknown.pop("still.bin", None)
        assert unknown == dict.fromkeys(
            ["touched.bin", "edited.bin"], "only git's 'lfs' filter can tell"
        )
        git(repo, "config", "filter.lfs.clean", "")


@pytest.mark.parametrize(
    ("attribute", "first", "second"),
    [
        ("ident", b"$Id: 12 $ a\n", b"$Id: 12 $ b\n"),
        (
            "working-tree-encoding=UTF-16 eol=crlf",
            *(t.encode("utf-16") for t in ("é\r\n", "e\r\n")),
        ),
        ("working-tree-encoding=utf-16le", "é\n".encode("utf-16-le"), "e\n".encode("utf-16-le")),
        ("working-tree-encoding=UTF-16LE-BOM", b"\xff\xfea\0", b"\xff\xfeb\0"),
        ("mine", b"a\r\n", b"b\r\n"),
    ],
    ids=["ident", "UTF-16", "UTF-16LE", "UTF-16LE-BOM", "macro"],
)
def test_conversions_that_need_no_program(statuses, repo, attribute, first, second):
    rules = f"[attr]mine text\n*.x {attribute}\n"
    commit_all(write(repo, {".gitattributes": rules, "same.x": first, "edited.x": first}))
    write(repo, {"edited.x": second})
    touch(repo, "same.x")
    check(statuses, repo, {"edited.x": "modified"})
    (repo / ".gitattributes").unlink()  # git falls back on the index's copy
    check(statuses, repo, {"edited.x": "modified"})


def test_a_file_that_never_went_through_its_filter(statuses, repo):
    git(repo, "config", "filter.upper.clean", "tr a-z A-Z")
    write(repo, {".git/info/attributes": "top.txt filter=upper\n"})
    settle()
    (repo / "top.txt").unlink()
    git(repo, "checkout", "top.txt")
    second = (repo / "top.txt").stat().st_mtime_ns // 10**9
    os.utime(repo / ".git/index", ns=(0, second * 10**9 + 999_999_900))
    assert gits(repo) == {"top.txt": "modified"}
    assert told(statuses, repo) == ({}, {"top.txt": "only git's 'upper' filter can tell"})


def test_a_legacy_encoding_can_only_show_a_file_to_be_clean(statuses, repo):
    rules = "*.x working-tree-encoding=GBK\n"
    commit_all(write(repo, {".gitattributes": rules, "a.x": "用户".encode("gbk")}))
    touch(repo, "a.x")
    check(statuses, repo, {})
    write(repo, {"a.x": "配置".encode("gbk")})
    assert told(statuses, repo) == ({}, {"a.x": "git may convert GBK differently"})


@pytest.mark.parametrize("omitted", ["tree:0", "blob:none"])
@pytest.mark.parametrize("sparse", [[], ["--sparse"]])
def test_a_partial_clone(statuses, repo, tmp_path, omitted, sparse):
    commit_all(write(repo, {"src/one.py": "two\n"}))
    git(repo, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "-q", "--no-local", f"--filter={omitted}", *sparse, "repo", "clone")
    clone = write(tmp_path / "clone", {"top.txt": "TOP\n", "new": "", "staged": ""})
    git(clone, "add", "staged")
    before = files_under(clone / ".git/objects")
    expected = {"top.txt": "modified", "new": "untracked", "staged": "staged"}
    assert ours(statuses, clone) == expected
    known, unknown = told(statuses, clone, "HEAD~")
    assert files_under(clone / ".git/objects") == before
    assert gits(clone) == expected
    if omitted == "tree:0":  # only a fetch could bring the base's trees
        assert known == {"new": "untracked"}
        assert "is missing" in unknown["top.txt"]
    else:
        assert (known, unknown) == (expected | ({} if sparse else {"src/one.py": "modified"}), {})


def test_the_nearest_repository_decides(statuses, repo):
    settle()
    check(statuses, repo, {})
    git(repo / "other", "init", "-q")
    git(repo / "other", "add", "x")
    expected = {f"other/{name}": status for name, status in gits(repo / "other").items()}
    assert ours(statuses, repo) == expected == {"other/x": "staged", "other/deep/y": "untracked"}


def test_git_lists_nothing_in_a_submodule_that_is_not_checked_out(statuses, repo, tmp_path):
    git(repo, "submodule", "add", "-q", commit_all(write(tmp_path / "lib", FILES)), "sub")
    commit_all(repo)
    git(repo, "submodule", "deinit", "-q", "sub")
    write(repo, {"sub/d/stray": ""})
    check(statuses, repo, {})


def test_an_ignored_file_whose_removal_is_staged(statuses, repo):
    write(repo, {".git/info/exclude": "top.txt\n"})
    git(repo, "rm", "-q", "--cached", "top.txt")
    check(statuses, repo, {"top.txt": "staged"})


def test_a_working_tree_that_is_elsewhere_or_nowhere(statuses, repo):
    settle()
    check(statuses, repo, {})
    git(repo, "config", "core.worktree", "../other")
    git(repo / "other", "add", "x")
    check(statuses, repo / "other", {"x": "staged", "deep/y": "untracked"})
    top = [str(repo / "top.txt")]
    assert statuses.lookup(top, unlimited()) == StatusLookup(outside=top)
    git(repo, "config", "--unset", "core.worktree")
    git(repo, "config", "core.bare", "true")
    assert statuses.lookup(files_under(repo), unlimited()) == StatusLookup(
        outside=files_under(repo)
    )


def test_settings_in_a_legacy_encoding(statuses, repo):
    config = (repo / ".git/config").read_bytes() + "[user]\nname = 用户\n".encode("gbk")
    write(repo, {".git/config": config, ".git/info/attributes": b"* a=\xe9", "top.txt": "TOP\n"})
    check(statuses, repo, {"top.txt": "modified"})


def test_settings_included_on_one_branch(statuses, repo):
    write(repo, {".git/more": "[core]\nexcludesFile = .git/list", ".git/list": "new", "new": ""})
    git(repo, "config", "includeIf.onbranch:topic/.path", "more")
    check(statuses, repo, {"new": "untracked"})
    git(repo, "checkout", "-qb", "topic/a")
    check(statuses, repo, {})


def test_linked_worktrees_below_a_root(repo, tmp_path):
    assert linked_worktrees_below(str(repo)) == linked_worktrees_below(str(tmp_path)) == []
    for place in ("src/trees/one", "two", "two/three", "gone", "../beside"):
        git(repo, "worktree", "add", "-q", "--detach", place)
    shutil.rmtree(repo / "gone")
    assert linked_worktrees_below(str(repo)) == ["src/trees/one", "two", "two/three"]
    assert linked_worktrees_below(str(repo / "src")) == ["trees/one"]
    assert linked_worktrees_below(str(repo / "two")) == ["three"]


@pytest.mark.unix("no permission bits")
def test_a_file_that_is_clean_by_a_setting_follows_that_setting(statuses, tmp_path):
    script = write(tmp_path, {"script": "1"}) / "script"
    os.utime(script, (10**9, 10**9))
    commit_all(tmp_path)
    git(tmp_path, "config", "core.fileMode", "false")
    script.chmod(0o755)
    git(tmp_path, "add", "script")
    settle()
    check(statuses, tmp_path, {})
    git(tmp_path, "config", "core.fileMode", "true")
    check(statuses, tmp_path, {"script": "modified"})
