"""Outlines in every language, and the symbols of single lines."""

import pytest
from support.outlines import NOTE, SAMPLES
from support.symbols import documents_beside, every_line, one_by_one, outline, place

from surefind.symbols.languages import LANGUAGES
from surefind.symbols.marking import mark_definitions

# Each has several definitions side by side, so a match is in none of them.
SHARED_LINES = {"static final int MOST = 4, LEAST = 1;"}


def save(tmp_path, name, ending="\n"):
    """The path, its lines, and the outline that it should have."""
    rows = SAMPLES[name].strip("\n").split("\n")
    lines = [NOTE.sub("", row) for row in rows]
    (tmp_path / name).write_bytes("".join(line + ending for line in lines).encode())
    expected = [
        (kind, qualified, number, number + int(count) - 1)
        for number, row in enumerate(rows, 1)
        for kind, qualified, count in NOTE.findall(row)
    ]
    return tmp_path / name, lines, expected


def described(symbol):
    return symbol and (symbol.kind, symbol.qualified_name, symbol.start_line, symbol.end_line)


def by_parser(path, lines):
    place(path, lines)


def by_rules(path, lines):
    mark_definitions(documents_beside(path)[path.name], lines.matches, lines.offsets)


def one_at_a_time(mark, path, lines):
    for line in one_by_one(every_line(path, "\n".join([*lines, ""]))):
        mark(path, line)
        yield from line.matches


@pytest.mark.parametrize("ending", ["\n", "\r\n"], ids=["lf", "crlf"])
@pytest.mark.parametrize("name", SAMPLES)
def test_outline(tmp_path, name, ending):
    path, _, expected = save(tmp_path, name, ending)
    assert [*map(described, outline(path))] == expected


@pytest.mark.parametrize("name", SAMPLES)
def test_a_lone_match_is_in_the_innermost_of_the_outline(tmp_path, name):
    path, lines, expected = save(tmp_path, name)
    for match in one_at_a_time(by_parser, path, lines):
        line, symbol = match.line_number, match.symbol
        if symbol and line < symbol.start_line:
            assert symbol.comment_start_line <= line <= symbol.comment_end_line
            assert described(symbol) in expected
            continue
        around = [None, *(row for row in expected if row[2] <= line <= row[3])]
        if match.line.strip() in SHARED_LINES:
            around = [row for row in around if not row or row[2] < line]
        assert described(match.symbol) == around[-1], match.line


@pytest.mark.parametrize("name", SAMPLES)
def test_line_rules_mark_only_what_the_parser_marks(tmp_path, name):
    path, lines, _ = save(tmp_path, name)
    ruled, parsed = (
        {match.line for match in one_at_a_time(mark, path, lines) if match.is_definition}
        for mark in (by_rules, by_parser)
    )
    assert ruled or not parsed
    assert ruled <= parsed


@pytest.mark.parametrize("name", [n for each in LANGUAGES for n in each.files.split()])
def test_every_marked_file_has_a_grammar(tmp_path, name):
    (tmp_path / name).write_bytes(b"")
    assert outline(tmp_path / name) == []


@pytest.mark.parametrize("name", SAMPLES)
def test_any_part_of_a_file_has_a_sound_outline(tmp_path, name):
    path, lines, _ = save(tmp_path, name)
    text = "\n".join(lines).encode()
    for cut in range(0, len(text), 13):
        for part in (text[:cut], text[cut:], text[:cut] + b"\xff\0" + text[cut + 9 :]):
            (tmp_path / name).write_bytes(part)
            for symbol in outline(path):
                assert 1 <= symbol.start_line <= symbol.end_line <= part.count(b"\n") + 1


@pytest.mark.parametrize(
    ("name", "text", "lines"),
    [
        ("a.rb", "QUERY = <<~SQL.strip\n  select 1\nSQL\nx = 1\n", [(1, 3)]),
        ("a.rb", "def usage = <<~TEXT\n  run\nTEXT\nx = 1\n", [(1, 3)]),
        ("a.rb", "class A\n  def usage = <<~TEXT\n    run\n  TEXT\nend\n", [(1, 5), (2, 4)]),
        (
            "a.sql",
            "CREATE PROC p @n int\nAS\nSET NOCOUNT ON;\nSELECT 1;\nGO\nSELECT 2;\n",
            [(1, 4)],
        ),
        ("a.sql", "CREATE PROCEDURE p() AS $$\nSELECT 1;\n$$;\nSELECT 2;\n", [(1, 3)]),
        (
            "a.py",
            "class K:\n    def h(self):\n        x = (1 +\n    2)\n        return x\n",
            [(1, 5), (2, 5)],
        ),
    ],
)
def test_a_body_that_goes_on_past_its_first_statement(tmp_path, name, text, lines):
    (tmp_path / name).write_text(text)
    assert [(it.start_line, it.end_line) for it in outline(tmp_path / name)] == lines
