"""The tools that search a workspace. Their params, flags and schemas derive from their options."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import Any, Generic, NamedTuple, TypeVar

import msgspec

from ..access import OPEN, Access
from ..cancel import CancelToken
from ..options import Dialect, ScopedOptions, fields
from ..options.flags import Flag
from ..options.shapes import from_model, from_params, model_shape, params_shape, protocol_key
from ..output.layout import cut, fit
from ..output.result_paths import format_paths
from ..output.terminal import Printer
from ..path_format import PathFormatter, path_formatter
from ..results import PagedResult, Result
from ..search.result_set import ResultSet
from ..validation import convert
from ..workspace import Workspace
from .tool import Call, Json, Params, Tool

Options = TypeVar("Options", bound=ScopedOptions)
Answer = TypeVar("Answer", bound=Result)
Page = TypeVar("Page", bound=PagedResult)


class Caller(NamedTuple):
    """Who a search is for, and so where it starts and how its answer is written."""

    workspace: Workspace
    cwd: str
    cancel: CancelToken
    dialect: Dialect
    format_path: PathFormatter
    skip: Callable[[str], bool] | None = None  # files to leave out, such as the command's output

    def within(self, max_bytes: int) -> "Caller":
        return self._replace(workspace=self.workspace.with_text_limit(max_bytes))


class _SearchParams(Params, kw_only=True):
    dialect: Dialect = "protocol"
    access: Access = OPEN


class WorkspaceTool(Tool, Generic[Options, Answer]):
    options: type[Options]
    model_defaults: Mapping[str, object] = MappingProxyType({})  # options that a model always gets
    flags: Sequence[Flag] = ()  # of the command, beside its options' own
    examples: Sequence[str] = ()
    offered: tuple[str, ...] = ()  # the arguments that a model may pass, if not all
    path_formatter = staticmethod(path_formatter)

    @abstractmethod
    def run(self, caller: Caller, options: Options) -> Answer:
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

    def result(self, caller: Caller, options: Options) -> Answer:
        return format_paths(self.run(caller, options), caller.format_path)

    def answer(self, caller: Caller, options: Options, max_bytes: int) -> tuple[Answer, str]:
        """The result, and its text for a model."""
        result = self.result(caller.within(max_bytes), options)
        return result, cut(self.model_text(result, options, max_bytes), max_bytes)

    def defaults_for_model(self, given: Json) -> Json:
        """Options for a model that has passed these arguments."""
        own = {f.name: f.option.model.default for f in fields(self.options) if f.option.model}
        return {k: v for k, v in own.items() if v is not None} | dict(self.model_defaults)

    @property
    def arguments(self) -> type[msgspec.Struct]:
        return model_shape(self.options, self.offered)

    def read_params(self, params: Json) -> tuple[_SearchParams, Options]:
        if params.get("text") is True and "deep_hints" in self.options.__struct_fields__:
            params = {"deepHints": True} | params
        envelope = convert(params, params_shape(self.options, _SearchParams))
        return envelope, from_params(self.options, envelope)

    def serve(self, call: Call, params: Json) -> object:
        envelope, options = self.read_params(params)
        with call.workspace(envelope.cwd, options.path, envelope.access) as workspace:
            format_path = self.path_formatter(workspace.root, envelope.cwd, options.path)
            caller = Caller(workspace, envelope.cwd, call.cancel, envelope.dialect, format_path)
            if not envelope.text:
                return self.result(caller, options)
            return self.reply(caller, options, envelope.max_bytes(call.settings))

    def reply(self, caller: Caller, options: Options, max_bytes: int) -> Json:
        """What a request for a model's text gets."""
        result, text = self.answer(caller, options, max_bytes)
        return result.to_dict() | {"text": text}

    def _as_params(self, arguments: Json, given: Json, dialect: Dialect) -> Json:
        values = self.defaults_for_model(given)
        params: Json = {"dialect": dialect}
        for field in fields(self.options):
            if field.key in arguments:
                params[protocol_key(field)] = from_model(field, arguments[field.key])
            elif field.name in values:
                params[protocol_key(field)] = values[field.name]
        return params


class PagedTool(WorkspaceTool[Any, Page]):
    """A tool whose results come a page at a time."""

    streams = False  # without --limit, its command prints everything as it is found

    def results(self, caller: Caller, options: Any) -> ResultSet[Any, Any]:
        found: ResultSet[Any, Any] = caller.workspace.results(
            options, caller.cwd, caller.cancel, caller.dialect
        )
        found.skip = caller.skip
        return found

    def run(self, caller: Caller, options: Any) -> Page:
        page: Page = self.results(caller, options).page(options.limit, options.cursor)
        return page

    def answer(self, caller: Caller, options: Any, max_bytes: int) -> tuple[Page, str]:
        def render(page: Page) -> str:
            return self.model_text(page, options, max_bytes)

        return fit_page(
            self.results(caller.within(max_bytes), options), caller.format_path, render, max_bytes
        )


def fit_page(
    results: ResultSet[Any, Any],
    format_path: PathFormatter,
    render: Callable[[Page], str],
    max_bytes: int,
) -> tuple[Page, str]:
    """A page that is too long is read again with a lower limit, so that its cursor is true."""
    options = results.options
    page: Page = format_paths(results.page(options.limit, options.cursor), format_path)

    def text_of(limit: int) -> str:
        nonlocal page
        if limit < page.size:
            page = format_paths(results.page(limit, options.cursor), format_path)
        return render(page)

    text = cut(fit(page.size, text_of, max_bytes), max_bytes)
    return page, text
