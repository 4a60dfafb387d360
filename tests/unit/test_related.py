"""What `definition` and `outline` give a model."""

import pytest
from support import write
from support.answers import ask

METHODS = "".join(f"    def m{n}(self):\n        first()\n        second()\n\n" for n in range(40))
FILES = {
    "app/limits.py": "MAX_TRIES = 3\n",
    "app/net.py": (
        "from app.limits import MAX_TRIES as TRIES\n\n\n"
        "def _pause(n):\n    sleep(n)\n\n\n"
        "# Sends it.\ndef upload(file):\n    for n in range(TRIES):\n        _pause(n)\n"
    ),
    "app/cli.py": (
        "from app.net import upload\nfrom app.net import (\n    upload as send,\n)\n\n\n"
        'def main():\n    # upload is slow\n    log("upload")\n    upload(1)\n    send(2)\n'
    ),
    "app/model.py": f'class Model:\n    """A record."""\n\n{METHODS}',
    "app/long.py": "def run():\n"
    + "    before()\n" * 200
    + "    if bad:\n        fail()\n"
    + "    after()\n" * 200,
    "app/README.txt": "Call upload(file).\n",
    "app/web/page.ts": "export function draw() {}\n",
    "tests/test_net.py": "def upload(file):\n    pass\n\n\ndef test_it():\n    upload(3)\n",
}


@pytest.fixture
def workspace(tmp_path, open_workspace):
    return open_workspace(write(tmp_path, FILES))


def test_a_definition_comes_with_its_helpers_and_callers(workspace):
    assert ask(workspace, "definition", name="upload")[1].split("\n\n") == [
        "Found 1 of 2 definitions",
        "app/net.py:9-11 (function upload)\n8- # Sends it.\n9- def upload(file):\n"
        "10-     for n in range(TRIES):\n11-         _pause(n)",
        "Used above:\napp/limits.py\n1- MAX_TRIES = 3",
        "app/net.py\nIn _pause 4-5\n4- def _pause(n):\n5-     sleep(n)",
        "Uses of upload: 2 certain, 1 possible "
        "(besides 2 of other things, 4 comments or imports)\n"
        "app/cli.py\nIn main 7-11\nLine 10:     upload(1)\nLine 11:     send(2)",
        'Possible, in strings or data (1):\napp/cli.py\nIn main 7-11\nLine 9:     log("upload")',
        "(Not shown: 1 test double.)",
    ]


def test_a_variable_is_no_caller_of_a_method_but_an_argument_is(tmp_path, open_workspace):
    code = "class A:\n    def check(self):\n        pass\n\n\ndef tick():\n    pass\n"
    user = "def f(a):\n    check = 1\n    later(\n        a.check,\n        tick,\n    )\n"
    workspace = open_workspace(write(tmp_path, {"a.py": code, "b.py": user}))
    callers = workspace.definition("check|tick", related=True).callers
    assert [match.line_number for match in callers] == [4, 5]


def test_a_huge_changelog_leaves_a_found_name_complete(tmp_path, open_workspace):
    files = {"a.py": "def load():\n    pass\n", "CHANGELOG.md": "load is faster\n" * 150_000}
    result = open_workspace(write(tmp_path, files)).definition("load")
    assert (result.total, result.coverage.complete, result.warnings) == (1, True, [])


def test_callers_in_tests_are_listed_if_there_are_no_others(workspace, tmp_path):
    write(tmp_path, {"tests/test_cli.py": "def test_main():\n    main()\n"})
    assert [m.path for m in workspace.definition("main", related=True).callers] == [
        "tests/test_cli.py"
    ]


@pytest.mark.parametrize(
    ("file", "code", "name", "lines"),
    [
        (
            "a.ts",
            "function mk(a) {}\nconst f = (x) => mk(x);\nexport default mk(5);\n",
            "mk",
            [2, 3],
        ),
        ("a.ts", "function mk() {}\nconst s = `\n mk()\n ${mk()}\n`;\n", "mk", [4, 3]),
        ("a.rs", "fn pick() -> i32 { 1 }\nfn one() -> i32 { pick() }\n", "pick", [2]),
        (
            "a.c",
            "int at(int n) {}\n#define GET(n) at(n)\n/* a\nat(8) */\nint at(int);\n",
            "at",
            [2],
        ),
        ("a.go", "package a\nfunc (t T) Run() {}\nfunc (u U) Run() { u.t.Run() }\n", "T.Run", [3]),
        ("a.py", "class Par: ...\nclass Kid(Par): ...\n", "Par", [2]),
        ("a.py", "def half(n): ...\nx = 4 // half(2)\ns = '''\nhalf(7)\n'''\n", "half", [2, 4]),
        ("a.rb", "def valid?\nend\ndef go\n  raise unless valid?\nend\n", "valid?", [4]),
    ],
)
def test_what_counts_as_a_use(tmp_path, open_workspace, file, code, name, lines):
    result = open_workspace(write(tmp_path, {file: code})).definition(name, related=True)
    assert [match.line_number for match in result.callers] == lines


def test_a_base_class_is_the_imported_one(tmp_path, open_workspace):
    base = "class Base:\n    def put(self):\n        pass\n"
    heir = "from y.base import Base\nclass Mod(Base):\n    pass\n"
    workspace = open_workspace(
        write(tmp_path, {"x/base.py": base, "y/base.py": base, "x/m.py": heir})
    )
    assert [each.path for each in workspace.definition("Mod.put").definitions] == ["y/base.py"]


def test_a_folder_above_the_root_has_the_root_in_it(workspace, tmp_path, open_workspace):
    folders = open_workspace(tmp_path / "app").outline("..").folders
    assert [(each.path.rpartition("/")[2], each.count) for each in folders] == [
        ("app", 7),
        ("tests", 1),
    ]


def test_the_library_gives_what_it_gave_unless_asked(workspace):
    result = workspace.definition("upload")
    assert [each.path for each in result.definitions] == ["app/net.py", "tests/test_net.py"]
    assert not (result.helpers or result.callers or result.excerpts or result.test_doubles)


@pytest.mark.parametrize(
    "name",
    [
        ["main", "Model.m1", "app/net.py:5"],
        "main|Model.m1|app/net.py:5",
        "(def main|Model.m1\\|app/net.py:5|)",
        "main, Model.m1(int, str), /srv/site/app/net.py:5:9",
        ["main", "main", "Model.m1", 'File "C:\\site\\app\\net.py", line 5, in _pause'],
    ],
)
def test_several_names_and_places(workspace, name):
    result = workspace.definition(name)
    assert [each.symbol.name for each in result.definitions] == ["main", "m1", "_pause"]
    assert result.total == 3


def test_a_name_that_is_missing_among_several_is_named(workspace):
    assert (
        "no definition of absent_one was" in ask(workspace, "definition", name="main|absent_one")[1]
    )


def test_an_alias_leads_to_the_original(workspace):
    result = workspace.definition("send")
    assert result.definitions[0].symbol.name == "upload" and "another name" in result.warnings[0]


def test_an_alias_gives_the_overloads_in_the_originals_order(tmp_path, open_workspace):
    signatures = "".join(f"export function send(a: T{n}): void\n" for n in range(4))
    files = {
        "a.ts": signatures + "export function send(a) {\n  go(a)\n}\n",
        "b.ts": "import { send as post } from './a'\n",
    }
    found = open_workspace(write(tmp_path, files)).definition("post").definitions
    assert [each.symbol.start_line for each in found] == [5, 1, 2, 3, 4]


@pytest.mark.parametrize("name", ["uploda", "uploa"])
def test_a_near_name_is_no_result_but_comes_with_its_source(workspace, name):
    result, text = ask(workspace, "definition", name=name)
    assert result.total == 0 and text.startswith("No definition found\n\napp/net.py:9-11")
    assert "11-         _pause(n)" in text and "nearest name" in text


def test_a_place_in_a_long_function_gives_its_block(workspace):
    _, text = ask(workspace, "definition", name="app/long.py:203")
    assert "app/long.py:1-403 (function run)\n1- def run():\n… " in text
    assert "202-     if bad:\n203-         fail()\n" in text and len(text) < 2500


@pytest.mark.parametrize(
    ("place", "words"),
    [
        ("app/net.py:1", "1- from app.limits"),
        ("/usr/lib/urllib3/net.py:9", "The nearest is `app/net.py`"),
        ("app/net.py:99", "has 11 lines"),
        ("app/[gone]*.py:1", "No file is named"),
    ],
)
def test_a_place_in_no_definition(workspace, place, words):
    result, text = ask(workspace, "definition", name=place)
    assert result.total == 0 and words in text


def test_a_large_class_gives_its_members(workspace):
    _, text = ask(workspace, "definition", name="Model")
    assert '2-     """A record."""\n… 160 more lines\nIts 40 members:\n  4-6 method m0\n' in text
    assert "160-162 method m39" in text and "first()" not in text


def test_a_small_limit_of_text_is_kept_and_the_header_stays_true(tmp_path, open_workspace):
    body = "def load():\n" + "    value = compute_something_long(argument)\n" * 140
    files = {"a.py": body, "b.py": f"# The second.\n{body}", "c.py": f"small = '{'x' * 3000}'"}
    _, text = ask(open_workspace(write(tmp_path, files)), "definition", 2000, name="load|small")
    assert "The second" not in text and "1- small = 'xx" in text and "did not fit" in text
    shown = text.count("compute_something")
    assert text.startswith("Found 2 of 3 definitions") and f"… {140 - shown} more lines" in text


def test_an_outline_that_does_not_fit_keeps_the_top_level(tmp_path, open_workspace):
    code = "".join(f"class C{n}:\n{METHODS}" for n in range(9))
    _, text = ask(open_workspace(write(tmp_path, {"a.py": code})), "outline", 2000, path="a.py")
    assert text.startswith("Found 9 of 369 definitions in a.py") and "class C8" in text


def test_the_outline_of_a_folder(workspace):
    lines = ask(workspace, "outline", path="app")[1].split("\n")
    assert lines[:4] == [
        "Found 7 files in app (Python 5, .txt 1, TypeScript 1)",
        "",
        "app/web/ 1 file (TypeScript 1)",
        "app/README.txt (1 kB)",
    ]
    assert lines[4:6] == ["app/long.py (6 kB): run", "app/model.py (3 kB): Model"]
    assert [(f.path, f.count) for f in workspace.outline(".").folders] == [("app", 7), ("tests", 1)]
