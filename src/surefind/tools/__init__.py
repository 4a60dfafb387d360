"""The one list of tools. The protocol, the command, MCP and dsh all derive theirs from it."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .tool import Tool

# Each tool's command, and the module whose `TOOL` declares it. The modules load only in `load`,
# since a command that just talks to the service must start quickly.
COMMANDS = {
    "grep": "grep",
    "glob": "glob",
    "search": "search_files",
    "find": "find_file",
    "def": "definition",
    "outline": "outline",
    "code": "search_code",
}


def load() -> "dict[str, Tool]":
    """Every tool, by its command."""
    from importlib import import_module

    return {name: import_module(f"{__name__}.{module}").TOOL for name, module in COMMANDS.items()}
