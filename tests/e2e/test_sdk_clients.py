import json
import time

from sdk import drive, every_client, tool_names


@every_client
def test_a_client_works_through_the_printed_entry(box, language, generation):
    entry = box.entry("shell", "--allow-tool", "run_command")
    listed, called, denied = drive(
        language,
        generation,
        entry,
        [
            ["list"],
            ["call", "run_command", {"command": "echo kept > note; pwd; echo oops >&2; exit 3"}],
            ["call", "delete_all", {"path": "/"}],
        ],
    )
    assert tool_names(listed) == ["run_command"]
    assert listed["tools"][0]["annotations"]["destructiveHint"] is True
    outcome = called["structuredContent"]
    assert (outcome["stdout"], outcome["stderr"], outcome["exit_code"]) == (
        "/workspace\n",
        "oops\n",
        3,
    )
    assert denied["error"]["code"] == -32602
    assert "delete_all" in denied["error"]["message"]
    assert [path.read_text() for path in box.folder.glob("data/mcp-box/*/*/note")] == ["kept\n"]

    lines = [line.split() for line in box.cli("logs").stdout.splitlines()]
    (shown,) = [" ".join(line) for line in lines if line[3] == "run_command"]
    assert " exit 3 " in shown
    assert [line[-2:] for line in lines if line[3] == "delete_all"] == [["DENIED", "tools.allow"]]


@every_client
def test_a_denied_tool_is_hidden_and_never_runs(box, language, generation):
    entry = box.entry("shell", "-w", box.workspace, "--deny-tool", "run_*")
    steps = [["list"], ["call", "run_command", {"command": "touch ran"}]]
    listed, denied = drive(language, generation, entry, steps)
    assert tool_names(listed) == []
    assert "tools.deny" in denied["error"]["message"]
    assert list(box.workspace.iterdir()) == []
    assert [record["event"] for record in box.records("call", "denied")] == ["denied"]


@every_client
def test_a_probe_of_an_old_server_falls_back(box, puppet, language, generation):
    entry = box.entry(puppet, "-w", box.workspace)
    (called,) = drive(language, generation, entry, [["call", "echo", {"text": "hi"}]], "2025-11-25")
    assert called["content"][0]["text"] == "hi"
    assert (b"server/discover" in box.received()) == (generation == "modern")


def test_the_shell_tool_bounds_time_output_and_input(box):
    commands = [
        {"command": "(sleep 2; touch survived) & echo begun; sleep 100", "timeout": 0.5},
        {"command": "seq 3000000"},
        {"command": "cat; readlink /proc/self/fd/0 /proc/1/fd/* /proc/$PPID/fd/*"},
        {"command": "sleep 100 & printf '\\377ok'"},
        {"command": "sleep 2.5; for t in rg fd git curl jq sqlite3 tar; do $t --version; done"},
    ]
    steps = [["call", "run_command", command] for command in commands]
    started = time.time()
    outcomes = drive("python", "modern", box.entry("shell", "-w", box.workspace), steps)
    slow, loud, reading, background, tools = (o["structuredContent"] for o in outcomes)
    assert (slow["timed_out"], slow["stdout"], slow["exit_code"]) == (True, "begun\n", 137)
    assert time.time() > started + 2 and not (box.workspace / "survived").exists()
    assert loud["truncated"] and len(json.dumps(loud)) < 100_000
    assert loud["stdout"].startswith("1\n") and loud["stdout"].endswith("3000000\n")
    assert reading["stdout"] == "/dev/null\n"
    assert (background["stdout"], background["timed_out"]) == ("\ufffdok", False)
    assert (tools["stderr"], tools["exit_code"]) == ("", 0)
