"""The programs that a host is told to run. It may not share our PATH, so each has its full path."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from ..errors import PathError
from ..system import WINDOWS

_SUFFIX = ".exe" if WINDOWS else ""
RG = f"rg{_SUFFIX}"
_ACCELERATOR = f"surefind-rg{_SUFFIX}"
# An absolute path as `shell_line` writes it: bare, in a POSIX shell's quotes, or in PowerShell's.
QUOTED_PATH = r"(?=(& )?'?(\w:)?/)" + r"""([\w@%+=:,./-]+|'[^']*'("'"'[^']*')*|& ('[^']*')+)"""


def _installed(name: str) -> Path | None:
    """A script of this environment: in a user's own installation, or beside the interpreter."""
    schemes = (sysconfig.get_preferred_scheme("user"), sysconfig.get_default_scheme())
    for_user = Path(__file__).is_relative_to(sysconfig.get_path("purelib", schemes[0]))
    paths = [Path(sysconfig.get_path("scripts", scheme), name) for scheme in schemes]
    return next(filter(Path.is_file, paths if for_user else paths[::-1]), None)


def launch() -> list[str]:
    script = _installed(f"surefind{_SUFFIX}")
    # -P keeps a directory's own modules from standing in for surefind's.
    return [str(script)] if script else [sys.executable, "-P", "-m", "surefind"]


def accelerator() -> Path:
    if program := _installed(_ACCELERATOR):
        return program
    raise PathError(f"{_ACCELERATOR} is not installed beside surefind; reinstall surefind")


def is_accelerator(path: Path) -> bool:
    """Whether this is a link to `surefind-rg` or a copy, of any version or installation."""
    if path.is_symlink() and path.resolve().name == _ACCELERATOR:
        return True
    # A user's script may well name this variable too.
    content = path.read_bytes() if path.is_file() else b""
    return b"SUREFIND_RIPGREP" in content and b"\0" in content


def real_ripgrep(folders: list[str]) -> str | None:
    """The one that `surefind-rg` will run, with these folders as its PATH."""
    if named := os.environ.get("SUREFIND_RIPGREP"):
        return shutil.which(named)
    found = (shutil.which(os.path.join(folder, RG)) for folder in folders)
    return next((path for path in found if path and not is_accelerator(Path(path))), None)


def ripgrep_version(program: str | Path, variables: dict[str, str] | None = None) -> str:
    """The first line of its --version."""
    environment = os.environ | (variables or {})
    done = subprocess.run([program, "--version"], input=b"", capture_output=True, env=environment)
    if done.returncode or not done.stdout:
        raise PathError(f"{program} fails: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout.decode(errors="replace").partition("\n")[0].strip()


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
    program = re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", words[0])
    return " ".join([f"& '{program}'", *words[1:]])
