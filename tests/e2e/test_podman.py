"""Where Podman differs from Docker. scripts/test-engines runs these again on Podman 5."""

import json

import pytest
from harness import docker, free_port, ways

pytestmark = ways("podman")


def test_python_can_share_memory_between_processes(box):
    program = "import multiprocessing; print(multiprocessing.Pool(2).map(abs, [-1, -2]))"
    done = box.bash(f"python3 -c '{program}' && tac /proc/mounts | grep -m1 ' /dev/shm '")
    result, mount = done.stdout.splitlines()
    assert result == "[1, 2]"
    assert {"rw", "nosuid", "nodev", "noexec", "size=65536k"} <= set(mount.split()[3].split(","))


def test_no_process_limit_is_a_number_that_no_runtime_reads_as_one(box, puppet):
    script = "cat /sys/fs/cgroup/pids.max || cat /sys/fs/cgroup/pids/pids.max"
    assert box.bash(script, "--pids", "none").stdout == "4194304\n"
    wire = box.start(puppet, "--pids", "none").ready()
    checks = json.loads(box.cli("inspect", box.name, "--json").stdout)["protections"]
    assert checks and all(check["holds"] for check in checks)
    wire.close()


@pytest.fixture
def hub(box, registry, busybox):
    """Puts a local registry with mcp/NAME in Docker Hub's place, and yields a settings writer."""
    image = busybox.removeprefix("docker://")
    archive = box.folder / "image.tar"
    docker("save", "--output", archive, image)
    box.engine("load", "--quiet", "--input", archive)
    box.engine("push", "--tls-verify=false", image, f"{registry}/mcp/{box.name}")
    settings = box.folder / "registries.conf"
    box.env["CONTAINERS_REGISTRIES_CONF"] = str(settings)

    def search(*registries):
        settings.write_text(f"""
            unqualified-search-registries = {json.dumps(registries)}
            short-name-mode = "enforcing"
            [[registry]]
            prefix = "docker.io"
            location = "{registry}"
            insecure = true
        """)

    yield search
    box.engine("rmi", "--ignore", f"docker.io/mcp/{box.name}")


@pytest.mark.parametrize("searched", [[], ["127.0.0.1:{port}", "docker.io"]], ids=["none", "two"])
def test_a_short_name_that_podman_will_not_resolve_means_docker_hub(box, hub, searched):
    hub(*(name.format(port=free_port()) for name in searched))
    for pulls in (True, False):
        said = box.cli(*box.argv(f"docker://mcp/{box.name}")).stderr
        assert "default" in said.splitlines()
        assert (f"pulling docker.io/mcp/{box.name}" in said) == pulls


def test_a_short_base_name_is_pulled_for_a_build(box, hub):
    hub()
    # The build then fails, since that image has no shell.
    box.cli("build", f"uvx://{box.name}", *box.flags, "--base", f"mcp/{box.name}", status=125)
    box.engine("image", "exists", f"docker.io/mcp/{box.name}")


@pytest.mark.parametrize(
    ("count", "error"), [(1, "could not be pulled"), (2, "put the registry in the name")]
)
def test_docker_hub_never_stands_in_for_the_users_own_registries(box, hub, count, error):
    hub(*(f"127.0.0.1:{free_port()}" for _ in range(count)))
    assert error in box.cli(*box.argv(f"docker://mcp/{box.name}"), status=125).stderr
    assert box.name not in box.engine("images")
