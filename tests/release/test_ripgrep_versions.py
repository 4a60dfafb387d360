"""`surefind-rg` against each version of ripgrep that it knows."""

import os
from typing import NamedTuple

import pytest
from support import write
from support.accelerator import RIPGREPS, agree, comparable, run
from support.random_runs import compare_random_runs
from support.service import stops_its_service  # noqa: F401

FILES = ["a", "b", ".env", "dot.", "[x", "t.pyi", "src/a", "src/b", "src/deep/a", "lib/a"]
OLD, NEW = "13.0 14.1", "15.2 16.0"


class Case(NamedTuple):
    differing: str  # the versions whose output is not 15.0's
    files: dict[str, str]
    command: str = "-l x"
    cwd: str = "."
    passing: str | None = None  # those that are not narrowed, if they are other versions


def rules(text):
    return {".gitignore": text}


CASES = {
    "plain rules": Case("", rules("/b\n*.[oa]\n# [ends.\nsrc/deep/\r\n**/lib/a\n")),
    "a parent's rule for another folder": Case("", rules("/lib/a\n/*\n!/src"), "-l x src"),
    "an odd rule in another folder": Case("", {"lib/.ignore": "[!b]\n[x"}, "-l x src"),
    "a common global rule": Case("", {"~/.config/git/ignore": "**/deep/a"}, "-l x ROOT"),
    "a file type": Case("13.0", {}, "-l -tpy x .", passing=""),
    "the summary": Case(OLD, {"c": "y\n"}, "--json -m1 y", passing=""),
    "a byte order mark": Case(OLD, rules("\ufeffa")),
    "nested braces": Case(OLD, rules("{a,{b,c}}")),
    "nested braces in a glob": Case(OLD, {}, "-l -g {a,{b,c}} x"),
    "an open class": Case(OLD, rules("[x")),
    "a final dot": Case(OLD, rules("dot.")),
    "an escaped final slash": Case("13.0", rules("deep\\/")),
    "Jujutsu": Case(OLD, {"lib/.jj/x": "", **rules("a")}),
    "a parent's anchored rule": Case(OLD, rules("/src/a"), "-l x src"),
    "a parent's deeper rule": Case("14.1", rules("/src/deep/a"), cwd="src"),
    "a parent's rule for a hidden name": Case("14.1", {"../.ignore": ".env"}, "-l --hidden x ."),
    "an anchored global rule": Case(OLD, {"~/.config/git/ignore": "/src"}, "-l x ROOT"),
    "a quoted excludesFile": Case("13.0", {"~/.gitconfig": 'excludesFile = "~/i"', "~/i": "a"}),
    "the system's excludesFile": Case(NEW, {"../system": "excludesFile = ~/i", "~/i": "a"}),
    "a final tab": Case("16.0", rules("a\t")),
    "a class that admits a slash": Case("16.0", rules("src[!x]a")),
    "a named class": Case("16.0", rules("[[:alpha:]]")),
    "a hidden name that ends in a dot": Case("16.0", {".dot.": "x\n"}),
    "such a name in the summary": Case(
        f"{OLD} 16.0", {".dot./a": "y"}, "--json zzzz", passing="16.0"
    ),
    "a type that can end in a dot": Case("16.0", {"README.": "x\n"}, "-l -treadme x ."),
    "inline flags": Case("13.0", {"c": "Y\n"}, "-l -e (?i)z -e y"),
    "a value that starts with =": Case("13.0", {}, "-l --regexp==x"),
    "-u with its opposite": Case("13.0", rules("a"), "-l -u --ignore x"),
    "--files with a pattern": Case("13.0", {}, "--files -e x"),
    "a newer flag": Case("13.0", {}, "--files --no-byte-offset"),
}


def check(case, folder, home):
    root = write(folder / "tree", dict.fromkeys(FILES, "x\n") | {".git/HEAD": ""})
    write(home, {".gitconfig": "", ".config/git/ignore": ""})
    write(root, {name.replace("~", str(home)): text for name, text in case.files.items()})
    arguments, cwd = case.command.replace("ROOT", str(root)).split(), root / case.cwd
    env = {"GIT_CONFIG_SYSTEM": str(folder / "system")}
    outputs = {v: comparable(run(rg, arguments, cwd, env), False) for v, rg in RIPGREPS.items()}
    assert [it for it in outputs if outputs[it] != outputs["15.0"]] == case.differing.split()
    logs = {v: agree(arguments, cwd, False, rg, env).log for v, rg in RIPGREPS.items()}
    passing = case.differing if case.passing is None else case.passing
    assert [it for it in logs if not logs[it].startswith("narrowed")] == passing.split(), logs


def test_only_the_versions_that_differ_pass(tmp_path, private_state):
    for name, case in CASES.items():  # in one test, so that they share a service
        print(name)
        check(case, tmp_path / name.replace(" ", "-"), private_state)


@pytest.mark.timeout(3600)
@pytest.mark.parametrize("version", RIPGREPS)
def test_random_runs_print_what_ripgrep_prints(tmp_path, version):
    ripgrep = RIPGREPS[version]
    assert run(ripgrep, ["--version"], tmp_path).stdout.startswith(f"ripgrep {version}.".encode())
    seeds = range(int(os.environ.get("RG_SEEDS", "3")))
    narrowed = [compare_random_runs(tmp_path / str(seed), seed, ripgrep) for seed in seeds]
    print(f"ripgrep {version}: {sum(narrowed) / len(narrowed):.0%} of the runs were narrowed")
    assert sum(narrowed) / len(narrowed) >= 0.25
