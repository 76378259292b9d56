"""How `wrap` writes: interrupted, with many entries, and after the released version."""

import hashlib
import itertools
import json
import signal
import subprocess
import tempfile
import tomllib
from pathlib import Path

import pytest
from harness import ROOT, wait_until

RELEASED = ROOT / "fixtures/released/wrap"
ENTRY = {"command": "npx", "args": ["-y", "a"], "env": {"API_KEY": "hunter2"}}
ORIGINAL = json.dumps({"mcpServers": {"s": ENTRY}}) + "\n"
WRITE, UNDO = ["--write", "--no-build"], ["--undo"]


@pytest.fixture(scope="module")
def interrupter(tmp_path_factory):
    library = tmp_path_factory.mktemp("interrupt") / "interrupt.so"
    source = ROOT / "fixtures/interrupt.c"
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, source], check=True)
    return library


@pytest.fixture(params=["with the state", "on another file system"])
def path(box, request):
    parent = box.folder if request.param == "with the state" else "/dev/shm"
    with tempfile.TemporaryDirectory(dir=parent) as folder:
        yield Path(folder) / "mcp.json"


@pytest.fixture
def interrupted(box, path, interrupter):
    """Runs `wrap` once for each moment of its writing, and the shell command at that moment."""

    def each_run(flags, command):
        reached = box.folder / "reached"
        for moment in itertools.count(1):
            path.write_text(ORIGINAL)
            if flags == UNDO:
                box.cli("wrap", path, *WRITE)
            reached.unlink(missing_ok=True)
            preload = {
                "LD_PRELOAD": str(interrupter),
                "MOMENT": str(moment),
                "INTERRUPTION": f"touch {reached}; {command}",
            }
            options = {"env": box.env | preload, "start_new_session": True, "status": None}
            done = box.cli("wrap", path, *flags, **options)
            if not reached.exists():
                assert done.returncode == 0 and moment > 8
                return
            yield done

    return each_run


@pytest.mark.parametrize("flags", [WRITE, UNDO], ids=["write", "undo"])
def test_a_kill_at_any_moment_leaves_no_copy_and_a_way_back(box, path, interrupted, flags):
    for done in interrupted(flags, "kill -KILL 0"):
        assert done.returncode == -signal.SIGKILL
        wait_until(lambda: list(path.parent.iterdir()) == [path], 10)
        box.cli("wrap", path, *UNDO)
        assert path.read_text() == ORIGINAL


@pytest.mark.parametrize("flags", [WRITE, UNDO], ids=["write", "undo"])
def test_an_edit_at_any_moment_is_kept(path, interrupted, flags):
    for done in interrupted(flags, f"echo '// mine' >>{path}"):
        text = path.read_text()
        assert text.endswith("// mine\n") and list(path.parent.iterdir()) == [path]
        is_changed = ("npx://a" in text) == (flags == WRITE)
        assert done.returncode == (0 if is_changed else 125)
        assert is_changed or "run this again" in done.stderr


def test_400_entries_are_wrapped_and_the_diff_shows_only_them(box):
    servers = {f"s{n}": {**ENTRY, "args": ["-y", f"a{n}"]} for n in range(400)}
    history = {"first": 1, "second": 2, "private": "unrelated"}
    original = json.dumps({"mcpServers": servers, "history": history}, indent=2)
    path = box.folder / "mcp.json"
    path.write_text(original)
    shown = box.cli("wrap", path, *WRITE).stdout
    assert "unrelated" not in shown and "hunter2" not in shown
    for n, entry in enumerate(json.loads(path.read_text())["mcpServers"].values()):
        assert entry["args"][:4] == ["run", f"npx://a{n}", "--name", f"s{n}"]
        assert "--secret API_KEY" in " ".join(entry["args"])
    box.cli("wrap", path, *UNDO)
    assert path.read_text() == original


@pytest.mark.parametrize("name", ["mcp.json", "config.toml"])
def test_what_the_released_version_wrapped_can_be_undone(box, name):
    path = box.folder / name
    path.write_bytes((RELEASED / f"wrapped-{name}").read_bytes())
    record = box.state / "wrapped" / f"{hashlib.sha256(bytes(path)).hexdigest()[:32]}.json"
    record.parent.mkdir(parents=True)
    record.write_bytes((RELEASED / f"record-{name}.json").read_bytes())
    assert "nothing to change" in box.cli("wrap", path, *WRITE).stderr
    box.cli("wrap", path, *UNDO)
    assert path.read_bytes() == (RELEASED / f"original-{name}").read_bytes()


def test_an_entry_that_the_released_version_wrapped_still_names_its_package(box):
    entry = tomllib.loads((RELEASED / "wrapped-config.toml").read_text())["mcp_servers"]["time"]
    run, *rest = entry["args"]
    bare = {"PATH": box.env["PATH"], "HOME": str(box.folder), "MCP_BOX_HOME": str(box.state)}
    command = box.cli(run, "--dry-run", *rest, env=bare).stdout
    assert "localhost/mcp-box/uvx-mcp-server-time:" in command
