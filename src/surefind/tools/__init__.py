"""The one list of tools. The protocol, the command, MCP and dsh all derive theirs from it."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .tool import Tool

# Each tool's command, and its class in the catalog. That loads only in `load`, since a command
# that just talks to the service must start quickly.
COMMANDS = {
    "grep": "Grep",
    "glob": "Glob",
    "search": "SearchFiles",
    "find": "FindFile",
    "def": "DefinitionTool",
    "outline": "OutlineTool",
    "code": "SearchCode",
}


def load() -> "dict[str, Tool]":
    """Every tool, by its command."""
    from . import catalog

    return {command: getattr(catalog, name)() for command, name in COMMANDS.items()}
