"""`-n ask`, in the client and in a terminal."""

import time

import pytest
from asking import Terminal, hint_in, run, run_answering, watch, yes
from harness import call, docker, free_port, request, tools_named, wait_until, ways
from sdk import drive, every_client
from web import hello, serving

ASK = ["-n", "ask"]
both_generations = pytest.mark.parametrize("generation", ["legacy", "modern"])


def asking_shell(box, *flags, generation="legacy"):
    wire = box.start("shell", *ASK, *flags)
    return wire.opened(elicitation={}) if generation == "legacy" else wire


@every_client
def test_the_sdk_clients_accept_and_decline(box, language, generation):
    asked = []
    with serving(lambda r: asked.append(r.path) or hello(r)) as good, serving(asked.append) as bad:
        steps = [
            ["call", "run_command", {"command": f"curl -sS localhost:{port}/{path}"}]
            for port, path in [(good, "first"), (bad, ""), (good, "again"), (bad, "")]
        ]
        entry = box.entry("shell", *ASK)
        first, declined, again, _ = drive(language, generation, entry, steps, approve_if=f":{good}")
    assert first["structuredContent"]["stdout"] == again["structuredContent"]["stdout"] == "hello"
    assert asked == ["/first", "/again"]
    assert hint_in(declined).endswith(f"mcp-box allow {box.name} localhost:{bad}")
    calls = [record["seq"] for record in box.records("call")]
    assert [(r["port"], r["answer"], r["calls"]) for r in box.records("approval")] == [
        (good, "accept", calls[:1]),
        (bad, "decline", calls[1:2]),
    ]
    assert len(calls) == len(box.records("result")) == 4


@pytest.mark.parametrize("generation", ["legacy", "modern"])
def test_a_server_behind_serve_asks_too(box, generation):
    with serving(hello) as port:
        project = box.project({"sh": {"server": "shell", "network": "ask"}})
        entry = {"command": str(box.binary), "args": ["serve", "-f", str(project)], "env": box.env}
        steps = [["call", "sh__run_command", {"command": f"curl -sS localhost:{port}"}]]
        (got,) = drive("python", generation, entry, steps, approve_if=f"'{box.name}-sh'")
    assert got["structuredContent"]["stdout"] == "hello"


@ways("direct", "podman")
def test_the_connection_waits_for_the_yes_while_other_calls_flow(box):
    asked = []
    with serving(lambda r: asked.append(r.path) or hello(r)) as port:
        wire = asking_shell(box, "--add-host", "api.test:127.0.0.1")
        wire.send(call(1, "run_command", command=f"curl -sS api.test:{port}"))
        question = wire.receive()
        assert question["params"]["message"].splitlines() == [
            f"mcp-box: let the server '{box.name}' connect to this host?",
            f"api.test:{port}",
            "That is a local address: a service on your own machine.",
            "The open call is to 'run_command'.",
        ]
        assert run(wire, "echo other")["structuredContent"]["stdout"] == "other\n"
        assert not asked and not box.records("egress")
        wire.send({"jsonrpc": "2.0", "id": question["id"], "result": yes()})
        assert wire.receive()["result"]["structuredContent"]["stdout"] == "hello"
    assert box.cli("allow", "--list").stdout == ""


@both_generations
def test_always_and_never_outlast_the_run(box, generation):
    with serving(hello) as good, serving(hello) as bad:
        wire = asking_shell(box, generation=generation)
        for port, choice in [(good, "always"), (bad, "never")]:
            _, questions = run_answering(wire, f"curl localhost:{port}", yes(choice), generation)
            assert len(questions) == 1
        assert wire.close() == 0
        wire = asking_shell(box)
        assert run(wire, f"curl -s localhost:{good}")["structuredContent"]["stdout"] == "hello"
        assert "the user declined it" in hint_in(run(wire, f"curl localhost:{bad}"))
        box.cli("allow", box.name, "--remove", f"localhost:{bad}")
        assert len(run_answering(wire, f"curl localhost:{bad}", yes())[1]) == 1


@both_generations
@pytest.mark.parametrize("answer", [yes(), {"action": "decline"}, {"action": "cancel"}])
def test_a_server_cannot_flood_the_user(box, generation, answer):
    # No name here is looked up, since each has its address.
    names = [f"h{number}.test" for number in range(30)]
    flags = [word for name in names for word in ("--add-host", f"{name}:127.0.0.1")]
    with serving(hello) as port:
        command = f"for h in {' '.join(names)}; do curl -s $h:{port} $h:{port}; done"
        wire = asking_shell(box, *flags, generation=generation)
        result, questions = run_answering(wire, command, answer, generation)
    assert [question.splitlines()[1] for question in questions] == [
        f"{name}:{port}" for name in names[:5]
    ]
    assert "mcp-box allow" in hint_in(result)


def test_a_request_that_was_given_up_is_not_sent_after_a_late_yes(box):
    asked = []
    with serving(lambda r: asked.append(r.path) or hello(r)) as port:
        wire = asking_shell(box)
        wire.send(call(1, "run_command", command=f"curl -m 0.5 localhost:{port}/late"))
        question = wire.receive()
        assert "has yet to answer" in hint_in(wire.receive()["result"])
        wire.send({"jsonrpc": "2.0", "id": question["id"], "result": yes()})
        run(wire, f"curl localhost:{port}/retry")
    assert asked == ["/retry"]


def test_only_the_last_of_a_calls_tries_is_sent_and_a_yes_leaves_no_hint(box):
    asked = []
    with serving(lambda r: asked.append(r.path) or hello(r)) as port:
        wire = asking_shell(box)
        tries = f"curl -m 0.2 localhost:{port}/a; curl -m 0.2 localhost:{port}/b"
        last = f"exec 3<>/dev/tcp/localhost/{port}; echo -e 'GET /c HTTP/1.0\\n' >&3"
        wire.send(call(1, "run_command", command=f"{tries}; {last}; touch sent; cat <&3; false"))
        question = wire.receive()
        wait_until((box.workspace / "sent").exists)
        wire.send({"jsonrpc": "2.0", "id": question["id"], "result": yes()})
        result = wire.receive()["result"]
    assert asked == ["/c"]
    assert "hello" in result["structuredContent"]["stdout"] and "mcp-box" not in str(result)


def test_waiting_for_a_listener_in_the_box_causes_no_question_and_no_hint(box):
    port = free_port()
    start = f"(sleep 0.5; exec python3 -m http.server {port}) >/dev/null 2>&1 &"
    wait = f"until curl -s localhost:{port} >/dev/null; do sleep 0.1; done"
    result = run(asking_shell(box), f"{start} {wait}; false")
    assert result["structuredContent"]["exit_code"] == 1 and "mcp-box" not in str(result)


def test_removing_a_grant_also_ends_a_yes_for_this_run(box):
    with serving(hello) as port:
        wire = asking_shell(box)
        run_answering(wire, f"curl localhost:{port}", yes())
        box.cli("allow", box.name, f"localhost:{port}")
        box.cli("allow", box.name, f"localhost:{port}", "--remove")
        assert len(run_answering(wire, f"curl localhost:{port}", yes("never"))[1]) == 1
    wait_until(lambda: "never" in box.cli("allow", "--list").stdout)
    assert "localhost" not in box.cli("policy", "suggest", box.name).stdout


def test_a_sandbox_is_not_idle_while_a_question_waits(box):
    with serving(hello) as port:
        wire = asking_shell(box, "--idle", "300ms")
        wire.send(
            call(1, "run_command", command=f"curl -m 30 localhost:{port} >got 2>&1 & sleep 0.5")
        )
        question = wire.receive()
        assert wire.receive()["id"] == 1
        time.sleep(1)
        wire.send({"jsonrpc": "2.0", "id": question["id"], "result": yes()})
        wait_until(lambda: box.records("egress"))


@pytest.fixture
def neighbour(box, busybox):
    """The address of a web server in a container of our own."""
    (box.folder / "index.html").write_text("hello")
    mount = ["--volume", f"{box.folder}/index.html:/www/index.html:ro"]
    image = busybox.removeprefix("docker://")
    serve = ["--entrypoint", "/busybox", image, "httpd", "-f", "-p", "8080", "-h", "/www"]
    container = docker("run", "--detach", "--rm", *mount, *serve).strip()
    yield docker(
        "inspect", "-f", "{{.NetworkSettings.Networks.bridge.IPAddress}}", container
    ).strip()
    docker("kill", container)


@pytest.mark.parametrize("client", ["curl", "python", "node", "go"])
def test_each_client_gets_through_after_one_yes(box, go_client, neighbour, client):
    python = (
        "import sys, urllib.request as r; print(r.urlopen(sys.argv[1]).read().decode(), end='')"
    )
    node = "fetch(process.argv[1]).then(r => r.text()).then(t => process.stdout.write(t))"
    command = {
        "curl": "curl -sS",
        "python": f'python3 -c "{python}"',
        "node": f'node -e "{node}"',
        "go": "/get",
    }[client]
    terminal = watch(box)
    with serving(hello) as port:
        hosts = [f"api.test:{port}", f"localhost:{port}", f"{neighbour}:8080"]
        script = " && ".join(f"{command} http://{host}/" for host in hosts * 2)
        flags = [*ASK, "--add-host", "api.test:127.0.0.1", "--mount", f"{go_client}:/get"]
        server = "filesystem" if client == "node" else "shell"
        process = box.start(server, *flags, "--exec", "--", "sh", "-c", script).process
        questions = [terminal.answer("y") for _ in hosts]
        assert process.communicate(timeout=60)[0] == b"hello" * 6
    assert all(host in question for host, question in zip(hosts, questions, strict=True))
    assert "private address" in questions[2] and "No call is open" in questions[2]
    assert [record["by"] for record in box.records("approval")] == ["terminal"] * 3


def test_with_nobody_there_the_refusal_is_immediate_and_a_watcher_changes_that(box):
    with serving(hello) as port, serving(hello) as other:
        wire = box.start("shell", *ASK).opened()
        assert "mcp-box allow" in hint_in(run(wire, f"curl localhost:{port}"))
        assert "nobody is there to ask" in box.records("denied")[0]["reason"]
        assert "nothing waits" in box.cli("approve").stderr

        terminal = watch(box)
        assert "another" in box.cli("approve", "--watch", status=2).stderr
        wire.send(call(1, "run_command", command=f"curl -s localhost:{port}"))
        assert "run_command" in terminal.answer("what?")
        terminal.answer("always")
        assert wire.receive()["result"]["structuredContent"]["stdout"] == "hello"
        wait_until(lambda: str(port) in box.cli("allow", "--list").stdout)

        wire.send(call(2, "run_command", command=f"curl -s localhost:{other}"))
        terminal.read_until("or N: ")
        terminal.process.kill()
        assert "mcp-box allow" in hint_in(wire.receive()["result"])


@pytest.mark.parametrize("how", ["approve", "allow"])
def test_a_question_in_the_client_can_be_settled_from_a_terminal(box, how):
    with serving(hello) as port:
        wire = asking_shell(box)
        wire.send(call(1, "run_command", command=f"curl -s localhost:{port}"))
        question = wire.receive()
        if how == "approve":
            assert f"localhost:{port}" in box.cli("approve", status=1).stdout  # It has no input.
            box.cli("approve", input="y\n")
        else:
            box.cli("allow", box.name, f"localhost:{port}")
        assert wire.receive()["params"] == {"requestId": question["id"]}
        assert wire.receive()["result"]["structuredContent"]["stdout"] == "hello"


def test_a_question_that_the_client_answers_leaves_the_terminal(box):
    with serving(hello) as port:
        wire = asking_shell(box)
        wire.send(call(1, "run_command", command=f"curl -s localhost:{port}"))
        question = wire.receive()
        terminal = Terminal(box)
        terminal.read_until("or N: ")
        wire.send({"jsonrpc": "2.0", "id": question["id"], "result": yes()})
        terminal.read_until("no longer waits")
        assert terminal.process.wait(60) == 0


def test_calls_and_changed_tools_are_answered_in_the_terminal(box, puppet):
    flags = ["--ask-tool", "echo"]
    wire = box.start(puppet, *flags, "-e", f"TOOLS={tools_named('echo')}").opened()
    assert wire.tools() == ["echo"]
    assert "approve --watch" in wire.ask(call(1, "echo"))["result"]["content"][0]["text"]

    terminal = watch(box)
    for typed, goes in [("n", False), ("y", True), ("r", True)]:
        wire.send(call(2, "echo", text="\x1b[2J"))
        assert r'text: "\u001b[2J"' in terminal.answer(typed)
        assert wire.receive()["result"].get("isError", False) != goes
    assert "isError" not in wire.ask(call(3, "echo"))["result"]
    assert wire.close() == 0

    changed = tools_named("echo", description="new words")
    wire = box.start(puppet, "-e", f"TOOLS={changed}").opened()
    wire.ask(request(1, "tools/list"))
    assert "new words" in terminal.read_until("[y/N] ")
    terminal.type("y")
    wait_until(lambda: "no change" in box.cli("approve", puppet, status=None).stderr)
