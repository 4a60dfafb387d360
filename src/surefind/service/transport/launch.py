"""Starting the shared service in the background."""

import os
import sys
import threading
import time
from subprocess import Popen

from ...system import FROZEN, ipc
from ...system.processes import start_detached
from .address import log_path, reach, run_dir, variables

_START_SECONDS = 20
_POLL_SECONDS = 0.005
_LOG_BYTES = 1 << 20


def launch(entry: str) -> ipc.Channel:
    """Start a service, or wait for one that another caller is starting."""
    directory = make_run_dir()
    deadline = time.monotonic() + _START_SECONDS
    lock = service = None
    try:
        while time.monotonic() < deadline:
            if lock is None:
                lock = ipc.try_lock(directory)
            has_exited = service is not None and service.poll() is not None
            if channel := reach(entry):
                return channel
            if has_exited:
                raise ChildProcessError(f"it exited at once; see {log_path()}")
            if lock is not None and service is None:
                service = _spawn()
            time.sleep(_POLL_SECONDS)
        raise TimeoutError(f"it was not ready in {_START_SECONDS} s; see {log_path()}")
    finally:
        if lock is not None:
            os.close(lock)
        if service:
            threading.Thread(target=service.wait, daemon=True).start()


def make_run_dir() -> str:
    directory = run_dir()
    os.makedirs(os.path.dirname(directory), 0o700, exist_ok=True)
    if not os.path.lexists(directory):
        os.makedirs(directory, 0o700, exist_ok=True)
    ipc.check_private(directory)
    return directory


def _spawn() -> Popen[bytes]:
    # glibc otherwise gives each concurrent search a heap of its own, and never frees it.
    environment = {"MALLOC_ARENA_MAX": "1", **os.environ, **variables()}
    log = log_path()
    mode = "ab" if os.path.exists(log) and os.path.getsize(log) < _LOG_BYTES else "wb"
    command = [sys.executable, *([] if FROZEN else ["-P", "-X", "utf8", "-m", "surefind"]), "serve"]
    with open(log, mode) as output:
        return start_detached(command, environment, output.fileno())
