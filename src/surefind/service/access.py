"""Finding out whether the service and its caller may read the same folders.

macOS grants some folders to an application and whatever it starts. So a service that one
application started can lack a folder that another has, or the reverse, with equal credentials.
"""

import os
from collections.abc import Sequence

from ..system import PLATFORM
from ..system.paths import from_directory, real_path
from ..system.reading import is_denied
from .roots import is_within

# Safari's folder stands for all that need Full Disk Access.
_LIBRARY = ("Library/Mobile Documents", "Library/CloudStorage", "Library/Safari")
PROTECTED = ("Desktop", "Documents", "Downloads", *_LIBRARY) if PLATFORM == "darwin" else ()


def access_report(cwd: str, paths: Sequence[str]) -> dict[str, bool]:
    """The folders of a search that the caller should try too, with whether each is denied here."""
    scopes = [from_directory(cwd, path) for path in paths if "\0" not in path] or [cwd]
    report = {folder: True for folder in {cwd, *scopes} if is_denied(folder)}
    for scope in map(real_path, scopes if PROTECTED and "\0" not in cwd else ()):
        for folder in (os.path.join(os.path.expanduser("~"), name) for name in PROTECTED):
            if is_within(scope, folder):  # a single project in it can have been granted
                report[scope] = is_denied(scope)
            elif is_within(folder, scope):
                report[folder] = is_denied(folder)
    return report
