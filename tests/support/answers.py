"""A tool's answer to a model, without a service."""

from surefind import CancelToken, tools
from surefind.tools.workspace_tool import Caller

TOOLS = {tool.name: tool for tool in tools.load().values()}


def ask(workspace, name, /, max_bytes=40_000, **arguments):
    """The result and its text."""
    tool = TOOLS[name]
    _, options = tool.read_params(tool.params(arguments, workspace.root))
    caller = Caller(workspace, workspace.root, CancelToken(), "mcp", str)
    result, text = tool.answer(caller, options, max_bytes)
    assert len(text.encode()) <= max_bytes
    return result, text
