import hashlib
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from harness import BINARY, ROOT, Box, docker


@pytest.fixture(scope="session", autouse=True)
def engine():
    """With no engine every test fails, and none is skipped."""
    docker("version")


@pytest.fixture
def box():
    # Not tmp_path, whose parents only their owner may enter.
    with tempfile.TemporaryDirectory(prefix="mcp-box-test-") as folder:
        box = Box(Path(folder).resolve())
        yield box
        box.clean_up()


@pytest.fixture
def ordinary_user(box):
    """Options that run `box` as someone who is not root, and that user's ids."""
    if os.getuid() != 0:
        return {}, os.getuid(), os.getgid()
    uid, gid = 23456, 34567
    box.binary = shutil.copy(BINARY, box.folder)
    os.chown(box.folder, uid, gid)
    box.env.update(HOME=str(box.folder / "home"), XDG_CONFIG_HOME=str(box.folder / "settings"))
    engine_group = os.stat("/var/run/docker.sock").st_gid
    return {"user": uid, "group": gid, "extra_groups": [engine_group], "cwd": "/"}, uid, gid


@pytest.fixture(scope="session")
def shell_image():
    listed = subprocess.check_output([BINARY, "list", "--json"], text=True).splitlines()
    return next(server["image"] for server in map(json.loads, listed) if server["name"] == "shell")


@pytest.fixture(scope="session")
def puppet(shell_image, tmp_path_factory):
    """The SERVER that runs fixtures/puppet.py."""
    context = tmp_path_factory.mktemp("puppet")
    source = (ROOT / "fixtures/puppet.py").read_text()
    recipe = f'FROM {shell_image}\nCOPY puppet.py /\nENTRYPOINT ["python3", "-S", "/puppet.py"]\n'
    (context / "puppet.py").write_text(source)
    (context / "Dockerfile").write_text(recipe)
    tag = hashlib.sha256((source + recipe).encode()).hexdigest()[:12]
    docker("build", "--quiet", "--tag", f"localhost/mcp-box-test/puppet:{tag}", context)
    return f"docker://localhost/mcp-box-test/puppet:{tag}"
