"""A dsh profile on disk, and the changes that install the plugin in it or remove it."""

import json
import os
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ..config.editing import Change, backups, naming, read, rewrite, write
from ..errors import ConfigError, PathError, UsageError
from ..system import WINDOWS
from .manifest import manifest
from .patch import FOLDER, add_row, has_row, remove_row

PLUGIN = Path(__file__).with_name("plugin")
BUNDLE = "surefind-dsh"
LAUNCH = "launch.json"


def dsh_home(given: str | None = None) -> Path:
    """The desktop app shares this home on every platform, with its profile named `desktop`."""
    if given is not None and not given.strip():
        raise UsageError("--dsh-home is empty; name a directory, or leave the flag out")
    named = given or os.environ.get("DSH_HOME", "")
    if WINDOWS:
        named = named.removesuffix('"')  # Windows PowerShell passes 'C:\a b\' as C:\a b"
    return Path(os.path.expanduser(named if named.strip() else "~/.dsh")).absolute()


def find_profiles(home: Path, names: Sequence[str] = ()) -> list["Profile"]:
    """The named profiles, or all of them."""
    packages = sorted(home.glob("profiles/*/package.json"))
    found = {package.parent.name: Profile(package.parent) for package in packages}
    if not found:
        raise PathError(f"{home} has no dsh profile; start dsh once, or name its --dsh-home")
    for name in names:
        if name not in found:
            raise UsageError(f"{home} has no profile {name!r}; it has {', '.join(found)}")
    return [profile for name, profile in found.items() if name in names or not names]


def plugin_files() -> dict[str, bytes]:
    files = {file.name: file.read_bytes() for file in sorted(PLUGIN.iterdir()) if file.is_file()}
    return files | {"tools.json": manifest()}


@dataclass(frozen=True)
class Profile:
    path: Path

    @property
    def patch(self) -> Path:
        return self.path / "cordis.patch.yml"

    @property
    def folder(self) -> Path:
        return self.path / FOLDER

    def patch_text(self) -> str:
        with naming(self.patch):
            return (read(self.patch) or b"").decode()

    def has_bundle(self) -> bool:
        """Whether `dsh plugin add` has put the plugin here."""
        with naming(package := self.path / "package.json"):
            fields = json.loads(package.read_bytes())
            return BUNDLE in fields.get("dsh", {}).get("profile", {}).get("bundles", [])

    def install(self) -> list[Change]:
        """The files come first, so that the patch never names a plugin that is not there."""
        text = self.patch_text()
        with naming(self.patch):
            patched = add_row(text)
        # -P keeps a directory's own modules from standing in for surefind's.
        launch = json.dumps({"command": [sys.executable, "-P", "-m", "surefind"]}) + "\n"
        files = plugin_files() | {LAUNCH: launch.encode()}
        stale = {name: data for name, data in files.items() if read(self.folder / name) != data}
        changes = [Change(f"write {self.folder}", partial(self._fill, stale))] if stale else []
        return changes + rewrite(self.patch, text, patched)

    def uninstall(self) -> list[Change]:
        text = self.patch_text()
        with naming(self.patch):
            changes = rewrite(self.patch, text, self._original(text)) if has_row(text) else []
        if self.folder.exists():
            changes.append(Change(f"remove {self.folder}", partial(shutil.rmtree, self.folder)))
        return changes

    def _fill(self, files: dict[str, bytes]) -> None:
        for name, content in files.items():
            write(self.folder / name, content)

    def _original(self, text: str) -> str | None:
        """The patch without the row; None if the installer made the file.

        Only a backup can tell a patch that had no list from one that had an empty list.
        """
        saved = backups(self.patch)
        if not saved and text == add_row(""):
            return None
        before = saved[-1].read_bytes().decode(errors="replace") if saved else text
        try:
            if before != text and add_row(before) == text:
                return before
        except ConfigError:
            pass  # a damaged backup is not the original
        return remove_row(text)
