"""The share of a judge's definitions that `definition` finds while a test double has their name.

`python -m bench.symbols.recall DIRECTORY LINUX`, where DIRECTORY is the one that `fetch.sh` filled.
"""

import argparse
import random
import re
import shutil
import tempfile
from pathlib import Path

from surefind import Config, Workspace

from .accuracy import CORPORA, judged_definitions

DOUBLES = "tests/doubles.py"
KOTLIN_LOCALS = re.compile(r"for \(.* in |when \(val \w+|\{ [\w, ()]* ->")


def is_mistagged(name: str, line: str, path: str) -> bool:
    """ctags takes `TEST(a, b) {` for a function `TEST`, and Kotlin's locals for methods."""
    if path.endswith(".kt"):
        return any(name in re.findall(r"\w+", local[0]) for local in KOTLIN_LOCALS.finditer(line))
    is_c = path.endswith((".c", ".cc", ".h"))
    return is_c and name.isupper() and line.lstrip().startswith(f"{name}(")


def recall(
    judged: dict[str, list[tuple[str, int]]], root: Path, most: int
) -> tuple[int, list[str]]:
    """How many definitions were looked up, and those that were not found."""
    wanted = []
    for number, (source, definitions) in enumerate(sorted(judged.items())):
        path = f"src/{number}/{Path(source).name}"
        (root / path).parent.mkdir(parents=True)
        shutil.copy(source, root / path)
        lines = Path(source).read_text(errors="replace").split("\n")
        wanted += [
            (name, path, line, source)
            for name, line in definitions
            if name.strip() and not is_mistagged(name, lines[line - 1], source)
        ]
    wanted = random.Random(0).sample(wanted, min(most, len(wanted)))
    (root / DOUBLES).parent.mkdir()
    names = sorted({name for name, *_ in wanted if name.isidentifier()})
    (root / DOUBLES).write_text("".join(f"def {name}():\n    return fake\n" for name in names))
    missed = []
    # Without an index nothing is parsed ahead, so the lookups have to choose their files.
    with Workspace(root, Config(enabled=False, frecency=False)) as workspace:
        for name, path, line, source in wanted:
            found = workspace.definition(name, limit=1000).definitions
            ranges = [(d.symbol.start_line, d.symbol.end_line) for d in found if d.path == path]
            if not any(start <= line <= end for start, end in ranges):
                missed.append(f"{name} at {source}:{line}")
    return len(wanted), missed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("linux", type=Path)
    parser.add_argument("--only", nargs="+", choices=CORPORA, default=[*CORPORA])
    parser.add_argument("--errors", action="store_true", help="list what was not found")
    parser.add_argument("--sample", type=int, default=1000, help="definitions in each language")
    args = parser.parse_args()
    for label in args.only:
        judged = judged_definitions(label, args.directory.resolve(), args.linux)
        with tempfile.TemporaryDirectory() as root:
            total, missed = recall(judged, Path(root), args.sample)
        share = f"{1 - len(missed) / total:.3f} of {total:,}" if total else "no judge"
        print(f"{label}: {share}", *(missed if args.errors else ()), sep="\n  ", flush=True)


if __name__ == "__main__":
    main()
