"""A user of a real client gets past a blocked host by running the command that they were given."""

import re

import pytest
from real_clients import ClaudeCode, GeminiCli, chatting
from web import serving

PAGE = "Hello from the host."


@pytest.mark.parametrize("client", [ClaudeCode, GeminiCli], ids=["claude", "gemini"])
def test_a_blocked_host_is_reached_after_allow_with_no_restart(box, client):
    with (
        serving(lambda _: (200, {}, PAGE.encode())) as port,
        chatting(client, box, box.entry("shell"), "run_command") as chat,
    ):
        fetch = f"curl -sS http://localhost:{port}/"
        blocked = chat.call(command=fetch)
        assert PAGE not in blocked
        # Each client passes on different parts of a result, so the advice must be in those parts.
        advice = re.search(r"mcp-box allow \S+ [\w.]+:\d+", blocked)
        assert advice, f"the model was not told what to allow: {blocked}"
        assert advice[0] == f"mcp-box allow {box.name} localhost:{port}"

        box.cli(*advice[0].split()[1:])

        allowed = chat.call(command=fetch)
        assert PAGE in allowed
        assert "mcp-box allow" not in allowed
        assert chat.finish() == 0

    records = box.records("launch", "denied", "grant", "egress")
    assert [record["event"] for record in records] == ["launch", "denied", "grant", "egress"]
    for attempt in box.records("denied", "egress"):
        assert (attempt["host"], attempt["port"]) == ("localhost", port)
