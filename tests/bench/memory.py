"""Memory, idle CPU, and how time grows with a message's size."""

import time
from statistics import median

from rig import MIB, boxed, children, cpu_nanoseconds, memory_mib, running, table

LARGE = 60


def large_call(arguments: bytes) -> bytes:
    return (
        b'{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"echo","arguments":%b}}'
        % arguments
    )


def peak_row(title: str, line: bytes) -> list[str]:
    with running(boxed()) as server:
        server.calls(100)
        idle = memory_mib(server.pid)
        size = max(max(len(line), len(server.ask(line))) for _ in range(2)) / MIB
        times = (memory_mib(server.pid, "VmHWM") - idle) / size
    return [f"peak above idle, {title}", f"{times:.1f}x its size"]


def shared_row(title: str, pid: int) -> list[str]:
    return [title, f"{memory_mib(pid):.1f} MiB, {memory_mib(pid, 'RssAnon'):.1f} of it not shared"]


def run() -> str:
    with running(boxed()) as server:
        server.calls(1000, 64)
        time.sleep(2)
        (guardian,) = children(server.pid)
        (cli,) = children(guardian)
        before = cpu_nanoseconds(server.pid) + cpu_nanoseconds(guardian)
        time.sleep(5)
        busy = cpu_nanoseconds(server.pid) + cpu_nanoseconds(guardian) - before
        idle = memory_mib(server.pid)
        server.calls(1_000_000, 64)
        after = memory_mib(server.pid)
        rows = [
            ["mcp-box, idle", f"{idle:.1f} MiB"],
            ["after a million calls", f"{after:.1f} MiB"],
            shared_row("the guardian", guardian),
            shared_row("Docker's CLI", cli),
            ["CPU of mcp-box and guardian in 5 idle seconds", f"{busy / 1000:.0f} µs"],
        ]
        sizes = (1, 4, 15, 30, LARGE)
        per_mib = [median(server.calls(7, size=size * MIB)[1]) * 1e3 / size for size in sizes]
    size = LARGE * MIB
    keys = b"".join(b'"%x":0,' % n for n in range(size // 11))
    rows += [
        peak_row("60 MiB text result", large_call(b'{"size":%d}' % size)),
        peak_row("60 MiB text argument", large_call(b'{"text":"%b"}' % (b"x" * size))),
        peak_row("60 MiB of one-digit numbers", large_call(b'{"n":[%b0]}' % (b"0," * (size // 2)))),
        peak_row("60 MiB of short keys", large_call(b'{%b"":0}' % keys)),
        [
            f"ms a MiB, for results of {', '.join(map(str, sizes))} MiB",
            ", ".join(f"{ms:.2f}" for ms in per_mib),
        ],
    ]
    return table(["measure", "result"], rows)
