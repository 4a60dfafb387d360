import json
import os
import subprocess
import sys
import sysconfig
from contextlib import suppress
from pathlib import Path

import pytest
from support import ACCENT, UNPRIVILEGED, denied, write

SCRIPTS = Path(sysconfig.get_path("scripts"))
SPELLINGS = [[SCRIPTS / "find-file"], [SCRIPTS / "surefind", "find"]]


def run(*arguments, command=SPELLINGS[0], **environment):
    return subprocess.run(
        [*UNPRIVILEGED, *command, *arguments], capture_output=True, env=os.environ | environment
    )


@pytest.mark.parametrize("command", SPELLINGS)
def test_exit_status(tmp_path, command):
    absent = run(tmp_path, "x", command=command)
    assert (absent.returncode, absent.stderr) == (0, b"")
    assert b"does not exist under this root" in absent.stdout.splitlines()[-1]
    missing = run(tmp_path / "missing", "x", command=command)
    assert (missing.returncode, missing.stdout) == (1, b"")
    assert b"ENOENT" in missing.stderr
    for usage in (["a/b"], [], ["x", "--max-depth", "deep"], ["x", "--json", "--quiet"]):
        done = run(tmp_path, *usage, command=command)
        assert (done.returncode, done.stdout) == (2, b"")
        assert b"Traceback" not in done.stderr


def test_quiet_prints_exact_paths_and_keeps_the_warning_apart(tmp_path):
    write(tmp_path, {f"a b/caf{ACCENT}": "", "wall/cafe": ""})
    with denied(tmp_path / "wall"):
        done, walled = run(tmp_path, "caf?", "--quiet"), run(tmp_path / "wall", "x")
    assert (done.returncode, done.stdout) == (0, bytes(tmp_path / f"a b/caf{ACCENT}") + b"\n")
    assert done.stderr.startswith(b"VERDICT: search incomplete")
    assert walled.returncode == 1


def test_quiet_still_says_that_braces_were_literal(tmp_path):
    done = run(tmp_path, "*.{a,b}", "--quiet")
    assert (done.returncode, done.stdout) == (0, b"")
    assert b"braces were taken literally" in done.stderr


def test_flags_override_the_config(tmp_path):
    config = "\ufeff[findFile]\r\nmaxResults = 7\r\nmaxDepth = 9\r\nincludeDirs = true\r\n"
    write(tmp_path, {"config.toml": config, f"-X{ACCENT}": ""})
    settings = {"SUREFIND_CONFIG": str(tmp_path / "config.toml")}
    flags = ["--json", "--max-depth=3", "--time-budget-ms=5", "--ignore-case"]
    result = json.loads(run(*flags, "--", tmp_path, "-x?", **settings).stdout)
    assert result["matches"] == [str(tmp_path / f"-X{ACCENT}")]
    assert list(result["limits"].values()) == [7, 1000, 3, True, True]
    flags = ["--json", "--max-results=2", "--no-include-dirs", "--case-sensitive"]
    result = json.loads(run(tmp_path, "x", *flags, **settings).stdout)
    assert list(result["limits"].values()) == [2, 90_000, 9, False, False]


def test_a_c_locale(tmp_path):
    write(tmp_path, {"cafe\u0301.txt": ""})
    done = run(tmp_path, "caf\xe9.*", LC_ALL="C")
    assert done.stdout.decode().splitlines()[1] == str(tmp_path / "cafe\u0301.txt")


def test_a_closed_pipe_is_quiet(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*SPELLINGS[0], tmp_path, "x"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


def test_output_that_cannot_be_written_is_an_error(tmp_path):
    with open(write(tmp_path, {"x": ""}) / "x") as read_only:
        command = [*SPELLINGS[0], tmp_path, "x"]
        done = subprocess.run(command, stdout=read_only, stderr=subprocess.PIPE)
    assert done.returncode == 2 and done.stderr.count(b"\n") == 1, done.stderr


@pytest.mark.unix("no pty")
def test_a_hung_walk_shows_progress_and_exits_without_a_kernel(tmp_path):
    import pty

    program = """
import sys, threading
sys.modules["surefind._kernel"] = None
from surefind.cli.find import main
from surefind.findfile import FileSystem
FileSystem.scandir = lambda *_: threading.Event().wait()
sys.exit(main())
"""
    terminal, device = pty.openpty()
    done = subprocess.run(
        [sys.executable, "-c", program, tmp_path, "x", "--time-budget-ms=2000", "--json"],
        stdout=subprocess.PIPE,
        stderr=device,
        env=os.environ | {"TERM": "xterm"},
    )
    os.close(device)
    shown = b""
    with suppress(OSError):
        while chunk := os.read(terminal, 4096):
            shown += chunk
    os.close(terminal)
    assert b"0 dirs walked" in shown
    assert (done.returncode, json.loads(done.stdout)["incompleteReason"]) == (0, "time-budget")
