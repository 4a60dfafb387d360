"""definition: the source that defines a name."""

from collections.abc import Iterable
from types import MappingProxyType

from msgspec.structs import asdict

from ..options import DefinitionOptions
from ..output.definitions import definition_rows, render_definitions
from ..output.terminal import Printer
from ..results import DefinitionResult
from .workspace_tool import Caller, WorkspaceTool


class DefinitionTool(WorkspaceTool[DefinitionOptions, DefinitionResult]):
    name = "definition"
    description = (
        "Read functions, classes, types or constants by name, several at once, or by path:line "
        "from a stack trace. Gives the source with its comment, the constants and small helpers "
        "that it uses, and its uses."
    )
    options = DefinitionOptions
    model_defaults = MappingProxyType({"related": True})
    usage = "NAME [PATH...]"
    summary = "print the source that defines a name"
    examples = ("load_config", "Model.save src --limit 1", "'load|save|src/app.py:120' --answer")

    def run(self, caller: Caller, options: DefinitionOptions) -> DefinitionResult:
        return caller.workspace.definition(
            **asdict(options), cwd=caller.cwd, cancel=caller.cancel, dialect=caller.dialect
        )

    def model_text(
        self, result: DefinitionResult, options: DefinitionOptions, max_bytes: int
    ) -> str:
        return render_definitions(result, max_bytes)

    def terminal_text(self, result: DefinitionResult, printer: Printer) -> Iterable[str]:
        return definition_rows(result, printer)


TOOL = DefinitionTool()
