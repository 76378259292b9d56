import os
import re
import signal
import subprocess

import pytest
from harness import call, text_of, wait_until, ways


@ways("direct", "tcp", "attach")
def test_an_empty_image_runs_its_own_entry_point(box, busybox):
    assert box.cli(*box.argv(busybox, "--exec")).stdout == "default\n"
    assert "given" in box.cli(*box.argv(busybox, "--", "given")).stderr.splitlines()
    mounts = box.cli(*box.argv(busybox, "--exec", "--", "/busybox", "cat", "/proc/mounts")).stdout
    assert "tmpfs /var/data tmpfs" in mounts
    assert "/nothing" in box.cli(*box.argv(busybox, "--exec", "--", "/nothing"), status=127).stderr


@ways("direct", "tcp", "podman")
def test_the_server_cannot_reach_the_init(box):
    script = """
        tr '\\0' '\\n' </proc/1/cmdline | head -1
        ls -m /proc/$$/fd; ls -m -I "*.pem" /.mcp-box
        kill -STOP 1; kill -TERM 1; kill -KILL 1; kill -ALRM 1; sleep 0.2
        grep State /proc/1/status
        readlink /proc/1/fd/* || echo no descriptors
        for fd in $(seq 0 9); do echo forged >>/proc/1/fd/$fd; done
        python3 -c 'import ctypes; print("ptrace", ctypes.CDLL(None).ptrace(16, 1, 0, 0))'
        touch /.mcp-box/x || echo read-only >/dev/stdout
    """
    assert re.sub("init-[0-9a-f]+", "init", box.bash(script).stdout).splitlines() == [
        "/.mcp-box/init",
        "0, 1, 2",
        "init" if box.transport == "shared" else "group, init, passwd, resolv.conf",
        "State:\tS (sleeping)",
        "no descriptors",
        "ptrace -1",
        "read-only",
    ]


def test_orphans_are_reaped(box):
    script = "(sleep 0.1 &); sleep 0.5; grep -l zombie /proc/[0-9]*/status; true"
    assert box.bash(script).stdout == ""


def test_signals_from_outside_are_forwarded(box):
    wire = box.start("shell", "--", "bash", "-c", "trap 'exit 7' USR1; echo up; sleep 60 & wait")
    assert wire.receive_line() == b"up"
    box.engine("kill", "--signal", "USR1", *box.containers())
    assert wire.close() == 7
    box.bash("kill -SEGV $$", status=139)


def test_the_init_ends_the_server_when_the_guardian_is_killed_too(box):
    script = "exec 2>/dev/null; trap 'touch warned' TERM; echo up; while :; do sleep 0.1; done"
    wire = box.start("shell", "--", "bash", "-c", script)
    wire.receive_line()
    guardian = int(subprocess.check_output(["pgrep", "-P", str(wire.process.pid)]))
    wire.process.send_signal(signal.SIGSTOP)
    os.kill(guardian, signal.SIGKILL)
    wire.process.kill()
    wait_until(lambda: not box.containers(), 5)
    assert (box.workspace / "warned").exists()
    subprocess.run(["rm", "-r", box.state / "run"], check=True)


@pytest.mark.parametrize("name", ["long" * 50, 'a,"b":c'])
def test_any_state_path_works(box, puppet, name):
    box.state = box.folder / name / "state"
    box.env["MCP_BOX_HOME"] = str(box.state)
    assert text_of(box.start(puppet).ask(call(1, "echo", text="hi"))) == "hi"
    assert box.records("launch")[0]["transport"] == box.transport


@ways("direct", "tcp", "attach")
def test_an_ordinary_user_has_their_ids_a_name_and_a_home(box, ordinary_user):
    options, uid, gid = ordinary_user
    script = "id -u; id -g; whoami; mkdir ~/.cache; touch /tmp/a /run/a made; ! touch /etc/passwd"
    printed = box.bash(script, "-w", box.workspace, **options).stdout
    assert printed.split() == [str(uid), str(gid), "mcp-box"]
    assert (box.workspace / "made").stat().st_uid == uid
    assert "temporary" in box.bash("touch /workspace/a", **options).stderr
