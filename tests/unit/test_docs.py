"""The examples in the READMEs and the Python guide run, and every link leads somewhere."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from support import RIPGREP, commit_all, native, write
from support.service import stops_its_service, surefind  # noqa: F401

PROJECT = Path(__file__).parents[2]
PAGES = sorted([*PROJECT.glob("*.md"), *PROJECT.glob("docs/*.md")])
# Installing and testing are what CI itself does; the installers have their own tests.
RUN_ELSEWHERE = re.compile(r"make |dsh plugin|pip install|surefind install\b")
CONFIG = """\
RETRY_LIMIT = 3


# Reads the settings.
def load_config(path):
    for attempt in range(RETRY_LIMIT):
        text = read(path)  # TODO: stop at the first success
    return text
"""
MAIN = """\
from config import load_config


def start(args):
    config = load_config(args.path)
    serve(config)
"""


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE
    )


@pytest.fixture
def project(tmp_path):
    files = {"src/config.py": CONFIG, "src/main.py": MAIN, "README.md": "", "id_ed25519.pub": ""}
    return commit_all(write(tmp_path, files))


@pytest.mark.parametrize("name", ["README.md", "README.zh.md"])
def test_the_answer_is_a_real_one(project, name):
    (example,) = blocks(PROJECT / name, "console")
    command, _, answer = example.removeprefix("$ surefind ").partition("\n")
    done = surefind(*command.split(), "--set", "frecency=false", cwd=project)
    assert done.stdout == native(answer)


@pytest.mark.parametrize("name", ["README.md", "README.zh.md", "docs/python.md"])
def test_python_examples_run(project, name):
    examples = blocks(PROJECT / name, "python")
    assert examples
    for example in examples:
        done = subprocess.run([sys.executable, "-c", example], cwd=project, capture_output=True)
        assert (done.returncode, done.stderr) == (0, b"")
        assert b"src/config.py" in done.stdout


@pytest.mark.parametrize("name", ["README.md", "README.zh.md"])
@pytest.mark.unix("no POSIX shell")
def test_shell_examples_run(project, name):
    lines = [line for block in blocks(PROJECT / name, "sh") for line in block.splitlines()]
    commands = [line for line in lines if not RUN_ELSEWHERE.search(line)]
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    environment["SUREFIND_RIPGREP"] = str(RIPGREP)
    assert len(commands) >= 4
    for command in commands:
        done = subprocess.run(
            command, shell=True, cwd=project, env=environment, input=b"", capture_output=True
        )
        assert (done.returncode, done.stderr) == (0, b""), command


@pytest.mark.unix("no POSIX shell")
def test_the_command_after_make_install_searches_the_checkout():
    (first, *_) = blocks(PROJECT / "README.md", "sh")[1].splitlines()
    search = first.removeprefix("make install && .venv/bin/")
    command = f"{Path(sys.executable).parent}/{search}"
    assert b"workspace.py" in subprocess.check_output(command, shell=True, cwd=PROJECT)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    for link in re.findall(r"\]\((?!https://)([^)]+)\)", prose):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_lists_every_page():
    readme = (PROJECT / "README.md").read_text("utf-8")
    assert [
        page.name for page in PROJECT.glob("docs/*.md") if f"(docs/{page.name})" not in readme
    ] == []
