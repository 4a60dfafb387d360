"""Drives real git through random operations and settings, and compares after each one.

SUREFIND_GIT_SEEDS=100:400 runs other seeds.
"""

import os
import random
import shutil
import time
from contextlib import closing
from itertools import count

import pytest
from support import WINDOWS, git, run_git, write
from support.gits import files_under, gits, gits_since, name_in, told

from surefind.git import GitStatuses

SEEDS = range(*map(int, os.environ.get("SUREFIND_GIT_SEEDS", "0:8").split(":")))
STEPS = 50
START = int(time.time())

FOLDERS = ["", "a/", "a/b/", "a.b/", "c/"]
NAMES = [folder + leaf for folder in FOLDERS for leaf in ("f.txt", "g.c", "h.log", "i j", "k.u16")]
TEXTS = [
    *(b"", b"one\n", b"two\n", b"one\r\n", b"two\r\n", b"one\r\ntwo\n", b"one\ntwo\n", b"a\rb\r\n"),
    *(b"\0\r\n", b"\0\n", b"\1\r\n", b"\1\n", b"x\r\n\x1a", b"x\n\x1a"),
    *(b"$Id$\n", b"$Id: 1 $\n", b"$Id: 2 $\r\n", b"$Id: \n$\n"),
    *("one\n".encode("utf-16"), "two\n".encode("utf-16"), "one\r\n".encode("utf-16")),
]
IGNORES = ["*.log", "!h.log", "b/", "/c", "*.TXT", "a/*", "!a/b", "**/g.c", "i\\ j", ".git*", "*"]
PATTERNS = ["*", "*.txt", "*.C", "/f.txt", "b/*", "a/**", '"i j"', '"\\147.c"', "c/", "!g.c"]
STATES = [
    *("text", "-text", "!text", "text=auto", "eol=lf", "eol=crlf", "binary", "crlf=input", "-crlf"),
    *("ident", "-ident", "mine", "-mine", "filter=upper", "filter=undefined", "-filter", "b@d"),
]
SETTINGS = {
    "core.autocrlf": ["true", "input", "false"],
    "core.eol": ["lf", "crlf"],
    "core.ignoreCase": ["true", "false"],
    "core.splitIndex": ["true", "false"],
    "core.ignoreStat": ["true", "false", "false"],
    "index.sparse": ["true", "false"],
    "sparse.expectFilesOutsideOfPatterns": ["true", "false"],
    "filter.upper.clean": ["tr a-z A-Z"],
} | ({} if WINDOWS else {"core.fileMode": ["true", "false"], "core.symlinks": ["true", "false"]})
# A failing command is as good a step as any. FILE and FOLDER stand for random ones.
COMMANDS = [
    *["add -A", "add FILE", "add -f FILE", "add FOLDER", "add -N FILE", "add --renormalize ."],
    *["commit -m next", "commit -am next", "commit -am next", "commit --amend -m other"],
    *["rm -f --cached FILE", "rm -rf --cached FOLDER", "mv FILE FILE", "checkout -- FILE"],
    *["reset", "reset --soft HEAD~", "reset --hard", "read-tree HEAD", "status", "status"],
    *["checkout -f side", "checkout -f main", "checkout -m side", "checkout --detach"],
    *["merge side", "merge main", "merge --abort", "stash", "stash pop", "gc", "pack-refs --all"],
    *["update-index --assume-unchanged FILE", "update-index --no-assume-unchanged FILE"],
    *["update-index --skip-worktree FILE", "update-index --index-version 4"],
    *["sparse-checkout set --cone FOLDER", "sparse-checkout set --cone --sparse-index FOLDER"],
    *["sparse-checkout set --no-cone *.txt", "sparse-checkout disable"],
    *([] if WINDOWS else ["update-index --chmod=+x FILE"]),
]
EXPECTED_DOUBTS = ("only git's 'upper' filter can tell", "it cannot be read as UTF-16")


class Driver:
    def __init__(self, root, seed):
        self.root = root
        self.random = random.Random(seed)
        self.log = []
        self.ticks = count(10)
        # Git refuses an index that is both split and sparse.
        clashing = ("splitIndex",) if seed % 2 else ("index.sparse", "sparse-index")
        self.settings, self.commands = (
            [choice for choice in choices if not any(word in choice for word in clashing)]
            for choices in (SETTINGS, COMMANDS)
        )

    def date(self, path, direction=None):
        """Give a file a second of its own: only some builds of git see a finer difference."""
        when = START + (direction or self.random.choice([-1, 1])) * 100 * next(self.ticks)
        os.utime(path, (when, when))

    def step(self):
        actions = [self.command] * 8 + [self.edit] * 5 + [self.touch] * 2 + [self.attributes] * 2
        actions += [self.ignore, self.configure, self.remove, self.age_index, self.change_case]
        actions += [] if WINDOWS else [self.chmod, self.link, self.make_folder]
        action = self.random.choice(actions)
        self.log.append(f"{action.__name__} {action()!r}")
        if WINDOWS:  # under Wine only git could trust its own stamps, so let neither
            for path in files_under(self.root):
                self.date(path)

    def put(self, name, content):
        self.clear(name)
        write(self.root, {name: content})
        self.date(self.root / name)
        return name, content

    def clear(self, name):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        path.unlink(missing_ok=True)
        return path

    def existing(self):
        files = [path for path in files_under(self.root) if not os.path.islink(path)]
        return self.root / (self.random.choice(files) if files else self.edit()[0])

    def command(self):
        choices = {"FILE": [*NAMES, ".gitignore"], "FOLDER": ["a", "a/b", "c"]}
        words = self.random.choice(self.commands).split()
        words = [self.random.choice(choices.get(word, [word])) for word in words]
        return words, run_git(self.root, *words).returncode

    def edit(self):
        return self.put(self.random.choice(NAMES), self.random.choice(TEXTS))

    def touch(self):
        for path in files_under(self.root):
            if not os.path.islink(path) and self.random.random() < 0.5:
                self.date(path)

    def attributes(self):
        choice = self.random.choice
        lines = [f"{choice(PATTERNS)} {choice(STATES)} {choice(STATES)}" for _ in range(2)]
        lines += [choice(["", "[attr]mine text ident", "*.u16 working-tree-encoding=UTF-16"])]
        places = [".gitattributes", ".gitattributes", "a/.gitattributes", ".git/info/attributes"]
        return self.put(choice(places), "\n".join(lines))

    def ignore(self):
        place = self.random.choice([".gitignore", "a/.gitignore", ".git/info/exclude"])
        return self.put(place, "\n".join(self.random.sample(IGNORES, 2)))

    def configure(self):
        key = self.random.choice(self.settings)
        value = self.random.choice(SETTINGS[key])
        git(self.root, "config", key, value)
        return key, value

    def remove(self):
        path = self.existing()
        path.unlink()
        return name_in(self.root, path)

    def age_index(self):
        """Date the files before the index, so that git and surefind both trust their stamps."""
        for path in files_under(self.root):
            if not os.path.islink(path):
                self.date(path, -1)
        run_git(self.root, "update-index", "-q", "--refresh")

    def change_case(self):
        path = self.existing()
        if WINDOWS or path.name.startswith("."):  # under Wine, git and Python would disagree
            return None
        self.date(path.rename(self.clear(path.with_name(path.name.swapcase()))))
        return name_in(self.root, path)

    def chmod(self):
        path = self.existing()
        path.chmod(path.stat().st_mode ^ 0o100)
        self.date(path)
        return name_in(self.root, path)

    def link(self):
        name = self.random.choice([*NAMES[:8], ".gitignore", "a/.gitignore", ".gitattributes"])
        write(self.root, {"rules": "* -text\n*.c\n"})
        self.clear(name).symlink_to(self.random.choice([self.root / "rules", "one\n"]))
        return name

    def make_folder(self):
        name = self.random.choice(NAMES)
        write(self.clear(name), {"inner": "one\n"})
        return name


@pytest.mark.parametrize("seed", SEEDS)
def test_random_operations_agree_with_git(tmp_path, seed):
    driver = Driver(tmp_path, seed)
    git(tmp_path, "init", "-q", "-b", "main", f"--object-format={'sha1' if seed % 4 else 'sha256'}")
    git(tmp_path, "config", "core.safecrlf", "false")
    for branch in ("start", "side", None):
        for _ in range(12):
            driver.edit()
        git(tmp_path, "add", "-A")
        git(tmp_path, "commit", "-qm", "first", "--allow-empty")
        if branch:
            git(tmp_path, "branch", branch)
        if branch == "side":
            git(tmp_path, "reset", "-q", "--hard", "start")
    for _ in range(seed % 5):
        driver.log.append(driver.configure())
    seen = set()
    with closing(GitStatuses()) as statuses:
        for step in range(STEPS):
            driver.step()
            since = "side" if step % 3 == 2 else None
            if since and run_git(tmp_path, "merge-base", since, "HEAD").returncode:
                since = None
            known, unknown = told(statuses, tmp_path, since)
            expected = gits_since(tmp_path, since) if since else gits(tmp_path)
            story = "\n".join(map(str, [*driver.log, f"since {since}"]))
            assert set(unknown.values()) <= set(EXPECTED_DOUBTS), story
            assert known == {k: v for k, v in expected.items() if k not in unknown}, story
            seen.update(known.values())
    assert len(seen) > 1
