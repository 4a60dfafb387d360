"""Editing TOML through tomlkit, with comments left beside what they describe.

To tomlkit, the comments above a table are the end of the table before it. So a new table goes at
the end of the file, and one that is removed loses only its header and its keys.
"""

import re
import tomllib
from collections.abc import Callable
from contextlib import suppress
from functools import reduce
from operator import getitem
from typing import Any

import tomlkit

from ..config.jsonc import Keys

_BOM = "\ufeff"


def load(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text.removeprefix(_BOM))
    except tomllib.TOMLDecodeError as error:
        raise ValueError(f"not valid TOML: {error}") from None


def put(text: str, keys: Keys, value: object) -> str:
    """Set a key of an existing table."""

    def edit(body: str) -> str:
        if isinstance(value, dict):
            table = reduce(lambda inner, key: {key: inner}, reversed(keys), value)
            gap = "" if not body else "\n" if body.endswith("\n") else "\n\n"
            with suppress(ValueError):  # no header can add to an inline table
                load(appended := body + gap + tomlkit.dumps(table))
                return appended
        document = tomlkit.parse(body)
        _table(document, keys[:-1])[keys[-1]] = value
        return document.as_string()

    return _edited(text, edit)


def remove(text: str, keys: Keys) -> str:
    value = _table(load(text), keys)
    for key in value if isinstance(value, dict) else ():
        text = remove(text, (*keys, key))

    def edit(body: str) -> str:
        name = re.escape(".".join(map(str, keys)))
        for header in re.finditer(rf"(?m)(^\n)?^\[{name}\][ \t]*(\n|\Z)", body):
            with suppress(ValueError):  # inside a string or an array, the text above is unfinished
                load(body[: header.start()])
                body = body[: header.start()] + body[header.end() :]
                break
        document = tomlkit.parse(body)
        with suppress(KeyError):  # a table with no header of its own goes with its last key
            del _table(document, keys[:-1])[keys[-1]]
        return document.as_string()

    return _edited(text, edit)


def _table(document: Any, keys: Keys) -> Any:
    return reduce(getitem, keys, document)


def _edited(text: str, edit: Callable[[str], str]) -> str:
    """tomlkit takes no BOM, and ends the lines that it adds with LF."""
    body = text.removeprefix(_BOM)
    newline = "\r\n" if 0 < body.count("\r\n") == body.count("\n") else "\n"
    edited = edit(body.replace(newline, "\n")).replace("\n", newline)
    return _BOM + edited if text.startswith(_BOM) else edited
