"""Requests that the gate decrypts, against the same requests through the gate with no bound key."""

import http.server
import os
import ssl
import subprocess
import threading
from pathlib import Path
from statistics import median

from rig import BINARY, rounds, scratch, table

REQUESTS = 1000
# This has the letters and digits of keys, so that the search for one is as slow as it gets.
PIECE = os.urandom(2**19).hex().encode()
PIECES = 1000


class Service(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        if self.path != "/large":
            self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok")
            return
        self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n" % (len(PIECE) * PIECES))
        for _ in range(PIECES):
            self.wfile.write(PIECE)


def make_certificate() -> tuple[Path, Path]:
    certificate, key = scratch() / "cert.pem", scratch() / "key.pem"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
    command += " -subj /CN=bench -addext subjectAltName=DNS:localhost"
    subprocess.run(
        [*command.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True
    )
    return certificate, key


def curl(prefix: list[str], url: str, figure: str) -> list[float]:
    script = 'curl -fs -H "Authorization: Bearer $TOKEN" -o /dev/null -w "$1" "$0"'
    printed = subprocess.check_output(
        [*prefix, "bash", "-c", script, url, f"%{{{figure}}}\n"],
        env=os.environ | {"TOKEN": "tok_MadeUp0123456789MadeUp9876543210"},
        stderr=subprocess.DEVNULL,
    )
    return [float(word) for word in printed.split()]


def run() -> str:
    certificate, key = make_certificate()
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Service) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        host = f"localhost:{server.server_address[1]}"
        boxed = [BINARY, "run", "shell", "--ca-cert", str(certificate)]
        paths = {
            "direct": ["env", f"CURL_CA_BUNDLE={certificate}"],
            "through the gate": [*boxed, "--secret", "TOKEN", "--allow-host", host, "--"],
            "with a bound key": [*boxed, "--secret-for", f"TOKEN={host}", "--"],
        }
        small: dict[str, list[float]] = {name: [] for name in paths}
        rates: dict[str, list[float]] = {name: [] for name in paths}
        for _ in rounds(5):
            for name, prefix in paths.items():
                small[name] += curl(prefix, f"https://{host}/[1-{REQUESTS}]", "time_total")
                rates[name] += curl(prefix, f"https://{host}/large", "speed_download")
        server.shutdown()
    rows = [
        ["a request, kept alive", *(f"{1e3 * median(small[name]):.2f} ms" for name in paths)],
        ["a 1 GB download", *(f"{median(rates[name]) / 1e6:,.0f} MB/s" for name in paths)],
    ]
    return table(["measure", *paths], rows)
