"""Whatever npx or uvx would run, runs: on the runtime that it asks for, with what its entry adds."""

import json

import pytest
from harness import ROOT, docker
from package_user import image_of

pytestmark = pytest.mark.loads_the_disk
USUAL_NODE = (ROOT / "profiles/recipes/node/version").read_text().strip()


def in_box(box, server, script, *flags):
    """Builds the image, and returns what the build said and what the script prints in it."""
    said = box.cli("build", server, *flags).stderr
    return said, box.cli("run", server, *flags, "--", "bash", "-c", script).stdout


@pytest.mark.parametrize(
    "engines, flags, major, warns",
    [
        (">=22", [], USUAL_NODE, False),
        (">=18 <23", [], "22", False),
        (">=99", [], USUAL_NODE, True),
        (">=24", ["--node", "22"], "22", True),
    ],
)
def test_node_is_the_usual_one_or_the_one_asked_for(box, mirrors, engines, flags, major, warns):
    mirrors[1].publish("npx", box.name, ["one"], runtime=engines, script="")
    said, printed = in_box(box, f"npx://{box.name}", "node -v", *flags)
    assert printed.startswith(f"v{major}.")
    assert (f"it asks for Node {engines}" in said) == warns


@pytest.mark.parametrize("requires", [">=3.10,<3.13", "==3.12.*"])
def test_python_is_the_one_that_the_package_asks_for(box, mirrors, requires):
    mirrors[1].publish("uvx", box.name, ["one"], runtime=requires)
    assert in_box(box, f"uvx://{box.name}", "python3 -V")[1].startswith("Python 3.12.")


def test_a_python_that_cannot_run_the_package_is_named(box, mirrors):
    mirrors[1].publish("uvx", box.name, ["one"], runtime=">=3.13")
    said = box.cli("build", f"uvx://{box.name}", "--python", "3.12", status=125).stderr
    assert "needs Python >=3.13, and got 3.12" in said


def test_a_range_a_further_requirement_and_a_bundled_program(box, mirrors):
    for version in ("1.0.0", "1.5.0", "2.0.0"):
        mirrors[1].publish("uvx", box.name, ["one"], version=version, needs=["inner"])
        mirrors[1].publish("uvx", "inner", [], version=version)
    script = "one; cd /opt/server/lib/*/site-packages; inner_tools/bundled; ls __pycache__"
    printed = in_box(box, f"uvx://{box.name}>=1,<2", script, "--with", "inner<1.5")[1]
    assert f"has inner 1.0.0\npublic has {box.name} 1.5.0\none\nbundled program ran\n" in printed
    assert "inner.cpython-" in printed


def test_an_optional_dependency_may_fail_to_install_and_no_other_may(box, mirrors):
    public = mirrors[1]
    public.publish("npx", "broken", [], script="cc missing.c")
    public.publish("npx", "fine", [], script="touch ran")
    public.publish("npx", "extra", [], script="")
    public.publish("npx", box.name, ["one"], optional=["broken", "fine"], script="touch ran")
    script = "cd /opt/server/node_modules; echo * / */ran"
    said, printed = in_box(box, f"npx://{box.name}@>=1 <2", script, "--with", "extra")
    present, ran = (set(part.split()) for part in printed.split(" / "))
    assert present == {box.name, "extra", "fine"} and ran == {f"{box.name}/ran", "fine/ran"}
    assert "the optional broken is left out" in said

    public.publish("npx", box.name, ["one"], script="echo no luck; false", version="2.0.0")
    said = box.cli("build", f"npx://{box.name}", status=125).stderr
    assert "no luck" in said and "an install script failed" in said


def test_servers_share_the_layer_of_their_debian_packages(box, mirrors):
    layers = []
    for name in (f"{box.name}-a", f"{box.name}-b"):
        mirrors[1].publish("npx", name, ["one"], script="")
        assert "Hello" in in_box(box, f"npx://{name}", "hello", "--apt", "hello")[1]
        image = image_of(box, f"npx://{name}", flags=["--apt", "hello"])
        layers.append(json.loads(docker("inspect", "-f", "{{json .RootFS.Layers}}", image)))
    assert layers[0][:-1] == layers[1][:-1]


@pytest.mark.parametrize("command", ["run", "build", "config"])
def test_an_option_that_cannot_apply_is_refused(box, command):
    for server in ("docker://localhost/a", "host://sh"):
        for flag in ("--apt", "--base"):
            said = box.cli(command, server, flag, "a", status=2).stderr
            assert f"{flag} is for images that mcp-box builds" in said
