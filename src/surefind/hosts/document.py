"""A settings file in JSON or TOML, read and edited by key."""

from pathlib import Path
from typing import Any

from ..config import jsonc
from ..config.jsonc import Keys
from . import toml

_BOM = "\ufeff"
_COMMENT_MARKS = ("#", "//", "/*")


class Document:
    """The editors see `text`, which has no byte order mark, and LF where every line had CRLF."""

    def __init__(self, path: Path, content: str) -> None:
        self._syntax = toml if path.suffix == ".toml" else jsonc
        self._mark = _BOM if content.startswith(_BOM) else ""
        self._newline = "\r\n" if 0 < content.count("\r\n") == content.count("\n") else "\n"
        self.text = content.removeprefix(_BOM).replace(self._newline, "\n")

    def content(self) -> str:
        return self._mark + self.text.replace("\n", self._newline)

    def get(self, keys: Keys, kind: type = object) -> Any:
        """None if it is not there."""
        value = self._syntax.load(self.text)
        for depth, key in enumerate(keys):
            _expect(value, dict if isinstance(key, str) else list, keys[:depth])
            value = (value if isinstance(key, str) else dict(enumerate(value))).get(key)
            if value is None:
                return None
        _expect(value, kind, keys)
        return value

    def put(self, keys: Keys, value: object) -> None:
        """None removes it."""
        if self.get(keys) == value:
            return
        if value is None:
            self.remove(keys)
        elif self.get(keys[:-1]) is None:
            self.put(keys[:-1], {keys[-1]: value} if isinstance(keys[-1], str) else [value])
        else:
            self.text = self._syntax.put(self.text, keys, value)

    def remove(self, keys: Keys) -> None:
        """What this leaves empty goes too, unless it holds a comment."""
        if self.get(keys) is None:
            return
        self.text = rest = self._syntax.remove(self.text, keys)
        if len(keys) > 1 and not self.get(keys[:-1]):
            self.remove(keys[:-1])
            if any(self.text.count(mark) != rest.count(mark) for mark in _COMMENT_MARKS):
                self.text = rest


def _expect(value: object, kind: type, keys: Keys) -> None:
    if not isinstance(value, kind):
        wanted = "a list" if kind is list else "a table of settings"
        raise ValueError(f"{'.'.join(map(str, keys))} must be {wanted}")
