"""What the planner must show, and what it must not."""

import re

import pytest
from support import write
from support.answers import ask

SECRET = "made-up-4417"


@pytest.fixture
def answer(tmp_path, open_workspace):
    def answer(files, tool, max_bytes=40_000, **arguments):
        workspace = open_workspace(write(tmp_path, files), frecency=False)
        result, text = ask(workspace, tool, max_bytes, **arguments)
        assert "Cut to fit" not in text
        assert SECRET in text or SECRET not in str(result.to_dict())
        return text

    return answer


def steps(count, line="    step_{} = work();\n"):
    return "".join(map(line.format, range(count)))


def numbers(text):
    return [int(n) for n in re.findall(r"^(?:Line )?(\d+)(?:-(?: |$)| \[def\]|:)", text, re.M)]


BESIDE_A_SECRET = {
    "deploy/prod.env": f"DB_HOST=pantry\nANYTHING={SECRET}\n",
    "application.yml": f"db:\n  DB_HOST: pantry\n  password: {SECRET}\n  port: 5432\n",
    "settings.py": f'DB_HOST = "pantry"\nDB_PASSWORD = "{SECRET}"\nDB_PORT = 5432\n',
    "Db.java": f'class Db {{\n  String DB_HOST = "pantry";\n  String apiKey = "{SECRET}";\n}}\n',
}


@pytest.mark.parametrize("name", BESIDE_A_SECRET)
@pytest.mark.parametrize("tool", ["grep", "search_code", "definition"])
def test_a_secret_beside_a_match_is_left_out_and_that_is_said(answer, name, tool):
    content = BESIDE_A_SECRET[name]
    line = content[: content.index("DB_HOST")].count("\n") + 1
    arguments = {
        "grep": {"pattern": "DB_HOST"},
        "search_code": {"query": "db host pantry"},
        "definition": {"name": f"./{name}:{line}"},
    }
    text = answer({name: content}, tool, **arguments[tool])
    assert name in text and SECRET not in text
    assert tool != "grep" or ("pantry" in text and "may hold a secret" in text)


def test_a_match_and_a_given_context_are_ripgreps_even_if_secret(answer):
    files = {"settings.py": BESIDE_A_SECRET["settings.py"]}
    assert f'Line 2: DB_PASSWORD = "{SECRET}"' in answer(files, "grep", pattern="PASSWORD")
    assert f'2- DB_PASSWORD = "{SECRET}"' in answer(files, "grep", pattern="HOST", context=1)


def test_no_secret_is_said_to_be_left_out_where_nothing_is(answer):
    text = answer({"secrets.yml": f"password: {SECRET}\nport: 1\n"}, "definition", name="port")
    assert "port: 1" in text and SECRET not in text and "may hold a secret" not in text


def test_a_key_shows_its_own_secret_but_not_those_under_it(answer):
    files = {"application.yml": BESIDE_A_SECRET["application.yml"]}
    assert SECRET in answer(files, "definition", name="db.password")
    text = answer(files, "definition", name="db")
    assert "2-   DB_HOST: pantry\n… 1 more line\n4-   port: 5432" in text and SECRET not in text


def test_a_secret_is_no_helper_and_ordinary_code_stays(answer):
    body = "def connect(tokens):\n    token = next(tokens)\n    return login(token, DB_PASSWORD)\n"
    files = {"settings.py": f'DB_PASSWORD = "{SECRET}"\n\n\n{body}'}
    for tool, arguments in [("definition", {"name": "connect"}), ("grep", {"pattern": "login"})]:
        text = answer(files, tool, **arguments)
        assert SECRET not in text and "token = next(tokens)" in text and "settings.py:1" in text


@pytest.mark.parametrize(
    "place", ["/srv/app/.env:1", 'File "/srv/app/src/local_settings.py", line 1, in <module>']
)
def test_only_a_default_greps_file_stands_in_for_another_machines(answer, place):
    files = {".ignore": "local_settings.py\n", ".env": SECRET, "src/local_settings.py": SECRET}
    text = answer(files, "definition", name=place)
    assert SECRET not in text and "No file is named" in text


@pytest.mark.parametrize(("context", "rows"), [(0, [5]), (1, [4, 5, 6])])
def test_a_context_means_that_much_and_no_more(answer, context, rows):
    code = "LIMIT = 3\n\ndef f():\n    a = 1\n    hit(LIMIT,\n        a)\n    return a\n"
    assert numbers(answer({"a.py": code}, "grep", pattern="hit.", context=context)) == rows


LEAD_INS = {
    "a.js": ("try {\n  hit();\n} catch (error) {\n  warn(error);\n  giveUp();\n}\n", "giveUp"),
    "a.go": ("err := hit()\nif err != nil {\n\twarn(err)\n\treturn giveUp()\n}\n", "giveUp"),
    "a.rs": ("match hit() {\n  A => 1,\n  B => 2,\n  C => give_up(),\n}\n", "give_up"),
    "a.ts": ("// The hit limits.\nconst LOW = 1;\nconst HIGH = giveUp;\n", "giveUp"),
}
HEADS = {"a.go": "func f{}() {{\n", "a.rs": "fn f{}() {{\n"}


@pytest.mark.parametrize("name", LEAD_INS)
def test_what_each_match_leads_into_comes_before_what_did_not_match(answer, name):
    lead_in, last_word = LEAD_INS[name]
    head, filler = HEADS.get(name, "function f{}() {{\n"), steps(150)
    code = "".join(f"{head.format(n)}{filler}{lead_in}{filler}}}\n" for n in range(5))
    assert answer({name: code}, "grep", pattern=r"hit\W").count(last_word) == 5


def test_a_few_places_are_shown_whole_and_many_get_little(answer):
    def files(count):
        body = steps(20, "    step_{} = work()\n")
        return {"a.py": "".join(f"def f{n}():\n{body}    hit()\n{body}" for n in range(count))}

    assert numbers(answer(files(2), "grep", pattern=r"hit\(")) == list(range(1, 85))
    assert len(numbers(answer(files(60), "grep", pattern=r"hit\("))) < 60 + 20


def test_many_places_side_by_side_are_shown_together(answer):
    rules = steps(13, ".card-{} {{\n  color: red;\n}}\n")
    text = answer({"a.css": "\n" * 100 + rules}, "grep", pattern="card-")
    assert numbers(text) == list(range(101, 140))


def test_a_match_in_an_import_comes_with_the_other_imports(answer):
    text = answer({"a.py": "import json\nimport os\nimport sys\n"}, "grep", pattern="import os")
    assert numbers(text) == [1, 2, 3]


def test_a_search_by_words_prints_no_line_twice(answer):
    code = (
        "func Write(s string) {\n\twriteString(s)\n}\n\nfunc writeString(s string) {\n\tput(s)\n}\n"
    )
    rows = numbers(answer({"a.go": f"package a\n\n{code}"}, "search_code", query="WriteString"))
    assert sorted(rows) == sorted({*rows, 3, 4, 7, 8})


def test_the_best_of_weak_hits_keeps_its_source(answer):
    files = {"a.py": "def upload(file):\n    send(file)\n    return True\n"}
    text = answer(files, "search_code", query="upload quarantine zeppelin")
    assert "weak hit" in text and "3-     return True" in text


def test_many_names_in_a_small_text_get_source_and_no_counts(answer):
    names = [f"handler_{n}" for n in range(50)]
    code = "".join(f"def {name}():\n    return 1\n" for name in names)
    files = {"a.py": code, "b.py": "from a import *\n" + "".join(f"{it}()\n" for it in names)}
    text = answer(files, "definition", 2000, name="|".join(names))
    shown = len(re.findall(r"^\d+- def handler_", text, re.M))
    assert shown >= 15 and text.startswith(f"Found {shown} of 50 definitions")
    assert "b.py" not in text and "did not fit" in text


def test_a_large_context_gives_way_to_its_match(answer):
    filler = steps(100, "a line of plain text that is rather long, number {}\n")
    text = answer(
        {"a.txt": f"{filler}needle\n{filler}"}, "grep", 2000, pattern="needle", context=99
    )
    assert "\nLine 101: needle\n" in text and "of context on each side fit" in text


@pytest.mark.parametrize("max_bytes", range(2000, 5000, 370))
def test_every_tools_text_fits_with_nothing_cut(answer, max_bytes):
    body = steps(40, "    résumé_{} = work(LIMIT)\n")
    files = {f"m{n}.py": f"LIMIT = 3\n\n# Uploads.\ndef upload():\n{body}" for n in range(6)}
    assert answer(files, "grep", max_bytes, pattern="def upload").startswith("Found 6 matches")
    assert answer(files, "definition", max_bytes, name="upload|m1.py:9").startswith("Found ")
    assert answer(files, "search_code", max_bytes, query="upload work").startswith("Found ")


def test_source_comes_before_a_minified_bundle(answer):
    bundle = steps(400, "function f{}(a){{return a}};") + "function parseDate(s){return s}\n"
    files = {"static/app.js": bundle, "web/src/lib/time/dates.js": "function parseDate(t) {\n}\n"}
    text = answer(files, "definition", name="parseDate", limit=1)
    assert text.startswith("Found 1 of 2 definitions\n\nweb/src/lib/time/dates.js")


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("grep", {"pattern": "send"}),
        ("definition", {"name": "refund"}),
        ("search_code", {"query": "refund"}),
    ],
)
def test_source_in_a_legacy_encoding_comes_with_a_note(answer, tool, arguments):
    code = "def refund():\n    send()\n    return '退款申请'\n"
    assert "not UTF-8 in a.py" in answer({"a.py": code.encode("gbk")}, tool, **arguments)
    assert "not UTF-8" not in answer({"a.py": code.replace("退", "\ufffd")}, tool, **arguments)


def test_a_window_that_starts_inside_a_secret_block_leaves_it_out(answer):
    block = f"  {SECRET}\n" * 40
    text = answer({"a.yml": f"password: |\n{block}hosts:\n  - pantry\n"}, "grep", pattern="pantry")
    assert "42- hosts:" in text and SECRET not in text


@pytest.mark.parametrize("length", [90, 300])
def test_each_line_that_is_asked_for_is_shown_with_its_neighbours(answer, length):
    code = "def run():\n" + steps(length, "    step_{} = work(with_some, arguments)\n")
    files = {"a.py": code, "b.py": code}
    text = answer(files, "definition", 2000, name="a.py:50|a.py:80|b.py:65")
    assert {50, 51, 80, 81, 65, 66} <= set(numbers(text))


def test_names_that_are_missing_do_not_crowd_out_one_that_is_found(answer):
    names = [f"absent{n}" for n in range(50)]
    text = answer({"a.py": "def run():\n    go()\n"}, "definition", 2000, name=[*names, "run"])
    assert "2-     go()" in text and all(name in text for name in names)


def test_a_definition_inside_one_above_says_where_its_source_is(answer):
    code = "class Box:\n    def shut(self):\n        pass\n"
    text = answer({"a.py": code}, "definition", name="Box|shut")
    assert "a.py:2-3 (method Box.shut)\n(Its source is above.)" in text


@pytest.mark.parametrize(
    "literal",
    ['"""\n{0}\n{0}\n{0}\n"""', '(\n    "{0}"\n    "{0}"\n    "{0}"\n)', '"{0}" +\n    "{0}";'],
)
def test_a_secret_of_several_lines_is_left_out_whole(answer, literal):
    code = f"API_TOKEN = {literal.format(SECRET)}\nPORT = 80\nconnect(pantry)\n"
    text = answer({"a.py": code}, "grep", pattern="pantry")
    assert SECRET not in text and "PORT = 80" in text and "may hold a secret" in text


def test_a_range_as_a_title_gives_it_is_a_place(answer):
    text = answer({"a.py": "def run():\n    go()\n"}, "definition", name="a.py:1-2")
    assert text.startswith("Found 1 definition\n\na.py:1-2 (function run)")


def test_the_hints_of_many_names_leave_room_for_source(answer):
    names = [f"outside_{n}" for n in range(20)]
    files = {"a.py": "def run():\n" + steps(20, "    outside_{}()\n")}
    text = answer(files, "definition", 2000, name=[*names, "run"])
    assert "21-     outside_19()" in text and "(Hint: `outside_0`" in text


@pytest.mark.parametrize("name", BESIDE_A_SECRET)
def test_automatic_context_has_no_secret(tmp_path, open_workspace, name):
    workspace = open_workspace(write(tmp_path, {name: BESIDE_A_SECRET[name]}))
    result = workspace.grep("DB_HOST", auto_context=True)
    assert SECRET not in str(result.to_dict()) and "may hold a secret" in result.warnings[0]
    assert name.endswith(".env") or len(result.matches[0].after) == 1


def test_automatic_context_has_no_secret_that_the_match_names(tmp_path, open_workspace):
    workspace = open_workspace(write(tmp_path, {"a.yml": f"password: |\n  {SECRET}\nport: 5432\n"}))
    result = workspace.grep("password", auto_context=True)
    assert [each.line for each in result.matches[0].after] == ["port: 5432"]
    assert "may hold a secret" in result.warnings[0]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.yml", "password: |\n" + f"  {SECRET}\n" * 40 + "port: 1\npantry: 2\n"),
        ("a.py", 'TOKEN = """\n' + f"{SECRET}\n" * 6 + '"""\npantry = 2\n'),
        ("b.yml", "password: | # pantry\n" + f"  {SECRET}\n" * 5 + "port: 1\npantry: 2\n"),
    ],
    ids=["block", "literal", "between matches"],
)
def test_automatic_context_has_no_secret_named_above_it(tmp_path, open_workspace, name, text):
    result = open_workspace(write(tmp_path, {name: text})).grep("pantry", auto_context=True)
    assert SECRET not in str(result.to_dict()) and "may hold a secret" in result.warnings[0]
    assert [each.line for each in result.matches[-1].before] == text.splitlines()[-2:-1]


def test_a_long_function_that_is_found_by_its_name_has_more_than_its_signature(answer):
    code = "def rotate_logs():\n" + steps(300, "    step_{} = work()\n")
    assert numbers(answer({"a.py": code}, "search_code", query="rotate logs"))[:50] == [
        *range(1, 51)
    ]
