"""An option is declared once, and every front end has it from there."""

import inspect
import re
from pathlib import Path

import pytest
from support import write
from support.oracle import rg_grep
from support.service import stdio_peer, stops_its_service, surefind  # noqa: F401

import surefind as package
from surefind import Workspace
from surefind.mcp.server import TOOLS
from surefind.options import (
    CodeOptions,
    DefinitionOptions,
    GlobOptions,
    GrepOptions,
    OutlineOptions,
    SearchOptions,
    fields,
)

DECLARATIONS = {
    "grep": GrepOptions,
    "glob": GlobOptions,
    "search": SearchOptions,
    "definition": DefinitionOptions,
    "outline": OutlineOptions,
    "search_code": CodeOptions,
}


@pytest.mark.parametrize("method", DECLARATIONS)
def test_the_signature_has_the_declared_options_and_defaults(method):
    parameters = inspect.signature(getattr(Workspace, method)).parameters
    declared = {field.name: field for field in fields(DECLARATIONS[method])}
    assert set(parameters) - {"self", "cwd", "cancel", "dialect"} == set(declared)
    for name, field in declared.items():
        if (default := parameters[name].default) is not inspect.Parameter.empty:
            # The library's documented default, 0, stands for a context that was not given.
            expected = 0 if name == "context" else field.default
            assert field.checked(default) == expected, name


def test_invert_is_named_in_no_front_end_and_works_in_all(tmp_path):
    source = Path(package.__file__).parent
    for front_end in ("cli", "mcp", "dsh", "service"):
        for file in (source / front_end).rglob("*.py"):
            assert not re.search(r"\binvert\b", file.read_text("utf-8")), file
    write(tmp_path, {"a.txt": "needle\nhay\n\nneedle\nstraw"})
    expected = [number for _, number, _ in rg_grep(tmp_path, "needle", flags=["-v"])]
    assert expected == [2, 3, 5]
    with Workspace(tmp_path) as workspace:
        assert [m.line_number for m in workspace.grep("needle", invert=True).matches] == expected
    printed = surefind("grep", "-v", "needle", cwd=tmp_path).stdout
    assert [int(row.split(":")[1]) for row in printed.splitlines()] == expected
    with stdio_peer() as peer:
        params = TOOLS["grep"].params({"pattern": "needle", "invert": True}, str(tmp_path))
        assert [m["lineNumber"] for m in peer.call("grep", **params)["matches"]] == expected


def test_an_unknown_option_is_named():
    with pytest.raises(package.UsageError, match="'ignoreCase'; the nearest is 'ignore_case'"):
        GrepOptions.of({"pattern": "a", "ignoreCase": True})


def test_the_protocols_text_asks_for_words_and_not_for_binary_files(tmp_path):
    write(tmp_path, {"a.bin": "\0needle\n"})
    with stdio_peer() as peer:
        search = {"cwd": str(tmp_path), "pattern": "needle"}
        assert "binaryAsText true" in peer.call("grep", **search, text=True)["text"]
        assert peer.call("grep", **search, binaryAsText=True)["total"] == 1
