"""What codegraph's index says of the same functions, after `codegraph init` in a copy."""

import sqlite3
from pathlib import Path

from .truth import Place

_EDGES = """
SELECT caller.file_path, edges.line FROM edges
JOIN nodes AS caller ON caller.id = edges.source JOIN nodes AS called ON called.id = edges.target
WHERE edges.kind IN ('calls', 'references') AND edges.line AND called.file_path = :path
  AND (called.qualified_name = :name OR called.qualified_name LIKE '%::' || :name)
  AND edges.provenance IS NOT 'heuristic'
"""
_LONGEST_CHAIN = 30  # lines


def codegraph_uses(root: Path, path: str, name: str) -> dict[Place, str]:
    """It gives the line where a chain of calls starts, so the next with the name is taken."""
    database = sqlite3.connect(root / ".codegraph/codegraph.db")
    uses, bare = {}, name.rpartition(".")[2]
    for file, first in database.execute(_EDGES, {"path": path, "name": name.replace(".", "::")}):
        lines = (root / file).read_text("utf-8").split("\n")[first - 1 :][:_LONGEST_CHAIN]
        uses[file, next((n for n, line in enumerate(lines, first) if bare in line), first)] = (
            "certain"
        )
    return uses
