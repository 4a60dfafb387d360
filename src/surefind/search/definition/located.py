"""A definition that a search has found, and its source."""

import re

import msgspec

from ...results import Definition
from ...symbols import Entry, Role
from ...symbols.source import read_window

_MAX_TEXT_BYTES = 12_000
_WORD = re.compile(r"[\w$]+")


class Located(msgspec.Struct):
    path: str
    absolute: str
    entry: Entry
    offset: int  # of the line with its name
    line: str
    has_end: bool = True  # False if there was no parse to tell where it ends
    has_prototype: bool = False  # in the same file

    @property
    def is_real(self) -> bool:
        return self.entry.role < Role.SIGNATURE

    def is_owned_by(self, owners: list[str]) -> bool:
        """The innermost qualifiers must be its own. The rest may be modules that its path names."""
        own = _WORD.findall(self.entry.qualified_name.rpartition(self.entry.name)[0])
        if "Companion" not in owners:  # Kotlin calls a companion's members by its class
            own = [word for word in own if word != "Companion"]
        shared = min(len(own), len(owners))
        if shared and own[-shared:] != owners[-shared:]:
            return False
        modules = owners[: len(owners) - shared]
        if self.path.endswith(".php"):  # an autoloader maps the first part to any folder
            modules = modules[len(modules) > 1 :]
        folders = _WORD.findall(self.path.replace("-", "_").lower())
        return {*map(str.lower, modules)} <= {*folders, "crate"}

    def source(self, most_lines: int) -> tuple[str, bool]:
        """Its text, and whether that is cut short. Nothing, if the file has changed meanwhile."""
        entry = self.entry
        above = entry.name_line - entry.start_line
        start = 0 if above else self.offset
        try:
            window = read_window(self.absolute, start, self.offset - start + _MAX_TEXT_BYTES + 1)
        except OSError:
            return "", True
        before, after = window[: self.offset - start], window[self.offset - start :]
        if not after.decode(errors="replace").startswith(self.line[:200]):
            return "", True
        text = b"\n".join(before.rsplit(b"\n", above + 1)[-above - 1 :]) + after
        count = entry.end_line - entry.start_line + 1
        lines = text[:_MAX_TEXT_BYTES].split(b"\n")
        if len(text) > _MAX_TEXT_BYTES and len(lines) <= count:
            lines, count = lines[:-1] or lines, len(lines) + 1  # the last one is not whole
        lines = lines[: min(count, most_lines)]
        kept = b"\n".join(line.removesuffix(b"\r") for line in lines)
        return kept.decode(errors="replace"), len(lines) < count or not self.has_end

    def with_source(self, most_lines: int) -> Definition:
        return Definition(self.path, self.entry.symbol(), *self.source(most_lines))
