"""The greps that models sent first for the questions in answers/, beside ripgrep.

Each is timed once in a process, from dsh's request to the JSON of its answer, since a model does
not repeat a call. Only the pipe to dsh is left out, as is dsh's parsing of ripgrep's output.
"""

import json
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any

from surefind import CancelToken
from surefind.config import Settings
from surefind.dsh.methods import grep
from surefind.service.call import Call
from surefind.service.pool import Pool
from surefind.service.wire import to_json

from .answers.questions import HALVES, load
from .measuring import in_new_process, ripgrep_answer, run_ripgrep, timed
from .queries import Query

Arguments = dict[str, Any]

SETTLE_SECONDS = 30
RIPGREP_ROUNDS = 3
DSH_DEFAULTS = {
    "grepMaxMatches": 250,
    "grepMaxLineBytes": 2000,
    "globMaxResults": 100,
    "sampleOverCapGlobResults": False,
    "searchMetaMaxBytes": 65_536,
    "rawOutputMaxBytes": 20_000_000,
    "timeoutMs": 30_000,
}


def measure(home: Path, verbose: bool = False) -> dict[str, float]:
    """`home` holds the checkouts that the questions are about."""
    waits = {"just indexed": 0, f"{SETTLE_SECONDS} s after the first search": SETTLE_SECONDS}
    theirs: list[float] = []
    ours: dict[str, list[float]] = {state: [] for state in waits}
    for root, calls in first_greps(home).items():
        expected = [_time_ripgrep(root, arguments) for arguments in calls]
        theirs += [ms for ms, _ in expected]
        for state, wait in waits.items():
            found = in_new_process(_time_surefind, root, calls, wait)
            ours[state] += [ms for ms, _ in found]
            for arguments, (ms, total), (peer, lines) in zip(calls, found, expected, strict=True):
                if total > lines or (total < lines and not arguments.get("skipTests")):
                    raise SystemExit(f"surefind and ripgrep disagree about {arguments}")
                if verbose:
                    print(f"{ms:7.1f} {peer:7.1f} {total:6} {state}", arguments, file=sys.stderr)
    figures = {"calls": len(theirs), "ripgrep: median (ms)": median(theirs)}
    for state, times in ours.items():
        ratios = [peer / ms for ms, peer in zip(times, theirs, strict=True)]
        figures |= {
            f"{state}: median (ms)": median(times),
            f"{state}: times faster than ripgrep": geometric_mean(ratios),
            f"{state}: calls that are slower (%)": 100 * sum(r < 1 for r in ratios) / len(ratios),
        }
    return figures


def first_greps(home: Path) -> dict[Path, list[Arguments]]:
    """By repository, with no pattern twice."""
    greps: dict[Path, dict[str, Arguments]] = {}
    for question in (question for half in HALVES for question in load(home, half)):
        for call in (call for turn in question.calls.values() for call in turn):
            if call["tool"] == "grep":
                arguments = call["arguments"]
                greps.setdefault(question.root, {})[arguments["pattern"]] = arguments
    return {root: list(by_pattern.values()) for root, by_pattern in greps.items()}


@contextmanager
def indexed(root: Path) -> Iterator[Call]:
    """What the plugin's child process has once it has indexed a tree."""
    pool = Pool()
    try:
        call = Call(pool, Settings(), CancelToken(), None, lambda *_: None)
        with call.workspace(str(root)) as workspace:
            workspace.wait_ready()
        yield call
    finally:
        pool.close()


def ask(call: Call, root: Path, arguments: Arguments) -> bytes:
    """With the params that the plugin sends for a model's arguments."""
    builtin = {key: arguments[key] for key in ("pattern", "path", "include") if key in arguments}
    additions = {key: value for key, value in arguments.items() if key not in builtin}
    host = {"cwd": str(root), "agent": "", "caps": DSH_DEFAULTS, "rawSpill": True, "whole": False}
    return to_json(grep(call, {**builtin, "additions": additions, **host}))


def _time_surefind(root: Path, calls: list[Arguments], wait: float) -> list[tuple[float, int]]:
    with indexed(root) as call:
        if wait:
            ask(call, root, {"pattern": "TODO"})
            time.sleep(wait)
        answers = [timed(ask, call, root, arguments) for arguments in calls]
    return [(ms, json.loads(answer)["meta"]["total"]) for ms, answer in answers]


def _time_ripgrep(root: Path, arguments: Arguments) -> tuple[float, int]:
    pattern = ("(?i)" if arguments.get("ignoreCase") else "") + arguments["pattern"]
    query = Query("grep", pattern, arguments.get("include"), arguments.get("path"))
    runs = [timed(run_ripgrep, root, query) for _ in range(RIPGREP_ROUNDS)]
    return median(ms for ms, _ in runs), len(ripgrep_answer(query, runs[0][1]))
