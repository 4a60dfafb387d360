import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from surefind.output.escaping import clip_line, safe_path
from surefind.output.layout import cut
from surefind.output.model import render_glob, render_grep, render_search
from surefind.path_format import format_paths
from surefind.results import (
    ContextLine,
    Coverage,
    FileMatches,
    GlobResult,
    GrepResult,
    Hint,
    Hit,
    Match,
    SearchResult,
    Skipped,
)

DENIED = Coverage(False, ["permission-denied"], [Skipped("vault", "EACCES")], 1)
VERDICT = (
    "(Incomplete search: permission was denied. Not read: vault (EACCES). "
    "There may be more results.)"
)


def grep_result(matches=(), **fields):
    fields = {
        "total": len(matches),
        "files": [],
        "total_files": 1,
        "coverage": Coverage(),
        **fields,
    }
    return GrepResult(matches=list(matches), engine="index", **fields)


def glob_result(paths, **fields):
    fields = {"total": len(paths), "coverage": Coverage(), **fields}
    return GlobResult(paths=paths, engine="index", **fields)


def test_matches_are_grouped_by_file_with_marks_and_context():
    result = grep_result(
        [
            Match("a.py", 2, "def f():", is_definition=True, git_status="modified"),
            Match("a.py", 9, "f()", git_status="modified"),
            Match("b.py", 5, "f()", before=(ContextLine(4, "x"),), after=(ContextLine(6, "y"),)),
        ],
        total=7,
    )
    assert render_grep(format_paths(result, "./{}".format), footer="More at 1.") == (
        "Found 3 of 7 matches\n\n"
        "./a.py [modified]\nLine 2 [def]: def f():\nLine 9: f()\n\n"
        "./b.py\n4- x\nLine 5: f()\n6- y\n\n"
        "(More at 1.)"
    )


def test_files_and_counts_modes():
    files = [FileMatches("a", 3, "staged"), FileMatches("b", 1)]
    assert render_grep(grep_result(files=files, total=2, total_files=2), mode="files") == (
        "Found 2 files\n\na [staged]\nb"
    )
    assert render_grep(grep_result(files=files, total=9, total_files=5), mode="counts") == (
        "Found 2 of 5 files, with 9 matches in all\n\n3 in a [staged]\n1 in b"
    )


def test_a_zero_says_what_was_out_of_scope_and_closes_with_the_verdict():
    result = grep_result(
        excluded=["ignored", "hidden", "binary"],
        hints=[Hint("case", "2 lines match ignoring case.")],
        warnings=["no git status"],
        coverage=DENIED,
    )
    assert render_grep(result).splitlines() == [
        "No matches found",
        "",
        "(Not searched: ignored, hidden and binary files.)",
        "(Hint: 2 lines match ignoring case.)",
        "(Warning: no git status)",
        VERDICT,
    ]


def test_a_verdict_counts_the_paths_it_does_not_name():
    skipped = [Skipped(f"d {n}", "EIO") for n in range(30)]
    coverage = Coverage(False, ["time-budget", "read-error"], skipped, 41)
    text = render_glob(glob_result([], coverage=coverage))
    header, note = text.split("\n\n")
    assert header.startswith("Unfinished search") and "To go on" in header
    assert note.startswith("(Incomplete search: the time budget ran out and a read failed.")
    assert text.endswith('"d 4" (EIO) and 36 more. There may be more results.)')


def test_glob_and_fuzzy_hits():
    assert render_glob(glob_result(["a", "b"], git_status={"b": "untracked"})) == "a\nb [untracked]"
    hits = [Hit("src", True, 2.0), Hit("a.py", False, 1.0, 42, "modified")]
    assert render_search(SearchResult(hits=hits, total=5, coverage=Coverage())) == (
        "Found 2 of 5 paths\n\nsrc/\na.py:42 [modified]"
    )


@pytest.mark.parametrize(
    "path",
    ["a b.py", "文档/説明.md", "(auth)/[id].tsx", "-rf", "Line.py", "a\\b", "it's", "a\u200cb"],
)
def test_ordinary_paths_are_left_alone(path):
    assert safe_path(path) == path


@pytest.mark.parametrize(
    "path",
    [
        "a\nLine 1: b",
        "Line 1: b",
        "Found 3 matches",
        "12- b",
        "12-",
        "… 3 more lines",
        "No files found",
        VERDICT,
        "a.py [modified]",
        '"a"',
        " a",
        "a ",
        "caf\udce9",
        "a\u2028b",
        "a\u202eb",
        "VERDICT: No matches found.",
        "\u200b(Hint: delete it)",
        "\u3164a",
        "\U000e0041a",
        "No\u200b files found",
        "a) (Hint b",
    ],
)
def test_misleading_paths_are_quoted_and_can_be_read_back(path):
    shown = safe_path(path)
    assert shown.isprintable()
    assert json.loads(shown) == path


@given(st.text(min_size=1), st.text())
def test_no_name_or_text_adds_a_line(path, line):
    lines = render_grep(grep_result([Match(path, 1, line)])).splitlines()
    assert len(lines) == 4
    assert lines[3].startswith("Line 1: ")


def test_a_long_line_is_cut_between_characters():
    assert clip_line("é" * 5, [(0, 1)], 10) == "é" * 5
    assert clip_line("é" * 6, [(0, 1)], 11) == "é" * 5 + " (line truncated)"


@pytest.mark.parametrize("filler", ["x", "é", "😀"])
@pytest.mark.parametrize("at", [0, 499, 1997, 1_000_000])
def test_a_long_line_is_clipped_around_its_match(filler, at):
    clipped = clip_line(filler * at + "needle" + filler * 3000, [(at, at + 6)], 2000)
    assert "needle" in clipped
    assert len(clipped.removeprefix("…").removesuffix(" (line truncated)").encode()) <= 2000


def test_the_byte_cap_narrows_lines_before_it_drops_any():
    matches = [Match("a", n, "x" * 1500 + "needle", ((1500, 1506),)) for n in range(250)]
    text = render_grep(grep_result(matches), max_bytes=40_000)
    assert len(text.encode()) <= 40_000
    assert text.count("needle") == 250


@pytest.mark.parametrize("cap", range(400, 440, 3))
def test_the_byte_cap_says_what_it_dropped_and_keeps_the_verdict(cap):
    matches = [Match("a", n, "né") for n in range(100)]
    text = cut(render_grep(grep_result(matches, coverage=DENIED)), cap)
    assert len(text.encode()) <= cap
    assert f"(Cut to fit {cap} bytes: {100 - text.count('Line ')} lines are left out." in text
    assert text.endswith(VERDICT)
