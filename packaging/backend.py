"""The build back end: maturin's, with `surefind-rg` added to each wheel.

maturin builds a library or a program, never both, but it packs a data directory as it finds it.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import maturin
from maturin import (  # noqa: F401
    build_sdist,
    prepare_metadata_for_build_editable,
    prepare_metadata_for_build_wheel,
)

Settings = Mapping[str, Any] | None
Hook = Callable[[str, Settings, str | None], str]

# maturin looks for a directory of this name, and installers put its `scripts` on PATH.
DATA = Path("surefind._kernel.data")

os.environ["MATURIN_NO_MISSING_BUILD_BACKEND_WARNING"] = "1"

if not shutil.which("cargo"):
    sys.exit(
        "surefind needs Rust 1.88 or later: get it from https://rustup.rs, and put cargo on PATH"
    )


def has_static_libc() -> bool:
    if sys.platform != "linux" or not shutil.which("cc"):
        return False
    return os.path.isabs(subprocess.check_output(["cc", "-print-file-name=libc.a"]))


def build_program(settings: Settings) -> str:
    """Build for the target that maturin is given, and return the program's path."""
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("--target")
    target = parser.parse_known_args(maturin.get_maturin_pep517_args(settings))[0].target
    command = ["cargo", "rustc", "--release", "--locked", "--bin=surefind-rg"]
    command += ["--no-default-features", "--message-format=json-render-diagnostics"]
    command += [f"--target={target}"] if target else []
    if not target and has_static_libc():  # loading libraries is half of its start-up
        command += ["--", "-Ctarget-feature=+crt-static"]
    messages = map(json.loads, subprocess.check_output(command).splitlines())
    (program,) = filter(None, (message.get("executable") for message in messages))
    return str(program)


def with_program(build: Hook) -> Hook:
    def hook(
        wheel_directory: str,
        config_settings: Settings = None,
        metadata_directory: str | None = None,
    ) -> str:
        (DATA / "scripts").mkdir(parents=True, exist_ok=True)
        try:
            shutil.copy(build_program(config_settings), DATA / "scripts")
            return build(wheel_directory, config_settings, metadata_directory)
        finally:
            shutil.rmtree(DATA)

    return hook


build_wheel = with_program(maturin.build_wheel)
build_editable = with_program(maturin.build_editable)
