"""`wrap --write` starts each entry in its box, and the entries then do their old jobs."""

import json
import shutil

import pytest
from harness import ROOT, call, free_port, text_of

SERVER = ROOT / "fixtures/errand_server.py"
PYTHON = "/usr/bin/python3"


@pytest.fixture
def project(box):
    folder = box.folder / "home/project"
    (folder / "out").mkdir(parents=True)
    (folder / "readme").write_text("hello")
    shutil.copy(SERVER, folder / "server.py")
    box.env["HOME"] = str(folder.parent)
    box.env.pop("CLAUDE_PROJECT_DIR", None)
    return folder


def wrap(box, project, status=0, **entries):
    """Returns the entries after `wrap --write`, and the rows of its table."""
    path = project / ".mcp.json"
    path.write_text(json.dumps({"mcpServers": entries}))
    shown = box.cli("wrap", path, "--write", status=status).stdout
    return json.loads(path.read_text())["mcpServers"], shown.partition("\nSERVER ")[2]


def start(box, project, entry):
    return box.spawn(*entry["args"], env=box.env | entry["env"], cwd=project).opened()


def python(*args):
    return {"command": PYTHON, "args": ["server.py", *args]}


@pytest.mark.local_engine
def test_a_local_script_reads_the_project_and_writes_only_the_folder_that_it_names(box, project):
    key = "made-Up-key-0123456789"
    entries, table = wrap(box, project, s=python("--out-dir", "out", "--api-key", key))
    assert "boxed, 1 tool" in table and "the project (read-only)" in table
    assert "out (writable)" in table and key not in " ".join(entries["s"]["args"])
    assert not list(box.state.glob("pins/*.json")) and not box.containers()

    wire = start(box, project, entries["s"])
    assert text_of(wire.ask(call(1, "errand", read="readme"))) == "hello"
    assert text_of(wire.ask(call(2, "errand", write="out/new"))) == "written"
    assert "Read-only" in text_of(wire.ask(call(3, "errand", write="new")))
    assert text_of(wire.ask(call(4, "errand", has_argument=key[::-1]))) == "True"
    assert (project / "out/new").exists() and not (project / "new").exists()


@pytest.mark.local_engine
def test_a_shell_line_starts_in_its_folder_and_can_write_there(box, project):
    shutil.move(project / "server.py", project / "out")
    line = f"cd out && LEVEL=high exec {PYTHON} server.py"
    entries, _ = wrap(box, project, s={"command": "sh", "args": ["-c", line]})
    wire = start(box, project, entries["s"])
    assert text_of(wire.ask(call(1, "errand", variable="LEVEL"))) == "high"
    assert text_of(wire.ask(call(2, "errand", write="new"))) == "written"
    assert (project / "out/new").exists()


@pytest.mark.local_engine
def test_an_entrys_home_reaches_the_server_and_its_path_steers_nothing(box, project):
    home = project.parent / "own"
    home.mkdir()
    env = {"PATH": f"{project}/bin:${{PATH}}", "HOME": str(home), "XDG_CONFIG_HOME": str(home)}
    entries, _ = wrap(box, project, s=python() | {"env": env})
    assert not env.items() & entries["s"]["env"].items()
    wire = start(box, project, entries["s"])
    assert text_of(wire.ask(call(1, "errand", variable="HOME"))) == str(home)
    assert text_of(wire.ask(call(2, "errand", write=str(home / "kept")))) == "written"
    assert [path.name for path in home.iterdir()] == ["kept"]


@pytest.mark.local_engine
def test_an_entry_that_fails_stays_and_a_refused_host_is_only_reported(box, project):
    before = {
        "broken": python("--fail", "--cache-dir", "./made/here"),
        "calling": python("--try", "updates_example_test"),
    }
    entries, table = wrap(box, project, status=125, **before)
    assert entries["broken"] == before["broken"] and not (project / "made").exists()
    assert "failed, left alone" in table and "its settings are missing" in table
    assert entries["calling"]["args"][0] == "run"
    assert "mcp-box allow calling updates.example.test" in table
    box.cli("allow", "calling", "updates.example.test", cwd=project)


@pytest.mark.local_engine
def test_a_failure_names_an_allowed_host_that_is_down(box, project):
    port = free_port()
    code = f"import socket; assert socket.create_connection(('localhost', {port})).recv(1)"
    entry = {"command": PYTHON, "args": ["-c", code], "env": {"DB": f"redis://localhost:{port}"}}
    entries, table = wrap(box, project, status=125, s=entry)
    assert entries["s"] == entry and f"localhost:{port} is allowed, but was out of reach" in table


def test_a_container_keeps_its_volume_and_env_file_and_starts_lazily(
    box, project, shell_image, make_image
):
    recipe = f'FROM {shell_image}\nCOPY errand_server.py /\nENTRYPOINT ["python3", "/errand_server.py"]\n'
    image = make_image("errand", recipe, SERVER).removeprefix("docker://")
    (project / ".env").write_text("A_TOKEN=made-Up-key-0123456789\nWORKERS=2\n")
    args = f"run -i --rm --env-file .env -v notes:/notes -w /notes {image}".split()
    entries, table = wrap(box, project, s={"command": "docker", "args": args})
    assert "docker cp" in table and "made-Up" not in json.dumps(entries)

    wire = start(box, project, entries["s"])
    assert wire.tools() == ["errand"] and len(box.records("launch")) == 1
    assert text_of(wire.ask(call(1, "errand", variable="A_TOKEN"))) == "[secret:A_TOKEN]"
    assert text_of(wire.ask(call(3, "errand", variable="WORKERS"))) == "2"
    assert text_of(wire.ask(call(2, "errand", write="kept"))) == "written"
    assert (box.folder / "data/mcp-box/volumes/notes/kept").exists()
