"""What the installers of a release wrote keeps working, upgrades and uninstalls.

hosts.json has each host's files before and after that release installed itself, on Linux.
dsh's are in dsh-profile.zip, which test_released.py tries.
"""

# ruff: noqa: F811

import hashlib
import json
import re
import shutil
from pathlib import Path

import pytest
from support import write
from support.hosts import files, home, load  # noqa: F401

from surefind.cli import main
from surefind.hosts import programs
from surefind.hosts.catalog import HOSTS
from surefind.hosts.doctor import check

RELEASES = sorted(Path(__file__).parent.glob("*/hosts.json"))
BIN = str(Path(programs.launch()[0]).parent)

pytestmark = [
    pytest.mark.unix("the files hold Unix paths and links"),
    pytest.mark.parametrize("host", HOSTS),
]


@pytest.fixture(params=RELEASES, ids=lambda path: path.parent.name)
def stored(request, host):
    return json.loads(request.param.read_bytes())[host]


@pytest.fixture
def plain_home(home, private_state, monkeypatch):
    """The stored commands have no quotes around it."""
    monkeypatch.setenv("HOME", str(plain := home.rename(private_state / "user")))
    return plain


def unpack(home, host, contents, programs_folder=BIN):
    def placed(text):
        text = text.replace("<BIN>", programs_folder).replace("<HOME>", str(home))
        return re.sub("<HASH OF (.*)>", lambda name: digest(placed(contents[name[1]])), text)

    def digest(text):
        return hashlib.sha256(text.encode()).hexdigest()

    for name, content in contents.items():
        path = home / name
        if name.startswith(".config/Code/User/"):  # elsewhere on a Mac
            path = HOSTS[host](False).folder / name.removeprefix(".config/Code/User/")
        if isinstance(content, dict):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.symlink_to(placed(content["link"]))
        else:
            write(home, {path: placed(content)})


def values(home):
    paths = {name: home / name for name in files(home)}
    return {n: p.read_bytes() if p.suffix == ".js" else load(p) for n, p in paths.items()}


def test_its_server_still_answers(plain_home, monkeypatch, host, stored):
    if host != "cursor":  # whose command has the others' flags, and one more
        monkeypatch.setattr("surefind.hosts.doctor._check_server", lambda command: None)
    unpack(plain_home, host, stored["new home"]["after"])
    [(passed, said)] = check()
    assert "the server answers" in said if passed else "surefind-rg gains nothing" in said


@pytest.mark.parametrize("folder", [BIN, "/moved/bin"], ids=["in place", "moved"])
def test_upgrading_gives_what_a_new_install_does(plain_home, host, stored, folder):
    assert main(["install", host, "--rg"]) == 0
    fresh = files(plain_home)
    shutil.rmtree(plain_home)
    unpack(plain_home, host, stored["new home"]["after"], folder)
    assert main(["install", host]) == 0
    upgraded = files(plain_home)
    assert upgraded.keys() == fresh.keys()
    for name in fresh.keys() - {name for name in fresh if name.endswith("installed.json")}:
        assert re.sub(rb"\s", b"", upgraded[name]) == re.sub(rb"\s", b"", fresh[name])


@pytest.mark.parametrize("verbs", ["uninstall", "install uninstall"])
@pytest.mark.parametrize("scenario", ["new home", "set up by hand"])
def test_uninstalling_gives_back_what_the_user_had(plain_home, host, stored, scenario, verbs):
    unpack(plain_home, host, stored[scenario]["before"])
    before = values(plain_home)
    unpack(plain_home, host, stored[scenario]["after"])
    for verb in verbs.split():
        assert main([verb, host]) == 0
    assert values(plain_home) == before
