"""Real servers' time to first reply: by plain `npx -y` or `uvx`, boxed, and lazy."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from statistics import median

from rig import BINARY, INITIALIZE, first_reply_seconds, rounds, scratch, table

SERVERS = [
    "npx://@modelcontextprotocol/server-memory",
    "npx://@modelcontextprotocol/server-everything",
    "uvx://mcp-server-git",
]


def find_uvx() -> str:
    """Returns the user's uvx, or else one that is installed for this run."""
    if found := shutil.which("uvx"):
        return found
    folder = scratch() / "uv"
    subprocess.check_output([sys.executable, "-m", "pip", "install", "-qUt", folder, "uv"])
    return str(folder / "bin/uvx")


def plain(runner: str, package: str, version: str) -> list[str]:
    """Fetches a package without running it, and returns the command that runs it with no box.

    The server is someone else's code, so it gets a HOME of its own, none of our variables and no
    network. That also spares the runner its question to the registry, which favours the runner.
    """
    home = scratch() / f"home-{Path(package).name}"
    home.mkdir()
    own = {"HOME": str(home), "npm_config_cache": f"{home}/npm", "UV_CACHE_DIR": f"{home}/uv"}
    exact = f"{package}@{version}"
    if runner == "npx":
        fetch = ["npx", "-y", "--ignore-scripts", "--package", exact, "--call", "true"]
        start = ["npx", "-y", "--offline", exact]
    else:
        uvx = [find_uvx(), "--no-config", "--no-build"]
        fetch = [*uvx, "--from", exact, "python", "-c", ""]
        start = [*uvx, "--offline", exact]
    subprocess.run(fetch, cwd=home, env=os.environ | own, stdout=sys.stderr, check=True)
    # A runner's cache is kept by registry, so the variables that choose one must stay.
    kept = {
        key: value
        for key, value in os.environ.items()
        if key in ("PATH", "npm_config_registry", "NPM_CONFIG_REGISTRY", "UV_DEFAULT_INDEX")
    }
    variables = [f"{key}={value}" for key, value in (kept | own).items()]
    return ["unshare", "--net", "--map-root-user", "env", "-i", "-C", str(home), *variables, *start]


def launches(name: str) -> list[dict[str, str]]:
    """Returns the `launch` records of the newest run with this name."""
    lines = subprocess.check_output([BINARY, "logs", name, "--json", "--event", "launch"])
    return [json.loads(line) for line in lines.splitlines()]


def row(server: str) -> list[str]:
    runner, package = server.split("://")
    subprocess.run([BINARY, "build", server, "--if-missing"], stdout=sys.stderr, check=True)
    boxed = [BINARY, "run", server, "--name", "boxed"]
    lazy = [BINARY, "run", server, "--name", "lazy", "--lazy"]
    for command in (boxed, lazy):
        first_reply_seconds(command, INITIALIZE)
    version = launches("boxed")[0]["package_version"]
    unboxed = plain(runner, package, version)
    first_reply_seconds(unboxed, INITIALIZE)
    taken = []
    for _ in rounds(15):
        taken.append([first_reply_seconds(each, INITIALIZE) for each in (unboxed, boxed, lazy)])
        assert not launches("lazy"), "the lazy start made a container"
    times = (f"{median(each) * 1e3:,.0f} ms" for each in zip(*taken, strict=True))
    return [f"`{server}` {version}", *times]


def run() -> str:
    heading = ["server", "plain `npx -y` or `uvx`", "boxed", "boxed, `--lazy`"]
    return table(heading, [row(server) for server in SERVERS])
