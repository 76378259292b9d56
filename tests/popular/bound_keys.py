"""Has three real servers call TLS mocks of their services, and searches each box for its key."""

import base64
import json
import socket
import sys
import tempfile
from pathlib import Path

from harness import json_lines, request
from key_search import places_with
from main import LOGS, Trial
from services import ANSWER
from web import make_certificate, serving

KEY = "tok_MadeUp0123456789MadeUp9876543210"
BASIC = base64.b64encode(f"ada@example.test:{KEY}".encode()).decode()
# Each has its command, variables, host, call, wanted Authorization header and the mock's answer.
CASES = {
    "github": (
        "npx -y @modelcontextprotocol/server-github",
        {"GITHUB_PERSONAL_ACCESS_TOKEN": KEY},
        "api.github.com",
        ("get_issue", {"owner": "me", "repo": "app", "issue_number": 1}),
        f"Bearer {KEY}",
        {"title": f"{ANSWER} {KEY}"},
    ),
    "atlassian": (
        "uvx mcp-atlassian",
        {
            "JIRA_URL": "https://example.atlassian.net",
            "JIRA_USERNAME": "ada@example.test",
            "JIRA_API_TOKEN": KEY,
        },
        "example.atlassian.net",
        ("jira_get_issue", {"issue_key": "APP-1"}),
        f"Basic {BASIC}",
        {"id": "1", "key": "APP-1", "fields": {"summary": f"{ANSWER} {KEY} {BASIC}"}},
    ),
    "tavily": (
        "npx -y tavily-mcp@latest",
        {"TAVILY_API_KEY": KEY},
        "api.tavily.com",
        ("tavily_search", {"query": "boxes"}),
        f"Bearer {KEY}",
        {"results": [{"title": ANSWER, "url": "https://example.test", "content": KEY}]},
    ),
}


def try_server(name, folder):
    line, env, host, (tool, arguments), wanted, answer = CASES[name]
    trial = Trial(name, folder)
    trial.box.name = name
    listed = json_lines(trial.box.cli("list", "--json").stdout)
    shell_image = next(server["image"] for server in listed if server["name"] == "shell")
    seen = []

    def mock(asked):
        body = asked.rfile.read(int(asked.headers.get("Content-Length", 0)))
        seen.append((asked.headers["Authorization"], body))
        status = 200 if asked.headers["Authorization"] == wanted else 401
        return status, {"Content-Type": "application/json"}, json.dumps(answer).encode()

    entry = trial.wrap(line, env)
    certificate = make_certificate(folder, f"DNS:{host}")
    to_mock = ["--add-host", f"{host}:127.0.0.1", "--ca-cert", certificate[0]]
    with serving(mock, certificate, keep_alive=True, port=443):
        words = [*entry["args"][:2], *to_mock, *entry["args"][2:]]
        wire = trial.box.spawn(*words, env=trial.box.env | entry["env"], cwd=trial.project)
        try:
            client = {"name": "bound-keys", "version": "1"}
            trial.ask(
                wire, "initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client
            )
            wire.send(request(None, "notifications/initialized"))
            result = trial.ask(wire, "tools/call", name=tool, arguments=arguments)
            assert ANSWER in json.dumps(result), result
            assert {header for header, _ in seen} == {wanted}, seen
            assert name != "tavily" or json.loads(seen[0][1])["api_key"] == KEY
            # The search can find what is there, such as the mock's answer.
            assert "memory" in places_with(ANSWER, trial.box, shell_image)
            assert places_with(KEY, trial.box, shell_image) == []
        finally:
            wire.process.communicate(timeout=60)
            trial.keep(wire.stderr())
            trial.box.clean_up()
    print(f"{name}: {len(seen)} requests had the key, and the box did not", flush=True)


def main(names):
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("these servers must not reach the network; run scripts/test-bound-keys")
    LOGS.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        for name in names or CASES:
            try_server(name, Path(scratch).resolve() / name)


if __name__ == "__main__":
    main(sys.argv[1:])
