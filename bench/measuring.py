"""Clocks, memory and ripgrep, for every part of the benchmark."""

import json
import multiprocessing
import re
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import Any, TypeVar

from surefind import Workspace
from surefind.engine.base import VCS_GLOBS
from surefind.options import GlobOptions, GrepOptions
from surefind.search.selection import selection_of
from surefind.service import client
from tests.support import RIPGREP

from .queries import Query

T = TypeVar("T")
RUNS = 3
COMMAND = str(Path(sys.executable).with_name("surefind"))


def timed(action: Callable[..., T], *arguments: object) -> tuple[float, T]:
    """Milliseconds, and the result."""
    started = time.perf_counter()
    result = action(*arguments)
    return (time.perf_counter() - started) * 1000, result


def median_of(run: Callable[[int], dict[str, float]]) -> dict[str, float]:
    """Each figure's median over `RUNS` runs, which get their numbers."""
    runs = []
    for number in range(RUNS):
        runs.append(run(number))
        print({label: round(it, 2) for label, it in runs[-1].items()}, file=sys.stderr)
    return {label: median(each[label] for each in runs) for label in runs[0]}


def wait_until_parsed() -> None:
    for thread in threading.enumerate():
        if thread.name == "surefind-ahead":
            thread.join()


def memory_mb(field: str = "RssAnon", pid: int | str = "self") -> float:
    found = re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    assert found
    return int(found[1]) / 1024


def in_new_process(action: Callable[..., T], *arguments: object) -> T:
    """For a measure of memory that nothing before it has touched."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(action, *arguments).result()


@contextmanager
def ready_service(*trees: Path) -> Iterator[int]:
    """The process id of a new service that has indexed these trees, one after another."""
    try:
        for tree in trees:
            client.request("glob", {"cwd": str(tree), "pattern": "start indexing"})
            status = wait_until_ready()
        yield status["pid"]
    finally:
        client.stop_all()


def wait_until_ready() -> dict[str, Any]:
    while True:
        status = client.request("status", {})
        if all(each["state"] != "indexing" for each in status["workspaces"]):
            return status
        time.sleep(0.05)


def time_kernel(workspace: Workspace, query: Query) -> float:
    """The floor of a call: making sure that the index is fresh, and counting the results."""
    path, include = ((it,) if it else () for it in (query.path, query.include))
    options = (
        GlobOptions(pattern=query.pattern, path=path)
        if query.kind == "glob"
        else GrepOptions(pattern=(query.pattern,), path=path, include=include)
    )
    context = workspace.results(options).context
    selection = selection_of(options, context.cwd, context.scopes)

    def count() -> object:
        if isinstance(options, GlobOptions):
            return context.engine.list_files(selection, "modified", 0, 1, context.budget)
        return context.engine.grep(options, selection, 0, context.budget)

    return timed(context.run, count)[0]


def run_ripgrep(tree: Path, query: Query) -> bytes:
    """With dsh's arguments."""
    if query.kind == "glob":
        flags = ["--files", f"--glob={query.pattern}", "--sort=modified", "--no-ignore", "--hidden"]
        flags += [f"--glob={glob}" for glob in VCS_GLOBS]
    else:
        flags = ["--json", f"--regexp={query.pattern}"]
        flags += [f"--glob={query.include}"] if query.include else []
    command = [RIPGREP, "--no-config", *flags, *(["--", query.path] if query.path else [])]
    done = subprocess.run(command, cwd=tree, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
    if done.returncode > 1:
        raise SystemExit(f"ripgrep failed on {query}")
    return done.stdout


def ripgrep_answer(query: Query, output: bytes) -> list[str]:
    """A glob's paths in order, or a grep's `path:line` sorted."""
    if query.kind == "glob":
        return output.decode().splitlines()
    records = (json.loads(line) for line in output.splitlines())
    matches = (record["data"] for record in records if record["type"] == "match")
    return sorted(f"{match['path']['text']}:{match['line_number']}" for match in matches)
