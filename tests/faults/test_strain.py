"""Answers stay true, and their work stays in proportion, on awkward trees and under writers."""

import os
import re
import shutil
import sys
import threading
from collections import Counter
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from statistics import median

import pytest
from support import write
from support.answers import ask
from support.service import eventually, suspended
from support.symbols import UNLIMITED, NotParsedError, forget_outlines, outline

import surefind
from surefind import CancelledError, CancelToken, __version__
from surefind.config import Settings
from surefind.dsh.methods import tool
from surefind.search.overview import top_folders
from surefind.service.call import Call
from surefind.service.pool import Pool
from surefind.symbols import document, documents
from surefind.symbols.store import STORE
from surefind.symbols.worker import Source


@contextmanager
def counting_calls():
    """Of Python functions, on this thread."""
    calls = Counter()
    sys.setprofile(lambda frame, event, _: calls.update([event]))
    try:
        yield calls
    finally:
        sys.setprofile(None)


def calls_of(workspace, name, /, **arguments):
    ask(workspace, name, **arguments)
    with counting_calls() as calls:
        _, text = ask(workspace, name, **arguments)
    return calls["call"] + calls["c_call"], text


def version(letter, padding):
    """Each line names its version, but for the one that every search matches."""
    pads = "".join(f"def pad_{letter}{n}():\n    return '{letter}'\n" for n in range(padding))
    body = "".join(f"    {letter}_{n} = {n}\n" for n in range(padding + 1))
    return f"{pads}def upload():\n    retry(upload)\n{body}def after_{letter}():\n    upload()\n"


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("grep", {"pattern": "retry|upload"}),
        ("search_code", {"query": "retry upload"}),
        ("definition", {"name": "upload"}),
        ("definition", {"name": "./a.py:2"}),
    ],
)
def test_under_a_writer_every_answer_is_true_of_one_version(
    tmp_path, open_workspace, name, arguments
):
    texts = [version("a", 0), version("b", 3), version("c", 7)]
    truths = []
    for at, text in enumerate(texts):
        symbols = outline(write(tmp_path / str(at), {"a.py": text}) / "a.py")
        ranges = {(each.name, each.start_line, each.end_line) for each in symbols}
        truths.append((set(enumerate(text.split("\n"), 1)), ranges))
    root = write(tmp_path / "tree", {"a.py": texts[0]})
    workspace, done, turns, answers = open_workspace(root), threading.Event(), [], []

    def replace_often():
        # Some versions last long enough for their stamps to be trusted.
        for turn in range(sys.maxsize):
            if done.wait(0.03 if turn % 4 == 0 else 0.002):
                return
            turns.append(turn)
            (tmp_path / "next").write_bytes(texts[turn % 3].encode())
            with suppress(PermissionError):  # on Windows, while it is open
                os.replace(tmp_path / "next", root / "a.py")

    writer = threading.Thread(target=replace_often)
    writer.start()
    try:
        while len(answers) < 150 or (len(turns) < 24 and writer.is_alive()):
            answers.append(ask(workspace, name, **arguments)[1])
    finally:
        done.set()
        writer.join()
    seen = set()
    for text in answers:
        found = re.findall(r"^(?:Line )?(\d+)(?: \[def\])?[:-] (.*)", text, re.M)
        rows = {(int(number), line) for number, line in found}
        ranges = {
            (n, int(a), int(b)) for n, a, b in re.findall(r"^In (\w+) (\d+)-(\d+)", text, re.M)
        }
        ranges |= {(n, int(a), int(b)) for a, b, n in re.findall(r":(\d+)-(\d+) \(\w+ (\w+)", text)}
        fits = [at for at, truth in enumerate(truths) if rows <= truth[0] and ranges <= truth[1]]
        assert fits, text
        seen.update(fits if ranges and not fits[1:] else ())
    assert len(seen) > 1


CAPS = {"grepMaxMatches": 250, "grepMaxLineBytes": 2000, "globMaxResults": 100}
CAPS |= {"sampleOverCapGlobResults": False, "searchMetaMaxBytes": 65_536}
CAPS |= {"rawOutputMaxBytes": 20_000_000, "timeoutMs": 30_000}


def test_a_spill_file_is_written_while_its_page_is_planned(tmp_path, monkeypatch):
    root, parts = write(tmp_path / "tree", {"a.txt": "needle\n" * 300}), []
    pinned = documents.Documents.pinned
    monkeypatch.setattr(
        documents.Documents, "pinned", lambda *its: (eventually(lambda: parts), pinned(*its))[1]
    )
    params = {"name": "grep", "cwd": str(root), "caps": CAPS, "version": __version__}
    with closing(Pool()) as pool:
        call = Call(
            pool, Settings(), CancelToken(), lambda *_: None, lambda _, it: parts.append(it)
        )
        reply = tool(call, params | {"arguments": {"pattern": "needle"}})
    assert reply["spill"]["start"] == "Found 300 matches"
    assert b"".join(parts).split(b"\n")[1:-1] == [
        b"a.txt",
        *(b"Line %d: needle" % number for number in range(1, 301)),
    ]


GREPS = [
    {"pattern": "max_excerpt_bytes"},
    {"pattern": "def is_settled|def stamp_of"},
    {"pattern": "the time budget ran out"},
    {"pattern": "idle_seconds|exit_seconds", "path": "service"},
    {"pattern": "cursor has expired", "include": "*.py"},
    {"pattern": "backoff", "ignoreCase": True},
    {"pattern": r"linked_worktrees_below\(", "skipTests": True},
    {"pattern": "class Budget"},
    {"pattern": "memory_budget_mb|max_workspaces"},
    {"pattern": "tree_changed", "path": "search"},
    {"pattern": "IN_Q_OVERFLOW|recoveries"},
]


def test_a_settled_grep_takes_few_calls_and_opens_no_file_twice(tmp_path, monkeypatch):
    """The greps of bench/answers/ may take 1,200. These, of our own tree, take a fifth less."""
    root = tmp_path / "tree"
    shutil.copytree(Path(surefind.__file__).parent, root, ignore=shutil.ignore_patterns("_*"))
    for path in root.rglob("*"):
        os.utime(path, (1e9, 1e9))
    opened, open_descriptor = Counter(), document.open_descriptor
    monkeypatch.setattr(
        document, "open_descriptor", lambda p: opened.update([p]) or open_descriptor(p)
    )
    pool, counts = Pool(), []
    try:
        call = Call(pool, Settings(), CancelToken(), lambda *_: None)
        with call.workspace(str(root)) as workspace:
            workspace.wait_ready()
        for arguments in GREPS:
            params = {"name": "grep", "cwd": str(root), "caps": CAPS, "version": __version__}
            tool(call, params | {"arguments": dict(arguments)})
            opened.clear()
            with counting_calls() as calls:
                tool(call, params | {"arguments": dict(arguments)})
            counts.append(calls["call"])
            assert set(opened.values()) <= {1}
    finally:
        pool.close()
    assert opened and median(counts) <= (940 if sys.platform == "linux" else 1200), counts


def test_one_line_of_many_functions_takes_linear_work(tmp_path, open_workspace):
    def work(count):
        line = "".join(f"function f{n}(){{return {n}}}" for n in range(count))
        workspace = open_workspace(write(tmp_path / str(count), {"a.js": line}))
        calls, text = calls_of(workspace, "grep", pattern="return")
        assert text.startswith("Found 1 match") and "no symbols" not in text
        return calls

    assert work(8000) < 5 * work(2000)


def test_a_place_among_many_namesakes_takes_linear_work(tmp_path, open_workspace):
    def work(count):
        files = {f"app/p{n}/index.js": f"function page{n}() {{}}\n" for n in range(count)}
        workspace = open_workspace(write(tmp_path / str(count), files))
        calls, text = calls_of(workspace, "definition", name="/ci/app/p7/index.js:1")
        assert "1- function page7() {}" in text
        return calls

    assert work(800) < 5 * work(200)


def test_the_folders_of_a_very_deep_file():
    folder = "/".join(["d"] * 2000)
    assert [(it.path, it.count) for it in top_folders([f"{folder}/a"], [300])] == [(folder, 300)]


def test_a_cancelled_grep_stops_before_it_adds_source(tmp_path, open_workspace, monkeypatch):
    workspace = open_workspace(write(tmp_path, {"a.py": "def f():\n    hit()\n"}))
    token, parse = CancelToken(), documents.Documents.parse
    monkeypatch.setattr(documents.Documents, "parse", lambda *a: (parse(*a), token.cancel())[0])
    with pytest.raises(CancelledError):
        workspace.grep("hit", symbols=True, excerpts=True, cancel=token)


def test_a_name_that_there_was_no_time_for_is_not_called_undefined(tmp_path, open_workspace):
    workspace = open_workspace(write(tmp_path, {"a.py": "def a(): pass\ndef b(): pass\n"}))
    result = workspace.definition("a|b", time_budget_ms=0)
    assert result.coverage.reasons == ["time-budget"]
    assert "no definition of a or b was found before the time ran out" in result.warnings


def test_a_large_parse_is_kept_and_holds_no_small_one_up(tmp_path):
    forget_outlines()
    large = "".join(f"def f{n}():\n    return {n}\n" for n in range(12_000))
    write(tmp_path, {"warm.py": large, "large.py": large, "small.py": "def g(): pass\n"})
    outline(tmp_path / "warm.py")
    key = hash(Source(b"large.py", (tmp_path / "large.py").read_bytes()))
    assert not STORE.has(key)
    with suspended(documents.LARGE_WORKER.pid):
        with pytest.raises(NotParsedError, match="time"):
            outline(tmp_path / "large.py", UNLIMITED.at_most(1))
        assert [symbol.name for symbol in outline(tmp_path / "small.py")] == ["g"]
    eventually(lambda: STORE.has(key))
    with suspended(documents.LARGE_WORKER.pid):
        assert len(outline(tmp_path / "large.py", UNLIMITED.at_most(5))) == 12_000
