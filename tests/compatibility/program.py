"""A program written against the first release. It prints what it observes, as JSON.

Run with a release's own Python, its output is that release's `observed.json`. It may use only
what that release documents, and loses a part only with a step in CHANGELOG.md.
"""

import asyncio
import inspect
import json
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import msgspec
from mcp import Client, StdioServerParameters

import surefind
from surefind import findfile, frecency
from surefind.dsh.profile import PLUGIN
from surefind.service import client

FILES = {
    "app/a.py": "def needle():\n    return Needle\n\nneedles = needle()\n",
    "lib/b.c": "hay\nneedle a[0]\n",
    ".hidden": "needle\n",
    ".ignore": "*.log\n",
    "run.log": "needle\n",
}
NAMES = """AsyncWorkspace CancelToken Config CancelledError ClosedError ConfigError CursorError
EngineError LimitError PathError PatternError SurefindError UsageError FindResult find_file Coverage
GlobResult GrepResult Match SearchResult Status Workspace"""
COMMANDS = """
grep needle | grep absent | grep open( | grep needle gone | grep needle gone lib | grep -m0 needle
grep -e hay --regexp needles | grep -i -s Needle | grep -iw needle | grep -S needle | grep -F a[0]
grep --ignore-case --word-regexp --fixed-strings needle | grep --smart-case --case-sensitive needle
grep -U hay.n? | grep --multiline 'hay\\nneedle' | grep -g *.c --glob *.py needle
grep -t py needle | grep --type c needle | grep -. needle | grep --hidden --no-ignore needle
grep --definitions needle | grep -A1 hay | grep -B1 needles | grep -C1 Needle
grep --context 1 --after-context 0 Needle | grep --before-context 1 Needle | grep -m1 needle
grep --max-count 1 needle | grep -l needle | grep --files-with-matches -0 needle | grep -c needle
grep --count --null needle | grep -nH needle | grep -NI needle
grep --no-line-number --no-filename needle | grep --line-number --with-filename hay
grep --heading needle | grep --no-heading hay | grep -q hay | grep --quiet absent | grep --bogus x
grep --color always hay | grep --limit 1 needle | grep --time-budget-ms 60000 hay
grep --cursor x y | grep --no-service hay | grep --set hints=false NEEDLE | grep --json needle
grep --changed --json absent | glob *.log | glob *.none | glob * lib | glob --order path --limit 2 *
glob --json *.c | search a.py | search --kind dirs lib | search --path lib b | search --json b.c:2
find . *.c --json | find . b.c -q | find gone x | find . B.C --ignore-case --max-depth 2 --quiet
find . lib --include-dirs --max-results 1 --time-budget-ms 5000 --case-sensitive -q | record lib/b.c
record gone | history --json | history clear --json | history list | status --json | doctor --json
stop | bogus
"""
SETTINGS = """enabled=true freshness=sweep maxWatches=9 maxFiles=9 memoryBudgetMb=9 frecency=false
gitStatus=false hints=false timeBudgetMs=60000 maxWorkspaces=9 idleSeconds=9 exitSeconds=9
findFile.maxResults=9 findFile.timeBudgetMs=9000 findFile.maxDepth=9 findFile.includeDirs=true"""
# Their keys are promised, but their values differ from run to run, or are prose.
VOLATILE = """pid version elapsedMs memoryBytes usedAt score message nextCursor text engine
filesRead description detail state progress freshness indexedFiles directories watches dirsWalked"""


def signature(function):
    return {
        name: {"default": repr(it.default) if not callable(it.default) else "", "at": position}
        if it.kind is it.POSITIONAL_OR_KEYWORD
        else {"default": repr(it.default) if not callable(it.default) else ""}
        for position, (name, it) in enumerate(inspect.signature(function).parameters.items())
        if not name.startswith("_")
    }


def shape(thing):
    if not isinstance(thing, type):
        return signature(thing)
    if issubclass(thing, Exception):
        return {"code": thing.code, **{base.__name__: True for base in thing.__mro__}}
    members = {
        name: signature(member)
        for name, member in inspect.getmembers(thing, inspect.isfunction)
        if not name.startswith("_") or name == "__init__"
    }
    return members | dict.fromkeys(getattr(thing, "__struct_fields__", ()), True)


def names():
    found = {name: shape(getattr(surefind, name)) for name in NAMES.split()}
    for module, listed in [
        (findfile, "FileSystem find_file render_find"),
        (frecency, "record_paths list_history clear_history HistoryError"),
        (client, "request"),
    ]:
        found |= {name: shape(getattr(module, name)) for name in listed.split()}
    found["defaults"] = msgspec.to_builtins(surefind.Config())
    return found | {"plugin": (PLUGIN / "package.json").is_file()}


def library(root):
    with surefind.Workspace(root, surefind.Config(frecency=False)) as workspace:
        workspace.wait_ready()
        first = workspace.grep("needle", None, None, 2)
        results = [
            first,
            workspace.grep("needle", None, None, 2, first.next_cursor),
            workspace.grep(["hay", "Needle"], [Path("app"), "lib"], context=1),
            workspace.grep("needle", mode="counts", hidden=True, types="py"),
            workspace.grep("NEEDLE"),
            workspace.glob("*", None, 3, "path"),
            workspace.search("b.c", "files", 1),
            workspace.status(),
            surefind.find_file(root, "*.c"),
        ]
        errors = []
        for arguments in (["open("], ["x", ["lib", "gone"]], ["x", None, None, 0], [[]]):
            try:
                workspace.grep(*arguments)
            except surefind.SurefindError as error:
                errors.append(type(error).__name__)
    return {"results": [result.to_dict() for result in results], "errors": errors}


def commands():
    def run(*arguments):
        command = [sys.executable, "-m", "surefind", *arguments]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
        output = done.stdout.decode()
        return [done.returncode, json.loads(output) if "--json" in arguments else output]

    lines = COMMANDS.strip().replace("\n", " | ").split(" | ")
    seen = {line: run(*shlex.split(line)) for line in lines}
    # A later release may have more to report.
    seen["status --json"][1]["workspaces"] = seen["status --json"][1]["workspaces"][:1]
    seen["doctor --json"][1]["checks"] = seen["doctor --json"][1]["checks"][:4]
    return seen | {pair: run("grep", "--set", pair, "hay") for pair in SETTINGS.split()}


def protocol(root):
    search = {"cwd": root, "changedOnly": False, "timeBudgetMs": 60_000}
    search |= {"cursor": None, "limit": None, "text": True, "timeoutMs": 60_000}
    grep = dict.fromkeys(
        ["ignoreCase", "smartCase", "fixedString", "wholeWord", "multiline"], False
    )
    grep |= {"hidden": True, "noIgnore": False, "definitionsOnly": False, "annotate": True}
    grep |= {"context": 0, "before": None, "after": 1, "maxCount": 1, "mode": "lines", "types": []}
    output = []
    requests = [
        ("grep", {**search, **grep, "pattern": ["needle"], "include": None, "path": ["."]}),
        ("glob", {**search, "pattern": "*.c", "order": "path", "annotate": False, "path": "lib"}),
        ("search", {**search, "query": "lib", "kind": "dirs", "path": None}),
        ("findFile", {"cwd": root, "text": True, "arguments": {"root": ".", "pattern": "b.c"}}),
        ("record", {"cwd": root, "paths": ["lib/b.c"]}),
        ("command", {"name": "grep", "argv": ["hay"], "cwd": root, "terminal": False}),
    ]
    seen = {
        name: client.request(name, params, lambda *it: output.append(it))
        for name, params in requests
    }
    seen["output"] = [[method, params["stream"], params["text"]] for method, params in output]
    messages = [
        ("initialize", {"protocol": 1, "settings": {"hints": False}, "environment": {}}),
        ("glob", {"cwd": root, "pattern": "*.py", "path": "./app"}),
        ("grep", {"cwd": root, "pattern": "open("}),
        ("grep", {"cwd": root, "patern": "x"}),
        ("bogus", {}),
    ]
    lines = [
        json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params})
        for number, (method, params) in enumerate(messages)
    ]
    command = [sys.executable, "-m", "surefind", "serve", "--stdio"]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as child:
        child.stdin.write("\n".join([*lines, ""]))
        child.stdin.flush()
        replies = [json.loads(child.stdout.readline()) for _ in lines]
    return seen | {"replies": sorted(replies, key=lambda reply: reply["id"])}


async def tools():
    server = StdioServerParameters(
        command=sys.executable, args=["-m", "surefind", "mcp"], env=dict(os.environ)
    )
    async with Client(server) as mcp:
        schemas = {tool.name: tool.input_schema for tool in (await mcp.list_tools()).tools}
        for schema in schemas.values():
            for field in schema["properties"].values():
                if "enum" in field:  # a choice may be added
                    field["enum"] = dict.fromkeys(field["enum"], True)
        calls = {
            "grep": {"pattern": "needle", "ignoreCase": True},
            "glob": {"pattern": "*.c"},
            "search_files": {"query": "b.c"},
            "find_file": {"root": ".", "pattern": "b.c"},
        }
        results = {
            name: (await mcp.call_tool(name, calls[name])).structured_content for name in calls
        }
    return {"schemas": schemas, "results": results}


def steady(value, root):
    if isinstance(value, dict):
        volatile = VOLATILE.split()
        return {k: None if k in volatile else steady(v, root) for k, v in value.items()}
    if isinstance(value, list | tuple):
        return [steady(item, root) for item in value]
    return value.replace(root, "ROOT") if isinstance(value, str) else value


def main():
    with tempfile.TemporaryDirectory() as home:
        root = os.path.join(os.path.realpath(home), "project")
        for age, (name, text) in enumerate(FILES.items()):
            Path(root, name).parent.mkdir(parents=True, exist_ok=True)
            Path(root, name).write_text(text)
            os.utime(Path(root, name), (0, 1_000_000 + age))
        os.environ.update(SUREFIND_HOME=f"{home}/state", DSH_HOME=f"{home}/dsh")
        os.chdir(root)
        try:
            seen = {"library": library(root), "commands": commands(), "mcp": asyncio.run(tools())}
            seen["protocol"] = protocol(root)
        finally:
            subprocess.run([sys.executable, "-m", "surefind", "stop"], capture_output=True)
        print(json.dumps({"names": names(), **steady(seen, root)}, separators=(",", ":")))


if __name__ == "__main__":
    main()
