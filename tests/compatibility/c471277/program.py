"""A program that uses what release c471277 added. It prints what it observes, as JSON.

Run with that release's own Python, its output is `observed.json`. It reads only the fields that the
manual names. Which source an answer adds is not promised, so it checks only that it is true.
"""

import asyncio
import json
import os
import runpy
import subprocess
import tempfile
from pathlib import Path

import msgspec

import surefind
from surefind.findfile import render_find
from surefind.service import client

HERE = Path(__file__).parent
SECOND = runpy.run_path(str(HERE.with_name("9fadcef") / "program.py"))
run, shape = SECOND["run"], SECOND["FIRST"]["shape"]

FILES = {
    "app/store.py": """\
RETRY_LIMIT = 3


def checksum(data):
    return sum(data) % 251


class Base:
    def close(self):
        return None


class Store(Base):
    # Sends the data again when the network fails.
    def retry_upload(self, data):
        for attempt in range(RETRY_LIMIT):
            if checksum(data):
                return attempt
        return None
""",
    "app/main.py": "from app.store import Store\n\n\ndef run():\n"
    "    return Store().retry_upload(b'a')\n",
    "tests/test_store.py": "from app.store import Store\n\n\ndef test_it():\n"
    "    assert Store().retry_upload(b'') is None\n",
    **{f"logs/{number}.txt": "event\n" * (number + 1) * 20 for number in range(6)},
}
SOURCES = [name for name in FILES if name.endswith(".py")]
# A program may read all that these print.
COMMANDS = """
grep --exclude main.py retry_upload app | grep --skip-tests -l retry_upload
grep --symbols checksum app | grep -c --exclude [0-4].txt event
"""
# These print text for a reader, which must hold the words after `=>`.
ANSWERS = """
grep --answer checksum => return sum(data) % 251
grep --answer --set maxExcerptBytes=0 --set maxTextBytes=2000 --set host=mine event => 420
def 'checksum|run' => def run():
def app/store.py:17 => def retry_upload
def --answer Store.retry_upload => app/main.py
outline app => store.py
code 'retry a failed upload' app => retry_upload
code --limit 1 --answer checksum => def checksum
"""


def pick(thing, fields):
    if isinstance(thing, list):
        return [pick(item, fields) for item in thing]
    return {field: getattr(thing, field) for field in fields.split()}


def symbol(found):
    fields = "name qualified_name kind start_line end_line comment_start_line comment_end_line"
    return found and pick(found, fields)


def definitions(result):
    return [
        pick(found, "path text truncated inherited_from") | {"symbol": symbol(found.symbol)}
        for found in result.definitions
    ]


def are_true(excerpts):
    """Whether there are some, and each is the file's own lines."""
    for excerpt in excerpts:
        lines = excerpt.text.split("\n")
        if FILES[excerpt.path].split("\n")[excerpt.start_line - 1 :][: len(lines)] != lines:
            return False
        symbol(excerpt.symbol)
    return bool(excerpts)


def places(matches):
    return sorted(f"{match.path}:{match.line_number}:{match.line}" for match in matches)


def grep(workspace):
    marked = workspace.grep("checksum", symbols=True, excerpts=True)
    untested = workspace.grep("retry_upload", skip_tests=True)
    broad = workspace.grep("event", limit=50, overview=True, short_page=True)
    rest = workspace.grep(
        "event", limit=1000, cursor=broad.next_cursor, overview=True, short_page=True
    )
    around = workspace.grep("return attempt", auto_context=True).matches[0]
    return {
        "exclude": places(workspace.grep("retry_upload", include="*.py", exclude="m*").matches),
        "skip_tests": [places(untested.matches), untested.skipped_tests],
        "symbols": [symbol(match.symbol) for match in marked.matches],
        "definitions": definitions(marked),
        "counts": pick(marked.definition_counts["checksum"], "total is_complete"),
        "excerpts": are_true(marked.excerpts),
        "overview": [broad.total, broad.total_files, pick(broad.folders, "path count")],
        "short_page": [broad.is_short_page, len(set(places(broad.matches + rest.matches)))],
        "auto_context": [line.line_number for line in around.before],
        "files": pick(marked.files, "path count git_status worktree"),
        "absent": workspace.grep("nowhere_at_all", deep_hints=True).absent_elsewhere,
    }


def definition(workspace):
    related = workspace.definition("Store.retry_upload", related=True)
    return {
        "several": definitions(workspace.definition(["checksum", "run"], limit=1)),
        "at a line": definitions(workspace.definition("app/store.py:17")),
        "inherited": definitions(workspace.definition("Store.close")),
        "related": definitions(related),
        "helpers": are_true(related.helpers),
        "callers": places(related.callers),
        "caller_counts": [count.total for count in related.caller_counts.values()],
        "test_doubles": related.test_doubles,
    }


def outline(workspace):
    top, app = workspace.outline("."), workspace.outline("app")
    main_files = {file.path: file for file in app.main_files}
    return pick(app, "is_folder total languages") | {
        "folders": {it.path: pick(it, "count") for it in top.folders},
        "main_files": [
            main_files["app/store.py"].size,
            "Store" in main_files["app/store.py"].names,
        ],
        "file": [symbol(found) for found in workspace.outline("app/store.py").symbols],
    }


def search_code(workspace):
    found = workspace.search_code("retry a failed upload", path="app", limit=10, skip_tests=True)
    best = found.hits[0]
    lines = FILES[best.path].split("\n")
    return pick(best, "path start_line end_line") | {
        "symbol": symbol(best.symbol),
        "text": best.text.split("\n") == [lines[number - 1] for number in best.line_numbers],
        "score": best.score > 0,
        "excerpts": not found.excerpts or are_true(found.excerpts),
        "complete": found.coverage.complete,
        "weak": pick(workspace.search_code("zebra giraffe checksum"), "missing is_weak"),
    }


def library(root):
    with surefind.Workspace(root, surefind.Config(frecency=False, hint_budget_ms=9000)) as ws:
        ws.wait_ready()
        for path in SOURCES:  # parsed ahead, so that no result below depends on the time it takes
            ws.outline(path)
        seen = {part.__name__: part(ws) for part in (grep, definition, outline, search_code)}
    listed = render_find(surefind.find_file(root, "main.py", max_depth=3), max_bytes=None)
    return seen | {"render_find": "main.py" in listed}


async def async_library(root):
    async with surefind.AsyncWorkspace(root) as workspace:
        return (await workspace.search_code("checksum", limit=1)).hits[0].path


def commands():
    for path in SOURCES:
        run(f"outline {path}")
    seen = {line: run(line) for line in COMMANDS.strip().replace("\n", " | ").split(" | ")}
    for line, _, words in (row.partition(" => ") for row in ANSWERS.strip().split("\n")):
        status, text = run(line)
        seen[line] = [status, words in text]
    seen["code --json"] = run("code --json checksum")[1]["hits"][0]["symbol"]["name"]
    return seen


def protocol(root):
    def ask(method, **params):
        return client.request(method, {"cwd": root, "text": True, **params})

    wanted = {"exclude": ["main.py"], "skipTests": True, "symbols": True, "excerpts": True}
    found = ask("grep", pattern="retry_upload", dialect="python", **wanted)
    cut = ask("grep", pattern="event", limit=1000, maxTextBytes=2000)
    code = ask("searchCode", query="checksum", include="*.py", exclude="m*", skipTests=True)
    related = ask("definition", name=["checksum"], related=True)
    return {
        "grep": [found["total"], found["skippedTests"], found["definitionCounts"]],
        "maxTextBytes": [len(cut["text"].encode()) <= 2000, bool(cut["nextCursor"])],
        "searchCode": [code["hits"][0]["path"], code["missing"], code["isWeak"]],
        "definition": [[match["path"], match["lineNumber"]] for match in related["callers"]],
        "outline": ask("outline", path="app")["isFolder"],
    }


def main():
    with tempfile.TemporaryDirectory() as home:
        root = os.path.join(os.path.realpath(home), "project")
        os.environ.update(HOME=home, SUREFIND_HOME=f"{home}/state", DSH_HOME=f"{home}/dsh")
        for age, (name, text) in enumerate(FILES.items()):
            Path(root, name).parent.mkdir(parents=True, exist_ok=True)
            Path(root, name).write_text(text)
            os.utime(Path(root, name), (0, 1_000_000 + age))
        subprocess.run(["git", "init", "-q", root], check=True)
        os.chdir(root)
        seen = {name: shape(getattr(surefind, name)) for name in ("Workspace", "AsyncWorkspace")}
        seen["defaults"] = msgspec.to_builtins(surefind.Config())
        try:
            seen |= {"library": library(root), "async": asyncio.run(async_library(root))}
            seen |= {"commands": commands(), "protocol": protocol(root)}
        finally:
            run("stop")
        print(json.dumps(seen))


if __name__ == "__main__":
    main()
