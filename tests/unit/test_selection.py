"""Which tests run: on macOS, and with `--quick`."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from support import write

TESTS = Path(__file__).parents[1]
# The platform is faked only while tests are chosen, since the libraries must still import.
AS_MACOS = """
import inspect, json, sys, pytest

class AsMacOS:
    @pytest.hookimpl(wrapper=True)
    def pytest_collection_modifyitems(self, items):
        real, sys.platform, everything = sys.platform, "darwin", list(items)
        yield
        sys.platform, chosen = real, set(items)
        functions = {item.function: item for item in everything}
        functions |= {item.function: item for item in items}
        tests = [(it.nodeid, it in chosen, inspect.getsource(f)) for f, it in functions.items()]
        with open(sys.argv[1], "w") as file:
            json.dump(tests, file)

sys.exit(pytest.main(["--collect-only", "-qq", "-p", "no:cacheprovider"], [AsMacOS()]))
"""
NEEDS_LINUX = r"""(?x) inotify | /proc\b | getdents | unshare | [Ll]andlock | setpriv | RLIMIT_AS
    | \bCAPPED\b | fsdecode\(b" | (?:write|touch|mkdir)\(.*\\udc | /\w*\\udc"""
# Such a test chooses by the platform as it runs.
ADAPTS = r"sys\.platform|\bLINUX\b"


@pytest.mark.unix("it is the same everywhere, and slow under Wine")
def test_macos_runs_no_test_that_needs_linux(tmp_path):
    command = [sys.executable, "-c", AS_MACOS, tmp_path / "tests.json"]
    subprocess.run(command, cwd=TESTS.parent, check=True)
    tests = json.loads((tmp_path / "tests.json").read_bytes())
    needing = {
        name: is_chosen
        for name, is_chosen, source in tests
        if re.search(NEEDS_LINUX, re.sub(r"mark\.unix\(.*?\)", "", source))
        and not re.search(ADAPTS, source)
    }
    assert len(needing) > 10
    assert [name for name, is_chosen in needing.items() if is_chosen] == []
    assert not [name for name, is_chosen, _ in tests if is_chosen and "test_confinement" in name]
    assert sum(is_chosen for _, is_chosen, _ in tests) > 0.8 * len(tests)


def test_quick_stops_each_test_that_starts_a_process(tmp_path):
    source = """
import subprocess, sys
def start(): subprocess.run([sys.executable, "-c", "open('started', 'w')"])
def test_directly(): start()
def test_catching_the_skip():
    try: start()
    except BaseException: assert False
def test_passing(): pass
def test_failing(): assert False
"""
    command = [sys.executable, "-m", "pytest", "-p", "support.quick", "--quick", "-q"]
    env = os.environ | {"PYTHONPATH": str(TESTS), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    write(tmp_path, {"test_some.py": source})
    done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert "1 failed, 1 passed, 2 skipped" in done.stdout
    assert not (tmp_path / "started").exists()
