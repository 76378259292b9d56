"""--workspace-from-client and --workspace-mode, and the hint that a failed write gets."""

import json

import pytest
from asking import hint_in, run
from harness import ROOT, call, request
from scripting import MODERN_META
from sdk import drive, every_client

FROM_CLIENT = "--workspace-from-client"


@pytest.fixture
def project(box):
    (box.folder / "my project/data").mkdir(parents=True)
    (box.folder / "my project/.git").mkdir()
    (box.folder / "home").mkdir()
    box.env["HOME"] = str(box.folder / "home")
    box.env.pop("CLAUDE_PROJECT_DIR", None)
    return box.folder / "my project"


def start(box, *flags, cwd):
    return box.spawn(*box.argv("shell", FROM_CLIENT, *flags), cwd=cwd)


def test_the_variable_comes_before_the_working_folder_and_neither_may_be_guarded(box, project):
    def working_folder(variable, cwd):
        env = {**box.env, "CLAUDE_PROJECT_DIR": str(variable)}
        return box.bash("pwd", FROM_CLIENT, "--unsafe-mount", env=env, cwd=cwd).stdout.strip()

    assert working_folder(project, project / "data") == str(project)
    assert working_folder(box.folder / "home", project / "data") == str(project / "data")
    (box.folder / "home/.nvm").mkdir()
    assert working_folder("", box.folder / "home/.nvm") == "/workspace"
    assert working_folder("", box.folder / "home") == "/workspace"


@every_client
def test_a_client_that_starts_in_the_root_folder_is_asked_for_its_root(
    box, project, language, generation
):
    entry = {"command": str(box.binary), "args": box.argv("shell", FROM_CLIENT), "env": box.env}
    steps = [["list"], *[["call", "run_command", {"command": f"touch {name}"}] for name in "ab"]]
    drive(language, generation, entry, steps, root=project.as_uri())
    assert (project / "a").exists() and (project / "b").exists()
    assert len(box.records("start")) == len(box.records("stop")) >= 2
    assert len(box.records("call")) == 2


@pytest.mark.parametrize("answer", ["guarded", "error", "no roots"])
def test_with_no_project_a_write_fails_and_says_why(box, project, answer):
    wire = start(box, cwd="/")
    if answer == "no roots":
        wire.opened()
    else:
        asked = wire.opened(roots={}).receive()
        assert asked["method"] == "roots/list"
        roots = {"result": {"roots": [{"uri": (box.folder / "home").as_uri()}]}}
        error = {"error": {"code": -32601, "message": "no"}}
        wire.send(request("early", "ping"))
        wire.send({"jsonrpc": "2.0", "id": asked["id"], **(error if answer == "error" else roots)})
        assert wire.receive()["id"] == "early"
    assert "has no project open" in hint_in(run(wire, "touch lost"))
    assert wire.close() == 0 and len(box.records("start")) == 1


@pytest.mark.parametrize("has_root", [True, False])
def test_a_server_that_cannot_start_without_its_project_gets_the_root(
    box, project, puppet, make_image, has_root
):
    (project / "needed").touch()
    script = "test -e /workspace/needed && exec python3 -S /puppet.py"
    recipe = (
        f"FROM {puppet.removeprefix('docker://')}\nENTRYPOINT {json.dumps(['sh', '-c', script])}\n"
    )
    wire = box.spawn(*box.argv(make_image("needs-project", recipe), FROM_CLIENT), cwd="/")
    wire.send(
        request(
            1, "initialize", protocolVersion="2025-11-25", capabilities={"roots": {}}, clientInfo={}
        )
    )
    roots = [{"uri": project.as_uri()}] * has_root
    wire.send({"jsonrpc": "2.0", "id": wire.receive()["id"], "result": {"roots": roots}})
    reply = wire.receive()
    assert reply["id"] == 1
    assert "result" in reply if has_root else "-w DIR" in reply["error"]["message"]
    assert wire.close() == (0 if has_root else 1)


def test_a_modern_clients_stream_outlasts_the_change_of_sandbox(box, project):
    meta = {**MODERN_META, "io.modelcontextprotocol/clientCapabilities": {"roots": {}}}
    wire = start(box, cwd="/")
    wire.send(
        request(
            "stream", "subscriptions/listen", notifications={"toolsListChanged": True}, _meta=meta
        )
    )
    assert wire.receive()["method"] == "notifications/subscriptions/acknowledged"
    params = {"name": "run_command", "arguments": {"command": "touch made"}, "_meta": meta}
    asked = wire.ask(request(1, "tools/call", **params))["result"]
    answers = dict.fromkeys(asked["inputRequests"], {"roots": [{"uri": project.as_uri()}]})
    wire.send(
        request(
            2, "tools/call", **params, requestState=asked["requestState"], inputResponses=answers
        )
    )
    got = {message.get("id", message.get("method")) for message in (wire.receive(), wire.receive())}
    assert got == {2, "notifications/subscriptions/acknowledged"} and (project / "made").exists()


@pytest.mark.local_engine
def test_a_request_that_the_first_server_leaves_open_holds_up_no_call(box, project):
    server = box.folder / "server/puppet.py"
    server.parent.mkdir()
    server.write_text((ROOT / "fixtures/puppet.py").read_text().replace("/workspace/", "/tmp/"))
    wire = box.spawn(*box.argv("host:///usr/bin/python3", FROM_CLIENT, "--", server), cwd="/")
    wire.ask(
        request(
            1, "initialize", protocolVersion="2025-11-25", capabilities={"roots": {}}, clientInfo={}
        )
    )
    wire.send(call(2, "hold"), request(None, "notifications/initialized"))
    wire.send(
        {
            "jsonrpc": "2.0",
            "id": wire.receive()["id"],
            "result": {"roots": [{"uri": project.as_uri()}]},
        }
    )
    wire.send(request(3, "ping"))
    assert [wire.receive()["id"] for _ in range(2)] == [2, 3]


def test_a_client_that_leaves_while_it_is_asked_gets_its_answers(box, project):
    wire = start(box, cwd="/").opened(roots={})
    assert wire.receive()["method"] == "roots/list"
    wire.send(call(1, "run_command", command="echo hi"))
    wire.process.stdin.close()
    assert wire.receive()["result"]["structuredContent"]["stdout"] == "hi\n"
    assert wire.process.wait() == 0


@pytest.mark.parametrize("target", ["/workspace/data", "{project}/data"])
def test_one_folder_of_a_read_only_project_is_writable_under_both_paths(box, project, target):
    flags = ["--workspace-mode", "ro", "--mount", f"data:{target.format(project=project)}:rw"]
    wire = start(box, *flags, cwd=project).opened()
    assert (
        run(wire, f"touch /workspace/data/a '{project}/data/b'")["structuredContent"]["exit_code"]
        == 0
    )
    assert sorted(path.name for path in (project / "data").iterdir()) == ["a", "b"]
    for command in ("touch x", f'python3 -c \'open("{project}/x", "w")\'', "mkdir /workspace/x"):
        assert hint_in(run(wire, command)) == (
            "mcp-box blocked a write to the read-only workspace during this call; to allow it, "
            "ask the user to change --workspace-mode to rw in this server's entry."
        )
    assert "--writable /usr/share " in hint_in(run(wire, "touch /usr/share/x"))
    assert "mcp-box" not in str(run(wire, "false"))


def test_a_writable_mount_around_a_read_only_project_leaves_its_git_protected(box, project):
    inner = project / "data"
    (inner / ".git").mkdir()
    flags = ["--workspace-mode", "ro", "--mount", f"{project}:{project}:rw"]
    wire = start(box, *flags, cwd=inner).opened()
    run(wire, f"cd '{inner}'; touch made .git/hook .mcp.json")
    assert sorted(path.name for path in inner.rglob("*")) == [".git", "made"]
