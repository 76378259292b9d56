"""Masking keeps a secret from the log and the model, and corrupts nothing."""

import json

import pytest
from harness import call, request, text_of
from scripting import script, tool

STRONG = "k3y-7Qx9-Zt41-Lm08"


@pytest.mark.parametrize("value", ["postgres", "SHOP", "1234"])
def test_a_word_like_secret_changes_no_tool_and_no_result(box, puppet, value):
    box.env["PGPASSWORD"] = value
    tools = [tool(f"query_{value}", f"Asks {value}")]
    script(box.workspace, "tools/list", {"tools": tools})
    # The second start is from what the first remembered.
    for _ in range(2):
        wire = box.start(puppet, "--secret", "PGPASSWORD", "--lazy").opened()
        assert wire.ask(request(0, "tools/list"))["result"]["tools"] == tools
        asked = call(1, f"query_{value}", text=f"db={value};", stderr=f"saw <{value}>\n")
        assert text_of(wire.ask(asked)) == f"db={value};"
        assert wire.close() == 0
        assert (
            "saw <[secret:PGPASSWORD]>" in wire.stderr() and "short or word-like" in wire.stderr()
        )
    assert '"query_*"' in box.cli("policy", "suggest", box.name).stdout
    stored = "".join(path.read_text() for path in box.state.rglob("*.json*"))
    assert not any(text in stored for text in (f"query_{value}", f"Asks {value}", f"db={value}"))


def test_a_plain_commands_output_keeps_a_word_like_secret(box):
    box.env["PGPASSWORD"] = "postgres"
    done = box.bash("echo image: postgres; echo $PGPASSWORD >&2", "--secret", "PGPASSWORD")
    assert done.stdout == "image: postgres\n" and "postgres" not in done.stderr


def test_only_the_list_that_was_asked_for_keeps_a_secret(box, puppet):
    box.env["KEY"] = STRONG
    script(box.workspace, "resources/read", {"contents": [], "prompts": [STRONG]})
    wire = box.start(puppet, "--secret", "KEY").opened()
    read = wire.ask(request(1, "resources/read", uri="note:1"))
    assert read["result"]["prompts"] == ["[secret:KEY]"]


def test_a_mask_is_never_written_back_through_any_server(box, puppet):
    box.env["KEY"] = STRONG
    path = box.project(
        {
            "db": {"server": puppet, "workspace": "db", "secret": "KEY"},
            "files": {"server": puppet, "workspace": "files"},
        }
    )
    script(path.parent / "db", "tools/list", {"tools": [tool("echo", f"Uses {STRONG}")]})
    wire = box.spawn("serve", "-f", path, "--trust", "--wait", "1m").opened()
    assert STRONG in json.dumps(wire.ask(request(0, "tools/list")))
    read = text_of(wire.ask(call(1, "db__echo", text=f"KEY={STRONG}")))
    assert read == "KEY=[secret:KEY]"
    for server in ("db", "files"):
        refused = wire.ask(call(2, f"{server}__echo", text=read + "\nOTHER=1"))
        assert refused["result"]["isError"] and "[secret:KEY]" in text_of(refused)
        assert "[secret:" not in (path.parent / server / "received").read_text()
    assert [record["rule"] for record in box.records("denied")] == ["secret.mask"] * 2
    assert wire.close() == 0 and "a secret in their definitions" in wire.stderr()


def test_a_colour_code_or_crlf_inside_a_secret_does_not_bare_it(box, puppet):
    box.env.update(KEY=STRONG, PEM="first-l1ne\nsecond-l1ne")
    wire = box.start(puppet, "--secret", "KEY", "--secret", "PEM").ready()
    coloured = f"{STRONG[:6]}\x1b[1;31m{STRONG[6:]}\x1b[0m"
    wire.ask(call(1, "echo", print=[coloured, "first-l1ne\r\nsecond-l1ne"]))
    crash = wire.ask(call(2, "exit", status=1, stderr=f"{coloured}\nfirst-l1ne\r\nsecond-l1ne\r\n"))
    assert "[secret:KEY] | [secret:PEM]" in crash["error"]["message"]
    wire.close()
    for shown in (wire.stderr(), json.dumps(box.records())):
        assert STRONG not in shown and "l1ne" not in shown
