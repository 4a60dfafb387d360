"""The source that a model's grep shows beside its matches."""

import re

import pytest
from support import write
from support.answers import ask

from surefind.answer.plan import Plan
from surefind.options import GrepOptions
from surefind.output.model import render_grep
from surefind.search.relevance.matches import branches_of

CONFIG = """\
RETRY_LIMIT = 3


# Reads the settings.
def load_config(path):
    for attempt in range(RETRY_LIMIT):
        text = read(path)
    return text
"""


@pytest.fixture
def answer(tmp_path, open_workspace):
    def answer(files, pattern, max_excerpt_bytes=5000, **arguments):
        settings = {"frecency": False, "max_excerpt_bytes": max_excerpt_bytes}
        workspace = open_workspace(write(tmp_path, files), **settings)
        result, text = ask(workspace, "grep", pattern=pattern, **arguments)
        for block in text.split("\n\n"):
            numbers = re.findall(r"^(?:Line )?(\d+)(?:-| \[def\]|:)", block, re.MULTILINE)
            assert list(map(int, numbers)) == sorted(set(map(int, numbers)))
        assert text.count("\nLine ") == len(result.matches)
        return text

    return answer


def filler(lines, indent="    "):
    return "".join(f"{indent}step_{n} = work({n})\n" for n in range(lines))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_function_comes_whole_with_its_comment_and_constants(answer, encoding, ending):
    saved = CONFIG.rstrip().replace("\n", ending).encode(encoding)
    assert answer({"a.py": saved}, r"read\(path") == (
        "Found 1 match\n\na.py\n1- RETRY_LIMIT = 3\n2-\n3-\n"
        "In load_config 5-8\n4- # Reads the settings.\n"
        "5- def load_config(path):\n6-     for attempt in range(RETRY_LIMIT):\n"
        "Line 7:         text = read(path)\n8-     return text"
    )


def test_a_helper_brings_its_own_constants(answer):
    far = "\nprint(1)" * 100 + "\n\n"
    helper = "SIZES = {1: 2}\n\n\ndef size_of(n):\n    return SIZES.get(n)\n"
    code = f"{helper}{far}def f():\n    hit(size_of(1))\n"
    assert "a.py\n1- SIZES = {1: 2}\nIn size_of 4-5\n" in answer({"a.py": code}, "hit.size")


def test_the_named_definition_is_served_before_a_denser_one(answer):
    dense = "def setup():\n" + "    load_config(timeout)\n" * 3 + filler(8)
    text = answer({"a.py": dense, "z.py": CONFIG}, "load_config|timeout", max_excerpt_bytes=260)
    assert "8-     return text" in text and "step_7" not in text


def test_a_rare_branch_is_served_before_a_common_one(answer):
    common = "".join(f"def f{n}():\n    log(1)\n{filler(5)}" for n in range(9))
    rare = "def g():\n    explode(1)\n" + filler(4) + "    return 42\n"
    text = answer({"a.py": common, "z.py": rare}, "log.1|explode.1", max_excerpt_bytes=300)
    assert "return 42" in text


def test_a_long_function_gives_the_block_and_counts_the_rest(answer):
    block = (
        "    if size > limit:\n"
        + filler(5, "        ")
        + "        fail(\n            size,\n        )\n"
    )
    text = answer({"a.py": f"def run():\n{filler(300)}{block}{filler(300)}"}, "fail.$", 500)
    assert "In run 1-610\n1- def run():\n… " in text and "\n302-     if size > limit:\n" in text
    assert "Line 308:         fail(\n309-             size,\n310-         )\n" in text
    rows = len(re.findall(r"^(Line )?\d+[-:]", text, re.MULTILINE))
    assert rows + sum(map(int, re.findall(r"… (\d+) more", text))) == 610


def test_a_name_with_many_callers_gives_its_source_and_their_statements(answer):
    callers = "".join(
        f"def f{n}():\n    load_config(\n        {n},\n    )\n{filler(3)}" for n in range(5)
    )
    text = answer({"a.py": callers, "b.py": CONFIG}, "load_config")
    assert all(
        f"load_config(\n{7 * n + 3}-         {n},\n{7 * n + 4}-     )" in text for n in range(5)
    )
    assert "8-     return text" in text


def test_each_branch_is_told_where_it_is_defined(answer):
    saves = {f"m{n:02}.py": "def save():\n    pass\n" for n in range(32)}
    lines = answer({"a.py": CONFIG, **saves}, r"def (load_config|save)\(|other").split("\n")
    assert lines[1] == "Defined at a.py:5-8 (function load_config)"
    assert lines[2].startswith("Defined at m00.py:1-2") and lines[2].endswith("; 3 of 32")


def test_a_match_past_the_page_is_never_shown_as_context(answer):
    text = answer({"a.py": "def f():\n    hit(1)\n    hit(2)\n"}, "hit.", limit=1)
    assert "hit(1)" in text and "hit(2)" not in text


def test_a_match_past_max_count_is_a_match_row(tmp_path, open_workspace):
    workspace = open_workspace(write(tmp_path, {"a.txt": "hit\nhay\nhit\n"}))
    result = workspace.grep("hit", max_count=1, context=2, symbols=True, excerpts=True)
    assert render_grep(result).endswith("Line 1: hit\n2- hay\nLine 3: hit")


def test_a_budget_of_nothing_gives_the_matches_alone(answer):
    assert "\n8-" not in answer({"a.py": CONFIG}, "load_config", max_excerpt_bytes=0)


def test_excerpts_give_way_to_the_size_before_matches_do(tmp_path, open_workspace):
    code = "".join(f"def f{n}():\n    hit()\n{filler(20)}" for n in range(5))
    workspace = open_workspace(write(tmp_path, {"a.py": code}))
    result, text = ask(workspace, "grep", 2000, pattern="hit..")
    assert (text.count("\nLine "), result.next_cursor) == (5, None)
    assert 0 < text.count("step_19") < 5
    assert ask(workspace, "grep", 30_000, pattern="hit..")[1].count("step_19") == 5


@pytest.mark.parametrize(
    ("pattern", "names"),
    [
        (r"\bload\b|save\(|x.*y", ["load", "save", None]),
        (r"(?i)(load|save)_all", ["load_all", "save_all"]),
        (r"def\s+load|class Model|MAX_SIZE\s*=", ["load", "Model", "MAX_SIZE"]),
        (r"func \(.*\) Close\(", ["Close"]),
        (r"a[|]b|c\|d", [None, None]),
        ("colou?r|retr(y|ies)+", [None, None, None]),
        ("failed to load", [None]),
    ],
)
def test_the_names_that_a_patterns_branches_ask_for(pattern, names):
    assert [branch.name for branch in branches_of(GrepOptions(pattern=(pattern,)))] == names


def test_exclude_and_skip_tests(tmp_path, open_workspace):
    names = ("a.ts", "a.gen.ts", "a.test.ts", "tests/notes.md", "docs/b.ts")
    workspace = open_workspace(write(tmp_path, dict.fromkeys(names, "hit\nhit\n")))
    result = workspace.grep("hit", exclude=["*.gen.ts", "docs"], skip_tests=True)
    assert ([file.path for file in result.files], result.skipped_tests) == (["a.ts"], 4)
    _, text = ask(workspace, "grep", pattern="hit", path="tests", skipTests=True)
    assert "(Skipped 2 matches in tests.)" in text and "without skipTests" in text
    _, text = ask(workspace, "grep", pattern="hit", exclude="*")
    assert text.startswith("No matches found") and "without exclude" in text


def test_an_empty_choice_in_a_glob_is_pointed_out(tmp_path, open_workspace):
    workspace = open_workspace(write(tmp_path, {"pkg/a": "hit", "pkg-jsonl/a": "hit"}))
    result = workspace.grep("hit", include="pkg{,-jsonl}/**")
    assert [file.path for file in result.files] == ["pkg-jsonl/a"]
    assert "empty choice" in result.warnings[0]
    assert "empty choice" in workspace.glob("pkg{-jsonl,}/*").warnings[0]
    assert workspace.grep("hit", include="{pkg,pkg-jsonl}/**").warnings == []


@pytest.mark.parametrize(
    "user",
    [
        "def f(\n    size,\n):\n    hit(size(), LIMIT)\n",
        "@route('/f')\ndef f(size):\n    hit(size(), LIMIT)\n",
        "def f():\n    size: Maker = make()\n    hit(size(), LIMIT)\n",
        "def f():\n    other, size = pair()\n    hit(size(), LIMIT)\n",
        "def f():\n    for size in sizes:\n        hit(size(), LIMIT)\n",
        "def f(box):\n    hit(box.size(), close(), LIMIT)\n",
    ],
)
def test_what_only_has_a_helpers_name_is_not_shown(answer, user):
    unused = "def size():\n    return 77\nclass Door:\n    def close(self):\n        return 77\n"
    text = answer({"a.py": f"LIMIT = 3\n{unused}{filler(60, '')}{user}"}, r"hit\(")
    assert "1- LIMIT = 3" in text and "return 77" not in text


@pytest.mark.parametrize("count", [1, 5, 6, 12])
def test_the_first_of_equally_good_places_has_its_source(answer, count):
    body = f"def run():\n{filler(100)}    hit()\n{filler(100)}"
    text = answer({f"m{n}.py": body for n in range(count)}, r"hit\(")
    assert "Line 102:     hit()\n103-     step_0" in text and "step_20 " in text


def test_a_function_is_whole_wherever_its_match_is(answer):
    code = f"{filler(300, '')}def run():\n{filler(120)}    hit()\n"
    assert "more line" not in answer({"a.py": code}, r"hit\(")


def test_a_use_under_the_name_of_a_secret_is_listed_without_its_text(tmp_path, open_workspace):
    files = {"a.py": 'def salted(): ...\npassword = \\\n    "tern-8841-harbour" + salted()\n'}
    result, text = ask(open_workspace(write(tmp_path, files)), "definition", name="salted")
    assert "Line 3: (left out" in text and "harbour" not in text + str(result.to_dict())


def test_the_planner_keeps_no_lines_of_a_file_that_is_too_large_to_show(answer, monkeypatch):
    noted = []
    monkeypatch.setattr(Plan, "has_listed", lambda _, document, lines: noted.append(document.path))
    answer({"a.log": "ok\n" * 1_000_000 + "zork\n", "b.py": "def f():\n    zork()\n"}, "zork")
    assert noted == ["b.py"]
