"""The files of an installation. Each plans the changes that bring it about, or undo it.

`ours` holds the signatures of what the installer wrote: see entries.py.
"""

import filecmp
import hashlib
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..config import editing
from ..config.editing import Change, backups, naming, read
from .document import Document
from .entries import SettingsEntry
from .programs import accelerator, is_accelerator


@dataclass(frozen=True)
class Settings:
    """A file that is the user's, with some entries of ours."""

    path: Path
    entries: Sequence[SettingsEntry]

    def document(self) -> Document:
        return Document(self.path, (read(self.path) or b"").decode())

    def signatures(self, ours: set[str]) -> set[str]:
        """Those that an install writes."""
        with naming(self.path):
            before = self.document()
            after = Document(self.path, self._with(before.text, ours))
            return self._candidates(after) - self._candidates(before)

    def candidates(self, unedited: bool = False) -> set[str]:
        with naming(self.path):
            return self._candidates(self.document(), unedited)

    def users_own(self, ours: set[str]) -> list[str]:
        with naming(self.path):
            document = self.document()
            return [kind for entry in self.entries if (kind := entry.users_own(document, ours))]

    def install(self, ours: set[str]) -> list[Change]:
        with naming(self.path):
            old = read(self.path)
            new = self._with((old or b"").decode(), ours).encode()
        by_hand = f"merge this into it yourself:\n{self._with('', ours).rstrip()}"
        return editing.rewrite(self.path, old, new, by_hand)

    def uninstall(self, ours: set[str]) -> list[Change]:
        with naming(self.path):
            old = read(self.path)
            text = (old or b"").decode()
            if (rest := self._without(text, ours)) == text:
                return []
            new = self._restored(text, rest, ours)
        by_hand = "take surefind's entries out of it yourself"
        return editing.rewrite(self.path, old, None if new is None else new.encode(), by_hand)

    def _candidates(self, document: Document, unedited: bool = False) -> set[str]:
        return {found for entry in self.entries for found in entry.candidates(document, unedited)}

    def _with(self, text: str, ours: set[str]) -> str:
        document = Document(self.path, text)
        for entry in self.entries:
            entry.add(document, ours)
        return document.text

    def _without(self, text: str, ours: set[str], original: str = "") -> str:
        document = Document(self.path, text)
        for entry in reversed(self.entries):
            entry.remove(document, ours, Document(self.path, original))
        return document.text

    def _restored(self, text: str, rest: str, ours: set[str]) -> str | None:
        """What uninstalling leaves, where `rest` is the text without our entries.

        Only a backup can tell an empty list that the user wrote from one that we leave.
        """
        fresh = self._with("", ours)
        ours_now = ours | self._candidates(Document(self.path, fresh))
        original = self._original(rest, ours)
        if original is not None and self._without(self._with(original, ours), ours_now) == rest:
            return original
        rest = self._without(text, ours, original or "")
        made_here = self._without(fresh, ours_now) == rest
        return None if made_here and not editing.is_linked(self.path) else rest

    def _original(self, rest: str, ours: set[str]) -> str | None:
        """The latest backup with nothing in it that an installer wrote."""
        users = self._candidates(Document(self.path, rest))
        for backup in backups(self.path):
            with suppress(ValueError, OSError):  # a damaged backup is not the original
                text = backup.read_bytes().decode()
                found = self._candidates(Document(self.path, text))
                if found <= users and self._without(text, ours) == text:
                    return text
        return None


@dataclass(frozen=True)
class Script:
    """A file that is all ours until the user edits it. Its signature is its hash."""

    path: Path
    comment: str
    body: str

    def signatures(self, ours: set[str]) -> set[str]:
        return {_digest(self._content())}

    def candidates(self, unedited: bool = False) -> set[str]:
        content = read(self.path) or b""
        return {_digest(content)} if content.startswith(self._heading()) else set()

    def users_own(self, ours: set[str]) -> list[str]:
        return ["script"] if self.path.exists() and not self.candidates() & ours else []

    def install(self, ours: set[str]) -> list[Change]:
        old = read(self.path)
        if old == self._content() or (old is not None and _digest(old) not in ours):
            return []
        return [editing.write(self.path, old, self._content())]

    def uninstall(self, ours: set[str]) -> list[Change]:
        if (old := read(self.path)) is None or _digest(old) not in ours:
            return []
        # Release 9fadcef backed up a user's script of this name, and overwrote it.
        restore = [editing.move(saved, self.path) for saved in backups(self.path)[:1]]
        return [editing.write(self.path, old, None), *restore]

    def _heading(self) -> bytes:
        return f"{self.comment} Written by `surefind install`".encode()

    def _content(self) -> bytes:
        return self._heading() + f". If you edit it, it is yours to keep.\n{self.body}".encode()


def _digest(content: bytes) -> str:
    return f"sha256:{hashlib.sha256(content).hexdigest()}"


@dataclass(frozen=True)
class Accelerator:
    """`surefind-rg` under the name `rg`. A ripgrep that was there moves to `aside`."""

    path: Path

    @property
    def aside(self) -> Path:
        return self.path.parent / "ripgrep" / self.path.name

    def is_installed(self) -> bool:
        return is_accelerator(self.path)

    def install(self) -> list[Change]:
        program = accelerator()
        if self.path.exists() and filecmp.cmp(self.path, program):
            return []
        if self.is_installed():
            return [editing.link(self.path, self._target(), program)]
        changes = []
        if os.path.lexists(self.path):
            if os.path.lexists(self.aside):  # the host has downloaded another since
                changes.append(editing.move(self.aside, editing.backup_name(self.aside)))
            changes.append(editing.move(self.path, self.aside))
        return [*changes, editing.link(self.path, None, program)]

    def uninstall(self) -> list[Change]:
        if not self.is_installed():
            return []
        restore = [editing.move(self.aside, self.path)] if os.path.lexists(self.aside) else []
        return [editing.link(self.path, self._target(), None), *restore]

    def _target(self) -> Path:
        return self.path.readlink() if self.path.is_symlink() else accelerator()
