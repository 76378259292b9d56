"""Scripts the puppet's replies, and sets up the ways to reach it that several tests share."""

import json

from harness import request

MODERN_META = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
}


def script(folder, method, *pages, member="result"):
    """Each page is a value, or a string of raw JSON."""
    folder.mkdir(parents=True, exist_ok=True)
    texts = [page if isinstance(page, str) else json.dumps(page) for page in pages]
    lines = "".join(f'"{member}":{text}\n' for text in texts)
    (folder / f"{method.replace('/', '-')}.json").write_text(lines)


def handshake(**more):
    capabilities = {"tools": {}, "prompts": {}, "resources": {}}
    server = {"name": "puppet", "version": "1"}
    return {
        "protocolVersion": "2025-11-25",
        "capabilities": capabilities,
        "serverInfo": server,
        **more,
    }


def tool(name, description=""):
    return {"name": name, "description": description, "inputSchema": {"type": "object"}}


def listed(wire, method):
    result = wire.ask_past_notices(request("list", method))["result"]
    return next(value for value in result.values() if isinstance(value, list))


def policy_file(box, text):
    (box.folder / "policy.yaml").write_text(text)
    return box.folder / "policy.yaml"
