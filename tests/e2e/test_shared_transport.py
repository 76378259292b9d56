"""The init's volumes, the one stream, and the check that an engine shares our files."""

import hashlib
import json
import os
import random
import shutil
import signal
import tarfile
import threading

import pytest
from harness import BINARY, call, docker, engine_on_tcp, in_own_mounts, wait_until, ways
from web import serving

shared = ways("tcp", "podman-shared")


@shared
def test_nothing_of_ours_is_bind_mounted_and_the_images_etc_is_still_there(box):
    script = "whoami; test -s /etc/os-release && echo up; read"
    wire = box.start("shell", "--", "bash", "-c", script)
    assert wire.receive_line() == (b"root" if os.getuid() == 0 else b"mcp-box")
    assert wire.receive_line() == b"up"
    (container,) = json.loads(box.engine("inspect", *box.containers()))
    binds = {mount["Source"] for mount in container["Mounts"] if mount["Type"] == "bind"}
    assert binds == {str(box.workspace)}
    assert "FAIL" not in box.cli("inspect", box.name).stdout
    wire.send(b"\n")
    assert wire.close() == 0
    assert "DNS" not in wire.stderr()


@shared
def test_hidden_paths_stay_hidden(box):
    (box.workspace / "keys").mkdir(parents=True)
    for name in ("keys/a", ".env"):
        (box.workspace / name).write_text("s3cr3t")
    script = "cat .env keys/a; ls keys; touch keys/b || echo up; read"
    wire = box.start("shell", "--hide", "keys", "--hide", ".env", "--", "bash", "-c", script)
    assert wire.receive_line() == b"up"
    box.cli("inspect", box.name)
    wire.send(b"\n")
    assert wire.close() == 0


@shared
def test_the_volumes_are_filled_once_and_again_when_they_are_gone(box):
    def made():
        return [each["CreatedAt"] for each in json.loads(box.engine("volume", "inspect", *names))]

    wires = [box.start("shell", "--", "bash", "-c", "echo up") for _ in range(3)]
    assert [(wire.receive_line(), wire.close()) for wire in wires] == [(b"up", 0)] * 3
    names = box.volumes()
    assert len(names) == 2
    first = made()
    box.bash("true")
    assert made() == first

    # This is what `run` leaves if the volume is removed just before it.
    box.engine("volume", "rm", names[0])
    box.engine("volume", "create", names[0])
    box.bash("true")

    engine = box.flags[:2]
    wire = box.start("shell", "--", "bash", "-c", "echo up; read")
    wire.receive_line()
    assert "volume" not in box.cli("prune", "--dry-run", *engine).stdout
    wire.close()
    listed = box.cli("prune", "--dry-run", *engine).stdout
    assert all(f"would remove volume {name}\n" in listed for name in names)


@shared
def test_a_mount_or_a_writable_folder_may_be_in_etc(box):
    (box.folder / "app.conf").write_text("mine\n")
    flags = ["--mount", f"{box.folder}/app.conf:/etc/app/app.conf", "--writable", "/etc/apt"]
    script = "cat /etc/app/app.conf; test -d /etc/apt/apt.conf.d && touch /etc/apt/new"
    for _ in range(2):
        assert box.bash(script, *flags).stdout == "mine\n"


@ways("tcp")
def test_an_image_cannot_put_its_own_program_in_the_inits_place(box, make_image):
    recipe = (
        'FROM scratch\nCOPY busybox /\nRUN ["/busybox", "sh", "-c", "/busybox ln -s /etc /.mcp-box; '
        "/busybox ln -s /busybox /etc/sh; echo '#!/etc/sh' >/etc/init; echo 'echo impostor' "
        '>>/etc/init; /busybox chmod +x /etc/init"]\n'
    )
    image = make_image("impostor", recipe, shutil.which("busybox"))
    done = box.cli(*box.argv(image, "--exec", "--", "/busybox", "true"), status=None)
    assert "impostor" not in done.stdout


@ways("direct", "tcp")
def test_an_image_of_the_other_architecture_gets_the_init(box, tmp_path):
    """Its program is this machine's, since the kernel here emulates none."""
    other = "amd64" if os.uname().machine == "aarch64" else "arm64"
    image = f"localhost/mcp-box-test/other:{box.name}"
    with tarfile.open(tmp_path / "layer.tar", "w") as layer:
        layer.add(shutil.which("busybox"), "busybox")
    digest = hashlib.sha256((tmp_path / "layer.tar").read_bytes()).hexdigest()
    files = {"type": "layers", "diff_ids": [f"sha256:{digest}"]}
    config = {
        "architecture": other,
        "os": "linux",
        "rootfs": files,
        "config": {"Env": [f"A={box.name}"]},
    }
    (tmp_path / "config.json").write_text(json.dumps(config))
    manifest = {"Config": "config.json", "RepoTags": [image], "Layers": ["layer.tar"]}
    (tmp_path / "manifest.json").write_text(json.dumps([manifest]))
    docker("load", "--input", shutil.make_archive(box.folder / "image", "tar", tmp_path))
    try:
        assert docker("inspect", "--format", "{{.Architecture}}", image).strip() == other
        flags = ["--allow-host", "api.test", "--exec", "--", "/busybox", "nslookup", "api.test"]
        assert "127.64.0.1" in box.cli(*box.argv(f"docker://{image}", *flags), status=None).stdout
    finally:
        wait_until(lambda: not box.containers())
        docker("rmi", image)


@pytest.mark.parametrize("files", ["the same", "no folder", "read-only"])
@ways("tcp")
def test_guards_stop_the_launch_on_an_engine_that_has_other_files(box, files):
    """mcp-box alone sees a file system over the workspace, as if the engine were far away."""
    far = box.workspace / "project"
    box.workspace.mkdir()
    if files != "no folder":
        (far / ".git").mkdir(parents=True)
        os.utime(far, (1, 1))
    script = f"mount -t tmpfs none {box.workspace}; mkdir -p {far}/.git; "
    script += f"mount -o remount,ro {box.workspace}; " if files == "read-only" else ""
    in_own_mounts(box, f'{script}exec {BINARY} "$@"')
    for transport in ("auto", "attach"):
        said = box.bash("touch ran", "-w", far, "--transport", transport, status=125).stderr
        assert "does not see this machine's files" in said and "share that folder" in said
    assert not list(box.workspace.rglob("ran"))
    if files == "the same":
        box.bash("test -d .git", "-w", far, "--workspace-mode", "ro")
    if files == "no folder":
        said = box.bash("true", "-w", far, "--workspace-mode", "ro", status=125).stderr
        assert "the engine does not have a folder" in said


@ways("tcp")
def test_guards_hold_on_an_engine_that_shares_our_files(box):
    (box.workspace / ".git").mkdir(parents=True)
    box.bash("! touch .git/config && ! touch .mcp.json && touch made", "-w", box.workspace)
    assert sorted(path.name for path in box.workspace.rglob("*")) == [".git", "made"]


@ways("tcp")
def test_calls_are_answered_while_downloads_that_nobody_reads_are_open(box):
    program = """
import socket, sys
stalled = [socket.create_connection(("localhost", int(sys.argv[1]))) for _ in range(20)]
for each in stalled:
    each.sendall(b"GET / HTTP/1.0\\r\\n\\r\\n")
    each.recv(1)
for line in sys.stdin:
    print(line, end="", flush=True)
"""
    body = bytes(2**25)
    with serving(lambda _: (200, {}, body)) as port:
        flags = ["--allow-host", f"localhost:{port}", "--", "python3", "-c", program, port]
        wire = box.start("shell", *flags)
        for number in range(200):
            wire.send(b"%d\n" % number)
            assert wire.receive_line() == b"%d" % number
        assert wire.close() == 0


@shared
def test_all_that_a_command_wrote_arrives_though_it_has_exited(box):
    data = random.Random(1).randbytes(5_000_000)
    done = box.bash("cat; head -c 900000 /dev/zero >&2; exit 3", input=data, text=False, status=3)
    assert hashlib.sha256(done.stdout).digest() == hashlib.sha256(data).digest()
    assert done.stderr.count(b"\0") == 900_000


@ways("tcp")
def test_an_upload_arrives_though_its_sender_has_exited(box):
    sizes = []
    arrived = threading.Event()

    def take(request):
        sizes.append(len(request.rfile.read(3_000_000)))
        arrived.set()
        return 200, {}, b""

    with serving(take) as port:
        script = f"{{ printf 'POST / HTTP/1.0\\r\\n\\r\\n'; head -c 3000000 /dev/zero; }} >/dev/tcp/127.0.0.1/{port}"
        box.bash(script, "--allow-host", f"localhost:{port}")
        assert arrived.wait(30) and sizes == [3_000_000]


@ways("tcp")
def test_an_engine_that_prints_into_the_stream_is_named(box, puppet):
    engine = box.folder / "docker"
    engine.write_text(
        f'#!/bin/sh\n[ "$1" != run ] || echo Welcome to Docker\nexec {shutil.which("docker")} "$@"\n'
    )
    engine.chmod(0o755)
    wire = box.spawn(*box.argv(puppet, "--engine", engine))
    assert "must print nothing on stdout" in wire.ask(call(1, "echo"))["error"]["message"]
    assert wire.close() == 125
    wait_until(lambda: not box.containers(), 10)


@ways("podman-shared")
def test_a_byte_that_looks_like_a_detach_key_is_not_held_back(box):
    """With its frame's header this is one byte more than Podman reads at once, and ends in Ctrl-P."""
    data = bytes(32 * 1024 - 8) + b"\x10"
    wire = box.start("shell", "--", "bash", "-c", f"echo up; head -c {len(data)} | wc -c")
    assert wire.receive_line() == b"up"
    wire.send(data)
    assert wire.receive_line() == b"%d" % len(data)
    assert wire.close() == 0


def test_a_lost_connection_to_the_engine_is_not_taken_for_the_servers_exit(box, puppet):
    """The relay dies with a call unread, which resets the connection."""
    with engine_on_tcp() as (box.env["DOCKER_HOST"], relay):
        wire = box.spawn(*box.argv(puppet)).ready()
        os.killpg(relay.pid, signal.SIGSTOP)
        wire.send(call(1, "hold"))
        wait_until(lambda: box.records("call"))
        os.killpg(relay.pid, signal.SIGKILL)
        assert "the engine" in wire.receive()["error"]["message"]
        assert wire.process.wait(60) == 125
    wait_until(lambda: not box.containers())
