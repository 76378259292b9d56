"""Runs pip so that each package comes from the first of the user's indexes that has it.

pip takes the highest version on any index, so a public package can replace a private one. This
script gives pip a single index on loopback, which lists the files of the first index only. It also
leaves out the files that are newer than the user's cutoff. /host/indexes.json has the settings.
"""

import base64
import configparser
import html
import importlib
import json
import os
import re
import secrets
import ssl
import subprocess
import sys
import threading
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from html.parser import HTMLParser
from http.client import HTTPException
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import unquote, urljoin, urlsplit
from urllib.request import Request, urlopen

JSON_PAGE = "application/vnd.pypi.simple.v1+json"
UNITS = {"w": "weeks", "d": "days", "h": "hours", "m": "minutes", "s": "seconds"}
DURATION_PART = r"(\d+) *(w(?:eeks?)?|d(?:ays?)?|h(?:ours?)?|m(?:in(?:ute)?s?)?|s(?:econds?)?)[ ,]*"


@dataclass
class File:
    url: str
    requires_python: str | None
    yanked: bool
    uploaded: str | None


class HtmlPage(HTMLParser):
    def __init__(self, url: str) -> None:
        super().__init__()
        self.base = url
        self.files: list[File] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        fields = dict(attrs)
        url = urljoin(self.base, fields.get("href"))
        if tag == "base":
            self.base = url
        elif tag == "a":
            python, uploaded = fields.get("data-requires-python"), fields.get("data-upload-time")
            self.files.append(File(url, python, "data-yanked" in fields, uploaded))


def files_on_page(url: str, content_type: str, text: str) -> list[File]:
    if content_type != JSON_PAGE:
        page = HtmlPage(url)
        page.feed(text)
        return page.files
    files = []
    for file in json.loads(text)["files"]:
        digest = file.get("hashes", {}).get("sha256")
        link = urljoin(url, file["url"])
        link = f"{link.partition('#')[0]}#sha256={digest}" if digest else link
        python, uploaded = file.get("requires-python"), file.get("upload-time")
        files.append(File(link, python, bool(file.get("yanked")), uploaded))
    return files


class Index:
    def __init__(self, url: str, trusted_hosts: list[str]) -> None:
        parts = urlsplit(url)
        self.login, _, host = parts.netloc.rpartition("@")
        self.origin = f"{parts.scheme}://{host}/"
        self.url = urljoin(self.origin, parts.path).rstrip("/")
        self.tls = ssl.create_default_context()
        if host in trusted_hosts or parts.hostname in trusted_hosts:
            self.tls.check_hostname = False
            self.tls.verify_mode = ssl.CERT_NONE

    def files(self, package: str) -> list[File]:
        """Returns nothing only if the index says that it does not have the package."""
        accepted = {"Accept": f"{JSON_PAGE}, text/html;q=0.1"}
        request = Request(f"{self.url}/{package}/", headers=accepted)
        if self.login:
            user, _, password = self.login.partition(":")
            token = base64.b64encode(f"{unquote(user)}:{unquote(password)}".encode()).decode()
            request.add_unredirected_header("Authorization", f"Basic {token}")
        try:
            with urlopen(request, timeout=60, context=self.tls) as page:
                text = page.read().decode(errors="replace")
                files = files_on_page(page.url, page.headers.get_content_type(), text)
        except (OSError, HTTPException, ValueError, KeyError) as error:
            if isinstance(error, HTTPError) and error.code == 404:
                return []
            raise LookupError(f"{self.origin} could not be asked for {package}: {error}") from error
        for file in files:
            if self.login and file.url.startswith(self.origin):
                file.url = file.url.replace("://", f"://{self.login}@", 1)
        return files


def parse_time(text: str) -> datetime:
    moment = datetime.fromisoformat(text)
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def parse_cutoff(text: str) -> datetime:
    """Takes a date, a timestamp, or a duration such as "7 days" or "P7D"."""
    duration = text.lower()
    if re.fullmatch(r"p(\d+[wd])*(t(\d+[hms])+)?", duration):
        duration = duration[1:].replace("t", "")
    if not re.fullmatch(f"(?:{DURATION_PART})+", duration):
        try:
            return parse_time(text)
        except ValueError:
            sys.exit(f"your cutoff '{text}' is not a date or a duration such as '7 days'")
    parts = re.findall(DURATION_PART, duration)
    return datetime.now(UTC) - timedelta(**{UNITS[unit[0]]: int(n) for n, unit in parts})


class FirstIndex:
    def __init__(self, trusted_hosts: list[str]) -> None:
        settings = json.loads(Path("/host/indexes.json").read_text())
        public = importlib.import_module("pip._internal.models.index").PyPI.simple_url
        self.tiers = [[Index(url or public, trusted_hosts) for url in t] for t in settings["tiers"]]
        indexes = [index for tier in self.tiers for index in tier]
        if settings["best_match"]:
            self.tiers = [indexes]
        else:
            # The public index comes last, wherever the user's settings have it.
            self.tiers = [[index for index in tier if index.url != public] for tier in self.tiers]
            self.tiers.append([index for index in indexes if index.url == public])
        self.cutoff = min(map(parse_cutoff, settings["cutoffs"]), default=None)
        self.problems: list[str] = []

    def files(self, package: str) -> list[File]:
        for tier in self.tiers:
            if files := [file for index in tier for file in index.files(package)]:
                return self.old_enough(package, files)
        return []

    def old_enough(self, package: str, files: list[File]) -> list[File]:
        if self.cutoff is None:
            return files
        old = [file for file in files if file.uploaded and parse_time(file.uploaded) < self.cutoff]
        if not old:
            raise LookupError(f"no file of {package} is known to be older than your cutoff")
        return old

    def page(self, package: str) -> str:
        """An index that fails gives an empty page, because the next index might be the public one."""
        try:
            files = self.files(package)
        except LookupError as problem:
            self.problems.append(str(problem))
            files = []
        return "<!DOCTYPE html>\n" + "".join(map(link_to, files))


def link_to(file: File) -> str:
    python = html.escape(file.requires_python or "")
    yanked = ' data-yanked=""' if file.yanked else ""
    return f'<a href="{html.escape(file.url)}" data-requires-python="{python}"{yanked}>file</a>\n'


def serve(index: FirstIndex) -> str:
    """Returns the URL. Its path is a secret, as the host's network may be shared with other users."""
    secret = secrets.token_hex(16)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            asked = re.fullmatch(f"/{secret}/([a-z0-9-]+)/", self.path)
            page = index.page(asked[1]) if asked else ""
            self.send_response(200 if asked else 404)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write(page.encode())

        def log_message(self, *_: object) -> None:
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}/{secret}"


def main(arguments: list[str]) -> int:
    config = configparser.RawConfigParser()
    config.read(os.environ["PIP_CONFIG_FILE"])
    options = config["global"]
    # pip would send its requests to loopback through its own `proxy`, but it respects no_proxy.
    if proxy := options.pop("proxy", None):
        os.environ.update(http_proxy=proxy, https_proxy=proxy)
    unproxied = os.environ.get("no_proxy") or os.environ.get("NO_PROXY", "")  # noqa: SIM112
    os.environ["no_proxy"] = "*" if unproxied == "*" else f"127.0.0.1,{unproxied}"

    index = FirstIndex(options.get("trusted-host", "").split())
    options.update({"index-url": serve(index), "extra-index-url": "", "timeout": "180"})
    with open("/host/first-index.conf", "w") as file:
        config.write(file)
    os.environ["PIP_CONFIG_FILE"] = file.name
    status = subprocess.run([sys.executable, "-m", "pip", *arguments]).returncode
    if status != 0 and index.problems:
        print(index.problems[0], file=sys.stderr)
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
