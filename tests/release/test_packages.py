"""The packages, built and installed in clean environments. This needs a package index."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from support import RIPGREP
from support.accelerator import PEERS

PROJECT = Path(__file__).parents[2]
# Taken now, since the tests replace HOME, where cargo and pip keep their settings. `make install`
# has compiled the crates that surefind depends on.
ENVIRONMENT = {"CARGO_TARGET_DIR": str(PROJECT / "target"), **os.environ}
PINS = ("-c", PROJECT / "requirements-dev.txt")

pytestmark = pytest.mark.timeout(1200)


def run(*command, cwd):
    subprocess.run(command, cwd=cwd, env=ENVIRONMENT, check=True)


def install_and_try(source, directory, python=sys.executable, pins=PINS):
    run(python, "-m", "venv", "venv", cwd=directory)
    python = directory / "venv/bin/python"
    run(python, "-m", "pip", "install", "-q", "--no-compile", *pins, source, cwd=directory)
    run(python, "-I", Path(__file__).with_name("smoke.py"), RIPGREP, cwd=directory)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from the sdist."""
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "maturin", "sdist", "--out", folder, cwd=PROJECT)
    (sdist,) = folder.glob("*.tar.gz")
    run(sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", sdist, cwd=folder)
    (wheel,) = folder.glob("surefind-*-cp311-abi3-*.whl")
    return wheel


def test_the_wheel_is_whole_and_works(wheel, tmp_path):
    with zipfile.ZipFile(wheel) as archive:
        names = {name.removeprefix("surefind/") for name in archive.namelist()}
    assert {"py.typed", "_kernel.pyi", "_kernel.abi3.so", "dsh/plugin/index.js"} <= names
    package = PROJECT / "src/surefind"
    assert {path.relative_to(package).as_posix() for path in package.rglob("*.js")} <= names
    assert [name for name in names if name.endswith(".data/scripts/surefind-rg")]
    assert not [name for name in names if name.endswith(".pyc")]
    install_and_try(wheel, tmp_path)


def test_the_wheel_works_on_the_newest_python_with_the_newest_libraries(wheel, tmp_path):
    python = PEERS / "conda/bin/python"
    run(python, "-c", "import sys; assert sys.version_info >= (3, 15), sys.version", cwd=tmp_path)
    install_and_try(wheel, tmp_path, python, pins=())


def test_installing_from_a_git_url(tmp_path):
    install_and_try(f"git+{PROJECT.as_uri()}", tmp_path)


@pytest.mark.parametrize("installer", ["make", "pip"])
def test_without_rust_it_stops_at_once_and_says_how_to_get_it(tmp_path, installer):
    folders = ENVIRONMENT["PATH"].split(os.pathsep)
    path = os.pathsep.join(it for it in folders if not Path(it, "cargo").exists())
    pip = [sys.executable, "-m", "pip", "install", "-q", "--target", tmp_path, "."]
    command = pip if installer == "pip" else ["make", "--no-print-directory", "install"]
    env = ENVIRONMENT | {"PATH": path, "MAKEFLAGS": ""}
    done = subprocess.run(command, cwd=PROJECT, env=env, capture_output=True, text=True)
    assert done.returncode and done.stderr.count("get it from https://rustup.rs") == 1
    assert "Traceback" not in done.stderr
    assert installer == "pip" or len((done.stdout + done.stderr).splitlines()) == 1
