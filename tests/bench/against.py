"""Our binary against another build of mcp-box, taking turns in one run."""

import os
import subprocess
import time
from collections.abc import Callable
from contextlib import ExitStack
from statistics import median

from rig import (
    BINARY,
    INITIALIZE,
    MIB,
    Server,
    boxed,
    first_reply_seconds,
    memory_mib,
    rounds,
    running,
    scratch,
    table,
)

SIDES = ("ours", "theirs")


def label(side: str) -> str:
    return f"bench-{side}-{os.getpid()}"


def command(side: str, binary: str) -> list[str]:
    """Each side has a state folder of its own, since two versions may keep different files."""
    state = f"MCP_BOX_HOME={scratch() / side}"
    return ["env", state, *boxed("--name", label(side), binary=binary)]


def hold_to_core(side: str, server: Server, core: int) -> None:
    """Moves mcp-box and the processes in its container to one core."""
    container = subprocess.check_output(["docker", "ps", "-qf", f"name={label(side)}-"], text=True)
    inside = subprocess.check_output(["docker", "top", container.strip(), "-o", "pid"], text=True)
    for pid in (str(server.pid), *inside.split()[1:]):
        subprocess.check_output(["taskset", "--all-tasks", "--pid", "--cpu-list", str(core), pid])


def medians(count: int, sample: Callable[[str], list[float]]) -> list[float]:
    """Returns each side's median, after one round to warm up. The sides go first in turn."""
    taken: dict[str, list[float]] = {side: [] for side in SIDES}
    for side in SIDES:
        sample(side)
    for number in rounds(count):
        for side in reversed(SIDES) if number % 2 else SIDES:
            taken[side] += sample(side)
    return [median(taken[side]) for side in SIDES]


def run(other: str) -> str:
    commands = {"ours": command("ours", BINARY), "theirs": command("theirs", other)}
    starts = medians(40, lambda side: [first_reply_seconds(commands[side], INITIALIZE)])
    with ExitStack() as stack:
        servers = {side: stack.enter_context(running(commands[side])) for side in SIDES}
        for server in servers.values():
            server.calls(1000, 64)
        time.sleep(2)
        idle = [memory_mib(servers[side].pid) for side in SIDES]
        # A call's time varies fivefold with the cores that its three processes land on.
        cores = os.sched_getaffinity(0)
        for side, server in servers.items():
            hold_to_core(side, server, max(cores))
        os.sched_setaffinity(0, {max(cores)})  # The client inherits this.
        stack.callback(os.sched_setaffinity, 0, cores)
        small = medians(100, lambda side: servers[side].calls(1000)[1])
        many = medians(30, lambda side: [servers[side].calls(30_000, 64)[0] / 30_000])
        large = medians(40, lambda side: servers[side].calls(30, size=MIB)[1])
    measures = [
        ("small call, p50", "{:,.1f} µs", 1e6, small),
        ("time for each call, 64 open", "{:,.2f} µs", 1e6, many),
        ("1 MiB result, p50", "{:,.0f} µs", 1e6, large),
        ("launch to first reply, p50", "{:,.0f} ms", 1e3, starts),
        ("idle memory", "{:.1f} MiB", 1, idle),
    ]
    rows = [
        [title, form.format(ours * scale), form.format(theirs * scale), f"{ours / theirs:.2f}x"]
        for title, form, scale, (ours, theirs) in measures
    ]
    return table(["measure", *SIDES, "ours/theirs"], rows)
