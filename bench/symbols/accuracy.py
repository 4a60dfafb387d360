"""Accuracy of symbols and marks: `python -m bench.symbols.accuracy DIRECTORY LINUX`.

DIRECTORY is the one that `fetch.sh` filled. Every line of a sample of each language's files is
judged as if it had matched. A hash of the path splits the files in two. Work on the rules with
`--errors`, which shows only the first half; the figures come from the second.
"""

import argparse
import os
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from unittest.mock import patch

from surefind.annotator import Annotator, PageFile
from surefind.cancel import Budget, CancelToken
from surefind.results import Match
from surefind.symbols import DefinitionMarks, Symbols, outlines

from .oracles import CTAGS_KINDS, Tag, ctags, own_parser

# A label, the language, its folders, and its suffixes.
CORPORA = {
    "C": ("C", "linux", ".c"),
    "C headers": ("C", "linux", ".h"),
    "C++": ("C++", "googletest", ".cc .h"),
    "C#": ("C#", "pythonnet", ".cs"),
    "Go": ("Go", "go", ".go"),
    "Java": ("Java", "jdk", ".java"),
    "JavaScript": ("JavaScript", "npm eslint", ".js"),
    "Kotlin": ("Kotlin", "okhttp", ".kt"),
    "PHP": ("PHP", "debian", ".php"),
    "Python": ("Python", "python", ".py"),
    "Ruby": ("Ruby", "debian", ".rb"),
    "Rust": ("Rust", "crates", ".rs"),
    "Shell": ("Sh", "linux", ".sh"),
    "Swift": ("Swift", "expo-ios", ".swift"),
    "TypeScript": ("TypeScript", "rxjs@* query-core@* server@* mobx@*", ".ts"),
}
FILES_PER_LANGUAGE = 200
MAX_FILE_BYTES = 200_000  # larger files are mostly generated, and would swamp the rest
UNLIMITED = Budget(None, CancelToken())

Outcome = tuple[str, bool, Match, str]  # a figure's name, whether the line agrees, and how not


def sample(label: str, directory: Path, linux: Path, *, held_out: bool) -> list[str]:
    _, folders, suffixes = CORPORA[label]
    trees = [tree for name in folders.split() for tree in (directory / "code").glob(name)]
    found = []
    for tree in trees or [linux]:
        for folder, _, names in os.walk(tree):
            for name in names:
                path = os.path.join(folder, name)
                key = zlib.crc32(os.fsencode(path[len(str(tree)) :]))
                if name.endswith(tuple(suffixes.split())) and key % 2 == held_out:
                    found.append((key, path))
    paths = [path for _, path in sorted(found)[:FILES_PER_LANGUAGE] if not os.path.islink(path)]
    return [path for path in paths if os.path.getsize(path) <= MAX_FILE_BYTES]


def judged(path: str, annotator: Annotator) -> list[Match]:
    lines = Path(path).read_bytes().removeprefix(b"\xef\xbb\xbf").split(b"\n")
    matches = [
        Match(path, number, line.removesuffix(b"\r").decode(errors="replace"))
        for number, line in enumerate(lines, 1)
    ]
    offsets = [0, *accumulate(len(line) + 1 for line in lines[:-1])]
    with patch.object(outlines, "_PAGE_SECONDS", 60):  # no page has every line of a file
        annotator.annotate([PageFile(path, matches, offsets)], UNLIMITED)
    return matches


def enclosing(matches: list[Match], tags: list[Tag]) -> Iterator[Outcome]:
    innermost = {}
    for tag in sorted(tags, key=lambda tag: (tag.start, -tag.end)):
        innermost.update(dict.fromkeys(range(tag.start, max(tag.name_line, tag.end) + 1), tag))
    for match in matches:
        tag, symbol = innermost.get(match.line_number), match.symbol
        if match.line.strip():
            # ctags names `TEST(suite, name) {` after the macro, and spells `operator ==`.
            names = [symbol.name, symbol.qualified_name.partition("(")[0]] if symbol else [""]
            expected = tag.name.replace(" ", "") if tag else ""
            is_right = expected in (name.replace(" ", "") for name in names)
            yield "enclosing symbol", is_right, match, f"{names[0]} for {expected}"


def marks(name: str, matches: list[Match], expected: set[int]) -> Iterator[Outcome]:
    for match in matches:
        if match.is_definition:
            yield f"{name} precision", match.line_number in expected, match, ""
        if match.line_number in expected:
            yield f"{name} recall", match.is_definition, match, ""


def by_path(tags: list[Tag]) -> dict[str, list[Tag]]:
    grouped = defaultdict(list)
    for tag in tags:
        grouped[tag.path].append(tag)
    return grouped


def judged_definitions(
    label: str, directory: Path, linux: Path
) -> dict[str, list[tuple[str, int]]]:
    """The name and line of each definition that the best judge finds, by file."""
    language, tools = CORPORA[label][0], directory / "tools"
    paths = sample(label, directory, linux, held_out=True)
    tags = own_parser(language, paths, tools)
    if tags is None:
        tags = ctags(language, paths, tools) if language in CTAGS_KINDS else []
    return {
        path: [(tag.name, tag.name_line) for tag in found if tag.is_marked]
        for path, found in by_path(tags).items()
    }


def outcomes(label: str, paths: list[str], tools: Path) -> Iterator[Outcome]:
    language = CORPORA[label][0]
    judges = {}
    if (tags := own_parser(language, paths, tools)) is not None:
        judges["its parser"] = by_path(tags)
    if language in CTAGS_KINDS:
        judges["ctags"] = by_path(ctags(language, paths, tools))
    for path in paths:
        parsed, ruled = judged(path, Symbols()), judged(path, DefinitionMarks())
        parser_marks = {match.line_number for match in parsed if match.is_definition}
        yield from marks("line rules against tree-sitter,", ruled, parser_marks)
        for judge, tags in judges.items():
            named = [tag for tag in tags[path] if tag.name]
            if judge == "its parser" or language in ("C", "C++"):  # ctags knows their ends
                yield from enclosing(parsed, named)
            if judge == "its parser" and language == "Rust":
                unread = {n for t in tags[path] if not t.name for n in range(t.start, t.end + 1)}
                read = [match for match in parsed if match.line_number not in unread]
                for name, *rest in enclosing(read, named):
                    yield f"{name} outside macros", *rest
            expected = {tag.name_line for tag in tags[path] if tag.is_marked}
            yield from marks(f"tree-sitter against {judge},", parsed, expected)
            yield from marks(f"line rules against {judge},", ruled, expected)


def measure(
    directory: Path, linux: Path, labels: tuple[str, ...] = (*CORPORA,)
) -> dict[str, float]:
    figures = {}
    for label in labels:
        paths = sample(label, directory, linux, held_out=True)
        counts = Counter(outcome[:2] for outcome in outcomes(label, paths, directory / "tools"))
        for name in sorted({name for name, _ in counts}):
            total = counts[name, True] + counts[name, False]
            figures[f"{label}: {name} (of {total:,} lines)"] = counts[name, True] / total
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("linux", type=Path)
    parser.add_argument("--only", nargs="+", choices=CORPORA, default=[*CORPORA])
    parser.add_argument("--errors", action="store_true", help="list the disagreements")
    args = parser.parse_args()
    directory = args.directory.resolve()
    if not args.errors:
        for label, value in measure(directory, args.linux, args.only).items():
            print(f"{label}: {value:.4f}")
        return
    for label in args.only:
        paths = sample(label, directory, args.linux, held_out=False)
        for name, agrees, match, how in outcomes(label, paths, directory / "tools"):
            if not agrees:
                print(
                    label,
                    name,
                    how,
                    f"{match.path}:{match.line_number}",
                    match.line[:120],
                    sep="\t",
                )


if __name__ == "__main__":
    main()
