"""Every request gets an answer, and the log names what really happened."""

import json
import shutil
import socket

import pytest
from harness import call, every_way, request, text_of, tools_named, wait_until
from scripting import MODERN_META, script
from sdk import drive
from test_limits import MIB, cap_memory

TOOLS = {"TOOLS": tools_named("echo", "hold")}


def puppets(box, puppet, *names):
    return box.project({n: {"server": puppet, "workspace": n, "env": TOOLS} for n in names})


@pytest.mark.local_engine
def test_an_engine_that_never_starts_the_container_is_given_up(box, puppet):
    stuck = box.folder / "docker"
    stuck.write_text(
        f'#!/bin/sh\n[ "$1" != run ] || exec sleep 58\nexec {shutil.which("docker")} "$@"\n'
    )
    stuck.chmod(0o755)
    ways = [["--transport", "direct"], ["--transport", "attach"], ["--restart"]]
    wires = [box.start(puppet, "--engine", stuck, *flags) for flags in ways]
    for wire in wires:
        wire.send(request(0, "initialize", protocolVersion="2025-11-25"))
    for wire in wires:
        assert "did not start the container" in wire.receive()["error"]["message"]
    assert [wire.close() for wire in wires] == [125] * 3


@pytest.mark.parametrize("command", ["run", "serve"])
def test_a_garbled_reply_fails_its_call_and_a_quoted_one_does_not(box, puppet, command):
    wire = box.spawn(command, "a", "-f", puppets(box, puppet, "a")).opened()
    prefix = "a__" if command == "serve" else ""
    real = json.dumps({"jsonrpc": "2.0", "id": 1, "result": {}})
    garbled = ['{"id":1,"result":{}}', f"working...{real}", f'a 5" disk {real}', "loading {" + real]
    for line in [*garbled, json.dumps(json.loads(real), indent=2)]:
        assert (
            "reply was refused"
            in wire.ask(call(1, prefix + "hold", print=[line]))["error"]["message"]
        )
    assert [record["outcome"] for record in box.records("result")] == ["error"] * 5
    assert text_of(wire.ask(call(1, prefix + "echo", text="hi", print=[f"sending {real}"]))) == "hi"
    logged = json.dumps({"level": "warn", "id": 1, "error": "trying again"})
    assert text_of(wire.ask(call(1, prefix + "echo", text="hi", print=[logged], sleep=1.5))) == "hi"


def test_running_out_of_memory_ends_only_that_server_with_answers(box, puppet):
    wire = box.spawn("serve", "-f", puppets(box, puppet, "a", "b"), "--wait", "1m").opened()
    wire.tools()
    cap_memory(wire, 40 * MIB)
    wire.send(call("open", "a__hold"), call("large", "a__echo", size=60 * MIB))
    replies = {reply["id"]: reply for reply in (wire.receive(), wire.receive())}
    assert all("out of memory" in replies[key]["error"]["message"] for key in ("open", "large"))
    assert text_of(wire.ask_past_notices(call(1, "b__echo", text="alive"))) == "alive"
    (stop,) = wait_until(lambda: box.records_of("a", "stop"))
    assert stop["status"] == 125 and "out of memory" in stop["reason"]
    assert [record["outcome"] for record in box.records_of("a", "result")] == ["lost"] * 2
    wait_until(lambda: len(box.containers()) == 1)


def test_running_out_of_memory_under_run_is_answered_and_recorded(box, puppet):
    wire = box.start(puppet).ready()
    cap_memory(wire, 40 * MIB)
    assert "out of memory" in wire.ask(call(1, "echo", size=60 * MIB))["error"]["message"]
    assert wire.process.wait(60) == 125
    assert [record["status"] for record in box.records("exit", "stop")] == [125, 125]


def test_a_call_that_is_cancelled_while_held_is_never_sent(box, puppet):
    box.workspace.mkdir()
    (box.workspace / ".env").write_text("old")
    wire = box.start(puppet, "--hide", ".env").opened()
    wire.send(call("open", "hold"))
    wait_until(lambda: b"hold" in box.received())
    (box.workspace / "new").write_text("new")
    (box.workspace / "new").replace(box.workspace / ".env")
    wire.send(call("held", "echo", text="never"))
    for cancelled in ("held", "open"):
        wire.send(request(None, "notifications/cancelled", requestId=cancelled))
    assert text_of(wire.ask(call(1, "echo", text="next"))) == "next"
    assert b"never" not in box.received()
    assert [(r["id"], r["rule"]) for r in box.records("denied")] == [("held", "cancelled")]


def test_no_call_passes_once_the_log_is_removed(box, puppet):
    wire = box.start(puppet).ready()
    shutil.rmtree(box.state / "audit")
    assert "audit log" in text_of(wire.ask(call(1, "echo", text="unrecorded")))
    assert b"unrecorded" not in box.received()


def test_no_connection_is_dialled_once_the_log_is_removed(box):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        flags = ["--add-host", "a.test:127.0.0.1", "--allow-host", f"a.test:{port}"]
        command = f"echo up; read; curl -s -m 5 a.test:{port} || echo refused"
        wire = box.spawn(*box.argv("shell", *flags, "--", "bash", "-c", command))
        assert wire.receive_line() == b"up"
        shutil.rmtree(box.state / "audit")
        wire.send(b"\n")
        assert wire.receive_line() == b"refused"
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_a_command_that_fails_is_logged_so_and_its_reply_stays(box):
    wire = box.start("shell").opened()
    result = wire.ask(call(1, "run_command", command="no-such-program"))["result"]
    assert result["structuredContent"]["exit_code"] == 127 and not result.get("isError")
    wire.ask(call(2, "run_command", command="true"))
    assert wire.close() == 0
    assert [(r["outcome"], r.get("exit_code")) for r in box.records("result")] == [
        ("error", 127),
        ("ok", None),
    ]
    (line,) = box.cli("logs", "--errors").stdout.splitlines()
    assert "no-such-program" in line and "127" in line


def test_a_signal_ends_the_wait_for_a_client_that_is_to_be_turned_away(box):
    wire = box.spawn("run", "no-such-server")
    wait_until(lambda: "no-such-server" in wire.stderr())
    wire.process.terminate()
    # A shell shows both as 143. The second is for a signal that comes before the wait begins.
    assert wire.process.wait(10) in (143, -15)


@every_way
def test_a_container_that_is_removed_from_outside_is_not_blamed_on_memory(box, puppet):
    wire = box.start(puppet, "--", "--stubborn").ready()
    wire.send(call(1, "hold"))
    wait_until(lambda: b"hold" in box.received())
    box.engine("rm", "--force", *box.containers())
    said = wire.receive()["error"]["message"]
    assert "from outside" in said and "memory" not in said


def test_the_last_words_of_node_are_its_errors_message(box):
    program = """
const error = new Error("can't reach the database");
error.tries = Array.from({length: 90}, (_, n) => ({n, hosts: ["a".repeat(70), "b".repeat(70)]}));
throw error"""
    box.cli(*box.argv("filesystem", "--exec", "--", "node", "-e", program), status=1)
    assert "Error: can't reach the database" in box.records("exit")[0]["reason"]


@pytest.mark.parametrize("supported", ["2025-06-18", "2099-01-01"])
def test_a_server_that_names_its_revisions_gets_one_of_those(box, puppet, supported):
    path = puppets(box, puppet, "a")
    data = {"supported": [supported], "requested": "2026-07-28"}
    script(
        path.parent / "a",
        "server/discover",
        {"code": -32022, "message": "no", "data": data},
        member="error",
    )
    wire = box.spawn("serve", "-f", path, "--wait", "1m")
    reply = wire.ask(request(0, "server/discover", _meta=MODERN_META))
    received = [json.loads(line) for line in (path.parent / "a/received").read_text().splitlines()]
    asked = [
        each["params"]["protocolVersion"] for each in received if each["method"] == "initialize"
    ]
    if supported == "2099-01-01":
        assert asked == [] and supported in reply["error"]["message"]
    else:
        assert asked == [supported] and "result" in reply


@pytest.mark.parametrize("language", ["python", "typescript"])
def test_a_client_of_both_generations_keeps_elicitation_with_legacy_servers(box, puppet, language):
    path = puppets(box, puppet, "a")
    entry = json.loads(box.cli("config", "-f", path).stdout)["mcpServers"]["mcp-box"]
    steps = [["call", "a__echo", {"text": "hi"}]]
    drive(language, "modern", entry, steps, revision="2025-11-25", approve_if="?")
    received = [json.loads(line) for line in (path.parent / "a/received").read_text().splitlines()]
    assert (
        "elicitation"
        in [e for e in received if e["method"] == "initialize"][-1]["params"]["capabilities"]
    )
    entry["args"].append("--always-modern")
    drive(language, "modern", entry, steps, approve_if="?")
