"""Finding, summing up, showing, proving and shipping what was logged."""

import fcntl
import hashlib
import json
import os
import pty
import re
import shutil
import socket
import struct
import subprocess
import termios
import threading
from pathlib import Path

import pytest
from harness import (
    BINARY,
    ROOT,
    call,
    encode,
    in_own_mounts,
    json_lines,
    request,
    text_of,
    wait_until,
)

SAMPLE = ROOT / "fixtures/format-1.jsonl"


def write_log(box, sandbox, records):
    """`records` are pairs of a second and fields."""
    lines, previous = [], "0" * 64
    for seq, (second, fields) in enumerate(records):
        time = f"2026-01-{1 + second // 86400:02}T{second // 3600 % 24:02}:{second // 60 % 60:02}:{second % 60:02}.000000Z"
        record = {"v": 1, "seq": seq, "time": time, "sandbox": sandbox, **fields, "prev": previous}
        lines.append(json.dumps(record, separators=(",", ":")))
        previous = hashlib.sha256(lines[-1].encode()).hexdigest()
    (box.state / "audit").mkdir(parents=True, exist_ok=True)
    (box.state / f"audit/{sandbox}.jsonl").write_text("\n".join(lines) + "\n")


def calls(count, first_second=0):
    records = [(first_second, {"event": "start", "server": "s"})]
    for n in range(count):
        about = {"id": n, "tool": f"t{n % 3}"}
        records.append(
            (first_second + n, {"event": "call", **about, "arguments": {"n": f"number-{n}."}})
        )
        records.append(
            (
                first_second + n,
                {
                    "event": "result",
                    "call": 2 * n + 1,
                    **about,
                    "outcome": "ok",
                    "ms": n + 1,
                    "bytes": 10,
                },
            )
        )
    return [*records, (first_second + count, {"event": "stop", "status": 0})]


def whats(box, *args):
    return [line.replace("└", "").split()[3] for line in box.cli("logs", *args).stdout.splitlines()]


def test_a_format_1_log_reads_whole(box):
    assert box.cli("logs", SAMPLE, "--json").stdout == SAMPLE.read_text()
    assert box.cli("logs", SAMPLE, "--verify").stdout.split()[1] == "whole"
    assert whats(box, SAMPLE) == [
        "(start)",
        "run_command",
        "(connect)",
        "(resolve)",
        "run_command",
        "delete_file",
        "(stop)",
    ]


@pytest.mark.parametrize(
    "query, found",
    [
        ("--tool run_*", "run_command (connect) (resolve) run_command"),
        ("--host API.*", "run_command (connect)"),
        ("--denied", "(resolve) delete_file"),
        ("--denied --tool run_command", "(resolve)"),
        ("--errors --grep TIMEOUT", "run_command"),
        ("--event launch,exit", "(launch) (exit)"),
        ("--grep notes.txt", "delete_file"),
        ("--denied --grep curl", "(resolve)"),
        ("--grep prev", ""),
        ("--tail 2", "delete_file (stop)"),
        ("--until 2001-01-01", ""),
        ("--since 2001-01-01T00:00:00Z --event stop", "(stop)"),
    ],
)
def test_filters(box, query, found):
    assert whats(box, SAMPLE, *query.split()) == found.split()


def test_time_filters_and_the_tail_agree_with_a_full_read(box):
    for run, (count, first) in enumerate([(3000, 0), (40, 2990), (500, 2600), (2, 5)]):
        write_log(box, f"s-{run:08}", calls(count, first))
    for flags in ([], ["--json"], ["--tool", "t1"], ["--grep", "number-7."]):
        whole = box.cli("logs", *flags).stdout.splitlines()
        for count in (1, 20, 700):
            tail = box.cli("logs", *flags, "--tail", count).stdout.splitlines()
            assert [line.split() for line in tail] == [line.split() for line in whole[-count:]]
    span = ["--since", "2026-01-01T01:00:10+01:00", "--until", "2026-01-01T00:00:12Z"]
    assert whats(box, *span) == ["t1", "t2"] and whats(box, "--since", "1s") == []
    piped = subprocess.run(
        f"set -o pipefail; {BINARY} logs | head -1",
        shell=True,
        executable="bash",
        env=box.env,
        capture_output=True,
    )
    assert (piped.returncode, piped.stderr) == (0, b"")


def test_a_terminal_gets_its_width_and_a_pager(box):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", 24, 80, 0, 0))
    box.env.update(PAGER=f"tee {box.folder}/paged", NO_COLOR="1", TERM="xterm")
    assert box.spawn("logs", SAMPLE, stdout=theirs).process.wait() == 0
    os.close(ours), os.close(theirs)
    lines = (box.folder / "paged").read_text().splitlines()
    assert len(lines) == 7 and max(map(len, lines)) <= 80 and "DENIED" in lines[-2]
    assert "elsewhere.test would allow it" in box.cli("logs", SAMPLE, "--verbose").stdout


def test_the_summary(box):
    write_log(
        box, "s-00000000", [*calls(300)[:-1], (300, {"event": "tools", "names": ["t0", "idle"]})]
    )
    shutil.copy(SAMPLE, box.state / "audit")
    rows = {
        (row["kind"], list(row.values())[2]): row
        for row in json_lines(box.cli("logs", "--summary", "--json").stdout)
    }
    assert [rows["tool", "t0"][key] for key in ("calls", "p50_ms", "p95_ms", "bytes")] == [
        100,
        148,
        283,
        1000,
    ]
    assert (rows["tool", "run_command"]["errors"], rows["tool", "delete_file"]["denials"]) == (1, 1)
    assert rows["host", "elsewhere.test"]["denials"] == rows["rule", "tools.deny"]["times"] == 1
    assert [name for kind, name in rows if kind == "unused"] == ["idle"]
    for query in (["--errors"], ["--grep", "sleep"]):
        row = json_lines(box.cli("logs", SAMPLE, "--summary", "--json", *query).stdout)[0]
        assert (row["calls"], row["errors"]) == (1, 1)
    assert "Offered but never used" in box.cli("logs", "--summary").stdout


def browse(box, search):
    page = box.folder / "page.html"
    box.cli("logs", "--html", page)
    command = [
        "node",
        ROOT / "tests/e2e/typescript/browse.mjs",
        shutil.which("chromium"),
        page,
        search,
    ]
    return json.loads(subprocess.check_output(command, timeout=200))


def test_the_page_leads_with_counts_and_has_all_of_a_call_in_one_place(box):
    host = {"host": "api.test", "port": 443, "calls": [1]}
    files = {"added": ["new.txt"], "changed": [], "deleted": ["gone.txt"]}
    write_log(
        box,
        "s-00000000",
        [
            (0, {"event": "start", "server": "s"}),
            (0, {"event": "call", "id": 1, "tool": "build", "arguments": {}}),
            (1, {"event": "egress", **host}),
            (2, {"event": "http", **host, "method": "PUT", "path": "/upload", "status": 201}),
            (3, {"event": "changes", "call": 1, "calls": [1], **files}),
            (
                600,
                {
                    "event": "result",
                    "call": 1,
                    "outcome": "ok",
                    "ms": 93500.25,
                    "bytes": 2345678,
                    "text": "all built",
                },
            ),
            (601, {"event": "stop", "status": 0}),
        ],
    )
    seen = browse(box, "gone.txt")
    assert seen["counts"][:5] == [
        "1 call",
        "0 failed calls",
        "0 denials",
        "2 files changed",
        "1 host reached",
    ]
    assert len(seen["axis"]) >= 2 and all(re.search(r"\d\d:\d\d", tick) for tick in seen["axis"])
    assert "1.56 min" in seen["totals"] and "2.24 MiB" in seen["totals"]
    panel = seen["details"].partition("The records")[0]
    for part in ("all built", "api.test:443", "PUT api.test/upload", "deletedgone.txt", "--call 1"):
        assert part in panel


def test_the_page_works_with_100_000_records_and_shows_text_as_text(box):
    hostile = "</script><img src=x onerror=console.log(1)><!--{data}"
    denied = {
        "event": "denied",
        "id": 1,
        "tool": hostile,
        "rule": hostile,
        "arguments": {hostile: 9007199254740993},
    }
    write_log(
        box,
        "s-00000000",
        [*calls(50_000)[:-1], (50_000, denied), (50_000, {"event": "stop", "status": 0})],
    )
    seen = browse(box, "ONERROR")
    assert (seen["problems"], seen["elements"]) == ([], 2)
    assert (seen["all"], seen["found"], seen["denied"]) == (
        "50,003 of 50,003",
        "1 of 50,003",
        "1 of 50,003",
    )
    assert hostile in seen["denials"][0] and f'"{hostile}": 9007199254740993' in seen["details"]
    assert seen["colours"][0] != seen["colours"][1]


def test_verify_tells_live_unfinished_cut_and_edited_apart(box, puppet):
    def state(*args, **options):
        return json.loads(box.cli("logs", "--verify", "--json", *args, **options).stdout)

    wire = box.start(puppet)
    wire.ask(call(1, "echo", text="original"))
    assert state()["state"] == "live"
    wire.close()
    head = re.search(r"has the head (\w+)", wire.stderr())[1]
    assert state("--expect", head)["head"] == head
    (log,) = box.state.glob("audit/*")
    whole = log.read_bytes()
    log.write_bytes(whole[:-30])
    assert state()["state"] == state("--expect", head, status=1)["state"] == "unfinished"
    log.write_bytes(whole.replace(b"original", b"tampered"))
    assert state(status=1)["line"] == 3
    log.write_bytes(whole.partition(b"\n")[2])
    assert "missing or out of order" in box.cli("logs").stderr
    log.write_bytes(damaged := whole.replace(b'"launch"', b"\0"))
    shown = box.cli("logs")
    assert "original" in shown.stdout and "damaged" in shown.stderr and log.read_bytes() == damaged


def test_the_check_with_stock_tools_in_the_docs_works(box):
    script = re.search(r"```sh\n(prev=.*?)```", (ROOT / "docs/audit.md").read_text(), re.DOTALL)[1]
    for text, good in [
        (SAMPLE.read_text(), True),
        (SAMPLE.read_text().replace("notes", "nodes"), False),
    ]:
        (box.folder / "log.jsonl").write_text(text)
        printed = subprocess.check_output(["sh", "-c", script], cwd=box.folder, text=True)
        assert ("broken" not in printed) == good
        assert hashlib.sha256(text.splitlines()[-1].encode()).hexdigest() in printed


@pytest.mark.parametrize("kept", ["masked", "full", "none"])
def test_how_much_of_the_arguments_is_kept(box, puppet, kept):
    trace, arguments = (
        "00-" + "a" * 32 + "-" + "b" * 16 + "-01",
        {"password": "hunter2", "user": "me"},
    )
    message = request(
        1, "tools/call", name="echo", arguments=arguments, _meta={"traceparent": trace}
    )
    box.start(puppet, "--audit-arguments", kept, "--audit-sync", "always").ask(message)
    (record,) = box.records("call")
    expected = {"masked": {**arguments, "password": "[masked]"}, "full": arguments, "none": None}
    assert (record.get("arguments"), record["traceparent"]) == (expected[kept], trace)
    digest = hashlib.sha256(json.dumps(arguments).encode()).hexdigest()
    assert record.get("arguments_sha256") == (digest if kept == "none" else None)
    assert box.received() == encode(message)


def test_a_full_disk_refuses_calls_and_loses_no_record(box, puppet):
    audit = box.state / "audit"
    audit.mkdir(parents=True)
    in_own_mounts(
        box,
        f'mount -t tmpfs -o size=64k none {audit}; head -c 32768 /dev/zero >{audit}/filler; exec {BINARY} "$@"',
    )
    wire = box.start(puppet)
    replies = [wire.ask(call(n, "echo", text="x" * 3000)) for n in range(15)]
    made = [reply["id"] for reply in replies if not reply["result"].get("isError")]
    assert (
        0 < len(made) < 15
        and "No space left" in text_of(replies[-1])
        and "No space left" in wire.stderr()
    )
    assert [json.loads(line)["id"] for line in box.received().splitlines()] == made
    box.state = Path(f"/proc/{wire.process.pid}/root{box.state}")
    assert [record["id"] for record in box.records("call")][: len(made)] == made
    (box.state / "audit/filler").unlink()
    assert text_of(wire.ask(call(99, "echo", text="again"))) == "again"
    assert len(box.records("result", "denied")) == 16


def test_rsyslog_ships_each_record_once_across_a_restart(box, puppet):
    received = bytearray()

    def collect(listener):
        for _ in range(2):
            with listener.accept()[0] as connection:
                while chunk := connection.recv(65536):
                    received.extend(chunk)

    def ship():
        command = [
            "/usr/sbin/rsyslogd",
            "-n",
            "-f",
            box.folder / "rsyslog.conf",
            "-i",
            box.folder / "pid",
        ]
        with subprocess.Popen(command) as shipper:
            try:
                wait_until(lambda: received.count(b"\n") >= len(box.records()), 30)
            finally:
                shipper.terminate()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=collect, args=[listener], daemon=True).start()
        text = (ROOT / "examples/rsyslog.conf").read_text()
        ours = {
            "/var/spool/rsyslog": box.folder,
            "/home/you/.local/state/mcp-box": box.state,
            "collector.example.com": "127.0.0.1",
            "5170": listener.getsockname()[1],
        }
        for example, value in ours.items():
            text = text.replace(example, str(value))
        (box.folder / "rsyslog.conf").write_text(text)
        wire = box.start(puppet)
        wire.ask(call(1, "echo", text="é\n" + "x" * 60_000))
        ship()
        wire.ask(call(2, "echo"))
        wire.close()
        box.bash("true")
        ship()
    assert sorted(received.splitlines()) == sorted(
        line for log in box.state.glob("audit/*") for line in log.read_bytes().splitlines()
    )
