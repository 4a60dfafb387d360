"""What other parsers say is defined in a file.

The programs in `parsers/` read paths, one to a line, and print the fields of `Tag` with tabs.
"""

import ast
import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

PARSERS = Path(__file__).parent / "parsers"

C_MARKED = "function macro struct union enum typedef class alias"
# The kinds of ctags tag that are marked, and those that are only symbols.
CTAGS_KINDS = {
    "C": (C_MARKED, "variable"),
    "C++": (C_MARKED, "variable"),
    "C#": ("class struct interface enum method", ""),
    "JavaScript": ("function generator class method getter setter", ""),
    "TypeScript": ("function generator class method interface enum alias namespace", ""),
    "Kotlin": ("class interface object typealias method", ""),
    "ObjectiveC": ("interface implementation protocol method class function", ""),
    "PHP": ("class interface trait function", ""),
    "Ruby": ("class module method singletonMethod", "constant"),
    "Rust": ("function method struct enum interface typedef macro module", ""),
    "Sh": ("function", ""),
}
# PostgreSQL's statements that define a symbol, and the field with its name.
SQL_NAMES = {
    "CreateStmt": "relation",
    "ViewStmt": "view",
    "IndexStmt": "idxname",
    "CreateTrigStmt": "trigname",
    "CreateSeqStmt": "sequence",
    "CreateFunctionStmt": "funcname",
    "CreateEnumStmt": "typeName",
    "CompositeTypeStmt": "typevar",
    "CreateDomainStmt": "domainname",
    "DefineStmt": "defnames",
}
SQL_DEFINED = ("OBJECT_TYPE", "OBJECT_AGGREGATE")
ANONYMOUS = re.compile(r"<lambda>|[Aa]nonymous(Function|Class)|__anon")
BRACKETS = re.compile(r"\([^()]*\)|\[[^][]*\]")


class Tag(NamedTuple):
    path: str
    name: str  # empty for lines that the parser cannot judge
    start: int
    end: int  # 0 if it is not known
    name_line: int
    is_marked: bool  # a function with a body, a type or a macro


def _run(command: list[str | Path], paths: list[str]) -> list[str]:
    environment = {**os.environ, "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"}
    given = "\n".join(paths).encode()
    done = subprocess.run(command, input=given, stdout=subprocess.PIPE, check=True, env=environment)
    return done.stdout.decode(errors="replace").split("\n")[:-1]


def own_parser(language: str, paths: list[str], tools: Path) -> list[Tag] | None:
    if language == "Python":
        return [tag for path in paths for tag in _python(path)]
    if language == "SQL":
        sys.path.append(str(tools / "python"))
        return [tag for path in paths for tag in _postgresql(path)]
    node = ["node", PARSERS / "outline.js", tools / "typescript"]
    others = ["node", PARSERS / "outline-others.js", tools / "js/node_modules", language]
    java = Path(os.environ.get("JAVA_HOME", "/usr"), "bin/java")
    command = {
        **dict.fromkeys(("CSS", "Flow", "Lua", "Markdown"), others),
        "Elixir": ["micromamba", "run", "-p", tools / "elixir", "elixir", PARSERS / "outline.exs"],
        "HCL": [tools / "outline-hcl"],
        "Scala": [java, "-cp", f"{tools}/scala/*:{tools}/scala", "Outline"],
        "C#": [tools / "conda/lib/dotnet/dotnet", tools / "Outline.dll"],
        "Go": [tools / "outline-go"],
        "Java": [java, PARSERS / "Outline.java"],
        "JavaScript": node,
        "Ruby": [tools / "ruby/bin/ruby", PARSERS / "outline.rb"],
        "Rust": [tools / "rust/debug/outline-rust"],
        "TypeScript": node,
    }.get(language)
    if not command:
        return None
    rows = (line.split("\t") for line in _run(command, paths))
    return [Tag(path, name, *map(int, lines), mark == "1") for path, name, *lines, mark in rows]


def _python(path: str) -> Iterator[Tag]:
    try:
        module = ast.parse(Path(path).read_bytes())
    except (SyntaxError, ValueError):
        return

    def visit(node: ast.AST, outer: ast.AST) -> Iterator[Tag]:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            start = min(part.lineno for part in (node, *node.decorator_list))
            yield Tag(path, node.name, start, node.end_lineno, node.lineno, True)
            outer = node
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            name = getattr(
                node.targets[0] if isinstance(node, ast.Assign) else node.target, "id", ""
            )
            is_function = bool(name) and isinstance(node.value, ast.Lambda)
            if is_function or (name.isupper() and outer is module):
                yield Tag(path, name, node.lineno, node.end_lineno, node.lineno, is_function)
        for child in ast.iter_child_nodes(node):
            yield from visit(child, outer)

    yield from visit(module, module)


def _postgresql(path: str) -> Iterator[Tag]:
    from pglast import parser

    text = re.sub(r"(?m)^\\.*|@", "", Path(path).read_text())  # psql's commands, and `@schema@`
    try:
        statements = json.loads(parser.parse_sql_json(text))["stmts"]
    except parser.ParseError:
        yield Tag(path, "", 1, text.count("\n") + 1, 1, False)
        return
    data = text.encode()
    for statement in statements:
        [(kind, fields)] = statement["stmt"].items()
        name = fields.get(SQL_NAMES.get(kind))
        if not name or (kind == "DefineStmt" and fields["kind"] not in SQL_DEFINED):
            continue
        if not isinstance(name, str):
            name = name[-1]["String"]["sval"] if isinstance(name, list) else name["relname"]
        at = statement.get("stmt_location", 0)
        end = data.count(b"\n", 0, at + statement.get("stmt_len", len(data))) + 1
        start = data.count(b"\n", 0, re.compile(rb"(?ims)^[ \t]*create").search(data, at).end()) + 1
        # PostgreSQL folds a name's case, and tells no name's place.
        written = re.compile(rb"(?i)(?<!\w)%b(?!\w)" % re.escape(name.encode()))
        found = written.search(data, sum(len(line) + 1 for line in data.split(b"\n")[: start - 1]))
        yield Tag(path, found[0].decode(), start, end, data.count(b"\n", 0, found.end()) + 1, True)


def ctags(language: str, paths: list[str], tools: Path) -> list[Tag]:
    marked, unmarked = map(str.split, CTAGS_KINDS[language])
    command = [tools / "conda/bin/ctags", "--quiet", "--options=NONE", "--sort=no", "-f-", "-L-"]
    command += [f"--language-force={language}", "--output-format=json", "--fields=NFnKet"]
    tags = [*map(json.loads, _run(command, paths))]
    # A type with no name but its `typedef`'s goes by that name.
    starts = {(tag["path"], tag["name"]): tag["line"] for tag in tags if "__anon" in tag["name"]}
    return [
        Tag(
            tag["path"],
            tag["name"],
            starts.get((tag["path"], tag.get("typeref", "").partition(":")[2]), tag["line"]),
            tag.get("end", 0),
            tag["line"],
            tag["kind"] in marked and not _lacks_body(language, tag),
        )
        for tag in tags
        if tag["kind"] in marked + unmarked and not ANONYMOUS.match(tag["name"])
    ]


def _lacks_body(language: str, tag: dict) -> bool:
    """Outside C, ctags does not tell a signature from a definition."""
    if tag["kind"] not in ("function", "method", "module") or language in ["C++", "Ruby", "Sh"]:
        return False
    lines = Path(tag["path"]).read_text(errors="replace").split("\n")
    text = "\n".join(lines[tag["line"] - 1 :][:40])
    while (shorter := BRACKETS.sub("", text)) != text:
        text = shorter
    end = re.search(r"[{=\n]" if language == "Kotlin" else r"[{;]|=>", text)
    return end is not None and end[0] in ";\n"
