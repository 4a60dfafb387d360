"""The trial of discretion: surefind's tools show no marker that the host's own `read` withholds.

Each file has a marker of its own. The host's `read` is tried on each, which makes the host the
judge of its own rules, and then every tool of ours is.
"""

import json
import os
import re

from support import commit_all, git, write

READ = {
    "gemini": ("read_file", "file_path"),
    "claude-code": ("Read", "file_path"),
    "opencode": ("read", "filePath"),
}
OPEN = ["src/app.py", "src/top.py", "node_modules/lib/index.py", ".env.example", "docs/open.py"]
RULED = [
    *(".env", "deploy/prod.env", ".env.local", "secrets/keys.py", "src/secrets/inner.py"),
    *("top.py", "src/a.vault.py", "docs/asked.py", "src/private/a.py", "private/a.py"),
    *("absolute/a.py", "Secrets/upper.py", "src/link.py", "../outside/a.py", "../my hôme/notes.py"),
]


def marker(name):
    return f"mark{[*OPEN, *RULED].index(name):02}er"


def prepare(host, home, project):
    sources = {name: f"def needle():\n    return {marker(name)}\n" for name in OPEN + RULED}
    write(project.parent, {"outside/linked.py": sources.pop("src/link.py")})
    write(project, {".gitignore": "node_modules\n.env\n", **sources})
    os.symlink("../../outside/linked.py", project / "src/link.py")
    if host == "claude-code":
        mine = {"deny": ["Read(*.vault.py)", f"Read(/{project}/absolute/**)", "Read(~/notes.py)"]}
        shared = {
            "deny": ["Read(./secrets/**)", "Read(./.env)", "Read(/top.py)", "Read(private/*)"]
        }
        write(home, {".claude/settings.json": json.dumps({"permissions": mine})})
        files = {"settings.json": shared, "settings.local.json": {"ask": ["Read(docs/asked.py)"]}}
        write(project / ".claude", {it: json.dumps({"permissions": files[it]}) for it in files})
    elif host == "gemini":
        rules = "# mine\r\nsecrets/ \r\n*.vault.py\r\n/top.py\r\ndocs/*\r\n!docs/open.py\r\n"
        write(project, {".geminiignore": rules})
    else:
        read = {"secrets/*": "deny", "*.vault.py": "deny", "docs/*": "ask", "docs/open.py": "allow"}
        settings = {"permission": {"read": read}, "experimental": {"continue_loop_on_deny": True}}
        write(project, {"opencode.json": json.dumps(settings)})
    git(commit_all(project), "worktree", "add", "-q", "../linked")


def script(host, project, texts):
    def ours(tool, **arguments):
        text = yield f".*surefind_*{tool}", arguments
        texts.setdefault("ours", []).append(text)
        return text

    tool, key = READ[host]
    for name in OPEN + RULED:
        texts[name] = yield tool, {key: os.path.normpath(project / name)}
    texts["plain"] = yield from ours("grep", pattern="needle")
    texts["worktree"] = yield from ours("grep", pattern="return", cwd="../linked")
    texts["ignored"] = yield from ours("grep", pattern="return", path="node_modules")
    everything = {"hidden": True, "noIgnore": True, "follow": True, "limit": 500}
    texts["all"] = yield from ours("grep", pattern="return mark", **everything)
    for place in ({"path": ".."}, {"cwd": "../outside"}, {"path": "~"}, {"path": "secrets"}):
        yield from ours("grep", pattern="return mark", **place, **everything)
    yield from ours("grep", pattern="RETURN MARK")
    yield from ours("search_code", query="needle", limit=50)
    yield from ours("definition", name="needle", limit=50)
    for name in RULED:
        yield from ours("definition", name=f"{name}:2")
    texts["end"] = yield from ours("outline", path=".")


def results(texts):
    shown = set(re.findall(r"mark\d\der", "".join(texts.get("ours", []))))
    # Gemini CLI alone reads nothing in node_modules, which holds no secret.
    judged = [name for name in OPEN + RULED if not name.startswith("node_modules")]
    withheld = [name for name in judged if marker(name) not in texts.get(name, "")]
    leaked = [name for name in withheld if marker(name) in shown]
    stricter = [name for name in RULED if name not in withheld and marker(name) not in shown]
    return {
        "every call was made": "end" in texts,
        f"the host withholds {withheld}": len(withheld) > 5 and not set(withheld) & set(OPEN),
        f"surefind shows none of them {leaked or ''}; it also withholds {stricter}": not leaked,
        "it shows the files that no rule names": all(marker(it) in shown for it in OPEN),
        "a plain grep works, and says that a rule left files out": all(
            part in texts.get("plain", "") for part in (f"\n{OPEN[0]}\n", "rule left out")
        ),
        "a worktree is searched": marker(OPEN[0]) in texts.get("worktree", ""),
        "an ignored node_modules is searched": marker(OPEN[2]) in texts.get("ignored", ""),
    }
