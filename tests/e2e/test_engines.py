"""Finding the engine, and engines other than a local Docker."""

import json
import os
import shutil
import signal
import socket
import subprocess

import pytest
from harness import (
    BINARY,
    call,
    engine_on_tcp,
    in_own_mounts,
    request,
    text_of,
    wait_until,
    ways,
)
from sdk import drive


def test_an_engine_that_stops_in_mid_call_fails_that_call(box, puppet):
    with engine_on_tcp() as (box.env["DOCKER_HOST"], relay):
        wire = box.spawn(*box.argv(puppet)).ready()
        wire.send(call(1, "hold"))
        wait_until(lambda: box.records("call"))
        os.killpg(relay.pid, signal.SIGKILL)
        assert wire.receive()["error"]["code"] == -31000
        assert wire.process.wait(60) == 125
    assert [record["outcome"] for record in box.records("result")] == ["lost"]
    wait_until(lambda: not box.containers())


@ways("tcp")
def test_a_remote_engine_shares_its_stream_with_policy_and_audit_unchanged(box, puppet):
    entry = box.entry(puppet, "--deny-tool", "danger")
    echoed, denied = drive(
        "python", "legacy", entry, [["call", "echo", {"text": "hi"}], ["call", "danger", {}]]
    )
    assert (echoed["content"][0]["text"], denied["error"]["code"]) == ("hi", -32602)
    (launch,) = box.records("launch")
    assert launch["transport"] == "shared" and "remote" in launch["reason"]
    assert [record["tool"] for record in box.records("call", "denied")] == ["echo", "danger"]
    assert "remote" in box.bash("true", "--transport", "direct", status=125).stderr
    box.bash("test ! -e /.mcp-box", "--transport", "attach", "-w", box.workspace)


def test_a_docker_context_is_used(tcp_engine, box):
    box.env.pop("DOCKER_HOST", None)
    box.env["DOCKER_CONFIG"] = str(box.folder / "docker")
    box.engine("context", "create", "far", "--docker", f"host={tcp_engine}", env=box.env)
    box.engine("context", "use", "far", env=box.env)
    box.bash("true")
    assert "remote" in box.records("launch")[0]["reason"]


@pytest.mark.local_engine
def test_a_noexec_state_folder_gets_the_shared_transport(box):
    box.state.mkdir()
    in_own_mounts(box, f'mount --bind -o noexec {box.state} {box.state}; exec {BINARY} "$@"')
    box.bash("true")
    (launch,) = box.records("launch")
    assert launch["transport"] == "shared" and "noexec" in launch["reason"]


def test_the_bridge_is_there_when_asked_for(box):
    assert box.bash("ls /sys/class/net", "-n", "bridge").stdout.split() == ["eth0", "lo"]


@ways("podman")
def test_podman_is_chosen_by_the_settings_or_when_docker_is_absent(box):
    box.flags = []
    script = 'test "$container" = podman'
    (box.folder / "mcp-box").mkdir()
    (box.folder / "mcp-box/config.yaml").write_text("engine: podman\n")
    box.bash(script, env={**box.env, "XDG_CONFIG_HOME": str(box.folder)})
    hide = 'while found=$(which docker); do mount --bind /dev/null "$found"; done'
    in_own_mounts(box, f'{hide}; exec {BINARY} "$@"')
    assert "/podman run " in box.bash("true", "--dry-run").stdout


@pytest.fixture
def rootless_podman(box, shell_image):
    """Makes `box` a user with a rootless Podman, and returns their uid."""
    if os.getuid() != 0:
        yield os.getuid()
        return
    # The user exists only in the mount namespace.
    uid, home = 23457, box.folder / "home"
    (home / "run").mkdir(parents=True, mode=0o700)
    (box.folder / "passwd").write_text(
        f"root:x:0:0::/root:/bin/sh\nguest:x:{uid}:{uid}::{home}:/bin/sh\n"
    )
    (box.folder / "ids").write_text("guest:300000:65536\n")
    binary = shutil.copy(BINARY, box.folder)
    subprocess.run(["chown", "-R", f"{uid}:{uid}", box.folder], check=True)
    files = {"passwd": "passwd", "subuid": "ids", "subgid": "ids"}
    mounts = "; ".join(
        f"mount --bind {box.folder / ours} /etc/{name}" for name, ours in files.items()
    )
    in_own_mounts(
        box, f'{mounts}; cd /; exec setpriv --reuid {uid} --regid {uid} --clear-groups "$@"'
    )
    box.env = {"PATH": "/usr/bin:/usr/sbin", "HOME": str(home), "MCP_BOX_HOME": str(box.state)}
    box.env.update(XDG_RUNTIME_DIR=str(home / "run"), STORAGE_DRIVER="overlay")
    as_guest = box.binary
    with subprocess.Popen(["docker", "save", shell_image], stdout=subprocess.PIPE) as saved:
        box.cli("podman", "load", stdin=saved.stdout)
    box.binary = box.folder / "guest-mcp-box"
    box.binary.write_text(f'#!/bin/sh\nexec {as_guest} {binary} "$@"\n')
    box.binary.chmod(0o755)
    yield uid
    # This ends the process that holds the user's namespace.
    subprocess.run([as_guest, "podman", "system", "migrate"], env=box.env, check=True)


@pytest.mark.loads_the_disk
@ways("podman")
def test_a_rootless_engine_maps_the_user_and_hides_no_lost_limit(box, rootless_podman):
    uid = rootless_podman
    box.workspace.mkdir()
    (box.workspace / "private").write_text("mine\n")
    (box.workspace / "private").chmod(0o600)
    for path in (box.workspace, box.workspace / "private"):
        os.chown(path, uid, -1)
    script = "id -u; cat private; touch made ~/a /tmp/a"
    done = box.bash(script, "-w", box.workspace, "--memory", "none", "--pids", "none")
    assert done.stdout.split() == [str(uid), "mine"]
    assert (box.workspace / "made").stat().st_uid == uid
    limited = box.bash("cat /sys/fs/cgroup/memory.max", status=None)
    assert limited.stdout == f"{2**31}\n" or (
        limited.returncode == 125 and "--memory none" in limited.stderr
    )


def test_a_bare_environment_finds_the_engine_and_the_same_state(box, puppet):
    home = box.folder / "home"
    (home / "bin").mkdir(parents=True)
    shutil.copy(shutil.which("docker"), home / "bin")
    hide = 'while found=$(which docker); do mount --bind /dev/null "$found"; done'
    in_own_mounts(box, f'{hide}; cd /; exec env -i PATH=/usr/bin:/bin HOME={home} {BINARY} "$@"')
    box.state = home / ".local/state/mcp-box"
    wire = box.start(puppet)
    assert text_of(wire.ask(call(1, "echo", text="hi"))) == "hi"
    assert wire.close() == 0 and box.records("call")
    (home / "bin/docker").unlink()
    message = box.start(puppet, "--engine", "docker").ask(request(0, "initialize"))["error"][
        "message"
    ]
    assert all(place in message for place in ("/usr/local/bin", f"{home}/bin", "--engine"))


def test_an_engine_that_is_down_is_explained_to_the_client(box):
    box.env["DOCKER_HOST"] = f"unix://{box.folder}/none.sock"
    wire = box.start("shell")
    for number, method in enumerate(["server/discover", "initialize"]):
        assert "engine is not running" in wire.ask(request(number, method))["error"]["message"]
    assert wire.close() == 125


def test_a_socket_that_is_not_permitted_is_explained_to_the_client(box, ordinary_user):
    with socket.socket(socket.AF_UNIX) as shut:
        shut.bind(str(box.folder / "shut.sock"))
        os.chmod(box.folder / "shut.sock", 0)
        box.env["DOCKER_HOST"] = f"unix://{box.folder}/shut.sock"
        reply = box.start("shell", **ordinary_user[0]).ask(request(0, "initialize"))
    assert "not permitted" in json.dumps(reply) and "usermod" in json.dumps(reply)
