"""Reading a million records in 1,000 logs, and 20,000 short logs."""

import hashlib
import json
import os
import subprocess
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

from rig import BINARY, scratch, table


def write_logs(state: Path, count: int, records: int = 1000) -> list[Path]:
    """A run starts every 100 seconds, and writes a record each second."""
    (state / "audit").mkdir(parents=True)
    for run in range(count):
        sandbox, previous, lines = f"bench-{run:08x}", "0" * 64, []
        for seq in range(records):
            when = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(seconds=run * 100 + seq)
            about = f'"id":{(seq + 1) // 2},"tool":"tool_{(seq + 1) // 2 % 50}"'
            if seq in (0, records - 1):
                event = (
                    f'"stop","status":0,"calls":{seq // 2}' if seq else '"start","server":"bench"'
                )
            elif seq % 2:
                event = f'"call",{about},"method":"tools/call","arguments":{{"path":"/workspace/src/{seq}.c"}}'
            else:
                event = f'"result","call":{seq - 1},{about},"outcome":"ok","ms":1.250,"bytes":900'
            line = f'{{"v":1,"seq":{seq},"time":"{when:%FT%T.%fZ}","sandbox":"{sandbox}","event":{event},"prev":"{previous}"}}'
            previous = hashlib.sha256(line.encode()).hexdigest()
            lines.append(line + "\n")
        (state / "audit" / f"{sandbox}.jsonl").write_text("".join(lines))
    return sorted((state / "audit").iterdir())


def measure(state: Path, *command: str | Path, times: int = 3) -> tuple[float, float, list[str]]:
    """The best seconds, the peak MiB, and the lines printed."""
    best = float("inf")
    for _ in range(times):
        started = time.perf_counter()
        timed = ["/usr/bin/time", "-f", "%M", *map(str, command)]
        done = subprocess.run(
            timed,
            env={**os.environ, "MCP_BOX_HOME": str(state)},
            capture_output=True,
            text=True,
            check=True,
        )
        best = min(best, time.perf_counter() - started)
    return best, int(done.stderr.split()[-1]) / 1024, done.stdout.splitlines()


def memory_over_short_runs(state: Path) -> list[list[str]]:
    write_logs(state, 20_000, records=6)
    rows = []
    for words in ("logs -n 10", "logs", "logs --summary", "logs --verify", "logs --html", "ps -a"):
        page = [state / "page.html"] if "--html" in words else []
        seconds, memory, _ = measure(state, BINARY, *words.split(), *page, times=1)
        rows.append([f"`{words}` over 20,000 runs", f"{memory:.0f} MiB, {seconds:.2f} s"])
    return rows


def run() -> str:
    folder = scratch()
    large, small = folder / "large", folder / "small"
    files = write_logs(large, 1000)
    write_logs(small, 100)
    query = [BINARY, "logs", "--tool", "tool_7", "--json"]
    scan, memory, ours = measure(large, *query)
    jq, _, theirs = measure(large, "jq", "-c", 'select(.tool == "tool_7")', *files, times=1)
    assert {json.loads(line)["prev"] for line in ours} == {
        json.loads(line)["prev"] for line in theirs
    }
    text, text_memory, _ = measure(large, *query[:-1], times=1)
    tenth = measure(small, *query)[0]
    against_jq = f"{scan:.2f} s, {jq / scan:.0f}x as fast as jq's {jq:.1f} s"
    rows = [
        ["`logs --tool tool_7 --json`", against_jq],
        ["the same as paired lines of text", f"{text:.2f} s"],
        ["peak memory of either", f"{max(memory, text_memory):.0f} MiB"],
        ["ten times the records", f"{scan / tenth:.1f}x as long"],
    ]
    for words in ("logs --tail 20", "ps"):
        seconds = measure(large, BINARY, *words.split())[0]
        rows.append([f"`{words}`", f"{seconds * 1e3:.0f} ms, {seconds / scan:.2f}x that scan"])
    rows += memory_over_short_runs(folder / "many")
    return table(["measure", "result"], rows)
