import json
import tomllib

import pytest
from harness import BINARY
from sdk import drive

TOKEN = "ghp_" + "a1B2" * 9
COMMENTED = """\ufeff// Mine: see https://example.com//docs
{
  "theme": "dark", /* stays */
  "mcpServers": {
    "github": {
      "command": "npx", // the runner
      "args": [
        "-y", // don't ask
        "@modelcontextprotocol/server-github",
      ],
      "env": {"GITHUB_PERSONAL_ACCESS_TOKEN": "TOKEN", "LOG_LEVEL": "info"},
    },
    "remote": {"url": "https://example.com//mcp"},
    "time": {"command": "uvx mcp-server-time"}
  },
}
""".replace('TOKEN",', TOKEN + '",').replace("\n", "\r\n")
TOML = """model = "o3" # mine
mcp_servers.dotted.command = 'uvx mcp-server-time'

[mcp_servers.notes]
command = "pipx" # the runner
args = ["run", "--spec", "notes==1.2", "notes-server", "--fast"]

[mcp_servers.notes.env]
API_KEY = "plain-looking-value"

[other]
args = ["x"]
"""


@pytest.fixture
def home(box):
    box.env["HOME"] = str(box.folder / "home")
    (box.folder / "home/notes").mkdir(parents=True)
    return box.folder / "home"


def wrapped(box, entry, name="project/.mcp.json"):
    """The entry after `wrap --write`, and what was said."""
    path = box.folder / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps({"mcpServers": {"s": entry}}))
    said = box.cli("wrap", path, "--write", "--no-build").stderr
    return json.loads(path.read_text())["mcpServers"]["s"], said


def test_only_the_entries_change_and_undo_brings_back_every_byte(box):
    target = box.folder / "dotfiles.json"
    target.write_bytes(COMMENTED.encode())
    target.chmod(0o640)
    path = box.folder / "mcp.json"
    path.symlink_to(target)
    shown = box.cli("wrap", path)
    assert '+        "npx://@modelcontextprotocol/server-github",' in shown.stdout
    assert "remote: left alone: it is a remote URL" in shown.stderr
    assert TOKEN not in shown.stdout + shown.stderr
    assert path.read_bytes() == COMMENTED.encode()

    box.cli("wrap", path, "--write", "--no-build")
    text = path.read_bytes().decode()
    assert text.startswith(COMMENTED[: COMMENTED.index('"npx"')])
    assert all(kept in text for kept in ("// the runner", "// don't ask", "example.com//mcp"))
    assert text.count("\n") == text.count("\r\n") and text.count(TOKEN) == 1
    assert (
        '"--secret",\r\n        "GITHUB_PERSONAL_ACCESS_TOKEN"' in text and "api.github.com" in text
    )
    assert path.is_symlink() and target.stat().st_mode & 0o777 == 0o640
    assert [backup.read_bytes() for backup in box.state.glob("backups/*")] == [COMMENTED.encode()]

    assert "nothing to change" in box.cli("wrap", path, "--write").stderr
    assert path.read_bytes().decode() == text
    box.cli("wrap", path, "--undo")
    assert path.read_bytes() == COMMENTED.encode()


def test_toml_is_changed_in_place_too(box, home):
    path = home / ".codex/config.toml"
    path.parent.mkdir()
    path.write_text(TOML)
    assert (
        "plain-looking-value"
        not in box.cli("wrap", "--client", "codex", "--write", "--no-build").stdout
    )
    config = tomllib.loads(path.read_text())
    notes, dotted = config["mcp_servers"]["notes"], config["mcp_servers"]["dotted"]
    assert (
        " ".join(notes["args"])
        == "run uvx://notes==1.2 --name notes --bin notes-server --workspace-from-client"
        " --workspace-mode ro --network ask --secret API_KEY --data --lazy -- --fast"
    )
    assert notes["env"]["MCP_BOX_HOME"] == dotted["env"]["MCP_BOX_HOME"] == str(box.state)
    assert config["other"] == {"args": ["x"]} and "# the runner" in path.read_text()
    box.cli("wrap", "--client", "codex", "--undo")
    assert path.read_text() == TOML


def test_undo_keeps_the_edits_made_since(box):
    entry, _ = wrapped(box, {"command": "npx", "args": ["-y", "some-server", "--old"]})
    entry["args"][2:2] = ["--allow-host", "example.com"]
    entry["args"][-1] = "--new"
    entry["env"]["MINE"] = "1"
    path = box.folder / "project/.mcp.json"
    path.write_text(json.dumps({"mcpServers": {"s": entry, "added": {"command": "x"}}}, indent=2))
    box.cli("wrap", "--undo", cwd=path.parent)
    assert json.loads(path.read_text())["mcpServers"] == {
        "s": {"command": "npx", "args": ["-y", "some-server", "--new"], "env": {"MINE": "1"}},
        "added": {"command": "x"},
    }


def test_a_shared_file_gets_no_path_of_this_machine(box, home):
    (box.folder / "project/docs").mkdir(parents=True)
    (box.folder / "bin").mkdir()
    (box.folder / "bin/mcp-box").symlink_to(BINARY)
    for name in ("MCP_BOX_HOME", "XDG_CONFIG_HOME", "XDG_RUNTIME_DIR", "DOCKER_HOST"):
        box.env.pop(name, None)
    entry = {"command": "npx", "args": ["a", "./docs", "~/notes"]}
    assert "paths of this machine" in wrapped(box, entry)[1]
    box.env["PATH"] = f"{box.folder / 'bin'}:{box.env['PATH']}"
    boxed, said = wrapped(box, entry)
    assert boxed["command"] == "mcp-box" and boxed["args"][-2:] == ["./docs", "${HOME}/notes"]
    assert str(box.folder) not in json.dumps(boxed) and "paths of this machine" not in said


def test_all_takes_every_clients_file_and_a_policy(box, home):
    files = [home / ".cursor/mcp.json", home / ".gemini/settings.json", home / "notes/.mcp.json"]
    for file in files:
        file.parent.mkdir(exist_ok=True)
        file.write_text(json.dumps({"mcpServers": {"s": {"command": "uvx", "args": ["a"]}}}))
    flags = ["--all", "-p", "internet-off", "--write", "--no-build"]
    table = box.cli("wrap", *flags, cwd=home / "notes").stdout.partition("\nFILE ")[2]
    for file in files:
        args = json.loads(file.read_text())["mcpServers"]["s"]["args"]
        assert "--policy internet-off" in " ".join(args) and "--network" not in args
        assert str(file) in table
    assert "no-such" in box.cli("wrap", "--all", "-p", "no-such", cwd=home, status=2).stderr


@pytest.mark.parametrize(
    "line, reason",
    [
        ("no-such-program", "no-such-program"),
        ("npx -y @modelcontextprotocol/server-filesystem ~", "your home folder"),
        ("npx -y a ${userHome}", "your home folder"),
        ("docker run -i --privileged img", "--privileged"),
        ("docker run -i -v /var/run/docker.sock:/s img", "engine's socket"),
    ],
)
@pytest.mark.local_engine
def test_what_cannot_be_boxed_is_left_alone_with_the_reason(box, home, line, reason):
    command, *args = line.split()
    entry, said = wrapped(box, {"command": command, "args": args})
    assert entry == {"command": command, "args": args}
    assert "s: left alone" in said and reason in said


def test_undo_takes_back_what_wrap_added_and_no_old_secret(box):
    path = box.folder / "project/.mcp.json"
    for before, edit, after in [
        (["uvx", "mcp-server-fetch"], {"args": ["--mine"]}, ["mcp-server-fetch", "--mine"]),
        (
            ["docker", "run", "-e", "A_KEY=older", "img"],
            {"env": {"A_KEY": "newer"}},
            ["run", "-e", "A_KEY", "img"],
        ),
    ]:
        entry, _ = wrapped(box, {"command": before[0], "args": before[1:]})
        entry["args"] += edit.get("args", [])
        entry["env"] |= edit.get("env", {})
        path.write_text(json.dumps({"mcpServers": {"s": entry}}))
        box.cli("wrap", path, "--undo")
        assert json.loads(path.read_text())["mcpServers"]["s"]["args"] == after


def test_the_diff_masks_a_secret_among_the_arguments(box):
    path = box.folder / "mcp.json"
    entry = {
        "command": "npx",
        "args": ["a", "--api-key", "hunter2"],
        "env": {"X_WEBHOOK_URL": "https://example.com/hunter3"},
    }
    path.write_text(json.dumps({"mcpServers": {"s": entry}}, indent=1))
    shown = box.cli("wrap", path).stdout
    assert "--api-key" in shown and "--secret" in shown and "hunter" not in shown


@pytest.mark.parametrize("indent", [None, 1])
def test_the_diff_and_the_table_show_which_keys_are_bound(box, indent):
    path = box.folder / "mcp.json"
    env = {"TAVILY_API_KEY": "tvly-MadeUp0123456789", "OTHER_TOKEN": "hunter2hunter2"}
    entry = {"command": "npx", "args": ["tavily-mcp"], "env": env}
    path.write_text(json.dumps({"mcpServers": {"s": entry}}, indent=indent))
    shown = box.cli("wrap", path).stdout
    assert not any(value in shown for value in env.values())
    for text in (
        '"TAVILY_API_KEY=api.tavily.com"',
        '"TAVILY_API_KEY=body:api_key"',
        '"--secret-in"',
    ):
        assert text in shown
    assert "TAVILY_API_KEY: stays outside" in shown and "OTHER_TOKEN: in the box" in shown


def test_a_broken_file_is_left_alone(box):
    path = box.folder / "mcp.json"
    path.write_text('{"mcpServers": {\n"a": {"command": "npx" "args": ["a"]}}}')
    assert f"{path}:2: " in box.cli("wrap", path, "--write", status=2).stderr
    assert "mcp-box" not in path.read_text()


@pytest.mark.parametrize(
    "client, file, keys",
    [
        ("claude-code", ".claude.json", ["mcpServers"]),
        ("claude-desktop", ".config/Claude/claude_desktop_config.json", ["mcpServers"]),
        ("cursor", ".cursor/mcp.json", ["mcpServers"]),
        ("vscode", ".config/Code/User/mcp.json", ["servers"]),
        ("codex", ".codex/config.toml", ["mcp_servers"]),
        ("gemini", ".gemini/settings.json", ["mcpServers"]),
        ("openclaw", ".openclaw/openclaw.json", ["mcp", "servers"]),
        ("windsurf", ".codeium/windsurf/mcp_config.json", ["mcpServers"]),
        ("zed", ".config/zed/settings.json", ["context_servers"]),
    ],
)
def test_each_client_gets_its_own_shape_and_its_file_is_found(box, home, client, file, keys):
    printed = box.cli("config", "shell", "--client", client)
    servers = tomllib.loads(printed.stdout) if client == "codex" else json.loads(printed.stdout)
    for key in keys:
        servers = servers[key]
    assert servers["shell"]["args"][:2] == ["run", "shell"]
    assert servers["shell"].get("type") == ("stdio" if client == "vscode" else None)
    assert ("claude mcp add shell --env" in printed.stderr) == (client == "claude-code")
    (home / file).parent.mkdir(parents=True, exist_ok=True)
    (home / file).write_text(printed.stdout)
    assert "in a box already" in box.cli("wrap", "--client", client, cwd=home / "notes").stderr


@pytest.mark.loads_the_disk
def test_a_wrapped_server_does_its_old_job_and_an_unbuilt_one_stays(box):
    box.workspace.mkdir()
    (box.workspace / "note").write_text("hello")
    files = {
        "command": "npx",
        "args": ["-y", "@modelcontextprotocol/server-filesystem", str(box.workspace)],
    }
    missing = {"command": "docker", "args": ["run", "-i", "localhost:1/no/such"]}
    path = box.folder / ".claude.json"
    path.write_text(
        json.dumps({"projects": {"/p": {"mcpServers": {"files": files, "gone": missing}}}})
    )
    assert "gone: left alone: its image" in box.cli("wrap", path, "--write", status=125).stderr
    servers = json.loads(path.read_text())["projects"]["/p"]["mcpServers"]
    assert servers["gone"] == missing
    steps = [["call", "read_text_file", {"path": str(box.workspace / "note")}]]
    (read,) = drive("typescript", "legacy", servers["files"], steps)
    assert read["content"][0]["text"] == "hello"
    assert "read_text_file" in box.cli("logs", "files").stdout
