"""What a release gave its users keeps working. Each folder here was written by that release."""

import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from support import write
from support.dsh import Dsh, call, dsh_command
from support.service import stops_its_service, surefind  # noqa: F401

from surefind.config import data_dir
from surefind.frecency import list_history, record_paths

HERE = Path(__file__).parent
RELEASES = sorted(path.parent for path in HERE.glob("*/observed.json"))
STORED_AT = 1_790_000_000
# The changes for which CHANGELOG.md has a step.
ANNOUNCED = re.compile(r".*/grep/.*context/default: 0 became 'missing'")

each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


def differences(old, new, where=""):
    """An object may gain keys. Nothing else may change."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old:
            yield from differences(old[key], new.get(key, "missing"), f"{where}/{key}")
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for at, pair in enumerate(zip(old, new, strict=True)):
            yield from differences(*pair, f"{where}/{at}")
    elif old != new:
        yield f"{where}: {old!r} became {new!r}"


@each_release
@pytest.mark.unix("its paths are recorded with slashes")
@pytest.mark.timeout(300)
def test_a_program_written_against_it_sees_the_same(release):
    program = (HERE if release.name == "a8efc89" else release) / "program.py"
    now = json.loads(subprocess.check_output([sys.executable, program]))
    then = json.loads((release / "observed.json").read_bytes())
    assert [each for each in differences(then, now) if not ANNOUNCED.fullmatch(each)] == []


@each_release
def test_its_history_opens_whole_and_still_ranks(release, tmp_path, open_workspace):
    data_dir().mkdir(parents=True)
    database = shutil.copy(release / "frecency.db", data_dir())
    stored = json.loads((release / "history.json").read_bytes())
    listed = [entry.to_dict() for entry in list_history(clock=lambda: STORED_AT)]
    assert listed == [entry | {"score": pytest.approx(entry["score"])} for entry in stored]

    names = ["a.txt", "often.txt", "once.txt", "文档.md"]
    root = write(tmp_path, dict.fromkeys(names, "needle\n"))
    with closing(sqlite3.connect(database)) as connection, connection:
        for name in names:  # as if the project had been here
            moved = (str(root / name).encode(), f"/project/{name}".encode())
            connection.execute("UPDATE usage SET path = ? WHERE path = ?", moved)
    workspace = open_workspace(root, clock=lambda: STORED_AT)
    found = [file.path for file in workspace.grep("needle").files]
    assert found == ["often.txt", "文档.md", "once.txt", "a.txt"]
    record_paths([root / "a.txt"])
    assert len(list_history()) == len(stored) + 1


def test_the_counts_of_use_open_whole():
    stored = json.loads((HERE / "c471277/usage.json").read_bytes())
    for name, content in stored["files"].items():
        folder = write(data_dir() / "usage", {name: bytes.fromhex(content)})
        os.utime(folder / name, (STORED_AT, STORED_AT))
    assert json.loads(surefind("status", "--json").stdout)["usage"] == stored["rows"]


@each_release
def test_a_dsh_profile_that_it_installed_falls_back_upgrades_and_uninstalls(release, tmp_path):
    home, profile = tmp_path / "dsh", tmp_path / "dsh/profiles/sdk"
    dsh_command(home, "--profile", "sdk", "--dump-config")
    original = (profile / "cordis.patch.yml").read_bytes()
    with zipfile.ZipFile(release / "dsh-profile.zip") as archive:
        archive.extractall(profile)
    launch = json.dumps({"command": [sys.executable, "-P", "-m", "surefind"]})
    write(profile, {"surefind-plugin/launch.json": launch})
    tree = write(tmp_path / "tree", {"a.py": "x = 1\n" * 300, "b.py": "x = 2\n"})
    with Dsh(home, tree) as dsh:
        found, listed = call("grep", pattern="x = "), call("glob", pattern="b.*")
        dsh.run(call("read", file_path="b.py"), found, listed)
        assert (dsh.ripgrep_runs, listed.text) == (2, "b.py"), dsh.log
        assert dsh.log.count("run `surefind install dsh`") == 2
        assert found.text.startswith("Found 250 of 301 matches\n\n")
        spill = found.text.partition("stored at: ")[2].partition(". Use read")[0]
        assert Path(spill).read_text().count("\nLine ") == 301
    for verb in ("install", "uninstall"):
        assert surefind(verb, "dsh", "--dsh-home", str(home)).returncode == 0
    assert (profile / "cordis.patch.yml").read_bytes() == original
    assert not (profile / "surefind-plugin").exists()
