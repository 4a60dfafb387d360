"""A cut or mutated sample of each language: a search with symbols ends, and loses no match."""

import random
import tempfile
from pathlib import Path

from support import write
from support.outlines import NOTE, SAMPLES

from surefind import Config, Workspace

PIECES = [*"{}()[]<>\"'`@#\\\n", "/*", "*/", '"""', "${", "<<A\n", "\r\n", "é", "class ", "end"]


def mutated(text: bytes, rng: random.Random) -> bytes:
    for _ in range(rng.randint(1, 4)):
        start = rng.randint(0, len(text))
        end = min(len(text), start + rng.choice((0, 1, 8, 200)))
        piece = rng.choice(PIECES).encode() * rng.choice((1, 1, 1, 600))
        head, middle, tail = text[:start], text[start:end], text[end:]
        text = rng.choice(
            (head, tail, head + tail, head + piece + tail, head + middle * 3 + tail, text + b"\xff")
        )
    return text


def run(seed: int) -> None:
    rng = random.Random(seed)
    files = {name: mutated(NOTE.sub("", text).encode(), rng) for name, text in SAMPLES.items()}
    files["~healthy.py"] = b"def healthy():\n    return 1\n"
    with tempfile.TemporaryDirectory() as folder:
        config = Config(enabled=False, frecency=False, git_status=False)
        with Workspace(write(Path(folder), files), config) as workspace:
            plain, result = (workspace.grep("", limit=None, symbols=on) for on in (False, True))
    lines, expected = (
        [(m.path, m.line_number, m.line) for m in r.matches] for r in (result, plain)
    )
    assert lines == expected and result.coverage.complete
    # A grammar may hang or crash, but the code around it may not raise.
    assert all(each.endswith(("parser hung", "parser crashed")) for each in result.warnings), (
        result.warnings
    )
    for match in result.matches:
        if symbol := match.symbol:
            first = symbol.comment_start_line or symbol.start_line
            assert 1 <= first <= match.line_number <= symbol.end_line, match
            assert symbol.end_line <= files[match.path].count(b"\n") + 1, match
        assert match.path != "~healthy.py" or symbol.name == "healthy"
