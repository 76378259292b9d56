"""Runs the clients that scripts/test-clients installed, each against a scripted model."""

import contextlib
import json
import os
import signal
import subprocess

from harness import PATIENCE, ROOT, wait_until
from models import AnthropicModel, GeminiModel
from web import serving

PROGRAMS = ROOT / "build/clients/node_modules/.bin"
MADE_UP_KEY = "not-a-real-key"
PROMPT = "Fetch the page."


class ClaudeCode:
    model = AnthropicModel

    @staticmethod
    def configure(home, name, entry, model_url):
        """Writes the client's settings, and returns its command and its variables."""
        servers = home / "servers.json"
        servers.write_text(json.dumps({"mcpServers": {name: entry}}))
        # The first turn waits for a server in --mcp-config, but not for one in ~/.claude.json.
        options = ["--mcp-config", servers, "--strict-mcp-config", f"--allowedTools=mcp__{name}"]
        return [PROGRAMS / "claude", "--print", PROMPT, *options], {
            "ANTHROPIC_API_KEY": MADE_UP_KEY,
            "ANTHROPIC_BASE_URL": model_url,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            # The model would otherwise have to search for a server's tools before it calls one.
            "ENABLE_TOOL_SEARCH": "false",
        }


class GeminiCli:
    model = GeminiModel

    @staticmethod
    def configure(home, name, entry, model_url):
        """Writes the client's settings, and returns its command and its variables."""
        settings = {
            "mcpServers": {name: {**entry, "trust": True}},
            "security": {
                "auth": {"selectedType": "gemini-api-key"},
                "folderTrust": {"enabled": False},
            },
            "privacy": {"usageStatisticsEnabled": False},
        }
        (home / ".gemini").mkdir()
        (home / ".gemini/settings.json").write_text(json.dumps(settings))
        # With no model named, the client would first ask a model which one to use.
        return [PROGRAMS / "gemini", "--model", "gemini-2.5-pro", "--prompt", PROMPT], {
            "GEMINI_API_KEY": MADE_UP_KEY,
            "GOOGLE_GEMINI_BASE_URL": model_url,
        }


class Chat:
    """A running client, in which the test plays the model."""

    def __init__(self, process, model):
        self._process = process
        self._model = model

    def call(self, **arguments):
        """Makes the model call its tool, and returns the text that the client hands back to it."""
        self._model.calls.put(arguments)
        wait_until(lambda: not self._model.results.empty() or self._process.poll() is not None)
        assert not self._model.results.empty(), "the client exited before it returned a result"
        return self._model.results.get()

    def finish(self):
        """Makes the model end its turn, and returns the client's exit status."""
        self._model.calls.put(None)
        return self._process.wait(PATIENCE)


@contextlib.contextmanager
def chatting(client, box, entry, tool):
    """Yields a Chat with `client`, whose only MCP server is `entry`. pytest captures its output."""
    home, project = box.folder / "home", box.folder / "project"
    home.mkdir()
    project.mkdir()
    model = client.model(tool)
    with serving(model.answer) as port:
        command, variables = client.configure(home, box.name, entry, f"http://127.0.0.1:{port}")
        # Only PATH is inherited, so the client gets none of the user's keys or settings.
        env = {"PATH": os.environ["PATH"], "HOME": home, "TMPDIR": home, **variables}
        process = subprocess.Popen(
            command, env=env, cwd=project, stdin=subprocess.DEVNULL, start_new_session=True
        )
        try:
            yield Chat(process, model)
        finally:
            # Gemini CLI runs as two processes, so the whole group has to end.
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
