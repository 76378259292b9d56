"""What a box is seen to attempt, and how it reaches localhost, addresses and services."""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import sys
import urllib.request
from pathlib import Path

import pytest
from asking import hint_in, run, run_answering, yes
from harness import BINARY, ROOT, call, free_port, request, wait_until, ways
from sdk import drive
from web import hello, serving

# This serves its own word on a port, in the background, and waits without connecting to it.
OWN_SERVER = """
mkdir -p /tmp/www; echo -n own > /tmp/www/index.html
python3 -u -m http.server -d /tmp/www -b {address} {port} > /tmp/log 2>&1 &
until grep -qs Serving /tmp/log; do sleep 0.05; done
"""


@ways("direct", "podman")
@pytest.mark.parametrize("flags", [[], ["-n", "none"], ["--allow-host", "other.test"]])
def test_every_attempt_is_recorded_with_its_call(box, flags):
    asked = []
    with serving(asked.append) as port:
        wire = box.start("shell", *flags).opened()
        for url in ["a.test", f"localhost:{port}", f"127.0.0.2:{port}"]:
            assert "mcp-box blocked" in hint_in(run(wire, f"curl {url}"))
        assert wire.close() == 0
    first, second, third = ([record["seq"]] for record in box.records("call"))
    assert [(r["host"], r.get("port"), r["calls"]) for r in box.records("denied")] == [
        ("a.test", None, first),
        ("localhost", port, second),
        ("127.0.0.2", port, third),
    ]
    assert not asked and f"localhost:{port}" in box.cli("logs", "--denied").stdout


def test_the_boxs_own_name_ports_and_sockets_leave_no_record(box):
    script = OWN_SERVER.format(address="0.0.0.0", port=80)
    script += """curl -sS localhost $(hostname) app.localhost
python3 -c "
import socket
socket.getfqdn(); socket.getnameinfo(('127.0.0.9', 1), 0)
socket.socket(type=socket.SOCK_DGRAM).connect(('127.0.0.1', 9))
assert socket.socket(socket.AF_UNIX).connect_ex('/tmp/none') == 2
" """
    assert box.bash(script).stdout == "own" * 3
    assert not box.records("denied", "egress")


@ways("direct", "podman")
def test_localhost_is_the_users_machine_until_the_box_listens_there(box):
    with serving(hello) as port:
        ours = " ".join(f"{host}:{port}" for host in ("localhost", "127.0.0.1", "[::1]", "0.0.0.0"))
        script = f"curl -sS {ours}" + OWN_SERVER.format(address="0.0.0.0", port=port)
        script += f"curl -sS localhost:{port} api.test:{port}"
        flags = ["--allow-host", f"localhost:{port}", "--allow-host", f"api.test:{port}"]
        done = box.bash(script, *flags, "--add-host", "api.test:127.0.0.1")
    assert done.stdout == "hello" * 4 + "own" + "hello"
    assert [record["host"] for record in box.records("egress")] == ["localhost"] * 4 + ["api.test"]


def test_many_threads_connect_at_once_and_a_second_connect_changes_nothing(box):
    program = """
import concurrent.futures, errno, os, socket, sys
def get(host):
    with socket.socket() as s:
        s.connect((host, int(sys.argv[1])))
        assert s.connect_ex((host, int(sys.argv[1]))) == errno.EISCONN
        assert not os.get_inheritable(s.fileno()) and os.get_blocking(s.fileno())
        s.sendall(b"GET / HTTP/1.0\\r\\n\\r\\n")
        return s.makefile("rb").read().endswith(b"hello")
# With this port taken in the box, the init has to replace the socket of a call to api.test.
own = socket.create_server(("", int(sys.argv[1]))) if sys.argv[2] == "api.test" else None
print(sum(concurrent.futures.ThreadPoolExecutor(4).map(get, [sys.argv[2]] * 200)))
"""
    with serving(hello) as port:
        for host in ("localhost", "api.test"):
            flags = ["--allow-host", f"{host}:{port}", "--add-host", "api.test:127.0.0.1"]
            done = box.cli(*box.argv("shell", *flags, "--", "python3", "-c", program, port, host))
            assert done.stdout == "200\n"
    assert len(box.records("egress")) == 400


def test_a_process_that_hides_its_memory_still_reaches_an_allowed_host(box):
    with serving(hello) as port:
        program = f"""import ctypes, urllib.request as r
ctypes.CDLL(None).prctl(4, 0); print(r.urlopen("http://localhost:{port}").read())"""
        flags = ["--allow-host", f"localhost:{port}"]
        assert (
            box.cli(*box.argv("shell", *flags, "--", "python3", "-c", program)).stdout
            == "b'hello'\n"
        )


def test_where_connections_cannot_be_watched_the_rest_works_and_doctor_says_so(box):
    rule = {"names": ["seccomp"], "action": "SCMP_ACT_ERRNO"}
    profile = box.folder / "profile.json"
    profile.write_text(json.dumps({"defaultAction": "SCMP_ACT_ALLOW", "syscalls": [rule]}))
    engine = box.folder / "docker"
    with_profile = f'shift; set -- run --security-opt seccomp={profile} "$@"'
    engine.write_text(f'#!/bin/sh\n[ "$1" != run ] || {{ {with_profile}; }}\nexec docker "$@"\n')
    engine.chmod(0o755)
    assert "can't be seen" in box.cli("doctor", "--engine", engine).stdout
    assert "can't be seen" not in box.cli("doctor").stdout

    with serving(hello) as port, serving(hello) as later:
        flags = ["--engine", engine, "-n", "ask", "--allow-host", f"localhost:{port}"]
        wire = box.start("shell", *flags, "--add-host", "api.test:127.0.0.1").opened(elicitation={})
        assert run(wire, f"curl -s localhost:{port}")["structuredContent"]["stdout"] == "hello"
        result, questions = run_answering(wire, f"curl -s api.test:{port}", yes())
        assert (result["structuredContent"]["stdout"], len(questions)) == ("hello", 1)
        assert run(wire, f"curl -s localhost:{later}")["structuredContent"]["exit_code"] == 7
        box.cli("allow", box.name, f"localhost:{later}")
        assert run(wire, f"curl -s localhost:{later}")["structuredContent"]["stdout"] == "hello"


def with_name_server(box):
    """mcp-box runs where there is only loopback, and a name server. Returns its list of queries."""
    (box.folder / "resolv.conf").write_text("nameserver 127.0.0.1\n")
    (box.folder / "nsswitch.conf").write_text("passwd: files\nhosts: dns\n")
    steps = [
        f"mount --bind {box.folder / name} /etc/{name}" for name in ("resolv.conf", "nsswitch.conf")
    ]
    steps += [
        "ip link set lo up",
        f'exec {sys.executable} {ROOT / "fixtures/name_server.py"} {BINARY} "$@"',
    ]
    as_root = "" if os.getuid() == 0 else "--map-current-user --keep-caps"
    box.binary = box.folder / "wrapper"
    box.binary.write_text(
        f"#!/bin/sh\nexec unshare {as_root} --mount --net sh -ec '{'; '.join(steps)}' - \"$@\"\n"
    )
    box.binary.chmod(0o755)
    box.env = {name: value for name, value in box.env.items() if "_proxy" not in name.lower()}
    box.env["QUERIES"] = str(queries := box.folder / "queries")
    queries.touch()
    return queries


@pytest.mark.local_engine
def test_srv_and_txt_are_looked_up_for_allowed_domains_only(box):
    queries = with_name_server(box)
    program = """
const dns = require("dns").promises, code = error => error.code;
Promise.all([
  dns.resolveSrv("_mongodb._tcp.cluster.test"),
  dns.resolveTxt("big.cluster.test").then(found => found.flat().join("").length),
  dns.resolveTxt("missing.cluster.test").catch(code),
  dns.resolveSrv("_mongodb._tcp.other.test").catch(code),
  dns.resolveTxt("other.test").catch(code),
]).then(all => console.log(JSON.stringify(all)))"""
    flags = ["-n", "public", "--allow-host", "cluster.test", "--allow-host", "*.cluster.test:27017"]
    done = box.cli(*box.argv("filesystem", *flags, "--exec", "--", "node", "-e", program))
    (service,), *rest = json.loads(done.stdout)
    assert (service["name"], service["port"]) == ("shard.cluster.test", 27017)
    assert rest == [800, "ENOTFOUND", "ENOTFOUND", "ENOTFOUND"]
    assert "other" not in queries.read_text()
    assert box.records("egress")[0]["query"] == "SRV _mongodb._tcp.cluster.test"
    assert len(box.records("egress")) == len(box.records("egress_end"))
    assert box.records("denied")[0]["host"] == "other.test"


@pytest.mark.local_engine
def test_nothing_is_looked_up_before_a_yes_and_a_yes_allows_no_private_address(box):
    queries = with_name_server(box)
    wire = box.start("shell", "-n", "ask", "--allow-private").opened(elicitation={})
    wire.send(call(1, "run_command", command="curl -sS rebound.test:53"))
    question = wire.receive()
    run(wire, "getent hosts another.test")
    assert queries.read_text() == ""
    wire.send({"jsonrpc": "2.0", "id": question["id"], "result": yes()})
    assert "127.0.0.1, which is not a public address" in hint_in(wire.receive()["result"])
    assert "rebound.test" in queries.read_text() and not box.records("egress")

    query = r"\x00\x01\x01\x00\x00\x01\x00\x00\x00\x00\x00\x00\x02_a\x04_tcp\x02db\x04test\x00\x00\x21\x00\x01"
    ask = f"exec 3<>/dev/udp/127.0.0.1/53; printf '{query}' >&3; dd bs=512 count=1 <&3 | grep -ac shard"
    wire.send(call(2, "run_command", command=ask))
    question = wire.receive()
    assert "look up" in question["params"]["message"] and "db.test" not in queries.read_text()
    wire.send({"jsonrpc": "2.0", "id": question["id"], "result": yes()})
    assert wire.receive()["result"]["structuredContent"]["stdout"] == "1\n"
    assert wire.close() == 0


@ways("direct", "podman")
@pytest.mark.parametrize("network", ["none", "ask", "bridge"])
def test_a_published_port_is_on_the_hosts_loopback_only(box, network):
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    wire = box.start("shell", "-n", network, "--publish", f"{port}:8000").opened()
    with pytest.raises(OSError):
        opener.open(url, timeout=30)
    # An OAuth callback listens on the box's own loopback, where the engine's -p can't reach it.
    wire.send(
        call(
            1,
            "run_command",
            command=OWN_SERVER.format(address="127.0.0.1", port=8000) + "touch up; wait",
        )
    )
    wait_until((box.workspace / "up").exists)
    assert opener.open(url, timeout=30).read() == b"own"
    with socket.socket() as elsewhere:
        assert elsewhere.connect_ex(("127.0.0.2", port)) != 0
    assert [(r["host_port"], r["port"]) for r in box.records("ingress")] == [(port, 8000)] * 2

    taken = box.start("shell", "--publish", port).ask(request(0, "initialize"))
    assert f"can't listen on port {port}" in taken["error"]["message"]
    wire.process.terminate()
    wire.process.wait(60)
    socket.create_server(("127.0.0.1", port)).close()


def test_publishing_needs_the_init(box):
    assert (
        "--publish needs it"
        in box.bash("true", "--publish", free_port(), "--transport", "attach", status=125).stderr
    )


@contextlib.contextmanager
def postgresql(folder):
    """Yields the port of a new database on loopback."""
    programs = max(Path("/usr/lib/postgresql").glob("*/bin/initdb")).parent
    folder.mkdir()
    user = {}
    if os.getuid() == 0:  # PostgreSQL refuses to run as root.
        folder.parent.chmod(0o711)
        shutil.chown(folder, "nobody")
        user = {"user": "nobody", "cwd": "/"}
    make = [programs / "initdb", "--no-sync", "-A", "trust", "-U", "app", folder]
    subprocess.run(make, check=True, capture_output=True, **user)
    port = str(free_port())
    start = [programs / "postgres", "-D", folder, "-p", port, "-h", "127.0.0.1", "-k", ""]
    with subprocess.Popen(start, stderr=subprocess.DEVNULL, **user) as server:
        try:
            ready = [programs / "pg_isready", "-q", "-h", "127.0.0.1", "-p", port]
            wait_until(lambda: subprocess.run(ready).returncode == 0)
            yield port
        finally:
            server.terminate()


@pytest.mark.loads_the_disk
def test_the_official_postgres_server_queries_an_unedited_localhost_url(box):
    server, revision = "npx://@modelcontextprotocol/server-postgres", "2024-11-05"
    box.cli("build", server, "--if-missing")
    steps = [["call", "query", {"sql": "select 6 * 7 as answer"}]]
    with postgresql(box.folder / "database") as port:
        url = ["--", f"postgresql://app@localhost:{port}/postgres"]
        (refused,) = drive("typescript", "legacy", box.entry(server, *url), steps, revision)
        assert f"mcp-box allow {box.name} localhost:{port}" in refused["error"]["message"]
        for flags in (["--allow-host", f"localhost:{port}"], ["-n", "ask"]):
            entry = box.entry(server, *flags, *url)
            (found,) = drive(
                "typescript", "legacy", entry, steps, revision, approve_if=f"localhost:{port}"
            )
            assert json.loads(found["content"][0]["text"]) == [{"answer": 42}]
