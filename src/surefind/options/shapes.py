"""The JSON forms of a declaration: the protocol's params, and a tool's arguments."""

from collections.abc import Sequence
from functools import cache
from typing import Annotated, Any

import msgspec
from msgspec import NODEFAULT, UNSET, Meta, UnsetType

from .declaration import Field, ForModel, Options, Texts, fields

Member = tuple[Any, ...]  # a name, a type and perhaps a default, as msgspec takes them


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


def model_shape(options: type[Options], more: Sequence[Member] = ()) -> type[msgspec.Struct]:
    """What a model is offered: one value for each option, since unions confuse it."""
    members = [_model_member(f, f.option.model) for f in fields(options) if f.option.model]
    return msgspec.defstruct(
        options.__name__, [*members, *more], rename="camel", forbid_unknown_fields=True
    )


def _model_member(field: Field, model: ForModel) -> Member:
    option, help = field.option, model.help or field.option.help
    default = field.default if model.default is None else model.default
    kind = str if field.type == Texts else field.type
    if kind is int:
        meta = Meta(ge=option.least, le=model.most, description=help)
    else:
        meta = Meta(min_length=1 if default is NODEFAULT else None, description=help)
    if default is NODEFAULT:
        return field.name, Annotated[kind, meta]
    if default in (None, ()):
        return field.name, Annotated[kind, meta] | UnsetType, UNSET
    return field.name, Annotated[kind, meta], default
