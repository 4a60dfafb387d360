"""Full pages outside C: `python -m bench.symbols.pages DIRECTORY`, which `fetch.sh` filled."""

import sys
from functools import partial
from pathlib import Path
from statistics import median
from unittest.mock import patch

from surefind import Config, Workspace
from surefind.search import grep_page

from ..measuring import in_new_process, timed

PAGE = 250
# A folder, a glob, and patterns whose pages are spread over few or many files.
SEARCHES = {
    "Python": ("code/python", "*.py", "raise.TypeError isinstance __all__ NotImplemented"),
    "TypeScript": ("code", "*.ts", "subscribe undefined Promise export.function"),
    "JavaScript": ("code/eslint", "*.js", r"context\.report messageId getSourceCode|sourceCode"),
    "Go": ("code/go", "*.go", r"errors\.New sync\.Mutex panic\( context\.Context"),
    "Java": ("code/jdk", "*.java", r"hashCode\( serialVersionUID requireNonNull synchronized"),
    "C++": ("code/googletest", "*.{cc,h}", "std::string namespace nullptr #include"),
}


def _measure(directory: Path) -> dict[str, float]:
    figures = {}
    for language, (folder, glob, patterns) in SEARCHES.items():
        # Without an index nothing is parsed ahead.
        with Workspace(directory / folder, Config(enabled=False)) as workspace:
            rounds = [_added_ms(workspace, pattern, glob) for pattern in patterns.split()]
        first, repeated = zip(*rounds, strict=True)
        figures[f"{language}: added to a first page, median ms"] = median(first)
        figures[f"{language}: added to a first page, at most ms"] = max(first)
        figures[f"{language}: added to a repeated page, at most ms"] = max(repeated)
    return figures


def _added_ms(workspace: Workspace, pattern: str, glob: str) -> tuple[float, float]:
    times = []
    for symbols in (False, False, True, True):
        search = partial(workspace.grep, pattern, include=glob, limit=PAGE, symbols=symbols)
        with patch.object(grep_page, "_PAGE_BYTES", 1 << 30):  # so that the whole cost shows
            taken, result = timed(search)
        times.append(taken)
        assert result.matches
        assert not any("parses only" in warning for warning in result.warnings)
    return times[2] - times[1], times[3] - times[1]


def measure(directory: Path) -> dict[str, float]:
    return in_new_process(_measure, directory)


if __name__ == "__main__":
    for label, value in measure(Path(sys.argv[1])).items():
        print(f"{label}: {value:.1f}")
