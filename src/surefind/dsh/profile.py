"""What goes into a dsh profile."""

from pathlib import Path

from .manifest import manifest

PLUGIN = Path(__file__).with_name("plugin")


def plugin_files() -> dict[str, bytes]:
    files = {file.name: file.read_bytes() for file in sorted(PLUGIN.iterdir()) if file.is_file()}
    return files | {"tools.json": manifest()}
