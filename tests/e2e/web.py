"""Small HTTP servers on loopback."""

import contextlib
import http.server
import itertools
import socketserver
import ssl
import subprocess
import threading


def make_certificate(folder, *names, marked_as_ca=True):
    """A self-signed one, so that it is its own CA. Returns the paths of it and its key."""
    certificate, key = folder / "cert.pem", folder / "key.pem"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
    command += " -subj /CN=test"
    if not marked_as_ca:
        command += " -addext basicConstraints=critical,CA:FALSE"
    files = ["-addext", f"subjectAltName={','.join(names)}", "-keyout", key, "-out", certificate]
    subprocess.run([*command.split(), *files], check=True, capture_output=True)
    return certificate, key


def hello(_):
    return 200, {"Content-Type": "text/plain"}, b"hello"


@contextlib.contextmanager
def serving(answer, certificate=None, keep_alive=False, port=0):
    """`answer(request)` gives a status, headers and a body, which may come in chunks. Yields the port."""

    class Handler(http.server.BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1" if keep_alive else "HTTP/1.0"

        def do_GET(self):
            status, headers, body = answer(self)
            is_whole = isinstance(body, bytes)
            framing = (
                {"Content-Length": len(body)} if is_whole else {"Transfer-Encoding": "chunked"}
            )
            self.send_response(status)
            for name, value in (framing | headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            if is_whole:
                self.wfile.write(body)
                return
            for chunk in itertools.chain(body, [b""]):
                self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))

        do_HEAD = do_POST = do_PUT = do_DELETE = do_GET

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", port), Handler) as server:
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(*certificate)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield server.server_address[1]
        server.shutdown()


@contextlib.contextmanager
def tcp_server(handle):
    class Server(socketserver.ThreadingTCPServer):
        daemon_threads, request_queue_size = True, 2048

        def finish_request(self, connection, _):
            with contextlib.suppress(OSError):
                handle(connection)

    with Server(("127.0.0.1", 0), None) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield server.server_address[1]
        server.shutdown()
