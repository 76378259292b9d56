"""Packages from a folder or a git repository, and locks that hold every dependency."""

import json
import subprocess

import pytest
from mirror import wheel
from package_user import index_of, remove_images, said_by, write

pytestmark = pytest.mark.loads_the_disk
either_scheme = pytest.mark.parametrize("scheme", ["npx", "uvx"])

# This build back end needs nothing from an index. It hands over the wheel that lies beside it.
BACKEND = """
import glob, shutil
def build_wheel(folder, config_settings=None, metadata_directory=None):
    return shutil.copy(glob.glob("*.whl")[0], folder).rpartition("/")[2]
"""
PYPROJECT = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'


def write_package(folder, scheme, words, needs="inner"):
    """Its program has to be built. It prints the words, and what its dependency `inner` says."""
    if scheme == "npx":
        manifest = {
            "name": "tool",
            "bin": {"tool": "dist/tool.js"},
            "dependencies": {needs: "*"},
            "scripts": {"build": "mkdir dist && cp tool.js dist"},
        }
        write(folder / "package.json", json.dumps(manifest))
        inner = "require('fs').readFileSync(require.resolve('inner/words'), 'utf8')"
        write(folder / "tool.js", f"console.log({inner}); console.log('{words}')")
        return
    write(folder / "pyproject.toml", PYPROJECT)
    write(folder / "backend.py", BACKEND)
    file = folder / "tool-1.0-py3-none-any.whl"
    file.write_bytes(wheel("tool", "1.0", ["tool"], ">=3", [needs], words))


def commit(folder):
    git = ["git", "-C", folder, "-c", "user.name=a", "-c", "user.email=a@example.test"]
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "change"]):
        subprocess.run(git + words, check=True)


@either_scheme
def test_a_folder_is_built_again_when_it_changes(box, mirrors, scheme):
    mirrors[1].publish(scheme, "inner", [], script="")
    folder = box.folder / box.name
    for words in ("first words", "second words"):
        write_package(folder, scheme, words)
        said = said_by(box, f"{scheme}://./{box.name}", cwd=box.folder)
        assert f"public has inner 1.0.0\n{words}\n" in said
    assert "is missing" not in said_by(box, f"{scheme}://{folder}")
    entry = box.cli("config", f"{scheme}://./{box.name}", cwd=box.folder).stdout
    assert f'"{scheme}://{folder}"' in entry


def test_a_script_runs_with_its_requirements_and_without_the_secrets_beside_it(box, mirrors):
    mirrors[1].publish("uvx", "inner", [])
    folder = box.folder / box.name
    assert "name the package's own folder" in said_by(box, f"uvx://{folder}", status=2)
    write(folder / "requirements.txt", "inner\n")
    write(folder / "main.py", "import inner, os, sys\nprint(*sorted(os.listdir(sys.path[0])))")
    write(folder / ".env", "KEY=secret")
    commit(folder)
    said = box.cli(*box.argv(f"uvx://{folder}", "--bin", "main.py")).stderr
    assert "has inner 1.0.0\n__pycache__ main.py requirements.txt\n" in said


def test_a_wrapped_uv_run_works_in_its_directory(box, mirrors):
    mirrors[1].publish("uvx", "inner", [])
    folder = box.folder / "project" / box.name
    manifest = '[project]\nname = "tool"\nversion = "1"\ndependencies = ["inner"]\n'
    write(folder / "pyproject.toml", manifest)
    write(folder / ".env", "LEVEL=debug")
    write(folder / "main.py", "import inner, shutil; shutil.copy('.env', 'copied')")
    entry = {"command": "uv", "args": ["--directory", box.name, "run", "main.py"]}
    file = folder.parent / ".mcp.json"
    write(file, json.dumps({"mcpServers": {"s": entry}}))
    assert "leaves out its .env" in box.cli("wrap", file, "--write", "--no-build").stdout
    box.cli(*json.loads(file.read_text())["mcpServers"]["s"]["args"], cwd=folder.parent)
    assert (folder / "copied").read_text() == "LEVEL=debug"


def test_a_wrapped_script_has_the_packages_that_uv_run_named(box, mirrors):
    mirrors[1].publish("uvx", box.name, [])
    write(box.folder / "project/main.py", f"import {box.name}; print('imported')")
    entry = {"command": "uv", "args": ["run", "--with", box.name, "main.py"]}
    file = box.folder / "project/.mcp.json"
    write(file, json.dumps({"mcpServers": {"s": entry}}))
    box.cli("wrap", file, "--write", "--no-build")
    words = json.loads(file.read_text())["mcpServers"]["s"]["args"]
    assert "python" in words and "imported" in box.cli(*words, cwd=file.parent).stderr


def test_a_server_cannot_change_its_own_next_build_unnoticed(box, mirrors):
    folder = box.folder / "project" / box.name
    write(folder / "requirements.txt", "")
    write(folder / "main.py", f"open('/workspace/{box.name}/requirements.txt', 'w')")
    server = [f"uvx://{folder}", "--bin", "main.py"]
    said = box.cli(*box.argv(*server, "-w", folder.parent), status=1).stderr
    assert "Read-only file system" in said
    assert (
        "change what its next build runs"
        in box.cli("run", *server, "-w", folder, "--", "bash", "-c", "true").stderr
    )


def run_locked(box, **options):
    return box.cli("run", "-f", box.folder / "mcp-box.yaml", "a", "--trust", **options)


def lock(box, server, keys=None):
    project = {"servers": {"a": {"server": server, "exec": True, "args": ["/opt/server/start"]}}}
    project["servers"]["a"] |= keys or {}
    write(box.folder / "mcp-box.yaml", json.dumps(project))
    box.cli("lock", "--trust", cwd=box.folder)
    return (box.folder / "mcp-box.lock").read_text()


def test_a_lock_holds_nothing_of_a_local_programs_image(box):
    project = {"servers": {"a": {"server": "host://echo", "exec": True, "args": ["ran"]}}}
    write(box.folder / "mcp-box.yaml", json.dumps(project))
    box.cli("lock", "--trust", cwd=box.folder)
    assert json.loads((box.folder / "mcp-box.lock").read_text())["servers"]["a"]["image"] == {}
    assert run_locked(box).stdout == "ran\n"


@either_scheme
def test_a_locked_folder_may_change_its_code_but_not_its_dependencies(box, mirrors, scheme):
    for name in ("inner", "extra"):
        mirrors[1].publish(scheme, name, [], script="")
    folder = box.folder / box.name
    write_package(folder, scheme, "first words")
    assert "extra" in lock(box, f"{scheme}://./{box.name}", keys={"with": "extra"})

    mirrors[1].publish(scheme, "inner", [], script="", version="2.0.0")
    write_package(folder, scheme, "second words")
    assert "has inner 1.0.0\nsecond words\n" in run_locked(box).stdout
    write_package(folder, scheme, "third words", needs="other")
    mirrors[1].publish(scheme, "other", [], script="")
    assert "mcp-box lock --update" in run_locked(box, status=125).stderr


@either_scheme
def test_a_lock_holds_a_repositorys_commit_and_dependencies(box, mirrors, scheme):
    mirrors[1].publish(scheme, "inner", [], script="")
    repository = box.folder / "repository"
    write_package(repository / box.name, scheme, "first words")
    commit(repository)
    lock(box, f"{scheme}://git+file://{repository}#subdirectory={box.name}")

    mirrors[1].publish(scheme, "inner", [], script="", version="2.0.0")
    write_package(repository / box.name, scheme, "second words")
    commit(repository)
    remove_images(box.name)
    assert "has inner 1.0.0\nfirst words\n" in run_locked(box).stdout


@either_scheme
def test_a_teammate_gets_the_locked_dependencies_from_another_mirror(box, mirrors, scheme):
    theirs, mine = mirrors
    mine.publish(scheme, "inner", ["inner"], script="")
    mine.publish(scheme, box.name, ["one"], needs=["inner"], script="")
    text = lock(box, f"{scheme}://{box.name}")
    assert (
        "inner" in text
        and "localhost" not in text
        and "://" not in text.replace(f"{scheme}://", "")
    )

    theirs.files = {
        path: content.replace(mine.address.encode(), theirs.address.encode())
        for path, content in mine.files.items()
    }
    theirs.publish(scheme, "inner", ["inner"], script="", version="2.0.0")
    mine.asked.clear()
    env = box.env | {
        "npm_config_registry": f"https://{theirs.address}",
        "PIP_INDEX_URL": index_of(theirs),
    }
    inner = box.cli("run", "-f", "mcp-box.yaml", "a", "--", "inner", cwd=box.folder, env=env)
    assert "has inner 1.0.0" in inner.stdout and mine.asked == []

    # The mirror now has other contents under the locked version.
    remove_images(box.name)
    theirs.publish(scheme, "inner", ["inner"], script="")
    said = run_locked(box, env=env, status=125).stderr
    assert "EINTEGRITY" in said or "Hash mismatch" in said
