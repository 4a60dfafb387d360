"""The programs that a host is told to run. It may not share our PATH, so each has its full path."""

import json
import os
import re
import shlex
import shutil
import sys
import sysconfig
from pathlib import Path

from ..errors import PathError
from ..system import FROZEN, WINDOWS

_SUFFIX = ".exe" if WINDOWS else ""
RG = f"rg{_SUFFIX}"
ACCELERATOR = f"surefind-rg{_SUFFIX}"


def _installed(name: str) -> Path | None:
    """A script of this environment: in a user's own installation, or beside the interpreter."""
    if FROZEN:
        return Path(sys.executable).with_name(name)
    schemes = (sysconfig.get_preferred_scheme("user"), sysconfig.get_default_scheme())
    for_user = Path(__file__).is_relative_to(sysconfig.get_path("purelib", schemes[0]))
    paths = [Path(sysconfig.get_path("scripts", scheme), name) for scheme in schemes]
    return next(filter(Path.is_file, paths if for_user else paths[::-1]), None)


def launch() -> list[str]:
    if FROZEN and (through_npm := os.environ.get("_SUREFIND_LAUNCH")):  # see the package's run.js
        return list(json.loads(through_npm))
    script = _installed(f"surefind{_SUFFIX}")
    # -P keeps a directory's own modules from standing in for surefind's.
    return [str(script)] if script else [sys.executable, "-P", "-m", "surefind"]


def accelerator() -> Path:
    if program := _installed(ACCELERATOR):
        return program
    raise PathError(f"{ACCELERATOR} is not installed beside surefind; reinstall surefind")


def is_on_path(host: str) -> bool:
    """Whether a host's own command is there. Other programs are called `pi` too."""
    command = shutil.which({"claude-code": "claude", "vscode": "code"}.get(host, host))
    return bool(command and (host != "pi" or "coding-agent" in os.path.realpath(command)))


def has_bash() -> bool:
    """Whether Claude Code finds a bash: on Windows, only Git's will do."""
    if not WINDOWS:
        return True
    roots = [Path(os.environ.get("PROGRAMFILES", ""), "Git")]
    roots += [Path(git).parent.parent] if (git := shutil.which("git")) else []
    named = os.environ.get("CLAUDE_CODE_GIT_BASH_PATH", "")
    return os.path.isfile(named) or any((root / "bin" / "bash.exe").is_file() for root in roots)


def shell_line(words: list[str], powershell: bool) -> str:
    """A command for a POSIX shell or for PowerShell; for both, where no word needs quotes."""
    if WINDOWS:
        words = [word.replace("\\", "/") for word in words]
    if all(re.fullmatch(r"[\w:/.-]+", word) for word in words):
        return " ".join(words)
    if not powershell:
        return shlex.join(words)
    # PowerShell takes typographic quotes for plain ones.
    escaped = (re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", word) for word in words)
    return " ".join(["&", *(f"'{word}'" if "/" in word else word for word in escaped)])
