"""What only Windows has: many spellings of a path, attributes, code pages and pinned files."""

import json
import os
import subprocess
import sys

import pytest
from support import RIPGREP, commit_all, git, hide, write
from support.oracle import check_glob, check_grep
from support.service import SUREFIND, stops_its_service  # noqa: F401

from surefind import find_file
from surefind.config import data_dir
from surefind.frecency import list_history, record_paths

pytestmark = pytest.mark.windows("Windows' own paths, attributes and consoles")

SPELLINGS = {
    "plain": str,
    "slashes": lambda path: str(path).replace("\\", "/"),
    "mixed": lambda path: str(path).replace("\\", "/", 2) + "\\.",
    "small drive letter": lambda path: str(path)[0].lower() + str(path)[1:],
    "capitals": lambda path: str(path).upper(),
    "verbatim": lambda path: f"\\\\?\\{path}",
    "verbatim with slashes": lambda path: f"//?/{path.as_posix()}",
    "device": lambda path: f"\\\\.\\{path}",
}
every_spelling = pytest.mark.parametrize("spell", SPELLINGS.values(), ids=SPELLINGS)


def output(*command, cwd):
    done = subprocess.run(command, cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    return done.stdout


@every_spelling
def test_a_file_has_one_name_one_status_and_one_history(open_workspace, tmp_path, spell):
    root = commit_all(write(tmp_path / "Repo", {"Src/Main.py": "old\n", "Src/a.py": "needle\n"}))
    write(root, {"Src/Main.py": "needle\n"})
    workspace = open_workspace(spell(root))
    assert str(workspace.root) == str(root)
    workspace.record_access(spell(root / "Src/Main.py"))
    record_paths([root / "Src/Main.py"])
    assert [entry.path for entry in list_history(spell(root))] == [str(root / "Src/Main.py")]
    for path in (spell(root / "Src"), "sRC", ".\\src\\", f"{root.drive}src"):
        result = workspace.grep("needle", path)
        assert [file.path for file in result.files] == ["Src/Main.py", "Src/a.py"]
        assert [file.git_status for file in result.files] == ["modified", None]
    assert find_file(spell(root), "main.py").matches[0].lower() == str(root / "Src/Main.py").lower()


def test_a_path_outside_the_root_is_named_and_ranked_as_the_disk_has_it(open_workspace, tmp_path):
    write(tmp_path, {"root/x": "", "Lib/a": "needle\n", "Lib/B": "needle\n", "Lib/c": "needle\n"})
    workspace = open_workspace(tmp_path / "root")
    workspace.record_access("..\\lib\\C")
    assert workspace.grep("needle", "..\\LIB").files[0].path == (tmp_path / "Lib/c").as_posix()


def test_the_command_prints_paths_as_ripgrep_does(tmp_path):
    write(tmp_path, {"Src/in/文档é.py": "needle 中\n"})
    typed = ["src", "SRC\\", "src/in", ".\\Src/", "src/in/文档É.py", tmp_path.drive]
    typed += [SPELLINGS[name](tmp_path / "Src") for name in ("slashes", "capitals", "verbatim")]
    for path in [[], *([each] for each in typed)]:
        expected = output(RIPGREP, "-nH", "needle", *path, cwd=tmp_path)
        assert output(*SUREFIND, "grep", "-nH", "needle", *path, cwd=tmp_path) == expected


def test_paths_past_260_characters(open_workspace, tmp_path):
    deep = "/".join(["d" * 100] * 4)
    write(f"\\\\?\\{tmp_path}", {f"{deep}/a.txt": "needle\n"})
    workspace = open_workspace(tmp_path)
    for path in (None, deep, tmp_path / deep / "a.txt"):
        assert [match.path for match in workspace.grep("needle", path).matches] == [f"{deep}/a.txt"]
    assert open_workspace(tmp_path / deep).glob("*.txt").paths == ["a.txt"]
    assert find_file(tmp_path, "a.txt").matches == [str(tmp_path / deep / "a.txt")]


@pytest.mark.parametrize("root", ["C:", "c:/", "C:\\", "\\\\?\\C:\\"])
def test_a_whole_drive(root, monkeypatch):
    monkeypatch.chdir("C:\\Windows")
    result = find_file(root, "NOTEPAD.exe", max_depth=2)
    assert result.root.upper() == "C:\\"
    assert "c:\\windows\\notepad.exe" in map(str.lower, result.matches)


def test_a_linked_folder_at_the_top_of_a_drive_is_not_entered(tmp_path):
    # Windows has "Documents and Settings", and Wine shows the host's /bin as such a folder.
    drive = "Z:\\" if "GIT_ON_LOOPBACK" in os.environ else "C:\\"
    links = [
        entry.path
        for entry in os.scandir(drive)
        if entry.stat(follow_symlinks=False).st_file_attributes & 0x400
    ]
    result = find_file(drive, "*", 1000, max_depth=1, include_dirs=True)
    assert links and sorted(result.symlink_matches) == sorted(links)
    assert set(links).isdisjoint(result.matches)


@pytest.mark.parametrize("indexed", [True, False])
def test_the_hidden_attribute_hides_as_it_does_for_ripgrep(open_workspace, tmp_path, indexed):
    write(tmp_path, dict.fromkeys(["a", "b", "kept", "dir/c", ".dot"], "needle\n"))
    write(tmp_path, {".IGNORE": "!kept\n"})
    for name in ("b", "kept", "dir"):
        hide(tmp_path / name)
    workspace = open_workspace(tmp_path, ready=indexed, enabled=indexed)
    assert check_grep(workspace, "needle").total == 2
    assert check_grep(workspace, "needle", hidden=True).total == 5
    assert check_grep(workspace, "needle", "dir").total == 1
    check_glob(workspace, "*")
    hide(tmp_path / "dir", False)
    hide(tmp_path / "a")
    assert {match.path for match in check_grep(workspace, "needle").matches} == {"kept", "dir/c"}


def test_a_rewrite_is_seen_with_its_time_put_back_or_through_another_link(open_workspace, tmp_path):
    root = write(tmp_path / "root", {"a": "before\n", "b": "before\n", "open": "before\n"})
    os.link(root / "b", tmp_path / "twin")
    workspace = open_workspace(root)
    for path in (root / "a", tmp_path / "twin"):
        old = path.stat()
        path.write_bytes(b"needle\n")
        os.utime(path, ns=(old.st_atime_ns, old.st_mtime_ns))
    with open(root / "open", "ab", buffering=0) as log:
        log.write(b"needle\n")
        assert check_grep(workspace, "needle").total == 3


def test_nothing_stays_open_after_a_search(open_workspace, tmp_path):
    root = commit_all(write(tmp_path / "root", {"src/a.py": "def needle(): ...\n"}))
    git(root, "gc", "-q")
    workspace = open_workspace(root)
    workspace.record_access("src/a.py")
    assert workspace.grep("needle", symbols=True).total == 1
    assert json.loads(output(*SUREFIND, "grep", "--json", "needle", cwd=root))["total"] == 1
    for path in [data_dir() / "frecency.db", *sorted(root.rglob("*"), reverse=True), root]:
        path.rename(f"{path}.moved")


def test_a_pipe_gets_utf8_whatever_the_code_page(tmp_path):
    write(tmp_path, {"文档.txt": "针 needle\n"})
    env = os.environ | {"PYTHONIOENCODING": "cp437"}

    def run(*args):
        return subprocess.run([*SUREFIND, *args], cwd=tmp_path, env=env, capture_output=True)

    assert "文档.txt:1:针 needle\n".encode() == run("grep", "-n", "针").stdout
    assert "文档.txt\n".encode() in run("find", ".", "文*").stdout
    assert "surefind: 没有".encode() in run("record", "没有").stderr


IN_A_CONSOLE = """
import json, subprocess, sys, win32console
win32console.SetConsoleOutputCP(437)
with open("CONOUT$", "w") as console:
    subprocess.run(sys.argv[2:], stdout=console, stderr=console, check=True)
import win32file
access = win32file.GENERIC_READ | win32file.GENERIC_WRITE
handle = win32file.CreateFile("CONOUT$", access, 3, None, win32file.OPEN_EXISTING, 0, None)
screen = win32console.PyConsoleScreenBufferType(handle)
with open(sys.argv[1], "w") as file:
    json.dump(screen.ReadConsoleOutputCharacter(800, win32console.PyCOORDType(0, 0)), file)
"""


def test_a_console_with_a_legacy_code_page_shows_every_letter(tmp_path):
    root = write(tmp_path / "root", {"файл.txt": "żółw needle\n"})
    command = [sys.executable, "-c", IN_A_CONSOLE, tmp_path / "screen", *SUREFIND, "grep", "needle"]
    env = os.environ | {"NO_COLOR": "1"}
    subprocess.run(
        command, cwd=root, env=env, creationflags=subprocess.CREATE_NO_WINDOW, check=True
    )
    screen = json.loads((tmp_path / "screen").read_bytes())
    assert "файл.txt" in screen and "żółw needle" in screen
