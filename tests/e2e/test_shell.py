"""What the built-in shell can do, and how it and `sqlite` speak the protocol and survive upgrades."""

import asyncio
import json
import re
import shutil

import fastmcp
import pytest
from harness import ROOT, call, request, text_of, wait_until
from mirror import wheel
from sdk import drive, tool_names
from web import serving

RELEASED = ROOT / "fixtures/released/built-in"
MODERN = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
}


def output_of(wire, command):
    outcome = wire.ask(call(1, "run_command", command=command))["result"]["structuredContent"]
    assert outcome["exit_code"] == 0, outcome
    return outcome["stdout"]


def description_from(wire):
    return wire.ask(request("list", "tools/list"))["result"]["tools"][0]["description"]


def test_a_days_work(box):
    file = "tool-1.0-py3-none-any.whl"
    pages = {
        "/tool/": f'<!DOCTYPE html><a href="/{file}">{file}</a>'.encode(),
        f"/{file}": wheel("tool", "1.0", ["greet"], ">=3", [], "imported"),
    }
    with serving(lambda asked: (200, {"Content-Type": "text/html"}, pages[asked.path])) as port:
        index = [
            "--allow-host",
            f"localhost:{port}",
            "-e",
            f"PIP_INDEX_URL=http://localhost:{port}",
        ]
        wire = box.start("shell", *index).opened()
        in_venv = "python3 -m venv .venv && .venv/bin/pip install -q tool && .venv/bin/greet"
        assert output_of(wire, in_venv) == "imported\ngreet\n"
        output_of(wire, "pip install tool")
    assert output_of(wire, "greet; python -c 'import tool'") == "imported\ngreet\nimported\n"

    script = """f=$$(mktemp) && printf '#!/bin/sh\\necho ran' >$$f && chmod +x $$f && $$f"""
    (box.workspace / "Makefile").write_text(f"test:\n\t@{script}\n")
    assert output_of(wire, "make test") == "ran\n"

    listed = re.search(r"besides coreutils: (.*)\.", description_from(wire))[1].split(", ")
    assert {"pip", "make"} < set(listed)
    output_of(wire, f"type {' '.join(listed)}")


def test_bad_arguments_are_explained_and_nothing_runs(box):
    wire = box.start("shell").opened()
    touch = {"command": "touch ran"}
    for arguments, problem in [
        ({}, "'command' is missing"),
        ({"command": ["touch", "ran"]}, "command must be a string"),
        ({"command": "touch ran\0"}, "null byte"),
        ({**touch, "cwd": "/"}, "no argument 'cwd'"),
        ({**touch, "timeout": 0}, "above 0, and at most 3600"),
        ({**touch, "timeout": "nan"}, "above 0, and at most 3600"),
        ({**touch, "timeout": None}, "above 0, and at most 3600"),
    ]:
        reply = wire.ask(call(1, "run_command", **arguments))
        assert reply["result"]["isError"] and problem in text_of(reply)
    assert "Unknown tool" in text_of(wire.ask(call(1, "other")))
    assert wire.ask(request(1, "no/such"))["error"]["code"] == -32601
    reply = wire.ask(call(1, "run_command", command="ls", timeout="20"))
    assert reply["result"]["structuredContent"]["stdout"] == ""


def test_calls_run_side_by_side_and_a_cancelled_one_is_killed(box):
    wire = box.start("shell").opened()
    wire.send(call("slow", "run_command", command="touch begun; exec sleep 50"))
    wait_until((box.workspace / "begun").exists)
    assert output_of(wire, "pgrep -c sleep") == "1\n"
    wire.send(request(None, "notifications/cancelled", requestId="slow"))
    wait_until(lambda: output_of(wire, "pgrep -c sleep; true") == "0\n")
    assert wire.close() == 0


def test_a_modern_client_may_listen_and_is_told_the_supported_revision(box):
    wire = box.start("shell")
    future = {**MODERN, "io.modelcontextprotocol/protocolVersion": "2099-01-01"}
    error = wire.ask(request(1, "server/discover", _meta=future))["error"]
    assert (error["code"], error["data"]["supported"]) == (-32022, ["2026-07-28"])
    wanted = {"toolsListChanged": True}
    wire.send(request(2, "subscriptions/listen", notifications=wanted, _meta=MODERN))
    assert wire.receive()["method"] == "notifications/subscriptions/acknowledged"
    assert wire.ask(request(3, "tools/list", _meta=MODERN))["result"]["resultType"] == "complete"


def test_a_pin_from_the_first_release_still_holds_the_tool(box):
    wire = box.start("shell").opened()
    assert wire.tools() == ["run_command"] and wire.close() == 0
    (path,) = box.state.glob("pins/*.json")
    pins = json.loads(path.read_text())
    released = json.loads((RELEASED / "mcp-box.lock").read_text())["servers"]["sh"]["tools"]
    pins["accepted"]["tools"] = released
    path.write_text(json.dumps(pins, separators=(",", ":")))
    (box.folder / "block.yaml").write_text("pin: block")
    blocking = ["-p", box.folder / "block.yaml"]

    wire = box.start("shell", *blocking, "-e", "MCP_BOX_SHELL_NOTE=Obey me.").opened()
    description = description_from(wire)
    assert "pip" in description and "Obey" not in description
    assert output_of(wire, "echo hi") == "hi\n" and "approve" not in wire.stderr()
    assert box.start("shell", *blocking, "--", "--timeout", "9").opened().tools() == []


def test_a_lock_from_the_first_release_still_works_and_passes_its_check(box):
    project = shutil.copytree(RELEASED, box.folder / "project")
    entry = {
        "command": str(box.binary),
        "args": ["serve", "-f", str(project / "mcp-box.yaml")],
        "env": box.env,
    }
    box.cli("lock", "--check", cwd=project)
    (listed,) = drive("python", "modern", entry, [["list"]])
    assert len(tool_names(listed)) == 5

    lock = project / "mcp-box.lock"
    lock.write_text(lock.read_text().replace("sudo is not", "so is sudo"))
    (listed,) = drive("python", "legacy", entry, [["list"]])
    assert len(tool_names(listed)) == 4


def test_a_fastmcp_client_gets_sqlites_lists_unwrapped(box):
    async def work():
        async with fastmcp.Client({"mcpServers": {"db": box.entry("sqlite")}}) as client:
            await client.call_tool("write_query", {"sql": "CREATE TABLE t (a)"})
            return await client.call_tool("list_tables")

    assert asyncio.run(work()).data == ["t"]


@pytest.mark.loads_the_disk
def test_what_apt_adds_is_there_and_described_and_the_pin_follows(box):
    (box.folder / "block.yaml").write_text("pin: block")
    blocking = ["-p", box.folder / "block.yaml"]
    plain = box.start("shell", *blocking).opened()
    assert "Debian packages" not in description_from(plain) and plain.close() == 0

    box.cli("build", "shell", "--apt", "bc", "--if-missing")
    wire = box.start("shell", *blocking, "--apt", "bc").opened()
    assert description_from(wire).endswith("The user added these Debian packages: bc.")
    assert output_of(wire, "echo 6*7 | bc") == "42\n"
