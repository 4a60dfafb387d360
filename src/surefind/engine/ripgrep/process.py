"""Running an installed ripgrep within a budget: its flags, and the paths and errors it prints."""

import errno
import glob
import os
import re
import shutil
import subprocess
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from io import BufferedReader
from typing import IO, cast

from msgspec.structs import replace

from ...cancel import Budget
from ...errors import EngineError, LimitError, PatternError
from ...options import GrepOptions, fields
from ...system import errno_of
from ...system.paths import with_slashes
from ...system.processes import NO_WINDOW
from ...system.reading import is_denied
from ..base import VCS_GLOBS, Scope, Selection

# A mapped file that is truncated would kill the process.
_ALWAYS = ("--no-config", "--no-ignore-messages", "--line-buffered", "--no-mmap")
_PASSED_OTHERWISE = {"pattern", "include", "exclude", *Selection.__struct_fields__}
_OUR_FILTERS = {"changed_only", "changed_since", "definitions_only", "skip_tests"}

# ripgrep has begun its messages with `rg: ` since version 14.
_BAD_PATTERN = re.compile(
    r"(?:rg: )?(?:<stdin>:\d+: )?((?:regex parse error|error parsing (?:glob|flag)"
    r"|unrecognized file type|[Cc]ompiled regex exceeds|the literal |pattern contains "
    r"|found invalid UTF-8).*?)(?:\s*Consider enabling (?:PCRE2|text mode).*)?\s*",
    re.DOTALL,
)
_HARMLESS = re.compile(
    r"^(?:(?:rg: )?No files were searched.*\n.*|(?:rg: )?DEBUG\|.*|.*: line \d+: .*(?<!\d\)))\n",
    re.MULTILINE,
)
_LOOP = re.compile(r"(?:rg: )?File system loop found: (.*?) points to an ancestor .*?\n", re.DOTALL)
_OS_ERROR = re.compile(
    r"(?:rg: )?(.*?): (?:IO error for operation on \1: )?[^:\n]* \(os error (\d+)\)\r?\n", re.DOTALL
)
_TOO_LONG_ON_WINDOWS = 206  # ERROR_FILENAME_EXCED_RANGE


def locate_ripgrep() -> str:
    named = os.environ.get("SUREFIND_RIPGREP")
    if found := shutil.which(named or "rg"):
        return os.path.abspath(found)
    lack = f"SUREFIND_RIPGREP names no program ({named!r})" if named else "`rg` is not on PATH"
    raise EngineError(
        f"surefind's kernel is unavailable and {lack}. Reinstall surefind from a wheel for this "
        "platform, or install ripgrep and put it on PATH or in SUREFIND_RIPGREP."
    )


@dataclass
class RipgrepRun:
    """One process. What it tells is final once `read` is exhausted."""

    arguments: Sequence[str]
    cwd: str | None
    budget: Budget
    stdin: bytes | None = None
    timed_out: bool = False
    # Each path as ripgrep printed it, with its errno; "" if a message named no path.
    errors: list[tuple[str, int]] = field(default_factory=list)
    log: str = ""  # its standard error

    def read(self, split: Callable[[BufferedReader], Iterable[bytes]] = iter) -> Iterator[bytes]:
        """The records of its standard output. A timeout can end that within a record."""
        self.budget.cancel.check()
        with self._spawn() as process:
            stdout = cast(BufferedReader, process.stdout)
            talker = threading.Thread(target=self._talk, args=(process,))
            left = self.budget.seconds_left()
            left = threading.TIMEOUT_MAX if left is None else min(left, threading.TIMEOUT_MAX)
            timer = threading.Timer(left, self._time_out, (process,))
            try:
                talker.start()
                timer.start()
                with self.budget.cancel.calling(process.kill):
                    answered = bool(stdout.peek(1))
                    yield from split(stdout)
                    process.wait()
            finally:
                timer.cancel()
                process.kill()
                for helper in filter(threading.Thread.is_alive, (talker, timer)):
                    helper.join()
        self._judge(process.returncode, answered)

    def _spawn(self) -> subprocess.Popen[bytes]:
        try:
            return subprocess.Popen(
                [locate_ripgrep(), *_ALWAYS, *self.arguments],
                cwd=self.cwd,
                # Given no path, ripgrep would search a pipe rather than the directory.
                stdin=subprocess.DEVNULL if self.stdin is None else subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                creationflags=NO_WINDOW,
            )
        except ValueError as error:
            raise PatternError(f"ripgrep cannot be given this pattern or glob: {error}") from None
        except OSError as error:
            if error.errno == errno.E2BIG or getattr(error, "winerror", 0) == _TOO_LONG_ON_WINDOWS:
                raise LimitError("the patterns and globs are too long to pass to ripgrep") from None
            raise EngineError(f"cannot run ripgrep: {error}") from None

    def _talk(self, process: subprocess.Popen[bytes]) -> None:
        if process.stdin:
            with suppress(OSError), process.stdin:
                process.stdin.write(self.stdin or b"")
        self.log = cast(IO[bytes], process.stderr).read().decode(errors="replace")

    def _time_out(self, process: subprocess.Popen[bytes]) -> None:
        self.timed_out = True
        process.kill()

    def _judge(self, code: int, answered: bool) -> None:
        messages = self.log
        if code not in (0, 1, 2) and not self.timed_out:
            raise EngineError(f"ripgrep died with status {code}. {messages[-500:]}".strip())
        messages = _HARMLESS.sub("", messages)
        position = 0
        while found := _LOOP.match(messages, position) or _OS_ERROR.match(messages, position):
            number = errno.ELOOP if found.re is _LOOP else errno_of(int(found[2]))
            self.errors.append((found[1], number or errno.EIO))
            position = found.end()
        unexplained = messages[position:].strip()
        if not unexplained or code != 2:
            return
        if answered:
            self.errors.append(("", errno.EIO))
        elif found := _BAD_PATTERN.fullmatch(messages):
            raise PatternError(found[1])
        else:
            raise EngineError(f"ripgrep failed: {unexplained[:500]}")


def _matching_flags(options: GrepOptions) -> Iterator[str]:
    """ripgrep's flags for the options that choose lines. Of two at odds, the earlier wins."""
    for each in reversed(fields(GrepOptions)):
        flags, value = each.option.flags, getattr(options, each.name)
        is_ours = each.option.per_page or each.name in _PASSED_OTHERWISE | _OUR_FILTERS
        if flags and isinstance(flags, str) and value != each.default and not is_ours:
            yield flags.split()[-1] + ("" if value is True else f"={value}")


def grep_run(
    options: GrepOptions, flags: Sequence[str], cwd: str | None, budget: Budget
) -> RipgrepRun:
    output = ["--files-without-match", "--null"] if options.mode == "unmatched" else ["--json"]
    arguments = [*output, *_matching_flags(options)]
    if options.multiline and options.max_count:
        arguments.append("--threads=1")  # ripgrep 15.0 can panic, and then its other threads hang
    try:
        lines = "".join(f"{text}\n" for text in options.pattern).encode()
    except UnicodeError:
        raise PatternError("the pattern is not valid Unicode") from None
    # An argument is short and cannot hold a NUL; a line of input cannot hold a line ending.
    if any("\n" in text or text.endswith("\r") for text in options.pattern):
        arguments += [part for text in options.pattern for part in ("--regexp", text)]
        return RipgrepRun([*arguments, *flags], cwd, budget)
    return RipgrepRun([*arguments, "--file=-", *flags], cwd, budget, lines)


def selection_flags(selection: Selection, scope: Scope) -> list[str]:
    globs = selection.globs + (VCS_GLOBS if selection.skip_vcs else ())
    flags = [f"--glob={it}" for it in globs] + [f"--type={name}" for name in selection.types]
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
    """Each error's path below the scope, and its errno.

    Messages lose the bytes of a name that are not UTF-8, so such names are looked up.
    """
    top = scope.canonical_path
    lossy_scope = replace(scope, argument_path=_lossy(scope.argument_path))
    for printed, number in errors:
        rest, alike = below(lossy_scope, printed), []
        if "\ufffd" in rest:
            pattern = re.sub("\ufffd+", "*", glob.escape(rest))
            alike = glob.glob(pattern, root_dir=top, include_hidden=True)
            alike = [path for path in map(with_slashes, alike) if _lossy(path) == rest]
        denied = [path for path in alike if is_denied(os.path.join(top, path))]
        yield from ((path, number) for path in denied or alike or [rest])


def _lossy(name: str) -> str:
    return os.fsencode(name).decode(errors="replace")
