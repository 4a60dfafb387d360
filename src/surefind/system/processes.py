"""Starting, checking and ending a background process."""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from subprocess import Popen

# CREATE_NO_WINDOW. Without it, a program that has no console opens one for each that it starts.
NO_WINDOW = 0x08000000 if sys.platform == "win32" else 0


def start_detached(command: list[str], environment: dict[str, str], log: int) -> "Popen[bytes]":
    """The process outlives this one and its terminal, and keeps no directory of theirs in use."""
    import subprocess

    def start(cwd: str, flags: int = 0) -> "Popen[bytes]":
        return subprocess.Popen(
            command,
            cwd=cwd,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            creationflags=flags,
            start_new_session=True,
        )

    if sys.platform == "win32":
        # Under DETACHED_PROCESS, a virtual environment's launcher would open a console for Python.
        flags = NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        root = os.path.splitdrive(sys.executable)[0] + os.sep
        try:
            return start(root, flags | subprocess.CREATE_BREAKAWAY_FROM_JOB)
        except PermissionError:  # this process's job lets none leave
            return start(root, flags)
    else:
        return start("/")


def release_working_directory() -> None:
    """Windows lets nobody rename or delete a folder that is some process's working directory."""
    if sys.platform == "win32":
        os.chdir(os.sep)


def is_suspended(pid: int) -> bool:
    """As by SIGSTOP. False where that cannot be told."""
    try:
        with open(f"/proc/{pid}/stat", "rb") as file:
            return file.read().rpartition(b")")[2].startswith(b" T")
    except OSError:
        return False


def kill(pid: int) -> None:
    if pid > 0:  # 0, a peer in another namespace, would mean this process's whole group
        os.kill(pid, 9)  # SIGKILL; on Windows, any such number ends a process


def resident_bytes() -> int | None:
    """This process's physical memory, as `ps` counts it. None where the system does not say."""
    if sys.platform == "linux":
        try:
            with open("/proc/self/statm", "rb") as file:
                return int(file.read().split()[1]) * os.sysconf("SC_PAGE_SIZE")
        except OSError:
            return None
    elif sys.platform == "win32":
        import ctypes

        from .win32 import Pointer, kernel32

        counters = (ctypes.c_size_t * 9)()  # PROCESS_MEMORY_COUNTERS; -1 is this process
        known = kernel32.K32GetProcessMemoryInfo(Pointer(-1), counters, ctypes.sizeof(counters))
        return int(counters[2]) if known else None
    elif sys.platform == "darwin":
        import ctypes

        usage = (ctypes.c_uint64 * 12)()  # rusage_info_v0
        failed = ctypes.CDLL("/usr/lib/libSystem.B.dylib").proc_pid_rusage(os.getpid(), 0, usage)
        return None if failed else int(usage[8])
    else:
        return None
