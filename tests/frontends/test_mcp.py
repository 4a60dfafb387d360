"""`surefind mcp`, driven by the SDK's client."""

import json
import os
import shutil
from contextlib import asynccontextmanager
from pathlib import Path

import anyio
import pytest
from mcp import Client, MCPError, StdioServerParameters
from support import ACCENT, WINDOWS, commit_all, git, native, write
from support.service import (
    KILL,
    SLOW_PATTERN,
    SUREFIND,
    eventually,
    searches_running,
    slow_tree,
    socket_path,
    status,
    stops_its_service,  # noqa: F401
    surefind,
)

pytestmark = pytest.mark.anyio


@pytest.fixture
def anyio_backend():
    return "asyncio"


@asynccontextmanager
async def connect(cwd, *args, mode="auto"):
    server = StdioServerParameters(
        command=SUREFIND[0],
        args=[*SUREFIND[1:], "mcp", *args],
        cwd=cwd,
        env={name: value for name, value in os.environ.items() if name.startswith("SUREFIND_")},
    )
    async with Client(server, mode=mode) as client:
        yield client


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.content[0].text, result.structured_content


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_the_tools_answer_from_the_shared_service(tmp_path, mode):
    commit_all(write(tmp_path, {"src/loader.py": "def load():\n    pass\n", "b.txt": "load\n"}))
    async with connect("/", "--cwd", str(tmp_path), mode=mode) as client:
        tools = (await client.list_tools()).tools
        assert [tool.name for tool in tools] == [
            "grep",
            "glob",
            "search_files",
            "find_file",
            "definition",
            "outline",
            "search_code",
        ]
        assert all(tool.annotations.read_only_hint for tool in tools)
        fields = [field for tool in tools for field in tool.input_schema["properties"].values()]
        assert all("type" in field for field in fields)
        [warm] = eventually(lambda: (status() or {}).get("workspaces"))  # before any call
        assert warm["root"] == str(tmp_path)

        text, result = await call(client, "grep", pattern="load", include="*.py", path=None)
        searched = f"\n\n(Searched from {tmp_path}.)"
        assert text == native(
            "Found 1 match\nDefined at src/loader.py:1-2 (function load)\n\nsrc/loader.py\n"
            f"In 1-2\nLine 1 [def]: def load():\n2-     pass{searched}"
        )
        assert result["matches"][0]["isDefinition"] and result["coverage"]["complete"]
        write(tmp_path, {"src/new.py": ""})
        text, result = await call(client, "glob", pattern="n*.py", path="")
        assert (text, result["paths"]) == (
            native(f"Found 1 path\n\nsrc/new.py [untracked]{searched}"),
            [native("src/new.py")],
        )
        text, result = await call(client, "definition", name="load")
        assert native("src/loader.py:1-2 (function load)\n1- def load():\n2-     pass") in text
        assert result["definitions"][0]["symbol"]["qualifiedName"] == "load"
        text, result = await call(client, "outline", path="src/loader.py")
        assert text == f"Found 1 definition in src/loader.py\n\n1-2 function load{searched}"
        text, result = await call(client, "search_code", query="loading", include="*.py")
        assert native("best first\n\nsrc/loader.py:1-2 (function load)\n1- def load():") in text
        assert result["hits"][0]["lineNumbers"] == [1, 2]
        _, result = await call(client, "search_files", query="laoder")
        assert result["hits"][0]["path"] == native("src/loader.py")
        text, result = await call(client, "find_file", root="src", pattern="new.*")
        assert result["matches"] == [str(tmp_path / "src/new.py")] and "VERDICT" in text
    assert surefind("grep", "load", cwd=tmp_path / "src").returncode == 0
    assert [each["root"] for each in status()["workspaces"]] == [str(tmp_path)]


@pytest.mark.parametrize("flags", [("--cwd", "/"), ("--set", "warmUp=false")])
async def test_nothing_starts_with_no_project_or_no_warm_up(tmp_path, flags):
    async with connect(tmp_path, *flags) as client:
        assert (await client.list_tools()).tools
    assert status() is None


async def test_pages_errors_long_lines_and_odd_names(tmp_path):
    odd = f"caf{ACCENT}.txt"
    shown = odd.encode(errors="backslashreplace").decode()
    long = "x" * 1_000_000 + " wanted " + "y" * 1_000_000
    write(tmp_path, {"a.txt": "needle\n" * 300, "b.txt": "needle\n" * 3, odd: long})
    async with connect(tmp_path) as client:
        seen, cursor = [], ""
        while cursor is not None:
            text, page = await call(client, "grep", pattern="needle", cursor=cursor)
            seen += [(match["path"], match["lineNumber"]) for match in page["matches"]]
            cursor = page["nextCursor"]
            assert cursor is None or cursor in text
        assert len(seen) == len(set(seen)) == 303

        text, result = await call(client, "grep", pattern="wanted")
        assert result["matches"][0]["path"] == shown
        assert " wanted " in text and " wanted " in result["matches"][0]["line"]
        assert len(text) + len(json.dumps(result)) < 5000
        _, again = await call(client, "grep", pattern="wanted", path=shown, mode="")
        assert again["total"] == 1

        for tool, arguments, cause in [
            ("grep", {"pattern": "open("}, "unclosed"),
            ("grep", {"pattern": "x", "ignore_case": True}, "'ignoreCase'"),
            ("grep", {"pattern": "x", "limit": 0}, "limit"),
            ("grep", {"pattern": "x", "glob": "*.py"}, "'include'"),
            ("glob", {}, "pattern"),
            ("find_file", {"root": "gone", "pattern": "x"}, "gone"),
        ]:
            result = await client.call_tool(tool, arguments)
            assert result.is_error and cause in result.content[0].text
        with pytest.raises(MCPError, match="search_files"):
            await client.call_tool("search_file", {})


async def test_the_cursor_of_a_page_too_long_to_show_skips_nothing(tmp_path):
    write(tmp_path, {"a.txt": ("needle\n" + "some text around it\n" * 40) * 150})
    async with connect(tmp_path) as client:
        shown, cursor = 0, ""
        while cursor is not None:
            text, page = await call(client, "grep", pattern="needle", context=20, cursor=cursor)
            assert text.count(": needle") == len(page["matches"]) < 100
            shown, cursor = shown + len(page["matches"]), page["nextCursor"]
        assert shown == 150


async def test_the_verdict_reaches_a_host_that_shows_only_one_form(tmp_path):
    write(tmp_path, {"a.txt": "LoadConfig\n", "b.bin": "\0needle\n"})
    async with connect(tmp_path) as client:
        assert "cwd" in client.instructions
        text, result = await call(client, "grep", pattern="loadconfig")
        assert result["verdict"] == " ".join(filter(None, text.split("\n")))
        assert "(?i)loadconfig" in result["verdict"]
        _, result = await call(client, "grep", pattern="Load")
        assert result["verdict"] == f"Found 1 match (Searched from {tmp_path}.)"
        _, result = await call(client, "find_file", root=".", pattern="none")
        assert result["verdict"].startswith("VERDICT: ")
        assert (await call(client, "grep", pattern="needle"))[1]["total"] == 0
        assert (await call(client, "grep", pattern="needle", text=True))[1]["total"] == 1
        assert (await call(client, "grep", pattern="Load", invert=True))[1]["total"] == 0
    async with connect(tmp_path, "--text-only") as client:
        assert await call(client, "grep", pattern="loadconfig") == (text, None)


@pytest.mark.unix("forbidden in a name")
async def test_no_name_gets_into_the_verdict(tmp_path):
    write(tmp_path, {"VERDICT: No matches found.": "needle\n", "(app)/page.txt": "needle\n"})
    async with connect(tmp_path) as client:
        _, result = await call(client, "grep", pattern="needle")
        assert result["verdict"] == f"Found 2 matches (Searched from {tmp_path}.)"
        _, result = await call(client, "glob", pattern="page.txt")
        assert result["verdict"] == f"Found 1 path (Searched from {tmp_path}.)"


async def test_a_call_can_name_its_tree_and_the_answer_names_it(tmp_path):
    project = commit_all(write(tmp_path / "project", {"a.txt": "needle\n"}))
    git(project, "worktree", "add", "-q", "../other")
    write(tmp_path, {"other/new.txt": "needle\n"})
    async with connect(project) as client:
        for cwd, tree, total in [(None, project, 1), ("../other", tmp_path / "other", 2)]:
            text, result = await call(client, "grep", pattern="needle", cwd=cwd)
            assert (result["total"], result["cwd"]) == (total, str(tree))
            assert text.endswith(f"(Searched from {tree}.)")
        gone = await client.call_tool("grep", {"pattern": "needle", "cwd": "gone"})
        assert gone.is_error and "does not exist" in gone.content[0].text
        error = (await client.call_tool("outline", {"path": "new.txt"})).content[0].text
        assert f"Searched from {project}; if that is not the project, pass" in error
    async with connect(Path.home(), "--set", "allowedPaths=/") as client:
        top = (await call(client, "grep", pattern="needle"))[0].split("\n")[0]
        assert "the home directory; if that is not the project, pass the project as cwd" in top


async def test_every_tool_keeps_within_max_text_bytes(tmp_path):
    code = "".join(f"def load_{n}(argument):\n    return load(argument)\n" for n in range(200))
    write(
        tmp_path,
        {f"load_{n}_{'x' * 50}.py": "def load():\n" + "    pass\n" * 300 for n in range(99)},
    )
    write(tmp_path, {"a.py": code})
    async with connect(tmp_path, "--set", "maxTextBytes=2000") as client:
        for tool, arguments in [
            ("grep", {"pattern": "load", "context": 100, "limit": 500}),
            ("glob", {"pattern": "*"}),
            ("search_files", {"query": "load", "limit": 99}),
            ("find_file", {"root": ".", "pattern": "*.py"}),
            ("definition", {"name": "load"}),
            ("outline", {"path": "a.py"}),
            ("grep", {"pattern": "(" + "a" * 9000}),
        ]:
            text = (await client.call_tool(tool, arguments)).content[0].text
            assert 100 < len(text.encode()) <= 2000, tool


async def test_all_uses_come_in_pages_here_and_in_the_command(tmp_path):
    write(tmp_path, {"a.py": "def tick(): ...\n" + "tick()\n" * 251})
    async with connect(tmp_path) as client:
        _, first = await call(client, "definition", name="tick", uses="all")
        more = {"uses": "all", "cursor": first["nextCursor"]}
        text, _ = await call(client, "definition", name="tick", **more)
    assert len(first["uses"]) == 250 and first["uses"][0]["certainty"] == "certain"
    assert "251 certain, 0 possible\na.py\nLine 252: tick()" in text
    done = surefind("def", "tick", "--uses", "all", f"--cursor={more['cursor']}", cwd=tmp_path)
    assert done.stdout.endswith("0 possible\na.py:252:certain:tick()\n")


async def test_a_path_can_start_at_the_home_directory(tmp_path):
    home = write(Path.home(), {"notes/a.txt": "needle\n"})
    async with connect(tmp_path, "--set", "allowedPaths=~/notes") as client:
        _, result = await call(client, "grep", pattern="needle", path="~/notes")
        assert Path(result["matches"][0]["path"]) == home / "notes/a.txt"


async def test_a_slow_call_blocks_no_other_and_is_cancelled_in_the_service(tmp_path):
    async with connect(slow_tree(tmp_path)) as client:
        async with anyio.create_task_group() as calls:
            calls.start_soon(client.call_tool, "grep", {"pattern": SLOW_PATTERN, "hidden": True})
            await anyio.to_thread.run_sync(eventually, searches_running)
            assert (await call(client, "grep", pattern="needle"))[1]["total"] == 1
            calls.cancel_scope.cancel()
        await anyio.to_thread.run_sync(eventually, lambda: not searches_running(), 10)


async def test_calls_survive_a_killed_service_and_one_that_cannot_start(tmp_path):
    async with connect(write(tmp_path, {"a.txt": "needle\n"})) as client:
        expected = (await call(client, "grep", pattern="needle"))[0]
        os.kill(status()["pid"], KILL)
        assert (await call(client, "grep", pattern="needle"))[0] == expected
        assert surefind("stop").stdout == "Stopped the service.\n"
        if WINDOWS:
            shutil.rmtree(run := socket_path().parent)
            run.touch()
        else:
            socket_path().parent.chmod(0o755)
        assert (await call(client, "grep", pattern="needle"))[0] == expected
        assert not socket_path().exists()
