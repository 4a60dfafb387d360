"""A listening Unix socket.

Nothing shows whether another process is under Landlock, but such a process may not follow the
/proc links of one outside its sandbox. So on Linux the socket's file is unlinked, and the entry is
a link to a descriptor that still holds it: the kernel itself turns such a caller away.
"""

import errno
import os
import select
import signal
import socket
import sys
import zlib
from contextlib import suppress

assert sys.platform != "win32"

import fcntl  # noqa: E402

from ..confinement import credentials  # noqa: E402
from .unix import Channel, check_private, default_directory  # noqa: E402

_POLL_SECONDS = 2.0  # where the entry's removal is not announced
_SO_PEERPIDFD = 77
_MAX_ADDRESS_BYTES = 103  # on macOS


class Listener:
    def __init__(self, entry: str) -> None:
        self._credentials = credentials(os.getpid())
        self._wakeup_reader, self._wakeup_writer = os.pipe()
        os.set_blocking(self._wakeup_writer, False)
        signal.set_wakeup_fd(self._wakeup_writer, warn_on_full_buffer=False)
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.setblocking(False)
        self._longest_wait = _POLL_SECONDS
        if sys.platform == "linux":
            self._listen_behind_proc(entry)
        else:
            listen_at(self._socket, entry)

    def accept(self, timeout: float) -> Channel | None:
        sources = [self._socket.fileno(), self._wakeup_reader]
        ready, _, _ = select.select(sources, [], [], min(timeout, self._longest_wait))
        if self._wakeup_reader in ready:
            os.read(self._wakeup_reader, 4096)
        if self._socket.fileno() not in ready:
            return None
        channel = Channel(fileno=self._socket.accept()[0].detach())
        channel.setblocking(True)
        return channel

    def admits(self, channel: Channel) -> bool:
        """Whether the caller has this process's rights. Raises OSError if that is unknown."""
        return credentials(channel.peer_pid()) == self._credentials and not _has_exited(channel)

    def wake(self) -> None:
        with suppress(BlockingIOError):
            os.write(self._wakeup_writer, b"!")

    if sys.platform == "linux":

        def _listen_behind_proc(self, entry: str) -> None:
            directory = os.open(os.path.dirname(entry), os.O_RDONLY)
            # This form fits in an address, however long the directory's path is.
            draft = f"/proc/self/fd/{directory}/{os.path.basename(entry)}.{os.urandom(8).hex()}"
            self._socket.bind(draft)
            try:
                held = os.open(draft, os.O_PATH)
            finally:
                os.unlink(draft)
            self._socket.listen(socket.SOMAXCONN)
            os.symlink(f"/proc/{os.getpid()}/fd/{held}", draft)
            os.replace(draft, entry)
            # dnotify takes none of the user's few inotify instances.
            signal.signal(signal.SIGIO, lambda *_: None)
            signal.siginterrupt(signal.SIGIO, False)
            with suppress(OSError):
                events = fcntl.DN_CREATE | fcntl.DN_DELETE | fcntl.DN_MULTISHOT
                fcntl.fcntl(directory, fcntl.F_NOTIFY, events)
                self._longest_wait = float("inf")


def listen_at(listener: socket.socket, entry: str) -> None:
    """Without /proc. An entry that is too long for an address becomes a link to a short one."""
    address = entry
    if len(os.fsencode(entry)) > _MAX_ADDRESS_BYTES:
        with suppress(FileExistsError):
            os.mkdir(default_directory(), 0o700)
        check_private(default_directory())
        name = f"{os.path.basename(entry)}.{zlib.crc32(os.fsencode(entry)):08x}"
        address = os.path.join(default_directory(), name)
    for path in (entry, address):
        with suppress(FileNotFoundError):
            os.unlink(path)
    listener.bind(address)
    listener.listen(socket.SOMAXCONN)
    if address != entry:
        os.symlink(address, entry)


def _has_exited(channel: Channel) -> bool:
    """If the process that connected has gone, its pid may now be another's."""
    if sys.platform != "linux":
        return False
    try:
        process = channel.getsockopt(socket.SOL_SOCKET, _SO_PEERPIDFD)
    except OSError as error:
        return error.errno != errno.ENOPROTOOPT  # before Linux 6.5
    try:
        exits = select.poll()
        exits.register(process, select.POLLIN)
        return bool(exits.poll(0))
    finally:
        os.close(process)
