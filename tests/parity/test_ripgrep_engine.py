"""The fallback engine, on the real ripgrep."""

import errno
import json
import os
import shlex
import shutil
import subprocess
import threading
import time
import tracemalloc

import pytest
from support import ACCENT, RIPGREP, UNPRIVILEGED, WINDOWS, unprivileged, write

from surefind import CancelledError, CancelToken, EngineError, LimitError, PatternError, limits
from surefind.cancel import Budget
from surefind.engine.base import LineRange, Scope, Selection, attach_context
from surefind.engine.ripgrep.engine import RipgrepEngine
from surefind.options import GrepOptions
from surefind.results import ContextLine, Match
from surefind.system.paths import relative_to, with_slashes

# Lines come from held records, or from a second search.
either_source = pytest.mark.parametrize("keep", [None, 0])


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("SUREFIND_RIPGREP", RIPGREP)
    (tmp_path / "root").mkdir()
    return tmp_path / "root"


@pytest.fixture
def use_script(root, monkeypatch):
    def use(body):
        script = write(root.parent, {"rg": f"#!/bin/sh\n{body}\n"}) / "rg"
        script.chmod(0o755)
        monkeypatch.setenv("SUREFIND_RIPGREP", str(script))

    return use


def select(root, paths=("",), **options):
    scopes = []
    for path in paths:
        real = os.path.realpath(root / path)
        inside = relative_to(str(root), real)
        shown = with_slashes(real) if inside is None else inside
        scopes.append(Scope(real, path, shown, os.path.isdir(real)))
    return Selection(cwd=str(root), scopes=tuple(scopes), **options)


def budget(seconds=None, cancel=None):
    return Budget(None if seconds is None else time.monotonic() + seconds, cancel or CancelToken())


def grep(where, *patterns, keep=None, within=None, **options):
    selection = where if isinstance(where, Selection) else select(where)
    pattern = GrepOptions(pattern=patterns, **options)
    return RipgrepEngine().grep(pattern, selection, keep, within or budget())


def listing(selection, order="path", start=0, stop=None):
    return RipgrepEngine().list_files(selection, order, start, stop, budget())


def matches(hits):
    ranges = [LineRange(index, 0, count) for index, count in enumerate(hits.counts)]
    pages = hits.read_lines(ranges)
    assert [(len(page.matches), page.more) for page in pages] == [(n, False) for n in hits.counts]
    return [match for page in pages for match in page.matches]


def rows(hits):
    return [(match.line_number, match.line, match.spans) for match in matches(hits)]


def ripgrep(root, *arguments):
    command = [RIPGREP, "--no-config", *arguments]
    return subprocess.run(command, cwd=root, stdin=subprocess.DEVNULL, capture_output=True).stdout


def test_context_goes_to_one_match_at_most():
    found = [Match("f", number, "") for number in (4, 5, 9, 20)]
    context = [ContextLine(n, "") for n in range(1, 25) if n not in (4, 5, 9, 20)]
    attach_context(found, context, before=2, after=2)
    assert [[c.line_number for c in m.before] for m in found] == [[2, 3], [], [8], [18, 19]]
    assert [[c.line_number for c in m.after] for m in found] == [[], [6, 7], [10, 11], [21, 22]]


@either_source
def test_odd_names_come_back_in_byte_order(root, keep):
    names = ["-dash", "a-b", "a/b", f"caf{ACCENT}", "caf😀", "new\nline", "文档/説明.md"]
    names = [name.replace("\n", " ") if WINDOWS else name for name in names]
    write(root, dict.fromkeys(names, "needle\n") | {"other": "hay\n"})
    os.utime(root / "-dash", (5, 5.5))
    hits = grep(root, "needle", keep=keep)
    assert hits.paths == [match.path for match in matches(hits)] == names
    assert (hits.outcome.engine, hits.outcome.errors, hits.outcome.timed_out) == (
        "ripgrep",
        [],
        False,
    )
    assert (hits.mtimes[0], hits.files_read) == (5.5, 8)
    assert listing(select(root, globs=("!other",))).paths == names


@either_source
@pytest.mark.parametrize(
    ("content", "pattern", "line", "spans", "raw"),
    [
        ("é😀 x é x\r\n", "x", "é😀 x é x", ((3, 4), (7, 8)), None),
        (b"caf\xe9x \xf0\x9f x", "x", "caf�x � x", ((4, 5), (8, 9)), b"caf\xe9x \xf0\x9f x"),
        ("\ufefffirst\n", "^first", "first", ((0, 5),), None),
        ("é x\n".encode("utf-16"), "x", "é x", ((2, 3),), None),
        ("ab\r\n", "b.", "ab", ((1, 2),), None),
        ("é x\n", r"(?-u:\xC3)|x", "é x", ((0, 1), (2, 3)), None),
        ("\n", "^$", "", ((0, 0),), None),
        ("a --flag\n", "--flag", "a --flag", ((2, 8),), None),
        ("a=b\r\n", "=b\r", "a=b", ((1, 3),), None),
    ],
)
def test_lines_and_spans(root, keep, content, pattern, line, spans, raw):
    write(root, {"f": content})
    assert matches(grep(root, pattern, keep=keep)) == [Match("f", 1, line, spans, raw)]


@either_source
def test_a_multiline_match_is_one_match_a_line(root, keep):
    write(root, {"f": "zero\né start\r\n\nend start\nend\nlast"})
    hits = grep(root, r"(?s)start.*?end", multiline=True, keep=keep)
    assert rows(hits) == [
        (2, "é start", ((2, 7),)),
        (3, "", ((0, 0),)),
        (4, "end start", ((0, 3), (4, 9))),
        (5, "end", ((0, 3),)),
    ]
    (page,) = hits.read_lines([LineRange(0, 2, 2)])
    assert (page.offsets, page.more) == ([15, 16], True)
    assert rows(grep(root, "zero\n", multiline=True, keep=keep)) == [(1, "zero", ((0, 4),))]


@pytest.mark.parametrize(
    ("patterns", "options", "lines"),
    [
        (["foo"], {}, [1, 3]),
        (["foo"], {"ignore_case": True}, [1, 2, 3]),
        (["foo"], {"smart_case": True}, [1, 2, 3]),
        (["Foo"], {"smart_case": True}, [2]),
        (["foo"], {"whole_word": True}, [1]),
        (["foo"], {"max_count": 1}, [1]),
        (["a[0]", "Foo"], {"fixed_string": True}, [2, 4]),
        ([""], {}, [1, 2, 3, 4]),
        (["(?x)F oo" + " " * 200_000], {}, [2]),
    ],
    ids=range(9),
)
def test_pattern_options(root, patterns, options, lines):
    write(root, {"f": "foo\nFoo\nfood\na[0]\n"})
    assert [row[0] for row in rows(grep(root, *patterns, keep=0, **options))] == lines


@either_source
def test_pages_resume_inside_a_file_with_their_context(root, keep):
    write(root, {"f": "".join("x\n" if n in (3, 4, 8, 15) else "-\n" for n in range(1, 20))})
    hits = grep(root, "x", before=1, after=2, keep=keep)
    first, second = hits.read_lines([LineRange(0, 0, 1), LineRange(0, 3, 2)])
    (last,) = hits.read_lines([LineRange(0, 8, 5)])
    assert [
        (page.more, [[c.line_number for c in (*m.before, m, *m.after)] for m in page.matches])
        for page in (first, second, last)
    ] == [(True, [[2, 3]]), (True, [[4, 5, 6], [7, 8, 9, 10]]), (False, [[14, 15, 16, 17]])]
    assert second.offsets == [6, 14]


@either_source
@pytest.mark.parametrize("path", ["", "early", "late"])
def test_binary_files_are_as_in_ripgrep(root, keep, path):
    write(root, {"early": "x\n\0\nx\n", "late": "x\n" + "filler\n" * 30_000 + "\0x\nx\n"})
    output = map(json.loads, ripgrep(root, "--json", "x", *filter(None, [path])).splitlines())
    expected = [record["data"]["line_number"] for record in output if record["type"] == "match"]
    assert expected
    assert [row[0] for row in rows(grep(select(root, [path]), "x", keep=keep))] == expected


@either_source
def test_several_scopes_however_they_are_spelled(root, keep):
    write(root, dict.fromkeys(["app/a", "app/sub/b", "-", "-d/c", "../out/d", "not/e"], "x\n"))
    if not WINDOWS:
        (root / "link").symlink_to("app/sub")
    selection = select(
        root, ["./app/", "APP\\SUB" if WINDOWS else "link", "app/a", "-", "-d", "../out"]
    )
    expected = ["-", "-d/c", f"{root.parent.as_posix()}/out/d", "app/a", "app/sub/b"]
    assert [match.path for match in matches(grep(selection, "x", keep=keep))] == expected
    assert listing(selection).paths == expected
    for path in (".", "./", str(root)):
        assert grep(select(root, [path], globs=("e",)), "x").paths == ["not/e"]


def test_selection_and_no_user_config(root, monkeypatch):
    write(root, dict.fromkeys(["a.py", "b.log", ".h", "d/c.py", ".svn/e"], "x\n"))
    write(root, {".ignore": "*.log\n", "../config": "--invert-match\n--glob=!*.py\n"})
    monkeypatch.setenv("RIPGREP_CONFIG_PATH", str(root.parent / "config"))
    for options, expected in [
        ({}, ["a.py", "d/c.py"]),
        ({"globs": ("*.log", "d/*.py")}, ["b.log", "d/c.py"]),
        ({"types": ("py",), "no_ignore": True}, ["a.py", "d/c.py"]),
        ({"no_ignore": True}, ["a.py", "b.log", "d/c.py"]),
        ({"hidden": True}, [".h", ".svn/e", "a.py", "d/c.py"]),
        ({"hidden": True, "skip_vcs": True}, [".h", "a.py", "d/c.py"]),
    ]:
        assert grep(select(root, **options), "x").paths == expected


def test_listing_orders(root):
    names = [f"{directory}/{number}" for directory in "abc" for number in range(6)]
    write(root, dict.fromkeys(names, ""))
    for index, name in enumerate(names):
        os.utime(root / name, ns=(0, 10**18 + index % 3))
    for order, flag in [("modified", "--sort=modified"), ("newest", "--sortr=modified")]:
        expected = with_slashes(ripgrep(root, "--files", flag).decode()).split()
        assert listing(select(root), order).paths == expected
    page = listing(select(root), "path", 2, 4)
    assert (page.paths, page.total, page.mtimes) == (names[2:4], 18, [pytest.approx(1e9)] * 2)


def test_nothing_to_search_and_broken_ignore_files_are_ordinary(root):
    write(root, {"sub/f": "x\n", ".ignore": "[z-a]\n{a\n"})
    nothing = select(root, globs=("*.none",))
    assert (grep(nothing, "x").paths, grep(nothing, "x").outcome.errors) == ([], [])
    assert (listing(nothing).total, listing(nothing).outcome.errors) == (0, [])
    hits = grep(select(root, ["sub"]), "x")
    assert (hits.paths, hits.outcome.errors) == (["sub/f"], [])
    assert listing(select(root, ["sub"], globs=("*.none",))).outcome.errors == []


@pytest.mark.parametrize(
    ("pattern", "options", "message"),
    [
        ("open(", {}, "unclosed group"),
        ("(?=a)", {}, "look-around.*supported$"),
        ("a\nb", {}, "not allowed"),
        ("\\x00", {}, "impossible to match"),
        ("\udce9", {}, "Unicode"),
        ("x", {"globs": ("[",)}, "unclosed character class"),
        ("x", {"globs": ("\0",)}, "null (byte|character)"),
        ("x", {"types": ("nope",)}, "file type: nope"),
    ],
)
def test_bad_patterns(root, pattern, options, message):
    with pytest.raises(PatternError, match=message):
        grep(select(root, **options), pattern)
    if options:
        with pytest.raises(PatternError, match=message):
            listing(select(root, **options))


@pytest.mark.unix("Wine passes any command line")
def test_arguments_past_the_system_limit(root):
    with pytest.raises(LimitError, match="too long"):
        grep(root, "\n" * 200_000, multiline=True)


@pytest.mark.parametrize("path", ["", "top", "./top/"])
@pytest.mark.unix("names are not bytes")
def test_unreadable_paths_are_named_exactly(root, use_script, path):
    use_script(f'exec {shlex.join([*UNPRIVILEGED, RIPGREP])} "$@"')
    walls = ["top/a: b", "top/caf\udce9", "top/new\nline"]
    readable = ["top/caf\udce8/f", "top/ok"]
    write(root, dict.fromkeys([*readable, "top/z", *(f"{wall}/f" for wall in walls)], "x\n"))
    for wall in [*walls, "top/z"]:
        (root / wall).chmod(0)
    with unprivileged():
        hits, files = grep(select(root, [path]), "x"), listing(select(root, [path]))
        only_walls = listing(select(root, [path], globs=("*.none",)))
    for wall in walls:
        (root / wall).chmod(0o700)
    denied = [(wall, errno.EACCES) for wall in walls]
    assert (hits.paths, hits.outcome.errors) == (readable, [*denied, ("top/z", errno.EACCES)])
    assert (files.paths, files.outcome.errors) == ([*readable, "top/z"], denied)
    assert (only_walls.paths, only_walls.outcome.errors) == ([], denied)


def test_a_scope_that_vanished_is_an_error_and_not_a_zero(root):
    assert grep(select(root, ["gone"]), "x").outcome.errors == [("gone", errno.ENOENT)]


def test_a_line_over_the_limit_is_reported(root, monkeypatch):
    monkeypatch.setattr(limits, "MAX_LINE_BYTES", 10_000)
    write(root, {"big": "x" + "-" * 50_000 + "\n", "small": "x\n"})
    hits = grep(root, "x")
    assert (hits.paths, hits.outcome.errors) == (["small"], [("big", errno.EFBIG)])


@pytest.fixture
def stalled(root):
    """A pipe that gives one match and then never ends."""
    os.mkfifo(root / "pipe")
    descriptor = os.open(root / "pipe", os.O_RDWR)
    os.write(descriptor, b"x\n".ljust(65536, b"\n"))  # ripgrep 15.0 waits for a full buffer
    yield select(write(root, {"first": "x\n", "last": "x\n"}), ["first", "pipe", "last"])
    os.close(descriptor)


@pytest.mark.unix("no FIFOs")
def test_a_spent_budget_keeps_the_matches_so_far(stalled):
    hits = grep(stalled, "x", keep=10, within=budget(2))
    assert hits.outcome.timed_out
    assert [match.path for match in matches(hits)] == ["first", "pipe"]


@either_source
def test_an_inverted_search_keeps_a_last_line_of_context_that_has_no_ending(root, keep):
    write(root, {"f": "-\nx\nx"})
    (match,) = matches(grep(root, "x", invert=True, after=3, keep=keep))
    assert [line.line_number for line in match.after] == [2, 3]


@pytest.mark.unix("no shell scripts")
def test_a_spent_budget_keeps_the_files_so_far(root, use_script):
    use_script(r"printf 'whole\0part'; exec sleep 60")
    files = RipgrepEngine().list_files(select(root), "path", 0, None, budget(1))
    assert (files.paths, files.outcome.timed_out) == (["whole"], True)


@pytest.mark.unix("no FIFOs")
def test_cancelling_ends_the_process_and_its_threads(stalled):
    cancel = CancelToken()
    before = set(threading.enumerate())
    timer = threading.Timer(0.2, cancel.cancel)
    timer.start()
    with pytest.raises(CancelledError):
        grep(stalled, "x", within=budget(600, cancel))
    timer.join()
    assert set(threading.enumerate()) <= before


def test_a_small_page_holds_little(root):
    write(root, {f"f{number}": "x and some text\n" * 10_000 for number in range(10)})
    tracemalloc.start()
    hits = grep(root, "x", keep=20)
    (page,) = hits.read_lines([LineRange(9, 9990, 20)])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (hits.counts, len(page.matches), page.more) == ([10_000] * 10, 10, False)
    assert peak < 1_000_000  # the records come to 17 MB


def test_lines_of_many_files_some_of_them_gone(root):
    write(root, {f"{number:0200}": "x\n" for number in range(200)})
    hits = grep(root, "x", keep=0)
    (root / hits.paths[0]).unlink()
    pages = hits.read_lines([LineRange(index, 0, 1) for index in range(200)])
    assert [len(page.matches) for page in pages] == [0] + [1] * 199


@either_source
def test_max_count_holds_with_context(root, keep):
    write(root, {"f": "x\n-\nx\n-\n"})
    hits = grep(root, "x", max_count=1, after=3, keep=keep)
    after = (ContextLine(2, "-"), ContextLine(3, "x", None, True, ((0, 1),)), ContextLine(4, "-"))
    assert [(m.line_number, m.after) for m in matches(hits)] == [(1, after)]


@pytest.mark.parametrize("body", ["kill -KILL $$", "exit 0", "echo broken >&2; exit 2"])
@pytest.mark.unix("no shell scripts")
def test_a_ripgrep_that_fails_is_never_a_zero(root, use_script, body):
    use_script(body)
    with pytest.raises(EngineError, match="ripgrep"):
        grep(root, "x")


def test_finding_ripgrep(root, monkeypatch):
    write(root, {"f": "x\n"})
    monkeypatch.setenv("PATH", str(root.parent))
    monkeypatch.setenv("SUREFIND_RIPGREP", "missing")
    with pytest.raises(EngineError, match="SUREFIND_RIPGREP names no program"):
        grep(root, "x")
    monkeypatch.delenv("SUREFIND_RIPGREP")
    with pytest.raises(EngineError, match="install ripgrep"):
        grep(root, "x")
    shutil.copy(RIPGREP, root.parent / ("rg.exe" if WINDOWS else "rg"))
    assert grep(root, "x").paths == ["f"]


def test_a_panic_in_ripgrep_does_not_stall_the_search(root):
    """ripgrep 15.0 cannot print these matches, and its other threads would wait for ever."""
    write(root, {"panics": "\nx\nx", "other": "-\n"})
    try:
        hits = grep(root, r"\nx", multiline=True, max_count=1, within=budget(20))
    except EngineError as error:
        assert "ripgrep died" in str(error)
    else:
        assert (hits.paths, hits.outcome.timed_out) == (["panics"], False)
