"""A file's scores: for its use, its last write, and its nearness to files in use.

An access is worth about 1 when new, and then fades as 1/age. Four counters with half-lives a factor
of 12 apart, each weighted by its rate, follow that curve from minutes to weeks in constant space.

The other two map a result's index to a value. A result can hold thousands of paths, so the loops
over all of them run inside builtins.
"""

from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from itertools import compress, count, islice
from math import exp2

# When the file was last used, and the four counters as they stood then.
Usage = tuple[float, float, float, float, float]

_HALF_LIVES = _MINUTES, _HOUR, _HALF_DAY, _DAYS = 300, 3600, 43_200, 518_400

# A write may come from a tool rather than from whoever is working, so it counts for half.
_WRITE_WEIGHT = 0.5
_WRITE_HORIZON = 7 * 86_400
_CLOCK_SKEW = 60  # a stamp further in the future says nothing
BULK_WRITE = 64  # this many files within a second of each other are a checkout or a build
_MAX_SECONDS = 1024

# Nearness mostly orders files that have no history, and seldom outweighs a file's own.
_NEAR_WEIGHT = 0.1
_RECENT_FILES = 32
_MAX_NEAR_FILES = 200


def single(time: float) -> Usage:
    return (time, 1.0, 1.0, 1.0, 1.0)


def add_access(usage: Usage, time: float) -> Usage:
    """Processes may record out of order, so `time` can be before the last use."""
    last, *counters = usage
    latest = max(last, time)
    a, b, c, d = (
        counter * exp2((last - latest) / life) + exp2((time - latest) / life)
        for counter, life in zip(counters, _HALF_LIVES, strict=True)
    )
    return (latest, a, b, c, d)


def decayed_score(usage: Usage, now: float) -> float:
    last, a, b, c, d = usage
    since = last - now if last < now else 0.0
    return (
        a * exp2(since / _MINUTES)
        + b * exp2(since / _HOUR) * (_MINUTES / _HOUR)
        + c * exp2(since / _HALF_DAY) * (_MINUTES / _HALF_DAY)
        + d * exp2(since / _DAYS) * (_MINUTES / _DAYS)
    )


def modification(
    mtimes: Sequence[float], modified_in: Callable[[int], int], now: float
) -> dict[int, float]:
    """Files written together share the score of one write."""
    oldest = now - _WRITE_HORIZON
    if max(mtimes) < oldest:
        return {}
    seconds = list(map(int, mtimes))
    distinct = sorted(set(seconds))
    recent = distinct[bisect_left(distinct, oldest) : bisect_left(distinct, now + _CLOCK_SKEW)]
    values = {}
    for second in recent[-_MAX_SECONDS:]:
        together = max(1, modified_in(second))
        if together < BULK_WRITE:
            together += modified_in(second - 1) + modified_in(second + 1)
        if together < BULK_WRITE:
            # A slow build writes few at a time.
            together += modified_in(second - 2) + modified_in(second + 2)
            values[second] = _WRITE_WEIGHT * decayed_score(single(second), now) / together
    if not values:
        return {}
    return {i: values[seconds[i]] for i in compress(count(), map(values.__contains__, seconds))}


NearDirectories = list[tuple[str, str, float]]  # the bounds of a directory's paths, and its value


def recent_directories(
    used: Mapping[str, Usage], ordered: Sequence[str], now: float
) -> NearDirectories:
    """The directories and parent directories of the last files used, best first.

    `used` has the latest last, and `ordered` is its keys sorted. A directory's value is a mean over
    the used files below it, so that one near the top, which is near everything, counts for little.
    """
    sums: dict[str, float] = {}
    for path in islice(reversed(list(used)), _RECENT_FILES):
        value = _NEAR_WEIGHT * decayed_score(used[path], now)
        directory = path.rpartition("/")[0]
        for near in (directory, directory.rpartition("/")[0]):
            if near and value:
                sums[near] = sums.get(near, 0.0) + value
    near_directories = []
    for directory, total in sums.items():
        low, high = directory + "/", directory + "0"  # "0" is the character after "/"
        near_directories.append(
            (low, high, total / (bisect_left(ordered, high) - bisect_left(ordered, low)))
        )
    return sorted(near_directories, key=lambda item: -item[2])


def nearness(ordered: Sequence[str], near_directories: NearDirectories) -> dict[int, float]:
    """A directory that holds too much of the sorted result to tell files apart is skipped."""
    values: dict[int, float] = {}
    room = _MAX_NEAR_FILES
    first, last = ordered[0], ordered[-1]
    for low, high, value in near_directories:
        if low <= last and first < high:
            start = bisect_left(ordered, low)
            stop = bisect_left(ordered, high, start)
            if 0 < stop - start <= room:
                room -= stop - start
                for i in range(start, stop):
                    values[i] = values.get(i, 0.0) + value
    return values
