"""`surefind serve`."""

import gc
import logging
import os
import sys
from contextlib import suppress
from typing import NoReturn

from ..accelerator.methods import ACCELERATOR_METHODS
from ..config.sources import Table, parse_flags
from ..dsh.methods import DSH_METHODS
from ..errors import UsageError
from ..service.call import Methods
from ..service.client import ConfinedError, UnavailableError, connect
from ..service.pool import Pool
from ..service.session import Session
from ..service.transport.address import variables
from ..service.transport.daemon import Daemon
from ..system.processes import release_working_directory
from ..tools.methods import METHODS
from .searches import command

# Front ends add their own methods here.
ALL_METHODS: Methods = {**METHODS, **ACCELERATOR_METHODS, **DSH_METHODS, "command": command}

# Lets `printf ... | surefind serve --stdio` have its answers, and no orphan linger.
_GRACE_SECONDS = 2
# After each system call, a search can wait this long for another's GIL. Python's own is 5 ms.
_SWITCH_SECONDS = 0.001


def serve(stdio: bool, detach: bool, sets: list[str]) -> int:
    if detach and sets:
        raise UsageError("--set does not apply to a detached service; use the settings file")
    if detach:
        with suppress(ConfinedError), connect():
            return 0
        return 1
    flags = parse_flags(sets)
    logging.basicConfig(format="%(asctime)s surefind[%(process)d]: %(message)s")
    os.environ.update(variables())
    release_working_directory()
    sys.setswitchinterval(_SWITCH_SECONDS)
    gc.freeze()  # a full collection then passes over the modules
    if stdio:
        _serve_stdio(flags)
    logging.getLogger("surefind").setLevel(logging.INFO)
    try:
        daemon = Daemon(ALL_METHODS, flags)
    except OSError as error:
        raise UnavailableError(f"the service cannot start: {error}") from None
    return daemon.run()


def _serve_stdio(flags: Table) -> NoReturn:
    """Serve one client, as a child that ends with its parent."""
    wire = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a stray print must not reach the client

    def write(message: bytes) -> None:
        wire.write(message)
        wire.flush()

    pool = Pool()
    Session(pool, ALL_METHODS, write, flags).serve(sys.stdin.buffer, _GRACE_SECONDS)
    pool.close()
    os._exit(0)  # a thread may be stuck writing to a parent that no longer reads
