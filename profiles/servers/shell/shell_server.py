"""An MCP server with one tool, which runs a shell command."""

import argparse
import asyncio
import contextlib
import ctypes
import json
import os
import signal
from dataclasses import asdict, dataclass
from pathlib import Path

from tool_server import Json, Tool, ToolServer

PR_SET_DUMPABLE = 4
KEPT_BYTES = 64 * 1024
# How long output may go on after the shell has ended; a background job can hold it open for ever.
LAST_OUTPUT_SECONDS = 0.2


@dataclass
class Outcome:
    stdout: str
    stderr: str
    exit_code: int
    timed_out: bool
    truncated: bool


class BoundedText:
    """Keeps the start and the end of a stream, where a command says what matters most."""

    def __init__(self) -> None:
        self._kept = bytearray()
        self.dropped = 0

    def add(self, data: bytes) -> None:
        self._kept += data
        excess = len(self._kept) - KEPT_BYTES
        if excess > 0:
            del self._kept[KEPT_BYTES // 2 : KEPT_BYTES // 2 + excess]
            self.dropped += excess

    def text(self) -> str:
        gap = f"\n[{self.dropped} bytes left out]\n".encode() if self.dropped else b""
        whole = self._kept[: KEPT_BYTES // 2] + gap + self._kept[KEPT_BYTES // 2 :]
        return whole.decode(errors="replace")


class Shell(asyncio.SubprocessProtocol):
    def __init__(self) -> None:
        self.streams = {1: BoundedText(), 2: BoundedText()}
        self.exited = asyncio.Event()
        self.output_ended = asyncio.Event()

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        self.streams[fd].add(data)

    def process_exited(self) -> None:
        self.exited.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self.output_ended.set()


async def happens_within(event: asyncio.Event, seconds: float) -> bool:
    with contextlib.suppress(TimeoutError):
        await asyncio.wait_for(event.wait(), seconds)
    return event.is_set()


async def run(command: str, seconds: float) -> Outcome:
    process, shell = await asyncio.get_running_loop().subprocess_exec(
        Shell, "bash", "-c", command, stdin=asyncio.subprocess.DEVNULL, start_new_session=True
    )
    try:
        finished = await happens_within(shell.exited, seconds)
    finally:
        # Also when the call is cancelled.
        if not shell.exited.is_set():
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.get_pid(), signal.SIGKILL)
    await shell.exited.wait()
    await happens_within(shell.output_ended, LAST_OUTPUT_SECONDS)
    status = process.get_returncode() or 0
    return Outcome(
        stdout=shell.streams[1].text(),
        stderr=shell.streams[2].text(),
        exit_code=status if status >= 0 else 128 - status,
        timed_out=not finished,
        truncated=any(stream.dropped for stream in shell.streams.values()),
    )


async def run_command(command: str, timeout: float) -> Json:
    return asdict(await run(command, timeout))


def make_server(default_timeout: float) -> ToolServer:
    # Users' pins and locks hold this definition, so a change needs a step in profiles/shell.cpp.
    definition = json.loads(Path(__file__).with_name("tool.json").read_text())
    definition["description"] += os.environ.pop("MCP_BOX_SHELL_NOTE", "")
    definition["inputSchema"]["properties"]["timeout"]["default"] = default_timeout
    return ToolServer("shell", [Tool(definition, run_command)])


def hide_from_commands() -> None:
    """They have our uid, and could otherwise open the protocol's pipes through /proc."""
    if ctypes.CDLL(None, use_errno=True).prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) != 0:
        raise OSError(ctypes.get_errno(), "prctl")


def main() -> None:
    hide_from_commands()
    parser = argparse.ArgumentParser(prog="shell", description=__doc__)
    # Below the 60 s after which many clients give up on a call.
    parser.add_argument("--timeout", type=float, default=55, help="a command's default, in seconds")
    make_server(parser.parse_args().timeout).serve()


if __name__ == "__main__":
    main()
