"""Keys that stay outside the box, and rules on requests, against mock services on loopback."""

import base64
import contextlib
import gzip
import json
import socket
import ssl
import subprocess
import threading
from pathlib import Path

import pytest
import yaml
from asking import hint_in, run
from harness import ways, with_hosts
from key_search import places_with
from scripting import policy_file
from web import hello, make_certificate, serving, tcp_server
from websockets.sync.server import serve as serve_websockets

KEY = "tok_MadeUp0123456789MadeUp9876543210"


class Api:
    """A service at https://api.test:PORT that keeps each request, and repeats it in its answer."""

    def __init__(self, box):
        self.certificate = make_certificate(box.folder, "DNS:api.test", "DNS:other.test")
        self.requests = []
        self.answer = self.repeat
        box.env["TOKEN"] = KEY

    def repeat(self, request):
        body = request.rfile.read(int(request.headers.get("Content-Length", 0)))
        seen = {
            "line": f"{request.command} {request.path}",
            "authorization": request.headers.get("Authorization"),
            "body": body.decode(),
        }
        self.requests.append(seen)
        text = json.dumps(seen).encode() + b"\n"
        headers = {"X-Seen": seen["authorization"]}
        if "gzip" in request.headers.get("Accept-Encoding", ""):
            return 200, headers | {"Content-Encoding": "gzip"}, gzip.compress(text)
        return 200, headers, text

    def use_port(self, port):
        self.url = f"https://api.test:{port}"
        self.port = port
        self.reach = ["--add-host", "api.test:127.0.0.1", "--ca-cert", self.certificate[0]]
        self.flags = [*self.reach, "--secret-for", f"TOKEN=api.test:{port}"]


@pytest.fixture
def api(box):
    box.env = {name: value for name, value in box.env.items() if "_proxy" not in name.lower()}
    api = Api(box)
    with serving(lambda request: api.answer(request), api.certificate, keep_alive=True) as port:
        api.use_port(port)
        yield api


def unmasked(box, script, *flags):
    """Returns what the script prints. Base64 carries it past the masking of secrets."""
    done = box.bash(f"set -e -o pipefail; ({script}) | base64", *flags)
    return base64.b64decode(done.stdout).decode()


def curl(*words):
    return 'curl -sS -H "Authorization: Bearer $TOKEN" ' + " ".join(words)


@ways("direct", "tcp", "podman")
def test_the_service_gets_the_key_and_the_box_only_ever_a_placeholder(box, api):
    script = [
        "echo $TOKEN",
        curl("-i", f"{api.url}/a?k=$TOKEN", "-d $TOKEN"),
        curl("--compressed", api.url, api.url),
        f"curl -sS -u me:$TOKEN {api.url}",
        "printf me:$TOKEN | base64 -w0",
    ]
    placeholder, *lines, basic = unmasked(box, "; ".join(script), *api.flags).splitlines()
    assert placeholder != KEY and placeholder[:4] == "tok_" and len(placeholder) == len(KEY)
    real_basic = base64.b64encode(f"me:{KEY}".encode()).decode()
    sent = [*[f"Bearer {KEY}"] * 3, f"Basic {real_basic}"]
    assert [seen["authorization"] for seen in api.requests] == sent
    assert (api.requests[0]["line"], api.requests[0]["body"]) == (
        f"POST /a?k={placeholder}",
        placeholder,
    )
    assert f"X-Seen: Bearer {placeholder}" in lines
    echoed = [json.loads(line)["authorization"] for line in lines[-4:]]
    assert echoed == [*[f"Bearer {placeholder}"] * 3, f"Basic {basic}"]
    records = box.records("http")
    assert [(r["method"], r["path"], r["status"]) for r in records] == [
        ("POST", "/a", 200),
        *[("GET", "/", 200)] * 3,
    ]
    assert len(box.records("egress")) == 3
    assert not any(text in json.dumps(box.records()) for text in (KEY, placeholder))


def test_a_search_of_the_box_finds_a_plain_secret_and_not_a_bound_one(box, api, shell_image):
    def search(*flags):
        wire = box.start("shell", *flags).opened()
        run(wire, curl("--compressed", api.url, "> /tmp/answer"))
        assert api.requests.pop()["authorization"] == f"Bearer {KEY}"
        places = places_with(KEY, box, shell_image)
        assert wire.close() == 0
        return places

    plain = ["--secret", "TOKEN", "--allow-host", f"api.test:{api.port}"]
    assert search(*api.reach, *plain) == ["environment", "files", "memory"]
    assert search(*api.flags) == []


def test_the_usual_files_that_hold_a_bound_key_are_hidden(box, api):
    names = [".mcp.json", ".cursor/mcp.json", ".env.local", "token"]
    for name in names:
        (box.workspace / name).parent.mkdir(parents=True, exist_ok=True)
        (box.workspace / name).write_text(KEY)
    (box.workspace / ".env").write_text("no key")
    flags = [*api.flags, "--secret", f"TOKEN=file:{box.workspace}/token"]
    done = box.bash("grep -rlas . .; true", *flags, "-w", box.workspace)
    assert done.stdout == "./.env\n" and done.stderr.count("as it holds TOKEN") == len(names)
    done = box.bash("true", *flags, "--mount", f"{box.workspace}:/other", status=2)
    assert "the box could read TOKEN in" in done.stderr


def test_a_loopback_address_can_be_bound_and_a_node_client_that_pins_is_told(box, api):
    (box.folder / "ip").mkdir()
    certificate = make_certificate(box.folder / "ip", "IP:127.0.0.1")
    with serving(api.repeat, certificate) as port:
        flags = ["--secret-for", f"TOKEN=127.0.0.1:{port}", "--ca-cert", certificate[0]]
        box.bash(curl(f"https://127.0.0.1:{port}"), *flags)
    assert api.requests[0]["authorization"] == f"Bearer {KEY}"
    node = "https.get(process.argv[1], {ca: []}).on('error', () => setTimeout(() => {}, 500))"
    done = box.cli(*box.argv("filesystem", *api.flags, "--exec", "--", "node", "-e", node, api.url))
    assert "pins certificates" in done.stderr


def test_python_git_node_and_go_trust_the_gate_with_no_setting(box, api, go_client):
    url = f"https://me:$TOKEN@api.test:{api.port}"
    python = (
        "import os, sys, urllib.request as r;"
        "r.urlopen(r.Request(sys.argv[1], headers={'Authorization': os.environ['TOKEN']}))"
    )
    script = [
        f'python3 -c "{python}" {api.url}/python',
        f'git -c http.extraHeader="Authorization: $TOKEN" ls-remote {api.url}/git',
        f"/get {url}/go",
    ]
    box.bash("; ".join(script), *api.flags, "--mount", f"{go_client}:/get")
    node = "fetch(process.argv[1], {headers: {authorization: process.env.TOKEN}})"
    box.cli(
        *box.argv("filesystem", *api.flags, "--exec", "--", "node", "-e", node, api.url + "/node")
    )
    basic = "Basic " + base64.b64encode(f"me:{KEY}".encode()).decode()
    assert {seen["line"].split("/")[1]: seen["authorization"] for seen in api.requests} == {
        "python": KEY,
        "git": KEY,
        "go": basic,
        "node": KEY,
    }


def test_the_query_and_the_body_get_the_key_only_when_asked(box, api):
    places = ["--secret-in", "TOKEN=query", "--secret-in", "TOKEN=body"]
    printed = unmasked(box, curl(f"{api.url}/?k=$TOKEN -d k=$TOKEN"), *api.flags, *places)
    assert (api.requests[0]["line"], api.requests[0]["body"]) == (f"POST /?k={KEY}", f"k={KEY}")
    assert printed.count("tok_") == 3 and KEY not in printed


def test_other_hosts_stay_undecrypted_and_the_authority_is_for_bound_hosts_only(box, api):
    other = ["--add-host", "other.test:127.0.0.1", "--allow-host", f"other.test:{api.port}"]
    script = curl(f"-v https://other.test:{api.port} 2>&1; cat $SSL_CERT_FILE")
    printed = unmasked(box, script, *api.flags, *other)
    assert "issuer: CN=test" in printed and KEY not in api.requests[0]["authorization"]
    assert box.records("http") == [] and "PRIVATE KEY" not in printed
    authority = subprocess.check_output(
        ["openssl", "x509", "-noout", "-text"], input=printed, text=True
    )
    constraints = authority.partition("Name Constraints: critical")[2].partition("Signature")[0]
    assert constraints.split()[:4] == [
        "Permitted:",
        "DNS:api.test",
        "Excluded:",
        "IP:0.0.0.0/0.0.0.0",
    ]


def test_what_could_lead_the_key_astray_is_refused(box, api):
    with (
        serving(api.repeat) as plain,
        tcp_server(lambda c: (c.send(b"SSH-2.0\r\n"), c.recv(1))) as ssh,
    ):
        more = [
            f"--secret-for=TOKEN={host}"
            for host in (f"api.test:{plain}", f"localhost:{plain}", f"api.test:{ssh}")
        ]
        wire = box.start("shell", *api.flags, *more).opened()
        attempts = {
            curl("-f -H 'Host: other.test'", api.url): "its Host header is not api.test",
            curl("-f", f"http://api.test:{plain}"): "had a bound key in plain HTTP",
            curl("--cacert /etc/ssl/certs/ca-certificates.crt", api.url): "pins certificates",
            curl("-f --http2-prior-knowledge", f"http://localhost:{plain}"): "can't be read safely",
            curl(
                f"-k --connect-to ::api.test:{api.port} https://other.test"
            ): "hello for other.test",
            f"cat </dev/tcp/api.test/{ssh}": "spoke first",
        }
        for command, hint in attempts.items():
            assert hint in hint_in(run(wire, command)), command
        assert api.requests == []
        run(wire, curl(f"http://localhost:{plain}"))
        assert api.requests[0]["authorization"] == f"Bearer {KEY}"


@pytest.mark.parametrize("fault", ["unknown authority", "other name"])
def test_a_host_that_cannot_be_verified_gets_nothing(box, api, fault):
    host = "wrong.test" if fault == "other name" else "api.test"
    flags = ["--add-host", f"{host}:127.0.0.1", "--secret-for", f"TOKEN={host}:{api.port}"]
    flags += ["--ca-cert", api.certificate[0]] * (fault == "other name")
    done = box.bash(curl("-k", f"https://{host}:{api.port}"), *flags, status=35)
    assert "can't be verified" in done.stderr and api.requests == []
    assert [record["rule"] for record in box.records("denied")] == ["network.tls"]


def test_events_stream_as_they_come_and_large_bodies_in_bounded_memory(box, api):
    seen_first = threading.Event()

    def events():
        yield f"data: {KEY[:9]}".encode()
        yield f"{KEY[9:]}\n\n".encode()
        assert seen_first.wait(60)
        yield b"data: last\n\n"

    def answer(request):
        if request.path == "/events":
            return 200, {"Content-Type": "text/event-stream"}, events()
        if request.path == "/large":
            return 200, {"Content-Encoding": "gzip"}, gzip.compress(bytes(2**20)) * 300
        size = 0
        while request.command == "PUT" and (chunk := int(request.rfile.readline(), 16)):
            size += len(request.rfile.read(chunk + 2)) - 2
        seen_first.set()
        return 200, {"Connection": "close"}, str(size).encode()

    api.answer = answer
    wire = box.start("shell", *api.flags).opened()
    script = [
        curl("-N", api.url + "/events") + f" | (read a b; [ $b = $TOKEN ] && {curl(api.url)}; cat)",
        curl(api.url + "/large") + " | (sleep 1; wc -c)",
        "head -c 100000000 /dev/zero | " + curl("-T -", api.url),
    ]
    printed = run(wire, "; ".join(script))["structuredContent"]["stdout"]
    assert printed.split() == ["0", "data:", "last", str(300 * 2**20), "100000000"]
    status = Path(f"/proc/{wire.process.pid}/status").read_text()
    assert int(status.partition("VmHWM:")[2].split()[0]) < 50_000


def test_a_websocket_opens_with_the_key_and_never_shows_it(box, api):
    def talk(connection):
        token = connection.request.headers["Authorization"]
        api.requests.append(token)
        connection.send([connection.recv(), token[:9], token[9:]])

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(*api.certificate)
    node = """const key = process.env.TOKEN;
        const socket = new WebSocket(process.argv[1], {headers: {authorization: key}});
        socket.onopen = () => socket.send("hi ");
        socket.onmessage = ({data}) => console.log(data === "hi " + key);"""
    with serve_websockets(talk, "127.0.0.1", 0, ssl=context) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        api.use_port(server.socket.getsockname()[1])
        command = ["node", "-e", node, api.url.replace("https", "wss")]
        done = box.cli(*box.argv("filesystem", *api.flags, "--exec", "--", *command))
    assert (done.stdout, api.requests) == ("true\n", [KEY])
    assert [(r["status"], r["websocket"]) for r in box.records("http")] == [(101, True)]


def test_a_decrypted_connection_goes_through_the_companys_proxy(box, api):
    asked = []

    def copy(source, sink):
        with contextlib.suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(data)

    def proxy(connection):
        asked.append(connection.recv(1000).split()[:2])
        connection.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
        with socket.create_connection(("127.0.0.1", api.port)) as onward:
            threading.Thread(target=copy, args=[onward, connection], daemon=True).start()
            copy(connection, onward)

    with_hosts(box, "")
    with tcp_server(proxy) as port:
        box.env["HTTPS_PROXY"] = f"http://127.0.0.1:{port}"
        box.bash(
            curl("https://api.test"),
            "--secret-for",
            "TOKEN=api.test",
            "--ca-cert",
            api.certificate[0],
        )
    assert asked == [[b"CONNECT", b"api.test:443"]]
    assert api.requests[0]["authorization"] == f"Bearer {KEY}"


def test_rules_make_a_key_read_only_and_the_log_suggests_them(box, api):
    rule = {"host": "api.test", "methods": ["GET"], "paths": ["/repos/me/**"]}
    policy = policy_file(box, yaml.safe_dump({"network": {"http": [rule]}}))
    wire = box.start("shell", *api.flags, "--secret-for", "TOKEN=b.test", "-p", policy).opened()
    assert "TOKEN also goes to b.test, which network.http has no rule for" in wire.stderr()
    run(wire, curl(f"{api.url}/repos/me/issues/12?private=query"))
    for refused in ("-X DELETE {}/repos/me/app", "--path-as-is {}/repos/me/../you"):
        assert "network.http would allow it" in hint_in(
            run(wire, curl("-f", refused.format(api.url)))
        )
    assert wire.close() == 0
    assert [seen["line"] for seen in api.requests] == ["GET /repos/me/issues/12?private=query"]
    (record,) = box.records("http")
    assert record["calls"] == [box.records("call")[0]["seq"]] and "private" not in json.dumps(
        record
    )
    denied = [(r["rule"], r["method"], r["path"]) for r in box.records("denied")]
    assert denied == [
        ("network.http", "DELETE", "/repos/me/app"),
        ("network.http", "GET", "/repos/you"),
    ]

    rows = [row.split() for row in box.cli("logs", box.name).stdout.splitlines()]
    first_call = next(at for at, row in enumerate(rows) if "run_command" in row)
    assert {"(http)", "GET", f"api.test:{api.port}/repos/me/issues/12", "200"} <= set(
        rows[first_call + 2]
    )
    suggested = box.cli("policy", "suggest", box.name).stdout
    assert yaml.safe_load(suggested)["network"]["http"] == [
        {"host": f"api.test:{api.port}", "methods": ["GET"], "paths": ["/repos/me/issues/*"]}
    ]
    policy.write_text(suggested)
    box.cli("policy", "test", "-p", policy, "--log", box.name)
    policy.write_text(suggested.replace("issues", "pulls"))
    assert (
        "network.http"
        in box.cli("policy", "test", "-p", policy, "--log", box.name, status=1).stdout
    )


def test_rules_hold_for_a_host_with_no_key(box):
    policy = policy_file(box, "network: {http: [{host: localhost, methods: [GET]}]}")
    with serving(hello) as port:
        script = f"curl -s localhost:{port}; curl -s -d x localhost:{port}"
        printed = box.bash(script, "-p", policy, "--allow-host", f"localhost:{port}").stdout
    assert printed.startswith('hello{"message":"mcp-box: this POST request')
    assert "has no gate" in box.bash("true", "-p", policy, "-n", "bridge", status=2).stderr


@pytest.mark.parametrize(
    "flags, status, problem",
    [
        ("--secret-for TOKEN", 2, "a secret's name and a host"),
        ("--secret-for TOKEN=*", 2, "any host could then get TOKEN"),
        ("--secret-for TOKEN=env:OTHER", 2, "give the source with --secret"),
        ("--secret-for UNSET=a.test", 2, "UNSET"),
        ("--secret-for SHORT=a.test", 2, "SHORT is too short"),
        ("--secret-in TOKEN=body", 2, "bound to no host"),
        ("--secret-for TOKEN=a.test --secret-in TOKEN=path", 2, "KEY=query or KEY=body"),
        ("--secret-for TOKEN=a.test -n bridge", 2, "has no gate"),
        ("--secret-for TOKEN=a.test --transport attach", 125, "can't run without the init"),
        ("--secret-for TOKEN=a.test --secret COPY=env:TOKEN", 2, "also in the variable COPY"),
    ],
)
def test_a_key_that_cannot_be_kept_outside_stops_the_launch(box, flags, status, problem):
    box.env.update(TOKEN=KEY, SHORT="abc-12")
    done = box.bash("true", *flags.split(), status=status)
    assert problem in done.stderr and KEY not in done.stderr and box.records("launch") == []
