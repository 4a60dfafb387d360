"""Symbols on a page and in an outline: fresh, bounded, and lost alone when they are lost."""

import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from fuzz import symbols as fuzzer
from support import commit_all, write
from support.background import wait_for_background_work
from support.outlines import NOTE, SAMPLES
from support.service import eventually
from support.symbols import (
    UNLIMITED,
    NotParsedError,
    every_line,
    forget_outlines,
    one_by_one,
    outline,
    place,
)

from surefind.access import Access, denied_paths
from surefind.cancel import Budget, CancelToken
from surefind.results import Symbol
from surefind.search import grep_page, parse_ahead
from surefind.symbols import document, documents
from surefind.symbols.document import MAX_PARSED_BYTES
from surefind.symbols.store import STORE
from surefind.system.stamps import is_settled, stamp_at

SPENT = Budget(time.monotonic(), CancelToken())
C = "/* é\f */\nint first(void)\n{\n\treturn 1;\n}\n\nstruct pair {\n\tint a;\n};\n"
PYTHON = "# é\f\nclass Box:\n    def size(self):\n        return 1\n\nprint(Box)\n"


@pytest.fixture(autouse=True)
def nothing_parsed():
    forget_outlines()


def enclosing(page):
    return [match.symbol and match.symbol.qualified_name for match in page.matches]


def marked(page):
    return [match.line_number for match in page.matches if match.is_definition]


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
    page = every_line(path, text, ending)
    assert place(path, page) == []
    assert (enclosing(page), marked(page)) == (around, marks)
    assert [symbol.start_line for symbol in outline(path)] == marks


def test_every_write_is_seen(tmp_path):
    path = tmp_path / "a.py"
    for round in range(100, 300):
        path.write_text(f"def f{round}(): pass\n")
        name = f"f{round}"
        assert outline(path) == [Symbol(name, name, "function", 1, 1)]


def test_a_young_stamp_is_not_trusted(tmp_path, monkeypatch):
    young = time.time_ns() + 10**12
    stamp = young, young, 14, 1  # never old enough, and the same after a write
    monkeypatch.setattr(document, "stamp_of", lambda info: stamp)
    monkeypatch.setattr(document, "stamp_at", lambda path: stamp)
    path = tmp_path / "a.py"
    for name in "ab":
        path.write_text(f"def {name}(): pass\n")
        assert outline(path)[0].name == name


def test_what_is_known_needs_no_time_until_the_file_changes(tmp_path):
    path = settled(tmp_path / "a.c", C)
    place(path, first := every_line(path, C))
    assert place(path, again := every_line(path, C), budget=SPENT) == []
    assert again == first
    times = path.stat()
    path.write_bytes(C.replace("first", "other").encode())
    os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns + 1000))
    place(path, changed := every_line(path, C.replace("first", "other")))
    assert enclosing(changed)[3] == "other"


def test_equal_files_are_parsed_once(tmp_path, monkeypatch):
    first, second = (write(tmp_path / name, {"a.py": PYTHON}) / "a.py" for name in ("one", "two"))
    expected = outline(first)
    monkeypatch.setattr(documents.WORKER, "_running", lambda: pytest.fail("it was parsed again"))
    assert outline(second) == expected != []


def test_the_least_lately_used_outline_goes_first(tmp_path, monkeypatch):
    a, b, c = (settled(tmp_path / f"{name}.py", PYTHON) for name in "abc")
    outline(a)
    monkeypatch.setattr(STORE, "capacity", 2 * STORE.size)
    for path in (b, a, c):
        outline(path)
    assert outline(a, SPENT) == outline(c, SPENT) != []
    with pytest.raises(NotParsedError):
        outline(b, SPENT)


@pytest.mark.parametrize("reason", ["time", "larger"])
def test_without_a_parse_only_symbols_are_lost(tmp_path, reason):
    text = PYTHON + ("#" * MAX_PARSED_BYTES if reason == "larger" else "") + "\n"
    path = settled(tmp_path / "a.py", text)
    budget = SPENT if reason == "time" else UNLIMITED
    [warning] = place(path, page := every_line(path, text), budget=budget)
    assert warning.startswith("no symbols for a.py: ") and reason in warning
    assert (set(enclosing(page)), marked(page)) == ({None}, [2, 3])
    with pytest.raises(NotParsedError, match=reason):
        outline(path, budget)


def test_prose_is_parsed_after_code_and_loses_its_headings_quietly(tmp_path, monkeypatch):
    monkeypatch.setattr(grep_page, "_PAGE_BYTES", 1000)
    prose, code = (
        every_line(settled(tmp_path / name, PYTHON), PYTHON) for name in ("a.md", "b.py")
    )
    assert place(tmp_path / "a.md", prose, code) == []
    assert (set(enclosing(prose)), enclosing(code)[1]) == ({None}, "Box")


def test_lines_of_an_older_version_get_no_symbols(tmp_path):
    page = every_line(path := settled(tmp_path / "a.c", C), C)
    page.stamp = stamp_at(str(path))
    settled(path, "\n" + C)
    [warning] = place(path, page)
    assert "changed" in warning
    assert set(enclosing(page)) == {None}


def test_what_has_no_outline(tmp_path):
    (tmp_path / "folder.c").mkdir()
    prose = settled(tmp_path / "a.txt", PYTHON)
    for name, reason in (("a.txt", "no grammar"), ("gone.c", "read"), ("folder.c", "read")):
        with pytest.raises(NotParsedError, match=reason):
            outline(tmp_path / name)
    assert place(prose, every_line(prose, PYTHON)) == []


def test_a_page_that_reaches_its_limit_names_its_files_and_goes_on(tmp_path, monkeypatch):
    monkeypatch.setattr(grep_page, "_PAGE_BYTES", 1000)
    paths = [settled(tmp_path / f"{name}.py", PYTHON) for name in "abc"]
    warnings = [place(paths[0], *(every_line(path, PYTHON) for path in paths)) for _ in paths]
    assert warnings == [
        ["no symbols for b.py, c.py: one call parses only so much"],
        ["no symbols for c.py: one call parses only so much"],
        [],
    ]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("name", [name for name in SAMPLES if name.endswith((".c", ".h"))])
def test_a_section_of_c_places_a_line_as_the_whole_file_does(tmp_path, monkeypatch, name, ending):
    monkeypatch.setattr(documents, "_SECTIONED_BYTES", 0)
    text = NOTE.sub("", SAMPLES[name]) + "\n/* Why. */\n#define LAST 1\n"
    path = settled(tmp_path / name, text.replace("\n", ending))
    place(path, whole := every_line(path, text, ending))
    monkeypatch.setattr(documents, "_BYTES_PER_SECTION", 0)
    for line in one_by_one(page := every_line(path, text, ending)):
        forget_outlines()
        place(path, line)
    assert page.matches == whole.matches


C_WITH_USES = """\
/* A door is shut. */
int open_it(door other)
{
\treturn door(it);
}

void hall(void)
{
\tstruct door {
\t\tint ajar;
\t} local;
}

void porch(void)
{
#define door 1
}

struct __attribute__((packed)) {
\tint door;
} house;

static int door __read_mostly;

typedef enum __attribute__((packed))
{
\tdoor,
} kind;

typedef struct __attribute__((packed))
{
\tint door;
} __attribute__((unused));

static int counter unused;

"""


def test_c_that_only_uses_a_name_is_not_parsed_for_it(tmp_path, monkeypatch):
    monkeypatch.setattr(documents, "_SECTIONED_BYTES", 0)
    monkeypatch.setattr(documents, "_BYTES_PER_SECTION", 0)
    settled(tmp_path / "a.c", C_WITH_USES)
    every = documents.Documents(str(tmp_path), lambda _: True)
    need = documents.Need(names=frozenset(["door", "counter"]))
    assert not every.parse(
        [(every["a.c"], need)], Budget(None, CancelToken()), documents.Allowance()
    )
    entries = every["a.c"].outline.entries
    assert [it.name_line for it in entries if it.name == "door"] == [9, 16, 20, 23, 27, 32]
    assert {"counter", "open_it"} & {it.name for it in entries} == {"counter"}


@pytest.mark.parametrize(
    "start", ["", 'extern "C" { /* { */\n', "#if A\nint g() {\n#else\nint h() {\n#endif\n}\n"]
)
def test_little_of_a_large_c_file_is_parsed(tmp_path, open_workspace, monkeypatch, start):
    monkeypatch.setattr(grep_page, "_PAGE_BYTES", 4000)
    text = "".join(f"int f{n}(void)\n{{\n\treturn x{n};\n}}\n\n" for n in range(1000))
    workspace = open_workspace(write(tmp_path / "tree", {"a.c": start + text}))
    for n in (500, 7, 999):
        [match] = workspace.grep(rf"return x{n};", symbols=True).matches
        first = start.count("\n") + 5 * n + 1
        assert match.symbol == Symbol(f"f{n}", f"f{n}", "function", first, first + 3)
    assert len(workspace.outline("a.c").symbols) == 1000 + ("g()" in start)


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
    order = ["tests/used.py", "tests/large.py", "z.py", "tests/a.py", "vendor/a.py"]
    root = write(tmp_path / "tree", {".ignore": "out", "out/a.py": PYTHON, "a.txt": "word\n"})
    write(root, dict.fromkeys(order, PYTHON) | {"tests/large.py": 9 * PYTHON})
    settled(root / "z.py", PYTHON)
    workspace = open_workspace(root)
    workspace.record_access(order[0])
    workspace.grep("word")
    assert workspace._tree not in parse_ahead._passes
    workspace.grep("word", symbols=True)
    parse_ahead._passes[workspace._tree].thread.join()
    cached = [key for key in list(STORE._items) if str(key).startswith(workspace.root)]
    assert cached == [f"{workspace.root}{os.sep}{path}" for path in order]
    assert [symbol.name for symbol in outline(root / "z.py", SPENT)] == ["Box", "size"]
    eventually(lambda: not any(worker.pid for worker in parse_ahead.BACKGROUND_WORKERS))


def test_parsing_ahead_opens_no_placeholder(tmp_path, open_workspace, monkeypatch):
    monkeypatch.setattr(parse_ahead, "_START_SECONDS", 0)
    monkeypatch.setattr(parse_ahead, "is_placeholder", lambda info: info.st_size == len(PYTHON))
    root = write(tmp_path / "tree", {"a.py": PYTHON[5:], "a.txt": "word\n"})
    for name in ("cloud.py", "cloud"):
        (root / name).write_bytes(b"x" * len(PYTHON))
    opened, open_descriptor = [], document.open_descriptor
    monkeypatch.setattr(
        document, "open_descriptor", lambda p: opened.append(p) or open_descriptor(p)
    )
    workspace = open_workspace(root)
    workspace.grep("word", symbols=True)
    parse_ahead._passes[workspace._tree].thread.join()
    assert {os.path.basename(path) for path in opened} - {"a.txt"} == {"a.py"}


def test_a_large_tree_is_not_parsed_ahead(tmp_path, open_workspace, monkeypatch):
    workspace = open_workspace(write(tmp_path / "tree", {"a.py": PYTHON, "b.py": PYTHON}))
    write(tmp_path / "tree", {"c.py": PYTHON})
    settled(tmp_path / "tree/c.py", PYTHON)
    monkeypatch.setattr(parse_ahead, "_MAX_FILES", 2)
    assert len(warmed_up(workspace)) == 1  # only the one that starts the parser
    assert not any(worker.pid for worker in parse_ahead.BACKGROUND_WORKERS)


def test_a_warm_up_starts_with_changed_files_and_reads_no_denied_one(
    tmp_path, open_workspace, monkeypatch
):
    monkeypatch.setattr(parse_ahead, "_samples", lambda _: [])
    root = write(tmp_path / "tree", dict.fromkeys(["a.py", "denied.py", "tests/b.py"], PYTHON))
    commit_all(root)
    settled(root / "tests/b.py", PYTHON + "x = 1\n")
    access = Access(rules=tuple(denied_paths(["denied.py"], [str(root)])), seen=set())
    assert warmed_up(open_workspace(root).with_access(access)) == ["tests/b.py", "a.py"]
    assert not access.seen


def warmed_up(workspace):
    """The files that a warm-up leaves parsed, in order."""
    wait_for_background_work()
    workspace.warm_up()
    parse_ahead._passes[workspace._tree].thread.join()
    paths = (key for key in list(STORE._items) if str(key).startswith(workspace.root))
    return [path[len(workspace.root) + 1 :] for path in paths]


@pytest.mark.parametrize(
    ("text", "starts"),
    [(b"", []), (b"a", [1]), (b"a\n", [2]), (b"\n\r\n\xff\rb", [1, 3, 6])],
)
def test_only_a_line_feed_or_the_end_ends_a_line(tmp_path, text, starts):
    (tmp_path / "a.txt").write_bytes(text)
    assert list(document.Document("a.txt", str(tmp_path / "a.txt")).starts) == [0, 0, *starts]


def test_threads_share_one_store(tmp_path, monkeypatch):
    texts = {tmp_path / f"{n}.c": C.replace("first", f"f{n}") for n in range(20)}
    for path, text in texts.items():
        path.write_bytes(text.encode())
    monkeypatch.setattr(STORE, "capacity", 5000)

    def name_in(path):
        place(path, page := every_line(path, texts[path]))
        return enclosing(page)[3]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(name_in, [*texts] * 20)) == [f"f{n}" for n in range(20)] * 20
