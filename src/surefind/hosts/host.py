"""One installation in a host: its parts, and the record of what the installer wrote."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import msgspec

from ..config import editing
from ..config.editing import Change, read
from . import migrations
from .accelerator import Accelerator
from .entries import Server
from .parts import Part, Settings
from .programs import is_on_path


@dataclass(frozen=True)
class Host:
    name: str
    folder: Path  # where it keeps its settings
    settings: Settings  # the file that makes it start surefind
    others: Sequence[Part]
    rg: Accelerator | None = None
    to_do: str = ""  # what only the user can do
    lock: Path | None = None  # the one that the host takes to write its settings
    own_folder: ClassVar[str] = "surefind"

    @property
    def server(self) -> Server | None:
        return next((entry for entry in self.settings.entries if isinstance(entry, Server)), None)

    @property
    def record(self) -> Path:
        """Lists the signature of everything that the installer has written."""
        return self.folder / self.own_folder / "installed.json"

    def is_present(self) -> bool:
        """Backups do not count, since they outlast an install into a host that was never there."""
        files = (name for _, _, names in os.walk(self.folder) for name in names)
        in_use = self.settings.path.exists() or any(".surefind-" not in name for name in files)
        return in_use or is_on_path(self.name)

    def is_mentioned(self) -> bool:
        return self.record.exists() or any(part.is_mentioned() for part in self._parts())

    def ours(self) -> set[str]:
        """The signatures of what the installer may change."""
        if (record := read(self.record)) is not None:
            with suppress(ValueError, msgspec.ValidationError):  # a damaged one is as good as none
                return msgspec.convert(json.loads(record), set[str])
        return migrations.ours_without_record(it for part in self._parts() for it in part.found())

    def install(self) -> list[Change]:
        ours = self.ours()
        changes = [change for part in self._parts() for change in part.install(ours)]
        old, new = read(self.record), f"{json.dumps(sorted(ours), indent=2)}\n".encode()
        return changes if new == old else [editing.write(self.record, old, new), *changes]

    def uninstall(self) -> list[Change]:
        if not self.is_mentioned():
            return []
        ours = self.ours()
        changes = [change for part in reversed(self._parts()) for change in part.uninstall(ours)]
        if (record := read(self.record)) is not None:
            changes.append(editing.write(self.record, record, None))
        return changes

    def left_alone(self) -> str:
        """Why the installer has no business here, if it has none."""
        return ""

    def users_own(self) -> dict[str, Path]:
        """Where the user has an entry in place of one of ours, by its kind."""
        parts = self._parts() if self.is_mentioned() else []
        return {kind: part.path for part in parts for kind in part.users_own(self.ours())}

    def _parts(self) -> list[Part]:
        """The settings come last, so that they never name a program that is not there."""
        return [*filter(None, [self.rg]), *self.others, self.settings]
