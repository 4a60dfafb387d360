"""The real dsh, with or without the plugin, making one turn's calls at a time."""

import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).parents[2] / "tests"))
from support.dsh import Call, Dsh, call, installed_home

ARMS = ("builtin", "plugin")


@contextmanager
def started(arm: str, home: Path) -> Iterator[Dsh]:
    with tempfile.TemporaryDirectory() as scratch:
        state = installed_home(Path(scratch)) if arm == "plugin" else Path(scratch)
        with Dsh(state, home) as dsh:
            yield dsh


def turn(dsh: Dsh, root: Path, calls: list[dict[str, Any]], session: Any = None) -> list[str]:
    """The text of each call's result. Only a `session` remembers what earlier turns read."""
    made = [Call(each["tool"], each["arguments"]) for each in calls]
    dsh.run(call("working_directory", cd=str(root)), made, session=session)
    return [each.text for each in made]
