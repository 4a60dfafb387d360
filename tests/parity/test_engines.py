"""What the engines give beyond a page: candidates, rows, reasons, and news of a moved folder."""

import os
import subprocess
import time
import unicodedata

import pytest
from support import RIPGREP, commit_all, unprivileged, write

from surefind import CancelToken, _kernel
from surefind.cancel import Budget
from surefind.engine.base import FuzzyQuery, LeftOut, LineRange, RowFormat, Selection
from surefind.engine.kernel import KernelEngine
from surefind.engine.ripgrep.engine import RipgrepEngine
from surefind.options import GrepOptions
from surefind.search.selection import real_directory, resolve_scopes
from surefind.system.stamps import stamp_at

NEEDLE = GrepOptions(pattern=("needle",))


def budget():
    return Budget(None, CancelToken())


def select(root, *paths, **options):
    real = real_directory(str(root), "the root")
    return Selection(cwd=real, scopes=resolve_scopes(real, real, paths), **options)


def settle():
    """File times move in ticks, so what was just made is not indexed, and counts as new."""
    time.sleep(0.06)


def indexed(root):
    """An engine whose tree hears of no later change, as if each fell within the search."""
    settle()
    tree = _kernel.Tree(select(root).cwd)
    while dirs := tree.unlisted_dirs("visible", 100, set()):
        tree.list(dirs)
    tree.index_pending(0, 60, 1 << 30, False, False)
    while tree.pack():
        pass
    return KernelEngine(tree)


@pytest.fixture(params=["index", "live", "ripgrep"])
def engine_for(request, monkeypatch):
    monkeypatch.setenv("SUREFIND_RIPGREP", RIPGREP)
    others = {"live": KernelEngine(None), "ripgrep": RipgrepEngine()}
    return lambda root: others.get(request.param) or indexed(root)


def joined(chunks):
    return b"".join(text for chunk in chunks for _, _, text in chunk)


def unread(engine, root, most=None):
    return engine.find(NEEDLE, select(root), most, budget(), reads=False).files


def test_candidates_are_the_files_that_the_index_cannot_rule_out(tmp_path):
    files = {"b/a": "needle\n", "b-c": "needle\n\0", "hay": "hay\n", "wide": b"\xff\xfeh\0"}
    os.utime(write(tmp_path, files) / "b/a", (5, 5))
    engine = indexed(tmp_path)
    found = engine.candidates(NEEDLE, select(tmp_path), budget())
    assert (found.paths, found.binary) == (["b-c", "b/a", "wide"], [True, False, None])
    assert (found.mtimes[1], found.outcome.engine) == (5, "index")
    assert "read from disk" not in found.outcome.scan_reason
    assert unread(engine, tmp_path, most=2).too_many
    assert not unread(engine, tmp_path).has_bad_rules

    write(tmp_path, {"b/.ignore": "{\n"})
    found = KernelEngine(None).candidates(NEEDLE, select(tmp_path), budget())
    assert (found.paths, found.binary) == (sorted(files), [None] * 4)
    assert (found.mtimes[1], found.outcome.engine) == (5, "scan")
    assert "read from disk" in found.outcome.scan_reason
    assert unread(KernelEngine(None), tmp_path).has_bad_rules
    assert unread(indexed(tmp_path), tmp_path).has_bad_rules


@pytest.mark.unix("Python's stamp has other fields there")
@pytest.mark.parametrize("keep", [0, None])
def test_lines_come_with_the_stamp_of_the_text_that_they_are_from(tmp_path, keep):
    file = write(tmp_path, {"a": "needle\n"}) / "a"
    hits, first = indexed(tmp_path).grep(NEEDLE, select(tmp_path), keep, budget()), stamp_at(file)
    file.write_text("another needle\n")
    (lines,) = hits.read_lines([LineRange(0, 0, 1)])
    expected = ("another needle", stamp_at(file)) if keep == 0 else ("needle", first)
    assert (lines.matches[0].line, lines.stamp) == expected


def test_a_subset_is_searched_in_the_order_given(tmp_path, engine_for):
    write(tmp_path, {f"f{n:02}": "needle\n" * (n % 3) for n in range(90)})
    found = engine_for(tmp_path).candidates(NEEDLE, select(tmp_path), budget())
    chosen = range(len(found.paths))[:10:-1]
    hits = found.search(chosen, 0, budget())
    assert hits.paths == [found.paths[n] for n in chosen if int(found.paths[n][1:]) % 3]
    assert hits.counts == [int(path[1:]) % 3 for path in hits.paths]
    assert hits.read_lines([LineRange(0, 1, 5)])[0].matches[0].line_number == 2


@pytest.mark.parametrize(
    ("format", "flags", "options"),
    [
        (RowFormat(), ["-n"], {}),
        (RowFormat(b"", b"\0", None), ["--null", "-m2"], {"max_count": 2}),
        (RowFormat(b"", None, b":"), ["-n", "-I", "-v"], {"invert": True}),
        (RowFormat(), ["-n", "-U"], {"multiline": True, "pattern": (r"needle\nhay",)}),
    ],
)
def test_rows_are_what_ripgrep_prints(tmp_path, engine_for, format, flags, options):
    files = {f"d/f{n:03}": "hay\nneedle\n" * (n % 5) for n in range(300)}
    files |= {
        "d/g": "needle\nhay\n" * 30_000 + "x\n" * 50_000 + "needle",
        "d/h": b"\xe9 needle\r\n",
    }
    options = GrepOptions(**{"pattern": ("needle",)} | options)
    command = [RIPGREP, "--no-config", "--sort=path", *flags, *options.pattern, "./d"]
    printed = subprocess.run(command, cwd=write(tmp_path, files), capture_output=True).stdout
    engine, selection = engine_for(tmp_path), select(tmp_path, "./d")
    hits = engine.grep(options, selection, 0, budget())
    for found in (hits, engine.candidates(options, selection, budget())):
        chunks = list(found.rows(range(len(found.paths)), format, budget()))
        assert joined(chunks) == printed.replace(b"\r\n", b"\n")
        counts = {}
        for file, lines, _ in (part for chunk in chunks for part in chunk):
            counts[found.paths[file]] = counts.get(found.paths[file], 0) + lines
        assert counts == dict(zip(hits.paths, hits.counts, strict=True))


def test_rows_come_in_bounded_chunks_in_the_order_given(tmp_path, engine_for):
    write(tmp_path, {"a": "needle\n", "b": f"needle{'.' * 93}\n" * 40_000})
    found = engine_for(tmp_path).candidates(NEEDLE, select(tmp_path), budget())
    chunks = list(found.rows([1, 0], RowFormat(b"Line ", None, b": "), budget()))
    assert max(len(joined([chunk])) for chunk in chunks) < 1.2 * 2**20
    assert joined(chunks).count(b"\n") == 40_001
    assert chunks[-1][-1] == (0, 1, b"Line 1: needle\n")


def test_rows_read_little_beyond_what_is_taken(tmp_path):
    write(tmp_path, {f"f{n:03}": "needle\n" * 2000 for n in range(200)})
    found = indexed(tmp_path).candidates(NEEDLE, select(tmp_path), budget())
    rows = found.rows(range(200), RowFormat(), budget())
    assert len(joined([next(rows)])) < 100_000
    settle()
    write(tmp_path, {"f100": "a later needle\n"})
    assert b"f100:1:a later needle\n" in joined(rows)


def test_rows_stop_when_the_time_is_spent(tmp_path):
    found = indexed(write(tmp_path, {"a": "needle\n"})).candidates(
        NEEDLE, select(tmp_path), budget()
    )
    assert not list(found.rows([0], RowFormat(), Budget(time.monotonic(), CancelToken())))
    assert found.outcome.timed_out


@pytest.mark.unix("no permission bits")
def test_rows_report_what_they_cannot_read(tmp_path):
    write(tmp_path, dict.fromkeys("abc", "needle\n"))
    found = indexed(tmp_path).candidates(NEEDLE, select(tmp_path), budget())
    (tmp_path / "b").chmod(0)
    with unprivileged():
        assert joined(found.rows(range(3), RowFormat(), budget())) == b"a:1:needle\nc:1:needle\n"
    assert found.outcome.errors == [("b", 13)]


@pytest.mark.unix("no symbolic links under Wine")
def test_why_a_path_is_left_out(tmp_path, engine_for, private_state):
    write(private_state, {".config/git/ignore": "*.bak\n"})
    names = ["src/a.py", "src/dist/.x/b.js", ".cache/c.log", "src/d.bak", "src/e.tmp"]
    root = write(tmp_path / "root", dict.fromkeys(names, "") | {"src/.gitignore": "d[i]st/\n"})
    write(commit_all(root), {".git/info/exclude": "*.tmp\n"})
    (root / "docs").symlink_to("src")
    engine = engine_for(root)

    def why(path, *scopes, **options):
        return engine.why_left_out(f"{root}/{path}", select(root, *scopes, **options))

    dist = LeftOut("src/dist", "ignored", "d[i]st/", f"{root}/src/.gitignore")
    assert why("src/dist/.x/b.js") == dist
    assert why("src/dist/.x/b.js", no_ignore=True) == LeftOut("src/dist/.x", "hidden")
    assert why("src/dist/.x/b.js", "src/dist", hidden=True) is None
    assert why(".cache/c.log") == LeftOut(".cache", "hidden")
    assert why("src/d.bak").rule_file == f"{private_state}/.config/git/ignore"
    assert why("src/e.tmp").rule_file == f"{root}/.git/info/exclude"
    assert why("docs/a.py") == LeftOut("docs", "link")
    assert why("docs/a.py", follow=True) is None
    assert why("src/a.py") is None
    assert why("src/a.py", globs=("*.c",)) is None


@pytest.fixture
def root(tmp_path):
    return write(tmp_path / "root", dict.fromkeys(["a/deep/x", "a/y", "b/z"], "needle\n"))


def replace_folder(root):
    (root / "a").rename(root / "c")
    (root / "a/deep").mkdir(parents=True)


MOVES = {
    "root": lambda root: root.rename(root.with_name("moved")),
    "folder": lambda root: (root / "a").rename(root / "c"),
    "replaced": replace_folder,
}


@pytest.mark.parametrize("move", MOVES.values(), ids=MOVES)
def test_a_folder_that_moves_before_its_files_are_read_is_noticed(root, move):
    engine, selection = indexed(root), select(root)
    hits = engine.grep(NEEDLE, selection, 0, budget())
    streamed, searched = (engine.candidates(NEEDLE, selection, budget()) for _ in range(2))
    assert not hits.outcome.tree_changed
    move(root)
    hits.read_lines([LineRange(0, 0, 1)])
    list(streamed.rows(range(3), RowFormat(), budget()))
    assert hits.outcome.tree_changed
    assert streamed.outcome.tree_changed
    assert searched.search(range(3), 0, budget()).outcome.tree_changed


@pytest.mark.parametrize("move", MOVES.values(), ids=MOVES)
def test_a_folder_that_moves_as_a_grep_starts_is_noticed(root, move, monkeypatch):
    engine, selection, grep = indexed(root), select(root), _kernel.grep

    def move_and_grep(*arguments):
        move(root)
        return grep(*arguments)

    monkeypatch.setattr(_kernel, "grep", move_and_grep)
    assert engine.grep(NEEDLE, selection, 0, budget()).outcome.tree_changed


def test_a_root_that_moves_before_it_is_walked_is_noticed(root):
    engine, selection = KernelEngine(None), select(root)
    MOVES["root"](root)
    assert engine.grep(NEEDLE, selection, 0, budget()).outcome.tree_changed
    assert engine.list_files(selection, "path", 0, None, budget()).outcome.tree_changed
    assert engine.fuzzy(FuzzyQuery(words=("x",)), selection, budget()).outcome.tree_changed


@pytest.mark.unix("Wine gives a folder's last change as its time of creation")
def test_a_deleted_file_is_no_change_to_the_tree(root, engine_for):
    engine = engine_for(root)
    settle()
    before = engine.grep(NEEDLE, select(root), 0, budget())
    (root / "a/y").unlink()
    assert before.read_lines([LineRange(1, 0, 1)])[0].matches == []
    after = engine.grep(NEEDLE, select(root), 0, budget())
    assert after.paths == ["a/deep/x", "b/z"]
    assert not (
        before.outcome.tree_changed
        or before.outcome.errors
        or after.outcome.tree_changed
        or after.outcome.errors
    )


def test_a_search_says_why_the_index_did_not_answer(tmp_path, open_workspace):
    files = {
        "root/a": "needle\n",
        "root/.ignore": "built\n",
        "root/built/b": "needle\n",
        "out/c": "",
    }
    workspace = open_workspace(write(tmp_path, files) / "root")
    assert workspace.grep("needle").scan_reason is None
    for pattern, options, words in [
        (".", {}, "nothing for the index"),
        ("needle", {"invert": True}, "inverted"),
        ("needle", {"encoding": "gbk"}, "encoding"),
        ("needle", {"no_ignore": True}, "ignored"),
        ("needle", {"path": "built"}, "ignored"),
        ("needle", {"path": "../out"}, "outside"),
        ("needle", {"path": [".", "a"]}, "named"),
    ]:
        assert words in workspace.grep(pattern, **options).scan_reason


def test_fuzzy_search_finds_dot_files_and_either_normal_form(tmp_path, opened):
    composed, apart = (unicodedata.normalize(form, "한글é") for form in ("NFC", "NFD"))
    names = [".env.example", ".github/config", "a/config", ".venv/config", f"1{composed}/{apart}"]
    write(tmp_path, dict.fromkeys([*names, f"2{apart}/x"], "") | {".gitignore": ".venv\n"})
    workspace = opened(commit_all(tmp_path))

    def found(query):
        return {hit.path for hit in workspace.search(query).hits}

    assert ".env.example" in found("env example")
    assert found("config") == {".github/config", "a/config"}
    assert found(composed) == found(apart) == {f"1{composed}/{apart}", f"2{apart}/x"}
