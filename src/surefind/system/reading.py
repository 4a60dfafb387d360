"""Looking at files by paths of any length, while others stay free to delete or rename them."""

import os
import stat
import sys
from io import BufferedReader

if sys.platform == "win32":
    import ctypes
    import msvcrt

    from .paths import openable
    from .win32 import INVALID_HANDLE, Pointer, kernel32

    _GENERIC_READ = ctypes.c_uint32(0x80000000)
    _SHARE_READ_WRITE_DELETE = 7
    _OPEN_EXISTING = 3
    _BACKUP_SEMANTICS = 0x02000000  # lets a directory be opened, as elsewhere
    _FILE_BASIC_INFO = 0
    _TICKS_BEFORE_1970 = 116_444_736_000_000_000  # of 100 ns each, from 1601

    def open_shared(path: str) -> int:
        """`os.open` would leave out FILE_SHARE_DELETE."""
        how = _GENERIC_READ, _SHARE_READ_WRITE_DELETE, None, _OPEN_EXISTING, _BACKUP_SEMANTICS, None
        if (handle := kernel32.CreateFileW(openable(path), *how)) == INVALID_HANDLE:
            code = ctypes.get_last_error()
            raise OSError(0, ctypes.FormatError(code), path, code)
        return msvcrt.open_osfhandle(handle, os.O_RDONLY | os.O_BINARY | os.O_NOINHERIT)

    def read_at(fd: int, size: int, offset: int, /) -> bytes:
        os.lseek(fd, offset, os.SEEK_SET)
        return os.read(fd, size)

    def lstat(path: str) -> os.stat_result:
        return os.lstat(openable(path))

    def access(path: str, mode: int) -> bool:
        return os.access(openable(path), mode)

    def change_time_ns(path: str, info: os.stat_result) -> int:
        """When a file last changed, even if its mtime was put back. `st_ctime` is its birth."""
        if not stat.S_ISREG(info.st_mode):
            return info.st_mtime_ns
        fields = (ctypes.c_int64 * 5)()  # the fourth is ChangeTime, which FAT leaves at zero
        fd = open_shared(path)
        try:
            handle, size = Pointer(msvcrt.get_osfhandle(fd)), ctypes.sizeof(fields)
            kernel32.GetFileInformationByHandleEx(handle, _FILE_BASIC_INFO, fields, size)
        finally:
            os.close(fd)
        return (int(fields[3]) - _TICKS_BEFORE_1970) * 100 if fields[3] else info.st_mtime_ns

else:
    lstat, access, read_at = os.lstat, os.access, os.pread

    def open_shared(path: str) -> int:
        """Non-blocking, so that a FIFO in a file's place cannot hang a search."""
        return os.open(path, os.O_RDONLY | os.O_NONBLOCK)

    def change_time_ns(path: str, info: os.stat_result) -> int:
        return info.st_ctime_ns


def open_descriptor(path: str) -> int:
    fd = open_shared(path)
    if not stat.S_ISREG(os.fstat(fd).st_mode):
        os.close(fd)
        raise FileNotFoundError(2, "not a regular file", path)
    return fd


def open_regular(path: str) -> BufferedReader:
    return open(open_descriptor(path), "rb")


def is_denied(path: str) -> bool:
    """Whether this process is refused a file or folder. `os.access` misses macOS's refusals."""
    try:
        if os.path.isfile(path):
            os.close(open_shared(path))
        else:  # opening a FIFO or a device could disturb it
            os.scandir(path).close()
    except (OSError, ValueError) as error:
        return isinstance(error, PermissionError)
    return False
