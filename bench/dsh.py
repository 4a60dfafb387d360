"""Inside dsh: three subagents make 100 searches each, with the built-in tools and with the plugin.

Each arm gets the same searches, none of them twice, from a model that answers at once. The plugin
runs from a cold start, and three times with its index ready. Latency is the host's, from
`tools/pre-execute` to `tools/result`, spill files included.
"""

import random
import re
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import median, quantiles

import psutil

from tests.support.dsh import Call, Dsh, descendants, installed_home

from .measuring import median_of
from .queries import sources

AGENTS = 3
SEARCHES = 100
# Compaction would ask the scripted model for summaries.
ROWS = [{"id": "compaction-basic", "disabled": True}, {"id": "command-compact", "disabled": True}]


def measure(tree: Path) -> dict[str, float]:
    tree = tree.resolve()
    searches = sample_searches(tree, AGENTS * SEARCHES)
    theirs, their_peak = run_arm(tree, searches, plugin=False)
    their_median, their_p95 = latency(theirs)
    figures = {
        "built-in: median (ms)": their_median,
        "built-in: p95 (ms)": their_p95,
        "built-in: peak memory (MB)": their_peak,
        "built-in: searches that failed": sum(made.is_error for made in theirs),
    }
    with tempfile.TemporaryDirectory() as empty:
        idle = [("grep", {"pattern": f"name{number}"}) for number in range(len(searches))]
        floor = run_arm(Path(empty), idle, plugin=False)[1]
    figures["built-in, in an empty folder: peak memory / that"] = floor / their_peak

    def with_plugin(start: str) -> dict[str, float]:
        ours, our_peak = run_arm(tree, searches, plugin=True, is_warm=start != "cold")
        for our, their in zip(ours, theirs, strict=True):
            if our.is_error or not (their.is_error or our.meta["total"] == their.meta["total"]):
                raise AssertionError(f"{our.arguments}: {our.text[:200]} but {their.text[:200]}")
        our_median, our_p95 = latency(ours)
        return {
            "searches over the cap": sum(made.meta["truncated"] for made in ours),
            f"plugin, {start}: median, times lower": their_median / our_median,
            f"plugin, {start}: p95, times lower": their_p95 / our_p95,
            f"plugin, {start}: peak memory / the built-in's": our_peak / their_peak,
        }

    return figures | with_plugin("cold") | median_of(lambda _: with_plugin("index ready"))


def sample_searches(tree: Path, count: int) -> list[tuple[str, dict[str, str]]]:
    """Names as an agent meets them, while reading some file; so common names come up often."""
    rng, files = random.Random(6), sources(tree)
    searches = []
    while len(searches) < count:
        source = Path(rng.choice(files))
        text = (tree / source).read_text(errors="replace")
        if not (names := re.findall(r"\b[A-Za-z][A-Za-z0-9]*(?:_[A-Za-z0-9]+)+\b", text)):
            continue
        name, other = rng.choice(names), rng.choice(names)
        kinds = [
            ("grep", {"pattern": name}),
            ("grep", {"pattern": name, "path": str(source.parent)}),
            ("grep", {"pattern": rf"\b{name}\b"}),
            ("grep", {"pattern": f"{name}|{other}"}),
            ("glob", {"pattern": f"**/{source.stem}*"}),
            ("grep", {"pattern": name, "include": "*.h"}),
            ("grep", {"pattern": f"(?i){name}"}),
            ("grep", {"pattern": name, "path": source.parts[0]}),
            ("grep", {"pattern": rf"static .*{name}\("}),
            ("grep", {"pattern": f"{name}_missing"}),
        ]
        if (search := kinds[len(searches) % len(kinds)]) not in searches:
            searches.append(search)
    return searches


def run_arm(
    tree: Path, searches: list, plugin: bool, is_warm: bool = False
) -> tuple[list[Call], float]:
    calls = [Call(*search) for search in searches]
    with (
        tempfile.TemporaryDirectory() as home,
        Dsh(installed_home(home) if plugin else home, tree, ROWS) as dsh,
        peak_memory(dsh.process.pid) as peak,
    ):
        if is_warm:
            dsh.ask("glob", pattern="start indexing")
            wait_until_idle(*dsh.children())
        dsh.run([dsh.subagent(*calls[first::AGENTS]) for first in range(AGENTS)])
        if plugin and dsh.ripgrep_runs:
            raise AssertionError(f"the built-in answered {dsh.ripgrep_runs} searches:\n{dsh.log}")
    return calls, peak[0] / 1e6


def wait_until_idle(pid: int) -> None:
    while psutil.Process(pid).cpu_percent(0.5):
        pass


def latency(calls: list[Call]) -> tuple[float, float]:
    times = [made.end_ms - made.start_ms for made in calls]
    return median(times), quantiles(times, n=20)[-1]


@contextmanager
def peak_memory(host: int) -> Iterator[list[int]]:
    """The peak proportional set size of the host and all its descendants, parser workers too."""
    peak, done = [0], threading.Event()

    def watch() -> None:
        while not done.wait(0.2):
            size = 0
            for pid in (host, *descendants(host)):
                with suppress(OSError, TypeError, psutil.Error):
                    process = psutil.Process(pid)
                    # Until a child has started its own program, its pages are its parent's.
                    if pid == host or process.cmdline() != psutil.Process(process.ppid()).cmdline():
                        rollup = Path(f"/proc/{pid}/smaps_rollup").read_text()
                        size += int(re.search(r"Pss:\s*(\d+)", rollup)[1]) << 10
            peak[0] = max(peak[0], size)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield peak
    finally:
        done.set()
        watcher.join()


if __name__ == "__main__":
    for label, figure in measure(Path(sys.argv[1])).items():
        print(f"{label}: {figure:.1f}")
