"""The questions, and the checkouts that they are about."""

import json
import subprocess
import tomllib
from pathlib import Path
from typing import Any, NamedTuple

HERE = Path(__file__).parent
GROUPS = ("unfamiliar", "well-known")  # to the models that wrote the calls
HALVES = {"tuning": 1, "held-out": 0}


class Question(NamedTuple):
    id: str
    root: Path
    text: str
    answer: str
    lines: list[tuple[str, int]]  # those that decide it
    calls: dict[str, list[dict[str, Any]]]  # the first turn, with the "builtin" or "plugin" tools


def load(home: Path, group: str, half: str) -> list[Question]:
    """`home` holds a checkout of each repository, under the name of its file of questions."""
    calls = json.loads((HERE / group / "first-calls.json").read_bytes())
    questions = []
    for file in sorted(HERE.glob(f"{group}/*.toml")):
        table = tomllib.loads(file.read_text("utf-8"))
        root = checkout(home / file.stem, table)
        questions += [
            Question(q["id"], root, q["text"], q["answer"], _lines(q["lines"]), calls[q["id"]])
            for q in table["question"]
            if int(q["id"][-2:]) % 2 == HALVES[half]
        ]
    return questions


def checkout(root: Path, table: dict[str, Any]) -> Path:
    """`root`, if it is at the commit that a file of questions or tasks names."""
    head = subprocess.run(["git", "-C", root, "rev-parse", "HEAD"], capture_output=True)
    if head.stdout.decode().strip() != table["commit"]:
        raise SystemExit(f"check out {table['repository']} at {table['commit']} in {root}")
    return root


def _lines(ranges: list[str]) -> list[tuple[str, int]]:
    lines = []
    for each in ranges:
        path, _, span = each.rpartition(":")
        first, _, last = span.partition("-")
        lines += [(path, number) for number in range(int(first), int(last or first) + 1)]
    return lines
