"""What differs between operating systems.

Other modules take the platform from `PLATFORM`, `LINUX` and `WINDOWS` here, for the decisions that
depend on it. Every search command imports this module, so its imports are kept few.
"""

import os
import sys

PLATFORM = sys.platform
LINUX = PLATFORM == "linux"
WINDOWS = PLATFORM == "win32"
FROZEN = getattr(sys, "frozen", None) == "surefind"  # this is the npm package's program


def errno_of(native_code: int) -> int | None:
    """The errno for a code that another program got from the system."""
    return OSError(0, "", None, native_code).errno if WINDOWS else native_code


def copy_owner(model: os.PathLike[str], path: os.PathLike[str]) -> bool:
    """Give `path` the user and group of `model`. False if this process may not."""
    if sys.platform != "win32":  # there, a new file inherits its folder's access list
        owner = os.stat(model)
        try:
            os.lchown(path, owner.st_uid, owner.st_gid)
        except OSError:
            return False
    return True
