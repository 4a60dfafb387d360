"""What the hints that a model gets add to a search that finds nothing."""

from pathlib import Path
from statistics import median

from surefind import Workspace

from .measuring import timed
from .queries import sample_names

NAMES = 40


def measure(tree: Path) -> dict[str, float]:
    added, unfinished = [], 0
    with Workspace(tree) as workspace:
        workspace.wait_ready()

        def search(pattern: str, is_deep: bool) -> tuple[float, int, bool]:
            ms, result = timed(lambda: workspace.grep(pattern, deep_hints=is_deep))
            return ms, result.total, any(hint.kind == "unfinished" for hint in result.hints)

        for name in sample_names(tree, NAMES, seed=5):
            for pattern in (f"{name}_missing", name[:3] + name[4:], rf"static .*{name}\("):
                plain, total, _ = search(pattern, False)
                if not total:
                    deep, _, ran_out = search(pattern, True)
                    added.append(deep - plain)
                    unfinished += ran_out
    return {
        "searches with no match": len(added),
        "added by deep hints, median (ms)": median(added),
        "added by deep hints, at most (ms)": max(added),
        "those whose hints ran out of time": unfinished,
    }
