"""Asking the shared service. Every search command runs this, so it imports almost nothing."""

import errno
import json
import os

from ..errors import SurefindError
from ..system import confinement, ipc
from . import PROTOCOL
from .transport import address

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from ..cancel import CancelToken

    Params = dict[str, Any]
    Notify = Callable[[str, Params], None]
    Write = Callable[[str, bytes], object]

# Silence is counted in waits and not by the clock, which also runs while this process is suspended.
_WAIT_SECONDS = 0.1
_WAITS_BEFORE_PING = 10
_WAITS_BEFORE_GIVING_UP = 60
_READ_BYTES = 1 << 18
_HELLO, _REQUEST, _PING = range(3)

_ATTEMPTS = 3
# How a sandbox refuses a socket or a file.
_FORBIDDEN = (errno.EPERM, errno.EACCES, errno.EROFS, errno.EAFNOSUPPORT, errno.ENOSYS)


class RemoteError(SurefindError):
    """An error that the service answered with."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class UnavailableError(SurefindError):
    """The shared service cannot be reached or started."""

    code = "unavailable"
    expected = False  # true where nothing is wrong, so that a note on every call would be noise


class ConfinedError(UnavailableError):
    """This process has other rights than the service, as in a sandbox, and searches by itself."""

    expected = True


class LostError(UnavailableError):
    """The service ended or is on its way out; the next one may answer."""


class HungError(UnavailableError):
    """The service is suspended, or does not answer a ping."""


class Connection:
    """A client's side of one request. The handshake travels with the request."""

    def __init__(self, channel: ipc.Channel, entry: str, settings: "Params | None" = None) -> None:
        self.channel = channel
        self._entry, self._identity = entry, address.identity(entry)
        self._settings = settings or {}
        self._buffer = bytearray()
        self.notified = False
        self.pid = channel.peer_pid()
        channel.settimeout(_WAIT_SECONDS)

    def __enter__(self) -> "Connection":
        return self

    def __exit__(self, *_: object) -> None:
        self.channel.close()

    def call(
        self,
        method: str,
        params: "Params",
        notify: "Notify | None" = None,
        write: "Write | None" = None,
    ) -> "Any":
        hello = {
            "protocol": PROTOCOL,
            "environment": address.variables(),
            "settings": self._settings,
            "rawOutput": write is not None,
        }
        self._send(
            _line(id=_HELLO, method="initialize", params=hello)
            + _line(id=_REQUEST, method=method, params=params)
        )
        while (message := self._receive()).get("id") != _REQUEST:
            if "method" not in message:
                continue
            if message["method"] == "access":
                _compare_access(message["params"]["denied"])
                continue
            self.notified = True
            if write and message["method"] == "bytes":
                self._copy(message["params"]["stream"], message["params"]["length"], write)
            elif notify:
                notify(message["method"], message["params"])
        return message["result"]

    def retire(self) -> None:
        """Let the next call start another service, and not wait for this one."""
        address.retire(self._entry, self._identity)

    def stop_service(self) -> None:
        """Return once the service's process has exited."""
        try:
            self._send(_line(method="stop"))
            while True:
                self._receive()
        except LostError:
            return

    def _send(self, data: bytes) -> None:
        waits = 0
        while data:
            try:
                data = data[self.channel.send(data) :]
            except TimeoutError:
                waits += 1
                self._check_alive(waits)
            except OSError:  # it may have said why before it closed, which the next read finds
                return

    def _read(self, size: int) -> bytes:
        waits = 0
        while True:
            try:
                data = self.channel.recv(size)
            except TimeoutError:
                waits += 1
                self._check_alive(waits)
                if waits == _WAITS_BEFORE_PING:
                    self._send(_line(id=_PING, method="ping"))
                continue
            except OSError:
                data = b""
            if not data:
                raise LostError(f"the service ended unexpectedly; see {address.log_path()}")
            return data

    def _check_alive(self, waits: int) -> None:
        # Output that has begun cannot be begun again, so a short suspension is worth waiting out.
        if waits >= _WAITS_BEFORE_GIVING_UP or (not self.notified and _is_suspended(self.pid)):
            raise HungError(f"the service, process {self.pid}, does not answer")

    def _copy(self, stream: str, length: int, write: "Write") -> None:
        while length:
            piece = bytes(self._buffer[:length]) or self._read(min(length, _READ_BYTES))
            del self._buffer[:length]
            length -= len(piece)
            write(stream, piece)

    def _receive(self) -> "Any":
        searched = 0
        while (end := self._buffer.find(b"\n", searched)) < 0:
            searched = len(self._buffer)
            self._buffer += self._read(1 << 16)
        message = json.loads(self._buffer[:end])
        del self._buffer[: end + 1]
        if problem := message.get("error"):
            if (code := problem["data"]["code"]) in ("outdated", "closed"):
                raise LostError(problem["message"])
            if code == "confined":
                raise ConfinedError(problem["message"])
            raise RemoteError(code, problem["message"])
        return message


def _compare_access(denied_to_service: dict[str, bool]) -> None:
    from ..system.reading import is_denied

    for path, denied in denied_to_service.items():
        if is_denied(path) != denied:
            raise ConfinedError(f"only one of this process and the service may read {path}")


def _line(**members: object) -> bytes:
    return f"{json.dumps({'jsonrpc': '2.0', **members})}\n".encode()


def connect(start: bool = True, settings: "Params | None" = None) -> Connection | None:
    """None if no service runs and none is to be started."""
    try:
        entry = address.entry_path()
        known = address.identity(entry)
        channel = _reach(entry)
        if not channel:
            _require_unconfined()
            if not start:
                return None
            from .transport.launch import launch

            channel = launch(entry)
        if not _has_our_rights(channel.peer_pid()):
            # A sandbox that may write to the run directory can put its own process there.
            channel.close()
            _require_unconfined()
            address.remove(entry, known)
            raise LostError("the service's entry led to a process with other rights")
        return Connection(channel, entry, settings)
    except OSError as error:
        _require_unconfined()
        kind = ConfinedError if error.errno in _FORBIDDEN else UnavailableError
        raise kind(f"the service cannot start: {error}") from None


def request(
    method: str,
    params: "Params",
    notify: "Notify | None" = None,
    cancel: "CancelToken | None" = None,
    settings: "Params | None" = None,
    write: "Write | None" = None,
) -> "Any":
    """Ask the service, starting or replacing it as needed.

    `write` gets a stream's name and the method's output, in pieces that may end anywhere.
    `UnavailableError` means that nothing was answered, so the caller can still answer itself.
    """
    attempts_left = _ATTEMPTS
    while True:
        attempts_left -= 1
        connection = None
        try:
            connection = connect(settings=settings)
            assert connection
            with connection:
                if cancel is None:
                    return connection.call(method, params, notify, write)
                with cancel.calling(connection.channel.interrupt):  # which cancels the request
                    return connection.call(method, params, notify, write)
        except (LostError, HungError) as error:
            if cancel:
                cancel.check()
            if connection and isinstance(error, HungError):
                connection.retire()
            if connection and connection.notified:
                raise SurefindError(f"the results are incomplete: {error}") from None
            if isinstance(error, HungError) or not attempts_left:
                raise


def ask_if_running(method: str) -> "Any":
    """None if no service runs."""
    try:
        if connection := connect(start=False):
            with connection:
                return connection.call(method, {})
    except LostError:
        return None


def stop_all() -> int:
    """Stop the services of this installation that admit this process, and count them."""
    try:
        ipc.check_private(address.run_dir())
        stopped = sum(map(_stop, address.entries(own=True)))
    except FileNotFoundError:
        return 0
    except OSError as error:
        _require_unconfined()
        raise UnavailableError(f"the service cannot be stopped: {error}") from None
    if not stopped:
        _require_unconfined()
    return stopped


def _reach(entry: str) -> ipc.Channel | None:
    try:
        ipc.check_private(os.path.dirname(entry))
        return ipc.connect(entry)
    except (FileNotFoundError, PermissionError):  # a stale entry, unless this process is confined
        return None
    except (BlockingIOError, TimeoutError):  # it has long stopped accepting
        address.retire(entry, address.identity(entry))
        return None


def _has_our_rights(pid: int) -> bool:
    try:
        return confinement.credentials(pid) == confinement.credentials(os.getpid())
    except OSError:
        return False


def _require_unconfined() -> None:
    try:
        sandbox = confinement.sandbox()
    except OSError as error:
        raise ConfinedError(f"this process may be confined ({error})") from None
    if sandbox:
        raise ConfinedError(f"this process is confined by {sandbox}")


def _stop(entry: str) -> bool:
    from ..system.processes import kill

    known = address.identity(entry)
    try:
        channel = ipc.connect(entry)
    except PermissionError:
        return False
    if channel:
        with Connection(channel, entry) as connection:
            try:
                connection.stop_service()
            except ConfinedError:
                return False
            except HungError:
                # It cannot judge its caller now, so the same rule is applied here.
                if not _has_our_rights(connection.pid):
                    return False
                kill(connection.pid)
    # An entry of another view may be alive in a namespace that this process cannot see.
    if channel or address.view() in os.path.basename(entry):
        address.remove(entry, known)
    return channel is not None


def _is_suspended(pid: int) -> bool:
    """As by SIGSTOP. False where that cannot be told."""
    try:
        with open(f"/proc/{pid}/stat", "rb") as file:
            return file.read().rpartition(b")")[2].startswith(b" T")
    except OSError:
        return False
