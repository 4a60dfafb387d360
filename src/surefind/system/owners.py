"""Who owns a file."""

import os
import sys
from pathlib import Path


def copy_owner(model: Path, path: Path) -> bool:
    """Give `path` the user and group of `model`. False if this process may not."""
    if sys.platform != "win32":  # there, a new file inherits its folder's access list
        owner = model.stat()
        try:
            os.lchown(path, owner.st_uid, owner.st_gid)
        except OSError:
            return False
    return True
