"""The sentence in a failed result, and `mcp-box allow`."""

import json
import shlex
import shutil
import socket

import pytest
import yaml
from asking import hint_in, run
from harness import call, json_lines, request, wait_until, ways
from web import hello, serving


def follow(box, result, **options):
    """Runs the command that the failed result names."""
    words = shlex.split(hint_in(result).partition("run: ")[2])
    assert words[:2] == ["mcp-box", "allow"]
    return box.cli(*words[1:], **options)


@ways("direct", "podman")
def test_the_hints_command_opens_a_live_box_and_later_ones_until_it_is_removed(box):
    with serving(hello) as port:
        fetch = f"curl -sS localhost:{port}"
        wire = box.start("shell").opened()
        assert "mcp-box" not in json.dumps(run(wire, f"{fetch}; true"))
        assert "mcp-box" not in json.dumps(run(wire, "false"))
        failed = run(wire, fetch)
        assert failed["structuredContent"]["exit_code"] == 7
        assert failed["structuredContent"]["stderr"].endswith("\n" + hint_in(failed))
        assert "in force now" in follow(box, failed).stdout
        assert [(r["host"], r["port"]) for r in box.records("grant")] == [("localhost", port)]
        assert run(wire, fetch)["structuredContent"]["stdout"] == "hello"
        assert wire.close() == 0

        assert box.bash(fetch, "-w", box.workspace).stdout == "hello"
        box.bash(fetch, "-w", box.folder / "other", status=7)
        box.cli("allow", box.name, "--remove", "localhost")
        box.bash(fetch, "-w", box.workspace, status=7)
    assert [record["change"] for record in box.records("grant")] == ["allow", "allow"]
    assert not list(box.workspace.glob("*"))


@pytest.mark.parametrize("mentioned_in", ["call", "settings"])
def test_a_refused_name_is_named_with_its_port(box, mentioned_in):
    with serving(hello) as port:
        url = f"http://api.test:{port}/"
        flags = ["-n", "allowlist", "--add-host", "api.test:127.0.0.1"]
        if mentioned_in == "settings":
            flags += ["-e", f"API={url}"]
        fetch = f"curl -sS {url if mentioned_in == 'call' else '$API'}"
        wire = box.start("shell", *flags).opened()
        follow(box, run(wire, fetch))
        assert run(wire, fetch)["structuredContent"]["stdout"] == "hello"
    suggested = yaml.safe_load(box.cli("policy", "suggest", box.name).stdout)["network"]
    assert (suggested["allow"], suggested["add_host"]) == ([f"api.test:{port}"], [flags[3]])


@pytest.mark.parametrize(
    "flags, named", [("-n none", "-n none"), ("-p internet-off", "the policy internet-off")]
)
def test_a_grant_never_opens_a_box_that_was_given_no_network(box, flags, named):
    asked = []
    with serving(asked.append) as port:
        wire = box.start("shell", *flags.split()).opened()
        assert "no grant applies" in box.cli("allow", box.name, f"localhost:{port}").stderr
        hint = hint_in(run(wire, f"curl localhost:{port}"))
        box.bash(f"curl localhost:{port}", "-w", box.workspace, "-p", "readonly", status=7)
    assert named in hint and "mcp-box allow" not in hint
    assert not asked and not box.records("grant")
    assert [(r["rule"], r["port"]) for r in box.records("denied")] == [("network.mode", port)] * 2


def test_removing_a_grant_ends_its_open_connections(box):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        wire = box.start("shell").opened()
        box.cli("allow", box.name, f"http://127.0.0.1:{port}/path")
        wire.send(call(1, "run_command", command=f"cat </dev/tcp/localhost/{port}"))
        with listener.accept()[0]:
            box.cli("allow", box.name, f"localhost:{port}", "--remove")
            assert wire.receive()["result"]["structuredContent"]["exit_code"] == 1
    assert box.records("egress_end")[0]["error"] == "its grant was removed"
    assert [record["change"] for record in box.records("grant")] == ["allow", "remove"]
    assert "no grant for" in box.cli("allow", box.name, "a.test", "--remove", status=2).stderr


def test_list_inspect_and_suggest_show_grants(box):
    assert "start it once" in box.cli("allow", box.name, "a.test", status=2).stderr
    box.bash("true", "-w", box.workspace)
    box.cli("allow", box.name, "A.test", "[fd00::1]:22")
    box.cli("allow", box.name, "b.test", "not a host", status=2)
    hosts = ["a.test", "[fd00::1]:22"]
    listed = json_lines(box.cli("allow", "--list", box.name, "--json").stdout)
    assert [(row["host"], row["place"]) for row in listed] == [
        (h, str(box.workspace)) for h in hosts
    ]
    assert box.cli("allow", "--list", "another").stdout == ""
    assert json.loads(box.cli("inspect", box.name, "--json").stdout)["grants"]["allow"] == hosts
    suggested = yaml.safe_load(box.cli("policy", "suggest", box.name).stdout)
    assert suggested["network"] == {"mode": "allowlist", "allow": sorted(hosts)}


def test_one_name_in_two_workspaces_is_told_apart_or_refused(box):
    def place_of(host):
        rows = json_lines(box.cli("allow", "--list", "--json").stdout)
        (place,) = (row["place"] for row in rows if row["host"] == host)
        return place

    first, second = box.folder / "first", box.folder / "second"
    box.bash("! getent hosts refused.test", "-w", first)
    box.bash("true", "-w", second)
    assert str(second) in box.cli("allow", box.name, "a.test", status=2).stderr
    box.cli("allow", box.name, "refused.test", cwd=second)
    box.cli("allow", box.name, "here.test", cwd=second)
    box.cli("allow", box.name, "flag.test", "-w", first)
    box.cli("allow", box.records("start")[0]["sandbox"], "id.test", cwd=second)
    places = [place_of(f"{host}.test") for host in ("refused", "here", "flag", "id")]
    assert places == [str(folder) for folder in (first, second, first, first)]
    # The first has this grant now, so it is no longer meant.
    assert str(second) in box.cli("allow", box.name, "refused.test", cwd=second).stdout
    box.cli("allow", box.name, "refused.test", "--remove", cwd=second)
    box.cli("allow", box.name, "refused.test", "--remove", cwd=second, status=2)
    assert place_of("refused.test") == str(first)


@pytest.mark.parametrize("asks_first", [True, False])
def test_a_server_that_is_blocked_as_it_starts_tells_the_client_what_to_allow(
    box, make_image, asks_first
):
    command = json.dumps(["/busybox", "sh", "-c", "/busybox sleep 0.3; /busybox nc 127.0.0.1 5432"])
    recipe = f"FROM scratch\nCOPY busybox /\nENTRYPOINT {command}\n"
    wire = box.start(make_image("needs-database", recipe, shutil.which("busybox")))
    if not asks_first:
        wait_until(lambda: box.records("exit"))
    message = wire.ask(request(1, "tools/list"))["error"]["message"]
    assert message.count(f"mcp-box allow {box.name} localhost:5432") == 1


def test_a_projects_server_is_allowed_a_host_before_it_has_run(box):
    project = box.project({"sh": {"server": "shell"}})
    with serving(hello) as port:
        box.cli("allow", "-f", project, "sh", f"localhost:{port}")
        done = box.cli("run", "-f", project, "sh", "--", "curl", "-s", f"localhost:{port}")
    assert done.stdout == "hello"


def test_grants_made_at_once_are_all_kept_and_a_damaged_file_allows_nothing(box):
    with serving(hello) as port:
        box.bash("true")
        hosts = [f"localhost:{port}", *(f"h{number}.test" for number in range(9))]
        running = [box.spawn("allow", box.name, host).process for host in hosts]
        assert [process.wait(60) for process in running] == [0] * 10
        (stored,) = box.state.glob("grants/*")
        assert sorted(json.loads(stored.read_text())["allow"]) == sorted(hosts)

        stored.write_text(damaged := stored.read_text()[:-5])
        assert "damaged" in box.bash(f"curl localhost:{port}", status=7).stderr
    assert "damaged" in box.cli("allow", box.name, "a.test", status=125).stderr
    assert "damaged" in box.cli("allow", "--list").stderr
    assert stored.read_text() == damaged


def test_a_proxy_that_the_gate_cannot_use_stops_only_what_would_need_it(box):
    box.env["https_proxy"] = "socks5://127.0.0.1:1"
    box.bash("true")
    box.cli("allow", box.name, "a.test")
    box.bash("! curl -s a.test")
    assert "HTTPS_PROXY" in wait_until(lambda: box.records("egress_end"))[0]["error"]
    assert "HTTPS_PROXY" in box.bash("true", "-n", "ask", status=2).stderr
