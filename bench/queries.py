"""The queries: a written list, and names drawn from the tree so that it cannot be tuned to."""

import csv
import random
import re
from pathlib import Path
from typing import NamedTuple

from .corpus import git

LIST = Path(__file__).with_name("queries.tsv")
SAMPLED = "sampled"  # classed once ripgrep has counted its lines
_NAME = re.compile(rb"\b[A-Za-z]\w{7,}\b")


class Query(NamedTuple):
    kind: str
    pattern: str
    include: str | None = None
    path: str | None = None


def read_list(file: Path) -> list[Query]:
    with file.open(encoding="utf-8-sig", newline="") as rows:
        return [
            Query(row["class"], row["pattern"], row["include"] or None, row["path"] or None)
            for row in csv.DictReader(rows, delimiter="\t", quoting=csv.QUOTE_NONE)
        ]


def sources(tree: Path, glob: str = "*.c") -> list[str]:
    return git(tree, "ls-files", glob).splitlines()


def sample_names(tree: Path, count: int, seed: int = 0, glob: str = "*.c") -> list[str]:
    """One identifier from each of some files, all its identifiers being equally likely."""
    rng, files = random.Random(seed), sources(tree, glob)
    names: dict[str, None] = {}
    while len(names) < count:
        found = sorted(set(_NAME.findall((tree / rng.choice(files)).read_bytes())))
        if compound := [name for name in found if b"_" in name]:
            names[rng.choice(compound).decode()] = None
    return list(names)


def sample_queries(tree: Path, count: int, seed: int) -> list[Query]:
    """Real names, and a third as many that splice two of them and so are mostly absent."""
    names = sample_names(tree, count, seed)
    spliced = [
        f"{head.rpartition('_')[0]}_{tail.rpartition('_')[2]}"
        for head, tail in zip(names[::3], names[1::3], strict=False)
    ]
    return [Query(SAMPLED, name) for name in names + spliced]


def class_of(query: Query, lines: int) -> str:
    if query.kind == SAMPLED:
        return "rare and absent" if lines <= 50 else "medium" if lines <= 2000 else "broad"
    return "rare and absent" if query.kind in ("rare", "absent") else query.kind
