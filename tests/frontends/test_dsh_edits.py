"""In the real dsh, source that an answer showed can be edited, and nothing else is let through."""

import pytest
from support import write
from support.dsh import Dsh, call, installed_home

# The two functions are too far apart for one to be shown as the other's surroundings.
CODE = (
    "def retry(send):\n    tries = 3\n    wait = 10\n    return send(tries, wait)\n\n\n"
    + "print('a line between them')\n" * 400
    + "\n\ndef unrelated():\n    limit = 10\n    return limit\n"
)
UNREAD, STALE = "FS_NOT_OBSERVED", "FS_STALE_VERSION"


@pytest.fixture(scope="module")
def dsh(tmp_path_factory):
    names = {"maxBytes": 65536, "instructionFileCandidates": ["AGENTS.md", "RULES.md"]}
    rows = [{"id": "agent-instructions", "config": names}]
    home, cwd = installed_home(tmp_path_factory.mktemp("dsh")), tmp_path_factory.mktemp("cwd")
    with Dsh(home, cwd, rows) as started:
        yield started
        assert started.ripgrep_runs == 0, started.log


@pytest.fixture
def file(tmp_path):
    return write(tmp_path, {"a.py": CODE, "AGENTS.md": "Be brief.\n"}) / "a.py"


@pytest.fixture
def run(dsh, tmp_path):
    """Plays the steps in a new session, and gives the error code of each edit and write."""

    def run(*steps):
        dsh.run(call("working_directory", cd=str(tmp_path)), *steps)
        changes = [step for step in steps if getattr(step, "name", "") in ("edit", "write")]
        return [made.code or (made.text if made.is_error else "done") for made in changes]

    return run


def grep(pattern="tries =", **more):
    return call("grep", pattern=pattern, **more)


def edit(old="tries = 3", new="tries = 5", path="a.py", **more):
    return call("edit", file_path=path, old_string=old, new_string=new, **more)


def overwrite():
    return call("write", file_path="a.py", content="lost\n")


def read(path="a.py"):
    return call("read", file_path=path)


def test_a_fix_takes_two_turns_where_the_builtins_take_three(run, file, tmp_path_factory):
    assert run(grep(), edit()) == ["done"]
    assert file.read_text() == CODE.replace("tries = 3", "tries = 5")
    file.write_text(CODE)
    with Dsh(tmp_path_factory.mktemp("builtin"), file.parent) as builtin:
        builtin.run(grep(), refused := edit())
        builtin.run(grep(), read(), made := edit())
    assert (refused.code, made.is_error) == (UNREAD, False)


def test_the_prompt_gives_the_exception_after_dshs_rule(dsh):
    dsh.run()
    assert dsh.model.system.partition("Read a file before editing")[2].count("count as read") == 1
    dsh.run(call("probe", action="restrict", value={"deny": ["grep"]}))
    assert "count as read" not in dsh.model.system


@pytest.mark.parametrize(
    "search",
    [
        call("grep", pattern="tries =", path="."),
        call("grep", pattern="tries =", context=1),
        call("definition", name="retry"),
        call("search_code", query="retry send tries"),
    ],
    ids=lambda search: search.name,
)
def test_the_source_of_any_tool_can_be_edited(run, file, search):
    assert run(search, edit("    tries = 3\n    wait = 10\n", "")) == ["done"]
    assert "tries = 3" not in file.read_text()


def test_a_file_with_a_bom_crlf_and_a_space_in_its_name_can_be_edited(run, tmp_path):
    write(tmp_path, {"my b.py": ("\ufeff" + CODE.replace("\n", "\r\n")).encode()})
    change = edit("def retry(send):\n    tries = 3", "def retry(send):\n    tries = 5", "my b.py")
    assert run(call("definition", name="retry"), change) == ["done"]
    assert b"tries = 5\r\n" in (tmp_path / "my b.py").read_bytes()


def test_edits_follow_each_other_within_what_was_shown(run, file):
    assert run(
        grep(),
        edit("    tries = 3\n", "    tries = 5\n    added = 1\n    more = 2\n"),
        edit("wait = 10", "wait = 20"),
        edit("limit = 10", "limit = 0"),
        grep("limit ="),
        edit("limit = 10", "limit = 30"),
        edit("added = 1", "added = 4"),
    ) == ["done", "done", UNREAD, "done", "done"]


def test_write_is_refused_until_a_read_even_after_an_edit(run, file):
    steps = [grep(), overwrite(), edit("tries"), overwrite(), edit(), overwrite()]
    assert run(*steps) == [UNREAD, "FS_AMBIGUOUS_EDIT", UNREAD, "done", UNREAD]
    assert "def unrelated" in file.read_text()
    assert run(grep(), edit("wait = 10", "wait = 1"), read(), overwrite()) == ["done", "done"]


def test_a_file_that_was_read_keeps_its_rights(run, file):
    steps = [read(), grep(), edit(), edit("limit = 10", "limit = 1"), overwrite()]
    assert run(*steps) == ["done"] * 3


def test_a_file_that_has_changed_since_is_refused(run, file):
    def change():
        file.write_text(file.read_text() + "# more\n")

    assert run(grep(), change, edit()) == [UNREAD]
    assert run(read(), grep(), change, edit()) == [STALE]
    assert run(grep(), edit("wait = 10", "wait = 1"), change, edit()) == ["done", STALE]
    assert "tries = 3" in file.read_text()
    assert run(read(), change, grep(), edit(), overwrite()) == ["done", UNREAD]


@pytest.mark.parametrize(
    ("search", "change"),
    [
        (grep(), edit("limit = 10", "limit = 0")),
        (grep(), edit("= 10", "= 0", replace_all=True)),
        (grep(), edit("\n", " ", replace_all=True)),
        (grep(context=0), edit("tries = 3\n    wait", "wait")),
        (call("outline", path="a.py"), edit("retry", "again")),
        (call("glob", pattern="a.py"), edit()),
    ],
)
def test_text_that_was_not_shown_is_refused(run, file, search, change):
    assert run(search, change) == [UNREAD]
    assert file.read_text() == CODE


def test_a_clipped_line_was_not_shown(run, tmp_path):
    write(tmp_path, {"long.txt": f"tries = 3 {'x' * 3000}\n"})
    assert run(grep(), edit(path="long.txt")) == [UNREAD]


def test_a_withheld_line_was_not_shown(run, file):
    file.write_text(CODE.replace("wait = 10", 'password = "hunter2-made-up"'))
    assert run(grep(), edit('password = "', 'secret = "'), edit()) == [UNREAD, "done"]


def test_the_same_line_of_another_file_was_not_shown(run, file, tmp_path):
    write(tmp_path, {"copy/a.py": CODE})
    change = edit("limit = 10", "limit = 0")
    assert run(grep(path="a.py"), grep("limit =", path="copy"), change) == [UNREAD]


def test_a_text_that_a_hook_replaced_was_not_shown(run, file):
    replace = call("probe", action="arm", value={"replaceValue": {"matches": []}})
    assert run(replace, grep(), edit()) == [UNREAD]


def test_only_the_agent_that_saw_it_may_edit(dsh, run, file):
    run(grep(), dsh.subagent(by_another := edit()))
    assert (by_another.code, run(edit())) == (UNREAD, [UNREAD])


@pytest.mark.parametrize("name", ["AGENTS.md", "CLAUDE.local.md", "RULES.md"])
def test_a_file_under_a_folders_own_instructions_needs_a_read(run, tmp_path, name):
    write(tmp_path, {"sub/deep/b.py": CODE, f"sub/{name}": "Keep tries odd.\n"})
    path = "sub/deep/b.py"
    assert run(grep(), edit(path=path), read(path), edit(path=path)) == [UNREAD, "done"]


def test_a_file_that_a_guard_denies_to_read_cannot_be_edited(run, file):
    assert run(call("probe", action="guard", value="a.py$"), grep(), edit()) == [UNREAD]


@pytest.mark.unix("dsh's code runner crashes under Wine, with or without the plugin")
def test_what_a_program_found_was_not_shown(file, tmp_path_factory):
    code = """
        await tools.definition({name: "retry"});
        await tools.edit({file_path: "a.py", old_string: "tries = 3", new_string: ""});
    """
    home, rows = tmp_path_factory.mktemp("ptc"), [{"id": "tools", "config": {"mode": "ptc"}}]
    env = {"DSH_PERMISSION_MODE": "danger-full-access"}
    with Dsh(installed_home(home), file.parent, rows, env) as ptc:
        assert "has not been read" in ptc.ask("run_code", code=code, description="edit").text
        assert "count as read" not in ptc.model.system


def test_a_host_that_asks_for_no_read_gets_no_new_refusal(file, tmp_path_factory):
    rows = [{"id": "fs-observation-policy", "disabled": True}]
    steps = [grep(), edit(), edit("limit = 10", "limit = 0"), overwrite()]
    with Dsh(installed_home(tmp_path_factory.mktemp("lax")), file.parent, rows) as lax:
        lax.run(*steps)
    assert not any(made.is_error for made in steps)
