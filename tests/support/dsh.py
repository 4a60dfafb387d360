"""The real dsh, driven by a scripted model on loopback, with everything that goes online off."""

import json
import os
import re
import subprocess
import sys
import threading
from collections import deque
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from pathlib import Path

import psutil
from deepseek_harness import DeepSeekHarness
from deepseek_harness_runtime import resolve_bundled_launch_args

ONLINE_ROWS = [
    "session-telemetry-otel",
    "session-log-deepseek",
    "plugin-package-inventory-deepseek",
    "tool-web",
    "web-search-deepseek",
    "web-deepseek-api",
    "web-fetch-http",
    "llm-pi-ai",
    "llm-deepseek-account",
    "deepseek-account",
    "plugin-manager",
]
PROBE = Path(__file__).with_name("dsh_probe.mjs")
OFFLINE_PATCH = [{"id": row, "disabled": True} for row in ONLINE_ROWS]


def dsh_command(home, *args):
    env = os.environ | {"DSH_HOME": str(home), "DSH_TELEMETRY_DISABLED": "1"}
    command = [*resolve_bundled_launch_args(), *args]
    return subprocess.run(command, env=env, check=True, capture_output=True).stdout.decode()


def plugin_row(**config):
    return {"id": "surefind", "config": config}


def installed_home(home):
    """Have dsh make its `sdk` profile in `home`, and install the plugin there as a user would."""
    dsh_command(home, "--profile", "sdk", "--dump-config")
    command = [sys.executable, "-m", "surefind", "install", "dsh", "--dsh-home", str(home)]
    subprocess.run(command, check=True, capture_output=True)
    return home


@dataclass
class Call:
    """A tool call for the model to make. The other fields are filled in by the run."""

    name: str
    arguments: dict
    text: str | None = None
    is_error: bool = False
    code: str | None = None
    meta: dict | None = None
    session: str | None = None
    start_ms: float | None = None  # on the host's clock, from pre-execute to result
    end_ms: float | None = None


def call(name, /, **arguments):
    return Call(name, arguments)


class ScriptedModel(ThreadingHTTPServer):
    """Answers each request with the next step of the script that its latest prompt names.

    A step is a `Call`, a list of them made together, or a function that is run at that point and
    may return either.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.calls = {}
        self.tools = {}  # for each prompt, the tools last offered with it
        self.system = ""  # the latest system prompt
        self._scripts = {}
        self._ids = count()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def prompt(self, *steps):
        prompt = f"script-{next(self._ids)}"
        self._scripts[prompt] = deque(steps)
        return prompt

    def next_calls(self, request):
        prompts = re.findall(r"script-\d+", " ".join(_user_texts(request)))
        if not prompts or "tools" not in request:
            return {}
        self.tools[prompts[-1]] = {tool["name"]: tool for tool in request["tools"]}
        system = request.get("system", "")
        self.system = system if isinstance(system, str) else "".join(b["text"] for b in system)
        steps, step = self._scripts[prompts[-1]], None
        while steps and not isinstance(step, Call | list):
            step = steps.popleft()
            step = step() if callable(step) else step
        made = [step] if isinstance(step, Call) else step if isinstance(step, list) else []
        calls = {f"call_{next(self._ids)}": each for each in made}
        self.calls.update(calls)
        return calls

    def close(self):
        self.shutdown()
        self.server_close()


def _user_texts(request):
    for message in request["messages"]:
        if message["role"] == "user":
            content = message["content"]
            yield from (
                [content] if isinstance(content, str) else [b.get("text", "") for b in content]
            )


class _Handler(BaseHTTPRequestHandler):
    """The part of the Anthropic Messages stream that dsh needs."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        calls = self.server.next_calls(request)
        blocks = [
            (
                {"type": "tool_use", "id": call_id, "name": each.name, "input": {}},
                {"type": "input_json_delta", "partial_json": json.dumps(each.arguments)},
            )
            for call_id, each in calls.items()
        ] or [({"type": "text", "text": ""}, {"type": "text_delta", "text": "done"})]
        usage = {"input_tokens": 1, "output_tokens": 1}
        events = [{"type": "message_start", "message": {"usage": usage}}]
        for index, (block, delta) in enumerate(blocks):
            events += [
                {"type": "content_block_start", "index": index, "content_block": block},
                {"type": "content_block_delta", "index": index, "delta": delta},
                {"type": "content_block_stop", "index": index},
            ]
        stop = {"stop_reason": "tool_use" if calls else "end_turn"}
        events += [
            {"type": "message_delta", "delta": stop, "usage": usage},
            {"type": "message_stop"},
        ]
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write(
            "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events).encode()
        )

    def log_message(self, *_):
        pass


class Dsh:
    """One running dsh on the `sdk` profile of `home`. `rows` are patched over the profile's."""

    def __init__(self, home, cwd, rows=(), env=None, wrapper=()):
        home = Path(home)
        (home / "tmp").mkdir(parents=True, exist_ok=True)
        patch = home / "test.patch.json"
        self._journal = home / "probe.jsonl"
        self._journal.write_text("")
        probe = {"id": "probe", "name": PROBE.as_uri(), "config": {"journal": str(self._journal)}}
        patch.write_text(json.dumps([*OFFLINE_PATCH, {"insert": [probe]}, *rows]))
        self.model = ScriptedModel()
        command = [*resolve_bundled_launch_args(), "--profile", "sdk", "--patch", str(patch)]
        self.harness = DeepSeekHarness(
            _launch_args=(*wrapper, *command),
            cwd=str(cwd),
            base_url=self.model.url,
            api_key="scripted",
            env={
                "DSH_HOME": str(home),
                "DSH_TELEMETRY_DISABLED": "1",
                **dict.fromkeys(["HOME", "USERPROFILE"], str(home)),
                "SUREFIND_HOME": str(home / "surefind"),
                **dict.fromkeys(["TMPDIR", "TEMP", "TMP"], str(home / "tmp")),
                **(env or {}),
            },
            shutdown_timeout_seconds=10,
        )

    def __enter__(self):
        try:
            self.harness.start()
        except BaseException:
            self.model.close()
            raise
        self.process = self.harness.client._proc
        return self

    def __exit__(self, *_):
        self.harness.close()
        self.model.close()
        # The SDK leaves these two to the garbage collector.
        self.process.stdout.close()
        self.process.stderr.close()

    @property
    def log(self):
        return "\n".join(self.harness.client._stderr_lines)

    @property
    def spawned(self):
        """The command of each process that dsh has started."""
        return [entry["spawn"] for entry in self._probed() if "spawn" in entry]

    @property
    def ripgrep_runs(self):
        """How many searches the built-in tools have run."""
        return sum("--no-config" in command for command in self.spawned)

    def children(self):
        """The ids of dsh's running `surefind serve` processes."""
        pids = descendants(self.process.pid)
        pids = {pid for pid in pids if _command_of(pid)[-2:] == ["serve", "--stdio"]}
        # On Windows dsh starts each through a runner, which has the same last arguments.
        return [pid for pid in pids if pids.isdisjoint(descendants(pid))]

    def subagent(self, *steps, tool="subagent"):
        return call(tool, description="search", prompt=self.model.prompt(*steps))

    def run(self, *steps, session=None):
        """Play the steps, by default in a new session. Waits for subagents; returns the tools."""
        session = session or self.harness.start_session()
        prompt = self.model.prompt(*steps)
        with self.harness.client.subscribe_session_notifications(session.id) as notifications:
            seen = len(session.run(prompt).notifications)
            running = 0
            while seen > 0 or running:
                notification = notifications.next()
                seen -= 1
                running += notification.method == "subagent.started"
                running -= notification.method == "subagent.finished"
                if notification.method == "session.event":
                    self._record(notification.payload)
        for entry in self._probed():
            if made := self.model.calls.get(entry.get("call")):
                made.start_ms, made.end_ms = entry.get("start"), entry["end"]
        return self.model.tools[prompt]

    def ask(self, name, /, **arguments):
        made = Call(name, arguments)
        self.run(made)
        return made

    def _probed(self):
        return [json.loads(line) for line in self._journal.read_bytes().splitlines()]

    def _record(self, payload):
        if payload["event"]["type"] != "tool/result":
            return
        data = payload["event"]["data"]
        made = self.model.calls[data["message"]["toolCallId"]]
        made.text = "".join(block["text"] for block in data["message"]["content"])
        made.is_error = bool(data["message"].get("isError"))
        made.code = data.get("error", {}).get("code")
        made.meta = data.get("meta")
        made.session = payload["sessionId"]


def descendants(pid):
    try:
        return [child.pid for child in psutil.Process(pid).children(recursive=True)]
    except psutil.NoSuchProcess:
        return []


def is_running(pid):
    return bool(_command_of(pid))


def _command_of(pid):
    """Empty once the process has ended."""
    try:
        return psutil.Process(pid).cmdline()
    except psutil.Error:
        return []
