"""Real servers' time to first reply and to install: by plain `npx -y` or `uvx`, and boxed."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path
from statistics import median

from rig import BINARY, INITIALIZE, first_reply_seconds, rounds, scratch, table

SERVERS = [
    "npx://@modelcontextprotocol/server-memory",
    "npx://@modelcontextprotocol/server-everything",
    "uvx://mcp-server-git",
]


@cache
def find_uvx() -> str:
    """Returns the user's uvx, or else one that is installed for this run."""
    if found := shutil.which("uvx"):
        return found
    folder = scratch() / "uv"
    subprocess.check_output([sys.executable, "-m", "pip", "install", "-qUt", folder, "uv"])
    return str(folder / "bin/uvx")


def seconds_to_run(command: list[str], folder: Path, variables: dict[str, str]) -> float:
    started = time.perf_counter()
    subprocess.run(command, cwd=folder, env=os.environ | variables, capture_output=True, check=True)
    return time.perf_counter() - started


def plain(runner: str, package: str, version: str) -> tuple[list[str], float]:
    """Fetches a package into an empty cache, without running it. Returns the command that runs it
    with no box, and the seconds that a first start would have taken up to the server's reply.

    The server is someone else's code, so it gets a HOME of its own, none of our variables and no
    network. That also spares the runner its question to the registry, which favours the runner.
    """
    home = Path(tempfile.mkdtemp(dir=scratch()))
    own = {"HOME": str(home), "npm_config_cache": f"{home}/npm", "UV_CACHE_DIR": f"{home}/uv"}
    exact = f"{package}@{version}"
    if runner == "npx":
        fetch = ["npx", "-y", "--ignore-scripts", "--package", exact, "--call", "true"]
        start = ["npx", "-y", "--offline", exact]
    else:
        uvx = [find_uvx(), "--no-config", "--no-build"]
        fetch = [*uvx, "--from", exact, "python", "-c", ""]
        start = [*uvx, "--offline", exact]
    # The second run takes only the runner's own start, which the launch below pays again.
    fetching = seconds_to_run(fetch, home, own) - seconds_to_run(fetch, home, own)
    # A runner's cache is kept by registry, so the variables that choose one must stay.
    kept = {
        key: value
        for key, value in os.environ.items()
        if key in ("PATH", "npm_config_registry", "NPM_CONFIG_REGISTRY", "UV_DEFAULT_INDEX")
    }
    variables = [f"{key}={value}" for key, value in (kept | own).items()]
    isolated = ["unshare", "--net", "--map-root-user", "env", "-i", "-C", str(home), *variables]
    return isolated + start, fetching + first_reply_seconds(isolated + start, INITIALIZE)


def first_build_seconds(server: str) -> float:
    """Builds the server's own layer anew. The runtime's layers are there, and no package cache is."""
    return seconds_to_run([BINARY, "build", server], scratch(), {})


def launches(name: str) -> list[dict[str, str]]:
    """Returns the `launch` records of the newest run with this name."""
    lines = subprocess.check_output([BINARY, "logs", name, "--json", "--event", "launch"])
    return [json.loads(line) for line in lines.splitlines()]


def row(server: str) -> list[str]:
    runner, package = server.split("://")
    subprocess.run([BINARY, "build", server, "--if-missing"], stdout=sys.stderr, check=True)
    boxed = [BINARY, "run", server, "--name", "boxed"]
    lazy = [BINARY, "run", server, "--name", "lazy", "--lazy"]
    first_reply_seconds(boxed, INITIALIZE)
    version = launches("boxed")[0]["package_version"]
    installs = []
    for _ in rounds(5):
        unboxed, cold = plain(runner, package, version)
        installs.append([cold, first_build_seconds(server)])
    # Each build gave the image a new id, so only now can the lazy start's cache be filled.
    first_reply_seconds(lazy, INITIALIZE)
    taken = []
    for _ in rounds(15):
        taken.append([first_reply_seconds(each, INITIALIZE) for each in (unboxed, boxed, lazy)])
        assert not launches("lazy"), "the lazy start made a container"
    times = (f"{median(each) * 1e3:,.0f} ms" for each in zip(*taken, strict=True))
    firsts = (f"{median(each):.1f} s" for each in zip(*installs, strict=True))
    return [f"`{server}` {version}", *times, *firsts]


def run() -> str:
    heading = ["server", "plain `npx -y` or `uvx`", "boxed", "boxed, `--lazy`"]
    heading += ["plain, with an empty cache", "first build"]
    return table(heading, [row(server) for server in SERVERS])
