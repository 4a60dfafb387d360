"""Lets a model answer the questions through the real dsh, and counts its turns, calls and bytes.

`serve` runs dsh and writes a transcript. The model reads `/start` for the tools and questions,
and posts each turn to `/turn/ID` as a JSON list of calls, and its answer to `/answer/ID`.
`report` sums a transcript up, and sets each answer beside the right one.
"""

import argparse
import json
import os
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from .host import ARMS, started, turn
from .questions import GROUPS, HALVES, Question, load

_TOOLS = ("grep", "glob", "read", "definition", "outline", "search_code")


def serve(arm: str, home: Path, questions: dict[str, Question], port: int, log: Path) -> None:
    unanswered = set(questions)

    def respond(action: str, name: str, body: str) -> str:
        if action == "start":
            offered = [json.dumps(tool) for key, tool in dsh.run().items() if key in _TOOLS]
            roots = dict.fromkeys(question.root for question in questions.values())
            tops = [f"{root.name} holds: {' '.join(sorted(os.listdir(root)))}" for root in roots]
            return "\n".join([*offered, *tops, *(f"{q.id}: {q.text}" for q in questions.values())])
        entry: dict[str, object] = {"id": questions[name].id}
        if action == "answer":
            unanswered.remove(name)
            entry["answer"], reply = body, f"{len(unanswered)} questions are left"
        else:
            calls = entry["calls"] = json.loads(body)
            if not calls or any(each["tool"] not in _TOOLS for each in calls):
                raise ValueError(f"give a list of calls of {_TOOLS}")
            texts = entry["texts"] = turn(dsh, questions[name].root, calls)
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


def report(questions: dict[str, Question], log: Path) -> None:
    entries = [json.loads(line) for line in log.read_text("utf-8").splitlines()]
    turns = [entry for entry in entries if "calls" in entry]
    for entry in entries:
        if "answer" in entry:
            count = sum(each["id"] == entry["id"] for each in turns)
            print(f"{entry['id']}, {count} turns\n  given: {entry['answer']}")
            print(f"  right: {questions[entry['id']].answer}")
    size = sum(len(text.encode()) for entry in turns for text in entry["texts"])
    calls = sum(len(entry["calls"]) for entry in turns)
    print(f"{len(questions)} questions: {len(turns)} turns, {calls} calls, {size / 1000:.0f} kB")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.answers.trial", description=__doc__)
    parser.add_argument("action", choices=["serve", "report"])
    parser.add_argument("home", type=Path, help="holds the checkouts")
    parser.add_argument("transcript", type=Path)
    parser.add_argument("--group", choices=GROUPS, default=GROUPS[0])
    parser.add_argument("--half", choices=HALVES, default="held-out")
    parser.add_argument("--arm", choices=ARMS, default="plugin")
    parser.add_argument("--port", type=int, default=8700, help="on loopback")
    options = parser.parse_args()
    home = options.home.resolve()
    questions = {question.id: question for question in load(home, options.group, options.half)}
    if options.action == "serve":
        serve(options.arm, home, questions, options.port, options.transcript)
    else:
        report(questions, options.transcript)


if __name__ == "__main__":
    main()
