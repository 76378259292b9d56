"""`serve`: a start from memory, many live servers, and a call through the router."""

import json
import subprocess
import time
from statistics import median

from rig import (
    BINARY,
    IMAGE,
    INITIALIZE,
    Server,
    boxed,
    first_reply_seconds,
    memory_mib,
    plain_docker,
    rounds,
    running,
    scratch,
    table,
)


def serving(count: int) -> list[str]:
    """Each server has an image name of its own, as in a real project."""
    servers = {}
    for number in range(count):
        subprocess.run(["docker", "tag", IMAGE, f"{IMAGE}:{number}"], check=True)
        servers[f"s{number}"] = {"server": f"docker://{IMAGE}:{number}", "deny-tool": "delete_*"}
    path = scratch() / f"project-{count}.yaml"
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


def start_row() -> list[str]:
    ten, plain = serving(10), plain_docker()
    seconds_to_list(ten, 10, 10)
    pairs = [
        (seconds_to_list(ten, 10, 0), first_reply_seconds(plain, INITIALIZE)) for _ in rounds(20)
    ]
    ours, dockers = (median(each) * 1e3 for each in zip(*pairs, strict=True))
    result = f"{ours:.0f} ms, {ours / dockers:.2f}x the {dockers:.0f} ms of one `docker run -i`"
    return ["10 lazy servers seen before, launch to all tools", result]


def memory_row() -> list[str]:
    with running(serving(20)) as server:
        list_all(server, 20)
        for number in range(20):
            server.calls(1000, 64, tool=f"s{number}__echo")
        assert containers() == 20
        mib = memory_mib(server.pid)
    return ["20 live servers, mcp-box's own memory", f"{mib:.1f} MiB"]


def call_row() -> list[str]:
    with running(serving(10)) as served, running(boxed()) as alone:
        list_all(served, 10)
        taken = [(served.calls(1000, tool="s0__echo")[1], alone.calls(1000)[1]) for _ in rounds(61)]
    through, direct = (
        median(s for each in side for s in each) * 1e6 for side in zip(*taken[1:], strict=True)
    )
    result = f"{through:.1f} µs, {through / direct:.2f}x the {direct:.1f} µs of `run`"
    return ["small call, p50", result]


def run() -> str:
    return table(["measure", "result"], [start_row(), memory_row(), call_row()])
