"""A model on loopback that makes scripted tool calls, in whichever API it is asked."""

import json
import re
import threading
import time
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

# A host may not wait for its servers, so the last call is repeated until the next tool is offered.
_TURN_SECONDS = 8
_MOST_TURNS = 80


class Model(ThreadingHTTPServer):
    """`script` is a generator. It yields a regex for a tool's name with the arguments to call it
    with, and is sent the text that is new in the next request.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script = None
        self.requests = []
        self._seen = Counter()
        self._next = self._last = None
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def next_call(self, request):
        if not request.get("tools"):  # a title or a summary
            return None
        self.requests.append(request)
        strings = Counter(_strings(request))
        new, self._seen = strings - self._seen, strings
        try:
            self._next = self._next or self.script.send("\n".join(new) if self._last else None)
        except StopIteration:
            return None
        if len(self.requests) > _MOST_TURNS:
            return None
        if call := self._call(request, *self._next):
            self._next, self._last = None, self._next
            return call
        time.sleep(_TURN_SECONDS)
        return self._last and self._call(request, *self._last)

    def _call(self, request, wanted, arguments):
        for namespace, name in offered(request["tools"]):
            if re.fullmatch(wanted, f"{namespace or ''}{name}"):
                return f"call_{len(self.requests)}", namespace, name, arguments
        return None


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _strings(inner)


def offered(tools, namespace=None):
    for tool in tools:
        if inner := tool.get("functionDeclarations") or tool.get("tools"):
            yield from offered(inner, tool.get("name"))
        elif not tool.get("defer_loading"):
            yield namespace, tool.get("function", tool).get("name", tool.get("type"))


def _messages(call):
    message = {"id": "m", "type": "message", "role": "assistant", "model": "m", "content": []}
    usage = {"input_tokens": 1, "output_tokens": 1}
    yield {"type": "message_start", "message": message | {"usage": usage}}
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "done"}
    if call:
        block = {"type": "tool_use", "id": call[0], "name": call[2], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[3])}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    stop = {"stop_reason": "tool_use" if call else "end_turn"}
    yield {"type": "message_delta", "delta": stop, "usage": usage}
    yield {"type": "message_stop"}


def _responses(call):
    text = [{"type": "output_text", "text": "done"}]
    item = {"type": "message", "role": "assistant", "content": text}
    if call:
        item = dict(zip(("call_id", "namespace", "name"), call, strict=False))
        if isinstance(call[3], str):
            item |= {"type": "custom_tool_call", "input": call[3]}
        else:
            item |= {"type": "function_call", "arguments": json.dumps(call[3])}
    yield {"type": "response.created", "response": {"id": "r"}}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": "r"}}


def _completions(call):
    delta = {"content": "done"}
    if call:
        function = {"name": call[2], "arguments": json.dumps(call[3])}
        delta = {"tool_calls": [{"index": 0, "id": call[0], "function": function}]}
    yield {"id": "c", "choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]}
    reason = "tool_calls" if call else "stop"
    yield {"id": "c", "choices": [{"index": 0, "delta": {}, "finish_reason": reason}]}


def _generate(call):
    part = {"functionCall": {"name": call[2], "args": call[3]}} if call else {"text": "done"}
    yield {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}


_APIS = {
    "/messages": _messages,
    "/responses": _responses,
    "/completions": _completions,
    ":streamGenerateContent": _generate,
}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        route = self.path.partition("?")[0]
        api = next((api for ending, api in _APIS.items() if route.endswith(ending)), None)
        if not api:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in api(self.server.next_call(json.loads(body))):
            label = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{label}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_):
        pass
