"""The user's defaults, the administrator's floor, and patterns to hide or protect."""

import re

import pytest
from harness import BINARY, call, encode, in_own_mounts, json_lines, request, ways
from test_gate import no_proxy_of_the_testers  # noqa: F401
from test_history import fill, run
from web import hello, serving

FLOOR = "/etc/mcp-box/policy.yaml"


def with_floor(box, text):
    """Only this box's mcp-box sees the file."""
    fill(box.folder / "etc", {"mcp-box/policy.yaml": text})
    in_own_mounts(
        box, f'mount -t overlay -o lowerdir={box.folder}/etc:/etc none /etc; exec {BINARY} "$@"'
    )


def output_of(wire, command):
    return run(wire, command)["structuredContent"]["stdout"]


@ways("direct", "tcp", "podman")
def test_a_pattern_hides_every_match_also_one_that_comes_later(box):
    fill(
        box.workspace,
        {
            ".env": "s",
            "a/b/.env.local": "s",
            "a/open": "open\n",
            "node_modules/p/.env": "package\n",
        },
    )
    fill(box.folder / "other", {"deep/.env": "s"})
    wire = box.start(
        "shell", "--hide", "**/.env*", "--mount", f"{box.folder}/other:/other"
    ).opened()
    everything = "find . /other -type f | sort | xargs cat"
    assert output_of(wire, everything) == "open\npackage\n"
    assert run(wire, "mv a/b moved")["structuredContent"]["exit_code"] != 0
    fill(box.workspace, {"new/folder/.env": "s"})
    assert output_of(wire, everything) == "open\npackage\n"
    assert [r["path"] for r in box.records("workspace")] == [str(box.workspace / "new/folder/.env")]


def test_a_pattern_protects_every_match(box):
    fill(
        box.workspace,
        {"a/b/Makefile": "all:", "policy.yaml": "workspace: {protect: ['**/Makefile']}"},
    )
    flags = ["-w", box.workspace, "-p", box.workspace / "policy.yaml"]
    assert "Read-only" in box.bash("echo x > a/b/Makefile", *flags, status=1).stderr
    assert box.bash("touch a/b/other; cat a/b/Makefile", *flags).stdout == "all:"


def test_the_defaults_go_under_every_entry_and_stay_out_of_it(box, puppet):
    box.use_settings(
        "defaults:\n  deny-tool: danger_*\n  env: {GREETING: hello}\n  hide: '**/.env'\n  policy: trusted\n"
    )
    fill(box.workspace, {"sub/.env": "s"})
    assert box.bash("echo $GREETING; cat sub/.env || true", "-w", box.workspace).stdout == "hello\n"
    assert box.bash("echo $GREETING", "-e", "GREETING=own").stdout == "own\n"
    wire = box.start(puppet)
    assert "error" in wire.ask(call(1, "danger_a"))
    wire.close()
    assert "--deny-tool" not in box.entry("shell")["args"]
    origin = r"tools\.deny +\S+/config\.yaml:\d+ +danger_\*"
    assert re.search(origin, box.cli("policy", "show").stdout)
    assert re.search(origin, box.cli("inspect", box.name).stdout)
    assert "deny" in box.cli("policy", "test", "danger_a", status=1).stdout
    report = box.cli("doctor").stdout
    assert (
        re.search(r"tools\.deny: danger_\*, from \S+/config\.yaml:\d+", report)
        and "hello" not in report
    )


def test_no_option_policy_or_project_loosens_the_floor(box, puppet):
    with_floor(
        box,
        "tools: {deny: [danger_*]}\nworkspace: {hide: ['**/.env*', keys], git: ro}\nlimits: {pids: 100}\n",
    )
    fill(box.workspace, {"sub/.env": "s", "keys/a": "s", ".git/config": "", "open": "open"})
    fill(box.folder, {"loose.yaml": "workspace: {hide: null, protect: null}\ntools: {allow: '*'}"})
    loose = ["-p", "trusted", "-p", box.folder / "loose.yaml", "--git", "rw", "--pids", "none"]
    script = "cat sub/.env keys/a open; echo x > .git/config; true"
    for way in (["-w", box.workspace], ["--mount", f"{box.workspace}:/workspace:rw"]):
        done = box.bash(script, *way, *loose)
        assert (
            done.stdout == "open"
            and f"{FLOOR} overrules limits.pids: none, from --pids" in done.stderr
        )
    assert (box.workspace / ".git/config").read_text() == ""
    assert {record["limits"]["pids"] for record in box.records("start")} == {100}
    for mount in ("sub/.env:/x", "keys:/x", ".git:/x:rw"):
        assert FLOOR in box.bash("true", "--mount", f"{box.workspace}/{mount}", status=2).stderr
    project = box.project({"a": {"server": puppet, "policy": "trusted", "allow-tool": "*"}})
    assert "error" in box.spawn("run", "a", "-f", project, "--trust").ask(call(1, "danger_a"))
    asked = encode(call(1, "danger_a")).decode()
    done = box.cli(*box.argv(puppet, "--exec"), input=asked, status=None)
    assert done.stdout == "" and "can't be an MCP server" in done.stderr
    shown = json_lines(box.cli("policy", "show", "trusted", "--json").stdout)
    assert [row["from"] for row in shown if row["key"] == "limits.pids"] == [f"{FLOOR}:3 (floor)"]
    assert f"{FLOOR}:1 (floor)" in box.cli("inspect", box.name).stdout
    assert f"tools.deny: danger_*, from {FLOOR}:1" in box.cli("doctor").stdout


def test_no_host_or_grant_reaches_past_the_floor(box):
    with serving(hello) as allowed, serving(hello) as other:
        box.bash("true")
        box.cli("allow", box.name, f"localhost:{other}")
        with_floor(box, f"network: {{allow: ['localhost:{allowed}']}}")
        hosts = [
            word for port in (allowed, other) for word in ("--allow-host", f"localhost:{port}")
        ]
        wire = box.spawn(*box.argv("shell", "-n", "ask", *hosts)).opened()
        assert output_of(wire, f"curl -s localhost:{allowed}") == "hello"
        refused = run(wire, f"curl -s localhost:{other}")
    assert "the administrator's policy does not allow" in refused["content"][-1]["text"]
    assert {record["rule"] for record in box.records("denied")} == {"network.floor"}
    assert FLOOR in box.cli("allow", box.name, "a.test", status=2).stderr
    assert "--network none" in box.cli("run", "shell", "-p", "trusted", "--dry-run").stdout


@pytest.mark.parametrize("text", ["", "tools: {deny: [a", "tool: {deny: a}"])
def test_a_broken_floor_stops_every_launch(box, text):
    with_floor(box, text)
    assert FLOOR in box.bash("true", status=2).stderr
    project = box.project({"a": {"server": "shell"}})
    for command in (box.argv("shell"), ["serve", "-f", project]):
        assert FLOOR in box.spawn(*command).ask(request(1, "ping"))["error"]["message"]
    assert re.search(r"FAILED +floor", box.cli("doctor", status=1).stdout)
    assert box.records() == []
