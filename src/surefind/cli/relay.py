"""The search commands: hand the arguments to the service and print its output.

Start-up is most of a warm search's time, so parsing and formatting happen in the service.
"""

import os
import stat
import sys

from ..errors import PathError
from ..service.client import UnavailableError, request
from ..system.console import enable_color, has_input

# These would name the service's own descriptors and process.
_PRIVATE_PATHS = ("/dev/stdin", "/dev/fd/", "/proc/self/", "/proc/thread-self/")


def relay(name: str, argv: list[str]) -> int:
    try:
        cwd = os.getcwd()
    except FileNotFoundError:
        raise PathError("the working directory no longer exists") from None
    terminal = sys.stdout.isatty()
    color = terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    color = color and enable_color()
    output = os.fstat(sys.stdout.fileno())
    params = {
        "name": name,
        "argv": list(map(_as_utf8, argv)),
        "cwd": _as_utf8(cwd),
        "terminal": terminal,
        "color": color,
        "outputFile": [output.st_dev, output.st_ino] if stat.S_ISREG(output.st_mode) else None,
        "hasInput": has_input(),
    }
    if not _stays_here(name, argv):
        try:
            return int(request("command", params, write=_write))
        except UnavailableError as error:
            if not error.expected:
                print(f"surefind: {error}; searching without an index", file=sys.stderr, flush=True)
    return _run_here(params, reads_input=name == "grep" and _names_input(argv))


def _as_utf8(text: str) -> str:
    """Arguments are bytes, as they are to ripgrep, whatever the locale says."""
    return os.fsencode(text).decode(errors="surrogateescape")


def _names_input(argv: list[str]) -> bool:
    if "-" not in argv:
        return False
    from .parsing import parse

    values, words = parse("grep", argv)
    return "-" in words["pattern" not in values :]


def _stays_here(name: str, argv: list[str]) -> bool:
    if any(word.startswith(_PRIVATE_PATHS) for word in argv):
        return True
    if not {"-", "-h", "--help", "--no-service"}.intersection(argv):
        return False
    from .parsing import parse

    is_asked = not {"help", "no_service"}.isdisjoint(parse(name, argv)[0])
    return is_asked or (name == "grep" and _names_input(argv))


def _run_here(params: dict[str, object], reads_input: bool) -> int:
    import signal
    from contextlib import ExitStack

    from ..service.local import LocalService
    from .searches import command

    with ExitStack() as stack:
        if reads_input:
            from .standard_input import saved_input

            params["inputFile"] = stack.enter_context(saved_input())
        else:
            signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python's handler waits for the kernel
        service = LocalService({"command": command}, {"enabled": False})
        stack.callback(service.close)
        return int(service.request("command", params, write=_write))


def _write(stream: str, output: bytes) -> None:
    file = (sys.stdout if stream == "stdout" else sys.stderr).buffer
    file.write(output)
    file.flush()
