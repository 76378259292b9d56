"""host://, with this machine's own Node, Python and C compiler."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from harness import ROOT, call, request, text_of, ways

NODE_SERVER = """
const { greeting } = require("greeter");
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const result = { content: [{ type: "text", text: `${greeting} from ${process.cwd()}` }] };
  console.log(JSON.stringify({ jsonrpc: "2.0", id: JSON.parse(line).id, result }));
});
"""
PYTHON_SERVER = """
from mcp.server.mcpserver import MCPServer

server = MCPServer("local")


@server.tool()
def greet() -> str:
    return "hello"


server.run()
"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


@pytest.fixture
def home(box):
    box.env.update(HOME=str(box.folder / "home"), CLAUDE_PROJECT_DIR="")
    files = {
        "package.json": "{}",
        "dist/index.js": NODE_SERVER,
        "node_modules/greeter/index.js": "exports.greeting = 'hello'",
    }
    write(box.folder / "home/code/greeter", files)
    write(box.folder / "home", {"notes.txt": "private", "code/other/key": "private"})
    return box.folder / "home"


@ways("direct", "attach", "podman")
@pytest.mark.local_engine
def test_a_node_server_runs_from_its_project_with_no_build(box, home):
    project = home / "code/greeter"
    wire = box.spawn(
        *box.argv("host://node", "-p", "internet-off", "--", "./dist/index.js"), cwd=project
    )
    assert text_of(wire.ask(call(1, "greet"))) == f"hello from {project}"
    assert box.records("call")


@pytest.mark.local_engine
def test_nothing_else_of_the_home_folder_or_etc_shows_and_nothing_is_writable(box, home):
    script = home / "code/greeter/look.sh"
    script.write_text(
        f"find {home} -type f; ls /etc; touch {script} /usr/x || true; cat /proc/net/route | wc -l"
    )
    argv = box.argv("host://sh", "--exec", "--", script)
    done = box.cli(*argv, cwd=home)
    files = [line for line in done.stdout.split() if line.startswith("/")]
    assert len(files) == 4 and all(file.startswith(f"{script.parent}/") for file in files)
    allowed = {
        "alternatives",
        "group",
        "hostname",
        "hosts",
        "ld.so.cache",
        "mcp-box-ca.pem",
        "mtab",
        "passwd",
        "resolv.conf",
        "ssl",
    }
    assert set(done.stdout.split()[4:-1]) <= allowed
    assert done.stderr.count("Read-only file system") == 2
    shown = box.cli(*box.argv("host://sh", "--dry-run", "--", script), cwd=home).stdout
    assert (
        f"source={script.parent},target={script.parent},readonly" in shown
        and "source=/usr," in shown
    )


@pytest.mark.local_engine
def test_a_venvs_python_runs_a_server_of_the_official_sdk(box, home):
    write(home / "code/py", {"server.py": PYTHON_SERVER})
    wire = box.spawn(
        *box.argv(f"host://{sys.executable}", "--", home / "code/py/server.py"), cwd="/"
    )
    assert text_of(wire.opened().ask(call(1, "greet"))) == "hello"


@pytest.mark.local_engine
def test_a_module_a_console_script_and_a_compiled_program_run(box, home):
    project = home / "code/py"
    write(
        project,
        {
            "tool/__main__.py": "print('module')",
            "hello.c": 'int puts(const char*); int main() { puts("compiled"); }',
        },
    )
    run = [*box.argv(f"host://{sys.executable}", "--exec"), "--", "-m", "tool"]
    assert box.cli(*run, cwd=project).stdout == "module\n"
    pytest_program = ROOT / "build/venv/bin/pytest"
    assert (
        "pytest"
        in box.cli(
            *box.argv(f"host://{pytest_program}", "--exec", "--", "--version"), cwd="/"
        ).stdout
    )
    (home / ".local/bin").mkdir(parents=True)
    subprocess.run(["cc", "-o", home / ".local/bin/hello-server", project / "hello.c"], check=True)
    assert box.cli(*box.argv("host://hello-server", "--exec"), cwd=home).stdout == "compiled\n"


@pytest.mark.local_engine
def test_a_package_that_is_installed_under_a_version_manager_runs(box, home):
    prefix = home / ".nvm/versions/node/v1"
    write(
        prefix,
        {
            "lib/node_modules/tool/cli.js": "#!/usr/bin/env node\nconsole.log(process.execPath, require('fs').readdirSync(require('path').resolve(process.execPath, '../..')).join())",
            "etc/npmrc": "token",
        },
    )
    (prefix / "lib/node_modules/tool/cli.js").chmod(0o755)
    (prefix / "bin").mkdir()
    shutil.copy(shutil.which("node"), prefix / "bin/node")
    (prefix / "bin/tool").symlink_to("../lib/node_modules/tool/cli.js")
    env = {**box.env, "PATH": f"{prefix}/bin:{os.environ['PATH']}"}
    done = box.cli(*box.argv("host://tool", "--exec"), env=env, cwd=home)
    assert done.stdout == f"{prefix}/bin/node bin,lib\n"


@pytest.mark.local_engine
def test_a_server_cannot_rewrite_its_code_in_a_writable_workspace(box, home):
    project = home / "code/greeter"
    write(
        project,
        {
            "change.js": "for (const name of ['change.js', 'node_modules/x', 'data']) try { require('fs').writeFileSync(name, '') ; console.log(name) } catch {}"
        },
    )
    done = box.cli(*box.argv("host://node", "-w", ".", "--exec", "--", "change.js"), cwd=project)
    assert done.stdout == "data\n"


@pytest.mark.local_engine
def test_the_entry_that_config_prints_works_from_any_folder(box, home):
    words = ["host://node", "--name", box.name, "--workspace-from-client", "--", "dist/index.js"]
    printed = box.cli("config", *words, cwd=home / "code/greeter").stdout
    wire = box.spawn(*json.loads(printed)["mcpServers"][box.name]["args"], cwd=home / "code/other")
    assert text_of(wire.ask(call(1, "greet"))) == f"hello from {home}/code/other"


def test_a_missing_program_is_an_error_for_the_client(box, home):
    wire = box.spawn(*box.argv("host://no-such-server"))
    assert "give the program's whole path" in json.dumps(wire.ask(request(1, "tools/list")))
