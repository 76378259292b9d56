"""Docker 26 with BuildKit and the containerd image store. scripts/test-engines runs these."""

import json
import os
import shutil
import subprocess

import pytest
from harness import call, docker, engine_says, free_port, text_of, ways
from web import hello, serving

pytestmark = pytest.mark.current_engines


def image_id(name):
    return docker("image", "inspect", "--format", "{{.Id}}", name).strip()


def test_the_engines_are_the_current_ones():
    info = json.loads(docker("info", "--format", "{{json .}}"))
    assert int(info["ServerVersion"].split(".")[0]) >= 26
    assert ["driver-type", "io.containerd.snapshotter.v1"] in info["DriverStatus"]
    assert "buildx" in docker("build", "--help")
    assert int(engine_says("podman", "version", "--format", "{{.Version}}").split(".")[0]) >= 5


def reach_host_with_secret(box, server, program=""):
    box.env["TOKEN"] = "s3cr3t-1x9Z"
    with serving(hello) as port:
        flags = ["--allow-host", f"localhost:{port}", "--secret", "TOKEN", "--exec", "--"]
        script = f"{program} whoami; echo ${{#TOKEN}}; {program} "
        script += f"{'wget -qO-' if program else 'curl -s'} http://localhost:{port}"
        printed = box.cli(*box.argv(server, *flags, *program.split(), "sh", "-c", script)).stdout
    assert printed.split() == ["root" if os.getuid() == 0 else "mcp-box", "11", "hello"]
    assert box.records("launch")[0]["transport"] == "shared"


@ways("tcp", "podman-shared")
def test_the_shared_transport_has_the_gate_and_secrets(box):
    reach_host_with_secret(box, "shell")


def test_an_engine_that_remaps_users_has_the_gate_and_secrets(box, busybox):
    box.env["DOCKER_HOST"] = os.environ["MCP_BOX_REMAPPED_ENGINE"]
    with subprocess.Popen(
        ["docker", "save", busybox.removeprefix("docker://")], stdout=subprocess.PIPE
    ) as saved:
        docker("load", stdin=saved.stdout, env=box.env)
    reach_host_with_secret(box, busybox, "/busybox")
    assert "remaps users" in box.records("launch")[0]["reason"]


@pytest.fixture
def failing_base(make_image, shell_image):
    """A local base image whose apt-get prints the build's addresses and ends the build."""
    script = "#!/bin/sh\\necho addresses: $(hostname -I)\\nexit 1\\n"
    recipe = f"FROM {shell_image}\nRUN printf '{script}' >/usr/bin/apt-get\n"
    return make_image("failing-base", recipe).removeprefix("docker://")


def test_a_build_runs_on_a_named_network(box, failing_base):
    docker("network", "create", "--internal", box.name)
    try:
        subnet = docker("network", "inspect", "-f", "{{(index .IPAM.Config 0).Subnet}}", box.name)
        options = ["--base", failing_base, "--network", box.name]
        said = box.cli("build", f"uvx://{box.name}", *options, status=125).stderr
        assert f"addresses: {subnet.rpartition('.')[0]}." in said
    finally:
        docker("network", "rm", box.name)


@pytest.mark.parametrize("chosen_by", ["variable", "alias"])
def test_the_engine_builds_even_if_the_user_prefers_a_container_builder(
    box, failing_base, chosen_by
):
    settings = box.folder / "docker"
    shutil.copytree(
        f"{box.env['DOCKER_CONFIG']}/cli-plugins", settings / "cli-plugins", symlinks=True
    )
    box.env["DOCKER_CONFIG"] = str(settings)
    # The builder's image can't be pulled, so any build that is sent to it fails.
    driver = ["--driver=docker-container", f"--driver-opt=image=127.0.0.1:{free_port()}/buildkit"]
    docker("buildx", "create", "--use", "--name", box.name, *driver, env=box.env)
    if chosen_by == "variable":
        box.env["BUILDX_BUILDER"] = box.name
    else:
        (settings / "config.json").write_text('{"aliases": {"builder": "buildx"}}')
    box.cli("doctor")
    said = box.cli("build", f"uvx://{box.name}", "--base", failing_base, status=125).stderr
    assert "addresses:" in said


def test_packages_that_share_a_new_installer_image_can_be_built_at_once(
    box, make_image, shell_image
):
    # The wait lets the builds meet in one step, so that they all name their image together.
    recipe = (
        f"FROM {shell_image}\nRUN printf '#!/bin/sh\\nsleep 1 # {box.name}' >/usr/bin/apt-get\n"
    )
    base = make_image("slow-base", recipe).removeprefix("docker://")
    options = ["--base", base, "--network", "none"]
    builds = [box.spawn("build", f"uvx://{box.name}-{n}", *options) for n in range(4)]
    for build in builds:
        build.process.wait(200)
        assert f"installing uvx://{box.name}" in build.stderr()


@pytest.fixture
def local_image(box, puppet):
    """Returns a project with an image of the user's own, and a function that builds that again."""
    name = f"localhost/{box.name}:latest"
    context = box.folder / "context"
    context.mkdir()

    def build(steps=""):
        recipe = f"FROM {puppet.removeprefix('docker://')}\nCOPY notes.txt /\n{steps}\n"
        (context / "Dockerfile").write_text(recipe)
        docker("build", "--quiet", "--tag", name, context)
        return image_id(name)

    (context / "notes.txt").write_text("notes\n")
    yield box.project({"a": {"server": f"docker://{name}"}}), build
    docker("rmi", "--force", name)


def test_a_lock_on_a_local_image_outlasts_a_rebuild_but_not_a_change(box, local_image):
    path, build = local_image
    first = build()
    box.cli("lock", "-f", path)
    assert build() != first
    wire = box.spawn("run", "a", "-f", path).opened()
    assert text_of(wire.ask(call(1, "echo", text="hi"))) == "hi"
    assert wire.close() == 0
    box.cli("lock", "--check", "-f", path)

    for change in ("ENV PYTHONPATH=/tmp", "COPY Dockerfile /"):
        build(change)
        assert "not the locked" in box.cli("run", "a", "-f", path, status=125).stderr


def test_a_lock_that_holds_only_the_id_still_holds(box, local_image):
    path, build = local_image
    built = build()
    box.cli("lock", "-f", path)
    lock_file = path.with_suffix(".lock")
    lock = json.loads(lock_file.read_text())
    lock["servers"]["a"]["image"]["digests"] = [built]
    lock_file.write_text(json.dumps(lock))
    box.cli("lock", "--check", "-f", path)
    assert box.spawn("run", "a", "-f", path).opened().close() == 0
    build("ENV PYTHONPATH=/tmp")
    assert "not the locked" in box.cli("run", "a", "-f", path, status=125).stderr


@ways("tcp", "podman-shared")
def test_a_hidden_folder_is_mounted_so_that_it_cannot_be_listed(box):
    """Else `git commit -a` would delete its files. runc before 1.1.8 undoes the mode afterwards."""
    (box.workspace / "keys").mkdir(parents=True)
    (box.workspace / "keys/a").write_text("s3cr3t")
    script = "! cat keys/a && grep ' /workspace/keys ' /proc/mounts"
    assert "mode=200" in box.bash(script, "-w", box.workspace, "--hide", "keys").stdout
