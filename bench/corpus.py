"""The trees that the benchmark searches, made once from Debian's linux-source-6.1."""

import shutil
import subprocess
from pathlib import Path

ARCHIVE = Path("/usr/src/linux-source-6.1.tar.xz")
FFF_PACKAGE = "@ff-labs/fff-node@0.11.0"


def git(tree: Path, *arguments: str) -> str:
    identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid"]
    command = ["git", *identity, "-c", "gc.auto=0", *arguments]
    return subprocess.run(command, cwd=tree, check=True, capture_output=True, text=True).stdout


def prepare(home: Path) -> None:
    """Fill `home` with `linux`, `small` (its net and fs) and `fff`, unless they are there."""
    linux, small, fff = home / "linux", home / "small", home / "fff"
    if not linux.exists():
        if not ARCHIVE.exists():
            raise SystemExit(f"{ARCHIVE} is missing: install Debian's linux-source-6.1")
        home.mkdir(parents=True, exist_ok=True)
        subprocess.run(["tar", "xf", ARCHIVE], cwd=home, check=True)
        unpacked = home / "linux-source-6.1"
        # Debian's last block of rules ignores everything at the top.
        rules = (unpacked / ".gitignore").read_text()
        (unpacked / ".gitignore").write_text(rules[: rules.rindex("\n\n") + 1])
        commit(unpacked).rename(linux)
    if not small.exists():
        for name in ("net", "fs"):
            shutil.copytree(linux / name, small / name, symlinks=True)
        commit(small)
    if not fff.exists():
        subprocess.run(["npm", "install", "--silent", "--prefix", fff, FFF_PACKAGE], check=True)


def commit(tree: Path) -> Path:
    for command in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "The corpus"]):
        git(tree, *command)
    return tree
