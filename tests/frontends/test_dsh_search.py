"""The plugin's answers inside the real dsh, beside the built-ins' answers to the same calls."""

import json
import os
import re
from pathlib import Path

import pytest
from support import UNPRIVILEGED, WINDOWS, commit_all, denied, native, write
from support.dsh import Dsh, call, installed_home, plugin_row
from support.service import stdio_peer

FILES = {
    ".gitignore": "*.log\nbuild/\n",
    "a.py": "x = needle\n",
    "deep/h/x.md": "needle one\nneedle two\n",
    "deep/crlf.txt": "needle at the end\r\n",
    "deep/文档 é/説明.md": "\ufeffneedle 🙂\n",
    "-dash.txt": "needle\n",
    ".hidden.py": "needle\n",
    "run.log": "needle\n",
    "build/out.js": "needle\n",
    "long.txt": "needle " + "é" * 3000 + "\n",
    "many/rows.txt": "".join(f"row {n}\n" for n in range(300)),
    **{f"wide/{group}/{n:03}.dat": "" for group in "abc" for n in range(50)},
}


def make_tree(root):
    write(root, FILES)
    if not WINDOWS:
        (root / "link").symlink_to("deep")
    for age, name in enumerate(FILES):
        os.utime(root / name, (1e9 + age, 1e9 + age))
    return commit_all(root)


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    base = tmp_path_factory.mktemp("work")
    write(base, {"other/o.txt": "needle outside\n", "beside.txt": "needle\n"})
    os.utime(base / "beside.txt", (1e8, 1e8))
    return make_tree(base / "x")


@pytest.fixture(scope="module")
def start(tmp_path_factory, tree):
    def start(*rows, installed=True, cwd=tree, **env):
        home = tmp_path_factory.mktemp("dsh")
        env["SUREFIND_HINT_BUDGET_MS"] = "60000"  # so that a busy machine gives the same text
        return Dsh(installed_home(home) if installed else home, cwd, rows, env, UNPRIVILEGED)

    return start


@pytest.fixture(scope="module")
def builtin(start):
    with start(installed=False) as dsh:
        yield dsh


@pytest.fixture(scope="module")
def plugin(start):
    with start() as dsh:
        yield dsh


def answered(dsh, *steps):
    """Run the steps, of which surefind must answer every search, and return the last."""
    before = dsh.ripgrep_runs
    dsh.run(*steps)
    assert dsh.ripgrep_runs == before, dsh.log
    assert not steps[-1].is_error, steps[-1].text
    return steps[-1]


def both(plugin, builtin, tool, arguments, *first):
    theirs = call(tool, **arguments)
    builtin.run(*first, theirs)
    return answered(plugin, *first, call(tool, **arguments)), theirs


def by_file(made):
    """A grep's answer without the order of its files, which the built-in leaves to chance,
    and without the context that only the plugin gives to a few matches."""
    files = sorted(made.meta["files"], key=lambda file: file["path"])
    return sorted(re.sub(r"\n\d+-.*", "", made.text).split("\n\n")), made.meta | {"files": files}


def spill(made):
    return Path(re.search(r"stored at: (.+?\.txt)\. Use read", made.text)[1])


def unlocated(made):
    return made.text.replace(str(spill(made)), "FILE")


PATHS = [
    ".",
    "deep",
    "deep/",
    "./deep",
    "deep/../deep",
    "link",
    "./link/",
    "../other",
    "..",
    "build",
]
PATHS += ["{tree}", "{tree}/deep/", "{tree}/link", "{tree}/../other", "{tree}/..", "{base}"]
PATHS += ["a.py", "./a.py", "{tree}/a.py", "-dash.txt", "{base}/other/o.txt"]
LINKED = pytest.mark.unix("no symbolic links under Wine")
TYPED = pytest.mark.windows("Windows' own paths, attributes and consoles")
PATHS = [pytest.param(path, marks=[LINKED] * ("link" in path)) for path in PATHS]
PATHS += [pytest.param(path, marks=TYPED) for path in ("DEEP\\h", ".\\deep\\", "{tree}\\DEEP")]


@pytest.mark.parametrize("path", PATHS)
def test_paths_are_spelled_as_the_builtins_spell_them(plugin, builtin, tree, path):
    path = path.format(tree=tree, base=tree.parent)
    ours, theirs = both(plugin, builtin, "grep", {"pattern": "needle", "path": path})
    assert by_file(ours) == by_file(theirs)
    ours, theirs = both(plugin, builtin, "glob", {"pattern": "*.{md,py,js,txt}", "path": path})
    assert (ours.text, ours.meta) == (theirs.text, theirs.meta)


@pytest.mark.parametrize(
    "arguments",
    [
        {"pattern": "needle"},
        {"pattern": "^x = "},
        {"pattern": " one"},
        {"pattern": "needle", "include": "*.{py,log}"},
        {"pattern": "(?i)NEEDLE", "include": "deep/**"},
    ],
)
def test_grep_gives_the_builtins_text_and_card(plugin, builtin, arguments):
    ours, theirs = both(plugin, builtin, "grep", arguments)
    assert theirs.meta["total"] > 0
    assert by_file(ours) == by_file(theirs)


def test_the_parameters_are_the_builtins_and_the_descriptions_say_more(plugin, builtin):
    ours, theirs = plugin.run(), builtin.run()
    assert ours.keys() - theirs.keys() == {"find_file", "definition", "outline", "search_code"}
    added = {"grep": ["context", "ignoreCase", "exclude", "skipTests"], "glob": []}
    for name in ("grep", "glob"):
        for argument in added[name]:
            del ours[name]["input_schema"]["properties"][argument]
        assert ours[name]["input_schema"] == theirs[name]["input_schema"]
        assert ours[name]["description"].startswith(theirs[name]["description"] + " ")
        assert "closing note" in ours[name]["description"]


@pytest.mark.parametrize(
    ("tool", "arguments", "code"),
    [
        ("grep", {}, "INVALID_ARGS"),
        ("grep", {"pattern": 5}, "INVALID_ARGS"),
        ("grep", {"pattern": "a", "path": ["a.py"]}, "INVALID_ARGS"),
        ("grep", {"pattern": ""}, None),
        ("grep", {"pattern": "a", "path": " "}, None),
        ("glob", {"pattern": " "}, None),
        ("grep", {"pattern": "open("}, "SEARCH_INVALID_PATTERN"),
        ("grep", {"pattern": "(?<=a)b"}, "SEARCH_INVALID_PATTERN"),
        ("grep", {"pattern": "a", "include": "[a"}, "SEARCH_INVALID_PATTERN"),
        ("glob", {"pattern": "[a"}, "SEARCH_INVALID_PATTERN"),
        ("grep", {"pattern": r"a\nb"}, "SEARCH_FAILED"),
        ("grep", {"pattern": "a", "path": "nope"}, "SEARCH_FAILED"),
        ("grep", {"pattern": "a", "path": "~"}, "SEARCH_FAILED"),
        ("glob", {"pattern": "*", "path": "nope"}, "SEARCH_FAILED"),
    ],
)
def test_errors_have_the_builtins_words_and_codes(plugin, builtin, tool, arguments, code):
    ours, theirs = plugin.ask(tool, **arguments), builtin.ask(tool, **arguments)
    assert (ours.is_error, ours.code) == (theirs.is_error, theirs.code) == (True, code)
    assert ours.text.partition("\n(Hint: ")[0] == theirs.text


def test_a_mistyped_path_gets_the_nearest_one(plugin):
    hint = plugin.ask("grep", pattern="a", path="depe").text.splitlines()[-1]
    assert hint.startswith("(Hint: ") and "deep" in hint


def test_a_zero_is_the_builtins_with_a_hint_after_it(plugin, builtin):
    ours, theirs = both(plugin, builtin, "grep", {"pattern": r"one\|two"})
    assert ours.meta == theirs.meta
    assert ours.text.startswith(theirs.text + "\n\n(")
    assert "(Hint: " in ours.text and "one|two" in ours.text
    ours, theirs = both(plugin, builtin, "glob", {"pattern": "*.none"})
    assert (ours.text.splitlines()[0], ours.meta) == (theirs.text, theirs.meta)


@pytest.mark.parametrize(
    ("tool", "pattern", "total"), [("grep", "^row", 300), ("glob", "*.dat", 150)]
)
def test_over_the_cap_the_rest_is_in_a_spill_file(plugin, builtin, tool, pattern, total):
    ours, theirs = both(plugin, builtin, tool, {"pattern": pattern})
    assert unlocated(ours).split("\n")[-1] == unlocated(theirs).split("\n")[-1]
    assert tool == "grep" or unlocated(ours) == unlocated(theirs)
    assert tool == "grep" or ours.meta == theirs.meta
    assert (ours.meta["total"], ours.meta["truncated"]) == (total, True)
    assert spill(ours).read_text() == spill(theirs).read_text()
    again = answered(plugin, call("grep", pattern="row 299|c.049", path=str(spill(ours))))
    assert again.meta["total"] == 1


@pytest.mark.parametrize("row", ["tool-fs-search", "surefind"])
def test_the_caps_follow_either_row(start, row):
    caps = {
        "sampleOverCapGlobResults": True,
        "globMaxResults": 5,
        "grepMaxMatches": 3,
        "grepMaxLineBytes": 12,
        "searchMetaMaxBytes": 110,
    }
    calls = [
        ("grep", {"pattern": "^row"}),
        ("grep", {"pattern": "needle", "path": "long.txt"}),
        ("glob", {"pattern": "*.dat", "path": "wide"}),
        ("glob", {"pattern": "*", "path": "."}),
        ("glob", {"pattern": "*"}),
        ("glob", {"pattern": "*", "path": "wide/a/"}),
    ]
    with (
        start({"id": "tool-fs-search", "config": caps}, installed=False) as builtin,
        start({"id": row, "config": caps}) as plugin,
    ):
        for tool, arguments in calls:
            ours, theirs = both(plugin, builtin, tool, arguments)
            assert ours.meta == theirs.meta
            text = re.sub(r" in 1 file\nBy folder: .*|\n\(These are the most .*", "", ours.text)
            assert text.partition("stored at")[0] == theirs.text.partition("stored at")[0]


def test_past_the_raw_output_cap_there_is_still_an_answer(start):
    with start(plugin_row(rawOutputMaxBytes=2000, grepMaxMatches=5)) as dsh:
        made = answered(dsh, call("grep", pattern="^row"))
    assert made.text.startswith("Found 5 of 300 matches")
    saved = int(re.search(r"\(The first (\d+) are stored at: ", made.text)[1])
    header, _, path, *rows = spill(made).read_text().split("\n")
    assert (header, path) == (f"Found {saved} of 300 matches", native("many/rows.txt"))
    assert rows == [f"Line {n + 1}: row {n}" for n in range(saved)]
    assert 1980 < len("\n".join(rows)) <= 2000


def test_with_no_spill_store_the_note_says_so(start):
    with start({"id": "spill-local", "disabled": True}) as dsh:
        made = answered(dsh, call("grep", pattern="^row"))
    assert made.text.endswith("could not be saved; narrow pattern, path, or include to see more.)")


def test_searches_follow_the_working_directory(plugin, builtin, tree):
    move = call("working_directory", cd="deep")
    for arguments in [{}, {"path": ".."}, {"path": str(tree)}, {"include": "h/*.md"}]:
        ours, theirs = both(plugin, builtin, "grep", {"pattern": "needle"} | arguments, move)
        assert by_file(ours) == by_file(theirs)
    found = answered(plugin, move, call("find_file", root="h", pattern="*.md"))
    assert str(tree / "deep/h/x.md") in found.text.splitlines()


def test_a_deleted_working_directory_gives_way_to_the_first(plugin, tmp_path):
    for made in (call("glob", pattern="a.py"), call("find_file", root=".", pattern="a.py")):
        (gone := tmp_path / "gone").mkdir()
        plugin.run(call("working_directory", cd=str(gone)), gone.rmdir, made)
        assert not made.is_error and "a.py" in made.text


def test_files_that_the_agent_used_come_first_with_their_marks(start, tmp_path):
    root = commit_all(write(tmp_path, {f"{name}.py": "use(thing)\n" for name in "abcz"}))

    def backdate():
        """Leave use as the only reason for a file to come first."""
        for file in root.glob("*.py"):
            os.utime(file, (1e9, 1e9))

    def order(*steps):
        made = answered(dsh, *steps, backdate, call("grep", pattern="thing"))
        return [file["path"] for file in made.meta["files"]], made.text

    with start(cwd=root) as dsh:
        assert order()[0] == ["a.py", "b.py", "c.py", "z.py"]
        assert order(call("read", file_path="z.py"))[0][0] == "z.py"
        paths, text = order(
            call("read", file_path="c.py"),
            call("edit", file_path="c.py", old_string="use(thing)", new_string="def thing():"),
            call("write", file_path="y.py", content="thing\n"),
        )
        listed = answered(dsh, call("glob", pattern="c.py"))
    assert set(paths[:3]) == {"c.py", "y.py", "z.py"}
    assert text.startswith("Found 5 matches\nDefined at c.py:1-1 (function thing)\n\n")
    assert "c.py [modified]\nLine 1 [def]: def thing():" in text
    assert "y.py [untracked]\nLine 1: thing" in text
    assert (listed.text, listed.meta["paths"]) == ("c.py [modified]", ["c.py"])


def test_the_text_has_symbols_and_context_and_the_card_has_neither(plugin, builtin, tmp_path):
    write(tmp_path, {"m.py": "class A:\n    def f(self):\n        return needle\n"})
    ours, theirs = both(plugin, builtin, "grep", {"pattern": "needle", "path": str(tmp_path)})
    assert ours.meta == theirs.meta
    assert ours.text.endswith(
        "m.py\n1- class A:\nIn A.f 2-3\n2-     def f(self):\nLine 3:         return needle"
    )


def test_a_model_calls_definition_and_outline(plugin, tmp_path):
    code = "LIMIT = 3\n\n\ndef load():\n    return LIMIT\n\n\ndef main():\n    load()\n"
    move = call("working_directory", cd=str(write(tmp_path, {"m.py": code})))
    inner, outline = call("definition", name="m.py:9"), call("outline", path="m.py")
    every = call("definition", name="load", uses="all")
    calls = move, plugin.subagent(inner), outline, every, call("definition", name="load")
    found = answered(plugin, *calls)
    assert found.text == (
        "Found 1 definition\n\nm.py:4-5 (function load)\n4- def load():\n5-     return LIMIT\n\n"
        "Used above:\nm.py\n1- LIMIT = 3\n\n"
        "Uses of load: 1 certain, 0 possible\nm.py\nIn main 8-9\nLine 9:     load()"
    )
    assert outline.text.endswith("1-1 constant LIMIT\n4-5 function load\n8-9 function main")
    assert "m.py:8-9 (function main)" in inner.text
    assert "Line 9:     load()" in every.text
    refused = plugin.ask("definition", symbol="load")
    assert refused.is_error and "'name'" in refused.text


def test_grep_takes_four_more_arguments(plugin, tmp_path):
    names = ("a.txt", "b.gen.txt", "tests/c.txt")
    write(tmp_path, dict.fromkeys(names, "above\n" * 9 + "NEEDLE\n" + "below\n" * 9))
    more = {"ignoreCase": True, "exclude": "*.gen.txt", "skipTests": True, "context": 5}
    made = answered(plugin, call("grep", pattern="needle", path=str(tmp_path), **more))
    assert [Path(file["path"]).name for file in made.meta["files"]] == ["a.txt"]
    assert made.text.endswith("15- below\n\n(Skipped 1 match in tests.)")
    unset = answered(plugin, call("grep", pattern="needle", exclude="", context=None))
    assert unset.meta["total"] > 0
    refused = plugin.ask("grep", pattern="needle", context="two")
    assert refused.is_error and "context" in refused.text
    # The built-in answers in place of a search that surefind refuses, and says what it dropped.
    made = plugin.ask("grep", pattern="ROW 299", ignoreCase=True, exclude="[a")
    assert "Line 300: row 299\n\n(Not applied: exclude.)\n(Hint: Close each" in made.text


def test_arguments_are_taken_as_they_are_meant(plugin):
    loose = {"ignoreCase": "true", "context": "0", "skipTests": "false", "path": None}
    made = call("grep", pattern="NEEDLE", include=["*.py", "*.md"], exclude="x.md, .*", **loose)
    listed = call("glob", pattern=["a.py", "deep/h/*"])
    found = call("find_file", root=".", pattern="*.dat", maxResults="2", includeDirs="false")
    answered(plugin, [made, listed, found], call("search_code", query="needle", limit=2.0))
    assert {Path(file["path"]).name for file in made.meta["files"]} == {"a.py", "説明.md"}
    assert listed.meta["paths"] == ["a.py", native("deep/h/x.md")]
    assert "(result-limit)" in found.text


@pytest.mark.parametrize(
    ("tool", "name"),
    [("grep", "glob"), ("grep", "-i"), ("grep", "limit"), ("grep", "cwd"), ("glob", "exclude")],
)
def test_an_unknown_argument_is_named_with_the_known_ones(plugin, tool, name):
    made = plugin.ask(tool, pattern="needle", **{name: "1"})
    assert made.is_error and f"unknown argument {name!r}; use 'pattern', 'path'" in made.text


def test_a_broad_search_has_an_overview_and_a_card_of_the_same_matches(plugin, builtin):
    ours, theirs = both(plugin, builtin, "grep", {"pattern": "^row|needle one", "include": "*"})
    assert native(" of 301 matches in 2 files\nBy folder: many") in ours.text
    assert "Line 1: needle one" in ours.text and len(ours.text) < len(theirs.text)
    on_card = [match for file in ours.meta["files"] for match in file["matches"]]
    rows = [f"Line {match['lineNumber']}: {match['line']}" for match in on_card]
    assert rows == re.findall(r"^Line .*", ours.text, re.MULTILINE)
    assert (ours.meta["total"], ours.meta["truncated"]) == (301, True)
    assert spill(ours).read_text("utf-8").count("\nLine ") == 301


def test_text_that_is_cut_for_its_size_is_saved_whole(start):
    with start(SUREFIND_MAX_TEXT_BYTES="2000") as dsh:
        big = answered(dsh, call("grep", pattern=r"^row \d?\d?[1-8]$"))
        listed = answered(dsh, call("glob", pattern="*.dat"))
    for made, total in [(big, 240), (listed, 150)]:
        assert len(made.text.encode()) <= 2000 and f" of {total} " in made.text
    assert big.meta["truncated"] and spill(big).read_text().count("\nLine ") == 240


def test_a_large_spill_file_has_each_row_once_clipped_and_escaped(plugin, tmp_path):
    odd = "x" * 5000 + " needle\nneedle\u2028\x1b é\r\n"
    write(tmp_path, {"odd.txt": odd, **{f"{n}.txt": "a needle é\n" * 40_000 for n in range(4)}})
    made = answered(plugin, call("grep", pattern="needle", path=str(tmp_path)))
    header, *files = spill(made).read_bytes().decode().split("\n\n")
    rows = {Path(file.partition("\n")[0]).name: file.split("\n")[1:] for file in files}
    assert (header, len(files)) == ("Found 160002 matches", 5)
    assert rows["3.txt"] == [f"Line {n}: a needle é" for n in range(1, 40_001)]
    assert rows["odd.txt"][0].endswith("x needle (line truncated)")
    assert rows["odd.txt"][1] == "Line 2: needle\\u2028\\u001b é"


@pytest.mark.parametrize("run", range(24))
def test_a_file_read_just_after_the_child_starts_comes_first(tmp_path, run):
    for file in write(tmp_path, {f"m{n}.py": "needle\n" for n in range(9)}).iterdir():
        os.utime(file, (1e9, 1e9))
    with stdio_peer() as peer:
        peer.send(None, "record", cwd=str(tmp_path), paths=["m6.py"])
        found = peer.call("grep", cwd=str(tmp_path), pattern="needle")
    assert (found["files"][0]["path"], found["warnings"]) == ("m6.py", [])


@pytest.fixture
def walled(tmp_path):
    write(tmp_path, {"open/a.txt": "needle\n", "shut/b.txt": "needle\n"})
    with denied(tmp_path / "shut"):
        yield tmp_path


@pytest.mark.parametrize(("tool", "pattern"), [("grep", "needle"), ("glob", "*.txt")])
def test_an_unreadable_directory_leaves_the_rest(plugin, builtin, walled, tool, pattern):
    ours, theirs = both(plugin, builtin, tool, {"pattern": pattern, "path": str(walled)})
    assert theirs.code == "SEARCH_FAILED"
    assert str(walled / "open/a.txt") in ours.text.splitlines()
    assert ours.text.splitlines()[-1] == (
        f"(Incomplete search: permission was denied. Not read: {walled / 'shut'} (EACCES). "
        "There may be more results.)"
    )


def test_the_text_stays_under_the_hosts_own_cap(plugin, walled):
    write(walled, {"open/big.txt": ("needle " + "word " * 300 + "\n") * 300})
    made = answered(plugin, call("grep", pattern="needle", path=str(walled)))
    assert "(Omitted " not in made.text and len(made.text) <= 40_000
    assert "(All that was found is stored at: " in made.text
    assert "(Incomplete search: permission was denied." in made.text


def test_a_search_that_runs_out_of_time_says_so(start, tmp_path):
    write(tmp_path, {f"{n}.txt": "some wörds\n" * 10_000 for n in range(200)})
    with start(cwd=tmp_path, SUREFIND_TIME_BUDGET_MS="1") as dsh:
        made = answered(dsh, call("grep", pattern=r"\w{5}\s+\w{5}"))
    assert made.text.splitlines()[-1].startswith("(Incomplete search: the time budget ran out.")


@pytest.mark.unix("names are not bytes")
def test_odd_names_and_bytes_reach_the_model(plugin, builtin, tmp_path):
    write(tmp_path, {os.fsdecode(b"caf\xe9.txt"): b"needle \xe9\n", "b.txt": "needle\u2028x\n"})
    ours, theirs = both(plugin, builtin, "grep", {"pattern": "needle", "path": str(tmp_path)})
    assert theirs.code == "SEARCH_FAILED"
    assert '/caf\\udce9.txt"\nLine 1: needle \ufffd' in ours.text
    assert "b.txt\nLine 1: needle\\u2028x" in ours.text


def test_a_value_that_a_hook_replaced_is_the_one_shown(plugin):
    value = {"matches": [{"path": "a.py", "lineNumber": 1, "line": "[redacted]"}]}
    replace = call("probe", action="arm", value={"replaceValue": value})
    made = answered(plugin, replace, call("grep", pattern="needle"))
    assert made.text == "Found 1 match\n\na.py\nLine 1: [redacted]"
    assert made.meta["total"] == 1


@pytest.mark.unix("dsh's code runner crashes under Wine, with or without the plugin")
def test_a_program_gets_the_whole_value(start, walled):
    code = f"""
        const rows = await tools.grep({{pattern: "^row"}});
        const long = await tools.grep({{pattern: "needle", path: "long.txt"}});
        const files = await tools.glob({{pattern: "*.dat", path: "wide"}});
        const part = await tools.grep({{pattern: "needle", path: {json.dumps(str(walled))}}});
        const found = await tools.find_file({{root: "wide", pattern: "007.dat"}});
        return JSON.stringify([
            Object.keys(rows), rows.matches.length, rows.matches[299], long.matches[0].line.length,
            files.root, files.paths.length, part.matches.length, part.incomplete.slice(0, 18),
            found.matches.length, found.complete,
        ]);
    """
    ptc = {"id": "tools", "config": {"mode": "ptc"}}
    with start(ptc, DSH_PERMISSION_MODE="danger-full-access") as dsh:
        made = answered(dsh, call("run_code", code=code, description="search"))
    last = {"path": native("many/rows.txt"), "lineNumber": 300, "line": "row 299"}
    assert json.loads(made.text) == [
        *(["matches"], 300, last, 3007),
        *("wide", 150, 1, "(Incomplete search"),
        *(3, True),
    ]


def test_find_file_goes_past_a_wall_and_says_so(plugin, walled):
    lines = answered(plugin, call("find_file", root=str(walled), pattern="?.txt")).text.splitlines()
    assert str(walled / "open/a.txt") in lines
    assert lines[-1].startswith("VERDICT: search incomplete")
    refused = plugin.ask("find_file", root=".", pattern="a", maxResult=1)
    assert refused.is_error and "'maxResults'" in refused.text


def test_find_file_takes_its_four_config_keys_and_a_call_overrides_them(start):
    config = {"maxResults": 2, "timeBudgetMs": 5000, "maxDepth": 2, "includeDirs": True}
    with start(plugin_row(findFile=config)) as dsh:
        assert "(result-limit)" in dsh.ask("find_file", root="wide", pattern="*.dat").text
        assert "(depth-limit)" in dsh.ask("find_file", root=".", pattern="x.md").text
        assert "1 match(es)" in dsh.ask("find_file", root="deep", pattern="h").text
        assert (
            "150 match(es)"
            in dsh.ask("find_file", root="wide", pattern="*.dat", maxResults=999).text
        )
