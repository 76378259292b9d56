"""Leftovers and hangs."""

import json
import os
import signal
import socket
import subprocess
import time

import pytest
from harness import call, docker, encode, request, text_of, wait_until


def assert_nothing_is_left(box):
    # Polled twice, so that a container that is still being created can't slip by.
    wait_until(lambda: not box.leftovers(), 5)
    time.sleep(0.5)
    assert not box.leftovers()


@pytest.mark.parametrize("send", [os.kill, os.killpg])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGHUP, signal.SIGTERM, signal.SIGKILL])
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


def test_a_stubborn_server_goes_at_end_of_input(box, puppet):
    wire = box.start(puppet, "--", "--stubborn").ready()
    wire.process.stdin.close()
    assert_nothing_is_left(box)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_nothing_is_left_when_killed_while_starting(box, puppet, number):
    for delay in (0.01, 0.03, 0.05, 0.07, 0.1, 0.2):
        wire = box.start(puppet, "--", "--stubborn")
        time.sleep(delay)
        os.killpg(wire.process.pid, number)
    assert_nothing_is_left(box)


def test_a_client_that_leaves_is_not_waited_for(box, puppet):
    wire = box.start(puppet).ready()
    wire.send(call(1, "hold"))
    wait_until(lambda: b"hold" in box.received())
    wire.process.stdin.close()
    wire.process.stdout.close()
    assert_nothing_is_left(box)


def test_an_open_call_is_given_up_after_end_of_input(box, puppet):
    done = box.cli(*box.argv(puppet), input=encode(call(1, "hold")).decode(), status=None)
    assert "30 s" in json.loads(done.stdout)["error"]["message"]
    assert box.records("result")[0]["outcome"] == "lost"


def test_two_of_one_entry_are_apart(box, puppet):
    first, second = box.start(puppet), box.start(puppet)
    first.ready(), second.ready()
    assert first.close() == 0
    assert text_of(second.ask(call(1, "echo", text="here"))) == "here"


def test_a_crash_answers_each_open_call(box, puppet):
    wire = box.start(puppet)
    wire.send(call(1, "hold"), call(2, "hold"), call(3, "exit", status=3, stderr="no token\n"))
    for number in (1, 2, 3):
        reply = wire.receive()
        assert reply["id"] == number
        assert "status 3" in reply["error"]["message"] and "no token" in reply["error"]["message"]
    assert wire.process.wait(30) == 3
    assert wire.close() == 3


def test_a_container_removed_from_outside_answers_too(box, puppet):
    wire = box.start(puppet).ready()
    wire.send(call(1, "hold"))
    docker("kill", *box.containers())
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
