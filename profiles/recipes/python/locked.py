"""Translates between uv's pinned requirements and a lock's map from each to its files' hashes."""

from __future__ import annotations

import re

from report import fail


def from_requirements(text: str) -> dict[str, list[str]]:
    lines = (line.split("--hash=") for line in text.replace("\\\n", "").splitlines())
    return {first.strip(): [h.strip() for h in hashes] for first, *hashes in lines if first.strip()}


def to_requirements(packages: dict[str, list[str]]) -> str:
    """A lock may be a stranger's, so nothing in it may become one of uv's options."""
    lines = []
    for requirement, hashes in packages.items():
        is_plain = re.fullmatch(r"\w[ -~]*", requirement) and not re.search(r" -|\$", requirement)
        if not is_plain or not all(re.fullmatch(r"\w+:\w+", digest) for digest in hashes):
            fail("its lock is damaged; run 'mcp-box lock --update'")
        lines.append(" --hash=".join([requirement, *hashes]))
    return "\n".join(lines)
