"""`serve`: a start from memory, many live servers, and a call through the router."""

import json
import os
import subprocess
import time
from pathlib import Path
from statistics import median

from rig import (
    BINARY,
    IMAGE,
    INITIALIZE,
    Row,
    Server,
    boxed,
    first_reply_seconds,
    memory_mib,
    plain_docker,
    print_table,
    running,
)


def serving(count: int) -> list[str]:
    """Each server has an image name of its own, as in a real project."""
    servers = {}
    for number in range(count):
        subprocess.run(["docker", "tag", IMAGE, f"{IMAGE}:{number}"], check=True)
        servers[f"s{number}"] = {"server": f"docker://{IMAGE}:{number}", "deny-tool": "delete_*"}
    path = Path(os.environ["MCP_BOX_HOME"]).parent / f"project-{count}.yaml"
    path.write_text(json.dumps({"servers": servers}))
    return [BINARY, "serve", "-f", str(path), "--wait", "1m"]


def list_all(server: Server, count: int) -> None:
    server.ask(INITIALIZE)
    server.tell(b'{"jsonrpc":"2.0","method":"notifications/initialized"}')
    listed = server.ask(b'{"jsonrpc":"2.0","id":1,"method":"tools/list"}')
    assert len(json.loads(listed)["result"]["tools"]) == count, listed


def containers() -> int:
    return len(subprocess.check_output(["docker", "ps", "-aqf", "name=mcp-box-s[0-9]"]).split())


def seconds_to_list(command: list[str], count: int, expected_containers: int) -> float:
    started = time.perf_counter()
    with running(command) as server:
        list_all(server, count)
        seconds = time.perf_counter() - started
        assert containers() == expected_containers
    return seconds


def start_row() -> Row:
    ten, plain = serving(10), plain_docker()
    seconds_to_list(ten, 10, 10)
    pairs = [
        (seconds_to_list(ten, 10, 0), first_reply_seconds(plain, INITIALIZE)) for _ in range(20)
    ]
    ours, dockers = (median(each) * 1e3 for each in zip(*pairs, strict=True))
    result = f"{ours:.0f} ms, {ours / dockers:.2f}x the {dockers:.0f} ms of one `docker run -i`"
    return Row(
        ["10 lazy servers seen before, launch to all tools", result, "at most 0.2x"],
        ours / dockers <= 0.2,
    )


def memory_row() -> Row:
    with running(serving(20)) as server:
        list_all(server, 20)
        for number in range(20):
            server.calls(1000, 64, tool=f"s{number}__echo")
        assert containers() == 20
        mib = memory_mib(server.pid)
    return Row(
        ["20 live servers, mcp-box's own memory", f"{mib:.1f} MiB", "at most 32 MiB"], mib <= 32
    )


def call_row() -> Row:
    with running(serving(10)) as served, running(boxed()) as alone:
        list_all(served, 10)
        rounds = [(served.calls(1000, tool="s0__echo")[1], alone.calls(1000)[1]) for _ in range(61)]
    through, direct = (
        median(s for each in side for s in each) * 1e6 for side in zip(*rounds[1:], strict=True)
    )
    result = f"{through:.1f} µs, {through / direct:.2f}x the {direct:.1f} µs of `run`"
    return Row(["small call, p50", result, "at most 1.25x"], through / direct <= 1.25)


def run() -> None:
    print_table(["measure", "result", "target"], [start_row(), memory_row(), call_row()])
