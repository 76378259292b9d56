import pytest
from harness import ways


@ways("direct", "podman")
@pytest.mark.parametrize("name", ["a b", "a,b", "a:b", 'a"b', "é", "x,readonly=false"])
def test_any_folder_name_mounts(box, name):
    box.bash("echo hi > made", "-w", box.folder / name)
    assert (box.folder / name / "made").read_text() == "hi\n"


def test_the_workspace_is_at_its_host_paths_too(box):
    box.workspace.mkdir()
    (box.folder / "link").symlink_to("work")
    box.bash(
        f"echo a > {box.workspace}/f; echo b >> {box.folder}/link/f", "-w", box.folder / "link"
    )
    assert (box.workspace / "f").read_text() == "a\nb\n"


def test_further_mounts_are_read_only_unless_asked(box):
    for name in ("a:b", "rw"):
        (box.folder / name).mkdir()
    (box.folder / "file").write_text("one file\n")
    flags = ["--mount", "a:b:/ro", "--mount", "rw:/rw:rw", "--mount", "file:/etc/f:ro"]
    done = box.bash("cat /etc/f; touch /rw/made; touch /ro/made", *flags, cwd=box.folder, status=1)
    assert done.stdout == "one file\n" and "Read-only" in done.stderr
    assert (box.folder / "rw/made").exists()
    nested = box.bash(
        "true", "-w", "rw", "--mount", "file:/workspace/new", cwd=box.folder, status=2
    )
    assert "must exist" in nested.stderr and not (box.folder / "rw/new").exists()


def test_data_lasts_for_one_name_in_one_workspace(box):
    script = "echo run >> ~/runs; echo $HOME $(wc -l < ~/runs)"
    assert [box.bash(script, "--data").stdout for _ in range(2)] == ["/data 1\n", "/data 2\n"]
    assert box.bash(script, "--data", "-w", box.workspace).stdout == "/data 1\n"


def test_a_tilde_is_expanded(box):
    box.env["HOME"] = str(box.folder / "home")
    box.bash("touch made", "-w", "~/data")
    assert (box.folder / "home/data/made").exists()


@pytest.mark.parametrize("path", ["", "${workspaceFolder}"])
def test_an_unset_path_is_refused_and_nothing_is_made(box, path):
    assert "--workspace" in box.bash("true", "-w", path, status=2, cwd=box.folder).stderr
    assert list(box.folder.iterdir()) == []


@pytest.mark.parametrize(
    "path",
    ["/", "/run", "home", ".", "home/.ssh", "home/.aws/sub", "link", "state/audit", "settings"],
)
def test_a_dangerous_workspace_is_refused(box, path):
    box.env.update(HOME=str(box.folder / "home"), XDG_CONFIG_HOME=str(box.folder / "settings"))
    (box.folder / "link").symlink_to("home/.ssh")
    assert "must not reach" in box.bash("true", "-w", box.folder / path, status=2).stderr
    assert [entry.name for entry in box.folder.iterdir()] == ["link"]


def test_unsafe_mount_opens_all_but_the_state(box):
    box.env["HOME"] = str(box.folder / "home")
    box.bash("true", "-w", "~", "--unsafe-mount")
    refused = box.bash("true", "-w", box.folder, "--unsafe-mount", status=2)
    assert "MCP_BOX_HOME" in refused.stderr


@pytest.mark.parametrize(
    "path",
    [".kube", ".gnupg", ".config/containers", ".config/gh", ".local/share", ".claude", ".codex"],
)
def test_credentials_cannot_be_mounted_even_to_read(box, path):
    box.env["HOME"] = str(box.folder / "home")
    (box.folder / "home" / path).mkdir(parents=True)
    assert "must not reach" in box.bash("true", "--mount", f"~/{path}:/a", status=2).stderr


@pytest.mark.parametrize("path", ["~/.local/bin", "~/.config/autostart", "~/dotfiles", "/etc/ssl"])
def test_what_the_host_runs_can_be_mounted_only_to_read(box, path):
    home = box.folder / "home"
    box.env["HOME"] = str(home)
    for name in (".local/bin", ".config/autostart", "dotfiles"):
        (home / name).mkdir(parents=True)
    (home / ".bashrc").symlink_to("dotfiles/bashrc")
    for flags in (["--mount", f"{path}:/a:rw"], ["-w", path]):
        assert "must not change" in box.bash("true", "--dry-run", *flags, status=2).stderr
    for flags in (["--mount", f"{path}:/a"], ["-w", path, "-p", "readonly"]):
        box.bash("true", "--dry-run", *flags)


def test_a_clients_own_work_tree_can_be_the_workspace(box):
    box.env["HOME"] = str(box.folder / "home")
    box.bash("true", "--dry-run", "-w", "~/.codex/worktrees/a")
