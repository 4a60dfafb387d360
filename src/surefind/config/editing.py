"""Changing another program's files without losing anything. Every installer goes through here.

An installer only plans a list of changes. `apply` makes all of them or none.
"""

import os
import shutil
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from functools import partial
from glob import escape
from pathlib import Path
from typing import NamedTuple, TypeVar

from ..errors import PathError
from ..system import WINDOWS, copy_owner, ipc

Lock = TypeVar("Lock")

_ATTEMPTS = 3
_LOCK_WAIT_SECONDS = 30
_POLL_SECONDS = 0.02
_STALE_LOCK_SECONDS = 10  # proper-lockfile's default


class Change(NamedTuple):
    description: str  # empty if the change before it describes both
    path: Path
    make: Callable[[], object]
    undo: Callable[[], object]
    edits_in_place: bool = False  # the file itself must be writable, and not only its folder
    by_hand: str = ""  # what the user can do if it is not


class _ConflictError(PathError):
    """A file changed between the plan and the write."""


class _HalfWrittenError(PathError):
    """A write in place failed, so nothing is undone: that would remove the backup."""


def apply(
    plan: Callable[[], list[Change]], dry_run: bool = False, lock: Path | None = None
) -> list[Change]:
    """Plan and make the changes, and plan again if another program writes one of the files."""
    if dry_run:
        return _checked(plan())
    # One installer at a time. On Windows the lock is a file, which must not litter the home.
    folder = Path.home() if Path.home().is_dir() and not WINDOWS else tempfile.gettempdir()
    with ExitStack() as locks:
        is_running = "another `surefind install` or `uninstall` is still running"
        locks.callback(os.close, _wait_for(partial(ipc.try_lock, str(folder)), is_running))
        if lock and os.access(lock.parent, os.W_OK):
            is_held = f"{lock} is still locked; close the program that holds it"
            locks.callback(_remove_folder, _wait_for(partial(_try_host_lock, lock), is_held))
        for _ in range(_ATTEMPTS - 1):
            with suppress(_ConflictError):
                return _make_all(_checked(plan()))
        return _make_all(_checked(plan()))


def read(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None


def is_linked(path: Path) -> bool:
    """Whether the file has another name too, which removing this one would cut it off from."""
    return path.is_symlink() or path.stat().st_nlink > 1


def backups(path: Path) -> list[Path]:
    """Newest first."""
    return sorted(path.parent.glob(f"{escape(path.name)}.surefind-*.bak"), reverse=True)


def backup_name(path: Path) -> Path:
    return path.with_name(f"{path.name}.surefind-{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}.bak")


def rewrite(path: Path, old: bytes | None, new: bytes | None, by_hand: str = "") -> list[Change]:
    """Back a user's file up, then give it the new content. None stands for no file."""
    if new == old:
        return []
    if old is None:
        return [write(path, None, new, like=path)._replace(by_hand=by_hand)]
    backup = backup_name(path)
    edit = write(path, old, new, like=backup)._replace(by_hand=by_hand)
    return [write(backup, None, old, like=path), edit]


def write(path: Path, old: bytes | None, new: bytes | None, like: Path | None = None) -> Change:
    """Settings may hold secrets: a new file gets the access of `like`, or is private if that is
    missing. Without `like`, anyone may read it.
    """
    verb = "write" if old is None else "remove" if new is None else "edit"
    make, undo = partial(_write, path, old, new, like), partial(_write, path, new, old, like)
    return Change(f"{verb} {path}", path, make, undo, edits_in_place=new is not None)


def move(source: Path, target: Path) -> Change:
    make, undo = partial(_move, source, target), partial(_move, target, source)
    return Change(f"move {source} to {target}", source, make, undo)


def link(path: Path, old: Path | None, new: Path | None) -> Change:
    """Point one of our own links at another program. None stands for no link."""
    description = f"link {path} to {new}" if new else f"remove {path}"
    return Change(description, path, partial(_link, path, new), partial(_link, path, old))


def _checked(changes: list[Change]) -> list[Change]:
    obstacles: dict[Path, str] = {}
    # A folder that refuses a file refuses its backup too, and only the file is worth naming.
    for change in sorted(changes, key=lambda change: change.path.suffix == ".bak"):
        target = change.path.resolve() if change.edits_in_place else change.path
        obstacle = next(filter(os.path.lexists, target.parents), target.parent)
        if change.edits_in_place and target.exists() and not _is_writable(target):
            obstacle = target
        elif obstacle.is_dir() and os.access(obstacle, os.W_OK | os.X_OK):
            continue
        cause = "it is" if obstacle == change.path else f"{obstacle} is"
        advice = f"; {change.by_hand}" if change.by_hand else ""
        obstacles.setdefault(
            obstacle, f"{change.path} cannot be changed, as {cause} read-only{advice}"
        )
    if obstacles:
        raise PathError("\n".join(obstacles.values()))
    return changes


def _is_writable(file: Path) -> bool:
    return os.access(file, os.W_OK) and bool(file.stat().st_mode & 0o222)  # the bits bind root too


def _make_all(changes: list[Change]) -> list[Change]:
    made: list[Change] = []
    try:
        for change in changes:
            try:
                change.make()
            except OSError as error:
                raise PathError(f"{change.path} cannot be changed: {error.strerror}") from None
            made.append(change)
    except _HalfWrittenError:
        raise
    except BaseException:
        with suppress(OSError, PathError):  # stop there, so that the file's backup stays
            for change in reversed(made):
                change.undo()
        raise
    return changes


def _write(path: Path, old: bytes | None, new: bytes | None, like: Path | None) -> None:
    if new is None:
        _require_unchanged(path, old)
        path.unlink()
        _remove_if_empty(path.parent)
        return
    target = path.resolve()  # a link into the user's dotfiles stays one
    _make_folder(target.parent)
    handle, name = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.")
    temporary = Path(name)
    try:
        with open(handle, "wb") as file:
            file.write(new)
            file.flush()
            os.fsync(handle)
        model = like if old is None else target
        if model and model.exists():
            shutil.copystat(model, temporary)  # with access lists and labels
            temporary.touch()
        else:
            temporary.chmod(0o600 if model else 0o644)
            model = target.parent
        has_owner = copy_owner(model, temporary)
        _require_unchanged(path, old)
        if old is None:
            temporary.replace(target)
        elif not (has_owner and target.stat().st_nlink == 1 and _replaced(target, temporary)):
            temporary.unlink()  # its room on the disk may be needed
            _overwrite(target, new)
    finally:
        temporary.unlink(missing_ok=True)


def _overwrite(target: Path, content: bytes) -> None:
    file = target.open("r+b")
    try:
        with file:
            file.write(content)
            file.truncate()
    except BaseException as error:
        raise _HalfWrittenError(f"{target} is half written ({error}); restore its backup") from None


def _replaced(target: Path, temporary: Path) -> bool:
    try:
        temporary.replace(target)
    except OSError:  # it is mounted into a container, or open on Windows
        return False
    return True


def _require_unchanged(path: Path, expected: bytes | None) -> None:
    if read(path) != expected:
        raise _ConflictError(f"another program keeps writing {path}; close it and try again")


def _move(source: Path, target: Path) -> None:
    if os.path.lexists(target):
        raise _ConflictError(f"another program keeps writing {target}; close it and try again")
    _make_folder(target.parent)
    if source.is_symlink() and not source.readlink().is_absolute():
        target.symlink_to(os.path.relpath(source.parent / source.readlink(), target.parent))
        copy_owner(source.parent, target)
        source.unlink()
    else:
        source.rename(target)
    _remove_if_empty(source.parent)


def _link(path: Path, program: Path | None) -> None:
    path.unlink(missing_ok=True)
    if program is None:
        _remove_if_empty(path.parent)
        return
    _make_folder(path.parent)
    if WINDOWS:  # few users may make links there, and one would keep the program in use
        shutil.copy2(program, path)
    else:
        path.symlink_to(program)
    copy_owner(path.parent, path)


def _make_folder(folder: Path) -> None:
    if not folder.is_dir():
        _make_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        copy_owner(folder.parent, folder)


def _remove_if_empty(folder: Path) -> None:
    """Only a folder that the installers name. Others are the host's, even when empty."""
    if folder.name.startswith("surefind") or folder.name == "ripgrep":
        _remove_folder(folder)


def _remove_folder(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _try_host_lock(folder: Path) -> Path | None:
    """A host's own lock, as the npm package proper-lockfile takes it: a folder that exists."""
    with suppress(FileExistsError):
        folder.mkdir()
        return folder
    with suppress(OSError):
        if time.time() - folder.stat().st_mtime > _STALE_LOCK_SECONDS:
            folder.rmdir()
    return None


def _wait_for(try_lock: Callable[[], Lock | None], timeout_message: str) -> Lock:
    deadline = time.monotonic() + _LOCK_WAIT_SECONDS
    while (lock := try_lock()) is None:
        if time.monotonic() > deadline:
            raise PathError(timeout_message)
        time.sleep(_POLL_SECONDS)
    return lock
