"""Putting a suggested call in the arguments that the caller's front end has."""

import json
import shlex
from collections.abc import Iterator, Mapping
from typing import Any

from msgspec.structs import replace

from ..options import Dialect, Field, GlobOptions, GrepOptions, PagedOptions, fields
from ..options.shapes import protocol_key
from ..output.escaping import code

Changes = Mapping[str, Any]  # by the options' names

_DSH_ARGUMENTS = ("pattern", "path", "include")
_COMMANDS: dict[type, str] = {GrepOptions: "grep", GlobOptions: "glob"}


def is_offered(dialect: Dialect, changes: Changes) -> bool:
    return dialect != "dsh" or all(name in _DSH_ARGUMENTS for name in changes)


def arguments(dialect: Dialect, options: PagedOptions, changes: Changes) -> dict[str, Any]:
    """The changes as the caller writes them. None leaves an argument out."""
    written = {}
    for field in fields(type(options)):
        if field.name in changes:
            value = changes[field.name]
            if isinstance(value, tuple):
                value = list(value) if len(value) > 1 else value[0] if value else None
            written[_key(dialect, field)] = None if value is False else value
    return written


def advice(
    dialect: Dialect, options: PagedOptions, changes: Changes, is_other_tool: bool = False
) -> str:
    """A sentence that gives the call."""
    if dialect == "cli":
        return f"Run: {' '.join(map(_shell_word, _command(replace(options, **changes))))}"
    written = arguments(dialect, options, changes)
    given = [f"{key} {_value(dialect, it)}" for key, it in written.items() if it is not None]
    dropped = [key for key, value in written.items() if value is None]
    lists = {"with": given, "without": dropped}
    parts = [f"{word} {', '.join(keys)}" for word, keys in lists.items() if keys]
    verb = f"Call {_COMMANDS[type(options)]}" if is_other_tool else "Search again"
    return f"{verb} {' and '.join(parts)}."


def counted(count: int, noun: str, is_partial: bool = False) -> str:
    return f"{'at least ' if is_partial else ''}{count:,} {noun}{'' if count == 1 else 's'}"


def _key(dialect: Dialect, field: Field) -> str:
    return (
        field.name
        if dialect == "python"
        else field.key
        if dialect == "mcp"
        else protocol_key(field)
    )


def _value(dialect: Dialect, value: object) -> str:
    if isinstance(value, str):
        return code(value)
    return repr(value) if dialect == "python" else json.dumps(value, ensure_ascii=False)


def _shell_word(word: str) -> str:
    """What cannot be printed as it is, such as a name's stray byte, goes by its bytes."""
    if word.isprintable():
        return shlex.quote(word)
    plain = (each if each.isprintable() and each not in "'\\" else _in_octal(each) for each in word)
    return f"$'{''.join(plain)}'"


def _in_octal(character: str) -> str:
    errors = "surrogateescape" if "\udc80" <= character <= "\udcff" else "surrogatepass"
    return "".join(f"\\{byte:03o}" for byte in character.encode(errors=errors))


def _command(options: PagedOptions) -> Iterator[str]:
    yield from ("surefind", _COMMANDS[type(options)])
    operands: list[str] = []
    for field in fields(type(options)):
        value, flags = getattr(options, field.name), field.option.flags
        if field.option.per_page or value == field.default:
            continue
        values = value if isinstance(value, tuple) else (value,)
        is_lone_pattern = field.name == "pattern" and len(values) == 1
        if is_lone_pattern or (field.name == "path"):
            operands += values
        elif not isinstance(flags, str):
            yield from (names.split()[0] for choice, names, _ in flags if choice == value)
        elif flags:
            for each in values:
                yield flags.split()[-1 if flags.startswith("-.") else 0]
                yield from [] if each is True else [str(each)]
    if any(word.startswith("-") for word in operands):
        yield "--"
    yield from operands
