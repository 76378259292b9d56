"""Memory, idle CPU, and how time grows with a message's size."""

import time
from statistics import median

from rig import MIB, Row, boxed, children, cpu_nanoseconds, memory_mib, print_table, running

LARGE = 60


def large_call(arguments: bytes) -> bytes:
    return (
        b'{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"echo","arguments":%b}}'
        % arguments
    )


def peak_row(title: str, target: int, line: bytes) -> Row:
    with running(boxed()) as server:
        server.calls(100)
        idle = memory_mib(server.pid)
        size = max(max(len(line), len(server.ask(line))) for _ in range(2)) / MIB
        times = (memory_mib(server.pid, "VmHWM") - idle) / size
    return Row(
        [f"peak above idle, {title}", f"{times:.1f}x its size", f"at most {target}x"],
        times <= target,
    )


def run() -> None:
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
            Row(["mcp-box, idle", f"{idle:.1f} MiB", "at most 10 MiB"], idle <= 10),
            Row(["after a million calls", f"{after:.1f} MiB", "flat"], after - idle < 0.5),
            *(
                Row(
                    [
                        title,
                        f"{memory_mib(pid):.1f} MiB, {memory_mib(pid, 'RssAnon'):.1f} of it not shared",
                        "",
                    ]
                )
                for title, pid in [("the guardian", guardian), ("Docker's CLI", cli)]
            ),
            Row(
                ["CPU of mcp-box and guardian in 5 idle seconds", f"{busy / 1000:.0f} µs", "none"],
                busy == 0,
            ),
        ]
        sizes = (1, 4, 15, 30, LARGE)
        per_mib = [median(server.calls(7, size=size * MIB)[1]) * 1e3 / size for size in sizes]
    size = LARGE * MIB
    rows += [
        peak_row("60 MiB text result", 3, large_call(b'{"size":%d}' % size)),
        peak_row("60 MiB text argument", 3, large_call(b'{"text":"%b"}' % (b"x" * size))),
        peak_row(
            "60 MiB of one-digit numbers", 6, large_call(b'{"n":[%b0]}' % (b"0," * (size // 2)))
        ),
        peak_row(
            "60 MiB of short keys",
            6,
            large_call(b'{%b"":0}' % b"".join(b'"%x":0,' % n for n in range(size // 11))),
        ),
        Row(
            [
                f"ms a MiB, for results of {', '.join(map(str, sizes))} MiB",
                ", ".join(f"{ms:.2f}" for ms in per_mib),
                "linear",
            ]
        ),
    ]
    print_table(["measure", "result", "target"], rows)
