"""What a stranger's project file may set without --trust, and what its defaults apply to."""

import subprocess

import pytest
import yaml
from harness import ROOT


def dry_run(box, path, *flags, server="a", **options):
    return box.cli("run", server, "-f", path, "--dry-run", *flags, **options)


@pytest.mark.parametrize(
    "line",
    [
        "audit-arguments: none",
        "audit-arguments: full",
        "memory: none",
        "memory: 9g",
        "pids: none",
        "pids: 4097",
        "max-message: 1g",
        "transport: attach",
        "policy: {pin: 'off'}",
        "policy: {limits: {memory: null}}",
        "policy: {limits: {pids: 100000}}",
        "policy: [{workspace: {protect: null}}, {workspace: {protect: [a]}}]",
    ],
)
def test_loosening_a_default_needs_trust(box, line):
    keys = yaml.safe_load(line)
    for path in (
        lambda: box.project({"a": {"server": "shell", **keys}}),
        lambda: box.project({"a": {"server": "shell"}}, defaults=keys),
    ):
        said = dry_run(box, path(), status=2).stderr
        assert f": {line.split(':')[0]} " in said and "--trust" in said
    dry_run(box, path(), "--trust")


def test_an_engine_other_than_the_two_needs_trust(box):
    path = box.project({"a": {"server": "shell", "engine": "true"}})
    assert "runs the program true" in dry_run(box, path, status=2).stderr


@pytest.mark.local_engine
def test_what_only_tightens_needs_no_trust(box):
    policy = {
        "tools": {"allow": ["a"], "deny": ["b"], "ask": ["c"], "read_only": True},
        "rules": [{"name": "slow", "rate": "1/min"}],
        "workspace": {"mode": "rw", "git": "ro", "hide": [".env"], "protect": ["Makefile"]},
        "network": {"mode": "allowlist", "allow": ["a.example.test"], "allow_private": False},
        "limits": {"memory": "2g", "cpus": None, "pids": 512, "call_timeout": None},
        "pin": "block",
    }
    keys = yaml.safe_load("""
        {server: shell, workspace: data, data: true, hide: key, git: ro, network: public,
         env: {A: b}, allow-tool: a, deny-tool: b, ask-tool: c, memory: 8g, cpus: none, pids: 4096,
         max-message: 256m, audit-sync: always, audit-arguments: masked, engine: docker,
         transport: direct, lazy: true, idle: none, restart: true, unsafe-mount: false}""")
    dry_run(box, box.project({"a": {**keys, "policy": policy}}))
    for name in ("files", "db", "docs"):
        dry_run(box, ROOT / "examples/mcp-box.yaml", server=name)


@pytest.mark.parametrize(
    "keys", [{"mount": "hooks:/h:rw"}, {"workspace": "hooks/lib"}, {"workspace": ".gemini"}]
)
def test_a_way_to_write_hooks_or_any_clients_settings_needs_trust(box, keys):
    path = box.project({"a": {"server": "shell", **keys}})
    (path.parent / "hooks").mkdir()
    for arguments in (["init", "-q"], ["config", "core.hooksPath", "hooks"]):
        subprocess.run(["git", *arguments], cwd=path.parent, check=True)
    assert "which your machine obeys" in dry_run(box, path, status=2).stderr


def test_a_default_hide_applies_where_there_is_a_workspace(box):
    servers = {"a": {"server": "shell", "workspace": "."}, "b": {"server": "fetch"}}
    path = box.project(
        {**servers, "c": {"server": "fetch", "hide": "x"}}, defaults={"hide": ".env"}
    )
    (path.parent / ".env").write_text("s3cr3t")
    assert "target=/workspace/.env" in dry_run(box, path).stdout
    dry_run(box, path, server="b")
    assert "target=/workspace/.env" in dry_run(box, path, "-w", path.parent, server="b").stdout
    assert "needs a workspace" in dry_run(box, path, server="c", status=2).stderr
    assert "needs a workspace" in dry_run(box, path, "--hide", "x", server="b", status=2).stderr


def test_other_defaults_pass_over_a_server_that_they_cannot_apply_to(box):
    servers = {
        "a": {"server": "shell", "network": "none"},
        "b": {"server": "shell", "args": ["bash", "-c", "true"]},
        "c": {"server": "shell", "network": "bridge"},
    }
    path = box.project(servers, defaults={"allow-host": "a.example.test", "deny-tool": "wipe"})
    lookup = box.cli("run", "-f", path, "a", "--", "bash", "-c", "! getent hosts a.example.test")
    assert "-n none" in lookup.stderr
    dry_run(box, path, server="b")
    # The bridge would reach more than the list allows.
    assert "has no gate" in dry_run(box, path, "--trust", server="c", status=2).stderr


@pytest.mark.parametrize("line", ["args: --db, /x", "env: A=1, B=2"])
def test_two_values_in_one_are_refused(box, line):
    path = box.folder / "mcp-box.yaml"
    path.write_text(f"servers:\n  a:\n    server: shell\n    {line}\n")
    said = box.cli("run", "a", "-f", path, "--dry-run", status=2).stderr
    assert ":4: this is read as one value" in said
