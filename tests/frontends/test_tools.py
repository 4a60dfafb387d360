"""A tool is declared once, and every front end has it from there."""

import json
import os
import re
import shutil
from pathlib import Path

import anyio
from mcp import Client, StdioServerParameters
from support import write
from support.dsh import Dsh, installed_home
from support.service import SUREFIND, stdio_peer, stops_its_service, surefind  # noqa: F401

import surefind as package
from surefind.dsh.profile import PLUGIN, manifest

SOURCE = Path(package.__file__).parent
TOY = """
from ..options import OFFERED, Option, ScopedOptions
from ..results import Result


class CountOptions(ScopedOptions, frozen=True, kw_only=True):
    word: Annotated[str, Option("What to count", model=OFFERED)]
    any_case: Annotated[bool, Option("Ignore case", "--any-case", model=OFFERED)] = False


class CountLines(WorkspaceTool):
    name = "count_lines"
    description = summary = "Count the lines with a word."
    usage = "WORD [PATH]"
    options = CountOptions

    def run(self, context, options):
        grep = GrepOptions(pattern=(options.word,), ignore_case=options.any_case)
        return Result(total=Grep().run(context, grep).total)

    def model_text(self, result, options, max_bytes):
        return f"{result.total} lines"

    def terminal_text(self, result, printer):
        return [f"{result.total}\\n"]
"""


def test_a_new_tool_is_one_class_and_a_line_in_the_list(tmp_path, monkeypatch):
    tools = shutil.copytree(SOURCE, tmp_path / "site/surefind") / "tools"
    listing = (tools / "__init__.py").read_text()
    listing = listing.replace("COMMANDS = {", 'COMMANDS = {"count": "CountLines",')
    catalog = (tools / "catalog.py").read_text("utf-8") + TOY
    write(tools, {"catalog.py": catalog, "__init__.py": listing})
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    tree = write(tmp_path / "tree", {"a.txt": "hay\nHAY\n"})
    arguments = {"word": "hay", "anyCase": True}

    with stdio_peer() as peer:
        assert peer.call("countLines", cwd=str(tree), **arguments)["total"] == 2
    assert surefind("count", "--any-case", "hay", cwd=tree).stdout == "2\n"
    assert "count WORD [PATH]" in surefind("--help").stdout

    async def over_mcp():
        server = StdioServerParameters(
            command=SUREFIND[0], args=[*SUREFIND[1:], "mcp"], cwd=tree, env=dict(os.environ)
        )
        async with Client(server) as client:
            return (await client.call_tool("count_lines", arguments)).content[0].text

    assert anyio.run(over_mcp).startswith("2 lines")
    with Dsh(installed_home(tmp_path / "dsh"), tree) as dsh:
        assert dsh.ask("count_lines", **arguments).text == "2 lines", dsh.log


def test_no_front_end_names_a_tool_that_it_only_passes_on():
    named = re.compile(
        r"\b(outline|search_?(files|code)|DefinitionOptions)\b|.definition[\"(]", re.I
    )
    for front_end in ("cli", "mcp", "dsh", "service"):
        for file in (SOURCE / front_end).rglob("*"):
            if file.suffix in (".py", ".js"):
                assert not named.search(file.read_text("utf-8")), file


def test_the_bundle_has_the_declared_tools():
    """To bring it up to date, run `python -m surefind.dsh.profile`."""
    assert json.loads((PLUGIN / "tools.json").read_bytes()) == json.loads(manifest())


def test_the_command_prints_a_models_text_when_asked(tmp_path):
    write(
        tmp_path,
        {"a.py": "def f():\n    return 42\n", "tests/b.py": "return 1\n", "c.js": "return"},
    )
    done = surefind("grep", "return", "--answer", "--skip-tests", "--exclude", "*.js", cwd=tmp_path)
    assert done.stdout == (
        "Found 1 match\n\na.py\nIn f 1-2\n1- def f():\nLine 2:     return 42\n\n"
        "(Skipped 1 match in tests.)\n"
    )
    done = surefind("grep", "return", "--skip-tests", "--exclude", "*.js", cwd=tmp_path)
    assert (done.stdout, done.stderr) == (
        "a.py:2:    return 42\n",
        "surefind: skipped 1 result in tests\n",
    )
    assert "Use the type ts," in surefind("grep", "-t", "tsx", "x", cwd=tmp_path).stderr
    advice = surefind("grep", "-F", "-S", "Return", cwd=tmp_path).stderr.partition(
        "Run: surefind "
    )[2]
    assert surefind(*advice.split("\n")[0].split(), cwd=tmp_path).returncode == 0
