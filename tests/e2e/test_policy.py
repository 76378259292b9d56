"""Policies, approval, and the tools for writing them."""

import json

import jsonschema
import pytest
import yaml
from harness import ROOT, call, json_lines, request, text_of
from sdk import drive, every_client, tool_names
from web import serving

EXAMPLES = sorted((ROOT / "examples/policies").glob("*.yaml"))


def policy(box, text, name="policy.yaml"):
    (box.folder / name).write_bytes(text.encode())
    return box.folder / name


@every_client
def test_the_user_approves_and_declines_in_the_client(box, language, generation):
    entry = box.entry("shell", "-w", box.workspace, "--ask-tool", "run_command")
    steps = [["call", "run_command", {"command": f"touch {name}"}] for name in ("yes", "no")]
    approved, declined = drive(language, generation, entry, steps, approve_if="touch yes")
    assert not approved.get("isError") and "did not give it" in declined["content"][0]["text"]
    assert [path.name for path in box.workspace.iterdir()] == ["yes"]
    yes, called, no, denied = box.records("approval", "call", "denied")
    assert (yes["answer"], no["answer"]) == ("accept", "decline")
    assert (called["approval"], denied["approval"]) == (yes["seq"], no["seq"])


def test_rules_hold_for_a_real_server(box):
    (box.workspace / "src").mkdir(parents=True)
    entry = box.entry(
        "filesystem", "-w", box.workspace, "-p", ROOT / "examples/policies/source-only.yaml"
    )
    inside, outside, move = drive(
        "typescript",
        "legacy",
        entry,
        [
            ["call", "write_file", {"path": f"{box.workspace}/src/a", "content": "x"}],
            ["call", "write_file", {"path": f"{box.workspace}/src/../b", "content": "x"}],
            ["call", "move_file", {"source": "src/a", "destination": "c"}],
        ],
    )
    assert not inside.get("isError") and "can't ask" in json.dumps(move)
    said = "mcp-box: the rule 'src-only' refused this call to 'write_file': 'path' must be a path like src/**"
    assert (outside["isError"], outside["content"][0]["text"]) == (True, said)
    assert [path.name for path in box.workspace.rglob("*")] == ["src", "a"]


@pytest.mark.parametrize("generation", ["legacy", "modern"])
def test_readonly_offers_what_the_profile_says_reads(box, generation):
    steps = [
        ["call", "list_tables", {}],
        ["list"],
        ["call", "write_query", {"sql": "CREATE TABLE t (a)"}],
    ]
    tables, listed, write = drive(
        "typescript", generation, box.entry("sqlite", "-p", "readonly"), steps
    )
    assert not tables.get("isError") and "error" not in tables
    assert sorted(tool_names(listed)) == ["describe_table", "list_tables", "read_query"]
    assert "tools.read_only" in write["error"]["message"]


def test_readonly_goes_by_hints_without_a_profile(box, puppet):
    tools = [{"name": "look", "annotations": {"readOnlyHint": True}}, {"name": "change"}]
    wire = box.start(
        puppet, "-p", "readonly", "-e", "RECEIVED=/dev/null", "-e", f"TOOLS={json.dumps(tools)}"
    )
    assert "result" in wire.ask(call(1, "look")) and "error" in wire.ask(call(2, "change"))
    assert wire.ask(request(3, "tools/list"))["result"]["tools"] == tools[:1]


def test_the_built_in_policies_reach_the_container(box):
    (box.workspace / ".git").mkdir(parents=True)
    (box.folder / "more").mkdir()
    script = "for p in . .git /more; do touch $p/x 2>/dev/null && echo $p; done; ls /sys/class/net"

    def can(*names):
        flags = [word for name in names for word in ("-p", name)]
        return box.bash(
            script, "-w", box.workspace, "--mount", f"{box.folder}/more:/more:rw", *flags
        ).stdout.split()

    assert can() == can("internet-on") == [".", "/more", "lo"]
    assert can("readonly") == ["lo"]
    assert can("trusted") == [".", ".git", "/more", "eth0", "lo"]
    assert can("trusted", "internet-off") == [".", ".git", "/more", "lo"]
    starts = box.records("start")
    assert [start["network"] for start in starts] == ["none", "public", "none", "bridge", "none"]
    assert (starts[3]["policies"], starts[3]["limits"]["memory"]) == (["dev", "trusted"], None)


def test_a_slow_call_is_given_up(box, puppet):
    wire = box.start(puppet, "-p", policy(box, "limits: {call_timeout: 500ms}")).ready()
    assert "call_timeout" in text_of(wire.ask(call(1, "hold")))
    assert wire.ready().close() == 0 and b"notifications/cancelled" in box.received()


def test_a_suggested_policy_replays_its_runs_and_allows_no_more(box, puppet):
    wire = box.start(puppet, "--deny-tool", "danger")
    for tool in ("echo", "odd*name", "danger"):
        wire.ask(call(1, tool))
    wire.close()
    with serving(lambda _: (200, {}, b"")) as port:
        box.bash(
            f"curl -s a.test:{port}",
            "--add-host",
            "a.test:127.0.0.1",
            "--allow-host",
            f"*.test:{port}",
        )
        ids = [record["sandbox"] for record in box.records("start")]
        suggested = policy(box, box.cli("policy", "suggest", *ids).stdout)
        box.bash(f"curl -s a.test:{port} && ! curl -s b.test:{port}", "-p", suggested)
    for run in ids:
        assert box.cli("policy", "test", "-p", suggested, "--log", run).stdout == ""
    box.cli("policy", "test", "-p", suggested, "odd*name", "{}")
    assert (
        "tools.allow"
        in box.cli("policy", "test", "-p", suggested, "odd-other-name", "{}", status=1).stdout
    )
    stricter = policy(box, "tools: {deny: [echo]}", "stricter.yaml")
    changes = json_lines(
        box.cli("policy", "test", "-p", stricter, "--log", ids[0], "--json", status=1).stdout
    )
    assert [(row["attempt"], row["decision"]) for row in changes] == [
        ("echo {}", "deny"),
        ("danger {}", "allow"),
    ]


def test_a_name_stands_for_its_runs_that_made_calls(box, puppet):
    def run(*tools, network="none"):
        wire = box.start(puppet, "-n", network).ready()
        for tool in tools:
            wire.ask(call(1, tool))
        wire.close()

    run()
    none_yet = box.cli("policy", "suggest", box.name, status=2)
    assert "has made a call" in none_yet.stderr and none_yet.stdout == ""
    assert "allows none" in box.cli("policy", "suggest", box.records()[0]["sandbox"]).stderr
    run("a", network="bridge")
    run("first")
    run("a,b")
    run()
    suggested = policy(box, box.cli("policy", "suggest", box.name).stdout)
    for tool, status in [("first", 0), ("a,b", 0), ("a", 1)]:
        box.cli("policy", "test", "-p", suggested, tool, status=status)
    stricter = policy(box, "tools: {allow: []}", "stricter.yaml")
    assert "a,b" in box.cli("policy", "test", "-p", stricter, "--log", box.name, status=1).stdout


def test_show_says_where_each_part_comes_from(box):
    policy(box, "limits:\n  memory: 1g\n", "base.yaml")
    mine = policy(box, "\ufeff# mine\r\nextends: [base.yaml]\r\ntools:\r\n  deny: [a]  # why\r\n")
    parts = {
        row["key"]: row for row in json_lines(box.cli("policy", "show", mine, "--json").stdout)
    }
    assert (parts["tools.deny"]["value"], parts["tools.deny"]["from"]) == ("a", f"{mine}:4")
    assert parts["limits.memory"]["from"] == f"{box.folder}/base.yaml:2"
    assert parts["pin"]["from"].startswith("dev:")
    assert len(json_lines(box.cli("policy", "list", "--json").stdout)) == 5
    typo = policy(box, "\ufefftools:\r\n  denny: [a]\r\n")
    assert (
        f"{typo}:2: unknown key 'denny'; did you mean 'deny'?"
        in box.bash("true", "-p", typo, status=2).stderr
    )


@pytest.mark.parametrize(
    "path", EXAMPLES + sorted((ROOT / "profiles/policies").iterdir()), ids=lambda p: p.stem
)
def test_each_shipped_policy_loads_and_fits_the_schema(box, path):
    box.cli("policy", "show", path)
    schema = json.loads((ROOT / "schemas/policy.json").read_text())
    jsonschema.validate(yaml.safe_load(path.read_text()), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"tools": {"denny": []}}, schema)
