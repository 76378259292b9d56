import json
import os
import pty
import signal
import stat

import pytest
from harness import ROOT, call, encode, json_lines, wait_until


def test_a_run_writes_format_1(box, puppet):
    wire = box.start(puppet, "--deny-tool", "danger")
    wire.ask(call(1, "echo", text="argument"))
    wire.ask(call(2, "danger"))
    assert wire.close() == 0
    records = box.records()
    events = ["start", "launch", "call", "result", "denied", "exit", "stop"]
    assert [record["event"] for record in records] == events
    assert records[0]["policy"]["tools"] == {"deny": ["danger"]}
    assert (records[-1]["calls"], records[-1]["denials"]) == (1, 1)
    assert [json.loads(line) for line in box.cli("logs", "--json").stdout.splitlines()] == records
    (log,) = box.state.glob("audit/*")
    assert (stat.S_IMODE(log.stat().st_mode), stat.S_IMODE(box.state.stat().st_mode)) == (
        0o600,
        0o700,
    )


def test_runs_merge_by_time_and_a_name_means_the_newest(box, puppet):
    first = box.start(puppet, "--deny-tool", "c").ready()
    second = box.start(puppet).ready()
    for wire, tool in [(first, "a"), (second, "b"), (first, "c"), (second, "d")]:
        wire.ask(call(1, tool))

    def tools(*args):
        return [
            line.split()[3]
            for line in box.cli("logs", *args).stdout.splitlines()
            if "(" not in line
        ]

    assert tools() == ["a", "b", "c", "d"]
    assert tools(box.name) == ["b", "d"]
    assert tools(box.records()[0]["sandbox"][:-1]) == ["a", "c"]
    assert tools("--denied") == ["c"]
    assert "no sandbox 'other'" in box.cli("logs", "other", status=2).stderr


def test_a_killed_run_shows_its_open_call_as_lost(box, puppet):
    wire = box.start(puppet)
    wire.send(call(1, "hold"))
    wire.ready()
    assert box.cli("logs").stdout.split()[-1] == "open"
    wire.process.kill()
    wire.process.wait()
    _, held, end = box.cli("logs").stdout.splitlines()
    assert held.endswith("lost") and "killed" in end
    assert box.cli("logs", "--errors").stdout.splitlines() == [held]


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_client_that_leaves_by_a_signal_is_no_failure(box, puppet, sent):
    wire = box.start(puppet).ready()
    # An idle server could exit with status 0 when its input closes, before it gets SIGTERM.
    wire.send(call(None, "echo", sleep=60))
    wait_until(lambda: b"sleep" in box.received())
    wire.process.send_signal(sent)
    assert wire.process.wait() == box.records("stop")[0]["status"] != 0
    assert box.cli("logs", "--errors").stdout == box.cli("logs", "--errors", "--json").stdout == ""


def test_a_released_log_of_an_interrupted_run_has_no_failure(box):
    log = ROOT / "fixtures/released/interrupted.jsonl"
    assert "stopped by SIGINT" in box.cli("logs", log).stdout
    assert box.cli("logs", log, "--errors").stdout == ""


def test_a_command_that_failed_shows_its_exit_code(box):
    wire = box.start("shell").opened()
    wire.ask(call(1, "run_command", command="no-such-program"))
    wire.close()
    assert "exit 127" in box.cli("logs", "--errors").stdout
    box.cli("logs", "--html", box.folder / "page.html")
    assert '"exit 127"' in (box.folder / "page.html").read_text()


def test_a_server_that_dies_of_a_signal_is_a_failure(box):
    box.bash("kill -TERM $$", status=143)
    assert "exit 143" in box.cli("logs", "--errors").stdout


def test_follow_picks_up_a_later_sandbox(box, puppet):
    follower = box.spawn("logs", "--follow")
    box.start(puppet).ask(call(1, "later"))
    assert b"(start)" in follower.receive_line()
    assert b"later" in follower.receive_line()


def test_a_terminal_gets_our_colours_and_nobody_elses_codes(box, puppet):
    wire = box.start(puppet, "--deny-tool", "d*")
    wire.ask(call(1, "d\x1b[2J\u009b", **{"\x07": "\x1b]0;title\u202e"}))
    wire.close()

    def shown(*args, **variables):
        ours, theirs = pty.openpty()
        env = {**box.env, "TERM": "xterm", "NO_COLOR": "", "PAGER": "", **variables}
        assert box.spawn("logs", "--denied", *args, stdout=theirs, env=env).process.wait() == 0
        text = os.read(ours, 65536).decode()
        os.close(ours), os.close(theirs)
        return text.rstrip()

    assert shown() == f"\x1b[1;31m{shown(NO_COLOR='1')}\x1b[0m"
    assert shown(NO_COLOR="1").isprintable() and shown("--json").isprintable()


@pytest.mark.parametrize("kept", ["none", "errors", "all"])
def test_results_are_kept_as_asked_masked_and_capped(box, kept):
    box.env["KEY"] = "k3y-0f-gr3at-valu3-12345"
    wire = box.start("shell", "--audit-results", kept, "--secret", "KEY").opened()
    for command in (
        "echo $KEY password=$((6 * 7))x",
        "seq 20000",
        "echo $'no \\e[2J luck' >&2; exit 3",
    ):
        wire.ask(call(1, "run_command", command=command))
    wire.close()
    secret, long, failed = box.records("result")
    assert ["text" in record for record in (secret, long, failed)] == [kept == "all"] * 2 + [
        kept != "none"
    ]
    if kept == "all":
        assert "[secret:KEY] password=[masked]" in secret["text"]
        assert len(long["text"].encode()) == 16384 and long["text_cut"]
    shown = box.cli("logs", "--errors", "-v").stdout
    assert ("→" in shown) == (kept != "none") and "\x1b" not in shown


@pytest.mark.parametrize("padding", [0, 200_000])
def test_a_credential_in_a_result_is_masked_inside_json_too(box, puppet, padding):
    body = "LEAKED" * 10 + "\nLEAKED=="
    key = f"-----BEGIN OPENSSH PRIVATE KEY-----\n{body}\n-----END OPENSSH PRIVATE KEY-----"
    text = f'first\nghp_{"LEAKED" * 6}\nPASSWORD="LEAKED"\n{{"password": "LEAKED"}}\n{key}\nlast'
    wire = box.start(puppet, "--audit-results", "all")
    for form in (text, json.dumps({"file": text, "more": "x" * padding})):
        wire.ask(call(1, "echo", text=form))
    wire.close()
    for record in box.records("result"):
        assert "LEAKED" not in record["text"] and "last" in record["text"]


def test_a_failed_calls_files_are_among_the_errors_and_unlisted_ones_are_counted(box):
    wire = box.start("shell", "--track", "--audit-arguments", "none").opened()
    wire.ask(call(1, "run_command", command="touch a b c"))
    wire.ask(call(2, "run_command", command="rm a b; exit 3"))
    wire.close()
    assert "2 more, which" in box.cli("logs", "--errors").stdout
    totals = json_lines(box.cli("logs", "--errors", "--summary", "--json").stdout)
    assert [(r["added"], r["deleted"]) for r in totals if r["kind"] == "file"] == [(0, 2)]


def test_logs_takes_several_runs_a_folder_and_groups_by_name(box, puppet):
    for name, folder in [("a", "one"), ("a", "two"), ("a", "one/sub"), ("b", "two")]:
        box.cli(
            "run",
            puppet,
            "--name",
            name,
            "-w",
            box.folder / folder,
            input=encode(call(1, "echo")).decode(),
        )
    ids = [record["sandbox"] for record in box.records("start")]

    def runs(*args):
        found = json_lines(box.cli("logs", "--event", "start", "--json", *args).stdout)
        return [ids.index(record["sandbox"]) for record in found]

    assert runs("b", ids[0], "a") == [0, 2, 3]
    assert runs("a", "--all-runs") == [0, 1, 2]
    assert runs("-w", box.folder / "one") == [0, 2]
    assert runs("a", "-w", box.folder / "two") == [1]
    assert "did not run in" in box.cli("logs", "b", "-w", box.folder / "one", status=2).stderr
    totals = json_lines(box.cli("logs", "--summary", "--by", "name", "--json").stdout)
    assert [(row["name"], row["calls"]) for row in totals] == [("a", 3), ("b", 1)]
