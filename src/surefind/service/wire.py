"""JSON-RPC 2.0 messages, one a line. Nothing here knows what a method does."""

import json
from collections.abc import Iterator
from typing import IO, Any

import msgspec

from ..errors import LimitError, SurefindError, UsageError
from ..limits import MAX_REQUEST_BYTES
from . import ProtocolError

RequestId = int | str


class Request(msgspec.Struct, frozen=True):
    id: RequestId | None  # None for a notification
    method: str
    params: dict[str, Any]


_NUMBERS = {
    "parse": -32700,
    "invalid-request": -32600,
    "unknown-method": -32601,
    "internal": -32603,
}
_INVALID_PARAMS = -32602
_FAILED = -32000


def read_lines(stream: IO[bytes]) -> Iterator[bytes]:
    """Each line that is not blank. Of one over the limit, only enough is held to tell so."""
    while line := stream.readline(MAX_REQUEST_BYTES + 1):
        if len(line) > MAX_REQUEST_BYTES or not line.isspace():
            yield line
        while line and not line.endswith(b"\n"):
            line = stream.readline(1 << 16)


def parse_request(line: bytes) -> Request:
    if len(line) > MAX_REQUEST_BYTES:
        raise LimitError(f"the request is over the limit of {MAX_REQUEST_BYTES:,} bytes")
    try:
        # msgspec refuses the lone surrogates that stand for a name's undecodable bytes.
        message = json.loads(line.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise ProtocolError("parse", f"the request is not JSON: {error}") from None
    if not isinstance(message, dict):
        raise ProtocolError("invalid-request", "a request is one object; batches are not supported")
    request_id, method = message.get("id"), message.get("method")
    if "id" in message and type(request_id) not in (int, str):
        raise ProtocolError("invalid-request", "id must be an integer or a string")
    params = message.get("params", {})
    if message.get("jsonrpc") != "2.0":
        raise ProtocolError("invalid-request", 'jsonrpc must be "2.0"', request_id)
    if not isinstance(method, str):
        raise ProtocolError("invalid-request", "method must be a string", request_id)
    if not isinstance(params, dict):
        raise ProtocolError("invalid-request", "params must be an object", request_id)
    return Request(request_id, method, params)


def to_json(value: object) -> bytes:
    """UTF-8 JSON, in which a name's undecodable byte is the escape `\\udcXX`."""
    try:
        return msgspec.json.encode(value)
    except UnicodeEncodeError:
        return json.dumps(msgspec.to_builtins(value), separators=(",", ":")).encode()


def frame(**members: object) -> bytes:
    return to_json({"jsonrpc": "2.0", **members}) + b"\n"


def error_frame(request_id: RequestId | None, error: SurefindError) -> bytes:
    number = _INVALID_PARAMS if isinstance(error, UsageError) else _NUMBERS.get(error.code, _FAILED)
    return frame(
        id=request_id, error={"code": number, "message": str(error), "data": {"code": error.code}}
    )
