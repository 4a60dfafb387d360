"""The search commands: hand the arguments to the service and print its output.

Start-up is most of a warm search's time, so parsing and formatting happen in the service.
"""

import os
import stat
import sys

from ..errors import PathError
from ..service.client import ConfinedError, UnavailableError, request
from ..system.console import enable_color, has_input

# These would name the service's own descriptors and process.
_PRIVATE_PATHS = ("/dev/stdin", "/dev/fd/", "/proc/self/", "/proc/thread-self/")


def run(name: str, argv: list[str]) -> int:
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
    stays_here, reads_input = any(word.startswith(_PRIVATE_PATHS) for word in argv), False
    if {"-", "-h", "--help", "--no-service"}.intersection(argv):
        from .parsing import parse

        values, words = parse(name, argv)  # any of those may only be a flag's value
        stays_here = stays_here or "help" in values or "no_service" in values
        reads_input = name == "grep" and "-" in words["pattern" not in values :]
    if not (stays_here or reads_input):
        try:
            return int(request("command", params, write=_write))
        except UnavailableError as error:
            if not isinstance(error, ConfinedError):
                print(f"surefind: {error}; searching without an index", file=sys.stderr, flush=True)
    return _run_here(params, reads_input)


def _as_utf8(text: str) -> str:
    """Arguments are bytes, as they are to ripgrep, whatever the locale says."""
    return os.fsencode(text).decode(errors="surrogateescape")


def _run_here(params: dict[str, object], reads_input: bool) -> int:
    import signal
    from contextlib import ExitStack, closing

    from ..config.sources import load_settings
    from ..service.call import Call
    from ..service.pool import Pool
    from .searches import command

    with ExitStack() as stack:
        if reads_input:  # into a file, since a search counts its matches first and reads them after
            import shutil
            import tempfile

            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="surefind-"))
            params["inputFile"] = path = os.path.join(os.path.realpath(folder), "stdin")
            with open(path, "wb") as file:
                if sys.stdin:
                    shutil.copyfileobj(sys.stdin.buffer, file)
        else:
            signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python's handler waits for the kernel
        settings = load_settings(os.environ, {"enabled": False})
        pool = stack.enter_context(closing(Pool()))
        return command(Call(pool, settings, write=_write), params)


def _write(stream: str, output: bytes) -> None:
    file = (sys.stdout if stream == "stdout" else sys.stderr).buffer
    file.write(output)
    file.flush()
