"""What ranking, git status and definition marks add to a search, each on its own."""

import os
import random
import sys
import tempfile
import time
from array import array
from collections import Counter
from contextlib import closing
from itertools import accumulate
from pathlib import Path
from statistics import median
from unittest.mock import patch

from surefind.cancel import Budget, CancelToken
from surefind.frecency import Ranker, record_paths
from surefind.git import GitStatuses
from surefind.results import Match
from surefind.symbols.document import Document
from surefind.symbols.marking import mark_definitions

from .measuring import timed

ROUNDS = 15
# Files in the result, files on its first page, and matches in each of those.
PAGES = {
    "3 matches": (3, 3, 1),
    "250 matches in 50 files": (3000, 50, 5),
    "250 matches in 250 files": (3000, 250, 1),
}
USED_FILES = 500
UNLIMITED = Budget(None, CancelToken())


Lines = tuple[str, list[Match], list[int]]


def random_lines(path: str, count: int, rng: random.Random) -> Lines:
    lines = Path(path).read_bytes().split(b"\n")
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    numbers = sorted(rng.choices([n for n, line in enumerate(lines) if line] or [0], k=count))
    matches = [Match(path, n + 1, lines[n].decode(errors="replace")) for n in numbers]
    return path, matches, [starts[n] for n in numbers]


def mark_all(lines: list[Lines]) -> None:
    for path, matches, offsets in lines:
        mark_definitions(Document(path, path), matches, offsets)


def measure(tree: Path) -> dict[str, float]:
    """Each round takes other files at random, so that few of them have been seen before."""
    root = str(tree.resolve())
    files = sorted(str(path.relative_to(root)) for path in Path(root).rglob("*.[ch]"))
    mtimes = {path: os.stat(f"{root}/{path}").st_mtime for path in files}
    crowd = Counter(map(int, mtimes.values())).__getitem__
    rng = random.Random(0)
    figures = {}
    with (
        tempfile.TemporaryDirectory() as home,
        patch.dict(os.environ, SUREFIND_HOME=home),
        closing(Ranker(root)) as ranker,
        closing(GitStatuses()) as statuses,
    ):
        record_paths(f"{root}/{path}" for path in rng.sample(files, min(USED_FILES, len(files))))
        time.sleep(0.1)  # until then the history is read afresh for each search
        figures["read git's index, ms"] = timed(statuses.warm, root)[0]
        for label, (size, on_page, per_file) in PAGES.items():
            rounds = []
            for _ in range(ROUNDS):
                result = sorted(rng.sample(files, min(size, len(files))))
                page = [f"{root}/{path}" for path in result[:on_page]]
                lines = [random_lines(path, per_file, rng) for path in page]
                times = array("d", map(mtimes.get, result)).tolist()
                result = "\0".join(result).split("\0")  # new objects, as an engine returns
                rounds.append(
                    (
                        timed(ranker.score, result, times, crowd)[0],
                        timed(statuses.lookup, page, UNLIMITED)[0],
                        timed(mark_all, lines)[0],
                    )
                )
            parts = ("ranking", "git status", "definitions")
            for part, costs in zip(parts, zip(*rounds, strict=True), strict=True):
                figures[f"{label}: {part}, ms"] = median(costs)
            figures[f"{label}: all three, ms"] = median(map(sum, rounds))
    return figures


if __name__ == "__main__":
    for label, value in measure(Path(sys.argv[1])).items():
        print(f"{label}: {value:.3f}")
