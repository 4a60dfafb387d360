"""In the real dsh, no tool of ours shows a file that a guard denies to `read`."""

import pytest
from support import WINDOWS, write
from support.dsh import Dsh, call, installed_home

FILES = {
    ".env": "HOST=db\nMARKER_ENV=1\n",
    "app.py": "from private.keys import MAX_ROUNDS\n\n\ndef start():\n    return MAX_ROUNDS\n",
    "private/keys.py": (
        "from app import start\n\nMAX_ROUNDS = 'MARKER constant'\n\n\n"
        "def unlock_vault(MARKER_parameter):\n    opened = 1\n    return start('MARKER call')\n\n\n"
        "class MARKER_Class:\n    pass\n"
    ),
}
# One file is denied by its relative path, and the other by its absolute one.
GUARD = r"^\.env$|^.+[\\/]private[\\/]keys\.py$"


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    root = write(tmp_path_factory.mktemp("tree"), FILES)
    if not WINDOWS:
        (root / "link.py").symlink_to("private/keys.py")
    return root


@pytest.fixture(scope="module")
def dsh(tmp_path_factory, tree):
    env = {"SUREFIND_HINT_BUDGET_MS": "60000"}
    with Dsh(installed_home(tmp_path_factory.mktemp("dsh")), tree, env=env) as started:
        yield started
        assert started.ripgrep_runs == 0, started.log


def guarded(dsh, tool, /, **arguments):
    dsh.run(call("probe", action="guard", value=GUARD), made := call(tool, **arguments))
    return made


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("definition", {"name": "private/keys.py:7"}),
        ("definition", {"name": "/ci/build/private/keys.py:7"}),
        ("definition", {"name": "unlock_vault"}),
        ("definition", {"name": "unlock_vault", "path": "private/keys.py"}),
        ("definition", {"name": "unlock_valut"}),  # a hint
        ("definition", {"name": "start"}),  # a helper and a use
        ("outline", {"path": "private/keys.py"}),
        ("outline", {"path": "private"}),
        pytest.param("outline", {"path": "link.py"}, marks=pytest.mark.unix("no links under Wine")),
        ("search_code", {"query": "unlock the vault"}),
        ("grep", {"pattern": "opened"}),  # the source around a match
    ],
)
def test_what_another_agent_is_shown_is_kept_from_a_guarded_one(dsh, tool, arguments):
    assert "MARKER" not in guarded(dsh, tool, **arguments).text
    assert "MARKER" in dsh.ask(tool, **arguments).text


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [("definition", {"name": ".env:2"}), ("outline", {"path": "private/../private/keys.py"})],
)
def test_a_denied_file_that_is_named_is_refused(dsh, tool, arguments):
    made = guarded(dsh, tool, **arguments)
    assert made.is_error and "the host's guards" in made.text and "MARKER" not in made.text


def test_the_other_files_still_answer_and_grep_keeps_its_matches(dsh):
    assert "5-     return MAX_ROUNDS" in guarded(dsh, "definition", name="start").text
    found = guarded(dsh, "grep", pattern="opened")
    assert found.meta["total"] == 1 and "Line 7:     opened = 1" in found.text
    assert "unlock_vault" not in found.text


@pytest.mark.parametrize(("tool", "key"), [("definition", "name"), ("search_code", "query")])
def test_an_answer_does_not_tell_whether_a_denied_file_matched(dsh, tool, key):
    there, nowhere = (guarded(dsh, tool, **{key: word}).text for word in ("opened", "zzyzxq"))
    assert there.replace("opened", "zzyzxq") == nowhere


def test_a_path_that_surefinds_settings_deny_is_not_handed_to_the_builtin(tmp_path, tree):
    home = write(installed_home(tmp_path), {"surefind/config.toml": 'deniedPaths = ["private"]'})
    with Dsh(home, tree) as dsh:
        made = dsh.ask("grep", pattern="MARKER", path="private")
    assert made.is_error and "deniedPaths" in made.text
