"""Telling which of a query's words are nowhere, and whether the best hit is any good."""

from ...engine.base import CountedFile, TermCounts
from .query import Query
from .terms import idf, is_cjk, words

_TELLING_WORDS = 8  # a long report has many words that no file need have


def missing_terms(query: Query, counts: TermCounts) -> list[int]:
    """The words, names and quotes that are in no file's text or path."""
    present = {term for file in counts.files for term, *_ in file.terms}
    present.update(term for term, files in enumerate(counts.matching_files) if files)
    # A pair of characters may be the end of one Chinese word and the start of the next.
    characters = {it for term in present for it in query.terms[term].text if is_cjk(it)}
    return [
        at
        for at, (kind, text, _) in enumerate(query.terms)
        if at not in present
        and (
            kind == "quote"
            or (kind == "name" and len(words(text)) > 1)
            or (kind == "word" and characters.isdisjoint(text))
        )
    ]


def is_weak(query: Query, counts: TermCounts, best: CountedFile, missing: list[int]) -> bool:
    """Whether the best file lacks much of the query, counting rare words for more."""
    own = {term for term, *_ in best.terms}
    if query.lines_named_in(best.path) or any(query.terms[term].kind == "quote" for term in own):
        return False
    rarity = {
        term: idf(counts.matching_files[term], counts.text_files)
        for term in query.words
        if term in own or term in missing or counts.matching_files[term]
    }
    nowhere = rarity.keys() & missing
    share = 2 / 3 if len(rarity) <= _TELLING_WORDS and nowhere else 1 / 2
    if len(nowhere) == 1 and len(rarity) > 2:  # one among others is likely a filler, as "somehow"
        del rarity[nowhere.pop()]
    wanted = sum(sorted(rarity.values())[-_TELLING_WORDS:])
    return sum(value for term, value in rarity.items() if term in own) < share * wanted
