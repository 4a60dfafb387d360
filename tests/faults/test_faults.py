"""Hostile surroundings for the index and the kernel, each brought about for real."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import textwrap
from contextlib import ExitStack, chdir
from pathlib import Path

import pytest
from support import RIPGREP, SLOW_PATTERN, UNPRIVILEGED, commit_all, write, write_slow_file
from support.oracle import check_glob, check_grep

import surefind
from surefind import _kernel, limits


def command(script, root):
    prelude = "import json, os, sys\nfrom surefind import *\nroot = sys.argv[1]\n"
    return [sys.executable, "-c", prelude + textwrap.dedent(script), str(root)]


def run(script, root, wrapper=(), **environment):
    """Runs a script in a process of its own, and returns the JSON that it prints."""
    done = subprocess.run(
        [*wrapper, *command(script, root)],
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.unix("no FIFOs")
def test_special_files_and_link_loops_are_passed_over(tmp_path, open_workspace):
    write(tmp_path, {"a/file": "needle\n"})
    workspace = open_workspace(tmp_path)
    for name in ("fifo", "a/.ignore"):
        os.mkfifo(tmp_path / name)
    for name, target in {"loop": "loop", "a/up": "..", "device": "/dev/zero"}.items():
        (tmp_path / name).symlink_to(target)
    with socket.socket(socket.AF_UNIX) as server, chdir(tmp_path):
        server.bind("socket")
    for each in (workspace, open_workspace(tmp_path), open_workspace(tmp_path, enabled=False)):
        result = each.grep("needle")
        assert (result.total, result.coverage.complete) == (1, True)
        assert check_glob(each, "*").paths == ["a/file"]
    for name in ("fifo", "socket", "device"):
        with pytest.raises(surefind.PathError, match="not a regular file"):
            workspace.grep("needle", name)
    with pytest.raises(surefind.PathError, match="Too many levels"):
        workspace.grep("needle", "loop")


@pytest.mark.unix("no PATH_MAX")
def test_a_path_past_path_max_is_reported(tmp_path, open_workspace):
    with chdir(write(tmp_path, {"near": "needle\n"})):
        for _ in range(20):
            os.mkdir("d" * 250)
            os.chdir("d" * 250)
        Path("far").write_text("needle\n")
    result = open_workspace(tmp_path).grep("needle")
    assert (result.total, result.coverage.reasons) == (1, ["read-error"])
    assert [skipped.code for skipped in result.coverage.skipped] == ["ENAMETOOLONG"]


CAPPED = """
    import resource
    resource.setrlimit(resource.RLIMIT_DATA, (%d << 20,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
"""


@pytest.mark.unix("no resource limits")
def test_a_2_gb_file_is_searched_in_little_memory(tmp_path):
    chunk = (b"." * 1023 + b"\n") * 1024
    with open(tmp_path / "huge.log", "wb") as file:
        for _ in range(2049):
            file.write(chunk)
        file.write(b"needle\n")
    script = """
    with Workspace(root) as workspace:
        workspace.wait_ready()
        print([match.line_number for match in workspace.grep("needle").matches])
    """
    try:
        assert run(CAPPED % 400 + script, tmp_path) == [2049 * 1024 + 1]
    finally:
        (tmp_path / "huge.log").unlink()


@pytest.mark.unix("no resource limits")
def test_ten_million_matching_lines_are_counted_and_not_held(tmp_path):
    write(tmp_path, {f"f{n}": "needle\n" * 1_000_000 for n in range(10)})
    script = """
    result = Workspace(root).grep("needle")
    print([result.total, len(result.matches)])
    """
    assert run(CAPPED % 300 + script, tmp_path) == [10_000_000, 250]


def test_a_line_over_the_limit_is_reported_beside_the_other_matches(tmp_path, open_workspace):
    write(tmp_path, {"wide": b"needle\n" + b"x" * (limits.MAX_LINE_BYTES + 1), "ok": "needle\n"})
    result = open_workspace(tmp_path).grep("needle")
    (tmp_path / "wide").unlink()
    assert result.total == 2
    assert [skip.to_dict() for skip in result.coverage.skipped] == [
        {"path": "wide", "code": "EFBIG"}
    ]


@pytest.mark.unix("no resource limits")
def test_requests_past_the_limits_are_refused_under_a_cap_on_memory_and_time(tmp_path):
    script = r"""
    workspace, outcomes = Workspace(root), []
    for search in [
        lambda: workspace.grep("a" * 300_000),
        lambda: workspace.grep(r"(\w{1000}){1000}"),
        lambda: workspace.grep("(" * 5000 + "a" + ")" * 5000),
        lambda: workspace.grep("a", context=10**6),
        lambda: workspace.grep("a", limit=10**9),
        lambda: workspace.glob("a" * 70_000),
        lambda: workspace.glob("{" * 20_000 + "a" + "}" * 20_000),
        lambda: workspace.search("a" * 2000),
        lambda: workspace.glob("{a,b}" * 200),
        lambda: workspace.glob("*a" * 200),
        lambda: workspace.grep("(?i)" + "(ab|cd|[e-h]k)" * 2000),
        lambda: workspace.grep("|".join(f"name_{n}_x" for n in range(15_000))),
        lambda: workspace.grep("(((((((abcd){4}){4}){4}){4}){4}){4}){4}"),
    ]:
        try:
            outcomes.append(search().total)
        except SurefindError as error:
            outcomes.append(error.code)
    print(json.dumps(outcomes))
    """
    assert run(CAPPED % 1000 + script, write(tmp_path, {"a" * 100: "name_77_x\n"})) == [
        *("limit", "invalid-pattern", "invalid-pattern", "limit", "limit", "limit"),
        *("invalid-pattern", "limit", 0, 0, 0, 1, 0),
    ]


@pytest.mark.unix("no resource limits")
def test_with_no_descriptors_left_a_search_says_so_and_later_recovers(tmp_path):
    script = """
    import resource
    workspace = Workspace(root)
    workspace.wait_ready()
    workspace.grep("needle")
    resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))
    with open(f"{root}/sub/new", "w") as file:
        file.write("needle")
    held = []
    try:
        while True:
            held.append(os.dup(0))
    except OSError:
        starved = workspace.grep("needle").coverage
    for descriptor in held:
        os.close(descriptor)
    paths = sorted(file.path for file in workspace.grep("needle").files)
    workspace.wait_ready()
    codes = sorted({skipped.code for skipped in starved.skipped})
    print(json.dumps([starved.complete, codes, paths, workspace.status().indexed_files]))
    """
    write(tmp_path, {"sub/old": "needle", "ignored": "needle", ".ignore": "ignored"})
    assert run(script, tmp_path) == [False, ["EMFILE"], ["sub/new", "sub/old"], 2]


# The inotify allowance is shared by all of a user's programs, so using it up would harm them.
# A seccomp filter makes the system call fail in the same way for one process alone.
FAILING_CALL = """
    import ctypes, errno, struct
    load, jump_if_equal, give = 0x20, 0x15, 0x06
    steps = [(load, 0, 0, 0), (jump_if_equal, 0, 1, %d)]
    steps += [(give, 0, 0, 0x50000 | errno.%s), (give, 0, 0, 0x7FFF0000)]
    program = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    header = struct.pack("HP", len(steps), ctypes.addressof(program))
    prctl, no_new_privileges, set_seccomp = ctypes.CDLL(None).prctl, 38, 22
    assert prctl(no_new_privileges, *map(ctypes.c_ulong, (1, 0, 0, 0))) == 0
    assert prctl(set_seccomp, ctypes.c_ulong(2), header) == 0
"""


@pytest.mark.parametrize(
    ("call", "code", "detail"),
    [
        ({"x86_64": 294, "aarch64": 26}, "EMFILE", "inotify is not available: Too many open files"),
        ({"x86_64": 254, "aarch64": 27}, "ENOSPC", "the system has no inotify watches left"),
    ],
    ids=["inotify_init1", "inotify_add_watch"],
)
@pytest.mark.unix("no inotify")
def test_with_no_inotify_left_it_sweeps(tmp_path, call, code, detail):
    script = """
    workspace = Workspace(root)
    workspace.wait_ready()
    for name in ("top", "sub/deep"):
        with open(f"{root}/{name}", "w") as file:
            file.write("needle")
    status = workspace.status()
    print(json.dumps([workspace.grep("needle").total, status.freshness, status.detail]))
    """
    failing = FAILING_CALL % (call[os.uname().machine], code)
    assert run(failing + script, write(tmp_path, {"top": "", "sub/deep": ""})) == [
        2,
        "sweep",
        detail,
    ]


@pytest.mark.unix("no inotify")
def test_a_mount_that_sends_no_events_is_swept(tmp_path, open_workspace, monkeypatch):
    from surefind.index.changes.inotify import Mounts  # its library is installed only on Linux

    root = write(tmp_path / "my root", {"top": "", "net/share/a": "", "etc/mounted": ""})
    point = str(root).replace(" ", r"\040")
    table = [
        "20 1 8:1 / / rw shared:1 - ext4 /dev/sda1 rw",
        f"21 20 0:50 / {point}/net rw - nfs4 server:/export rw",
        f"22 20 8:1 /file {point}/etc/mounted rw - ext4 /dev/sda1 rw",
    ]
    write(tmp_path, {"mountinfo": "\n".join(table)})
    monkeypatch.setattr(Mounts.__init__, "__defaults__", (str(tmp_path / "mountinfo"),))
    workspace = open_workspace(root)
    assert (workspace.status().freshness, workspace.status().watches) == ("sweep", 1)
    write(root, dict.fromkeys(["top", "net/share/a", "etc/mounted"], "needle"))
    assert check_grep(workspace, "needle").total == 3
    with ExitStack() as stack:
        assert Mounts(str(root / "net/share"), stack).silent_type("") == "nfs4"


@pytest.mark.unix("no fork")
def test_a_forked_child_searches_and_leaves_its_parent_fresh(tmp_path):
    script = """
    workspace = Workspace(root)
    workspace.wait_ready()
    if not (child := os.fork()):
        with open(f"{root}/a", "w") as file:
            file.write("needle")
        result = workspace.grep("needle")
        workspace.close()
        sys.exit(result.total if "parent process" in result.scan_reason else 9)
    found = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    print(json.dumps([found, workspace.grep("needle").total, workspace.status().state]))
    """
    assert run(script, write(tmp_path, {"a": "old text"})) == [1, 1, "ready"]


@pytest.mark.unix("no resource limits")
def test_ctrl_c_ends_a_long_search_and_the_workspace_goes_on(tmp_path):
    write_slow_file(tmp_path / "slow", first_line="needle")
    script = f"""
    import signal, threading
    signal.signal(signal.SIGINT, signal.default_int_handler)
    workspace = Workspace(root)
    threading.Timer(0.3, os.kill, (os.getpid(), {signal.SIGINT.value})).start()
    try:
        workspace.grep({SLOW_PATTERN!r})
    except KeyboardInterrupt:
        print(workspace.grep("needle").total)
    """
    assert run(CAPPED.replace("60", "20") % 1000 + script, tmp_path) == 1


INTERRUPTED = """
    import faulthandler, random, signal
    faulthandler.dump_traceback_later(100, exit=True)
    config = Config(freshness=os.environ["FRESHNESS"])

    def search_until_signalled(workspace):
        try:
            signal.setitimer(signal.ITIMER_REAL, random.uniform(0.001, 0.004))
            while True:
                workspace.grep("absent_name")
        except KeyboardInterrupt:
            pass
"""


@pytest.mark.parametrize("freshness", ["auto", "sweep"])
@pytest.mark.unix("no signals")
def test_ctrl_c_at_any_moment_leaves_the_workspace_working(tmp_path, freshness):
    script = """
    from concurrent.futures import ThreadPoolExecutor
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    with Workspace(root, config) as workspace, ThreadPoolExecutor(1) as other_thread:
        for number in range(600):
            if number % 10 == 0:
                os.mkdir(f"{root}/{number}")
            with open(f"{root}/{number - number % 10}/file", "a") as file:
                file.write("needle\\n")
            search_until_signalled(workspace)
        workspace.wait_ready()
        result = other_thread.submit(workspace.grep, "needle").result()
        print(json.dumps([result.total, result.engine]))
    """
    assert run(INTERRUPTED + script, tmp_path, FRESHNESS=freshness) == [600, "index"]


@pytest.mark.parametrize("freshness", ["auto", "sweep"])
@pytest.mark.unix("no signals")
def test_a_signal_handler_can_close_a_workspace_in_mid_search(tmp_path, freshness):
    script = """
    import inspect, itertools

    def shut_down(*_):
        workspace.close()
        raise KeyboardInterrupt

    def signal_at_call(number):
        calls = itertools.count()

        def trace(frame, *_):
            # Python drops an exception in a finalizer, which a generator's frame may be.
            code = frame.f_code
            may_finalize = code.co_name == "__del__" or code.co_flags & inspect.CO_GENERATOR
            may_finalize |= code.co_qualname == "WeakSet.__init__.<locals>._remove"
            if not may_finalize and next(calls) == number:
                signal.raise_signal(signal.SIGALRM)

        return trace

    signal.signal(signal.SIGALRM, shut_down)
    config = Config(freshness=os.environ["FRESHNESS"], hints=False)
    states = []
    for number in itertools.count(0, 3):  # until the search ends before the signal
        with Workspace(root, config) as workspace:
            workspace.wait_ready()
            workspace.grep("absent_name")
            sys.settrace(signal_at_call(number))
            try:
                workspace.grep("absent_name")
                sys.settrace(None)
                break
            except KeyboardInterrupt:
                states.append(workspace.status().state)
    print(json.dumps(states))
    """
    write(tmp_path, {f"d{n}/file": "text\n" for n in range(100)})
    states = run(INTERRUPTED + script, tmp_path, FRESHNESS=freshness)
    assert len(states) >= 30 and set(states) == {"closed"}


@pytest.mark.parametrize("engine", ["index", "ripgrep"])
@pytest.mark.unix("no permission bits")
def test_a_file_that_fails_when_its_lines_are_read_is_reported(tmp_path, no_kernel, engine):
    script = """
    def clock():  # ranking falls between counting the lines and reading them
        os.chmod(f"{root}/b", 0)
        return 0

    from surefind.search import grep
    grep.GrepResults.spare_lines = 0  # or the page's lines might be held already
    workspace = Workspace(root, clock=clock)
    workspace.wait_ready()
    print(json.dumps(workspace.grep("needle", limit=3, context=1).to_dict()))
    """
    root = write(tmp_path / "root", {"a": "needle\n", "b": "needle\n" * 5000})
    fallback = {"PYTHONPATH": no_kernel, "SUREFIND_RIPGREP": RIPGREP} if engine == "ripgrep" else {}
    result = run(script, root, UNPRIVILEGED, **fallback)
    assert (result["engine"], [match["path"] for match in result["matches"]]) == (engine, ["a"])
    assert result["coverage"]["skipped"] == [{"path": "b", "code": "EACCES"}]


def test_a_callers_own_error_is_not_taken_for_a_panic(tmp_path, open_workspace):
    def broken_clock():
        raise RuntimeError("no time")

    workspace = open_workspace(write(tmp_path, {"a": "needle\n"}), clock=broken_clock)
    with pytest.raises(RuntimeError, match="no time"):
        workspace.grep("needle")
    assert workspace.status().state == "ready"


def test_a_panic_becomes_an_error_and_ripgrep_answers(tmp_path, open_workspace, monkeypatch):
    workspace = open_workspace(write(tmp_path, {"a": "needle\n"}))
    real_grep = _kernel.grep

    def panicking(*arguments):
        hits, _ = real_grep(*arguments)
        hits.read([(99, 0, 1)], arguments[-1])  # there is no such file

    monkeypatch.setenv("SUREFIND_RIPGREP", RIPGREP)
    with monkeypatch.context() as patch:
        patch.setattr(_kernel, "grep", panicking)
        result = workspace.grep("needle")
    assert (result.total, result.engine, len(result.warnings)) == (1, "ripgrep", 1)
    assert "the kernel panicked: index out of bounds" in result.warnings[0]
    assert (workspace.grep("needle").engine, workspace.status().state) == ("scan", "live")


@pytest.fixture
def no_kernel(tmp_path):
    """A directory for PYTHONPATH, with a copy of the package that has no kernel."""
    ignore = shutil.ignore_patterns("_kernel.*", "__pycache__")
    shutil.copytree(Path(surefind.__file__).parent, tmp_path / "site/surefind", ignore=ignore)
    return str(tmp_path / "site")


def test_without_the_kernel_ripgrep_gives_the_same_answers(tmp_path, no_kernel):
    files = {f"d{n}/f.py": "def needle():\n    needle()\n" for n in range(5)}
    root = commit_all(write(tmp_path / "root", files))
    write(root, {"d1/f.py": "needle = 1\n"})
    script = """
    workspace = Workspace(root, clock=lambda: 4e9)
    if not workspace.grep("needle").files[0].score:
        workspace.record_access("d3/f.py")
    first = workspace.grep("needle", limit=3, context=1)
    results = [first, workspace.grep("needle", cursor=first.next_cursor, context=1)]
    results += [workspace.grep("NEEDLE"), workspace.glob("*.py")]
    results += [workspace.grep("e", mode="counts"), workspace.grep("needle", "..", "f.py")]
    print(json.dumps([result.to_dict() for result in results]))
    """
    usual = run(script, root)
    fallback = run(script, root, PYTHONPATH=no_kernel, SUREFIND_RIPGREP=RIPGREP)
    assert usual[0]["matches"][0]["path"] == "d3/f.py"
    for ours, theirs in zip(usual, fallback, strict=True):
        (warning,) = theirs["warnings"]
        assert theirs["engine"] == "ripgrep"
        assert "kernel cannot be imported" in warning
        assert "kernel is missing" in theirs["scanReason"]
        differing = dict.fromkeys(["engine", "warnings", "filesRead", "scanReason"])
        assert ours | differing == theirs | differing


def test_without_the_kernel_c_has_no_outline_and_its_definitions_are_found(tmp_path, no_kernel):
    root = write(tmp_path / "root", {"a.c": "int filler;\n\n" * 200 + "int shut(void)\n{\n}\n"})
    script = """
    workspace = Workspace(root)
    lines = [each.symbol.start_line for each in workspace.definition("shut").definitions]
    print(json.dumps([lines, workspace.outline("a.c").warnings]))
    """
    lines, warnings = run(script, root, PYTHONPATH=no_kernel, SUREFIND_RIPGREP=RIPGREP)
    assert lines == [401]
    assert any("the kernel, which is missing" in warning for warning in warnings)


def test_with_neither_the_error_says_what_to_install_and_find_file_works(tmp_path, no_kernel):
    script = """
    try:
        Workspace(root).grep("needle")
    except EngineError as error:
        print(json.dumps([str(error), find_file(root, "a").matched_count]))
    """
    message, found = run(script, write(tmp_path / "root", {"a": ""}), PYTHONPATH=no_kernel, PATH="")
    assert ("install ripgrep" in message.lower(), found) == (True, 1)


@pytest.mark.unix("no C locale")
def test_no_program_on_the_path_and_a_c_locale(tmp_path):
    root = write(commit_all(write(tmp_path / "déjà vu", {"a": ""})), {"été.txt": "café\n"})
    script = r"""
    workspace = Workspace(root)
    workspace.wait_ready()
    (match,) = workspace.grep("caf\xe9").matches
    opens = os.path.exists(os.path.join(root, match.path))
    print(json.dumps([match.line, match.git_status, opens, workspace.status().freshness]))
    """
    locale = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    assert run(script, root, PATH="", **locale) == ["café", "untracked", True, "events"]
