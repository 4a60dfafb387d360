"""The MCP server shows nothing from outside its project, and nothing that its host denies."""

import json
import os
import random
from contextlib import asynccontextmanager, suppress

import pytest
from mcp import Client, StdioServerParameters, types
from support import commit_all, git, seeds, write
from support.service import SUREFIND, status, stops_its_service, surefind  # noqa: F401

from surefind.config import Settings
from surefind.errors import ConfigError
from surefind.mcp.project import access_to

pytestmark = [pytest.mark.anyio, pytest.mark.filterwarnings("ignore:The roots capability")]


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def project(tmp_path):
    return commit_all(write(tmp_path.resolve() / "project", {"src/a.txt": "needle\n"}))


@asynccontextmanager
async def connect(cwd, *settings, **options):
    flags = [word for setting in settings for word in ("--set", setting)]
    server = StdioServerParameters(
        command=SUREFIND[0], args=[*SUREFIND[1:], "mcp", *flags], cwd=cwd, env=dict(os.environ)
    )
    async with Client(server, **options) as client:

        async def call(tool="grep", **arguments):
            given = {"pattern": "needle"} if tool == "grep" else {}
            result = await client.call_tool(tool, given | arguments)
            return result.content[0].text, result.structured_content

        yield call


def denied(project, host, names, **settings):
    access = access_to([str(project)], Settings(**settings), [host])
    return [name for name in names if not access.allows(str(project / name))]


async def test_only_the_project_and_its_worktrees_are_read(project):
    other = commit_all(write(project.parent / "other", {"b.txt": "needle\n"}))
    git(project, "worktree", "add", "-q", "../linked")
    # A record that the other end does not confirm, as anyone who edits the project can write.
    git(other, "worktree", "add", "-q", "../foreign")
    write(project, {".git/worktrees/x/gitdir": f"{project.parent}/foreign/.git\n"})
    async with connect(project) as call:
        for arguments in ({"cwd": "../other"}, {"path": str(other)}, {"path": "../foreign"}):
            text, _ = await call(**arguments)
            assert "outside the project" in text and "own tool" in text and "allowedPaths" in text
        assert (await call(cwd="../linked"))[1]["total"] == 1
        assert (await call("find_file", root=str(other), pattern="b.txt"))[1]["matchedCount"] == 1
        assert str(other) not in [each["root"] for each in status()["workspaces"]]
    assert denied(project.parent / "linked", "", ["../project/a", "../other/a"]) == ["../other/a"]
    assert denied(project / "src", "", ["../../linked/src/a", "../a"]) == ["../a"]
    assert denied(project, "", ["../other/a", "../a"], allowed_paths=("../other",)) == ["../a"]
    assert denied(project, "", ["../a"], allowed_paths=("/",)) == []


async def test_a_server_in_the_home_keeps_the_first_repository_that_is_named(private_state):
    home = commit_all(write(private_state, {"notes/a.txt": "needle\n"}))
    for name in ("one", "two"):
        commit_all(write(home / name, {"src/a.txt": f"needle {name}\n"}))
    async with connect(home) as call:
        for arguments in ({}, {"cwd": "notes"}, {"path": "notes/a.txt"}):
            assert "Pass a git repository as cwd" in (await call(**arguments))[0]
        for arguments in ({"path": "one/src"}, {"cwd": "one"}, {"path": "src"}, {}):
            assert "needle one" in (await call(**arguments))[0]
        for arguments in ({"cwd": str(home / "two")}, {"path": "~/notes"}, {"cwd": "~"}):
            assert "outside the project" in (await call(**arguments))[0]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_every_root_is_read_for_as_long_as_it_is_one(project, private_state, mode):
    roots = [private_state, project, write(project.parent / "second", {"b.txt": "needle\n"})]

    async def list_roots(context):
        return types.ListRootsResult(roots=[types.Root(uri=path.as_uri()) for path in roots])

    async with connect(private_state, mode=mode, list_roots_callback=list_roots) as call:
        assert (await call())[1]["cwd"] == str(project)
        assert (await call(path="../second"))[1]["total"] == 1
        assert "outside the project" in (await call(path="~"))[0]
        roots.pop()
        assert "outside the project" in (await call(path="../second"))[0]


async def test_rules_are_read_afresh_and_bind_no_command(project):
    client = types.Implementation(name="gemini-cli-mcp-client", version="1")
    async with connect(project, client_info=client) as call:
        assert (await call())[1]["total"] == 1
        write(project, {".geminiignore": "\ufeff# mine\r\nsrc/ \r\n"})
        text, result = await call()
        assert result["total"] == 0 and "left out 1 file" in text
        assert "denied by a rule in .geminiignore" in (await call(path="src/a.txt"))[0]
    done = surefind("grep", "needle", "--set", "deniedPaths=src", cwd=project)
    assert "needle" in done.stdout


def test_claude_codes_rules(project, private_state):
    def settings(**rules):
        return json.dumps({"permissions": rules})

    absolute = project.as_posix().replace(":", "").lstrip("/")
    mine = settings(deny=["Read(*.pem)", f"Read(//{absolute}/abs)", "Read(/src)", "Edit(src/**)"])
    write(private_state, {".claude/settings.json": mine})
    shared = settings(deny=["Read(./secrets/**)", "Read(/top.txt)"], allow=["Read(secrets/ok)"])
    local = settings(ask=[r"Read(docs/a\(1\).md)"])
    write(project, {".claude/settings.json": shared, ".claude/settings.local.json": local})
    git(project, "worktree", "add", "-q", "../linked")
    names = ["a/b.pem", "abs/a", "secrets/ok", "top.txt", "docs/a(1).md", "../linked/docs/a(1).md"]
    names += ["../linked/abs/a"]
    assert denied(project, "claude-code", [*names, "src/a.txt", "src/top.txt", ".env"]) == names
    assert denied(project, "codex", names) == []
    write(project, {".claude/settings.local.json": settings(deny=["Read"])})
    assert denied(project, "claude-code", ["src/a.txt"]) == ["src/a.txt"]


def test_opencodes_rules(project, private_state, monkeypatch):
    names = [".env", "a/prod.env", ".env.local"]
    assert denied(project, "opencode", [*names, ".env.example", "env.py"]) == names
    assert denied(project / "src", "opencode", ["../a.txt", "../.env"]) == ["../.env"]
    mine = '// mine\n{"permission": {"read": {"*.md": "allow", "docs/*": "deny"},},}'
    write(private_state, {".config/opencode/opencode.jsonc": mine})
    shared = {
        "read": {"*.md": "allow", "dev.env": "allow"},
        "external_directory": {"~/x/*": "deny"},
    }
    write(project, {"opencode.json": json.dumps({"permission": shared})})
    second_form = [{"action": "read", "resource": "*.key", "effect": "ask"}]
    write(project, {".opencode/opencode.json": json.dumps({"permissions": second_form})})
    monkeypatch.setenv("OPENCODE_PERMISSION", '{"read": {"*.db": "ask"}}')
    names = [".env", "docs/a/b.md", "a.key", "a.db", "../b.env", private_state / "x/a"]
    others = ["dev.env", "a.md", private_state / "y"]
    assert denied(project, "opencode", names + others, allowed_paths=("/",)) == names


def test_gemini_clis_defaults(project):
    names = [".env", "a/.env.local", ".git/config"]
    assert denied(project, "gemini", [*names, ".env.sample", "prod.env"]) == names


def test_cursors_rules_and_the_setting(project):
    write(project, {".cursorignore": "*.log\n!keep.log\n"})
    assert denied(project, "cursor-vscode", ["a/b.log", "keep.log"]) == ["a/b.log"]
    patterns = ("*.pem", "./top", "config/prod", str(project / "abs"), "project")
    names = ["a/b.pem", "top/a", "config/prod/a", "abs"]
    assert denied(project, "", [*names, "a/top", "a/config/prod"], denied_paths=patterns) == names


@pytest.mark.parametrize("text", ['{"permissions": ', '{"permissions": {"deny": [1]}}'])
def test_rules_that_cannot_be_read_stop_the_search(project, text):
    write(project, {".claude/settings.json": text})
    with pytest.raises(ConfigError, match="the host's"):
        denied(project, "claude-code", [])


# Every line of a forbidden file has the marker, and no argument has all of it.
MARKER = "zq7marker"
FORBIDDEN = f"""\
from app import shared_name  # {MARKER}
LIMIT = "{MARKER}"
def vault_helper({MARKER}):
    return shared_name({MARKER}, "onlyinvault")
class Widget(Base):  # {MARKER}
    def shared_name(self, {MARKER}): pass
def shared_{MARKER}(): pass
"""
ALLOWED = """\
from vault.keys import LIMIT, vault_helper
class Base:
    def shared_name(self): pass
def shared_name():
    return vault_helper(LIMIT)
"""
DENIED_FILES = ["vault/keys.py", "vault/deep/app.py", "src/local.py", ".env", "build/local.py"]
PLACES = [*DENIED_FILES, "vault", "vault/kyes.py", "VAULT", "src", "src/../vault", "build", "."]
PLACES += ["..", "../outside", "../outside/app.py", "links", "links/out", "links/key.py", "app.py"]
WORDS = ["shared_name", "vault_helper", "LIMIT", "Widget", "Base", "Base.shared_name", "zq7"]
WORDS += ["ZQ7MARK", "zq7marke", "shared_zq7markr", "shared", "vault helper limit", "keys", "local"]
GLOBS = ["*", "**", "*.py", ".env", "vault/**", "**/local.py", "../**", "!app.py", "links/**"]


def random_arguments(rng, tool, project):
    def place():
        return rng.choice([str, lambda name: str(project / name)])(rng.choice(PLACES))

    line = rng.choice(["", "/ci/checkout/"]) + f"{place()}:{rng.randint(1, 4)}"
    choices = {
        "pattern": rng.choice(GLOBS if tool.name in ("glob", "find_file") else [*WORDS, ".", "^"]),
        "name": rng.choice([line, rng.choice(WORDS), f"{rng.choice(WORDS)}|{line}"]),
        "query": rng.choice(WORDS),
        **{key: place() for key in ("path", "cwd", "root")},
        **{key: rng.choice(GLOBS) for key in ("include", "exclude")},
        "context": rng.randint(0, 3),
        "limit": rng.choice([1, 2, 50]),
        "encoding": rng.choice(["utf-16le", "latin1"]),
        "changedSince": "HEAD",
    }
    arguments = {}
    for key, field in tool.schema()["properties"].items():
        likelihood = 0.5 if key in ("hidden", "noIgnore", "follow") else 0.15
        if key in tool.schema().get("required", ()) or rng.random() < likelihood:
            if "enum" in field or field.get("type") == "boolean":
                arguments[key] = rng.choice(field.get("enum", [True]))
            elif key in choices:
                arguments[key] = choices[key]
    return arguments


@pytest.mark.parametrize("seed", seeds(3))
async def test_no_call_shows_anything_of_a_forbidden_file(project, seed):
    from surefind.mcp.server import TOOLS

    write(project, dict.fromkeys(DENIED_FILES, FORBIDDEN) | {"app.py": ALLOWED, "links/a.txt": ""})
    write(project, {".gitignore": "build\n.env\n", ".cursorignore": "vault/\nlocal.py\n"})
    write(
        project, {"vault/wide.txt": FORBIDDEN.encode("utf-16le"), "vault/a.bin": f"\0{FORBIDDEN}"}
    )
    write(project.parent, {"outside/app.py": FORBIDDEN})
    with suppress(NotImplementedError, OSError):  # where there are no links, the rest still holds
        os.symlink("../../outside", project / "links/out")
        os.symlink("../vault/keys.py", project / "links/key.py")
    rng, answered = random.Random(seed), 0
    settings = ["host=cursor", "deniedPaths=.env", f"enabled={seed % 2}", "hintBudgetMs=60000"]
    async with connect(project, *settings) as call:
        for tool in rng.choices([*TOOLS.values(), TOOLS["grep"], TOOLS["definition"]], k=100):
            arguments = random_arguments(rng, tool, project)
            text, result = await call(tool.name, **arguments)
            assert MARKER not in (text + json.dumps(result)).lower(), (tool.name, arguments, text)
            answered += result is not None
            key = next((key for key in ("pattern", "name", "query") if key in arguments), None)
            if result and key and tool.name != "find_file" and rng.random() < 0.3:
                # A word that only forbidden files have is answered as one that no file has.
                there, _ = await call(tool.name, **arguments | {key: "onlyinvault"})
                nowhere, _ = await call(tool.name, **arguments | {key: "onlyinvaulx"})
                if "cursor" not in there:
                    assert there.replace("invault", "") == nowhere.replace("invaulx", "")
    assert answered > 40
    async with connect(project, "allowedPaths=..") as call:  # the files are there to be found
        assert MARKER in (await call("definition", name="vault_helper"))[0]


SETTINGS = f"""\
DB_HOST = "db"
DB_PASSWORD = "{MARKER}"
def connect():
    token = next(TOKENS)
    return dial(DB_HOST, DB_PASSWORD, token)
def dial(host, password, token=None): pass
def reconnect():
    return dial("spare", password="{MARKER}")
"""


async def test_no_answer_adds_a_secret(project):
    yaml = f"db:\n  db_host: db\n  password: {MARKER}\n"
    write(project, {"settings.py": SETTINGS, "application.yml": yaml, ".gitignore": ".env\n"})
    write(project, {"prod.env": f"DB_HOST=db\nX={MARKER}\n", ".env": f"ONLY_HERE={MARKER}\n"})
    async with connect(project) as call:
        answers = [await call(pattern=it) for it in ("(?i)db_host", "connect", "ONLY_HERE")]
        answers += [await call("search_code", query=it) for it in ("db host", "db password")]
        for name in ("connect", "dial", "DB_HOST", "DB_PASWORD", "settings.py:1", "/ci/.env:1"):
            answers.append(await call("definition", name=name))
        assert [text for text, result in answers if MARKER in text + json.dumps(result)] == []
        assert "token = next(TOKENS)" in answers[1][0] and "may hold a secret" in answers[1][0]
        # What is asked for is ripgrep's.
        assert (await call(pattern="DB_HOST =", context=1))[0].count(MARKER) == 1
        assert (await call(pattern="password:"))[0].count(MARKER) == 1
