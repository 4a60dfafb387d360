"""The shared service: the request layer for callers with its own rights, until stopped or idle."""

import errno
import io
import logging
import os
import signal
import threading
import time
from contextlib import ExitStack, suppress
from functools import partial
from typing import NoReturn

from ...config.sources import Table, load_settings
from ...system import ipc
from ...system.confinement import opaque_sandbox
from ...system.ipc.listener import Listener
from .. import ProtocolError
from ..call import Methods
from ..client import UnavailableError
from ..pool import Pool
from ..session import Session, version
from ..wire import error_frame
from ..workers import run_in_thread
from . import address
from .launch import make_run_dir

_CLOSE_SECONDS = 3
_RETRY_SECONDS = 0.1
# How long a service that can no longer be found lets its running requests finish.
_DRAIN_SECONDS = 60
# The limits are read only after a pause, which keeps the settings file out of a burst of calls.
_QUIET_SECONDS = 0.5
_DAY_SECONDS = 86_400
# A service passes its starter's limit on to every caller. This many serve a few searches at once.
_MIN_DESCRIPTORS = 64
_REFUSAL = error_frame(
    None, ProtocolError("confined", "the service answers only processes that have its own rights")
)

log = logging.getLogger("surefind")


class Daemon:
    def __init__(self, methods: Methods, flags: Table) -> None:
        if sandbox := opaque_sandbox():
            raise UnavailableError(f"a process that is confined by {sandbox} cannot serve others")
        _require_descriptors()
        self._methods: Methods = {**methods, "stop": lambda *_: self._stop()}
        self._flags = flags
        self._installed = {path: address.identity(path) for path in address.installed_files()}
        self._pool = Pool(lambda: load_settings(os.environ, flags))
        self._sessions: set[Session] = set()
        self._idle_since = time.monotonic()
        self._stopping = False
        make_run_dir()
        self._entry = address.entry_path()
        if running := address.reach(self._entry):
            running.close()
            raise UnavailableError("the service already runs; `surefind stop` ends it")
        log.info("version %s is listening", version())
        self._listener = Listener(self._entry)
        self._identity = address.identity(self._entry)

    def run(self) -> NoReturn:
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: self._stop())
        with suppress(OSError):
            _clear_leftovers()
        while not self._stopping and self._is_listed() and (wait := self._seconds_until_exit()):
            self._accept(wait)
        self._withdraw()
        deadline = time.monotonic() + _DRAIN_SECONDS
        while not self._stopping and self._is_busy() and time.monotonic() < deadline:
            self._accept(_RETRY_SECONDS)
        closer = threading.Thread(target=self._pool.close, daemon=True)
        closer.start()
        closer.join(_CLOSE_SECONDS)
        os._exit(0)  # threads may be stuck on clients that no longer read

    def _seconds_until_exit(self) -> float:
        if self._sessions:
            return _DAY_SECONDS  # the last to end wakes the listener
        idle = time.monotonic() - self._idle_since
        if idle < _QUIET_SECONDS:
            return _QUIET_SECONDS - idle
        return max(0, self._pool.limits().exit_seconds - idle)

    def _is_listed(self) -> bool:
        return self._identity is not None and address.identity(self._entry) == self._identity

    def _is_busy(self) -> bool:
        return any(session.is_busy() for session in list(self._sessions))

    def _accept(self, timeout: float) -> None:
        channel = None
        try:
            if (channel := self._listener.accept(timeout)) is None:
                return
            is_admitted = self._admits(channel)
        except OSError as error:
            if channel:  # its client tries again; any other waits in the backlog
                channel.close()
            if error.errno == errno.EMFILE and not self._sessions:
                log.error("no file descriptors are left, and no client will free any; exiting")
                self._stop()
            time.sleep(_RETRY_SECONDS)
            return
        if not is_admitted:
            with suppress(OSError):
                channel.settimeout(_RETRY_SECONDS)
                channel.send(_REFUSAL)
            channel.close()
            return
        session = Session(
            self._pool, self._methods, channel.sendall, self._flags, self._check_current
        )
        self._sessions.add(session)
        if not run_in_thread(partial(self._serve, session, channel)):
            self._sessions.remove(session)
            channel.close()

    def _admits(self, channel: ipc.Channel) -> bool:
        try:
            return self._listener.admits(channel)
        except OSError as error:
            if error.errno in (errno.EMFILE, errno.ENFILE, errno.ENOMEM):
                raise  # our own shortage says nothing about the caller
            return False

    def _serve(self, session: Session, channel: ipc.Channel) -> None:
        try:
            session.serve(io.BufferedReader(ipc.Reader(channel.recv)))
        finally:
            channel.interrupt()  # frees a thread stuck in a write
            session.close()
            channel.close()
            self._idle_since = time.monotonic()
            self._sessions.remove(session)
            if not self._sessions:
                self._listener.wake()

    def _check_current(self) -> None:
        if any(address.identity(path) != known for path, known in self._installed.items()):
            self._withdraw()
            self._listener.wake()
            raise ProtocolError("outdated", "surefind was upgraded; connect again")

    def _withdraw(self) -> None:
        with suppress(OSError):
            for entry in address.entries(own=True):  # it may have been retired
                address.remove(entry, self._identity)

    def _stop(self) -> None:
        self._stopping = True
        self._listener.wake()


def _require_descriptors() -> None:
    try:
        with ExitStack() as stack:
            for _ in range(_MIN_DESCRIPTORS):
                stack.callback(os.close, os.open(os.devnull, os.O_RDONLY))
    except OSError:
        problem = f"the service needs to open {_MIN_DESCRIPTORS} files at once; raise `ulimit -n`"
        raise UnavailableError(problem) from None


def _clear_leftovers() -> None:
    """Remove what killed services left long ago."""
    for entry in address.entries():
        with suppress(OSError):
            is_old = os.lstat(entry).st_mtime < time.time() - _DAY_SECONDS
            if is_old and (channel := address.reach(entry)):
                channel.close()
            elif is_old:
                os.unlink(entry)
