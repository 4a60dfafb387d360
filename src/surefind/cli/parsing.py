"""A search command's flags and help, and the reading of its arguments as ripgrep reads its own.

argparse cannot take `-e -x` as a pattern, and its parser for flags among paths is not thread-safe.
"""

import re
from collections.abc import Iterator
from typing import Any

from .. import tools
from ..errors import UsageError
from ..options.arguments import read_arguments
from ..options.declaration import Flag, Options, Texts, fields
from ..system.paths import shared_start
from ..tools.workspace_tool import WorkspaceTool
from ..validation import unknown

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


def _flags_of(options: type[Options]) -> Iterator[Flag]:
    # A command's own options come before those that it inherits.
    for field in sorted(fields(options), key=lambda it: it.name not in options.__annotations__):
        option, name = field.option, field.name
        if not isinstance(option.flags, str):
            yield from (Flag(names, help, {name: choice}) for choice, names, help in option.flags)
        elif option.flags and field.type is bool:
            overridden = {option.overrides: False} if option.overrides else {}
            yield Flag(option.flags, option.help, {name: True} | overridden)
        elif option.flags:
            value = "N" if field.type is int else "|".join(field.choices)
            value = value or option.value_name or name.upper()
            repeats = "..." if field.type == Texts else ""
            yield Flag(option.flags, option.help, name, value + repeats)


COMMANDS = {name: tool for name, tool in tools.load().items() if isinstance(tool, WorkspaceTool)}
FLAGS = {name: [*_flags_of(tool.options), *tool.flags, *_SHARED] for name, tool in COMMANDS.items()}
_BY_NAME = {
    command: {name: flag for flag in flags for name in flag.names.split()}
    for command, flags in FLAGS.items()
}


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


def parse(command: str, argv: list[str]) -> tuple[Values, list[str]]:
    """The options that the flags set, and the other arguments."""
    options: Values = {}
    words: list[str] = []
    for name, value, _ in read_arguments(argv, lambda name: _find(command, name).value):
        if not name:
            words.append(value)
        elif isinstance((flag := _find(command, name)).sets, dict):
            options.update(flag.sets)
        elif flag.value.endswith("..."):
            options.setdefault(flag.sets, []).append(value)
        elif flag.value == "N" and not re.fullmatch(r"[0-9]{1,18}", value):
            raise UsageError(f"{name} takes a whole number, not {value!r}")
        elif "|" in flag.value and value not in flag.value.split("|"):
            raise UsageError(f"{name} takes {flag.value}, not {value!r}")
        else:
            options[flag.sets] = int(value) if flag.value == "N" else value
    return options, words


def _find(command: str, name: str) -> Flag:
    flags = _BY_NAME[command]
    if name not in flags:
        # Most unknown flags are real ones of ripgrep, and a distant guess may be their opposite.
        near = [flag for flag in flags if name.startswith("--") and _is_typo(name, flag)]
        raise UsageError(
            f"{unknown('flag', name, near)}. `surefind {command} --help` lists the flags, "
            "and an argument that starts with a dash goes after --"
        )
    return flags[name]


def _is_typo(typed: str, meant: str) -> bool:
    """Whether one letter is missing, added or wrong, or two neighbours are swapped."""
    same = shared_start(typed, meant)
    a, b = typed[same:], meant[same:]
    return a[1:] in (b, b[1:]) or a == b[1:] or a[1::-1] + a[2:] == b
