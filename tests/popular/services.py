"""The services on loopback that the popular servers are pointed at."""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from harness import wait_until

ANSWER = "from-the-local-service"
NAMED = {"id": 1, "name": ANSWER, "slug": ANSWER}

# The first part that a request's path holds chooses the answer.
ANSWERS = {
    "/libs/search": {"results": [{"id": "/a/b", "title": ANSWER, "description": ANSWER}]},
    "/supabase": {"data": {"schema": f"type Query {{ schema: String }} # {ANSWER}"}},
    "/followed-projects": {
        "items": [{**NAMED, "id": "1", "vcs_type": "github"}],
        "next_page_token": None,
    },
    "/namespaces": [
        {
            **NAMED,
            "path": "a",
            "kind": "group",
            "full_path": "a",
            "parent_id": None,
            "avatar_url": None,
            "web_url": "a",
            "members_count_with_descendants": 1,
            "billable_members_count": 1,
            "plan": "free",
        }
    ],
    "/scrape": {"success": True, "data": {"markdown": ANSWER}},
    "/0/organizations": [NAMED],
    "/issue/APP-1": {"id": "1", "key": "APP-1", "fields": {"summary": ANSWER}},
    "/datasources": [{**NAMED, "uid": "a", "type": "prometheus"}],
}

MCP_RESULTS = {
    "initialize": {
        "protocolVersion": "2025-06-18",
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "local", "version": "1"},
    },
    "tools/list": {"tools": [{"name": "greet", "inputSchema": {"type": "object"}}]},
    "tools/call": {"content": [{"type": "text", "text": ANSWER}]},
}


class WebService(BaseHTTPRequestHandler):
    """Plays a dev server, a remote MCP server and a little of several companies' APIs."""

    def answer(self, body, kind="application/json", status=200):
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def answer_mcp(self, message):
        if "id" not in message:
            return self.answer("", status=202 if message else 405)
        reply = {"jsonrpc": "2.0", "id": message["id"]}
        if message["method"] in MCP_RESULTS:
            reply["result"] = MCP_RESULTS[message["method"]]
        else:
            reply["error"] = {"code": -32601, "message": "no such method"}
        self.answer(f"event: message\ndata: {json.dumps(reply)}\n\n", "text/event-stream")

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.path == "/":
            self.answer(f"<title>{ANSWER}</title><h1>{ANSWER}</h1>", "text/html")
        elif "/.well-known/" in self.path or self.path == "/robots.txt":
            self.answer("", status=404)
        elif self.path.endswith("/mcp"):
            self.answer_mcp(json.loads(body or "{}"))
        else:
            self.answer(next((ANSWERS[part] for part in ANSWERS if part in self.path), NAMED))

    do_POST = do_GET

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def listening(command, port, **options):
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options
    ) as process:
        try:
            with socket.socket() as probe:
                wait_until(lambda: probe.connect_ex(("127.0.0.1", port)) == 0)
            yield
        finally:
            process.terminate()


def postgresql(folder):
    programs = max(Path("/usr/lib/postgresql").glob("*/bin/initdb")).parent
    folder.mkdir()
    user = {}
    if os.getuid() == 0:  # PostgreSQL refuses to run as root.
        folder.parent.chmod(0o711)
        shutil.chown(folder, "nobody")
        user = {"user": "nobody", "cwd": "/"}
    make = [programs / "initdb", "--no-sync", "-A", "trust", "-U", "app", folder]
    subprocess.run(make, check=True, capture_output=True, **user)
    return listening(
        [programs / "postgres", "-D", folder, "-h", "127.0.0.1", "-k", ""], 5432, **user
    )


@contextlib.contextmanager
def local_services(folder):
    """MongoDB is among them only if `mongod` is on PATH."""
    with contextlib.ExitStack() as stack:
        web = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 3000), WebService))
        threading.Thread(target=web.serve_forever, daemon=True).start()
        stack.callback(web.shutdown)
        stack.enter_context(postgresql(folder / "postgresql"))
        if shutil.which("mongod"):
            (folder / "mongodb").mkdir()
            command = ["mongod", "--dbpath", folder / "mongodb", "--nounixsocket"]
            stack.enter_context(listening(command, 27017))
        yield
