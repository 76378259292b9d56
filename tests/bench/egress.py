"""The gate, against the same transfer made directly on the host's loopback."""

import json
import subprocess
from statistics import median

from rig import BINARY, BUILD, IMAGE, rounds, scratch, table

BULK = 2 * 10**9


def seconds(command: list[str], connections: int, size: int) -> list[float]:
    printed = subprocess.check_output(
        [*command, str(connections), str(size)], stderr=subprocess.DEVNULL
    )
    return [int(word) / 1e9 for word in printed.split()]


def engine_that_hides_connections() -> str:
    """Returns a Docker whose containers can't install a filter, so the init listens on fixed ports."""
    rule = {"names": ["seccomp"], "action": "SCMP_ACT_ERRNO"}
    profile, engine = scratch() / "profile.json", scratch() / "docker"
    profile.write_text(json.dumps({"defaultAction": "SCMP_ACT_ALLOW", "syscalls": [rule]}))
    with_profile = f'shift; set -- run --security-opt "seccomp={profile}" "$@"'
    engine.write_text(f'#!/bin/sh\n[ "$1" != run ] || {{ {with_profile}; }}\nexec docker "$@"\n')
    engine.chmod(0o755)
    return str(engine)


def run() -> str:
    program = str(BUILD / "bench-stream")
    with subprocess.Popen([program, "serve"], stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout
        port = server.stdout.readline().strip()
        gate = ["--add-host", "source:127.0.0.1", "--allow-host", f"source:{port}"]
        boxed = [BINARY, "run", f"docker://{IMAGE}", *gate, "--exec"]
        client = ["--", "/stream", "source", port]
        paths = {
            "direct": [program, "127.0.0.1", port],
            "through the gate": [*boxed, *client],
            "the same, unwatched": [*boxed, "--engine", engine_that_hides_connections(), *client],
        }
        bulk: dict[str, list[float]] = {name: [] for name in paths}
        small: dict[str, list[float]] = {name: [] for name in paths}
        for _ in rounds(5):
            for name, command in paths.items():
                bulk[name] += seconds(command, 1, BULK)
                small[name].append(median(seconds(command, 500, 1)))
        server.terminate()
    rows = [
        ["a 2 GB download", *(f"{BULK / 1e6 / median(bulk[name]):,.0f} MB/s" for name in paths)],
        [
            "connect, ask, read a byte, close",
            *(f"{1e3 * median(small[name]):.2f} ms" for name in paths),
        ],
    ]
    return table(["measure", *paths], rows)
