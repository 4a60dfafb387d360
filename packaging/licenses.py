"""Gathering the licences of what the frozen program carries, in a folder for each part."""

import json
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

LICENSE_NAME = re.compile(r"(?i)licen[cs]e|copying|copyright|notice|unlicense")


def collect(target: Path, modules: Iterable[str], libraries: Iterable[Path]) -> None:
    """Of Python, its packages, PyInstaller's loader, and the system's libraries."""
    homes = [sysconfig.get_path("stdlib"), sys.base_prefix]
    keep(target / "python", [file for home in homes for file in named_in(Path(home))])
    owners = metadata.packages_distributions()
    carried = {name for module in modules for name in owners.get(module.partition(".")[0], [])}
    owner_of = {
        Path(file.locate()).resolve(): distribution.name
        for distribution in metadata.distributions()
        for file in distribution.files or []
        if re.search(r"\.(so|pyd|dll|dylib)\b", file.name)
    }
    for library in map(Path.resolve, libraries):
        if library in owner_of:
            carried.add(owner_of[library])
        elif package := debian_package(library):
            keep(target / package, [Path("/usr/share/doc", package, "copyright")])
        elif not is_pythons(library) and library.parent.name != "surefind":
            # Homebrew keeps a library's licence one folder up.
            keep(target / library.name, named_in(library.parents[1]), "see its home page")
    for name in carried - {"surefind"} | {"pyinstaller"}:
        about = metadata.metadata(name)
        files = [file for file in metadata.files(name) or [] if LICENSE_NAME.match(file.name)]
        texts = [Path(file.locate()) for file in files if file.suffix not in (".py", ".pyc")]
        keep(target / name, texts, about.get("License-Expression") or about.get("License"))


def collect_crates(target: Path, project: Path) -> None:
    """Of the Rust crates in the kernel and `surefind-rg`, on any platform."""
    command = ["cargo", "metadata", "--locked", "--format-version=1"]
    for crate in json.loads(subprocess.check_output(command, cwd=project))["packages"]:
        if crate["source"]:
            folder = target / "crates" / f"{crate['name']}-{crate['version']}"
            keep(folder, named_in(Path(crate["manifest_path"]).parent), crate["license"])


def named_in(folder: Path) -> list[Path]:
    return [path for path in folder.iterdir() if LICENSE_NAME.match(path.name) and path.is_file()]


def is_pythons(library: Path) -> bool:
    """Python's own licence file covers the libraries that its installer brings."""
    return library.is_relative_to(Path(sys.base_prefix).resolve())


def debian_package(library: Path) -> str | None:
    if not shutil.which("dpkg-query"):
        return None
    # It may know the file under /lib and not /usr/lib, or the other way round.
    pattern = "*" + str(library).removeprefix("/usr")
    found = subprocess.run(["dpkg-query", "--search", pattern], capture_output=True, text=True)
    return found.stdout.partition(":")[0] or None


def keep(folder: Path, texts: list[Path], declared: str | None = None) -> None:
    """A part that ships no text gets a note of the licence that it declares."""
    if not texts and not declared:
        sys.exit(f"found no licence for {folder.name}")
    folder.mkdir(parents=True, exist_ok=True)
    for text in dict.fromkeys(texts):
        taken = folder / text.name
        if taken.exists() and taken.read_bytes() != text.read_bytes():
            taken = folder / f"{text.parent.name}-{text.name}"
        shutil.copyfile(text, taken)
    if not texts:
        (folder / "DECLARED").write_text(f"Licence: {declared}\n", "utf-8")
