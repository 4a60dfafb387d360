"""Makes each question's first calls in dsh, and checks their text for the deciding lines."""

import argparse
import re
from pathlib import Path
from statistics import mean

from .host import ARMS, started, turn
from .questions import GROUPS, HALVES, Question, load


def missing_lines(question: Question, texts: list[str]) -> list[tuple[str, int]]:
    """A line is there if an answer names its file, and has a row with its number and its text.

    For the line that only names a function, a heading with that name and range is as good.
    """
    missing = []
    for path, number in question.lines:
        line = (question.root / path).read_text("utf-8").split("\n")[number - 1].strip()
        row = re.compile(rf"^(Line )?{number}( \[def\])?[:-]\s*{re.escape(line[:200])}", re.M)
        if line and not any(
            path in text and (row.search(text) or _has_heading(text, number, line))
            for text in texts
        ):
            missing.append((path, number))
    return missing


def _has_heading(text: str, number: int, line: str) -> bool:
    return any(
        int(first) <= number <= int(last)
        and re.search(rf"\b(def|func|function)\b.*\b{name}\(|\bconst {name} = (async )?\(", line)
        for name, first, last in re.findall(r"^In (?:\S+\.)?(\w+) (\d+)-(\d+)$", text, re.M)
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.answers", description=__doc__)
    parser.add_argument("home", type=Path, help="holds the checkouts")
    parser.add_argument("--group", choices=GROUPS, default=GROUPS[0])
    parser.add_argument("--half", choices=HALVES, default="held-out")
    parser.add_argument("--arm", choices=ARMS, action="append", help="both by default")
    parser.add_argument("--texts", type=Path, help="a folder in which to save each answer")
    options = parser.parse_args()
    questions = load(options.home.resolve(), options.group, options.half)
    for arm in options.arm or ARMS:
        answered, sizes = 0, []
        with started(arm, options.home.resolve()) as dsh:
            for question in questions:
                texts = turn(dsh, question.root, question.calls[arm])
                missing = missing_lines(question, texts)
                answered += not missing
                sizes.append(sum(len(text.encode()) for text in texts))
                if options.texts:
                    file = options.texts / f"{arm}-{question.id}.txt"
                    file.write_text("\n\n".join(texts), "utf-8")
                    lacks = " ".join(f"{Path(path).name}:{number}" for path, number in missing)
                    print(f"{question.id:14} {sizes[-1]:6} {lacks}")
        print(f"{arm}: {answered} of {len(questions)} answered, {mean(sizes) / 1000:.1f} kB each")


if __name__ == "__main__":
    main()
