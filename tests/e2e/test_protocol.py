"""Noise, size, text, protocol and policy, on the wire."""

import json
import os
import resource
import threading

import pytest
from harness import call, encode, every_way, request, text_of, wait_until

DENY = ("--deny-tool", "danger*")


@every_way
def test_noise_goes_to_stderr(box, puppet):
    noise = ["Welcome!", "\x1b[32mgreen\x1b[0m", "[INFO] up", "42", '{"level":"info","id":1}']
    wire = box.start(puppet)
    assert (
        text_of(wire.ask(call(1, "echo", text="real", print=noise, stderr="\x1b]0;x\a"))) == "real"
    )
    assert wire.close() == 0
    assert all(line in wire.stderr().splitlines() for line in ["Welcome!", "green", *noise[2:]])
    assert "\x1b" not in wire.stderr()


@every_way
def test_large_messages_pass_both_ways_at_once(box, puppet):
    sizes = [65 * 2**10, 2**20, 9 * 2**20] * 2
    lines = [
        encode(call(n, "mirror", text=os.urandom(size // 2).hex())) for n, size in enumerate(sizes)
    ]
    wire = box.start(puppet)
    writer = threading.Thread(target=wire.send, args=lines)
    writer.start()
    for number, line in enumerate(lines):
        expected = b'{"jsonrpc":"2.0","id":%d,"result":{"saw":%b}}' % (number, line.rstrip())
        assert (wire.receive_line() == expected) is True
    writer.join()
    assert (box.received() == b"".join(lines)) is True
    assert all("text" in record["cut"]["members"] for record in box.records("call"))


def test_a_stalled_reader_pauses_the_server_and_loses_nothing(box, puppet):
    wire = box.start(puppet).ready()
    wire.send(*(call(number, "echo", size=2**20) for number in range(100)))
    wait_until(lambda: box.records("result"))
    threading.Event().wait(1)
    assert len(box.records("result")) < 10
    assert [len(text_of(wire.receive())) for _ in range(100)] == [2**20] * 100


def test_a_message_past_the_limit_fails_alone(box, puppet):
    wire = box.start(puppet)
    assert "64 MiB" in wire.ask(call("big", "echo", size=65 * 2**20))["error"]["message"]
    too_large = {"params": {"name": "echo", "arguments": {"text": "x" * 65 * 2**20}}}
    too_large.update(jsonrpc="2.0", method="tools/call", id=2)
    assert "--max-message" in wire.ask(too_large)["error"]["message"]
    assert text_of(wire.ask(call(3, "echo", text="on"))) == "on"
    assert [(r["tool"], r["rule"]) for r in box.records("denied")] == [("echo", "limit.message")]


def test_odd_text_sent_a_byte_at_a_time(box, puppet):
    line = encode(call(1, "mirror", text="@")).replace(b"@", "ß語🚀\u2028\\ud83d".encode())
    wire = box.start(puppet).ready()
    for byte in line:
        wire.send(bytes([byte]))
    assert line.rstrip() in wire.receive_line()
    assert box.received().endswith(line)
    assert box.records("call")[0]["arguments"] == {"text": "ß語🚀\u2028\ufffd"}


def test_framing_as_other_systems_write_it(box, puppet):
    denied, first, second = (
        encode(c).rstrip() for c in (call(1, "danger"), call(2, "a"), call(3, "b"))
    )
    wire = box.start(puppet, *DENY)
    wire.send(b"\xef\xbb\xbf" + denied + b"\r\n\r\n\n" + first + b"\r\n")
    wire.send(second.replace(b", ", b",\r") + b"\n")
    assert ["error" in wire.receive() for _ in range(3)] == [True, False, False]
    assert wire.close() == 0
    assert box.received() == first + b"\n" + second + b"\n"


def test_ids_are_never_mixed_up(box, puppet):
    ids = [0, 7, "7", "a-b", 9007199254740993]
    wire = box.start(puppet)
    wire.send(*(call(i, "hold") for i in ids))
    own = request(7, "roots/list")
    wire.send(call("ask", "hold", print=[json.dumps(own)]))
    assert wire.receive() == own
    answer = {"jsonrpc": "2.0", "id": 7, "result": {"roots": []}}
    replies = [{"jsonrpc": "2.0", "id": i, "result": {"for": repr(i)}} for i in reversed(ids)]
    wire.send(answer, call("go", "hold", print=[json.dumps(reply) for reply in replies]))
    assert [wire.receive() for _ in ids] == replies
    assert encode(answer) in box.received()
    asked = {record["seq"]: record["id"] for record in box.records("call")}
    assert [asked[record["call"]] for record in box.records("result")] == ids[::-1]


def test_a_reply_after_cancellation_is_recorded_and_dropped(box, puppet):
    wire = box.start(puppet).ready()
    wire.send(call(1, "echo", sleep=0.5), request(None, "notifications/cancelled", requestId=1))
    wire.ready()
    assert wire.close() == 0
    ends = [(r["event"], r["outcome"]) for r in box.records("result", "late_reply")]
    assert ends == [("result", "cancelled"), ("late_reply", "ok")]
    assert b"notifications/cancelled" in box.received()


@pytest.mark.parametrize("revision", ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"])
def test_each_legacy_revision_opens_after_a_refused_probe(box, puppet, revision):
    wire = box.start(puppet, *DENY)
    assert wire.ask(request(0, "server/discover"))["error"]["code"] == -32601
    opened = wire.ask(request(1, "initialize", protocolVersion=revision))
    assert opened["result"]["protocolVersion"] == revision
    assert wire.ask(call(2, "danger"))["error"]["code"] == -32602


def test_every_page_is_filtered(box, puppet):
    wire = box.start(puppet, *DENY)
    pages = [
        wire.ask(request(1, "tools/list", **at))["result"]
        for at in ({}, {"cursor": "two"}, {"cursor": ""})
    ]
    assert [[tool["name"] for tool in page["tools"]] for page in pages] == [["echo"], [], ["hold"]]
    assert [page.get("nextCursor") for page in pages] == ["two", "", None]
    assert all(page["x-page"] for page in pages) and pages[0]["tools"][0]["x-tool"] == 1


@every_way
def test_no_disguise_gets_a_denied_call_through(box, puppet):
    plain = encode(call(1, "danger"))
    attempts = [
        plain,
        plain.replace(b'"name"', b'"name": "echo", "name"'),
        plain.replace(b'"name"', b'"name": "echo", "Name"'),
        plain.replace(b"danger", b"d\\u0061nger").replace(b"/call", b"\\u002fcall"),
        encode([call(1, "danger"), call(2, "echo")]),
        encode(call(None, "danger")),
    ]
    wire = box.start(puppet, *DENY)
    wire.send(*attempts)
    assert [(r["id"], "error" in r) for r in (wire.receive() for _ in range(6))] == [
        (1, True)
    ] * 5 + [(2, True)]
    assert wire.close() == 0
    assert box.received() == b""
    assert len(box.records("denied")) == 7 and not box.records("call")


def test_an_empty_allow_list_allows_nothing(box, puppet):
    wire = box.start(puppet, "--allow-tool=", "--cpus", "1")
    assert wire.ask(request(1, "tools/list"))["result"]["tools"] == []
    assert "error" in wire.ask(call(2, "echo"))


@pytest.mark.parametrize("flags", [["--allow-tool", "read_["], ["read_[", "--allow-tool", "a"]])
def test_a_malformed_allow_list_stops_the_launch(box, puppet, flags):
    wire = box.start(puppet, *flags)
    assert "read_[" in wire.ask(request(0, "initialize"))["error"]["message"]
    assert wire.close() == 2
    assert not box.records()


def test_a_log_that_cannot_grow_refuses_calls_until_it_can(box, puppet):
    wire = box.start(puppet).ready()
    (log,) = box.state.glob("audit/*")
    resource.prlimit(wire.process.pid, resource.RLIMIT_FSIZE, (log.stat().st_size + 20, -1))
    for number in (1, 2):
        assert "audit log" in text_of(wire.ask(call(number, "refused")))
    resource.prlimit(wire.process.pid, resource.RLIMIT_FSIZE, (-1, -1))
    assert text_of(wire.ask(call(3, "echo", text="again"))) == "again"
    assert b"refused" not in box.received()
    assert [record["outcome"] for record in box.records("result")] == ["lost", "ok"]
