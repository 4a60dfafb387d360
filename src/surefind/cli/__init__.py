"""The `surefind` command. A subcommand's module loads only when it runs."""

import os
import sys

from ..errors import SurefindError
from ..system.console import is_closed_pipe, prepare_streams
from ..tools import COMMANDS


def main(argv: list[str] | None = None) -> int:
    """Run a command with streams that take any name, and give its error as one message."""
    name, *rest = (sys.argv[1:] if argv is None else argv) or [""]
    if name == "help" and rest:
        name, rest = rest[0], ["--help"]
    # A stream that the caller closed is None.
    sys.stdout = sys.stdout or open(os.devnull, "w")  # noqa: SIM115
    sys.stderr = sys.stderr or open(os.devnull, "w")  # noqa: SIM115
    prepare_streams()
    try:
        if name in COMMANDS and name != "find":
            from .relay import run
        else:
            from .standalone import run
        code = run(name, rest)
        sys.stdout.flush()
    except SurefindError as error:
        return fail(error)
    except OSError as error:
        # Python flushes once more as it exits, and would fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        return 0 if is_closed_pipe(error) else fail(error)
    except KeyboardInterrupt:
        return 130
    return code


def fail(problem: object, status: int = 2) -> int:
    from ..output.terminal import escape

    # A message can quote names from the tree.
    print("surefind:", "\n".join(map(escape, str(problem).split("\n"))), file=sys.stderr)
    return status
