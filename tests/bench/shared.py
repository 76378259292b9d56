"""The shared transport, against the engine's plain stream in the same run."""

import subprocess
import time
from statistics import median

from rig import (
    BINARY,
    BUILD,
    IMAGE,
    INITIALIZE,
    all_calls,
    boxed,
    first_reply_seconds,
    interleaved,
    percentile,
    plain_docker,
    rounds,
    running,
    table,
)

BULK = 10**9
SHARED = ("--transport", "shared")


def plain_rate() -> float:
    """Returns the bytes a second that `docker run -i` carries into a container."""
    words = plain_docker()
    words[words.index(IMAGE) :] = ["--entrypoint", "/stream", IMAGE, "sink"]
    with subprocess.Popen(["head", "-c", str(BULK), "/dev/zero"], stdout=subprocess.PIPE) as zeros:
        return BULK / int(subprocess.check_output(words, stdin=zeros.stdout)) * 1e9


def gate_rate(gate: list[str], port: str) -> float:
    command = [BINARY, "run", f"docker://{IMAGE}", *gate, "--exec"]
    command += ["--", "/stream", "source", port, "1", str(BULK)]
    return BULK / int(subprocess.check_output(command, stderr=subprocess.DEVNULL)) * 1e9


def calls_during_download(gate: list[str], port: str) -> list[float]:
    with running(boxed(*gate, "--", "/stream", "source", port, "1", str(10**13))) as server:
        server.ask(INITIALIZE)
        time.sleep(0.5)
        return [seconds for _ in rounds(5) for seconds in server.calls(1000)[1]]


def run() -> str:
    paths = {"docker": plain_docker(), "shared": boxed(*SHARED)}
    small = interleaved(paths, 40, 1000)
    p50 = {name: median(all_calls(small[name])) * 1e6 for name in paths}
    launches = [
        {name: first_reply_seconds(paths[name], INITIALIZE) for name in paths} for _ in rounds(15)
    ]
    start = {name: median(each[name] for each in launches) * 1e3 for name in paths}
    with subprocess.Popen(
        [BUILD / "bench-stream", "serve"], stdout=subprocess.PIPE, text=True
    ) as server:
        assert server.stdout
        port = server.stdout.readline().strip()
        gate = [*SHARED, "--add-host", "source:127.0.0.1", "--allow-host", f"source:{port}"]
        try:
            rates = [(plain_rate(), gate_rate(gate, port)) for _ in rounds(5)]
            busy = percentile(calls_during_download(gate, port), 99)
        finally:
            server.terminate()
    docker_rate, shared_rate = (median(each) / 1e6 for each in zip(*rates, strict=True))

    def row(title: str, unit: str, docker: float, shared: float) -> list[str]:
        return [title, f"{docker:,.0f} {unit}", f"{shared:,.0f} {unit}", f"{shared / docker:.2f}x"]

    rows = [
        row("small call, p50", "µs", p50["docker"], p50["shared"]),
        row("launch to first reply, p50", "ms", start["docker"], start["shared"]),
        row("1 GB into the box", "MB/s", docker_rate, shared_rate),
        ["small call during a download, p99", "", f"{busy * 1e3:.1f} ms", ""],
    ]
    return table(["measure", "docker run -i", "mcp-box, shared", "ratio"], rows)
