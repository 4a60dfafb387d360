"""Definitions by name, through a workspace."""

import pytest
from support import write
from support.outlines import NOTE, SAMPLES

from surefind import UsageError
from surefind.search.definition import glance, lookup
from surefind.symbols import parsing

REAL = "int connect(int port)\n{\n\treturn open_port(port);\n}\n"
RUBY_METHODS = "".join(
    f"  def {name}\n    {body}\n  end\n\n"
    for name, body in [("two", "foo(a,"), ("three", "needle();"), ("four", 'say("x").x')]
)


@pytest.fixture(params=["indexed", "live"])
def tree(request, tmp_path, open_workspace):
    enabled = request.param == "indexed"
    return lambda files: open_workspace(write(tmp_path / "tree", files), enabled=enabled)


@pytest.fixture(params=["few lines", "many lines"])
def either_way(request, monkeypatch):
    """The lines of a common name are sifted by the engine, and its files are not all parsed."""
    if request.param == "many lines":
        monkeypatch.setattr(lookup, "_FEW_LINES", 0)
        monkeypatch.setattr(lookup, "_FEW_FILES", 0)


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
    # Nothing is written under the first two names, and the last follows another on its line.
    assert set(missed) <= {"a.kt: Companion", "a.tsx: default", "A.java: LEAST"}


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
    inherited = workspace.definition("Other.save")
    assert inherited.total == 0
    assert "Model.save" in inherited.hints[0].message


def test_names_as_each_language_spells_them(tree, either_way):
    workspace = tree(
        {
            "src/Models/User.php": "<?php\nnamespace App\\Models;\nclass User {\n"
            "  function posts() {}\n}\n",
            "src/Auth/User.php": "<?php\nclass User {}\n",
            "a.rb": "class Account\n  def save\n  end\nend\n",
            "a.kt": "class Repo {\n  companion object {\n    fun create() {}\n  }\n}\n",
            "a.sh": "log::info() {\n  :\n}\n",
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
    files = {"lib/a.ex": "def fetch(x) do\nend\n", "tests/test_a.py": "def fetch(): pass\n"}
    [warning] = tree(files).grep("fetch", symbols=True).warnings
    assert "no rules" in warning and "lib/a.ex" in warning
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
    workspace = tree({"a.py": "greet()\n", "b.lua": "function greet() end\n", "c.md": "greet\n"})
    result = workspace.definition("greet")
    assert [(hint.kind, hint.path) for hint in result.hints] == [
        ("not-defined", "a.py"),
        ("no-parser", "b.lua"),
    ]
    assert workspace.definition("absent").hints == []


def test_a_huge_file_is_judged_by_its_lines(tree):
    filler = "\n" * parsing.MAX_FILE_BYTES
    workspace = tree({"a.h": f"{filler}#define MOST 4\n{REAL}"})
    macro, function = workspace.definition("MOST"), workspace.definition("connect")
    assert (macro.definitions[0].text, macro.coverage.complete) == ("#define MOST 4", True)
    assert function.definitions[0].symbol.start_line == len(filler) + 2
    assert function.definitions[0].truncated
    assert function.coverage.reasons == ["no-parser"]


def test_defined_at_looks_past_the_page_and_the_uses(tree):
    uses = {f"a/{n}.c": "void f(void)\n{\n\tconnect(1);\n}\n" for n in range(100)}
    result = tree({**uses, "z/net.c": REAL}).grep("connect", symbols=True, limit=5)
    assert places(result) == ["z/net.c:1"]
    assert result.definitions[0].text == ""


@pytest.mark.parametrize("name", ["a.", ".", "a\nb"])
def test_what_is_not_a_name(tree, name):
    with pytest.raises(UsageError, match="not a name"):
        tree({"a.py": ""}).definition(name)


def test_a_name_is_not_a_regex(tree, either_way):
    workspace = tree({"a.rb": "def open?\nend\ndef ope\nend\n", "a.js": "function $get() {}\n"})
    assert places(workspace.definition("open?")) == ["a.rb:1"]
    assert places(workspace.definition("$get")) == ["a.js:1"]
    assert workspace.definition("o[p]e(&~# -<").total == 0


def test_a_remembered_defined_at_follows_the_files(tree, tmp_path, monkeypatch):
    monkeypatch.setattr(glance, "_LONGEST_GREP_NS", -(10**12))  # so that new files are trusted
    workspace = tree({"a.py": "def load(): pass\n", "b.py": "load()\n"})
    for _ in range(2):
        assert places(workspace.grep("load", symbols=True)) == ["a.py:1"]
    write(tmp_path / "tree", {"a.py": "load()\n", "b.py": "\ndef load(): pass\n"})
    assert places(workspace.grep("load", symbols=True)) == ["b.py:2"]
