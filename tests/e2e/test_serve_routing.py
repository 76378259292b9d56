"""Under `serve`, what belongs to one request or one resource reaches that server and no other."""

import json

import pytest
from harness import call, json_lines, request, text_of, tools_named, wait_until
from scripting import MODERN_META, handshake, listed, script

EVERYTHING = "npx://@modelcontextprotocol/server-everything"
STREAM = "io.modelcontextprotocol/subscriptionId"
NOTES = "file:///notes"
NOTES_OF_B = f"mcp-box://b/{NOTES}"


class TwoServers:
    """The puppets a and b behind `serve`. Both list the same resource, template and prompt."""

    def __init__(self, box, puppet):
        server = {"server": puppet, "env": {"TOOLS": tools_named("echo", "hold")}}
        path = box.project({name: {**server, "workspace": name} for name in "ab"})
        self.folder = path.parent
        for name in "ab":
            self._script(name)
        self.wire = box.spawn("serve", "-f", path, "--no-lazy", "--wait", "1m")

    def _script(self, name):
        offered = {"tools": {}, "prompts": {}, "resources": {"subscribe": True}, "completions": {}}
        template = {"name": "any", "uriTemplate": "file:///{path}"}
        for method, result in {
            "initialize": handshake(capabilities=offered),
            "prompts/list": {"prompts": [{"name": "greet"}]},
            "resources/list": {"resources": [{"name": "notes", "uri": NOTES}]},
            "resources/templates/list": {"resourceTemplates": [template]},
            "resources/read": {"contents": [{"uri": NOTES, "text": f"notes of {name}"}]},
            "resources/subscribe": {},
            "resources/unsubscribe": {},
            "completion/complete": {"completion": {"values": [name]}},
        }.items():
            script(self.folder / name, method, result)

    def heard(self, name, method):
        """Returns the params of each message with this method that the server has received."""
        messages = json_lines((self.folder / name / "received").read_text())
        return [message["params"] for message in messages if message.get("method") == method]

    def make_print(self, name, *messages, **params):
        """Has the server print the messages, and returns those that reach the client."""
        asked = call("print", f"{name}__echo", print=[json.dumps(each) for each in messages])
        asked["params"].update(params)
        self.wire.send(asked)
        passed = []
        while "method" in (message := self.wire.receive()):
            passed.append(message)
        assert message["id"] == "print"
        return passed


@pytest.fixture
def servers(box, puppet):
    return TwoServers(box, puppet)


def progress(token, done):
    return request(None, "notifications/progress", progressToken=token, progress=done, total=2)


def updated(uri):
    return request(None, "notifications/resources/updated", uri=uri)


def test_progress_comes_only_from_the_server_that_has_the_call(servers):
    wire = servers.wire.opened()
    wire.send(request("held", "tools/call", name="a__hold", _meta={"progressToken": "t"}))
    assert servers.make_print("b", progress("t", 1)) == []
    assert servers.make_print("a", progress("t", 1), progress("other", 1)) == [progress("t", 1)]
    own_token = {"progressToken": 7}
    assert servers.make_print("b", progress(7, 2), _meta=own_token) == [progress(7, 2)]
    # That call has had its reply, so its token has ended with it.
    assert servers.make_print("b", progress(7, 2)) == []


def test_a_cancellation_reaches_only_the_server_that_has_the_call(box, servers):
    wire = servers.wire.opened()
    wire.send(call("of-a", "a__hold"), call("of-b", "b__hold"))
    wait_until(lambda: servers.heard("a", "tools/call") and servers.heard("b", "tools/call"))
    wire.send(request(None, "notifications/cancelled", requestId="of-a"))

    replies = [{"jsonrpc": "2.0", "id": id, "result": {"content": []}} for id in ("of-a", "of-b")]
    assert servers.make_print("a", *replies) == []
    assert servers.heard("a", "notifications/cancelled") == [{"requestId": "of-a"}]
    wire.send(call("last", "b__echo", print=[json.dumps(replies[1])]))
    assert [wire.receive()["id"], wire.receive()["id"]] == ["of-b", "last"]
    assert servers.heard("b", "notifications/cancelled") == []
    assert wire.close() == 0
    assert box.records_of("a", "result")[0]["outcome"] == "cancelled"


def test_a_completion_goes_to_the_owner_of_its_prompt_or_template(servers):
    wire = servers.wire.opened()

    def complete(**ref):
        argument = {"name": "path", "value": ""}
        return wire.ask(request("c", "completion/complete", ref=ref, argument=argument))

    for owner, ref in [
        ("b", {"type": "ref/prompt", "name": "b__greet"}),
        ("a", {"type": "ref/resource", "uri": "file:///{path}"}),
        ("b", {"type": "ref/resource", "uri": "mcp-box://b/file:///{path}"}),
    ]:
        assert complete(**ref)["result"]["completion"]["values"] == [owner]
    assert [params["ref"] for params in servers.heard("b", "completion/complete")] == [
        {"type": "ref/prompt", "name": "greet"},
        {"type": "ref/resource", "uri": "file:///{path}"},
    ]
    assert complete(type="ref/prompt", name="greet")["error"]["code"] == -32602


def test_colliding_uris_stay_apart(box, servers):
    wire = servers.wire.opened()
    assert [item["uri"] for item in listed(wire, "resources/list")] == [NOTES, NOTES_OF_B]
    templates = [item["uriTemplate"] for item in listed(wire, "resources/templates/list")]
    assert templates == ["file:///{path}", "mcp-box://b/file:///{path}"]
    for name, uri in {"a": NOTES, "b": NOTES_OF_B}.items():
        result = wire.ask(request(name, "resources/read", uri=uri))["result"]
        assert result["contents"] == [{"uri": uri, "text": f"notes of {name}"}]
        assert servers.heard(name, "resources/read") == [{"uri": NOTES}]
        assert [record["uri"] for record in box.records_of(name, "call")] == [NOTES]


def test_a_legacy_subscription_is_one_servers(servers):
    wire = servers.wire.opened()
    assert wire.ask(request(1, "resources/subscribe", uri=NOTES_OF_B))["result"] == {}
    assert servers.make_print("b", updated(NOTES)) == [updated(NOTES_OF_B)]
    assert wire.ask(request(2, "resources/unsubscribe", uri=NOTES_OF_B))["result"] == {}
    for method in ("resources/subscribe", "resources/unsubscribe"):
        assert (servers.heard("a", method), servers.heard("b", method)) == ([], [{"uri": NOTES}])


def test_a_modern_stream_gets_the_changes_that_it_asked_for(servers):
    wire = servers.wire
    assert "result" in wire.ask(request("open", "server/discover", _meta=MODERN_META))
    wanted = {"resourceSubscriptions": [NOTES_OF_B], "promptsListChanged": True}
    wire.send(request("s", "subscriptions/listen", notifications=wanted, _meta=MODERN_META))
    assert wire.receive()["params"] == {"_meta": {STREAM: "s"}, "notifications": wanted}

    def changes(name):
        notices = [request(None, f"notifications/{of}/list_changed") for of in ("tools", "prompts")]
        passed = servers.make_print(name, updated(NOTES), *notices, _meta=MODERN_META)
        assert all(notice["params"]["_meta"] == {STREAM: "s"} for notice in passed)
        return [notice["params"].get("uri", notice["method"]) for notice in passed]

    assert changes("a") == ["notifications/prompts/list_changed"]
    assert changes("b") == [NOTES_OF_B, "notifications/prompts/list_changed"]
    assert servers.heard("a", "resources/subscribe") == []
    assert servers.heard("b", "resources/subscribe") == [{"uri": NOTES}]
    wire.send(request(None, "notifications/cancelled", requestId="s"))
    assert changes("b") == []


@pytest.mark.loads_the_disk
def test_two_copies_of_a_real_server_keep_their_own_traffic(box):
    path = box.project({name: {"server": EVERYTHING} for name in "ab"})
    box.cli("build", "-f", path, "--if-missing")
    wire = box.spawn("serve", "-f", path, "--no-lazy", "--wait", "1m").opened()

    def receive(is_wanted):
        while not is_wanted(message := wire.receive()):
            assert "method" in message, message
        return message

    steps = {"duration": 1, "steps": 2}
    slow = {"name": "b__trigger-long-running-operation", "arguments": steps}
    wire.send(request("slow", "tools/call", **slow, _meta={"progressToken": "t"}))
    for done in (1, 2):
        notice = receive(lambda message: message.get("method") == "notifications/progress")
        assert notice == progress("t", done)
    assert "completed" in text_of(receive(lambda message: message.get("id") == "slow"))

    ref = {"type": "ref/prompt", "name": "b__completable-prompt"}
    argument = {"name": "department", "value": "Eng"}
    reply = wire.ask_past_notices(request("c", "completion/complete", ref=ref, argument=argument))
    assert reply["result"]["completion"]["values"] == ["Engineering"]

    uris = [item["uri"] for item in listed(wire, "resources/list")]
    of_a, of_b = uris[: len(uris) // 2], uris[len(uris) // 2 :]
    assert of_a and of_b == [f"mcp-box://b/{uri}" for uri in of_a]
    assert "result" in wire.ask_past_notices(request("s", "resources/subscribe", uri=of_b[0]))
    wire.send(call("toggle", "b__toggle-subscriber-updates"))
    while (notice := wire.receive()).get("method") != "notifications/resources/updated":
        pass
    assert notice == updated(of_b[0])
