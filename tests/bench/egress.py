"""The gate, against the same transfer made directly on the host's loopback."""

import subprocess
from statistics import median

from rig import BINARY, BUILD, IMAGE, rounds, table

BULK = 2 * 10**9


def seconds(command: list[str], connections: int, size: int) -> list[float]:
    printed = subprocess.check_output(
        [*command, str(connections), str(size)], stderr=subprocess.DEVNULL
    )
    return [int(word) / 1e9 for word in printed.split()]


def run() -> str:
    program = str(BUILD / "bench-stream")
    with subprocess.Popen([program, "serve"], stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout
        port = server.stdout.readline().strip()
        gate = ["--add-host", "source:127.0.0.1", "--allow-host", f"source:{port}"]
        boxed = [
            BINARY,
            "run",
            f"docker://{IMAGE}",
            *gate,
            "--exec",
            "--",
            "/stream",
            "source",
            port,
        ]
        paths = ([program, "127.0.0.1", port], boxed)
        taken = [
            [(seconds(path, 1, BULK)[0], median(seconds(path, 500, 1))) for path in paths]
            for _ in rounds(5)
        ]
        server.terminate()
    direct_rate, gate_rate = (BULK / 1e6 / median(each[at][0] for each in taken) for at in (0, 1))
    direct_ms, gate_ms = (1e3 * median(each[at][1] for each in taken) for at in (0, 1))
    rows = [
        ["a 2 GB download", f"{direct_rate:,.0f} MB/s", f"{gate_rate:,.0f} MB/s"],
        ["connect, ask, read a byte, close", f"{direct_ms:.2f} ms", f"{gate_ms:.2f} ms"],
    ]
    return table(["measure", "direct", "through the gate"], rows)
