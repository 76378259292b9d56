"""What --track adds to the official filesystem server's calls, by the size of the workspace."""

import json
import shutil
import subprocess
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from rig import BINARY, INITIALIZE, Server, memory_mib, rounds, running, scratch, table

FILES_IN_FOLDER = 20
SIZES = (2_000, 20_000, 200_000)


def make_workspace(count: int) -> Path:
    top = scratch() / f"files-{count}"
    for number in range(count):
        folder = top / f"p{number // 1000}/d{number // FILES_IN_FOLDER}"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{number}.txt").write_text(f"line of file {number}\n" * 50)
    subprocess.run(["sync"], check=True)
    return top


def seconds_of(server: Server, tool: str, **arguments: str) -> float:
    call = {"name": tool, "arguments": arguments}
    line = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call})
    started = time.perf_counter()
    reply = server.ask(line.encode())
    assert b'"result"' in reply and b"isError" not in reply, reply
    return time.perf_counter() - started


def write(server: Server) -> float:
    return seconds_of(server, "write_file", path="p0/d0/0.txt", content=str(time.time()))


def measure(top: Path) -> list[str]:
    def write_after_edit(server: Server) -> float:
        (top / "p1/d50/1000.txt").write_text(str(time.time()))
        return write(server)

    def read(server: Server) -> float:
        return seconds_of(server, "read_text_file", path="p0/d0/1.txt")

    command = [BINARY, "run", "filesystem", "-w", str(top)]
    with ExitStack() as stack:
        servers, firsts = [], []
        for flags in ([], ["--track"]):
            started = time.perf_counter()
            servers.append(stack.enter_context(running(command + flags)))
            servers[-1].ask(INITIALIZE)
            write(servers[-1])
            firsts.append(time.perf_counter() - started)

        def added_ms(action: Callable[[Server], float], count: int) -> float:
            taken = [[action(server) for server in servers] for _ in rounds(count)]
            plain, tracked = map(median, zip(*taken, strict=True))
            return float(tracked - plain) * 1e3

        return [
            f"{added_ms(write, 60):.1f} ms",
            f"{added_ms(write_after_edit, 60):.1f} ms",
            f"{added_ms(read, 2000):z.2f} ms",
            f"{firsts[1] - firsts[0]:z.1f} s",
            f"{memory_mib(servers[1].pid) - memory_mib(servers[0].pid):.0f} MiB",
        ]


def run() -> str:
    subprocess.check_output(
        [BINARY, "build", "filesystem", "--if-missing"], stderr=subprocess.STDOUT
    )
    columns = []
    for count in SIZES:
        top = make_workspace(count)
        columns.append(measure(top))
        shutil.rmtree(top)
    titles = [
        "a call that changes one file",
        "the same, after an edit of yours",
        "a call that only reads",
        "the very first launch, up to its first write",
        "mcp-box's memory",
    ]
    heading = ["what `--track` adds to", *(f"{count:,} files" for count in SIZES)]
    return table(heading, list(zip(titles, *columns, strict=True)))
