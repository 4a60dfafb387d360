"""Usage: python pack.py FROZEN OUT

Writes two npm tarballs to OUT: the plugin, and the platform's package with what freeze.py left in
FROZEN. It runs on any system, whichever the program is for.
"""

import io
import json
import os
import sys
import tarfile
import time
from pathlib import Path
from typing import Any

from licenses import collect_crates

PROJECT = Path(__file__).parents[1]
SOURCE = PROJECT / "packages/surefind-dsh"


def files_in(folder: Path, prefix: str = "") -> dict[str, Path]:
    """npm unpacks no symbolic link, so each counts as what it leads to."""
    found = {}
    for path in sorted(folder.iterdir()):
        name = prefix + path.name
        found |= files_in(path, f"{name}/") if path.is_dir() else {name: path}
    return found


def pack(out: Path, manifest: dict[str, Any], files: dict[str, Path]) -> None:
    contents = {name: path.read_bytes() for name, path in files.items()}
    contents["package.json"] = json.dumps(manifest, indent=2).encode() + b"\n"
    contents["LICENSE"] = (PROJECT / "LICENSE").read_bytes()
    path = out / f"{manifest['name']}-{manifest['version']}.tgz"
    with tarfile.open(path, "w:gz", compresslevel=6) as archive:
        for name, content in contents.items():
            entry = tarfile.TarInfo(f"package/{name}")
            is_program = name.startswith(("bin/surefind", "program/surefind"))
            entry.size, entry.mode = len(content), 0o755 if is_program else 0o644
            archive.addfile(entry, io.BytesIO(content))
    print(f"{path}: {path.stat().st_size / 1e6:.1f} MB")


def main(frozen: Path, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    plugin = json.loads((SOURCE / "package.json").read_bytes())
    if repository := os.environ.get("GITHUB_REPOSITORY"):  # npm's provenance checks it
        plugin["repository"] = {"type": "git", "url": f"git+https://github.com/{repository}.git"}
    # The JavaScript is the program's own copy, so that the two are of one version.
    javascript = files_in(frozen / "program/_internal/surefind/dsh/plugin")
    pack(out, plugin, javascript | files_in(SOURCE))

    target = json.loads((frozen / "platform.json").read_bytes())
    name = f"{plugin['name']}-{target['os']}-{target['cpu']}"
    manifest = {key: plugin[key] for key in ("version", "license", "repository") if key in plugin}
    manifest |= {"name": name, "description": f"The program that {plugin['name']} runs"}
    manifest |= {"os": [target["os"]], "cpu": [target["cpu"]], "builtAt": int(time.time())}
    manifest |= {"libc": ["glibc"]} if target["os"] == "linux" else {}
    collect_crates(frozen / "licenses", PROJECT)
    program = files_in(frozen / "program", "program/")
    pack(out, manifest, program | files_in(frozen / "licenses", "licenses/"))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
