"""Keys of JSON, YAML and TOML as symbols, components, and files of a single line."""

import subprocess
import sys

import pytest
from support import write

from surefind import Config, Workspace
from surefind.symbols.languages import is_worth_parsing_ahead
from surefind.symbols.worker.syntax import parse

SETTINGS = {
    "app.yml": """\
shop:
  upload:
    max-size: 10
  # Of a report.
  export:
    max-size: 99
    <<: *usual
  hosts:
    - www.example.org: {port: 1}

# Of the rest.
other: 1
""",
    "app.json": """\
{
  "shop": {
    "upload": {"max-size": 10},
    // Of a report.
    "export": {
      "max-size": 99,
    },
    "hosts": [
      {"www.example.org": {"port": 1}}
    ]
  },
  "other": 1
}
""",
    "app.toml": """\
other = 1
[shop]
upload.max-size = 10
# Of a report.
[shop.export]
max-size = 99

[[shop.hosts]]
"www.example.org" = {port = 1}
""",
}


@pytest.fixture
def opened(tmp_path):
    def open_with(files):
        workspaces.append(Workspace(write(tmp_path, files), Config(enabled=False, frecency=False)))
        return workspaces[-1]

    workspaces = []
    yield open_with
    for workspace in workspaces:
        workspace.close()


def places(result):
    return [(each.path, each.symbol.start_line) for each in result.definitions]


@pytest.mark.parametrize("start, ending", [("", "\n"), ("\ufeff", "\r\n")], ids=["lf", "bom-crlf"])
@pytest.mark.parametrize("name", SETTINGS)
def test_a_key_is_known_by_its_path(opened, name, start, ending):
    workspace = opened({name: (start + SETTINGS[name].replace("\n", ending)).encode()})
    matches = workspace.grep("max-size|report", symbols=True).matches
    paths = ["shop.upload.max-size", "shop.export", "shop.export.max-size"]
    assert [match.symbol.qualified_name for match in matches] == paths
    assert places(workspace.definition("shop.export.max-size")) == [(name, 6)]
    assert places(workspace.definition("max-size")) == [(name, 3), (name, 6)]
    assert places(workspace.definition("shop.hosts.www.example.org")) == [(name, 9)]
    assert places(workspace.definition("www.example.org.port")) == [(name, 9)]
    assert places(workspace.definition("shop.max-size")) == []
    listed = {symbol.qualified_name for symbol in workspace.outline(name).symbols}
    assert listed - {"shop.upload"} == {"shop", "shop.export", "shop.hosts", "other"}


def test_an_answer_heads_a_key_of_one_line_with_its_path(tmp_path):
    write(tmp_path, {"app.yml": SETTINGS["app.yml"]})
    command = [sys.executable, "-m", "surefind", "grep", "--answer", "max-size", "."]
    text = subprocess.check_output(command, cwd=tmp_path, text=True, stdin=subprocess.DEVNULL)
    assert "In shop.upload.max-size 3-3\nLine 3:" in text
    assert "In shop.export.max-size 6-6\nLine 6:" in text


def test_a_key_ends_above_the_comment_of_the_next(opened):
    [shop] = opened({"app.yml": SETTINGS["app.yml"]}).definition("shop").definitions
    assert shop.symbol.end_line == 9


def test_the_actions_of_a_template_are_passed_over():
    text = b'a:\n  b: {{ include "c" . }}-d\n  {{- if .E }}\n  f: 1\n  {{- end }}\n'
    assert [entry.qualified_name for entry in parse("a.yml", text).entries] == ["a", "a.b", "a.f"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("open.yaml", 'a:\n  b: 1\n  c: "d\n'),
        ("open.toml", "[a]\nb = 1\n[c\nd = 1\n[e]\nf = 1\n"),
        ("long.yaml", "a:\n" + "  b: 1\n" * 33_000),
    ],
    ids=["open quote", "open table", "too long for the grammar"],
)
def test_an_error_that_hides_paths_is_reported(opened, name, text):
    result = opened({name: text}).outline(name)
    assert result.symbols == []
    assert "cannot be read as" in result.warnings[0]


def test_keys_do_not_crowd_out_code(opened):
    files = {"a.json": '{"save": 1, "menu": {"save": 2}}', "menu.py": "def save(): pass\n"}
    workspace = opened(files)
    assert places(workspace.definition("save")) == [("menu.py", 1)]
    assert places(workspace.definition("menu.save")) == [("menu.py", 1), ("a.json", 1)]
    assert [it.path for it in workspace.grep("save", symbols=True).definitions] == ["menu.py"]


@pytest.mark.parametrize(
    ("path", "size", "expected"),
    [
        ("package.json", 2000, True),
        ("block.json", 2000, True),
        ("web/package-lock.json", 2000, False),
        ("pnpm-lock.yaml", 2000, False),
        ("cities.json", 1 << 20, False),
        ("file-lock.py", 1 << 20, True),
    ],
)
def test_what_is_parsed_ahead(path, size, expected):
    assert is_worth_parsing_ahead(path, size) is expected


@pytest.mark.parametrize("name", ["PriceTag", "price-tag"])
@pytest.mark.parametrize("file", ["PriceTag.vue", "price-tag.vue", "PriceTag.svelte"])
def test_a_component_is_named_by_its_file(opened, file, name):
    files = {f"parts/{file}": "<b>9</b>\n", f"built/{file}": "<b>9</b>\n", ".ignore": "built\n"}
    result = opened({**files, "Shelf.vue": "<PriceTag />\n"}).definition(name)
    assert places(result) == [(f"parts/{file}", 1)]


def test_lines_that_end_in_cr_alone_have_no_outline(opened):
    result = opened({"a.py": b"def a():\r    pass\rdef b():\r    pass\r"}).outline("a.py")
    assert result.symbols == []
    assert "CR alone" in result.warnings[0]


def test_one_line_of_many_functions_has_an_outline(opened):
    """Work that grew with the square of their number would pass the worker's limit of time."""
    text = "".join(f"function f{number}() {{ return 1 }} /* A. */ " for number in range(20_000))
    result = opened({"a.js": text}).outline("a.js")
    assert (result.total, result.warnings) == (20_000, [])
