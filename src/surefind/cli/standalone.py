"""The commands that run by themselves, and the help for all commands."""

import sys
from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction
from functools import partial
from pkgutil import resolve_name

from .. import tools
from ..errors import UsageError

# Each one's function, which takes its arguments as keywords, and its summary.
_COMMANDS = {
    "find": ("cli.find:find", "find a name under a wide root, past unreadable folders"),
    "record": ("cli.history:record", "note that files are in use, so that they come first"),
    "history": ("cli.history:history", "list or clear the files recorded as in use"),
    "status": ("cli.control:status", "show the service, its indexes, and who has searched"),
    "stop": ("cli.control:stop", "stop the service; the next search starts it again"),
    "doctor": ("cli.doctor:doctor", "check the installation, and exit 1 if a check fails"),
    "serve": ("cli.serve:serve", "run the service, which other commands start on demand"),
    "mcp": ("mcp.server:serve", "serve the search tools over MCP, on stdin and stdout"),
    "install": ("cli.install:install", "set surefind up in agent hosts, or bring it up to date"),
    "uninstall": ("cli.install:uninstall", "remove surefind from agent hosts"),
}

_HELP = """\
usage: surefind COMMAND [ARGUMENTS]

File search for coding agents, from an index that stays warm between commands.

search:
{searches}

other commands:
{others}

examples:
  surefind grep -w -t py load_config src
  surefind glob '*.test.ts'
  surefind search sched fair
  surefind grep --answer 'retry|backoff'
  surefind find ~ 'id_*.pub'

Run `surefind COMMAND --help` for a command's flags, and `surefind --version` for the version."""


def run(name: str, argv: list[str]) -> int:
    if name in _COMMANDS:
        parser = _parser(name)
        # argparse would end history's two optional operands at a flag between them.
        given = (parser.parse_intermixed_args if name == "history" else parser.parse_args)(argv)
        return int(resolve_name(f"surefind.{_COMMANDS[name][0]}")(**vars(given)))
    if name in ("-V", "--version"):
        print("surefind", resolve_name("surefind:__version__"))
    elif name in ("", "-h", "--help", "help"):
        print(_help(), file=sys.stdout if name else sys.stderr)
    else:
        from ..validation import unknown

        raise UsageError(unknown("command", name, [*tools.COMMANDS, *_COMMANDS]))
    return 0 if name else 2


def _help() -> str:
    searches = tools.load()
    rows = [f"  {f'{name} {tool.usage}':24} {tool.summary}" for name, tool in searches.items()]
    others = [f"  {name:24} {it[1]}" for name, it in _COMMANDS.items() if name not in searches]
    return _HELP.format(searches="\n".join(rows), others="\n".join(others))


def _parser(name: str) -> ArgumentParser:
    parser = ArgumentParser(f"surefind {name}", description=_COMMANDS[name][1], allow_abbrev=False)
    add = parser.add_argument
    switch, repeated = partial(add, action="store_true"), partial(add, action="append", default=[])
    if name == "find":
        parser.argument_default = SUPPRESS  # the settings give the defaults
        parser.epilog = "Exit status: 0 if it ran, 1 if ROOT is inaccessible, 2 for bad usage."
        add("root", metavar="ROOT", help="a directory, or one file")
        add("pattern", metavar="PATTERN", help="a bare name: * is any run of characters, ? is one")
        add("--max-results", type=int, metavar="N", help="1 to 1000 (default 50)")
        add("--time-budget-ms", type=int, metavar="MS", help="1000 to 600000 (default 90000)")
        add("--max-depth", type=int, metavar="N", help="1 to 256 levels below ROOT (default 64)")
        add("--include-dirs", action=BooleanOptionalAction, help="match directories too")
        case = partial(parser.add_mutually_exclusive_group().add_argument, dest="case_insensitive")
        case("--case-sensitive", action="store_false", help="default on Linux")
        case("--ignore-case", action="store_true", help="default on Windows and macOS")
        switch = partial(parser.add_mutually_exclusive_group().add_argument, action="store_true")
        switch("-q", "--quiet", help="print only the paths")
    elif name == "record":
        add("paths", nargs="*", metavar="PATH")
        switch("--hook", help="read an agent's tool-use event, as JSON, from stdin")
    elif name == "history":
        add("action", nargs="?", choices=["list", "clear"], default="list")
        add("directory", nargs="?", help="only the files below it (default: all)")
    elif name == "serve":
        switch = partial(parser.add_mutually_exclusive_group().add_argument, action="store_true")
        switch("--stdio", help="serve one client on stdin and stdout")
        switch("--detach", help="start it in the background, as a search would")
    elif name == "mcp":
        add("--cwd", default=".", help="the project directory (default: this one)")
        switch("--text-only", help="give no structured results, which hosts prefer to the text")
    elif name in ("install", "uninstall"):
        from ..hosts.catalog import ALIASES, NAMES

        host = partial(add, "host", nargs="?", type=lambda it: ALIASES.get(it, it))
        host(choices=NAMES, help="default: every host on this machine")
        switch("--dry-run", help="list the changes and make none")
        switch("--rg", help="make surefind-rg the host's rg" if name == "install" else SUPPRESS)
        repeated("--profile", metavar="NAME", help="dsh's; default: every profile")
    if name in ("doctor", "install", "uninstall"):
        add("--dsh-home", metavar="DIR", help="default: DSH_HOME, else ~/.dsh")
    if name in ("mcp", "serve"):
        repeated("--set", dest="sets", metavar="KEY=VALUE", help="override a setting")
    if name in ("doctor", "find", "history", "status"):
        switch("--json", dest="as_json", help="print one JSON object")
    return parser
