"""The egress gate, against servers on loopback. No name here is ever asked of a real resolver."""

import hashlib
import json
import socket
import struct
import threading

import pytest
from harness import call, free_port, request, wait_until, ways, with_hosts
from sdk import drive
from web import hello, make_certificate, serving, tcp_server


def allow(name, port):
    return ["--add-host", f"{name}:127.0.0.1", "--allow-host", f"{name}:{port}"]


def python(box, program, *flags, **options):
    return box.cli(
        *box.argv("shell", *flags, "--", "python3", "-c", f"import socket, ssl\n{program}"),
        **options,
    )


@pytest.fixture(autouse=True)
def no_proxy_of_the_testers(box):
    box.env = {
        name: value for name, value in box.env.items() if not name.lower().endswith("_proxy")
    }


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_curl_python_and_node_reach_an_allowed_host(box, scheme):
    certificate = make_certificate(box.folder, "DNS:api.test")
    with serving(hello, certificate if scheme == "https" else None) as port:
        url, flags = (
            f"{scheme}://api.test:{port}/",
            [*allow("api.test", port), "--ca-cert", certificate[0]],
        )
        script = f"curl -sS {url}; python3 -c 'import urllib.request as r; print(r.urlopen(\"{url}\").read())'"
        assert box.bash(script, *flags).stdout == "hellob'hello'\n"
        node = [
            "--exec",
            "--",
            "node",
            "-e",
            f"fetch('{url}').then(r => r.text()).then(console.log)",
        ]
        assert box.cli(*box.argv("filesystem", *flags, *node)).stdout == "hello\n"
        if scheme == "https":
            box.bash(f"curl {url}", *allow("api.test", port), status=60)
    assert {(r["host"], r["port"], r["address"]) for r in box.records("egress")} == {
        ("api.test", port, "127.0.0.1")
    }
    assert len(box.records("egress_end")) == len(box.records("egress"))


@ways("direct", "podman")
def test_another_name_port_or_address_stays_shut(box):
    asked = []
    with (
        serving(lambda r: asked.append(r.path) or hello(r)) as port,
        serving(asked.append) as other,
    ):
        urls = [
            f"API.test.:{port}/yes",
            f"other.test:{port}",
            f"other.test:{port}",
            f"api.test:{other}",
            "api.test",
            f"127.0.0.1:{port}",
        ]
        script = "".join(f"curl -s -o /dev/null {url}; echo $?; " for url in urls)
        done = box.bash(
            script + "ls /sys/class/net; tail -n +2 /proc/net/route", *allow("api.test", port)
        )
    assert done.stdout.split() == ["0", "6", "6", "7", "7", "7", "lo"] and asked == ["/yes"]
    rules = ["network.host", "network.port", "network.port", "network.address", "network.flood"]
    assert [record["rule"] for record in box.records("denied")] == rules
    assert done.stderr.count("--allow-host other.test would") == 1


def test_plain_tcp_with_a_greeting_half_close_and_a_slow_reader(box):
    def digest(connection):
        connection.sendall(b"greeting")
        threading.Event().wait(0.5)
        connection.sendall(
            hashlib.file_digest(connection.makefile("rb"), "sha256").digest() * 2**20
        )

    with tcp_server(digest) as port:
        python(
            box,
            f"""
import hashlib, os, time
data, s = os.urandom(2**25), socket.create_connection(("host.docker.internal", {port}))
assert s.recv(8) == b"greeting"
s.sendall(b"x" + data); s.shutdown(socket.SHUT_WR); time.sleep(0.5)
assert s.makefile("rb").read() == hashlib.sha256(b"x" + data).digest() * 2**20
""",
            "--allow-host",
            f"host.docker.internal:{port}",
        )
    (end,) = box.records("egress_end")
    assert (end["sent"], end["received"], end.get("error")) == (2**25 + 1, 2**25 + 8, None)


def test_a_reset_is_not_passed_on_as_a_clean_end(box):
    def reset(connection):
        connection.recv(1)
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        connection.close()

    with tcp_server(reset) as port:
        program = f"s = socket.create_connection(('a.test', {port})); s.send(b'x'); s.recv(1)"
        assert (
            "ConnectionResetError" in python(box, program, *allow("a.test", port), status=1).stderr
        )


def test_a_hello_for_another_host_is_refused(box):
    received = []
    with tcp_server(lambda connection: received.append(connection.recv(100))) as port:
        program = f"ssl.create_default_context().wrap_socket(socket.create_connection(('a.test', {port})), server_hostname='b.test')"
        python(box, program, *allow("a.test", port), status=1)
        assert wait_until(lambda: received) == [b""]
    (denied,) = box.records("denied")
    assert denied["rule"] == "network.tls" and "b.test" in denied["reason"]


def test_the_next_address_is_tried_and_a_failure_is_recorded(box):
    closed = free_port()
    with serving(hello) as port:
        flags = [
            "--add-host",
            "a.test:127.0.0.2",
            *allow("a.test", port),
            "--allow-host",
            f"a.test:{closed}",
        ]
        assert (
            box.bash(f"curl -s a.test:{port} && ! curl -s a.test:{closed}", *flags).stdout
            == "hello"
        )
    assert box.records("egress")[0]["addresses"] == ["127.0.0.2", "127.0.0.1"]
    assert box.records("egress_end")[0]["address"] == "127.0.0.1"
    assert [record.get("error") for record in box.records("egress_end")] == [
        None,
        "Connection refused",
    ]


def test_public_refuses_a_name_that_leads_to_this_machine(box):
    with_hosts(box, "127.0.0.1 rebound.test\n")
    asked = []
    with serving(asked.append) as port:
        script = f"! curl -s rebound.test:{port} && ! curl -s host.docker.internal:{port} && ! curl -s unknown.test"
        box.bash(script, "-n", "public", "--allow-host", f"*:{port}", "--allow-private")
    assert asked == []
    assert [record["rule"] for record in box.records("denied")] == ["network.address"] * 2
    assert "can't resolve unknown.test" in box.records("egress_end")[0]["error"]


def test_the_hosts_proxy_is_used_except_where_no_proxy_says(box):
    with_hosts(box, "")
    tunnels = []

    def proxy(connection):
        tunnels.append(connection.recv(1000).decode())
        connection.sendall(b"HTTP/1.1 200 OK\r\n\r\nspoken first")

    with tcp_server(proxy) as port:
        box.env.update(HTTPS_PROXY=f"http://me:pw@127.0.0.1:{port}", NO_PROXY=".inner.test")
        script = "cat </dev/tcp/far.test/443; ! curl -s a.inner.test; echo $HTTPS_PROXY"
        assert box.bash(script, "--allow-host", "*.test").stdout == "spoken first\n"
    (asked,) = tunnels
    assert asked.startswith("CONNECT far.test:443 ") and "Basic bWU6cHc=" in asked
    assert [record.get("proxy") for record in box.records("egress")] == [True, None]


def test_floods_are_counted_and_bounded(box):
    with tcp_server(lambda connection: (connection.send(b"x"), connection.recv(1))) as port:
        done = python(
            box,
            f"""
import os, resource
resource.setrlimit(resource.RLIMIT_NOFILE, (4000, 4000))
junk = socket.socket(type=socket.SOCK_DGRAM)
for size in range(100): junk.sendto(os.urandom(size), ("127.0.0.1", 53))
for n in range(2000):
    try: socket.gethostbyname(f"{{n}}.flood.test")
    except OSError: pass
held = []
try:
    while len(held) < 1100:
        s = socket.create_connection(("a.test", {port})); s.recv(1); held.append(s)
except ConnectionResetError: print(len(held))
""",
            *allow("a.test", port),
        )
    assert done.stdout == "1024\n" and len(done.stderr.splitlines()) < 110
    denials = box.records("denied")
    assert (
        len(denials) < 200
        and sum(r.get("count", 1) for r in denials) == box.records("stop")[0]["denials"] == 2001
    )
    assert len(box.records("egress_end")) == 1024


def test_calls_flow_during_a_bulk_transfer(box):
    begun = threading.Event()

    def endless(connection):
        while True:
            connection.sendall(bytes(2**20))
            begun.set()

    with tcp_server(endless) as port:
        wire = box.start("shell", *allow("a.test", port)).opened()
        wire.send(call("bulk", "run_command", command=f"cat </dev/tcp/a.test/{port} >/dev/null"))
        assert begun.wait(60)
        for number in range(3):
            assert "result" in wire.ask(call(number, "run_command", command="true"))
        assert not box.records("egress_end")
        box.cli("stop", box.name)


def test_fetch_gets_a_page_and_not_its_redirect_and_the_log_says_which_call(box):
    def site(request):
        if request.path == "/away":
            return 302, {"Location": "http://elsewhere.test/"}, b""
        return (404, {}, b"") if "robots" in request.path else hello(request)

    with serving(site) as port:
        steps = [
            ["call", "fetch", {"url": f"http://site.test:{port}/{path}"}]
            for path in ("page", "away")
        ]
        page, away = drive("python", "legacy", box.entry("fetch", *allow("site.test", port)), steps)
    assert "hello" in page["content"][0]["text"] and ("error" in away or away["isError"])
    first, second = (record["seq"] for record in box.records("call"))
    assert {tuple(record["calls"]) for record in box.records("egress")} == {(first,), (second,)}
    assert (box.records("denied")[0]["host"], box.records("denied")[0]["calls"]) == (
        "elsewhere.test",
        [second],
    )
    before, after = box.cli("logs").stdout.split("/away")
    assert (
        "site.test" in before.split("/page")[1]
        and "elsewhere.test" in after
        and "elsewhere" not in before
    )


def test_where_the_gate_cannot_run_the_launch_stops_and_config_falls_back(box):
    assert "bridge" not in json.dumps(box.entry("fetch"))
    reply = box.start("fetch", "--transport", "attach").ask(request(0, "initialize"))
    assert "-n bridge" in reply["error"]["message"]
    done = box.cli("config", "fetch", "--transport", "attach")
    assert '"bridge"' in done.stdout and "warning" in done.stderr
    box.cli("config", "fetch", "--transport", "attach", "--allow-host", "a.test", status=125)
    assert (
        "allow list" in box.bash("true", "-n", "bridge", "--allow-host", "a.test", status=2).stderr
    )
    assert not box.records("launch")
