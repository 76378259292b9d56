"""The request from mcp-box, and the answers to it that frame.sh describes."""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import Any, NoReturn

SERVER = Path("/opt/server")
SOURCE = SERVER / "app"
REQUEST: dict[str, Any] = json.loads(Path("/host/request.json").read_text())


def say(text: str) -> None:
    print(f"install: {text}", file=sys.stderr)


def fail(problem: str) -> NoReturn:
    say(problem)
    sys.exit(1)


def try_again_with(wanted: str) -> NoReturn:
    say(f"wants {wanted}")
    sys.exit(75)
