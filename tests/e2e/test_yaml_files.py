"""Policy, project and settings files mean what their author meant, or are refused."""

import json
import resource

import pytest
from harness import ROOT, call, json_lines, text_of, tools_named

RELEASED = ROOT / "fixtures/released/yaml"


def write(box, text):
    path = box.folder / "file.yaml"
    path.write_text(text)
    return path


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ('tools:\n  deny:\n    - "move_file\nworkspace: {mode: ro}\n', 3, "quote"),
        ("tools:\n\tdeny: [wipe]\n", 2, "a tab"),
        ("tools:\n  deny:\u00a0[wipe]\n", 2, "a no-break space"),
        ("tools:\n  deny:\n    -wipe\n", 2, "a space after each item's '-'"),
        ("tools: {deny: [\u201cwipe\u201d]}\n", 1, "a curly quote"),
        ("rules:\n- name: r\n  argument: path, paths\n  path: .env\n", 3, "[a, b]"),
    ],
)
def test_a_slip_in_a_policy_stops_the_launch(box, text, line, cause):
    path = write(box, text)
    refusal = box.bash("echo started", "-p", path, status=2)
    assert f"{path}:{line}: " in refusal.stderr and cause in refusal.stderr
    assert refusal.stdout == ""


@pytest.mark.parametrize(
    ("slip", "cause"),
    [
        ("deny-tool: -wipe", "starts with '-'"),
        ("deny-tool: [\u201cwipe\u201d]", "a curly quote"),
        ("args:\n      -y", "a space after each item's '-'"),
        ("allow-host: https://a.test/, https://b.test/", "several addresses"),
        ("policy: {tools: {ask: [a b]}}", "has a space"),
    ],
)
def test_a_slip_in_a_project_file_stops_the_launch(box, slip, cause):
    path = write(box, f"servers:\n  s:\n    server: shell\n    {slip}\n")
    refusal = box.cli("run", "s", "-f", path, "--dry-run", status=2).stderr
    assert f"{path}:" in refusal and cause in refusal


@pytest.mark.parametrize("kind", ["comma", "list", "aliases"])
def test_a_costly_file_is_refused_in_little_memory(box, kind):
    doubling = "".join(f"k{n + 1}: &k{n + 1} [*k{n}, *k{n}]\n" for n in range(40))
    text, cause = {
        "comma": (",", "not valid YAML"),
        "list": ("- a\n" * (2**22 - 1), "limit of 500000 values"),
        "aliases": ("k0: &k0 a\n" + doubling, "aliases make the file too large"),
    }[kind]
    # AddressSanitizer reserves terabytes at its start, so there only the refusal is checked.
    sanitized = b"__asan_init" in box.binary.read_bytes()

    def limit_memory():
        if not sanitized:
            resource.setrlimit(resource.RLIMIT_DATA, (2**27, 2**27))

    refusal = box.cli("policy", "show", write(box, text), status=2, preexec_fn=limit_memory)
    assert cause in refusal.stderr


def test_commas_and_merge_keys_mean_what_they_say(box, puppet):
    path = write(
        box,
        f"""
servers:
  base: &base
    server: {puppet}
    policy:
      tools:
        deny: move_file, wipe
  merged:
    <<: *base
    name: {box.name}
    env: {{TOOLS: {json.dumps(tools_named("echo", "move_file", "wipe"))}}}
""",
    )
    wire = box.spawn("run", "merged", "-f", path, "-w", box.workspace)
    assert wire.tools() == ["echo"]
    assert "tools.deny 'wipe'" in json.dumps(wire.ask(call(1, "wipe")))
    assert "tools.deny" not in text_of(wire.ask(call(2, "echo")))


def test_a_released_policy_means_the_same(box):
    """policy-shown.jsonl is what the released version showed for it."""
    shown = box.cli("policy", "show", RELEASED / "policy.yaml", "--json").stdout
    assert json_lines(shown.replace(f"{RELEASED}/", "")) == json_lines(
        (RELEASED / "policy-shown.jsonl").read_text()
    )


def test_a_policy_that_the_released_version_suggested_means_the_same(box):
    suggested = RELEASED / "suggested.yaml"
    for tool, status in [("my tool", 0), ("odd*name", 0), ("my", 1), ("odd-name", 1)]:
        box.cli("policy", "test", "-p", suggested, tool, status=status)


def test_a_released_project_file_means_the_same(box):
    project = ("-f", RELEASED / "project.yaml", "--name", box.name)
    assert box.cli("run", "same", *project).stdout == "a: b\n/home/mcp-box\n"
    assert box.cli("run", "tools", *project, "--dry-run").stdout.endswith(" --flag\n")
    box.cli("run", "tools", *project, status=None)
    same, tools = box.records("start")
    assert set(same["env"]) >= {"GREETING", "EMPTY", "PORT"}
    assert (same["limits"]["memory"], same["limits"]["cpus"]) == (2**30, 2)
    assert tools["policy"]["tools"] == {"allow": ["run_command"], "deny": ["wipe", "drop_*"]}
    assert tools["policy"]["network"] == {"mode": "public", "allow": ["example.test:8443"]}
    assert (tools["limits"]["pids"], tools["idle_ms"]) == (64, 600_000)
