"""`surefind serve`."""

import argparse
import gc
import logging
import os
import sys
from typing import NoReturn

from ..accelerator.methods import ACCELERATOR_METHODS
from ..config.sources import Table, parse_flags
from ..dsh.methods import DSH_METHODS
from ..service.call import Methods
from ..service.client import UnavailableError, connect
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


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="surefind serve",
        description="Run the shared service in the foreground. Other commands start it on demand.",
    )
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--stdio", action="store_true", help="serve one client on stdin and stdout")
    mode.add_argument(
        "--detach", action="store_true", help="start it in the background, as a search would"
    )
    parser.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="override a setting"
    )
    args = parser.parse_args(argv)
    if args.detach:
        if args.set:
            parser.error("--set does not apply to a detached service; use the settings file")
        return _detach()
    flags = parse_flags(args.set)
    logging.basicConfig(format="%(asctime)s surefind[%(process)d]: %(message)s")
    os.environ.update(variables())
    release_working_directory()
    sys.setswitchinterval(_SWITCH_SECONDS)
    gc.freeze()  # a full collection then passes over the modules
    if args.stdio:
        _serve_stdio(flags)
    logging.getLogger("surefind").setLevel(logging.INFO)
    try:
        daemon = Daemon(ALL_METHODS, flags)
    except OSError as error:
        raise UnavailableError(f"the service cannot start: {error}") from None
    return daemon.run()


def _detach() -> int:
    try:
        connection = connect()
    except UnavailableError as error:
        if error.expected:
            return 1
        raise
    assert connection
    with connection:
        return 0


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
