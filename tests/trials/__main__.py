"""Try the installer in the real hosts, which must be on PATH. For Linux; CI does not run it.

    PYTHONPATH=tests python -m trials [--rg | --access] [--keep DIR] [HOST...]

Each host gets a new home and a scripted model, in a network namespace that has only loopback.
It keeps its default sandbox and its own ripgrep. Only with --rg is there another on PATH.
--access runs the trial in access.py instead, in the hosts that it knows.
"""

import argparse
import fcntl
import json
import os
import re
import socket
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

from support import RIPGREP, commit_all, write

from . import access
from .hosts import TRIALS
from .model import Model, offered

GREP = r".*surefind_*grep"
LONG_ROWS = [f"long{number:03}" for number in range(150)]
ROWS = [f"row{number:04}" for number in range(1100)]
FILES = {
    "read.txt": "text\n",
    "found.py": "needle = 1\nthimble = 'in a haystack'\n",
    "rows.txt": "".join(f"{row} {'hay ' * 9}\n" for row in ROWS),
    **{f"many/{row[3:]}": f"s{row}\n" for row in ROWS},
    **{
        f"long/{part}.txt": "".join(f"{row} {'straw ' * 61}\n" for row in LONG_ROWS[part::15])
        for part in range(15)
    },
}
# Each is more than one page. Hosts limit a text's bytes, and some its lines too.
PAGED = {
    "long rows": ({"pattern": "straw", "limit": 100}, LONG_ROWS),
    "long rows with no limit": ({"pattern": "^long"}, LONG_ROWS),
    "rows up to the text limit": ({"pattern": "^row", "limit": 1000}, ROWS),
    "rows of three short lines": ({"pattern": "^srow", "limit": 1000}, ROWS),
}


def script(steps, texts):
    """Make the host's own calls, then follow each search's cursor to its end."""
    for step in steps:  # noqa: UP028, since a list cannot be sent the answers
        yield step
    texts["one match"] = [(yield GREP, {"pattern": "thimble"})]
    for name, (arguments, _) in PAGED.items():
        texts[name] = pages = [(yield GREP, arguments)]
        while cursor := re.search(r'with cursor "(\S+)"', pages[-1]):
            pages.append((yield GREP, arguments | {"cursor": cursor[1]}))


def paging_results(texts):
    """A page is uncut if it has its last line, and as many rows as its first line claims."""
    for name, (_, rows) in PAGED.items():
        pages = texts.get(name, [])
        found = [re.findall(r"(?m)^Line \d+: s?(\w+)", page) for page in pages]
        claimed = [re.search(r"(?s)Found ([\d,]+).*\(Searched from", page) for page in pages]
        counts = list(map(len, found))
        is_uncut = [header and int(header[1].replace(",", "")) for header in claimed] == counts
        is_whole = sorted(row for page in found for row in page) == rows
        longest = max((len(page.encode()) for page in pages), default=0)
        claim = f"{name} arrive once each, in uncut pages of {counts}, up to {longest:,} bytes"
        yield claim, len(pages) > 1 and is_uncut and is_whole


def enter_private_network():
    if "--isolated" not in sys.argv:
        os.execvp("unshare", ["unshare", "-rn", *sys.orig_argv, "--isolated"])
    assert [name for _, name in socket.if_nameindex() if name.startswith(("e", "w"))] == []
    set_flags, up = 0x8914, 1
    with socket.socket() as handle:
        fcntl.ioctl(handle, set_flags, struct.pack("16sH22x", b"lo", up))


def attempt(label, folder, with_rg, of_access):
    name = label.partition(":")[0]
    home, project = folder / "my hôme", folder / "project"
    (home / "bin").mkdir(parents=True)
    if with_rg:
        (home / "bin/rg").symlink_to(RIPGREP)
    model = Model()
    trial = TRIALS[label](home, project, model.url)
    texts = {}
    if of_access:
        access.prepare(name, home, project)
        model.script = access.script(name, project, texts)
        # Allowing `Read` would let Claude Code read outside the project unasked.
        trial.command[:] = [word.replace(",Read,", ",") for word in trial.command]
    else:
        commit_all(write(project, FILES))
        model.script = script(trial.steps, texts)
    log = folder / "rg.log"
    environment = trial.environment | {
        "HOME": str(home),
        "PATH": f"{home / 'bin'}:{os.environ['PATH']}",
        "SHELL": "/bin/bash",
        "LANG": "C.UTF-8",
        "SUREFIND_HOME": str(folder / "state"),
        "SUREFIND_RG_LOG": str(log),
        "SUREFIND_RG_WAIT": "1",
    }

    def run(*command):
        options = {"cwd": project, "env": environment, "stdin": subprocess.DEVNULL, "timeout": 600}
        with open(folder / "errors.log", "a") as errors:
            return subprocess.run(command, stdout=subprocess.PIPE, stderr=errors, **options).stdout

    def surefind(*arguments):
        return run(sys.executable, "-m", "surefind", *arguments).decode()

    # In a user namespace, no command starts a service by itself.
    service = subprocess.Popen([sys.executable, "-m", "surefind", "serve"], env=environment)
    try:
        installed = surefind("install", *(["--rg"] if with_rg else []))
        print(*re.findall(f"(?m)^ *{name}: .*", installed), sep="\n")
        trial.after_install(environment)
        print(f"{name}: version {run(trial.command[0], '--version').decode().strip()}")
        run(*trial.command)
        runs = log.read_text().splitlines() if log.exists() else []
        usage = json.loads(surefind("status", "--json"))["usage"]
        surefind("uninstall")
        removed = surefind("uninstall")
        surefind("install", name)
        checks = json.loads(surefind("doctor", "--json"))["checks"]
        history = json.loads(surefind("history", "--json"))["files"]
    finally:
        service.terminate()
        service.wait()
        model.shutdown()
    (folder / "requests.json").write_text(json.dumps(model.requests, indent=1))
    *_, last = {}, *model.requests
    tools = [f"{space or ''}{tool}" for space, tool in offered(last.get("tools", []))]
    recorded = {Path(file["path"]).name for file in history}
    calls = {(row["host"], row["tool"]): row["calls"] for row in usage}
    [text] = texts.get("one match", [""])
    results = {
        "the model is offered the tools": sum("surefind" in tool for tool in tools) >= 4,
        "it reads the grep's text, not JSON": "in a haystack" in text and "lineNumber" not in text,
        **dict(paging_results(texts)),
        f"status counts its calls: {calls}": calls.get((name, "grep"))
        == sum(map(len, texts.values())),
        "the hook records a read": "read.txt" in recorded,
        "the hook records a write": "written.txt" in recorded,
        "the doctor sees it used": any(f"{name}: installed, and used" in str(c) for c in checks),
        "uninstalling leaves nothing": not re.search(": (edit|remove|move) ", removed),
    }
    if of_access:
        results = access.results(texts)
    if with_rg and trial.rg_runs:
        narrowed = sum(line.startswith("narrowed") for line in runs)
        results[f"surefind-rg narrows its searches: {runs}"] = narrowed >= trial.rg_runs
    for claim, holds in results.items():
        print(f"{'ok' if holds else 'FAILED':7}{label}: {claim}", flush=True)
    return all(results.values())


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("hosts", nargs="*")
parser.add_argument("--rg", action="store_true")
parser.add_argument("--access", action="store_true")
parser.add_argument("--keep", metavar="DIR", help="leave the homes and the model's requests here")
parser.add_argument("--isolated", action="store_true", help=argparse.SUPPRESS)
args = parser.parse_args()
enter_private_network()
with tempfile.TemporaryDirectory() as scratch:
    base = Path(args.keep or scratch).absolute()
    hosts = args.hosts or (access.READ if args.access else TRIALS)
    passed = [attempt(name, base / name.replace(":", "-"), args.rg, args.access) for name in hosts]
sys.exit(not all(passed))
