"""The search commands as real processes, with ripgrep as the oracle."""

import json
import os
import re
import shlex
import subprocess
import sys
from contextlib import closing, suppress

import pytest
from support import ACCENT, RIPGREP, UNPRIVILEGED, WINDOWS, commit_all, denied, native, write
from support.service import SUREFIND, status, stdio_peer, stops_its_service, surefind  # noqa: F401

from surefind import UsageError, __version__
from surefind.cli import main, searches
from surefind.cli.parsing import COMMANDS, FLAGS, parse
from surefind.config import Settings
from surefind.search import grep
from surefind.service.call import Call
from surefind.service.pool import Pool

LIKE_RIPGREP = r"""
needle | -n needle | -i needle | -S needle | -S Needle | -i -s needle | -w needle | -F 'a[0]'
-e needle -e hay | -e -dash | -- -dash | --regexp=hay app | needle app lib/ | needle -i ./app
-U 'one\nneedle' | -l needle | -c needle | -ic needle | -m1 needle | -l0 needle app/a.py
-g '*.py' needle | -g '!*.py' needle | -t py needle | -tpy -tc needle | --hidden needle
--no-ignore needle | -N needle | -I needle | absent | -q needle | -q absent | ^needle . | 説明
-A1 needle app/a.py | -B 2 needle app/a.py | -C1 needle app/a.py | -C2 -A0 needle app/a.py
-C1 needle | --heading -C1 needle app/a.py | '' lib | -m0 needle | -0 --heading needle app/a.py
needle gone app/a.py | -q needle gone app | -c hay a b | -v needle | -vc needle | -vl needle
-v -C1 needle app/a.py | -vm1 needle | -o 'needle\w*' | -vo hay | -o 'caf(?-u:.)'
-o -A1 three app/a.py | -o 'x*' lib | -M10 needle | -M11 -C1 needle app/a.py | -oM6 'needle\w*'
-M0 needle
--files-without-match needle | -m1 -A6 needle app/a.py | -E latin1 café | -a needle | -L needle
"""


@pytest.fixture
def tree(tmp_path):
    files = {
        ".gitignore": "*.log\n",
        ".hidden": "needle\n",
        "run.log": "needle\n",
        "app/a.py": "one\nneedle = 1\nthree\nfour\nfive\nsix\nneedles needle\nneedle\na[0] -dash",
        "lib/b.c": "Needle\nhay needle\n",
        "mes docs/説明.md": "needle 説明\n",
        f"caf{ACCENT}.txt": b"needle caf\xe9\n",
    }
    return commit_all(write(tmp_path / "tree", files))


def on_terminal(*args, cwd, **env):
    import pty
    import tty

    ours, theirs = pty.openpty()
    tty.setraw(theirs)
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": ""} | env
    output = b""
    with subprocess.Popen([*SUREFIND, *args], cwd=cwd, stdout=theirs, env=environment):
        os.close(theirs)
        with suppress(OSError):
            while chunk := os.read(ours, 4096):
                output += chunk
    os.close(ours)
    return output.decode()


def run_here(params, write, **settings):
    with closing(Pool()) as pool:
        return searches.command(Call(pool, Settings(**settings), write=write), params)


def test_flags_output_and_exit_status_are_ripgreps(tree):
    for case in LIKE_RIPGREP.strip().replace("\n", " | ").split(" | "):
        args = shlex.split(case)
        ours, theirs = (
            subprocess.run(
                [*command, *args], cwd=tree, stdin=subprocess.DEVNULL, capture_output=True
            )
            for command in ([*SUREFIND, "grep"], [RIPGREP, "--no-config", "-nH"])
        )
        # Files come in another order, so only one file's output can be compared as it stands.
        arrange = list if "app/a.py" in args else sorted
        assert arrange(ours.stdout.split(b"\n")) == arrange(theirs.stdout.split(b"\n")), case
        assert ours.returncode == theirs.returncode, case


@pytest.mark.parametrize("flags", ["-m1", "-m3", "-m2 -E latin1", "-A1", "-C3", "-m20001 -A2"])
def test_an_inverted_search_keeps_its_count_across_buffers_and_pages(tmp_path, flags):
    write(tmp_path, {"a": "".join(f"{number}\n" for number in range(60_000))})
    ours, theirs = (
        subprocess.check_output([*command, "-v", *flags.split(), "^50000$", "a"], cwd=tmp_path)
        for command in ([*SUREFIND, "grep"], [RIPGREP, "--no-config", "-nH"])
    )
    assert ours.splitlines() == theirs.splitlines()


def test_mistakes_exit_2_and_name_the_cause(tree):
    cases = [
        (["grep"], "usage: surefind grep"),
        (["grep", "open("], "unclosed"),
        (["grep", "x", "ap/a.py"], "app/a.py"),
        (["grep", "--hiden", "x"], "the nearest is '--hidden'"),
        (["grep", "-dash"], "unknown flag '-d'"),
        (["grep", "x", "-A"], "-A needs a value"),
        (["grep", "x", "-Aq"], "whole number"),
        (["grep", "x", "--json=1"], "takes no value"),
        (["grep", "x", "-t", "pyton"], "pyton"),
        (["grep", "x", "--set", "enable=0"], "the nearest is 'enabled'"),
        (["glob", "a", "b", "c"], "Quote the pattern"),
        (["glob", ".hidden", "run.log"], "Quote the pattern"),
        (["grep", "--files"], "unknown flag '--files'. `surefind grep --help`"),
        (["grep", "x", "a\x1b[2J"], "a\\x1b[2J" + (" cannot be" if WINDOWS else ": no such file")),
        (["glob", "*", "--order", "size"], "modified|newest"),
        (["gerp"], "the nearest is 'grep'"),
        ([], "usage: surefind COMMAND"),
    ]
    for args, cause in cases:
        done = surefind(*args, cwd=tree)
        assert (done.returncode, done.stdout) == (2, "") and cause in done.stderr, done


def test_everything_is_printed_unless_limited(tmp_path):
    write(tmp_path, {f"{n}.txt": "needle\n" * 3 for n in range(150)})
    assert surefind("glob", "*.txt", cwd=tmp_path).stdout.count("\n") == 150
    everything = surefind("grep", "needle", cwd=tmp_path).stdout
    assert everything.count("\n") == 450
    first = surefind("grep", "needle", "--limit", "400", cwd=tmp_path)
    assert first.stdout.count("\n") == 400 and "450 results in all" in first.stderr
    rest = surefind("grep", "needle", first.stderr.split()[-1], cwd=tmp_path)
    assert first.stdout + rest.stdout == everything
    best = surefind("search", "txt", cwd=tmp_path)
    assert best.stdout.count("\n") == 20 and "150 results in all" in best.stderr


@pytest.mark.parametrize("page", [1, 2, 3])
def test_pages_leave_no_seam(tree, monkeypatch, page):
    monkeypatch.setattr(grep, "STREAM_LINES", page)
    args = ["-C2", "needle|three", "app/a.py"]
    output = []
    params = {"name": "grep", "argv": args, "cwd": str(tree)}
    assert run_here(params, lambda _, part: output.append(part.decode())) == 0
    assert len(output) > 1
    assert "".join(output) == subprocess.check_output([RIPGREP, "-nH", *args], cwd=tree, text=True)


def test_unlimited_output_is_one_search(tree, monkeypatch):
    monkeypatch.setattr(grep, "STREAM_LINES", 1)
    output = []

    def take(_, part):
        output.append(part.decode())
        write(tree, {"lib/later.c": "needle\n"})

    params = {"name": "grep", "argv": ["-iIM99", "needle", "lib"], "cwd": str(tree)}
    run_here(params, take, frecency=False)
    assert output == ["1:Needle\n", "2:hay needle\n"]


def test_a_stream_ends_with_its_reader_though_the_error_is_kept(tree, monkeypatch):
    ended = []

    def stream_rows(*_):
        try:
            yield b"row\n"
        finally:
            ended.append(True)

    def refuse(*_):
        raise BrokenPipeError

    monkeypatch.setattr(grep.GrepResults, "stream_rows", stream_rows)
    with pytest.raises(BrokenPipeError) as kept:
        run_here({"name": "grep", "argv": ["x"], "cwd": str(tree)}, refuse)
    assert kept.traceback and ended


@pytest.mark.unix("no pty")
def test_a_terminal_gets_groups_colour_and_no_control_characters(tmp_path):
    commit_all(write(tmp_path, {"other": ""}))
    write(tmp_path, {"a\x1b[2J.txt": "x\x1b]0;t\x07 needle\tend\nneedle\n"})
    plain = "a\\x1b[2J.txt [untracked]\n1:x\\x1b]0;t\\x07 needle\tend\n2:needle\n"
    assert on_terminal("grep", "needle", cwd=tmp_path, NO_COLOR="1") == plain
    assert on_terminal("grep", "needle", "--color=never", cwd=tmp_path) == plain
    coloured = on_terminal("grep", "needle", cwd=tmp_path)
    assert "\x1b[32m2\x1b[0m:\x1b[1;31mneedle\x1b[0m\n" in coloured and "\x1b[2J" not in coloured
    assert "\x1b[2J" not in on_terminal("glob", "*.txt", cwd=tmp_path)


def test_json_is_one_object_whose_paths_open(tree):
    done = surefind("grep", "--json", "caf", cwd=tree, env={"LC_ALL": "C"})
    (match,) = json.loads(done.stdout.encode())["matches"]
    assert (tree / match["path"]).read_bytes() == b"needle caf\xe9\n"
    assert match["lineNumber"] == 1
    assert surefind("grep", "-l", "説明", cwd=tree, env={"LC_ALL": "C"}).stdout == (
        native("mes docs/説明.md\n")
    )


@pytest.mark.parametrize("flags", [[], ["--no-service"]])
def test_arguments_are_utf8_in_any_locale(tree, flags):
    env = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    write(tree, {"設定/説明.md": "説明\n"})
    for args in (["説明"], ["説明", "説明.md"], ["-g", "説*", "説明"]):
        done = surefind("grep", *args, *flags, cwd=tree / "設定", env=env)
        assert (done.stdout, done.stderr) == ("説明.md:1:説明\n", "")


def test_a_path_that_cannot_be_searched_keeps_the_others_matches(tree):
    device = "NUL" if WINDOWS else "fifo"
    WINDOWS or os.mkfifo(tree / device)
    done = surefind("grep", "hay", "gone", "lib", device, cwd=tree)
    assert (done.returncode, done.stdout) == (2, native("lib/b.c:2:hay needle\n"))
    assert "gone: No such file" in done.stderr and f"{device}: " in done.stderr
    result = json.loads(surefind("grep", "hay", "gone", "lib", "--json", cwd=tree).stdout)
    assert result["coverage"] == {
        "complete": False,
        "reasons": ["read-error"],
        "skipped": [{"path": "gone", "code": "ENOENT"}],
        "skippedCount": 1,
    }


@pytest.mark.unix("names are not bytes")
def test_a_name_that_no_file_can_have_is_a_bad_path(tree):
    with stdio_peer() as peer:
        code, _ = peer.error("command", name="grep", argv=["x", "\ud800"], cwd=str(tree))
    assert code == "invalid-path"


def in_shell(script, *args, cwd):
    return surefind(*args, cwd=cwd, prefix=["sh", "-c", script, "sh"])


@pytest.mark.unix("no POSIX shell")
def test_input_that_is_not_searched_gets_a_note(tree):
    note = (
        "surefind: this directory was searched, not standard input; give - as the path for that\n"
    )
    for script, args, said in [
        ('"$@" < run.log', ["hay"], note),
        ('cat run.log | "$@"', ["hay"], note),
        (': | { cat; "$@"; }', ["hay"], ""),
        (': > ../empty; "$@" < ../empty', ["hay"], ""),
        ('"$@" <<END\nhay\nEND', ["-e", "hay"], note),
        ('"$@" < run.log', ["hay", "lib"], ""),
        ('sleep 0.5 | "$@"', ["hay"], note),
        ('"$@" <&-', ["hay"], ""),
    ]:
        done = in_shell(script, "grep", *args, cwd=tree)
        assert (done.stdout, done.stderr) == ("lib/b.c:2:hay needle\n", said), script


def test_a_dash_is_standard_input(tree):
    for args in (["hay", "-"], ["-e", "hay", "-", "lib"], ["-c", "hay", "-"], ["-", "lib"]):
        ours, theirs = (
            subprocess.run([*command, *args], cwd=tree, input=b"a\nhay\n", capture_output=True)
            for command in ([*SUREFIND, "grep"], [RIPGREP, "--no-config", "-nH"])
        )
        assert sorted(ours.stdout.splitlines()) == sorted(theirs.stdout.splitlines())
        assert ours.returncode == theirs.returncode


def test_an_unknown_flag_is_offered_only_a_slip_of_itself():
    help_text = subprocess.check_output([RIPGREP, "--help"]).decode()
    ripgreps = set(re.findall(r"--[a-z][a-z0-9-]+", help_text))
    ours = {name for flag in FLAGS["grep"] for name in flag.names.split()}
    negated = {f"--no-{name[2:]}" for name in ours} | {name.replace("no-", "") for name in ours}

    def advice(flag):
        with pytest.raises(UsageError) as raised:
            parse("grep", [flag])
        return re.findall("the nearest is '(.*?)'", str(raised.value))

    unknown = (ripgreps | negated | {"--case-insensitive", "--min-count"}) - ours - {"--no-"}
    assert len(unknown) > 100
    assert {flag: advice(flag) for flag in unknown if advice(flag)} == {
        "--colors": ["--color"],
        "--iglob": ["--glob"],
    }
    assert (advice("--no-ignroe"), advice("--fixed-string")) == (
        ["--no-ignore"],
        ["--fixed-strings"],
    )


@pytest.mark.unix("no /dev/fd")
def test_a_descriptors_path_is_the_callers_own(tree):
    done = in_shell('"$@" 7< run.log', "grep", "needle", "/dev/fd/7", cwd=tree)
    assert done.stdout == "/dev/fd/7:1:needle\n"


def test_the_output_file_is_not_searched(tree):
    write(tree, {"out": "hay\nstraw\n"})
    for word, code in {"straw": 1, "hay": 0}.items():
        with open(tree / "out", "a") as out:
            assert subprocess.call([*SUREFIND, "grep", word], cwd=tree, stdout=out) == code
    assert (tree / "out").read_text() == native("hay\nstraw\nlib/b.c:2:hay needle\n")


def test_pages_do_not_feed_on_their_own_output(tmp_path, monkeypatch):
    monkeypatch.setattr(grep, "STREAM_LINES", 2)
    monkeypatch.chdir(write(tmp_path / "tree", {"a": "needle\n" * 5}))
    with open("out", "w", buffering=1) as output:
        file = os.fstat(output.fileno())
        params = {"name": "grep", "argv": ["needle"], "cwd": os.getcwd()}
        params["outputFile"] = [file.st_dev, file.st_ino]
        run_here(params, lambda _, part: output.write(part.decode()))
    assert (tmp_path / "tree/out").read_text() == "".join(f"a:{n}:needle\n" for n in range(1, 6))


def test_glob_and_search(tree):
    assert surefind("glob", "*.log", cwd=tree).stdout == "run.log\n"
    assert surefind("glob", "-0", "*.c", "..", cwd=tree / "app").stdout == native("../lib/b.c\0")
    assert surefind("glob", "*.none", cwd=tree).returncode == 1
    assert surefind("search", "app", "a.py", cwd=tree).stdout.startswith(native("app/a.py\n"))
    assert surefind("search", "--kind=dirs", "lib", cwd=tree).stdout.startswith("lib/\n")


def test_a_hint_goes_to_stderr_and_is_no_match(tree):
    done = surefind("grep", r"needle\|hay", cwd=tree)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith("surefind: hint: ")


def test_an_unreadable_directory_keeps_the_matches_and_exits_2(tree):
    with denied(tree / "app"):
        done = surefind("grep", "hay", cwd=tree, prefix=UNPRIVILEGED)
    assert (done.returncode, done.stdout) == (2, native("lib/b.c:2:hay needle\n"))
    assert "app: Permission denied (EACCES)" in done.stderr and "incomplete" in done.stderr


@pytest.mark.parametrize("flags", [[], ["--no-service"]])
def test_a_closed_pipe_is_a_quiet_exit(tmp_path, flags):
    write(tmp_path, {"a.txt": "needle\n" * 50_000})
    pipe = subprocess.PIPE
    command = [*SUREFIND, "grep", "needle", *flags]
    with subprocess.Popen(command, cwd=tmp_path, stdout=pipe, stderr=pipe) as process:
        assert process.stdout.readline() == b"a.txt:1:needle\n"
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
    assert (status() is None) == bool(flags)


@pytest.mark.parametrize("args", [["grep", "needle"], ["find", ".", "x"], ["status"], ["--help"]])
@pytest.mark.unix("no POSIX shell")
def test_output_that_cannot_be_written_is_an_error_unless_it_was_closed(tree, args):
    done = in_shell('"$@" 1< /dev/null', *args, cwd=tree)
    assert done.returncode == 2 and done.stderr.count("\n") == 1, done.stderr
    done = in_shell('"$@" >&-', *args, cwd=tree)
    assert (done.returncode, done.stderr) == (0, "")


def test_help_and_version_start_no_service(capfd):
    assert surefind("--version").stdout == f"surefind {__version__}\n"
    assert "examples:" in surefind("--help").stdout
    assert surefind("help", "glob").stdout.startswith("usage: surefind glob")
    for name in COMMANDS:
        assert f"examples:\n  surefind {name} " in surefind(name, "--help").stdout
    for name in ("find", "record", "history", "status", "stop", "doctor", "serve", "mcp"):
        with pytest.raises(SystemExit, match="0"):
            sys.exit(main([name, "--help"]))
        assert "usage: " in capfd.readouterr().out
    assert status() is None


def test_the_examples_in_the_help_run(tree):
    write(tree, {"src/a.py": ""})
    for name, command in COMMANDS.items():
        for example in command.examples:
            assert surefind(name, *shlex.split(example), cwd=tree).returncode in (0, 1), example


def test_a_warm_search_imports_next_to_nothing(tree):
    surefind("grep", "hay", cwd=tree)

    def loaded_by(code):
        script = f"import sys; before = set(sys.modules)\n{code}\nprint(*set(sys.modules) - before)"
        names = subprocess.check_output([sys.executable, "-c", script], cwd=tree, text=True).split()
        return {name for name in names if not name.startswith("surefind")}

    for_pipes = ", ctypes.wintypes, msvcrt, threading" if WINDOWS else ""
    allowed = loaded_by(f"import json, socket{for_pipes}")
    assert loaded_by("from surefind.cli import main; main(['grep', '-q', 'hay'])") <= allowed


def test_doctor_reports_each_part():
    def checks(**env):
        done = surefind("doctor", "--json", env=env)
        report = json.loads(done.stdout)
        assert done.returncode == (0 if report["ok"] else 1)
        return {check["name"]: check["ok"] for check in report["checks"]}

    healthy = checks()
    assert all(healthy[name] for name in ("settings", "engine", "state", "service"))
    broken = checks(SUREFIND_MAX_FILES="many")
    assert not broken["settings"] and broken["engine"]
