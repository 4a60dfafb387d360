"""Splitting text into terms, and the factors of BM25."""

import pytest

from surefind.search.relevance.terms import idf, saturation, stem, words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("get_language_from_request", "get language from request"),
        ("parseHTTPHeaders", "parse http headers"),
        ("MAX_RETRY-count", "max retry count"),
        ("allowedURLs utf8Decode", "allowed urls utf 8 decode"),
        ("Größe café", "größe café"),
        ("load用户登录 库", "load 用户 户登 登录 库"),
        ("__ -> ()", ""),
    ],
)
def test_identifiers_split_into_words(text, expected):
    assert words(text) == expected.split()


def test_the_forms_of_a_word_are_one_term():
    terms = [stem(word) for word in words("retries Retrying RETRY failedUploads")]
    assert terms == [*["retri"] * 3, "fail", "upload"]


def test_rare_terms_and_short_texts_score_higher():
    assert idf(1, 100) > idf(50, 100) > idf(100, 100) > 0
    assert saturation(0) == 0
    assert saturation(1) == pytest.approx(1)
    assert saturation(3, 4.0) < saturation(3) < saturation(1000) < 2.2
