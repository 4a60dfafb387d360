"""`surefind-rg`: what changes when files are named, and every doubt that makes it pass."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from support import RIPGREP, UNPRIVILEGED, WINDOWS, write
from support.accelerator import SUREFIND_RG, agree, run
from support.service import eventually, status, stops_its_service  # noqa: F401

from surefind.accelerator.command import FLAGS
from surefind.service import client

FILES = {
    ".git/HEAD": "ref: refs/heads/main\n",
    ".gitignore": "*.log\n",
    ".env": "needle\n",
    "a.py": "needle = 1\n",
    "out.log": "needle\n",
    "image.png": b"\x89PNG\0needle\n",
    "src/b.py": "before\nneedle\n",
    "src/c.rs": "nothing\n",
    "src/marked.txt": "a needle\n".encode("utf-8-sig"),
    "src/wide.txt": "né\n".encode("utf-16"),
    "src-2/d.py": "needle\n",
}
NO_WAIT = {"SUREFIND_RG_WAIT": ""}
RG = "rg.exe" if WINDOWS else "rg"


@pytest.fixture
def tree(tmp_path):
    return write(tmp_path / "tree", FILES)


@pytest.fixture
def served(tree):
    client.request("status", {})
    return tree


def script(path, body):
    write(path.parent, {path.name: f"#!/bin/sh\n{body}\n"})
    path.chmod(0o755)
    return str(path)


def test_what_hosts_and_models_run_is_narrowed(served):
    commands = {
        "--no-config --json --hidden --no-messages --glob=!**/.git/** -- needle .": 5,
        "--json --line-number --color=never --hidden needle ROOT": 5,
        "--json --ignore-case --regexp NEEDLE --context 1 --threads 4 src": 2,
        "--no-config --files --hidden --glob=*.py --glob=!**/.git/** .": 3,
        "-n needle|absent src a.py out.log": 4,
        "-n before": 1,  # whose name ripgrep prints, as it was not given alone
        "-I before": 1,
        "-c needle src ./src/": 4,
        "né": 1,
        "absent": 0,
        "--json absent": 0,
        "--json -m1 needle": 4,
        "--files -g *.absent": 0,
    }
    for command, count in commands.items():
        arguments = [str(served) if word == "ROOT" else word for word in command.split()]
        done = agree(arguments, served)
        assert done.log.startswith("narrowed") and f": {count} files" in done.log, command


def test_each_doubt_passes_and_is_counted(served):
    write(served, {"late/data": "needle\n" + "text\n" * 50_000 + "\0", "dash/-": "needle\n"})
    write(served, {".ignore": "/src/*.py\n"})
    doubts = {
        "-v needle": "an unsupported flag",
        "--nonsense needle": "an unsupported flag",
        "--files-without-match needle src": "an unsupported flag",
        "--files --color=always": "an unsupported flag",
        "--files -A x": "an unsupported flag",
        "needle -g": "arguments that ripgrep refuses",
        "needle -": "standard input",
        "needle a.py": "no folder to search",
        "--sort=path needle src src-2": "rules that this ripgrep reads differently",
        "( src": "a bad pattern, glob or path",
        "needle src missing": "a bad pattern, glob or path",
        "-g *.absent needle": "no file to search",
        "needle late": "a match in a binary file",
    }
    for command, reason in doubts.items():
        assert agree(command.split(), served).log.startswith(f"passed {reason}"), command
    assert agree(["needle"], served, input=b"a needle\n").log == "passed standard input"
    assert "cannot be passed on" in agree(["needle"], served / "dash").log
    agree(["nothing"], served)
    runs = status()["ripgrep"]
    assert runs["narrowed"] == {"a search": 1}
    assert runs["passed"]["an unsupported flag"] == 5
    assert sum(runs["passed"].values()) == len(doubts) + 2


def test_the_flag_table_agrees_with_ripgrep_on_what_takes_a_value(tmp_path):
    for name, flag in FLAGS.items():
        complaint = run(RIPGREP, ["--version", name], tmp_path).stderr
        assert b"missing value" in complaint if flag.value is None else not complaint, name


def test_files_in_use_come_first_unless_an_order_is_asked_for(served):
    for age, name in enumerate(FILES):
        os.utime(served / name, (1e9, 1e9 - 100 * age))
    client.request("record", {"cwd": str(served), "paths": ["src-2/d.py"]})
    for command in ("-l needle", "--files"):
        assert agree(command.split(), served).stdout.startswith(b"src-2")
        for order in ("--sort=path", "--sortr=path", "--sort=modified", "--sortr=modified"):
            assert agree([order, *command.split()], served, True).log.startswith("narrowed")
    for name in ("a.py", "src/b.py"):
        os.utime(served / name, (1e9, 1e9))
    assert "same age" in agree(["--sort=modified", "needle"], served, True).log


def test_a_run_sees_the_edit_before_it(served):
    for number in range(10):
        write(served, {f"new/{number}/e.py": f"fresh_{number}\n", "a.py": f"fresh_{number}\n"})
        assert agree(["--json", f"fresh_{number}"], served).log == "narrowed a search: 2 files"


@pytest.mark.unix("no inotify")
def test_a_search_that_reaches_into_git_has_it_indexed(served):
    write(served, {f".git/objects/{number}": b"x\1\0" for number in range(300)})
    write(served, {f"many/{number}": "" for number in range(300)} | {".git/logs/HEAD": "before"})
    arguments = ["--json", "--hidden", "before"]
    eventually(lambda: agree(arguments, served, env=NO_WAIT).log == "narrowed a search: 2 files")


def test_the_config_file_is_read_as_ripgrep_reads_it(served):
    outcomes = {
        "# mine\r\n  --hidden \r\n\r\n--glob\r\n!src\r\n-i": "narrowed a search: 3 files",
        "--invert-match\n": "passed an unsupported flag",
        "\ufeff--hidden\n": "passed the config file",
        "--glob\n": "passed arguments that ripgrep refuses",
    }
    env = {"RIPGREP_CONFIG_PATH": "../config"}
    assert agree(["needle"], served, env=env).log.startswith("passed the config file")
    for text, outcome in outcomes.items():
        write(served.parent, {"config": text})
        assert agree(["NEEDLE"], served, env=env).log.startswith(outcome)
        assert agree(["--no-config", "needle"], served, env=env).log.startswith("narrowed")


def test_a_bad_ignore_line_is_left_for_ripgrep_to_report(served):
    write(served, {"src/.gitignore": "a{\n"})
    done = agree(["needle"], served)
    assert done.stderr and done.log == "passed bad ignore rules"


def test_the_file_that_takes_the_output_is_not_searched(served):
    for path, outcome in {served / "a.py": "passed", served.parent / "out": "narrowed"}.items():
        with path.open("ab") as output:
            assert run(SUREFIND_RG, ["-l", "needle"], served, stdout=output).log.startswith(outcome)
    assert b"a.py" not in (served / "a.py").read_bytes()


def test_more_files_than_fit_on_a_command_line(served):
    write(served, {f"many/{number:0100}/{number:0100}": "needle\n" for number in range(400)})
    # A small stack leaves little room for arguments.
    prefix = [] if WINDOWS else ["sh", "-c", 'ulimit -s 500; exec "$@"', "sh"]
    assert "command line" in agree(["needle"], served, prefix=prefix).log


@pytest.mark.parametrize("settings", [{}, {"SUREFIND_FRESHNESS": "sweep"}])
def test_without_waiting_it_narrows_only_where_that_pays(served, settings):
    def log(pattern):
        print(line := agree([pattern], served, env=NO_WAIT | settings).log)
        return line

    eventually(lambda: log("needle") == "passed a small tree")
    write(served, {f"many/{number}": "common\n" for number in range(300)})
    eventually(lambda: log("needle") == "narrowed a search: 4 files")
    eventually(lambda: log("common") == "passed too many candidates")


def test_it_does_not_index_the_home_directory(served, private_state):
    write(private_state, {"notes": "needle\n"})
    eventually(lambda: "no project" in run(SUREFIND_RG, ["x"], private_state, NO_WAIT).log)
    assert status()["workspaces"] == []


def test_with_no_service_it_passes_and_starts_one(tree):
    assert agree(["needle"], tree, env=NO_WAIT).log == "passed no service is running"
    eventually(status)


@pytest.mark.unix("no signals")
def test_a_stopped_service_is_not_waited_for(served):
    pid = status()["pid"]
    os.kill(pid, signal.SIGSTOP)
    try:
        assert agree(["needle"], served, env=NO_WAIT).log == "passed the service is slow"
    finally:
        os.kill(pid, signal.SIGCONT)


@pytest.mark.unix("no permission bits")
def test_what_cannot_be_read_is_left_for_ripgrep_to_report(tree):
    command = [*UNPRIVILEGED, sys.executable, "-m", "surefind", "serve"]
    with subprocess.Popen(command) as service:
        try:
            eventually(lambda: "tree" in run(SUREFIND_RG, ["x"], tree, NO_WAIT, UNPRIVILEGED).log)
            for name in ("src/c.rs", "src-2"):
                (tree / name).chmod(0)
                done = agree(["needle"], tree, prefix=UNPRIVILEGED)
                assert done.status == 2 and done.log.startswith("passed something unreadable")
                (tree / name).chmod(0o700)
        finally:
            service.terminate()


@pytest.mark.unix("names are not bytes")
def test_names_and_arguments_that_are_not_utf8_pass(served):
    name = os.fsdecode(b"caf\xe9")
    write(served, {f"{name}/x": "needle\n"})
    for arguments in (["needle"], ["--files"], ["needle", name]):
        assert agree(arguments, served).log.endswith("not UTF-8")


@pytest.mark.unix("no shell scripts")
def test_another_version_of_ripgrep_runs_unchanged(served, tmp_path):
    old = script(tmp_path / "old", '[ "$1" = --version ] && echo "ripgrep 12.1.1" || echo : "$@"')
    done = run(SUREFIND_RG, ["-n", "needle"], served, {"SUREFIND_RIPGREP": old})
    assert done.stdout == b": -n needle\n"
    assert done.log == "passed an unknown version of ripgrep: ripgrep 12.1.1"


def test_installed_as_rg_it_never_finds_itself(served, tmp_path):
    folders = [tmp_path / name for name in ("first", "second", "real")]
    for folder, program in zip(folders, (SUREFIND_RG, SUREFIND_RG, RIPGREP), strict=True):
        folder.mkdir()
        shutil.copy(program, folder / RG)
    if not WINDOWS:
        folders.insert(2, Path(script(tmp_path / "wrap/rg", f'exec "{SUREFIND_RG}" "$@"')).parent)

    def run_with(path):
        env = {"PATH": os.pathsep.join(map(str, path)), "SUREFIND_RIPGREP": ""}
        return run(folders[0] / RG, ["-c", "before"], served, env)

    done = run_with(folders)
    assert (done.stdout.strip()[-6:], done.log) == (b"b.py:1", "narrowed a search: 1 files")
    for path in (folders[:1], folders[:-1]):
        done = run_with(path)
        assert done.status == 2 and b"ripgrep is not on PATH" in done.stderr


def test_a_wrong_path_to_ripgrep_is_an_error(tree):
    done = run(SUREFIND_RG, ["needle"], tree, {"SUREFIND_RIPGREP": str(tree / "missing")})
    assert done.status == 2 and b"SUREFIND_RIPGREP names no program" in done.stderr


@pytest.mark.unix("no pty")
def test_on_a_terminal_it_prints_as_ripgrep_does(served):
    import pty

    def shown(program, arguments):
        reading, writing = pty.openpty()
        run(program, arguments, served, {"TERM": "xterm", "NO_COLOR": ""}, stdout=writing)
        try:
            return os.read(reading, 1 << 16)
        finally:
            os.close(reading)
            os.close(writing)

    for arguments in (["before"], ["--files", "src-2"]):
        assert shown(SUREFIND_RG, arguments) == shown(RIPGREP, arguments)
