"""Terms, which are the lower-cased stems of the words in a text's identifiers, and their weights.

By BM25, a text's score is the sum over its terms of `idf * saturation`.
"""

import math
import re
from functools import lru_cache

_K1 = 1.2  # how soon more occurrences stop adding to a score
_B = 0.75  # how much a long text's counts are discounted
# Chinese, Japanese and Korean, which need not put spaces between words.
_CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
_CJK_RUN = re.compile(f"[{_CJK}]+")
# A capital starts a word, as does the last of several capitals: HTTP|Server, but URLs.
_WORD = re.compile(rf"[{_CJK}]+|[A-Z]+s?(?![a-z])|[A-Z]?[^\W\d_A-Z{_CJK}]+|\d+")


def words(text: str) -> list[str]:
    """The lower-cased words of `text`. In Chinese, each pair of neighbouring characters is one."""
    found = []
    for word in _WORD.findall(text):
        if word.isascii() or not is_cjk(word):
            found.append(word.lower())
        else:
            found += [word[at : at + 2] for at in range(max(len(word) - 1, 1))]
    return found


def joined(found: list[str]) -> list[str]:
    """The same words, with Chinese pairs that overlap put together again."""
    return re.sub(rf"([{_CJK}])\n\1", r"\1", "\n".join(found)).splitlines()


@lru_cache(maxsize=4096)
def stem(word: str) -> str:
    if len(word) < 3 or not word.isascii():
        return word
    import snowballstemmer  # 20 ms and 3 MB, which most searches do not need

    # A stemmer keeps state while it works, so threads cannot share one.
    return str(snowballstemmer.stemmer("english").stemWord(word))


def is_cjk(text: str) -> bool:
    return _CJK_RUN.match(text) is not None


def idf(matching: float, total: float) -> float:
    """The weight of a term that is in `matching` of `total` texts. Always above zero."""
    return math.log(1 + (max(total - matching, 0) + 0.5) / (matching + 0.5))


def saturation(count: float, length_ratio: float = 1.0) -> float:
    """What `count` occurrences are worth in a text `length_ratio` times the average length.

    One occurrence in an average text is worth 1, and no number of them more than 2.2.
    """
    return count * (_K1 + 1) / (count + _K1 * (1 - _B + _B * length_ratio))
