"""The greps that models sent first for the questions in answers/, beside ripgrep.

Each is timed once in a process, from dsh's request to the JSON of its answer, since a model does
not repeat a call. Only the pipe to dsh is left out, as is dsh's parsing of ripgrep's output.
"""

import json
import multiprocessing
import sys
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, repeat
from pathlib import Path
from statistics import geometric_mean, median
from threading import Barrier, Lock
from typing import Any

from surefind import CancelToken, __version__
from surefind.config import Settings
from surefind.dsh.methods import tool
from surefind.service.call import Call
from surefind.service.pool import Pool
from surefind.service.session import version
from surefind.service.wire import to_json
from surefind.tools.methods import warm_up

from .answers.questions import GROUPS, HALVES, load
from .measuring import (
    in_new_process,
    ripgrep_answer,
    run_ripgrep,
    time_kernel,
    timed,
    wait_until_parsed,
)
from .queries import Query

Arguments = dict[str, Any]
Timings = list[tuple[float, int]]  # each call's milliseconds and matching lines
Settled = tuple[Timings, Timings, list[float]]  # as they are, with no source, and the kernel's part

FILTERS = {"skipTests", "exclude"}  # the built-in has none, so ripgrep finds more
RIPGREP_ROUNDS = 3
DSH_DEFAULTS = {
    "grepMaxMatches": 250,
    "grepMaxLineBytes": 2000,
    "globMaxResults": 100,
    "sampleOverCapGlobResults": False,
    "rawOutputMaxBytes": 20_000_000,
    "timeoutMs": 30_000,
}


def measure(home: Path, verbose: bool = False) -> dict[str, float]:
    """`home` holds the checkouts that the questions are about."""
    greps = {root.resolve(): calls for root, calls in first_greps(home).items()}
    calls = [(root, arguments) for root in greps for arguments in greps[root]]
    expected = [_time_ripgrep(*call) for call in calls]
    theirs = [ms for ms, _ in expected]
    settled, without_source, kernel = zip(*_time_all_settled(greps), strict=True)
    states = {
        "just indexed": [in_new_process(_time_at_once, *each) for each in greps.items()],
        "settled": settled,
        "settled, again with no source": without_source,
    }
    ours = {state: [ms for ms, _ in chain(*timings)] for state, timings in states.items()}
    ours["the kernel alone"] = [*chain(*kernel)]
    for state, timings in states.items():
        for call, (ms, total), (peer, lines) in zip(calls, chain(*timings), expected, strict=True):
            if total > lines or (total < lines and not FILTERS & call[1].keys()):
                raise SystemExit(f"surefind and ripgrep disagree about {call}")
            if verbose:
                print(f"{ms:7.1f} {peer:7.1f} {total:6} {state}", call[1], file=sys.stderr)
    counts = [in_new_process(_count_python_calls, *each) for each in greps.items()]
    figures = {"calls": len(theirs), "ripgrep: median (ms)": median(theirs)}
    for state, times in ours.items():
        ratios = [peer / ms for ms, peer in zip(times, theirs, strict=True)]
        figures |= {
            f"{state}: median (ms)": median(times),
            f"{state}: times faster than ripgrep": geometric_mean(ratios),
            f"{state}: calls that are slower (%)": 100 * sum(r < 1 for r in ratios) / len(ratios),
        }
    return figures | {"settled: Python calls, median": median(chain(*counts))}


def first_greps(home: Path) -> dict[Path, list[Arguments]]:
    """By repository, with no pattern twice."""
    greps: dict[Path, dict[str, Arguments]] = {}
    halves = (load(home, group, half) for group in GROUPS for half in HALVES)
    for question in chain.from_iterable(halves):
        for call in (call for turn in question.calls.values() for call in turn):
            if call["tool"] == "grep":
                arguments = call["arguments"]
                greps.setdefault(question.root, {})[arguments["pattern"]] = arguments
    return {root: list(by_pattern.values()) for root, by_pattern in greps.items()}


@contextmanager
def indexed(root: Path) -> Iterator[Call]:
    """What the plugin's child process has once it has indexed a tree."""
    pool = Pool()
    version()  # which its handshake looks up
    try:
        call = Call(pool, Settings(), CancelToken(), lambda *_: None)
        with call.workspace(str(root)) as workspace:
            workspace.wait_ready()
        yield call
    finally:
        pool.close()


def ask(call: Call, root: Path, arguments: Arguments) -> bytes:
    """With the params that the plugin sends for a model's arguments."""
    host = {"cwd": str(root), "caps": DSH_DEFAULTS, "version": __version__}
    return to_json(tool(call, {"name": "grep", "arguments": arguments, **host}))


def _time_calls(call: Call, root: Path, calls: list[Arguments]) -> Timings:
    answers = [timed(ask, call, root, arguments) for arguments in calls]
    return [(ms, json.loads(answer)["total"]) for ms, answer in answers]


def _time_at_once(root: Path, calls: list[Arguments]) -> Timings:
    with indexed(root) as call:
        return _time_calls(call, root, calls)


def _time_settled(root: Path, calls: list[Arguments], parsed: Barrier, turn: Lock) -> Settled:
    with indexed(root) as call:
        warm_up(call, {"cwd": str(root)})
        wait_until_parsed()
        parsed.wait()
        with turn, call.workspace(str(root)) as workspace:
            timings = (
                _time_calls(call, root, calls),
                _time_calls(replace(call, settings=Settings(max_excerpt_bytes=0)), root, calls),
                [time_kernel(workspace, _as_query(arguments)) for arguments in calls],
            )
        parsed.wait()  # a process that ends takes the processor too
        return timings


def _count_python_calls(root: Path, calls: list[Arguments]) -> list[int]:
    """In each settled grep. A generator that resumes counts too."""
    counts: list[Counter[str]] = []
    with indexed(root) as call:
        warm_up(call, {"cwd": str(root)})
        wait_until_parsed()
        for arguments in calls:
            counts.append(Counter())
            sys.setprofile(lambda _, event, __: counts[-1].update([event]))
            ask(call, root, arguments)
            sys.setprofile(None)
    return [each["call"] for each in counts]


def _time_all_settled(greps: dict[Path, list[Arguments]]) -> list[Settled]:
    """Each tree has its own process. They wait together, and are then timed in turn."""
    spawn = multiprocessing.get_context("spawn")
    with spawn.Manager() as manager, ProcessPoolExecutor(len(greps), spawn) as pool:
        shared = repeat(manager.Barrier(len(greps))), repeat(manager.Lock())
        return list(pool.map(_time_settled, greps, greps.values(), *shared))


def _as_query(arguments: Arguments) -> Query:
    pattern = ("(?i)" if arguments.get("ignoreCase") else "") + arguments["pattern"]
    return Query("grep", pattern, arguments.get("include"), arguments.get("path"))


def _time_ripgrep(root: Path, arguments: Arguments) -> tuple[float, int]:
    query = _as_query(arguments)
    runs = [timed(run_ripgrep, root, query) for _ in range(RIPGREP_ROUNDS)]
    return median(ms for ms, _ in runs), len(ripgrep_answer(query, runs[0][1]))
