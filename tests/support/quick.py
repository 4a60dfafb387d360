"""`pytest --quick` runs only the tests that start no process.

No list or mark says which those are. A test is stopped and skipped at the moment that it tries to
start one. The parser's worker does not count, since one serves the whole run. Nor does a start
in a background thread, since the test would wait for that thread in vain.
"""

import sys
import threading

import pytest

_STARTS = {"subprocess.Popen", "os.fork", "os.forkpty", "os.posix_spawn", "os.spawn", "os.system"}
_REASON = "it starts a process"


class _Quick:
    def __init__(self):
        self.is_testing = self.has_started = False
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
    def pytest_runtest_protocol(self):
        self.is_testing, self.has_started = True, False
        try:
            return (yield)
        finally:
            self.is_testing = False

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
