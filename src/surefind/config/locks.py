"""The locks that an installer holds while it changes a host's files."""

import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..errors import PathError
from ..system import WINDOWS, ipc

_LOCK_WAIT_SECONDS = 30
_POLL_SECONDS = 0.02
_STALE_LOCK_SECONDS = 10  # proper-lockfile's default


@contextmanager
def installer_lock() -> Iterator[None]:
    """One installer at a time. On Windows the lock is a file, which must not litter the home."""
    folder = Path.home() if Path.home().is_dir() and not WINDOWS else tempfile.gettempdir()
    for _ in _waiting("another `surefind install` or `uninstall` is still running"):
        if (lock := ipc.try_lock(str(folder))) is not None:
            try:
                yield
            finally:
                os.close(lock)
            return


@contextmanager
def host_lock(folder: Path | None) -> Iterator[None]:
    """A host's own lock, as the npm package proper-lockfile takes it: a folder that exists."""
    if folder is None or not os.access(folder.parent, os.W_OK):
        yield
        return
    for _ in _waiting(f"{folder} is still locked; close the program that holds it"):
        with suppress(FileExistsError):
            folder.mkdir()
            break
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > _STALE_LOCK_SECONDS:
                folder.rmdir()
    try:
        yield
    finally:
        with suppress(OSError):
            folder.rmdir()


def _waiting(timeout_message: str) -> Iterator[None]:
    deadline = time.monotonic() + _LOCK_WAIT_SECONDS
    while time.monotonic() < deadline:
        yield
        time.sleep(_POLL_SECONDS)
    raise PathError(timeout_message)
