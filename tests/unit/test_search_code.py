"""Searching by words: what ranks first, what is admitted to be missing, and what is read."""

import asyncio
import codecs
import os

import pytest
from support import RIPGREP, unprivileged, write
from support.answers import ask

from surefind import AsyncWorkspace, LimitError, UsageError, _kernel
from surefind.cancel import Budget
from surefind.output.code import render_code
from surefind.search.relevance import files
from surefind.search.relevance.query import Query

TRANSFER = """\
from time import sleep

# Gives up after the last attempt.
def retry_upload(file, attempts=3):
    for attempt in range(attempts):
        if send(file):
            return
        sleep(attempt)  # it failed
    raise OSError("the disk is full again")


def send(file):
    return file.post()


class SessionStore:
    def expire(self, key):
        del self.sessions[key]

    def size(self):
        return len(self.sessions)
"""
FILES = {
    "src/transfer.py": TRANSFER,
    "src/views.py": "def show(store: SessionStore):\n    upload = SessionStore(store)\n",
    "src/account.py": "def enter(name):\n    # 检查用户登录的密码\n    return name\n",
    "src/other.py": "def leave():\n    # 用户退出\n    return 'the full disk is here again'\n",
    "tests/test_transfer.py": "def test_retry_upload():\n    assert retry_upload(failed)\n",
    "docs/guide.md": "We retry a failed upload.\n",
    ".hidden/secret.py": "def quarantine(): pass\n",
    "picture.bin": "\0quarantine",
}


@pytest.fixture
def workspace(tmp_path, open_workspace):
    return open_workspace(write(tmp_path, FILES), frecency=False)


def places(result):
    return [(hit.path, hit.symbol and hit.symbol.qualified_name) for hit in result.hits]


def paths(result):
    return list(dict.fromkeys(hit.path for hit in result.hits))


@pytest.mark.parametrize(
    ("query", "path", "name"),
    [
        ("retry a failed upload", "src/transfer.py", "retry_upload"),
        ("Where are uploads retried?", "src/transfer.py", "retry_upload"),
        ("expiring sessions", "src/transfer.py", "SessionStore.expire"),
        ("SessionStore", "src/transfer.py", "SessionStore"),
        ('it says "the disk is full again"', "src/transfer.py", "retry_upload"),
        ('it says "the full disk is here again"', "src/other.py", "leave"),
        ("在哪里检查用户登录", "src/account.py", "enter"),
        ("account", "src/account.py", None),
    ],
)
def test_the_first_hit_answers_the_query(workspace, query, path, name):
    result = workspace.search_code(query)
    assert places(result)[0] == (path, name)
    assert not result.is_weak
    assert result.coverage.complete


def test_a_short_definition_is_given_whole_and_source_comes_first(workspace):
    result = workspace.search_code("retry a failed upload")
    best = result.hits[0]
    assert (best.start_line, best.end_line, best.line_numbers) == (4, 9, [*range(3, 10)])
    assert best.text == "\n".join(TRANSFER.splitlines()[2:9])
    assert {"tests/test_transfer.py", "docs/guide.md"} < set(paths(result))
    assert [hit.score for hit in result.hits] == sorted(
        (h.score for h in result.hits), reverse=True
    )
    assert render_code(result).startswith(
        f"Found {result.total} hits, best first\n\nsrc/transfer.py:4-9 (function retry_upload)\n"
        "3- # Gives up after the last attempt.\n4- def retry_upload(file, attempts=3):\n"
    )
    short, text = ask(workspace, "search_code", 500, query="retry a failed upload")
    assert len(short.hits) < len(result.hits) and text.startswith(f"Found {len(short.hits)} hit")


def test_without_a_parser_a_hit_is_a_paragraph(tmp_path, open_workspace):
    code = "const a = 1;\n\npub fn throttleRequests() void {\n    wait();\n}\n\n// end\n"
    workspace = open_workspace(write(tmp_path, {"limits.unknown": code}))
    (hit,) = workspace.search_code("throttling requests").hits
    assert (hit.start_line, hit.end_line, hit.symbol) == (3, 5, None)


def test_a_long_definition_keeps_its_best_lines(tmp_path, open_workspace):
    filler = "".join(f"    value_{n} = compute({n})\n" for n in range(400))
    write(tmp_path, {"a.py": f"def run():\n{filler}    rotate_logs()\n{filler}"})
    (hit,) = open_workspace(tmp_path).search_code("rotate logs").hits
    assert (hit.start_line, hit.end_line) == (1, 802)
    assert (
        dict(zip(hit.line_numbers, hit.text.split("\n"), strict=True))[402] == "    rotate_logs()"
    )
    assert len(hit.text) < 4000


@pytest.mark.parametrize(
    "frame",
    [
        '  File "/srv/app/src/transfer.py", line 21, in <lambda>',
        r"    at Object.<anonymous> (C:\app\src\transfer.py:21:7)",
        "\tat app.Store.run(transfer.py:21)",
    ],
)
def test_a_stack_trace_leads_to_its_frame(workspace, frame):
    noise = " ".join(f"zq{a}{b}{c}" for a in "abcdefghij" for b in "abcdefghij" for c in "abcdefgh")
    result = workspace.search_code(f"It crashes at 0x7ffe12ab.\n{frame}\nTypeError\n{noise}")
    assert places(result)[0] == ("src/transfer.py", "SessionStore.size")


def test_a_query_names_files_only_with_a_folder_or_a_line():
    query = Query("Model.save fails in ./lib/db.ts and main.go:7, see e.g. the log")
    assert query.frames == [("lib/db.ts", 0), ("main.go", 7)]


def test_it_searches_the_files_that_were_chosen(workspace):
    def searched(**options):
        return set(paths(workspace.search_code("retry upload", **options)))

    assert searched(path="docs") == searched(include="*.md") == {"docs/guide.md"}
    assert searched(path=["src", "src/transfer.py"]) == {"src/transfer.py", "src/views.py"}
    assert searched(exclude="src", skip_tests=True) == {"docs/guide.md"}
    assert searched(limit=1) == {"src/transfer.py"}
    only_tests = workspace.search_code("assert", skip_tests=True)
    assert (only_tests.hits, [hint.kind for hint in only_tests.hints]) == ([], ["filtered"])
    nothing = workspace.search_code("retry", include="*.none")
    assert (nothing.missing, [hint.kind for hint in nothing.hints]) == ([], ["no-files"])


def test_words_that_are_nowhere_are_named_and_the_hits_are_weak(workspace):
    result = workspace.search_code("quarantine an upload")
    assert (result.missing, result.is_weak) == (["quarantine"], True)
    text = render_code(result)
    assert "weak hits" in text
    assert "Nowhere in the tree: `quarantine`." in text
    assert (
        "in the files searched: `retry`"
        in workspace.search_code("retry", "src/views.py").hints[0].message
    )
    assert workspace.search_code("用户登录").missing == []
    assert workspace.search_code("用户付款").missing == ["付款"]
    assert workspace.search_code("retryUpload").missing == ["retryUpload"]


def test_a_search_that_ran_out_of_time_calls_nothing_missing(workspace):
    result = workspace.search_code("retry quarantine", time_budget_ms=0)
    assert (result.missing, result.coverage.reasons) == ([], ["time-budget"])
    assert render_code(result).startswith("Unfinished search")


@pytest.mark.unix("no permission bits")
def test_a_file_that_cannot_be_read_is_reported(tmp_path, open_workspace):
    os.chmod(write(tmp_path, FILES) / "src/views.py", 0)
    with unprivileged():
        result = open_workspace(tmp_path, enabled=False).search_code("upload")
    assert [(it.path, it.code) for it in result.coverage.skipped] == [("src/views.py", "EACCES")]
    assert result.hits


@pytest.mark.parametrize(
    ("query", "error", "message"),
    [
        (" ", UsageError, "must not be blank"),
        ("->()", UsageError, "no words"),
        ("word " * 7000, LimitError, "over the limit of 32,768"),
    ],
    ids=["blank", "no words", "too long"],
)
def test_a_bad_query_gets_a_clear_error(workspace, query, error, message):
    with pytest.raises(error, match=message):
        workspace.search_code(query)


def test_odd_characters_in_a_query_are_only_text(workspace):
    result = workspace.search_code('retry upload "a\udce9 (.*[" \0 “x y” ǅ İ ٣٣')
    assert paths(result)[0] == "src/transfer.py"


def test_a_name_may_be_one_letter(tmp_path, open_workspace):
    write(tmp_path, {"a.py": "def other():\n    return g()\n", "b.py": "def g():\n    pass\n"})
    assert places(open_workspace(tmp_path).search_code("g"))[0] == ("b.py", "g")


def test_a_write_is_seen_at_once(tmp_path, workspace):
    write(tmp_path, {"src/views.py": "def quarantine_file(): pass\n"})
    assert places(workspace.search_code("quarantine")) == [("src/views.py", "quarantine_file")]


def test_a_file_in_use_wins_a_tie(tmp_path, open_workspace):
    write(tmp_path, dict.fromkeys(["a.py", "b.py"], TRANSFER))
    for name in ("a.py", "b.py"):
        os.utime(tmp_path / name, (1e9, 1e9))
    workspace = open_workspace(tmp_path)
    assert paths(workspace.search_code("retry upload")) == ["a.py", "b.py"]
    workspace.record_access("b.py")
    assert paths(workspace.search_code("retry upload")) == ["b.py", "a.py"]


@pytest.mark.parametrize(
    "saved",
    [
        codecs.BOM_UTF8 + TRANSFER.encode(),
        TRANSFER.replace("\n", "\r\n").encode(),
        TRANSFER.encode("utf-16"),
        TRANSFER.rstrip().encode(),
    ],
    ids=["BOM", "CRLF", "UTF-16", "no final newline"],
)
def test_a_file_gives_the_same_hit_however_it_was_saved(tmp_path, open_workspace, saved):
    (tmp_path / "a.py").write_bytes(saved)
    best = open_workspace(tmp_path).search_code("size of sessions").hits[0]
    assert (best.line_numbers, best.text) == ([20, 21], "\n".join(TRANSFER.splitlines()[-2:]))


def test_a_file_too_large_to_parse_still_gives_its_line(tmp_path, open_workspace):
    write(tmp_path, {"a.c": "int filler_value = 0;\n" * 100_000 + "int rotate_logs = 1;\n"})
    (hit,) = open_workspace(tmp_path).search_code("rotate logs").hits
    assert (hit.line_numbers[-1], hit.text.split("\n")[-1]) == (100_001, "int rotate_logs = 1;")


def test_the_hits_are_the_same_without_the_index(tmp_path, workspace, open_workspace):
    unindexed = open_workspace(tmp_path, enabled=False, frecency=False)
    for query in ("retry a failed upload", "SessionStore size", "用户登录"):
        ours, theirs = workspace.search_code(query), unindexed.search_code(query)
        assert (ours.engine, theirs.engine) == ("index", "scan")
        assert ours.hits == theirs.hits
        assert ours.files_read < theirs.files_read


def test_past_the_read_limit_the_likeliest_files_are_read(tmp_path, open_workspace, monkeypatch):
    many = {f"lib/m{n}.py": f"def upload_{n}(): pass\n" for n in range(300)}
    workspace = open_workspace(write(tmp_path, FILES | many | {"lib/z.py": "upload(xq)\n"}))
    monkeypatch.setattr(files, "_READ_LIMIT_BYTES", 200_000)
    result = workspace.search_code("retry a failed upload")
    assert places(result)[0] == ("src/transfer.py", "retry_upload")
    assert result.files_read < 100
    # The index knows nothing of words this short, so only reading on can tell them apart.
    result = workspace.search_code("upload xq zq")
    assert (paths(result)[0], result.missing) == ("lib/z.py", ["zq"])


def test_if_the_kernel_fails_ripgrep_answers(workspace, monkeypatch):
    def panic(*_):
        raise _kernel.PanicError("the kernel panicked")

    query = 'retries of a failed upload, "send(file) *"'
    usual = workspace.search_code(query)
    monkeypatch.setenv("SUREFIND_RIPGREP", RIPGREP)
    monkeypatch.setattr(_kernel, "count_terms", panic)
    result = workspace.search_code(query)
    assert (result.engine, result.missing) == ("ripgrep", ["send(file) *"])
    assert (result.hits[0].text, set(paths(result))) == (usual.hits[0].text, set(paths(usual)))
    assert "ripgrep answered" in result.warnings[0]


def test_it_can_be_awaited(tmp_path):
    async def search():
        async with AsyncWorkspace(write(tmp_path, FILES)) as workspace:
            return await workspace.search_code("retry upload")

    assert paths(asyncio.run(search()))[0] == "src/transfer.py"


def word_hints(result):
    return [hint.message for hint in result.hints if hint.kind == "words"]


@pytest.mark.parametrize("deep_hints", [False, True])
def test_a_grep_of_words_that_finds_nothing_offers_the_best_hits(
    tmp_path, open_workspace, deep_hints
):
    workspace = open_workspace(write(tmp_path, FILES), hint_budget_ms=20_000)

    def offered(pattern, **options):
        return word_hints(workspace.grep(pattern, deep_hints=deep_hints, **options))

    for pattern in ("upload retries", "uploads.*retry"):
        (message,) = offered(pattern)
        assert "best fits `src/transfer.py:4-9` (function retry_upload), " in message
        assert message.count("`") == 2 * 3
    assert "`transfer.py:4-9`" in offered("upload retries", cwd="src")[0]
    assert "src/" not in offered("upload retries", exclude="src")[0]
    assert "src/account.py" in offered("登录密码")[0]
    # One word, a regex, weak hits, no words, and text that is there in another case.
    for pattern in ("uploading", "upload (retries)", "quarantine upload", "x y", "DISK IS FULL"):
        assert offered(pattern) == []


def test_a_look_up_of_words_or_of_part_of_a_name_offers_the_best_hits(tmp_path, open_workspace):
    workspace = open_workspace(write(tmp_path, FILES), hint_budget_ms=20_000)
    for name in ("retry upload", "uploadRetry", "retry"):
        (message,) = word_hints(workspace.definition(name))
        assert "best fits `src/transfer.py:4-9` (function retry_upload)" in message
    assert word_hints(workspace.definition("sleep")) == []  # it comes from a library


def test_files_that_there_is_no_time_to_read_are_in_the_coverage(
    tmp_path, open_workspace, monkeypatch
):
    code = "def retry_upload():\n    pass\n"
    workspace = open_workspace(write(tmp_path, {"a.py": code, "b.py": code}))
    monkeypatch.setattr(Budget, "is_spent", lambda _: True)
    result = workspace.search_code("retry upload")
    assert (len(result.hits), result.coverage.reasons) == (1, ["time-budget"])
    assert {result.hits[0].path, result.coverage.skipped[0].path} == {"a.py", "b.py"}


@pytest.mark.parametrize(
    "filed",
    [
        "fix(transfer): retry upload (#2169)",
        "feat!: transfer retry upload\n\nFixes #12",
        "[BUG] transfer: retry upload, gh-7",
        "[OPS-41] transfer retry upload",
    ],
)
def test_a_commits_prefix_and_number_count_for_nothing(filed):
    assert Query(filed).terms == Query("transfer retry upload").terms


def test_a_query_that_only_looks_like_a_prefix_or_number_is_kept():
    assert [term.text for term in Query("#404").terms] == ["404"]
    assert "fix" in [term.text for term in Query("fix the path").terms]


def test_one_filler_that_the_tree_lacks_leaves_the_hits_strong(workspace):
    result = workspace.search_code("somehow retry upload")
    assert (result.missing, result.is_weak) == (["somehow"], False)
    assert result.hits[0].text == workspace.search_code("retry upload").hits[0].text
    assert workspace.search_code("somehow quarantine retry upload").is_weak
