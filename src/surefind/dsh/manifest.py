"""The plugin's `tools.json`, from which it offers the tools before Python has started.

Run this module to write the copy that the bundle ships.
"""

import json
from pathlib import Path

from .. import tools
from ..tools.tool import Json, Tool

# What grep takes beside the built-in's parameters.
GREP_ADDITIONS = ("context", "ignoreCase", "exclude", "skipTests")

_NOTES = "A closing note says if anything could not be read, or hints at why nothing matched."
_INCOMPLETE = {
    "incomplete": {
        "type": "string",
        "description": "Present only when there may be more results; says why.",
    }
}
_SHADOWS: Json = {
    "grep": {
        "parameters": ["pattern", "path", "include"],
        "description": "The answer also shows the source of the functions that matter most, so a "
        "read is seldom needed. `Line 12:` is a match, `13-` is source around it, and `In name "
        "10-40` names the definition. Past the cap it gives an overview with the most relevant "
        f"matches. {_NOTES}",
    },
    "glob": {
        "parameters": ["pattern", "path"],
        "description": f"[modified] and the like after a path give its git status. {_NOTES}",
    },
}


def offered_tools() -> dict[str, Tool]:
    """Those that dsh gains. Its grep and glob only stand in for the built-in ones."""
    every = tools.load().values()
    return {tool.name: tool for tool in every if tool.offered_with and tool.name not in _SHADOWS}


def manifest() -> bytes:
    grep = _parameters(tools.load()["grep"])["properties"]
    additions = {"grep": {key: grep[key] for key in GREP_ADDITIONS}, "glob": {}}
    shadows = {
        name: shadow | {"additions": additions[name], "value": _INCOMPLETE}
        for name, shadow in _SHADOWS.items()
    }
    offered = {
        name: {
            "description": tool.description,
            "parameters": _parameters(tool),
            "offeredWith": tool.offered_with,
        }
        for name, tool in offered_tools().items()
    }
    return json.dumps({"shadows": shadows, "tools": offered}, indent=2).encode() + b"\n"


def _parameters(tool: Tool) -> Json:
    """dsh's schemas have no bounds, and the session gives the working directory."""
    schema = tool.schema()
    properties = {
        name: {key: field[key] for key in ("type", "enum", "description") if key in field}
        for name, field in schema["properties"].items()
        if name != "cwd"
    }
    return {"type": "object", "properties": properties, "required": schema["required"]}


if __name__ == "__main__":
    Path(__file__).with_name("plugin").joinpath("tools.json").write_bytes(manifest())
