"""Zeros and headings whose words could be read as something false."""

import subprocess

import pytest
from support import commit_all, write
from support.service import SUREFIND, stops_its_service  # noqa: F401

from surefind.hints import probe
from surefind.options import GrepOptions
from surefind.output.model import render_grep


@pytest.fixture(autouse=True)
def unhurried(monkeypatch):
    monkeypatch.setattr(probe, "_DEEP_SHARE", 300)
    monkeypatch.setattr(probe, "_QUICK_SHARE", 300)


@pytest.fixture
def workspace(tmp_path, open_workspace):
    files = {
        ".gitignore": "build/\n",
        "build/top.js": "function built() {}\n",
        "a.py": "import os\n\n\ndef helper():\n    return 1\n\nprint(helper(), helper())\n",
        "le.txt": "wide_text\n".encode("utf-16-le"),
        "be.txt": "other_width\n".encode("utf-16-be"),
    }
    return open_workspace(commit_all(write(tmp_path / "project", files)))


@pytest.mark.parametrize("dialect", ["python", "dsh"])
@pytest.mark.parametrize(
    ("pattern", "file"),
    [("wide_text", "le.txt"), ("other_width", "be.txt"), ("(?i)WIDE_text", "le.txt")],
)
def test_utf16_with_no_mark_is_not_called_absent(workspace, dialect, pattern, file):
    options = GrepOptions(pattern=(pattern,), deep_hints=True)
    zero = workspace.results(options, dialect=dialect).page(10)
    (hint,) = zero.hints
    assert (hint.path, zero.absent_elsewhere) == (file, False)
    assert workspace.grep(**({"pattern": pattern} | hint.arguments)).total == 1


@pytest.mark.unix("no symbolic links under Wine")
def test_a_link_is_named_once_and_a_dangling_one_hides_nothing(workspace, tmp_path):
    write(tmp_path, {"outside/x.txt": "linked_text\n"})
    (tmp_path / "project/link").symlink_to("../outside")
    (tmp_path / "project/dangling").symlink_to("gone")
    assert [hint.kind for hint in workspace.grep("linked_text", deep_hints=True).hints] == ["link"]
    assert workspace.grep("frobnicate", deep_hints=True).absent_elsewhere


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"pattern": "built", "changed_only": True}, "1 line"),
        ({"pattern": "helper", "changed_only": True, "mode": "files"}, "1 file"),
        ({"pattern": "helper", "include": "*.js"}, "2 lines"),
        ({"pattern": "helper", "include": "py"}, "2 lines"),
        ({"pattern": "helper", "include": "*.txt"}, "2 lines"),
        ({"pattern": r"helper\(\):", "fixed_string": True}, "1 line"),
        ({"pattern": r"impo\+rt"}, "1 line"),
    ],
)
def test_a_hints_call_finds_what_it_counts(workspace, arguments, words):
    hint = workspace.grep(**arguments, deep_hints=True).hints[-1]
    assert words in hint.message
    assert workspace.grep(**(arguments | hint.arguments)).total == hint.count


def test_hints_count_all_that_a_place_has_and_all_the_other_places(tmp_path, open_workspace):
    files = {f"deps/p{n}/a.js": "dep_text\n" for n in range(300)} | {"deps/.bin/z": "dep_text\n"}
    files |= {f"d{n}/x.gen": "made_text\n" for n in range(9)} | {"a.bin": "\0raw", "b.bin": "\0raw"}
    workspace = open_workspace(write(tmp_path, files | {".ignore": "deps\n*.gen\n"}))

    def hints(pattern):
        options = GrepOptions(pattern=(pattern,), deep_hints=True)
        return workspace.results(options, dialect="dsh").page(1).hints

    assert [(hint.count, hint.path) for hint in hints("dep_text")] == [(301, "deps/p0/a.js")]
    assert [hint.count for hint in hints("made_text")] == [1, 1, 1, 6]
    assert [(hint.count, hint.arguments) for hint in hints("raw")] == [(2, {"path": "a.bin"})]


def test_a_missing_definition_or_file_says_where_the_name_is(workspace):
    for name, file in [("built", "build/top.js"), ("HELPER", "a.py"), ("hepler", "a.py")]:
        (hint,) = workspace.definition(name, deep_hints=True).hints
        assert "Call grep" in hint.message
        assert workspace.grep(**hint.arguments).files[0].path == file
    (hint,) = workspace.search("top.js", deep_hints=True).hints
    assert workspace.glob(**hint.arguments).paths == ["build/top.js"]


def test_files_without_a_match_are_not_worded_as_matches(workspace):
    def text(pattern):
        return render_grep(workspace.grep(pattern, "a.py", mode="unmatched"), mode="unmatched")

    assert text("helper") == "No file is without a match"
    assert text("absent") == "Found 1 file with no match\n\na.py"


def test_no_line_stands_under_the_heading_of_a_definition_that_it_is_outside(workspace):
    rows = render_grep(workspace.grep(r"helper\(", symbols=True, before=1)).split("\n")[4:]
    assert rows == [
        *("3-", "In 4-5", "Line 4 [def]: def helper():"),
        *("6-", "In no named definition", "Line 7: print(helper(), helper())"),
    ]


def test_a_hint_about_standard_input_names_no_temporary_file(tmp_path):
    command = [*SUREFIND, "grep", "NEEDLE", "-"]
    runs = (
        subprocess.run(command, cwd=tmp_path, input=b"needle\n", capture_output=True)
        for _ in range(20)
    )
    said = next(run.stderr.decode() for run in runs if b"Ignoring case" in run.stderr)
    assert "surefind-" not in said and "Run: surefind grep '(?i)NEEDLE' -\n" in said


def test_a_common_word_beside_a_misspelt_name_is_not_searched_for_in_full(
    tmp_path, open_workspace, monkeypatch
):
    files = {f"f{n}.c": "static_inline int other;\n" for n in range(300)}
    workspace = open_workspace(write(tmp_path, files | {"z.c": "static_inline int load_it;\n"}))
    reads, search = [], probe.Probe.search

    def counting(self, *args, **options):
        found = search(self, *args, **options)
        reads.append(len(found.counts))
        return found

    monkeypatch.setattr(probe.Probe, "search", counting)
    (hint,) = workspace.grep("static_inline .*laod_it", deep_hints=True).hints
    assert (hint.pattern, max(reads)) == ("static_inline .*load_it", 1)
