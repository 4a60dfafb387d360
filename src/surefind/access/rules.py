"""Patterns that deny paths, as regexes that Python and the kernel read alike.

A regex matches the bytes of a whole absolute path, in any case. A folder's path ends in a slash.
"""

import os
import re
from collections.abc import Callable, Sequence
from typing import Literal

import msgspec

from ..system import WINDOWS
from ..system.paths import real_path, with_slashes

# Each regex, with whether it denies. The first that matches decides.
Regexes = tuple[tuple[str, bool], ...]

_CHARACTER = r"[^/][\x80-\xbf]*"  # one, of any length in UTF-8
_ANY_DRIVE = "[^/]*"  # what comes before a path's first slash
_WHOLE_NAMES = {"**": "(?:.*/)?", "*": "[^/]+/"}
_GITIGNORE_TOKEN = re.compile(r"\*+|\\.|\[[!^]?+\]?+[^]]*\]|.", re.DOTALL)
_WILDCARD_TOKEN = re.compile(r"\*+|.", re.DOTALL)
_PLAIN_START = re.compile(r"[^*?[\\]*(?:/|$)")
_SIMPLE_CLASS = re.compile(r"\[([!^]?)((?:\w|0-9|a-z|a-f|A-Z|A-F|[.,])+)\]", re.ASCII)


class Rules(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The last pattern that fits a path decides. It denies, unless it starts with `!`."""

    source: str  # where the user can change them, for a refusal to name
    folder: str  # where the patterns start; "" if they are absolute
    patterns: tuple[str, ...]
    # A wildcard fits a file's whole path: its `*` crosses slashes, and `?` is its only other sign.
    syntax: Literal["gitignore", "wildcard"] = "gitignore"


def denied_paths(patterns: Sequence[str], folders: Sequence[str]) -> list[Rules]:
    """The rules of the setting. A pattern that is not absolute starts at each of the folders."""
    expanded = [with_slashes(os.path.expanduser(pattern)) for pattern in patterns]
    absolute = tuple(filter(os.path.isabs, expanded))
    relative = tuple(re.sub(r"^\./", "/", it) for it in expanded if it not in absolute)
    starts = {"": absolute} | dict.fromkeys(folders, relative)
    return [Rules("surefind's setting deniedPaths", *start) for start in starts.items() if start[1]]


def regexes(rules: Rules) -> Regexes:
    found = []
    for line in reversed(rules.patterns):
        denies, pattern = line[:1] != "!", line.removeprefix("!")
        if rules.syntax == "gitignore" and "/" not in pattern.rstrip("/"):
            pattern = f"**/{pattern}"
        translate = _wildcard if rules.syntax == "wildcard" else _gitignore
        pattern = pattern if pattern[:1] == "/" else f"/{pattern}"
        plain = lead[0].rstrip("/") if (lead := _PLAIN_START.match(pattern)) else ""
        written = with_slashes(rules.folder).rstrip("/") + plain
        written = written[1:] if WINDOWS and re.match("/.:", written) else written
        # Paths are judged with their links resolved, so a denial's links must be too.
        real = with_slashes(real_path(written)).rstrip("/") if denies and written else written
        rest = translate(pattern[len(plain) :])
        starts = map(_literal, dict.fromkeys([written, real])) if written else [_ANY_DRIVE]
        found += [(start + rest, denies) for start in starts]
    return tuple(found)


def matcher(listed: Regexes) -> Callable[[bytes], bool]:
    """Tells whether these regexes deny a path, or a folder above it."""
    either = "|".join(f"({regex})" for regex, _ in listed)
    fullmatch = re.compile(either.encode(), re.IGNORECASE | re.DOTALL).fullmatch

    def covers(path: bytes) -> bool:
        for end in (*map(re.Match.end, re.finditer(b"/", path)), len(path)):
            if (found := fullmatch(path, 0, end)) and listed[(found.lastindex or 0) - 1][1]:
                return True
        return False

    return covers


def escaped(path: str) -> str:
    """The gitignore pattern that fits just this path."""
    return re.sub(r"[*?[\\]", r"\\\g<0>", with_slashes(path))


def _gitignore(pattern: str) -> str:
    names = pattern.rstrip("/").split("/")
    parts = [_WHOLE_NAMES.get(name) or f"{_name(name)}/" for name in names]
    if names[-1] == "**":
        parts[-1] = "[^/].*/"
    return "".join(parts) + ("" if pattern.endswith("/") else "?")


def _name(pattern: str) -> str:
    parts = []
    for token in _GITIGNORE_TOKEN.findall(pattern):
        if token[0] == "*":
            parts.append("[^/]*")
        elif simple := _SIMPLE_CLASS.fullmatch(token):
            parts.append(f"[^/{simple[2]}]" if simple[1] else f"[{simple[2]}]")
        elif token == "?" or (token[0] == "[" and token[1:]):  # such a class is taken as wider
            parts.append(_CHARACTER)
        else:
            parts.append(_literal(token[-1]))
    return "".join(parts)


def _wildcard(pattern: str) -> str:
    tokens = _WILDCARD_TOKEN.findall(pattern)
    parts = [".*" if it[0] == "*" else _CHARACTER if it == "?" else _literal(it) for it in tokens]
    if pattern.endswith("*"):  # it must fit no folder, since a later pattern may allow a file there
        parts[-1] = ".*[^/]" if tokens[-2:-1] == ["/"] else "(?:.*[^/])?"
    return "".join(parts)


def _literal(text: str) -> str:
    return "".join(f"\\x{byte:02x}" for byte in os.fsencode(text))
