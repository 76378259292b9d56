"""Runs uv with the user's indexes and safeguards, which are in /host/uv.json."""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import sys
from datetime import datetime, timedelta
from pathlib import Path

from report import fail

SETTINGS = Path("/host/uv.json")
UNITS = {"w": "weeks", "d": "days", "h": "hours", "m": "minutes", "s": "seconds"}
DURATION_PART = r"(\d+) *(w(?:eeks?)?|d(?:ays?)?|h(?:ours?)?|m(?:in(?:ute)?s?)?|s(?:econds?)?)[ ,]*"


def parse_cutoff(text: str) -> datetime:
    """Takes a date, a timestamp, or a duration such as "7 days" or "P7D"."""
    duration = text.lower()
    if re.fullmatch(r"p(\d+[wd])*(t(\d+[hms])+)?", duration):
        duration = duration[1:].replace("t", "")
    if re.fullmatch(f"(?:{DURATION_PART})+", duration):
        parts = {UNITS[unit[0]]: int(n) for n, unit in re.findall(DURATION_PART, duration)}
        return datetime.now().astimezone() - timedelta(**parts)
    try:
        return datetime.fromisoformat(text.replace("Z", "+00:00")).astimezone()
    except ValueError:
        fail(f"your cutoff '{text}' is not a date or a duration such as '7 days'")


class Uv:
    def __init__(self, obeys_cutoffs: bool) -> None:
        self.settings: dict[str, list[str]] = (
            json.loads(SETTINGS.read_text()) if SETTINGS.exists() else {}
        )
        self.env = {
            **os.environ,
            "UV_NO_CONFIG": "1",
            "UV_PYTHON_DOWNLOADS": "never",
            "UV_NO_PROGRESS": "1",
            "UV_INSECURE_HOST": " ".join(self.setting("allow-insecure-host")),
        }
        for proxy in self.setting("proxy"):
            self.env.update(HTTP_PROXY=proxy, HTTPS_PROXY=proxy)
        self.program = shutil.which("uv") or self.install_uv()
        self.options = [
            f"--{key}={value}"
            for key in ("only-binary", "index-strategy")
            for value in self.setting(key)
        ]
        if self.setting("no-index"):
            self.options.append("--no-index")
        # A URL may hold a password, so none goes on a command line.
        *first, last = self.indexes()
        self.env.update(UV_INDEX=" ".join(first), UV_DEFAULT_INDEX=last)
        self.env["UV_FIND_LINKS"] = ",".join(self.setting("find-links"))
        if obeys_cutoffs and (cutoffs := self.setting("exclude-newer")):
            self.env["UV_EXCLUDE_NEWER"] = min(map(parse_cutoff, cutoffs)).isoformat()

    def setting(self, key: str) -> list[str]:
        return self.settings.get(key, [])

    def run(self, *words: str | Path, given: str = "") -> subprocess.CompletedProcess[str]:
        env = {name: value for name, value in self.env.items() if value}
        command = [self.program, *words]
        return subprocess.run(
            command, input=given, env=env, cwd="/tmp", text=True, capture_output=True
        )

    def pip(self, verb: str, *words: str, given: str = "") -> subprocess.CompletedProcess[str]:
        command = ["pip", verb, "--python=/opt/server", *self.options, *words]
        done = self.run(*command, given=given)
        if done.returncode == 0 or "CaUsedAsEndEntity" not in done.stderr:
            return done
        self.use_relays()
        return self.run(*command, given=given)

    def use_relays(self) -> None:
        from relay import relayed  # Few installs need it, and it is slow to import.

        for name, separator in (
            ("UV_INDEX", " "),
            ("UV_DEFAULT_INDEX", " "),
            ("UV_FIND_LINKS", ","),
        ):
            self.env[name] = separator.join(map(relayed, self.env[name].split(separator)))
        unproxied = self.env.pop("no_proxy", "") or self.env.get("NO_PROXY", "")
        self.env["NO_PROXY"] = f"127.0.0.1,{unproxied}"

    def indexes(self) -> list[str]:
        """The public index comes last, wherever the user's settings have it."""
        urls = self.setting("indexes") or [""]
        if len(urls) == 1:
            return urls
        emitted = self.run("pip", "compile", "--no-header", "--emit-index-url", "-")
        public = emitted.stdout.split()[1]
        return sorted((url or public for url in urls), key=lambda url: url.rstrip("/") == public)

    def install_uv(self) -> str:
        """This is for a machine that can't pull uv's image."""
        env = {
            **self.env,
            "PIP_INDEX_URL": (self.setting("indexes") or [""])[-1],
            "PIP_TRUSTED_HOST": self.env["UV_INSECURE_HOST"],
        }
        subprocess.run([sys.executable, "-m", "venv", "/tmp/uv"], check=True)
        pip = ["/tmp/uv/bin/pip", "install", "--quiet", "--no-input", "--only-binary=:all:", "uv"]
        if subprocess.run(pip, env=env).returncode != 0:
            fail("uv could not be had, as an image or from your default package index")
        return "/tmp/uv/bin/uv"

    def pythons_for(self, specifier: str) -> list[int]:
        """Returns the minor versions of Python 3 that suit a specifier such as ">=3.10,<3.13"."""
        words = ["python", "list", "--only-downloads", "--offline", "--output-format=json"]
        listed = json.loads(self.run(*words, "--", specifier).stdout or "[]")
        releases = (re.fullmatch(r"3\.(\d+)\.\d+", python["version"]) for python in listed)
        return sorted({int(release[1]) for release in releases if release})
