"""Asking the shared service. Every search command runs this, so it imports almost nothing."""

import errno
import io
import json
import os

from ..errors import SurefindError
from ..system import confinement, ipc
from . import PROTOCOL, ProtocolError
from .transport import address

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from ..cancel import CancelToken

    Params = dict[str, Any]
    Notify = Callable[[str, Params], None] | None
    Write = Callable[[str, bytes], object] | None

# Silence is counted in waits and not by the clock, which also runs while this process is suspended.
_WAIT_SECONDS = 0.1
_WAITS_BEFORE_PING = 10
_WAITS_BEFORE_GIVING_UP = 60
_READ_BYTES = 1 << 18
_HELLO, _REQUEST, _PING = range(3)

_ATTEMPTS = 3
# How a sandbox refuses a socket or a file.
_FORBIDDEN = (errno.EPERM, errno.EACCES, errno.EROFS, errno.EAFNOSUPPORT, errno.ENOSYS)


class UnavailableError(SurefindError):
    """The shared service cannot be reached or started."""

    code = "unavailable"


class ConfinedError(UnavailableError):
    """This process has other rights than the service, as in a sandbox, and searches by itself."""


class LostError(UnavailableError):
    """The service is absent, has ended or is on its way out; the next one may answer."""


class HungError(UnavailableError):
    """The service is suspended, or does not answer a ping."""


_ERRORS = {"outdated": LostError, "closed": LostError, "confined": ConfinedError}


class Connection:
    """A client's side of one request."""

    def __init__(self, channel: ipc.Channel, entry: str, settings: "Params | None" = None) -> None:
        self.channel, self.pid = channel, channel.peer_pid()
        self.entry, self.identity = entry, address.identity(entry)
        self._hello = {"settings": settings or {}, "environment": address.variables()}
        self.has_output = False
        self._stream = io.BufferedReader(ipc.Reader(self._read))
        channel.settimeout(_WAIT_SECONDS)

    def __enter__(self) -> "Connection":
        return self

    def __exit__(self, *_: object) -> None:
        self.channel.close()

    def call(
        self, method: str, params: "Params", notify: "Notify" = None, write: "Write" = None
    ) -> "Any":
        """The handshake travels with the request."""
        hello = {"protocol": PROTOCOL, "rawOutput": write is not None, **self._hello}
        self.send(
            _line(id=_HELLO, method="initialize", params=hello)
            + _line(id=_REQUEST, method=method, params=params)
        )
        while (message := self.receive()).get("id") != _REQUEST:
            if message.get("method") == "access":
                _compare_access(message["params"]["denied"])
            elif write and message.get("method") == "bytes":
                self.has_output, left = True, message["params"]["length"]
                while left:
                    left -= len(piece := self._stream.read1(min(left, _READ_BYTES)))
                    write(message["params"]["stream"], piece)
            elif notify and "method" in message:
                self.has_output = True
                notify(message["method"], message["params"])
        return message["result"]

    def send(self, data: bytes) -> None:
        """A service that has closed may have said why, which the next read finds."""
        while data and (sent := self._wait_for(self.channel.send, data)):
            data = data[sent:]

    def receive(self) -> "Any":
        message = json.loads(self._stream.readline())
        if problem := message.get("error"):
            code, text = problem["data"]["code"], problem["message"]
            raise _ERRORS[code](text) if code in _ERRORS else ProtocolError(code, text)
        return message

    def _read(self, size: int) -> bytes:
        if data := self._wait_for(self.channel.recv, size):
            return bytes(data)
        raise LostError(f"the service ended unexpectedly; see {address.log_path()}")

    def _wait_for(self, transfer: "Callable[[Any], Any]", argument: object) -> "Any":
        """What a send or a receive returns; None if the channel is broken."""
        for waits in range(1, _WAITS_BEFORE_GIVING_UP + 1):
            try:
                return transfer(argument)
            except TimeoutError:
                # Output that has begun cannot be begun again, so a short suspension is waited out.
                if not self.has_output and _is_suspended(self.pid):
                    break
                if waits == _WAITS_BEFORE_PING and transfer == self.channel.recv:
                    self.send(_line(id=_PING, method="ping"))
            except OSError:
                return None
        raise HungError(f"the service, process {self.pid}, does not answer")


def _compare_access(denied_to_service: dict[str, bool]) -> None:
    from ..system.reading import is_denied

    for path, denied in denied_to_service.items():
        if is_denied(path) != denied:
            raise ConfinedError(f"only one of this process and the service may read {path}")


def _line(**members: object) -> bytes:
    return f"{json.dumps({'jsonrpc': '2.0', **members})}\n".encode()


def connect(start: bool = True, settings: "Params | None" = None) -> Connection:
    try:
        entry = address.entry_path()
        known = address.identity(entry)
        if not (channel := address.reach(entry)):
            _require_unconfined()
            if not start:
                raise LostError("the service is not running")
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
    notify: "Notify" = None,
    cancel: "CancelToken | None" = None,
    settings: "Params | None" = None,
    write: "Write" = None,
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
            with connect(settings=settings) as connection:
                if cancel is None:
                    return connection.call(method, params, notify, write)
                with cancel.calling(connection.channel.interrupt):  # which cancels the request
                    return connection.call(method, params, notify, write)
        except (LostError, HungError) as error:
            if cancel:
                cancel.check()
            if connection and isinstance(error, HungError):
                address.remove(connection.entry, connection.identity, is_hung=True)
            if connection and connection.has_output:
                raise SurefindError(f"the results are incomplete: {error}") from None
            if isinstance(error, HungError) or not attempts_left:
                raise


def ask_if_running(method: str) -> "Any":
    """None if no service runs."""
    try:
        with connect(start=False) as connection:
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
                connection.send(_line(method="stop"))
                while True:  # until its process has exited
                    connection.receive()
            except LostError:
                pass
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
