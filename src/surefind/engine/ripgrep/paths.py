"""Telling ripgrep which files to search, and naming those that it prints."""

import os
import posixpath
from collections.abc import Iterator
from contextlib import suppress

from msgspec.structs import replace

from ...system import READ_FLAGS
from ..request import VCS_GLOBS, Scope, Selection


def selection_flags(selection: Selection, scope: Scope) -> list[str]:
    globs = selection.globs + (VCS_GLOBS if selection.skip_vcs else ())
    flags = [f"--glob={glob}" for glob in globs] + [f"--type={name}" for name in selection.types]
    switches = {"--hidden": "hidden", "--no-ignore": "no_ignore", "--follow": "follow"}
    flags += [flag for flag, name in switches.items() if getattr(selection, name)]
    return [*flags, "--", scope_argument(scope)] if scope.argument_path else flags


def scope_argument(scope: Scope) -> str:
    """`-` would be standard input."""
    return "./-" if scope.argument_path == "-" else scope.argument_path


def below(scope: Scope, printed: str) -> str:
    """The part of a path that ripgrep printed which lies below the scope."""
    rest = printed.removeprefix(scope_argument(scope)).replace(os.sep, "/").lstrip("/")
    return "" if rest == "." else rest.removeprefix("./")


def names(scope: Scope, below: str) -> tuple[str, str]:
    """How results name a path, and where it is."""
    if not below:
        return scope.display_path, scope.canonical_path
    shown = f"{scope.display_path.removesuffix('/')}/{below}" if scope.display_path else below
    if scope.way_to_root and f"{below}/".startswith(f"{scope.way_to_root}/"):
        shown = below[len(scope.way_to_root) + 1 :]
    return shown, os.path.join(scope.canonical_path, below)


def exact_errors(scope: Scope, errors: list[tuple[str, int]]) -> Iterator[tuple[str, int]]:
    """Each error's path below the scope, and its errno."""
    lossy_scope = replace(scope, argument_path=_lossy(scope.argument_path))
    for printed, number in errors:
        for exact in _exact_paths(scope.canonical_path, below(lossy_scope, printed)):
            yield exact, number


def _exact_paths(top: str, below: str) -> list[str]:
    """Messages lose the bytes of a name that are not UTF-8, so look those names up."""
    found = [""]
    for part in below.split("/"):
        found = [
            posixpath.join(parent, name)
            for parent in found
            for name in _names_like(os.path.join(top, parent), part)
        ]
    if len(found) == 1:
        return found
    return [path for path in found if not _opens(os.path.join(top, path))] or found


def _names_like(directory: str, printed: str) -> list[str]:
    if not printed.isascii():
        with suppress(OSError):
            if found := [name for name in os.listdir(directory) if _lossy(name) == printed]:
                return found
    return [printed]


def _lossy(name: str) -> str:
    return os.fsencode(name).decode(errors="replace")


def _opens(path: str) -> bool:
    try:
        os.close(os.open(path, READ_FLAGS))
    except OSError:
        return False
    return True
