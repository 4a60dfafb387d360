"""The statuses that real git gives, and those that surefind does."""

import os
import shutil
import time

from surefind.cancel import Budget, CancelToken
from surefind.git.layout import layout_at

from . import git

CONFLICTS = {"DD", "AU", "UD", "UA", "DU", "AA", "UU"}


def unlimited():
    return Budget(None, CancelToken())


def settle():
    """Let stamps grow old enough to be trusted, so that the caches are what is tested."""
    time.sleep(0.03)


def files_under(root):
    return sorted(
        os.path.join(directory, name)
        for directory, _, names in os.walk(root)
        for name in names
        if ".git" not in name_in(root, os.path.join(directory, name)).split("/")
    )


def name_in(root, path):
    return os.path.relpath(path, root).replace(os.sep, "/")


def told(statuses, root, since=None):
    """The statuses of all files, and the reasons for those that are unknown."""
    found = statuses.lookup(files_under(root), unlimited(), since, str(root))
    assert not found.statuses.keys() & found.unknown.keys()
    return tuple(
        {name_in(root, path): value for path, value in part.items()}
        for part in (found.statuses, found.unknown)
    )


def ours(statuses, root, since=None):
    known, unknown = told(statuses, root, since)
    assert unknown == {}, unknown
    return known


def gits(root):
    output = git(
        root, "--no-optional-locks", "status", "--porcelain", "-z", "-uall", "--no-renames"
    )
    expected = {}
    for row in filter(None, output.split("\0")):
        code, path = row[:2], row[3:]
        named = "conflicted" if code in CONFLICTS else "untracked" if code == "??" else None
        expected[path] = named or ("staged" if code[1] == " " else "modified")
    return _of_files(root, expected)


def gits_since(root, revision):
    base = git(root, "merge-base", revision, "HEAD").strip()
    now = gits(root)
    # `git diff` refreshes the index, which would make the next comparison an easier one.
    index = os.path.join(layout_at(str(root)).git_dir, "index")
    scratch = {"GIT_INDEX_FILE": shutil.copy2(index, f"{index}.copy")}
    listed = git(root, "diff", "--name-only", "-z", "--no-renames", base, "--", env=scratch)
    differing = listed.split("\0")
    untracked = [path for path, status in now.items() if status == "untracked"]
    return _of_files(root, {path: now.get(path, "modified") for path in differing + untracked})


def check(statuses, root, expected, since=None):
    by_git = gits(root) if since is None else gits_since(root, since)
    found = ours(statuses, root, since)
    assert found == expected == by_git, f"surefind: {found}, git: {by_git}"


def _of_files(root, statuses):
    files = {name_in(root, path) for path in files_under(root)}
    return {path: status for path, status in statuses.items() if path in files}
