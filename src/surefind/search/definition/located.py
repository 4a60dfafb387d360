"""A definition that a search has found, and its source."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ...results import Definition
from ...symbols import Entry, Role, read_lines, written_forms

_MAX_TEXT_BYTES = 12_000
_HEAD_LINES = 12
_WORD = re.compile(r"[\w$]+")


@dataclass(eq=False)
class Located:
    path: str
    absolute: str
    entry: Entry
    has_end: bool = True  # False if there was no parse to tell where it ends
    has_prototype: bool = False  # in the same file
    inherited_from: str | None = None

    @property
    def is_real(self) -> bool:
        return self.entry.role < Role.SIGNATURE

    @cached_property
    def head(self) -> tuple[str, bool]:
        """The start of its source, and whether there is more."""
        return self.source(_HEAD_LINES)

    def is_owned_by(self, owners: Sequence[str]) -> bool:
        """The innermost qualifiers must be its own. The rest may be modules that its path names."""
        if not owners:
            return True
        own = _WORD.findall(self.entry.qualified_name.rpartition(self.entry.name)[0])
        if "Companion" not in owners:  # Kotlin calls a companion's members by its class
            own = [word for word in own if word != "Companion"]
        shared = min(len(own), len(owners))
        if shared and own[-shared:] != list(owners[-shared:]):
            return False
        modules = owners[: len(owners) - shared]
        if self.path.endswith(".php") and len(modules) > 1:
            modules = modules[1:]  # an autoloader maps the first part to any folder
        folders = _WORD.findall(self.path.replace("-", "_").lower())
        return {module.replace("-", "_").lower() for module in modules} <= {*folders, "crate"}

    def source(self, max_lines: int) -> tuple[str, bool]:
        """Its text, and whether that is cut short. Nothing, if the file has changed meanwhile."""
        entry = self.entry
        count, above = entry.end_line - entry.start_line + 1, entry.name_line - entry.start_line
        try:
            lines = read_lines(
                self.absolute, entry.start_line, max(min(count, max_lines), above + 1)
            )
        except OSError:
            return "", True
        name_line = b"".join(lines[above : above + 1]).decode(errors="replace")
        if not any(word in name_line for word in written_forms(entry.name)):
            return "", True
        text = b"\n".join(lines[:max_lines])
        is_cut = count > max_lines or len(text) > _MAX_TEXT_BYTES or not self.has_end
        if len(text) > _MAX_TEXT_BYTES:
            text = text[: _MAX_TEXT_BYTES + 1].rpartition(b"\n")[0] or text[:_MAX_TEXT_BYTES]
        return text.decode(errors="replace"), is_cut

    def with_source(self, max_lines: int) -> Definition:
        symbol = self.entry.symbol()
        return Definition(self.path, symbol, *self.source(max_lines), self.inherited_from)
