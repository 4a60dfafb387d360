"""glob: the files whose paths fit a pattern."""

import os
from collections.abc import Iterable

from ..errors import UsageError
from ..options import GlobOptions
from ..output.layout import cursor_note
from ..output.model import render_glob
from ..output.terminal import Printer
from ..results import GlobResult
from ..system.paths import native
from .tool import Json
from .workspace_tool import PagedTool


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


TOOL = Glob()
