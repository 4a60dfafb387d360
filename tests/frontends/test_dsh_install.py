"""The installer and the doctor's check. dsh itself makes the profiles and reads the patches."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
import yaml
from support import UNPRIVILEGED, write
from support.dsh import Dsh, call, dsh_command
from support.hosts import path_without
from support.service import stops_its_service, surefind  # noqa: F401

from surefind.cli import main
from surefind.dsh.profile import PLUGIN
from surefind.hosts.doctor import check_dsh as check
from surefind.hosts.document import Document
from surefind.hosts.patch import add_row, remove_row
from surefind.hosts.programs import launch

SOUND = "the plugin is installed, and its child answers; in dsh, not used yet"
USER = "- id: tool-todo\n  disabled: !!js process.platform !== 'nowhere'\n"
REMOTE = """
export const inject = ["subprocess"];
export function apply(ctx) {
  ctx.subprocess.resolveExecutable = () => Promise.reject(new Error("not found"));
  ctx.provide("remote", {});
}
"""
PATCHES = {
    "new": "# Your patch layer\n[]\n",
    "new, as Notepad saves it": "\ufeff# Your patch layer\r\n[]\r\n",
    "bare": "[]",
    "mark, then bare": "\ufeff[]  # nothing yet\n",
    "spaced": "[ ]\n",
    "document": "---\n[]\n...\n",
    "document on one line": "--- []\n",
    "empty": "",
    "comments alone": "# réglages",
    "entries": "# réglages 設定 🙂\n\n# no lists\n" + USER,
    "entries, as Notepad saves them": "\ufeff" + USER.replace("\n", "\r\n"),
    "no final newline": USER.rstrip(),
    "indented": "  " + USER.replace("\n  ", "\n    "),
    "dash alone": "---\n-\n  # a - b\n  id: tool-todo\n  disabled: true\n",
    "json": json.dumps([{"id": "tool-todo", "disabled": True}], indent=2),
    "kept newlines": USER + "- id: tool-goal\n  config:\n    note: |+\n      []\n\n",
    "configured first": USER + "- id: surefind\n  config: {grepMaxMatches: 7}\n",
}


@pytest.fixture(scope="module")
def made_by_dsh(tmp_path_factory):
    home = tmp_path_factory.mktemp("made")
    for profile in ("sdk", "web"):
        dsh_command(home, "--profile", profile, "--dump-config")
    return home


@pytest.fixture
def home(made_by_dsh, tmp_path, monkeypatch):
    home = shutil.copytree(made_by_dsh, tmp_path / "dsh hôme")
    monkeypatch.setenv("DSH_HOME", str(home))
    return home


@pytest.fixture
def patch(home):
    return home / "profiles/sdk/cordis.patch.yml"


def install(*flags):
    return main(["install", "dsh", "--profile", "sdk", *flags])


def uninstall(*flags):
    return main(["uninstall", "dsh", "--profile", "sdk", *flags])


def add_bundle(patch):
    """What `dsh plugin add` does, but with no package for this platform."""
    manifest = patch.with_name("package.json")
    manifest.write_text(manifest.read_text().replace('sdk-app"', 'sdk-app", "surefind-dsh"'))
    shutil.copytree(PLUGIN, patch.parent / "node_modules/surefind-dsh")


def files(home):
    return {f.relative_to(home).as_posix(): f.read_bytes() for f in home.rglob("*") if f.is_file()}


def rows(home):
    """The profile's rows, as dsh composes them."""
    dump = dsh_command(home, "--profile", "sdk", "--dump-config")
    return {row["id"]: row for row in yaml.load(dump, yaml.BaseLoader)}


@pytest.mark.parametrize("text", PATCHES.values(), ids=PATCHES)
def test_dsh_reads_the_row_and_uninstalling_restores_every_byte(home, patch, text):
    patch.write_bytes(text.encode())
    assert install() == 0
    composed = rows(home)
    assert composed["surefind"]["name"].endswith("/profiles/sdk/surefind-plugin/index.js")
    assert ("disabled" in composed["tool-todo"]) == ("tool-todo" in text)
    assert ("config" in composed["surefind"]) == ("grepMaxMatches" in text)
    if "\r\n" in text:
        assert b"\n" not in patch.read_bytes().replace(b"\r\n", b"")
    assert uninstall() == 0
    assert patch.read_bytes() == text.encode()


@pytest.mark.parametrize("name", sorted(PATCHES.keys() - {"empty", "comments alone"}))
def test_restoring_a_list_needs_no_backup(name):
    content = PATCHES[name]
    for edit in (add_row, remove_row):
        document = Document(Path("cordis.patch.yml"), content)
        document.text = edit(document.text)
        content = document.content()
        assert (content == PATCHES[name]) == (edit is remove_row)


def test_only_the_patch_its_backup_and_the_plugin_folder_change(home, patch):
    before = files(home)
    install()
    after = files(home)
    changed = {name for name in after if after[name] != before.get(name)}
    [backup] = patch.parent.glob("cordis.patch.yml.surefind-2*Z.bak")
    assert backup.read_bytes() == before["profiles/sdk/cordis.patch.yml"]
    assert {name.split("/")[2] for name in changed} == {patch.name, backup.name, "surefind-plugin"}
    assert all(name.startswith("profiles/sdk/") for name in changed)
    uninstall()
    assert {name: data for name, data in files(home).items() if ".bak" not in name} == before


def test_a_second_run_changes_nothing(home, capsys):
    for command, said in [(install, "already installed"), (uninstall, "not installed")]:
        command()
        once = files(home)
        capsys.readouterr()
        assert command() == 0
        assert files(home) == once
        assert capsys.readouterr().out == f"sdk: {said}\n"


def test_a_dry_run_lists_the_changes_and_makes_none(home, patch, capsys):
    for command in (install, uninstall):
        before = files(home)
        capsys.readouterr()
        assert command("--dry-run") == 0
        assert f"sdk: would edit {patch}\n" in capsys.readouterr().out
        assert files(home) == before
        command()


@pytest.mark.parametrize(
    ("edit", "left"),
    [
        (lambda text: text + USER, "# top\n" + USER),
        (lambda text: USER + text, USER + "# top\n"),
        (lambda text: text + "# later\n", "# top\n[]\n# later\n"),
        (
            lambda text: text + "      config:\n        enabled: false\n# x\n" + USER,
            "# top\n# x\n" + USER,
        ),
        (
            lambda text: text + "    - {id: b, name: b}\n",
            "# top\n- insert:\n    - {id: b, name: b}\n",
        ),
        (
            lambda text: (text + USER).replace("\n", "\r\n"),
            ("# top\n" + USER).replace("\n", "\r\n"),
        ),
        (
            lambda text: yaml.dump([*yaml.safe_load(text), {"id": "b"}]),  # as a settings page does
            "- id: b\n",
        ),
    ],
)
def test_uninstalling_keeps_later_edits(patch, edit, left):
    patch.write_bytes(b"# top\n[]\n")
    install()
    patch.write_bytes(edit(patch.read_text()).encode())
    assert uninstall() == 0
    assert patch.read_bytes() == left.encode()


def test_a_patch_that_the_installer_made_is_removed(home, patch):
    patch.unlink()
    install()
    assert "surefind" in rows(home)
    uninstall()
    assert not patch.exists()


@pytest.mark.unix("no symbolic links under Wine")
def test_a_linked_private_patch_stays_so(patch, tmp_path):
    target = patch.rename(tmp_path / "dotfile.yml")
    target.chmod(0o600)
    patch.symlink_to(target)
    install()
    assert patch.is_symlink()
    assert "surefind" in target.read_text()
    assert {f.stat().st_mode & 0o777 for f in patch.parent.glob("cordis.patch.yml*")} == {0o600}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"- id: a\n b: [", "not valid YAML: line 2"),
        (b"id: a\n", "not a list of patch entries"),
        ("[]".encode("utf-16"), "not UTF-8 text"),
        (b"# mine\r- id: a\r", "a line ends in CR alone"),
    ],
)
def test_a_patch_that_cannot_be_read_stops_everything(home, capsys, content, cause):
    broken = home / "profiles/web/cordis.patch.yml"
    broken.write_bytes(content)
    before = files(home)
    assert main(["install", "dsh"]) == 2
    assert f"{broken}: {cause}" in capsys.readouterr().err
    assert files(home) == before


@pytest.mark.unix("no permission bits")
def test_a_profile_that_cannot_be_written_is_an_error(home, patch):
    before = files(home)
    patch.parent.chmod(0o555)
    command = [*UNPRIVILEGED, sys.executable, "-m", "surefind", "install", "dsh"]
    done = subprocess.run(command, capture_output=True, text=True)
    patch.parent.chmod(0o755)
    assert done.returncode == 2
    assert "cannot install" in done.stderr and "is read-only" in done.stderr
    assert files(home) == before


def test_an_unknown_profile_gets_a_list_of_the_real_ones(home, capsys):
    assert main(["install", "dsh", "--profile", "wbe"]) == 2
    assert "has no profile 'wbe'; it has sdk, web" in capsys.readouterr().err


def test_the_home_is_the_flag_then_the_variable_then_the_default(
    home, private_state, monkeypatch, tmp_path, capsys
):
    assert main(["install", "dsh", "--dsh-home", str(tmp_path)]) == 2
    assert "start dsh once" in capsys.readouterr().err
    assert main(["install", "dsh", "--dsh-home", ""]) == 2
    default = shutil.copytree(home, private_state / ".dsh")
    monkeypatch.delenv("DSH_HOME")
    monkeypatch.setenv("USERPROFILE", str(private_state))
    assert main(["install", "dsh"]) == 0
    assert len(list(default.glob("profiles/*/surefind-plugin/index.js"))) == 2
    assert not list(home.glob("profiles/*/surefind-plugin"))


@pytest.mark.unix("names are not bytes")
def test_a_home_with_any_name_is_installed_in_and_checked(home):
    odd = home.rename(home.with_name(os.fsdecode(b"caf\xe9 [1]")))
    strict = {"PYTHONIOENCODING": "utf-8:strict"}
    done = surefind("install", "dsh", "--dsh-home", odd, "--profile", "sdk", env=strict)
    assert (done.returncode, done.stdout.count("\n"), done.stderr) == (0, 5, "")
    done = surefind("doctor", "--dsh-home", odd)
    assert done.returncode == 0 and "profile sdk: the plugin is installed" in done.stdout
    assert check(str(home)) == [(False, f"no profile in {home}")]


def test_the_desktop_profile_is_found_in_a_home_with_spaces_and_chinese(
    made_by_dsh, tmp_path, monkeypatch
):
    user = tmp_path / "张 三"
    home = shutil.copytree(made_by_dsh, user / ".dsh")
    (home / "profiles/web").rename(home / "profiles/desktop")  # the app starts from that template
    env = {"HOME": str(user), "USERPROFILE": str(user), "PYTHONIOENCODING": "cp437"}
    done = surefind("install", "dsh", env=env)
    assert (done.returncode, done.stderr) == (0, "")
    assert "desktop: installed" in done.stdout
    assert check(str(home))[0] == (
        True,
        f"profile desktop: {SOUND}",
    )
    with Dsh(home, write(user / "项目 a", {"a.py": "def needle():\n"})) as dsh:
        offered = dsh.run(search := call("grep", pattern="needle"))
    monkeypatch.setenv("SUREFIND_HOME", str(home / "surefind"))
    assert "in dsh, used once, last on" in check(str(home))[0][1]
    assert "find_file" in offered and "def needle" in search.text
    assert [*launch(), "serve", "--stdio"] in dsh.spawned


@pytest.mark.windows("only Windows PowerShell does this")
def test_the_quote_that_powershell_leaves_for_a_final_backslash_is_dropped(home, patch):
    assert install("--dsh-home", f'{home}"') == 0
    assert "surefind" in patch.read_text()


def test_a_profile_with_the_bundle_gets_no_second_copy(home, patch, monkeypatch):
    add_bundle(patch)
    before = files(home)
    assert install() == 0
    assert files(home) == before
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    assert check()[0] == (True, f"profile sdk: {SOUND}")
    write(patch.parent, {"node_modules/surefind-dsh/package.json": '{"version": "0.0.1"}'})
    passed, said = check()[0]
    assert not passed and "and the plugin is 0.0.1" in said


def test_the_published_manifest_only_adds_to_the_plugins_own():
    published = Path(__file__).parents[2] / "packages/surefind-dsh/package.json"
    own = json.loads((PLUGIN / "package.json").read_bytes())
    assert own.items() <= json.loads(published.read_bytes()).items()
    # dsh's market wants the patch beside the manifest.
    patch = own["dsh"]["bundle"]["patch"]
    assert (published.parent / patch).read_bytes() == (PLUGIN / patch).read_bytes()


def test_with_the_bundle_added_later_one_copy_loads_and_the_next_install_leaves_the_bundle(
    home, patch, tmp_path
):
    install()
    add_bundle(patch)
    with Dsh(home, write(tmp_path / "tree", {"a.py": "def needle(): ...\n"})) as dsh:
        assert "def needle" in dsh.ask("definition", name="needle").text
        assert len(dsh.children()) == 1 and "surefind" not in dsh.log
    assert install() == 0
    assert not patch.with_name("surefind-plugin").exists()
    assert rows(home)["surefind"]["name"] == "surefind-dsh"


@pytest.mark.parametrize(
    ("kind", "why"), [("bundle", "is not installed"), ("remote", "is on another machine")]
)
def test_with_no_program_dshs_own_tools_answer_and_one_line_says_why(
    home, patch, tmp_path, kind, why
):
    rows = []
    if kind == "bundle":
        add_bundle(patch)
    else:
        install()
        # Stands in for dsh's SSH provider, which its PyPI build lacks: none of our files is there.
        remote = write(tmp_path, {"remote.mjs": REMOTE}) / "remote.mjs"
        row = {"id": "remote", "name": remote.as_uri()}
        rows = [{"insert": [row]}, {"id": "surefind", "inject": ["remote"]}]
    tree = write(tmp_path / "tree", {"a.py": "def needle(): ...\n"})
    path = os.pathsep.join(path_without("surefind"))
    with Dsh(home, tree, rows, env={"PATH": path}) as dsh:
        offered = dsh.run(first := call("grep", pattern="needle"), call("glob", pattern="*"))
        assert "Line 1: def needle" in first.text and dsh.ripgrep_runs == 2
        assert not offered.keys() & {"definition", "outline", "search_code", "find_file"}
        [line] = (line for line in dsh.log.splitlines() if "surefind" in line)
    assert why in line and "no surefind on PATH" in line


def test_the_doctor_passes_a_sound_installation_and_no_installation(home, patch, monkeypatch):
    install()
    with patch.open("a") as file:
        file.write("- id: surefind\n  config: {timeoutMs: !!js 2 * 500, findFile: {maxDepth: 3}}\n")
    assert check() == [
        (True, f"profile sdk: {SOUND}"),
        (True, "profile web: the plugin is not installed"),
    ]
    monkeypatch.setenv("DSH_HOME", str(home / "absent"))
    assert check() == [(True, f"no profile in {home / 'absent'}")]


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("surefind-plugin/child.js", "// old", "out of date; run `surefind install dsh` to write"),
        ("surefind-plugin/launch.json", "{", "run `surefind install dsh`"),
        (
            "surefind-plugin/launch.json",
            '{"command": ["/gone/python"]}',
            "run `surefind install dsh`",
        ),
        (
            "cordis.patch.yml",
            add_row("")
            + f"      config: {json.dumps({'command': [sys.executable, '-m', 'gone']})}",
            "No module named gone",
        ),
        ("cordis.patch.yml", "[]", "run `surefind install dsh` to edit"),
        ("cordis.patch.yml", "[", "not valid YAML"),
        ("cordis.patch.yml", add_row("") + "      config: {enabeld: true}", "nearest is 'enabled'"),
        ("cordis.patch.yml", add_row("") + "      config: {enabled: no}", "must be true or false"),
        ("../../../home/config.toml", "frecensy = true", "unknown key 'frecensy'"),
    ],
)
def test_the_doctor_names_each_fault(patch, tmp_path, monkeypatch, name, content, said):
    (tmp_path / "home").mkdir()
    monkeypatch.setenv("SUREFIND_HOME", str(tmp_path / "home"))
    install()
    (patch.parent / name).write_text(content)
    passed, message = check()[0]
    assert not passed
    assert said in message
