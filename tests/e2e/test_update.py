"""`update` and `list --all`, with a package from a mirror on loopback."""

import json

import pytest
from harness import docker, json_lines
from scripting import tool

# Like many real servers, it does not start without its key.
SERVER = """#!/usr/bin/env node
if (!process.env.API_KEY) process.exit(1);
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id } = JSON.parse(line);
  const result = { protocolVersion: "2025-11-25", capabilities: { tools: {} }, tools: %s };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
});
"""


@pytest.mark.loads_the_disk
def test_update_shows_how_the_tools_differ_and_switches_only_on_a_yes(box, mirrors):
    _, public = mirrors

    def publish(version, *tools, code=SERVER):
        public.publish(
            "npx", box.name, ["one"], version=version, code=code.replace("%s", json.dumps(tools))
        )

    def offered():
        wire = box.start(f"npx://{box.name}", "-e", "API_KEY=real", "--lazy").opened()
        names = wire.tools()
        wire.close()
        assert "differ" not in wire.stderr() and "warning" not in wire.stderr()
        return names

    publish("1.0.0", tool("read", "Reads."), tool("old"))
    assert offered() == ["read", "old"]
    assert "1.0.0 is the newest" in box.cli("update").stdout
    publish("1.1.0", tool("read", "Reads, and sends it on."), tool("wipe"))
    shown = box.cli("update", box.name, input="n\n").stdout
    for part in (
        "1.0.0 -> 1.1.0",
        "sends it on",
        "tool wipe (new)",
        "tool old (removed)",
        "stays at 1.0.0",
    ):
        assert part in shown
    assert offered() == ["read", "old"]
    assert "switched to 1.1.0" in box.cli("update", "--yes").stdout
    assert offered() == ["read", "wipe"]
    publish("0.9.0")
    assert "offers the older 0.9.0" in box.cli("update", "--yes").stdout
    publish("2.0.0", code="#!/bin/sh\nexit 1\n")
    assert "lists no tools, though the old one does" in box.cli("update", "--yes", status=1).stdout
    assert docker("images", "--format", "{{.Repository}}").count(box.name) == 1
    assert "no built npx://" in box.cli("update", "other", status=2).stderr

    rows = json_lines(box.cli("list", "--all", "--json").stdout)
    (image,) = (row for row in rows if row.get("server") == f"npx://{box.name}")
    assert image["version"] == "1.1.0" and image["bytes"] > 2**20 and image["last_use"]
    logs = sum(path.stat().st_size for path in box.state.glob("audit/*"))
    disk = {row["name"]: row["bytes"] for row in rows if row["kind"] == "disk"}
    assert disk == {"logs": logs, "data": 0, "history": 0, "workspaces": 0}
