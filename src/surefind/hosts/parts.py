"""The parts of an installation. Each plans the changes that bring it about, or undo it.

`ours` holds the signatures of what the installer wrote: see entries.py.
"""

import hashlib
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..config import editing
from ..config.editing import Change, backups, read
from ..validation import naming
from . import migrations
from .document import Document
from .entries import Entry


@dataclass(frozen=True)
class Part:
    path: Path

    def is_mentioned(self) -> bool:
        """Broken settings that have nothing of ours are for the host to report."""
        return os.access(self.path, os.R_OK) and b"surefind" in self.path.read_bytes()

    def found(self) -> set[str]:
        """The signatures that are there now, whoever wrote them."""
        return set()

    def users_own(self, ours: set[str]) -> list[str]:
        return []

    def install(self, ours: set[str]) -> list[Change]:
        """Adds the signatures of what it writes to `ours`."""
        raise NotImplementedError

    def uninstall(self, ours: set[str]) -> list[Change]:
        raise NotImplementedError


@dataclass(frozen=True)
class Settings(Part):
    """A file that is the user's, with some entries of ours."""

    entries: Sequence[Entry]

    def document(self) -> Document:
        return Document(self.path, (read(self.path) or b"").decode())

    def found(self) -> set[str]:
        with naming(self.path):
            return self._signatures(self.document().text)

    def users_own(self, ours: set[str]) -> list[str]:
        with naming(self.path):
            document = self.document()
            return [entry.kind for entry in self.entries if entry.signatures(document) - ours]

    def install(self, ours: set[str]) -> list[Change]:
        with naming(self.path):
            old = read(self.path)
            new = self._with(text := (old or b"").decode(), ours)
            ours |= self._signatures(new) - self._signatures(text)
        by_hand = f"merge this into it yourself:\n{self._with('', ours).rstrip()}"
        return editing.rewrite(self.path, old, new.encode(), by_hand)

    def uninstall(self, ours: set[str]) -> list[Change]:
        with naming(self.path):
            old = read(self.path)
            text = (old or b"").decode()
            if (rest := self._without(text, ours)) == text:
                return []
            new = self._restored(text, rest, ours)
        by_hand = "take surefind's entries out of it yourself"
        return editing.rewrite(self.path, old, None if new is None else new.encode(), by_hand)

    def _signatures(self, text: str) -> set[str]:
        document = Document(self.path, text)
        return {found for entry in self.entries for found in entry.signatures(document)}

    def _with(self, text: str, ours: set[str]) -> str:
        document = Document(self.path, text)
        for entry in self.entries:
            entry.add(document, ours)
        return document.content()

    def _without(self, text: str, ours: set[str], original: str = "") -> str:
        document = Document(self.path, text)
        for entry in reversed(self.entries):
            migrations.give_back(entry, document, Document(self.path, original), ours)
            entry.remove(document, ours)
        return document.content()

    def _restored(self, text: str, rest: str, ours: set[str]) -> str | None:
        """What uninstalling leaves, where `rest` is the text without our entries.

        Only a backup can tell an empty list that the user wrote from one that we leave.
        """
        fresh = self._with("", ours)
        ours_now = ours | self._signatures(fresh)
        original = self._original(rest, ours)
        if original is not None and self._without(self._with(original, ours), ours_now) == rest:
            return original
        rest = self._without(text, ours, original or "")
        made_here = self._without(fresh, ours_now) == rest
        return None if made_here and not editing.is_linked(self.path) else rest

    def _original(self, rest: str, ours: set[str]) -> str | None:
        """The latest backup with nothing in it that an installer wrote."""
        for backup in backups(self.path):
            with suppress(ValueError, OSError):  # a damaged backup is not the original
                text = backup.read_bytes().decode()
                gone = self._signatures(text) - self._signatures(rest)
                if not migrations.in_installers_form(gone) and self._without(text, ours) == text:
                    return text
        return None


@dataclass(frozen=True)
class Script(Part):
    """A file that is all ours until the user edits it. Its signature is its hash."""

    comment: str
    body: str

    def found(self) -> set[str]:
        old = read(self.path) or b""
        is_known = old == self._content() or migrations.SCRIPT_HEADING in old
        return {_digest(old)} if is_known else set()

    def users_own(self, ours: set[str]) -> list[str]:
        old = read(self.path)
        return [] if old is None or _digest(old) in ours else ["script"]

    def install(self, ours: set[str]) -> list[Change]:
        ours.add(_digest(self._content()))
        if (old := read(self.path)) == self._content() or self.users_own(ours):
            return []
        return [editing.write(self.path, old, self._content())]

    def uninstall(self, ours: set[str]) -> list[Change]:
        if (old := read(self.path)) is None or _digest(old) not in ours:
            return []
        overwritten = [editing.move(saved, self.path) for saved in backups(self.path)[:1]]
        return [editing.write(self.path, old, None), *overwritten]

    def _content(self) -> bytes:
        heading = "Written by `surefind install`. If you edit it, it is yours to keep."
        return f"{self.comment} {heading}\n{self.body}".encode()


def _digest(content: bytes) -> str:
    return f"sha256:{hashlib.sha256(content).hexdigest()}"
