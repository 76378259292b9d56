"""A package comes from the user's own source, under the user's own safeguards, or not at all."""

import json
import re
import subprocess

import pytest
from harness import base_image, docker
from mirror import PASSWORD
from package_user import image_of, index_of, said_by, write

builds = pytest.mark.loads_the_disk


@builds
def test_pip_conf_may_use_a_colon(box, home, mirrors):
    for mirror in mirrors:
        mirror.publish("uvx", box.name, ["one"])
    write(home / ".config/pip/pip.conf", f"[install]\nIndex_URL: {index_of(mirrors[0])}\n")
    assert f"private has {box.name}" in said_by(box, f"uvx://{box.name}")


@builds
def test_uvs_first_index_wins_over_a_higher_version_also_for_a_client(box, mirrors):
    private, public = mirrors
    server = f"uvx://{box.name}"
    private.publish("uvx", box.name, ["one"], needs=["inner", "common"])
    private.publish("uvx", "inner", [])
    public.publish("uvx", box.name, ["one"], version="9.0.0")
    for name in ("inner", "common"):
        public.publish("uvx", name, [], version="9.0.0")
    shell = box.env | {"UV_INDEX": f"corp=https://{private.address}/simple"}
    assert "401" in box.cli("build", server, env=shell, status=125).stderr.splitlines()[-1]
    assert public.asked == []

    box.cli("build", server, env=shell | {"UV_INDEX": index_of(private)})
    # A client starts it without the shell's variables.
    assert re.findall(r"(?m)^\w+ has \w+", said_by(box, server)) == [
        "private has inner",
        "public has common",
        f"private has {box.name}",
    ]
    everything = f"{{ docker save {image_of(box, server)}; cat {box.state}/builds/*; }}"
    found = subprocess.run(f"{everything} | grep -ac {PASSWORD}", shell=True, capture_output=True)
    assert found.stdout == b"0\n"


@builds
def test_uv_toml_gives_an_index_and_a_cutoff(box, home, mirrors):
    private, public = mirrors
    private.publish("uvx", box.name, ["one"])
    private.publish("uvx", box.name, ["one"], version="2.0.0", days_old=1)
    public.publish("uvx", box.name, ["one"], version="9.0.0")
    index = f'[[index]]\nname = "my-corp"\nurl = "https://{private.address}/simple"\n'
    write(home / ".config/uv/uv.toml", f'exclude-newer = "1 week"\n{index}')
    login = {"UV_INDEX_MY_CORP_USERNAME": "me", "UV_INDEX_MY_CORP_PASSWORD": PASSWORD}
    assert f"private has {box.name} 1.0.0" in said_by(box, f"uvx://{box.name}", login)


@builds
def test_one_entrys_registry_does_not_become_anothers(box, mirrors):
    for mirror in mirrors:
        mirror.publish("npx", box.name, ["one"])
    server = f"npx://{box.name}"
    entrys = {"NPM_CONFIG_REGISTRY": f"https://{mirrors[0].address}"}
    assert "private has" in said_by(box, server, entrys)
    assert "public has" in said_by(box, server)


@builds
def test_an_install_script_has_limits_and_npms_safeguards_hold(box, home, mirrors):
    groups = "/sys/fs/cgroup"
    files = f"{groups}/memory.max {groups}/memory/memory.limit_in_bytes {groups}/pids.max {groups}/pids/pids.max"
    script = f"echo echo script saw $(cat {files} 2>/dev/null) >>one.sh"
    mirrors[1].publish("npx", box.name, ["one"], script=script)
    mirrors[1].publish("npx", box.name, ["one"], script=script, version="2.0.0", days_old=1)
    server = f"npx://{box.name}"
    assert f"{box.name} 2.0.0\nscript saw {4 * 2**30} 2048\n" in said_by(box, server)

    own = (home / ".npmrc").read_text()
    write(home / ".npmrc", own + "ignore-scripts = true ; always\n")
    write(box.folder / "project/.npmrc", "min-release-age=7\nignore-scripts=false\n")
    said = said_by(box, server, cwd=box.folder / "project")
    assert f"{box.name} 1.0.0" in said and "script saw" not in said

    write(home / ".npmrc", own + "allow-git=none\n")
    said = box.cli("build", server, "--node", "22", status=125).stderr
    assert "can't honour your setting allow-git=none" in said


@builds
def test_a_projects_own_source_stops_the_build(box, mirrors):
    for mirror in mirrors:
        mirror.publish("npx", box.name, ["one"])
    project, server = box.folder / "project", f"npx://{box.name}"
    write(project / ".npmrc", f"registry=https://{mirrors[0].address}/\n")
    assert "copy that setting to" in said_by(box, server, cwd=project, status=125)
    write(project / ".npmrc", f"@corp:registry=https://{mirrors[0].address}/\n")
    assert "sets '@corp:registry'" in said_by(
        box, f"npx://@corp/{box.name}", cwd=project, status=125
    )
    write(project / "node_modules/.bin" / box.name, "")
    assert f"{server}@latest" in box.cli("build", server, cwd=project, status=125).stderr
    assert [mirror.asked for mirror in mirrors] == [[], []]


@builds
def test_run_takes_the_base_that_build_was_given(box, mirrors):
    mirrors[1].publish("npx", box.name, ["one"])
    server, base = f"npx://{box.name}", f"localhost/base-{box.name}:1"
    usual = image_of(box, server)
    docker("tag", base_image(), base)
    # An entry's own base is for that entry alone.
    assert "public has" in box.cli(*box.argv(server, "--base", base)).stderr
    assert image_of(box, server) == usual
    built = box.cli("build", server, "--base", base).stderr.split()[-1]
    assert image_of(box, server) == built != usual


def test_the_tag_covers_the_source_and_the_base_but_no_credential(box, home):
    def tag(url):
        return image_of(box, "uvx://a", {"UV_DEFAULT_INDEX": url}).split(":")[1]

    private = tag("https://index.example.test/simple")
    assert tag("https://me:secret@index.example.test/simple/") == private
    other = tag("https://other.example.test/simple")
    write(home / ".config/mcp-box/config.yaml", "build: {base: other}")
    tags = {private, other, tag("https://index.example.test/simple")}
    # A lock holds the part before the dash.
    assert len(tags) == 3 and len({tag.split("-")[0] for tag in tags}) == 1


def wrap_in_project(box, line, variables):
    command, *args = line.split()
    path = box.folder / "project/.mcp.json"
    write(
        path,
        json.dumps({"mcpServers": {"s": {"command": command, "args": args, "env": variables}}}),
    )
    said = box.cli("wrap", path, "--write", "--no-build").stderr
    return json.loads(path.read_text())["mcpServers"]["s"]["command"] != command, said


URL = "https://me:hunter2@index.example.test/simple"
PIP_CONF = {"home/.pip/pip.conf": "[global]\nindex-url = https://pip.example.test"}


@pytest.mark.parametrize(
    "line, variables, files, reason",
    [
        ("npx a", {"npm_config_registry": URL}, {}, "its env changes"),
        ("npx @corp/a", {"npm_config_@corp:registry": URL}, {}, "its env changes"),
        ("npx a", {"NPM_CONFIG_STRICT_SSL": "false"}, {}, "its env changes"),
        ("uvx a", {"UV_INDEX": URL}, {}, "its env changes"),
        ("pipx run a", {"PIP_EXTRA_INDEX_URL": URL}, {}, "its env changes"),
        ("npx a", {}, {"project/.npmrc": f"registry={URL}"}, "sets 'registry'"),
        ("npx @corp/a", {}, {"project/.npmrc": f"@corp:registry={URL}"}, "sets '@corp:registry'"),
        ("npx a", {}, {"project/node_modules/.bin/a": ""}, "node_modules/.bin/a"),
        ("npx a", {}, {"project/package.json": '{"bin": {"a": "a.js"}}'}, "write a@latest"),
        ("npx a", {}, {"home/.npmrc": "prefix=~/npm", "home/npm/bin/a": ""}, "npm/bin/a"),
        ("uvx a", {}, {"home/.local/share/uv/tools/a/uv-receipt.toml": URL}, "uv/tools/a"),
        ("uvx a", {}, {"home/.config/uv/uv.toml": f"index-url = '{URL}'", **PIP_CONF}, "different"),
    ],
)
def test_wrap_leaves_an_entry_with_another_source_alone(box, home, line, variables, files, reason):
    for name, text in files.items():
        write(box.folder / name, text)
    wrapped, said = wrap_in_project(box, line, variables)
    assert not wrapped and reason in said and "hunter2" not in said


def test_wrap_takes_an_entry_whose_source_is_the_users(box, home):
    write(box.folder / "project/.npmrc", f"@other:registry={URL}\nsave-exact=true")
    write(box.folder / "project/node_modules/.bin/a", "")
    write(home / ".npmrc", "//index.example.test/:_authToken=${A_TOKEN}")
    assert wrap_in_project(box, "npx a@latest", {"npm_config_yes": "true", "A_TOKEN": "mine"})[0]
    # uvx itself reads no project's settings.
    write(box.folder / "project/pyproject.toml", f"[[tool.uv.index]]\nurl = '{URL}'")
    assert wrap_in_project(box, "uvx a", {})[0]


@pytest.mark.parametrize("command", ["wrap", "config"])
def test_an_entry_keeps_the_source_of_the_shell_that_made_it(box, home, command):
    public = image_of(box, "uvx://a")
    box.env["UV_INDEX"] = URL
    if command == "wrap":
        assert wrap_in_project(box, "uvx a", {"UV_INDEX": URL})[0]
    else:
        box.cli("config", "uvx://a")
    private = image_of(box, "uvx://a")
    del box.env["UV_INDEX"]
    assert image_of(box, "uvx://a") == private != public
    box.cli("config", "uvx://a", env=box.env | {"UV_INDEX": ""})
    assert image_of(box, "uvx://a") == public
