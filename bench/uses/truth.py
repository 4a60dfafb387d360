"""Running a judge once, and reading what it said.

A judge prints rows with tabs, where an id is `path#Owner.name`:

    file PATH                    it compiled this file
    def ID                       a function or a method
    overrides ID BASE_ID
    ref PATH LINE NAME TARGET    an id, nothing for any other thing, or ? if it could not tell
"""

import os
import random
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

JUDGES = Path(__file__).parent.resolve() / "judges"
# Not the product's own rule, so that a change to that leaves the sample as it is.
_NOT_SAMPLED = re.compile(r"(^|/)_*tests?_*/|\.Tests/|[._](test|spec)[.-]|\.d\.ts#|#(init|main|_)$")

Place = tuple[str, int]


class Truth:
    def __init__(self, home: Path, repository: str, language: str) -> None:
        self.files: set[str] = set()
        self.functions: set[str] = set()
        self.bases: dict[str, set[str]] = defaultdict(set)
        self.uses: dict[str, set[Place]] = defaultdict(set)
        self.unbound: set[tuple[str, int, str]] = set()
        saved = home / f"{repository}.tsv"
        if not saved.exists():
            saved.write_text(_judged(home / repository, language, home / "tools"), "utf-8")
        for row in saved.read_text("utf-8").splitlines():
            match row.split("\t"):
                case "file", path:
                    self.files.add(path)
                case "def", function:
                    self.functions.add(function)
                case "overrides", function, base if base:
                    self.bases[function].add(base)
                case "ref", path, line, name, "?":
                    self.unbound.add((path, int(line), name))
                case "ref", path, line, _, target if target:
                    self.uses[target].add((path, int(line)))

    def sample(self, size: int) -> list[str]:
        functions = sorted(each for each in self.functions if not _NOT_SAMPLED.search(each))
        return random.Random(0).sample(functions, min(size, len(functions)))

    def indirect(self, function: str) -> set[Place]:
        return {use for base in self.bases[function] for use in self.uses[base]}

    def can_judge(self, place: Place, name: str) -> bool:
        return place[0] in self.files and (*place, name) not in self.unbound


def _judged(root: Path, language: str, tools: Path) -> str:
    jars = os.pathsep.join(map(str, tools.glob("jars/*.jar")))
    globs, command = {
        "go": ([], ["go", "run", JUDGES / "uses.go"]),
        "typescript": (["*.ts", "*.tsx"], ["node", JUDGES / "uses.cjs"]),
        "python": (["*.py"], [sys.executable, JUDGES / "uses.py"]),
        "java": (["*.java", ":!*module-info.java"], ["java", JUDGES / "Uses.java", jars]),
        "c#": (["*.cs"], [tools / "dotnet/dotnet", tools / "Uses.dll"]),
    }[language]
    paths = subprocess.check_output(["git", "ls-files", *globs], cwd=root, text=True)
    found_in = {"NODE_PATH": str(tools / "node_modules"), "PYTHONPATH": str(tools / "py")}
    found_in["DOTNET_SYSTEM_GLOBALIZATION_INVARIANT"] = "1"
    return subprocess.check_output(
        command, input=paths, cwd=root, env=os.environ | found_in, text=True
    )
