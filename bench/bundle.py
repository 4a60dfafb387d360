"""Time to the first answer of a new process: the npm package's program beside the wheel's.

Run `make bundle`, then `python -m bench.bundle`. It searches this project, and needs no corpus.
"""

import json
import os
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path
from statistics import median

from surefind.service import PROTOCOL
from surefind.service.wire import frame

from .measuring import COMMAND

PROJECT = Path(__file__).parents[1]
ROUNDS = 15
# The second also waits for the parser to start.
FIRST_CALLS = {"glob": {"pattern": "*.py"}, "definition": {"name": "Workspace"}}


def first_answer_ms(program: str | Path, method: str) -> float:
    """Started and asked as by the dsh plugin, which does not wait for the handshake."""
    params = {"cwd": str(PROJECT), "path": "src", "text": True, **FIRST_CALLS[method]}
    hello = frame(id=1, method="initialize", params={"protocol": PROTOCOL})
    started, pipe = time.perf_counter(), subprocess.PIPE
    with subprocess.Popen([program, "serve", "--stdio"], 0, stdin=pipe, stdout=pipe) as child:
        child.stdin.write(hello + frame(id=2, method=method, params=params))
        with open(child.stdout.fileno(), "rb", closefd=False) as replies:
            _, answer = replies.readline(), replies.readline()
        elapsed = time.perf_counter() - started
    assert json.loads(answer)["result"]["total"] > 0, answer
    return elapsed * 1000


def measure() -> dict[str, float]:
    (tarball,) = PROJECT.glob(f"dist/npm/surefind-dsh-{sys.platform}-*.tgz")
    figures = {"packed (MB)": tarball.stat().st_size / 1e6}
    with tempfile.TemporaryDirectory() as folder, tarfile.open(tarball) as archive:
        os.environ["SUREFIND_HOME"] = f"{folder}/state"
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or the wheel's would compile each time
        archive.extractall(folder, filter="data")
        programs = {"wheel": COMMAND, "package": Path(folder, "package/program/surefind")}
        for method in FIRST_CALLS:
            times: dict[str, list[float]] = {name: [] for name in programs}
            for turn in range(ROUNDS):
                for name in list(programs)[:: (-1) ** turn]:
                    times[name].append(first_answer_ms(programs[name], method))
            figures |= {f"first {method}, {name} (ms)": median(times[name]) for name in programs}
    return figures


if __name__ == "__main__":
    for label, value in (measure() | {"load average": os.getloadavg()[0]}).items():
        print(f"{label}: {value:.1f}")
