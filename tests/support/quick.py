"""`pytest --quick` runs only the tests that start no process.

No list or mark says which those are. A test is stopped and skipped at the moment that it tries to
start one. The parser's worker does not count, since one serves the whole run. Nor does a start
in a background thread, since the test would wait for that thread in vain.

When the first few cases of a parametrized test all start one, its other cases are skipped too,
which saves their set-up.
"""

import sys
import threading
from collections import defaultdict

import pytest

_STARTS = {"subprocess.Popen", "os.fork", "os.forkpty", "os.posix_spawn", "os.spawn", "os.system"}
_CASES_TRIED = 4
_REASON = "it starts a process"


class _Quick:
    def __init__(self):
        self.is_testing = self.has_started = False
        self.starts = defaultdict(list)  # for each function, whether each case started one
        sys.addaudithook(self.audit)

    def audit(self, event, arguments):
        if (
            event in _STARTS
            and self.is_testing
            and threading.current_thread() is threading.main_thread()
            and "surefind.symbols" not in repr(arguments[1:2])
        ):
            self.has_started = True
            pytest.skip(_REASON)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item):
        self.is_testing, self.has_started = True, False
        try:
            return (yield)
        finally:
            self.is_testing = False
            self.starts[item.function].append(self.has_started)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item):
        if self.starts[item.function][:_CASES_TRIED] == [True] * _CASES_TRIED:
            pytest.skip(_REASON)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item):
        """The test may have caught the skip."""
        report = yield
        if self.has_started and (report.when == "call" or report.failed):
            report.outcome, report.longrepr = "skipped", (str(item.path), 0, _REASON)
        return report


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="skip the tests that start a process")


def pytest_configure(config):
    if config.getoption("--quick"):
        config.pluginmanager.register(_Quick())
