"""Scores search_code on semble's benchmark. It takes some minutes, and times nothing."""

import argparse
import os
import tempfile
from pathlib import Path

from . import dataset, quality


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.relevance", description=__doc__)
    parser.add_argument("half", choices=["tuning", "held-out"], help="tune only on the first")
    parser.add_argument("--data", type=Path, default=Path(".bench/semble"), help="its checkout")
    parser.add_argument("--fetch", action="store_true", help="clone what is missing first")
    parser.add_argument("--signals", action="store_true", help="say what each signal adds")
    options = parser.parse_args()
    if options.fetch:
        dataset.fetch(options.data)
    if not options.data.is_dir():
        parser.error(f"{options.data} does not exist; add --fetch")
    chosen = dataset.repositories(options.data, options.half)
    published = dataset.by_language({each.name: each.published for each in chosen}, chosen)
    print(f"{len(chosen)} repositories, {sum(len(each.questions) for each in chosen)} queries")
    print(f"semble, as published: {published:.3f}")
    with tempfile.TemporaryDirectory() as state:
        os.environ["SUREFIND_HOME"] = state
        ours = quality.score(chosen, is_whole=False)
        print(f"search_code: {ours:.3f}, which is {ours / published:.3f} of that", flush=True)
        print(f"on whole repositories: {quality.score(chosen, is_whole=True):.3f}", flush=True)
        unindexed = quality.score(chosen, is_whole=False, indexed=False)
        print(f"without the index: {unindexed:.3f}", flush=True)
    if options.signals:
        parts, whole = (quality.signals(chosen, is_whole) for is_whole in (False, True))
        print(f"the order of files: {parts['all']:.3f}; on whole repositories {whole['all']:.3f}")
        for name in list(parts)[1:]:
            gains = (f"{scores['all'] - scores[name]:+.3f}" for scores in (parts, whole))
            print(f"| {name} | {' | '.join(gains)} |")


if __name__ == "__main__":
    main()
