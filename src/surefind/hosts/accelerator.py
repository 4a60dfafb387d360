"""`surefind-rg` under the name `rg`, and whether a host gains by it."""

import filecmp
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from ..config import editing
from ..config.editing import Change
from ..engine.versions import ACCELERATED, known_version
from ..errors import PathError
from .parts import Part
from .programs import ACCELERATOR, RG, accelerator

_NO_RIPGREP = "surefind-rg runs ripgrep, and there is none on PATH; install ripgrep"


@dataclass(frozen=True)
class Accelerator(Part):
    """A ripgrep that was at `path` moves to `aside`."""

    is_wanted: bool
    note: str = ""  # what then runs it; empty if the host must not be given it
    obstacle: str = ""  # why it gains nothing, whatever the ripgrep
    first: Path | None = None  # a folder with a ripgrep that the host puts ahead of PATH
    last: Path | None = None  # the folder that the host downloads one to, if PATH has none

    @property
    def aside(self) -> Path:
        return self.path.parent / "ripgrep" / RG

    def is_mentioned(self) -> bool:
        return _is_accelerator(self.path)

    def install(self, ours: set[str]) -> list[Change]:
        if not self.is_wanted:
            return self.uninstall(ours)
        if not self._ripgrep():
            raise PathError(_NO_RIPGREP)
        program = accelerator()
        if self.path.exists() and filecmp.cmp(self.path, program):
            return []
        if self.is_mentioned():
            return [editing.link(self.path, self._target(), program)]
        changes = []
        if os.path.lexists(self.path):
            if os.path.lexists(self.aside):  # the host has downloaded another since
                changes.append(editing.move(self.aside, editing.backup_name(self.aside)))
            changes.append(editing.move(self.path, self.aside))
        return [*changes, editing.link(self.path, None, program)]

    def uninstall(self, ours: set[str]) -> list[Change]:
        if not self.is_mentioned():
            return []
        restore = [editing.move(self.aside, self.path)] if os.path.lexists(self.aside) else []
        return [editing.link(self.path, self._target(), None), *restore]

    def why_no_gain(self, through: Path | None = None) -> str:
        """Empty if it does gain. `through` is a `surefind-rg` to ask for ripgrep's version."""
        reasons = [self.obstacle] if self.obstacle else []
        if not (ripgrep := self._ripgrep()):
            reasons.append(_NO_RIPGREP)
        elif not known_version(version := self._version(through or ripgrep)):
            reasons.append(
                f"it speeds up only ripgrep {ACCELERATED}, and {ripgrep} is {version!r}; "
                "name another in SUREFIND_RIPGREP"
            )
        return f"surefind-rg gains nothing: {'; also, '.join(reasons)}" if reasons else ""

    def _search_path(self) -> list[str]:
        folders = [self.first, *os.get_exec_path(), self.last, self.aside.parent]
        return [str(folder) for folder in folders if folder]

    def _ripgrep(self) -> str | None:
        """The one that `surefind-rg` will run in this host."""
        if named := os.environ.get("SUREFIND_RIPGREP"):
            return shutil.which(named)
        found = (shutil.which(os.path.join(folder, RG)) for folder in self._search_path())
        return next((path for path in found if path and not _is_accelerator(Path(path))), None)

    def _version(self, program: str | Path) -> str:
        # `surefind-rg` then takes itself for a nested run, which is not counted as a use.
        added = {"PATH": os.pathsep.join(self._search_path()), "SUREFIND_RG_TRIED": os.devnull}
        command = [program, "--version"]
        done = subprocess.run(command, input=b"", capture_output=True, env=os.environ | added)
        if done.returncode or not done.stdout:
            raise PathError(f"{program} fails: {done.stderr.decode(errors='replace').strip()}")
        return done.stdout.decode(errors="replace").partition("\n")[0].strip()

    def _target(self) -> Path:
        return self.path.readlink() if self.path.is_symlink() else accelerator()


def _is_accelerator(path: Path) -> bool:
    """Whether this is a link to `surefind-rg` or a copy, of any version or installation."""
    if path.is_symlink() and path.resolve().name == ACCELERATOR:
        return True
    # A user's script may well name this variable too.
    content = path.read_bytes() if path.is_file() else b""
    return b"SUREFIND_RIPGREP" in content and b"\0" in content
