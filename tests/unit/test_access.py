"""The gate: what its rules mean, and that the kernel, ripgrep and Python agree on it."""

import os
import random
import sys

import pytest
from support import RIPGREP, git, run_git, seeds, write

from surefind.access import Access, Rules
from surefind.errors import AccessError

FILES = [
    *("a.py", "a.env", ".env", "b c.txt", "é.txt", "secrets/key.txt", "secrets/deep/a.py"),
    *("src/a.py", "src/a.env.example", "src/secrets/a.txt", "src/lib/b1.py", "docs/secrets"),
]
PATTERNS = [
    *("*", "*/", "/*", "**", "secrets", "secrets/", "/secrets", "secrets/*", "secrets/**", "src"),
    *("*.env", ".env", "*.py", "/a.py", "src/**/*.py", "**/deep", "b[0-9].py", "b\\ c.txt"),
    *("[!a].py", "*/secrets", "**/secrets/**", "src/*/", "a.*", "s*s/key.txt", "/src/lib/", "é*"),
]


@pytest.fixture
def root(tmp_path):
    return write(tmp_path.resolve() / "project", dict.fromkeys(FILES, "needle\n"))


@pytest.fixture(params=["index", "scan", "ripgrep"])
def gated(request, root, open_workspace, monkeypatch):
    if request.param == "ripgrep":
        monkeypatch.setitem(sys.modules, "surefind.index.indexer", None)
        monkeypatch.setenv("SUREFIND_RIPGREP", str(RIPGREP))
    workspace = open_workspace(root, enabled=request.param != "scan")
    workspace.wait_ready()

    def gated(*patterns, syntax="gitignore", **more):
        rules = Rules("the test", str(root), patterns, syntax)
        return workspace.with_access(Access((str(root),), (rules,), **more))

    return gated


def found(workspace, **options):
    result = workspace.grep("needle", hidden=True, **options)
    return sorted(match.path for match in result.matches), " ".join(result.warnings)


@pytest.mark.parametrize("seed", seeds(3))
def test_patterns_mean_what_git_takes_them_to(root, gated, seed):
    git(root, "init", "-q")
    rng = random.Random(seed)
    for _ in range(8):
        lines = [rng.choice(["", "", "!"]) + it for it in rng.sample(PATTERNS, rng.randint(1, 4))]
        write(root.parent, {"rules": "\n".join(lines)})
        listed = run_git(root, "ls-files", "-zo", f"--exclude-from={root.parent / 'rules'}").stdout
        kept = sorted(filter(None, listed.decode().split("\0")))
        workspace = gated(*lines)
        access = Access(None, (Rules("", str(root), tuple(lines)),))
        assert sorted(name for name in FILES if access.allows(str(root / name))) == kept, lines
        listing = workspace.glob("*")
        assert sorted(listing.paths) == kept, lines
        is_counted = f"left out {len(FILES) - len(kept)} file" in " ".join(listing.warnings)
        assert is_counted == (len(kept) < len(FILES)), lines


def test_a_later_wildcard_allows_a_file_below_what_an_earlier_one_denies(gated):
    workspace = gated("*", "!src/*", "*.env.*", "src/l?b/*", syntax="wildcard")
    assert found(workspace)[0] == ["src/a.py", "src/secrets/a.txt"]


def test_the_count_is_the_same_whether_or_not_the_files_match(gated):
    workspace = gated("/secrets/")
    answers = [workspace.grep(pattern) for pattern in ("needle", "absent")]
    answers += [workspace.glob(pattern) for pattern in ("key.txt", "absent")]
    assert all("left out 2 files" in " ".join(answer.warnings) for answer in answers)
    assert answers[0].files_read == answers[0].total == len(FILES) - 3


def test_the_count_follows_the_tree(root, gated):
    def count():
        return found(gated("*.env"))[1].partition("left out ")[2][:1]

    assert count() == count() == "2"
    (root / "a.py").rename(root / "b.env")
    assert count() == "3"
    write(root, {".ignore": "a.env\n"})
    assert count() == "2"


@pytest.mark.parametrize("path", ["secrets", "secrets/key.txt", "SECRETS/no", "src/../secrets"])
def test_a_denied_path_is_refused_whether_or_not_it_exists(gated, path):
    with pytest.raises(AccessError, match="denied by a rule in the test"):
        gated("/secrets").grep("needle", path)


def test_neither_a_path_nor_cwd_leads_out_of_the_folders(root, gated):
    write(root.parent, {"project-2/a.txt": "needle\n"})
    for arguments in ({"path": "../project-2"}, {"cwd": root.parent}, {"path": "../absent"}):
        with pytest.raises(AccessError, match=r"outside the project.*own tool.*allowedPaths"):
            gated().grep("needle", **arguments)


@pytest.mark.unix("no symbolic links under Wine")
def test_no_link_leads_round_the_gate(root, gated):
    write(root.parent, {"outside/a.txt": "needle\n"})
    links = {"out": "../../outside", "out.txt": "../../outside/a.txt", "in": "../secrets/deep"}
    links |= {"key": "../secrets/key.txt", "source": "../src", "plain": "../a.py"}
    (root / "links").mkdir()
    for name, target in links.items():
        os.symlink(target, root / "links" / name)
    workspace = gated("/secrets/", "/src/secrets/*", "/src/lib")
    paths, warnings = found(workspace, path="links", follow=True)
    assert paths == ["links/plain", "links/source/a.env.example", "links/source/a.py"]
    assert "left out 6 files" in warnings
    for name in ("out", "out.txt", "in", "key", "source/lib"):
        with pytest.raises(AccessError):
            workspace.grep("needle", f"links/{name}")
    assert "src/a.py" not in found(gated("links/source/*.py"))[0]


def test_a_host_that_is_asked_file_by_file(root, gated):
    write(root, {"other.txt": "hay\n"})
    seen = set()
    found(gated(seen=seen))
    assert {os.path.normpath(path) for path in seen} == {str(root / name) for name in FILES}
    paths, warnings = found(gated(denied_files=(str(root / ".env"), str(root / "b c.txt"))))
    assert paths == sorted(set(FILES) - {".env", "b c.txt"})
    assert "left out" not in warnings
    withheld = frozenset([str(root / "a.py")])
    assert "a.py" in found(gated(withheld_files=withheld))[0]
    assert not Access(withheld_files=withheld).allows(str(root / "a.py"))
