"""Runs one fuzz target on new seeds for a while. `make fuzz` runs them all."""

import argparse
import importlib
import logging
import os
import random
import tempfile
import time

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("target", choices=["planner", "names", "requests", "symbols"])
parser.add_argument("--minutes", type=float, default=10)
parser.add_argument("--seed", type=int, default=random.randrange(1 << 40), help="the first seed")
options = parser.parse_args()
logging.disable(logging.WARNING)  # the service logs every bad notification

with tempfile.TemporaryDirectory() as state:
    os.environ["SUREFIND_HOME"] = state
    target = importlib.import_module(f"fuzz.{options.target}")
    seed, end = options.seed, time.monotonic() + options.minutes * 60
    while time.monotonic() < end:
        try:
            target.run(seed)
        except Exception as error:
            error.add_note(f"Repeat this with --seed {seed}, and add the case to the tests.")
            raise
        seed += 1
print(f"{options.target}: {seed - options.seed:,} seeds from {options.seed}, no finding")
