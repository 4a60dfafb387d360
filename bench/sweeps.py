"""Searching with no events, as on Windows and macOS, where each search first checks the disk."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import geometric_mean, median

from surefind import Config, Workspace

from .measuring import ripgrep_answer, run_ripgrep, timed
from .queries import SAMPLED, Query, sample_names

NAMES = 8
TOGETHER = 6


def measure(tree: Path) -> dict[str, float]:
    names = sample_names(tree, NAMES, seed=1)
    rust_names = sample_names(tree, NAMES, seed=1, glob="*.rs")
    with Workspace(tree, Config(freshness="sweep")) as workspace:
        workspace.wait_ready()

        def speedup(query: Query) -> float:
            ours, result = timed(workspace.grep, query.pattern, query.path, query.include)
            theirs, output = timed(run_ripgrep, tree, query)
            if result.total != len(ripgrep_answer(query, output)):
                raise SystemExit(f"surefind and ripgrep disagree about {query}")
            return theirs / ours

        selections = {
            "the whole tree": [Query(SAMPLED, name) for name in names],
            'include="*.rs"': [Query(SAMPLED, name, "*.rs") for name in rust_names],
            'path="net/ipv4"': [Query(SAMPLED, name, path="net/ipv4") for name in names],
        }
        figures = {
            f"{label}: times faster than ripgrep": geometric_mean(map(speedup, queries))
            for label, queries in selections.items()
        }
        alone = median(timed(workspace.grep, name)[0] for name in names)
        with ThreadPoolExecutor(TOGETHER) as pool:
            rounds = [
                timed(lambda: list(pool.map(workspace.grep, names[:TOGETHER]))) for _ in range(3)
            ]
    together = median(ms for ms, _ in rounds)
    return figures | {f"{TOGETHER} searches at once / the time of one": together / alone}
