"""The formula: an access is worth about 1 when new, and then fades as 1/age.

Four counters with half-lives a factor of 12 apart, each weighted by its rate, follow that curve
from minutes to weeks in constant space.
"""

from math import exp2

# When the file was last used, and the four counters as they stood then.
Usage = tuple[float, float, float, float, float]

_HALF_LIVES = _MINUTES, _HOUR, _HALF_DAY, _DAYS = 300, 3600, 43_200, 518_400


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
