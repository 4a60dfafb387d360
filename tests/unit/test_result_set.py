"""Pages and streams of one search, the order of its files, and its filters."""

import os

import pytest
from support import commit_all, git, write

from surefind import PathError, UsageError
from surefind.engine.base import RowFormat
from surefind.options import GrepOptions
from surefind.search import grep

IN_ORDER = [
    *("lib/mm/slab.c", "src/Makefile", "src/alloc.py"),
    *("src/alloc.test.ts", "src/test_alloc.py", "tests/helpers.py"),
    *("CREDITS", "Documentation/conf.py", "README.md"),
    *("api/service.pb.go", "package-lock.json"),
    *("a/vendor/slab.c", "third_party/tests/x.c"),
]


def paths(result):
    return [file.path for file in result.files]


def with_times(root, time_of):
    for number, name in enumerate(sorted(IN_ORDER)):
        os.utime(root / name, (0, time_of(number)))
    return root


@pytest.fixture
def clone(tmp_path):
    return with_times(write(tmp_path, dict.fromkeys(IN_ORDER, "needle\nneedle\n")), lambda _: 1e6)


def test_source_comes_before_tests_docs_generated_and_vendored_files(clone, open_workspace):
    workspace = open_workspace(clone)
    assert paths(workspace.grep("needle")) == IN_ORDER
    assert workspace.glob("*", order="frecency").paths == IN_ORDER
    assert paths(open_workspace(clone, frecency=False).grep("needle")) == sorted(IN_ORDER)
    workspace.record_access("README.md")
    assert paths(workspace.grep("needle"))[:2] == ["README.md", "lib/mm/slab.c"]


def test_a_small_clone_written_across_two_seconds_is_ordered_the_same(clone, open_workspace):
    with_times(clone, lambda number: 2e9 + 0.95 + number / 100)
    found = paths(open_workspace(clone, clock=lambda: 2e9 + 5).grep("needle"))
    assert (set(found[:3]), set(found[-2:])) == (set(IN_ORDER[:3]), set(IN_ORDER[-2:]))


@pytest.mark.parametrize(
    ("arguments", "first"),
    [
        ({"path": ["Documentation", "src"]}, "Documentation/conf.py"),
        ({"include": ["*.md", "*.c"]}, "README.md"),
        ({"include": ["**/vendor/**", "*.py"]}, "a/vendor/slab.c"),
        ({"include": ["*.py", "!*.md"]}, "src/alloc.py"),
    ],
)
def test_a_kind_that_is_asked_for_is_not_put_back(clone, open_workspace, arguments, first):
    assert paths(open_workspace(clone).grep("needle", **arguments))[0] == first


@pytest.mark.parametrize("size", [1, 3, 100])
def test_pages_and_streams_give_each_line_once_in_one_order(
    clone, open_workspace, monkeypatch, size
):
    monkeypatch.setattr(grep, "STREAM_LINES", size)
    monkeypatch.setattr(grep, "_FIRST_BATCH_FILES", 2)
    workspace = open_workspace(clone)
    expected = [f"{path}:{number}:needle" for path in IN_ORDER for number in (1, 2)]

    def rows(pages):
        return [f"{m.path}:{m.line_number}:{m.line}" for page in pages for m in page.matches]

    def results():
        return workspace.results(GrepOptions(pattern=("needle",)))

    pages = [workspace.grep("needle", limit=size)]
    while cursor := pages[-1].next_cursor:
        pages.append(workspace.grep("needle", limit=size, cursor=cursor))
    assert rows(pages) == rows(results().stream()) == expected
    *chunks, end = results().stream_rows(RowFormat())
    assert b"".join(chunks).decode().replace(os.sep, "/").splitlines() == expected
    assert (end.total, end.coverage.complete) == (len(expected), True)


def test_a_stream_reads_no_further_than_its_reader(tmp_path, open_workspace):
    workspace = open_workspace(
        write(tmp_path, {f"{n:03}": "needle\n" for n in range(200)}), frecency=False
    )
    stream = workspace.results(GrepOptions(pattern=("needle",))).stream()
    assert next(stream).files_read <= 16
    write(tmp_path, {"199": "needle, written since\n"})
    assert [match.line for page in stream for match in page.matches][-1] == "needle, written since"


def test_a_stream_that_a_move_has_left_empty_searches_again(tmp_path, open_workspace):
    moves = [(tmp_path / "old", tmp_path / "new")]

    def clock():  # ranking falls between choosing the files and reading them
        while moves:
            os.rename(*moves.pop())
        return 0

    workspace = open_workspace(write(tmp_path, {"old/a": "needle\n"}), clock=clock)
    *_, last = workspace.results(GrepOptions(pattern=("needle",))).stream()
    assert (paths(last), last.coverage.complete) == (["new/a"], True)


def test_a_linked_worktrees_twins_are_labelled_and_come_last(tmp_path, open_workspace):
    root = commit_all(write(tmp_path, {"docs/a.md": "needle\n", "z.py": "needle\n"}))
    for name in ("docs/a.md", "z.py"):
        os.utime(root / name, (0, 1e6))
    git(root, "worktree", "add", "-q", "branch")
    workspace = open_workspace(root)
    assert [(file.path, file.worktree) for file in workspace.grep("needle").files] == [
        ("z.py", None),
        ("docs/a.md", None),
        ("branch/z.py", "branch"),
        ("branch/docs/a.md", "branch"),
    ]
    assert {file.worktree for file in workspace.grep("needle", "branch").files} == {None}


def test_max_count_counts_definitions_and_not_the_calls_above(tmp_path, open_workspace):
    code = "load()\nload()\ndef load():\n    pass\ndef load_more():\n    pass\n"
    workspace = open_workspace(write(tmp_path, {"a.py": code}))
    found = workspace.grep("load", definitions_only=True, max_count=1)
    assert ([match.line_number for match in found.matches], found.total) == ([3], 1)
    assert workspace.grep("load", definitions_only=True, max_count=1, mode="files").total == 1
    assert workspace.grep("load", max_count=0).total == 0


def test_definitions_only_names_the_files_that_it_cannot_judge(tmp_path, open_workspace):
    files = {"a.zig": "fn load() {}\n", "b.py": "def load(): ...\n", "README.md": "load\n"}
    found = open_workspace(write(tmp_path, files)).grep("load", definitions_only=True)
    assert (paths(found), found.coverage.reasons) == (["b.py"], ["no-parser"])
    assert [entry.path for entry in found.coverage.skipped] == ["a.zig"]


def test_the_changed_filter_says_when_there_is_no_repository(tmp_path, open_workspace):
    workspace = open_workspace(write(tmp_path, {"a.py": "needle\n"}))
    for search, query in [
        (workspace.grep, "needle"),
        (workspace.glob, "*"),
        (workspace.search, "a"),
    ]:
        found = search(query, changed_only=True)
        assert (found.total, found.coverage.reasons) == (0, ["git-status"])
        assert "no git repository" in found.warnings[0]


def test_changed_since_keeps_what_a_branch_has_changed(tmp_path, open_workspace):
    root = commit_all(write(tmp_path, dict.fromkeys(["same", "ours", "theirs"], "needle\n")))
    git(root, "branch", "feature")
    git(root, "branch", "-M", "trunk")
    commit_all(write(root, {"theirs": "needle, on trunk\n"}))
    git(root, "checkout", "-q", "feature")
    write(commit_all(write(root, {"ours": "needle, on the branch\n"})), {"new": "needle\n"})
    workspace = open_workspace(root, frecency=False)
    assert paths(workspace.grep("needle", changed_since="trunk")) == ["new", "ours"]
    assert workspace.glob("*", order="path", changed_since="trunk").paths == ["new", "ours"]
    with pytest.raises(UsageError, match="trnuk"):
        workspace.grep("absent", changed_since="trnuk")


def test_a_bad_path_among_several_is_an_error_unless_it_may_be_skipped(clone, open_workspace):
    workspace = open_workspace(clone)
    with pytest.raises(PathError):
        workspace.grep("needle", ["gone", "lib"])
    found = workspace.grep("needle", ["gone", "lib"], skip_bad_paths=True)
    assert (paths(found), found.coverage.reasons) == (["lib/mm/slab.c"], ["read-error"])
    assert [(entry.path, entry.code) for entry in found.coverage.skipped] == [("gone", "ENOENT")]
