"""NDCG@10 on semble's benchmark, and what each signal adds to it."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from statistics import mean
from unittest.mock import patch

from msgspec.structs import replace

from surefind import CancelToken, Config, Workspace
from surefind.cancel import Budget
from surefind.engine.base import Selection, TermCounts
from surefind.engine.kernel import KernelEngine
from surefind.search.relevance import files, query
from surefind.search.selection import resolve_scopes

from .dataset import Place, Repository, by_language, ndcg

# Each signal, and the weights that carry it.
SIGNALS = {
    "the words in the text": ["TEXT"],
    "the words in the file's name": ["FILE_NAME"],
    "the words in its folders": ["FOLDER"],
    "the words in a heading": ["IN_HEADING"],
    "exact names": ["EXACT_TEXT", "EXACT_HEADING", "EXACT_FILE_NAME"],
    "words close together": ["SAME_LINE", "SAME_WINDOW"],
    "the file's size": ["SIZE"],
    "source first": ["SOURCE"],
}


def score(repositories: list[Repository], is_whole: bool, indexed: bool = True) -> float:
    """Of the hits that `search_code` gives."""
    scores = {}
    for repository in repositories:
        with Workspace(repository.top, Config(enabled=indexed, frecency=False)) as workspace:
            workspace.wait_ready()
            each = []
            for question in repository.questions:
                result = workspace.search_code(
                    question.query, None if is_whole else repository.folder
                )
                hits = [(hit.path, hit.start_line, hit.end_line) for hit in result.hits]
                each.append(ndcg(hits, question.answers))
        scores[repository.name] = mean(each)
    return by_language(scores, repositories)


def signals(repositories: list[Repository], is_whole: bool) -> dict[str, float]:
    """The score of the order of files, with every signal and then without each."""
    scores: dict[str, dict[str, float]] = defaultdict(dict)
    for repository in repositories:
        each = defaultdict(list)
        for question in repository.questions:
            for name, hits in _rankings(repository, question.query, is_whole):
                each[name].append(ndcg(hits, question.answers))
        for name, values in each.items():
            scores[name][repository.name] = mean(values)
    return {name: by_language(values, repositories) for name, values in scores.items()}


def _rankings(
    repository: Repository, text: str, is_whole: bool
) -> Iterator[tuple[str, list[Place]]]:
    top = str(repository.top.resolve())
    paths = [] if is_whole or not repository.folder else [repository.folder]
    selection = Selection(cwd=top, scopes=resolve_scopes(top, top, paths))

    def ranker() -> Callable[[], list[Place]]:
        asked, budget = query.Query(text), Budget(None, CancelToken())
        counts = _cached(KernelEngine(None).count_terms(files.term_query(asked), selection, budget))
        unused = dict.fromkeys(range(len(counts.files)), 0.0)
        scorer = files.FileScorer(asked, counts)
        return lambda: [(each.file.path, 1, math.inf) for each in scorer.best(unused, 10)]

    rank = ranker()
    yield "all", rank()
    for name, weights in SIGNALS.items():
        with patch.multiple(files, **dict.fromkeys(weights, 0.0)):
            yield name, rank()
    with patch.object(query, "_forms", lambda _: ()):
        yield "other forms of a word", ranker()()


def _cached(counts: TermCounts) -> TermCounts:
    known = {}

    def find_lines(chosen):
        new = [file for file in chosen if file not in known]
        known.update(zip(new, counts.find_lines(new), strict=True))
        return [known[file] for file in chosen]

    return replace(counts, find_lines=find_lines)
