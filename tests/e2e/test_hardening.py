import json
import os
import subprocess
import time

import pytest
from harness import call, every_way

pytestmark = every_way


def test_the_root_is_read_only(box):
    assert "Read-only file system" in box.bash("touch /etc/naughty", status=1).stderr


def test_there_is_no_network(box):
    assert box.bash("ls /sys/class/net").stdout == "lo\n"
    box.bash("curl -I https://example.invalid", status=6)


def test_there_is_no_way_up(box):
    box.bash("sudo -l", status=127)
    status = box.bash("grep -E '^(Cap|NoNewPrivs)' /proc/self/status").stdout
    fields = dict(line.split(":\t") for line in status.splitlines())
    assert fields.pop("NoNewPrivs") == "1"
    assert set(fields.values()) == {"0" * 16}


def test_the_server_runs_as_the_caller(box):
    assert box.bash("id -u; id -g").stdout.split() == [str(os.getuid()), str(os.getgid())]


def test_scratch_folders_are_sized_and_run_nothing(box):
    mounts = {
        line.split()[1]: line.split()[3]
        for line in box.bash("cat /proc/mounts").stdout.splitlines()
    }
    for folder in ("/tmp", "/run"):
        assert all(option in mounts[folder] for option in ("noexec", "nosuid", "size="))


@pytest.mark.parametrize(
    "flags, limits",
    [
        ([], (2**31, 512, 0)),
        (["--memory", "1g", "--pids", "64", "--cpus", "0.5"], (2**30, 64, 5 * 10**8)),
        (["--memory", "none", "--pids", "none"], (0, 0, 0)),
    ],
)
def test_the_engine_has_the_limits_and_labels(box, puppet, flags, limits):
    box.start(puppet, *flags).ready()
    (container,) = json.loads(box.engine("inspect", *box.containers()))
    host = container["HostConfig"]
    if "podman" in box.way and not limits[1]:
        limits = (0, 4194304, 0)  # Linux's maximum stands for no limit there.
    assert (host["Memory"], host["PidsLimit"] or 0, host["NanoCpus"]) == limits
    assert host["LogConfig"]["Type"] == "none"
    (launch,) = box.records("launch")
    assert container["Config"]["Labels"]["mcp-box.sandbox"] == launch["sandbox"]
    assert launch["image"].endswith(container["Image"])
    assert launch["transport"] == box.transport


def test_the_memory_cap_is_named_when_it_kills(box, puppet):
    wire = box.start(puppet, "--memory", "64m", cwd=box.folder)
    message = wire.ask(call(1, "hog"))["error"]["message"]
    assert "64 MiB" in message and "--memory" in message
    assert not (box.folder / "oom").exists()


def test_variables_reach_the_server_and_no_others(box):
    box.env.update(MINE="passed", PRIVATE="no")
    flags = ["-e", "MINE", "-e", 'A= b="c" $d #', "-e", "DOCKER_HOST=nowhere"]
    printed = box.bash('echo "$MINE|$A|$DOCKER_HOST|$PRIVATE"', *flags).stdout
    assert printed == 'passed| b="c" $d #|nowhere|\n'
    assert box.records("start")[0]["env"] == ["MINE", "A", "DOCKER_HOST"]


def test_the_hosts_proxy_password_stays_outside(box):
    proxy = "http://me:hunter2@proxy.invalid:3128"
    (box.folder / "config.json").write_text(
        json.dumps({"proxies": {"default": {"httpProxy": proxy}}})
    )
    box.env.update(DOCKER_CONFIG=str(box.folder), ftp_proxy=proxy)
    variables = box.bash("env", "-e", "http_proxy=mine").stdout
    assert "hunter2" not in variables and "http_proxy=mine\n" in variables


def test_a_plain_command_loses_no_stderr_and_keeps_its_status(box):
    script = "head -c 8000000 /dev/zero >&2; exit 125"
    wire = box.start("shell", "--", "bash", "-c", script, stderr=subprocess.PIPE)
    time.sleep(1.5)
    said = wire.process.stderr.read()
    assert (said.count(0), b"engine failed" in said, wire.process.wait()) == (8000000, False, 125)


def test_a_plain_command_moves_any_bytes(box):
    data = os.urandom(3 * 2**20)
    argv = box.argv("shell", "--exec", "--", "cat")
    assert box.cli(*argv, input=data, text=False).stdout == data
    assert [record["event"] for record in box.records()] == ["start", "launch", "exit", "stop"]
