"""How far two words, or two paths' parts, are the same."""

from collections.abc import Iterable
from itertools import takewhile
from operator import eq


def shared_start(first: Iterable[str], second: Iterable[str]) -> int:
    return sum(takewhile(bool, map(eq, first, second)))
