"""What the benchmarks share: the echo image, running servers, and the compiled client."""

import os
import shlex
import shutil
import statistics
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

BUILD = Path(__file__).resolve().parents[2] / "build"
BINARY = os.path.abspath(os.environ.get("MCP_BOX_BINARY") or BUILD / "mcp-box")
IMAGE = "localhost/mcp-box-bench/echo"
MIB = 2**20
INITIALIZE = (
    b'{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25",'
    b'"capabilities":{},"clientInfo":{"name":"bench","version":"1"}}}'
)
quick = False  # Set by --quick.


def rounds(count: int) -> range:
    return range(2 if quick else count)


def scratch() -> Path:
    """Returns a folder that is removed when the benchmarks end."""
    return Path(os.environ["MCP_BOX_HOME"]).parent


def table(heading: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = (heading, ["---"] * len(heading), *rows)
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def percentile(samples: Sequence[float], rank: int) -> float:
    return statistics.quantiles(samples, n=100, method="inclusive")[rank - 1]


def build_image(folder: Path) -> None:
    shutil.copy(BUILD / "bench-echo-server", folder / "echo")
    shutil.copy(BUILD / "bench-stream", folder / "stream")
    (folder / "Dockerfile").write_text('FROM scratch\nCOPY echo stream /\nENTRYPOINT ["/echo"]\n')
    subprocess.check_output(
        ["docker", "build", "-q", "-t", IMAGE, folder], stderr=subprocess.STDOUT
    )


def boxed(*options: str, binary: str = BINARY) -> list[str]:
    return [binary, "run", f"docker://{IMAGE}", "--deny-tool", "delete_*", *options]


def plain_docker() -> list[str]:
    """Returns a `docker run -i` with mcp-box's hardening, but without its init and mounts."""
    words = shlex.split(
        subprocess.check_output(boxed("--transport", "attach", "--dry-run"), text=True)
    )
    for flag in ("--name", "--env-file", "--mount"):
        while flag in words:
            del words[words.index(flag) : words.index(flag) + 2]
    words.remove("--init")
    return words


class Server:
    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        assert process.stdin and process.stdout
        self.pid, self._input, self._output = process.pid, process.stdin, process.stdout

    def tell(self, line: bytes) -> None:
        self._input.write(line + b"\n")
        self._input.flush()

    def ask(self, line: bytes) -> bytes:
        self.tell(line)
        return self._output.readline()

    def calls(
        self, count: int, open_calls: int = 1, size: int = 16, tool: str = "echo"
    ) -> tuple[float, list[float]]:
        """Returns the seconds that all the calls took together, and that each one took."""
        command = [str(BUILD / "bench-client"), str(count), str(open_calls), str(size), tool]
        done = subprocess.run(
            command, stdin=self._output, stdout=self._input, stderr=subprocess.PIPE, check=True
        )
        whole, *each = (int(word) / 1e9 for word in done.stderr.split())
        return whole, each


@contextmanager
def running(command: Sequence[str]) -> Iterator[Server]:
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as process:
        yield Server(process)


def interleaved(
    commands: dict[str, list[str]],
    round_count: int,
    count: int,
    open_calls: int = 1,
    size: int = 16,
    tool: str = "echo",
) -> dict[str, list[tuple[float, list[float]]]]:
    """Returns each command's rounds of calls, taken in turns after one round to warm up."""
    with ExitStack() as stack:
        servers = {
            name: stack.enter_context(running(command)) for name, command in commands.items()
        }
        taken: dict[str, list[tuple[float, list[float]]]] = {name: [] for name in servers}
        for _ in range(len(rounds(round_count)) + 1):
            for name, server in servers.items():
                taken[name].append(server.calls(count, open_calls, size, tool))
        return {name: each[1:] for name, each in taken.items()}


def all_calls(taken: list[tuple[float, list[float]]]) -> list[float]:
    return [seconds for _, each in taken for seconds in each]


def first_reply_seconds(command: Sequence[str], line: bytes) -> float:
    started = time.perf_counter()
    with running(command) as server:
        reply = server.ask(line)
        assert b'"result"' in reply, reply
        return time.perf_counter() - started


def memory_mib(pid: int, field: str = "VmRSS") -> float:
    status = dict(
        line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines()
    )
    return int(status[field].split()[0]) / 1024


def children(pid: int) -> list[int]:
    return [int(word) for word in subprocess.check_output(["pgrep", "-P", str(pid)]).split()]


def cpu_nanoseconds(pid: int) -> int:
    tasks = Path(f"/proc/{pid}/task")
    return sum(
        int((tasks / task / "schedstat").read_text().split()[0]) for task in os.listdir(tasks)
    )
