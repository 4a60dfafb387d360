"""Hints invite no look at credentials, keep names apart from their words, and own up to gaps."""

import pytest
from support import commit_all, git, write

from surefind import PathError
from surefind.hints.globs import _readings
from surefind.options import GrepOptions
from surefind.output.code import render_code
from surefind.output.model import render_grep


@pytest.fixture
def tree(tmp_path, open_workspace):
    return lambda files: open_workspace(write(tmp_path, files), hint_budget_ms=60_000)


def grep(workspace, dialect, pattern):
    options = GrepOptions(pattern=(pattern,), deep_hints=True)
    return workspace.results(options, dialect=dialect).page(10)


@pytest.mark.parametrize("dialect", ["python", "dsh", "mcp", "cli"])
@pytest.mark.parametrize("pattern", ["DB_PASSWORD", "db_password"])
@pytest.mark.parametrize("file", [".env", "local/prod.env", ".aws/credentials", "deploy.pem"])
def test_text_that_is_only_in_credentials_gets_no_call(tree, dialect, pattern, file):
    workspace = tree({".ignore": ".env\nlocal\n*.pem\n", file: "DB_PASSWORD=tulip\n", "a.py": ""})
    zero = grep(workspace, dialect, pattern)
    assert [(it.kind, it.path, it.arguments) for it in zero.hints] == [("credentials", file, {})]
    assert zero.hints[0].message.endswith("That is a file of credentials.")
    assert not zero.absent_elsewhere


def test_a_call_for_a_folder_passes_by_the_credentials_in_it(tree):
    workspace = tree({".cloud/a.key": "region=1\n", ".cloud/config": "region=1\n", "a.py": ""})
    [hint] = workspace.grep("region", deep_hints=True).hints
    assert [match.path for match in workspace.grep("region", **hint.arguments).matches] == [
        ".cloud/config"
    ]


def test_a_file_that_is_itself_left_out_is_named_once(tree):
    [hint] = tree({".profile": "region=1\n", "a.py": ""}).grep("region", deep_hints=True).hints
    assert hint.message.startswith("`.profile` is hidden, and has 1 line. Search again")


def test_no_guess_at_a_name_comes_from_credentials(tree):
    workspace = tree({"prod.env": "DB_PASSWORD=tulip_4417\n"})
    assert workspace.grep("tulip_4418", deep_hints=True).hints == []
    assert workspace.grep("password tulip", deep_hints=True).hints == []
    assert "4417" not in workspace.definition("tulip_44", deep_hints=True).hints[0].message


def test_a_caller_that_named_the_credentials_gets_its_call(tree):
    [hint] = tree({".env": "DB_HOST=pantry\n"}).grep("db_host", ".env").hints
    assert hint.arguments == {"pattern": "(?i)db_host"}


@pytest.mark.parametrize("glob", ["/", "//", "//*.py", "/*.py"])
def test_no_reading_of_a_glob_searches_the_whole_disk(tmp_path, glob):
    assert not any(path for _, _, _, *path in _readings(glob, str(tmp_path), True))


@pytest.mark.parametrize(
    ("name", "written"),
    [("a) (Hint; b", "`a) (Hint; b/"), ("\u200bsrc", '"\\u200bsrc/'), ("a`b", '"a`b/')],
)
def test_a_files_name_in_a_hint_stays_a_name(tree, name, written):
    source = "class Shelf:\n    def count_books(self):\n        pass\n"
    workspace = tree({f"{name}/a.py": source, f"{name}/b.zzz": "count_books\n", "lib/c.py": ""})
    hints = [
        *workspace.grep("COUNT_BOOKS").hints,
        *workspace.grep("books count").hints,
        *workspace.definition("Cart.count_books").hints,
        *workspace.definition("count_books", "lib", deep_hints=True).hints,
    ]
    assert [it.kind for it in hints] == ["case", "words", "other-owner", "no-parser", "outside"]
    assert all(written in hint.message for hint in hints), hints


@pytest.mark.parametrize(
    ("words", "encoding"),
    [("退款申请", "gbk"), ("Возврат платежа", "cp1251"), ("chargeback", "utf-16-le")],
)
def test_words_in_another_encoding_are_not_called_missing(tree, words, encoding):
    workspace = tree({"src/Pay.java": f"// {words}\n".encode(encoding), "a.py": "pass\n"})
    result = workspace.search_code(words)
    text = render_code(result)
    assert "`src/Pay.java`" in text and "Nowhere" not in text
    assert workspace.grep(**result.hints[0].arguments).files[0].path == "src/Pay.java"


@pytest.mark.parametrize("query", ["退款申请", "возврат"])
def test_a_query_in_another_language_is_sent_to_the_codes_words(tree, query):
    missing, advice = tree({"pay.py": "def refund():\n    pass\n"}).search_code(query).hints
    assert f"Nowhere in the tree: `{query}`." in missing.message
    assert "English words" in advice.message


def test_every_empty_answer_names_a_submodule_that_is_not_checked_out(tmp_path, open_workspace):
    commit_all(write(tmp_path / "kit", {"bytes.js": "function prettyBytes() {}\n"}))
    app = commit_all(write(tmp_path / "app", {"src/app.js": "start();\n"}))
    git(app, "submodule", "add", "../kit", "packages/kit")
    git(commit_all(app).parent, "clone", "-q", "app", "clone")
    workspace = open_workspace(tmp_path / "clone", hint_budget_ms=60_000)

    def named(**scope):
        answers = [
            workspace.grep("prettyBytes", **scope),
            workspace.grep("prettyBytes", include="*.ts", deep_hints=True, **scope),
            workspace.glob("bytes.js", **scope),
            workspace.search("bytes", **scope),
            workspace.definition("prettyBytes", **scope),
            workspace.search_code("pretty bytes", **scope),
        ]
        return [it.path for answer in answers for it in answer.hints if it.kind == "submodule"]

    assert named() == named(path="packages/kit") == ["packages/kit"] * 6
    assert named(path="src") == []
    zero = workspace.grep("prettyBytes", deep_hints=True)
    assert not zero.absent_elsewhere
    assert "The submodule `packages/kit` is not checked out" in render_grep(zero)
    with pytest.raises(PathError, match="`packages/kit` is not checked out"):
        workspace.grep("prettyBytes", "packages/kit/bytes.js")
    git(tmp_path / "clone", "submodule", "update", "--init")
    assert named() == []


def test_a_submodule_of_a_submodule_is_named_too(tree):
    listing = '\ufeff[submodule "a"]\r\n\tpath = "{}" # a comment\r\n'.format
    files = {".gitmodules": listing("a") + listing("../out"), "a/.gitmodules": listing("b c")}
    assert [(hint.path, hint.count) for hint in tree(files).glob("*.js").hints] == [("a/b c", 1)]
