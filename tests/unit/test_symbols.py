"""Symbols on a page and in an outline: fresh, bounded, and lost alone when they are lost."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate

import pytest
from fuzz import symbols as fuzzer
from support import write
from support.outlines import NOTE, SAMPLES
from support.service import eventually

from surefind.annotator import PageFile
from surefind.cancel import Budget, CancelToken
from surefind.results import Match, Symbol
from surefind.search import parse_ahead
from surefind.symbols import SYMBOLS, NoOutlineError, Symbols, c_sections, loading, outlines
from surefind.symbols.needs import MAX_FILE_BYTES
from surefind.system.stamps import is_settled, stamp_at

UNLIMITED = Budget(None, CancelToken())
SPENT = Budget(time.monotonic(), CancelToken())
C = "/* é\f */\nint first(void)\n{\n\treturn 1;\n}\n\nstruct pair {\n\tint a;\n};\n"
PYTHON = "# é\f\nclass Box:\n    def size(self):\n        return 1\n\nprint(Box)\n"


def page_of(path, text, ending="\n"):
    """Every line, as if it had matched."""
    lines = text.split("\n")[:-1]
    matches = [Match(path.name, number, line) for number, line in enumerate(lines, 1)]
    offsets = [0, *accumulate(len((line + ending).encode()) for line in lines[:-1])]
    return [PageFile(str(path), matches, offsets)]


def enclosing(page):
    return [match.symbol and match.symbol.qualified_name for match in page[0].matches]


def marked(page):
    return [match.line_number for match in page[0].matches if match.is_definition]


def settled(path, text):
    path.write_bytes(text.encode())
    while not is_settled(stamp_at(str(path)), time.time_ns()):
        time.sleep(0.01)
    return path


@pytest.mark.parametrize(
    ("encoding", "ending"),
    [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("latin-1", "\n")],
)
@pytest.mark.parametrize(
    ("name", "text", "around", "marks"),
    [
        ("a.c", C, [*["first"] * 5, None, *["pair"] * 3], [2, 7]),
        ("a.py", PYTHON, ["Box", "Box", "Box.size", "Box.size", None, None], [2, 3]),
    ],
    ids=["c", "python"],
)
def test_lines_count_as_in_grep(tmp_path, name, text, around, marks, encoding, ending):
    path = tmp_path / name
    path.write_bytes(text.replace("\n", ending).encode(encoding))
    page = page_of(path, text, ending)
    assert Symbols().annotate(page, UNLIMITED) == []
    assert (enclosing(page), marked(page)) == (around, marks)
    assert [symbol.start_line for symbol in Symbols().outline(str(path), UNLIMITED)] == marks


def test_every_write_is_seen(tmp_path):
    symbols, path = Symbols(), tmp_path / "a.py"
    for round in range(100, 300):
        path.write_text(f"def f{round}(): pass\n")
        name = f"f{round}"
        assert symbols.outline(str(path), UNLIMITED) == [Symbol(name, name, "function", 1, 1)]


def test_a_young_stamp_is_not_trusted(tmp_path, monkeypatch):
    stamp = (time.time_ns() + 10**12,) * 4  # never old enough, and the same after a write
    monkeypatch.setattr(loading, "stamp_of", lambda info: stamp)
    monkeypatch.setattr(loading, "stamp_at", lambda path: stamp)
    symbols, path = Symbols(), tmp_path / "a.py"
    for name in "ab":
        path.write_text(f"def {name}(): pass\n")
        assert symbols.outline(str(path), UNLIMITED)[0].name == name


def test_what_is_known_needs_no_time_until_the_file_changes(tmp_path):
    symbols, path = Symbols(), settled(tmp_path / "a.c", C)
    symbols.annotate(first := page_of(path, C), UNLIMITED)
    assert symbols.annotate(again := page_of(path, C), SPENT) == []
    assert again == first
    times = path.stat()
    path.write_bytes(C.replace("first", "other").encode())
    os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns + 1000))
    symbols.annotate(changed := page_of(path, C.replace("first", "other")), UNLIMITED)
    assert enclosing(changed)[3] == "other"


def test_the_least_lately_used_outline_goes_first(tmp_path):
    symbols = Symbols()
    symbols.cache.capacity = 1500  # for two
    a, b, c = (str(settled(tmp_path / f"{name}.py", PYTHON)) for name in "abc")
    for path in (a, b, a, c):
        symbols.outline(path, UNLIMITED)
    assert symbols.outline(a, SPENT) == symbols.outline(c, SPENT) != []
    with pytest.raises(NoOutlineError):
        symbols.outline(b, SPENT)


@pytest.mark.parametrize("reason", ["time", "larger"])
def test_without_a_parse_only_symbols_are_lost(tmp_path, reason):
    text = PYTHON + ("#" * MAX_FILE_BYTES if reason == "larger" else "") + "\n"
    path = settled(tmp_path / "a.py", text)
    budget = SPENT if reason == "time" else UNLIMITED
    [warning] = Symbols().annotate(page := page_of(path, text), budget)
    assert warning.startswith("no symbols for a.py: ") and reason in warning
    assert (set(enclosing(page)), marked(page)) == ({None}, [2, 3])
    with pytest.raises(NoOutlineError, match=reason):
        Symbols().outline(str(path), budget)


def test_prose_is_parsed_after_code_and_loses_its_headings_quietly(tmp_path, monkeypatch):
    monkeypatch.setattr(outlines, "_PAGE_BYTES", 1000)
    prose, code = (page_of(settled(tmp_path / name, PYTHON), PYTHON) for name in ("a.md", "b.py"))
    assert Symbols().annotate(prose + code, UNLIMITED) == []
    assert (set(enclosing(prose)), enclosing(code)[1]) == ({None}, "Box")


def test_lines_of_an_older_version_get_no_symbols(tmp_path):
    path = settled(tmp_path / "a.c", "\n" + C)
    [warning] = Symbols().annotate(page := page_of(path, C), UNLIMITED)
    assert "changed" in warning
    assert set(enclosing(page)) == {None}


def test_what_has_no_outline(tmp_path):
    (tmp_path / "folder.c").mkdir()
    prose = settled(tmp_path / "a.txt", PYTHON)
    for name, reason in (("a.txt", "no grammar"), ("gone.c", "read"), ("folder.c", "read")):
        with pytest.raises(NoOutlineError, match=reason):
            Symbols().outline(str(tmp_path / name), UNLIMITED)
    assert Symbols().annotate(page_of(prose, PYTHON), UNLIMITED) == []


def test_a_page_that_runs_out_of_time_names_its_files_and_goes_on(tmp_path, monkeypatch):
    monkeypatch.setattr(outlines, "_PAGE_BYTES", 1000)
    symbols, paths = Symbols(), [settled(tmp_path / f"{name}.py", PYTHON) for name in "abc"]
    warnings = [
        symbols.annotate([page_of(path, PYTHON)[0] for path in paths], UNLIMITED) for _ in paths
    ]
    assert warnings == [
        ["no symbols for b.py, c.py: the time for parsing ran out"],
        ["no symbols for c.py: the time for parsing ran out"],
        [],
    ]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("name", [name for name in SAMPLES if name.endswith((".c", ".h"))])
def test_a_section_of_c_places_a_line_as_the_whole_file_does(tmp_path, monkeypatch, name, ending):
    monkeypatch.setattr(c_sections, "_SMALL_FILE_BYTES", 0)
    text = NOTE.sub("", SAMPLES[name]) + "\n/* Why. */\n#define LAST 1\n"
    path = settled(tmp_path / name, text.replace("\n", ending))
    Symbols().annotate(whole := page_of(path, text, ending), UNLIMITED)
    monkeypatch.setattr(loading, "_BYTES_PER_SECTION", 0)
    [page] = page_of(path, text, ending)
    for match, offset in zip(page.matches, page.offsets, strict=True):
        Symbols().annotate([PageFile(str(path), [match], [offset])], UNLIMITED)
    assert page.matches == whole[0].matches


def test_little_of_a_large_c_file_is_parsed(tmp_path, open_workspace, monkeypatch):
    monkeypatch.setattr(outlines, "_PAGE_BYTES", 4000)
    text = "".join(f"int f{n}(void)\n{{\n\treturn x{n};\n}}\n\n" for n in range(1000))
    workspace = open_workspace(write(tmp_path / "tree", {"a.c": text}))
    for n in (500, 7, 999):
        [match] = workspace.grep(rf"return x{n};", symbols=True).matches
        assert match.symbol == Symbol(f"f{n}", f"f{n}", "function", 5 * n + 1, 5 * n + 4)
    assert len(workspace.outline("a.c").symbols) == 1000


@pytest.mark.parametrize(
    ("name", "text", "around"),
    [
        ("a.js", "function a(){needle()}function b(){}function c(){}", None),
        ("a.js", "class K { a(){needle()} b(){} }", "K"),
        ("a.js", "class K { a(){needle()} }", "K.a"),
        ("a.js", "function a() {\n  needle() } function b() {\n}", None),
        ("a.go", "package a\n\n// Finds a needle.\nfunc Find() {}\n", "Find"),
        ("a.py", "class K:\n    x = 1\n\n    # A needle.\n    def a(self): pass\n", "K.a"),
        ("a.c", "/* A needle. */\n\nint a(void) {}\n", None),
        ("deploy", "#!/usr/bin/env python3\ndef a():\n    needle()\n", "a"),
    ],
)
def test_what_a_line_is_in(tmp_path, open_workspace, name, text, around):
    workspace = open_workspace(write(tmp_path / "tree", {name: text}), enabled=False)
    [match] = workspace.grep("needle", symbols=True).matches
    assert (match.symbol and match.symbol.qualified_name) == around


@pytest.mark.parametrize("seed", range(8))
def test_fuzzed_samples(seed):
    fuzzer.run(seed)


def test_parsing_ahead_caches_a_tree_in_order_and_then_stops(tmp_path, open_workspace, monkeypatch):
    monkeypatch.setattr(parse_ahead, "_START_SECONDS", 0)
    order = ["tests/used.py", "z.py", "tests/a.py", "vendor/a.py"]
    root = write(tmp_path / "tree", {".ignore": "out", "out/a.py": PYTHON, "a.txt": "word\n"})
    write(root, dict.fromkeys(order, PYTHON))
    settled(root / "z.py", PYTHON)
    workspace = open_workspace(root)
    workspace.record_access(order[0])
    workspace.grep("word")
    assert workspace._tree not in parse_ahead._progress
    workspace.grep("word", symbols=True)
    parse_ahead._progress[workspace._tree].thread.join()
    cached = [path for path in SYMBOLS.cache._outlines if path.startswith(workspace.root)]
    assert cached == [f"{workspace.root}{os.sep}{path}" for path in order]
    assert [symbol.name for symbol in SYMBOLS.outline(cached[1], SPENT)] == ["Box", "size"]
    eventually(lambda: outlines.BACKGROUND_WORKER.pid is None)


def test_a_large_tree_is_not_parsed_ahead(tmp_path, open_workspace, monkeypatch):
    workspace = open_workspace(write(tmp_path / "tree", {"a.py": PYTHON, "b.py": PYTHON}))
    assert len(parse_ahead._files_in_order(workspace._tree)) == 2
    monkeypatch.setattr(parse_ahead, "_MAX_FILES", 1)
    assert parse_ahead._files_in_order(workspace._tree) == []


def test_threads_share_one(tmp_path):
    texts = {tmp_path / f"{n}.c": C.replace("first", f"f{n}") for n in range(20)}
    for path, text in texts.items():
        path.write_bytes(text.encode())
    symbols = Symbols()
    symbols.cache.capacity = 5000

    def name_in(path):
        symbols.annotate(page := page_of(path, texts[path]), UNLIMITED)
        return enclosing(page)[3]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(name_in, [*texts] * 20)) == [f"f{n}" for n in range(20)] * 20
