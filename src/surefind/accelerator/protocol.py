"""What `surefind-rg` says of a run, and what it can be told to do."""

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


class _Plan(msgspec.Struct, tag_field="action", rename="camel"):
    pass


class AskVersion(_Plan, tag="version"):
    """Ask again, with `version` and `type_list`."""


class Pass(_Plan, tag="pass"):
    """Run ripgrep unchanged."""

    reason: str


class Run(_Plan, tag="run"):
    """Run ripgrep with other arguments."""

    reason: str
    arguments: list[str]
    ruled_out: dict[str, int] | None  # to add to the statistics in the summary of --json


class Print(_Plan, tag="print"):
    """Print this in ripgrep's place. No output means status 1."""

    reason: str
    output: str


Plan = AskVersion | Pass | Run | Print
