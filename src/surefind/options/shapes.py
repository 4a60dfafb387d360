"""The JSON forms of a declaration: the protocol's params, and a tool's arguments."""

from contextlib import suppress
from functools import cache
from typing import Annotated, Any

import msgspec
from msgspec import NODEFAULT, UNSET, Meta, UnsetType

from .declaration import Field, ForModel, Options, Texts, fields

Member = tuple[Any, ...]  # a name, a type and perhaps a default, as msgspec takes them
_WHERE = Meta(description="The project or worktree to search, if not the server's own")


@cache
def params_shape(options: type[Options], base: type[msgspec.Struct]) -> type[Any]:
    """A struct with the fields of `base` and one for each option, under its protocol key."""
    members = []
    for field in fields(options):
        kind = str | list[str] | None if field.type == Texts else field.type
        kind = kind | None if field.nullable else kind
        name = protocol_key(field)
        members.append(
            (f"option_{field.name}", kind, msgspec.field(default=field.default, name=name))
        )
    return msgspec.defstruct(options.__name__, members, bases=(base,), kw_only=True)


def from_params(options: type[Options], params: msgspec.Struct) -> Any:
    return options.of({f.name: getattr(params, f"option_{f.name}") for f in fields(options)})


def protocol_key(field: Field) -> str:
    return field.option.protocol_key or field.key


@cache
def model_shape(options: type[Options], keys: tuple[str, ...]) -> type[msgspec.Struct]:
    """What a model may pass: the options with these `keys`, or else all of its own and `cwd`."""
    offered = [field for field in fields(options) if field.key in keys or not keys]
    members = [_model_member(f, f.option.model) for f in offered if f.option.model]
    members += [] if keys else [("cwd", Annotated[str, _WHERE] | UnsetType, UNSET)]
    return msgspec.defstruct(options.__name__, members, rename="camel", forbid_unknown_fields=True)


def from_model(field: Field, value: Any) -> Any:
    """The option's value for a model's checked argument."""
    if not (field.option.model and field.option.model.several):
        return value
    if isinstance(value, str):  # which may be a list in JSON, as some models send one
        with suppress(msgspec.MsgspecError, UnicodeError):
            value = msgspec.json.decode(value, type=list[str]) or value
    return field.option.model.several([value] if isinstance(value, str) else value)


def _model_member(field: Field, model: ForModel) -> Member:
    option, help = field.option, model.help or field.option.help
    default = field.default if model.default is None else model.default
    kind: Any = str if field.type == Texts else field.type
    if kind is int:
        meta = Meta(ge=option.least, le=model.most, description=help)
    else:
        meta = Meta(min_length=1 if default is NODEFAULT else None, description=help)
    kind = Annotated[kind, meta]
    kind = kind | list[str] if model.several else kind
    if default in (None, ()):
        return field.name, kind | UnsetType, UNSET
    return field.name, kind, default
