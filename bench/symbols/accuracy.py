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

from surefind.results import Match
from surefind.symbols.document import Document
from surefind.symbols.marking import mark_definitions
from surefind.symbols.outline import Entry, Role
from surefind.symbols.worker.syntax import parse

from .oracles import CTAGS_KINDS, Tag, ctags, own_parser

# A label, the language, its folders, and its suffixes.
CORPORA = {
    "C": ("C", "linux", ".c"),
    "C headers": ("C", "linux", ".h"),
    "C++": ("C++", "googletest", ".cc .h"),
    "C#": ("C#", "pythonnet", ".cs"),
    "CSS": ("CSS", "bootstrap docsify go", ".css"),
    "Dart": ("Dart", "dart", ".dart"),
    "Elixir": ("Elixir", "plug", ".ex .exs"),
    "Flow": ("Flow", "react-native/Libraries", ".js"),
    "Go": ("Go", "go", ".go"),
    "HCL": ("HCL", "terraform-aws-eks", ".tf"),
    "Java": ("Java", "jdk", ".java"),
    "JavaScript": ("JavaScript", "npm eslint", ".js"),
    "Kotlin": ("Kotlin", "okhttp", ".kt"),
    "Lua": ("Lua", "debian-more", ".lua"),
    "Markdown": ("Markdown", "npm crates", ".md"),
    "Objective-C": ("ObjectiveC", "react-native/React", ".m"),
    "PHP": ("PHP", "debian", ".php"),
    "Python": ("Python", "python", ".py"),
    "Ruby": ("Ruby", "debian", ".rb"),
    "Rust": ("Rust", "crates", ".rs"),
    "Scala": ("Scala", "scala", ".scala"),
    "SCSS": ("CSS", "bootstrap", ".scss"),
    "SQL": ("SQL", "debian-more", ".sql"),
    "Shell": ("Sh", "linux", ".sh"),
    "Swift": ("Swift", "expo-ios", ".swift"),
    "TypeScript": ("TypeScript", "rxjs@* query-core@* server@* mobx@*", ".ts"),
}
FILES_PER_LANGUAGE = 200
MAX_FILE_BYTES = 200_000  # larger files are mostly generated, and would swamp the rest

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


def judged_lines(path: str) -> tuple[list[Match], list[Entry]]:
    """Every line, with the line rules' marks, and the parser's entries."""
    text = Path(path).read_bytes().removeprefix(b"\xef\xbb\xbf")
    lines = text.split(b"\n")
    matches = [
        Match(path, number, line.removesuffix(b"\r").decode(errors="replace"))
        for number, line in enumerate(lines, 1)
    ]
    mark_definitions(
        Document(path, path), matches, [0, *accumulate(len(line) + 1 for line in lines[:-1])]
    )
    # No judge knows which calls are tests or callbacks, so the symbols around those are judged.
    outlined = (entry for entry in parse(path, text).entries if entry.is_outlined)
    return matches, [entry for entry in outlined if entry.kind not in ("test", "callback")]


def enclosing(matches: list[Match], entries: list[Entry], tags: list[Tag]) -> Iterator[Outcome]:
    innermost, ours = {}, {}
    for tag in sorted(tags, key=lambda tag: (tag.start, -tag.end)):
        innermost.update(dict.fromkeys(range(tag.start, max(tag.name_line, tag.end) + 1), tag))
    for entry in entries:
        ours.update(dict.fromkeys(range(entry.start_line, entry.end_line + 1), entry))
    for match in matches:
        tag, symbol = innermost.get(match.line_number), ours.get(match.line_number)
        if match.line.strip():
            # ctags names `TEST(suite, name) {` after the macro, and writes `operator ==`.
            names = [symbol.name, symbol.qualified_name.partition("(")[0]] if symbol else [""]
            expected = tag.name.replace(" ", "") if tag else ""
            is_right = expected in (name.replace(" ", "") for name in names)
            yield "enclosing symbol", is_right, match, f"{names[0]} for {expected}"


def marks(name: str, matches: list[Match], made: set[int], expected: set[int]) -> Iterator[Outcome]:
    for match in matches:
        if match.line_number in made:
            yield f"{name} precision", match.line_number in expected, match, ""
        if match.line_number in expected:
            yield f"{name} recall", match.line_number in made, match, ""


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
        lines, entries = judged_lines(path)
        defining = [entry for entry in entries if entry.role <= Role.OVERLOAD]
        parsed = {entry.name_line for entry in defining}
        parsed |= {entry.start_line for entry in defining if entry.kind == "typedef"}
        ruled = {match.line_number for match in lines if match.is_definition}
        yield from marks("line rules against the parse,", lines, ruled, parsed)
        for judge, tags in judges.items():
            named = [tag for tag in tags[path] if tag.name]
            unread = {n for t in tags[path] if not t.name for n in range(t.start, t.end + 1)}
            read = [match for match in lines if match.line_number not in unread]
            judged = lines if language == "Rust" else read
            if judge == "its parser" or language in ("C", "C++"):  # ctags knows their ends
                yield from enclosing(judged, entries, named)
            if judge == "its parser" and language == "Rust":
                for name, *rest in enclosing(read, entries, named):
                    yield f"{name} outside macros", *rest
            expected = {tag.name_line for tag in tags[path] if tag.is_marked}
            yield from marks(f"the parse against {judge},", judged, parsed, expected)
            yield from marks(f"line rules against {judge},", judged, ruled, expected)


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
