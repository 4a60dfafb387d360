"""Searching a tree that is new, or that changes. It edits the corpus."""

import os
import random
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import geometric_mean, median

from surefind import Workspace

from .corpus import git
from .measuring import in_new_process, memory_mb, run_ripgrep, timed
from .queries import Query, sample_names, sources

CHECKOUT_FILES = 5000
CREEP_STEPS = 10_000


def measure(tree: Path) -> dict[str, float]:
    names = sample_names(tree, 400, seed=1)
    with Workspace(tree) as workspace:
        workspace.wait_ready()
        rare = [name for name in names if workspace.grep(name).total <= 50]
        ripgrep = median(timed(run_ripgrep, tree, Query("rare", name))[0] for name in rare[:7])
        edit = _edit_cost(workspace, rare)
        checkout, recovery, afterwards = _checkout(workspace, rare)
    first = median(in_new_process(_first_search, tree, name) for name in rare[:7])
    return {
        "added to a search by an edit just before it (ms)": edit,
        "first search of a new workspace / ripgrep's time": first / ripgrep,
        f"search after a checkout of {CHECKOUT_FILES:,} files / ripgrep's time": checkout / ripgrep,
        "time until that checkout is indexed (s)": recovery,
        "a rare search then / one before": afterwards,
        **in_new_process(_creep, tree, names),
    }


@contextmanager
def _restored(tree: Path) -> Iterator[None]:
    if git(tree, "status", "--porcelain"):
        raise SystemExit(f"{tree} has changes, which the benchmark would undo")
    try:
        yield
    finally:
        git(tree, "checkout", "-q", ".")


def _append(path: Path, text: str) -> None:
    with path.open("a") as file:
        file.write(f"/* {text} */\n")


def _edit_cost(workspace: Workspace, names: list[str]) -> float:
    tree = Path(workspace.root)
    files, added = random.Random(0).sample(sources(tree), len(names)), []
    with _restored(tree):
        for name, file in zip(names, files, strict=True):
            alone = timed(workspace.grep, name)[0]
            _append(tree / file, "edited")
            added.append(timed(workspace.grep, name)[0] - alone)
    return median(added)


def _checkout(workspace: Workspace, names: list[str]) -> tuple[float, float, float]:
    def typical() -> float:
        return geometric_mean(timed(workspace.grep, name)[0] for name in names)

    tree = Path(workspace.root)
    workspace.wait_ready()
    before = typical()
    with _restored(tree):
        for file in random.Random(1).sample(sources(tree), CHECKOUT_FILES):
            _append(tree / file, "on another branch")
        workspace.wait_ready()
    next_search, started = timed(workspace.grep, names[0])[0], time.monotonic()
    while (status := workspace.status()).indexed_files < status.files:
        time.sleep(0.02)
    return next_search, time.monotonic() - started, typical() / before


def _first_search(tree: Path, name: str) -> float:
    open_ms, workspace = timed(Workspace, tree)
    with workspace:
        return open_ms + timed(workspace.grep, name)[0]


def _creep(tree: Path, names: list[str]) -> dict[str, float]:
    rng, files, marks = random.Random(2), sources(tree), []
    with _restored(tree), Workspace(tree) as workspace:
        workspace.wait_ready()
        for step in range(1, CREEP_STEPS + 1):
            _append(tree / rng.choice(files), os.urandom(8).hex())
            workspace.grep(rng.choice(names))
            if step in (CREEP_STEPS // 10, CREEP_STEPS):
                workspace.wait_ready()
                marks.append(memory_mb())
    return {
        f"memory after {CREEP_STEPS // 10:,} edits and searches (MB)": marks[0],
        f"memory after {CREEP_STEPS:,} (MB)": marks[1],
    }
