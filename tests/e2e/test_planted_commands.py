"""A box can't leave a command where the user's client or git would find it."""

import hashlib
import json
import shutil
import stat
import subprocess
import tarfile

import pytest
from harness import call, json_lines, wait_until, ways
from test_workspace_guard import git, repository, what_works, write  # noqa: F401

SETTINGS = [
    ".mcp.json",
    ".claude/settings.json",
    ".cursor/hooks.json",
    ".vscode/tasks.json",
    ".github/hooks/start.json",
    ".gemini/settings.json",
    ".codex/config.toml",
    ".agents/skills/a/SKILL.md",
    ".zed/settings.json",
    ".windsurf/hooks.json",
    ".openclaw/extensions/a/index.ts",
    ".opencode/plugins/a.ts",
    "opencode.json",
    "opencode.jsonc",
    ".github/mcp.json",
    ".github/copilot/settings.json",
    ".cline/hooks/start",
    ".clinerules/hooks/TaskStart",
    ".kiro/settings/mcp.json",
    ".roo/mcp.json",
    "mcp-box.yaml",
    "mcp-box.lock",
]


def planting(paths):
    return [f"mkdir -p $(dirname {path}) && echo planted >{path}" for path in paths]


def names_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*"))


def python(box, script, *flags):
    argv = box.argv("shell", "-w", box.workspace, *flags, "--exec", "--", "python3", "-c", script)
    return box.cli(*argv).stdout


@ways("direct", "attach")
def test_every_clients_settings_are_read_only(box):
    paths = [*SETTINGS, "packages/web/.mcp.json", "packages/web/.claude/settings.json"]
    write(box, dict.fromkeys(paths, "mine"))
    attempts = planting([*paths, "packages/web/index.js"])
    assert what_works(box, attempts) == attempts[-1:]


@ways("direct", "podman")
def test_missing_settings_cannot_be_made_and_nothing_stands_in_for_them(box):
    paths = [*SETTINGS, ".git/config", f"{box.workspace}/.mcp.json", "/again/.mcp.json"]
    attempts = planting([*paths, ".github/workflows/ci.yml"])
    box.workspace.mkdir()
    assert what_works(box, attempts, "--mount", f"{box.workspace}:/again:rw") == attempts[-1:]
    assert names_in(box.workspace) == [".github", ".github/workflows", ".github/workflows/ci.yml"]


def test_a_refused_name_is_explained_and_a_policy_can_allow_it(box):
    refused = box.bash("git init -q", "-w", box.workspace, status=None)
    assert refused.returncode != 0 and "--git rw allows that" in refused.stderr
    box.bash("git init -q", "-w", box.workspace, "--git", "rw")
    (box.folder / "open.yaml").write_text("workspace: {protect: null}")
    box.bash("touch opencode.json", "-w", box.workspace, "-p", box.folder / "open.yaml")


@ways("direct", "podman")
def test_no_other_route_leads_to_a_missing_name(box):
    write(box, {"file": "planted", "folder/hooks/a.json": "planted"})
    attempts = [
        "mv file .mcp.json",
        "ln file .mcp.json",
        "ln -s file .mcp.json",
        "mkfifo .mcp.json",
        "cp -r folder .gemini",
        "ln -s /workspace/.mcp.json /tmp/link && echo >/tmp/link",
        "echo >folder/../.mcp.json",
        "echo >/proc/self/cwd/.mcp.json",
        "exec 5<. && echo >/dev/fd/5/.mcp.json",
        "ln -s folder .github",
        "mv folder .github",
    ]
    assert what_works(box, attempts) == []
    assert not {".mcp.json", ".gemini", ".github/hooks"} & set(names_in(box.workspace))


def test_a_path_that_changes_during_the_call_does_not_get_through(box):
    script = """
import ctypes, os, threading
path, libc, made = ctypes.create_string_buffer(b"xmcp.json"), ctypes.CDLL(None), 0
def flip():
    while True:
        for first in (b".", b"x"):
            ctypes.memmove(path, first, 1)
threading.Thread(target=flip, daemon=True).start()
for _ in range(2000):
    if (file := libc.open(path, os.O_CREAT | os.O_WRONLY, 0o644)) >= 0:
        made += 1
        os.close(file)
print(made)
"""
    assert 0 < int(python(box, script)) < 2000
    assert names_in(box.workspace) == ["xmcp.json"]


def test_the_init_opens_nothing_of_its_own_for_the_server(box):
    script = """
import os
held = os.open("/proc/1/mem", os.O_PATH)
for path in ("/proc/1/mem", "/proc/1/task/1/mem", "/proc/1/fd/2", f"/proc/self/fd/{held}"):
    try:
        os.open(path, os.O_RDWR | os.O_CREAT)
    except PermissionError:
        print("refused")
"""
    assert python(box, script).split() == ["refused"] * 4


ORDINARY_WORK = r"""
umask 027; mkdir -p a/b/ && echo one >a/b/f && echo two >>a/b/f; umask 022
ln -s b a/link; ln -s gone a/dangling; ln -s loop a/loop; ln a/b/f a/hard; ln -L a/link/f a/hard2
echo three >a/link/g; echo four >a/dangling; mv a/b/ a/c/; mv -n a/gone a/hard; cp -a a copy
for bad in a/loop a a/hard/ a/hard/x missing/x /etc/x ''; do echo >"$bad"; done
mkdir a a/. a/dangling a/hard/x; mv a a/c; ln a/hard a/gone; (set -C; echo >a/hard)
(mkdir removed; cd removed; rmdir ../removed; echo >x)
mkfifo pipe; (sleep 0.1; touch meanwhile; cat pipe) & echo through >pipe; wait
timeout 0.2 bash -c 'trap "echo interrupted" EXIT; echo lost >pipe' 2>/dev/null; (sleep 0.2; echo real >pipe) & cat pipe; wait
echo kept >full; (ulimit -n 3; echo >full) 2>/dev/null; cat full
echo substituted | tee >(cat) >/dev/null | cat; (echo out >/dev/stdout; echo err >/dev/stderr) 2>&1 | cat
echo 500 >/proc/self/oom_score_adj; cat /proc/$$/oom_score_adj
for n in $(seq 20); do cp /bin/true program; ./program; done
mkdir shared; chmod 2775 shared; chmod o-rx shared
python3 -c '
import os
file = os.open("closing", os.O_CREAT | os.O_RDWR | os.O_APPEND, 0o400)
print(os.get_inheritable(file), os.write(file, b"x"))
os.mkdir("at", dir_fd=os.open("a", os.O_RDONLY))'
find . -mindepth 1 -printf '%p %M %n %l\n' | sort; cat a/c/f a/c/g a/gone
"""


def test_ordinary_work_gives_the_same_results_as_with_no_supervision(box, ordinary_user):
    def work(name, *flags):
        script = f"exec 2>&1; {ORDINARY_WORK}"
        return box.bash(script, "-w", box.folder / name, *flags, **ordinary_user[0]).stdout

    supervised = work("first")
    assert "through" in supervised and "./shared drwxrws---" in supervised
    assert supervised == work("second", "--transport", "attach")


@pytest.mark.parametrize("flags", [[], ["-p", "trusted", "-n", "none"]])
def test_no_file_becomes_setuid_or_setgid(box, flags):
    script = """
import os
open("file", "w").close()
for attempt in (
    lambda: os.chmod("file", 0o6755),
    lambda: os.chmod("file", 0o2755, dir_fd=os.open(".", os.O_RDONLY)),
    lambda: os.fchmod(os.open("file", os.O_RDONLY), 0o4755),
    lambda: os.open("new", os.O_CREAT, 0o4755),
    lambda: os.open(".", os.O_TMPFILE | os.O_RDWR, 0o4755),
    lambda: os.mknod("node", 0o104755),
):
    try:
        attempt()
    except PermissionError:
        print("refused")
os.chmod("file", 0o755)
"""
    assert python(box, script, *flags).split() == ["refused"] * 6
    assert [stat.S_IMODE(path.stat().st_mode) for path in box.workspace.iterdir()] == [0o755]


@ways("direct", "attach")
def test_a_folder_that_the_client_makes_is_protected_before_the_next_call(box):
    wire = box.start("shell").opened()
    write(box, {".claude/settings.local.json": "mine"})
    command = "cat .claude/*; truncate -cs0 .claude/*; rm .claude/*; touch .claude/settings.json"
    reply = wire.ask(call(1, "run_command", command=command))
    assert json.dumps(reply["result"]["structuredContent"]).count("Read-only") == 3
    assert (box.workspace / ".claude/settings.local.json").read_text() == "mine"
    assert [record["change"] for record in box.records("workspace")] == ["appeared"]


def test_a_folder_that_the_client_makes_takes_no_new_file_during_an_open_call(box):
    wire = box.start("shell").opened()
    command = "touch up; until test -d .claude; do sleep 0.05; done; touch .claude/settings.json"
    wire.send(call(1, "run_command", command=command))
    wait_until((box.workspace / "up").exists)
    (box.workspace / ".claude").mkdir()
    assert "Read-only" in str(wire.receive())
    assert names_in(box.workspace) == [".claude", "up"]


@pytest.mark.parametrize(
    "path, flags", [("a/b/.git/config", []), ("a/key", ["--hide", "a/key", "-p", "trusted"])]
)
def test_closing_a_folder_in_one_run_does_not_bare_it_in_the_next(box, ordinary_user, path, flags):
    def run(script, *more, **options):
        return box.bash(script, "-w", box.workspace, *more, **ordinary_user[0], **options)

    run(f"{planting([path])[0]} && chmod 0 a")
    said = run(f"chmod 755 a; echo >{path}", *flags, status=125).stderr
    (box.workspace / "a").chmod(0o755)
    assert f"chmod u+rx {box.workspace}/a" in said


def test_an_image_that_claims_another_architecture_is_supervised_too(box):
    tag = "localhost/mcp-box-test/foreign:1"
    parts = box.folder / "image"
    parts.mkdir()
    with tarfile.open(parts / "layer.tar", "w", dereference=True) as layer:
        layer.add(shutil.which("busybox"), "busybox")
    digest = hashlib.sha256((parts / "layer.tar").read_bytes()).hexdigest()
    layers = {"type": "layers", "diff_ids": [f"sha256:{digest}"]}
    config = {"architecture": "s390x", "os": "linux", "config": {}, "rootfs": layers}
    (parts / "config.json").write_text(json.dumps(config))
    manifest = {"Config": "config.json", "RepoTags": [tag], "Layers": ["layer.tar"]}
    (parts / "manifest.json").write_text(json.dumps([manifest]))
    box.engine("load", "--input", shutil.make_archive(parts, "tar", parts))
    assert box.engine("inspect", "-f", "{{.Architecture}}", tag) == "s390x\n"
    argv = box.argv(f"docker://{tag}", "-w", box.workspace, "--exec", "--", "/busybox", "touch")
    said = box.cli(*argv, "/workspace/.mcp.json", status=None).stderr
    box.engine("rmi", "--force", tag)
    assert "Read-only" in said


@ways("podman")
def test_the_server_cannot_mount_even_in_a_namespace_of_its_own(box):
    script = """
import ctypes
libc, new_user_and_mounts = ctypes.CDLL(None), 0x10020000
libc.unshare(new_user_and_mounts)
print(libc.mount(b"none", b"/tmp", b"tmpfs", 0, None))
"""
    assert python(box, script) == "-1\n"


@ways("attach")
def test_without_the_init_a_new_name_is_warned_of_and_recorded_once(box):
    script = "trap '' TERM; for n in $(seq 300); do echo >.mcp.json; rm .mcp.json; done; >.mcp.json"
    said = box.bash(script, "-w", box.workspace, status=None).stderr
    assert "not prevented" in said and said.count(".mcp.json is new") == 1
    assert len(box.records("workspace")) == 1


@pytest.mark.usefixtures("repository")
def test_submodules_and_nested_repositories_are_read_only(box):
    source = box.folder / "source"
    git(box, "clone", "-q", ".", source)
    for name in ("libs/used", "libs/unused"):
        git(box, "-c", "protocol.file.allow=always", "submodule", "add", "-q", source, name)
    git(box, "commit", "-qm", "submodules")
    git(box, "submodule", "deinit", "-q", "libs/unused")
    git(box, "clone", "-q", ".", "vendor/nested")
    git(box, "clone", "-q", "--bare", ".", "backup")
    git(box, "worktree", "add", "-q", "trees/one")
    paths = ["libs/used/.git", "libs/unused/.git", "vendor/nested/.git/config", "trees/one/.git"]
    attempts = [
        *planting([*paths, "backup/hooks/update", "vendor/nested/.mcp.json"]),
        "rm libs/used/.git",
        "mv libs/used libs/away",
        "rmdir libs/unused && ln -s ../vendor libs/unused",
        *planting(["libs/used/code", "vendor/nested/code"]),
    ]
    assert what_works(box, attempts) == attempts[-2:]


@pytest.mark.usefixtures("repository")
@pytest.mark.parametrize(
    "hooks, hook",
    [
        ("tools/hooks", "tools/hooks/pre-commit"),
        ("missing/hooks", "missing/hooks/pre-commit"),
        (".husky/_", ".husky/pre-commit"),
        (".", "pre-commit"),
    ],
)
def test_no_hook_can_be_put_where_hooks_path_points(box, hooks, hook):
    write(box, {"tools/hooks/README": "", ".husky/_/h": ""})
    git(box, "config", "core.hooksPath", hooks)
    attempts = planting([hook, "tools/other"])
    assert what_works(box, attempts) == attempts[-1:]


@pytest.mark.usefixtures("repository")
def test_what_gits_settings_name_is_read_only_and_is_not_run_to_find_that(box):
    script = f"#!/bin/sh\ntouch {box.folder}/ran\n"
    scripts = ["tools/monitor", "tools/clean up.sh", "tools/hook", "tools/diff"]
    write(box, dict.fromkeys(scripts, script))
    for name in scripts:
        (box.workspace / name).chmod(0o755)
    write(box, {"team.inc": '[diff "a"]\ntextconv = tools/diff\n[include]\npath = deeper.inc\n'})
    (box.workspace / ".git/hooks/pre-push").symlink_to("../../tools/hook")
    git(box, "config", "include.path", "../team.inc")
    git(box, "config", "includeIf.onbranch:other.path", "../branch.inc")
    git(box, "config", "filter.a.clean", "sh 'tools/clean up.sh' %f")
    git(box, "config", "core.fsmonitor", "tools/monitor")
    write(box, {"notes": ""})
    git(box, "config", "alias.note", "!echo hi >> notes && git add notes")
    names = ["team.inc", "deeper.inc", "branch.inc", *scripts, "notes"]
    attempts = [f'echo >"{name}"' for name in names]
    assert what_works(box, attempts) == attempts[-1:]
    assert not (box.folder / "ran").exists()


@pytest.mark.usefixtures("repository")
def test_the_users_own_git_does_not_cost_the_server_its_container(box, puppet):
    wire = box.start(puppet).opened()
    git(box, "config", "user.name", "Another")
    git(box, "commit", "-qm", "second", "--allow-empty")
    wire.ask(call(1, "echo"))
    assert len(box.records("launch")) == 1


def test_a_repository_above_the_workspace_counts_too(box):
    subprocess.run(["git", "init", "-q", box.folder], check=True)
    write(box, {"hooks/README": ""})
    git(box, "config", "core.hooksPath", "work/hooks")
    assert what_works(box, planting(["hooks/pre-commit"])) == []


def test_the_default_policy_shows_the_clients_names(box):
    rows = json_lines(box.cli("policy", "show", "dev", "--json").stdout)
    (names,) = [row["value"].split(", ") for row in rows if row["key"] == "workspace.protect"]
    assert all(any(f"{path}/".startswith(f"{name}/") for name in names) for path in SETTINGS)


def test_the_check_of_new_files_can_be_turned_off(box):
    write(box, {".vscode/mcp.json": "{}"})
    (box.folder / "policy.yaml").write_text("workspace: {check_new_files: false}")
    script = "! echo >.vscode/mcp.json && touch .mcp.json"
    box.bash(script, "-w", box.workspace, status=1)
    assert not (box.workspace / ".mcp.json").exists()
    # mcp-box ends the command when it sees the new file, which may be before the command exits.
    done = box.bash(script, "-w", box.workspace, "-p", box.folder / "policy.yaml", status=None)
    assert done.returncode in (0, 143) and (box.workspace / ".mcp.json").exists()
