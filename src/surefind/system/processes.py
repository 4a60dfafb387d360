"""Starting, checking and ending other processes, and the limits that a helper puts on itself."""

import os
import signal
import sys
from contextlib import suppress
from functools import partial

from . import FROZEN, WINDOWS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from subprocess import Popen
    from typing import Any

# CREATE_NO_WINDOW. Without it, a program that has no console opens one for each that it starts.
NO_WINDOW = 0x08000000 if WINDOWS else 0
_IDLE_PRIORITY, _NEW_PROCESS_GROUP, _BREAKAWAY_FROM_JOB = 0x40, 0x200, 0x01000000


def start_detached(command: list[str], environment: dict[str, str], log: int) -> "Popen[bytes]":
    """The process outlives this one and its terminal, and keeps no directory of theirs in use."""
    from subprocess import DEVNULL

    start = partial(_start, command, stdin=DEVNULL, stdout=log, stderr=log, start_new_session=True)
    # Under DETACHED_PROCESS, a virtual environment's launcher would open a console for Python.
    try:
        return start(_NEW_PROCESS_GROUP | _BREAKAWAY_FROM_JOB, env=environment)
    except PermissionError:  # this process's job lets none leave
        return start(_NEW_PROCESS_GROUP, env=environment)


def _start(command: list[str], windows_flags: int, **options: "Any") -> "Popen[bytes]":
    from subprocess import Popen

    root = os.path.splitdrive(command[0])[0] + os.sep
    flags = NO_WINDOW | windows_flags if WINDOWS else 0
    return Popen(command, cwd=root, creationflags=flags, **options)


def release_working_directory() -> None:
    """Windows lets nobody rename or delete a folder that is some process's working directory."""
    if sys.platform == "win32":
        os.chdir(os.sep)


def kill(pid: int) -> None:
    if pid > 0:  # 0, a peer in another namespace, would mean this process's whole group
        os.kill(pid, 9)  # SIGKILL; on Windows, any such number ends a process


def resident_bytes() -> int | None:
    """This process's physical memory, as `ps` counts it. None where the system does not say."""
    import psutil  # only a status needs it

    try:
        return int(psutil.Process().memory_info().rss)
    except (psutil.Error, OSError):
        return None


def start_python(arguments: list[str], *, low_priority: bool) -> "Popen[bytes]":
    """Runs this Python without `site`. Ctrl-C does not reach it, and it keeps no folder in use.

    The frozen program takes no Python arguments, and has the parser worker as its one helper.
    """
    from subprocess import PIPE

    python = sys.executable
    if sys.platform == "win32" and sys.prefix != sys.base_prefix:
        python = _behind_launcher()
    if not python or (getattr(sys, "frozen", False) and not FROZEN):
        raise FileNotFoundError("this program has no Python interpreter to run")
    command = [python, "--parser-worker"] if FROZEN else [python, "-S", "-P", *arguments]
    flags = _IDLE_PRIORITY if low_priority else 0
    child = _start(command, flags, stdin=PIPE, stdout=PIPE, stderr=PIPE, process_group=0)
    if sys.platform != "win32" and low_priority:
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, child.pid, 19)
    return child


if sys.platform == "win32":
    TIMED_OUT = 1  # the exit code after `limit_time`
    _WALL_TIME_FACTOR = 3  # for a busy machine

    def _behind_launcher() -> str:
        """A virtual environment's python.exe only starts the real one, in the folder `home`.

        That is not always `base_prefix`: the Microsoft Store's Python cannot be started there.
        """
        with open(os.path.join(sys.prefix, "pyvenv.cfg"), encoding="utf-8") as file:
            for key, _, value in (line.partition("=") for line in file):
                if key.strip() == "home":
                    return os.path.join(value.strip(), "python.exe")
        return sys.executable

    def ignore_broken_pipes() -> None:
        """Windows has no SIGPIPE."""

    def limit_time(seconds: float) -> None:
        """Windows has no CPU timer. This one runs in a C thread, so it does not need the GIL."""
        import faulthandler

        faulthandler.cancel_dump_traceback_later()
        if seconds:
            faulthandler.dump_traceback_later(_WALL_TIME_FACTOR * seconds, exit=True)

    def limit_memory(most_bytes: int) -> None:
        import ctypes

        from .win32 import Pointer, kernel32

        kernel32.SetErrorMode(0x0002)  # SEM_NOGPFAULTERRORBOX: no dialog after a crash
        kernel32.CreateJobObjectW.restype = Pointer
        job = Pointer(kernel32.CreateJobObjectW(None, None))
        limits = (ctypes.c_uint64 * 18)()  # JOBOBJECT_EXTENDED_LIMIT_INFORMATION
        limits[2], limits[14] = 0x100, most_bytes  # JOB_OBJECT_LIMIT_PROCESS_MEMORY, and its size
        kernel32.SetInformationJobObject(job, 9, limits, ctypes.sizeof(limits))
        kernel32.AssignProcessToJobObject(job, Pointer(-1))  # -1 is this process

else:
    TIMED_OUT = -signal.SIGPROF

    def ignore_broken_pipes() -> None:
        """For this thread, in case the program has restored the fatal default for SIGPIPE."""
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGPIPE])

    def limit_time(seconds: float) -> None:
        """The system ends this process after so much more CPU time. Zero lifts the limit."""
        signal.setitimer(signal.ITIMER_PROF, seconds)

    def limit_memory(most_bytes: int) -> None:
        """Also forbids core dumps. macOS does not enforce the memory limit."""
        import resource

        for kind, most in ((resource.RLIMIT_CORE, 0), (resource.RLIMIT_DATA, most_bytes)):
            with suppress(ValueError, OSError):  # the limit is lower already
                resource.setrlimit(kind, (most, most))
