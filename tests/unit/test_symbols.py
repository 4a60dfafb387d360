"""Symbols on a page and in an outline: fresh, bounded, and lost alone when they are lost."""

import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate

import pytest

from surefind.annotator import PageFile
from surefind.cancel import Budget, CancelToken
from surefind.results import Match, Symbol
from surefind.symbols import NoOutlineError, Symbols, outlines, parsing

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
    while not outlines.is_settled(outlines.stamp_at(str(path)), time.time_ns()):
        time.sleep(0.01)
    return path


@pytest.mark.parametrize(
    ("encoding", "ending"),
    [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("latin-1", "\n")],
)
@pytest.mark.parametrize(
    ("name", "text", "around", "marks"),
    [
        ("a.c", C, [None, *["first"] * 4, None, *["pair"] * 3], [2, 7]),
        ("a.py", PYTHON, [None, "Box", "Box.size", "Box.size", None, None], [2, 3]),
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
    monkeypatch.setattr(outlines, "stamp_of", lambda info: stamp)
    monkeypatch.setattr(outlines, "stamp_at", lambda path: stamp)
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


def test_the_least_lately_used_outline_goes_first(tmp_path, monkeypatch):
    monkeypatch.setattr(outlines, "_MAX_WEIGHT", 20)
    symbols = Symbols()
    a, b, c = (str(settled(tmp_path / f"{name}.py", PYTHON)) for name in "abc")
    for path in (a, b, a, c):
        symbols.outline(path, UNLIMITED)
    assert symbols.outline(a, SPENT) == symbols.outline(c, SPENT) != []
    with pytest.raises(NoOutlineError):
        symbols.outline(b, SPENT)


@pytest.mark.parametrize("reason", ["time", "larger", "tree-sitter"])
def test_without_a_parse_only_symbols_are_lost(tmp_path, monkeypatch, reason):
    text = PYTHON + "#" * parsing.MAX_FILE_BYTES * (reason == "larger") + "\n"
    path = settled(tmp_path / "a.py", text)
    if reason == "tree-sitter":
        monkeypatch.setitem(sys.modules, "tree_sitter", None)
    budget = SPENT if reason == "time" else UNLIMITED
    [warning] = Symbols().annotate(page := page_of(path, text), budget)
    assert reason in warning
    assert (set(enclosing(page)), marked(page)) == ({None}, [2, 3])
    with pytest.raises(NoOutlineError, match=reason):
        Symbols().outline(str(path), budget)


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


def test_threads_share_one(tmp_path, monkeypatch):
    monkeypatch.setattr(outlines, "_MAX_WEIGHT", 200)
    texts = {tmp_path / f"{n}.c": C.replace("first", f"f{n}") for n in range(20)}
    for path, text in texts.items():
        path.write_bytes(text.encode())
    symbols = Symbols()

    def name_in(path):
        symbols.annotate(page := page_of(path, texts[path]), UNLIMITED)
        return enclosing(page)[3]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(name_in, [*texts] * 20)) == [f"f{n}" for n in range(20)] * 20
