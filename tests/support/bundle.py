"""The npm tarballs that `make bundle` wrote, and a registry on loopback to publish them to."""

import io
import json
import os
import platform
import shutil
import socket
import subprocess
import sys
import tarfile
import time
from contextlib import contextmanager
from pathlib import Path

import surefind
from support import UNDER_WINE
from support.accelerator import PEERS

PROJECT = Path(__file__).parents[2]
FOLDER = PROJECT / ("target/windows-npm" if UNDER_WINE else "dist/npm")
_PROCESSOR = "arm64" if platform.machine().lower() in ("arm64", "aarch64") else "x64"
PLUGIN = "surefind-dsh"
PROGRAM = f"{PLUGIN}-{sys.platform}-{_PROCESSOR}"
TARBALLS = {name: FOLDER / f"{name}-{surefind.__version__}.tgz" for name in (PROGRAM, PLUGIN)}
# `make test-peers` puts pnpm there.
NODE_PATH = os.pathsep.join([str(PEERS / "node/node_modules/.bin"), os.environ["PATH"]])


def run(program, *arguments, **options):
    command = [shutil.which(program, path=NODE_PATH) or program, *map(str, arguments)]
    done = subprocess.run(command, input="", capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def unpack(name, modules):
    """As a package manager does, into the folder `node_modules`."""
    with tarfile.open(TARBALLS[name]) as archive:
        archive.extractall(modules, filter="data")
    return (modules / "package").rename(modules / name)


def as_version(name, version, folder):
    """A copy of the tarball that passes for an earlier release."""
    copy = folder / f"{name}-{version}.tgz"
    with tarfile.open(TARBALLS[name]) as old, tarfile.open(copy, "w:gz", compresslevel=1) as new:
        for entry in old:
            content = old.extractfile(entry).read()
            if entry.name == "package/package.json":
                manifest = json.loads(content.decode().replace(surefind.__version__, version))
                content = json.dumps(manifest | {"builtAt": 1}).encode()
            elif entry.name.endswith(f"/surefind-{surefind.__version__}.dist-info/METADATA"):
                content = content.replace(surefind.__version__.encode(), version.encode())
            entry.size = len(content)
            new.addfile(entry, io.BytesIO(content))
    return copy


@contextmanager
def registry(folder):
    """The URL of a verdaccio that has no upstream."""
    with socket.create_server(("127.0.0.1", 0)) as spare:
        address = spare.getsockname()
    config = {
        "storage": str(folder / "storage"),
        "listen": "{}:{}".format(*address),
        "max_body_size": "100mb",
        "packages": {"**": {"access": "$all", "publish": "$all"}},
        "web": {"enable": False},
        "log": {"type": "stdout", "level": "fatal"},
    }
    (folder / "verdaccio.yaml").write_text(json.dumps(config))
    # Not through its script, which on Windows would leave Node running when it is ended.
    script = PEERS / "node/node_modules/verdaccio/bin/verdaccio"
    with subprocess.Popen(["node", script, "--config", folder / "verdaccio.yaml"]) as server:
        try:
            assert eventually(lambda: _listens(address), 120)
            yield f"http://{config['listen']}/"
        finally:
            server.kill()


def publish(tarball, url):
    anyone = f"--{url.removeprefix('http:')}:_authToken=none"
    run("npm", "publish", tarball, f"--registry={url}", anyone, "--tag=latest", cwd=tarball.parent)


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.1)
    return condition()


def _listens(address):
    with socket.socket() as probe:
        return probe.connect_ex(address) == 0
