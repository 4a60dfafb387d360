"""A client's side of one request. Every search command runs this, so it imports almost nothing."""

import json

from ..errors import SurefindError
from . import PROTOCOL
from .transport import address

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from ..system.ipc import Channel

    Params = dict[str, Any]
    Notify = Callable[[str, Params], None]
    Write = Callable[[str, bytes], object]

# Silence is counted in waits and not by the clock, which also runs while this process is suspended.
_WAIT_SECONDS = 0.1
_WAITS_BEFORE_PING = 10
_WAITS_BEFORE_GIVING_UP = 60
_READ_BYTES = 1 << 18
_HELLO, _REQUEST, _PING = range(3)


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
    """The handshake travels with the request."""

    def __init__(self, channel: "Channel", entry: str, settings: "Params | None" = None) -> None:
        self._channel = channel
        self._entry, self._identity = entry, address.identity(entry)
        self._settings = settings or {}
        self._buffer = bytearray()
        self.notified = False
        self.pid = channel.peer_pid()
        channel.settimeout(_WAIT_SECONDS)

    def __enter__(self) -> "Connection":
        return self

    def __exit__(self, *_: object) -> None:
        self._channel.close()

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

    def abandon(self) -> None:
        """From any thread: end the connection, which cancels its request."""
        self._channel.interrupt()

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
                data = data[self._channel.send(data) :]
            except TimeoutError:
                waits += 1
                self._check_alive(waits)
            except OSError:  # it may have said why before it closed, which the next read finds
                return

    def _read(self, size: int) -> bytes:
        waits = 0
        while True:
            try:
                data = self._channel.recv(size)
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
        from ..system.processes import is_suspended

        # Output that has begun cannot be begun again, so a short suspension is worth waiting out.
        if waits >= _WAITS_BEFORE_GIVING_UP or (not self.notified and is_suspended(self.pid)):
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
