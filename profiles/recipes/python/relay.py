"""Lets uv use an index whose certificate is its own CA, which pip accepts and uv does not.

uv talks plain HTTP to a port on loopback, and Python checks the index's certificate. The relay has
no credentials of its own, and only passes on those that uv sends.
"""

from __future__ import annotations

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import Request, urlopen


def relayed(url: str) -> str:
    """Starts a relay to the URL's host, and returns the URL that leads through it."""
    parts = urlsplit(url)
    if parts.scheme != "https":
        return url
    login, at_sign, host = parts.netloc.rpartition("@")
    origin = f"https://{host}/"

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            request = Request(origin + self.path.lstrip("/"))
            for name in ("Accept", "Authorization"):
                if name in self.headers:
                    request.add_unredirected_header(name, self.headers[name])
            try:
                reply = urlopen(request, timeout=60)
            except HTTPError as error:
                reply = error
            body, kind = reply.read(), reply.headers.get_content_type()
            if kind.endswith(("html", "json")):
                body = body.replace(origin.encode(), f"http://{address}/".encode())
            self.send_response(reply.getcode())
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def do_HEAD(self) -> None:
            """uv asks whether it can read part of a wheel, and is told that it can't."""
            self.send_error(405)

        def log_message(self, *_: object) -> None:
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    address = f"127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return parts._replace(scheme="http", netloc=login + at_sign + address).geturl()
