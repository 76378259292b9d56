import json
import subprocess

import pytest
from harness import call, every_way, request, text_of, ways

AWKWARD = "s3cr3t \"quoted\" 'é' a=b $HOME \\ end"
MANY_LINES = f"-----BEGIN s3cr3t-----\n{AWKWARD}\n-----END-----\n"


@every_way
def test_a_secret_arrives_whole_and_shows_nowhere(box, puppet):
    value = AWKWARD if box.way == "attach" else MANY_LINES
    box.env["SOURCE"] = value
    flags = ["--secret", "TOKEN=env:SOURCE", "-e", f"PLAIN=visible-{box.name}"]
    wire = box.start(puppet, *flags)
    text = text_of(wire.ask(call(1, "leak", variable="TOKEN", repeated=value)))
    assert text.endswith(value.encode().hex()) and text.count("[secret:TOKEN]") == 2

    inspected = box.engine("inspect", *box.containers())
    shown = [subprocess.check_output(["ps", "-eww", "-o", "args"], text=True)]
    shown.append(box.cli(*box.argv(puppet, *flags, "--dry-run")).stdout)
    crash = wire.ask(call(2, "exit", status=1, stderr=f"bad token {value}"))
    assert "bad token [secret:TOKEN]" in crash["error"]["message"]
    wire.close()
    shown += [text, wire.stderr(), json.dumps(box.records()), json.dumps(crash)]
    assert not any("s3cr3t" in each or f"visible-{box.name}" in each for each in shown)
    warned = "'docker inspect' shows the secret TOKEN" in wire.stderr()
    assert ("s3cr3t" in inspected) == warned == (box.way == "attach")


@pytest.mark.parametrize("source", ["", "=file:saved", "=cmd:printf 'tok%s\\n' en-1x9Z"])
def test_each_source_gives_the_bare_value(box, source):
    box.env["TOKEN"] = "token-1x9Z" if not source else "other"
    (box.folder / "saved").write_bytes(b"\xef\xbb\xbftoken-1x9Z\r\n")
    script = 'echo "<$TOKEN> ${#TOKEN}"'
    assert (
        box.bash(script, "--secret", f"TOKEN{source}", cwd=box.folder).stdout
        == "<[secret:TOKEN]> 10\n"
    )


@pytest.mark.parametrize(
    "source",
    [
        "",
        "=env:UNSET",
        "=file:/no/such",
        "=cmd:echo s3cr3t; false",
        "=cmd:true",
        "=cmd:echo ab",
        "=s3cr3t",
    ],
)
def test_a_missing_secret_stops_the_launch_and_is_named(box, puppet, source):
    wire = box.start(puppet, "--secret", f"TOKEN{source}")
    assert "--secret TOKEN" in wire.ask(request(0, "initialize"))["error"]["message"]
    assert wire.close() == 2
    assert "s3cr3t" not in wire.stderr() and not box.records()


@ways("attach")
def test_a_value_that_the_stream_would_change_is_refused(box):
    box.env["TOKEN"] = MANY_LINES
    said = box.bash("true", "--secret", "TOKEN", status=2).stderr
    assert "--transport auto" in said and "s3cr3t" not in said


def test_config_holds_only_the_source(box):
    box.env["TOKEN"] = "s3cr3t"
    done = box.cli("config", "shell", "--secret", "TOKEN", "--secret", "B=file:key", cwd=box.folder)
    assert f"B=file:{box.folder}/key" in done.stdout and "s3cr3t" not in done.stdout
    assert "add TOKEN" in done.stderr
