"""outline: what a file defines, or what a folder holds."""

from collections.abc import Iterable

from msgspec.structs import asdict

from ..options import OutlineOptions
from ..output.outline import outline_rows, render_outline
from ..output.terminal import Printer, escape
from ..results import OutlineResult
from .tool import Json
from .workspace_tool import Caller, WorkspaceTool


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

    def run(self, caller: Caller, options: OutlineOptions) -> OutlineResult:
        result = caller.workspace.outline(**asdict(options), cwd=caller.cwd, cancel=caller.cancel)
        result.path = options.path[0]
        return result

    def model_text(self, result: OutlineResult, options: OutlineOptions, max_bytes: int) -> str:
        return render_outline(result, max_bytes)

    def terminal_text(self, result: OutlineResult, printer: Printer) -> Iterable[str]:
        return (f"{escape(row)}\n" for row in outline_rows(result))


TOOL = OutlineTool()
