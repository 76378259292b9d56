import pytest
from harness import ways


@ways("direct", "podman")
@pytest.mark.parametrize("name", ["a b", "a,b", "a:b", 'a"b', "é", "x,readonly=false"])
def test_any_folder_name_mounts(box, name):
    box.bash("echo hi > made", "-w", box.folder / name)
    assert (box.folder / name / "made").read_text() == "hi\n"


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
