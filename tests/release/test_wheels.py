"""On each platform that the workflow builds for, every dependency has a wheel."""

import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import parse_wheel_filename

PROJECT = tomllib.loads(Path(__file__).parents[2].joinpath("pyproject.toml").read_text("utf-8"))
ENVIRONMENT = dict(os.environ)  # before the tests replace HOME, where pip keeps its settings
GLIBC = ["manylinux2014", "manylinux_2_17", "manylinux_2_28", "manylinux_2_34"]
# `sys_platform`, `platform_machine`, and the tags of the wheels that it can install.
PLATFORMS = {
    "windows": ("win32", "AMD64", ["win_amd64"]),
    "mac": ("darwin", "arm64", ["macosx_11_0_arm64"]),
    "intel mac": ("darwin", "x86_64", ["macosx_11_0_x86_64"]),
    "linux": ("linux", "x86_64", [f"{tag}_x86_64" for tag in GLIBC]),
    "linux on arm": ("linux", "aarch64", [f"{tag}_aarch64" for tag in GLIBC]),
    "musl": ("linux", "x86_64", ["musllinux_1_1_x86_64", "musllinux_1_2_x86_64"]),
}


def resolved(platform, folder):
    """The version of each distribution that pip chooses there, from wheels alone."""
    system, machine, tags = PLATFORMS[platform]
    there = {"sys_platform": system, "platform_machine": machine}  # pip would take this machine's
    needed = [
        f"{it.name}{it.specifier}"
        for it in map(Requirement, PROJECT["project"]["dependencies"])
        if not it.marker or it.marker.evaluate(there)
    ]
    command = [sys.executable, "-m", "pip", "download", "--only-binary=:all:", "--dest", folder]
    command += ["--python-version=3.11", *(f"--platform={tag}" for tag in tags), *needed]
    done = subprocess.run(command, env=ENVIRONMENT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return dict(parse_wheel_filename(wheel.name)[:2] for wheel in folder.iterdir())


@pytest.fixture(scope="module")
def newest(tmp_path_factory):
    return resolved("linux", tmp_path_factory.mktemp("wheels"))


@pytest.mark.timeout(900)
@pytest.mark.parametrize("platform", sorted(PLATFORMS.keys() - {"linux"}))
def test_every_dependency_has_a_wheel(newest, platform, tmp_path):
    """An older wheel will not do, unless we ask for it: a user's pip would build the newest."""
    versions = resolved(platform, tmp_path)
    older = {name for name in versions.keys() & newest.keys() if versions[name] < newest[name]}
    for asked in map(Requirement, PROJECT["project"]["dependencies"]):
        if asked.name in older and newest[asked.name] not in asked.specifier:
            older.remove(asked.name)
    assert older == set()
