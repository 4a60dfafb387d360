"""Editing JSON with comments, with no byte changed outside the value that is set or removed.

Comments and trailing commas are blanked out in a copy of the same length, where the standard
decoder finds each value's position.
"""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

Keys = Sequence[str | int]

_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_COMMENT = r"//[^\r\n]*+|/\*[\s\S]*?\*/"
# Each takes all the text up to its next find in one match, since a file can have many megabytes.
_UP_TO_COMMENT = re.compile(rf'({_COMMENT})|(?:[^"/]++|{_STRING})++')
_UP_TO_TRAILING_COMMA = re.compile(
    rf'(?:[^",\[{{]++|{_STRING}|[\[{{](?:\s*+,)?|,(?!\s*+[\]}}]))++|(,)'
)
_COMMA = re.compile(rf"(?:\s|{_COMMENT})*+,")
_SEPARATORS = re.compile(r"[\s,:]*")
_decode = json.JSONDecoder().raw_decode


class _Member(NamedTuple):
    key: str | int
    start: int  # of the key, in an object
    value_start: int
    end: int


@lru_cache(maxsize=8)  # so callers must not change the result
def load(text: str) -> dict[str, Any]:
    plain = _plain(text)
    try:
        settings = json.loads(plain) if plain.strip() else {}
    except json.JSONDecodeError as error:
        raise ValueError(f"not valid JSON: line {error.lineno}: {error.msg}") from None
    if not isinstance(settings, dict):
        raise ValueError("not a JSON object")
    return settings


def put(text: str, keys: Keys, value: object) -> str:
    """Set a member of an existing object or array. An index past the end appends."""
    if not _plain(text).strip():
        text += "\n{}\n" if text and not text.endswith("\n") else "{}\n"
    plain = _plain(text)
    opening, members, closing = _container(plain, keys[:-1])
    unit = found[1] if (found := re.search(r'(?m)^([ \t]+)"', plain)) else "  "
    one_line = bool(members) and "\n" not in text[opening:closing]

    def written(indent: str) -> str:
        dumped = json.dumps(value, indent=None if one_line else unit, ensure_ascii=False)
        return dumped.replace("\n", "\n" + indent)

    if old := _named(members, keys[-1]):
        return text[: old.value_start] + written(_indent(text, old.start)) + text[old.end :]
    outer = _indent(text, opening)
    indent = _indent(text, members[-1].start) if members else outer + unit
    label = f"{json.dumps(keys[-1])}: " if isinstance(keys[-1], str) else ""
    added = (" " if one_line else "\n" + indent) + label + written(indent)
    # After any comment, which belongs to the member before it.
    at = len(text[:closing].rstrip())
    if not members:
        closer = "" if "\n" in text[at:closing] else "\n" + outer
        return text[:at] + added + closer + text[at:]
    last = members[-1].end
    if _comma_after(text, last) is not None:
        return text[:at] + added + "," + text[at:]
    return text[:last] + "," + text[last:at] + added + text[at:]


def remove(text: str, keys: Keys) -> str:
    opening, members, closing = _container(_plain(text), keys[:-1])
    if not (member := _named(members, keys[-1])):
        return text
    start = len(text[: member.start].rstrip())
    comma = _comma_after(text, member.end)
    rest = text[member.end :] if comma is None else text[member.end : comma] + text[comma + 1 :]
    if "\n" in text[start : member.start] and not re.match(r"[ \t]*\r?\n", rest):
        start = member.start  # or the rest of this line could join a comment on the one above
    before = text[:start]
    if len(members) == 1:
        if not (text[opening + 1 : start] + text[member.end : closing]).strip():
            return text[: opening + 1] + text[closing:]
    elif comma is None and (earlier := _comma_after(text, members[-2].end)):
        before = before[:earlier] + before[earlier + 1 :]
    return before + rest


def _blank(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: re.sub(".", " ", found[1]) if found[1] else found[0], text)


@lru_cache(maxsize=8)
def _plain(text: str) -> str:
    with suppress(ValueError):  # the decoder is far quicker to find that there is nothing to blank
        json.loads(text)
        return text
    return _blank(_UP_TO_TRAILING_COMMA, _blank(_UP_TO_COMMENT, text))


def _comma_after(text: str, position: int) -> int | None:
    found = _COMMA.match(text, position)
    return found.end() - 1 if found else None


def _container(plain: str, keys: Keys) -> tuple[int, list[_Member], int]:
    """The positions of its two brackets, and what is between them."""
    if keys:
        member = _named(_container(plain, keys[:-1])[1], keys[-1])
        assert member
        opening = member.value_start
    else:
        opening = _skip(plain, 0)
    members: list[_Member] = []
    end = opening + 1
    while plain[start := _skip(plain, end)] not in "]}":
        key, end = _decode(plain, start) if plain[opening] == "{" else (len(members), start)
        value_start = _skip(plain, end)
        end = _decode(plain, value_start)[1]
        members.append(_Member(key, start, value_start, end))
    return opening, members, start


def _named(members: list[_Member], key: str | int) -> _Member | None:
    """Of two with one name, the last counts."""
    return next((member for member in reversed(members) if member.key == key), None)


def _skip(plain: str, position: int) -> int:
    found = _SEPARATORS.match(plain, position)
    assert found
    return found.end()


def _indent(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip(" \t"))]
