"""dsh as a host. Each of its profiles is an installation: a copy of the plugin, and a row."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..config.editing import Change, read, write
from ..dsh.profile import plugin_files
from ..errors import PathError, UsageError
from ..system import WINDOWS
from ..validation import naming
from .host import Host
from .parts import Part, Settings
from .patch import FOLDER, Row, row_fields
from .programs import launch

BUNDLE = "surefind-dsh"


def dsh_home(given: str | None = None) -> Path:
    """The desktop app shares this home on every platform, with its profile named `desktop`."""
    if given is not None and not given.strip():
        raise UsageError("--dsh-home is empty; name a directory, or leave the flag out")
    named = given or os.environ.get("DSH_HOME", "")
    if WINDOWS:
        named = named.removesuffix('"')  # Windows PowerShell passes 'C:\a b\' as C:\a b"
    return Path(os.path.expanduser(named if named.strip() else "~/.dsh")).absolute()


def profiles(home: Path, names: Sequence[str] = ()) -> list["Profile"]:
    """The named ones, or all."""
    found = {path.parent.name: path.parent for path in sorted(home.glob("profiles/*/package.json"))}
    if not found:
        raise PathError(f"{home} has no dsh profile; start dsh once, or name its --dsh-home")
    for name in set(names) - found.keys():
        raise UsageError(f"{home} has no profile {name!r}; it has {', '.join(found)}")
    return [Profile(folder) for name, folder in found.items() if name in names or not names]


class Profile(Host):
    own_folder = FOLDER

    def __init__(self, folder: Path) -> None:
        patch = Settings(folder / "cordis.patch.yml", [Row()])
        super().__init__(f"dsh {folder.name}", folder, patch, [_Plugin(folder / FOLDER)])

    def has_bundle(self) -> bool:
        """Whether `dsh plugin add` has put the plugin here."""
        with naming(package := self.folder / "package.json"):
            fields = json.loads(package.read_bytes())
            return BUNDLE in fields.get("dsh", {}).get("profile", {}).get("bundles", [])

    def left_alone(self) -> str:
        if self.has_bundle():
            return f"has the bundle {BUNDLE}, which `dsh plugin` manages"
        if self.record.parent.is_symlink():
            return f"{self.record.parent} is your own link, and stays as it is"
        return "has a surefind row of yours" if self.users_own() else ""

    def install(self) -> list[Change]:
        if self.has_bundle():  # dsh would load our copy in its place
            return self.uninstall()
        return [] if self.left_alone() else super().install()

    def uninstall(self) -> list[Change]:
        loaded = row_fields(self.settings.document().text).get("name") if self.users_own() else ""
        # The user's row stays, so what it loads must.
        is_users = self.record.parent.is_symlink() or FOLDER in str(loaded)
        return [] if is_users else super().uninstall()


@dataclass(frozen=True)
class _Plugin(Part):
    """The plugin's folder. A file's signature is its name, so the user's files beside it stay."""

    def is_mentioned(self) -> bool:
        return (self.path / "launch.json").exists()

    def install(self, ours: set[str]) -> list[Change]:
        ours.update(files := self._files())
        return self._become(files, ours, f"write {self.path}")

    def uninstall(self, ours: set[str]) -> list[Change]:
        return self._become({}, {*ours, *self._files()}, f"remove the plugin in {self.path}")

    def _files(self) -> dict[str, bytes]:
        return plugin_files() | {"launch.json": f"{json.dumps({'command': launch()})}\n".encode()}

    def _become(self, files: dict[str, bytes], ours: set[str], description: str) -> list[Change]:
        changes: list[Change] = []
        for name in sorted(set(map(os.path.basename, ours))):
            if (old := read(self.path / name)) != files.get(name):
                change = write(self.path / name, old, files.get(name))
                changes.append(change._replace(description="" if changes else description))
        return changes
