"""`wrap` and `config` find each client's files, and write entries in that client's form."""

import json
import tomllib

import pytest
from sdk import drive

CODE = ".config/Code/User/globalStorage"
SERVER = {"command": "npx", "args": ["-y", "some-server"]}
PLAIN = json.dumps({"mcpServers": {"s": SERVER}})
OPENCODE = json.dumps({"mcp": {"s": {"type": "local", "command": ["npx", "-y", "some-server"]}}})
CODEX = '[mcp_servers.s]\ncommand = "npx"\nargs = ["-y", "some-server"]\n'
CLINE = json.dumps({"mcpServers": {"s": {"transport": {"type": "stdio", **SERVER}}}})


@pytest.fixture
def home(box):
    for name in ("home", "project"):
        (box.folder / name).mkdir()
    box.env["HOME"] = str(box.folder / "home")
    return box.folder / "home"


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def wrap_and_undo(box, files, *options):
    """Checks that `wrap` boxes each file, and that `--undo` brings back its text."""
    for path, text in files.items():
        put(path, text)
    box.cli("wrap", *options, "--write", "--no-build", cwd=box.folder / "project")
    assert [path for path in files if "npx://some-server" not in path.read_text()] == []
    box.cli("wrap", *options, "--undo", cwd=box.folder / "project")
    assert {path: path.read_text() for path in files} == files


def test_every_file_of_a_project_is_found(box, home):
    files = {
        ".mcp.json": json.dumps({"s": SERVER}),
        ".github/mcp.json": PLAIN,
        ".gemini/settings.json": PLAIN,
        ".codex/config.toml": CODEX,
        ".zed/settings.json": json.dumps({"context_servers": {"s": SERVER}}),
        ".kiro/settings/mcp.json": PLAIN,
        ".roo/mcp.json": PLAIN,
        "opencode.json": OPENCODE,
        ".opencode/opencode.jsonc": "// Mine.\n" + OPENCODE,
    }
    wrap_and_undo(box, {box.folder / "project" / name: text for name, text in files.items()})


@pytest.mark.parametrize(
    "client, variables, file, text",
    [
        ("opencode", {}, ".config/opencode/opencode.jsonc", OPENCODE),
        ("copilot", {}, ".copilot/mcp-config.json", PLAIN),
        ("cline", {}, ".cline/data/settings/cline_mcp_settings.json", CLINE),
        ("cline", {}, f"{CODE}/saoudrizwan.claude-dev/settings/cline_mcp_settings.json", PLAIN),
        ("kiro", {}, ".kiro/settings/mcp.json", PLAIN),
        ("roo", {}, f"{CODE}/rooveterinaryinc.roo-cline/settings/mcp_settings.json", PLAIN),
        ("codex", {"CODEX_HOME": "moved"}, "moved/config.toml", CODEX),
        ("claude-code", {"CLAUDE_CONFIG_DIR": "moved"}, "moved/.claude.json", PLAIN),
        ("gemini", {"GEMINI_CLI_HOME": "moved"}, "moved/.gemini/settings.json", PLAIN),
        ("copilot", {"COPILOT_HOME": "moved"}, "moved/mcp-config.json", PLAIN),
        ("opencode", {"OPENCODE_CONFIG": "mine.json"}, "mine.json", OPENCODE),
    ],
    ids=lambda value: "" if "some-server" in value else None,
)
def test_a_users_file_is_found(box, home, client, variables, file, text):
    box.env |= {name: str(home / value) for name, value in variables.items()}
    wrap_and_undo(box, {home / file: text}, "--client", client)


def test_opencodes_references_stay_in_its_own_syntax(box, home):
    (home / "notes").mkdir()
    path = box.folder / "project/opencode.json"
    environment = {"API_KEY": "{file:~/key}", "LEVEL": "{env:LEVEL}"}
    server = {"command": ["npx", "-y", "a", "{env:HOME}/notes"], "environment": environment}
    put(path, json.dumps({"mcp": {"s": server}}))
    box.cli("wrap", path, "--write", "--no-build")
    boxed = json.loads(path.read_text())["mcp"]["s"]
    line = " ".join(boxed["command"])
    assert "--mount {env:HOME}/notes:" in line and line.endswith("-- {env:HOME}/notes")
    assert "secret API_KEY" in line and "$" not in line
    assert boxed.keys() == server.keys() and boxed["environment"].items() >= environment.items()


def test_config_prints_an_entry_that_opencode_can_start(box, home):
    printed = box.cli("config", "shell", "--client", "opencode").stdout
    server = json.loads(printed)["mcp"]["shell"]
    assert server.keys() == {"type", "command", "environment"} and server["type"] == "local"
    command, *args = server["command"]
    entry = {"command": command, "args": args, "env": server["environment"]}
    (ran,) = drive("python", "legacy", entry, [["call", "run_command", {"command": "echo hi"}]])
    assert ran["structuredContent"]["stdout"] == "hi\n"


def test_config_gives_copilot_every_tool(box):
    server = json.loads(box.cli("config", "shell", "--client", "copilot").stdout)["mcpServers"]
    assert (server["shell"]["type"], server["shell"]["tools"]) == ("stdio", ["*"])


def test_config_has_codex_pass_a_secret_on_and_names_the_file_in_use(box, home):
    box.env |= {"CODEX_HOME": str(home / "moved"), "API_KEY": "not-for-the-file"}
    printed = box.cli("config", "shell", "--secret", "API_KEY", "--client", "codex")
    assert tomllib.loads(printed.stdout)["mcp_servers"]["shell"]["env_vars"] == ["API_KEY"]
    assert "not-for-the-file" not in printed.stdout and "add API_KEY" not in printed.stderr
    assert "merge this into ~/moved/config.toml or a project's .codex/config.toml" in printed.stderr
