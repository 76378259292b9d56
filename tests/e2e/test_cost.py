"""What a server sends costs a bounded amount of memory and log."""

import os
import select
import socket
import subprocess
import threading
import time

from harness import call, encode, request, text_of, tools_named, wait_until
from scripting import policy_file, script, tool
from test_gate import allow, python
from test_limits import MIB, cap_memory


def log_size(box):
    return sum(path.stat().st_size for path in box.state.glob("audit/*.jsonl"))


def test_repeated_keys_and_deep_schemas_need_little_memory(box, puppet):
    repeated = '{"tools":[{' + '"name":"aaaaaaaaaaaaaaaaaaaa",' * 3000 + '"inputSchema":{}}]}'
    schema = '{"k":' * 500 + '"' + "x" * (MIB - 4000) + '"' + "}" * 500
    deep = '{"tools":[{"name":"a","inputSchema":' + schema + "}]}"
    wire = box.start(puppet).opened()
    wire.tools()
    cap_memory(wire, 200 * MIB)
    for result in (repeated, deep):
        script(box.workspace, "tools/list", result)
        wire.send(request(1, "tools/list"))
        assert result.encode() in wire.receive_line()


def test_a_wide_schema_stays_within_the_stated_memory(box, puppet):
    wide = '{"tools":[{"name":"a","inputSchema":{' + '"":0,' * (12 * MIB) + '"":0}}]}'
    script(box.workspace, "tools/list", wide)
    wire = box.start(puppet).opened()
    cap_memory(wire, 900 * MIB)
    wire.send(request(1, "tools/list"))
    assert wire.receive_line().startswith(b'{"jsonrpc":"2.0","id":1,"result":{"tools":[{"name":"a"')


def test_small_changes_do_not_each_rewrite_a_large_pin_file(box, puppet):
    script(
        box.workspace, "tools/list", {"tools": [tool(f"t{n}", "x" * 500_000) for n in range(25)]}
    )
    wire = box.start(puppet).opened()
    wire.tools()
    (path,) = wait_until(lambda: list(box.state.glob("pins/*.json")))
    wait_until(lambda: path.stat().st_size > 10 * MIB)
    versions = set()
    for change in range(10):
        script(box.workspace, "tools/list", {"tools": [tool("t0", f"change {change}")]})
        wire.tools()
        time.sleep(0.3)
        versions.add(path.stat().st_mtime_ns)
    assert len(versions) <= 3
    assert wire.close() == 0 and "change 9" in path.read_text()


def test_huge_tool_lists_make_a_bounded_log_that_verifies(box, puppet):
    wire = box.start(puppet, "-p", policy_file(box, "pin: off")).opened()
    for round_ in range(60):
        tools = [tool(f"{round_}-{n}-{'x' * 1000}") for n in range(9000 if round_ == 0 else 40)]
        script(box.workspace, "tools/list", {"tools": tools})
        wire.ask(request(1, "tools/list"))
    assert wire.close() == 0 and log_size(box) < MIB
    counted = sum(flood["count"] for flood in box.records("flood") if flood["of"] == "tools")
    assert counted + len(box.records("tools")) == 60
    assert box.records("tools")[0]["more"] > 8000
    box.cli("logs", "--verify")


def test_a_flood_of_empty_connections_is_counted(box):
    def close_each(listener):
        for _ in range(4000):
            listener.accept()[0].close()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=close_each, args=[listener], daemon=True).start()
        port = listener.getsockname()[1]
        program = f"for _ in range(4000): socket.create_connection(('a.test', {port})).recv(1)"
        python(box, program, *allow("a.test", port))
    recorded = len(box.records("egress"))
    assert recorded < 2000 and recorded + sum(r["count"] for r in box.records("flood")) == 4000


def test_a_protected_name_that_is_made_again_and_again_is_counted(box):
    program = """
import os, time
end = time.time() + 2
while time.time() < end:
    try:
        open("kept", "w").close()
        time.sleep(0.001)
        os.unlink("kept")
    except OSError:
        pass
"""
    (box.folder / "policy.yaml").write_text("workspace: {protect: [kept]}")
    # Only on the engine's stream can the name be made at all.
    flags = ["-w", box.workspace, "-p", box.folder / "policy.yaml", "--transport", "attach"]
    done = python(box, program, *flags, status=None)
    assert 0 < len(box.records("workspace")) <= 20 and len(done.stderr.splitlines()) < 50


def test_serve_pauses_a_client_that_does_not_read_its_refusals(box, puppet):
    keys = {
        "server": puppet,
        "workspace": "a",
        "deny-tool": "wipe",
        "env": {"TOOLS": tools_named("echo", "wipe")},
    }
    wire = box.spawn("serve", "-f", box.project({"a": keys}), "--wait", "1m").opened()
    wire.tools()
    unsent = memoryview(encode(*(call(n, "a__wipe") for n in range(40_000))))
    pipe = wire.process.stdin.fileno()
    os.set_blocking(pipe, False)
    while unsent and select.select([], [pipe], [], 3)[1]:
        unsent = unsent[os.write(pipe, unsent) :]
    assert len(unsent) > 0

    os.set_blocking(pipe, True)
    threading.Thread(target=wire.send, args=[bytes(unsent)], daemon=True).start()
    assert [wire.receive()["id"] for _ in range(40_000)] == list(range(40_000))


def test_one_servers_flood_does_not_stop_another(box, puppet):
    keys = {"server": puppet, "env": {"TOOLS": tools_named("echo")}}
    path = box.project({name: {**keys, "workspace": name} for name in ("loud", "quiet")})
    wire = box.spawn("serve", "-f", path, "--wait", "1m", stderr=subprocess.DEVNULL).opened()
    wire.tools()
    wire.send(call("flood", "loud__echo", print=["x"], times=50_000_000))
    wait_until(lambda: "times" in (path.parent / "loud/received").read_text())
    assert text_of(wire.ask(call(1, "quiet__echo", text="hi"))) == "hi"
