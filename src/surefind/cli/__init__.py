"""The `surefind` command. A subcommand's module loads only when it runs."""

import sys

from ..tools import COMMANDS, load
from .running import run

# The commands that run by themselves: each one's module, and its function.
_STANDALONE = {
    "find": ("find", "main"),
    "record": ("record", "main"),
    "history": ("history", "main"),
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
    if name not in _STANDALONE and name in COMMANDS:
        from .relay import relay

        return run(lambda: relay(name, rest))
    if name not in _STANDALONE:
        return run(lambda: _about(name))
    module, function = _STANDALONE[name]
    return run(lambda: getattr(__import__(module, globals(), level=1), function)(rest))


def _about(word: str) -> int:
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
