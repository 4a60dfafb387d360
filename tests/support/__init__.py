"""Real trees, real git and the real ripgrep, for tests."""

import ctypes
import json
import os
import random
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from importlib import metadata
from pathlib import Path

WINDOWS = sys.platform == "win32"
UNDER_WINE = "GIT_ON_LOOPBACK" in os.environ

# An accent in a name: where the file system allows it, as a byte that is not UTF-8.
ACCENT = "\udce9" if sys.platform == "linux" else "\xe9"

RIPGREP = next(
    str(file.locate())
    for file in metadata.files("deepseek-harness-runtime-bin")
    if file.name.endswith(("-rg", "-rg.exe"))
)

# Root ignores permission bits unless it gives up these two capabilities.
_IS_ROOT = not WINDOWS and os.geteuid() == 0
UNPRIVILEGED = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if _IS_ROOT else []
_DAC_CAPABILITIES = 0b110


@contextmanager
def unprivileged():
    """Make permission bits bind this thread, and the threads it starts, even as root."""
    if not UNPRIVILEGED:
        yield
        return
    libc = ctypes.CDLL(None)
    header = (ctypes.c_uint32 * 2)(0x20080522, 0)
    sets = (ctypes.c_uint32 * 6)()
    assert libc.capget(header, sets) == 0
    effective = sets[0]
    sets[0] &= ~_DAC_CAPABILITIES
    assert libc.capset(header, sets) == 0
    try:
        yield
    finally:
        sets[0] = effective
        assert libc.capset(header, sets) == 0


@contextmanager
def denied(*paths):
    """Nobody may read these files or folders, not this thread and not an `UNPRIVILEGED` command."""
    with ExitStack() as stack:
        for path in paths:
            set_readable = (_access_list if WINDOWS else _permission_bits)(path, stack)
            set_readable(False)
            stack.callback(set_readable, True)
        with unprivileged():
            yield


def _permission_bits(path, _):
    mode = os.stat(path).st_mode
    return lambda readable: os.chmod(path, mode if readable else 0)


def _access_list(path, stack):
    import ntsecuritycon
    import win32file
    import win32security as security

    # Wine cannot open a denied path again, even to lift the denial.
    rights, any_sharing = ntsecuritycon.WRITE_DAC | ntsecuritycon.READ_CONTROL, 7
    how = win32file.OPEN_EXISTING, win32file.FILE_FLAG_BACKUP_SEMANTICS
    handle = win32file.CreateFile(str(path), rights, any_sharing, None, *how, None)
    stack.callback(handle.Close)

    def set_readable(readable):
        rules = "D:(A;;FA;;;WD)" if readable else "D:(D;;FR;;;WD)(A;;FA;;;WD)"
        descriptor = security.ConvertStringSecurityDescriptorToSecurityDescriptor(rules, 1)
        security.SetKernelObjectSecurity(handle, security.DACL_SECURITY_INFORMATION, descriptor)

    return set_readable


def hide(path, hidden=True):
    """Set or clear Windows' hidden attribute."""
    assert ctypes.windll.kernel32.SetFileAttributesW(str(path), 0x2 if hidden else 0x80)


def seeds(count):
    """A third of them under Wine, where starting each ripgrep or git is ten times slower."""
    return range(count // 3 if UNDER_WINE else count)


def native(text):
    """With the separator that ripgrep prints here."""
    return text.replace("/", os.sep)


def write(root, files):
    """Create `{relative path: text or bytes}` under `root`, and return `root`."""
    for name, content in files.items():
        path = Path(root, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def run_git(root, *args, input=b"", env=None):
    """The finished git, with its output as bytes. `env` adds to the environment."""
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    args = [*identity, "-c", "protocol.file.allow=always", "-c", "gc.auto=0", *map(str, args)]
    env = os.environ | (env or {})
    if "GIT_ON_LOOPBACK" not in env:
        return subprocess.run(["git", *args], cwd=root, env=env, input=input, capture_output=True)
    # Under Wine, .ci/wine/run lends the Linux git.
    port, token = env.pop("GIT_ON_LOOPBACK").split()
    env = {name: env[name] for name in env if name.startswith(("GIT_", "XDG_CONFIG", "HOME"))}
    request = {"args": args, "cwd": os.path.abspath(root), "env": env, "input": input.hex()}
    with socket.create_connection(("127.0.0.1", port)) as lender, lender.makefile("rb") as reply:
        lender.sendall(json.dumps(request | {"token": token}).encode() + b"\n")
        code, *output = json.load(reply)
    return subprocess.CompletedProcess(["git", *args], code, *map(bytes.fromhex, output))


def git(root, *args, **options):
    done = run_git(root, *args, **options)
    done.check_returncode()
    return os.fsdecode(done.stdout)


def commit_all(root):
    git(root, "init", "-q")
    git(root, "add", "-A")
    git(root, "commit", "-qm", "all")
    return root


# Too many states for the regex engine's fast path, so that it takes minutes on the file below.
SLOW_PATTERN = r"[ab]*a[ab]{300}[^ab\n]"


def write_slow_file(path, first_line=""):
    rng = random.Random(0)
    lines = "".join("".join(rng.choices("ab", k=999)) + "\n" for _ in range(1000))
    path.write_bytes(f"{first_line}\n{lines * 40}".encode())
