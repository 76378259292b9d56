"""Drives the built program as a client does."""

import contextlib
import functools
import hashlib
import json
import os
import select
import signal
import socket
import subprocess
import time
import uuid
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("MCP_BOX_BINARY", ROOT / "build/mcp-box"))
PATIENCE = 60
DOCKER_SOCKET = os.environ.get("DOCKER_HOST", "/var/run/docker.sock").removeprefix("unix://")

# scripts/setup puts here the programs that it doesn't install, and a link to the browser.
os.environ["PATH"] = f"{ROOT / 'build/tools'}:{os.environ['PATH']}"


def engine_says(engine, *args, **options):
    done = subprocess.run([engine, *map(str, args)], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


docker = functools.partial(engine_says, "docker")


def base_image():
    """The Debian 13 image that scripts/setup chose."""
    settings = yaml.safe_load((ROOT / "build/settings/mcp-box/config.yaml").read_text())
    return (settings["build"] or {}).get("base", "docker.io/library/debian:trixie-slim")


def ways(*names):
    """Runs a test once for each way to reach a container.

    "direct", "attach" and "podman" use a local engine. "tcp" is Docker over TCP, which gets the
    shared transport, and "podman-shared" is that transport on Podman.
    """
    return pytest.mark.parametrize("box", names, indirect=True)


every_way = ways("direct", "tcp", "attach", "podman", "podman-shared")
FLAGS = {
    "attach": ["--transport", "attach"],
    "podman": ["--engine", "podman"],
    "podman-shared": ["--engine", "podman", "--transport", "shared"],
}


def wait_until(condition, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still not so after {seconds} s"
        time.sleep(0.05)
    return value


def in_own_mounts(box, script):
    """Makes `box` run the script first, in a mount namespace that ends with it."""
    wrapper = box.folder / "wrapper"
    as_root = "" if os.getuid() == 0 else "--map-current-user --keep-caps"
    wrapper.write_text(f"#!/bin/sh\nexec unshare {as_root} --mount sh -ec '{script}' - \"$@\"\n")
    wrapper.chmod(0o755)
    box.binary = wrapper


def with_hosts(box, hosts):
    """mcp-box resolves names from this text alone."""
    (box.folder / "hosts").write_text(hosts)
    (box.folder / "nsswitch.conf").write_text("passwd: files\nhosts: files\n")
    mounts = "; ".join(
        f"mount --bind {box.folder / name} /etc/{name}" for name in ("hosts", "nsswitch.conf")
    )
    in_own_mounts(box, f'{mounts}; exec {BINARY} "$@"')


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextlib.contextmanager
def engine_on_tcp():
    """Offers the local engine on a loopback port. Yields its DOCKER_HOST and the relay's process."""
    port = free_port()
    ends = [f"TCP-LISTEN:{port},bind=127.0.0.1,fork,nodelay", f"UNIX-CONNECT:{DOCKER_SOCKET}"]
    with subprocess.Popen(["socat", "-t", "60", *ends], start_new_session=True) as relay:
        host = f"tcp://127.0.0.1:{port}"
        ask = ["docker", "-H", host, "version"]
        wait_until(lambda: subprocess.run(ask, capture_output=True).returncode == 0)
        yield host, relay
        os.killpg(relay.pid, signal.SIGTERM)


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def request(request_id, method, **params):
    message = {"jsonrpc": "2.0", "id": request_id, "method": method, "params": params}
    if request_id is None:
        del message["id"]
    return message


def call(request_id, tool, /, **arguments):
    return request(request_id, "tools/call", name=tool, arguments=arguments)


def tools_named(*names, description=""):
    """For the puppet's TOOLS, or its tools.json."""
    tool = {"description": description, "inputSchema": {"type": "object"}}
    return json.dumps([{"name": name, **tool} for name in names])


def encode(*messages):
    return b"".join(m if isinstance(m, bytes) else json.dumps(m).encode() + b"\n" for m in messages)


def text_of(reply):
    return reply["result"]["content"][0]["text"]


class Wire:
    """A running mcp-box and its pipes."""

    def __init__(self, process, stderr_path):
        self.process = process
        self._stderr_path = stderr_path
        self._unread = bytearray()

    def send(self, *messages):
        self.process.stdin.write(encode(*messages))
        self.process.stdin.flush()

    def receive_line(self):
        while b"\n" not in self._unread:
            assert select.select([self.process.stdout], [], [], PATIENCE)[0], self.stderr()
            chunk = os.read(self.process.stdout.fileno(), 2**20)
            assert chunk, f"stdout ended: {self.stderr()}"
            self._unread += chunk
        line, _, self._unread = self._unread.partition(b"\n")
        return bytes(line)

    def receive(self):
        return json.loads(self.receive_line())

    def ask(self, message):
        self.send(message)
        reply = self.receive()
        assert reply["id"] == message["id"], reply
        return reply

    def ask_past_notices(self, message):
        self.send(message)
        while "method" in (reply := self.receive()):
            pass
        return reply

    def tools(self):
        return [tool["name"] for tool in self.ask(request("list", "tools/list"))["result"]["tools"]]

    def ready(self):
        assert self.ask(request("ready", "ping"))["result"] == {}
        return self

    def opened(self, **capabilities):
        client = {"name": "test", "version": "1"}
        handshake = {
            "protocolVersion": "2025-11-25",
            "capabilities": capabilities,
            "clientInfo": client,
        }
        assert "result" in self.ask(request("open", "initialize", **handshake))
        self.send(request(None, "notifications/initialized"))
        return self

    def close(self):
        """Ends the input, and returns the status. No message may be left."""
        rest, _ = self.process.communicate(timeout=PATIENCE)
        assert bytes(self._unread) + rest == b""
        return self.process.returncode

    def stderr(self):
        return self._stderr_path.read_text()


class Box:
    """mcp-box with a state folder, a workspace and a sandbox name of its own."""

    def __init__(self, folder, way):
        self.way = way
        self.engine = functools.partial(engine_says, "podman" if "podman" in way else "docker")
        self.flags = FLAGS.get(way, [])
        self.transport = {"tcp": "shared", "podman": "direct"}.get(way, way.removeprefix("podman-"))
        self.folder = folder
        self.state = folder / "state"
        self.workspace = folder / "work"
        self.name = "t" + uuid.uuid4().hex[:10]
        self.binary = BINARY
        self.env = {
            **os.environ,
            "MCP_BOX_HOME": str(self.state),
            "XDG_CONFIG_HOME": str(ROOT / "build/settings"),
            "XDG_DATA_HOME": str(folder / "data"),
        }
        self.processes = []

    def argv(self, server, *args):
        return ["run", server, "--name", self.name, *self.flags, *map(str, args)]

    def cli(self, *args, status=0, **options):
        if "stdin" not in options:
            options.setdefault("input", "")
        options = {"env": self.env, "timeout": 280, "text": True, **options}
        done = subprocess.run([self.binary, *map(str, args)], capture_output=True, **options)
        assert status in (None, done.returncode), (done.returncode, done.stdout, done.stderr)
        return done

    def bash(self, script, *args, **options):
        return self.cli(*self.argv("shell", *args, "--", "bash", "-c", script), **options)

    def spawn(self, *args, **options):
        stderr_path = self.folder / f"stderr-{len(self.processes)}"
        with stderr_path.open("wb") as stderr:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": stderr}
            options = {"env": self.env, "start_new_session": True, **pipes, **options}
            self.processes.append(subprocess.Popen([self.binary, *map(str, args)], **options))
        return Wire(self.processes[-1], stderr_path)

    def start(self, server, *args, **options):
        return self.spawn(*self.argv(server, "-w", self.workspace, *args), **options)

    def entry(self, server, *args):
        printed = self.cli("config", server, "--name", self.name, *self.flags, *args).stdout
        return json.loads(printed)["mcpServers"][self.name]

    def project(self, servers, **more):
        """Writes a project file. Each server's sandboxes are named after this box and that server."""
        named = {name: {"name": f"{self.name}-{name}", **keys} for name, keys in servers.items()}
        path = self.folder / "project/mcp-box.yaml"
        path.parent.mkdir(exist_ok=True)
        path.write_text(yaml.safe_dump({**more, "servers": named}, sort_keys=False))
        return path

    def records_of(self, server, *events):
        return [r for r in self.records(*events) if r["sandbox"][:-9] == f"{self.name}-{server}"]

    def use_settings(self, text):
        """Goes after those that scripts/setup wrote, which end within `build:`."""
        (self.folder / "settings/mcp-box").mkdir(parents=True, exist_ok=True)
        ours = (ROOT / "build/settings/mcp-box/config.yaml").read_text()
        (self.folder / "settings/mcp-box/config.yaml").write_text(ours + text)
        self.env["XDG_CONFIG_HOME"] = str(self.folder / "settings")

    def received(self):
        path = self.workspace / "received"
        return path.read_bytes() if path.exists() else b""

    def records(self, *events):
        """Straight from the files, whose chains are checked on the way."""
        found = []
        for path in self.state.glob("audit/*.jsonl"):
            previous = "0" * 64
            for seq, line in enumerate(path.read_bytes().split(b"\n")[:-1]):
                record = json.loads(line.decode())
                assert (record["v"], record["seq"], record["prev"]) == (1, seq, previous)
                previous = hashlib.sha256(line).hexdigest()
                found.append(record)
        found.sort(key=lambda record: record["time"])
        return [record for record in found if not events or record["event"] in events]

    def containers(self):
        return self.engine(
            "ps", "--all", "--quiet", "--filter", f"name=mcp-box-{self.name}-"
        ).split()

    def volumes(self):
        names = self.engine("volume", "ls", "--quiet").split()
        filled = tuple(path.name for path in self.state.glob("engines/mcp-box-init-*"))
        return [name for name in names if name.startswith(filled)]

    def leftovers(self):
        files = [p for p in self.state.rglob("*") if not p.is_dir()]
        # Only a portable build has socket files, and its next run removes the dead ones.
        kept = ("audit", "builds", "engines", "data", "pins", "answers", "sockets", "history")
        return self.containers() + [
            p for p in files if p.relative_to(self.state).parts[0] not in kept
        ]

    def clean_up(self):
        for process in self.processes:
            process.kill()
            process.wait()
            for pipe in (process.stdout, process.stderr):
                if pipe:
                    pipe.close()
