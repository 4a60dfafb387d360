"""How many lines are withheld as secrets, and how many of those wrongly.

One sample is the source that answers add to the first calls in answers/. The other is every line
of the checkouts' files in a language that surefind knows. A withheld line counts as wrong unless
secrets.tsv lists it as right: it gives a literal password, token or key, if only a test's.
"""

import argparse
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from unittest.mock import patch

from surefind import Config, SurefindError, Workspace, tools
from surefind.access.secrets import secret_lines
from surefind.answer.plan import Place, Plan
from surefind.results import Excerpt
from surefind.symbols.languages import language_of
from surefind.tools.workspace_tool import WorkspaceTool

from .answers.questions import GROUPS, HALVES, Question, load

Line = tuple[str, int]  # a path from the checkouts' folder, and a line's number

LABELS = Path(__file__).with_suffix(".tsv")
LABELLED = 100  # of a sample's withheld lines, drawn by a hash so that most stay drawn


def added_lines(workspace: Workspace, questions: list[Question]) -> tuple[int, list[Line]]:
    """How many lines the planner chose, and those of them that it withheld."""
    count, withheld, excerpts = 0, [], Plan.excerpts

    def watched(plan: Plan, place: Place) -> list[Excerpt]:
        nonlocal count
        shown = excerpts(plan, place)
        with patch("surefind.symbols.document.secret_lines", return_value=set()):
            chosen = _numbers(excerpts(plan, place))
        count += len(chosen)
        path = f"{Path(workspace.root).name}/{place.document.path}"
        texts = {line: place.document.line(line) for line in chosen - _numbers(shown)}
        withheld.extend((path, line) for line, text in texts.items() if text.strip())
        return shown

    by_name = {tool.name: tool for tool in tools.load().values()}
    with patch.object(Plan, "excerpts", watched):
        for call in (it for each in questions for arm in each.calls.values() for it in arm):
            if isinstance(tool := by_name.get(call["tool"]), WorkspaceTool):
                with suppress(SurefindError):  # some name a path that does not exist
                    _, options = tool.read_params(tool.params(call["arguments"], workspace.root))
                    tool.answer(workspace.context(options, dialect="mcp"), options, 40_000)
    return count, withheld


def _numbers(excerpts: list[Excerpt]) -> set[int]:
    return {line for it in excerpts for line in range(it.start_line, it.end_line + 1)}


def all_lines(workspace: Workspace) -> tuple[int, list[Line]]:
    count, withheld = 0, []
    for path in sorted(it.path for it in workspace.grep("", mode="files", limit=None).files):
        if language_of(path):
            text = Path(workspace.root, path).read_bytes().decode(errors="replace")
            count += text.count("\n")
            name = f"{Path(workspace.root).name}/{path}"
            withheld += [(name, at + 1) for at in sorted(secret_lines(path, text))]
    return count, withheld


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.secrets", description=__doc__)
    parser.add_argument("home", type=Path, help="holds the checkouts")
    home = parser.parse_args().home.resolve()
    questions = [it for group in GROUPS for half in HALVES for it in load(home, group, half)]
    samples: dict[str, list[tuple[int, list[Line]]]] = {"added lines": [], "all lines": []}
    for root in sorted({question.root for question in questions}):
        with Workspace(root, Config(frecency=False)) as workspace:
            workspace.wait_ready()
            own = [question for question in questions if question.root == root]
            samples["added lines"].append(added_lines(workspace, own))
            samples["all lines"].append(all_lines(workspace))
    labels = dict(row.split("\t") for row in LABELS.read_text("utf-8").splitlines()[1:])
    for name, parts in samples.items():
        count, withheld = sum(it[0] for it in parts), [line for it in parts for line in it[1]]
        drawn = sorted(withheld, key=lambda line: sha256(ascii(line).encode()).digest())[:LABELLED]
        places = [f"{path}:{line}" for path, line in drawn]
        for place, (path, line) in zip(places, drawn, strict=True):
            if place not in labels:
                text = (home / path).read_text("utf-8", "replace").split("\n")[line - 1]
                print(f"{place}\tunlabelled\t{text.strip()[:120]}")
        wrong = sum(labels.get(place) != "right" for place in places)
        rate = 1000 * len(withheld) / count
        print(
            f"{name}: {len(withheld):,} of {count:,} withheld ({rate:.2f} in 1,000); "
            f"{wrong} of {len(drawn)} wrongly ({rate * wrong / max(len(drawn), 1):.2f} in 1,000)"
        )


if __name__ == "__main__":
    main()
