"""Asking the shared service. Every search command runs this, so it imports almost nothing."""

import os

from ..errors import SurefindError
from ..system import confinement, ipc
from .connection import (
    ConfinedError,
    Connection,
    HungError,
    LostError,
    RemoteError,
    UnavailableError,
)
from .transport import address

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..cancel import CancelToken
    from .connection import Notify, Params, Write

__all__ = [
    "ConfinedError",
    "Connection",
    "RemoteError",
    "UnavailableError",
    "ask_if_running",
    "connect",
    "request",
    "stop_all",
]

_ATTEMPTS = 3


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
        kind = ConfinedError if _is_forbidden(error) else UnavailableError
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
                with cancel.calling(connection.abandon):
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


def _is_forbidden(error: OSError) -> bool:
    """Whether this is how a sandbox refuses a socket or a file."""
    import errno

    return error.errno in (errno.EPERM, errno.EACCES, errno.EROFS, errno.EAFNOSUPPORT, errno.ENOSYS)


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
    is_dead = channel is not None or address.view() in os.path.basename(entry)
    if is_dead:
        address.remove(entry, known)
    return channel is not None
