"""What a search's options ask for: which paths, which files in them, and which regexes."""

import errno
import os
import re
import stat
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from ..access import Access
from ..engine.base import Scope, Selection
from ..errors import MissingPathError, PathError, UsageError
from ..options import CodeOptions, GlobOptions, GrepOptions, ScopedOptions, Texts
from ..options.globs import each_alone
from ..output.escaping import quoted
from ..system.paths import as_stored, from_directory, openable, real_path, relative_to, with_slashes
from .context import SearchContext, T

Options = TypeVar("Options", bound=ScopedOptions)

METACHARACTER = re.compile(r"[\\.+*?()|\[\]{}^$]")
_EMPTY_CHOICE = re.compile(r"(?<!\\)\{(?:,[^{}]*|[^{}]*,,[^{}]*|[^{}]*,)\}")


def locate(context: SearchContext, options: ScopedOptions) -> None:
    """Set the context's `cwd`, `scopes` and `bad_paths`."""
    root, cwd, paths = context.root, context.given_cwd, options.path
    if not context.access.is_open:
        require_allowed(context.access, os.path.join(root, cwd), paths)
    if cwd == root:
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
                (_display_path(root, os.path.normpath(from_directory(context.cwd, path))), code)
                for path, code in errnos.items()
                if code
            ]
    try:
        context.scopes = resolve_scopes(root, context.cwd, paths)
        return
    except MissingPathError as error:
        missing = error
    context.scopes = resolve_scopes(root, context.cwd, ())
    raise context.run(lambda: context.explain.explain_missing_path(context, missing))


def run_located(
    answer: Callable[[SearchContext, Options], T], context: SearchContext, options: Options
) -> T:
    locate(context, options)
    return context.run(lambda: answer(context, options))


def require_allowed(access: Access, cwd: str, paths: Sequence[str]) -> None:
    """It comes before any look at the paths, so that a refusal does not tell whether they exist."""
    access.require(cwd, f"the working directory {quoted(cwd)}")
    for path in paths:
        access.require(from_directory(cwd, path), quoted(path))


def _errno_of(path: str) -> int:
    try:
        mode = os.stat(openable(path)).st_mode
    except OSError as error:
        return error.errno or errno.EIO
    except ValueError:
        return errno.EINVAL
    return 0 if stat.S_ISREG(mode) or stat.S_ISDIR(mode) else errno.ENOTSUP


def real_directory(path: str, role: str) -> str:
    canonical = _resolve(path, path)
    require_directory(canonical, role)
    return canonical


def require_directory(canonical: str, role: str) -> None:
    try:
        is_dir = stat.S_ISDIR(os.stat(openable(canonical)).st_mode)
    except OSError as error:
        raise PathError(f"{role} {canonical} cannot be searched: {error.strerror}") from None
    if not is_dir:
        raise PathError(f"{role} {canonical} is not a directory")


def resolve_scopes(root: str, cwd: str, paths: Sequence[str]) -> tuple[Scope, ...]:
    if not paths:
        return (Scope(cwd, "", _display_path(root, cwd), True, relative_to(cwd, root) or ""),)
    return tuple(_scope(root, cwd, path) for path in paths)


def _scope(root: str, cwd: str, argument: str) -> Scope:
    joined = from_directory(cwd, argument)
    canonical = _resolve(joined, argument)
    try:
        mode = os.stat(openable(joined)).st_mode
    except (FileNotFoundError, NotADirectoryError):
        raise MissingPathError(argument, canonical) from None
    except OSError as error:
        raise PathError(f"{argument} cannot be searched: {error.strerror}") from None
    if not stat.S_ISDIR(mode) and not stat.S_ISREG(mode):
        # Reading a FIFO, a socket or a device could wait for ever, or take another's data.
        raise PathError(f"{argument} is not a regular file or a directory")
    normalized = os.path.normpath(joined)
    if normalized != canonical:
        # `..` after a link leads elsewhere than its text says.
        normalized = as_stored(normalized) if real_path(normalized) == canonical else canonical
    display = _display_path(root, normalized, canonical)
    # Through a link, the root's files have other names, which they keep.
    way_to_root = relative_to(canonical, root) if display == with_slashes(canonical) else None
    return Scope(canonical, argument, display, stat.S_ISDIR(mode), way_to_root or "")


def _resolve(path: str, argument: str) -> str:
    try:
        return real_path(path)
    except ValueError as error:
        raise PathError(f"{argument!r} is not a path: {error}") from None


def _display_path(root: str, *forms: str) -> str:
    """A link inside the root keeps its name, as in ripgrep's output."""
    for path in forms:
        if (inside := relative_to(root, path)) is not None:
            return inside
    return with_slashes(forms[0])


def selection_of(
    options: GrepOptions | GlobOptions, cwd: str, scopes: tuple[Scope, ...]
) -> Selection:
    if isinstance(options, GlobOptions):  # as dsh's own glob runs ripgrep
        globs = (options.pattern,)
        return Selection(
            cwd=cwd, scopes=scopes, globs=globs, hidden=True, no_ignore=True, skip_vcs=True
        )
    return Selection(
        cwd=cwd,
        scopes=scopes,
        globs=globs_of(options),
        types=options.types,
        hidden=options.hidden,
        no_ignore=options.no_ignore,
        follow=options.follow,
    )


def glob_warnings(globs: Iterable[str]) -> Iterator[str]:
    for glob in globs:
        if _EMPTY_CHOICE.search(glob):
            yield (
                f"ripgrep ignores an empty choice in braces, as in {glob}; "
                "write each choice out whole, such as {a,a-b} for a{,-b}"
            )


def globs_of(options: GrepOptions | CodeOptions) -> tuple[str, ...]:
    """As ripgrep takes them. A later glob wins, so those to exclude come last."""
    excluded = each_alone([glob.removeprefix("!") for glob in options.exclude])
    return (*options.include, *(f"!{glob.removeprefix('!')}" for glob in excluded))


def as_regexes(options: GrepOptions) -> Texts:
    return tuple(map(escaped, options.pattern)) if options.fixed_string else options.pattern


def escaped(text: str) -> str:
    """As a regex of ripgrep's, with no more backslashes than it needs."""
    return METACHARACTER.sub(r"\\\g<0>", text)
