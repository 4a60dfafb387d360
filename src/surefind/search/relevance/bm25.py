"""The two factors of BM25. A text's score is the sum over its terms of `idf * saturation`."""

import math

_K1 = 1.2  # how soon more occurrences stop adding to a score
_B = 0.75  # how much a long text's counts are discounted


def idf(matching: float, total: float) -> float:
    """The weight of a term that is in `matching` of `total` texts. Always above zero."""
    return math.log(1 + (max(total - matching, 0) + 0.5) / (matching + 0.5))


def saturation(count: float, length_ratio: float = 1.0) -> float:
    """What `count` occurrences are worth in a text `length_ratio` times the average length.

    One occurrence in an average text is worth 1, and no number of them more than 2.2.
    """
    return count * (_K1 + 1) / (count + _K1 * (1 - _B + _B * length_ratio))
