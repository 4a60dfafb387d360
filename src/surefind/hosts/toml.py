"""Editing TOML through tomlkit, with comments left beside what they describe.

To tomlkit, the comments above a table are the end of the table before it. So a new table goes at
the end of the file, and one that is removed loses only its header and its keys.
"""

import re
import tomllib
from contextlib import suppress
from functools import reduce
from operator import getitem
from typing import Any

import tomlkit

from ..config.jsonc import Keys


def load(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise ValueError(f"not valid TOML: {error}") from None


def put(text: str, keys: Keys, value: object) -> str:
    """Set a key of an existing table."""
    if isinstance(value, dict):
        table = reduce(lambda inner, key: {key: inner}, reversed(keys), value)
        gap = "" if not text else "\n" if text.endswith("\n") else "\n\n"
        with suppress(ValueError):  # no header can add to an inline table
            load(appended := text + gap + tomlkit.dumps(table))
            return appended
    document = tomlkit.parse(text)
    _table(document, keys[:-1])[keys[-1]] = value
    return document.as_string()


def remove(text: str, keys: Keys) -> str:
    value = _table(load(text), keys)
    for key in value if isinstance(value, dict) else ():
        text = remove(text, (*keys, key))
    name = re.escape(".".join(map(str, keys)))
    for header in re.finditer(rf"(?m)(^\n)?^\[{name}\][ \t]*(\n|\Z)", text):
        with suppress(ValueError):  # inside a string or an array, the text above is unfinished
            load(text[: header.start()])
            text = text[: header.start()] + text[header.end() :]
            break
    document = tomlkit.parse(text)
    with suppress(KeyError):  # a table with no header of its own goes with its last key
        del _table(document, keys[:-1])[keys[-1]]
    return document.as_string()


def _table(document: Any, keys: Keys) -> Any:
    return reduce(getitem, keys, document)
