"""Damaged requests: each gets one well-formed reply, and none is an internal error."""

import io
import json
import random
from functools import cache

from surefind.cli.parsing import COMMANDS, FLAGS, parse
from surefind.errors import SurefindError
from surefind.options import fields
from surefind.service.pool import Pool
from surefind.service.session import Session
from surefind.service.wire import parse_request

# These check their params and echo them, since a random `cwd` must not be searched.
METHODS = {
    tool.method: lambda _, params, tool=tool: tool.read_params(params)[1]
    for tool in COMMANDS.values()
}
KEYS = [field.protocol_key for tool in COMMANDS.values() for field in fields(tool.options)]
KEYS += ["cwd", "agent", "text", "dialect"]
KEYS += ["timeoutMs", "id", "protocol", "settings", "findFile", "idleSeconds", "\udce9", ""]
ATOMS = [None, True, False, 0, 1, -1, 2**64, 10**400, 0.5, 1e308, float("nan"), float("inf")]
ATOMS += ["", "a", "lines", "\0", "\n", "\udce9", "\ud800", "文", "2.0", "x" * 5000]
SPLICES = [b"\xff", b"\0", b'"', b"\\", b"\\ud83d", b"[" * 5000, b"9" * 5000, b"}", b",", b"\r"]
WORDS = [name for flags in FLAGS.values() for flag in flags for name in flag.names.split()]
WORDS += ["--", "-", "", "=", "3", "-3", "٣", "9" * 5000, "\udce9", "never", "i"]
HELLO = b'{"jsonrpc":"2.0","id":"hello","method":"initialize","params":{"protocol":1}}'
LAST = b'{"jsonrpc":"2.0","id":"last","method":"glob","params":{"cwd":"/","pattern":"*"}}'


def run(seed: int) -> None:
    rng = random.Random(seed)
    line = damaged_request(rng)
    sent = []
    Session(pool(), METHODS, sent.append, {}).serve(io.BytesIO(b"\n".join([HELLO, line, LAST])), 30)
    assert all(each.endswith(b"\n") and each.count(b"\n") == 1 for each in sent)
    replies = [json.loads(each.decode()) for each in sent]
    assert len(replies) == 2 + expects_reply(line), (line, replies)
    assert any(reply["id"] == "last" and "result" in reply for reply in replies), line
    for reply in replies:
        assert ("result" in reply) != ("error" in reply)
        assert "result" in reply or reply["error"]["data"]["code"] != "internal", (line, reply)

    argv = ["".join(rng.choices(WORDS, k=rng.randint(1, 2))) for _ in range(rng.randrange(6))]
    try:
        _, words = parse(rng.choice(list(COMMANDS)), argv)
    except SurefindError as error:
        assert error.code == "usage"
    else:
        assert set(words) <= set(argv)


@cache
def pool():
    return Pool()


def expects_reply(line):
    try:
        return parse_request(line).id is not None
    except SurefindError:
        return bool(line.strip())


def value(rng, depth=0):
    kind = rng.randrange(6 if depth < 3 else 4)
    if kind == 4:
        return [value(rng, depth + 1) for _ in range(rng.randrange(3))]
    if kind == 5:
        return {rng.choice(KEYS): value(rng, depth + 1) for _ in range(rng.randrange(3))}
    return rng.choice(ATOMS)


def damaged_request(rng):
    method, params = rng.choice(
        [
            ("grep", {"cwd": "/", "pattern": "a"}),
            ("glob", {"cwd": "/", "pattern": "a"}),
            ("search", {"cwd": "/", "query": "a"}),
            ("cancel", {"id": 1}),
            ("initialize", {"protocol": 1, "settings": {rng.choice(KEYS): value(rng)}}),
        ]
    )
    message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    for _ in range(rng.randrange(3)):
        params[rng.choice(KEYS)] = value(rng)
    if rng.random() < 0.2:
        message[rng.choice(list(message))] = value(rng)
    if rng.random() < 0.1:
        del message[rng.choice(list(message))]
    line = bytearray(json.dumps(message if rng.random() < 0.95 else value(rng)).encode())
    for _ in range(rng.choice([0, 0, 1, 3])):
        at = rng.randrange(len(line) + 1)
        line[at : at + rng.choice([0, 1, 8])] = rng.choice([*SPLICES, rng.randbytes(1), b""])
    return bytes(line).replace(b"\n", b" ")
