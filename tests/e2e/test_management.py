"""ps, stop, inspect and prune."""

import json
import os

import pytest
from harness import call, docker, json_lines, wait_until, ways


def test_ps_lists_live_sandboxes_and_with_all_the_ended(box, puppet):
    box.bash("true")
    wire = box.start(puppet, "--deny-tool", "danger")
    for tool in ("echo", "echo", "danger"):
        wire.ask(call(1, tool))
    (live,) = json_lines(box.cli("ps", "--json").stdout)
    assert (live["server"], live["workspace"], live["network"]) == (
        puppet,
        str(box.workspace),
        "none",
    )
    assert (live["calls"], live["denials"], live["policies"]) == (2, 1, ["dev"])
    assert [row.split()[-1] for row in box.cli("ps", "-a").stdout.splitlines()] == [
        "STATE",
        "live",
        "ended",
    ]
    wire.close()
    assert json_lines(box.cli("ps", "--json").stdout) == []
    assert json_lines(box.cli("ps", "-a", "--json").stdout)[0]["calls"] == 2


def test_stop_answers_open_calls_and_spares_the_rest(box, puppet):
    other, command = (
        box.start(puppet).ready(),
        box.start("shell", "--", "bash", "-c", "echo up; sleep 99"),
    )
    command.receive_line()
    wire = box.start(puppet, "--", "--stubborn")
    wire.send(call(1, "hold"))
    wire.ready()
    box.cli("stop", box.name)
    assert "mcp-box stop" in wire.receive()["error"]["message"]
    assert "mcp-box stop" in box.records("stop")[0]["reason"]
    other.ready()
    assert "ended already" in box.cli("stop", box.name).stderr
    assert len(box.cli("stop", "--all").stdout.split()) == 2
    assert not box.leftovers() and len(box.records("stop")) == 3


@ways("direct", "attach", "podman")
def test_inspect_checks_each_protection_with_the_engine(box, puppet):
    wire = box.start(puppet, "--deny-tool", "danger", "--cpus", "0.5").ready()
    live = json.loads(box.cli("inspect", box.name, "--json").stdout)
    assert len(live["protections"]) > 10 and all(check["holds"] for check in live["protections"])
    if box.way == "direct":
        docker("update", "--pids-limit", "999", *box.containers())
        failed = [
            row.split()
            for row in box.cli("inspect", box.name, status=1).stdout.splitlines()
            if "FAILED" in row
        ]
        assert failed == [["FAILED", "pids", "999,", "not", "512"]]
    wire.close()
    ended = json.loads(box.cli("inspect", box.name, "--json").stdout)
    assert (ended["state"], ended["protections"]) == ("ended", [])
    assert ended["start"]["policy"]["tools"]["deny"] == ["danger"]


@pytest.mark.loads_the_disk
def test_prune_takes_only_our_leftovers(box, puppet, busybox):
    box.bash("true")
    live = box.start(puppet).ready()
    owner = docker(
        "inspect", "-f", '{{index .Config.Labels "mcp-box.owner"}}', *box.containers()
    ).strip()
    image, old = busybox.removeprefix("docker://"), f"localhost/mcp-box/{box.name}:000000000000"
    ours, theirs = f"mcp-box-{box.name}-00000000", f"mcp-box-{box.name}-11111111"
    docker("create", "--name", ours, "--label", f"mcp-box.owner={owner}", image)
    docker("create", "--name", theirs, "--label", "mcp-box.owner=another", image)
    docker("import", "-", old, input="\0" * 10240)
    (box.state / "run" / ours).mkdir()
    for log in box.state.glob("audit/*"):
        os.utime(log, (0, 0))

    assert f"would remove image {old}" in box.cli("prune", "--dry-run").stdout
    assert len(box.containers()) == 3
    removed = box.cli("prune").stdout
    assert all(name in removed for name in (old, ours)) and theirs not in removed
    assert len(box.containers()) == 2 and len(box.records("start")) == 2
    docker("rm", theirs)
    box.cli("prune", "--logs-older-than", "30d")
    assert [record["server"] for record in box.records("start")] == [puppet]
    live.ready().close()
    wait_until(lambda: not box.leftovers())
