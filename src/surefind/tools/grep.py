"""grep: the lines that match a pattern."""

from collections.abc import Iterable
from types import MappingProxyType

from ..options import GrepOptions
from ..options.flags import Flag
from ..output.layout import cursor_note
from ..output.model import render_grep
from ..output.terminal import Printer
from ..results import GrepResult
from .tool import Json
from .workspace_tool import PagedTool

_CASE_SENSITIVE = {"ignore_case": False, "smart_case": False}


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
    model_defaults = MappingProxyType({"symbols": True, "excerpts": True, "overview": True})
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


TOOL = Grep()
