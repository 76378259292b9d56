"""Hidden and protected paths."""

import subprocess

import pytest
from harness import call, wait_until, ways


def write(box, files):
    for name, text in files.items():
        (box.workspace / name).parent.mkdir(parents=True, exist_ok=True)
        (box.workspace / name).write_text(text)


def git(box, *args):
    return subprocess.check_output(["git", "-C", box.workspace, *args], env=box.env, text=True)


@pytest.fixture
def repository(box):
    (box.folder / "gitconfig").write_text("[user]\nname = Host User\nemail = host@example.com\n")
    box.env["GIT_CONFIG_GLOBAL"] = str(box.folder / "gitconfig")
    write(box, {".env": "s3cr3t", "a": "1"})
    git(box, "init", "-q"), git(box, "add", "."), git(box, "commit", "-qm", "first")


def what_works(box, attempts, *flags, **options):
    script = "".join(
        f"if ({attempt}) >/dev/null 2>&1; then echo '{attempt}'; fi; " for attempt in attempts
    )
    return box.bash(script, "-w", box.workspace, *flags, **options).stdout.splitlines()


@ways("direct", "attach", "podman")
def test_what_is_hidden_is_so_wherever_the_workspace_appears(box):
    write(box, {".env": "s3cr3t", "deep/keys/a": "s3cr3t", "deep/open": "fine"})
    places = ["/workspace", box.workspace]
    attempts = [
        f"{verb} {place}/{path}"
        for place in places
        for verb, path in [("grep .", ".env"), ("cat", "deep/keys/a"), ("rm", ".env")]
    ]
    attempts += [
        "cat /again/keys/a",
        "mv deep moved",
        "chmod 777 .env",
        "cat deep/open",
        "touch deep/new",
    ]
    flags = [
        "--hide",
        ".env",
        "--hide",
        box.workspace / "deep/keys",
        "--hide",
        "missing",
        "--mount",
        f"{box.workspace}/deep:/again",
    ]
    assert what_works(box, attempts, *flags) == attempts[-2:]
    assert sorted(path.name for path in box.workspace.iterdir()) == [".env", "deep"]
    wait_until(lambda: not box.leftovers(), 5)


def test_an_ordinary_users_masks_are_cleaned_up(box, ordinary_user):
    options = ordinary_user[0]
    write(box, {"keys/a": "s3cr3t"})
    assert what_works(box, ["ls keys | grep .", "ls"], "--hide", "keys", **options) == ["ls"]
    wait_until(lambda: not box.leftovers(), 5)


def test_what_the_host_would_obey_is_protected(box, repository):
    write(box, {".mcp.json": "{}", ".vscode/tasks.json": "{}", "conf/box/policy.yaml": "pin: warn"})
    attempts = [
        "echo >.mcp.json",
        "rm .mcp.json",
        "touch .vscode/x",
        "mv .vscode v",
        "touch .git/hooks/x",
        "mv .git g",
        "git commit -am x --allow-empty",
        "echo >conf/box/policy.yaml",
        "mv conf/box conf/b",
        f"mv {box.workspace}/conf {box.workspace}/c",
        "git log",
        "touch conf/box/new",
    ]
    assert what_works(box, attempts, "-p", box.workspace / "conf/box/policy.yaml") == attempts[-2:]


def test_git_rw_commits_as_the_user_and_never_an_emptied_file(box, repository):
    done = box.bash(
        "echo 2 >a; ! git commit -qam all; git commit -qm one a",
        "-w",
        box.workspace,
        "--git",
        "rw",
        "--hide",
        ".env",
    )
    assert (
        git(box, "log", "--format=%s %an %ce").splitlines()[0] == "one Host User host@example.com"
    )
    assert git(box, "show", "HEAD:.env") == "s3cr3t" and "git tracks the hidden .env" in done.stderr


def test_a_linked_worktree_is_told_its_mount(box, repository):
    git(box, "worktree", "add", "-q", box.folder / "linked")
    mount = f"{box.workspace}/.git:{box.workspace}/.git"
    assert f"--mount {mount}" in box.bash("cat a", "-w", box.folder / "linked").stderr
    done = box.bash("git log --format=%s", "-w", box.folder / "linked", "--mount", mount)
    assert done.stdout == "first\n" and "--mount" not in done.stderr


def test_a_file_that_the_host_replaces_stays_guarded_and_the_client_notices_nothing(box):
    write(box, {".env": "old", ".mcp.json": "old"})
    wire = box.start("shell", "--hide", ".env", "--hide", "later").opened()

    def run(command):
        return wire.ask(call(1, "run_command", command=command))["result"]["structuredContent"][
            "exit_code"
        ]

    for name, attempt in [
        (".env", "grep -s . .env || false"),
        (".mcp.json", "echo >.mcp.json"),
        ("later", "grep -s . later || false"),
    ]:
        write(box, {"draft": "new"})
        (box.workspace / "draft").replace(box.workspace / name)
        assert run(attempt) == 1
    assert run("mkdir .claude") == 1 and wire.close() == 0
    assert len(box.records("launch")) == len(box.records("exit")) == 4
    assert [r["change"] for r in box.records("workspace")] == ["replaced", "replaced", "appeared"]


def test_replacing_a_link_does_not_bare_its_target(box):
    write(box, {"prod.key": "s3cr3t"})
    (box.workspace / ".key").symlink_to("prod.key")
    wire = box.start("shell", "--hide", ".key").opened()
    wire.ask(call(1, "run_command", command="rm .key; touch .key"))
    read = wire.ask(call(2, "run_command", command="cat prod.key; ls"))["result"]
    assert read["structuredContent"]["stdout"] == "prod.key\n"
    assert len(box.records("launch")) == 2 and ".key is new" in wire.stderr()


def test_an_open_call_finishes_before_the_container_is_replaced(box, puppet):
    write(box, {".mcp.json": "old", "draft": "new"})
    wire = box.start(puppet).opened()
    wire.send(call(1, "echo", sleep=1))
    wait_until(lambda: b"sleep" in box.received())
    (box.workspace / "draft").replace(box.workspace / ".mcp.json")
    wire.send(call(2, "echo"))
    assert [("result" in reply, reply["id"]) for reply in (wire.receive(), wire.receive())] == [
        (True, 1),
        (True, 2),
    ]
    assert [r["event"] for r in box.records("launch", "call")] == [
        "launch",
        "call",
        "launch",
        "call",
    ]


def test_a_planted_link_leads_mcp_box_nowhere(box):
    outside = box.folder / "outside"
    outside.mkdir()
    (outside / "file").write_text("pin: s3cr3t")
    box.workspace.mkdir()
    for name, target in {
        ".claude": outside,
        ".mcp.json": outside / "file",
        ".git": outside / "new",
        "way": outside,
        ".cursor": ".cursor",
    }.items():
        (box.workspace / name).symlink_to(target)
    assert what_works(box, ["cat .claude/file", "cat .mcp.json", "ls"], "--hide", "way/file") == [
        "ls"
    ]
    way = box.workspace / "way"
    for flags in (
        ["--mount", f"{way}:/a"],
        ["-p", way / "file"],
        ["--secret", f"K=file:{way}/file"],
    ):
        said = box.bash("true", "-w", box.workspace, *flags, status=2).stderr
        assert "leads out of the workspace" in said and "s3cr3t" not in said
    assert [path.name for path in outside.iterdir()] == ["file"]


@pytest.mark.parametrize("name", [".env,b.key", "-.env", "“.env”", ".env b.key"])
def test_a_slip_in_a_list_is_refused_unless_a_file_has_that_name(box, name):
    write(box, {".env": "s3cr3t", "b.key": "s3cr3t"})
    policy = box.folder / "policy.yaml"
    policy.write_text(f"workspace:\n  protect: {name}\n")
    for flags in ([f"--hide={name}"], ["-p", policy]):
        assert name in box.bash("true", "-w", box.workspace, *flags, status=2).stderr
    write(box, {name: "s3cr3t"})
    assert what_works(box, [f'grep . "./{name}"', "cat .env"], f"--hide={name}") == ["cat .env"]
