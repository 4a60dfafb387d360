"""The installers for hosts other than dsh, and the doctor's check. No host is needed here."""

# ruff: noqa: F811

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import closing
from functools import partial
from itertools import pairwise
from pathlib import Path
from unittest.mock import ANY

import pytest
from support import RIPGREP, write
from support.hosts import files, home, load, path_without, server_of  # noqa: F401
from support.service import stops_its_service  # noqa: F401

from surefind.cli import main
from surefind.config import Settings
from surefind.config.sources import parse_flags
from surefind.frecency import list_history
from surefind.hosts import programs
from surefind.hosts.catalog import HOSTS
from surefind.hosts.doctor import check
from surefind.service.call import Call
from surefind.service.pool import Pool
from surefind.tools.methods import METHODS

LAUNCH = programs.launch()
SERVE = [*LAUNCH, "mcp", "--text-only"]
# Each host's file of servers, below the home, and the keys to ours.
SERVERS = {
    "claude-code": (".claude.json", "mcpServers"),
    "codex": (".codex/config.toml", "mcp_servers"),
    "cursor": (".cursor/mcp.json", "mcpServers"),
    "gemini": (".gemini/settings.json", "mcpServers"),
    "opencode": (".config/opencode/opencode.json", "mcp"),
    "pi": (".pi/agent/mcp.json", "mcpServers"),
}
JSON = {
    "empty": "",
    "comments alone": "// réglages",
    "bare": "{}",
    "empty lists": '{"KEY": {}, "hooks": { }}\n',
    "one line": '{"a":1,"KEY":{"b":{"command":"b"}}}',
    "comments": '// top\n{\n\t"a": "// /* ,}", // a\n\t"KEY": {\n\t\t/* none */\n\t} // z\n}\n',
    "trailing commas": '{\n    "KEY": {\n        "b": {"command": "設定"}, // b\n    },\n}',
    "Notepad": '\ufeff{\r\n  "a": 1.50 // a\r\n}\r\n',
}
TOML = {
    "empty": "",
    "no final newline": 'model = "a" # mine',
    "tables": '# top\n[mcp_servers.b]\ncommand = "b"\n\n# on tui\n[tui]\ntheme = "設定"\n',
    "empty table": "[mcp_servers]\n",
    "inline": 'mcp_servers = { b = { command = "b" } } # b\n',
    "dotted": 'mcp_servers.b.command = "b"\nmodel = "a"\n',
    "Notepad": '\ufeff# top\r\nmodel = "a"\r\n',
    "split": '[mcp_servers.b]\ncommand = "b"\n[tui]\n[mcp_servers.c]\ncommand = "c"\n',
    "policy": '[shell_environment_policy]\ninherit = "all"\n# z\n[tui]\n',
    "inline policy": '[shell_environment_policy]\nset = { A = "b" }\n',
    "dotted policy": 'shell_environment_policy.set.A = "b"\n[tui]\n',
    "mixed endings": '# top\r\nmodel = "a"\n',
}


def command(entry):
    return [entry["command"], *entry["args"]] if "args" in entry else entry["command"]


def settings_of(host):
    return parse_flags([value for flag, value in pairwise(server_of(host)) if flag == "--set"])


def is_within(old, new):
    """Whether every character of the old text is in the new, in order."""
    rest = iter(new)
    return all(character in rest for character in old)


@pytest.mark.parametrize(
    ("host", "text"),
    [
        pytest.param(host, text, id=f"{host}, {name}")
        for host in SERVERS
        for name, text in (TOML if host == "codex" else JSON).items()
    ],
)
def test_installing_only_adds_and_uninstalling_restores_every_byte(home, host, text):
    name, key = SERVERS[host]
    text = text.replace("KEY", key)
    before = files(write(home, {name: text}))
    assert main(["install", host, "--rg"]) == 0
    assert command(load(home / name)[key]["surefind"])[: len(SERVE)] == SERVE
    written = (home / name).read_bytes().decode()
    assert is_within(text, written)
    if text.endswith("\r\n"):
        assert "\n" not in written.replace("\r\n", "")
    [backup] = home.glob(f"{name}.surefind-*.bak")
    assert backup.read_bytes() == text.encode()
    assert main(["uninstall", host]) == 0
    assert files(home) == before


@pytest.mark.parametrize("flags", [[], ["--rg"]])
@pytest.mark.parametrize("host", HOSTS)
def test_a_dry_run_and_a_second_run_change_nothing(home, capsys, host, flags):
    for verb, said in [("install", "already installed"), ("uninstall", "not installed")]:
        before = set(home.rglob("*")), files(home)
        assert main([verb, host, "--dry-run", *flags]) == 0
        assert f"{host}: would " in capsys.readouterr().out
        assert (set(home.rglob("*")), files(home)) == before
        assert main([verb, host, *flags]) == 0
        once = set(home.rglob("*")), files(home)
        capsys.readouterr()
        assert main([verb, host]) == 0
        assert capsys.readouterr().out.startswith(f"{host}: {said}\n")
        assert (set(home.rglob("*")), files(home)) == once
    assert files(home) == {}


@pytest.mark.parametrize(
    ("host", "text", "edit"),
    [
        ("gemini", JSON["comments"], lambda text: text.replace("// top", "// later")),
        ("gemini", JSON["trailing commas"], lambda text: text.replace("設定", "c")),
        ("gemini", JSON["Notepad"], lambda text: text.replace("1.50", "2")),
        ("codex", TOML["tables"], lambda text: text + '\n# on trust\n[projects."/a"]\nb = 1\n'),
        ("codex", TOML["Notepad"], lambda text: text + "# later\r\n"),
    ],
)
def test_uninstalling_keeps_later_edits(home, host, text, edit):
    name, key = SERVERS[host]
    text = text.replace("KEY", key).replace("/* none */", '"b": {} /* b */')
    path = write(home, {name: text}) / name
    main(["install", host, "--rg"])
    path.write_bytes(edit(path.read_bytes().decode()).encode())
    assert main(["uninstall", host]) == 0
    assert path.read_bytes().decode() == edit(text)


@pytest.mark.parametrize(
    ("host", "text", "edit"),
    [
        (
            "cursor",
            '{"a": 1, "KEY": {\n  // "old": {}\n}}',
            lambda text: text.replace("1,", "2,", 1),
        ),
        ("codex", "[KEY] # none yet\n", lambda text: "a = 2\n" + text),
    ],
)
def test_uninstalling_keeps_a_table_that_holds_only_a_comment(home, host, text, edit):
    name, key = SERVERS[host]
    path = write(home, {name: (text := text.replace("KEY", key))}) / name
    main(["install", host])
    path.write_bytes(edit(path.read_bytes().decode()).encode())
    assert main(["uninstall", host]) == 0
    assert path.read_bytes().decode() == edit(text)


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize(
    "old", [["/o'ld dir/surefind"], ["/old dir/python", "-P", "-m", "surefind"]]
)
def test_installing_after_a_move_leaves_no_trace_of_the_old_place(home, monkeypatch, host, old):
    main(["install", host])
    record = HOSTS[host](False).record.relative_to(home).as_posix()
    fresh = files(home) | {record: ANY}
    main(["uninstall", host])
    with monkeypatch.context() as patch:
        patch.setattr("surefind.hosts.catalog.launch", lambda: old)
        main(["install", host])
    [(passed, said)] = check()
    assert not passed and f"run `surefind install {host}`" in said
    main(["install", host])
    assert files(home) == fresh
    main(["uninstall", host])
    assert files(home) == {}


@pytest.mark.parametrize(
    ("host", "name", "content", "cause"),
    [
        ("claude-code", ".claude.json", b'{\n"a" 1}', "not valid JSON: line 2"),
        ("claude-code", ".claude/settings.json", b"[]", "not a JSON object"),
        ("cursor", ".cursor/mcp.json", b"{,}", "not valid JSON"),
        ("cursor", ".cursor/hooks.json", b'{"hooks": {"postToolUse": {}}}', "must be a list"),
        ("gemini", ".gemini/settings.json", "{}".encode("utf-16"), "not UTF-8 text"),
        ("pi", ".pi/agent/mcp.json", b'{"mcpServers": []}', "mcpServers must be a table"),
        ("opencode", ".config/opencode/opencode.jsonc", b"{", "not valid JSON"),
        ("codex", ".codex/config.toml", b"a = ", "not valid TOML"),
        ("codex", ".codex/config.toml", b'shell_environment_policy.set.BASH_ENV = "a"', "is 'a'"),
    ],
)
def test_settings_that_cannot_be_used_stop_everything(home, capsys, host, name, content, cause):
    before = files(write(home, {name: content}))
    assert main(["install", host, "--rg"]) == 2
    said = capsys.readouterr().err
    assert f"{home / name}: " in said and cause in said
    assert files(home) == before
    assert check() == [(True, "surefind is installed in none")]


@pytest.mark.parametrize(
    ("host", "variable", "name"),
    [
        ("claude-code", "CLAUDE_CONFIG_DIR", ".claude.json"),
        ("codex", "CODEX_HOME", "config.toml"),
        ("gemini", "GEMINI_CLI_HOME", ".gemini/settings.json"),
        ("opencode", "XDG_CONFIG_HOME", "opencode/opencode.json"),
        ("pi", "PI_CODING_AGENT_DIR", "mcp.json"),
    ],
)
def test_a_hosts_variable_moves_its_files(home, tmp_path, monkeypatch, host, variable, name):
    monkeypatch.setenv(variable, str(tmp_path))
    assert main(["install", host, "--rg"]) == 0
    assert name in files(tmp_path) and files(home) == {}


def test_what_the_user_gives_our_server_outlasts_an_update(home):
    main(["install", "codex"])
    path = home / ".codex/config.toml"
    text = path.read_text("utf-8").replace('=10000"', '=30000", "--set", "hints=false"')
    write(home, {path: text + '[mcp_servers.surefind.env]\nA = "b"\n# on tui\n[tui]\n'})
    before = files(home)
    assert main(["install", "codex"]) == 0
    assert files(home) == before
    assert "maxTextBytes=30000 --set hints=false" in " ".join(server_of("codex"))
    assert main(["uninstall", "codex"]) == 0
    assert path.read_bytes() == b"# on tui\n[tui]\n"


@pytest.mark.parametrize(
    ("host", "limit"), [("codex", 12_000), ("gemini", 40_000), ("pi", 20_000), ("vscode", 8_192)]
)
def test_a_host_that_cuts_text_gets_a_setting_under_its_limit(home, host, limit):
    main(["install", host])
    assert limit * 0.8 < settings_of(host)["maxTextBytes"] < limit


@pytest.mark.parametrize("host", HOSTS)
def test_only_a_host_whose_own_tools_read_anywhere_lets_the_server(home, host):
    main(["install", host])
    assert settings_of(host).get("allowedPaths") == (["/"] if host in ("codex", "pi") else None)


def test_codex_with_a_profile_of_permissions_keeps_the_server_to_the_project(home):
    write(home, {".codex/config.toml": 'default_permissions = "mine"\n'})
    main(["install", "codex"])
    assert "allowedPaths" not in settings_of("codex")


def test_the_paths_that_the_user_allows_are_not_widened(home):
    main(["install", "pi"])
    path = home / ".pi/agent/mcp.json"
    path.write_bytes(path.read_bytes().replace(b"allowedPaths=/", b"allowedPaths=/docs"))
    assert main(["install", "pi"]) == 0
    assert settings_of("pi")["allowedPaths"] == ["/docs"]


def test_opencode_gets_the_form_that_its_settings_have(home):
    path = write(home, {".config/opencode/opencode.jsonc": '{"mcp": {"servers": {}}}'})
    main(["install", "opencode"])
    assert load(path / ".config/opencode/opencode.jsonc")["mcp"]["servers"]["surefind"]["command"]
    assert ".config/opencode/opencode.json" not in files(home)


@pytest.mark.unix("no symbolic links under Wine")
def test_linked_private_settings_stay_so(home, tmp_path):
    target = write(tmp_path, {"dotfile": "{}"}) / "dotfile"
    target.chmod(0o640)
    (home / ".claude.json").symlink_to(target)
    main(["install", "claude-code"])
    assert (home / ".claude.json").is_symlink() and "surefind" in target.read_text()
    assert {path.stat().st_mode & 0o777 for path in home.glob(".claude.json*")} == {0o640}


@pytest.mark.unix("no POSIX shell")
def test_the_hook_and_the_path_script_run_in_a_shell(home, tmp_path, monkeypatch):
    (odd := home / "$a `b`").mkdir()
    (odd / "surefind").write_text(f'#!/bin/sh\nexec "{sys.executable}" -m surefind "$@"\n')
    (odd / "surefind").chmod(0o755)
    monkeypatch.setattr("surefind.hosts.catalog.launch", lambda: [str(odd / "surefind")])
    main(["install", "claude-code", "--rg"])
    hooks = load(home / ".claude/settings.json")["hooks"]
    record, start = (hooks[event][0]["hooks"][0]["command"] for event in hooks)
    event = {"cwd": str(write(tmp_path, {"a": ""})), "tool_input": {"file_path": "a"}}
    subprocess.run(record, shell=True, input=json.dumps(event).encode(), check=True)
    assert [entry.path for entry in list_history()] == [str(tmp_path / "a")]
    environment = {"CLAUDE_ENV_FILE": str(tmp_path / "env"), "PATH": os.defpath}
    line = f'{start}; . "$CLAUDE_ENV_FILE"; command -v rg'
    found = subprocess.check_output(line, shell=True, env=environment, text=True)
    assert Path(found.strip()).resolve() == programs.accelerator().resolve()


def test_powershell_gets_its_own_quotes():
    words = ["C:/Users/张 三’s/O'k/surefind.exe", "record"]
    assert programs.shell_line(words, True) == "& 'C:/Users/张 三’’s/O''k/surefind.exe' record"
    node = ["C:/Program Files/node.exe", "C:/a b/surefind.js", "record"]
    assert programs.shell_line(node, True) == "& '{}' '{}' record".format(*node)
    assert programs.shell_line(["C:/张三/surefind.exe", "a"], True) == "C:/张三/surefind.exe a"


def test_rg_needs_a_real_ripgrep_which_may_be_the_hosts_own(home, monkeypatch, capsys):
    monkeypatch.setenv("PATH", os.pathsep.join(path_without("rg")))
    monkeypatch.setenv("SUREFIND_RG_WAIT", "1")  # or its service may start after the test has ended
    assert main(["install", "pi", "--rg"]) == 2
    assert "install ripgrep" in capsys.readouterr().err and files(home) == {}
    own = home / ".pi/agent/bin" / programs.RG
    own.parent.mkdir(parents=True)
    shutil.copy(RIPGREP, own)
    before = files(home)
    assert main(["install", "pi", "--rg"]) == 0
    assert own.read_bytes() == programs.accelerator().read_bytes()
    [(passed, said)] = check()
    assert passed and said.endswith("the hook and surefind-rg are in place")
    assert main(["uninstall", "pi"]) == 0
    assert files(home) == before


@pytest.fixture
def no_server_check(monkeypatch):
    monkeypatch.setattr("surefind.hosts.doctor._check_server", lambda command: None)


def counting_ripgrep(path, version):
    write(path.parent, {path.name: f'#!/bin/sh\necho >> "$0.runs"\necho ripgrep {version}\n'})
    path.chmod(0o755)
    return path


@pytest.mark.unix("no shell scripts")
@pytest.mark.parametrize("host", sorted(HOSTS.keys() - {"gemini"}))
def test_a_ripgrep_that_gains_nothing_is_named(home, monkeypatch, capsys, no_server_check, host):
    monkeypatch.setenv("SUREFIND_RIPGREP", str(counting_ripgrep(home / "rg", "12.1.1")))
    assert main(["install", host, "--rg"]) == 0
    assert re.search("gains nothing.*'ripgrep 12.1.1'", capsys.readouterr().out)
    (home / "rg.runs").unlink()
    [(passed, said)] = check()
    assert not passed and re.search("gains nothing.*'ripgrep 12.1.1'", said)
    assert (home / "rg.runs").read_text() == "\n"


@pytest.mark.unix("no shell scripts")
def test_codex_is_judged_by_the_ripgrep_that_it_brings(home, monkeypatch, capsys):
    package = home / "node_modules/@openai/codex"
    counting_ripgrep(package / "bin/codex", "")
    counting_ripgrep(package.with_name("codex-linux-x64") / "vendor/a/codex-path/rg", "99.0.0")
    monkeypatch.setenv("PATH", str(package / "bin"), prepend=os.pathsep)
    assert main(["install", "codex", "--rg"]) == 0
    assert "codex-path/rg is 'ripgrep 99.0.0'" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("host", "settings", "is_sandboxed"),
    [
        ("codex", {}, True),
        ("codex", {".codex/config.toml": 'sandbox_mode = "danger-full-access"'}, False),
        ("cursor", {}, True),
        ("claude-code", {".claude/settings.json": '{"sandbox": {"enabled": true}}'}, True),
        ("claude-code", {}, False),
    ],
)
def test_a_sandboxed_shell_is_said_to_gain_nothing(
    home, capsys, monkeypatch, no_server_check, host, settings, is_sandboxed
):
    monkeypatch.setattr("surefind.hosts.catalog.has_bash", lambda: True)
    write(home, settings)
    assert main(["install", host, "--rg"]) == 0
    [(passed, said)] = check()
    assert passed != is_sandboxed
    for text in (said, capsys.readouterr().out):
        assert bool(re.search("gains nothing.*sandbox", text)) == is_sandboxed


def test_gemini_is_given_no_rg_and_no_advice_to_use_one(home, capsys):
    assert main(["install", "gemini", "--rg"]) == 0
    said = capsys.readouterr().out
    assert "gains nothing" in said and "PATH" not in said
    assert not list(home.rglob(programs.RG))


def test_claude_code_gets_a_hook_for_the_shell_that_will_run_it(home, monkeypatch):
    monkeypatch.setattr("surefind.hosts.catalog.launch", lambda: ["C:/a b/surefind.exe"])
    bash = {"type": "command", "command": "'C:/a b/surefind.exe' record --hook"}
    powershell = {"type": "command", "command": f"& {bash['command']}", "shell": "powershell"}
    for handler in (powershell, bash, powershell):
        monkeypatch.setattr("surefind.hosts.catalog.has_bash", partial(bash.__eq__, handler))
        assert main(["install", "claude-code"]) == 0
        [group] = load(home / ".claude/settings.json")["hooks"]["PostToolUse"]
        assert group["hooks"] == [handler]


def test_with_no_host_named_only_those_that_are_there_are_set_up(home, private_state, capsys):
    assert main(["install"]) == 2
    assert "found no agent host" in capsys.readouterr().err and not list(home.iterdir())
    shutil.copy(RIPGREP, private_state / "tools" / programs.RG.replace("rg", "claude"))
    there = {".codex/auth.json": "{}", ".dsh/profiles/web/package.json": "{}"}
    before = files(write(home, there | {".cursor/mcp.json.surefind-1.bak": ""}))
    assert main(["install"]) == 0
    done, _, to_do = capsys.readouterr().out.partition("\nLeft for you to do:\n")
    assert re.findall("(?m)^(.*): installed", done) == ["dsh web", "claude-code", "codex"]
    assert re.fullmatch("  claude-code: allow .*\n  codex: type /hooks .*\n", to_do)
    assert {name.split("/")[0] for name in files(home)} == {
        *(".claude", ".claude.json", ".codex", ".dsh")
    }
    assert main(["uninstall"]) == 0
    assert files(home) == before
    capsys.readouterr()
    assert main(["uninstall"]) == 0
    assert capsys.readouterr().out == "surefind is installed in no host\n"


def test_with_no_host_named_a_broken_one_stops_only_itself(home, capsys):
    write(home, {".cursor/mcp.json": "{", ".codex/auth.json": "", ".pi/agent/auth.json": ""})
    assert main(["install", "--rg"]) == 2
    assert "cannot install in cursor" in capsys.readouterr().err
    assert os.listdir(home / ".cursor") == ["mcp.json"]
    assert server_of("codex") and server_of("pi")
    assert list(home.rglob(programs.RG)) == [home / ".pi/agent/bin" / programs.RG]


def test_the_doctor_starts_the_server_and_names_each_fault(home):
    main(["install", "cursor"])
    state = "the server answers, and the hook is in place"
    assert check() == [(True, f"cursor: installed, and not used yet: {state}")]
    path = home / ".cursor/mcp.json"
    sound = path.read_bytes()
    for content, cause in [
        (sound.replace(b'"--cwd"', b'"--cdw", "--cwd"'), "unrecognized arguments: --cdw"),
        (sound[:-5], "not valid JSON"),
        (b"{}", "run `surefind install cursor`"),
    ]:
        path.write_bytes(content)
        [(passed, said)] = check()
        assert not passed and cause in said
    path.write_bytes(sound)
    (home / ".cursor/hooks.json").unlink()
    [(passed, said)] = check()
    assert not passed and "hooks.json" in said


@pytest.mark.parametrize("arguments", [["dsh", "--rg"], ["pi", "--profile", "web"], ["emacs"]])
def test_a_flag_for_another_host_is_refused(home, arguments):
    with pytest.raises(SystemExit, match="2"):
        sys.exit(main(["install", *arguments]))


def test_a_page_of_short_lines_ends_before_opencode_would_cut_it(tmp_path):
    write(tmp_path, {"a": "".join(f"s{number}\n.\n.\n" for number in range(1000))})
    call = {"cwd": str(tmp_path), "pattern": "s", "limit": 1000, "context": 1, "text": True}
    with closing(Pool()) as pool:
        grep = partial(METHODS["grep"], Call(pool, Settings(enabled=False)))
        first = grep(call)
        second = grep(call | {"cursor": first["nextCursor"]})
    assert 1900 < first["text"].count("\n") < 2000
    rows = re.findall(r"(?m)^Line \d+: s(\d+)", f"{first['text']}\n{second['text']}")
    assert rows == list(map(str, range(1000)))
