"""A regex is compiled only in part, and lines are skipped by a required text or a small DFA."""

import random

import pytest
from support import seeds, write
from support.oracle import check_grep

WORDS = ["alpha", "alphabet", "beta", "gamma_ray", "Delta", "é", "naïve", "42", "2024-01-02", "("]
PARTS = [
    *("alpha", "beta", "gamma_ray", "(?i:delta)", "naïve", "(alpha|beta)", "al(pha)?", "bet[a\\n]"),
    *(r"\w+", r"\w{5}", r"\s+", r"\s", r"\d{2}", r"\b", r"\B", "^", "$", ".*", ".", r"[^a-z]"),
    *("alpha|alphabet|beta", "(alphabet|alpha)", "(?:bet|ray)", "a[_ ]ray", r"\bbeta\b", r"\<"),
    *(r"\W{2}", r"\p{Lu}", r"(?-u:[\x80-\xff])", r"\r", r"[a-f]{2,}", r"(?R:$)", "|", r"\S*"),
]


def text(rng):
    lines = []
    for _ in range(rng.choice([0, 3, 40, 400])):
        if rng.random() < 0.9:
            lines.append("-" * rng.choice([1, 9, 30, 70, 70, 900]))
        else:
            lines.append(rng.choice(" \t_").join(rng.choices(WORDS, k=rng.randint(0, 4))))
    return rng.choice(["\n", "\n", "\r\n"]).join(lines) + rng.choice(["", "\n"])


@pytest.mark.parametrize("seed", seeds(6))
def test_random_regexes_find_ripgreps_lines(tmp_path, open_workspace, seed):
    rng = random.Random(seed)
    workspace = open_workspace(write(tmp_path, {f"f{n}": text(rng) for n in range(24)}))
    for _ in range(40):
        pattern = "".join(rng.choices(PARTS, k=rng.randint(1, 4)))
        option = rng.choice([None, None, None, "whole_word", "ignore_case", "invert"])
        check_grep(workspace, pattern, **({option: True} if option else {}))


def test_a_remembered_regex_serves_only_the_options_that_it_was_made_for(tmp_path, open_workspace):
    workspace = open_workspace(write(tmp_path, {"f": "a.pha\nalpha\nALPHA\nalphabet\nbeta\n"}))
    options = ["fixed_string", "ignore_case", "smart_case", "whole_word", "multiline", "invert"]
    for option in options * 2:
        check_grep(workspace, "a.pha")
        check_grep(workspace, "a.pha", **{option: True})


def test_the_first_of_the_names_that_start_together_is_the_match(tmp_path, open_workspace):
    workspace = open_workspace(write(tmp_path, {"f": "alphabet é beta\n"}))
    assert workspace.grep("beta|alpha|alphabet").matches[0].spans == ((0, 5), (11, 15))
    assert workspace.grep("beta|alphabet|alpha").matches[0].spans == ((0, 8), (11, 15))


def test_a_crlf_anchor_never_matches_inside_a_line_ending(tmp_path, open_workspace):
    workspace = open_workspace(write(tmp_path, {f"f{n}": b"a delta\r\n" for n in range(24)}))
    assert not check_grep(workspace, r".(?i:delta)\s(?R:$)").total


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("pattern", [r"beta\s?", r"\bé?b|a$", "(?i)BET|x", "$"])
def test_held_lines_get_the_spans_of_lines_read_again(tmp_path, open_workspace, pattern, ending):
    workspace = open_workspace(write(tmp_path, {"f": f"éb beta{ending}beta beta".encode()}))
    held, read_again = (workspace.grep(pattern, context=lines).matches for lines in (0, 1))
    assert [match.spans for match in held] == [match.spans for match in read_again]
    assert any(match.spans for match in held)
