"""The flags and the help of the tools' commands."""

from typing import Any

from .. import tools
from ..options.flags import Flag, flags_of
from ..tools.workspace_tool import WorkspaceTool

Values = dict[str, Any]

_SHARED = [
    Flag("--answer", "Print the text that a model would get", {"answer": True}),
    Flag("--json", "Print the result as one JSON object", {"json": True}),
    Flag("-q --quiet", "Print nothing; only set the exit status", {"quiet": True}),
    Flag("-0 --null", "End each path with NUL", {"null": True}),
    Flag("--color", "When to use colour", "color", "auto|always|never"),
    Flag("--set", "Override a setting", "set", "KEY=VALUE..."),
    Flag("--no-service", "Search in this process, without an index", {"no_service": True}),
    Flag("-h --help", "Show this help", {"help": True}),
]
COMMANDS = {name: tool for name, tool in tools.load().items() if isinstance(tool, WorkspaceTool)}
FLAGS = {name: [*flags_of(tool.options), *tool.flags, *_SHARED] for name, tool in COMMANDS.items()}


def usage(name: str) -> str:
    return f"usage: surefind {name} [FLAGS] {COMMANDS[name].usage}"


def help_text(name: str) -> str:
    lines = [usage(name), "", "flags:"]
    for flag in FLAGS[name]:
        names = f"{flag.names.replace(' ', ', ')} {flag.value.removesuffix('...')}".rstrip()
        gap = "\n" + " " * 30 if len(names) > 27 else ""
        lines.append(f"  {names:28}{gap}{flag.help}")
    lines += ["", "examples:", *(f"  surefind {name} {each}" for each in COMMANDS[name].examples)]
    lines += [
        "",
        "Exit status: 0 if something was found, 1 if not, 2 on an error or an unread file.",
    ]
    return "\n".join(lines) + "\n"
