"""A dsh profile on disk, and the changes that install the plugin in it or remove it."""

import json
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..config.editing import Change, backups, is_linked, naming, read, rewrite, write
from ..errors import ConfigError, PathError, UsageError
from ..system import WINDOWS
from .manifest import manifest
from .patch import FOLDER, add_row, has_users_row, remove_row, row_fields

PLUGIN = Path(__file__).with_name("plugin")
BUNDLE = "surefind-dsh"
LAUNCH = "launch.json"
# What the releases have put in the plugin's folder, so that an upgrade leaves none of it behind.
_RELEASED_FILES = [
    *("child.js", "config.js", "frames.js", "index.js", "search.js", "shadows.js"),
    *("config.json", "cordis.patch.yml", "package.json", "tools.json", LAUNCH),
]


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

    def is_mentioned(self) -> bool:
        return self.folder.exists() or b"surefind" in (read(self.patch) or b"")

    def not_ours(self) -> str:
        """Empty unless the plugin got here some other way than by the installer."""
        if self.has_bundle():
            return f"has the bundle {BUNDLE}, which `dsh plugin` manages"
        with naming(self.patch):
            if has_users_row(self.patch_text()):
                return f"the surefind row in {self.patch} is your own, and stays as it is"
        if self.folder.is_symlink():
            return f"{self.folder} is your own link, and stays as it is"
        return ""

    def install(self) -> list[Change]:
        """The files come first, so that the patch never names a plugin that is not there."""
        if self.not_ours():
            return []
        old = read(self.patch)
        with naming(self.patch):
            patched = add_row((old or b"").decode()).encode()
        # -P keeps a directory's own modules from standing in for surefind's.
        launch = json.dumps({"command": [sys.executable, "-P", "-m", "surefind"]}) + "\n"
        files = self._set_files("write", plugin_files() | {LAUNCH: launch.encode()})
        by_hand = f"put this first in it yourself:\n{add_row('').rstrip()}"
        return files + rewrite(self.patch, old, patched, by_hand)

    def uninstall(self) -> list[Change]:
        if self.folder.is_symlink():
            return []
        old = read(self.patch)
        with naming(self.patch):
            text = (old or b"").decode()
            new = self._original(text) if remove_row(text) != text else old
            loaded = row_fields(text).get("name") if has_users_row(text) else None
        changes = rewrite(self.patch, old, new, "take surefind's row out of it yourself")
        if loaded and FOLDER in str(loaded.value):  # the user's row stays, so what it loads must
            return changes
        return changes + self._set_files("remove the plugin in", {})

    def _set_files(self, verb: str, files: dict[str, bytes]) -> list[Change]:
        """Make these the plugin's files. Any that the user has put beside them stay."""
        changes: list[Change] = []
        for name in sorted({*plugin_files(), *_RELEASED_FILES}):
            if (old := read(self.folder / name)) != files.get(name):
                change = write(self.folder / name, old, files.get(name))
                description = "" if changes else f"{verb} {self.folder}"
                changes.append(change._replace(description=description))
        return changes

    def _original(self, text: str) -> bytes | None:
        """The patch without the row; None if the installer made the file.

        Only a backup can tell a patch that had no list from one that had an empty list.
        """
        saved = backups(self.patch)
        if not saved and text == add_row("") and not is_linked(self.patch):
            return None
        before = saved[0].read_bytes().decode(errors="replace") if saved else text
        with suppress(ConfigError):  # a damaged backup is not the original
            if before != text and add_row(before) == text:
                return before.encode()
        return remove_row(text).encode()
