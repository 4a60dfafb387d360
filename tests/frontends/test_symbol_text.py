"""What a model and a person read of symbols."""

import json

import pytest
from support import write
from support.service import stdio_peer, stops_its_service, surefind  # noqa: F401

from surefind.output.model import render_grep

MODEL = """\
LIMIT = 3


class Model:
    def save(self):
        self.check()
        return self.check()

    def check(self):
        return LIMIT
"""


@pytest.fixture
def tree(tmp_path):
    return write(
        tmp_path, {"model.py": MODEL, "a_user.py": "def use(m):\n" + "    m.check()\n" * 2}
    )


def model_text(tree, pattern, **params):
    with stdio_peer(frecency=False) as peer:
        preset = {"symbols": True, "autoContext": True, "text": True}
        return peer.call("grep", cwd=str(tree), pattern=pattern, **preset, **params)["text"]


def test_matches_are_grouped_under_their_symbol_below_the_definitions_place(tree):
    assert model_text(tree, "check") == (
        "Found 5 matches\n"
        "Defined at model.py:9-10 (method Model.check)\n\n"
        "a_user.py\nIn use 1-3\nLine 2:     m.check()\nLine 3:     m.check()\n\n"
        "model.py\nIn Model.save 5-7\nLine 6:         self.check()\n"
        "Line 7:         return self.check()\n"
        "In Model.check 9-10\nLine 9 [def]:     def check(self):"
    )


def test_the_definition_is_named_even_if_it_is_not_on_the_page(tree):
    text = model_text(tree, r"\bcheck\b", limit=1)
    assert text.startswith("Found 1 of 5 matches\nDefined at model.py:9-10 ")
    assert "Line 9" not in text and "Defined at" not in model_text(tree, r"check.*m")


def test_three_matches_or_fewer_come_with_context_once(tree):
    rows = model_text(tree, r"self\.check").split("\n")[3:]
    starts = [row.removeprefix("Line ").removeprefix("In ").split(" ")[0] for row in rows]
    assert starts == "3- 4- Model.save 5- 6: 7: 8- 9- 10-".split()  # noqa: SIM905


def test_a_heading_stands_above_the_context_that_is_its_own(tmp_path, open_workspace):
    write(tmp_path, {"a.go": "func A() {\n\tmark()\n}\nfunc B() {\n\tfoo()\n\tmark()\n}\n"})
    result = open_workspace(tmp_path).grep("mark", symbols=True, auto_context=True)
    assert "3- }\nIn B 4-7\n4- func B() {" in render_grep(result)


def test_a_pipe_gets_symbols_only_if_it_asks(tree):
    plain = surefind("grep", "return LIMIT", cwd=tree).stdout
    assert plain == "model.py:10:        return LIMIT\n"
    asked = surefind("grep", "return LIMIT", "--symbols", cwd=tree).stdout
    assert asked == f"model.py=9-10=method Model.check\n{plain}"
    write(tree, {"a.js": "function f() {\n  hit();\n}\nget(() => {\n  hit();\n});\n"})
    rows = surefind("grep", "hit", "a.js", "-H", "--symbols", cwd=tree).stdout.splitlines()
    assert rows == ["a.js=1-3=function f", "a.js:2:  hit();", "--", "a.js:5:  hit();"]


def test_the_def_and_outline_commands(tree):
    done = surefind("def", "Model.check", cwd=tree)
    assert done.stdout == "model.py:9-10: method Model.check\n" + "".join(
        MODEL.splitlines(True)[8:]
    )
    assert surefind("def", "check", "a_user.py", cwd=tree).returncode == 1
    assert json.loads(surefind("def", "save", "--json", cwd=tree).stdout)["total"] == 1
    assert surefind("outline", "model.py", cwd=tree).stdout == (
        "1-1 constant LIMIT\n4-10 class Model\n  5-7 method save\n  9-10 method check\n"
    )
    write(tree, {"a.zig": "fn load() {}\n", "empty.py": ""})
    assert surefind("outline", "empty.py", cwd=tree).returncode == 1
    for path, cause in [("a.zig", "no outline"), ("modle.py", "model.py")]:
        done = surefind("outline", path, cwd=tree)
        assert (done.returncode, done.stdout) == (2, "") and cause in done.stderr, done
