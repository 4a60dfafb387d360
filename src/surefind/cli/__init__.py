"""The `surefind` command. A subcommand's module loads only when it runs."""

import os
import sys

from ..errors import SurefindError
from ..system.console import is_closed_pipe, prepare_streams
from ..tools import COMMANDS, load

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

# The commands that run by themselves: each one's module, and its function.
_STANDALONE = {
    "find": ("find", "main"),
    "record": ("history", "record"),
    "history": ("history", "history"),
    "status": ("control", "status"),
    "stop": ("control", "stop"),
    "doctor": ("doctor", "main"),
    "serve": ("serve", "main"),
    "mcp": ("mcp", "main"),
    "install": ("install", "main"),
    "uninstall": ("install", "main_uninstall"),
}

_HELP = """\
usage: surefind COMMAND [ARGUMENTS]

File search for coding agents, from an index that stays warm between commands.

search:
{tools}

ranking:
  record PATH...           note that files are in use, so that they come first
  history                  list or clear the recorded files

service:
  status                   show the service, its indexes, and who has searched
  stop                     stop the service
  doctor                   check the installation
  serve                    run the service in the foreground, or on stdio

agents:
  mcp                      serve the search tools over MCP
  install [HOST] [--rg]    set surefind up in every agent host on this machine, or in dsh,
                           claude-code, codex, cursor, gemini, opencode, pi or vscode
  uninstall [HOST]         remove it

examples:
  surefind grep -w -t py load_config src
  surefind glob '*.test.ts'
  surefind search sched fair
  surefind grep --answer 'retry|backoff'
  surefind find ~ 'id_*.pub'

Run `surefind COMMAND --help` for a command's flags, and `surefind --version` for the version.
"""


def main(argv: list[str] | None = None) -> int:
    name, *rest = (sys.argv[1:] if argv is None else argv) or [""]
    if name == "help" and rest:
        name, rest = rest[0], ["--help"]
    return run(lambda: _dispatch(name, rest))


def _dispatch(word: str, rest: list[str]) -> int:
    if word in _STANDALONE:
        module, function = _STANDALONE[word]
        return int(getattr(__import__(module, globals(), level=1), function)(rest))
    if word in COMMANDS:
        from .relay import relay

        return relay(word, rest)
    if word in ("-h", "--help", "help"):
        print(_help(), end="")
        return 0
    if word in ("-V", "--version"):
        from .. import __version__

        print("surefind", __version__)
        return 0
    if word:
        from ..validation import unknown

        print(f"surefind: {unknown('command', word, [*COMMANDS, *_STANDALONE])}", file=sys.stderr)
    else:
        print(_help(), end="", file=sys.stderr)
    return 2


def _help() -> str:
    rows = (f"  {f'{name} {tool.usage}':24} {tool.summary}" for name, tool in load().items())
    return _HELP.format(tools="\n".join(rows))


def run(command: "Callable[[], int]", program: str = "surefind") -> int:
    """Run a command with streams that take any name, and give its error as one message."""
    # A stream that the caller closed is None.
    sys.stdout = sys.stdout or open(os.devnull, "w")  # noqa: SIM115
    sys.stderr = sys.stderr or open(os.devnull, "w")  # noqa: SIM115
    prepare_streams()
    try:
        code = command()
        sys.stdout.flush()
    except SurefindError as error:
        return _fail(program, error)
    except OSError as error:
        # Python flushes once more as it exits, and would fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        return 0 if is_closed_pipe(error) else _fail(program, error)
    except KeyboardInterrupt:
        return 130
    return code


def _fail(program: str, error: Exception) -> int:
    from ..output.terminal import escape

    # A message can quote names from the tree.
    print(f"{program}:", "\n".join(map(escape, str(error).split("\n"))), file=sys.stderr)
    return 2
