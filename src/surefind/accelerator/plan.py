"""Deciding a run: list files, run ripgrep on the files that match, or pass."""

import os
import re

from ..options import GrepOptions
from ..search.context import SearchContext
from ..service.call import Call
from ..service.roots import common_ancestor, is_within, repository
from ..system.paths import from_directory, real_path, without_prefix
from .command import UNSUPPORTED, Command, PassThrough, is_callers_own, parse
from .differences import Ripgrep
from .files import in_order, select_files, selects_any
from .protocol import Plan, Request

# The program stops waiting a little later.
_BUDGET_MS = 400
# ripgrep reads this many files in the time that it takes to ask.
_SMALL_TREE_FILES = 200
# A narrowed run has one thread, and its files are read twice.
_SHARE_OF_TREE = 1 / (4 * (os.cpu_count() or 1))
_LEAST_CANDIDATES, _MOST_CANDIDATES = 100, 4000
_BYTES_PER_ARGUMENT = 9  # its pointer and its end, or its quotes
_NOT_UTF8 = re.compile("[\ud800-\udfff]")


def plan_for(call: Call, request: Request) -> Plan:
    """Raises `PassThrough` unless the output is sure to be ripgrep's own."""
    ripgrep = Ripgrep(request)
    cwd = request.cwd
    command = parse(request.arguments, request.config and from_directory(cwd, request.config))
    _check_arguments(command, request)
    _check_paths(command, request)
    ripgrep.check_arguments(command)
    with call.pool.lease(call.settings, cwd, command.paths, not request.wait) as workspace:
        options = _options(command, request, ripgrep)
        context = workspace.results(options, cwd, call.cancel).context
        _check_output(context, request)
        if _reaches_vcs_folder(context, command):
            context.tree.engines.hold_vcs_folders()
        most = _most_candidates(context, command, request)
        files, counts = context.run(lambda: select_files(context, options, command, ripgrep, most))
        names = in_order(context, command, files)
    if _NOT_UTF8.search("".join(names)):
        raise PassThrough("a name that cannot be passed on", "it is not UTF-8")
    if command.mode == "files":
        return _listing(command, names)
    return _run(command, request, names, counts)


def _check_arguments(command: Command, request: Request) -> None:
    if command.mode == "files":
        if command.has_unchecked_value or command.quiet:
            raise PassThrough(UNSUPPORTED, "it does not go with --files")
        if command.color != "never" and (command.color != "auto" or request.stdout_is_terminal):
            raise PassThrough(UNSUPPORTED, "--files in colour")
        if command.sort == "path" and command.sort_is_reversed and len(command.paths) > 1:
            raise PassThrough(UNSUPPORTED, "--files --sortr=path with several paths")
    elif not command.patterns and not command.operands:
        raise PassThrough("arguments that ripgrep refuses", "no pattern")
    elif command.multiline and command.boundary == "line":
        raise PassThrough(UNSUPPORTED, "--multiline with --line-regexp")
    elif not command.paths and request.stdin_is_readable:
        raise PassThrough("standard input")
    if "-" in command.paths:
        raise PassThrough("standard input")


def _check_paths(command: Command, request: Request) -> None:
    cwd = request.cwd
    paths = [from_directory(cwd, path) for path in command.paths] or [cwd]
    if any(map(is_callers_own, paths)):
        raise PassThrough("a path outside the index")
    if not any(map(os.path.isdir, paths)):
        raise PassThrough("no folder to search")
    # Nobody who searches their home directory once has asked for an index of it.
    is_broad = not request.wait and is_within(os.path.expanduser("~"), cwd)
    if is_broad and not repository(common_ancestor(cwd, command.paths)):
        raise PassThrough("a path outside the index", "it is in no project")


def _check_output(context: SearchContext, request: Request) -> None:
    """ripgrep leaves out the file that it writes to, unless that is named."""
    if request.stdout_path is not None:
        output = real_path(without_prefix(request.stdout_path))
        if any(is_within(output, scope.canonical_path) for scope in context.scopes):
            raise PassThrough("output into the tree")


def _reaches_vcs_folder(context: SearchContext, command: Command) -> bool:
    """As pi's searches do. A wrong guess costs only time or memory."""
    is_excluded = any(glob.startswith("!") and ".git" in glob for glob in command.globs)
    is_whole = any(scope.canonical_path == context.root for scope in context.scopes)
    return command.hidden and is_whole and not is_excluded


def _most_candidates(context: SearchContext, command: Command, request: Request) -> int | None:
    engines = context.tree.engines
    if request.wait:
        engines.wait_ready(None)
    status = engines.status()
    if status.state == "indexing":
        raise PassThrough("no index yet")
    if status.state != "ready":
        raise PassThrough("no index", status.detail or "")
    if request.wait:
        return None
    if status.files < _SMALL_TREE_FILES:
        if status.freshness == "sweep":  # a listing sweeps it, or it would never be seen to grow
            selection = context.selection()
            context.run(lambda: selects_any(context, selection))
        raise PassThrough("a small tree")
    if command.mode == "files":
        return 2 * status.files  # most of any more would have to be found on the disk
    return min(max(int(status.files * _SHARE_OF_TREE), _LEAST_CANDIDATES), _MOST_CANDIDATES)


def _options(command: Command, request: Request, ripgrep: Ripgrep) -> GrepOptions:
    """A search that finds at least the files in which the command has a match."""
    is_listing = command.mode == "files"
    return GrepOptions.of(
        {
            "pattern": [""] if is_listing else command.patterns or command.pattern_operands,
            "path": command.paths,
            "ignore_case": command.case == "ignore",
            "smart_case": command.case == "smart",
            "fixed_string": command.fixed_strings,
            "whole_word": command.boundary == "word" and not is_listing and ripgrep.has_same_words,
            "multiline": command.multiline,
            "max_count": 1,
            "time_budget_ms": None if request.wait else _BUDGET_MS,
        }
    )


def _listing(command: Command, names: list[str]) -> Plan:
    end = "\0" if command.null else "\n"
    output = end.join([*names, ""])
    if separator := command.path_separator:
        output = output.replace(os.sep, separator).replace("/", separator)
    return Plan("print", f"a listing: {len(names)} files", output=output)


def _run(command: Command, request: Request, names: list[str], ruled_out: dict[str, int]) -> Plan:
    if "-" in names:
        raise PassThrough("a name that cannot be passed on", "- would mean standard input")
    # One thread keeps the order. The other two are what ripgrep does when it is given a folder.
    flags = [*command.flags, "--threads=1", "--no-mmap"]
    flags += ["--with-filename"] if command.with_filename is None else []
    # Neither applies to a named file. With no file, they make `.` a folder with nothing in it.
    flags += ["--no-ignore", "--max-depth=0"]
    arguments = [*flags, "--", *command.pattern_operands, *(names or ["."])]
    if len("".join(arguments).encode()) + _BYTES_PER_ARGUMENT * len(arguments) > request.room:
        raise PassThrough("too many candidates", "they do not fit on a command line")
    return Plan("run", f"a search: {len(names)} files", arguments, ruled_out or None)
