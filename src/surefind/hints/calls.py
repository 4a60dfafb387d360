"""Putting a suggested call in the arguments that the caller's front end has."""

import json
import shlex
from collections.abc import Iterator, Mapping
from typing import Any

from msgspec.structs import replace

from ..options import Dialect, GlobOptions, GrepOptions, fields
from ..output.escaping import code

Changes = Mapping[str, Any]  # by the options' names

# No retry applies these, so every call turns them off.
_FILTERS = ("changed_only", "changed_since", "definitions_only", "skip_tests")


def suggest(
    dialect: Dialect, options: GrepOptions | GlobOptions, changes: Changes, is_other_tool: bool
) -> tuple[str, dict[str, Any]]:
    """The call as a sentence, and as the arguments to change. None leaves an argument out."""
    tool = "grep" if isinstance(options, GrepOptions) else "glob"
    kept = [name for name in ("pattern", "path") if is_other_tool and getattr(options, name)]
    whole = {**{name: getattr(options, name) for name in kept}, **changes}
    arguments = {}
    for field in fields(type(options)):
        if field.name in _FILTERS and getattr(options, field.name):
            whole[field.name] = field.default
        if field.name in whole:
            key = {"python": field.name, "mcp": field.key}.get(dialect) or field.protocol_key
            if isinstance(value := whole[field.name], tuple) and value:
                value = list(value) if value[1:] else value[0]
            arguments[key] = value or None
    if dialect == "cli":
        words = map(_shell_word, _command_line(replace(options, **whole)))
        return f"Run: surefind {tool} {' '.join(words)}", arguments
    lists = {
        "with": [f"{key} {_written(dialect, it)}" for key, it in arguments.items() if it],
        "without": [key for key, it in arguments.items() if not it],
    }
    parts = " and ".join(f"{word} {', '.join(keys)}" for word, keys in lists.items() if keys)
    return f"{f'Call {tool}' if is_other_tool else 'Search again'} {parts}.", arguments


def _written(dialect: Dialect, value: object) -> str:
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


def _command_line(options: GrepOptions | GlobOptions) -> Iterator[str]:
    operands: list[str] = []
    for field in fields(type(options)):
        value, flags = getattr(options, field.name), field.option.flags
        if field.option.per_page or value == field.default:
            continue
        values = value if isinstance(value, tuple) else (value,)
        if field.name == "path" or (field.name == "pattern" and len(values) == 1):
            operands += values
        elif not isinstance(flags, str):
            yield from (names.split()[0] for choice, names, _ in flags if choice == value)
        elif flags:
            flag = flags.split()[-1 if flags.startswith("-.") else 0]
            for each in values:
                yield from [flag] if each is True else [flag, str(each)]
    yield from ["--", *operands] if any(word.startswith("-") for word in operands) else operands
