"""search_code's time and memory on the Linux tree, and whether the index changes its hits."""

import time
from pathlib import Path
from statistics import median, quantiles

from surefind import Config, Workspace

from ..measuring import in_new_process, memory_mb, run_ripgrep, timed
from ..queries import Query, sample_names

QUERIES = Path(__file__).with_name("linux.txt").read_text("utf-8").splitlines()
REPORT_BYTES = 5000
BUDGET_MS = 300


def measure(tree: Path) -> dict[str, float]:
    return in_new_process(_measure, tree)


def _measure(tree: Path) -> dict[str, float]:
    report, absent = _report(tree), Query("rare", "no_such_name_anywhere")
    with Workspace(tree) as workspace:
        workspace.wait_ready()
        run_ripgrep(tree, absent)  # fills the page cache
        workspace.definition("tcp_ack")  # starts the parser
        before = _settled_mb()
        ours, theirs, firsts = [], [], []
        for at, query in enumerate(QUERIES):
            ms, result = timed(workspace.search_code, query)  # once, so that nothing is cached
            ours.append(ms)
            firsts.append([(hit.path, hit.start_line) for hit in result.hits])
            if at % 5 == 0:
                theirs.append(timed(run_ripgrep, tree, absent)[0])
        report_ms, _ = timed(workspace.search_code, report)
        limited_ms, _ = timed(lambda: workspace.search_code(report, time_budget_ms=BUDGET_MS))
        added = _settled_mb() - before
    ripgrep = median(theirs)
    with Workspace(tree, Config(enabled=False)) as workspace:
        unindexed = [timed(workspace.search_code, query) for query in QUERIES[::3]]
    kept = [
        (hit.path, hit.start_line) in indexed
        for (_, result), indexed in zip(unindexed, firsts[::3], strict=True)
        for hit in result.hits[:3]
    ]
    return {
        "median (ms)": median(ours),
        "median / ripgrep's time": median(ours) / ripgrep,
        "p95 / ripgrep's time": quantiles(ours, n=20)[-1] / ripgrep,
        "a report of 5 KB (ms)": report_ms,
        f"the same, with a budget of {BUDGET_MS} ms (ms)": limited_ms,
        "memory added (MB)": added,
        "without the index: median / ripgrep's time": median(ms for ms, _ in unindexed) / ripgrep,
        "without the index: first three hits that the index gives too (%)": 100
        * sum(kept)
        / len(kept),
    }


def _report(tree: Path) -> str:
    """Prose and a call trace, of the tree's own names."""
    prose = (tree / "Documentation/admin-guide/bug-hunting.rst").read_text("utf-8")
    frames = (f" {name}+0x4c/0x1a0" for name in sample_names(tree, 30, seed=2))
    return "\n".join(["Call Trace:", *frames, prose])[:REPORT_BYTES]


def _settled_mb() -> float:
    time.sleep(2)  # freed memory is handed back when the process is quiet
    return memory_mb()
