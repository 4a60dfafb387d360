"""A home for the installers to work in, and ways to read what they leave there."""

import os
import shutil
import tomllib

import pytest

from support import RIPGREP
from surefind.config import jsonc
from surefind.hosts import programs
from surefind.hosts.catalog import HOSTS

HOST_PROGRAMS = ["claude", "codex", "cursor", "gemini", "opencode", "pi", "code"]


@pytest.fixture
def home(private_state, monkeypatch):
    """It has an odd name, and a ripgrep on PATH but no host."""
    home = private_state / "张 三's"
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home))
    monkeypatch.setenv("WIN_PD_OVERRIDE_APPDATA", str(home / "AppData"))
    monkeypatch.delenv("SUREFIND_RIPGREP", raising=False)
    (tools := private_state / "tools").mkdir()
    shutil.copy(RIPGREP, tools / programs.RG)
    monkeypatch.setenv("PATH", os.pathsep.join([str(tools), *path_without(*HOST_PROGRAMS)]))
    home.mkdir()
    return home


def path_without(*names):
    folders = os.get_exec_path()
    return [path for path in folders if not any(shutil.which(name, path=path) for name in names)]


def files(home, with_backups=False):
    found = (path for path in home.rglob("*") if with_backups or path.suffix != ".bak")
    return {p.relative_to(home).as_posix(): p.read_bytes() for p in found if p.is_file()}


def load(path):
    text = path.read_bytes().decode("utf-8-sig")
    return tomllib.loads(text) if path.suffix == ".toml" else jsonc.load.__wrapped__(text)


def server_of(name):
    """The command line of the host's surefind server."""
    host = HOSTS[name](False)
    return host.server.command(host.settings.document())
