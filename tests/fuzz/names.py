"""One random name pattern against a matcher that shares neither code nor Unicode tables with it."""

import os
import random
import tempfile
from contextlib import suppress
from pathlib import Path

from surefind.findfile import find_file
from surefind.findfile.filesystem import NamePattern

# A letter is its cases, and a case is its spellings. A name is a list of (letter, case).
LETTERS = [
    [["a"], ["A"]],
    [["b"], ["B"]],
    [["e"], ["E"]],
    [["k"], ["K", "\u212a"]],
    [["s"], ["S"], ["\u017f"]],
    [["\xe9", "e\u0301"], ["\xc9", "E\u0301"]],
    [["\u1ec7", "e\u0323\u0302", "e\u0302\u0323"], ["\u1ec6", "\xca\u0323"]],
    [["\xdf"], ["\u1e9e"]],
    [["σ"], ["Σ"], ["ς"]],
    [["\ud55c", "\u1112\u1161\u11ab"]],
    *([[character]] for character in ".[]-\\(|$^+{ \n\x08説😀\udce9*?"),
]
STAR, ONE = (len(LETTERS) - 2, 0), (len(LETTERS) - 1, 0)


def run(seed: int) -> None:
    rng = random.Random(seed)
    alphabet = rng.sample(range(len(LETTERS)), rng.randint(1, 4))

    def some(most):
        letters = rng.choices(alphabet, k=rng.randint(0, most))
        return [(letter, rng.randrange(len(LETTERS[letter]))) for letter in letters]

    def spell(name):
        return "".join(rng.choice(LETTERS[letter][case]) for letter, case in name)

    def near(pattern):
        name = []
        for token in pattern:
            if token == STAR:
                name += some(rng.choice([3, 12]))
            else:
                name += some(1) if token == ONE or rng.random() < 0.1 else [token]
        return name

    pattern = [*some(6), *rng.choices([STAR, ONE], k=rng.randint(0, 4))] or [STAR]
    rng.shuffle(pattern)
    text, fold = spell(pattern), rng.random() < 0.5
    names = [near(pattern) for _ in range(10)] + [some(8) for _ in range(10)]
    expected = {spell(name): _matches(pattern, name, fold) for name in names}

    compiled = NamePattern(text, fold)
    for name, verdict in expected.items():
        assert compiled.matches(name) == verdict, (seed, text, name, fold)

    if os.sep in text:
        return
    # Reading a real directory has a filter of its own.
    with tempfile.TemporaryDirectory() as root:
        for name in filter(_is_kept_as_given, expected):
            with suppress(OSError):  # too long, or no name at all
                Path(root, name).touch(exist_ok=False)
        wanted = {name for name in os.listdir(root) if expected[name]}
        found = find_file(root, text, case_insensitive=fold).matches
        assert {os.path.basename(path) for path in found} == wanted, (seed, text, fold)


def _is_kept_as_given(name):
    """Windows drops a dot or a space from a name's end, and reads a backslash as a separator."""
    return os.path.basename(os.path.abspath(name)) == name


def _matches(pattern, name, fold):
    """Track every length of the name that the pattern so far can have used."""
    lengths = {0}
    for token in pattern:
        if token == STAR:
            lengths = {end for start in lengths for end in range(start, len(name) + 1)}
        else:
            lengths = {
                used + 1
                for used in lengths
                if used < len(name)
                and (token in (ONE, name[used]) or (fold and token[0] == name[used][0]))
            }
    return len(name) in lengths
