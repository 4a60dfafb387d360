"""What goes into a dsh profile: the plugin, and the `tools.json` from which it offers the tools
before Python has started.

Run this module to write the copy of that file which the bundle ships.
"""

import json
from pathlib import Path

from .. import tools
from ..tools.tool import Json, Tool
from .searches import STAND_INS

PLUGIN = Path(__file__).with_name("plugin")

_TOOLS = {tool.name: tool for tool in tools.load().values() if tool.offered_with}
ADDED_TOOLS = {name: tool for name, tool in _TOOLS.items() if name not in STAND_INS}

_NOTES = "A closing note says if anything could not be read, or hints at why nothing matched."
# What follows the built-in's description.
_DESCRIPTIONS = {
    "grep": "The answer also shows the source of the functions that matter most. `Line 12:` is a "
    "match, `13-` is source around it, and `In name 10-40` names the definition. `edit` accepts "
    "lines shown in the text of any search, so a read is seldom needed; `write` still needs one. "
    f"Past the cap it gives an overview with the most relevant matches. {_NOTES}",
    "glob": f"[modified] and the like after a path give its git status. {_NOTES}",
}


def plugin_files() -> dict[str, bytes]:
    files = {file.name: file.read_bytes() for file in sorted(PLUGIN.iterdir()) if file.is_file()}
    return files | {"tools.json": manifest()}


def manifest() -> bytes:
    declared = {
        name: {
            "description": _DESCRIPTIONS.get(name, tool.description),
            "parameters": _parameters(tool),
            "offeredWith": tool.offered_with,
        }
        for name, tool in _TOOLS.items()
    }
    return json.dumps(declared, indent=2).encode() + b"\n"


def _parameters(tool: Tool) -> Json:
    """dsh's schemas have no bounds, and the session gives the working directory."""
    schema = tool.schema()
    names = STAND_INS[tool.name].offered if tool.name in STAND_INS else schema["properties"]
    properties = {
        name: {key: field[key] for key in ("type", "enum", "description") if key in field}
        for name, field in schema["properties"].items()
        if name in names and name != "cwd"
    }
    return {"type": "object", "properties": properties, "required": schema["required"]}


if __name__ == "__main__":
    Path(__file__).with_name("plugin").joinpath("tools.json").write_bytes(manifest())
