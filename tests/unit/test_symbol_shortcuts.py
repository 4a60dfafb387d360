"""What saves time in telling symbols must not change them, or must say so."""

import os
import signal
import threading
import time

import pytest
from support import write
from support.outlines import NOTE, SAMPLES

from surefind import Workspace
from surefind.cancel import Budget, CancelToken
from surefind.search import filters
from surefind.search.definition import answers, glance, lookup
from surefind.symbols import Symbols, outlines, parsing

UNLIMITED = Budget(None, CancelToken())
PLAIN = {name: NOTE.sub("", text) for name, text in SAMPLES.items()}
# Code in which a careless cut would move a definition into the wrong place.
TRAPS = {
    "trap.py": 'class A:\n    def a(self):\n        return """\ndef b():\n    pass\n"""\n'
    "    @one(\n        1\n    )\n\n    # why\n    @two\n    def c(self): pass\n"
    "    def d(self): pass\n    def e(self):\n        pass\n"
    "if A:\n    def f(): pass\nelse:\n    def g(): pass\n    def h(): pass\n",
    "trap.cc": "int a;\nnamespace x {\nint b;\nvoid c() {}\n}\nnamespace y {\nint d;\n#if 0\n"
    "int e;\nvoid f() {}\n#endif\nvoid g() {}\nvoid h() {}\n}\n",
    "trap.cpp": "int a;\nB::B()\n  : c{1}\n{\n  d();\n}\nvoid e() {}\nvoid f() {}\n",
    "trap.cs": "using A;\nnamespace B.C;\nclass D {}\nclass E {\n  void F() {}\n}\n",
    "trap.js": "let a;\nconst b = 1,\nc = () => 2;\nfunction d() {\n  return `\n}\nfunction e() {\n"
    "`;\n}\nif (a) {\n}\nelse {\n  function f() {}\n}\nfunction g() {}\n",
}
# Each has one definition of `load` that only a parser sees.
UNUSUAL = {
    "a.js": "const table = { load: () => 1 };\nload();\n",
    "b.java": "class B {\n  void load\n      (int a) {}\n  void b() { load(1); }\n}\n",
    "c.go": "package c\n\ntype (\n\tload int\n)\n",
    "d.py": "load = lambda: 1\nload()\n",
    "e.h": "typedef void\n\t(*load)(int a);\n",
}


@pytest.fixture
def tree(tmp_path):
    opened = []

    def make(files):
        opened.append(Workspace(write(tmp_path / "tree", files)))
        opened[-1].wait_ready()
        return opened[-1]

    yield make
    for workspace in opened:
        workspace.close()


def lines_of(matches):
    return sorted((match.path, match.line_number) for match in matches)


@pytest.mark.parametrize("most_confirmed", [0, 200])
def test_definitions_only_keeps_what_the_parser_marks(tree, monkeypatch, most_confirmed):
    monkeypatch.setattr(filters, "_MOST_CONFIRMED_FILES", most_confirmed)
    monkeypatch.setattr(outlines, "_PAGE_SECONDS", 60)
    workspace = tree(PLAIN | UNUSUAL)
    only = workspace.grep(".", definitions_only=True, limit=None)
    every = workspace.grep(".", symbols=True, limit=None).matches
    assert lines_of(only.matches) == lines_of(match for match in every if match.is_definition)
    assert only.coverage.complete
    named = workspace.grep("load", definitions_only=True, include="?.*")
    assert {*UNUSUAL} <= {match.path for match in named.matches}


def test_definitions_only_drops_what_the_parser_refuses(tree):
    text = "/*\n" + " filler\n" * 2000 + "void load(void) {}\n*/\nvoid load(void) {}\n"
    workspace = tree({"a.cc": text})
    assert [match.is_definition for match in workspace.grep("load").matches] == [True, True]
    assert lines_of(workspace.grep("load", definitions_only=True).matches) == [("a.cc", 2004)]


def test_definitions_only_names_a_file_that_it_could_not_parse(tree):
    text = "function load() {}\n" + UNUSUAL["a.js"] + "\n" * parsing.MAX_FILE_BYTES
    result = tree({"a.js": text}).grep("load", definitions_only=True)
    assert lines_of(result.matches) == [("a.js", 1)]
    assert [(each.path, each.code) for each in result.coverage.skipped] == [("a.js", "no-parser")]


def test_a_common_name_stops_at_a_good_definition_and_says_so(tree, monkeypatch):
    monkeypatch.setattr(lookup, "_FEW_LINES", 0)
    monkeypatch.setattr(lookup, "_FEW_CANDIDATES", 0)
    monkeypatch.setattr(lookup, "_WAVE_FILES", 2)
    monkeypatch.setattr(answers, "_LOOKUP_SECONDS", 60)
    monkeypatch.setattr(answers, "_SECONDS_WITH_A_GOOD_ONE", 0)
    uses = {f"a/{n}.c": "void f(void)\n{\n\tleast(1, 2);\n}\n" for n in range(6)}
    real = "int least(int a, int b)\n{\n\treturn a < b ? a : b;\n}\n"
    others = {f"x/y/z/{n}.c": f"static {real}" for n in range(4)}
    workspace = tree({**uses, "b/c/real.c": real, **others, "a.lua": "least()\n"})
    early, whole = workspace.definition("least"), workspace.definition("least", limit=None)
    assert early.definitions[0].path == whole.definitions[0].path == "b/c/real.c"
    assert (early.total, early.coverage.reasons) == (2, ["time-budget"])
    assert early.coverage.skipped_count == 3
    assert "least is common" in early.warnings[0]
    assert (whole.total, whole.coverage.complete) == (5, True)
    assert [hint.path for hint in whole.hints] == ["a.lua"]


def test_a_word_that_is_defined_nowhere_is_looked_up_once(tree, tmp_path, monkeypatch):
    monkeypatch.setattr(glance, "_LONGEST_GREP_NS", -(10**12))  # so that new files are trusted
    monkeypatch.setattr(glance, "_SECONDS", 60)
    workspace = tree({f"{n}.c": "/* LATER */\n" for n in range(300)})
    assert workspace.grep("LATER", symbols=True).definitions == []
    with monkeypatch.context() as patch:
        patch.setattr(glance, "Lookup", None)
        assert workspace.grep("LATER", symbols=True).definitions == []
    path = tmp_path / "tree/7.c"
    later = path.stat().st_mtime + 5
    path.write_text("#define LATER 1\n")
    os.utime(path, (later, later))
    assert [each.path for each in workspace.grep("LATER", symbols=True).definitions] == ["7.c"]


def test_defined_at_says_when_it_gave_up(tree, monkeypatch):
    monkeypatch.setattr(lookup, "_GLANCE_LINES", 5)
    result = tree({"a.py": "load()\n" * 9 + "def load(): pass\n"}).grep("load", symbols=True)
    assert result.definitions == []
    assert result.warnings == ["load is on too many lines to tell here where it is defined"]


@pytest.mark.unix("Windows cannot fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_child_can_parse_though_a_thread_held_the_cache_at_the_fork(tmp_path):
    path = str(write(tmp_path / "tree", {"a.py": "def load(): pass\n"}) / "a.py")
    symbols, holding = Symbols(), threading.Event()
    expected = symbols.outline(path, UNLIMITED)

    def hold():
        with symbols._guard.lock:
            holding.set()
            time.sleep(0.3)

    thread = threading.Thread(target=hold)
    thread.start()
    holding.wait()
    if not (child := os.fork()):
        code = 1
        try:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(60)  # ends a deadlock
            code = int(symbols.outline(path, UNLIMITED) != expected)
        finally:
            os._exit(code)
    thread.join()
    assert os.waitpid(child, 0)[1] == 0
    assert symbols.outline(path, UNLIMITED) == expected != []
