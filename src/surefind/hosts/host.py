"""One host's installation: its files, and what the user should know about them."""

import json
import os
import shlex
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec

from ..config import editing
from ..config.editing import Change, naming, read
from ..engine.versions import ACCELERATED, is_accelerated
from ..errors import PathError
from .entries import Server
from .files import Accelerator, Script, Settings
from .programs import real_ripgrep

NO_RIPGREP = "surefind-rg runs ripgrep, and there is none on PATH; install ripgrep"


@dataclass(frozen=True, kw_only=True)
class Host:
    name: str
    folder: Path  # where it keeps its settings
    program: str | None  # its command, if no other program has that name
    settings: Settings  # the first entry is the MCP server
    others: Sequence[Settings | Script]
    lock: Path | None = None  # the one that the host takes to write its settings
    to_do: Sequence[str] = ()  # what only the user can do
    rg: Accelerator
    rg_note: str = ""  # what then runs `surefind-rg`; empty if the host must not be given it
    rg_obstacle: str = ""  # why `surefind-rg` gains nothing, whatever the ripgrep
    ripgrep_first: Path | None = None  # a folder with a ripgrep that it puts ahead of PATH
    ripgrep_last: Path | None = None  # the folder that it downloads one to, if PATH has none

    @property
    def server(self) -> Server:
        server = self.settings.entries[0]
        assert isinstance(server, Server)
        return server

    @property
    def record(self) -> Path:
        """Lists the signature of everything that the installer has written."""
        return self.folder / "surefind" / "installed.json"

    def is_present(self) -> bool:
        """Backups do not count, since they outlast an install into a host that was never there."""
        files = (name for _, _, names in os.walk(self.folder) for name in names)
        in_use = self.settings.path.exists() or any(".surefind-" not in name for name in files)
        return in_use or bool(self.program and shutil.which(self.program))

    def is_mentioned(self) -> bool:
        """Broken settings that have nothing of ours are for the host to report."""
        paths = [file.path for file in self._files() if os.access(file.path, os.R_OK)]
        in_text = any(b"surefind" in path.read_bytes() for path in paths)
        return in_text or self.record.exists() or self.rg.is_installed()

    def ours(self) -> set[str]:
        """The signatures of the entries that the installer may change."""
        if (record := read(self.record)) is not None:
            with suppress(ValueError, msgspec.ValidationError):  # a damaged one is as good as none
                return msgspec.convert(json.loads(record), set[str])
        # Release 9fadcef kept no record, but it always wrote both the server and the hook.
        found = {signature for file in self._files() for signature in file.candidates()}
        with naming(self.settings.path):
            server = self.server.candidates(self.settings.document())
        if server and found - server:
            return found
        return {signature for file in self._files() for signature in file.candidates(unedited=True)}

    def install(self, with_rg: bool) -> list[Change]:
        """The program comes first, so that no setting names one that is not there."""
        ours = self.ours()
        written = {signature for file in self._files() for signature in file.signatures(ours)}
        old, new = read(self.record), f"{json.dumps(sorted(ours | written), indent=2)}\n".encode()
        changes = [] if new == old else [editing.write(self.record, old, new)]
        if with_rg and not self.ripgrep():
            raise PathError(NO_RIPGREP)
        changes += self.rg.install() if with_rg else self.rg.uninstall()
        return changes + [change for file in self._files() for change in file.install(ours)]

    def uninstall(self) -> list[Change]:
        if not self.is_mentioned():
            return []
        ours = self.ours()
        changes = [change for file in reversed(self._files()) for change in file.uninstall(ours)]
        changes += self.rg.uninstall()
        if (record := read(self.record)) is not None:
            changes.append(editing.write(self.record, record, None))
        return changes

    def users_own(self) -> list[str]:
        """A sentence for each entry of the user's that stands in place of one of ours."""
        ours = self.ours() if self.is_mentioned() else None
        return [
            f"the surefind {kind} in {file.path} is your own, and stays as it is"
            for file in self._files()
            for kind in ([] if ours is None else file.users_own(ours))
        ]

    def server_advice(self) -> str:
        """Empty unless the server is the user's own."""
        if "server" not in self.settings.users_own(self.ours()):
            return ""
        return f"have your server run `{shlex.join(self.server.words())}`, or remove it and install"

    def ripgrep(self) -> str | None:
        """The one that `surefind-rg` will run in this host."""
        return real_ripgrep(self.rg_search_path())

    def rg_search_path(self) -> list[str]:
        folders = [self.ripgrep_first, *os.get_exec_path(), self.ripgrep_last, self.rg.aside.parent]
        return [str(folder) for folder in folders if folder]

    def why_rg_gains_nothing(self, version: str) -> str:
        """Empty if it does gain. `version` is the first line of its ripgrep's --version."""
        reasons = [self.rg_obstacle] if self.rg_obstacle else []
        if version and not is_accelerated(version):
            reasons.append(
                f"it speeds up only ripgrep {ACCELERATED}, and {self.ripgrep()} is {version!r}; "
                "name another in SUREFIND_RIPGREP"
            )
        return f"surefind-rg gains nothing: {'; also, '.join(reasons)}" if reasons else ""

    def _files(self) -> list[Settings | Script]:
        return [*self.others, self.settings]
