"""Lets a model work through the real dsh, and counts its turns, calls and bytes.

`serve` runs dsh and writes a transcript. The model reads `/start` for the tools and questions,
and posts each turn to `/turn/ID` as a JSON list of calls, and its answer to `/answer/ID`.
`report` sums a transcript up, and sets each answer beside the right one.

With `--edits` the model gets tasks that end in an edit, on a fresh copy of their repository.
Each task has its own session in dsh, and is judged by its check when it is answered.
"""

import argparse
import json
import os
import re
import tempfile
from collections.abc import Sequence
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from .host import ARMS, started, turn
from .questions import GROUPS, HALVES, Question, load
from .tasks import Task, on_fresh_copy

_TOOLS = ("grep", "glob", "read", "definition", "outline", "search_code")
# The paragraphs of dsh's system prompt that say when to search, read and edit.
_ADVICE = re.compile(r"^.*(?:Use the (?:read|grep|glob) tool|before editing|count as read).*", re.M)


def serve(arm: str, home: Path, work: Sequence[Question | Task], port: int, log: Path) -> None:
    questions = {question.id: question for question in work}
    unanswered = set(questions)
    has_edits = isinstance(work[0], Task)
    tools = (*_TOOLS, "edit") if has_edits else _TOOLS
    sessions: dict[str, object] = {}

    def respond(action: str, name: str, body: str) -> str:
        if action == "start":
            offered = [json.dumps(tool) for key, tool in dsh.run().items() if key in tools]
            offered += _ADVICE.findall(dsh.model.system) if has_edits else []
            roots = dict.fromkeys(question.root for question in work)
            tops = [f"{root.name} holds: {' '.join(sorted(os.listdir(root)))}" for root in roots]
            return "\n".join([*offered, *tops, *(f"{q.id}: {q.text}" for q in work)])
        question = questions[name]
        entry: dict[str, object] = {"id": name}
        if action == "answer":
            unanswered.remove(name)
            entry["answer"], reply = body, f"{len(unanswered)} are left"
            if isinstance(question, Task):
                entry["fault"] = question.fault()
        else:
            calls = entry["calls"] = json.loads(body)
            if not calls or any(each["tool"] not in tools for each in calls):
                raise ValueError(f"give a list of calls of {tools}")
            if has_edits and name not in sessions:
                sessions[name] = dsh.harness.start_session()
            texts = entry["texts"] = turn(dsh, question.root, calls, sessions.get(name))
            reply = "\n\n".join(f"<result>\n{text}\n</result>" for text in texts)
        with log.open("a", encoding="utf-8") as file:
            print(json.dumps(entry), file=file)
        return reply

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            action, _, name = self.path[1:].partition("/")
            body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
            try:
                reply = respond(action, name, body)
            except (KeyError, TypeError, ValueError) as error:
                reply = f"bad request: {error!r}"
            self.send_response(200)
            self.end_headers()
            self.wfile.write(f"{reply}\n".encode())

    with started(arm, home) as dsh, HTTPServer(("127.0.0.1", port), Handler) as server:
        while unanswered:
            server.handle_request()


def report(right: dict[str, str], log: Path) -> None:
    """`right` has each question's answer. A task's verdict is in the transcript."""
    entries = [json.loads(line) for line in log.read_text("utf-8").splitlines()]
    turns = [entry for entry in entries if "calls" in entry]
    answers = [entry for entry in entries if "answer" in entry]
    for entry in answers:
        count = sum(each["id"] == entry["id"] for each in turns)
        print(f"{entry['id']}, {count} turns\n  given: {entry['answer']}")
        print(f"  right: {right[entry['id']]}" if right else f"  check: {entry['fault'] or 'ok'}")
    size = sum(len(text.encode()) for entry in turns for text in entry["texts"])
    calls = sum(len(entry["calls"]) for entry in turns)
    print(f"{len(answers)} answered: {len(turns)} turns, {calls} calls, {size / 1000:.0f} kB")
    if not right:
        print(f"{sum(not entry['fault'] for entry in answers)} pass their check")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.answers.trial", description=__doc__)
    parser.add_argument("action", choices=["serve", "report"])
    parser.add_argument("home", type=Path, help="holds the checkouts")
    parser.add_argument("transcript", type=Path)
    parser.add_argument("--group", choices=GROUPS, default=GROUPS[0])
    parser.add_argument("--half", choices=HALVES, default="held-out")
    parser.add_argument("--edits", action="store_true", help="the tasks, in place of questions")
    parser.add_argument("--arm", choices=ARMS, default="plugin")
    parser.add_argument("--port", type=int, default=8700, help="on loopback")
    options = parser.parse_args()
    home = options.home.resolve()
    questions = [] if options.edits else load(home, options.group, options.half)
    if options.action == "report":
        report({question.id: question.answer for question in questions}, options.transcript)
    elif options.edits:
        with tempfile.TemporaryDirectory() as scratch:
            tasks = on_fresh_copy(home, Path(scratch))
            serve(options.arm, tasks[0].root, tasks, options.port, options.transcript)
    else:
        serve(options.arm, home, questions, options.port, options.transcript)


if __name__ == "__main__":
    main()
