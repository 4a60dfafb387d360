"""A client's end of a private byte stream to a local process: a Unix socket or a named pipe.

On every platform a server is known by one entry in a private directory. `listener.py` has the
server's end. Every search command imports this package, so it imports almost nothing.
"""

import io
import sys
from collections.abc import Callable

if sys.platform == "win32":
    from .pipe import SUFFIX, Channel, check_private, connect, default_directory, try_lock
else:
    from .unix import SUFFIX, Channel, check_private, connect, default_directory, try_lock

__all__ = ["SUFFIX", "Channel", "check_private", "connect", "default_directory", "try_lock"]


class Reader(io.RawIOBase):
    """What `receive` gives, such as a channel's bytes, as a stream that can be buffered."""

    def __init__(self, receive: Callable[[int], bytes]) -> None:
        self._receive = receive

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        data = self._receive(len(buffer))
        buffer[: len(data)] = data
        return len(data)
