import json
import subprocess
import tempfile
from pathlib import Path

import pytest
from harness import Box, wait_until


@pytest.fixture(scope="session", autouse=True)
def only_loopback():
    """No client is started where it could reach its vendor."""
    links = json.loads(subprocess.check_output(["ip", "-json", "link", "show"]))
    up = [link["ifname"] for link in links if "UP" in link["flags"]]
    assert up == ["lo"], "these tests must have no network; run them with scripts/test-clients"


@pytest.fixture
def box():
    with tempfile.TemporaryDirectory(prefix="mcp-box-test-") as folder:
        box = Box(Path(folder).resolve(), "direct")
        yield box
        wait_until(lambda: not box.containers() and not list(box.state.glob("run/*")))
