"""semble's benchmark: model-labelled queries on public repositories, kept outside this project."""

import json
import math
import subprocess
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from statistics import mean
from typing import NamedTuple

# MIT-licensed, by the authors of semble. This fork has it at the commit that was used.
SOURCE = "https://github.com/pmbaumgartner/semble.git"
REVISION = "49bd6e2"
PUBLISHED = "results/semble-hybrid-64fa8cf54011.json"

Place = tuple[str, int, float]  # a path from the repository's top, and its first and last lines


class Question(NamedTuple):
    query: str
    answers: list[Place]


class Repository(NamedTuple):
    name: str
    language: str
    top: Path
    folder: str | None  # the part that semble searches
    questions: list[Question]
    published: float  # semble's NDCG@10


def fetch(home: Path) -> None:
    """Clone the benchmark and its repositories. One that cannot be had is left out."""
    _check_out(SOURCE, REVISION, home)
    for listed in _listed(home):
        try:
            _check_out(listed["url"], listed["revision"], home / "repos" / listed["name"])
        except subprocess.CalledProcessError:
            print(f"{listed['name']} cannot be fetched")


def repositories(home: Path, half: str) -> list[Repository]:
    """Sorted by language and name, they go to "tuning" and "held-out" in turn."""
    data = home / "benchmarks"
    published = {it["repo"]: it["ndcg10"] for it in _read(data / PUBLISHED)["repos"]}
    ordered = sorted(_listed(home), key=lambda it: (it["language"], it["name"]))
    found = []
    for listed in ordered[["tuning", "held-out"].index(half) :: 2]:
        name, top = listed["name"], home / "repos" / listed["name"]
        if any(top.glob("[!.]*")):
            questions = [
                Question(it["query"], list(map(_place, it["relevant"] + it.get("secondary", []))))
                for it in _read(data / "annotations" / f"{name}.json")
            ]
            folder = listed.get("benchmark_root")
            found.append(
                Repository(name, listed["language"], top, folder, questions, published[name])
            )
    return found


def ndcg(hits: Sequence[Place], answers: Sequence[Place]) -> float:
    """NDCG@10 as semble takes it: an answer counts at the first hit that overlaps it."""
    ranks = set()
    for path, first, last in answers:
        for rank, (found, start, end) in enumerate(hits[:10]):
            if f"/{found}".endswith(f"/{path}") and start <= last and first <= end:
                ranks.add(rank)
                break
    return _gain(ranks) / _gain(range(len(answers)))


def by_language(scores: Mapping[str, float], among: Iterable[Repository]) -> float:
    """The mean over languages of the mean over their repositories, as semble reports it."""
    languages = defaultdict(list)
    for repository in among:
        languages[repository.language].append(scores[repository.name])
    return mean(map(mean, languages.values()))


def _gain(ranks: Iterable[int]) -> float:
    return sum(1 / math.log2(rank + 2) for rank in ranks)


def _place(answer: str | dict) -> Place:
    fields = {"path": answer} if isinstance(answer, str) else answer
    return fields["path"], int(fields.get("start_line", 0)), float(fields.get("end_line", "inf"))


def _listed(home: Path) -> list[dict]:
    return _read(home / "benchmarks" / "repos.json")


def _read(path: Path):
    return json.loads(path.read_text("utf-8"))


def _check_out(url: str, revision: str, top: Path) -> None:
    if not top.exists():
        subprocess.run(["git", "clone", "-qn", "--filter=blob:none", url, top], check=True)
        subprocess.run(["git", "-C", top, "checkout", "-q", revision], check=True)
