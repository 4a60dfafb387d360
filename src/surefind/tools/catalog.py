"""Each tool: what a model is told of it, its command, its call and its text."""

import os
import re
from collections.abc import Iterable
from typing import Annotated

import msgspec
from msgspec import UNSET, Meta, UnsetType
from msgspec.structs import replace

from ..answer.code import answer_code
from ..answer.definition import answer_definition
from ..errors import UsageError
from ..options import (
    CodeOptions,
    DefinitionOptions,
    Dialect,
    GlobOptions,
    GrepOptions,
    OutlineOptions,
    SearchOptions,
)
from ..options.declaration import Flag
from ..output.code import code_rows, render_code
from ..output.definitions import definition_rows, render_definitions
from ..output.layout import cursor_note, cut
from ..output.model import hit_suffix, render_glob, render_grep, render_search
from ..output.outline import outline_rows, render_outline
from ..output.terminal import Printer, escape
from ..results import (
    CodeResult,
    DefinitionResult,
    GlobResult,
    GrepResult,
    OutlineResult,
    SearchResult,
)
from ..search.context import SearchContext
from ..search.outline import outline_of
from ..search.selection import run_located
from ..service.call import Call
from ..system.paths import native, working_directory
from ..validation import convert
from .tool import Json, Params, Tool
from .workspace_tool import PagedTool, WorkspaceTool

_CASE_SENSITIVE = {"ignore_case": False, "smart_case": False}

_BY_PLATFORM = Meta(description="Default is true on Windows and macOS")
_TWO_NAMES = re.compile(r"(\*|\.\w+)[,|][^.*]*[.*]")  # as in a.txt,b.txt; `Smith, J.pdf` is one


class Grep(PagedTool[GrepResult]):
    name = "grep"
    description = (
        "Search file contents, exactly as ripgrep does and with edits seen at once. The answer "
        "also shows the source of the functions that matter most, which often spares a read, "
        "though your edit tool may still require one. "
        "`Line 12:` is a match, `13-` is source around it, and `In name 10-40` names the "
        "definition. Skips ignored, hidden and binary files, but says if the text is only there, "
        "and if anything could not be read."
    )
    options = GrepOptions
    model_switches = ("symbols", "excerpts", "overview")
    streams = True
    usage = "PATTERN [PATH...]"
    summary = "find lines, with ripgrep's syntax and some of its flags"
    flags = (
        Flag("-s --case-sensitive", "Match case (the default)", _CASE_SENSITIVE),
        Flag("-o --only-matching", "Print only the matching parts", {"only_matching": True}),
        Flag("-M --max-columns", "Leave out lines of more than N bytes", "max_columns", "N"),
        Flag("-n --line-number", "Print line numbers (the default)", {"numbers": True}),
        Flag("-N --no-line-number", "Leave out line numbers", {"numbers": False}),
        Flag("-H --with-filename", "Print paths (the default)", {"names": True}),
        Flag("-I --no-filename", "Leave out paths", {"names": False}),
        Flag("--heading", "Group lines by file (the default on a terminal)", {"heading": True}),
        Flag("--no-heading", "Print the path on every line", {"heading": False}),
    )
    examples = (
        "-w -t py load_config src",
        "-C2 -e TODO -e FIXME --changed",
        "-lF 'items[0]' -g '*.ts'",
    )

    def defaults_for_model(self, given: Json) -> Json:
        return super().defaults_for_model(given) | {"short_page": "limit" not in given}

    def model_text(self, result: GrepResult, options: GrepOptions, max_bytes: int) -> str:
        footer = cursor_note(result)
        return render_grep(result, mode=options.mode, footer=footer, max_bytes=max_bytes)

    def terminal_text(self, result: GrepResult, printer: Printer) -> Iterable[str]:
        return printer.grep_rows(result)


class Glob(PagedTool[GlobResult]):
    name = "glob"
    description = (
        "List files by glob, hidden and ignored ones included, those in use first. A pattern "
        "with / is anchored at the project directory, not at path."
    )
    options = GlobOptions
    offered_with = "glob"
    streams = True
    usage = "PATTERN [PATH]"
    summary = "list files, hidden and ignored ones included"
    examples = ("'*.test.ts'", "'src/**/*.{c,h}' --order newest --limit 10")

    def operands(self, words: list[str], flags: Json, cwd: str) -> Json | None:
        # An unquoted pattern that fits two files arrives as a pattern and a path.
        names = {os.path.join(cwd, native(word)) for word in words}
        if words[2:] or (len(names) > 1 and all(map(os.path.isfile, names))):
            raise UsageError(
                f"usage: surefind glob [FLAGS] {self.usage}; PATH is a directory. "
                "Quote the pattern, or the shell expands it"
            )
        return super().operands(words, flags, cwd)

    def model_text(self, result: GlobResult, options: GlobOptions, max_bytes: int) -> str:
        return render_glob(result, footer=cursor_note(result), with_total=True)

    def terminal_text(self, result: GlobResult, printer: Printer) -> Iterable[str]:
        return (printer.path_row(path, result.git_status.get(path)) for path in result.paths)


class SearchFiles(PagedTool[SearchResult]):
    name = "search_files"
    method = "search"
    description = (
        "Find a project file from a rough idea of its name. Forgives typos; best match first."
    )
    options = SearchOptions
    offered_with = None
    usage = "QUERY..."
    summary = "find a file from a rough idea of its name"
    examples = ("tcp_inptu", "sched fair --limit 5", "--kind dirs fixtures")

    def operands(self, words: list[str], flags: Json, cwd: str) -> Json | None:
        paths = list(filter(None, flags.get("path", [])[-1:]))
        return {"query": " ".join(words), "path": paths} if words else None

    def model_text(self, result: SearchResult, options: SearchOptions, max_bytes: int) -> str:
        return render_search(result, footer=cursor_note(result))

    def terminal_text(self, result: SearchResult, printer: Printer) -> Iterable[str]:
        return (printer.path_row(hit.path, hit.git_status, hit_suffix(hit)) for hit in result.hits)


class DefinitionTool(WorkspaceTool[DefinitionOptions, DefinitionResult]):
    name = "definition"
    description = (
        "Read functions, classes, types or constants by name, several at once, or by path:line "
        "from a stack trace. Gives the source with its comment, the constants and small helpers "
        "that it uses, and its uses."
    )
    options = DefinitionOptions
    model_switches = ("related",)
    usage = "NAME [PATH...]"
    summary = "print the source that defines a name"
    examples = ("load_config", "Model.save src --limit 1", "'load|save|src/app.py:120' --answer")
    terminal_text = staticmethod(definition_rows)

    def run(self, context: SearchContext, options: DefinitionOptions) -> DefinitionResult:
        return run_located(answer_definition, context, options)

    def model_text(
        self, result: DefinitionResult, options: DefinitionOptions, max_bytes: int
    ) -> str:
        return render_definitions(result, max_bytes)


class OutlineTool(WorkspaceTool[OutlineOptions, OutlineResult]):
    name = "outline"
    description = (
        "List a file's definitions with their line ranges, or a folder's subfolders, languages "
        "and main files."
    )
    options = OutlineOptions
    usage = "PATH"
    summary = "list a file's definitions, or a folder's contents"
    examples = ("src/a.py", "src")

    def operands(self, words: list[str], flags: Json, cwd: str) -> Json | None:
        return {"path": words} if len(words) == 1 else None

    def run(self, context: SearchContext, options: OutlineOptions) -> OutlineResult:
        return replace(outline_of(context, options), path=options.path[0])

    def model_text(self, result: OutlineResult, options: OutlineOptions, max_bytes: int) -> str:
        return render_outline(result, max_bytes)

    def terminal_text(self, result: OutlineResult, printer: Printer) -> Iterable[str]:
        return (f"{escape(row)}\n" for row in outline_rows(result))


class SearchCode(WorkspaceTool[CodeOptions, CodeResult]):
    name = "search_code"
    description = (
        "Find code by what it does, when you do not know its name: give a few words, a question "
        "or a bug report. Gives the best functions and classes, with source. It matches words, "
        "not synonyms."
    )
    options = CodeOptions
    usage = "WORDS [PATH...]"
    summary = "find code from a few words, a question or a bug report"
    examples = ("'retry a failed upload'", "'parse cookie header' src --skip-tests --limit 3")
    terminal_text = staticmethod(code_rows)

    def run(self, context: SearchContext, options: CodeOptions) -> CodeResult:
        return run_located(answer_code, context, options)

    def model_text(self, result: CodeResult, options: CodeOptions, max_bytes: int) -> str:
        return render_code(result)


class _FindArguments(msgspec.Struct, rename="camel", forbid_unknown_fields=True):
    root: Annotated[str, Meta(description="Directory to search under")]
    pattern: Annotated[str, Meta(description="A bare name, with * and ? as wildcards")]
    max_results: Annotated[int, Meta(description="1 to 1000")] | UnsetType = UNSET
    time_budget_ms: Annotated[int, Meta(description="1000 to 600000")] | UnsetType = UNSET
    max_depth: Annotated[int, Meta(description="Levels below root, 1 to 256")] | UnsetType = UNSET
    include_dirs: Annotated[bool, Meta(description="Match directories too")] | UnsetType = UNSET
    case_insensitive: Annotated[bool, _BY_PLATFORM] | UnsetType = UNSET
    cwd: Annotated[str, Meta(description="Where a relative root starts")] | UnsetType = UNSET


class _FindParams(Params, kw_only=True):
    arguments: Json


class FindFile(Tool):
    """It needs no workspace, and its command runs by itself."""

    name = "find_file"
    description = (
        "Find a file by name under a wide root, such as the home directory or a drive. Goes on "
        "past unreadable folders. The closing VERDICT says whether absence is proved. Inside the "
        "project, use glob."
    )
    arguments = _FindArguments
    offered_with = "glob"
    usage = "ROOT PATTERN"
    summary = "find a name under a wide root, past unreadable folders"

    def serve(self, call: Call, params: Json) -> object:
        from ..findfile.search import find_file_from_json
        from ..findfile.text import render_find

        query = convert(params, _FindParams)
        arguments = query.arguments
        if (root := arguments.get("root")) and isinstance(root, str):
            call.report_access(query.cwd, [os.path.expanduser(root)])
            arguments["root"] = os.path.join(working_directory(query.cwd), os.path.expanduser(root))
        result = find_file_from_json(arguments, call.settings.find_file, call.cancel)
        if not query.wants_text:
            return result.to_dict()
        max_bytes = query.max_bytes(call.settings)
        return result.to_dict() | {"text": cut(render_find(result, max_bytes=max_bytes), max_bytes)}

    def _as_params(self, arguments: Json, given: Json, dialect: Dialect) -> Json:
        if _TWO_NAMES.search(arguments["pattern"]):
            raise UsageError("pattern is one name: call once for each, or write ? for a comma")
        return {"arguments": arguments}
