"""Where the shared service is found. Every search command runs this, so it imports almost nothing.

A service has one entry in the run directory, named `<view>-<installation>`. The native program
works out the view too, so the two must change together.
"""

import os

from ...system.confinement import public_credentials
from ...system.ipc import SUFFIX, Channel, check_private, connect, default_directory

Identity = tuple[int, int]  # an inode and its time

_PACKAGE = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))


def run_dir() -> str:
    if home := os.environ.get("SUREFIND_HOME"):
        return os.path.join(os.path.abspath(home), "run")
    return default_directory()


def variables() -> dict[str, str]:
    """The environment's `SUREFIND_*` variables, in a form that holds in any working directory."""
    found = {name: os.environ[name] for name in os.environ if name.startswith("SUREFIND_")}
    for name in ("SUREFIND_HOME", "SUREFIND_CONFIG"):
        if found.get(name):
            found[name] = os.path.abspath(found[name])
    return found


def log_path() -> str:
    return os.path.join(run_dir(), "service.log")


def entry_path() -> str:
    return os.path.join(run_dir(), f"{view()}-{_installation()}{SUFFIX}")


def entries(*, own: bool = False) -> list[str]:
    """Those of every view, and unless `own` of every installation."""
    ending = f"-{_installation()}{SUFFIX}" if own else SUFFIX
    directory = run_dir()
    return [
        os.path.join(directory, name) for name in os.listdir(directory) if name.endswith(ending)
    ]


def view() -> str:
    """Equal for callers that may read the same files and have the same global ignore rules."""
    home = os.path.expanduser("~")
    return _digest(
        home,
        os.environ.get("XDG_CONFIG_HOME") or os.path.join(home, ".config"),
        os.environ.get("GIT_CONFIG_GLOBAL", ""),
        *public_credentials(),
    )


def identity(entry: str) -> Identity | None:
    """Tells a file from a later one of the same name."""
    try:
        found = os.lstat(entry)
    except OSError:
        return None
    return found.st_ino, found.st_mtime_ns


def reach(entry: str) -> Channel | None:
    """None if no service accepts a caller there."""
    try:
        check_private(os.path.dirname(entry))
        return connect(entry)
    except (BlockingIOError, TimeoutError):  # it has long stopped accepting
        remove(entry, identity(entry), is_hung=True)
    except (FileNotFoundError, PermissionError):  # a stale entry, unless this process is confined
        pass
    return None


def remove(entry: str, known: Identity | None, is_hung: bool = False) -> None:
    """Leaves a successor's entry alone. A hung service's is only renamed, for `stop` to find."""
    directory, name = os.path.split(entry)
    try:
        if not known or identity(entry) != known:
            return
        if is_hung:
            os.replace(entry, os.path.join(directory, f"retired.{known[1]}.{name}"))
        else:
            os.unlink(entry)
    except OSError:  # another process was first
        return


def installed_files() -> list[str]:
    """The files that any upgrade or rebuild replaces."""
    names = ("__init__.", "_kernel.")
    return [os.path.join(_PACKAGE, name) for name in os.listdir(_PACKAGE) if name.startswith(names)]


def _installation() -> str:
    return _digest(os.path.realpath(_PACKAGE))


def _digest(*parts: str) -> str:
    number = int.from_bytes(os.fsencode("\0".join(parts)))
    return f"{number % 0xFFFFFFFFFFC5:012x}"
