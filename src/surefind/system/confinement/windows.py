"""Confinement as a process's access token shows it."""

import ctypes
import os
import sys

assert sys.platform == "win32"

from ..win32 import Pointer, advapi32, check, kernel32, sid_text  # noqa: E402

_PROCESS_QUERY_LIMITED_INFORMATION = 0x1000
_TOKEN_QUERY = 0x8
# TOKEN_INFORMATION_CLASS
_USER, _GROUPS, _INTEGRITY_LEVEL, _IS_APP_CONTAINER = 1, 2, 25, 29
_MEDIUM_INTEGRITY = 0x2000


class _SidAndAttributes(ctypes.Structure):
    _fields_ = (("sid", Pointer), ("attributes", ctypes.c_uint32))


class Token:
    def __init__(self, pid: int) -> None:
        self._handle = Pointer()
        process = kernel32.OpenProcess(_PROCESS_QUERY_LIMITED_INFORMATION, False, pid)
        check(process)
        try:
            token = ctypes.byref(self._handle)
            check(advapi32.OpenProcessToken(Pointer(process), _TOKEN_QUERY, token))
        finally:
            kernel32.CloseHandle(Pointer(process))

    def __enter__(self) -> "Token":
        return self

    def __exit__(self, *_: object) -> None:
        kernel32.CloseHandle(self._handle)

    def user(self) -> str:
        return self._sid(_USER)

    def integrity(self) -> str:
        return self._sid(_INTEGRITY_LEVEL)

    def groups(self) -> list[str]:
        """These include the logon session and the integrity level."""
        found = self._information(_GROUPS)
        count = ctypes.c_uint32.from_buffer(found).value
        groups = (_SidAndAttributes * count).from_buffer(found, ctypes.sizeof(Pointer))
        return [f"{sid_text(group.sid)}:{group.attributes}" for group in groups]

    def sandbox(self) -> str | None:
        if advapi32.IsTokenRestricted(self._handle):
            return "a restricted token"
        if ctypes.c_uint32.from_buffer(self._information(_IS_APP_CONTAINER)).value:
            return "an AppContainer"
        if int(self.integrity().rpartition("-")[2]) < _MEDIUM_INTEGRITY:
            return "low integrity"
        return None

    def _sid(self, kind: int) -> str:
        found = self._information(kind)
        return sid_text(_SidAndAttributes.from_buffer(found).sid)

    def _information(self, kind: int) -> "ctypes.Array[ctypes.c_char]":
        size = ctypes.c_uint32(4)
        if kind != _IS_APP_CONTAINER:
            advapi32.GetTokenInformation(self._handle, kind, None, 0, ctypes.byref(size))
        found = ctypes.create_string_buffer(size.value)
        check(advapi32.GetTokenInformation(self._handle, kind, found, size, ctypes.byref(size)))
        return found


def credentials(pid: int) -> list[str]:
    with Token(pid) as token:
        if reason := token.sandbox():
            raise PermissionError(f"process {pid} is confined by {reason}")
        return [token.user(), token.integrity(), *token.groups()]


def public_credentials() -> list[str]:
    with Token(os.getpid()) as token:
        return token.groups()


def opaque_sandbox() -> str | None:
    with Token(os.getpid()) as token:
        return token.sandbox()


sandbox = opaque_sandbox
