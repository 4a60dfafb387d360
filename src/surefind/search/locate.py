"""Finding a search's working directory and scopes on the disk."""

import errno
import os
import stat
from collections.abc import Sequence

from ..access import Access
from ..errors import UsageError
from ..options import GrepOptions, ScopedOptions
from ..output.escaping import quoted
from ..system.paths import from_directory, openable, relative_to, with_slashes
from .context import SearchContext
from .scope import MissingPathError, real_directory, require_directory, resolve_scopes


def locate(context: SearchContext, cwd: str | None, options: ScopedOptions) -> None:
    """Set the context's `cwd`, `scopes` and `bad_paths`."""
    root, paths = context.root, options.path
    if not context.access.is_open:
        require_allowed(context.access, os.path.join(root, cwd or ""), paths)
    if cwd is None or cwd == root:
        require_directory(root, "the root")
        context.cwd = root
    else:
        context.cwd = real_directory(os.path.join(root, cwd), "the working directory")
    if "" in paths:
        raise UsageError("path must not be empty; leave it out to search the whole tree")
    if isinstance(options, GrepOptions) and options.skip_bad_paths and len(paths) > 1:
        errnos = {path: _errno_of(from_directory(context.cwd, path)) for path in paths}
        # With no path left to search, the first one's error gives advice.
        if usable := [path for path, code in errnos.items() if not code]:
            paths = tuple(usable)
            context.bad_paths = [
                (_display_path(context, path), code) for path, code in errnos.items() if code
            ]
    try:
        context.scopes = resolve_scopes(root, context.cwd, paths)
        return
    except MissingPathError as error:
        missing = error
    context.scopes = resolve_scopes(root, context.cwd, ())
    raise context.run(lambda: context.explain.explain_missing_path(context, context.cwd, missing))


def require_allowed(access: Access, cwd: str, paths: Sequence[str]) -> None:
    """It comes before any look at the paths, so that a refusal does not tell whether they exist."""
    access.require(cwd, f"the working directory {quoted(cwd)}")
    for path in paths:
        access.require(from_directory(cwd, path), quoted(path))


def _display_path(context: SearchContext, path: str) -> str:
    absolute = os.path.normpath(from_directory(context.cwd, path))
    return relative_to(context.root, absolute) or with_slashes(absolute)


def _errno_of(path: str) -> int:
    try:
        mode = os.stat(openable(path)).st_mode
    except OSError as error:
        return error.errno or errno.EIO
    except ValueError:
        return errno.EINVAL
    return 0 if stat.S_ISREG(mode) or stat.S_ISDIR(mode) else errno.ENOTSUP
