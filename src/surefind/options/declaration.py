"""How an option is declared, and the checks that follow from its declaration."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, NamedTuple, Self, Union, get_args, get_origin, get_type_hints

import msgspec
from msgspec import NODEFAULT

from ..errors import PatternError, UsageError
from ..limits import check_limit
from ..validation import unknown

Texts = tuple[str, ...]  # a caller can give one, several or None


class ForModel(msgspec.Struct, frozen=True):
    """An option as a model is offered it, where that differs."""

    default: object = None  # None keeps the option's own
    most: int | None = None
    help: str = ""
    several: Callable[[list[str]], object] | None = None  # makes its value, if a list may be given


class Option(msgspec.Struct, frozen=True):
    help: str
    # Its names on the command line, or those of each choice that is a flag of its own.
    flags: str | tuple[tuple[str, str, str], ...] = ""
    value_name: str = ""  # in the command's help
    overrides: str = ""  # another option, which its flag turns off
    least: int = 0  # of a number, or of a text's length without its spaces
    most: int = 1 << 53  # of a number, or of the texts' bytes
    is_pattern: bool = False  # it goes into a regex, so it must be UTF-8
    model: ForModel | None = None  # None if a model is not offered it
    protocol_key: str = ""  # if its own name is taken there
    per_page: bool = False  # it can change between the pages of one search


class Flag(NamedTuple):
    names: str
    help: str
    # A switch gives the values it sets. A flag with a value gives the name that takes it.
    sets: dict[str, Any] | str
    # "N" is a number, "a|b" is a choice, and a name that ends in "..." can be repeated.
    value: str = ""


class Field(NamedTuple):
    name: str
    key: str  # in camelCase
    type: Any  # without None
    default: Any
    nullable: bool
    option: Option
    choices: tuple[str, ...]
    protocol_key: str
    unset: object  # what a caller passes to leave it out

    def checked(self, value: object) -> object:
        if self.type is bool:
            return bool(value)
        if isinstance(value, str) and self.type == Texts:
            return self._texts([value])
        if value is None and self.nullable:
            return None
        if self.type is int:
            return self._number(value)
        if choices := self.choices:
            if value not in choices:
                raise UsageError(f"{self.name} must be one of {', '.join(choices)}; not {value!r}")
            return value
        if self.type is str:
            return self._texts([value])[0]
        is_list = isinstance(value, Sequence) and not isinstance(value, str | bytes)
        return self._texts(value if is_list else [] if value is None else [value])  # type: ignore[arg-type]

    def _number(self, value: object) -> int:
        if not isinstance(value, int) or isinstance(value, bool):
            raise UsageError(f"{self.name} must be a whole number, not {type(value).__name__}")
        if value < self.option.least:
            raise UsageError(f"{self.name} must be at least {self.option.least}, not {value}")
        check_limit(self.name, value, self.option.most)
        return value

    def _texts(self, values: Sequence[object]) -> Texts:
        texts = tuple([as_text(self.name, value) for value in values])
        try:
            encoded = "".join(texts).encode(
                errors="strict" if self.option.is_pattern else "replace"
            )
        except UnicodeEncodeError:
            raise PatternError(
                f"{self.name} has a byte that is not UTF-8; in a regex, write one as (?-u:\\xE9)"
            ) from None
        check_limit(f"the size in bytes of {self.name}", len(encoded), self.option.most)
        if self.option.least and not all(map(str.strip, texts)):
            raise UsageError(f"{self.name} must not be blank")
        return texts


class Options(msgspec.Struct, frozen=True, kw_only=True, rename="camel"):
    """A request's options. Each field is annotated with an `Option`."""

    @classmethod
    def of(cls, arguments: Mapping[str, Any]) -> Self:
        """Check the arguments, each of which must name an option."""
        for name in arguments.keys() - cls.__struct_fields__:
            raise UsageError(unknown("option", name, cls.__struct_fields__))
        return cls.among(arguments)

    @classmethod
    def among(cls, arguments: Mapping[str, Any]) -> Self:
        """Check the arguments that name an option, and pass over the others."""
        checked = {}
        for field in fields(cls):
            if (value := arguments.get(field.name, field.unset)) is not field.unset:
                checked[field.name] = field.checked(value)
        return cls(**checked)

    def identity(self) -> tuple[object, ...]:
        """What must be the same for each page of one search."""
        return tuple(getattr(self, it.name) for it in fields(type(self)) if not it.option.per_page)


@cache
def fields(options: type[Options]) -> tuple[Field, ...]:
    hints = get_type_hints(options, include_extras=True)
    declared = []
    for field in msgspec.structs.fields(options):
        kind, option = get_args(hints[field.name])
        nullable = get_origin(kind) in (Union, UnionType)
        if nullable:
            (kind,) = set(get_args(kind)) - {NoneType}
        name, key, default = field.name, field.encode_name, field.default
        choices = get_args(kind) if get_origin(kind) is Literal else ()
        on_wire, unset = option.protocol_key or key, None if default == () else default
        declared.append(Field(name, key, kind, default, nullable, option, choices, on_wire, unset))
    return tuple(sorted(declared, key=lambda field: field.default is not NODEFAULT))


def as_text(name: str, value: object) -> str:
    if isinstance(value, str):
        return value
    value = os.fspath(value) if isinstance(value, os.PathLike) else value
    if not isinstance(value, str):
        raise UsageError(f"{name} must be a string, not {type(value).__name__}")
    return value
