"""A command's flags. Those of a search's options come from their declaration."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from .declaration import Options, Texts, fields


class Flag(NamedTuple):
    names: str
    help: str
    # A switch gives the values it sets. A flag with a value gives the name that takes it.
    sets: dict[str, Any] | str
    # "N" is a number, "a|b" is a choice, and a name that ends in "..." can be repeated.
    value: str = ""


def flags_of(options: type[Options]) -> Iterator[Flag]:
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
