"""Edits to JSON with comments, wherever the commas, comments and line breaks fall."""

import json

from hypothesis import given
from hypothesis import strategies as st

from surefind.config import jsonc

GAPS = st.sampled_from(["", " ", "\n  ", "\r\n\t", ' // ",]§\n', "/* }, § */"])
VALUES = st.sampled_from([1, None, "//", '",}\\', [], {"a": [1, {}]}])


@st.composite
def objects(draw):
    values = draw(st.dictionaries(st.sampled_from("abc"), VALUES))
    tokens = [
        token
        for key, value in values.items()
        for token in (json.dumps(key), ":", json.dumps(value), ",")
    ]
    tokens = ["{", *(tokens if draw(st.booleans()) else tokens[:-1]), "}", ""]
    return values, "".join(draw(GAPS) + token for token in tokens)


@given(objects(), st.sampled_from("abc"), VALUES)
def test_putting_changes_one_value_and_no_comment(drawn, key, value):
    values, text = drawn
    edited = jsonc.put(text, [key], value)
    assert jsonc.load(edited) == values | {key: value}
    assert edited.count("§") == text.count("§")


@given(objects(), st.sampled_from("abc"))
def test_removing_takes_one_member_and_only_the_comments_inside_it(drawn, key):
    values, text = drawn
    edited = jsonc.remove(text, [key])
    assert jsonc.load(edited) == {name: it for name, it in values.items() if name != key}
    assert edited.count("§") >= text.count("§") - 2 * (key in values)
