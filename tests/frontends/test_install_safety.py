"""The installers lose nothing of the user's, whatever the host and however its files are kept."""

# ruff: noqa: F811

import copy
import json
import os
import re
import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
import tomlkit
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import RIPGREP, UNDER_WINE, write
from support.hosts import files, home, load, server_of  # noqa: F401

from surefind.cli import main
from surefind.config import editing
from surefind.hosts import programs
from surefind.hosts.catalog import HOSTS
from surefind.hosts.entries import Hook
from surefind.hosts.parts import Settings
from surefind.hosts.patch import add_row

ALL = ["dsh", *HOSTS]
PROFILE = ".dsh/profiles/web"
SCRIPT = programs.launch()[0].replace("\\", "/")
USERS_HOOKS = [
    "'/opt/my tools/format.sh' && surefind record --hook",
    f"/opt/format.sh&&{SCRIPT} record --hook",
    f"{SCRIPT} record --hook; lint",
    f"{SCRIPT} record --hook",
    "surefind record --hook",
    "lint",
]
USERS_SERVERS = [["uvx", "surefind", "mcp"], [programs.launch()[0], "mcp", "--text-only"]]
no_links = pytest.mark.unix("no symbolic links under Wine")


def settings_file(home, host, content=None):
    """The file with the host's servers, or dsh's patch, made as the host would."""
    if host == "dsh":
        path = write(home, {f"{PROFILE}/package.json": "{}"}) / PROFILE / "cordis.patch.yml"
    else:
        path = HOSTS[host](False).settings.path
    default = {".yml": "- id: a\n", ".toml": "a = 1\n"}.get(path.suffix, '{"a": 1}\n')
    return write(home, {path: content or default}) / path


def table_at(tree, keys):
    for key in keys:
        tree = tree.setdefault(key, {})
    return tree


def add_hook(tree, hook, command):
    handler = {"type": "command", "command": command}
    item = handler if hook.group is None else {"hooks": [handler]}
    table_at(tree, ["hooks"]).setdefault(hook.event, []).append(item | {"matcher": "Mine"})


def add_server(tree, server, words, name="surefind"):
    entry = {"command": words} if server.one_list else {"command": words[0], "args": words[1:]}
    table_at(tree, server.keys[:-1])[name] = entry


def hook_file(host):
    described = HOSTS[host](False)
    return next(
        (file.path, entry)
        for file in [described.settings, *described.others]
        for entry in (file.entries if isinstance(file, Settings) else [])
        if isinstance(entry, Hook)
    )


def dump(path, tree):
    return tomlkit.dumps(tree) if path.suffix == ".toml" else json.dumps(tree, indent=2)


@pytest.mark.parametrize("command", USERS_HOOKS[:-1], ids=range(5))
@pytest.mark.parametrize("host", ["claude-code", "codex", "cursor", "gemini", "vscode"])
def test_a_users_hook_stays_and_is_not_doubled(home, capsys, host, command):
    path, hook = hook_file(host)
    add_hook(tree := {}, hook, command)
    before = files(write(home, {path: dump(path, tree)}))
    for verb in ("uninstall", "install", "install", "uninstall"):
        assert main([verb, host]) == 0
        assert load(path)["hooks"] == tree["hooks"]
        assert f"hook in {path} is your own" in capsys.readouterr().out
    assert files(home) == before


@pytest.mark.parametrize("words", USERS_SERVERS, ids=["uvx", "as the installer would"])
@pytest.mark.parametrize("host", HOSTS)
def test_a_users_server_stays(home, capsys, host, words):
    described = HOSTS[host](False)
    add_server(tree := {}, described.server, words)
    before = files(write(home, {described.settings.path: dump(described.settings.path, tree)}))
    for verb in ("uninstall", "install", "install", "uninstall", "uninstall"):
        assert main([verb, host]) == 0
        assert server_of(host) == words
        assert ("have your server run" in capsys.readouterr().out) == (verb == "install")
    assert files(home) == before


def test_a_server_stays_the_users_after_they_give_it_our_command(home):
    described = HOSTS["gemini"](False)
    for words, verb in [(USERS_SERVERS[0], "install"), (described.server.words(), "uninstall")]:
        path = described.settings.path
        add_server(tree := load(path) if path.exists() else {}, described.server, words)
        write(home, {path: dump(path, tree)})
        assert main([verb, "gemini"]) == 0
        assert server_of("gemini") == words


@pytest.mark.parametrize("content", ["", "[", "{}"])
def test_a_damaged_record_does_not_stop_an_uninstall(home, content):
    main(["install", "codex"])
    HOSTS["codex"](False).record.write_text(content)
    assert main(["uninstall", "codex"]) == 0
    assert files(home) == {}


@pytest.mark.parametrize("host", ["opencode", "pi"])
def test_a_plugin_that_the_user_wrote_or_edited_stays(home, host):
    [plugin] = HOSTS[host](False).others
    main(["install", host])
    for content in (plugin.path.read_bytes() + b"// mine\n", b"// all mine"):
        plugin.path.write_bytes(content)
        for verb in ("install", "uninstall", "install"):
            assert main([verb, host]) == 0
            assert plugin.path.read_bytes() == content


def test_a_users_row_in_dsh_and_files_beside_the_plugin_stay(home):
    path = settings_file(home, "dsh", "- insert:\n  - {id: surefind, name: ./mine/index.js}\n")
    before = files(home)
    for verb in ("install", "uninstall"):
        assert main([verb, "dsh"]) == 0
        assert files(home) == before
    before = files(write(home, {path: "[]", f"{PROFILE}/surefind-plugin/notes.md": "mine"}))
    assert main(["install", "dsh"]) == main(["uninstall", "dsh"]) == 0
    assert files(home) == before


@pytest.mark.parametrize(
    ("name", "stays"), [("./surefind-plugin/./index.js", True), ("./mine/index.js", False)]
)
def test_dshs_plugin_stays_while_a_users_row_loads_it(home, name, stays):
    patch = settings_file(home, "dsh", "[]")
    assert main(["install", "dsh"]) == 0
    patch.write_text(f"- insert:\n  - {{id: surefind, name: {name}}}\n")
    assert main(["uninstall", "dsh"]) == 0
    assert (patch.parent / "surefind-plugin/index.js").exists() == stays


@pytest.mark.parametrize(
    ("host", "text"),
    [
        ("codex", 'a = """\n[mcp_servers.surefind]\n\n[mcp_servers]\n"""\n'),
        ("codex", "a = '''\n\n[shell_environment_policy.set]\n[shell_environment_policy]\n'''\n"),
        ("dsh", "- id: a\n  note: |\n" + re.sub("(?m)^(?=.)", "    ", add_row(""))),
    ],
)
def test_text_that_looks_like_ours_inside_a_string_stays(home, host, text):
    path = settings_file(home, host, text)
    main(["install", host, *["--rg"] * (host != "dsh")])
    path.write_bytes(b"# later\n" + path.read_bytes())
    assert main(["uninstall", host]) == 0
    assert path.read_bytes().decode() == "# later\n" + text


@no_links
@pytest.mark.parametrize("host", ALL)
def test_a_file_in_a_read_only_store_stops_everything(home, tmp_path, capsys, host):
    path = settings_file(home, host)
    stored = path.rename(tmp_path / path.name)
    stored.chmod(0o444)
    path.symlink_to(stored)
    before = set(home.rglob("*")), files(home)
    assert main(["install", host, "--dry-run"]) == 2
    dry = capsys.readouterr()
    assert main(["install", host]) == 2
    assert capsys.readouterr() == dry and (set(home.rglob("*")), files(home)) == before
    reason, _, entry = dry.err.partition("yourself:\n")
    assert f"{path} cannot be changed, as {stored} is read-only" in reason
    # With the printed entry in the store, the rest goes through.
    stored.unlink()
    write(tmp_path, {stored: entry}).joinpath(stored).chmod(0o444)
    assert main(["install", host]) == 0


@pytest.mark.parametrize("host", ALL)
def test_a_hard_link_stays_one(home, host):
    path = settings_file(home, host)
    original = path.read_bytes()
    os.link(path, other := home / "dotfile")
    assert main(["install", host]) == 0
    assert b"surefind" in other.read_bytes()
    assert main(["uninstall", host]) == 0
    assert other.read_bytes() == original and other.samefile(path)


@pytest.mark.unix("no owners")
@pytest.mark.parametrize("host", ALL)
def test_what_root_writes_in_a_users_home_is_the_users(home, host):
    """Anyone else can hand over only the group, to another one of their own."""
    is_root = os.geteuid() == 0
    owner = (4321, 4321) if is_root else (os.geteuid(), max(os.getgroups()))
    settings_file(home, host).chmod(0o640)
    for path in [home, *home.rglob("*")]:
        os.chown(path, *owner)
    for verb in ("install", "uninstall"):
        assert main([verb, host, *["--rg"] * (host != "dsh")]) == 0
        assert {(path.lstat().st_uid, path.lstat().st_gid) for path in home.rglob("*")} == {owner}
    assert settings_file(home, host).stat().st_mode & 0o777 == 0o640


def writes_before_each_fsync(monkeypatch, action):
    """The last moment before a file is replaced."""
    fsync = os.fsync
    monkeypatch.setattr(os, "fsync", lambda handle: (action(), fsync(handle)))


@pytest.mark.parametrize("host", ALL)
def test_a_hosts_write_during_the_install_is_kept(home, monkeypatch, host):
    path = settings_file(home, host)
    later = path.read_bytes().replace(b"a", b"later")
    pending = [later]
    writes_before_each_fsync(monkeypatch, lambda: pending and path.write_bytes(pending.pop()))
    assert main(["install", host]) == 0
    assert b"later" in path.read_bytes() and b"surefind" in path.read_bytes()
    assert [backup.read_bytes() for backup in editing.backups(path)] == [later]


def test_a_host_that_never_stops_writing_gets_a_refusal(home, monkeypatch, capsys):
    path = settings_file(home, "claude-code")
    writes_before_each_fsync(monkeypatch, lambda: path.write_bytes(path.read_bytes() + b" "))
    assert main(["install", "claude-code"]) == 2
    assert f"keeps writing {path}" in capsys.readouterr().err
    assert list(files(home, with_backups=True)) == [".claude.json"]


@pytest.mark.parametrize("age", [0, 60])
def test_claude_codes_own_lock_is_waited_for_unless_stale(home, age):
    history = [{"n": n, "text": "a, b] // c"} for n in range(20_000)]
    path = settings_file(home, "claude-code", json.dumps({"history": history}, indent=2))
    (lock := home / ".claude.json.lock").mkdir()
    os.utime(lock, (time.time() - age,) * 2)
    installer = threading.Thread(target=main, args=[["install", "claude-code"]])
    installer.start()
    if not age:
        installer.join(0.5)
        assert list(files(home)) == [".claude.json"]
        lock.rmdir()
    installer.join()
    assert load(path)["history"] == history and server_of("claude-code") and not lock.exists()


def test_a_failure_halfway_undoes_the_earlier_changes(home, monkeypatch, capsys):
    settings_file(home, "pi")
    own = write(home, {f".pi/agent/bin/{programs.RG}": "pi's own"})
    before, writes = files(own), iter([True] * 3)

    def fill_the_disk():
        if not next(writes, False):
            raise OSError(28, "No space left on device")

    writes_before_each_fsync(monkeypatch, fill_the_disk)
    assert main(["install", "pi", "--rg"]) == 2
    assert "mcp.json cannot be changed: No space left" in capsys.readouterr().err
    assert files(home, with_backups=True) == before


def test_a_failed_write_in_place_leaves_the_backup(home, monkeypatch, capsys):
    path = settings_file(home, "gemini")
    original = path.read_bytes()
    os.link(path, home / "dotfile")
    real_open = Path.open

    def read_only_open(self, mode="r", *args, **options):
        return real_open(self, "rb" if mode == "r+b" else mode, *args, **options)

    monkeypatch.setattr(Path, "open", read_only_open)
    assert main(["install", "gemini"]) == 2
    assert "restore its backup" in capsys.readouterr().err
    assert [backup.read_bytes() for backup in editing.backups(path)] == [original]


def test_two_installers_at_once_keep_the_hosts_ripgrep(home):
    own = home / ".pi/agent/bin" / programs.RG
    own.parent.mkdir(parents=True)
    shutil.copy(RIPGREP, own)
    before = files(home)
    command = [sys.executable, "-m", "surefind", "install", "pi", "--rg"]
    others = []

    def plan():
        """They start while this holds the lock, and so both come to it with the same plan."""
        others.extend(subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(2))
        time.sleep(2)
        assert files(home) == before
        return []

    editing.apply(plan)
    assert [other.wait() for other in others] == [0, 0]
    assert not list(home.rglob("*.bak"))
    assert main(["uninstall", "pi"]) == 0
    assert files(home) == before


@no_links
def test_a_users_rg_is_kept_whether_a_script_a_link_or_a_second_download(home):
    wrapper = b'#!/bin/sh\nexec "${SUREFIND_RIPGREP:-/usr/bin/rg}" "$@"\n'
    rg = write(home / ".pi/agent", {"mine": wrapper, "bin/fd": ""}) / "bin/rg"
    rg.symlink_to("../mine")
    main(["install", "pi", "--rg"])
    assert (rg.parent / "ripgrep/rg").read_bytes() == wrapper
    main(["uninstall", "pi"])
    assert os.readlink(rg) == "../mine"
    main(["install", "pi", "--rg"])
    rg.unlink()
    rg.write_bytes(b"downloaded")
    assert main(["install", "pi", "--rg"]) == main(["uninstall", "pi"]) == 0
    assert rg.read_bytes() == b"downloaded"
    assert [path.read_bytes() for path in rg.parent.rglob("*.bak")] == [wrapper]


# The user's edits, each made both to the real file and to a model of what is the user's in it.
TEXTS = st.sampled_from(
    [
        "",
        "設定",
        "// a /* b",
        "# c",
        '",}',
        "\n[mcp_servers.surefind]\n",
        "\n[mcp_servers]\n",
        "'''",
    ]
)
VALUES = st.recursive(
    TEXTS | st.integers(0, 9) | st.booleans(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(TEXTS, inner, max_size=2),
    max_leaves=4,
)
EDITS = st.lists(
    st.tuples(st.just("value"), VALUES)
    | st.tuples(st.just("server"), st.sampled_from(["a", "surefind-2"]))
    | st.tuples(st.just("own server"), st.just(USERS_SERVERS[0]))
    | st.tuples(st.just("hook"), st.sampled_from(USERS_HOOKS[:3] + USERS_HOOKS[4:]))
    | st.tuples(st.just("comment"), st.sampled_from(["mine", "surefind 設定"])),
    max_size=4,
)
STYLES = st.tuples(st.sampled_from(["", "\ufeff"]), st.sampled_from(["\n", "\r\n"]))


class UsersFile:
    """A settings file, and the values and comments in it that are the user's."""

    def __init__(self, path, entries, style):
        self.path, self.entries, self.style = path, entries, style
        self.values = [] if path.suffix == ".yml" else {}
        self.comments = []
        self.edits = 0

    def read(self):
        if not self.path.exists():
            return type(self.values)()
        is_yaml = self.path.suffix == ".yml"
        return yaml.safe_load(self.path.read_bytes()) or [] if is_yaml else load(self.path)

    def edit(self, edits):
        if not edits:
            return
        on_disk = self.read()
        for kind, value in edits:
            self.edits += 1
            if kind == "comment":
                self.comments.append(f"{'//' if self.path.suffix == '.json' else '#'} {value}\n")
            for tree in (on_disk, self.values) if kind != "comment" else ():
                self._change(tree, kind, copy.deepcopy(value))
        if self.path.suffix == ".yml":
            body = yaml.dump(on_disk, allow_unicode=True)
        else:
            body = dump(self.path, on_disk)
        if self.path.suffix == ".toml":  # as people write them
            body = re.sub(r'"\\n(\[[\w.]+\])\\n"(?! =|[.\]])(?=\n)', r'"""\n\n\1\n"""', body)
        mark, newline = self.style
        text = "".join([*self.comments[:1], body, "\n", *self.comments[1:]])
        write("", {self.path: mark + text.replace("\n", newline)})

    def _change(self, tree, kind, value):
        if isinstance(tree, list):
            tree.append({"id": kind, "config": value})
        elif kind == "value":
            tree[f"key{self.edits}"] = value
        for entry in self.entries:
            if kind == "hook" and isinstance(entry, Hook):
                add_hook(tree, entry, value)
            elif kind == "server" and hasattr(entry, "launch"):
                add_server(tree, entry, ["other", "arg"], value)
            elif kind == "own server" and hasattr(entry, "launch"):
                add_server(tree, entry, value)


@pytest.mark.parametrize("host", ALL)
@settings(
    max_examples=8 if UNDER_WINE else 30,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=list(HealthCheck),
)
@given(before=EDITS, between=EDITS, style=STYLES, with_rg=st.booleans(), again=st.booleans())
def test_install_an_edit_and_uninstall_keep_all_of_the_users_content(
    home, host, before, between, style, with_rg, again
):
    shutil.rmtree(home)
    home.mkdir()
    if host == "dsh":
        (patch := settings_file(home, host)).unlink()
        mine = [UsersFile(patch, [], style)]
    else:
        described = HOSTS[host](False)
        shared = [f for f in [described.settings, *described.others] if isinstance(f, Settings)]
        mine = [UsersFile(file.path, file.entries, style) for file in shared]
    for file in mine:
        file.edit(before)
    original = files(home)
    assert main(["install", host, *["--rg"] * (with_rg and host != "dsh")]) == 0
    for file in mine:
        file.edit(between)
    assert not again or main(["install", host]) == 0
    assert main(["uninstall", host]) == 0
    if not between:
        assert files(home) == original
    for file in mine:
        left = file.read()
        if host == "cursor":
            left.pop("version", None)  # which its file of hooks must have
        assert left == file.values
        text = file.path.read_bytes().decode().replace("\r\n", "\n") if file.path.exists() else ""
        assert all(text.count(line) == file.comments.count(line) for line in file.comments)
    assert {home / name for name in files(home).keys() - original} <= {f.path for f in mine}
