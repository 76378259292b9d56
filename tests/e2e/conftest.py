import fcntl
import hashlib
import json
import os
import shutil
import signal
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest
from harness import BINARY, DOCKER_SOCKET, ROOT, Box, docker, engine_on_tcp, free_port, wait_until
from package_user import home, mirrors  # noqa: F401

# A shell ignores SIGINT for a background job, and `nohup` ignores SIGHUP. mcp-box would inherit
# that, and lose a signal that a test sends before it has set up its own handlers.
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)


@pytest.fixture(scope="session", autouse=True)
def engine():
    """With no engine every test fails, and none is skipped."""
    docker("version")


def pytest_addoption(parser):
    parser.addoption(
        "--over-tcp",
        action="store_true",
        help="reach Docker over TCP in each test that would use the direct transport",
    )


def pytest_collection_modifyitems(config, items):
    """Over TCP, the tests of a local engine and the ones that use TCP anyway are left out."""

    def is_wanted(item):
        way = item.callspec.params.get("box") if hasattr(item, "callspec") else None
        return way in (None, "direct") and not item.get_closest_marker("local_engine")

    if config.getoption("--over-tcp"):
        config.hook.pytest_deselected(items=[item for item in items if not is_wanted(item)])
        items[:] = filter(is_wanted, items)


@pytest.fixture(scope="session")
def tcp_engine():
    with engine_on_tcp() as (host, _):
        yield host


@pytest.fixture
def box(request):
    way = getattr(request, "param", "direct")
    if way == "direct" and request.config.getoption("--over-tcp", False):
        way = "tcp"

    # Not tmp_path, whose parents only their owner may enter.
    with tempfile.TemporaryDirectory(prefix="mcp-box-test-") as folder:
        box = Box(Path(folder).resolve(), way)
        if way == "tcp":
            box.env["DOCKER_HOST"] = request.getfixturevalue("tcp_engine")
        yield box
        box.clean_up()
        wait_until(lambda: not list(box.state.glob("run/*")), 10)
        if any(box.state.glob("engines/mcp-box-init-*")) and (volumes := box.volumes()):
            box.engine("volume", "rm", *volumes)


@pytest.fixture(scope="session", autouse=True)
def podman_images(shell_image, puppet):
    """Before any test, so that the copying slows none."""
    with (ROOT / "build/podman-images.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        for image in (shell_image, puppet.removeprefix("docker://")):
            if subprocess.run(["podman", "image", "exists", image]).returncode != 0:
                subprocess.run(f"docker save {image} | podman load -q", shell=True, check=True)


@pytest.fixture
def ordinary_user(box):
    """Options that run `box` as someone who is not root, and that user's ids."""
    if os.getuid() != 0:
        return {}, os.getuid(), os.getgid()
    uid, gid = 23456, 34567
    box.binary = shutil.copy(BINARY, box.folder)
    os.chown(box.folder, uid, gid)
    box.env.update(HOME=str(box.folder / "home"), XDG_CONFIG_HOME=str(box.folder / "settings"))
    engine_group = os.stat(DOCKER_SOCKET).st_gid
    return {"user": uid, "group": gid, "extra_groups": [engine_group], "cwd": "/"}, uid, gid


@pytest.fixture(scope="session")
def shell_image():
    settings = {"XDG_CONFIG_HOME": str(ROOT / "build/settings")}
    subprocess.run(
        [BINARY, "build", "shell", "--if-missing"], env=os.environ | settings, check=True
    )
    listed = subprocess.check_output([BINARY, "list", "--json"], text=True).splitlines()
    return next(server["image"] for server in map(json.loads, listed) if server["name"] == "shell")


@pytest.fixture(scope="session")
def make_image(tmp_path_factory):
    """Builds a recipe with some files, and returns the image as a SERVER."""

    def make(name, recipe, *files):
        context = tmp_path_factory.mktemp(name)
        (context / "Dockerfile").write_text(recipe)
        digest = hashlib.sha256(recipe.encode())
        for file in files:
            digest.update(Path(shutil.copy(file, context)).read_bytes())
        tag = f"localhost/mcp-box-test/{name}:{digest.hexdigest()[:12]}"
        # A second build could give the tag another id while a test is using the first.
        with (ROOT / "build/test-images.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not docker("images", "--quiet", tag):
                docker("build", "--quiet", "--tag", tag, context)
        return f"docker://{tag}"

    return make


@pytest.fixture(scope="session")
def puppet(shell_image, make_image):
    recipe = f'FROM {shell_image}\nCOPY puppet.py /\nENTRYPOINT ["python3", "-S", "/puppet.py"]\n'
    return make_image("puppet", recipe, ROOT / "fixtures/puppet.py")


@pytest.fixture(scope="session")
def busybox(make_image):
    """An image with one static program, and no /etc, shell or libc."""
    recipe = 'FROM scratch\nCOPY busybox /\nVOLUME /var/data/\nENTRYPOINT ["/busybox", "echo"]\nCMD ["default"]\n'
    return make_image("busybox", recipe, shutil.which("busybox"))


@pytest.fixture
def registry(box):
    """An image registry on loopback."""
    port = free_port()
    storage = {"filesystem": {"rootdirectory": str(box.folder / "registry")}}
    (box.folder / "registry.yml").write_text(
        json.dumps({"version": "0.1", "storage": storage, "http": {"addr": f"127.0.0.1:{port}"}})
    )
    with subprocess.Popen(
        ["docker-registry", "serve", box.folder / "registry.yml"],
        stderr=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
    ) as process:
        with socket.socket() as probe:
            wait_until(lambda: probe.connect_ex(("127.0.0.1", port)) == 0)
        yield f"127.0.0.1:{port}/team"
        process.terminate()


@pytest.fixture(scope="session")
def go_client(tmp_path_factory):
    folder = tmp_path_factory.mktemp("go")
    settings = {**os.environ, "CGO_ENABLED": "0", "GOCACHE": str(ROOT / "build/go-cache")}
    build = ["go", "build", "-trimpath", "-o", folder / "get", ROOT / "fixtures/get.go"]
    subprocess.run(build, env=settings, check=True)
    return folder / "get"
