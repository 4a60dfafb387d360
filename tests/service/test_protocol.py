"""The request layer, through a real `surefind serve --stdio`."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from fuzz import requests
from support import ACCENT, commit_all, write
from support.service import SLOW_PATTERN, SUREFIND, eventually, has_ended, slow_tree, stdio_peer

from surefind.limits import MAX_REQUEST_BYTES


@pytest.fixture(scope="module")
def slow(tmp_path_factory):
    root = slow_tree(tmp_path_factory.mktemp("slow"))
    return {"cwd": str(root), "pattern": SLOW_PATTERN, "hidden": True}


def test_the_handshake_comes_first_and_checks_version_and_settings():
    with stdio_peer(greet=False) as peer:
        assert peer.error("status")[0] == "not-initialized"
        assert peer.error("initialize", protocol=2)[0] == "version"
        code, message = peer.error("initialize", protocol=1, settings={"enable": False})
        assert code == "invalid-config" and "'enabled'" in message
        assert peer.call("initialize", protocol=1)["pid"] == peer.child.pid
        assert peer.call("status")["workspaces"] == []


def test_each_malformed_request_is_refused_and_the_connection_lives():
    cases = [
        (b"{", None, -32700),
        (b"\xff\xfe", None, -32700),
        (b"[" * 100_000, None, -32700),
        (b"[]", None, -32600),
        (b'{"jsonrpc":"2.0","id":true,"method":"status"}', None, -32600),
        (b'{"id":1,"method":"status"}', 1, -32600),
        (b'{"jsonrpc":"2.0","id":2,"method":"status","params":[]}', 2, -32600),
        (b'{"jsonrpc":"2.0","id":3,"method":"gerp"}', 3, -32601),
        (b'{"jsonrpc":"2.0","id":4,"method":"grep"}', 4, -32602),
    ]
    with stdio_peer() as peer:
        for line, request_id, number in cases:
            peer.write(line + b"\n")
            reply = peer.read()
            assert (reply["id"], reply["error"]["code"]) == (request_id, number)
        peer.write(b'\n\r\n\xef\xbb\xbf{"jsonrpc":"2.0","id":5,"method":"status"}\r\n')
        assert peer.read()["result"]["workspaces"] == []


def test_a_request_at_the_size_limit_is_served_and_one_past_it_is_not():
    request = b'{"jsonrpc":"2.0","id":1,"method":"status"}'
    with stdio_peer() as peer:
        peer.write(request.ljust(MAX_REQUEST_BYTES - 1) + b"\n")
        assert "result" in peer.read()
        for size in (MAX_REQUEST_BYTES, 5 * MAX_REQUEST_BYTES):
            peer.write(request.rjust(size) + b"\n")
            assert peer.read()["error"]["data"]["code"] == "limit"
        assert peer.call("status")["workspaces"] == []


def test_errors_keep_their_code_and_cause(tmp_path):
    cwd = str(write(tmp_path, {"app/a.py": "x\n"}))
    cases = [
        ({"pattern": "open("}, "invalid-pattern", "unclosed"),
        ({"path": "ap/a.py"}, "invalid-path", "app/a.py"),
        ({"path": "a\0"}, "invalid-path", ""),
        ({"path": "\ud800"}, "invalid-path", ""),
        ({"cwd": "app"}, "invalid-path", "absolute"),
        ({"cwd": cwd + "/gone"}, "invalid-path", "does not exist"),
        ({"cwd": cwd + "/app/a.py"}, "invalid-path", "is not a directory"),
        ({"cursor": "x"}, "invalid-cursor", "cursor"),
        ({"ignorecase": True}, "usage", "'ignoreCase'"),
        ({"limit": "5"}, "usage", "limit"),
        ({"timeoutMs": 0}, "usage", "timeoutMs"),
    ]
    with stdio_peer() as peer:
        for params, code, cause in cases:
            found, message = peer.error("grep", **{"cwd": cwd, "pattern": "x"} | params)
            assert found == code and cause in message, (params, message)


def test_paths_are_spelled_for_the_caller_and_odd_names_survive(tmp_path):
    name = f"caf{ACCENT}.txt"
    commit_all(write(tmp_path, {f"app/{name}": "needle\n", "lib/b.txt": "needle\n"}))
    cwd, as_given = str(tmp_path / "app"), os.path.join("../lib", "b.txt")
    with stdio_peer() as peer:
        assert peer.call("glob", cwd=cwd, pattern="*")["paths"] == [name]
        assert peer.call("search", cwd=cwd, query="b.txt", path="..")["hits"][0]["path"] == str(
            Path("../lib/b.txt")
        )
        result = peer.call("grep", cwd=cwd, pattern="needle", path=[name, "../lib"], text=True)
        assert {match["path"] for match in result["matches"]} == {name, as_given}
        assert f"{as_given}\nLine 1: needle" in result["text"]


@pytest.mark.parametrize("raw", [False, True])
def test_output_is_raw_bytes_only_for_a_client_that_asks(tmp_path, raw):
    line = 'a "quoted" é\\\n'.encode()
    write(tmp_path, {"a.txt": line})
    with stdio_peer(greet=False) as peer:
        peer.call("initialize", protocol=1, rawOutput=raw)
        peer.send(7, "command", name="grep", argv=["-NI", "quoted"], cwd=str(tmp_path))
        message = peer.read()
        if raw:
            header = {"id": 7, "stream": "stdout", "length": len(line)}
            assert (message["method"], message["params"]) == ("bytes", header)
            assert peer.reading.read(len(line)) == line
        else:
            text = {"stream": "stdout", "text": line.decode()}
            assert (message["method"], message["params"]) == ("output", text)
        assert peer.read()["result"] == 0


def test_the_folder_that_a_server_was_started_in_can_be_renamed(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path / "old", {"a.txt": "needle\n"}))
    with stdio_peer() as peer:
        monkeypatch.chdir(tmp_path)
        os.rename("old", "new")
        assert peer.call("grep", cwd=str(tmp_path / "new"), pattern="needle")["total"] == 1


def test_a_recorded_file_comes_first_and_recording_builds_no_index(tmp_path):
    cwd = str(commit_all(write(tmp_path, {f"{name}.txt": "needle\n" for name in "abc"})))
    with stdio_peer() as peer:
        peer.send(None, "record", cwd=cwd, paths=["b.txt"])
        assert {each["state"] for each in peer.call("status")["workspaces"]} <= {"live"}
        eventually(lambda: peer.call("grep", cwd=cwd, pattern="e")["files"][0]["path"] == "b.txt")
        peer.send(None, "record", cwd=cwd, paths=["c.txt"] * 3)
        assert peer.call("grep", cwd=cwd, pattern="e")["files"][0]["path"] == "c.txt"


def test_find_file_takes_its_defaults_from_the_settings(tmp_path):
    write(tmp_path, {"a/x.txt": "", "b/x.txt": ""})
    arguments = {"root": ".", "pattern": "x.txt"}
    with stdio_peer("--set", "findFile.maxResults=1") as peer:
        result = peer.call("findFile", cwd=str(tmp_path), arguments=arguments, text=True)
        assert result["incompleteReason"] == "result-limit" and "VERDICT" in result["text"]
        result = peer.call("findFile", cwd=str(tmp_path), arguments=arguments | {"maxResults": 9})
        assert sorted(result["matches"]) == [str(tmp_path / name / "x.txt") for name in "ab"]


def test_a_slow_search_holds_up_no_quick_one_and_can_be_cancelled(slow):
    with stdio_peer() as peer:
        peer.call("glob", cwd=slow["cwd"], pattern="*.txt")
        eventually(lambda: peer.call("status")["workspaces"][0]["state"] == "ready")
        peer.send(1, "grep", **slow)
        eventually(lambda: [w for w in peer.call("status")["workspaces"] if w["searches"]])
        assert peer.call("grep", cwd=slow["cwd"], pattern="needle")["total"] == 1
        write(slow["cwd"], {"new.txt": "fresh\n"})
        assert peer.call("grep", cwd=slow["cwd"], pattern="fresh")["total"] == 1
        peer.send(1, "status")
        assert "still running" in peer.read()["error"]["message"]
        peer.send(None, "cancel", id=1)
        reply = peer.read()
        assert (reply["id"], reply["error"]["data"]["code"]) == (1, "cancelled")


def test_a_deadline_fails_and_a_time_budget_answers_in_part(slow):
    with stdio_peer(timeBudgetMs=50) as peer:
        assert peer.call("grep", **slow)["coverage"]["reasons"] == ["time-budget"]
        assert peer.error("grep", **slow, timeBudgetMs=600_000, timeoutMs=50)[0] == "timeout"


def test_a_flood_of_requests_is_answered_in_full_after_the_input_ends():
    methods = ["initialize"] + ["status"] * 500
    lines = [
        json.dumps({"jsonrpc": "2.0", "id": n, "method": m, "params": {} if n else {"protocol": 1}})
        for n, m in enumerate(methods)
    ]
    done = subprocess.run(
        [*SUREFIND, "serve", "--stdio"], input="\n".join(lines), capture_output=True, text=True
    )
    replies = [json.loads(line) for line in done.stdout.splitlines()]
    assert sorted(reply["id"] for reply in replies if "result" in reply) == list(range(501))
    assert (done.returncode, done.stderr) == (0, "")


def test_the_child_ends_when_its_parent_is_killed_mid_search(slow):
    script = (
        "import json, sys, support.service\n"
        "with support.service.stdio_peer() as peer:\n"
        "    peer.send(1, 'grep', **json.loads(sys.argv[1]))\n"
        "    print(peer.call('status')['pid'], flush=True)\n"
        "    peer.read()"
    )
    command = [sys.executable, "-c", script, json.dumps(slow)]
    with subprocess.Popen(command, cwd=Path(__file__).parents[1], stdout=subprocess.PIPE) as parent:
        child = int(parent.stdout.readline())
        parent.kill()
    eventually(lambda: has_ended(child), 15)


def test_fuzzed_requests():
    for seed in range(400):
        requests.run(seed)
