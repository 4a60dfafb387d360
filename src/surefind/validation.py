"""Turning decoded JSON or TOML into typed values, with errors that a person can act on."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from os import PathLike
from typing import Literal, TypeVar, get_args, get_origin

import msgspec

from .errors import ConfigError, UsageError

Shape = TypeVar("Shape", bound=msgspec.Struct)


def convert(value: object, shape: type[Shape], strict: bool = True) -> Shape:
    try:
        return msgspec.convert(value, shape, strict=strict)
    except (msgspec.ValidationError, UnicodeError) as error:
        _check_keys(value, shape, "")
        raise UsageError(re.sub(r"(?s)(.*) - at `\$\.(.*)`$", r"\2: \1", str(error))) from None


def unknown(what: str, name: str, valid: Iterable[str]) -> str:
    """Say that `name` is not one of `valid`, and which of those is nearest."""
    folded = {known.lower(): known for known in valid}
    name = name[:100]
    nearest = get_close_matches(name.lower(), folded, n=1, cutoff=0)
    advice = f"; the nearest is {folded[nearest[0]]!r}" if nearest else ""
    return f"unknown {what} {name!r}{advice}"


@contextmanager
def naming(path: PathLike[str]) -> Iterator[None]:
    """Say which file could not be understood."""
    try:
        yield
    except UnicodeError:
        raise ConfigError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except ValueError as error:
        raise ConfigError(f"{path}: {error}") from None


def _check_keys(value: object, shape: object, prefix: str) -> None:
    if isinstance(value, dict) and isinstance(shape, type) and issubclass(shape, msgspec.Struct):
        types = {prefix + field.encode_name: field.type for field in msgspec.structs.fields(shape)}
        for key, inner in value.items():
            name = f"{prefix}{key}"
            if name not in types:
                raise UsageError(unknown("key", name, types)) from None
            choices = get_args(types[name]) if get_origin(types[name]) is Literal else None
            if choices and inner not in choices:
                listed = ", ".join(map(repr, choices))
                raise UsageError(f"{name}: {inner!r:.100} is not one of {listed}") from None
            _check_keys(inner, types[name], f"{name}.")
