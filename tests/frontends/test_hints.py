"""A zero says where the text is, in a call that its front end can make. Each call is made."""

import json
import re
import shlex
import subprocess
import sys
import unicodedata

import pytest
from support import ACCENT, commit_all, git, write
from support.service import stdio_peer, stops_its_service, surefind  # noqa: F401

from surefind import PatternError, Workspace
from surefind.hints import probe
from surefind.mcp.server import TOOLS
from surefind.output.model import render_grep
from surefind.service.session import version

FILES = {
    ".gitignore": "dist/\nenv/\n*.log\n",
    "src/app.ts": "export function LoadSettings() {}\nconst x = items[0];\n",
    "src/conf.py": "def load_config(path):\n    return alpha\n\nload_config(beta)\n",
    "src/dos.c": "int last;\r\n",
    "src/key.ts": 'const key = "a\0b";\nconst in_binary = 1;\n',
    "app/[id]/page.tsx": "page\n",
    "deep/h/x.md": "marked\n",
    "README.md": "",
    "dist/out.js": "in_bundle\n",
    "env/.gitignore": "*\n",
    "env/lib/x.py": "in_ignored\nin_ignored\n",
    "env/lib/.deep/y.py": "ignored_and_hidden\n",
    "run.log": "in_log\n",
    ".github/ci.yml": "in_hidden\n",
    "old/gbk.txt": "用户配置\n".encode("gbk"),
    "old/sjis.txt": "設定ファイル\n".encode("shift_jis"),
    "old/latin.txt": "größe\n".encode("cp1252"),
    "old/nfd.txt": unicodedata.normalize("NFD", "café 한글\n"),
    "old/nbsp.txt": "price\u00a0list\n",
    "old/russian.txt": "Привет мир\n".encode("cp1251"),
    "old/dos.txt": "first\r\nsecond\r\n",
    unicodedata.normalize("NFD", "old/résumé.rst"): "",
    "dist/blob.bin": "ignored_binary\0",
    "dist/gbk.txt": "忽略\n".encode("gbk"),
    "src/dist/made.ts": "in_generated\n",
    "~/.keep.log": "under_tilde\n",
    "../store/a.md": "in_store\n",
    "../notes/todo.md": "behind_link\n",
    "../notes/.drafts/one.txt": "hidden_and_linked\n",
    "../notes/blob.bin": "linked_binary\0",
}
# The search, its arguments, the hint's kind, the file that it names, and its count.
CASES = [
    ("grep", {"pattern": r"alpha\|beta"}, "alternation", "src/conf.py", 2),
    ("grep", {"pattern": "loadsettings"}, "case", "src/app.ts", 1),
    ("grep", {"pattern": "items[0]"}, "literal", "src/app.ts", 1),
    ("grep", {"pattern": "last;$"}, "crlf", "src/dos.c", 1),
    ("grep", {"pattern": "laod_config"}, "spelling", "src/conf.py", 2),
    ("grep", {"pattern": r"def load_confg\("}, "spelling", "src/conf.py", 1),
    ("grep", {"pattern": "loadConfig"}, "spelling", "src/conf.py", 2),
    ("grep", {"pattern": "in_ignored"}, "ignored", "env/lib/x.py", 2),
    ("grep", {"pattern": "in_ignored", "include": "*.py"}, "ignored", "env/lib/x.py", 2),
    ("grep", {"pattern": "ignored_and_hidden"}, "ignored", "env/lib/.deep/y.py", 1),
    ("grep", {"pattern": "in_log"}, "ignored", "run.log", 1),
    ("grep", {"pattern": "in_bundle", "include": "dist/*.js"}, "ignored", "dist/out.js", 1),
    ("grep", {"pattern": "in_hidden"}, "hidden", ".github/ci.yml", 1),
    ("grep", {"pattern": "in_binary"}, "binary", "src/key.ts", 1),
    ("grep", {"pattern": "用户配置"}, "encoding", "old/gbk.txt", 1),
    ("grep", {"pattern": "設定.*ル"}, "encoding", "old/sjis.txt", 1),
    ("grep", {"pattern": "größe"}, "encoding", "old/latin.txt", 1),
    ("grep", {"pattern": "(?i)привет"}, "encoding", "old/russian.txt", 1),
    ("grep", {"pattern": "gr[öo]ße"}, "encoding", "old/latin.txt", 1),
    ("grep", {"pattern": r"П[а-я]\w+ мир"}, "encoding", "old/russian.txt", 1),
    ("grep", {"pattern": "用户..$"}, "encoding", "old/gbk.txt", 1),
    ("grep", {"pattern": "caf[ée] "}, "normal-form", "old/nfd.txt", 1),
    ("grep", {"pattern": "ignored_binary"}, "binary", "dist/blob.bin", 1),
    ("grep", {"pattern": "忽略"}, "encoding", "dist/gbk.txt", 1),
    ("grep", {"pattern": "IN_HIDDEN"}, "case", ".github/ci.yml", 1),
    ("grep", {"pattern": "under_tilde"}, "ignored", "~/.keep.log", 1),
    ("grep", {"pattern": "in_generated", "include": "./src/**/*.ts"}, "ignored",
     "src/dist/made.ts", 1),
    ("glob", {"pattern": "résumé*"}, "normal-form", ".rst", 1),
    ("grep", {"pattern": "café"}, "normal-form", "old/nfd.txt", 1),
    ("grep", {"pattern": "한글"}, "normal-form", "old/nfd.txt", 1),
    ("grep", {"pattern": "price list"}, "look-alike", "old/nbsp.txt", 1),
    ("grep", {"pattern": "items", "include": "./src/*.ts"}, "anchored-glob", "src/app.ts", 1),
    ("grep", {"pattern": "items", "include": "src/"}, "folder", "src/app.ts", 1),
    ("grep", {"pattern": "marked", "include": "h/*.md", "path": "deep"}, "anchored-glob",
     "deep/h/x.md", 1),
    ("glob", {"pattern": "app/[id]/*.tsx"}, "literal", "app/[id]/page.tsx", 1),
    ("glob", {"pattern": "src\\*.py"}, "backslash", "src/conf.py", 1),
    ("glob", {"pattern": "**/h"}, "folder", "deep/h/x.md", 1),
    ("glob", {"pattern": "h"}, "folder", "deep/h/x.md", 1),
    ("glob", {"pattern": "project/src/*.py"}, "anchored-glob", "src/conf.py", 1),
    ("grep", {"pattern": "in_hidden", "include": "*.py"}, "other-files", ".github/ci.yml", 1),
    ("glob", {"pattern": "deep/"}, "folder", "deep/h/x.md", 1),
    ("glob", {"pattern": "../notes/*.md"}, "outside", "notes/todo.md", 1),
    ("glob", {"pattern": "~/notes/*.md"}, "outside", "notes/todo.md", 1),
    ("glob", {"pattern": "readme.md"}, "case", "README.md", 1),
    ("glob", {"pattern": "*.(c|tsx)"}, "glob-list", "app/[id]/page.tsx", 2),
]  # fmt: skip
LINKED = [
    ("grep", {"pattern": "behind_link"}, "link", "docs/todo.md", 1),
    ("glob", {"pattern": "docs/*.md"}, "link", "docs/todo.md", 1),
    ("grep", {"pattern": "hidden_and_linked"}, "link", "docs/.drafts/one.txt", 1),
    ("grep", {"pattern": "linked_binary"}, "binary", "docs/blob.bin", 1),
    ("grep", {"pattern": "in_store", "include": "dist/l/*.md"}, "ignored", "dist/l/a.md", 1),
    ("glob", {"pattern": "AGENTS.*"}, "link", "AGENTS.md", 1),
]
CAPS = {
    "grepMaxMatches": 250,
    "grepMaxLineBytes": 2000,
    "globMaxResults": 100,
    "sampleOverCapGlobResults": False,
    "searchMetaMaxBytes": 65536,
    "rawOutputMaxBytes": 20_000_000,
    "timeoutMs": 30_000,
}


@pytest.fixture(
    params=[CASES, pytest.param(LINKED, marks=pytest.mark.unix("no symbolic links under Wine"))],
    ids=["plain", "linked"],
)
def cases(request):
    return request.param


@pytest.fixture
def tree(private_state, cases):
    root = commit_all(write(private_state / "project", FILES))
    if cases is LINKED:
        (root / "docs").symlink_to("../notes")
        (root / "dist/l").symlink_to("../../store")
        (root / "AGENTS.md").symlink_to("README.md")
    return root


@pytest.fixture(autouse=True)
def unhurried(monkeypatch):
    """A busy machine must not cut the hints short, in this process or in a service."""
    monkeypatch.setattr(probe, "_DEEP_SHARE", 300)
    monkeypatch.setattr(probe, "_QUICK_SHARE", 300)
    monkeypatch.setenv("SUREFIND_HINT_BUDGET_MS", "60000")


def suggested(text, arguments):
    """The arguments as a reader of the last hint changes them."""
    advice = re.findall(r"Search again (.*)\.\)", text)[-1]
    given, _, dropped = advice.partition("without ")
    changed = {key: value for key, value in arguments.items() if key not in dropped.split(", ")}
    for key, quoted, plain in re.findall(r"(\w+) (?:`(.*?)`|(true))", given):
        changed[key] = json.loads(plain) if plain else quoted
    return changed


def test_the_librarys_hints_name_a_file_a_count_and_a_call(tree, cases, open_workspace):
    workspace = open_workspace(tree)
    for method, arguments, kind, file, count in cases:
        search = getattr(workspace, method)
        zero = search(**arguments, deep_hints=True)
        hint = zero.hints[-1]
        assert (zero.total, hint.kind) == (0, kind), zero.hints
        assert hint.path.endswith(file) and re.search(f"{count} (line|file)", hint.message), hint
        assert search(**(arguments | hint.arguments)).total == count, hint


def test_dshs_hints_use_its_three_arguments(tree, cases):
    with stdio_peer() as peer:

        def ask(method, arguments):
            assert set(arguments) <= {"pattern", "path", "include"}
            envelope = {"cwd": str(tree), "caps": CAPS, "version": version()}
            return peer.call("dsh/tool", name=method, arguments=arguments, **envelope)

        for method, arguments, _, file, count in cases:
            zero = ask(method, arguments)
            assert zero["total"] == 0 and f"{file}`" in zero["text"], zero["text"]
            assert ask(method, suggested(zero["text"], arguments))["total"] == count, zero


def test_mcps_hints_fit_its_schemas(tree, cases):
    with stdio_peer() as peer:

        def ask(method, arguments):
            params = TOOLS[method].params(arguments, str(tree))
            return peer.call(method, **params)

        for method, arguments, _, file, count in cases:
            zero = ask(method, arguments)
            assert zero["total"] == 0 and f"{file}`" in zero["text"], zero["text"]
            assert ask(method, suggested(zero["text"], arguments))["total"] == count, zero["text"]


def test_the_commands_hints_are_commands(tree, cases):
    for method, arguments, _, file, count in cases:
        include = ["-g", arguments["include"]] if "include" in arguments else []
        argv = [method, *include, arguments["pattern"], *filter(None, [arguments.get("path")])]
        zero = surefind(*argv, cwd=tree)
        assert (zero.returncode, zero.stdout) == (1, "") and f"{file}`" in zero.stderr, zero
        _, *better = shlex.split(zero.stderr.rpartition("Run: ")[2])
        assert surefind(*better, cwd=tree).stdout.count("\n") == count, zero.stderr


def test_the_default_call_looks_in_nothing_that_it_left_out(tmp_path, open_workspace):
    workspace = open_workspace(commit_all(write(tmp_path / "project", FILES)))
    for pattern in ("in_ignored", "in_binary", "用户配置", "laod_config"):
        assert workspace.grep(pattern).hints == []


def test_a_true_zero_has_no_hint_and_a_hint_keeps_the_scope(tmp_path, open_workspace):
    workspace = open_workspace(commit_all(write(tmp_path / "project", FILES)))
    for arguments in (["frobnicate"], ["in_ignored", "src"], ["repositoryformatversion"]):
        result = workspace.grep(*arguments, deep_hints=True)
        assert (result.hints, result.absent_elsewhere) == ([], True)
        assert "no match either" in render_grep(result)
    for result in (workspace.grep("frobnicate"), workspace.grep("in_log", deep_hints=True)):
        assert "(Not searched: ignored, hidden and binary files.)" in render_grep(result)


def test_a_rule_above_that_ignores_everything_is_named(tmp_path, open_workspace):
    git(write(tmp_path, {".gitignore": "*\n", "a/b/f.txt": "needle\n"}), "init", "-q")
    workspace = open_workspace(tmp_path / "a/b")
    nothing, where = workspace.grep("needle", deep_hints=True).hints
    assert nothing.message.startswith("No file was searched: `f.txt` is ignored by the rule `*` in")
    assert nothing.message.endswith(f"{tmp_path.name}/.gitignore`.")
    assert workspace.grep("needle", **where.arguments).total == 1


@pytest.mark.parametrize("name", [".hidden", "a.log", "a.bin"])
def test_files_that_were_read_in_vain_hide_no_other(tmp_path, open_workspace, name):
    near_misses = {f"{number}.txt": "second first\n" for number in range(100)}
    text = "second first\0\nfirst second\n" if name == "a.bin" else "first second\n"
    workspace = open_workspace(write(tmp_path, {".ignore": "*.log\n", name: text, **near_misses}))
    zero = workspace.grep("first.*second", deep_hints=True)
    assert (zero.files_read >= 100, zero.scan_reason) == (True, None)
    assert [(hint.path, hint.count) for hint in zero.hints] == [(name, 1)]


def test_unwanted_matches_hide_none_in_what_was_left_out(tmp_path, open_workspace):
    root = commit_all(write(tmp_path, {"a.py": "needle()\n"}))
    workspace = open_workspace(write(root, {".venv/x.py": "def needle(): pass\n"}))
    for only in ("changed_only", "definitions_only"):
        arguments = {"pattern": "needle", only: True}
        filtered, hidden = workspace.grep(**arguments, deep_hints=True).hints
        assert (filtered.path, hidden.path, hidden.count) == ("a.py", ".venv/x.py", 1)
        assert workspace.grep(**(arguments | hidden.arguments)).matches[0].path == ".venv/x.py"
    used, hidden = workspace.definition("needle", deep_hints=True).hints
    assert (used.kind, hidden.path) == ("not-defined", ".venv/x.py")


@pytest.mark.parametrize("negation", [{"invert": True}, {"mode": "unmatched"}])
def test_a_negated_search_of_no_file_says_so(tmp_path, open_workspace, negation):
    git(write(tmp_path, {".gitignore": "*\n", "a": "a\n"}), "init", "-q")
    [hint] = open_workspace(tmp_path).grep("z", **negation, deep_hints=True).hints
    assert hint.message.startswith("No file was searched: `a` is ignored")


def test_a_typed_line_break_allows_for_crlf(tmp_path, open_workspace):
    workspace = open_workspace(write(tmp_path / "project", FILES))
    [hint] = workspace.grep("first\nsecond", multiline=True).hints
    assert workspace.grep(**hint.arguments, multiline=True).total == 2


def test_brackets_that_are_no_class_get_the_glob_that_fits_them(tmp_path, open_workspace):
    workspace = open_workspace(write(tmp_path, {"app/[user-id]/page.tsx": ""}))
    with pytest.raises(PatternError) as caught:
        workspace.glob("app/[user-id]/*.tsx")
    assert workspace.glob(str(caught.value).split("`")[-2]).total == 1


@pytest.mark.unix("names are not bytes")
@pytest.mark.parametrize("name", ["-", f".d{ACCENT}/it's", ".a\nb/c"])
def test_a_shell_runs_the_command_for_an_odd_name(tmp_path, name):
    commit_all(write(tmp_path, {".gitignore": "/-\n", name: "needle\n", "other": ""}))
    command = surefind("grep", "needle", cwd=tmp_path).stderr.rpartition("Run: surefind")[2]
    line = f"{shlex.quote(sys.executable)} -m surefind {command.strip()} -c --no-filename"
    done = subprocess.run(["bash", "-c", line], cwd=tmp_path, input=b"", capture_output=True)
    assert done.stdout == b"1\n", (line, done)


@pytest.mark.unix("no symbolic links under Wine")
def test_a_link_into_the_tree_counts_only_where_its_name_does(tmp_path, open_workspace):
    root = write(tmp_path, {"a/x.txt": "needle\n", "b/y.txt": "", "b/z.md": ""})
    (root / "b/link").symlink_to("../a")
    (root / "b/other.md").symlink_to("../a/x.txt")
    workspace = open_workspace(root)
    paths = [hint.path for hint in workspace.grep("needle", "b", deep_hints=True).hints]
    assert sorted(paths) == ["b/link/x.txt", "b/other.md"]
    hints = workspace.grep("needle", include="*.md", deep_hints=True).hints
    assert [hint.path for hint in hints if hint.kind == "link"] == ["b/other.md"]


@pytest.mark.unix("no symbolic links under Wine")
def test_a_fuzzy_zero_gives_its_true_cause(tmp_path, open_workspace):
    (write(tmp_path, {"AGENTS.md": ""}) / "CLAUDE.md").symlink_to("AGENTS.md")
    workspace = open_workspace(tmp_path)
    [hint] = workspace.search("AGENTS", "dirs", deep_hints=True).hints
    assert hint.message.startswith("Only folders were searched.")
    [hint] = workspace.search("CLAUDE.md", deep_hints=True).hints
    assert (hint.kind, workspace.glob(**hint.arguments).paths) == ("link", ["CLAUDE.md"])


def test_hints_that_run_out_of_time_say_so(tmp_path, monkeypatch):
    monkeypatch.setattr(probe, "_DEEP_SHARE", 0)
    with Workspace(commit_all(write(tmp_path / "project", FILES))) as workspace:
        result = workspace.grep("in_ignored", deep_hints=True)
        (hint,) = result.hints
        assert (hint.kind, result.coverage.complete) == ("unfinished", True)
        assert "ignored and hidden files" in hint.message
        assert workspace.grep("in_ignored", **hint.arguments).total == 2


def test_a_fuzzy_query_that_is_a_glob_is_sent_to_glob(tmp_path, open_workspace):
    workspace = open_workspace(write(tmp_path, {"src/a/b.ts": "", "c.ts": ""}))
    (hint,) = workspace.search("src/**/*.ts").hints
    assert "Call glob" in hint.message
    assert workspace.glob(**hint.arguments).paths == ["src/a/b.ts"]
