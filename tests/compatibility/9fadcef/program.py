"""A program that uses what release 9fadcef added. It prints what it observes, as JSON.

Run with that release's own Python, its output is `observed.json`. It must never be changed to suit
a later release. It leaves out all prose: the text for models, descriptions and messages.
"""

import asyncio
import json
import os
import runpy
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import jsonschema
import msgspec
from mcp import Client, StdioServerParameters

import surefind
from surefind import options
from surefind.service import client

FIRST = runpy.run_path(str(Path(__file__).parents[1] / "program.py"))

COMMITTED = {
    "app/model.py": "class Model:\n    def save(self):\n        return 1\n",
    "app/use.py": "def use(model):\n    return model.save()\n",
    "notes.txt": "hay\nneedle and needle\nmore hay\n",
}
SOURCES = ["app/model.py", "app/use.py"]
CHANGED = {"app/use.py": "def use(model):\n    return model.save() + 1\n"}
RAW = {"data.bin": b"\0blob\n", "gbk.txt": "中文\n".encode("gbk")}
NAMES = [*FIRST["NAMES"].split(), "DefinitionResult", "OutlineResult", "Symbol"]
OPTIONS = ["GrepOptions", "GlobOptions", "SearchOptions"]
# A program may read all that these print.
COMMANDS = """
grep -v hay notes.txt | grep --invert-match -c hay notes.txt | grep -o needle | grep -M5 needle
grep --only-matching --max-columns 99 needle | grep --files-without-match return app notes.txt
grep -a -l blob | grep --text -c blob | grep -E gbk -c 中文 | grep --encoding gbk -l 中文
grep -L -l needle | grep --follow -l needle | grep --symbols 'return 1' | grep --changed save
grep --changed-since HEAD save | grep --changed-since nowhere save | glob --changed-since HEAD *.py
search --changed-since HEAD use | glob --order newest *.py | glob --order frecency model*
glob -0 *.txt | grep --set hintBudgetMs=50 needle | grep --symbols --json 'return 1'
def --json Model.save | def --json --limit 1 --time-budget-ms 60000 use app | def --json absent
def --json --no-service Model | outline --json app/model.py | history --json | status --json
"""
# These print text for a reader, so only the exit status is recorded.
STATUSES = """
def save | def save app | def -q save | def --color never save | def absent | def save gone
outline app/model.py | outline gone.py | outline data.bin | serve --detach | help def | --version
record | install bogus | install dsh --rg
"""
SEARCH = {"path": "app", "changedOnly": False, "changedSince": "HEAD", "limit": 1000, "cwd": "."}
SWITCHES = "ignoreCase fixedString wholeWord multiline invert hidden noIgnore follow text"
# Each tool's required arguments, and then the optional ones.
CALLS = {
    "grep": (
        {"pattern": "needle"},
        SEARCH
        | dict.fromkeys([*SWITCHES.split(), "definitionsOnly"], False)
        | {"include": "*.py", "mode": "unmatched", "context": 100, "encoding": "gbk"},
    ),
    "glob": ({"pattern": "use.*"}, SEARCH | {"order": "newest"}),
    "search_files": ({"query": "use.py"}, SEARCH | {"kind": "mixed"}),
    "definition": ({"name": "Model.save"}, {"path": "app", "limit": 1000, "cwd": "."}),
    "outline": ({"path": "app/model.py"}, {"cwd": "."}),
    "find_file": (
        {"root": ".", "pattern": "use.py"},
        {"maxResults": 5, "timeBudgetMs": 9000, "maxDepth": 9, "includeDirs": True, "cwd": "."}
        | {"caseInsensitive": True},
    ),
}
VOLATILE = {*FIRST["VOLATILE"].split(), "verdict", "scanReason", "residentBytes"}


def steady(value, root):
    """As in the first program, but a definition's `text` is its source, and so is kept."""
    if isinstance(value, dict):
        hidden = VOLATILE - {"text"} if "truncated" in value else VOLATILE
        return {k: None if k in hidden else steady(v, root) for k, v in value.items()}
    if isinstance(value, list | tuple):
        return [steady(item, root) for item in value]
    return value.replace(root, "ROOT") if isinstance(value, str) else value


def names():
    found = {name: FIRST["shape"](getattr(surefind, name)) for name in NAMES}
    for name in OPTIONS:
        found[name] = dict.fromkeys(getattr(options, name).__struct_fields__, True)
    return found | {"defaults": msgspec.to_builtins(surefind.Config())}


def library(root):
    with surefind.Workspace(root, surefind.Config(frecency=False, hints=False)) as workspace:
        workspace.wait_ready()
        for path in SOURCES:  # parsed ahead, so that no result below depends on the time it takes
            workspace.outline(path)
        found = workspace.results(options.GrepOptions.of({"pattern": "return"}), None, None)
        first = found.page(1)
        results = [
            first,
            found.page(1, first.next_cursor),
            workspace.grep("hay", "notes.txt", invert=True, follow=True),
            workspace.grep("hay", max_count=1, after=2),
            workspace.grep("blob", text=True),
            workspace.grep("中文", encoding="gbk"),
            workspace.grep("Model", "app", mode="unmatched"),
            workspace.grep("save", symbols=True, auto_context=False, deep_hints=True),
            workspace.grep("save", changed_since="HEAD"),
            workspace.grep("needle", ["notes.txt", "gone"], skip_bad_paths=True),
            workspace.glob("*.py", order="newest"),
            workspace.search("use", changed_since="HEAD"),
            workspace.definition("Model.save", "app", 1),
            workspace.definition(name="absent"),
            workspace.outline("app/model.py"),
        ]
        streamed = [match.path for part in found.stream() for match in part.matches]
    return {"results": [result.to_dict() for result in results], "streamed": streamed}


async def async_library(root):
    async with surefind.AsyncWorkspace(root) as workspace:
        results = [await workspace.definition("use"), await workspace.outline("app/use.py")]
    return [result.to_dict() for result in results]


def run(line, stdin=b""):
    command = [sys.executable, "-m", "surefind", *shlex.split(line)]
    done = subprocess.run(command, input=stdin, capture_output=True)
    output = done.stdout.decode()
    return [done.returncode, json.loads(output) if "--json" in line else output]


def commands(root):
    def lines(table):
        return table.strip().replace("\n", " | ").split(" | ")

    for path in SOURCES:
        run(f"outline {path}")
    event = {"cwd": root, "tool_input": {"file_path": "notes.txt"}}
    seen = {"record --hook": run("record --hook", json.dumps(event).encode())}
    seen["grep b -"] = run("grep b -", b"a\nb\n")
    seen |= {line: run(line) for line in lines(COMMANDS)}
    seen |= {line: run(line)[0] for line in lines(STATUSES)}
    seen["def --json absent"][1]["hints"] = None
    seen["status --json"][1]["workspaces"] = seen["status --json"][1]["workspaces"][:1]
    return seen


def protocol(root):
    common = {"cwd": root, "text": True, "dialect": "mcp", "timeBudgetMs": 60_000}
    grep = {"pattern": "blob", "binaryAsText": True, "follow": True, "invert": False}
    grep |= {"encoding": None, "symbols": True, "autoContext": False, "skipBadPaths": True}
    requests = {
        "grep": common | grep | {"changedSince": None, "deepHints": False},
        "definition": common | {"name": "save", "path": "app", "limit": 1, "deepHints": False},
        "outline": common | {"path": "app/model.py"},
        "ping": {},
    }
    seen = {name: client.request(name, params) for name, params in requests.items()}
    output = []
    command = {"name": "def", "argv": ["--json", "use"], "cwd": root, "terminal": False}
    command |= {"color": False, "hasInput": False, "outputFile": None}
    status = client.request("command", command, write=lambda _, data: output.append(data))
    return seen | {"command": [status, json.loads(b"".join(output))]}


async def tools(root, *flags):
    arguments = ["-m", "surefind", "mcp", "--cwd", root, *flags]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    seen = {}
    async with Client(server) as mcp:
        listed = {tool.name: tool for tool in (await mcp.list_tools()).tools}
        for name, (required, optional) in CALLS.items():
            schema, seen[name] = listed[name].input_schema, {}
            for label, given in {"required": required, "all": required | optional}.items():
                jsonschema.validate(given, schema)
                answer = await mcp.call_tool(name, given)
                seen[name][label] = [answer.is_error, answer.structured_content]
            seen[name]["arguments"] = dict.fromkeys(schema["properties"], True)
            seen[name]["readOnly"] = listed[name].annotations.read_only_hint
    return seen


def make_project(root):
    def write(files, time):
        for age, (name, content) in enumerate(files.items()):
            Path(root, name).parent.mkdir(parents=True, exist_ok=True)
            Path(root, name).write_bytes(content if name in RAW else content.encode())
            os.utime(Path(root, name), (0, time + age))

    write(COMMITTED | RAW, 1_000_000)
    git = ["git", "-C", root, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for step in ("init -q", "add -A", "commit -qm all"):
        subprocess.run([*git, *step.split()], check=True)
    write(CHANGED, 2_000_000)


def main():
    with tempfile.TemporaryDirectory() as home:
        root = os.path.join(os.path.realpath(home), "project")
        os.environ.update(HOME=home, SUREFIND_HOME=f"{home}/state", DSH_HOME=f"{home}/dsh")
        make_project(root)
        os.chdir(root)
        try:
            seen = {"library": library(root), "async": asyncio.run(async_library(root))}
            seen |= {"commands": commands(root), "protocol": protocol(root)}
            seen["mcp"] = asyncio.run(tools(root))
            seen["mcp --text-only"] = asyncio.run(tools(root, "--text-only"))
        finally:
            run("stop")
        print(json.dumps({"names": names(), **steady(seen, root)}))


if __name__ == "__main__":
    main()
