"""search_code: code from a description of it, before its names are known."""

from collections.abc import Iterable

from msgspec.structs import asdict

from ..options import CodeOptions
from ..output.code import code_rows, render_code
from ..output.terminal import Printer
from ..results import CodeResult
from .workspace_tool import Caller, WorkspaceTool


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

    def run(self, caller: Caller, options: CodeOptions) -> CodeResult:
        return caller.workspace.search_code(**asdict(options), cwd=caller.cwd, cancel=caller.cancel)

    def model_text(self, result: CodeResult, options: CodeOptions, max_bytes: int) -> str:
        return render_code(result)

    def terminal_text(self, result: CodeResult, printer: Printer) -> Iterable[str]:
        return code_rows(result, printer)


TOOL = SearchCode()
