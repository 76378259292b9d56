"""Fails if a source file includes a header that its folder may not use."""

import re
import sys
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# Each folder may use itself, and the folders and files that are named here.
MAY_USE = {
    "base": "",
    # The init is built with this folder too.
    "base/stream": "",
    "policy": "base",
    "audit": "base",
    "history": "base policy",
    "profiles": "base policy",
    "config": "base policy history/limits.hpp",
    "launcher": "base policy profiles",
    # The init runs alone in any image.
    "launcher/init": "base/stream base/os/passing.hpp proxy/gate/box_messages.hpp",
    "proxy": "base policy audit",
    "proxy/protocol": "base policy audit",
    "proxy/gate": "base policy audit",
    "proxy/conversation": "base policy audit proxy/protocol",
    "proxy/bridge": "base policy audit proxy/protocol",
    "proxy/router": "base policy audit proxy/protocol proxy/conversation",
    "sandbox": "base policy audit history profiles config launcher proxy",
    "sandbox/plan": "base policy audit history profiles config launcher proxy",
    "clients": "base policy audit history profiles config launcher proxy sandbox/plan",
    "cli": "base policy audit history profiles config launcher proxy sandbox clients",
}

# Each folder must not reach these, even by way of another header.
MUST_NOT_REACH = {
    "base/text": "base/loop",
    "base/json": "base/loop",
    "policy": "base/loop",
    "history": "base/loop",
    "audit/read": "audit/view audit/write",
    "audit/write": "audit/view",
    "proxy/protocol": "base/loop",
    "proxy/conversation": "base/loop",
    "proxy/bridge": "base/loop",
    "proxy/router": "base/loop",
    "sandbox/runtime": "sandbox/stdio",
    # These reach the engine only through launcher/backend.hpp.
    "sandbox": "launcher/docker launcher/image",
    "clients": "launcher/docker launcher/image",
    "cli/commands": "launcher/docker launcher/image",
}


def is_under(path: str, places: str) -> bool:
    return any(path == place or path.startswith(f"{place}/") for place in places.split())


@cache
def includes_of(path: str) -> list[str]:
    return re.findall(r'^#include "(.+)"', (ROOT / path).read_text(), re.MULTILINE)


@cache
def reached_from(path: str) -> set[str]:
    direct = includes_of(path)
    return set(direct).union(*map(reached_from, direct))


def violations(path: str) -> list[str]:
    folder = max((name for name in MAY_USE if is_under(path, name)), key=len)
    forbidden = " ".join(places for name, places in MUST_NOT_REACH.items() if is_under(path, name))
    return [
        f"{path} may not include {header}"
        for header in includes_of(path)
        if not is_under(header, f"{folder} {MAY_USE[folder]}")
    ] + [
        f"{path} may not reach {header}"
        for header in sorted(reached_from(path))
        if is_under(header, forbidden)
    ]


if __name__ == "__main__":
    sources = {
        str(p.relative_to(ROOT)) for name in MAY_USE for p in (ROOT / name).rglob("*.[ch]pp")
    }
    sys.exit("\n".join(line for path in sorted(sources) for line in violations(path)) or None)
