"""The client's end of a Unix socket."""

import os
import socket
import stat
import sys

assert sys.platform != "win32"

SUFFIX = ".sock"
_SOL_LOCAL, _LOCAL_PEERPID = 0, 2  # macOS


class Channel(socket.socket):
    def peer_pid(self) -> int:
        if sys.platform == "linux":
            found = self.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
            return int.from_bytes(found[:4], sys.byteorder)
        return self.getsockopt(_SOL_LOCAL, _LOCAL_PEERPID)

    def interrupt(self) -> None:
        """From any thread: end the stream, and any wait on it."""
        try:
            self.shutdown(socket.SHUT_RDWR)
        except OSError:  # it has already ended
            return


def default_directory() -> str:
    # Not XDG_RUNTIME_DIR or TMPDIR: MCP hosts drop them, and would then miss the shell's service.
    return f"/tmp/surefind-{os.geteuid()}"


def check_private(directory: str) -> None:
    found = os.lstat(directory)
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.geteuid() or found.st_mode & 0o77:
        raise OSError(
            f"{directory} is not private: it must be a directory of your own with mode 700"
        )


def connect(entry: str) -> Channel | None:
    """None if nothing listens there."""
    channel = Channel(socket.AF_UNIX)
    try:
        channel.settimeout(0)
        # An entry can be a link to a path that is short enough for an address.
        channel.connect(os.readlink(entry) if stat.S_ISLNK(os.lstat(entry).st_mode) else entry)
        # A link that outlived its server can lead to another, which was given the same pid.
        if os.path.basename(entry).split(".")[-2] in os.path.basename(channel.getpeername()):
            return channel
    except (FileNotFoundError, ConnectionRefusedError, ProcessLookupError):
        pass
    except OSError:
        channel.close()
        raise
    channel.close()
    return None


def try_lock(directory: str) -> int | None:
    """A descriptor that holds the directory's lock until it is closed; None if it is taken."""
    import fcntl

    fd = os.open(directory, os.O_RDONLY)
    try:
        fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(fd)
        return None
    return fd
