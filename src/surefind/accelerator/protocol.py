"""What `surefind-rg` says of a run, and what it can be told to do."""

from typing import Literal

import msgspec


class Request(msgspec.Struct, kw_only=True, rename="camel"):
    arguments: list[str]
    cwd: str
    config: str | None  # RIPGREP_CONFIG_PATH
    system_git_config: str | None = None  # GIT_CONFIG_SYSTEM
    threads: str | None = None  # RIPGREP_THREADS
    ripgrep: str  # changes whenever the real program does
    version: str | None = None  # what its --version printed, once that has been asked for
    type_list: str = ""  # likewise, its --type-list
    stdin_is_readable: bool
    stdout_is_terminal: bool
    stdout_path: str | None  # if the output goes to a regular file
    room: int  # for arguments, in bytes
    wait: bool


class Plan(msgspec.Struct, rename="camel"):
    """`version` means to ask again, with `version` and `type_list`."""

    action: Literal["version", "pass", "run", "print"]
    reason: str = ""
    arguments: list[str] | None = None  # to run ripgrep with, in place of the caller's
    ruled_out: dict[str, int] | None = None  # to add to the statistics in the summary of --json
    output: str | None = None  # to print in ripgrep's place; none at all means status 1
