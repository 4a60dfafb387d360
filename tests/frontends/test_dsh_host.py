"""The plugin's life inside the real dsh: agents, presets, restrictions, config and faults."""

import json
import os
import re
import shutil
import sys
import sysconfig
import threading
import time
from pathlib import Path

import psutil
import pytest
from support import UNDER_WINE, WINDOWS, write
from support.dsh import Dsh, call, installed_home, is_running, plugin_row

import surefind
from surefind.cli import main
from surefind.dsh.profile import PLUGIN

FOUND = "Found 1 match\nDefined at a.py:1-1 (function needle)\n\na.py\nLine 1 [def]: def needle():"
FOUND_BY_BUILTIN = "Found 1 match\n\na.py\nLine 1: def needle():"
CODE_TOOLS = {"definition", "outline", "search_code"}
SEARCH_TOOLS = {"grep", "glob", "find_file", *CODE_TOOLS}
# The real child, but for two patterns that hold its search up.
SLOW_SCRIPT = """
import sys, time
from surefind.cli import main, serve

def grep(call, params, real=serve.ALL_METHODS["dsh/tool"]):
    while "never ends" in params["arguments"]["pattern"]:
        time.sleep(1)
    if params["arguments"]["pattern"] == "until cancelled":
        while not call.cancel.cancelled:
            time.sleep(0.01)
        print("the search stopped", file=sys.stderr)
    return real(call, params)

serve.ALL_METHODS["dsh/tool"] = grep
main()
"""
SLOW_CHILD = [sys.executable, "-c", SLOW_SCRIPT]


@pytest.fixture
def tree(tmp_path):
    return write(tmp_path / "tree", {"a.py": "def needle():\n", "rows.txt": "row\n" * 300})


@pytest.fixture
def home(tmp_path):
    return installed_home(tmp_path / "dsh")


def grep(**extra):
    return call("grep", pattern="needle", **extra)


def search(dsh, *first):
    dsh.run(*first, made := grep())
    return made.text


def wait_until(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def starts(dsh):
    return sum(command[-2:] == ["serve", "--stdio"] for command in dsh.spawned)


def stop_child(dsh):
    """Freeze the running child, so that the next call is certain to be left waiting."""
    assert search(dsh) == FOUND
    [child] = dsh.children()
    psutil.Process(child).suspend()
    return child


def test_three_subagents_search_at_once_on_one_index(home, tree):
    together = threading.Barrier(3, timeout=30)
    searches = [[grep() for _ in range(3)] for _ in range(3)]
    with Dsh(home, tree) as dsh:
        tools = ["subagent", "subagent", "subagent_fork"]
        dsh.run(
            [dsh.subagent(together.wait, *s, tool=t) for s, t in zip(searches, tools, strict=True)]
        )
        [child] = dsh.children()
        if sys.platform == "linux":  # where each index has an inotify instance of its own
            links = [os.readlink(fd) for fd in Path(f"/proc/{child}/fd").iterdir()]
            assert links.count("anon_inode:inotify") == 1
        assert (starts(dsh), dsh.ripgrep_runs) == (1, 0)
    assert {made.text for each in searches for made in each} == {FOUND}
    assert len({each[0].session for each in searches}) == 3


# The real child, which also logs the trees that it holds after each warm-up.
TELLING_SCRIPT = """
import os, sys
from surefind.cli import main, serve

def warm_up(call, params, real=serve.ALL_METHODS["warmUp"]):
    real(call, params)
    print(sorted(os.path.basename(it.root) for it, _ in call.pool.statuses()), file=sys.stderr)

serve.ALL_METHODS["warmUp"] = warm_up
main()
"""
TELLING_ROWS = [plugin_row(command=[sys.executable, "-c", TELLING_SCRIPT])]


def test_a_tree_is_ready_before_its_first_search_and_then_left_alone(home, tree, tmp_path):
    other = write(tmp_path / "other", {"b.py": "x = 1\n"})
    with Dsh(home, tree, TELLING_ROWS) as dsh:
        dsh.run(lambda: wait_until(lambda: "['tree']" in dsh.log))
        child = psutil.Process(*dsh.children())
        wait_until(child.children)  # the parser
        dsh.run(call("working_directory", cd=str(other)))
        wait_until(lambda: "['other', 'tree']" in dsh.log)
        wait_until(lambda: not child.cpu_percent(1))
        assert search(dsh) == FOUND


@pytest.mark.parametrize("why", ["home", "above home", "setting"])
def test_no_tree_is_warmed_up(home, tree, why):
    if why == "setting":
        write(home / "surefind", {"config.toml": "warmUp = false"})
    cwd = {"home": home, "above home": home.parent, "setting": tree}[why]
    with Dsh(home, cwd, TELLING_ROWS) as dsh:
        dsh.run(lambda: wait_until(lambda: "[]" in dsh.log))
        assert "[]" in dsh.log and not psutil.Process(*dsh.children()).children()


def test_the_calls_of_one_step_run_together(home, tree):
    calls = [grep(), grep(), call("glob", pattern="*")]
    with Dsh(home, tree) as dsh:
        child = stop_child(dsh)
        dsh.run(threading.Timer(1, psutil.Process(child).resume).start, calls)
        assert dsh.ripgrep_runs == 0
    assert max(made.start_ms for made in calls) < min(made.end_ms for made in calls)


@pytest.mark.parametrize("how", ["closed", "killed"])
def test_the_child_has_no_keys_and_ends_with_the_host(home, tree, how):
    with Dsh(home, tree, env={"OTHER_TOKEN": "x"}) as dsh:
        assert search(dsh) == FOUND
        [child] = dsh.children()
        environment = psutil.Process(child).environ()
        if how == "killed":
            dsh.process.kill()
    assert "SUREFIND_HOME" in environment and environment["MALLOC_ARENA_MAX"] == "1"
    assert "DEEPSEEK_API_KEY" not in environment and "OTHER_TOKEN" not in environment
    wait_until(lambda: not is_running(child))


def test_a_tool_that_is_restricted_later_is_hidden_until_that_is_lifted(home, tree):
    cases = [
        ({"deny": ["grep"]}, {"glob", "find_file"}),
        ({"deny": ["find_file"]}, {"grep", "glob", *CODE_TOOLS}),
        ({"deny": ["glob"]}, {"grep", *CODE_TOOLS}),
        ({"allow": ["probe"]}, set()),
    ]
    tries = [grep(), call("glob", pattern="*"), call("find_file", root=".", pattern="*")]
    tries += [call("definition", name="needle"), call("outline", path="a.py")]
    tries += [call("search_code", query="needle")]
    with Dsh(home, tree) as dsh:
        for restriction, left in cases:
            restrict = call("probe", action="restrict", value=restriction)
            assert dsh.run(grep(), restrict, *tries).keys() & SEARCH_TOOLS == left
            assert {made.name for made in tries if made.code != "UNKNOWN_TOOL"} == left
            assert search(dsh) == FOUND  # another agent
            assert dsh.run(restrict, call("probe", action="lift"), *tries).keys() >= SEARCH_TOOLS
            assert not any(made.is_error for made in tries)
        assert dsh.ripgrep_runs == 0


def test_a_config_key_turns_the_code_tools_off(home, tree):
    with Dsh(home, tree, [plugin_row(codeTools=False)]) as dsh:
        assert dsh.run().keys() & SEARCH_TOOLS == {"grep", "glob", "find_file"}
        assert search(dsh) == FOUND


def test_presets_decide_which_tools_there_are_and_their_caps(home, tree):
    def preset(name, *plugins):
        config = {"id": name, "plugins": plugins}
        return {"id": f"preset-{name}", "name": "@deepseek-ai/dsh-agent-preset", "config": config}

    def searching(cap):
        config = {"sampleOverCapGlobResults": False, "grepMaxMatches": cap}
        return {"id": "search", "name": "@deepseek-ai/dsh-tool-fs-search", "config": config}

    def use(name):
        return call("probe", action="preset", value=name)

    registry = {"id": "presets", "name": "@deepseek-ai/dsh-agent-preset-registry"}
    presets = [preset("two", searching(2)), preset("five", searching(5)), preset("bare")]
    # The layout of the web profile.
    rows = [
        {"id": "tool-fs-search", "disabled": True},
        {"insert": [registry | {"config": {"default": "two"}}, *presets]},
    ]
    two, five, inherited = (call("grep", pattern="row") for _ in range(3))
    with Dsh(home, tree, rows) as dsh:
        assert not dsh.run().keys() & SEARCH_TOOLS
        offered = dsh.run(use("two"), two, use("five"), five, dsh.subagent(inherited))
        assert offered.keys() >= SEARCH_TOOLS
        assert not dsh.run(use("two"), use("bare"), gone := grep()).keys() & SEARCH_TOOLS
        assert dsh.ripgrep_runs == 0
    assert two.text.startswith("Found 2 of 300 matches")
    assert five.text.startswith("Found 5 of 300 matches")
    assert inherited.text.startswith("Found 5 of 300 matches")
    assert gone.code == "UNKNOWN_TOOL"


def test_a_child_killed_in_a_call_is_covered_for_and_restarted(home, tree):
    with Dsh(home, tree) as dsh:
        child = stop_child(dsh)
        made = call("grep", pattern="row")
        dsh.run(threading.Timer(0.5, psutil.Process(child).kill).start, made)
        assert dsh.ripgrep_runs == 1
        how = "exit code" if WINDOWS else "SIGKILL"
        assert f"the built-in grep answers this call: the child ended with {how}" in dsh.log
        wait_until(lambda: search(dsh) == FOUND)
        assert starts(dsh) == 2
    saved = re.search(r"\(Full grep result stored at: (.+?\.txt)\. Use read", made.text)[1]
    assert Path(saved).read_text().count(": row") == made.meta["total"] == 300


def test_a_child_that_hangs_is_covered_for_and_ended(home, tree):
    with Dsh(home, tree) as dsh:
        child = stop_child(dsh)
        assert search(dsh) == FOUND_BY_BUILTIN
        assert "the built-in grep answers this call: the child stopped answering" in dsh.log
        wait_until(lambda: not is_running(child) and search(dsh) == FOUND)


def test_a_stuck_search_leaves_the_builtin_time_for_its_own(home, tree):
    timeout = 15_000 if WINDOWS else 5000  # a fifth of it must be enough to start ripgrep
    with Dsh(home, tree, [plugin_row(timeoutMs=timeout, command=SLOW_CHILD)]) as dsh:
        assert dsh.ask("grep", pattern="needle|never ends").text == FOUND_BY_BUILTIN
        assert "the built-in grep answers this call: the child did not answer in time" in dsh.log
        assert search(dsh) == FOUND
        wait_until(lambda: "the child did not give up a cancelled search" in dsh.log)
        wait_until(lambda: not dsh.children())


def test_the_builtins_timeout_holds(home, tree):
    config = {"sampleOverCapGlobResults": False, "timeoutMs": 1}
    with Dsh(home, tree, [{"id": "tool-fs-search", "config": config}]) as dsh:
        made = dsh.ask("grep", pattern="needle")
    assert (made.code, made.text) == ("TOOL_TIMEOUT", "Error: tool call timed out after 1ms")


def test_cancelling_a_call_stops_its_search_and_keeps_the_child(home, tree):
    with Dsh(home, tree, [plugin_row(command=SLOW_CHILD)]) as dsh:
        cancel = call("probe", action="arm", value={"cancelAfterMs": 500})
        dsh.run(cancel, made := call("grep", pattern="until cancelled"))
        assert made.code == "SEARCH_ABORTED"
        wait_until(lambda: "the search stopped" in dsh.log)
        assert search(dsh) == FOUND
        assert (starts(dsh), dsh.ripgrep_runs) == (1, 0)
        assert "surefind:" not in dsh.log


def test_a_request_too_large_for_the_child_does_not_cost_it(home, tree):
    with Dsh(home, tree) as dsh:
        code = dsh.ask("grep", pattern="x" * (5 << 20)).code
        assert code == (None if UNDER_WINE else "SEARCH_FAILED")  # Wine passes any command line
        assert "the request is too large" in dsh.log
        assert (search(dsh), starts(dsh)) == (FOUND, 1)


def test_a_mistake_in_surefinds_settings_is_logged(home, tree):
    write(home, {"surefind/config.toml": "frecensy = true"})
    with Dsh(home, tree) as dsh:
        assert search(dsh) == FOUND_BY_BUILTIN
        assert re.search("the child refused to start: .*unknown key 'frecensy'", dsh.log)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (["/gone/python"], "the child did not start: .*ENOENT"),
        ([sys.executable, "-m", "uninstalled"], "the child ended with exit code 1"),
        ([sys.executable, "-c", "print('hello'); input(); input()"], "is not the protocol"),
    ],
)
def test_with_no_child_the_builtins_answer_and_starts_slow_down(home, tree, command, cause):
    with Dsh(home, tree, [plugin_row(command=command)]) as dsh:
        assert search(dsh) == FOUND_BY_BUILTIN
        assert re.search(f"the built-in grep answers this call: .*{cause}", dsh.log)
        assert dsh.ask("glob", pattern="*.py").text == "a.py"
        refused = dsh.ask("find_file", root=".", pattern="a.py")
        assert refused.is_error and "nothing was searched" in refused.text
        wait_until(lambda: search(dsh) and "in 2000 ms" in dsh.log)
        assert re.findall(r"next start in (\d+) ms", dsh.log)[:3] == ["500", "1000", "2000"]
        dsh.run([call("grep", pattern=f"at once {number}") for number in range(4)])
        assert starts(dsh) < dsh.ripgrep_runs


def test_with_no_kernel_the_builtins_answer_and_find_file_works(home, tree, tmp_path):
    no_kernel = shutil.ignore_patterns("_kernel*")
    shutil.copytree(Path(surefind.__file__).parent, tmp_path / "lib/surefind", ignore=no_kernel)
    with Dsh(home, tree, env={"PYTHONPATH": str(tmp_path / "lib")}) as dsh:
        assert search(dsh) == FOUND_BY_BUILTIN
        assert "the built-in grep answers this call: the kernel is missing" in dsh.log
        assert "1 match(es)" in dsh.ask("find_file", root=".", pattern="a.py").text


def test_a_plugin_of_another_version_lets_the_builtins_answer(home, tree):
    package = home / "profiles/sdk/surefind-plugin/package.json"
    package.write_text(json.dumps(json.loads(package.read_text()) | {"version": "0.0.1"}))
    with Dsh(home, tree) as dsh:
        dsh.run(made := grep(context=2, glob="*.py"), added := call("outline", path="a.py"))
        assert re.search("the built-in grep answers this call: .*surefind install dsh", dsh.log)
    assert made.text == f"{FOUND_BY_BUILTIN}\n\n(Not applied: context, glob.)"
    assert added.is_error and "run `surefind install dsh`" in added.text


def test_a_projects_own_modules_are_not_imported(home, tree):
    write(tree, {"surefind.py": "raise SystemExit(3)", "msgspec.py": "raise SystemExit(3)"})
    with Dsh(home, tree) as dsh:
        assert search(dsh) == FOUND


@pytest.mark.parametrize(
    ("config", "logged"),
    [
        ({"enabled": False}, ""),
        ({"grepMaxMatch": 5}, 'unknown key "grepMaxMatch" in config'),
        ({"findFile": {"depth": 5}}, 'unknown key "depth" in findFile'),
        ({"timeoutMs": "5"}, "timeoutMs must be a positive integer"),
    ],
)
def test_turned_off_or_misconfigured_it_leaves_the_builtins_alone(home, tree, config, logged):
    with Dsh(home, tree, [plugin_row(**config)]) as dsh:
        assert "find_file" not in dsh.run()
        assert search(dsh) == FOUND_BY_BUILTIN
        assert starts(dsh) == 0
        assert logged in dsh.log
        assert ("did not activate" in dsh.log) == bool(logged)


def test_after_uninstalling_dsh_is_as_it_was(home, tree):
    assert main(["uninstall", "dsh", "--dsh-home", str(home)]) == 0
    with Dsh(home, tree) as dsh:
        assert "find_file" not in dsh.run()
        assert search(dsh) == FOUND_BY_BUILTIN
        assert "surefind" not in dsh.log


def test_the_plugin_folder_is_a_bundle(home, tree):
    assert json.loads((PLUGIN / "package.json").read_text())["version"] == surefind.__version__
    main(["uninstall", "dsh", "--dsh-home", str(home)])
    # What `dsh plugin add` does, without pnpm.
    shutil.copytree(PLUGIN, home / "profiles/sdk/node_modules/surefind-dsh")
    manifest = home / "profiles/sdk/package.json"
    fields = json.loads(manifest.read_text())
    fields["dsh"]["profile"]["bundles"].append("surefind-dsh")
    manifest.write_text(json.dumps(fields))
    with Dsh(home, tree, env={"PATH": sysconfig.get_path("scripts")}) as dsh:
        assert search(dsh) == FOUND
