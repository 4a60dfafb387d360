"""One client's connection: the handshake, concurrent requests, cancellation and deadlines."""

import logging
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from typing import IO, Annotated, Any

import msgspec

from ..cancel import CancelToken
from ..config import Settings
from ..config.sources import Table, load_settings
from ..errors import CancelledError, SurefindError
from ..validation import convert, unknown
from . import PROTOCOL, ProtocolError
from .call import Call, Methods
from .pool import Pool
from .wire import Request, RequestId, error_frame, frame, parse_request, read_lines
from .workers import run_in_thread

# Past this many, the connection is not read until one ends, so a flood holds bounded memory.
MAX_RUNNING = 128

# `ripgrep` is its connection's only request, and its time is too short to wake another thread.
_IN_LINE = ("initialize", "cancel", "ping", "ripgrep")

log = logging.getLogger("surefind")


class _Hello(msgspec.Struct, rename="camel"):
    protocol: int
    raw_output: bool = False
    settings: Table = {}
    environment: dict[str, str] | None = None


class _Deadline(msgspec.Struct, rename="camel"):
    timeout_ms: Annotated[int, msgspec.Meta(ge=1, le=86_400_000)] | None


class _Cancel(msgspec.Struct):
    id: RequestId


class Session:
    def __init__(
        self,
        pool: Pool,
        methods: Methods,
        write: Callable[[bytes], object],
        flags: Table,
        admit: Callable[[], object] = lambda: None,
    ) -> None:
        """`flags` override the settings, and `admit` can refuse a handshake by raising."""
        self._pool = pool
        self._methods = methods
        self._write = write
        self._flags = flags
        self._admit = admit
        self._settings: Settings | None = None
        self._writing = threading.Lock()
        self._changed = threading.Condition()
        self._running: dict[RequestId | None, CancelToken] = {}
        self._unanswered = 0  # those, and the requests whose replies are on their way out
        self._raw_output = False
        self._gone = False

    def serve(self, stream: IO[bytes], grace_seconds: float = 0) -> None:
        """Answer until the stream ends, then cancel what is still running after the grace."""
        try:
            with suppress(OSError):
                for line in read_lines(stream):
                    if self._gone:
                        break
                    self._receive(line)
            with self._changed:
                self._changed.wait_for(lambda: not self._unanswered, grace_seconds)
        finally:
            self._cancel_all()

    def is_busy(self) -> bool:
        return bool(self._unanswered) or self._writing.locked()

    def close(self) -> None:
        """Write no more, so that the transport's descriptor can go to another connection."""
        with self._writing:
            self._write = lambda _: None

    def _receive(self, line: bytes) -> None:
        try:
            request = parse_request(line)
        except SurefindError as error:
            self._send(error_frame(getattr(error, "request_id", None), error))
            return
        # These take effect before the next line is read.
        if request.id is None or request.method in _IN_LINE:
            if reply := self._answer(request, CancelToken()):
                self._send(reply)
        elif request.id in self._running:
            in_use = ProtocolError("invalid-request", f"request {request.id!r} is still running")
            self._send(error_frame(None, in_use))
        else:
            with self._changed:
                self._changed.wait_for(lambda: self._unanswered < MAX_RUNNING)
                self._unanswered += 1
            token = self._running[request.id] = CancelToken()
            if not run_in_thread(partial(self._run, request, token)):
                self._run(request, token)

    def _run(self, request: Request, token: CancelToken) -> None:
        reply = self._answer(request, token)
        del self._running[request.id]  # first, since the client may use the id again at once
        self._send(reply)
        with self._changed:
            self._unanswered -= 1
            self._changed.notify()

    def _answer(self, request: Request, token: CancelToken) -> bytes:
        try:
            result = self._dispatch(request, token)
            return b"" if request.id is None else frame(id=request.id, result=result)
        except SurefindError as error:
            failure = error
        except BaseException as error:  # a panic in the kernel is not an Exception
            log.exception("%s failed", request.method)
            failure = ProtocolError("internal", f"{type(error).__name__}: {error}")
        if request.id is None:
            log.warning("the notification %.100r failed: %s", request.method, failure)
            return b""
        return error_frame(request.id, failure)

    def _dispatch(self, request: Request, token: CancelToken) -> object:
        if request.method == "initialize":
            return self._initialize(request.params)
        if request.method == "ping":
            return None
        # A broken settings file fails the handshake, and must not keep a service alive.
        if self._settings is None and request.method != "stop":
            raise ProtocolError("not-initialized", "the first request must be initialize")
        if request.method == "cancel":
            if running := self._running.get(convert(request.params, _Cancel).id):
                running.cancel()
            return None
        if request.method not in self._methods:
            raise ProtocolError("unknown-method", unknown("method", request.method, self._methods))
        deadline = convert({"timeoutMs": request.params.pop("timeoutMs", None)}, _Deadline)
        write = partial(self._output, request.id, token)
        call = Call(self._pool, self._settings or Settings(), token, self._notify, write)
        with _cancelling_after(deadline.timeout_ms, token):
            return self._methods[request.method](call, request.params)

    def _initialize(self, params: dict[str, Any]) -> object:
        self._admit()
        hello = convert(params, _Hello)
        if hello.protocol != PROTOCOL:
            raise ProtocolError(
                "version",
                f"the client speaks protocol {hello.protocol} and surefind {version()} speaks "
                f"{PROTOCOL}; restart the client, or install the two together",
            )
        environment = os.environ if hello.environment is None else hello.environment
        self._settings = load_settings(environment, self._flags, hello.settings)
        self._raw_output = hello.raw_output
        return {"protocol": PROTOCOL, "version": version(), "pid": os.getpid()}

    def _notify(self, method: str, params: dict[str, Any]) -> None:
        self._send(frame(method=method, params=params))

    def _output(
        self, request_id: RequestId | None, token: CancelToken, stream: str, data: bytes
    ) -> None:
        """Returns once the transport has taken `data`, so the reader sets the method's pace."""
        token.check()
        if data and self._raw_output:
            header = {"id": request_id, "stream": stream, "length": len(data)}
            self._send(frame(method="bytes", params=header), data)
        elif data:
            text = data.decode(errors="surrogateescape")
            self._notify("output", {"stream": stream, "text": text})
        token.check()

    def _send(self, *parts: bytes) -> None:
        with self._writing:
            try:
                for part in parts:
                    self._write(part)
            except OSError:
                self._cancel_all()

    def _cancel_all(self) -> None:
        self._gone = True
        for token in list(self._running.values()):
            token.cancel()


@cache
def version() -> str:
    from .. import __version__

    return str(__version__)


@contextmanager
def _cancelling_after(timeout_ms: int | None, token: CancelToken) -> Iterator[None]:
    if timeout_ms is None:
        yield
        return
    expired = threading.Event()

    def expire() -> None:
        expired.set()
        token.cancel()

    timer = threading.Timer(timeout_ms / 1000, expire)
    timer.start()
    try:
        yield
    except CancelledError:
        if expired.is_set():
            raise ProtocolError("timeout", f"the request took over {timeout_ms} ms") from None
        raise
    finally:
        timer.cancel()
