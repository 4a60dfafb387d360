"""Arguments as models send them: taken as meant, or refused by name."""

import pytest
from support import write

from surefind import UsageError, Workspace, tools

TOOLS = {tool.name: tool for tool in tools.load().values()}
FILES = ["a.md", "a.ts", "a,b.txt", "app/b.md", "app/F.Designer.cs", "app/F.cs", "app/A.Tests/t.cs"]


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    with Workspace(write(tmp_path_factory.mktemp("tree"), dict.fromkeys(FILES, "x\n"))) as opened:
        yield opened


def params(tool, /, **arguments):
    return TOOLS[tool].params(arguments, "/project")


@pytest.mark.parametrize(
    ("name", "sent", "meant"),
    [
        ("limit", "30", 30),
        ("context", 2.0, 2),
        ("context", "0", 0),
        ("skipTests", "true", True),
        ("ignoreCase", "False", False),
        ("exclude", ["*.md", "docs"], ["*.md", "docs"]),
        ("exclude", '["*.md", "docs"]', ["*.md", "docs"]),
        ("include", "*.{c,h}, *.md,", ["*.{c,h}", "*.md"]),
        ("include", r"a[,]b,*c\,d", ["a[,]b", r"*c\,d"]),
        ("include", "[12]", ["[12]"]),
        ("include", "My Notes *.md", ["My Notes *.md"]),
    ],
)
def test_a_value_is_taken_as_it_is_meant(name, sent, meant):
    value = params("grep", pattern="a,b", **{name: sent})[name]
    assert (value, type(value)) == (meant, type(meant))


def test_names_come_as_a_list_and_find_file_takes_numbers_as_text():
    assert params("definition", name=["load", "A.save"])["name"] == ["load", "A.save"]
    found = params("find_file", root=".", pattern="Smith, J.pdf", maxDepth="3", includeDirs="true")
    assert (found["arguments"]["maxDepth"], found["arguments"]["includeDirs"]) == (3, True)


@pytest.mark.parametrize(
    ("tool", "arguments", "named"),
    [
        ("grep", {"context": 2.5}, "context"),
        ("grep", {"context": True}, "context"),
        ("grep", {"limit": "ten"}, "limit"),
        ("grep", {"limit": "5000"}, "limit"),
        ("grep", {"skipTests": "maybe"}, "skipTests"),
        ("grep", {"exclude": ["a", 1]}, "exclude"),
        ("grep", {"exclude": "*.md|*.ts"}, "with commas"),
        ("grep", {"exclude": "*.md *.ts"}, "with commas"),
        ("grep", {"pattern": ["a", "b"]}, "pattern"),
        ("grep", {"-i": True}, "'-i'"),
        ("glob", {"pattern": "*.md,!a.md"}, "pattern"),
        ("find_file", {"root": ".", "pattern": "*.pdf,*.doc"}, "one name"),
    ],
)
def test_what_is_ambiguous_is_refused_by_name(tool, arguments, named):
    with pytest.raises(UsageError, match=named):
        params(tool, **{"pattern": "x"} | arguments)


def test_a_schema_has_one_type_for_each_argument_and_no_default_context():
    for tool in TOOLS.values():
        assert all(type(field["type"]) is str for field in tool.schema()["properties"].values())
    assert "default" not in TOOLS["grep"].schema()["properties"]["context"]


@pytest.mark.parametrize(
    ("exclude", "gone"),
    [
        ("*.md,*.ts", {"a.md", "a.ts", "app/b.md"}),
        ("{**/*.Tests/**,*.Designer.cs}", {"app/A.Tests/t.cs", "app/F.Designer.cs"}),
        ("!{app/F.cs,*.{md,ts}}", {"app/F.cs", "a.md", "a.ts", "app/b.md"}),
        ("{app,lib}/{F,G}.cs", {"app/F.cs"}),
        (["./*.md", "A.Tests/"], {"a.md", "app/A.Tests/t.cs"}),
        ("a[,]b.txt", {"a,b.txt"}),
    ],
)
def test_each_excluded_glob_applies_as_it_would_alone(workspace, exclude, gone):
    assert {file.path for file in workspace.grep("x", exclude=exclude).files} == {*FILES} - gone


def test_the_library_keeps_ripgreps_meaning_of_a_comma_in_include(workspace):
    assert [file.path for file in workspace.grep("x", include="a,b.txt").files] == ["a,b.txt"]


def test_each_of_a_globs_patterns_applies_as_it_would_alone(workspace):
    pattern = params("glob", pattern=["*.{md,ts}", "app/F.cs"])["pattern"]
    assert set(workspace.glob(pattern).paths) == {"a.md", "a.ts", "app/b.md", "app/F.cs"}


def test_a_name_with_a_comma_is_still_found(workspace):
    assert workspace.glob(params("glob", pattern="a,b.txt")["pattern"]).paths == ["a,b.txt"]
    include = params("grep", pattern="x", include="a,b.txt")["include"]
    assert [file.path for file in workspace.grep("x", include=include).files] == ["a,b.txt"]
