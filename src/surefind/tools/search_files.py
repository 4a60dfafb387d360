"""search_files: a file, from a rough idea of its name."""

from collections.abc import Iterable

from ..options import SearchOptions
from ..output.layout import cursor_note
from ..output.model import hit_suffix, render_search
from ..output.terminal import Printer
from ..results import SearchResult
from .tool import Json
from .workspace_tool import PagedTool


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


TOOL = SearchFiles()
