"""How often a grep's answer shows what a real agent read, or edited, next.

Each case is one step of greps on a commit of a public repository. The commits are dealt in turn
into a half to tune on and a half to report.
"""

import argparse
import json
import re
import subprocess
import tempfile
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

from .calls import ask, indexed

HALVES = {"tuning": slice(0, None, 2), "held-out": slice(1, None, 2), "all": slice(None)}
LONGEST_READ = 150  # lines
SHOWN_SHARE = 0.7  # of a read's non-blank lines
ROW = re.compile(r"(Line )?(\d+)(?: \[def\]:|[-:])(?: |$)")

Case = dict[str, Any]


class Score(NamedTuple):
    read: bool | None  # None if the case is not judged
    edit: bool | None
    size: int


def load(file: Path, half: str) -> list[Case]:
    cases = [json.loads(line) for line in file.read_text("utf-8").splitlines()]
    commits = sorted({case["commit"] for case in cases})[HALVES[half]]
    chosen = (case for case in cases if case["commit"] in commits)
    return sorted(chosen, key=lambda case: (case["repo"], case["commit"]))


def score(case: Case, root: Path, texts: list[str]) -> Score:
    rows = [row for text in texts for row in _rows(text)]
    shown = {(path, number) for path, number, _ in rows}
    matches = {(path, number) for path, number, is_match in rows if is_match}
    size = sum(len(text.encode()) for text in texts)

    def places(part: dict[str, Any]) -> list[tuple[str, int]]:
        return [(part["path"], number) for number in range(part["first"], part["last"] + 1)]

    def is_shown(read: dict[str, Any]) -> bool:
        lines = (root / read["path"]).read_text("utf-8").split("\n")[read["first"] - 1 :]
        wanted = [place for place, line in zip(places(read), lines, strict=False) if line.strip()]
        return len(shown.intersection(wanted)) >= SHOWN_SHARE * len(wanted)

    reads, edits = case["reads"], case["edits"]
    if any(matches.isdisjoint(places(read)) for read in reads):
        return Score(None, None, size)
    are_short = all(read["ranged"] and len(places(read)) <= LONGEST_READ for read in reads)
    return Score(
        all(map(is_shown, reads)) if are_short else None,
        all(shown.issuperset(places(edit)) for edit in edits) if edits else None,
        size,
    )


def summary(scores: list[Score]) -> str:
    reads = [each.read for each in scores if each.read is not None]
    edits = [each.edit for each in scores if each.edit is not None]
    return (
        f"next read {mean(reads):.3f} of {len(reads)}, next edit {mean(edits):.3f} of "
        f"{len(edits)}, text {mean(each.size for each in scores) / 1000:.2f} kB"
    )


def _rows(text: str) -> Iterator[tuple[str, int, bool]]:
    """Each row's file and line, and whether it is a match."""
    for block in text.split("\n\n"):
        first, *rows = block.split("\n")
        path = first.removeprefix("./").partition(" [")[0]
        for row in filter(None, map(ROW.match, rows)):
            yield path, int(row[2]), bool(row[1])


def _scores(cases: list[Case], clones: Path) -> Iterator[Score]:
    for (repo, commit), own in groupby(cases, lambda case: (case["repo"], case["commit"])):
        with tempfile.TemporaryDirectory() as folder:
            root = Path(folder).resolve()
            clone = clones / repo.rpartition("/")[2]
            subprocess.run(["git", "clone", "-qn", "--shared", clone, root], check=True)
            subprocess.run(["git", "-C", root, "checkout", "-q", commit], check=True)
            with indexed(root) as call:
                for case in own:
                    answers = (json.loads(ask(call, root, grep)) for grep in case["greps"])
                    yield score(case, root, [answer.get("text", "") for answer in answers])


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.transcripts", description=__doc__)
    parser.add_argument("cases", type=Path, help="a file of JSON lines")
    parser.add_argument("clones", type=Path, help="holds a clone of each repository, by its name")
    parser.add_argument("--half", choices=HALVES, default="held-out")
    options = parser.parse_args()
    print(summary(list(_scores(load(options.cases, options.half), options.clones))))


if __name__ == "__main__":
    main()
