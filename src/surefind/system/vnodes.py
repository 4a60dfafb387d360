"""macOS's queue of changes to open files and directories. This is all that needs a Mac to run."""

import sys
from typing import Any

# What happened to a vnode, as <sys/event.h> numbers it.
DELETE, WRITE, EXTEND, ATTRIB, LINK, RENAME, REVOKE = (1 << bit for bit in range(7))


if sys.platform == "darwin":
    import ctypes
    import errno
    import os
    import resource
    import select

    from .stamps import is_placeholder

    _STATFS_BYTES, _TYPE_NAME = 4096, slice(72, 88)

    class VnodeQueue:
        def __init__(self) -> None:
            self._libc = ctypes.CDLL(None, use_errno=True)
            # How many descriptors the whole process may spend on watches.
            self.allowance = self._raise_descriptor_limit() // 2
            self._queue = select.kqueue()

        def fileno(self) -> int:
            """Readable while there are events."""
            return self._queue.fileno()

        def watch(self, path: str) -> int:
            """Open a file or directory, but not through a final link."""
            if is_placeholder(os.lstat(path)):
                raise OSError(errno.ENOTSUP, "opening it might download it")
            # This kind of descriptor does not keep a volume from being ejected.
            descriptor = os.open(path, os.O_EVTONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
            flags = select.KQ_EV_ADD | select.KQ_EV_CLEAR
            notes = DELETE | WRITE | EXTEND | ATTRIB | LINK | RENAME | REVOKE
            try:
                event = select.kevent(descriptor, select.KQ_FILTER_VNODE, flags, notes)
                self._queue.control([event], 0)
            except OSError:
                os.close(descriptor)
                raise
            return descriptor

        def unwatch(self, descriptor: int) -> None:
            os.close(descriptor)  # which also discards its events

        def silent_type(self, descriptor: int) -> str | None:
            """The type of its file system, if that can change without this kernel's knowing."""
            # On Intel, the plain name fills in an older structure.
            fstatfs = getattr(self._libc, "fstatfs$INODE64", self._libc.fstatfs)
            buffer = ctypes.create_string_buffer(_STATFS_BYTES)
            _check(fstatfs(descriptor, buffer))
            kind = os.fsdecode(buffer.raw[_TYPE_NAME].partition(b"\0")[0])
            return None if kind in ("apfs", "hfs") else kind or "unknown"

        def read(self, most: int) -> list[tuple[int, int]]:
            """Each descriptor with all that happened to it since the last read. It never waits."""
            return [(event.ident, event.fflags) for event in self._queue.control(None, most, 0)]

        def close(self) -> None:
            self._queue.close()

        def _raise_descriptor_limit(self) -> int:
            """A process starts with 256, and may ask for up to the system's limit for one."""
            most, size = ctypes.c_int(), ctypes.c_size_t(ctypes.sizeof(ctypes.c_int))
            places = ctypes.byref(most), ctypes.byref(size), None, ctypes.c_size_t(0)
            _check(self._libc.sysctlbyname(b"kern.maxfilesperproc", *places))
            soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
            limit = min(most.value, hard)
            if soft < limit:
                resource.setrlimit(resource.RLIMIT_NOFILE, (limit, hard))
            return limit

    def _check(result: int) -> None:
        if result:
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))

    def open_queue() -> VnodeQueue | None:
        return VnodeQueue()

else:
    VnodeQueue = Any

    def open_queue() -> VnodeQueue | None:
        return None
