import json
import re

import pytest
from harness import call, request, text_of, tools_named, wait_until
from sdk import drive, every_client, tool_names

EVERYTHING = "npx://@modelcontextprotocol/server-everything"
TOOLS = {"TOOLS": tools_named("echo", "hold", "exit", "ask")}


def puppets(box, puppet, **servers):
    common = {"server": puppet, "env": TOOLS}
    return box.project({n: {**common, "workspace": n, **keys} for n, keys in servers.items()})


def received(path, server):
    return (path.parent / server / "received").read_text()


def entry_for(box, path):
    entry = json.loads(box.cli("config", "-f", path).stdout)["mcpServers"]["mcp-box"]
    return {**entry, "args": [*entry["args"], "--wait", "1m"]}


@pytest.mark.loads_the_disk
@every_client
def test_a_client_uses_four_servers_and_one_is_killed(box, language, generation):
    path = box.project(
        {
            "files": {"server": "filesystem", "workspace": ".", "policy": "readonly"},
            "db": {"server": "sqlite", "workspace": "data", "deny-tool": "write_query"},
            "sh": {"server": "shell", "workspace": ".", "restart": True},
            "all": {"server": EVERYTHING},
        }
    )
    box.cli("build", "-f", path, "--if-missing")
    entry = entry_for(box, path)
    # Python's client gives a probe 10 s, which four first starts on a busy machine may pass.
    entry["args"][-1] = "16s"

    def listed_servers():
        return {
            name.split("__")[0]
            for name in tool_names(*drive(language, generation, entry, [["list"]]))
        }

    wait_until(lambda: listed_servers() == {"files", "db", "sh", "all"}, 150)
    kill = f"docker kill $(docker ps -qf name=mcp-box-{box.name}-sh-) >/dev/null; sleep 2"
    tools, _, read, query, denied, _, revived, echoed, prompts, prompt, resources, document = drive(
        language,
        generation,
        entry,
        [
            ["list"],
            ["call", "sh__run_command", {"command": "echo hello > note"}],
            ["call", "files__read_text_file", {"path": "/workspace/note"}],
            ["call", "db__read_query", {"sql": "select 6 * 7"}],
            ["call", "db__write_query", {"sql": "create table t (a)"}],
            ["shell", kill],
            ["call", "sh__run_command", {"command": "cat note"}],
            ["call", "all__echo", {"message": "still here"}],
            ["prompts"],
            ["prompt", "all__simple-prompt"],
            ["resources"],
            ["read", "demo://resource/dynamic/text/1"],
        ],
    )
    names = set(tool_names(tools))
    assert {"files__read_text_file", "db__read_query", "sh__run_command", "all__echo"} < names
    assert not {"files__write_file", "db__write_query"} & names
    assert read["content"][0]["text"] == revived["structuredContent"]["stdout"] == "hello\n"
    assert "42" in query["content"][0]["text"]
    assert denied["error"]["code"] == -32602
    assert "still here" in echoed["content"][0]["text"]
    assert "all__simple-prompt" in [each["name"] for each in prompts["prompts"]]
    assert prompt["messages"] and resources["resources"]
    assert document["contents"][0]["uri"] == "demo://resource/dynamic/text/1"
    assert [record["tool"] for record in box.records_of("db", "denied")] == ["write_query"]
    assert [record["attempt"] for record in box.records_of("sh", "restart")] == [1]
    wait_until(lambda: not box.leftovers(), 10)


@every_client
def test_servers_of_either_generation_serve_a_client_of_either(box, puppet, language, generation):
    path = puppets(
        box,
        puppet,
        old={"ask-tool": "echo"},
        new={"env": {**TOOLS, "GENERATION": "modern"}},
        touchy={"env": {**TOOLS, "PROBE": "exit"}, "restart": language == "python"},
    )
    steps = [["call", f"{name}__echo", {"text": name}] for name in ("old", "new", "touchy")]
    steps = [["list"], *steps, ["call", "new__ask", {}]]
    listed, *results = drive(language, generation, entry_for(box, path), steps, approve_if="?")
    assert len(tool_names(listed)) == 12
    texts = [result["content"][0]["text"] for result in results]
    assert texts == ["old", "new", "touchy", "asked: accept"]
    assert [record["answer"] for record in box.records_of("old", "approval")] == ["accept"]


@pytest.mark.parametrize("waits", [True, False])
def test_a_probe_settles_no_generation(box, puppet, waits):
    wire = box.spawn("serve", "-f", puppets(box, puppet, a={}))
    meta = {"protocolVersion": "2026-07-28", "clientCapabilities": {}}
    meta = {f"io.modelcontextprotocol/{key}": value for key, value in meta.items()}
    wire.send(request("probe", "server/discover", _meta=meta))
    if waits:
        wire.receive()
    wire.send(
        request("open", "initialize", protocolVersion="2025-11-25", capabilities={"roots": {}})
    )
    assert all("result" in wire.receive() for _ in range(1 if waits else 2))
    asked = json.dumps(request(7, "roots/list"))
    wire.send(call(1, "a__echo", print=[asked]))
    assert wire.receive()["method"] == "roots/list"


def test_long_and_odd_names_stay_distinct_and_are_routed(box, puppet):
    own = ["t" * 59 + "a", "t" * 59 + "b", "a.b", "a_b", "語"]
    path = puppets(box, puppet, files={"env": {"TOOLS": tools_named(*own)}})
    wire = box.spawn("serve", "-f", path).opened()
    names = wire.tools()
    assert len(set(names)) == len(own)
    assert all(re.fullmatch(r"files__[A-Za-z0-9_-]{1,57}", name) for name in names)
    assert wire.close() == 0

    # The names hold in another run, even with no listing.
    wire = box.spawn("serve", "-f", path).opened()
    for name in names:
        assert "result" in wire.ask(call(1, name))
    assert [record["tool"] for record in box.records("call")] == own


def test_a_server_that_stalls_or_fails_holds_up_no_other(box, puppet):
    path = puppets(box, puppet, quick={}, slow={}, broken={"secret": "KEY=file:missing"})
    (path.parent / "slow").mkdir()
    (path.parent / "slow/stall").touch()
    warm = box.spawn("serve", "-f", path, "quick", "--wait", "1m").opened()
    warm.tools()
    warm.close()
    wire = box.spawn("serve", "-f", path, "--wait", "1s").opened()
    assert {name.split("__")[0] for name in wire.tools()} == {"quick"}
    wire.send(call("late", "slow__echo", text="x" * 2**22))
    assert text_of(wire.ask(call(1, "quick__echo", text="hi"))) == "hi"
    assert "missing" in wire.ask(call(2, "broken__echo"))["error"]["message"]

    (path.parent / "slow/stall").unlink()
    assert wire.receive()["method"] == "notifications/tools/list_changed"
    assert wire.receive()["id"] == "late"
    assert "slow__echo" in wire.tools()
    assert wire.close() == 0


def test_a_server_that_ends_takes_only_its_own_tools(box, puppet):
    wire = box.spawn("serve", "-f", puppets(box, puppet, a={}, b={}, c={})).opened()
    wire.tools()
    wire.send(call("open", "b__hold"))
    assert "status 3" in wire.ask(call(1, "a__exit", status=3))["error"]["message"]
    assert wire.receive()["method"] == "notifications/tools/list_changed"
    box.cli("stop", f"{box.name}-b")
    assert "mcp-box stop" in wire.receive()["error"]["message"]
    assert wire.receive()["method"] == "notifications/tools/list_changed"
    assert {name.split("__")[0] for name in wire.tools()} == {"c"}
    assert wire.ask(call(2, "a__echo"))["error"]["code"] == -31000
    assert wire.close() == 0


def test_what_reaches_no_server_is_refused_and_recorded(box, puppet):
    path = puppets(box, puppet, a={"deny-tool": "exit"})
    wire = box.spawn("serve", "-f", path).opened()
    wire.send(
        b'{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"a__echo","name":"a__exit"}}\n',
        b"[%b]\n" % json.dumps(call(2, "a__exit")).encode(),
        call(3, "nobody__echo"),
        request(4, "tasks/list"),
        b'{"jsonrpc":"2.0","id":5,"method":"tools/call","params":{"name":"a_\\u005fexit"}}\n',
    )
    codes = {reply["id"]: reply["error"]["code"] for reply in (wire.receive() for _ in range(5))}
    assert codes == {1: -32600, 2: -32600, 3: -32602, 4: -32601, 5: -32602}
    assert wire.close() == 0
    assert "tools/call" not in received(path, "a")
    rules = sorted(record["rule"] for record in box.records("denied"))
    assert rules == ["protocol.batch", "protocol.invalid", "route", "route", "tools.deny"]
    assert "nobody__echo" in box.cli("logs", "serve").stdout


def test_piped_calls_are_answered_and_sigkill_leaves_nothing(box, puppet):
    path = puppets(box, puppet, a={}, b={"args": ["--stubborn"]})
    calls = "".join(json.dumps(call(n, f"{n}__echo", text=n)) + "\n" for n in "ab")
    replies = box.cli("serve", "-f", path, input=calls).stdout.splitlines()
    assert sorted(text_of(json.loads(line)) for line in replies) == ["a", "b"]

    wire = box.spawn("serve", "-f", path, "--no-lazy").opened()
    wire.tools()
    assert len(box.containers()) == 2
    wire.process.kill()
    wait_until(lambda: not box.leftovers(), 10)


def test_a_client_that_was_done_gets_status_0_when_its_last_call_crashes_the_server(box, puppet):
    piped = json.dumps(call(1, "a__exit", status=3)) + "\n"
    done = box.cli("serve", "-f", puppets(box, puppet, a={}), input=piped, status=0)
    assert "exited with status 3" in json.loads(done.stdout.splitlines()[0])["error"]["message"]


def test_when_no_server_starts_the_client_is_told_why(box, puppet):
    box.env["DOCKER_HOST"] = f"unix://{box.folder}/no.sock"
    initialize = request(1, "initialize", protocolVersion="2025-11-25", capabilities={})
    wire = box.spawn("serve", "-f", puppets(box, puppet, a={}, b={}))
    assert "a: " in wire.ask(initialize)["error"]["message"]
    assert wire.process.wait(20) == 125
