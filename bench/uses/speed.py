"""Times `definition` with its uses on a settled tree, asking for each name only once."""

import argparse
import random
import re
import threading
import time
from pathlib import Path
from statistics import median

import surefind
from surefind.symbols.store import STORE

_FUNCTION = r"^\s*(export )?(async )?(def|func|function) (\([^)]*\) )?(?P<name>\w{3,})\("
_SAMPLE = 200


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.uses.speed", description=__doc__)
    parser.add_argument("tree", type=Path)
    parser.add_argument("names", nargs="*", help="by default, a seeded sample of its functions")
    options = parser.parse_args()
    with surefind.Workspace(options.tree, surefind.Config(frecency=False)) as workspace:
        workspace.wait_ready()
        if not (names := options.names):
            lines = workspace.grep(_FUNCTION, limit=None, skip_tests=True).matches
            every = sorted({re.search(_FUNCTION, each.line)["name"] for each in lines})
            names = random.Random(0).sample(every, min(_SAMPLE, len(every)))
        workspace.definition("main")  # starts the parsing in the background
        for thread in threading.enumerate():
            if thread.name == "surefind-ahead":
                thread.join()
        times = []
        for name in names:
            started = time.perf_counter(), time.process_time()
            result = workspace.definition(name, related=True)
            times.append((time.perf_counter() - started[0], time.process_time() - started[1]))
            if options.names:
                print(f"{times[-1][0]:.2f} s, {times[-1][1]:.2f} s of CPU:", *result.use_counts)
        waited, computed = (1000 * median(each) for each in zip(*times, strict=True))
        print(f"median {waited:.1f} ms, {computed:.1f} ms of CPU; store {STORE.size >> 20} MB")


if __name__ == "__main__":
    main()
