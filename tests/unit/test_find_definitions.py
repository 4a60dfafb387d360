"""Definitions by name, through a workspace."""

import pytest
from support import write
from support.outlines import NOTE, SAMPLES
from support.symbols import forget_outlines

from surefind import UsageError
from surefind.options import GrepOptions
from surefind.search import filters
from surefind.search.definition import finder, lookup
from surefind.symbols.document import MAX_PARSED_BYTES

REAL = "int connect(int port)\n{\n\treturn open_port(port);\n}\n"
RUBY_METHODS = "".join(
    f"  def {name}\n    {body}\n  end\n\n"
    for name, body in [("two", "foo(a,"), ("three", "needle();"), ("four", 'say("x").x')]
)


@pytest.fixture(params=["indexed", "live"])
def tree(request, tmp_path, open_workspace):
    forget_outlines()
    enabled = request.param == "indexed"
    return lambda files: open_workspace(write(tmp_path / "tree", files), enabled=enabled)


@pytest.fixture(params=["few files", "many files"])
def either_way(request, monkeypatch):
    """The files of a common name are put in order before they are parsed."""
    if request.param == "many files":
        monkeypatch.setattr(lookup, "_FEW_FILES", 0)
        monkeypatch.setattr(finder, "_MANY_FILES", 0)


def places(result):
    return [f"{each.path}:{each.symbol.start_line}" for each in result.definitions]


def test_everything_in_an_outline_is_found_by_name(tree, either_way):
    workspace = tree({name: NOTE.sub("", text) for name, text in SAMPLES.items()})
    missed = [
        f"{path}: {symbol.name}"
        for path in SAMPLES
        for symbol in workspace.outline(path).symbols
        if symbol not in [d.symbol for d in workspace.definition(symbol.name, path).definitions]
    ]
    assert missed == []


def test_the_real_one_comes_first(tree, either_way):
    workspace = tree(
        {
            "a/local.c": "static " + REAL,
            "a/net.h": "#ifdef NET\nint connect(int port);\n#else\n"
            "static inline int connect(int port)\n{\n\treturn -ENOSYS;\n}\n#endif\n",
            "a/user.c": "void f(void)\n{\n\tconnect(1);\n}\n",
            "node_modules/net.c": REAL,
            "tests/fake.c": REAL,
            "z/deep/net.c": REAL,
        }
    )
    result = workspace.definition("connect", limit=None)
    assert places(result) == [
        *("z/deep/net.c:1", "a/local.c:1", "a/net.h:4"),
        *("tests/fake.c:1", "node_modules/net.c:1", "a/net.h:2"),
    ]
    assert result.definitions[0].text == REAL.rstrip()
    assert (result.total, result.coverage.complete, result.hints) == (6, True, [])
    first = workspace.definition("connect", limit=1)
    assert (places(first), first.total) == (["z/deep/net.c:1"], 6)
    assert places(workspace.grep("connect", symbols=True)) == places(result)[:3]


def test_qualified_names(tree, either_way):
    workspace = tree(
        {
            "shop/models.py": "class Model:\n    def save(self): pass\n"
            "class SubModel(Model):\n    def save(self): pass\n"
            "class Other(Model): pass\ndef save(): pass\n",
            "box.cc": "void shop::Box::save() {}\n",
        }
    )
    for name, place in {
        "Model.save": "shop/models.py:2",
        "Model::save()": "shop/models.py:2",
        "shop.models.SubModel.save": "shop/models.py:4",
        "models.save": "shop/models.py:6",
        "Box.save": "box.cc:1",
        "shop::Box::save": "box.cc:1",
    }.items():
        assert places(workspace.definition(name)) == [place], name
    unrelated = workspace.definition("Absent.save")
    assert unrelated.total == 0
    assert "Model.save" in unrelated.hints[0].message


def test_names_as_each_language_writes_them(tree, either_way):
    workspace = tree(
        {
            "src/Models/User.php": "<?php\nnamespace App\\Models;\nclass User {\n"
            "  function posts() {}\n}\n",
            "src/Auth/User.php": "<?php\nclass User {}\n",
            "a.rb": "class Account\n  def save\n  end\n  attr_reader :nickname\nend\n",
            "Till.java": "class Till {\n  int ring(String a, int b) {}\n}\nclass Handler<T> {}\n",
            "a.m": "@implementation Pot\n- (void)pour:(int)a into:(int)b {\n}\n@end\n",
            "a.swift": "func index(of a: Int) {}\n",
            "a.go": "package a\nfunc (s *Server) Serve() {}\n",
            "a.cc": "struct V {\n  int operator()() {}\n  int operator <(V b) {}\n};\n",
            "a.css": ".side-panel {\n  color: red;\n}\n",
            "a.md": "# Plan\n\n## Why Node.js (and how)\n",
            "a.test.ts": "it('adds a line', () => {\n});\nbus.on('job/done', () => {\n});\n",
            "bin/deploy": "#!/bin/sh\nroll-out() {\n  :\n}\n",
            "open.c": "long sys_open(int a);\n\nSYSCALL_DEFINE1(close, int, a)\n{\n}\n",
            "a.kt": "class Repo {\n  companion object {\n    fun create() {}\n  }\n}\n",
            "a.sh": "log::info() {\n  :\n}\n",
            "src/lib.rs": "pub fn start() {}\n",
        }
    )
    for name, place in {
        "\\App\\Models\\User": "src/Models/User.php:3",
        "App\\Models\\User::posts": "src/Models/User.php:4",
        "User->posts": "src/Models/User.php:4",
        "Account#save": "a.rb:2",
        "Repo.create": "a.kt:3",
        "Repo.Companion.create": "a.kt:3",
        "log::info": "a.sh:1",
        "crate::start": "src/lib.rs:1",
        "Account#nickname": "a.rb:4",
        "Till.ring(String, int)": "Till.java:2",
        "Till.ring(Map<String, int[]>)": "Till.java:2",
        "Till/ring": "Till.java:2",
        "Handler<T>": "Till.java:4",
        "pour:into:": "a.m:2",
        "-[Pot pour:into:]": "a.m:2",
        "index(of:)": "a.swift:1",
        "(*Server).Serve": "a.go:2",
        "V::operator()": "a.cc:2",
        "V::operator<": "a.cc:3",
        "V::operator <": "a.cc:3",
        ".side-panel": "a.css:1",
        "Why Node.js (and how)": "a.md:3",
        "adds a line": "a.test.ts:1",
        "job/done": "a.test.ts:3",
        "roll-out": "bin/deploy:2",
        "sys_close": "open.c:3",
    }.items():
        assert places(workspace.definition(name)) == [place], name


def test_enumerators_and_lesser_variables(tree, either_way):
    workspace = tree(
        {
            "a.c": "enum {\n\tRED = 1,\n\tGREEN,\n};\n",
            "a.py": "app = make()\n",
            "A.java": "class A {\n    private static final int LATE;\n}\n",
        }
    )
    found = [places(workspace.definition(name)) for name in ("RED", "GREEN", "app", "LATE")]
    assert found == [["a.c:2"], ["a.c:3"], ["a.py:1"], ["A.java:2"]]


@pytest.mark.parametrize(
    ("name", "text", "found", "absent"),
    [
        ("a.h", "typedef struct {\n} A, FAR_PTR B,\n  C, FAR_PTR d;\n", "B:1 d:1", "FAR_PTR"),
        ("a.ts", "enum Way {\n  Up,\n  Down = 2,\n  Left\n}\n", "Up:2 Down:3 Left:4", ""),
        ("a.js", "export const { a, b: c, d = e, ...f } = g;\n", "a:1 c:1 d:1 f:1", "b e"),
        ("a.js", "const [a, [b]] = c;\nconst { d } = require('d');\n", "a:1 b:1", "d"),
        ("a.py", "A, (b, *c) = d\ne.f, g = h\ndef i():\n    j, k = 1, 2\n", "A:1 g:2", "f j"),
        ("a.go", "package a\nfunc f() {\n\tconst b = 1\n\nconst (\n\tC = 1\n)\n", "C:6", "b"),
        ("a.swift", "enum Way {\n    case up, down(Int), left\n}\n", "up:2 down:2 left:2", ""),
        ("a.cc", "namespace n {\nvoid f() {\n  if (x) {\n}\n\nvoid g() {\n}\n}\n", "f:2 n.g:6", ""),
        ("a.rb", "class K\n" + RUBY_METHODS + "end\n", "K.two:2 K.three:6 K.four:10", "def"),
        ("a.ts", "function f() {\n  const b = 1;\n\nexport const C = 1;\n", "C:4", "b"),
    ],
)
def test_names_bound_together_or_below_an_open_brace(tree, either_way, name, text, found, absent):
    workspace = tree({name: text})
    for wanted, line in (each.split(":") for each in found.split()):
        assert places(workspace.definition(wanted)) == [f"{name}:{line}"], wanted
    assert [other for other in absent.split() if workspace.definition(other).total] == []


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_merge_conflict_ends_no_definition(tree, ending):
    sides = "<<<<<<< HEAD\n        x = 1\n||||||| base\n=======\n        x = 2\n>>>>>>> other\n"
    text = f"class K:\n    def a(self):\n{sides}\n    def b(self):\n        return x\n"
    workspace = tree({"a.py": text.replace("\n", ending).encode()})
    symbols = workspace.outline("a.py").symbols
    ranges = [(each.qualified_name, each.start_line, each.end_line) for each in symbols]
    assert ranges == [("K", 1, 11), ("K.a", 2, 7), ("K.b", 10, 11)]
    around = [match.symbol.name for match in workspace.grep("x|====", symbols=True).matches]
    assert around == ["a", "a", "a", "b"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("lines_above", [0, 5000])
def test_a_byte_order_mark_changes_no_mark_or_source(tree, encoding, lines_above):
    method = "    public void Render()\n    {\n    }"
    text = "using System;\n" * lines_above + f"class Widget\n{{\n{method}\n}}\n"
    workspace = tree({"a.cs": text.encode(encoding)})
    assert [match.is_definition for match in workspace.grep("Widget|Render").matches] == [True] * 2
    assert workspace.definition("Render").definitions[0].text == method


def test_a_test_double_does_not_pass_for_one_in_a_language_without_rules(tree):
    files = {"lib/a.hs": "fetch x = x\n", "tests/test_a.py": "def fetch(): pass\n"}
    [warning] = tree(files).grep("fetch", symbols=True).warnings
    assert "no rules" in warning and "lib/a.hs" in warning
    assert tree({"b.py": "def fetch(): pass\n"}).grep("fetch", symbols=True).warnings == []


def test_a_zero_within_a_path_names_the_definition_outside_it(tmp_path, open_workspace):
    write(tmp_path, {"lib/a.py": "", "src/real.py": "def process():\n    pass\n"})
    workspace = open_workspace(tmp_path, hint_budget_ms=60_000)
    [hint] = workspace.definition("process", "lib", deep_hints=True).hints
    assert "`src/real.py` on lines 1-2" in hint.message
    assert workspace.definition("process", **{"path": "lib"} | hint.arguments).total == 1


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_the_source_is_whole_lines_of_text(tree, encoding):
    text = "# é\r\n@cached\r\ndef load():\r\n    return 1\r\nload()"
    [found] = tree({"a.py": text.encode(encoding)}).definition("load").definitions
    assert (found.text, found.truncated) == ("@cached\ndef load():\n    return 1", False)


@pytest.mark.parametrize("body", ["    a = 1\n" * 2000, f"    a = '{'x' * 900}'\n" * 100])
def test_a_long_source_is_cut_after_a_line(tree, body):
    [found] = tree({"a.py": f"def load():\n{body}"}).definition("load").definitions
    assert found.truncated
    assert 1000 < len(found.text) <= 12_000
    assert f"def load():\n{body}".startswith(found.text + "\n")
    assert found.symbol.end_line == body.count("\n") + 1


def test_a_zero_says_where_else_the_name_is(tree):
    workspace = tree({"a.py": "greet()\n", "b.hs": "greet = 1\n", "c.md": "greet\n"})
    result = workspace.definition("greet")
    assert [(hint.kind, hint.path) for hint in result.hints] == [
        ("not-defined", "a.py"),
        ("no-parser", "b.hs"),
    ]
    assert workspace.definition("absent").hints == []


def test_a_huge_file_is_judged_by_its_lines_unless_it_is_c(tree):
    filler = "\n" * MAX_PARSED_BYTES
    workspace = tree({"a.h": f"{filler}#define MOST 4\n", "a.py": f"{filler}def load():\n  pass\n"})
    macro, function = workspace.definition("MOST"), workspace.definition("load")
    assert (macro.definitions[0].text, macro.coverage.complete) == ("#define MOST 4", True)
    assert function.definitions[0].symbol.start_line == len(filler) + 1
    assert function.definitions[0].truncated
    assert function.coverage.reasons == ["no-parser"]
    assert function.warnings == ["no symbols for a.py: the file is larger than 2 MB"]


def test_defined_at_looks_past_the_page_and_the_uses(tree):
    uses = {f"a/{n}.c": "void f(void)\n{\n\tconnect(1);\n}\n" for n in range(100)}
    result = tree({**uses, "z/net.c": REAL}).grep("connect", symbols=True, limit=5)
    assert places(result) == ["z/net.c:1"]
    assert result.definitions[0].text == ""


@pytest.mark.parametrize("name", ["::", ".", "a\nb"])
def test_what_is_not_a_name(tree, name):
    with pytest.raises(UsageError, match="not a name"):
        tree({"a.py": ""}).definition(name)


def test_a_name_is_not_a_regex(tree, either_way):
    workspace = tree({"a.rb": "def open?\nend\ndef ope\nend\n", "a.js": "function $get() {}\n"})
    assert places(workspace.definition("open?")) == ["a.rb:1"]
    assert places(workspace.definition("$get")) == ["a.js:1"]
    assert workspace.definition("o[p]e(&~# -<").total == 0


def test_defined_at_follows_the_files(tree, tmp_path):
    workspace = tree({"a.py": "def load(): pass\n", "b.py": "load()\n"})
    for _ in range(2):
        assert places(workspace.grep("load", symbols=True)) == ["a.py:1"]
    write(tmp_path / "tree", {"a.py": "load()\n", "b.py": "\ndef load(): pass\n"})
    assert places(workspace.grep("load", symbols=True)) == ["b.py:2"]


DOUBLE = {
    "src/a.ts": 'load();\nexport class A {\n  @Get("/x") async load(id) {\n  }\n}\n',
    "tests/a.test.ts": "function load() { return 0 }\n",
}


@pytest.mark.parametrize("options", [None, {}, {"mode": "files"}, {"max_count": 1}])
def test_a_test_double_hides_nothing(tree, either_way, options):
    workspace = tree(DOUBLE)
    if options is None:
        result = workspace.definition("load")
    else:
        result = workspace.grep("load", symbols=True, **options)
    assert places(result) == ["src/a.ts:3", "tests/a.test.ts:1"]
    assert result.coverage.complete


def test_defined_at_counts_all_the_definitions_of_each_name(tree):
    files = {f"{n}.py": "def load(): pass\n" for n in range(32)} | {"a.py": "def save(): pass\n"}
    results = tree(files).results(GrepOptions(pattern=("load|save|other",)))
    searched = []
    results.before_page = lambda hits, _: searched.append(hits)
    results.page(1)
    found = lookup.defined_at(results.context, ["load", "save", "other"], *searched)
    assert [(len(each.best), each.total, each.is_complete) for each in found.values()] == [
        (3, 32, True),
        (1, 1, True),
        (0, 0, True),
    ]


def test_a_common_name_stops_at_a_good_definition_and_says_so(tree, monkeypatch):
    monkeypatch.setattr(finder, "_EFFORT_ONCE_FOUND", lookup.Effort(1000, 0))
    uses = {f"a/{n}.c": "void f(void)\n{\n\tleast(1, 2);\n}\n" for n in range(20)}
    real = "int least(int a, int b)\n{\n\treturn a < b ? a : b;\n}\n"
    workspace = tree({**uses, "b/c/real.c": real, "tests/a.c": real, "a.hs": "least\n"})
    early, whole = workspace.definition("least"), workspace.definition("least", limit=None)
    assert early.definitions[0].path == whole.definitions[0].path == "b/c/real.c"
    assert early.coverage.reasons == ["parse-limit"]
    assert {each.path for each in early.coverage.skipped} == set(uses)
    assert "least is common" in early.warnings[0]
    assert (whole.total, whole.coverage.complete) == (2, True)
    assert [hint.path for hint in whole.hints] == ["a.hs"]


def test_defined_at_says_when_it_gave_up(tree, monkeypatch):
    monkeypatch.setattr(lookup, "_EFFORT", lookup.Effort(5, 5))
    files = {f"{n}.py": "load()\n" for n in range(40)} | {"y/z.py": "def load(): pass\n"}
    result = tree(files).grep("load", symbols=True, limit=1)
    assert result.definitions == []
    assert result.warnings == ["load may be defined in files that were not parsed"]


def test_part_of_a_name_gets_the_whole_name(tmp_path, open_workspace):
    write(tmp_path, {"a.py": "def get_language_variant(): pass\nprint(get_language_other)\n"})
    workspace = open_workspace(tmp_path, hint_budget_ms=60_000)
    hint, _best_hits = workspace.definition("get_language", deep_hints=True).hints
    assert "`get_language_variant`" in hint.message and "other" not in hint.message
    assert workspace.definition(**hint.arguments).total == 1


def test_a_method_is_found_in_the_nearest_base_class(tree, either_way):
    method = "    def save(self):\n        return 1\n"
    workspace = tree(
        {
            "app/base.py": f"class Base:\n{method}class Left(Base): pass\n"
            f"class Right(Base):\n{method}",
            "app/child.py": "class Child(base.Left): pass\nclass Both(Left, Right): pass\n"
            f"class Own(Base):\n{method}class Loop(Loop2): pass\nclass Loop2(Loop): pass\n",
            "other/far.py": f"class Base:\n{method}",
            "tests/test_a.py": f"class Child:\n{method}",
            "A.java": "interface I { void save(); }\nclass B<T> { void save() {} }\n"
            "class A extends B<A> implements I {}\nabstract class C implements I {}\n",
            "d.hpp": "struct P { void save(); };\nstruct D : public P {};\n",
            "d.cpp": "void P::save() {}\n",
        }
    )
    for name, expected in {
        "Child.save": [("app/base.py:2", "Base"), ("tests/test_a.py:2", None)],
        "Both.save": [("app/base.py:6", "Right")],
        "Own.save": [("app/child.py:4", None)],
        "Loop.save": [],
        "A.save": [("A.java:2", "B")],
        "C.save": [("A.java:1", "I")],
        "D::save": [("d.cpp:1", "P"), ("d.hpp:1", "P")],
    }.items():
        result = workspace.definition(name)
        bases = (each.inherited_from for each in result.definitions)
        assert list(zip(places(result), bases, strict=True)) == expected, name


# Each has one definition of `load` that only a parser sees.
UNUSUAL = {
    "u.js": "const table = { load: () => 1 };\nload();\n",
    "u.java": "class B {\n  void load\n      (int a) {}\n  void b() { load(1); }\n}\n",
    "u.go": "package c\n\ntype (\n\tload int\n)\n",
    "u.h": "typedef void\n\t(*load)(int a);\n",
}


def lines_of(matches):
    return sorted((match.path, match.line_number) for match in matches)


def test_definitions_only_keeps_what_the_parser_marks(tree):
    workspace = tree({name: NOTE.sub("", text) for name, text in SAMPLES.items()} | UNUSUAL)
    kept = workspace.grep(".", definitions_only=True, limit=None)
    both = workspace.grep(".", definitions_only=True, symbols=True, limit=None)
    marked = [m for m in workspace.grep(".", symbols=True, limit=None).matches if m.is_definition]
    assert lines_of(kept.matches) == lines_of(both.matches) == lines_of(marked)
    assert kept.coverage.complete
    assert {*UNUSUAL} <= {m.path for m in workspace.grep("load", definitions_only=True).matches}


def test_a_lambda_is_a_definition_however_it_is_asked(tree):
    workspace = tree({"a.py": "load = lambda: 1\nload()\n"})
    for options in ({}, {"symbols": True}, {"definitions_only": True}):
        matches = workspace.grep("load", **options).matches
        assert [match.line_number for match in matches if match.is_definition] == [1]


def test_definitions_only_drops_what_the_parser_refuses(tree):
    text = "/*\n" + " filler\n" * 2000 + "void load(void) {}\n*/\nvoid load(void) {}\n"
    assert lines_of(tree({"a.cc": text}).grep("load", definitions_only=True).matches) == [
        ("a.cc", 2004)
    ]


def test_definitions_only_names_the_interfaces_that_it_leaves_out(tree):
    text = "package a\ntype I interface {\n\tLoad()\n}\nfunc (t T) Load() {}\n"
    result = tree({"a.go": text}).grep("Load", definitions_only=True)
    assert lines_of(result.matches) == [("a.go", 5)]
    assert result.warnings == ["left out methods that are declared with no body: a.go:3"]


def test_definitions_only_names_the_files_that_it_did_not_parse(tree, monkeypatch):
    monkeypatch.setattr(filters, "_PARSED_BYTES", 1)
    huge = "function load() {}\n" + UNUSUAL["u.js"] + "\n" * MAX_PARSED_BYTES
    files = {"a.js": huge, "b.js": UNUSUAL["u.js"], "c.js": "function load() {}\n"}
    result = tree(files).grep("load", definitions_only=True)
    assert lines_of(result.matches) == [("a.js", 1), ("b.js", 1), ("c.js", 1)]
    skipped = [(each.path, each.code) for each in result.coverage.skipped]
    assert skipped == [("a.js", "no-parser"), ("c.js", "parse-limit")]
