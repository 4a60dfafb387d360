"""What parsing ahead costs for six worktrees of one repository, beside what it costs for one."""

import shutil
import tempfile
from contextlib import ExitStack
from pathlib import Path

import psutil

from surefind import Workspace
from surefind.symbols.store import STORE

from .corpus import commit, git
from .measuring import in_new_process, wait_until_parsed

WORKTREES = 6


def measure(repository: Path) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        shutil.copytree(repository, home / "main", True, shutil.ignore_patterns(".git"))
        commit(home / "main")
        roots = [home / str(number) for number in range(WORKTREES)]
        for root in roots:
            git(home / "main", "worktree", "add", "-q", "--detach", str(root))
        return in_new_process(_warm_up, roots)


def _warm_up(roots: list[Path]) -> dict[str, float]:
    figures, process = {}, psutil.Process()
    with ExitStack() as stack:
        for count, root in enumerate(roots, 1):
            stack.enter_context(Workspace(root)).warm_up()
            wait_until_parsed()
            if count in (1, len(roots)):
                own, label = process.cpu_times(), f"{count} of {len(roots)} worktrees"
                running = sum(sum(child.cpu_times()[:2]) for child in process.children())
                figures |= {
                    f"{label}: the parsers' CPU (s)": sum(own[2:4]) + running,
                    f"{label}: all other CPU, with indexing (s)": sum(own[:2]),
                    f"{label}: outlines and facts (MB)": STORE.size / 2**20,
                }
    return figures
