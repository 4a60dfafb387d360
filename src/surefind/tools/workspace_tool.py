"""The tools that search a workspace. Their params, flags and schemas derive from their options."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from typing import Annotated, Any, Generic, TypeVar

import msgspec
from msgspec import NODEFAULT, UNSET, Meta, UnsetType
from msgspec.structs import asdict

from ..access import OPEN, Access
from ..options import Dialect, Page, ScopedOptions
from ..options.declaration import Field, Flag, ForModel, Texts, fields
from ..output.layout import cut, fit
from ..output.terminal import Printer
from ..path_format import format_paths, path_formatter
from ..results import Result
from ..search.context import SearchContext
from ..search.result_set import ResultSet
from ..service.call import Call
from ..validation import convert
from ..workspace import RESULT_SETS
from .tool import Json, Params, Tool

Options = TypeVar("Options", bound=ScopedOptions)
Answer = TypeVar("Answer", bound=Result)

_WHERE = Meta(description="The project or worktree to search, if not the server's own")


class _SearchParams(Params, kw_only=True):
    dialect: Dialect = "protocol"
    access: Access = OPEN


class WorkspaceTool(Tool, Generic[Options, Answer]):
    options: type[Options]
    model_switches: Sequence[str] = ()  # options that are always on for a model
    flags: Sequence[Flag] = ()  # of the command, beside its options' own
    examples: Sequence[str] = ()
    offered: tuple[str, ...] = ()  # the arguments that a model may pass, if not all
    path_formatter = staticmethod(path_formatter)

    @abstractmethod
    def run(self, context: SearchContext, options: Options) -> Answer:
        """The result, with the workspace's own paths."""

    @abstractmethod
    def model_text(self, result: Answer, options: Options, max_bytes: int) -> str:
        """Text that is still over `max_bytes` is cut afterwards, a line at a time."""

    @abstractmethod
    def terminal_text(self, result: Answer, printer: Printer) -> Iterable[str]: ...

    def operands(self, words: list[str], flags: Json, cwd: str) -> Json | None:
        """The options that the command's operands give; None if they do not fit its usage.

        By default the first is the required option, and the others are paths.
        """
        required = fields(self.options)[0].name
        if required in flags:
            return {"path": words}
        return {required: words[0], "path": words[1:]} if words else None

    def result(self, context: SearchContext, options: Options) -> Answer:
        return format_paths(self.run(context, options), context.format_path)

    def answer(
        self, context: SearchContext, options: Options, max_bytes: int
    ) -> tuple[Answer, str]:
        """The result, and its text for a model."""
        context.max_text_bytes = max_bytes
        result = self.result(context, options)
        return result, cut(self.model_text(result, options, max_bytes), max_bytes)

    def defaults_for_model(self, given: Json) -> Json:
        """Options for a model that has passed these arguments."""
        own = {f.name: f.option.model.default for f in fields(self.options) if f.option.model}
        own |= dict.fromkeys(self.model_switches, True)
        return {name: value for name, value in own.items() if value is not None}

    @property
    def arguments(self) -> type[msgspec.Struct]:
        return _model_shape(self.options, self.offered)

    def read_params(self, params: Json) -> tuple[_SearchParams, Options]:
        if params.get("text") is True and "deep_hints" in self.options.__struct_fields__:
            params = {"deepHints": True} | params
        envelope = convert(params, _params_shape(self.options))
        return envelope, self.options.among(asdict(envelope))

    def serve(self, call: Call, params: Json) -> object:
        envelope, options = self.read_params(params)
        with call.workspace(envelope.cwd, options.path, envelope.access) as workspace:
            context = workspace.context(options, envelope.cwd, call.cancel, envelope.dialect)
            context.format_path = self.path_formatter(workspace.root, envelope.cwd, options.path)
            if not envelope.wants_text:
                return self.result(context, options)
            return self.reply(context, options, envelope.max_bytes(call.settings))

    def reply(self, context: SearchContext, options: Options, max_bytes: int) -> Json:
        """What a request for a model's text gets."""
        result, text = self.answer(context, options, max_bytes)
        return result.to_dict() | {"text": text}

    def _as_params(self, arguments: Json, given: Json, dialect: Dialect) -> Json:
        values = self.defaults_for_model(given)
        params: Json = {"dialect": dialect}
        for field in fields(self.options):
            if field.key in arguments:
                params[field.protocol_key] = _from_model(field, arguments[field.key])
            elif field.name in values:
                params[field.protocol_key] = values[field.name]
        return params


class PagedTool(WorkspaceTool[Any, Page]):
    """A tool whose results come a page at a time."""

    streams = False  # without --limit, its command prints everything as it is found

    def results(self, context: SearchContext, options: Any) -> ResultSet[Any, Page]:
        return RESULT_SETS[self.options](context, options)

    def run(self, context: SearchContext, options: Any) -> Page:
        return self.results(context, options).page(options.limit, options.cursor)

    def answer(self, context: SearchContext, options: Any, max_bytes: int) -> tuple[Page, str]:
        """A page that is too long is read again with a lower limit, so that its cursor is true."""
        context.max_text_bytes = max_bytes
        results = self.results(context, options)
        page = format_paths(results.page(options.limit, options.cursor), context.format_path)

        def text_of(limit: int) -> str:
            nonlocal page
            if limit < page.size:
                page = format_paths(results.page(limit, options.cursor), context.format_path)
            return self.model_text(page, options, max_bytes)

        text = cut(fit(page.size, text_of, max_bytes), max_bytes)
        return page, text


@cache
def _params_shape(options: type[ScopedOptions]) -> type[Any]:
    """A struct of the protocol's params, with each option under its protocol key."""
    members = []
    for field in fields(options):
        kind = str | list[str] | None if field.type == Texts else field.type
        kind = kind | None if field.nullable else kind
        member = msgspec.field(default=field.unset, name=field.protocol_key)
        members.append((field.name, kind, member))
    return msgspec.defstruct(options.__name__, members, bases=(_SearchParams,), kw_only=True)


@cache
def _model_shape(options: type[ScopedOptions], keys: tuple[str, ...]) -> type[msgspec.Struct]:
    """What a model may pass: the options with these `keys`, or else all of its own and `cwd`."""
    offered = [field for field in fields(options) if field.key in keys or not keys]
    members = [_model_member(f, f.option.model) for f in offered if f.option.model]
    members += [] if keys else [("cwd", Annotated[str, _WHERE] | UnsetType, UNSET)]
    return msgspec.defstruct(options.__name__, members, rename="camel", forbid_unknown_fields=True)


def _from_model(field: Field, value: Any) -> Any:
    """The option's value for a model's checked argument."""
    if not (field.option.model and field.option.model.several):
        return value
    if isinstance(value, str):  # which may be a list in JSON, as some models send one
        with suppress(msgspec.MsgspecError, UnicodeError):
            value = msgspec.json.decode(value, type=list[str]) or value
    return field.option.model.several([value] if isinstance(value, str) else value)


def _model_member(field: Field, model: ForModel) -> tuple[Any, ...]:
    """A name, a type and perhaps a default, as msgspec takes them."""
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
