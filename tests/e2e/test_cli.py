import json
import re
import shlex
import subprocess

import pytest
from harness import BINARY, ROOT


def test_config_prints_only_an_entry(box):
    del box.env["XDG_DATA_HOME"]
    box.env["HOME"] = str(box.folder)
    entry = json.loads(box.cli("config", "shell", "--deny-tool", "x").stdout)["mcpServers"]["shell"]
    assert entry["command"] == str(BINARY)
    workspace = box.folder / ".local/share/mcp-box/workspaces/shell"
    assert entry["args"] == [
        "run",
        "shell",
        "--deny-tool",
        "x",
        "--workspace",
        str(workspace),
        "--track",
    ]
    assert entry["env"]["MCP_BOX_HOME"] == str(box.state)


def test_config_makes_paths_absolute_and_keeps_servers_apart(box):
    printed = box.cli(
        "config", "shell", "-w", "here", "--", "--timeout", "5", cwd=box.folder
    ).stdout
    args = json.loads(printed)["mcpServers"]["shell"]["args"]
    assert args[2:] == ["--workspace", str(box.folder / "here"), "--track", "--", "--timeout", "5"]
    a1, a2, b = (box.entry(f"docker://{image}")["args"][-1] for image in ("a/x:1", "a/x:2", "b/x"))
    assert a1 == a2 != b


def test_a_dry_run_prints_the_command_and_makes_nothing(box):
    words = shlex.split(box.cli("run", "shell", "-w", box.folder / "a b", "--dry-run").stdout)
    assert words[1] == "run" and "--read-only" in words
    assert f"type=bind,source={box.folder}/a b,target=/workspace" in words
    assert list(box.folder.iterdir()) == []


@pytest.mark.parametrize(
    "line, cure",
    [
        ("rnu shell", "did you mean 'run'"),
        ("run", "usage: mcp-box run SERVER"),
        ("run shel", "did you mean 'shell'"),
        ("run shell bash", "go after --"),
        ("run shell --deny-tools x", "did you mean '--deny-tool'"),
        ("run shell --deny-tool --exec", "needs its GLOB"),
        ("run shell --deny-tool ''", "name a tool"),
        ("run shell -w a -w b", "given twice"),
        ("run shell -n host", "none"),
        ("run shell --memory lots", "such as 512m"),
        ("run shell --name ../x", "letters, digits"),
        ("run shell --exec", "needs a command"),
        ("run shell --deny-tool x -- bash", "no tools"),
        ("run docker://--privileged", "docker://NAME"),
        ("run 'npx://a; touch x'", "not a package's name"),
        ("run shell --bin x", "npx://"),
        ("run shell --digest abc", "64 hex digits"),
        ("run shell --mount /tmp", "SRC:DST"),
        ("run shell --mount /usr/share:/a:rx", "SRC:DST"),
        ("run shell --mount /no/such:/a", "does not exist"),
        ("run shell --mount /usr/share:/proc/a", "another place"),
        ("run shell --mount ~/.ssh:/keys", "must not reach"),
        ("stop", "--all"),
        ("prune --logs-older-than 30", "such as 30s"),
        ("build shell --push", "--registry"),
        ("build shell --ca-cert /dev/null", "PEM"),
    ],
)
def test_wrong_usage_names_the_cure(box, line, cure):
    done = box.cli(*shlex.split(line), status=2)
    assert cure in done.stderr and done.stdout == ""


def test_help_and_list(box):
    assert "logs" in box.cli("help").stdout
    assert box.cli("run", "--help").stdout == box.cli("help", "run").stdout
    assert "--allow-tool" in box.cli("help", "run").stdout
    rows = [line.split()[:3] for line in box.cli("list").stdout.splitlines()]
    assert ["shell", "built", "none"] in rows and len(rows) == 6


def test_no_library_is_loaded_from_the_working_folder(box):
    for name in re.findall(r"lib\S+ =>", subprocess.check_output(["ldd", BINARY], text=True)):
        (box.folder / name.split()[0]).write_text("planted")
    box.cli("--version", cwd=box.folder)


def test_the_manual_names_real_tests_and_pages():
    model = (ROOT / "docs/threat-model.md").read_text()
    named = re.findall(r"`(\w+)::(\w+)`", model)
    assert len(named) > 10
    for file, test in named:
        assert f"def test_{test}(" in (ROOT / f"tests/e2e/test_{file}.py").read_text()
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text()):
            path = page.parent / (target or page.name)
            assert path.exists(), (page, target)
            assert not anchor or f"# {anchor.replace('-', ' ')}\n" in path.read_text().lower(), (
                anchor
            )
