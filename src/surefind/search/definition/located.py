"""A definition that a search has found."""

import re
from collections.abc import Sequence

from ...symbols.document import Document
from ...symbols.entries import Entry, Role

_WORD = re.compile(r"[\w$]+")


class Located:
    def __init__(self, document: Document, entry: Entry, has_end: bool = True) -> None:
        self.document = document
        self.path = document.path
        self.stamp = document.stamp  # of the version that `entry` is in
        self.entry = entry
        self.is_real = entry.role < Role.SIGNATURE
        self.is_stub = entry.is_stub
        self.has_end = has_end  # False if there was no parse to tell where it ends
        self.inherited_from: str | None = None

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

    def is_of_text(self) -> bool:
        """Reads its file, and says whether that is the version which it was found in."""
        return self.document.text is not None and self.document.stamp == self.stamp
