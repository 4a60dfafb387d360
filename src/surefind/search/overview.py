"""A grep with more than a page of matches: its folders, and a short page of the best lines."""

import heapq
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import islice

from msgspec.structs import replace

from ..engine.base import Hits, LineRange, Lines
from ..errors import PatternError
from ..options import GrepOptions
from ..results import Folder
from .context import SearchContext
from .grep_page import PageLines
from .order import FileOrder
from .relevance.matches import Branch, MatchRelevance, WeighedLine
from .selection import selection_of

_MOST_FOLDERS = 6
_MAIN_CHILD_SHARE = 0.7  # a subfolder with this much of its parent's matches stands in for it
_SPLIT_SHARE = 0.6  # a folder with this much of all matches is listed by its subfolders

_PAGE_FILES = 12
_FILES_IN_USE = 4
_PAGE_LINES = 40
_LINES_PER_FILE = 5
_SCORED_FILES = 200  # of the densest, and as many of those named like the pattern
_LONGEST_READ = 300  # matches of one file
# Among this many matches, a file that merely has many is not worth parsing around them all.
_VERY_BROAD_MATCHES = 1000
_SAMPLED_LINES = 10
_RARE_FILES = 400  # a branch with more candidates than this is not counted apart
_BRANCH_SECONDS = 0.5  # seldom reached with an index


def top_folders(paths: Sequence[str], counts: Sequence[int]) -> list[Folder]:
    """A few folders, none inside another, that hold most of the matches."""
    in_folder: Counter[str] = Counter()
    for path, count in zip(paths, counts, strict=True):
        in_folder[path.rpartition("/")[0]] += count
    total = in_folder.total()

    def children(prefix: str) -> Counter[str]:
        below: Counter[str] = Counter()
        for folder, count in in_folder.items():
            if folder and folder.startswith(prefix):
                end = folder.find("/", len(prefix) + 1)
                below[folder if end < 0 else folder[:end]] += count
        return below

    found: Counter[str] = Counter()
    pending = children("").most_common(_MOST_FOLDERS)[::-1]
    while pending:
        folder, count = pending.pop()
        inside = children(f"{folder}/").most_common(_MOST_FOLDERS)
        if count > _SPLIT_SHARE * total and sum(n for _, n in inside) > count / 2:
            pending += reversed(inside)
        elif inside and inside[0][1] >= _MAIN_CHILD_SHARE * count:
            pending.append(inside[0])
        else:
            found[folder] = count
    return [Folder(*each) for each in found.most_common(_MOST_FOLDERS)] or [Folder(".", total)]


def best_files(
    context: SearchContext,
    options: GrepOptions,
    hits: Hits,
    order: FileOrder,
    branches: Sequence[Branch],
    defining: Collection[str],
) -> tuple[PageLines, MatchRelevance]:
    """The files in use and then the most relevant, with their lines."""
    paths, counts = hits.paths, hits.counts
    by_file = _rare_branch_counts(context, options, hits, branches)
    line_counts: Counter[Branch] = Counter()
    for own in by_file.values():
        line_counts.update(own)
    common = [branch for branch in branches if branch not in line_counts]
    rest = max(sum(counts) - line_counts.total(), 0)
    relevance = MatchRelevance(branches, {**line_counts, **dict.fromkeys(common, rest)})

    def score(file: int) -> float:
        own = by_file.get(paths[file], {})
        others = max(counts[file] - sum(own.values()), 0)
        shared = dict.fromkeys(common, others // len(common) or others) if common and others else {}
        return relevance.of_file(paths[file], {**own, **shared}, paths[file] in defining)

    texts = {text for branch in branches for text in branch.literals if len(text) > 2}
    named = {f for text in texts for f, path in enumerate(paths) if text in path.lower()}
    scored = {
        *heapq.nlargest(_SCORED_FILES, range(len(paths)), key=counts.__getitem__),
        *heapq.nlargest(_SCORED_FILES, named, key=counts.__getitem__),
        *(file for file, path in enumerate(paths) if path in by_file or path in defining),
    }
    best = sorted(scored, key=lambda file: (-score(file), file))
    in_use = list(islice(order.in_use(), _FILES_IN_USE))
    files = list(dict.fromkeys([*in_use, *best]))[:_PAGE_FILES]
    is_very_broad = sum(counts) > _VERY_BROAD_MATCHES

    def lines_to_read(file: int) -> int:
        stands_out = file in in_use or paths[file] in by_file or paths[file] in defining
        is_sampled = is_very_broad and not stands_out and file not in named
        return min(counts[file], _SAMPLED_LINES if is_sampled else _LONGEST_READ)

    read = hits.read_lines([LineRange(file, 0, lines_to_read(file)) for file in files])
    return [pair for pair in zip(files, read, strict=True) if pair[1].matches], relevance


def best_lines(
    files: Sequence[Sequence[WeighedLine]],
    required: Collection[tuple[str, int]],
    options: GrepOptions,
    limit: int,
) -> set[tuple[str, int]]:
    """Those `required`, which are within `limit`, and the best few of each file in turn."""
    ranked = [heapq.nlargest(_LINES_PER_FILE, lines, key=_listing_worth) for lines in files]
    in_turn = [own[rank] for rank in range(_LINES_PER_FILE) for own in ranked if rank < len(own)]
    rows = 1 + (options.lines_before + options.lines_after) // 3
    most = min(limit, len(required) // 2 + max(_PAGE_LINES // rows, len(files)))
    kept = set(required)
    for line in in_turn:
        if len(kept) < most:
            kept.add((line.match.path, line.match.line_number))
    return kept


def _listing_worth(line: WeighedLine) -> float:
    return line.worth * (2 if line.match.is_definition else 1)


def without_lines(hits: Hits, given: Collection[tuple[str, int]]) -> Hits:
    """For the pages after a short one. The counts stay whole."""
    in_file = Counter(path for path, _ in given)

    def read_lines(ranges: Sequence[LineRange]) -> list[Lines]:
        # One more than could be dropped tells whether the file goes on.
        wider = [replace(r, take=r.take + in_file[hits.paths[r.file]] + 1) for r in ranges]
        parts = [only_lines(lines, given, False) for lines in hits.read_lines(wider)]
        return [lines.part(wanted) for wanted, lines in zip(ranges, parts, strict=True)]

    return replace(hits, read_lines=read_lines)


def only_lines(lines: Lines, places: Collection[tuple[str, int]], are_kept: bool) -> Lines:
    kept = [
        at for at, m in enumerate(lines.matches) if ((m.path, m.line_number) in places) == are_kept
    ]
    matches, offsets = [lines.matches[at] for at in kept], [lines.offsets[at] for at in kept]
    return Lines(matches, offsets, False, lines.stamp)


def _rare_branch_counts(
    context: SearchContext, options: GrepOptions, hits: Hits, branches: Sequence[Branch]
) -> dict[str, dict[Branch, int]]:
    """By path. A common branch must not bury the few lines of a rare one."""
    by_file: dict[str, dict[Branch, int]] = {}
    selection = selection_of(options, context.cwd, context.scopes)
    budget = context.budget.at_most(_BRANCH_SECONDS)
    matching = set(hits.paths) if branches[1:] else set()
    for branch in branches if matching else ():
        if budget.is_spent():
            break
        alone = replace(options, pattern=(branch.regex,), fixed_string=False, before=0, after=0)
        try:
            candidates = context.engine.candidates(alone, selection, budget)
        except PatternError:
            continue  # the branch cannot stand alone
        files = [file for file, path in enumerate(candidates.paths) if path in matching]
        if len(files) <= _RARE_FILES:
            found = candidates.search(files, 0, budget)
            for path, count in zip(found.paths, found.counts, strict=True):
                by_file.setdefault(path, {})[branch] = count
    return by_file
