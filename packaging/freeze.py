"""Usage: python freeze.py FOLDER

Freezes the surefind that this Python has installed, for this Python's platform. FOLDER gets
`program/`, `licenses/` and `platform.json`, from which pack.py makes the npm packages.
"""

import json
import platform
import shutil
import sys
import sysconfig
import tempfile
from pathlib import Path

import PyInstaller.__main__

# Node's names for them. It names the systems as Python does.
PROCESSORS = {"x86_64": "x64", "amd64": "x64", "aarch64": "arm64", "arm64": "arm64"}


def main(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    with tempfile.TemporaryDirectory() as work:
        spec = Path(__file__).with_name("surefind.spec")
        places = [f"--distpath={folder}", f"--workpath={work}"]
        PyInstaller.__main__.run([str(spec), *places, "--log-level=ERROR"])
    shutil.copy(shutil.which("surefind-rg", path=sysconfig.get_path("scripts")), folder / "program")
    target = {"os": sys.platform, "cpu": PROCESSORS[platform.machine().lower()]}
    (folder / "platform.json").write_text(json.dumps(target))


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
