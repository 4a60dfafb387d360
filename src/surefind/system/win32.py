"""Calls to the Windows API, through ctypes."""

import ctypes
import sys
from collections.abc import Callable

assert sys.platform == "win32"

kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)
advapi32 = ctypes.WinDLL("advapi32", use_last_error=True)
Pointer = ctypes.c_void_p  # also a handle
INVALID_HANDLE = INFINITE = -1
FILE_FLAG_OVERLAPPED = 0x40000000
_ERROR_PIPE_CONNECTED, _ERROR_IO_PENDING = 535, 997


def check(succeeded: int) -> None:
    if not succeeded:
        raise ctypes.WinError(ctypes.get_last_error())


def sid_text(sid: int | None) -> str:
    text = ctypes.c_wchar_p()
    check(advapi32.ConvertSidToStringSidW(Pointer(sid), ctypes.byref(text)))
    try:
        return text.value or ""
    finally:
        kernel32.LocalFree(text)


class Overlapped:
    """A read, write or connect that runs in the background. `event` is set when it has ended."""

    def __init__(self, handle: int, call: Callable[..., int], *arguments: object) -> None:
        self._handle, self._arguments = Pointer(handle), arguments  # the system uses its buffer
        self.event = Pointer(kernel32.CreateEventW(None, True, False, None))
        self._fields = (ctypes.c_uint64 * 4)(0, 0, 0, self.event.value or 0)  # an OVERLAPPED
        error = 0 if call(self._handle, *arguments, self._fields) else ctypes.get_last_error()
        if error != _ERROR_IO_PENDING:
            kernel32.SetEvent(self.event)
        if error not in (0, _ERROR_IO_PENDING, _ERROR_PIPE_CONNECTED):
            self.close()
            raise ctypes.WinError(error)

    def result(self) -> int | None:
        """How many bytes it moved; None if it failed or was cancelled."""
        count = ctypes.c_uint32()
        ended = kernel32.GetOverlappedResult(self._handle, self._fields, ctypes.byref(count), True)
        return count.value if ended else None

    def cancel(self) -> None:
        kernel32.CancelIoEx(self._handle, self._fields)

    def close(self) -> None:
        """Wait until the system has stopped using this object's memory."""
        self.cancel()
        kernel32.WaitForSingleObject(self.event, INFINITE)
        kernel32.CloseHandle(self.event)
