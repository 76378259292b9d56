"""Leftovers and hangs."""

import json
import os
import random
import re
import signal
import socket
import subprocess
import time

import pytest
from harness import call, encode, every_way, request, text_of, wait_until, ways


def assert_nothing_is_left(box):
    # Polled twice, so that a container that is still being created can't slip by.
    wait_until(lambda: not box.leftovers(), 5)
    time.sleep(0.5)
    assert not box.leftovers()


@every_way
@pytest.mark.parametrize(
    "send, number",
    [
        (os.killpg, signal.SIGINT),
        (os.kill, signal.SIGHUP),
        (os.kill, signal.SIGTERM),
        (os.killpg, signal.SIGKILL),
    ],
)
def test_a_stubborn_server_goes_on_any_signal(box, puppet, send, number):
    wire = box.start(puppet, "--", "--stubborn").ready()
    wire.send(call(1, "hold"))
    wait_until(lambda: b"hold" in box.received())
    send(wire.process.pid, number)
    assert_nothing_is_left(box)
    if number != signal.SIGKILL:
        assert number.name in wire.receive()["error"]["message"]
        wire.close()
        assert [record["event"] for record in box.records()][-3:] == ["result", "exit", "stop"]


@every_way
def test_a_stubborn_server_goes_at_end_of_input(box, puppet):
    wire = box.start(puppet, "--", "--stubborn").ready()
    wire.process.stdin.close()
    assert_nothing_is_left(box)
    assert (wire.process.wait(), box.records("exit")[0]["status"]) == (0, 137)


@ways("direct", "tcp", "attach")
def test_kills_at_random_moments_leave_nothing_and_hide_no_call(box, puppet):
    """MCP_BOX_KILLS=100 gives the long version."""
    chance = random.Random(3)
    kills, reached = int(os.environ.get("MCP_BOX_KILLS", 10)), 0
    for run in range(kills):
        box.workspace = box.folder / f"work-{run}"
        wire = box.start(puppet, "--", "--stubborn")
        if run % 3 == 2:
            wire.ready()
        moment = time.monotonic() + chance.uniform(0, [0.1, 0.5, 0.1][run % 3])
        for number in range(200):
            if time.monotonic() < moment:
                wire.send(call(f"{run}-{number}", "echo"))
                time.sleep(0.001)
        time.sleep(max(0, moment - time.monotonic()))
        chance.choice([os.kill, os.killpg])(wire.process.pid, signal.SIGKILL)
        assert_nothing_is_left(box)
        received = set(re.findall(r'"id": "(\d+-\d+)"', box.received().decode()))
        assert received <= {record["id"] for record in box.records("call")}
        reached += bool(received)
    assert 0 < reached < kills


def test_a_killed_guardian_leaves_no_folder(box, puppet):
    wire = box.start(puppet).ready()
    guardian = subprocess.check_output(["pgrep", "--parent", str(wire.process.pid)])
    os.kill(int(guardian), signal.SIGKILL)
    assert wire.close() != 0
    assert_nothing_is_left(box)


def test_an_interrupt_while_starting_leaves_nothing(box, puppet):
    for delay in (0.01, 0.03, 0.05, 0.07, 0.1, 0.2):
        wire = box.start(puppet, "--", "--stubborn")
        time.sleep(delay)
        os.killpg(wire.process.pid, signal.SIGINT)
    for process in box.processes:
        process.wait(60)
    assert_nothing_is_left(box)


def test_a_client_that_leaves_is_not_waited_for(box, puppet):
    wire = box.start(puppet).ready()
    wire.send(call(1, "hold"))
    wait_until(lambda: b"hold" in box.received())
    wire.process.stdin.close()
    wire.process.stdout.close()
    assert_nothing_is_left(box)


def test_open_calls_are_given_up_after_end_of_input_though_the_server_never_reads(box, puppet):
    calls = encode(
        call(0, "hold", sleep=999), *(call(n, "echo", text="x" * 50_000) for n in range(1, 14))
    )
    (box.folder / "in").write_bytes(calls)
    with (box.folder / "in").open() as source:
        wires = [box.start(puppet), box.start(puppet, stdin=source)]
    wires[0].send(calls)
    wires[0].process.stdin.close()
    for wire in wires:
        assert all("30 s" in wire.receive()["error"]["message"] for _ in range(14))
    assert {record["outcome"] for record in box.records("result")} == {"lost"}


def test_two_of_one_entry_are_apart(box, puppet):
    first, second = box.start(puppet), box.start(puppet)
    first.ready(), second.ready()
    assert first.close() == 0
    assert text_of(second.ask(call(1, "echo", text="here"))) == "here"


@every_way
def test_a_crash_answers_each_open_call(box, puppet):
    wire = box.start(puppet)
    wire.send(call(1, "hold"), call(2, "hold"), call(3, "exit", status=3, stderr="no token\n"))
    for number in (1, 2, 3):
        reply = wire.receive()
        assert reply["id"] == number
        assert "status 3" in reply["error"]["message"] and "no token" in reply["error"]["message"]
    assert wire.process.wait(30) == 3
    assert wire.close() == 3


@every_way
def test_a_container_removed_from_outside_answers_too(box, puppet):
    wire = box.start(puppet).ready()
    wire.send(call(1, "hold"))
    box.engine("kill", *box.containers())
    assert wire.receive()["error"]["code"] == -31000


def test_an_unread_stderr_blocks_nothing(box, puppet):
    wire = box.start(puppet, stderr=subprocess.PIPE)
    for number in range(5):
        assert text_of(wire.ask(call(number, "echo", text="hi", stderr="e" * 2**20))) == "hi"
    wire.process.stdin.close()
    assert wire.process.wait(30) == 0


@pytest.mark.parametrize("kind", ["pipe", "file", "socket"])
def test_piped_calls_are_all_answered(box, kind):
    meta = {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    }
    tool = {"name": "run_command", "arguments": {"command": "sleep 2; echo done"}, "_meta": meta}
    calls = encode(*(request(number, "tools/call", **tool) for number in range(5)))
    argv = box.argv("shell")
    if kind == "pipe":
        output = box.cli(*argv, input=calls.decode()).stdout
    elif kind == "file":
        (box.folder / "in").write_bytes(calls)
        with (box.folder / "in").open() as source, (box.folder / "out").open("w") as sink:
            assert box.spawn(*argv, stdin=source, stdout=sink).process.wait(60) == 0
        output = (box.folder / "out").read_text()
    else:
        ours, theirs = socket.socketpair()
        with ours, theirs:
            box.spawn(*argv, stdin=theirs, stdout=theirs)
            theirs.close()
            ours.sendall(calls)
            ours.shutdown(socket.SHUT_WR)
            output = ours.makefile().read()
    replies = [json.loads(line) for line in output.splitlines()]
    assert sorted(reply["id"] for reply in replies) == list(range(5))
    assert {reply["result"]["structuredContent"]["stdout"] for reply in replies} == {"done\n"}
