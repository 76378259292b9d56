"""Each stated limit, with mcp-box under a memory cap."""

import re
import resource
import threading
import time
from pathlib import Path

import pytest
from harness import call, encode, text_of, tools_named, wait_until

pytestmark = pytest.mark.loads_the_disk
MIB = 2**20


def cap_memory(wire, more):
    status = Path(f"/proc/{wire.process.pid}/status").read_text()
    cap = int(re.search(r"VmSize:\s+(\d+)", status)[1]) * 1024 + more
    resource.prlimit(wire.process.pid, resource.RLIMIT_AS, (cap, cap))


@pytest.fixture(params=["run", "serve"])
def capped(request, box, puppet):
    """A session that may map 900 MiB more than it has, and what goes before a tool's name."""
    env = {"TOOLS": tools_named("echo", "hold"), "RECEIVED": "/dev/null"}
    path = box.project({"a": {"server": puppet, "env": env}})
    wire = box.spawn(request.param, "a", "-f", path).opened()
    wire.tools()
    cap_memory(wire, 900 * MIB)
    prefix = "a__" if request.param == "serve" else ""
    yield wire, prefix
    assert text_of(wire.ask(call("last", prefix + "echo", text="alive"))) == "alive"


def test_a_message_fits_up_to_the_limit_and_an_endless_one_is_refused(capped):
    wire, prefix = capped
    wire.send(call(1, prefix + "echo", padding="x" * 63 * MIB))
    assert "result" in wire.receive()
    start, end = encode(call(2, prefix + "echo", text="@")).split(b"@")
    wire.send(start)
    for _ in range(1000 // 8):
        wire.send(b"x" * 8 * MIB)
    wire.send(end)
    assert "limit of 64 MiB" in wire.receive()["error"]["message"]
    assert (
        "limit of 64 MiB" in wire.ask(call(3, prefix + "echo", size=65 * MIB))["error"]["message"]
    )


@pytest.mark.parametrize("room", [40, 300])
def test_a_cap_that_is_too_low_is_named_and_leaves_nothing(box, puppet, room):
    wire = box.start(puppet).ready()
    cap_memory(wire, room * MIB)
    wire.send(call(1, "echo", size=60 * MIB))
    assert wire.process.wait(60) == 125
    assert "out of memory" in wire.stderr()
    wait_until(lambda: not box.leftovers())


def test_nesting_stops_at_512(capped):
    wire, prefix = capped
    for depth, passes in [(512, True), (513, False), (10**6, False)]:
        nested = b"[" * (depth - 3) + b"]" * (depth - 3)
        wire.send(encode(call(1, prefix + "echo", a="@")).replace(b'"@"', nested))
        reply = wire.receive()
        assert "result" in reply if passes else "limit of 512" in reply["error"]["message"]


def test_open_requests_stop_at_10000(capped):
    wire, prefix = capped
    wire.send(*(call(number, prefix + "hold") for number in range(10_001)))
    refused = wire.receive()
    assert refused["id"] == 10_000 and "10000 open requests" in text_of(refused)
    wire.send({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 0}})


def test_a_client_that_stops_reading_loses_nothing(capped):
    wire, prefix = capped
    wire.send(*(call(number, prefix + "echo", size=4 * MIB) for number in range(300)))
    time.sleep(3)
    with open(wire.process.stdout.fileno(), "rb", closefd=False) as replies:
        assert all(len(replies.readline()) > 4 * MIB for _ in range(300))


def test_a_server_that_stops_reading_loses_no_call_without_an_answer(capped):
    """`run` pauses its client, and `serve` refuses what would not fit."""
    wire, prefix = capped
    padded = [
        call(0, prefix + "echo", sleep=3),
        *(call(n, prefix + "echo", padding="@") for n in range(1, 251)),
    ]

    def flood():
        for message in padded:
            wire.send(encode(message).replace(b"@", b"x" * 4 * MIB))

    writer = threading.Thread(target=flood, daemon=True)
    writer.start()
    replies = [wire.receive() for _ in padded]
    writer.join()
    assert sorted(reply["id"] for reply in replies) == list(range(251))
    refusals = {reply["error"]["code"] for reply in replies if "error" in reply}
    assert refusals == ({-31001} if prefix else set())


@pytest.mark.parametrize("command", [["run", "shell", "-p"], ["serve", "-f"], ["wrap"]])
def test_an_endless_file_is_refused(box, command):
    assert "limit of 16 MiB" in box.cli(*command, "/dev/zero", status=2).stderr
