"""What the parser makes of each language: which one a file is in, and what an outline omits."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from msgspec.structs import replace

from surefind.symbols.languages import LANGUAGES, Language, language_of, needs_first_line
from surefind.symbols.line_rules import LineRules
from surefind.symbols.outline import Role
from surefind.symbols.worker import query
from surefind.symbols.worker.syntax import Tree, parse

DOCS = Path(__file__).parents[2] / "docs/languages.md"


def entries(name, text):
    return parse(name, text.encode()).entries


def table(rows):
    return pytest.mark.parametrize(("name", "text", "expected"), rows, ids=[row[0] for row in rows])


@pytest.mark.parametrize(
    ("path", "first_line", "expected"),
    [
        ("bin/ship", b"#!/usr/bin/env python3\n", "Python"),
        ("a.b/ship", b"#!/usr/bin/python3.12 -u\r\n", "Python"),
        ("ship", b"#! /usr/bin/env -S A=1 node --inspect\n", "JavaScript"),
        ("ship", b"#!/bin/sh", "Shell"),
        ("ship", b"#!/usr/bin/perl\n", None),
        ("ship", b"", None),
        ("ship.txt", b"#!/bin/sh\n", None),
        ("ship.rb", b"#!/bin/sh\n", "Ruby"),
        ("db/SCHEMA.SQL", b"", "SQL"),
        ("Door.Py", b"", "Python"),
        ("home/.profile", b"export A=1\n", "Shell"),
        ("oven.profile", b"<?php\n", "PHP"),
        ("oven.module", b"<?php\n", "PHP"),
        ("oven.module", b"[Module]\n", None),
    ],
)
def test_the_language_of_a_file(path, first_line, expected):
    language = language_of(path, first_line)
    assert (language and language.name) == expected
    assert needs_first_line(path) or language is language_of(path)


def test_no_two_languages_claim_a_file():
    for attribute in ("files", "shebangs"):
        claims = [key for each in LANGUAGES for key in getattr(each, attribute).split()]
        assert len(claims) == len(set(claims))


@table(
    [
        ("scoped enum", "enum class Hue {\n  Teal,\n};", "Hue Hue::Teal"),
        ("method", "struct P {\n  int get() const {\n    return 1;\n  }\n};", "P P::get"),
        ("declared method", "struct P {\n  int get();\n};", "P P::get"),
        ("class", "  class A {\n};", "A"),
        ("namespace", "namespace a {\nstruct B {\n};\nint c(void);\n}", "a a::B a::B a::c"),
        ("alias", "using Id = int;", "Id"),
        ("template", "  template <typename T> T twice(T a) { return a; }", "twice"),
        ("reference", "inline int &at(Row &row) { return row.a; }", "at"),
        ("operator", "inline bool operator<(P a, P b) { return 1; }", "operator<"),
        ("late", "struct A {\n};\nstruct B : A {\n};", "A B"),
    ]
)
def test_a_header_in_cpp(name, text, expected):
    assert entries("a.h", text) == entries("a.hpp", text)
    assert {entry.qualified_name for entry in entries("a.h", text)} == {*expected.split()}


def test_a_header_in_c_may_use_the_keywords_of_cpp():
    text = "/* not std::\nclass */\nstruct class {\n\tint new, template;\n};\nint delete(int this);"
    assert entries("a.h", text) == [replace(e, is_private=False) for e in entries("a.c", text)]
    names = [entry.name for entry in entries("a.h", text)]
    assert names == ["class", "new", "template", "delete"]


def test_a_header_in_objective_c():
    text = "@interface Pot : Vessel <Hot>\n@property int size;\n- (void)fill:(int)a;\n@end\n"
    found = [(each.kind, each.qualified_name, each.bases) for each in entries("a.h", text)]
    assert found == [
        ("class", "Pot", ("Vessel", "Hot")),
        ("property", "Pot.size", ()),
        ("method", "Pot.fill:", ()),
    ]


@table(
    [
        ("a.c", "struct A {\n\tint a:2, *b;\n\tint (*c)(void);\n};", "A::a A::b A::c"),
        ("b.c", "typedef struct {\n\tunion { int a; };\n} A;", "A::a"),
        ("c.c", "void f(void)\n{\n\ttypedef struct { int a; } A;\n}", "f::A::a"),
        ("a.cc", "class A {\n  int a GUARDED_BY(m);\n  void f();\n};", "A::a"),
        ("a.m", "@interface A : B {\n  int _a;\n}\n@end", "A._a"),
        ("a.cs", "record A(int a) { int b; event E c; }", "A.a A.b A.c"),
        ("a.dart", "class A { final int a, b; void f() { var c; } }", "A.a A.b"),
        ("a.ex", "defmodule A do\n  defstruct [:a, b: 1]\nend", "A.a A.b"),
        ("a.go", "package p\ntype A struct { a, b int; c func() }", "A.a A.b A.c"),
        ("a.java", "record A(int a) { static int b; }", "A.a A.b"),
        (
            "a.js",
            "class A { a; constructor() { this.a = this.b = 1 } f() { this.c = 1 } }",
            "A.a A.b",
        ),
        ("a.kt", "class A(val a: Int, c: Int) {\n  var b = 1\n}", "A.a A.b"),
        ("a.lua", "A = { a = 1, b = { c = 2 } }", "A.a A.b"),
        ("a.php", "<?php class A { public $a; function __construct(private $b) {} }", "A::a A::b"),
        ("a.py", "class A:\n a: int\n def __init__(self):\n  self.a = self.b = c = 1", "A.a A.b"),
        ("a.rs", "struct A { a: u8 } enum B { C { b: u8 } }", "A::a B::C::b"),
        ("a.scala", "class A(val a: Int) { var b = 1 }", "A.a A.b"),
        ("a.sql", "create table A (a int);\nalter table A add column b int;", "A.a A.b"),
        (
            "b.sql",
            "create table `A` (`a` decimal(9, 2), key char(9), KEY by_a (a), primary key (a))"
            " with (b = 1);\nalter table only A add unique (a), drop c, add if not exists d int;",
            "A.a A.d A.key",
        ),
        ("a.swift", "struct A { var a = 1 }\nprotocol B { var b: Int { get } }", "A.a B.b"),
        (
            "a.ts",
            "interface A { a: 1 }\nclass B { constructor(private b, readonly c, d) {} }",
            "A.a B.b B.c",
        ),
    ]
)
def test_fields(name, text, expected):
    fields = [entry for entry in entries(name, text + "\n") if entry.role is Role.FIELD]
    assert sorted(entry.qualified_name for entry in fields) == expected.split()


@table(
    [
        ("a.cc", "class A : public n::B<T>, virtual C {};", "n::B C"),
        ("a.cs", "class A(int a) : B<T>(a), n.C {}", "B n.C"),
        ("a.dart", "class A extends B<T> with C implements n.D {}", "B C D"),
        ("a.ex", "defmodule A do\n  use N.B\n  @behaviour C\nend", "N.B C"),
        ("a.go", "package p\ntype A struct { *n.B; C[T]; d D }", "n.B C"),
        ("b.go", "package p\ntype A interface { n.B; int | uint }", "n.B"),
        ("a.java", "class A extends B<T> implements n.C, D {}", "B n.C D"),
        ("a.js", "const A = class extends Mixin(n.B) {}", "Mixin n.B"),
        ("a.kt", "class A : B<T>(1), n.C", "B n.C"),
        ("a.php", "<?php class A extends \\N\\B implements C { use D; }", "N\\B C D"),
        ("a.py", "class A(n.B, C[T], metaclass=D): pass", "n.B C"),
        ("a.rb", "class A < N::B\n  include C\nend", "N::B C"),
        ("a.rs", "struct A; impl n::B<T> for A {} impl !Send for A {}", "n::B"),
        ("b.rs", "trait A: B + 'static {}", "B"),
        ("a.scala", "class A extends B[T](1) with n.C", "B n.C"),
        ("a.swift", "class A: B<T> {}\nextension A: C {}", "B C"),
        ("a.ts", "class A extends n.B<T> implements C<D> {}", "n.B C"),
        ("b.ts", "interface A extends B, n.C<T> {}", "B n.C"),
    ]
)
def test_bases(name, text, expected):
    [declared] = (entry for entry in entries(name, text + "\n") if entry.name == "A")
    assert declared.bases == tuple(expected.split())


@table(
    [
        ("a.bats", '@test "adds up" {\n  run a\n}', "test adds up"),
        ("a.cc", 'TEST_CASE("adds up", "[sum]") {\n}', "test adds up"),
        ("a.cs", 'app.MapGet("/sum", () => 1);', "callback MapGet(/sum)"),
        ("b.cs", 'var pair = ("sum", () => {\n});', ""),
        ("a.dart", "void main() { test('adds up', () {}); }", "test main.adds up"),
        ("a.exs", 'test "adds up", %{a: a} do\nend', "test adds up"),
        ("a.go", 'package p\nfunc f() { t.Run("adds up", func() {}) }', "test f.adds up"),
        ("a.java", 'class A { void f() { app.get("/sum", c -> 1); } }', "callback A.f.get(/sum)"),
        ("a.js", "bus.on('sum/done', function () {});", "callback on(sum/done)"),
        ("a.kt", 'val a = routing {\n  get("/sum") { reply() }\n}', "callback a.get(/sum)"),
        ("a.lua", 'it("adds up", function() end)', "test adds up"),
        ("a.php", "<?php Route::get('/sum', fn() => 1);", "callback get(/sum)"),
        ("a.rb", "RSpec.describe Sum do\n  it('adds') { }\nend", "test Sum, test Sum > adds"),
        (
            "b.rb",
            "task sum: :clean do\nend\ndef f\n  open('a') do\n  end\nend",
            "callback task(sum)",
        ),
        ("a.rs", 'fn f() { app.route("/sum", || 1); }', "callback f::route(/sum)"),
        ("a.scala", 'class A { test("a") { 1 }\n it should "b" in { 2 } }', "test A.a, test A.b"),
        ("a.swift", 'it("adds up") { }', "test adds up"),
    ]
)
def test_tests_and_callbacks(name, text, expected):
    labels = [entry for entry in entries(name, text + "\n") if entry.role is Role.LABEL]
    assert ", ".join(f"{entry.kind} {entry.qualified_name}" for entry in labels) == expected


@table(
    [
        ("a.c", "int a;\n/*\n * Why.\n */\n__attribute__((cold))\nint f(void)\n{\n}", (2, 4, 6)),
        ("b.c", "/* Why. */\ntypedef struct s {\n} f;", (1, 1, 2)),
        ("c.c", "int a; /* Of a. */\nint f;", (None, None, 2)),
        ("a.go", "package p\n// Apart.\n\n// Why,\n// and how.\nfunc f() {}", (4, 5, 6)),
        ("a.java", "class A {\n  /** Why. */\n  @Override\n  void f() {}\n}", (2, 2, 3)),
        ("a.lua", "--[[ Why,\nand how. ]]\nfunction f() end", (1, 2, 3)),
        ("a.py", "# Why.\n@cache\ndef f(): pass", (1, 1, 2)),
        ("b.py", "def a():\n    pass\n    # Of a.\ndef f(): pass", (None, None, 4)),
        ("a.rs", "/// Why.\n#[inline]\nfn f() {}", (1, 1, 2)),
        ("a.sh", "#!/bin/sh\nf() { :; }", (None, None, 2)),
        ("a.sql", "-- Why.\ncreate view f as select 1;", (1, 1, 2)),
        ("a.ts", "/** Why. */\n@Tag()\nexport class f {}", (1, 1, 2)),
        ("b.ts", "// Of A.\nclass A { f() {} }", (None, None, 2)),
    ]
)
@pytest.mark.parametrize("ending", ["\n", "\r\n"], ids=["lf", "crlf"])
def test_the_comment_above(name, text, expected, ending):
    [f] = (each for each in entries(name, f"{text}\n".replace("\n", ending)) if each.name == "f")
    assert (f.comment_start_line, f.comment_end_line, f.start_line) == expected


@table(
    [
        ("a.swift", "enum A { case `default`\n func `in`() {} }", "A A.default A.in"),
        ("a.kt", "fun `object`() {}", "object"),
        ("a.scala", "def `type` = 1", "type"),
        ("a.rs", "fn r#match() {}", "match"),
        ("a.cs", "class @event {}", "event"),
        ("a.js", "a.b =\na.c = function () {};", "a.b a.c"),
        ("a.py", "A = B = 1", "A B"),
        ("a.rb", "A = B = 1", "A B"),
        ("b.py", "A, (b, *C) = d\nclass E:\n F, g = h", "A b C E E.F E.g"),
        ("a.sh", "a::b() { :; }", "a::b"),
        ("a.bats", '@test "adds" {\n  sum() { :; }\n}', "adds sum"),
        ("a.lua", 'a[b] = function() end\na["c"] = function() end', "a.c"),
        ("b.rb", "class A\n attr_accessor :a, :b\n alias c a\nend", "A A.a A.b A.c"),
        ("b.js", "exports.a = wrap(async () => {});\nexports.b = c.map((d) => d);", "a"),
        ("c.js", "module.exports = { a: wrap(function () {}), b: make(1) };", "a"),
        ("a.hpp", 'enum E {\n A META(a = "b"),\n B = 2 HIDDEN,\n C\n};', "E E::A E::B E::C"),
        ("a.c", "SYSCALL_DEFINE1(shut, int, a)\n{\n}", "SYSCALL_DEFINE1(shut) sys_shut"),
        ("b.c", "COMPAT_SYSCALL_DEFINE0(a)\n{\n}", "COMPAT_SYSCALL_DEFINE0(a) compat_sys_a"),
        ("a.h", "EXPORTED Insets insets_of(int a);", "insets_of"),
        ("c.cc", "int a = 1'000;\nauto b = R\"x()\" { )x\";\nchar c = '{';\nint d;", "a b c d"),
        ("a.sql", "alter table A add a int\nGO\nselect 1, add b", "A.a"),
        ("d.cc", "MY_API A b() { return A(); }\nMY_API A* c() { d(); }", "b c"),
        ("b.kt", "class A {\n  companion object {\n  }\n}", "A A.Companion"),
        ("c.rb", "a() do\nend\ndef b = c()", "b"),
        ("c.kt", "@A(b)\nannotation class C\n\nfun d() {}", "C d"),
        ("b.css", ".a,.b:is(c,d) {}", ".a,.b:is(c,d) .b:is(c,d)"),
        ("d.kt", "class A { companion object { fun b() = 1 } }", "A A.Companion A.Companion.b"),
        ("a.mm", "@implementation A\n- (void)b:(const std::vector<int> &)c {\n}\n@end", "A A.b:"),
        ("b.hpp", 'using A OLD("use B") = int;\nusing B _LIB_QUIET = A;', "A B"),
        (
            "a.ts",
            "const r = router({\n a: procedure\n  .input(b)\n  .query(async () => 1),\n"
            " c: adminProcedure.mutation(d),\n e: db.query(sql),\n});",
            "r r.a r.c",
        ),
        ("d.rb", "class A\n alias_method :==, :eql?\nend", "A A.=="),
        ("price-tag.vue", "<template>\n</template>", "PriceTag"),
        ("c.css", ".a { top: URL(//b/c.png) }\n.d {}", ".a .d"),
        ("a.css", ":root { --ink: red }", ":root --ink"),
    ]
)
def test_names(name, text, expected):
    assert [entry.qualified_name for entry in entries(name, text + "\n")] == expected.split()


def test_a_file_in_latin_1():
    text = "GREETING = 'Grüß dich'\nfunction f() end\n".encode("latin-1")
    assert [entry.name for entry in parse("a.lua", text).entries] == ["GREETING", "f"]


def test_the_languages_load_no_grammar():
    program = "import sys, surefind.symbols.documents; assert 'tree_sitter' not in sys.modules"
    subprocess.run([sys.executable, "-c", program], check=True)


def test_the_query_in_the_docs_finds_what_its_sample_says(monkeypatch):
    steps = DOCS.read_text("utf-8").partition("## Adding a language")[2]
    source, sample = re.findall(r"```(?:scheme|text)\n(.*?)```", steps, re.DOTALL)
    # Another spelling of Python's grammar, so that no other test meets this query.
    language = Language("Example", ".example", LineRules(), "python:")
    monkeypatch.setattr(query, "_source", lambda name: source)
    found = Tree(language, re.sub(" *«.*»", "", sample).encode()).entries()
    notes = [f"{it.kind} {it.qualified_name} {it.end_line - it.start_line + 1}" for it in found]
    assert notes == re.findall("«(.*)»", sample) != []


def test_the_docs_list_every_language():
    rows = {line.split(" | ")[0]: line for line in DOCS.read_text("utf-8").split("\n")[::-1]}
    for language in LANGUAGES:
        listed = re.findall("`(.*?)`", rows[f"| {language.name}"])
        assert listed == f"{language.files} {language.shebangs}".split()
